#include "support/memory.h"

#include <stdlib.h>
#ifdef HAVE_MMAP
#include <sys/mman.h>
#endif

enum { CACHE_LINE = 64, HUGE_PAGE = 1 << 21 };

/* Fills the first cache line of its allocation. */
struct block {
    struct block *next;
};

/* The tile path sizes its blocks for the second-level cache, which they fill evenly only on one huge page. */
enum { WORTH_A_HUGE_PAGE = HUGE_PAGE / 2, ARENA_WORTH_A_HUGE_PAGE = HUGE_PAGE / 8 };

/* A huge page counts as memory once any of it is touched. So a block's last part is rounded up to one only while the
 * waste stays small: a model may have a thousand arrays of a little over a megabyte. */
static size_t bytes_on_huge_pages(size_t size)
{
    enum { MOST_WASTED = 8 * HUGE_PAGE };
    static size_t wasted;
    size_t waste = (HUGE_PAGE - size % HUGE_PAGE) % HUGE_PAGE;

    if (size < WORTH_A_HUGE_PAGE)
        return 0;
    if (wasted + waste > MOST_WASTED)
        return size / HUGE_PAGE * HUGE_PAGE;
    wasted += waste;
    return size + waste;
}

static void *allocate(size_t size)
{
    size_t huge = bytes_on_huge_pages(size);
    void *block;

    if (posix_memalign(&block, huge ? HUGE_PAGE : CACHE_LINE, huge > size ? huge : size) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    /* One page fault then does the work of 512. */
    if (huge)
        madvise(block, huge, MADV_HUGEPAGE);
#endif
    return block;
}

void *hold(memory *m, uint64_t count, size_t item_size)
{
    bool fits = item_size == 0 || count < (PTRDIFF_MAX - 2 * (size_t)HUGE_PAGE) / item_size;
    struct block *block = fits ? allocate(CACHE_LINE + (size_t)count * item_size) : NULL;

    if (!block) {
        complain(NULL, "out of memory: cannot allocate %.0f bytes", (double)count * (double)item_size);
        return NULL;
    }
    block->next = m->blocks;
    m->blocks = block;
    return (char *)block + CACHE_LINE;
}

void *hold_arena(memory *m, uint64_t size)
{
    return hold(m, size >= ARENA_WORTH_A_HUGE_PAGE && size < WORTH_A_HUGE_PAGE ? WORTH_A_HUGE_PAGE : size, 1);
}

void *reallocate_arrays(void *user, void *block, size_t size)
{
    (void)user;
    if (size > 0)
        return block ? realloc(block, size) : allocate(size);
    free(block);
    return NULL;
}

int hold_elements(memory *m, hlo_tensor *tensor)
{
    tensor->data = hold(m, (uint64_t)hlo_tensor_count(tensor), hlo_dtype_size(tensor->dtype));
    return tensor->data ? EXIT_OK : EXIT_REFUSED;
}

void release_all(memory *m)
{
    while (m->blocks) {
        struct block *block = m->blocks;
        m->blocks = block->next;
        free(block);
    }
}
