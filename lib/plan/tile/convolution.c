/* A convolution is a product whose left operand has an axis for each direction that the window slides in, and one for
 * each that it spans. It is first brought to the order [batch, space..., feature], and padded. */
#include "op/window.h"
#include "plan/tile/tile.h"

typedef struct {
    hlo_value input, kernel; /* [batch, space..., feature] and [space..., input feature, output feature] */
    hlo_shape result;        /* in the input's order, and of the sums' type */
    int spatial_rank;
    int64_t dims[HLO_MAX_RANK];
} ordered;

/* The dimensions that three attributes name, in this order; the spatial ones come as a list. */
static void dimension_order(const hlo_node *op, int first, int second, int third, int64_t *order)
{
    const int attrs[] = {first, second, third};

    for (size_t i = 0; i < HLO_COUNT(attrs); i++)
        for (int k = 0; k < hlo_attr_list(op, attrs[i]).count; k++)
            *order++ = hlo_attr_list(op, attrs[i]).at[k];
}

static hlo_value ordered_kernel(hlo_builder *builder, const hlo_node *op, hlo_value kernel)
{
    int64_t order[HLO_MAX_RANK] = {0}, reversed[HLO_MAX_RANK];
    hlo_list flags = hlo_attr_list(op, CONV_REVERSAL), dimensions = {reversed, 0};

    dimension_order(op, CONV_KERNEL_SPATIAL, CONV_KERNEL_INPUT, CONV_KERNEL_OUTPUT, order);
    kernel = hlo_emit_transpose(builder, kernel, order);
    for (int d = 0; d < flags.count; d++)
        if (flags.at[d])
            reversed[dimensions.count++] = d;
    return dimensions.count
               ? hlo_build(builder, HLO_OP_REVERSE, &kernel, 1, HLO_ATTRS(hlo_list_attr("dimensions", dimensions)))
               : kernel;
}

static hlo_product product_of(const hlo_builder *builder, const hlo_node *op, const ordered *conv, bool follow_kernel)
{
    hlo_shape kernel = hlo_shape_of_value(builder, conv->kernel);
    int64_t a[HLO_MAX_RANK], b[HLO_MAX_RANK], c[HLO_MAX_RANK];
    int last = conv->spatial_rank + 1;
    hlo_product product = {0};

    product.a = hlo_strides_of(builder, conv->input, false, &product.a_offset, a);
    product.b = hlo_strides_of(builder, conv->kernel, follow_kernel, &product.b_offset, b);
    hlo_row_major_strides(conv->result, c);

    int64_t feature_groups = hlo_attr_int(op, CONV_FEATURE_GROUPS),
            groups = feature_groups * hlo_attr_int(op, CONV_BATCH_GROUPS);
    int64_t inputs = kernel.dims[last - 1], outputs = kernel.dims[last] / groups;
    hlo_add_dot_axis(&product.batch, groups, feature_groups > 1 ? inputs : conv->dims[0] * a[0], outputs * b[last],
                     outputs);
    hlo_add_dot_axis(&product.m, conv->dims[0], a[0], 0, c[0]);
    for (int d = 0; d < conv->spatial_rank; d++) {
        hlo_window_dim window = hlo_window_dim_of(op, d, 0, kernel.dims[d]);
        hlo_add_dot_axis(&product.m, conv->dims[1 + d], conv->dims[1 + d] > 1 ? window.stride * a[1 + d] : 0, 0,
                         c[1 + d]);
        hlo_add_dot_axis(&product.k, window.size, window.size > 1 ? window.dilation * a[1 + d] : 0, b[d], 0);
    }
    hlo_add_dot_axis(&product.k, inputs, 1, b[last - 1], 0);
    hlo_add_dot_axis(&product.n, outputs, 0, b[last], 1);
    return product;
}

/* Products of bytes are exact in f32, and so are sums of that many taps. */
static bool is_depthwise(const hlo_builder *builder, const hlo_node *op, const ordered *conv)
{
    hlo_shape input = hlo_shape_of_value(builder, conv->input), kernel = hlo_shape_of_value(builder, conv->kernel);
    int64_t groups = hlo_attr_int(op, CONV_FEATURE_GROUPS);

    return groups > 1 && kernel.dims[kernel.rank - 2] == 1 && kernel.dims[kernel.rank - 1] == groups &&
           kernel.count / groups <= HLO_MOST_TAPS &&
           (conv->result.dtype == HLO_F32 || (hlo_dtypes[input.dtype].bits == 8 && hlo_dtypes[kernel.dtype].bits == 8));
}

static hlo_value convolve(hlo_copier *copier, const hlo_node *op, const ordered *conv)
{
    hlo_builder *builder = copier->to;

    if (!hlo_builder_ok(builder, true))
        return 0;
    if (is_depthwise(builder, op, conv)) {
        hlo_list sizes = {hlo_shape_of_value(builder, conv->kernel).dims, conv->spatial_rank};
        hlo_value input = hlo_emit_convert(builder, conv->input, HLO_F32),
                  kernel = hlo_emit_convert(builder, conv->kernel, HLO_F32);
        return hlo_emit_convert(builder,
                                hlo_emit_windows(copier, op, input, kernel, 1, sizes, HLO_STEP_LOAD, conv->result),
                                conv->result.dtype);
    }

    hlo_product product = product_of(builder, op, conv, true);
    if (!hlo_can_read_b(builder, &product))
        product = product_of(builder, op, conv, false);
    return hlo_emit_product(copier, &product, conv->result);
}

bool hlo_tile_convolution(hlo_copier *copier, const hlo_node *op)
{
    hlo_builder *builder = copier->to;
    hlo_shape result = hlo_result_shape(op, 0);
    hlo_dtype sums = hlo_sum_dtype(hlo_operand_shape(op, 0).dtype, hlo_operand_shape(op, 1).dtype, result.dtype);
    int64_t order[HLO_MAX_RANK] = {0}, inverse[HLO_MAX_RANK];
    ordered conv = {.spatial_rank = result.rank - 2};

    if (sums == HLO_NO_DTYPE || result.rank > HLO_NEST_AXES)
        return false;
    dimension_order(op, CONV_INPUT_BATCH, CONV_INPUT_SPATIAL, CONV_INPUT_FEATURE, order);
    conv.input = hlo_emit_transpose(builder, hlo_as_factor(builder, hlo_mapped(copier, op, 0), sums), order);

    hlo_value zero = hlo_emit_int(builder, hlo_shape_of_value(builder, conv.input).dtype, 0);
    conv.input = hlo_emit_window_padding(builder, op, conv.input, zero, 1, conv.spatial_rank);
    if (!conv.input)
        return false;
    conv.kernel = ordered_kernel(builder, op, hlo_as_factor(builder, hlo_mapped(copier, op, 1), sums));

    dimension_order(op, CONV_OUTPUT_BATCH, CONV_OUTPUT_SPATIAL, CONV_OUTPUT_FEATURE, order);
    for (int d = 0; d < result.rank; d++) {
        conv.dims[d] = result.dims[order[d]];
        inverse[order[d]] = d;
    }
    conv.result = hlo_shape_of(sums, result.rank, conv.dims);
    return hlo_map_results(
        copier, op,
        hlo_emit_convert(builder, hlo_emit_transpose(builder, convolve(copier, op, &conv), inverse), result.dtype));
}
