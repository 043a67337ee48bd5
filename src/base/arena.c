#include "keelson/base/arena.h"

#include <stdint.h>
#include <string.h>

/* Under the sanitizers every allocation is a block of its own, so that overruns are seen. */
#ifdef KEELSON_SANITIZE
#define BLOCK_SIZE 0
#else
#define BLOCK_SIZE (64 << 10)
#endif

struct ArenaBlock {
    ArenaBlock *next;
    char bytes[];
};

static char *add_block(Arena *arena, size_t size)
{
    ArenaBlock *block = memory_new(sizeof *block + size);
    block->next = arena->blocks;
    arena->blocks = block;
    arena->total += sizeof *block + size;
    return block->bytes;
}

void *arena_new(Arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        memory_exhausted();
    if (size + 1 > BLOCK_SIZE / 4)
        return add_block(arena, size);

    size = (size + 7) & ~(size_t)7;
    if (!arena->next || size > arena->room) {
        arena->next = add_block(arena, BLOCK_SIZE);
        arena->room = BLOCK_SIZE;
    }
    char *start = arena->next;
    arena->next += size;
    arena->room -= size;
    return start;
}

char *arena_copy(Arena *arena, const void *bytes, size_t length)
{
    char *copy = arena_new(arena, length + 1);
    if (length)
        memcpy(copy, bytes, length);
    return copy;
}

void arena_clear(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    *arena = (Arena){0};
}
