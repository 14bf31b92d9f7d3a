#include "plan/tile/fuse/recipes.h"

/* A pred in a lane is 0 or 1, and stays so. */
static hlo_step_code step_for_preds(hlo_opcode op)
{
    switch (op) {
    case HLO_OP_ADD:
    case HLO_OP_MAXIMUM:
    case HLO_OP_OR: return HLO_STEP_OR_I32;
    case HLO_OP_MULTIPLY:
    case HLO_OP_MINIMUM:
    case HLO_OP_AND: return HLO_STEP_AND_I32;
    case HLO_OP_XOR: return HLO_STEP_XOR_I32;
    case HLO_OP_NOT: return HLO_STEP_NOT_PRED;
    default: return HLO_NO_STEP;
    }
}

/* Whether the op's result needs no rounding or wrapping, in whatever type. */
static bool stays_in_range(hlo_opcode op)
{
    return op == HLO_OP_MAXIMUM || op == HLO_OP_MINIMUM || op == HLO_OP_AND || op == HLO_OP_OR || op == HLO_OP_XOR;
}

/* In the total order, floats compare as these integers do. */
static hlo_elements compared(hlo_nest_draft *draft, const hlo_node *op, const hlo_elements *operands)
{
    hlo_dtype lanes = hlo_lane_dtype(operands[0].dtype);
    int a = operands[0].lanes, b = operands[1].lanes;

    if (hlo_attr_int(op, COMPARE_TYPE) == HLO_COMPARE_TOTALORDER && hlo_dtype_is(lanes, HLO_KIND_FLOAT)) {
        int order = lanes == HLO_F32 ? HLO_STEP_ORDER_F32 : HLO_STEP_ORDER_F64;
        a = hlo_add_unary(draft, order, a);
        b = hlo_add_unary(draft, order, b);
        lanes = lanes == HLO_F32 ? HLO_S32 : HLO_S64;
    }
    return hlo_from_lanes(
        draft, HLO_PRED,
        hlo_add_binary(draft, hlo_step_for_comparison((int)hlo_attr_int(op, COMPARE_DIRECTION), lanes), a, b), true);
}

static hlo_elements selected(hlo_nest_draft *draft, const hlo_elements *operands)
{
    hlo_dtype dtype = operands[1].dtype;
    int bytes = hlo_dtypes[hlo_lane_dtype(dtype)].bytes, code = HLO_NO_STEP;

    if (bytes == 4 || bytes == 8)
        code = bytes == 4 ? HLO_STEP_SELECT_32 : HLO_STEP_SELECT_64;
    return hlo_from_lanes(draft, dtype,
                          hlo_add_step(draft, code, operands[0].lanes, operands[1].lanes, operands[2].lanes), true);
}

static hlo_elements reinterpreted(hlo_nest_draft *draft, hlo_elements x, hlo_dtype to)
{
    bool is_alike = hlo_dtypes[x.dtype].bits == hlo_dtypes[to].bits &&
                    hlo_dtype_is(x.dtype, HLO_KIND_COMPLEX) == hlo_dtype_is(to, HLO_KIND_COMPLEX);

    return hlo_from_stored(draft, to,
                           is_alike && hlo_dtypes[to].bits >= 8 ? x.stored : hlo_add_unary(draft, HLO_NO_STEP, 0));
}

static bool needs_only_low_bits(hlo_opcode op, hlo_dtype dtype)
{
    return hlo_dtype_is(dtype, HLO_KIND_INTEGER) &&
           (op == HLO_OP_ADD || op == HLO_OP_SUBTRACT || op == HLO_OP_MULTIPLY || op == HLO_OP_NEGATE);
}

/* An op that looks at a narrow integer's highest bits must not see those of the lane. */
static int own_bits(hlo_nest_draft *draft, hlo_opcode op, hlo_elements x)
{
    bool is_signed = hlo_dtype_is(x.dtype, HLO_KIND_SIGNED);

    if (op == HLO_OP_SHIFT_RIGHT_ARITHMETIC && !is_signed)
        return hlo_sign_extended(draft, x.dtype, x.lanes);
    if ((op == HLO_OP_SHIFT_RIGHT_LOGICAL || op == HLO_OP_POPCNT || op == HLO_OP_COUNT_LEADING_ZEROS) && is_signed)
        return hlo_zero_extended(draft, x.dtype, x.lanes);
    return x.lanes;
}

hlo_elements hlo_follow_recipe(hlo_nest_draft *draft, const hlo_node *op, const hlo_elements *operands)
{
    hlo_opcode opcode = hlo_opcode_of(op);
    hlo_dtype from = operands[0].dtype, lanes = hlo_lane_dtype(from), to = hlo_result_shape(op, 0).dtype;

    switch (opcode) {
    case HLO_OP_CONVERT: return hlo_converted(draft, operands[0], to);
    case HLO_OP_BITCAST_CONVERT: return reinterpreted(draft, operands[0], to);
    case HLO_OP_COMPARE: return compared(draft, op, operands);
    case HLO_OP_SELECT: return selected(draft, operands);
    default: break;
    }

    const hlo_elements *last = &operands[hlo_operand_count(op) - 1];
    int code = from == HLO_PRED ? step_for_preds(opcode) : hlo_step_for_op(opcode, lanes);
    /* A narrow float's neighbours are not those in its lane. */
    if (opcode == HLO_OP_NEXT_AFTER && lanes != from)
        code = HLO_NO_STEP;
    if (needs_only_low_bits(opcode, from))
        return hlo_from_lanes(draft, to, hlo_add_binary(draft, code, operands[0].low_bits, last->low_bits), false);

    int step = hlo_add_binary(draft, code, own_bits(draft, opcode, operands[0]), last->lanes);
    if (opcode == HLO_OP_COUNT_LEADING_ZEROS && lanes != from)
        step =
            hlo_add_binary(draft, HLO_STEP_SUB_I32, step, hlo_add_number(draft, HLO_S32, 32 - hlo_dtypes[from].bits));
    return hlo_from_lanes(draft, to, step, to == HLO_PRED || stays_in_range(opcode));
}
