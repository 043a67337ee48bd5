/* A tree is built at once and freed at once, so its nodes can be cut from a region one after the
 * other, and the region used again when the last of them has gone. */
#include <cJSON.h>
#include <sys/mman.h>

#include "keelson/json/json.h"

enum {
    REGION_SIZE = 32 << 10,
    LARGEST_PIECE = 2 << 10,
    ALIGNMENT = 8,
};

#define RESERVED ((size_t)4 << 30)

typedef struct Region {
    struct Region *next_free;
    size_t pieces;
} Region;

static struct {
    char *start;
    size_t used;
    Region *free;
    Region *current;
    size_t filled; /* of `current` */
} regions;

static void recycle(Region *region)
{
    region->next_free = regions.free;
    regions.free = region;
}

static bool begin_region(void)
{
    if (regions.current && !regions.current->pieces)
        recycle(regions.current);
    regions.current = regions.free;
    if (regions.free) {
        regions.free = regions.free->next_free;
    } else if (regions.used < RESERVED) {
        regions.current = (Region *)(regions.start + regions.used);
        regions.used += REGION_SIZE;
    }
    regions.filled = sizeof(Region);
    return regions.current != NULL;
}

static void *allocate(size_t size)
{
    size_t room = (size + ALIGNMENT) & ~(size_t)(ALIGNMENT - 1);
    bool fits = regions.current && regions.filled + room <= REGION_SIZE;
    if (size > LARGEST_PIECE || (!fits && !begin_region()))
        return malloc(size);
    regions.current->pieces++;
    regions.filled += room;
    return (char *)regions.current + regions.filled - room;
}

static void release(void *piece)
{
    size_t offset = (uintptr_t)piece - (uintptr_t)regions.start;
    if (offset >= RESERVED) {
        free(piece);
        return;
    }
    Region *region = (Region *)(regions.start + offset / REGION_SIZE * REGION_SIZE);
    if (--region->pieces == 0 && region != regions.current)
        recycle(region);
}

void json_prefer_speed(void)
{
#ifndef KEELSON_SANITIZE
    void *start = mmap(NULL, RESERVED, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return;
    regions.start = start;
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = allocate, .free_fn = release});
#else
    (void)allocate;
    (void)release;
#endif
}
