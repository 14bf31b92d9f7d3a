/* cuDNN's forward convolution and its two gradients, each as one `convolution`. */
#include "plan/calls/convolution.h"

#include "plan/calls/formulas.h"

/* Where a `convolution` finds the dimensions of one of its three arrays. The spatial ones are in order. */
typedef struct {
    int64_t batch_or_input, feature_or_output, first_spatial;
} places;

/* A `convolution` to be added. */
typedef struct {
    places arrays[CONV_ROLES];
    const int64_t *strides, *padding, *lhs_dilation, *rhs_dilation, *reversal;
    int64_t feature_groups, batch_groups;
    conv_role result; /* which of the call's arrays it gives */
} convolution;

static hlo_list spatial_dimensions(const cudnn_conv *conv, places array)
{
    static const int64_t numbers[MAX_SPATIAL + 1] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10};

    return (hlo_list){numbers + array.first_spatial, conv->spatial_rank};
}

static hlo_value emit_convolution(const cudnn_conv *conv, const convolution *c, hlo_value lhs, hlo_value rhs)
{
    hlo_builder *builder = conv->call->builder;
    hlo_dtype given = hlo_dtype_of(builder, lhs);
    hlo_dtype sums = hlo_dtype_is(given, HLO_KIND_INTEGER) ? HLO_S32 : hlo_compute_dtype(given);
    const places *in = &c->arrays[CONV_INPUT], *kernel = &c->arrays[CONV_FILTER], *out = &c->arrays[CONV_OUTPUT];
    int rank = conv->spatial_rank;
    int64_t dims[MAX_SPATIAL + 2];

    if (hlo_class_of(hlo_dtype_of(builder, rhs)) != hlo_class_of(given))
        return hlo_call_fail(conv->call, HLO_INVALID, "needs operands of one kind of element type");
    for (int d = 0; d < rank + 2; d++)
        dims[d] = hlo_wanted_standard(conv, c->result, d);
    return hlo_build(builder, HLO_OP_CONVOLUTION, HLO_VALUES(lhs, rhs),
                     HLO_ATTRS(hlo_list_attr("window_strides", (hlo_list){c->strides, rank}),
                               hlo_list_attr("padding", (hlo_list){c->padding, 2 * rank}),
                               hlo_list_attr("lhs_dilation", (hlo_list){c->lhs_dilation, rank}),
                               hlo_list_attr("rhs_dilation", (hlo_list){c->rhs_dilation, rank}),
                               hlo_list_attr("window_reversal", (hlo_list){c->reversal, c->reversal ? rank : 0}),
                               HLO_INTS("input_batch_dimension", in->batch_or_input),
                               HLO_INTS("input_feature_dimension", in->feature_or_output),
                               hlo_list_attr("input_spatial_dimensions", spatial_dimensions(conv, *in)),
                               HLO_INTS("kernel_input_feature_dimension", kernel->batch_or_input),
                               HLO_INTS("kernel_output_feature_dimension", kernel->feature_or_output),
                               hlo_list_attr("kernel_spatial_dimensions", spatial_dimensions(conv, *kernel)),
                               HLO_INTS("output_batch_dimension", out->batch_or_input),
                               HLO_INTS("output_feature_dimension", out->feature_or_output),
                               hlo_list_attr("output_spatial_dimensions", spatial_dimensions(conv, *out)),
                               HLO_INTS("feature_group_count", c->feature_groups),
                               HLO_INTS("batch_group_count", c->batch_groups),
                               hlo_list_attr("precision_config", hlo_attr_list(conv->call->op, CALL_PRECISION)),
                               HLO_RESULTS(hlo_tensor_type(builder, sums, rank + 2, dims))));
}

static convolution forward(const cudnn_conv *conv)
{
    int rank = conv->spatial_rank;

    return (convolution){.arrays = {{0, rank + 1, 1}, {rank, rank + 1, 0}, {0, rank + 1, 1}},
                         .strides = conv->strides,
                         .padding = conv->padding,
                         .lhs_dilation = conv->input_dilation,
                         .rhs_dilation = conv->filter_dilation,
                         .reversal = conv->reversal,
                         .feature_groups = conv->groups,
                         .batch_groups = 1,
                         .result = CONV_OUTPUT};
}

hlo_value hlo_take_convolved(const cudnn_conv *conv)
{
    convolution c = forward(conv);
    hlo_value input = hlo_take_standard(conv, CONV_INPUT);

    return emit_convolution(conv, &c, input, hlo_take_standard(conv, CONV_FILTER));
}

/* Only the fused convolutions scale their result, and XLA refuses to run any other that asks for it. */
static bool describe_plain(known_call *call, cudnn_conv *conv)
{
    if (hlo_describe_convolution(call, conv) && hlo_has_field(conv->config, "conv_result_scale") &&
        hlo_field_real(conv->config, "conv_result_scale") != 1)
        hlo_call_fail(call, HLO_INVALID, "cannot have a conv_result_scale other than 1");
    return hlo_call_ok(call);
}

void hlo_rewrite_convolution(known_call *call)
{
    cudnn_conv conv;

    if (describe_plain(call, &conv))
        hlo_answer_standard(&conv, CONV_OUTPUT, hlo_take_convolved(&conv));
}

/* How far the elements of a dimension reach once they are `dilation` apart. */
static int64_t extent(int64_t size, int64_t dilation)
{
    return size > 0 ? hlo_saturating_mul(size - 1, hlo_max(dilation, 1)) + 1 : 0;
}

/* In each group of a filter, the input features become the output features and the reverse. */
static hlo_value swap_features(const cudnn_conv *conv, hlo_value filter)
{
    hlo_builder *builder = conv->call->builder;
    hlo_shape shape = hlo_shape_of_value(builder, filter);
    int rank = conv->spatial_rank;
    int64_t inputs = hlo_dim_of_shape(shape, rank), outputs = hlo_dim_of_shape(shape, rank + 1) / conv->groups;
    int64_t dims[MAX_SPATIAL + 2], taps = 1;

    for (int d = 0; d < rank; d++) {
        dims[d] = hlo_dim_of_shape(shape, d);
        taps = hlo_saturating_mul(taps, dims[d]);
    }
    dims[rank] = outputs;
    dims[rank + 1] = hlo_saturating_mul(conv->groups, inputs);
    filter = hlo_emit_reshaped(builder, filter, HLO_LIST(taps, inputs, conv->groups, outputs));
    return hlo_emit_reshape(builder, hlo_emit_permuted(builder, filter, HLO_LIST(0, 3, 2, 1)), rank + 2, dims);
}

/* Each element of the output hands its gradient back to the window that it came from. That is a convolution with the
 * filter reversed, over the output's elements spread as far apart as their windows were. */
void hlo_rewrite_input_gradient(known_call *call)
{
    int64_t padding[2 * MAX_SPATIAL], reversal[MAX_SPATIAL];
    cudnn_conv conv;

    if (!describe_plain(call, &conv))
        return;

    hlo_value output = hlo_take_standard(&conv, CONV_OUTPUT), filter = hlo_take_standard(&conv, CONV_FILTER);
    for (int d = 0; d < conv.spatial_rank; d++) {
        int64_t of_input = extent(hlo_wanted_standard(&conv, CONV_INPUT, 1 + d), conv.input_dilation[d]);
        int64_t of_filter = extent(hlo_dim(call->builder, filter, d), conv.filter_dilation[d]);
        int64_t of_output = extent(hlo_dim(call->builder, output, 1 + d), conv.strides[d]);
        padding[2 * d] = of_filter - 1 - conv.padding[2 * d];
        padding[2 * d + 1] = of_input - of_output + conv.padding[2 * d];
        reversal[d] = !conv.reversal[d];
    }

    convolution c = forward(&conv);
    c.strides = conv.input_dilation;
    c.lhs_dilation = conv.strides;
    c.padding = padding;
    c.reversal = reversal;
    c.result = CONV_INPUT;
    hlo_answer_standard(&conv, CONV_INPUT, emit_convolution(&conv, &c, output, swap_features(&conv, filter)));
}

/* A weight's gradient sums, over the batch and the windows, the input under the weight times the output's gradient.
 * So the output is the kernel of this convolution, and the batch and the features change places. */
void hlo_rewrite_filter_gradient(known_call *call)
{
    int64_t padding[2 * MAX_SPATIAL], reversed[MAX_SPATIAL];
    int reversed_count = 0;
    cudnn_conv conv;

    if (!describe_plain(call, &conv))
        return;

    int rank = conv.spatial_rank;
    hlo_value input = hlo_take_standard(&conv, CONV_INPUT), output = hlo_take_standard(&conv, CONV_OUTPUT);
    for (int d = 0; d < rank; d++) {
        int64_t of_input = extent(hlo_dim(call->builder, input, 1 + d), conv.input_dilation[d]);
        int64_t of_filter = extent(hlo_wanted_standard(&conv, CONV_FILTER, d), conv.filter_dilation[d]);
        int64_t of_output = extent(hlo_dim(call->builder, output, 1 + d), conv.strides[d]);
        padding[2 * d] = conv.padding[2 * d];
        padding[2 * d + 1] = (of_filter - of_input) + (of_output - 1 - conv.padding[2 * d]);
        if (conv.reversal[d])
            reversed[reversed_count++] = d;
    }

    convolution c = {.arrays = {{rank + 1, 0, 1}, {0, rank + 1, 1}, {rank, rank + 1, 0}},
                     .strides = conv.filter_dilation,
                     .padding = padding,
                     .lhs_dilation = conv.input_dilation,
                     .rhs_dilation = conv.strides,
                     .feature_groups = 1,
                     .batch_groups = conv.groups,
                     .result = CONV_FILTER};
    hlo_value filter = emit_convolution(&conv, &c, input, output);
    if (reversed_count > 0)
        filter = hlo_build(call->builder, HLO_OP_REVERSE, &filter, 1,
                           HLO_ATTRS(hlo_list_attr("dimensions", (hlo_list){reversed, reversed_count})));
    hlo_answer_standard(&conv, CONV_FILTER, filter);
}
