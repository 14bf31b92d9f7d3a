/* Dots and convolutions, over random dimension numbers, types and sizes. */
#include "support/suite.h"
#include "tile/compare.h"

static const struct {
    hlo_dtype lhs, rhs, result;
} types[] = {{HLO_F32, HLO_F32, HLO_F32},  {HLO_F32, HLO_F32, HLO_F32},   {HLO_F32, HLO_F32, HLO_F32},
             {HLO_F64, HLO_F64, HLO_F64},  {HLO_BF16, HLO_BF16, HLO_F32}, {HLO_F16, HLO_F16, HLO_F16},
             {HLO_BF16, HLO_F32, HLO_F32}, {HLO_S8, HLO_S8, HLO_S32},     {HLO_U8, HLO_S8, HLO_S32},
             {HLO_S16, HLO_S16, HLO_S16},  {HLO_S32, HLO_U8, HLO_S32},    {HLO_S4, HLO_S8, HLO_S32},
             {HLO_C64, HLO_C64, HLO_C64},  {HLO_F32, HLO_F32, HLO_F64},   {HLO_F8E5M2, HLO_F8E5M2, HLO_BF16},
             {HLO_S64, HLO_S64, HLO_S64},  {HLO_PRED, HLO_PRED, HLO_PRED}};

/* Small integers hide a lost digit, and the order of a sum. */
static void maybe_take_fractions(trial *t, hlo_dtype result)
{
    if (!hlo_dtype_is(result, HLO_KIND_INEXACT) || pick(t, 0, 2) > 0)
        return;
    t->elements = FRACTIONS;
    t->ulps = hlo_dtypes[result].bits < 32 ? 2 : 64;
    t->is_relative_to_largest = true;
    t->least_size = 8;
}

/* What often follows a product, and is fused into it. */
static hlo_value maybe_add_bias(trial *t, hlo_value x)
{
    hlo_shape shape = hlo_shape_of_value(t->builder, x);

    if (pick(t, 0, 1))
        return x;
    x = hlo_emit_binary(t->builder, HLO_OP_ADD, x, pick_operand(t, shape.dtype, shape.rank, shape.dims));
    return hlo_emit_binary(
        t->builder, HLO_OP_MAXIMUM, x,
        hlo_emit_broadcast(t->builder, hlo_emit_int(t->builder, shape.dtype, 0), shape, HLO_NO_LIST));
}

static bool try_dot(int seed)
{
    trial t = begin_trial(seed);
    int batch = (int)PICK_ONE(&t, 0, 0, 0, 1, 2), shared = batch + (int)PICK_ONE(&t, 0, 1, 1, 1, 1, 2);
    int ranks[] = {shared + (int)PICK_ONE(&t, 0, 1, 1, 1, 2), shared + (int)PICK_ONE(&t, 0, 1, 1, 1, 2)};
    int64_t kind = pick(&t, 0, HLO_COUNT(types) - 1), sizes[8], places[2][6], dims[2][6], result[8];
    hlo_value operands[2];
    int rank = batch;

    maybe_take_fractions(&t, types[kind].result);
    pick_sizes(&t, ranks[0] + ranks[1] - shared, PICK_ONE(&t, 500, 50000, 1000000), sizes);
    memcpy(result, sizes, sizeof sizes);
    for (int side = 0, next = shared; side < 2; side++) {
        pick_permutation(&t, ranks[side], places[side]);
        for (int i = 0; i < shared; i++)
            dims[side][places[side][i]] = sizes[i];
        for (int d = 0; d < ranks[side]; d++)
            if (!hlo_list_has((hlo_list){places[side], shared}, d))
                result[rank++] = dims[side][d] = sizes[next++];
        operands[side] = pick_operand(&t, side ? types[kind].rhs : types[kind].lhs, ranks[side], dims[side]);
    }

    hlo_attr attrs[] = {hlo_list_attr("lhs_batching_dimensions", (hlo_list){places[0], batch}),
                        hlo_list_attr("rhs_batching_dimensions", (hlo_list){places[1], batch}),
                        hlo_list_attr("lhs_contracting_dimensions", (hlo_list){places[0] + batch, shared - batch}),
                        hlo_list_attr("rhs_contracting_dimensions", (hlo_list){places[1] + batch, shared - batch}),
                        HLO_RESULTS(hlo_tensor_type(t.builder, types[kind].result, rank, result))};
    hlo_value product = hlo_build(t.builder, HLO_OP_DOT_GENERAL, operands, 2, attrs, HLO_COUNT(attrs));
    if (pick(&t, 0, 2) == 0) {
        pick_permutation(&t, rank, sizes);
        product = hlo_emit_transpose(t.builder, product, sizes);
    }
    product = maybe_add_bias(&t, product);
    return check_trial(&t, &product, 1);
}

typedef struct {
    int64_t strides[3], padding[6], lhs_dilation[3], rhs_dilation[3], reversal[3];
    int64_t places[3][5], dims[3][5]; /* of the input, the kernel and the result: two named dimensions, then space */
} convolution;

static void pick_window(trial *t, convolution *c, int d, int64_t longest)
{
    int64_t size = pick(t, 1, longest), window = pick(t, 1, pick(t, 0, 4) ? 3 : size);

    c->strides[d] = PICK_ONE(t, 1, 1, 2, 3);
    c->padding[2 * d] = PICK_ONE(t, 0, 1, 2, -1);
    c->padding[2 * d + 1] = PICK_ONE(t, 0, 1, 2, -1);
    c->lhs_dilation[d] = PICK_ONE(t, 1, 1, 1, 1, 2, 3);
    c->rhs_dilation[d] = PICK_ONE(t, 1, 1, 2);
    c->reversal[d] = pick(t, 0, 3) == 0;

    int64_t room =
        c->padding[2 * d] + (size - 1) * c->lhs_dilation[d] + c->padding[2 * d + 1] - (window - 1) * c->rhs_dilation[d];
    c->dims[0][c->places[0][2 + d]] = size;
    c->dims[1][c->places[1][2 + d]] = window;
    c->dims[2][c->places[2][2 + d]] = room < 0 ? 0 : room / c->strides[d] + 1;
}

static bool try_convolution(int seed)
{
    trial t = begin_trial(seed);
    int spatial = (int)PICK_ONE(&t, 0, 1, 2, 2, 2, 3), rank = spatial + 2;
    int64_t kind = pick(&t, 0, HLO_COUNT(types) - 1), grouping = pick(&t, 0, 4), batch = pick(&t, 1, 2);
    bool is_depthwise = grouping == 0;
    int64_t feature_groups = is_depthwise    ? pick(&t, 2, 35)
                             : grouping == 1 ? 3
                                             : 1,
            batch_groups = grouping == 2 ? 2 : 1;
    int64_t inputs = is_depthwise ? 1 : PICK_ONE(&t, 1, 3, 8, 17),
            outputs = is_depthwise ? 1 : PICK_ONE(&t, 1, 5, 16, 19);
    int64_t named[3][2] = {{batch * batch_groups, inputs * feature_groups},
                           {inputs, outputs * feature_groups * batch_groups},
                           {batch, outputs * feature_groups * batch_groups}};
    convolution c;

    maybe_take_fractions(&t, types[kind].result);
    for (int i = 0; i < 3; i++) {
        pick_permutation(&t, rank, c.places[i]);
        c.dims[i][c.places[i][0]] = named[i][0];
        c.dims[i][c.places[i][1]] = named[i][1];
    }
    for (int d = 0; d < spatial; d++)
        pick_window(&t, &c, d, spatial == 1 ? 70 : spatial == 2 ? 11 : 4);

    hlo_attr attrs[HLO_MAX_ATTRS] = {HLO_INTS("feature_group_count", feature_groups),
                                     HLO_INTS("batch_group_count", batch_groups),
                                     HLO_RESULTS(hlo_tensor_type(t.builder, types[kind].result, rank, c.dims[2]))};
    const int64_t *windows[] = {c.strides, c.padding, c.lhs_dilation, c.rhs_dilation, c.reversal};
    size_t count = 3;
    for (int attr = CONV_STRIDES; attr <= CONV_OUTPUT_SPATIAL; attr++) {
        int place = attr - CONV_INPUT_BATCH;
        hlo_list list = place < 0 ? (hlo_list){windows[attr], attr == CONV_PADDING ? 2 * spatial : spatial}
                                  : (hlo_list){c.places[place / 3] + place % 3, place % 3 == 2 ? spatial : 1};
        attrs[count++] = hlo_list_attr(hlo_ops[HLO_OP_CONVOLUTION].attrs[attr].name, list);
    }

    hlo_value input = pick_operand(&t, types[kind].lhs, rank, c.dims[0]),
              kernel = pick_operand(&t, types[kind].rhs, rank, c.dims[1]);
    hlo_value result =
        maybe_add_bias(&t, hlo_build(t.builder, HLO_OP_CONVOLUTION, HLO_VALUES(input, kernel), attrs, count));
    return check_trial(&t, &result, 1);
}

START_TEST(dots_match_the_reference)
{
    check_seeds(_i, try_dot);
}
END_TEST

START_TEST(convolutions_match_the_reference)
{
    check_seeds(_i, try_convolution);
}
END_TEST

TESTS(products)
{
    tcase_add_loop_test(tc, dots_match_the_reference, 0, SEED_GROUPS);
    tcase_add_loop_test(tc, convolutions_match_the_reference, 0, SEED_GROUPS);
}
