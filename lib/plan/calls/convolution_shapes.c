/* The window and the dimensions of cuDNN's convolutions, which a custom call keeps as HLO text has them. */
#include <stdlib.h>

#include "plan/calls/convolution.h"
#include "plan/calls/formulas.h"

/* Reads "1x2" or, with a width of 2, "0_1x2_3". */
static bool read_sizes(const char **cursor, int rank, int width, int64_t *sizes)
{
    for (int i = 0; i < rank * width; i++) {
        char separator = i % width ? '_' : 'x', *end;
        if (i > 0 && **cursor != separator)
            return false;
        *cursor += i > 0;
        sizes[i] = strtoll(*cursor, &end, 10);
        if (end == *cursor || sizes[i] > INT32_MAX || sizes[i] < INT32_MIN)
            return false;
        *cursor = end;
    }
    return true;
}

static bool read_window(cudnn_conv *conv, const char *text)
{
    static const hlo_attr_info names = {.words = "size stride pad lhs_dilate rhs_dilate rhs_reversal"};
    int64_t sizes[MAX_SPATIAL]; /* the filter's shape repeats them */
    int64_t *const parts[] = {sizes,         conv->strides, conv->padding, conv->input_dilation, conv->filter_dilation,
                              conv->reversal};

    for (int d = 0; d < conv->spatial_rank; d++)
        conv->strides[d] = conv->input_dilation[d] = conv->filter_dilation[d] = 1;
    for (text += strspn(text, "{ \t\r\n"); *text && *text != '}'; text += strspn(text, " \t\r\n")) {
        size_t length = strcspn(text, "=");
        int part = hlo_word_named(&names, text, length);
        if (part < 0 || !text[length])
            return false;
        text += length + 1;
        if (!read_sizes(&text, conv->spatial_rank, parts[part] == conv->padding ? 2 : 1, parts[part]))
            return false;
    }
    return true;
}

/* The call computes one of the three arrays, and the other two are its first operands. */
static int rank_of(const known_call *call, conv_role role)
{
    conv_role result = CONV_OUTPUT;

    if (hlo_target_has(call, "BackwardInput"))
        result = CONV_INPUT;
    else if (hlo_target_has(call, "BackwardFilter"))
        result = CONV_FILTER;
    if (role == result)
        return hlo_wanted(call).rank;

    /* The output stands in the place of the array that is computed. */
    int operand = (int)(role == CONV_OUTPUT ? result : role);
    return operand < call->operand_count ? hlo_operand_shape(call->op, operand).rank : 0;
}

/* Finds the dimensions of one array in its labels. `standard` has them in the standard order, with a # for all the
 * digits; a vector dimension has no place there unless the array has one. XLA leaves out its label if it comes last. */
static bool read_labels(cudnn_conv *conv, conv_role role, const char *labels, size_t length, const char *standard)
{
    bool ends_in_vector = !memchr(labels, '?', length) && (size_t)rank_of(conv->call, role) == length + 1;
    int *rank = &conv->ranks[role];

    for (; *standard; standard++) {
        for (int i = 0; i < (*standard == '#' ? conv->spatial_rank : 1); i++) {
            const char *found = memchr(labels, *standard == '#' ? '0' + i : *standard, length);
            if (found)
                conv->order[role][(*rank)++] = found - labels;
            else if (*standard != '?')
                return false;
            else if (ends_in_vector)
                conv->order[role][(*rank)++] = (int64_t)length;
        }
    }
    return (size_t)*rank == length + ends_in_vector;
}

static bool read_all_labels(cudnn_conv *conv, const char *text)
{
    static const char *const standard[] = {"b#f?", "#i?o", "b#f?"}, *const after[] = {"_", "->", ""};

    while (conv->spatial_rank < MAX_SPATIAL && strchr(text, '0' + conv->spatial_rank))
        conv->spatial_rank++;
    for (int role = 0; role < CONV_ROLES; role++) {
        size_t length = strcspn(text, "_-");
        if (!read_labels(conv, (conv_role)role, text, length, standard[role]) ||
            strncmp(text + length, after[role], strlen(after[role])) != 0)
            return false;
        text += length + strlen(after[role]);
    }
    return *text == '\0';
}

bool hlo_describe_convolution(known_call *call, cudnn_conv *conv)
{
    const char *window = hlo_attr_text(call->op, CALL_WINDOW), *labels = hlo_attr_text(call->op, CALL_LABELS);

    *conv = (cudnn_conv){.call = call, .groups = hlo_attr_int(call->op, CALL_FEATURE_GROUPS)};
    conv->config = hlo_gpu_config(call, "cudnn_conv_backend_config",
                                  "conv_result_scale activation_mode side_input_scale leakyrelu_alpha "
                                  "reordered_int8_nchw_vect serialized_graph algorithm tensor_ops_enabled");
    if (!read_all_labels(conv, labels))
        hlo_call_fail(call, HLO_INVALID, "needs dim_labels such as b01f_01io->b01f, but has '%s'", labels);
    else if (!read_window(conv, window))
        hlo_call_fail(call, HLO_INVALID, "has the window %s, which does not suit %d spatial dimensions", window,
                      conv->spatial_rank);
    if (conv->groups < 1)
        hlo_call_fail(call, HLO_INVALID, "needs a positive feature_group_count");
    if (hlo_attr_int(call->op, CALL_BATCH_GROUPS) != 1)
        hlo_call_fail(call, HLO_UNSUPPORTED, "has a batch_group_count, which cuDNN lacks");
    return hlo_call_ok(call);
}

static bool is_vectorized(const cudnn_conv *conv, conv_role role)
{
    return conv->ranks[role] > conv->spatial_rank + 2;
}

/* The dimension of the standard order that a vector dimension is merged into. */
static int merged_dimension(const cudnn_conv *conv, conv_role role)
{
    return role == CONV_FILTER ? conv->spatial_rank : conv->spatial_rank + 1;
}

static int64_t standard_size(const cudnn_conv *conv, conv_role role, hlo_shape shape, int index)
{
    const int64_t *order = conv->order[role];
    int merged = merged_dimension(conv, role);

    if (!is_vectorized(conv, role) || index < merged)
        return hlo_dim_of_shape(shape, order[index]);
    return hlo_dim_of_shape(shape, order[index + 1]) * (index == merged ? hlo_dim_of_shape(shape, order[index]) : 1);
}

int64_t hlo_wanted_standard(const cudnn_conv *conv, conv_role role, int index)
{
    return standard_size(conv, role, hlo_wanted(conv->call), index);
}

/* For its fastest kernels, cuDNN shuffles a filter [output, input / 32, height, width, 32] and its bias. With each
 * output feature split as (o, 4, 2) and each vector as (8, 4), the filter's new order is the following. */
enum { OUTER_OUTPUT, MIDDLE_OUTPUT, INNER_OUTPUT, INPUT, HEIGHT, WIDTH, OUTER_VECTOR, INNER_VECTOR, PIECES };
static const int64_t shuffled_order[PIECES] = {INPUT,        HEIGHT,       WIDTH,         OUTER_OUTPUT,
                                               INNER_OUTPUT, OUTER_VECTOR, MIDDLE_OUTPUT, INNER_VECTOR};

static hlo_value shuffle(hlo_builder *builder, hlo_value x, hlo_list pieces, const int64_t *order, bool undoes)
{
    hlo_shape shape = hlo_shape_of_value(builder, x);
    int64_t dims[PIECES], inverse[PIECES];

    for (int d = 0; d < pieces.count; d++) {
        dims[d] = pieces.at[undoes ? order[d] : d];
        inverse[order[d]] = d;
    }
    x = hlo_emit_reshape(builder, x, pieces.count, dims);
    x = hlo_emit_permuted(builder, x, (hlo_list){undoes ? inverse : order, pieces.count});
    return hlo_emit_reshape(builder, x, shape.rank, shape.dims);
}

static hlo_value shuffle_filter(hlo_builder *builder, hlo_value x, bool undoes)
{
    hlo_list pieces = HLO_LIST(hlo_dim(builder, x, 0) / 8, 4, 2, hlo_dim(builder, x, 1), hlo_dim(builder, x, 2),
                               hlo_dim(builder, x, 3), 8, 4);

    return shuffle(builder, x, pieces, shuffled_order, undoes);
}

static hlo_value shuffle_bias(hlo_builder *builder, hlo_value x, bool undoes)
{
    return shuffle(builder, x, HLO_LIST(hlo_dim(builder, x, 0) / 32, 4, 2, 4), (const int64_t[]){0, 2, 1, 3}, undoes);
}

void hlo_rewrite_reorder(known_call *call)
{
    enum { FILTER_RANK = 5 };

    hlo_gpu_config(call, "cudnn_conv_backend_config", "");
    hlo_answer(call, shuffle_filter(call->builder, hlo_take_ranked(call, FILTER_RANK), false));
    if (hlo_target_has(call, "Bias"))
        hlo_answer(call, shuffle_bias(call->builder, hlo_take_ranked(call, 1), false));
}

static bool is_shuffled(const cudnn_conv *conv)
{
    return hlo_field_int(conv->config, "reordered_int8_nchw_vect");
}

hlo_value hlo_take_standard(const cudnn_conv *conv, conv_role role)
{
    hlo_builder *builder = conv->call->builder;
    hlo_value x = hlo_take_ranked(conv->call, conv->ranks[role]);
    hlo_shape shape = hlo_shape_of_value(builder, x);
    int64_t dims[MAX_SPATIAL + 2];

    x = hlo_emit_permuted(builder, x, (hlo_list){conv->order[role], conv->ranks[role]});
    if (role == CONV_FILTER && is_shuffled(conv)) {
        x = hlo_emit_permuted(builder, x, HLO_LIST(4, 2, 0, 1, 3)); /* from 01i?o to oi01? */
        x = hlo_emit_permuted(builder, shuffle_filter(builder, x, true), HLO_LIST(2, 3, 1, 4, 0));
    }
    for (int d = 0; d < conv->spatial_rank + 2; d++)
        dims[d] = standard_size(conv, role, shape, d);
    return hlo_emit_reshape(builder, x, conv->spatial_rank + 2, dims);
}

hlo_value hlo_take_bias(const cudnn_conv *conv)
{
    hlo_value bias = hlo_take_ranked(conv->call, 1);

    return is_shuffled(conv) ? shuffle_bias(conv->call->builder, bias, true) : bias;
}

void hlo_answer_standard(const cudnn_conv *conv, conv_role role, hlo_value x)
{
    hlo_builder *builder = conv->call->builder;
    int64_t dims[MAX_SPATIAL + 3], inverse[MAX_SPATIAL + 3];
    int rank = conv->ranks[role];

    for (int d = 0; d < rank; d++) {
        dims[d] = hlo_dim_of_shape(hlo_wanted(conv->call), conv->order[role][d]);
        inverse[conv->order[role][d]] = d;
    }
    if (is_vectorized(conv, role))
        x = hlo_emit_reshape(builder, x, rank, dims);
    hlo_answer_converted(conv->call, hlo_emit_permuted(builder, x, (hlo_list){inverse, rank}));
}
