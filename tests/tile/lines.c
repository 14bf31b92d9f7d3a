/* What works along lines: sorts, running folds, reducers of one's own, the choice in a window, and the FFT. */
#include "plan/tile/expand/expand.h"
#include "support/suite.h"
#include "tile/compare.h"

static hlo_dtype pick_dtype(trial *t)
{
    return (hlo_dtype)PICK_ONE(t, HLO_F32, HLO_F32, HLO_F64, HLO_BF16, HLO_S32, HLO_U32, HLO_S8, HLO_U16, HLO_S64,
                               HLO_U64);
}

static hlo_shape pick_shape(trial *t, int64_t budget, int64_t *dims)
{
    int rank = (int)pick(t, 1, 3);

    pick_sizes(t, rank, budget, dims);
    return hlo_shape_of(pick_dtype(t), rank, dims);
}

static hlo_value scalar_parameter(trial *t, hlo_dtype dtype)
{
    return hlo_parameter(t->builder, hlo_tensor_type(t->builder, dtype, 0, NULL), NULL);
}

static hlo_value compare_keys(trial *t, int direction, hlo_value a, hlo_value b, bool is_total)
{
    return hlo_build(t->builder, HLO_OP_COMPARE, HLO_VALUES(a, b),
                     HLO_ATTRS(HLO_INTS("comparison_direction", direction),
                               HLO_INTS("compare_type", is_total ? HLO_COMPARE_TOTALORDER : HLO_COMPARE_NOTYPE)));
}

/* By one or two keys, of which each may be a function of its operand, go either way, and name either side first. */
static hlo_function pick_comparator(trial *t, const hlo_dtype dtypes[3], bool is_total)
{
    hlo_value sides[3][2], comes_first = 0;

    hlo_begin_function(t->builder, NULL);
    for (int i = 0; i < 6; i++)
        sides[i / 2][i % 2] = scalar_parameter(t, dtypes[i / 2]);
    for (int64_t key = pick(t, 0, 1); key >= 0; key--) {
        int64_t first = pick(t, 0, 1);
        hlo_value a = sides[key][first], b = sides[key][!first];
        bool in_total_order = is_total && hlo_dtype_is(dtypes[key], HLO_KIND_FLOAT);
        if (pick(t, 0, 2) == 0) {
            a = hlo_emit_unary(t->builder, HLO_OP_ABS, a);
            b = hlo_emit_unary(t->builder, HLO_OP_ABS, b);
        }

        hlo_value wins = compare_keys(t, pick(t, 0, 1) ? HLO_LT : HLO_GT, a, b, in_total_order);
        if (comes_first)
            wins = hlo_emit_binary(
                t->builder, HLO_OP_OR, wins,
                hlo_emit_binary(t->builder, HLO_OP_AND, compare_keys(t, HLO_EQ, a, b, in_total_order), comes_first));
        comes_first = wins;
    }
    return hlo_end_function(t->builder, &comes_first, 1);
}

static bool try_sort(int seed)
{
    trial t = begin_trial(seed);
    int64_t dims[3];
    hlo_shape shape = pick_shape(&t, 3000, dims);
    hlo_dtype dtypes[] = {shape.dtype, pick_dtype(&t), HLO_S32};
    hlo_value operands[3];

    /* Without the total order, a NaN has no place. */
    t.with_specials = pick(&t, 0, 1);
    t.elements = t.with_specials && pick(&t, 0, 1) ? ANY_BITS : SMALL_INTEGERS;
    for (int i = 0; i < 2; i++)
        operands[i] = pick_operand(&t, dtypes[i], shape.rank, dims);
    operands[2] = hlo_emit_iota(t.builder, HLO_S32, shape, pick(&t, 0, shape.rank - 1));

    hlo_function comparator = pick_comparator(&t, dtypes, t.with_specials);
    hlo_value first = hlo_build(t.builder, HLO_OP_SORT, operands, 3,
                                HLO_ATTRS(HLO_INTS("dimension", pick(&t, -1, shape.rank - 1)), HLO_INTS("is_stable", 1),
                                          HLO_REGIONS(comparator)));
    return check_trial(&t, (const hlo_value[]){first + 2, first, first + 1}, (size_t)pick(&t, 1, 3));
}

static bool try_top_k(int seed)
{
    trial t = begin_trial(seed);
    int64_t dims[3];
    hlo_shape shape = pick_shape(&t, 10000, dims);
    hlo_value results[2];

    t.with_specials = true;
    t.elements = pick(&t, 0, 1) ? ANY_BITS : SMALL_INTEGERS;

    hlo_value x = pick_operand(&t, shape.dtype, shape.rank, dims);
    int64_t k = pick(&t, 0, hlo_min(dims[shape.rank - 1], PICK_ONE(&t, 3, 5000)));
    hlo_emit_top_k(t.builder, x, k, pick(&t, 0, 1), results);
    return check_trial(&t, results, 2);
}

/* Of a + b x and then c + d x, which does not commute. */
static hlo_function composer(trial *t)
{
    hlo_value p[4], results[2];

    hlo_begin_function(t->builder, NULL);
    for (int i = 0; i < 4; i++)
        p[i] = scalar_parameter(t, HLO_S32);
    results[0] =
        hlo_emit_binary(t->builder, HLO_OP_ADD, p[2], hlo_emit_binary(t->builder, HLO_OP_MULTIPLY, p[3], p[0]));
    results[1] = hlo_emit_binary(t->builder, HLO_OP_MULTIPLY, p[3], p[1]);
    return hlo_end_function(t->builder, results, 2);
}

/* With odd factors, no term is forgotten. `attrs` has room for one more. */
static bool check_composition(trial *t, hlo_opcode fold, hlo_shape shape, hlo_attr *attrs, size_t count)
{
    hlo_value operands[4] = {pick_operand(t, HLO_S32, shape.rank, shape.dims)};

    operands[1] = hlo_emit_with_int(t->builder, HLO_OP_OR, pick_operand(t, HLO_S32, shape.rank, shape.dims), 1);
    operands[2] = hlo_emit_int(t->builder, HLO_S32, 0);
    operands[3] = hlo_emit_int(t->builder, HLO_S32, 1);

    hlo_function region = composer(t);
    attrs[count] = (hlo_attr){NULL, HLO_ATTR_REGIONS, 1, &region};

    hlo_value first = hlo_build(t->builder, fold, operands, 4, attrs, count + 1);
    return check_trial(t, HLO_VALUES(first, first + 1));
}

static bool try_own_reducer(int seed)
{
    trial t = begin_trial(seed);
    int64_t dims[3], folded[3];
    hlo_shape shape = pick_shape(&t, 5000, dims);

    pick_permutation(&t, shape.rank, folded);

    hlo_attr attrs[2] = {hlo_list_attr("dimensions", (hlo_list){folded, (int)pick(&t, 1, shape.rank)})};
    return check_composition(&t, HLO_OP_REDUCE, shape, attrs, 1);
}

static bool try_running_fold(int seed)
{
    trial t = begin_trial(seed);
    int64_t dims[3], sizes[] = {1, 1, 1}, padding[6] = {0};
    hlo_shape shape = pick_shape(&t, 3000, dims);
    int64_t along = pick(&t, 0, shape.rank - 1);

    sizes[along] = hlo_max(dims[along], 1);
    padding[2 * along + pick(&t, 0, 1)] = sizes[along] - 1;

    hlo_attr attrs[3] = {hlo_list_attr("window_dimensions", (hlo_list){sizes, shape.rank}),
                         hlo_list_attr("padding", (hlo_list){padding, 2 * shape.rank})};
    if (pick(&t, 0, 3) == 0)
        return check_composition(&t, HLO_OP_REDUCE_WINDOW, shape, attrs, 2);

    hlo_opcode combiner = (hlo_opcode)PICK_ONE(&t, HLO_OP_ADD, HLO_OP_ADD, HLO_OP_MAXIMUM, HLO_OP_MINIMUM);
    hlo_value x = pick_operand(&t, shape.dtype, shape.rank, dims), zero = hlo_emit_int(t.builder, shape.dtype, 0);
    hlo_function region = binary_region(&t, combiner, shape.dtype);
    t.with_specials = pick(&t, 0, 3) == 0;
    attrs[2] = (hlo_attr){NULL, HLO_ATTR_REGIONS, 1, &region};
    x = hlo_build(t.builder, HLO_OP_REDUCE_WINDOW, HLO_VALUES(x, zero), attrs, 3);
    return check_trial(&t, &x, 1);
}

static bool try_select_and_scatter(int seed)
{
    trial t = begin_trial(seed);
    int64_t dims[3], windows[3], sizes[3], strides[3], padding[6];
    int rank = (int)pick(&t, 1, 3);
    hlo_dtype dtype = pick_dtype(&t);

    for (int d = 0; d < rank; d++) {
        dims[d] = pick(&t, 4, rank > 1 ? 12 : 200);
        sizes[d] = pick(&t, 1, 3);
        strides[d] = pick(&t, 1, 3);
        padding[2 * d] = PICK_ONE(&t, 0, 0, 1, 3);
        padding[2 * d + 1] = PICK_ONE(&t, 0, 0, 1, -1);
        windows[d] = (padding[2 * d] + dims[d] + padding[2 * d + 1] - sizes[d]) / strides[d] + 1;
    }

    hlo_value x = pick_operand(&t, dtype, rank, dims), source = pick_operand(&t, dtype, rank, windows),
              init = pick_operand(&t, dtype, 0, NULL);
    hlo_begin_function(t.builder, NULL);

    hlo_value chosen = scalar_parameter(&t, dtype), next = scalar_parameter(&t, dtype);
    hlo_function select = hlo_end_function(
        t.builder, HLO_VALUES(hlo_emit_compare(t.builder, (int)PICK_ONE(&t, HLO_GE, HLO_LT), chosen, next)));
    hlo_attr attrs[] = {hlo_list_attr("window_dimensions", (hlo_list){sizes, rank}),
                        hlo_list_attr("window_strides", (hlo_list){strides, rank}),
                        hlo_list_attr("padding", (hlo_list){padding, 2 * rank}),
                        HLO_REGIONS(select, hlo_emit_adder(t.builder, dtype))};
    t.with_specials = pick(&t, 0, 1);
    x = hlo_build(t.builder, HLO_OP_SELECT_AND_SCATTER, HLO_VALUES(x, source, init), attrs, HLO_COUNT(attrs));
    return check_trial(&t, &x, 1);
}

/* The lengths have small factors, large ones, or none; and some are too long for the kernel to take whole. */
static bool try_fft(int seed)
{
    trial t = begin_trial(seed);
    int64_t type = pick(&t, HLO_FFT, HLO_IRFFT), lengths[] = {PICK_ONE(&t, 1, 3, 9), PICK_ONE(&t, 1, 2, 6, 67), 0},
            dims[3];
    hlo_dtype dtype = pick(&t, 0, 1) ? HLO_C64 : HLO_C128;
    int count = (int)pick(&t, 1, 3);

    lengths[2] = lengths[1] > 2 ? pick(&t, 1, 70) : PICK_ONE(&t, pick(&t, 1, 300), 1024, 2310, 4096);
    memcpy(dims, lengths, sizeof dims);
    dims[2] = type == HLO_IRFFT ? lengths[2] / 2 + 1 : lengths[2];
    t.elements = FRACTIONS;
    t.ulps = 16;
    t.is_relative_to_largest = true;
    t.least_size = type == HLO_IFFT || type == HLO_IRFFT ? 0.1 : 2;

    hlo_value x = pick_operand(&t, type == HLO_RFFT ? hlo_real_dtype(dtype) : dtype, 3, dims);
    x = hlo_build(
        t.builder, HLO_OP_FFT, &x, 1,
        HLO_ATTRS(HLO_INTS("fft_type", type), hlo_list_attr("fft_length", (hlo_list){lengths + 3 - count, count})));
    return check_trial(&t, &x, 1);
}

static bool (*const kinds[])(int seed) = {
    try_sort, try_top_k, try_own_reducer, try_running_fold, try_select_and_scatter, try_fft};

START_TEST(lines_match_the_reference)
{
    check_seeds(_i % SEED_GROUPS, kinds[_i / SEED_GROUPS]);
}
END_TEST

TESTS(lines)
{
    tcase_add_loop_test(tc, lines_match_the_reference, 0, (int)HLO_COUNT(kinds) * SEED_GROUPS);
}
