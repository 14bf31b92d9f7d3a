/* Recognizes the reduce that JAX writes for argmax and argmin. For the best value so far and its index, a and i, and
 * the next, b and j, its region is:
 *
 *     keeps_value = a > b or a != a
 *     keeps_index = keeps_value or (a == b and i < j)
 *     gives select(keeps_value, a, b), select(keeps_index, i, j) */
#include <math.h>

#include "plan/tile/expand/expand.h"
#include "tensor/convert.h"

typedef struct {
    const hlo_module *module;
    hlo_value a, i, b, j;
    int better; /* HLO_GT or HLO_LT */
} reducer;

/* An operand of the op that makes `value`, if that is an `opcode`; else 0, which no op makes. */
static hlo_value operand_of(const reducer *r, hlo_value value, hlo_opcode opcode, int index)
{
    hlo_node op = hlo_definition(r->module, value);

    return value && hlo_opcode_of(&op) == opcode ? hlo_operand_value(&op, index) : 0;
}

static bool compares(const reducer *r, hlo_value value, hlo_value left, int direction, hlo_value right)
{
    hlo_node op = hlo_definition(r->module, value);

    return operand_of(r, value, HLO_OP_COMPARE, 0) == left && operand_of(r, value, HLO_OP_COMPARE, 1) == right &&
           hlo_attr_int(&op, COMPARE_DIRECTION) == direction &&
           hlo_attr_int(&op, COMPARE_TYPE) != HLO_COMPARE_TOTALORDER;
}

static bool is_keeps_value(const reducer *r, hlo_value value)
{
    return compares(r, operand_of(r, value, HLO_OP_OR, 0), r->a, r->better, r->b) &&
           compares(r, operand_of(r, value, HLO_OP_OR, 1), r->a, HLO_NE, r->a);
}

static bool is_keeps_index(const reducer *r, hlo_value value)
{
    hlo_value wins_a_tie = operand_of(r, value, HLO_OP_OR, 1);

    return is_keeps_value(r, operand_of(r, value, HLO_OP_OR, 0)) &&
           compares(r, operand_of(r, wins_a_tie, HLO_OP_AND, 0), r->a, HLO_EQ, r->b) &&
           compares(r, operand_of(r, wins_a_tie, HLO_OP_AND, 1), r->i, HLO_LT, r->j);
}

/* The condition, if `value` selects between these two; else 0. */
static hlo_value condition_of(const reducer *r, hlo_value value, hlo_value on_true, hlo_value on_false)
{
    bool selects =
        operand_of(r, value, HLO_OP_SELECT, 1) == on_true && operand_of(r, value, HLO_OP_SELECT, 2) == on_false;

    return selects ? operand_of(r, value, HLO_OP_SELECT, 0) : 0;
}

static bool starts_with_the_worst(const hlo_module *module, const hlo_node *op, bool wants_smallest)
{
    hlo_dtype dtype = hlo_result_shape(op, 0).dtype;
    const void *init = hlo_repeated_element(module, hlo_operand_value(op, 2));

    if (!init || hlo_repeated_number(module, hlo_operand_value(op, 3)) != 0)
        return false;
    if (hlo_dtype_is(dtype, HLO_KIND_FLOAT))
        return hlo_get_element(dtype, init, 0).r == (wants_smallest ? INFINITY : -INFINITY);
    return hlo_get_element(dtype, init, 0).i == (wants_smallest ? hlo_int_max(dtype) : hlo_int_min(dtype));
}

static bool finds(const hlo_module *module, const hlo_node *op, int better)
{
    reducer r = {module,
                 hlo_region_parameter(op, 0, 0),
                 hlo_region_parameter(op, 0, 1),
                 hlo_region_parameter(op, 0, 2),
                 hlo_region_parameter(op, 0, 3),
                 better};

    return is_keeps_value(&r, condition_of(&r, hlo_region_result(op, 0, 0), r.a, r.b)) &&
           is_keeps_index(&r, condition_of(&r, hlo_region_result(op, 0, 1), r.i, r.j)) &&
           starts_with_the_worst(module, op, better == HLO_LT);
}

/* For the types that the micro-kernel lacks: first the best value, and then the least index that has it. */
static void find_in_two_folds(hlo_builder *builder, hlo_value x, int64_t dimension, bool wants_smallest,
                              hlo_value results[2])
{
    hlo_shape input = hlo_shape_of_value(builder, x);
    hlo_opcode choice = wants_smallest ? HLO_OP_MINIMUM : HLO_OP_MAXIMUM;
    int64_t room[HLO_MAX_RANK];

    results[0] =
        hlo_emit_fold(builder, choice, x, hlo_emit_identity(builder, choice, input.dtype), HLO_LIST(dimension));

    hlo_value best = hlo_emit_broadcast(builder, results[0], input,
                                        hlo_other_dims(input.rank, HLO_LIST(dimension), HLO_NO_LIST, room));
    hlo_value is_best = hlo_emit_compare(builder, HLO_EQ, x, best);
    if (hlo_dtype_is(input.dtype, HLO_KIND_FLOAT))
        is_best = hlo_emit_binary(builder, HLO_OP_OR, is_best, hlo_emit_compare(builder, HLO_NE, x, x));

    hlo_value places = hlo_emit_masked(builder, hlo_emit_iota(builder, HLO_S32, input, dimension), is_best, INT32_MAX);
    results[1] =
        hlo_emit_fold(builder, HLO_OP_MINIMUM, places, hlo_emit_int(builder, HLO_S32, INT32_MAX), HLO_LIST(dimension));
}

bool hlo_expand_argmax(hlo_copier *copier, const hlo_node *op)
{
    hlo_list dimensions = hlo_attr_list(op, THE_DIMENSIONS);
    hlo_dtype lanes = hlo_lane_dtype(hlo_result_shape(op, 0).dtype);
    hlo_value results[2];

    if (hlo_result_count(op) != 2 || dimensions.count != 1 || hlo_folding_step(HLO_OP_MAXIMUM, lanes) == HLO_NO_STEP ||
        !hlo_counts_along(copier->from, hlo_operand_value(op, 1), (int)dimensions.at[0]) ||
        hlo_has_effect(copier->from, op))
        return false;

    bool wants_smallest = finds(copier->from, op, HLO_LT);
    if (!wants_smallest && !finds(copier->from, op, HLO_GT))
        return false;

    hlo_value x = hlo_emit_convert(copier->to, hlo_mapped(copier, op, 0), lanes);
    if (lanes == HLO_F32 || lanes == HLO_S32) {
        results[0] = hlo_build(copier->to, HLO_OP_TILE_ARGMAX, &x, 1,
                               HLO_ATTRS(hlo_list_attr("dimension", dimensions), HLO_INTS("smallest", wants_smallest)));
        results[1] = results[0] + 1;
    } else {
        find_in_two_folds(copier->to, x, dimensions.at[0], wants_smallest, results);
    }
    for (int i = 0; i < 2; i++)
        copier->values[hlo_result_value(op, i)] =
            hlo_emit_convert(copier->to, results[i], hlo_result_shape(op, i).dtype);
    return true;
}
