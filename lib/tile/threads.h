/* Sharing an op's work among the host's threads. */
#ifndef HLO_TILE_THREADS_H
#define HLO_TILE_THREADS_H

#include "tile/jobs.h"

/* Calls task(job, i) for each i below `count`, on the host's threads if it has given any. */
void hlo_share_out(const hlo_frame *frame, void (*task)(void *job, int index), void *job, int count);

/* hlo_is_cancelled, for any of several threads. */
static inline bool hlo_task_is_cancelled(const hlo_frame *frame)
{
    if (!frame->cancellation || !*frame->cancellation->flag)
        return false;
    __atomic_store_n(&frame->cancellation->is_noticed, true, __ATOMIC_RELAXED);
    return true;
}

/* Where piece `index` of `count` starts, when `size` is cut at multiples of `unit`. The first pieces get what is over.
 */
static inline ptrdiff_t hlo_piece_start(ptrdiff_t size, ptrdiff_t unit, ptrdiff_t index, ptrdiff_t count)
{
    ptrdiff_t units = (size + unit - 1) / unit;

    return hlo_least((units / count * index + hlo_least(units % count, index)) * unit, size);
}

/* An op's scratch, from where it is aligned for vectors. */
static inline char *hlo_aligned_scratch(const hlo_frame *frame, const hlo_node *op)
{
    char *scratch = hlo_scratch(frame, op);

    return scratch + -(uintptr_t)scratch % HLO_TILE_BYTES;
}

#endif
