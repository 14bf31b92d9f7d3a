/* One dimension of a sliding window, as convolution, reduce_window and select_and_scatter have it. */
#ifndef HLO_OP_WINDOW_H
#define HLO_OP_WINDOW_H

#include "op/graph.h"

typedef struct {
    int64_t input_size, size, stride, low, high, base_dilation, dilation;
} hlo_window_dim;

static inline hlo_window_dim hlo_window_dim_of(const hlo_node *op, int d, int64_t input_size, int64_t window_size)
{
    hlo_list padding = hlo_attr_list(op, WINDOW_PADDING);

    return (hlo_window_dim){input_size,
                            window_size,
                            hlo_list_or(hlo_attr_list(op, WINDOW_STRIDES), d, 1),
                            hlo_list_or(padding, 2 * d, 0),
                            hlo_list_or(padding, 2 * d + 1, 0),
                            hlo_list_or(hlo_attr_list(op, WINDOW_BASE_DILATIONS), d, 1),
                            hlo_list_or(hlo_attr_list(op, WINDOW_DILATIONS), d, 1)};
}

/* The input's index under place `tap` of window number `window`, or -1 if padding or a dilation's hole lies there. */
static inline int64_t hlo_window_source(const hlo_window_dim *dim, int64_t window, int64_t tap)
{
    int64_t index = window * dim->stride + tap * dim->dilation - dim->low;

    if (index < 0)
        return -1;
    if (dim->base_dilation != 1) {
        if (index % dim->base_dilation != 0)
            return -1;
        index /= dim->base_dilation;
    }
    return index < dim->input_size ? index : -1;
}

#endif
