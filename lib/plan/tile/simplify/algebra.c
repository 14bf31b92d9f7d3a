/* Simpler forms of views and of elementwise ops. */
#include "plan/tile/simplify/simplifier.h"

enum { MOST_OPERANDS = 3 };

/* Keeps the work on a chain of concatenates linear. */
enum { MOST_PIECES_TAKEN_OVER = 256 };

static hlo_value reshaped(hlo_copier *copier, hlo_value x, hlo_shape shape)
{
    hlo_node op = hlo_definition(copier->to->module, x);

    if (hlo_opcode_of(&op) == HLO_OP_RESHAPE)
        x = hlo_operand_value(&op, 0);
    return hlo_settled(copier, hlo_emit_reshape(copier->to, x, shape.rank, shape.dims));
}

/* A tensor of `shape`, of which each element is the only one of `x`. */
static hlo_value repeated(hlo_copier *copier, hlo_value x, hlo_shape shape)
{
    if (shape.count == 1)
        return reshaped(copier, x, shape);
    x = reshaped(copier, x, hlo_shape_of(shape.dtype, 0, NULL));
    return hlo_settled(copier, hlo_emit_broadcast(copier->to, x, shape, HLO_NO_LIST));
}

hlo_value hlo_simplify_view(hlo_copier *copier, const hlo_node *op)
{
    hlo_value operand = hlo_mapped(copier, op, 0), element = hlo_repeated_value(copier->to->module, operand);
    hlo_shape result = hlo_result_shape(op, 0);
    hlo_strided view;

    if (element)
        return repeated(copier, element, result);
    hlo_strided_of(op, &view);
    if (view.rank == 1 && view.strides[0] == 1 && result.count == hlo_operand_shape(op, 0).count)
        return reshaped(copier, operand, result);
    return 0;
}

/* The op's result, where an operand that is a constant settles it. */
static hlo_value by_constant_operand(hlo_copier *copier, const hlo_node *op, const hlo_value *operands)
{
    const hlo_module *module = copier->to->module;
    double first = hlo_repeated_number(module, operands[0]);
    double last = hlo_repeated_number(module, operands[hlo_operand_count(op) - 1]);
    bool is_integer = hlo_dtype_is(hlo_result_shape(op, 0).dtype, HLO_KIND_INTEGER);
    bool takes_preds = hlo_operand_shape(op, 0).dtype == HLO_PRED;

    switch (hlo_opcode_of(op)) {
    case HLO_OP_SELECT:
        if (first == 0 || first == 1)
            return operands[first == 1 ? 1 : 2];
        return 0;
    case HLO_OP_MULTIPLY:
        if (first == 1)
            return operands[1];
        return last == 1 ? operands[0] : 0;
    case HLO_OP_AND:
        if (takes_preds && first == 1)
            return operands[1];
        return takes_preds && last == 1 ? operands[0] : 0;
    case HLO_OP_COMPARE:
        if (last == 0 && hlo_attr_int(op, COMPARE_DIRECTION) == HLO_LT &&
            ((const hlo_simplifier *)copier->user)->counts_up[hlo_operand_value(op, 0)])
            return hlo_emit_filled(copier->to, hlo_result_shape(op, 0), 0);
        return takes_preds && last == 0 && hlo_attr_int(op, COMPARE_DIRECTION) == HLO_NE ? operands[0] : 0;
    case HLO_OP_DIVIDE: return last == 1 ? operands[0] : 0;
    /* With floats, adding zero turns -0 into +0. */
    case HLO_OP_ADD:
        if (is_integer && first == 0)
            return operands[1];
        return is_integer && last == 0 ? operands[0] : 0;
    case HLO_OP_POWER:
        return last == 2 ? hlo_settled(copier, hlo_emit_binary(copier->to, HLO_OP_MULTIPLY, operands[0], operands[0]))
                         : 0;
    default: return 0;
    }
}

/* The operand with this index, if `opcode` makes the value; else 0. */
static hlo_value made_from(const hlo_copier *copier, hlo_value value, hlo_opcode opcode, int index)
{
    hlo_node op = hlo_definition(copier->to->module, value);

    return hlo_opcode_of(&op) == opcode ? hlo_operand_value(&op, index) : 0;
}

/* The op's result, where it undoes the op before it. */
static hlo_value by_undoing(const hlo_copier *copier, const hlo_node *op, hlo_value operand)
{
    hlo_value before = made_from(copier, operand, HLO_OP_CONVERT, 0);
    hlo_dtype result = hlo_result_shape(op, 0).dtype;

    switch (hlo_opcode_of(op)) {
    case HLO_OP_REAL: return made_from(copier, operand, HLO_OP_COMPLEX, 0);
    case HLO_OP_IMAG: return made_from(copier, operand, HLO_OP_COMPLEX, 1);
    case HLO_OP_CONJ: return made_from(copier, operand, HLO_OP_CONJ, 0);
    case HLO_OP_CONVERT:
        return result == HLO_PRED && before && hlo_shape_of_value(copier->to, before).dtype == HLO_PRED &&
                       hlo_operand_shape(op, 0).dtype == HLO_S32
                   ? before
                   : 0;
    default: return 0;
    }
}

/* The result's dimensions, but 1 where all the operands only repeat themselves. Gives false if that is nowhere. */
static bool find_varying_dims(const hlo_copier *copier, const hlo_node *op, const hlo_value *operands, int64_t *dims)
{
    hlo_shape result = hlo_result_shape(op, 0);

    for (int d = 0; d < result.rank; d++)
        dims[d] = 1;
    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_strided view;
        hlo_source_of(copier->to->module, operands[i], &view);
        for (int d = 0; d < view.rank; d++)
            dims[d] = view.strides[d] != 0 ? result.dims[d] : dims[d];
    }
    return hlo_shape_of(result.dtype, result.rank, dims).count < result.count;
}

/* The part of an operand that has these dimensions. A scalar operand stays one. */
static hlo_value first_part(hlo_copier *copier, hlo_value x, hlo_shape part)
{
    hlo_value element = hlo_repeated_value(copier->to->module, x);

    if (hlo_shape_of_value(copier->to, x).rank == 0)
        return x;
    if (element)
        return repeated(copier, element, part);
    for (int d = 0; d < part.rank; d++)
        x = hlo_settled(copier, hlo_emit_slice(copier->to, x, d, 0, part.dims[d]));
    return x;
}

static hlo_value computed_before_repeating(hlo_copier *copier, const hlo_node *op, hlo_value *operands)
{
    hlo_shape result = hlo_result_shape(op, 0);
    int64_t dims[HLO_MAX_RANK], map[HLO_MAX_RANK];

    if (!find_varying_dims(copier, op, operands, dims))
        return 0;

    hlo_shape part = hlo_shape_of(result.dtype, result.rank, dims);
    if (part.count == 1)
        part.rank = 0;
    for (int i = 0; i < hlo_operand_count(op); i++) {
        bool is_one_element = hlo_repeated_value(copier->to->module, operands[i]) != 0;
        operands[i] =
            first_part(copier, operands[i], is_one_element ? part : hlo_shape_of(result.dtype, result.rank, dims));
        operands[i] = part.rank == 0 ? reshaped(copier, operands[i], part) : operands[i];
    }

    hlo_type type = hlo_shape_type(copier->to, part);
    hlo_draft draft = hlo_draft_with(op, operands, &type);
    hlo_value once = hlo_draft_of(copier, op, &draft) ? hlo_settled(copier, hlo_add_instr(copier->to, &draft)) : 0;
    return hlo_settled(
        copier, hlo_emit_broadcast(copier->to, once, result, hlo_other_dims(part.rank, HLO_NO_LIST, HLO_NO_LIST, map)));
}

hlo_value hlo_simplify_elementwise(hlo_copier *copier, const hlo_node *op)
{
    hlo_value operands[MOST_OPERANDS] = {0};

    HLO_ASSERT(hlo_operand_count(op) <= MOST_OPERANDS);
    for (int i = 0; i < hlo_operand_count(op); i++)
        operands[i] = hlo_mapped(copier, op, i);

    hlo_value known = by_constant_operand(copier, op, operands);
    known = known ? known : by_undoing(copier, op, operands[0]);
    return known ? known : computed_before_repeating(copier, op, operands);
}

/* JAX writes a long concatenate as a tree of short ones. */
hlo_value hlo_simplify_concatenate(hlo_copier *copier, const hlo_node *op)
{
    const hlo_config *config = hlo_builder_config(copier->to);
    int64_t dimension = hlo_attr_int(op, THE_DIMENSION);
    HLO_VECTOR(hlo_value) pieces = {0};
    bool has_room = true;

    for (int i = 0; i < hlo_operand_count(op) && has_room; i++) {
        hlo_value piece = hlo_mapped(copier, op, i);
        hlo_node inner = hlo_definition(copier->to->module, piece);
        if (hlo_opcode_of(&inner) == HLO_OP_CONCATENATE && hlo_attr_int(&inner, THE_DIMENSION) == dimension &&
            hlo_tiling_of(copier)->uses[hlo_operand_value(op, i)] == 1 &&
            hlo_operand_count(&inner) <= MOST_PIECES_TAKEN_OVER)
            has_room = HLO_EXTEND(config, &pieces, inner.graph->ids + inner.instr->operands.first,
                                  inner.instr->operands.count);
        else if (hlo_operand_shape(op, i).count > 0)
            has_room = HLO_PUSH(config, &pieces, piece);
    }

    hlo_value joined = 0;
    if (hlo_builder_ok(copier->to, has_room))
        joined = pieces.count == 1 ? pieces.at[0]
                                   : hlo_settled(copier, hlo_build(copier->to, HLO_OP_CONCATENATE, pieces.at,
                                                                   pieces.count, &HLO_INTS("dimension", dimension), 1));
    hlo_release(config, pieces.at);
    return joined;
}
