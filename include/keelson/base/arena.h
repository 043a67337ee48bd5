/* Many small allocations with one lifetime. A zeroed Arena is empty. */
#pragma once

#include "keelson/base/memory.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *blocks;
    char *next;
    size_t room;
    size_t total; /* bytes taken from the system so far */
} Arena;

/* Zeroed, and aligned for pointers, doubles and 64-bit integers. */
void *arena_new(Arena *arena, size_t size) __attribute__((returns_nonnull));
/* A copy of `length` bytes with a NUL after them. */
char *arena_copy(Arena *arena, const void *bytes, size_t length) __attribute__((returns_nonnull));

void arena_clear(Arena *arena);
DEFINE_SCOPED(Arena, arena_clear)
