/* cuBLAS's and cuBLASLt's products: D = activation(alpha * A B + beta * C + bias).
 *
 * The operands are A and B, and then those of the following that the target and the config call for: the sizes of a
 * grouped product's groups, C, the scales of A and B, the bias, and the scale of D. The *epilogue* says whether there
 * is a bias, which activation follows, and whether the value before it is a second, auxiliary result. */
#include "op/layouts.h"
#include "plan/calls/config.h"
#include "plan/calls/formulas.h"

#define GEMM_FIELDS                                                                                       \
    "alpha_real alpha_imag beta dot_dimension_numbers precision_config epilogue damax_output scale_mode " \
    "selected_algorithm lhs_stride rhs_stride grad_x grad_y autotune_workspace_size"

typedef hlo_value activation(hlo_builder *builder, hlo_value x);

/* x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3))), the usual approximation. */
static hlo_value gelu(hlo_builder *builder, hlo_value x)
{
    const double cubic_weight = 0.044715, root_of_two_over_pi = 0.7978845608028654;
    hlo_value cube = hlo_emit_with(builder, HLO_OP_MULTIPLY, hlo_emit_with(builder, HLO_OP_MULTIPLY, x, x), x);
    hlo_value inner = hlo_emit_with(builder, HLO_OP_ADD, x, hlo_emit_scaled(builder, cube, cubic_weight));
    hlo_value step = hlo_emit_unary(builder, HLO_OP_TANH, hlo_emit_scaled(builder, inner, root_of_two_over_pi));

    step = hlo_emit_scaled(builder, hlo_emit_with_number(builder, HLO_OP_ADD, step, 1), 0.5);
    return hlo_emit_with(builder, HLO_OP_MULTIPLY, x, step);
}

static hlo_value silu(hlo_builder *builder, hlo_value x)
{
    return hlo_emit_with(builder, HLO_OP_MULTIPLY, x, hlo_emit_unary(builder, HLO_OP_LOGISTIC, x));
}

typedef struct {
    activation *activate;
    bool has_bias, has_auxiliary;
} epilogue;

static epilogue epilogue_of(call_fields config)
{
    static const char words[] = "DEFAULT BIAS RELU BIAS_RELU GELU GELU_AUX BIAS_GELU BIAS_GELU_AUX SILU BIAS_SILU";
    static const epilogue by_word[] = {
        {NULL, false, false}, {NULL, true, false}, {hlo_emit_relu, false, false}, {hlo_emit_relu, true, false},
        {gelu, false, false}, {gelu, false, true}, {gelu, true, false},           {gelu, true, true},
        {silu, false, false}, {silu, true, false},
    };

    return by_word[hlo_field_word(config, "epilogue", words)];
}

/* The op table's name for the algorithm is XLA's own in lower case, without its ALG_. */
static hlo_attr algorithm_of(call_fields precision)
{
    const char *given = hlo_field_text(precision, "algorithm", NULL);
    size_t prefix = strlen("ALG_"), length = strlen(given);
    char *name = hlo_copier_room(precision.call->copier, length + 1, 1);

    if (!name || length == 0 || strcmp(given, "ALG_UNSET") == 0)
        return HLO_TEXT("algorithm", "");
    if (strncmp(given, "ALG_DOT_", strlen("ALG_DOT_")) != 0)
        hlo_call_fail(precision.call, HLO_UNSUPPORTED, "has the unknown algorithm %s", given);
    for (size_t i = prefix; i < length; i++)
        name[i - prefix] = (char)(given[i] >= 'A' && given[i] <= 'Z' ? given[i] - 'A' + 'a' : given[i]);
    return (hlo_attr){"algorithm", HLO_ATTR_TEXT, strlen(name), name};
}

/* One matrix may serve the whole batch. Its operand then lacks the batch's dimensions, or has them with size 1. */
static hlo_value share_over_batch(known_call *call, hlo_value x, hlo_list *batch, hlo_list *contracting, int batch_rank)
{
    hlo_shape shape = hlo_shape_of_value(call->builder, x);
    int added = batch->count == 0 ? batch_rank : 0;
    int64_t *room = hlo_copier_room(call->copier, (size_t)added + (size_t)contracting->count, sizeof *room);
    int64_t dims[2 * HLO_MAX_RANK];

    if (!hlo_call_ok(call))
        return 0;
    for (int d = 0; d < added + shape.rank; d++)
        dims[d] = d < added ? 1 : shape.dims[d - added];
    x = hlo_emit_reshape(call->builder, x, added + shape.rank, dims);
    if (added > 0) {
        *batch = hlo_other_dims(added, HLO_NO_LIST, HLO_NO_LIST, room);
        for (int i = 0; i < contracting->count; i++)
            room[added + i] = contracting->at[i] + added;
        contracting->at = room + added;
    }
    for (int d = 0; d < added + shape.rank; d++)
        if (dims[d] == 1 && hlo_list_has(*batch, d))
            dims[d] = hlo_dim_of_shape(hlo_wanted(call), hlo_list_find(*batch, d));
    return hlo_emit_stretched(call->builder, x, hlo_shape_of(shape.dtype, added + shape.rank, dims));
}

/* A B, in the type that the library adds in. `ragged` has no fields unless the product is grouped. */
static hlo_value take_product(known_call *call, call_fields config, call_fields ragged, hlo_dtype dtype)
{
    hlo_builder *builder = call->builder;
    call_fields precision = hlo_field_group(config, "precision_config", "operand_precision algorithm");
    dot_numbers numbers = hlo_field_dot_numbers(ragged.at ? ragged : config, "dot_dimension_numbers");
    int batch_rank = (int)hlo_max(numbers.lhs_batch.count, numbers.rhs_batch.count);
    hlo_value operands[3] = {hlo_take(call)};

    operands[1] = hlo_take(call);
    if (hlo_target_has(call, "$mx"))
        for (int i = 0; i < 2; i++)
            operands[i] = hlo_emit_block_scaled(builder, operands[i], hlo_take(call), HLO_F32);
    for (int i = 0; i < 2; i++)
        if (hlo_class_of(hlo_dtype_of(builder, operands[i])) != hlo_class_of(dtype))
            operands[i] = hlo_emit_convert(builder, operands[i], dtype);
    if (ragged.at) {
        operands[2] = hlo_take(call);
    } else {
        operands[0] = share_over_batch(call, operands[0], &numbers.lhs_batch, &numbers.lhs_contracting, batch_rank);
        operands[1] = share_over_batch(call, operands[1], &numbers.rhs_batch, &numbers.rhs_contracting, batch_rank);
    }

    hlo_shape result = hlo_wanted(call);
    hlo_type type = hlo_tensor_type(builder, dtype, result.rank, result.dims);
    const hlo_attr attrs[] = {
        HLO_RESULTS(type),
        hlo_list_attr("lhs_batching_dimensions", numbers.lhs_batch),
        hlo_list_attr("rhs_batching_dimensions", numbers.rhs_batch),
        hlo_list_attr("lhs_contracting_dimensions", numbers.lhs_contracting),
        hlo_list_attr("rhs_contracting_dimensions", numbers.rhs_contracting),
        hlo_list_attr("precision_config", hlo_field_list(precision, "operand_precision", HLO_PRECISIONS)),
        algorithm_of(precision),
        hlo_list_attr("lhs_ragged_dimensions", hlo_field_list(ragged, "lhs_ragged_dimensions", NULL)),
        hlo_list_attr("rhs_group_dimensions", hlo_field_list(ragged, "rhs_group_dimensions", NULL))};
    enum { RAGGED_ATTRS = 2 };
    if (ragged.at)
        return hlo_build(builder, HLO_OP_RAGGED_DOT, operands, 3, attrs, HLO_COUNT(attrs));
    return hlo_build(builder, HLO_OP_DOT_GENERAL, operands, 2, attrs, HLO_COUNT(attrs) - RAGGED_ATTRS);
}

static hlo_value times_alpha(known_call *call, call_fields config, hlo_value x)
{
    hlo_builder *builder = call->builder;
    double real = hlo_field_real(config, "alpha_real"), imaginary = hlo_field_real(config, "alpha_imag");
    hlo_dtype dtype = hlo_dtype_of(builder, x), part = hlo_real_dtype(dtype);

    if (imaginary == 0)
        return hlo_emit_scaled(builder, x, real);
    if (part == dtype)
        return hlo_call_fail(call, HLO_INVALID, "has an alpha_imag, but its result is not complex");

    hlo_value parts[] = {hlo_emit_real(builder, part, real), hlo_emit_real(builder, part, imaginary)};
    return hlo_emit_with(builder, HLO_OP_MULTIPLY, x, hlo_emit_binary(builder, HLO_OP_COMPLEX, parts[0], parts[1]));
}

/* The library adds its bias along whichever dimension of the result is minor in memory. Where XLA pads a product for
 * the tensor cores, it may leave the bias short. The library then reads past its end, into columns that XLA goes on to
 * cut off. */
static hlo_value add_bias(known_call *call, hlo_value x, hlo_value bias)
{
    hlo_shape shape = hlo_shape_of_value(call->builder, x);
    int64_t minor = hlo_list_or(hlo_layout_order(hlo_next_result_layout(call)), 0, shape.rank - 1);
    int64_t missing = hlo_dim_of_shape(shape, minor) - hlo_dim(call->builder, bias, 0);

    if (hlo_rank(call->builder, bias) == 1 && missing > 0) {
        hlo_value rest =
            hlo_emit_unspecified(call->builder, hlo_shape_of(hlo_dtype_of(call->builder, bias), 1, &missing));
        bias = hlo_build(call->builder, HLO_OP_CONCATENATE, HLO_VALUES(bias, rest), &HLO_INTS("dimension", 0), 1);
    }
    if (hlo_rank(call->builder, bias) > 0)
        bias = hlo_emit_along(call->builder, bias, shape, minor);
    return hlo_emit_with(call->builder, HLO_OP_ADD, x, bias);
}

/* The config, and for a grouped product its ragged dimensions. */
static call_fields open_config(known_call *call, call_fields *ragged)
{
    *ragged = (call_fields){call, NULL};
    if (!hlo_target_has(call, "$grouped"))
        return hlo_gpu_config(call, "gemm_backend_config", GEMM_FIELDS);

    call_fields both =
        hlo_gpu_config(call, "grouped_gemm_backend_config", "gemm_backend_config ragged_dot_dimension_numbers");
    hlo_require_field(both, "ragged_dot_dimension_numbers");
    *ragged = hlo_field_group(both, "ragged_dot_dimension_numbers",
                              "dot_dimension_numbers lhs_ragged_dimensions rhs_group_dimensions");
    return hlo_field_group(both, "gemm_backend_config", GEMM_FIELDS);
}

static void check_scale_mode(known_call *call, call_fields config)
{
    enum { NO_SCALES, PER_TENSOR, PER_BLOCK };
    int mode = hlo_field_word(config, "scale_mode", "0 1 2");

    if ((mode == PER_TENSOR && !hlo_target_has(call, "$f8")) || (mode == PER_BLOCK && !hlo_target_has(call, "$mx")))
        hlo_call_fail(call, HLO_UNSUPPORTED, "is not known with the scale_mode %d", mode);
}

static hlo_value take_scale(known_call *call)
{
    return hlo_emit_reshaped(call->builder, hlo_take(call), HLO_NO_LIST);
}

void hlo_rewrite_gemm(known_call *call)
{
    hlo_builder *builder = call->builder;
    call_fields ragged, config = open_config(call, &ragged);
    epilogue after = epilogue_of(config);
    double beta = hlo_field_real(config, "beta");
    hlo_dtype dtype = hlo_compute_dtype(hlo_wanted(call).dtype);
    bool has_scales = hlo_target_has(call, "$f8");
    hlo_value d_scale = 0;

    check_scale_mode(call, config);
    hlo_require_field(config, "alpha_real");

    hlo_value d = times_alpha(call, config, take_product(call, config, ragged, dtype));
    hlo_value c = beta != 0 ? hlo_emit_convert(builder, hlo_take(call), dtype) : 0;
    for (int i = 0; has_scales && i < 2; i++)
        d = hlo_emit_with(builder, HLO_OP_MULTIPLY, d, take_scale(call));
    if (has_scales && hlo_operands_left(call) == 2 + after.has_bias) {
        /* Until 2024, a scale of C and one of D always came next. The first counts only for a C of 8 bits. */
        hlo_take(call);
        d_scale = take_scale(call);
    }
    if (beta != 0)
        d = hlo_emit_binary(builder, HLO_OP_ADD, d, hlo_emit_scaled(builder, c, beta));
    if (after.has_bias)
        d = add_bias(call, d, hlo_take(call));
    if (has_scales && !d_scale && hlo_operands_left(call) > 0)
        d_scale = take_scale(call);

    hlo_value activated = after.activate ? after.activate(builder, d) : d;
    hlo_answer_converted(call, d_scale ? hlo_emit_with(builder, HLO_OP_MULTIPLY, activated, d_scale) : activated);
    if (after.has_auxiliary)
        hlo_answer_converted(call, d);
    if (hlo_field_int(config, "damax_output"))
        hlo_answer(call, hlo_emit_amax(builder, activated, hlo_wanted(call)));
}
