/* Fused loops: chains of elementwise ops and views, into reductions, windows, concatenates and pads. */
#include <math.h>

#include "support/suite.h"
#include "tensor/convert.h"
#include "tile/compare.h"

static hlo_dtype pick_dtype(trial *t)
{
    return (hlo_dtype)PICK_ONE(t, HLO_F32, HLO_F32, HLO_F32, HLO_F32, HLO_F64, HLO_BF16, HLO_F16, HLO_S32, HLO_U32,
                               HLO_S8, HLO_U8, HLO_S16, HLO_U16, HLO_PRED, HLO_S64);
}

/* Ops whose results are exact or correctly rounded, and so the same bits on both paths. */
static hlo_opcode pick_exact_op(trial *t, hlo_dtype dtype)
{
    if (dtype == HLO_PRED)
        return (hlo_opcode)PICK_ONE(t, HLO_OP_AND, HLO_OP_OR, HLO_OP_XOR, HLO_OP_NOT, HLO_OP_ADD, HLO_OP_MULTIPLY,
                                    HLO_OP_MAXIMUM, HLO_OP_MINIMUM);
    if (pick(t, 0, 1))
        return (hlo_opcode)PICK_ONE(t, HLO_OP_ADD, HLO_OP_SUBTRACT, HLO_OP_MULTIPLY, HLO_OP_DIVIDE, HLO_OP_MAXIMUM,
                                    HLO_OP_MINIMUM, HLO_OP_NEGATE, HLO_OP_ABS, HLO_OP_SQUARE, HLO_OP_CLAMP);
    if (hlo_dtype_is(dtype, HLO_KIND_FLOAT))
        return (hlo_opcode)PICK_ONE(t, HLO_OP_DIVIDE, HLO_OP_SQRT, HLO_OP_FLOOR, HLO_OP_CEIL,
                                    HLO_OP_ROUND_NEAREST_EVEN);
    return (hlo_opcode)PICK_ONE(t, HLO_OP_AND, HLO_OP_OR, HLO_OP_XOR, HLO_OP_NOT, HLO_OP_SHIFT_LEFT,
                                HLO_OP_SHIFT_RIGHT_LOGICAL, HLO_OP_SHIFT_RIGHT_ARITHMETIC);
}

/* An expression of about `size` ops. */
static hlo_value pick_expression(trial *t, hlo_dtype dtype, hlo_shape shape, int size)
{
    int64_t form = pick(t, 0, 9);
    hlo_value operands[3];

    if (size <= 0)
        return form == 0 && shape.rank > 0 ? hlo_emit_iota(t->builder, dtype, shape, pick(t, 0, shape.rank - 1))
                                           : pick_operand(t, dtype, shape.rank, shape.dims);
    if (form <= 1)
        return hlo_emit_convert(t->builder, pick_expression(t, pick_dtype(t), shape, size - 1), dtype);

    bool compares = form <= 5 && dtype == HLO_PRED, selects = !compares && form == 2;
    hlo_dtype from = compares ? pick_dtype(t) : dtype;
    hlo_opcode op = compares ? HLO_OP_COMPARE : selects ? HLO_OP_SELECT : pick_exact_op(t, dtype);
    int count = hlo_ops[op].operand_count;
    for (int i = 0; i < count; i++)
        operands[i] = i > selects && pick(t, 0, 5) == 0
                          ? operands[i - 1]
                          : pick_expression(t, selects && i == 0 ? HLO_PRED : from, shape, (size - 1 + i) / count);
    if (compares)
        return hlo_emit_compare(t->builder, (int)pick(t, HLO_EQ, HLO_LT), operands[0], operands[1]);
    return hlo_build(t->builder, op, operands, (size_t)count, NULL, 0);
}

static hlo_shape pick_shape(trial *t, int lowest_rank, int64_t budget, int64_t *dims)
{
    int rank = (int)hlo_max(PICK_ONE(t, 0, 1, 2, 2, 2, 3, 3, 4, 5, 9), lowest_rank);

    pick_sizes(t, rank, budget, dims);
    return hlo_shape_of(pick_dtype(t), rank, dims);
}

static bool try_chain(int seed)
{
    trial t = begin_trial(seed);
    int64_t dims[HLO_MAX_RANK], flat;
    hlo_shape shape = pick_shape(&t, 1, PICK_ONE(&t, 200, 20000), dims);
    hlo_value results[2];

    t.with_specials = true;
    t.elements = pick(&t, 0, 1) ? ANY_BITS : SMALL_INTEGERS;
    results[0] = pick_expression(&t, shape.dtype, shape, (int)PICK_ONE(&t, 0, 1, 3, 8, 50));
    flat = shape.count;
    results[1] = hlo_emit_reshape(
        t.builder, hlo_emit_binary(t.builder, HLO_OP_MAXIMUM, results[0], pick_expression(&t, shape.dtype, shape, 2)),
        1, &flat);
    return check_trial(&t, results + seed / 2 % 2, (size_t)(2 - seed / 2 % 2));
}

/* With small integers, sums are exact; products and narrow floats' sums could round differently in another order. */
static hlo_opcode pick_combiner(trial *t, hlo_dtype dtype)
{
    if (hlo_dtype_is(dtype, HLO_KIND_FLOAT))
        return (hlo_opcode)PICK_ONE(t, HLO_OP_ADD, HLO_OP_ADD, HLO_OP_MAXIMUM, HLO_OP_MINIMUM);
    return (hlo_opcode)PICK_ONE(t, HLO_OP_ADD, HLO_OP_MULTIPLY, HLO_OP_MAXIMUM, HLO_OP_MINIMUM, HLO_OP_AND, HLO_OP_OR,
                                HLO_OP_XOR);
}

static bool check_fold(trial *t, hlo_opcode fold, hlo_shape shape, hlo_attr *attrs, size_t count)
{
    hlo_value operands[2] = {pick_operand(t, shape.dtype, shape.rank, shape.dims)};
    hlo_opcode combiner = pick_combiner(t, shape.dtype);

    t->with_specials = pick(t, 0, 3) == 0;
    if (pick(t, 0, 1))
        operands[0] = hlo_emit_binary(t->builder, HLO_OP_MULTIPLY, operands[0],
                                      pick_operand(t, shape.dtype, shape.rank, shape.dims));
    operands[1] = pick_operand(t, shape.dtype, 0, NULL);
    if (hlo_dtype_is(shape.dtype, HLO_KIND_FLOAT) && pick(t, 0, 5) == 0) {
        for (int i = 0; i < 2; i++)
            operands[i] = hlo_emit_unary(t->builder, HLO_OP_SIGN, operands[i]);
        combiner = HLO_OP_MULTIPLY;
    }

    hlo_function region = binary_region(t, combiner, shape.dtype);
    attrs[count] = (hlo_attr){NULL, HLO_ATTR_REGIONS, 1, &region};
    hlo_value result = hlo_build(t->builder, fold, operands, 2, attrs, count + 1);
    return check_trial(t, &result, 1);
}

static bool try_reduce(int seed)
{
    trial t = begin_trial(seed);
    int64_t dims[HLO_MAX_RANK], folded[HLO_MAX_RANK];
    hlo_shape shape = pick_shape(&t, 1, PICK_ONE(&t, 200, 10000, 150000), dims);

    pick_permutation(&t, shape.rank, folded);
    hlo_attr attrs[2] = {hlo_list_attr("dimensions", (hlo_list){folded, (int)pick(&t, 0, shape.rank)})};
    return check_fold(&t, HLO_OP_REDUCE, shape, attrs, 1);
}

/* Any order of the additions is right, but the number of threads must not change it. */
static bool try_inexact_sum(int seed)
{
    trial t = begin_trial(seed);
    int64_t dims[3], folded[3];
    int rank = (int)pick(&t, 1, 3);
    hlo_dtype dtype = (hlo_dtype)PICK_ONE(&t, HLO_F32, HLO_F32, HLO_F64, HLO_C64);

    t.elements = FRACTIONS;
    t.ulps = 8;
    t.is_relative_to_largest = true;
    pick_sizes(&t, rank - 1, 300, dims + 1);
    dims[0] = pick(&t, 150000, 300000) / hlo_max(hlo_shape_of(dtype, rank - 1, dims + 1).count, 1);
    pick_permutation(&t, rank, folded);

    hlo_list dimensions = {folded, (int)pick(&t, 1, rank)};
    hlo_value x = hlo_parameter(t.builder, hlo_tensor_type(t.builder, dtype, rank, dims), NULL);
    x = hlo_emit_binary(t.builder, HLO_OP_ADD, x, hlo_emit_filled(t.builder, hlo_shape_of(dtype, rank, dims), 2));

    hlo_value zero = hlo_emit_int(t.builder, dtype, 0);
    hlo_function adder = hlo_emit_adder(t.builder, dtype);
    hlo_value sum = hlo_build(t.builder, HLO_OP_REDUCE, HLO_VALUES(x, zero),
                              HLO_ATTRS(hlo_list_attr("dimensions", dimensions), HLO_REGIONS(adder)));
    return check_trial(&t, &sum, 1);
}

static bool try_window(int seed)
{
    trial t = begin_trial(seed);
    int64_t dims[4], lists[WINDOW_DIMENSIONS + 1][8];
    int rank = (int)pick(&t, 1, 4);
    bool has_channels = pick(&t, 0, 1);
    hlo_attr attrs[WINDOW_DIMENSIONS + 2];

    for (int d = 0; d < rank; d++) {
        bool is_plain = has_channels && d == rank - 1;
        dims[d] = pick(&t, 1, is_plain ? 40 : rank > 2 ? 7 : 90);
        lists[WINDOW_DIMENSIONS][d] = is_plain ? 1 : pick(&t, 1, rank > 2 ? 3 : PICK_ONE(&t, 3, 12, 50));
        lists[WINDOW_STRIDES][d] = is_plain ? 1 : PICK_ONE(&t, 1, 1, 2, 7);
        lists[WINDOW_BASE_DILATIONS][d] = PICK_ONE(&t, 1, 1, 1, 1, 2);
        lists[WINDOW_DILATIONS][d] = PICK_ONE(&t, 1, 1, 1, 2);
        lists[WINDOW_PADDING][2 * d] = PICK_ONE(&t, 0, 0, 1, 2, -1);
        lists[WINDOW_PADDING][2 * d + 1] = PICK_ONE(&t, 0, 0, 1, 2, -1);
    }
    for (int attr = 0; attr <= WINDOW_DIMENSIONS; attr++)
        attrs[attr] = hlo_list_attr(hlo_ops[HLO_OP_REDUCE_WINDOW].attrs[attr].name,
                                    (hlo_list){lists[attr], attr == WINDOW_PADDING ? 2 * rank : rank});
    return check_fold(&t, HLO_OP_REDUCE_WINDOW, hlo_shape_of(pick_dtype(&t), rank, dims), attrs, WINDOW_DIMENSIONS + 1);
}

/* The reducer that JAX writes. */
static hlo_function argmax_region(hlo_builder *b, hlo_dtype dtype, hlo_dtype index, int better)
{
    hlo_value p[4], results[2];

    hlo_begin_function(b, NULL);
    for (int i = 0; i < 4; i++)
        p[i] = hlo_parameter(b, hlo_tensor_type(b, i % 2 ? index : dtype, 0, NULL), NULL);

    hlo_value wins =
        hlo_emit_binary(b, HLO_OP_OR, hlo_emit_compare(b, better, p[0], p[2]), hlo_emit_compare(b, HLO_NE, p[0], p[0]));
    hlo_value ties = hlo_emit_binary(b, HLO_OP_AND, hlo_emit_compare(b, HLO_EQ, p[0], p[2]),
                                     hlo_emit_compare(b, HLO_LT, p[1], p[3]));
    results[0] = hlo_emit_select(b, wins, p[0], p[2]);
    results[1] = hlo_emit_select(b, hlo_emit_binary(b, HLO_OP_OR, wins, ties), p[1], p[3]);
    return hlo_end_function(b, results, 2);
}

static bool try_argmax(int seed)
{
    trial t = begin_trial(seed);
    int64_t dims[HLO_MAX_RANK];
    hlo_shape shape = pick_shape(&t, 1, 8000, dims);
    hlo_dtype dtype = (hlo_dtype)PICK_ONE(&t, HLO_F32, HLO_F32, HLO_BF16, HLO_S32, HLO_U8, HLO_F64, HLO_U32),
              index = pick(&t, 0, 1) ? HLO_S32 : HLO_S64;
    int64_t axis = pick(&t, 0, 1) ? shape.rank - 1 : pick(&t, 0, shape.rank - 1), smallest = pick(&t, 0, 1);
    hlo_value operands[4] = {pick_operand(&t, dtype, shape.rank, dims), hlo_emit_iota(t.builder, index, shape, axis)};

    t.with_specials = pick(&t, 0, 2) == 0;
    for (int64_t factors = pick(&t, 0, 4); factors > 0; factors--)
        operands[0] =
            hlo_emit_binary(t.builder, HLO_OP_MULTIPLY, operands[0], pick_operand(&t, dtype, shape.rank, dims));
    operands[2] = hlo_emit_real(t.builder, dtype, smallest ? INFINITY : -INFINITY);
    operands[3] = hlo_emit_int(t.builder, index, 0);

    hlo_function region = argmax_region(t.builder, dtype, index, smallest ? HLO_LT : HLO_GT);
    hlo_value first =
        hlo_build(t.builder, HLO_OP_REDUCE, operands, 4, HLO_ATTRS(HLO_INTS("dimensions", axis), HLO_REGIONS(region)));
    /* Where -0 ties with +0, either is the best value. */
    hlo_value best = hlo_emit_binary(t.builder, HLO_OP_ADD, first,
                                     hlo_emit_filled(t.builder, hlo_shape_of_value(t.builder, first), 0));
    return check_trial(&t, HLO_VALUES(best, first + 1));
}

static hlo_value pick_concatenate(trial *t, hlo_shape shape, int depth)
{
    int64_t axis = pick(t, 0, shape.rank - 1), dims[HLO_MAX_RANK], left = shape.dims[axis];
    int count = (int)pick(t, 1, 4);
    hlo_value pieces[4];

    memcpy(dims, shape.dims, (size_t)shape.rank * sizeof *dims);
    for (int i = 0; i < count; left -= dims[axis], i++) {
        dims[axis] = i == count - 1 ? left : pick(t, 0, pick(t, 0, 1) ? left : hlo_min(left, 2));
        hlo_shape piece = hlo_shape_of(shape.dtype, shape.rank, dims);
        if (depth > 0 && pick(t, 0, 3) == 0)
            pieces[i] = pick_concatenate(t, piece, depth - 1);
        else if (shape.dtype == HLO_C128)
            pieces[i] = pick_operand(t, shape.dtype, shape.rank, dims);
        else
            pieces[i] = pick_expression(t, shape.dtype, piece, (int)pick(t, -1, 2));
    }
    return hlo_build(t->builder, HLO_OP_CONCATENATE, pieces, (size_t)count, &HLO_INTS("dimension", axis), 1);
}

static bool try_concatenate(int seed)
{
    trial t = begin_trial(seed);
    int64_t dims[HLO_MAX_RANK];
    hlo_shape shape = pick_shape(&t, 1, PICK_ONE(&t, 100, 5000, 100000), dims);

    shape.dtype = pick(&t, 0, 9) ? shape.dtype : HLO_C128;
    hlo_value result = pick_concatenate(&t, shape, 2);
    return check_trial(&t, &result, 1);
}

/* Pieces that are only copied: single columns, a few columns, or runs. */
static bool try_narrow_concatenate(int seed)
{
    trial t = begin_trial(seed);
    int64_t widest = PICK_ONE(&t, 1, 1, 2, 3, 12, 40);
    int64_t rows = PICK_ONE(&t, 2, 2, 300, 1100, 8192) + pick(&t, 0, 70), dims[] = {rows, 0};
    bool has_views = pick(&t, 0, 2) == 0;
    hlo_dtype dtype = (hlo_dtype)PICK_ONE(&t, HLO_S32, HLO_S32, HLO_S32, HLO_F64, HLO_S16, HLO_U8);
    size_t count = (size_t)pick(&t, 2, widest == 1 ? 11 : 4);
    hlo_value pieces[11];

    for (size_t i = 0; i < count; i++) {
        dims[1] = pick(&t, 1, widest);
        if (has_views && pick(&t, 0, 1))
            pieces[i] = pick_operand(&t, dtype, 2, dims);
        else
            pieces[i] = hlo_parameter(t.builder, hlo_tensor_type(t.builder, dtype, 2, dims), NULL);
    }

    hlo_value result = hlo_build(t.builder, HLO_OP_CONCATENATE, pieces, count, &HLO_INTS("dimension", 1), 1);
    return check_trial(&t, &result, 1);
}

static bool try_pad(int seed)
{
    trial t = begin_trial(seed);
    int64_t dims[HLO_MAX_RANK], amounts[PAD_INTERIOR + 1][HLO_MAX_RANK];
    int rank = (int)pick(&t, 1, 4);
    hlo_attr attrs[PAD_INTERIOR + 1];

    pick_sizes(&t, rank, 3000, dims);
    for (int d = 0; d < rank; d++) {
        amounts[PAD_LOW][d] = pick(&t, -hlo_min(dims[d] / 2, 2), 2);
        amounts[PAD_HIGH][d] = pick(&t, -hlo_min(dims[d] / 2, 2), 2);
        amounts[PAD_INTERIOR][d] = PICK_ONE(&t, 0, 0, 0, 1, 2);
    }
    for (int attr = 0; attr <= PAD_INTERIOR; attr++)
        attrs[attr] = hlo_list_attr(hlo_ops[HLO_OP_PAD].attrs[attr].name, (hlo_list){amounts[attr], rank});

    hlo_shape shape = hlo_shape_of(pick_dtype(&t), rank, dims);
    hlo_value x = pick_expression(&t, shape.dtype, shape, (int)pick(&t, 0, 2)),
              value = pick_operand(&t, shape.dtype, 0, NULL);
    hlo_value result = hlo_build(t.builder, HLO_OP_PAD, HLO_VALUES(x, value), attrs, HLO_COUNT(attrs));
    return check_trial(&t, &result, 1);
}

/* Single indices, as in the counter of a loop, where they wrap too. */
static bool try_counter(int seed)
{
    trial t = begin_trial(seed);
    hlo_dtype dtype = pick(&t, 0, 1) ? HLO_S32 : HLO_S64;
    hlo_value x = pick_operand(&t, dtype, 0, NULL), y = pick_operand(&t, dtype, 0, NULL), results[2];

    results[1] = hlo_emit_compare(t.builder, (int)pick(&t, HLO_EQ, HLO_LT), x, pick(&t, 0, 3) ? y : x);
    for (int i = 0; i < 4; i++)
        x = hlo_emit_binary(t.builder, (hlo_opcode)PICK_ONE(&t, HLO_OP_ADD, HLO_OP_SUBTRACT, HLO_OP_MULTIPLY), x,
                            i % 2 ? y : hlo_emit_int(t.builder, dtype, pick(&t, INT32_MIN / 2, INT32_MAX / 2) * 2));
    results[0] = x;
    return check_trial(&t, results, 2);
}

static bool (*const kinds[])(int seed) = {try_chain,  try_reduce,      try_window,
                                          try_argmax, try_concatenate, try_narrow_concatenate,
                                          try_pad,    try_counter,     try_inexact_sum};

START_TEST(loops_match_the_reference)
{
    check_seeds(_i % SEED_GROUPS, kinds[_i / SEED_GROUPS]);
}
END_TEST

TESTS(loops)
{
    tcase_add_loop_test(tc, loops_match_the_reference, 0, (int)HLO_COUNT(kinds) * SEED_GROUPS);
}
