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

/* Along one dimension, the places of a window that lie on elements of the input. They are evenly spaced. */
typedef struct {
    int64_t count;
    int64_t first_tap, tap_step;     /* in the window */
    int64_t first_index, index_step; /* in the input */
} hlo_taps;

static inline hlo_taps hlo_taps_on_input(const hlo_window_dim *dim, int64_t window)
{
    /* Places here count along the dilated input, whose elements lie at the multiples of base_dilation. */
    int64_t start = window * dim->stride - dim->low;
    int64_t last = hlo_min(start + (dim->size - 1) * dim->dilation, (dim->input_size - 1) * dim->base_dilation);
    int64_t common = hlo_gcd(dim->base_dilation, dim->dilation), place = hlo_max(start, 0);
    hlo_taps taps = {.tap_step = dim->base_dilation / common, .index_step = dim->dilation / common};

    while (start % common == 0 && place <= last) {
        int64_t tap = hlo_ceil_div(place - start, dim->dilation), of_tap = start + tap * dim->dilation;
        int64_t index = hlo_ceil_div(of_tap, dim->base_dilation);
        place = index * dim->base_dilation;
        if (place == of_tap && place <= last) {
            taps.count = (last - place) / hlo_saturating_mul(taps.tap_step, dim->dilation) + 1;
            taps.first_tap = tap;
            taps.first_index = index;
            break;
        }
    }
    return taps;
}

/* A running fold, as cumsum writes it, has windows that all reach to the start of one dimension, or all to its end. */
typedef struct {
    int dimension; /* -1 if the op is no such fold */
    bool is_reversed;
} hlo_running;

static inline hlo_running hlo_running_of(const hlo_node *op)
{
    const hlo_running none = {-1, false};
    hlo_shape input = hlo_operand_shape(op, 0);
    hlo_running found = none;

    for (int d = 0; d < input.rank; d++) {
        hlo_window_dim dim = hlo_window_dim_of(op, d, input.dims[d], hlo_attr_list(op, WINDOW_DIMENSIONS).at[d]);
        bool keeps_size = dim.low + dim.high == dim.size - 1 && (dim.low == 0 || dim.high == 0);
        if (dim.stride != 1 || dim.base_dilation != 1 || dim.dilation != 1 || !keeps_size)
            return none;
        if (dim.size == 1)
            continue;
        if (found.dimension >= 0 || dim.size < dim.input_size)
            return none;
        found = (hlo_running){d, dim.low == 0};
    }
    return found;
}

#endif
