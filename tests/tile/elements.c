/* Every elementwise op and every conversion, in every type, on elements of all sizes. The common types must have steps.
 */
#include "plan/tile/expand/expand.h"
#include "support/suite.h"
#include "tile/compare.h"

enum { LENGTH = 1500 };

static bool is_common(hlo_dtype dtype)
{
    if (hlo_dtypes[dtype].kind == HLO_KIND_FLOAT && hlo_dtypes[dtype].bits < 16)
        return dtype == HLO_F8E4M3FN || dtype == HLO_F8E5M2 || dtype == HLO_F8E4M3FNUZ || dtype == HLO_F8E5M2FNUZ;
    return true;
}

/* docs/performance.md lists these. */
static bool may_fall_back(hlo_opcode op, hlo_dtype dtype)
{
    int bits = hlo_dtypes[dtype].bits;

    /* Besides atan2, these are the ops that order complex numbers. */
    if (hlo_dtype_is(dtype, HLO_KIND_COMPLEX))
        return op == HLO_OP_ATAN2 || op == HLO_OP_COMPARE || op == HLO_OP_MAXIMUM || op == HLO_OP_MINIMUM ||
               op == HLO_OP_CLAMP;
    return !is_common(dtype) || (op == HLO_OP_NEXT_AFTER && bits < 32) || (op == HLO_OP_MULHI && bits == 64) ||
           (op == HLO_OP_REDUCE_PRECISION && bits < 16);
}

static hlo_value vector_of(trial *t, hlo_dtype dtype)
{
    return hlo_parameter(t->builder, hlo_tensor_type(t->builder, dtype, 1, (const int64_t[]){LENGTH}), NULL);
}

static trial begin_with_any_bits(int seed)
{
    trial t = begin_trial(seed);

    t.elements = ANY_BITS;
    t.with_specials = true;
    return t;
}

/* Gives false, and drops the trial, if the op does not take such operands. */
static bool is_valid(trial *t)
{
    if (hlo_builder_ok(t->builder, true))
        return true;
    hlo_builder_free(t->builder);
    return false;
}

/* functions.c has the bounds of the real functions. These only have to notice a wrong formula. */
static void allow_for(trial *t, hlo_opcode op, hlo_dtype dtype)
{
    bool is_complex = hlo_dtype_is(dtype, HLO_KIND_COMPLEX);

    if (hlo_ops[op].numeric == HLO_NUMERIC_APPROXIMATE || (is_complex && hlo_ops[op].numeric == HLO_NUMERIC_ROUNDED))
        t->ulps = hlo_dtypes[dtype].bits < 32 ? 1 : 32;
    if (op == HLO_OP_LGAMMA || op == HLO_OP_DIGAMMA || (is_complex && op == HLO_OP_LOG))
        t->least_size = 4;
}

static void check_op(hlo_opcode op, hlo_dtype dtype, int variant)
{
    trial t = begin_with_any_bits(((int)op * 100 + (int)dtype) * 100 + variant);
    hlo_value operands[3];
    hlo_attr attrs[2] = {HLO_INTS("comparison_direction", variant % 6),
                         HLO_INTS("compare_type", variant < 6 ? HLO_COMPARE_NOTYPE : HLO_COMPARE_TOTALORDER)};
    const hlo_attr precisions[] = {HLO_INTS("exponent_bits", pick(&t, 1, 9)),
                                   HLO_INTS("mantissa_bits", pick(&t, 0, 12))};

    for (int i = 0; i < hlo_ops[op].operand_count; i++)
        operands[i] = vector_of(&t, op == HLO_OP_SELECT && i == 0 ? HLO_PRED : dtype);
    if (op == HLO_OP_REDUCE_PRECISION)
        memcpy(attrs, precisions, sizeof attrs);
    allow_for(&t, op, dtype);

    hlo_value result =
        hlo_build(t.builder, op, operands, (size_t)hlo_ops[op].operand_count, attrs, (size_t)hlo_ops[op].attr_count);
    if (is_valid(&t))
        ck_assert_msg(check_trial(&t, &result, 1) || may_fall_back(op, dtype), "%s has no step for %s",
                      hlo_ops[op].name, hlo_dtype_name(dtype));
}

START_TEST(elementwise_ops_match_the_reference)
{
    hlo_opcode op = (hlo_opcode)_i;
    int variants = hlo_ops[op].attr_count > 0 ? 12 : 1;

    for (hlo_dtype dtype = 0; dtype < HLO_DTYPE_COUNT; dtype++)
        for (int variant = 0; variant < variants && hlo_dtype_is(dtype, HLO_KIND_ANY); variant++)
            check_op(op, dtype, variant);
}
END_TEST

/* A 64-bit integer would be rounded twice on its way to a narrow float. */
static bool conversion_may_fall_back(hlo_dtype from, hlo_dtype to)
{
    bool rounds_twice = (from == HLO_S64 || from == HLO_U64) && hlo_dtypes[to].kind != HLO_KIND_COMPLEX &&
                        hlo_dtypes[to].kind == HLO_KIND_FLOAT && hlo_dtypes[to].bits < 32;

    return !is_common(from) || !is_common(to) || rounds_twice ||
           (hlo_dtypes[from].kind == HLO_KIND_COMPLEX && to == HLO_PRED);
}

START_TEST(conversions_match_the_reference)
{
    hlo_dtype from = (hlo_dtype)_i;

    for (hlo_dtype to = 0; to < HLO_DTYPE_COUNT && hlo_dtype_is(from, HLO_KIND_ANY); to++) {
        if (!hlo_dtype_is(to, HLO_KIND_ANY))
            continue;

        trial t = begin_with_any_bits((int)from * 100 + (int)to);
        hlo_value converted = hlo_emit_convert(t.builder, vector_of(&t, from), to);
        /* What the lanes hold matters too, to the op that comes next. */
        hlo_dtype widest = hlo_dtypes[to].kind == HLO_KIND_COMPLEX ? HLO_C128 : HLO_F64;
        bool is_tiled = check_trial(&t, HLO_VALUES(converted, hlo_emit_convert(t.builder, converted, widest)));
        ck_assert_msg(is_tiled || conversion_may_fall_back(from, to), "%s has no step to %s", hlo_dtype_name(from),
                      hlo_dtype_name(to));
    }
}
END_TEST

static const int64_t divisors[] = {1,
                                   2,
                                   3,
                                   7,
                                   10,
                                   49,
                                   64,
                                   255,
                                   641,
                                   65536,
                                   1000003,
                                   1 << 30,
                                   INT32_MAX,
                                   -1,
                                   -2,
                                   -7,
                                   INT32_MIN,
                                   INT64_C(1) << 40,
                                   (INT64_C(1) << 60) + 1};

/* The dividends include whole multiples and their neighbours, where a reciprocal would first go wrong. */
START_TEST(divisions_by_constants_match_the_reference)
{
    static const hlo_dtype types[] = {HLO_S8, HLO_U16, HLO_S32, HLO_U32, HLO_S64, HLO_U64};

    for (size_t i = 0; i < HLO_COUNT(types); i++) {
        trial t = begin_with_any_bits(_i * 10 + (int)i);
        hlo_value x = vector_of(&t, types[i]), results[4];
        hlo_value multiple = hlo_emit_with_int(
            t.builder, HLO_OP_MULTIPLY, hlo_emit_with_int(t.builder, HLO_OP_DIVIDE, x, divisors[_i]), divisors[_i]);
        hlo_value dividends[] = {x, multiple, hlo_emit_with_int(t.builder, HLO_OP_ADD, multiple, 1),
                                 hlo_emit_with_int(t.builder, HLO_OP_SUBTRACT, multiple, 1)};
        for (size_t k = 0; k < HLO_COUNT(results); k++)
            results[k] = hlo_emit_with_int(t.builder, HLO_OP_DIVIDE, dividends[k], divisors[_i]);
        ck_assert(check_trial(&t, results, HLO_COUNT(results)));
    }
}
END_TEST

START_TEST(small_64_bit_integers_are_divided_as_large_ones_are)
{
    trial t = begin_with_any_bits(_i);
    hlo_value a = hlo_emit_with_int(t.builder, HLO_OP_SHIFT_RIGHT_ARITHMETIC, vector_of(&t, HLO_S64), 31 + _i);
    hlo_value b = hlo_emit_with_int(t.builder, HLO_OP_SHIFT_RIGHT_ARITHMETIC, vector_of(&t, HLO_S64), 63 - 7 * _i);

    ck_assert(check_trial(&t, HLO_VALUES(hlo_emit_binary(t.builder, HLO_OP_DIVIDE, a, b))));
}
END_TEST

/* The fuser works out sums and multiples of iotas by itself, as masks and positions have them. */
static bool try_iota_arithmetic(int seed)
{
    trial t = begin_trial(seed);
    hlo_dtype dtype = (hlo_dtype)PICK_ONE(&t, HLO_S32, HLO_U32, HLO_S64, HLO_U64);
    hlo_shape shape = hlo_shape_of(dtype, 2, (const int64_t[]){PICK_ONE(&t, 1, 7, 90), PICK_ONE(&t, 3, 64, 700)});
    hlo_value x = hlo_emit_iota(t.builder, dtype, shape, pick(&t, 0, 1));

    for (int64_t ops = pick(&t, 1, 4); ops > 0; ops--) {
        hlo_opcode op = (hlo_opcode)PICK_ONE(&t, HLO_OP_ADD, HLO_OP_SUBTRACT, HLO_OP_MULTIPLY);
        if (pick(&t, 0, 1))
            x = hlo_emit_binary(t.builder, op, x, hlo_emit_iota(t.builder, dtype, shape, pick(&t, 0, 1)));
        else
            x = hlo_emit_with_int(t.builder, op, x, PICK_ONE(&t, -70, -1, 0, 3, 1 << 20, INT32_MIN));
    }

    hlo_value other = hlo_emit_iota(t.builder, dtype, shape, pick(&t, 0, 1));
    hlo_value wide = hlo_emit_convert(t.builder, x, (hlo_dtype)PICK_ONE(&t, HLO_S64, HLO_U64));
    hlo_value results[] = {hlo_emit_compare(t.builder, (int)pick(&t, HLO_EQ, HLO_LT), x, other),
                           hlo_emit_with_int(t.builder, HLO_OP_SHIFT_RIGHT_LOGICAL, wide, 32), wide};
    return check_trial(&t, &results[pick(&t, 0, 2)], 1);
}

START_TEST(arithmetic_on_iotas_matches_the_reference)
{
    check_seeds(_i, try_iota_arithmetic);
}
END_TEST

static const struct {
    hlo_dtype wide, narrow;
} bitcasts[] = {{HLO_U64, HLO_U32}, {HLO_F64, HLO_S8}, {HLO_F32, HLO_U8},
                {HLO_S32, HLO_U16}, {HLO_U8, HLO_S4},  {HLO_S64, HLO_U4}};

START_TEST(bitcasts_between_widths_match_the_reference)
{
    trial t = begin_with_any_bits(_i);
    hlo_dtype wide = bitcasts[_i].wide, narrow = bitcasts[_i].narrow;
    int64_t dims[] = {LENGTH, hlo_dtypes[wide].bits / hlo_dtypes[narrow].bits};
    hlo_type whole = hlo_tensor_type(t.builder, wide, 1, dims), pieces = hlo_tensor_type(t.builder, narrow, 2, dims);
    hlo_value x = hlo_parameter(t.builder, whole, NULL), y = hlo_parameter(t.builder, pieces, NULL);

    x = hlo_build(t.builder, HLO_OP_BITCAST_CONVERT, &x, 1, &HLO_RESULTS(pieces), 1);
    y = hlo_build(t.builder, HLO_OP_BITCAST_CONVERT, &y, 1, &HLO_RESULTS(whole), 1);
    ck_assert(check_trial(&t, HLO_VALUES(x, y)));
}
END_TEST

TESTS(elements)
{
    for (int op = 0; op < HLO_OP_LIMIT; op++) {
        bool needs_result_type = op == HLO_OP_CONVERT || op == HLO_OP_STOCHASTIC_CONVERT ||
                                 op == HLO_OP_UNIFORM_QUANTIZE || op == HLO_OP_UNIFORM_DEQUANTIZE;
        if (hlo_ops[op].name && hlo_ops[op].role == HLO_ROLE_ELEMENTWISE && !needs_result_type)
            tcase_add_loop_test(tc, elementwise_ops_match_the_reference, op, op + 1);
    }
    tcase_add_loop_test(tc, conversions_match_the_reference, 0, HLO_DTYPE_COUNT);
    ADD_TABLE_TEST(tc, divisions_by_constants_match_the_reference, divisors);
    tcase_add_loop_test(tc, small_64_bit_integers_are_divided_as_large_ones_are, 0, 6);
    tcase_add_loop_test(tc, arithmetic_on_iotas_matches_the_reference, 0, SEED_GROUPS);
    ADD_TABLE_TEST(tc, bitcasts_between_widths_match_the_reference, bitcasts);
}
