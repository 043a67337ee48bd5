#include "keelson/base/memory.h"

#include <stdio.h>
#include <unistd.h>

void memory_exhausted(void)
{
    fputs("keelson: out of memory\n", stderr);
    _exit(MEMORY_EXHAUSTED_STATUS);
}

void *memory_new(size_t size)
{
    void *block = calloc(1, size ? size : 1);
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_resize(void *block, size_t count, size_t size)
{
    void *resized = reallocarray(block, count ? count : 1, size);
    if (!resized)
        memory_exhausted();
    return resized;
}
