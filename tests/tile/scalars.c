/* Small loops, as in a filter or a solver: the steps of tile/lone.def beside vector steps, with folds and branches. */
#include "plan/tile/expand/expand.h"
#include "support/suite.h"
#include "tile/compare.h"

enum { TURNS = 40, MOST_VALUES = 16 };
enum { COUNTER, CARRIED, DELAYED, OUTPUT, STATE };

static hlo_value combined(trial *t, hlo_dtype dtype, hlo_value a, hlo_value b, hlo_value c);

/* The index is from -1 to 2, so it may name no branch. */
static hlo_value branched(trial *t, hlo_dtype dtype, hlo_value a, hlo_value b, hlo_value c)
{
    hlo_value is_less = hlo_emit_compare(t->builder, HLO_LT, a, b);
    hlo_value index = hlo_emit_with_int(t->builder, HLO_OP_AND, hlo_emit_convert(t->builder, c, HLO_S32), 3);
    hlo_function branches[3];

    index = hlo_emit_with_int(t->builder, HLO_OP_SUBTRACT, index, 1);
    for (size_t i = 0; i < HLO_COUNT(branches); i++) {
        hlo_begin_function(t->builder, NULL);
        hlo_value result = pick(t, 0, 3) ? combined(t, dtype, b, c, a) : c;
        branches[i] = hlo_end_function(t->builder, &result, 1);
    }
    if (pick(t, 0, 1))
        return hlo_build(t->builder, HLO_OP_IF, &is_less, 1, &HLO_REGIONS(branches[0], branches[1]), 1);
    if (pick(t, 0, 1))
        return hlo_build(t->builder, HLO_OP_CASE, &index, 1, &HLO_REGIONS(branches[0], branches[1]), 1);
    return hlo_build(t->builder, HLO_OP_CASE, &index, 1, &HLO_REGIONS(branches[0], branches[1], branches[2]), 1);
}

static hlo_value combined(trial *t, hlo_dtype dtype, hlo_value a, hlo_value b, hlo_value c)
{
    bool is_float = hlo_dtype_is(dtype, HLO_KIND_FLOAT);
    hlo_builder *builder = t->builder;

    switch (pick(t, 0, 11)) {
    case 4: return branched(t, dtype, a, b, c);
    case 5: return hlo_emit_unary(builder, (hlo_opcode)PICK_ONE(t, HLO_OP_ABS, HLO_OP_SIGN, HLO_OP_SQUARE), a);
    case 6:
        if (is_float)
            return hlo_emit_unary(builder, HLO_OP_FLOOR, a);
        return hlo_emit_binary(
            builder, (hlo_opcode)PICK_ONE(t, HLO_OP_SHIFT_LEFT, HLO_OP_SHIFT_RIGHT_LOGICAL, HLO_OP_DIVIDE), a, b);
    case 7:
        return hlo_emit_convert(
            builder, hlo_emit_convert(builder, a, (hlo_dtype)PICK_ONE(t, HLO_S32, HLO_S64, HLO_PRED)), dtype);
    case 0: return hlo_emit_select(builder, hlo_emit_compare(builder, (int)pick(t, HLO_EQ, HLO_LT), a, b), c, a);
    case 1: return hlo_emit_unary(builder, HLO_OP_NEGATE, a);
    case 2:
        a = hlo_emit_binary(builder, HLO_OP_MULTIPLY, a, b);
        return pick(t, 0, 1) ? hlo_emit_binary(builder, HLO_OP_SUBTRACT, c, a)
                             : hlo_emit_binary(builder, (hlo_opcode)PICK_ONE(t, HLO_OP_ADD, HLO_OP_SUBTRACT), a, c);
    case 3:
        return hlo_emit_binary(
            builder, is_float ? HLO_OP_DIVIDE : (hlo_opcode)PICK_ONE(t, HLO_OP_AND, HLO_OP_OR, HLO_OP_XOR), a, b);
    default:
        return hlo_emit_binary(
            builder,
            (hlo_opcode)PICK_ONE(t, HLO_OP_ADD, HLO_OP_SUBTRACT, HLO_OP_MULTIPLY, HLO_OP_MINIMUM, HLO_OP_MAXIMUM), a,
            b);
    }
}

static hlo_value element_at(trial *t, hlo_value vector, hlo_value index)
{
    hlo_value slice =
        hlo_build(t->builder, HLO_OP_DYNAMIC_SLICE, HLO_VALUES(vector, index), &HLO_INTS("slice_sizes", 1), 1);

    return hlo_emit_reshape(t->builder, slice, 0, NULL);
}

/* Folds `table + a` along one dimension and then the other. Extremes are the same in any order. */
static hlo_value folded(trial *t, hlo_value table, hlo_value a, hlo_value init)
{
    hlo_value terms = hlo_emit_broadcast(t->builder, a, hlo_shape_of_value(t->builder, table), HLO_NO_LIST);

    terms = pick(t, 0, 3) ? hlo_emit_binary(t->builder, HLO_OP_ADD, table, terms) : table;
    terms = hlo_emit_fold(t->builder, HLO_OP_MINIMUM, terms, a, (hlo_list){(const int64_t[]){pick(t, 0, 1)}, 1});
    return hlo_emit_fold(t->builder, HLO_OP_MAXIMUM, terms, init, (hlo_list){(const int64_t[]){0}, 1});
}

/* Each turn takes an element of the first two inputs, and writes one of the output. The third is a table. */
static hlo_function body_of(trial *t, hlo_dtype dtype, const hlo_value *first, const hlo_value *inputs)
{
    hlo_value state[STATE], values[MOST_VALUES];
    int count = 0;

    hlo_begin_function_like(t->builder, first, STATE, state);
    values[count++] = hlo_emit_filled(t->builder, hlo_shape_of(dtype, 0, NULL), 4);
    values[count++] = state[CARRIED];
    values[count++] = state[DELAYED];
    values[count++] = element_at(t, inputs[0], state[COUNTER]);
    values[count++] = element_at(t, inputs[1], state[COUNTER]);
    for (int64_t end = pick(t, count + 1, MOST_VALUES); count < end; count++) {
        hlo_value other = values[pick(t, 0, count - 1)], third = values[pick(t, 0, count - 1)];
        values[count] = pick(t, 0, 9) ? combined(t, dtype, values[count - 1], other, third)
                                      : folded(t, inputs[2], values[count - 1], other);
    }

    hlo_value last = hlo_emit_reshape(t->builder, values[count - 1], 1, (const int64_t[]){1});
    state[OUTPUT] =
        hlo_build(t->builder, HLO_OP_DYNAMIC_UPDATE_SLICE, HLO_VALUES(state[OUTPUT], last, state[COUNTER]), NULL, 0);
    state[DELAYED] = state[CARRIED];
    state[CARRIED] = values[pick(t, 2, count - 1)];
    state[COUNTER] = hlo_emit_with_int(t->builder, HLO_OP_ADD, state[COUNTER], 1);
    return hlo_end_function(t->builder, state, STATE);
}

static bool try_scalar_loop(int seed)
{
    trial t = begin_trial(seed);
    hlo_dtype dtype = (hlo_dtype)PICK_ONE(&t, HLO_F32, HLO_F64, HLO_S32, HLO_S64, HLO_U32, HLO_U64, HLO_S8);
    const int64_t length[] = {TURNS};
    hlo_type vector = hlo_tensor_type(t.builder, dtype, 1, length);
    hlo_value inputs[3], first[STATE], state[STATE];

    t.elements = (element_kind)pick(&t, SMALL_INTEGERS, ANY_BITS);
    inputs[0] = hlo_parameter(t.builder, vector, NULL);
    inputs[1] = hlo_parameter(t.builder, vector, NULL);
    inputs[2] = pick_operand(&t, dtype, 2, (const int64_t[]){PICK_ONE(&t, 1, 5, 16, 20), PICK_ONE(&t, 9, 16, 33)});
    first[COUNTER] = hlo_emit_int(t.builder, (hlo_dtype)PICK_ONE(&t, HLO_S32, HLO_S64), 0);
    first[CARRIED] = pick_operand(&t, dtype, 0, NULL);
    first[DELAYED] = pick(&t, 0, 1) ? first[CARRIED] : pick_operand(&t, dtype, 0, NULL);
    first[OUTPUT] = hlo_emit_filled(t.builder, hlo_shape_of(dtype, 1, length), 0);
    hlo_begin_function_like(t.builder, first, STATE, state);

    hlo_value goes_on = hlo_emit_compare_number(t.builder, HLO_LT, state[COUNTER], TURNS);
    /* Half of the loops may end sooner, some before their first turn. */
    if (pick(&t, 0, 1))
        goes_on = hlo_emit_binary(t.builder, HLO_OP_AND, goes_on,
                                  hlo_emit_compare_number(t.builder, HLO_NE, state[DELAYED], (double)pick(&t, 0, 3)));

    hlo_function condition = hlo_end_function(t.builder, &goes_on, 1), body = body_of(&t, dtype, first, inputs);
    hlo_value last = hlo_build(t.builder, HLO_OP_WHILE, first, STATE, &HLO_REGIONS(condition, body), 1);
    return check_trial(&t, HLO_VALUES(last + COUNTER, last + CARRIED, last + OUTPUT));
}

START_TEST(scalar_loops_match_the_reference)
{
    check_seeds(_i, try_scalar_loop);
}
END_TEST

TESTS(scalars)
{
    tcase_add_loop_test(tc, scalar_loops_match_the_reference, 0, SEED_GROUPS);
}
