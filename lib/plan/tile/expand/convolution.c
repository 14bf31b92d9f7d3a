/* A convolution is a product whose left factor has an axis for each direction that the window slides in, and one for
 * each that it spans. The input is first brought to the order [batch, space..., feature], and padded.
 *
 * Where the input is dilated, as in a transposed convolution, most taps would meet holes. The outputs then fall into
 * *phases*, of which each uses its own taps, and is a convolution without holes. */
#include "op/window.h"
#include "plan/tile/expand/product.h"
#include "tensor/loop.h"

enum { MOST_SPATIAL_DIMS = 4, MOST_PHASES = 256 };

typedef struct {
    hlo_copier *copier;
    const hlo_node *op;
    int spatial_rank;
    /* In the gradient of a kernel, the roles are turned round: the window is large, and the input's "features" are the
     * images. There the batch and the feature trade places in the input and in the sums' order, as they lie in memory.
     */
    bool is_gradient;
    hlo_value input, kernel;
    hlo_strided of_kernel;
    int64_t low[MOST_SPATIAL_DIMS]; /* the padding that `input` has before each dimension */
    hlo_dtype sums;
} convolution;

/* One phase along one dimension. */
typedef struct {
    int64_t outputs, stride; /* in the input */
    hlo_taps taps;           /* of its first output, also those that lie on padding */
} phase;

static int64_t spatial(const convolution *c, int attr, int d)
{
    return hlo_attr_list(c->op, attr).at[d];
}

static hlo_window_dim window_along(const convolution *c, int d)
{
    return hlo_window_dim_of(c->op, d, hlo_operand_shape(c->op, 0).dims[spatial(c, CONV_INPUT_SPATIAL, d)],
                             hlo_operand_shape(c->op, 1).dims[spatial(c, CONV_KERNEL_SPATIAL, d)]);
}

static int64_t outputs_along(const convolution *c, int d)
{
    return hlo_result_shape(c->op, 0).dims[spatial(c, CONV_OUTPUT_SPATIAL, d)];
}

/* Outputs that lie this far apart meet the holes alike. */
static int64_t period_along(const convolution *c, int d)
{
    hlo_window_dim window = window_along(c, d);

    return hlo_min(window.base_dilation / hlo_gcd(window.base_dilation, window.stride), outputs_along(c, d));
}

static phase phase_along(const convolution *c, int d, int64_t first_output)
{
    hlo_window_dim window = window_along(c, d);
    int64_t common = hlo_gcd(window.base_dilation, window.dilation), start = first_output * window.stride - window.low;
    phase found = {hlo_ceil_div(outputs_along(c, d) - first_output, period_along(c, d)),
                   window.stride / hlo_gcd(window.base_dilation, window.stride),
                   {.tap_step = window.base_dilation / common, .index_step = window.dilation / common}};

    for (int64_t tap = hlo_min(window.size, found.taps.tap_step) - 1; tap >= 0; tap--) {
        if ((start + tap * window.dilation) % window.base_dilation == 0) {
            found.taps.first_tap = tap;
            found.taps.first_index = (start + tap * window.dilation) / window.base_dilation;
            found.taps.count = hlo_ceil_div(window.size - tap, found.taps.tap_step);
        }
    }
    return found;
}

/* Gives false if that would take too much memory. */
static bool pad_input(convolution *c)
{
    hlo_builder *builder = c->copier->to;
    hlo_padding padding = {0};

    for (int d = 0; d < c->spatial_rank; d++) {
        for (int64_t first_output = 0; first_output < period_along(c, d); first_output++) {
            phase p = phase_along(c, d, first_output);
            if (p.taps.count == 0)
                continue;

            int64_t last = p.taps.first_index + (p.outputs - 1) * p.stride + (p.taps.count - 1) * p.taps.index_step;
            padding.low[1 + d] = hlo_max(padding.low[1 + d], -p.taps.first_index);
            padding.high[1 + d] = hlo_max(padding.high[1 + d], last + 1 - window_along(c, d).input_size);
        }
        c->low[d] = padding.low[1 + d];
    }
    if (!hlo_builder_ok(builder, true) ||
        !hlo_is_modest_padding(c->op, hlo_shape_of_value(builder, c->input), &padding))
        return false;
    c->input = hlo_emit_padded(builder, c->input, hlo_emit_int(builder, hlo_dtype_of(builder, c->input), 0), &padding);
    return hlo_builder_ok(builder, true);
}

/* The dimensions of the sums: [batch, space..., feature], or for a gradient [space..., batch, feature]. */
static int place_of_batch(const convolution *c)
{
    return c->is_gradient ? c->spatial_rank : 0;
}

static int place_of_space(const convolution *c, int d)
{
    return c->is_gradient ? d : 1 + d;
}

static hlo_shape shape_of_sums(const convolution *c, const phase *phases, int64_t *dims)
{
    hlo_shape result = hlo_result_shape(c->op, 0);

    dims[place_of_batch(c)] = result.dims[hlo_attr_int(c->op, CONV_OUTPUT_BATCH)];
    dims[result.rank - 1] = result.dims[hlo_attr_int(c->op, CONV_OUTPUT_FEATURE)];
    for (int d = 0; d < c->spatial_rank; d++)
        dims[place_of_space(c, d)] = phases ? phases[d].outputs : outputs_along(c, d);
    return hlo_shape_of(c->sums, result.rank, dims);
}

static void add_spatial_axes(const convolution *c, const phase *phases, const int64_t *a, const int64_t *sums,
                             hlo_product *product)
{
    for (int d = 0; d < c->spatial_rank; d++) {
        const hlo_taps *taps = &phases[d].taps;
        int64_t b = c->of_kernel.strides[spatial(c, CONV_KERNEL_SPATIAL, d)];
        if (hlo_list_or(hlo_attr_list(c->op, CONV_REVERSAL), d, false)) {
            product->b_offset += (window_along(c, d).size - 1) * b;
            b = -b;
        }
        product->a_offset += (c->low[d] + taps->first_index) * a[1 + d];
        product->b_offset += taps->first_tap * b;
        if (phases[d].outputs > 1)
            hlo_add_axis(&product->m,
                         (hlo_dot_axis){phases[d].outputs, phases[d].stride * a[1 + d], 0, sums[place_of_space(c, d)]});
        if (taps->count > 1)
            hlo_add_axis(&product->k, (hlo_dot_axis){taps->count, taps->index_step * a[1 + d], taps->tap_step * b, 0});
    }
}

/* `dims` is room for those of the product's result. */
static hlo_product product_of(const convolution *c, const phase *phases, int64_t *dims)
{
    hlo_product product = {c->input, c->kernel, 0, c->of_kernel.offset, .result = shape_of_sums(c, phases, dims)};
    int last = c->spatial_rank + 1;
    int64_t a[HLO_MAX_RANK], sums[HLO_MAX_RANK], in = hlo_attr_int(c->op, CONV_KERNEL_INPUT),
                                                 out = hlo_attr_int(c->op, CONV_KERNEL_OUTPUT);

    hlo_row_major_strides(hlo_shape_of_value(c->copier->to, c->input), a);
    hlo_row_major_strides(product.result, sums);

    int64_t feature_groups = hlo_attr_int(c->op, CONV_FEATURE_GROUPS),
            groups = feature_groups * hlo_attr_int(c->op, CONV_BATCH_GROUPS);
    hlo_dot_axis images = {dims[place_of_batch(c)], a[c->is_gradient ? last : 0], 0, sums[place_of_batch(c)]};
    hlo_dot_axis inputs = {c->of_kernel.dims[in], a[c->is_gradient ? 0 : last], c->of_kernel.strides[in], 0};
    hlo_dot_axis outputs = {dims[last] / groups, 0, c->of_kernel.strides[out], 1};
    const hlo_dot_axis *grouped = feature_groups > 1 ? &inputs : &images;

    hlo_add_axis(&product.batch,
                 (hlo_dot_axis){groups, grouped->size * grouped->a, outputs.size * outputs.b, outputs.size});
    hlo_add_axis(&product.n, outputs);
    hlo_add_axis(c->is_gradient ? &product.k : &product.m, c->is_gradient ? inputs : images);
    add_spatial_axes(c, phases, a, sums, &product);
    hlo_add_axis(c->is_gradient ? &product.m : &product.k, c->is_gradient ? images : inputs);
    return product;
}

/* A layer reads the input as it is, without padding. Gives 0 if the convolution is none. */
static hlo_value as_a_layer(const convolution *c)
{
    hlo_layer_axis windows[] = {{1, 1, 1, 1, 1, 0}, {1, 1, 1, 1, 1, 0}};
    int64_t groups = hlo_attr_int(c->op, CONV_FEATURE_GROUPS), dims[HLO_MAX_RANK];
    phase phases[MOST_SPATIAL_DIMS];

    if (c->is_gradient || c->spatial_rank > 2 || hlo_attr_int(c->op, CONV_BATCH_GROUPS) > 1)
        return 0;
    for (int d = 0; d < c->spatial_rank; d++) {
        hlo_window_dim window = window_along(c, d);
        if (window.base_dilation > 1)
            return 0;
        phases[d] = phase_along(c, d, 0);
        windows[2 - c->spatial_rank + d] = (hlo_layer_axis){window.input_size, phases[d].outputs, window.size,
                                                            window.stride,     window.dilation,   window.low};
    }

    hlo_product product = product_of(c, phases, dims);
    bool is_depthwise = product.n.count == 0 && c->of_kernel.dims[hlo_attr_int(c->op, CONV_KERNEL_INPUT)] == 1;
    return groups == 1 || is_depthwise ? hlo_emit_layer(c->copier, &product, windows) : 0;
}

/* Gives `sums` with one phase's outputs filled in, or 0 if the tile path cannot do that. */
static hlo_value add_phase(const convolution *c, hlo_value sums, const ptrdiff_t *first_outputs)
{
    hlo_builder *builder = c->copier->to;
    hlo_shape whole = hlo_shape_of_value(builder, sums);
    phase phases[MOST_SPATIAL_DIMS];
    int64_t dims[HLO_MAX_RANK];
    hlo_strided view;

    hlo_dense_strided(whole, &view);
    for (int d = 0; d < c->spatial_rank; d++) {
        int at = place_of_space(c, d);
        phases[d] = phase_along(c, d, first_outputs[d]);
        if (phases[d].taps.count == 0)
            return sums;
        view.offset += first_outputs[d] * view.strides[at];
        view.strides[at] *= period_along(c, d);
        view.dims[at] = phases[d].outputs;
    }

    hlo_product product = product_of(c, phases, dims);
    hlo_value outputs = hlo_can_multiply(&product) ? hlo_emit_product(c->copier, &product) : 0;
    if (!outputs || product.result.count == whole.count)
        return outputs;
    return hlo_emit_put(builder, sums, outputs, &view, HLO_NO_SHIFT, HLO_OP_NONE);
}

static hlo_value by_phases(convolution *c)
{
    int64_t dims[HLO_MAX_RANK], count = 1;
    hlo_loop phases;

    hlo_loop_init(&phases);
    for (int d = 0; d < c->spatial_rank; d++) {
        hlo_loop_add(&phases, period_along(c, d), 0, 0);
        count = hlo_saturating_mul(count, period_along(c, d));
    }
    if (count > MOST_PHASES || !pad_input(c))
        return 0;

    hlo_value sums = hlo_emit_filled(c->copier->to, shape_of_sums(c, NULL, dims), 0);
    for (hlo_loop_start(&phases); !phases.done && sums; hlo_loop_next(&phases))
        sums = add_phase(c, sums, phases.index);
    return sums;
}

static bool is_gradient(const convolution *c)
{
    int64_t taps = 1, outputs = 1;

    for (int d = 0; d < c->spatial_rank; d++) {
        taps *= window_along(c, d).size;
        outputs *= outputs_along(c, d);
    }
    return taps > outputs && hlo_attr_int(c->op, CONV_INPUT_FEATURE) < hlo_attr_int(c->op, CONV_INPUT_BATCH);
}

static hlo_value real_convolution(hlo_copier *copier, const hlo_node *op, hlo_value input, hlo_value kernel,
                                  hlo_dtype sums, const void *user)
{
    hlo_builder *builder = copier->to;
    convolution c = {copier, op, hlo_result_shape(op, 0).rank - 2, .sums = sums};
    int64_t order[HLO_MAX_RANK], last = c.spatial_rank + 1;

    (void)user;
    c.is_gradient = is_gradient(&c);
    order[c.is_gradient ? last : 0] = hlo_attr_int(op, CONV_INPUT_BATCH);
    order[c.is_gradient ? 0 : last] = hlo_attr_int(op, CONV_INPUT_FEATURE);
    for (int d = 0; d < c.spatial_rank; d++)
        order[1 + d] = spatial(&c, CONV_INPUT_SPATIAL, d);
    c.input = hlo_emit_transpose(builder, hlo_as_factor(builder, input, sums), order);
    c.kernel = hlo_as_factor(builder, kernel, sums);
    if (!hlo_builder_ok(builder, true))
        return 0;
    c.kernel = hlo_source_of(builder->module, c.kernel, &c.of_kernel);

    hlo_value total = as_a_layer(&c);
    total = total ? total : by_phases(&c);
    order[hlo_attr_int(op, CONV_OUTPUT_BATCH)] = place_of_batch(&c);
    order[hlo_attr_int(op, CONV_OUTPUT_FEATURE)] = last;
    for (int d = 0; d < c.spatial_rank; d++)
        order[spatial(&c, CONV_OUTPUT_SPATIAL, d)] = place_of_space(&c, d);
    return total ? hlo_emit_transpose(builder, total, order) : 0;
}

bool hlo_expand_convolution(hlo_copier *copier, const hlo_node *op)
{
    hlo_value total = hlo_result_shape(op, 0).rank - 2 <= MOST_SPATIAL_DIMS
                          ? hlo_emit_by_real_products(copier, op, real_convolution, NULL)
                          : 0;

    return total && hlo_map_results(copier, op, total);
}
