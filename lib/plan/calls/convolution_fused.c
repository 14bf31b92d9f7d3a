/* cuDNN's forward convolutions with elementwise ops after them. */
#include <stdlib.h>

#include "plan/calls/convolution.h"
#include "plan/calls/formulas.h"

/* The sums as floats, which is how cuDNN goes on even if they are integers. */
static hlo_value take_float_sums(const cudnn_conv *conv)
{
    hlo_builder *builder = conv->call->builder;
    hlo_value sums = hlo_take_convolved(conv);

    return hlo_dtype_of(builder, sums) == HLO_S32 ? hlo_emit_convert(builder, sums, HLO_F32) : sums;
}

static hlo_value activate(const cudnn_conv *conv, hlo_value x)
{
    enum { NONE, SIGMOID, RELU, RELU_6, RELU_X, TANH, BAND_PASS, ELU, LEAKY_RELU };
    static const char modes[] = "kNone kSigmoid kRelu kRelu6 kReluX kTanh kBandPass kElu kLeakyRelu";
    hlo_builder *builder = conv->call->builder;

    switch (hlo_field_word(conv->config, "activation_mode", modes)) {
    case NONE: return x;
    case SIGMOID: return hlo_emit_unary(builder, HLO_OP_LOGISTIC, x);
    case RELU: return hlo_emit_relu(builder, x);
    case RELU_6: return hlo_emit_with_number(builder, HLO_OP_MINIMUM, hlo_emit_relu(builder, x), 6);
    case TANH: return hlo_emit_unary(builder, HLO_OP_TANH, x);
    case ELU: return hlo_emit_elu(builder, x);
    case LEAKY_RELU: {
        hlo_value leaked = hlo_emit_scaled(builder, x, hlo_field_real(conv->config, "leakyrelu_alpha"));
        return hlo_emit_select(builder, hlo_emit_compare_number(builder, HLO_GT, x, 0), x, leaked);
    }
    default: return hlo_call_fail(conv->call, HLO_UNSUPPORTED, "has an activation_mode whose limit no config holds");
    }
}

/* activation(conv_result_scale * convolution + side_input_scale * side input + bias) */
void hlo_rewrite_biased_convolution(known_call *call)
{
    hlo_builder *builder = call->builder;
    cudnn_conv conv;

    if (!hlo_describe_convolution(call, &conv))
        return;
    hlo_require_field(conv.config, "conv_result_scale");

    double side_scale = hlo_field_real(conv.config, "side_input_scale");
    hlo_value x = hlo_emit_scaled(builder, take_float_sums(&conv), hlo_field_real(conv.config, "conv_result_scale"));
    hlo_shape shape = hlo_shape_of_value(builder, x);
    hlo_value bias = hlo_emit_along(builder, hlo_take_bias(&conv), shape, shape.rank - 1);
    if (side_scale != 0 || hlo_operands_left(call) > 0) {
        hlo_value side = hlo_emit_convert(builder, hlo_take_standard(&conv, CONV_OUTPUT), shape.dtype);
        if (side_scale != 0)
            x = hlo_emit_binary(builder, HLO_OP_ADD, x, hlo_emit_scaled(builder, side, side_scale));
    }
    hlo_answer_standard(&conv, CONV_OUTPUT, activate(&conv, hlo_emit_with(builder, HLO_OP_ADD, x, bias)));
}

/* A graph is a list of nodes, such as "7:[f32]conv();9:[f8e4m3fn]scale(7);". Each has a number, the type of its value,
 * a name, and the numbers of the earlier nodes that it uses. An operand that it lacks is the call's next. */
enum { CONV, ADD, MIN, MAX, SCALE, INVERSE_SCALE, RELU, ELU, AMAX };

typedef struct {
    int64_t number;
    int kind;
    hlo_dtype dtype;
    hlo_value inputs[2], value;
} node;

typedef struct {
    node *at;
    size_t count;
} node_list;

static bool passes(const char **cursor, const char *text)
{
    bool found = strncmp(*cursor, text, strlen(text)) == 0;

    *cursor += found ? strlen(text) : 0;
    return found;
}

static int64_t read_number(const char **cursor)
{
    char *end;
    int64_t number = strtoll(*cursor, &end, 10);

    *cursor = end;
    return number;
}

static bool read_node(const char **cursor, node_list earlier, node *read)
{
    static const hlo_attr_info kinds = {.words = "conv add min max scale invscale relu elu amax"};

    read->number = read_number(cursor);
    if (!passes(cursor, ":["))
        return false;
    read->dtype = hlo_dtype_named(*cursor, strcspn(*cursor, "]"));
    *cursor += strcspn(*cursor, "]");
    if (!passes(cursor, "]"))
        return false;
    read->kind = hlo_word_named(&kinds, *cursor, strcspn(*cursor, "("));
    *cursor += strcspn(*cursor, "(");
    for (int i = 0; i < 2 && passes(cursor, i == 0 ? "(" : ",") && **cursor != ')'; i++) {
        int64_t number = read_number(cursor);
        for (size_t n = 0; n < earlier.count; n++)
            if (earlier.at[n].number == number)
                read->inputs[i] = earlier.at[n].value;
        if (!read->inputs[i])
            return false;
    }
    return passes(cursor, ");") && read->kind >= 0 && hlo_dtype_is(read->dtype, HLO_KIND_FLOAT) &&
           (read->kind == CONV) == (earlier.count == 0) && (read->kind == CONV) == !read->inputs[0];
}

static hlo_value second_input(const cudnn_conv *conv, const node *n)
{
    const known_call *call = conv->call;

    if (n->inputs[1])
        return n->inputs[1];
    if (hlo_operands_left(call) > 0 && hlo_operand_shape(call->op, call->taken).count == 1)
        return hlo_take(conv->call);
    return hlo_take_standard(conv, CONV_OUTPUT);
}

static hlo_value evaluate(const cudnn_conv *conv, const node *n)
{
    static const hlo_opcode binary[] = {[ADD] = HLO_OP_ADD,
                                        [MIN] = HLO_OP_MINIMUM,
                                        [MAX] = HLO_OP_MAXIMUM,
                                        [SCALE] = HLO_OP_MULTIPLY,
                                        [INVERSE_SCALE] = HLO_OP_DIVIDE};
    hlo_builder *builder = conv->call->builder;

    if (n->kind == CONV)
        return take_float_sums(conv);

    hlo_value x = hlo_emit_convert(builder, n->inputs[0], hlo_compute_dtype(hlo_dtype_of(builder, n->inputs[0])));
    switch (n->kind) {
    case RELU: return hlo_emit_relu(builder, x);
    case ELU: return hlo_emit_elu(builder, x);
    case AMAX: return hlo_emit_amax(builder, x, hlo_shape_of(n->dtype, 0, NULL));
    default: return hlo_emit_with(builder, binary[n->kind], x, second_input(conv, n));
    }
}

/* The results are the last node that is no amax, and then those that are. */
void hlo_rewrite_convolution_graph(known_call *call)
{
    enum { MAX_NODES = 64 };
    node nodes[MAX_NODES] = {{0}};
    node_list graph = {nodes, 0};
    hlo_value last = 0;
    cudnn_conv conv;

    if (!hlo_describe_convolution(call, &conv))
        return;

    const char *text = hlo_field_text(conv.config, "serialized_graph", NULL), *cursor = text;
    do {
        node *next = &nodes[graph.count];
        if (graph.count == MAX_NODES || !read_node(&cursor, graph, next)) {
            hlo_call_fail(call, HLO_UNSUPPORTED, "has a serialized_graph that libhlo does not know: '%s'", text);
            return;
        }
        next->value = hlo_emit_saturated(call->builder, evaluate(&conv, next), next->dtype);
        last = next->kind == AMAX ? last : next->value;
        graph.count++;
    } while (*cursor);

    hlo_answer_standard(&conv, CONV_OUTPUT, last);
    for (size_t n = 0; n < graph.count; n++)
        if (nodes[n].kind == AMAX)
            hlo_answer(call, hlo_emit_stretched(call->builder, nodes[n].value, hlo_wanted(call)));
}
