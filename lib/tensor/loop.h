/* Walks the indices of a box in row-major order, and keeps the matching offsets into two tensors, a and b:
 *
 *     for (hlo_loop_start(&loop); !loop.done; hlo_loop_next(&loop))
 *         use(loop.index, loop.a, loop.b);
 *
 * It visits a box of rank 0 once, and an empty one never. Offsets and strides count elements. */
#ifndef HLO_TENSOR_LOOP_H
#define HLO_TENSOR_LOOP_H

#include <string.h>

#include "base/cancellation.h"
#include "tensor/shape.h"

typedef struct {
    ptrdiff_t size, a, b; /* a and b are strides; 0 repeats an element */
} hlo_axis;

typedef struct {
    int rank;
    bool done;
    hlo_cancellation *cancellation; /* if a kernel sets this, the loop ends early once the run is cancelled */
    ptrdiff_t a, b;
    ptrdiff_t index[HLO_MAX_RANK];
    hlo_axis axes[HLO_MAX_RANK];
} hlo_loop;

static inline void hlo_loop_init(hlo_loop *loop)
{
    loop->rank = 0;
    loop->cancellation = NULL;
}

static inline void hlo_loop_add(hlo_loop *loop, int64_t size, int64_t a_stride, int64_t b_stride)
{
    HLO_ASSERT(loop->rank < HLO_MAX_RANK && size >= 0);
    loop->axes[loop->rank++] = (hlo_axis){(ptrdiff_t)size, (ptrdiff_t)a_stride, (ptrdiff_t)b_stride};
}

void hlo_loop_start(hlo_loop *loop);
void hlo_loop_next(hlo_loop *loop);

/* The loop over `shape`, with both a and b stepping through it in row-major order. */
void hlo_loop_over(hlo_loop *loop, hlo_shape shape);

/* Takes the innermost axes out of the loop, as many as form one evenly strided row, for the caller to do at once. */
hlo_axis hlo_loop_take_row(hlo_loop *loop);

/* How many elements apart the neighbours along dimension `d` lie; 0 in an empty tensor. */
ptrdiff_t hlo_stride(hlo_shape shape, int64_t d);

/* to[a] = from[b] along one row, and over a whole loop. Elements only move, so one body serves every type. */
void hlo_copy_row(hlo_axis row, size_t width, char *to, const char *from);
void hlo_copy_box(hlo_loop *loop, size_t width, char *to, const char *from);

/* Copies one element; the common widths compile to a single move. */
static inline void hlo_copy_element(void *to, const void *from, size_t width)
{
    if (width == 4)
        memcpy(to, from, 4);
    else if (width == 1)
        memcpy(to, from, 1);
    else if (width == 8)
        memcpy(to, from, 8);
    else
        memcpy(to, from, width);
}

#endif
