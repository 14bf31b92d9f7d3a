/* Counted loops over single elements, as in a filter: the kernels of tile/lone.c, beside steps that have none. */
#include "plan/tile/expand/expand.h"
#include "support/suite.h"
#include "tile/compare.h"

enum { TURNS = 40, MOST_VALUES = 16 };
enum { COUNTER, CARRIED, OUTPUT, STATE };

static hlo_value combined(trial *t, hlo_dtype dtype, hlo_value a, hlo_value b, hlo_value c)
{
    bool is_float = hlo_dtype_is(dtype, HLO_KIND_FLOAT);
    hlo_builder *builder = t->builder;

    switch (pick(t, 0, 5)) {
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

static void begin_region(trial *t, const hlo_value *first, hlo_value *state)
{
    hlo_begin_function(t->builder, NULL);
    for (int i = 0; i < STATE; i++)
        state[i] =
            hlo_parameter(t->builder, hlo_shape_type(t->builder, hlo_shape_of_value(t->builder, first[i])), NULL);
}

static hlo_value element_at(trial *t, hlo_value vector, hlo_value index)
{
    hlo_value slice =
        hlo_build(t->builder, HLO_OP_DYNAMIC_SLICE, HLO_VALUES(vector, index), &HLO_INTS("slice_sizes", 1), 1);

    return hlo_emit_reshape(t->builder, slice, 0, NULL);
}

/* Each turn takes an element of both inputs, and writes one of the output. */
static hlo_function body_of(trial *t, hlo_dtype dtype, const hlo_value *first, const hlo_value *inputs)
{
    hlo_value state[STATE], values[MOST_VALUES];
    int count = 0;

    begin_region(t, first, state);
    values[count++] = hlo_emit_filled(t->builder, hlo_shape_of(dtype, 0, NULL), 4);
    values[count++] = state[CARRIED];
    values[count++] = element_at(t, inputs[0], state[COUNTER]);
    values[count++] = element_at(t, inputs[1], state[COUNTER]);
    for (int64_t end = pick(t, count + 1, MOST_VALUES); count < end; count++) {
        hlo_value other = values[pick(t, 0, count - 1)], third = values[pick(t, 0, count - 1)];
        values[count] = combined(t, dtype, values[count - 1], other, third);
    }

    hlo_value last = hlo_emit_reshape(t->builder, values[count - 1], 1, (const int64_t[]){1});
    state[OUTPUT] =
        hlo_build(t->builder, HLO_OP_DYNAMIC_UPDATE_SLICE, HLO_VALUES(state[OUTPUT], last, state[COUNTER]), NULL, 0);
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
    hlo_value inputs[2], first[STATE], state[STATE];

    t.elements = (element_kind)pick(&t, SMALL_INTEGERS, ANY_BITS);
    for (size_t i = 0; i < HLO_COUNT(inputs); i++)
        inputs[i] = hlo_parameter(t.builder, vector, NULL);
    first[COUNTER] = hlo_emit_int(t.builder, (hlo_dtype)PICK_ONE(&t, HLO_S32, HLO_S64), 0);
    first[CARRIED] = pick_operand(&t, dtype, 0, NULL);
    first[OUTPUT] = hlo_emit_filled(t.builder, hlo_shape_of(dtype, 1, length), 0);
    begin_region(&t, first, state);

    hlo_value goes_on = hlo_emit_compare_number(t.builder, HLO_LT, state[COUNTER], TURNS);
    hlo_function condition = hlo_end_function(t.builder, &goes_on, 1), body = body_of(&t, dtype, first, inputs);
    hlo_value last = hlo_build(t.builder, HLO_OP_WHILE, first, STATE, &HLO_REGIONS(condition, body), 1);
    return check_trial(&t, HLO_VALUES(last + CARRIED, last + OUTPUT));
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
