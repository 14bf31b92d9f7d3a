/* Replaces each quantized tensor by the integers that it stores. An op that only moves elements, or hands them to a
 * region, works on those. Any other dequantizes its operands, computes in floats, and quantizes its results,
 * unless the tile path can keep it in integers (quantize_integers.c). */
#include "plan/quantize.h"

#include "plan/lower/lower.h"
#include "plan/passes.h"

static hlo_type storage_type(hlo_copier *copier, hlo_type type)
{
    const hlo_graph *graph = hlo_module_graph(copier->from);

    if (!hlo_quantization_of(copier, type).count)
        return hlo_import_type(copier->to, graph, type);
    return hlo_shape_type(copier->to, hlo_type_storage(graph, type));
}

hlo_value hlo_emit_per_axis(hlo_copier *copier, hlo_tensor numbers, int64_t axis, hlo_shape shape)
{
    hlo_builder *builder = copier->to;
    size_t count = (size_t)numbers.dims[0], width = hlo_dtypes[shape.dtype].bytes;
    hlo_tensor converted = {shape.dtype, 1, numbers.dims, hlo_copier_room(copier, count, width)};
    hlo_list map = {&axis, axis >= 0};

    if (!numbers.data || !converted.data)
        return 0;
    hlo_tensor_convert(&numbers, &converted, NULL);

    hlo_type type = hlo_tensor_type(builder, shape.dtype, map.count, numbers.dims);
    return hlo_emit_broadcast(builder, hlo_constant(builder, type, converted.data, count * width), shape, map);
}

enum { SCALES, ZERO_POINTS };

/* The scale or the zero point of each element of `shape`, in its element type. */
static hlo_value emit_parameters(hlo_copier *copier, hlo_list quantization, int which, hlo_shape shape)
{
    int64_t count = hlo_scale_count(quantization);
    int64_t *items = hlo_copier_room(copier, (size_t)count, sizeof *items);

    for (int64_t i = 0; items && i < count; i++)
        items[i] = quantization.at[HLO_QUANT_PAIRS + 2 * i + which];
    return hlo_emit_per_axis(copier, (hlo_tensor){which == SCALES ? HLO_F64 : HLO_S64, 1, &count, items},
                             quantization.at[HLO_QUANT_AXIS], shape);
}

hlo_value hlo_apply_zero_points(hlo_copier *copier, hlo_opcode op, hlo_value x, hlo_list quantization)
{
    if (!x || !hlo_has_zero_points(quantization))
        return x;

    hlo_value zeros = emit_parameters(copier, quantization, ZERO_POINTS, hlo_shape_of_value(copier->to, x));
    return hlo_emit_binary(copier->to, op, x, zeros);
}

/* (x - zero_point) * scale, with a difference that cannot wrap. */
static hlo_value dequantize(hlo_copier *copier, hlo_value x, hlo_type type)
{
    hlo_builder *builder = copier->to;
    hlo_list quantization = hlo_quantization_of(copier, type);
    hlo_shape expressed = hlo_type_shape(hlo_module_graph(copier->from), type), wide = expressed;

    if (!quantization.count)
        return x;
    wide.dtype = hlo_dtypes[quantization.at[HLO_QUANT_STORAGE]].bits < 32 ? HLO_S32 : HLO_S64;
    x = hlo_emit_convert(builder, x, wide.dtype);
    x = hlo_apply_zero_points(copier, HLO_OP_SUBTRACT, x, quantization);
    x = hlo_emit_convert(builder, x, expressed.dtype);
    return hlo_emit_binary(builder, HLO_OP_MULTIPLY, x, emit_parameters(copier, quantization, SCALES, expressed));
}

static hlo_value clamp_to_range(hlo_builder *builder, hlo_value x, hlo_dtype dtype, hlo_list quantization)
{
    hlo_value min = hlo_emit_int(builder, dtype, quantization.at[HLO_QUANT_MIN]);
    hlo_value max = hlo_emit_int(builder, dtype, quantization.at[HLO_QUANT_MAX]);

    return hlo_build(builder, HLO_OP_CLAMP, HLO_VALUES(min, x, max), NULL, 0);
}

hlo_value hlo_round_to_storage(hlo_copier *copier, hlo_value steps, hlo_list quantization)
{
    hlo_builder *builder = copier->to;
    hlo_dtype storage = (hlo_dtype)quantization.at[HLO_QUANT_STORAGE];
    hlo_value x = hlo_apply_zero_points(copier, HLO_OP_ADD, steps, quantization);

    if (!x)
        return 0;

    /* The expressed type may not hold the ends of the range, and would round them outward. */
    hlo_dtype expressed = hlo_shape_of_value(builder, x).dtype;
    hlo_dtype exact = hlo_dtypes[storage].bits <= hlo_dtypes[expressed].mantissa_bits ? expressed : HLO_F64;
    x = hlo_emit_unary(builder, HLO_OP_ROUND_NEAREST_EVEN, hlo_emit_convert(builder, x, exact));
    return hlo_emit_convert(builder, clamp_to_range(builder, x, exact, quantization), storage);
}

/* clamp(round(x / scale + zero_point)), for the element type of `type`. */
static hlo_value quantize(hlo_copier *copier, hlo_value x, hlo_type type)
{
    hlo_builder *builder = copier->to;
    hlo_list quantization = hlo_quantization_of(copier, type);

    x = hlo_emit_convert(builder, x, hlo_type_shape(hlo_module_graph(copier->from), type).dtype);
    if (!quantization.count || !x)
        return x;

    hlo_value scales = emit_parameters(copier, quantization, SCALES, hlo_shape_of_value(builder, x));
    return hlo_round_to_storage(copier, hlo_emit_binary(builder, HLO_OP_DIVIDE, x, scales), quantization);
}

static bool compute_in_floats(hlo_copier *copier, const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);
    hlo_value *operands = hlo_mapped_values(copier, op->instr->operands);
    hlo_type *types = hlo_copier_room(copier, op->instr->results.count, sizeof *types);
    hlo_draft draft = hlo_draft_with(op, operands, types);

    if (!operands || !types)
        return true;
    for (int i = 0; i < hlo_operand_count(op); i++)
        operands[i] = dequantize(copier, operands[i], hlo_operand_type(op, i));
    for (int i = 0; i < hlo_result_count(op); i++)
        types[i] = hlo_shape_type(copier->to, hlo_result_shape(op, i));
    if (opcode == HLO_OP_UNIFORM_QUANTIZE || opcode == HLO_OP_UNIFORM_DEQUANTIZE)
        draft.op = HLO_OP_CONVERT;

    hlo_value first = hlo_draft_of(copier, op, &draft) ? hlo_add_instr(copier->to, &draft) : 0;
    for (int i = 0; first && i < hlo_result_count(op); i++)
        copier->values[hlo_result_value(op, i)] = quantize(copier, first + (hlo_value)i, hlo_result_type(op, i));
    return true;
}

/* A region folds in the results' element types, which may differ from the operands'. */
static bool fold_stored(hlo_copier *copier, const hlo_node *op)
{
    hlo_value *operands = hlo_mapped_values(copier, op->instr->operands);

    for (int i = 0; operands && i < hlo_operand_count(op); i++) {
        int result = hlo_result_of_folded(op, i);
        hlo_type from = hlo_operand_type(op, i), to = result < 0 ? from : hlo_result_type(op, result);
        if (hlo_quantization_of(copier, from).at != hlo_quantization_of(copier, to).at)
            operands[i] = quantize(copier, dequantize(copier, operands[i], from), to);
    }
    return hlo_map_results(copier, op, hlo_copy_instr(copier, op, operands));
}

static bool has_quantized_type(const hlo_copier *copier, const hlo_node *op)
{
    for (int i = 0; i < hlo_operand_count(op); i++)
        if (hlo_quantization_of(copier, hlo_operand_type(op, i)).count)
            return true;
    for (int i = 0; i < hlo_result_count(op); i++)
        if (hlo_quantization_of(copier, hlo_result_type(op, i)).count)
            return true;
    return false;
}

/* Whether the stored integers mean the same after they have moved. A lone operand's scales along an axis move too. */
static bool keeps_meaning(const hlo_copier *copier, const hlo_node *op)
{
    hlo_list result = hlo_quantization_of(copier, hlo_result_type(op, 0));

    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_list operand = hlo_quantization_of(copier, hlo_operand_type(op, i));
        bool are_per_axis = hlo_operand_count(op) == 1 && hlo_list_or(operand, HLO_QUANT_AXIS, -1) >= 0 &&
                            hlo_list_or(result, HLO_QUANT_AXIS, -1) >= 0;
        if (hlo_dtype_is(hlo_operand_shape(op, i).dtype, HLO_KIND_FLOAT) && operand.at != result.at && !are_per_axis)
            return false;
    }
    return true;
}

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);
    hlo_role role = hlo_ops[opcode].role;

    if (!has_quantized_type(copier, op) || role == HLO_ROLE_CONTROL)
        return false;
    switch (opcode) {
    case HLO_OP_BITCAST_CONVERT:
    case HLO_OP_CUSTOM_CALL:
    case HLO_OP_MAP:
    case HLO_OP_SORT: return false;
    default: break;
    }
    if (hlo_region_count(op) > 0 && hlo_result_count(op) > 0)
        return fold_stored(copier, op);
    if (role == HLO_ROLE_EFFECT || ((role == HLO_ROLE_MOVE || role == HLO_ROLE_UPDATE) && keeps_meaning(copier, op)))
        return false;
    if (((const hlo_unquantizer *)copier->user)->keeps_integers && hlo_compute_in_integers(copier, op))
        return true;
    return compute_in_floats(copier, op);
}

hlo_status hlo_unquantize(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy,
                          hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = rewrite, .retype = storage_type};
    hlo_unquantizer state = {.keeps_integers = options->kernels == HLO_KERNELS_TILE};

    return hlo_copy_module(module, &pass, &state, copy, diag);
}
