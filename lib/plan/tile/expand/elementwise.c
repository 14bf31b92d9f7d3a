/* Elementwise ops that have no step of their own, written with those that have. */
#include <math.h>

#include "plan/tile/expand/expand.h"

static bool takes(const hlo_node *op, int operand, int kinds)
{
    return hlo_dtype_is(hlo_operand_shape(op, operand).dtype, kinds);
}

/* An operand that may be a scalar, with the result's dimensions. */
static hlo_value stretched(hlo_copier *copier, const hlo_node *op, int operand)
{
    hlo_value x = hlo_mapped(copier, op, operand);

    return hlo_operand_shape(op, operand).rank > 0
               ? x
               : hlo_emit_broadcast(copier->to, x, hlo_result_shape(op, 0), HLO_NO_LIST);
}

bool hlo_expand_clamp(hlo_copier *copier, const hlo_node *op)
{
    hlo_value raised = hlo_emit_binary(copier->to, HLO_OP_MAXIMUM, hlo_mapped(copier, op, 1), stretched(copier, op, 0));

    return hlo_map_results(copier, op, hlo_emit_binary(copier->to, HLO_OP_MINIMUM, raised, stretched(copier, op, 2)));
}

static hlo_value select_part(hlo_copier *copier, const hlo_node *op, hlo_value pred, hlo_opcode part)
{
    hlo_value on_true = hlo_emit_unary(copier->to, part, hlo_mapped(copier, op, 1));

    return hlo_emit_select(copier->to, pred, on_true, hlo_emit_unary(copier->to, part, hlo_mapped(copier, op, 2)));
}

bool hlo_expand_select(hlo_copier *copier, const hlo_node *op)
{
    hlo_shape result = hlo_result_shape(op, 0);

    if (result.dtype == HLO_C128) {
        hlo_value pred = stretched(copier, op, 0), real = select_part(copier, op, pred, HLO_OP_REAL);
        return hlo_map_results(
            copier, op, hlo_emit_binary(copier->to, HLO_OP_COMPLEX, real, select_part(copier, op, pred, HLO_OP_IMAG)));
    }
    if (hlo_operand_shape(op, 0).rank == result.rank)
        return false;
    return hlo_map_results(
        copier, op,
        hlo_emit_select(copier->to, stretched(copier, op, 0), hlo_mapped(copier, op, 1), hlo_mapped(copier, op, 2)));
}

/* This holds for a division by zero and for one that overflows too. */
bool hlo_expand_remainder(hlo_copier *copier, const hlo_node *op)
{
    hlo_builder *builder = copier->to;
    hlo_value a = hlo_mapped(copier, op, 0), b = hlo_mapped(copier, op, 1);

    if (!takes(op, 0, HLO_KIND_INTEGER))
        return false;

    hlo_value whole = hlo_emit_binary(builder, HLO_OP_MULTIPLY, hlo_emit_binary(builder, HLO_OP_DIVIDE, a, b), b);
    return hlo_map_results(copier, op, hlo_emit_binary(builder, HLO_OP_SUBTRACT, a, whole));
}

/* A narrow type may have no infinity to compare with. */
bool hlo_expand_infinity_test(hlo_copier *copier, const hlo_node *op)
{
    hlo_value x =
        hlo_emit_convert(copier->to, hlo_mapped(copier, op, 0), hlo_compute_dtype(hlo_operand_shape(op, 0).dtype));

    if (hlo_opcode_of(op) == HLO_OP_IS_INF)
        x = hlo_emit_unary(copier->to, HLO_OP_ABS, x);
    return hlo_map_results(
        copier, op,
        hlo_emit_compare_number(copier->to, HLO_EQ, x, hlo_opcode_of(op) == HLO_OP_IS_NEG_INF ? -INFINITY : INFINITY));
}

bool hlo_expand_part(hlo_copier *copier, const hlo_node *op)
{
    if (takes(op, 0, HLO_KIND_COMPLEX))
        return false;
    if (hlo_opcode_of(op) == HLO_OP_IMAG)
        return hlo_map_results(copier, op, hlo_emit_filled(copier->to, hlo_result_shape(op, 0), 0));
    return hlo_map_results(copier, op, hlo_mapped(copier, op, 0));
}

bool hlo_expand_unsigned(hlo_copier *copier, const hlo_node *op)
{
    hlo_value x = hlo_mapped(copier, op, 0);

    if (!takes(op, 0, HLO_KIND_UNSIGNED))
        return false;
    return hlo_map_results(
        copier, op, hlo_opcode_of(op) == HLO_OP_ABS ? x : hlo_emit_with_number(copier->to, HLO_OP_MINIMUM, x, 1));
}

static hlo_value compare_part(hlo_copier *copier, const hlo_node *op, hlo_opcode part)
{
    hlo_value a = hlo_emit_unary(copier->to, part, hlo_mapped(copier, op, 0));

    return hlo_emit_compare(copier->to, (int)hlo_attr_int(op, COMPARE_DIRECTION), a,
                            hlo_emit_unary(copier->to, part, hlo_mapped(copier, op, 1)));
}

bool hlo_expand_compare(hlo_copier *copier, const hlo_node *op)
{
    int64_t direction = hlo_attr_int(op, COMPARE_DIRECTION);

    if (!takes(op, 0, HLO_KIND_COMPLEX) || (direction != HLO_EQ && direction != HLO_NE) ||
        hlo_attr_int(op, COMPARE_TYPE) == HLO_COMPARE_TOTALORDER)
        return false;

    hlo_value real = compare_part(copier, op, HLO_OP_REAL), imaginary = compare_part(copier, op, HLO_OP_IMAG);
    return hlo_map_results(copier, op,
                           hlo_emit_binary(copier->to, direction == HLO_EQ ? HLO_OP_AND : HLO_OP_OR, real, imaginary));
}

bool hlo_expand_convert(hlo_copier *copier, const hlo_node *op)
{
    hlo_builder *builder = copier->to;
    hlo_shape result = hlo_result_shape(op, 0), part = hlo_retyped(result, hlo_real_dtype(result.dtype));
    bool was_complex = takes(op, 0, HLO_KIND_COMPLEX), is_complex = part.dtype != result.dtype;
    hlo_value x = hlo_mapped(copier, op, 0);

    if ((!was_complex && !is_complex) || result.dtype == HLO_PRED)
        return false;

    hlo_value real = hlo_emit_convert(builder, was_complex ? hlo_emit_unary(builder, HLO_OP_REAL, x) : x, part.dtype);
    if (!is_complex)
        return hlo_map_results(copier, op, real);

    hlo_value imaginary = was_complex ? hlo_emit_convert(builder, hlo_emit_unary(builder, HLO_OP_IMAG, x), part.dtype)
                                      : hlo_emit_filled(builder, part, 0);
    return hlo_map_results(copier, op, hlo_emit_binary(builder, HLO_OP_COMPLEX, real, imaginary));
}

bool hlo_expand_map(hlo_copier *copier, const hlo_node *op)
{
    hlo_value *operands = hlo_mapped_values(copier, op->instr->operands);
    hlo_function region = hlo_region_id(op, 0);
    hlo_shape result = hlo_result_shape(op, 0);

    if (!operands || !hlo_is_elementwise_region(copier, region))
        return false;
    hlo_emit_region(copier, region, operands, result);
    return hlo_map_results(copier, op, hlo_tensor_for(copier, region, hlo_region_result(op, 0, 0), result));
}
