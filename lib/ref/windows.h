/* Walks the windows of a reduce_window or a select_and_scatter, and the places (taps) in each. */
#ifndef HLO_REF_WINDOWS_H
#define HLO_REF_WINDOWS_H

#include "op/window.h"
#include "tensor/loop.h"

typedef struct {
    hlo_loop windows; /* `a` steps through the tensor that has an element for each window */
    hlo_loop taps;    /* only its indices are used */
    hlo_window_dim dims[HLO_MAX_RANK];
    ptrdiff_t input_strides[HLO_MAX_RANK];
} hlo_windows;

/* The windows of a reduce_window or a select_and_scatter, which span every dimension. */
static inline void hlo_windows_over(hlo_windows *walk, const hlo_node *op, hlo_shape input, hlo_shape per_window)
{
    hlo_list sizes = hlo_attr_list(op, WINDOW_DIMENSIONS);

    hlo_loop_over(&walk->windows, per_window);
    hlo_loop_init(&walk->taps);
    for (int d = 0; d < input.rank; d++) {
        hlo_loop_add(&walk->taps, sizes.at[d], 0, 0);
        walk->dims[d] = hlo_window_dim_of(op, d, input.dims[d], sizes.at[d]);
        walk->input_strides[d] = hlo_stride(input, d);
    }
}

enum { HLO_ON_PADDING = -1 };

/* The offset in the input under the current tap of the current window, or HLO_ON_PADDING. */
static inline ptrdiff_t hlo_tap_offset(const hlo_windows *walk)
{
    ptrdiff_t offset = 0;

    for (int d = 0; d < walk->taps.rank; d++) {
        int64_t index = hlo_window_source(&walk->dims[d], walk->windows.index[d], walk->taps.index[d]);
        if (index < 0)
            return HLO_ON_PADDING;
        offset += (ptrdiff_t)index * walk->input_strides[d];
    }
    return offset;
}

#endif
