/* cuDNN's layer normalization. Dimension 0 is the batch, and each of its members is normalized over all the others:
 * y = scale * (x - mean) * factor + bias, where the factor is 1 / sqrt(variance + epsilon). */
#include "plan/calls/config.h"
#include "plan/calls/formulas.h"

enum { NORM_RANK = 4 };

static hlo_value take_wide(known_call *call)
{
    hlo_value x = hlo_take_ranked(call, NORM_RANK);

    return hlo_emit_convert(call->builder, x, hlo_compute_dtype(hlo_dtype_of(call->builder, x)));
}

static hlo_value mean_of_each(hlo_builder *builder, hlo_value x)
{
    double count = (double)hlo_dim(builder, x, 1) * (double)hlo_dim(builder, x, 2) * (double)hlo_dim(builder, x, 3);

    return hlo_emit_with_number(builder, HLO_OP_DIVIDE, hlo_emit_sum_over(builder, x, HLO_LIST(1, 2, 3)), count);
}

/* For training, it also gives the mean and the factor. */
static void normalize(known_call *call, double epsilon, bool is_training)
{
    hlo_builder *builder = call->builder;
    hlo_value x = take_wide(call), scale = take_wide(call), bias = take_wide(call);
    hlo_value mean = mean_of_each(builder, x), centered = hlo_emit_with(builder, HLO_OP_SUBTRACT, x, mean);
    hlo_value variance = mean_of_each(builder, hlo_emit_with(builder, HLO_OP_MULTIPLY, centered, centered));
    hlo_value factor =
        hlo_emit_unary(builder, HLO_OP_RSQRT, hlo_emit_with_number(builder, HLO_OP_ADD, variance, epsilon));
    hlo_value y = hlo_emit_with(builder, HLO_OP_MULTIPLY, centered, factor);

    y = hlo_emit_with(builder, HLO_OP_MULTIPLY, y, scale);
    hlo_answer_converted(call, hlo_emit_with(builder, HLO_OP_ADD, y, bias));
    if (is_training) {
        hlo_answer_converted(call, mean);
        hlo_answer_converted(call, factor);
    }
}

/* With n = (x - mean) * factor and g = dy * scale, dx = factor * (g - mean(g) - n * mean(g * n)). */
static void differentiate(known_call *call)
{
    hlo_builder *builder = call->builder;
    hlo_value x = take_wide(call), scale = take_wide(call), dy = take_wide(call);
    hlo_value mean = take_wide(call), factor = take_wide(call);
    hlo_value n = hlo_emit_with(builder, HLO_OP_MULTIPLY, hlo_emit_with(builder, HLO_OP_SUBTRACT, x, mean), factor);
    hlo_value g = hlo_emit_with(builder, HLO_OP_MULTIPLY, dy, scale);
    hlo_value along_n = mean_of_each(builder, hlo_emit_with(builder, HLO_OP_MULTIPLY, g, n));
    hlo_value dx = hlo_emit_with(builder, HLO_OP_SUBTRACT, g, mean_of_each(builder, g));

    dx = hlo_emit_with(builder, HLO_OP_SUBTRACT, dx, hlo_emit_with(builder, HLO_OP_MULTIPLY, n, along_n));
    hlo_answer_converted(call, hlo_emit_with(builder, HLO_OP_MULTIPLY, dx, factor));
    hlo_answer_converted(call, hlo_emit_sum_over(builder, hlo_emit_with(builder, HLO_OP_MULTIPLY, dy, n), HLO_LIST(0)));
    hlo_answer_converted(call, hlo_emit_sum_over(builder, dy, HLO_LIST(0)));
}

void hlo_rewrite_norm(known_call *call)
{
    enum { INFERENCE, TRAINING, GRADIENT };
    call_fields config = hlo_gpu_config(call, "cudnn_norm_backend_config", "epsilon kind algorithm");
    int kind = hlo_field_word(config, "kind", "LAYER_FWD_INFER LAYER_FWD_TRAIN LAYER_BWD");

    if (kind == GRADIENT)
        differentiate(call);
    else
        normalize(call, hlo_field_real(config, "epsilon"), kind == TRAINING);
}
