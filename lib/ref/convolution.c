/* result[n, window, o] = the sum over taps and features i of input[n, window + tap, i] * kernel[tap, i, o].
 * A tap is a place in the window. With groups, each run of outputs o sees only its own run of features i, or its own
 * part of the batch. Taps that lie on padding, or on a hole of the input's dilation, add nothing and are not visited.
 */
#include <math.h>

#include "op/window.h"
#include "ref/sum.h"

typedef struct {
    const hlo_frame *frame;
    const hlo_node *op;
    hlo_view input, kernel, result;
    hlo_axis features; /* here and in loops over taps, `a` steps through the input and `b` through the kernel */
    hlo_loop windows;  /* `a` steps through the result */
} convolution;

static ptrdiff_t size_along(const hlo_view *view, const hlo_node *op, int attr)
{
    return (ptrdiff_t)view->shape.dims[hlo_attr_int(op, attr)];
}

static ptrdiff_t stride_along(const hlo_view *view, const hlo_node *op, int attr)
{
    return hlo_stride(view->shape, hlo_attr_int(op, attr));
}

static hlo_window_dim spatial_dim(const convolution *c, int d)
{
    return hlo_window_dim_of(c->op, d, c->input.shape.dims[hlo_attr_list(c->op, CONV_INPUT_SPATIAL).at[d]],
                             c->kernel.shape.dims[hlo_attr_list(c->op, CONV_KERNEL_SPATIAL).at[d]]);
}

/* Adds the axis of these taps along spatial dimension `d` to a loop, and the first one's offsets to `first`. */
static void add_taps(const convolution *c, int d, hlo_taps taps, hlo_loop *loop, hlo_axis *first)
{
    ptrdiff_t in_input = hlo_stride(c->input.shape, hlo_attr_list(c->op, CONV_INPUT_SPATIAL).at[d]);
    ptrdiff_t in_kernel = hlo_stride(c->kernel.shape, hlo_attr_list(c->op, CONV_KERNEL_SPATIAL).at[d]);

    if (hlo_list_or(hlo_attr_list(c->op, CONV_REVERSAL), d, 0)) {
        first->b += (ptrdiff_t)(spatial_dim(c, d).size - 1) * in_kernel;
        in_kernel = -in_kernel;
    }
    first->a += (ptrdiff_t)taps.first_index * in_input;
    first->b += (ptrdiff_t)taps.first_tap * in_kernel;
    if (taps.count > 1)
        hlo_loop_add(loop, taps.count, taps.index_step * in_input, taps.tap_step * in_kernel);
    else
        hlo_loop_add(loop, taps.count, 0, 0);
}

/* Sets up the loop over the current window's taps that lie on the input, and gives the offsets of the first. */
static hlo_axis taps_on_input(const convolution *c, hlo_loop *taps)
{
    hlo_axis first = {0, 0, 0};

    hlo_loop_init(taps);
    taps->cancellation = c->frame->cancellation;
    for (int d = 0; d < c->windows.rank; d++) {
        hlo_window_dim dim = spatial_dim(c, d);
        add_taps(c, d, hlo_taps_on_input(&dim, c->windows.index[d]), taps, &first);
    }
    return first;
}

/* The other taps multiply zeros. That matters only with a weight that is not finite, which makes a NaN of them. */
static void add_taps_off_input(const convolution *c, hlo_sum *sum, ptrdiff_t weights)
{
    hlo_axis first = {0, 0, weights};
    hlo_loop taps;

    hlo_loop_init(&taps);
    taps.cancellation = c->frame->cancellation;
    for (int d = 0; d < c->windows.rank; d++)
        add_taps(c, d, (hlo_taps){.count = spatial_dim(c, d).size, .tap_step = 1}, &taps, &first);
    for (hlo_loop_start(&taps); !taps.done; hlo_loop_next(&taps)) {
        bool is_off_input = false;
        for (int d = 0; d < taps.rank; d++) {
            hlo_window_dim dim = spatial_dim(c, d);
            is_off_input |= hlo_window_source(&dim, c->windows.index[d], taps.index[d]) < 0;
        }
        if (is_off_input)
            hlo_sum_products(sum, c->features, NULL, 0, &c->kernel, first.b + taps.b);
    }
}

static bool has_finite_weights(const convolution *c)
{
    for (ptrdiff_t i = 0; hlo_class_of(c->kernel.shape.dtype) != HLO_CLASS_INT && i < c->kernel.shape.count; i++) {
        hlo_number weight = {.c = {0, 0}};
        hlo_load(c->frame, &c->kernel, i, 1, 1, &weight);
        if (!isfinite(weight.c.re) || !isfinite(weight.c.im))
            return false;
    }
    return true;
}

static void convolve_window(const convolution *c, const hlo_arithmetic *arithmetic, bool weights_are_finite)
{
    const hlo_node *op = c->op;
    ptrdiff_t batch = size_along(&c->result, op, CONV_OUTPUT_BATCH);
    ptrdiff_t outputs = size_along(&c->result, op, CONV_OUTPUT_FEATURE);
    ptrdiff_t per_feature_group = outputs / (ptrdiff_t)hlo_attr_int(op, CONV_FEATURE_GROUPS);
    ptrdiff_t per_batch_group = outputs / (ptrdiff_t)hlo_attr_int(op, CONV_BATCH_GROUPS);
    hlo_loop taps;
    hlo_axis first = taps_on_input(c, &taps);

    for (ptrdiff_t i = 0; i < batch * outputs && !hlo_is_cancelled(c->frame->cancellation); i++) {
        ptrdiff_t n = i / outputs, o = i % outputs;
        ptrdiff_t in = (o / per_batch_group * batch + n) * stride_along(&c->input, op, CONV_INPUT_BATCH) +
                       o / per_feature_group * c->features.size * c->features.a;
        ptrdiff_t weights = o * stride_along(&c->kernel, op, CONV_KERNEL_OUTPUT);
        ptrdiff_t out =
            n * stride_along(&c->result, op, CONV_OUTPUT_BATCH) + o * stride_along(&c->result, op, CONV_OUTPUT_FEATURE);
        hlo_sum sum;

        hlo_sum_begin(&sum, c->frame, arithmetic, &c->result, NULL);
        for (hlo_loop_start(&taps); !taps.done && c->features.size > 0; hlo_loop_next(&taps))
            hlo_sum_products(&sum, c->features, &c->input, in + first.a + taps.a, &c->kernel,
                             weights + first.b + taps.b);
        if (!weights_are_finite)
            add_taps_off_input(c, &sum, weights);
        hlo_sum_end(&sum, out + c->windows.a);
    }
}

void hlo_convolution_with(const hlo_frame *frame, const hlo_node *op, const hlo_arithmetic *arithmetic)
{
    convolution c = {frame, op, hlo_operand(frame, op, 0), hlo_operand(frame, op, 1),
                     .result = hlo_result(frame, op, 0)};
    hlo_list spatial = hlo_attr_list(op, CONV_OUTPUT_SPATIAL);
    bool weights_are_finite = has_finite_weights(&c);

    c.features =
        (hlo_axis){size_along(&c.kernel, op, CONV_KERNEL_INPUT), stride_along(&c.input, op, CONV_INPUT_FEATURE),
                   stride_along(&c.kernel, op, CONV_KERNEL_INPUT)};
    c.windows.cancellation = frame->cancellation;
    for (int d = 0; d < spatial.count; d++)
        hlo_loop_add(&c.windows, c.result.shape.dims[spatial.at[d]], hlo_stride(c.result.shape, spatial.at[d]), 0);
    for (hlo_loop_start(&c.windows); !c.windows.done; hlo_loop_next(&c.windows))
        convolve_window(&c, arithmetic, weights_are_finite);
}

HLO_SUM_KERNELS(convolution)
