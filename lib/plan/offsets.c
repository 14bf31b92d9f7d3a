/* Few blocks are packed with hindsight, which takes quadratic time and nearly always meets the lower bound. Many are
 * packed as a heap would, in the order that they come and go. */
#include "plan/offsets.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "plan/heap.h"

enum { MOST_WITH_HINDSIGHT = 4096, MOST_FOR_MORE_TRIES = 512, MORE_TRIES = 24, PERCENT_NOT_WORTH_A_TRY = 2 };

/* Every order ends with the id, so the plan does not depend on the C library's sort. */
static int compare_or_by_id(int64_t first, int64_t second, const hlo_block *a, const hlo_block *b)
{
    if (first != second)
        return first < second ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static int by_start(const void *a, const void *b)
{
    return compare_or_by_id(((const hlo_block *)a)->start, ((const hlo_block *)b)->start, a, b);
}

static int by_end(const void *a, const void *b)
{
    return compare_or_by_id(((const hlo_block *)a)->end, ((const hlo_block *)b)->end, a, b);
}

static int largest_first(const void *a, const void *b)
{
    return compare_or_by_id(((const hlo_block *)b)->size, ((const hlo_block *)a)->size, a, b);
}

static int64_t end_of(const hlo_block *block)
{
    return hlo_saturating_add(block->offset, block->size);
}

static void find_bounds(const hlo_block *starting, const hlo_block *ending, size_t count, int64_t base,
                        hlo_packing *packing)
{
    int64_t live = base, in_tensors = base;

    for (size_t i = 0, ended = 0; i < count && packing->lower_bound < INT64_MAX; i++) {
        for (; ending[ended].end < starting[i].start; ended++) {
            live -= ending[ended].size;
            in_tensors -= ending[ended].is_scratch ? 0 : ending[ended].size;
        }
        live = hlo_saturating_add(live, starting[i].size);
        in_tensors = hlo_saturating_add(in_tensors, starting[i].is_scratch ? 0 : starting[i].size);
        if (live > packing->lower_bound)
            packing->peak_time = starting[i].start;
        packing->lower_bound = hlo_max(packing->lower_bound, live);
        packing->tensor_bound = hlo_max(packing->tensor_bound, in_tensors);
    }
}

/* Puts each block in turn at the lowest offset that is free for all its life. `placed` is kept sorted by offset.
 * Gives the index of the block that ends highest. */
static size_t place_in_order(hlo_block *blocks, hlo_block *placed, size_t count, int64_t base)
{
    size_t highest = 0;

    for (size_t i = 0; i < count; i++) {
        hlo_block *block = &blocks[i];
        size_t at = i;

        block->offset = hlo_align_up(base, block->alignment);
        for (size_t k = 0; k < i && placed[k].offset < end_of(block); k++)
            if (placed[k].start <= block->end && block->start <= placed[k].end)
                block->offset = hlo_max(block->offset, hlo_align_up(end_of(&placed[k]), block->alignment));
        while (at > 0 && placed[at - 1].offset > block->offset)
            at--;
        memmove(placed + at + 1, placed + at, (i - at) * sizeof *placed);
        placed[at] = *block;
        highest = end_of(block) > end_of(&blocks[highest]) ? i : highest;
    }
    return highest;
}

/* Starts with the largest blocks first. While that is not within 2% of the bound, lets the block that ended highest
 * choose first. `order` and `placed` are room for as many blocks. */
static void pack_with_hindsight(hlo_block *blocks, hlo_block *order, hlo_block *placed, size_t count, int64_t base,
                                hlo_packing *packing)
{
    int tries = count <= MOST_FOR_MORE_TRIES ? MORE_TRIES : 1;

    memcpy(order, blocks, count * sizeof *blocks);
    qsort(order, count, sizeof *order, largest_first);
    for (int attempt = 0; attempt < tries; attempt++) {
        size_t highest = place_in_order(order, placed, count, base);
        hlo_block promoted = order[highest];
        if (attempt == 0 || end_of(&promoted) < packing->size) {
            packing->size = end_of(&promoted);
            memcpy(blocks, order, count * sizeof *blocks);
        }
        if (packing->size - packing->lower_bound <= packing->lower_bound / (100 / PERCENT_NOT_WORTH_A_TRY))
            break;
        memmove(order + 1, order, highest * sizeof *order);
        order[0] = promoted;
    }
}

/* `ending` holds the blocks by their ends, each with its index in `starting` for an offset. */
static bool pack_as_heap(const hlo_config *config, hlo_block *starting, const hlo_block *ending, size_t count,
                         int64_t base, hlo_packing *packing)
{
    uint32_t *pieces = hlo_allocate(config, count, sizeof *pieces);
    int64_t alignment = 1;
    hlo_heap heap;

    for (size_t i = 0; i < count; i++)
        alignment = hlo_max(alignment, starting[i].alignment);

    bool allocated = hlo_heap_init(&heap, config, count, hlo_align_up(base, alignment)) && pieces;
    for (size_t i = 0, ended = 0; allocated && i < count; i++) {
        for (; ending[ended].end < starting[i].start; ended++)
            hlo_heap_give_back(&heap, pieces[ending[ended].offset]);
        pieces[i] = hlo_heap_take(&heap, hlo_align_up(starting[i].size, alignment), &starting[i].offset);
        packing->size = hlo_max(packing->size, end_of(&starting[i]));
    }
    hlo_heap_release(&heap, config);
    hlo_release(config, pieces);
    return allocated;
}

bool hlo_pack_blocks(const hlo_config *config, hlo_block *blocks, size_t count, int64_t base, hlo_packing *packing)
{
    bool has_hindsight = count <= MOST_WITH_HINDSIGHT, allocated = true;

    *packing = (hlo_packing){base, base, 0, base};
    if (count == 0)
        return true;

    hlo_block *spare = hlo_allocate(config, has_hindsight ? 2 * count : count, sizeof *spare);
    if (!spare)
        return false;
    qsort(blocks, count, sizeof *blocks, by_start);
    for (size_t i = 0; i < count; i++) {
        spare[i] = blocks[i];
        spare[i].offset = (int64_t)i;
    }
    qsort(spare, count, sizeof *spare, by_end);
    find_bounds(blocks, spare, count, base, packing);
    if (has_hindsight)
        pack_with_hindsight(blocks, spare, spare + count, count, base, packing);
    else
        allocated = pack_as_heap(config, blocks, spare, count, base, packing);
    hlo_release(config, spare);
    return allocated;
}
