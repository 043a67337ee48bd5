#include "heap.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

#include "keelson/base/memory.h"

enum {
    HUGE_PAGE = 2 << 20,
    STRETCH = 16 * HUGE_PAGE,
    MORE_THAN_IS_FREE = 256 << 10,
};

/* Never used: it takes up the heap as far as the place where a huge page can start. */
static char *volatile filler;

void heap_prepare(void)
{
    mallopt(M_TOP_PAD, STRETCH);
    mallopt(M_TRIM_THRESHOLD, 2 * STRETCH);
    mallopt(M_MMAP_THRESHOLD, 2 * HUGE_PAGE);
    filler = memory_resize(NULL, MORE_THAN_IS_FREE, 1);
    size_t gap = -(uintptr_t)filler % HUGE_PAGE;
    madvise(filler + gap, STRETCH - HUGE_PAGE, MADV_HUGEPAGE);
    filler = memory_resize(filler, gap, 1);
}
