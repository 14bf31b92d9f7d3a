/* cuDNN's fused attention, O = softmax(scale * Q K^T + bias) V, and its gradient.
 *
 * Everything here has the dimensions [batch, head, token, feature]. The *scores* are the softmax's argument, and the
 * *weights* its result. For training, the forward call also gives the *statistics*, the logarithm of each row's sum of
 * exponentials, from which the backward call makes the weights again. Several heads of Q may share one of K and V.
 *
 * A *packed* batch has several sequences in each row of tokens, and gives their offsets. A *paged* K and V are pools of
 * pages, with a table of each sequence's pages. Both are first unpacked to one sequence for each member of the batch.
 *
 * In the calls for f8 types, each array comes with a *descale* that gives its true values, and each that is computed
 * with a *scale* that brings it into the type's range. */
#include <math.h>

#include "plan/calls/config.h"
#include "plan/calls/formulas.h"

enum { BATCH, HEAD, TOKEN, FEATURE, RANK };
enum { QUERIES, KEYS, SIDES };

typedef struct {
    known_call *call;
    hlo_builder *builder;
    call_fields config;
    bool is_f8, is_causal, is_padded, is_packed, is_paged;
    hlo_value q, k, v, bias;
    hlo_value lengths[SIDES];
    hlo_value tokens[SIDES]; /* if packed: for each token of each sequence, its place among all of the batch */
} attention;

static attention describe(known_call *call)
{
    enum { NO_MASK, PADDING, CAUSAL, PADDING_CAUSAL };
    call_fields config =
        hlo_gpu_config(call, "cudnn_fmha_backend_config",
                       "fmha_scale mask_type sliding_window_length max_seg_per_batch is_paged_attention dropout_rate "
                       "bmm1_dot_dimension_numbers bmm2_dot_dimension_numbers bmm1_grad_gemm1_dot_dimension_numbers "
                       "bmm1_grad_gemm2_dot_dimension_numbers bmm2_grad_gemm1_dot_dimension_numbers "
                       "bmm2_grad_gemm2_dot_dimension_numbers is_causal_mask algorithm intermediate_tensor_shape seed "
                       "is_flash_attention force_deterministic");
    int mask = hlo_field_word(config, "mask_type", "NO_MASK PADDING CAUSAL PADDING_CAUSAL");
    attention a = {.call = call,
                   .builder = call->builder,
                   .config = config,
                   .is_f8 = hlo_target_has(call, "F8"),
                   .is_causal = mask == CAUSAL || mask == PADDING_CAUSAL,
                   .is_packed = hlo_field_int(config, "max_seg_per_batch") > 1,
                   .is_paged = hlo_field_int(config, "is_paged_attention")};

    a.is_padded = mask == PADDING || mask == PADDING_CAUSAL || a.is_packed || a.is_paged;
    hlo_require_field(config, "fmha_scale");
    if (hlo_field_real(config, "dropout_rate") != 0)
        hlo_call_fail(call, HLO_UNSUPPORTED, "has a dropout_rate, and which weights cuDNN drops is not published");
    if (hlo_field_int(config, "is_causal_mask") && !a.is_causal)
        hlo_call_fail(call, HLO_UNSUPPORTED, "has is_causal_mask, but a mask_type that is not causal");
    if (hlo_region_count(call->op) > (hlo_target_has(call, "Backward") ? 0 : 1))
        hlo_call_fail(call, HLO_UNSUPPORTED,
                      "depends on how its forward call modifies the scores, which it does not say");
    return a;
}

/* The next operand, whose dimensions are told by one side of a product that it takes part in. */
typedef enum { LEFT_OVER_FEATURES, RIGHT_OVER_FEATURES, RIGHT_OVER_TOKENS } product_side;

static hlo_list order_in(const attention *a, const char *product, product_side side)
{
    dot_numbers numbers = hlo_field_dot_numbers(a->config, product);
    hlo_list batch = side == LEFT_OVER_FEATURES ? numbers.lhs_batch : numbers.rhs_batch;
    hlo_list summed = side == LEFT_OVER_FEATURES ? numbers.lhs_contracting : numbers.rhs_contracting;
    int64_t *order = hlo_copier_room(a->call->copier, RANK, sizeof *order), room[RANK];
    hlo_list others = hlo_other_dims(RANK, batch, summed, room);

    if (!order || batch.count != 2 || summed.count != 1 || others.count != 1) {
        hlo_call_fail(a->call, HLO_INVALID, "needs %s with two batch dimensions and one that is contracted", product);
        return HLO_NO_LIST;
    }
    order[BATCH] = batch.at[0];
    order[HEAD] = batch.at[1];
    order[TOKEN] = side == RIGHT_OVER_TOKENS ? summed.at[0] : others.at[0];
    order[FEATURE] = side == RIGHT_OVER_TOKENS ? others.at[0] : summed.at[0];
    return (hlo_list){order, RANK};
}

static hlo_value take_ordered(const attention *a, hlo_list order)
{
    return hlo_emit_permuted(a->builder, hlo_take_ranked(a->call, RANK), order);
}

/* The next operand as a vector of s32. */
static hlo_value take_indices(const attention *a)
{
    hlo_value x = hlo_emit_convert(a->builder, hlo_take(a->call), HLO_S32);

    return hlo_emit_reshaped(a->builder, x, HLO_LIST(hlo_shape_of_value(a->builder, x).count));
}

/* Between [batch, head, token, feature] and [batch, token, head, feature]. */
static hlo_value swap_heads_and_tokens(hlo_builder *builder, hlo_value x)
{
    return hlo_emit_permuted(builder, x, HLO_LIST(BATCH, TOKEN, HEAD, FEATURE));
}

/* The offsets count elements of `x`. A token beyond its sequence's length gets the place -1. */
static hlo_value take_token_places(const attention *a, hlo_value x, hlo_value lengths)
{
    hlo_builder *builder = a->builder;
    const int64_t dims[] = {hlo_dim(builder, lengths, 0), hlo_dim(builder, x, TOKEN)};
    hlo_shape shape = hlo_shape_of(HLO_S32, 2, dims);
    double token_size = (double)hlo_dim(builder, x, HEAD) * (double)hlo_dim(builder, x, FEATURE);
    hlo_value starts = hlo_emit_slice(builder, take_indices(a), 0, 0, dims[0]);
    hlo_value within = hlo_emit_iota(builder, HLO_S32, shape, 1);
    hlo_value exists = hlo_emit_compare(builder, HLO_LT, within, hlo_emit_along(builder, lengths, shape, 0));

    starts = hlo_emit_along(builder, hlo_emit_with_number(builder, HLO_OP_DIVIDE, starts, token_size), shape, 0);
    return hlo_emit_masked(builder, hlo_emit_binary(builder, HLO_OP_ADD, starts, within), exists, -1);
}

static hlo_value unpack(const attention *a, hlo_value x, int side)
{
    hlo_builder *builder = a->builder;

    if (!a->is_packed)
        return x;

    hlo_list all_tokens = HLO_LIST(hlo_dim(builder, x, BATCH) * hlo_dim(builder, x, TOKEN), hlo_dim(builder, x, HEAD),
                                   hlo_dim(builder, x, FEATURE));
    x = hlo_emit_reshaped(builder, swap_heads_and_tokens(builder, x), all_tokens);
    return swap_heads_and_tokens(builder, hlo_emit_take_rows(builder, x, a->tokens[side]));
}

static void answer_packed(const attention *a, hlo_value x, int side)
{
    hlo_builder *builder = a->builder;

    if (a->is_packed) {
        int64_t batch = hlo_dim_of_shape(hlo_wanted(a->call), BATCH), tokens = hlo_dim(builder, x, TOKEN);
        const int64_t dims[] = {batch * tokens, hlo_dim(builder, x, HEAD), hlo_dim(builder, x, FEATURE)};
        x = hlo_emit_add_rows(builder, hlo_shape_of(hlo_dtype_of(builder, x), HLO_COUNT(dims), dims), a->tokens[side],
                              swap_heads_and_tokens(builder, x));
        x = swap_heads_and_tokens(builder, hlo_emit_reshaped(builder, x, HLO_LIST(batch, tokens, dims[1], dims[2])));
    }
    hlo_answer_converted(a->call, x);
}

/* Takes a table [batch, 1, page, 1], and strings each sequence's pages of `pool` together. */
static hlo_value take_pages(const attention *a, hlo_value pool)
{
    hlo_builder *builder = a->builder;
    hlo_value table = take_indices(a);
    int64_t batch = hlo_dim(builder, a->q, BATCH), pages = hlo_dim(builder, table, 0) / hlo_max(batch, 1);
    hlo_list dims = HLO_LIST(batch, hlo_saturating_mul(pages, hlo_dim(builder, pool, TOKEN)),
                             hlo_dim(builder, pool, HEAD), hlo_dim(builder, pool, FEATURE));
    hlo_value x = hlo_emit_take_rows(builder, swap_heads_and_tokens(builder, pool), table);

    return swap_heads_and_tokens(builder, hlo_emit_reshaped(builder, x, dims));
}

/* Whether each position along `dimension` of `shape` lies within its sequence. */
static hlo_value is_within(const attention *a, hlo_shape shape, int dimension, int side)
{
    hlo_value positions = hlo_emit_iota(a->builder, HLO_S32, shape, dimension);

    return hlo_emit_compare(a->builder, HLO_LT, positions, hlo_emit_along(a->builder, a->lengths[side], shape, BATCH));
}

/* What lies beyond a sequence is never read, so not even a NaN there counts. */
static hlo_value sequences_of(const attention *a, hlo_value x, int side)
{
    x = unpack(a, x, side);
    if (!a->is_padded)
        return x;
    return hlo_emit_masked(a->builder, x, is_within(a, hlo_shape_of_value(a->builder, x), TOKEN, side), 0);
}

/* [batch, head of K, the heads of Q that share it, everything else] */
static hlo_value by_shared_head(const attention *a, hlo_value x, int64_t shared_heads)
{
    hlo_builder *builder = a->builder;

    return hlo_emit_reshaped(builder, x,
                             HLO_LIST(hlo_dim(builder, x, BATCH), shared_heads,
                                      hlo_dim(builder, x, HEAD) / hlo_max(shared_heads, 1),
                                      hlo_dim(builder, x, TOKEN) * hlo_dim(builder, x, FEATURE)));
}

static hlo_value with_heads(hlo_builder *builder, hlo_value x, hlo_value like, int64_t heads)
{
    return hlo_emit_reshaped(
        builder, x,
        HLO_LIST(hlo_dim(builder, like, BATCH), heads, hlo_dim(builder, like, TOKEN), hlo_dim(builder, like, FEATURE)));
}

static hlo_value repeat_heads(const attention *a, hlo_value x)
{
    hlo_builder *builder = a->builder;
    int64_t heads = hlo_dim(builder, a->q, HEAD), shared_heads = hlo_dim(builder, x, HEAD);

    if (shared_heads == heads)
        return x;

    hlo_value each = by_shared_head(a, x, shared_heads);
    const int64_t dims[] = {hlo_dim(builder, x, BATCH), shared_heads, heads / hlo_max(shared_heads, 1),
                            hlo_dim(builder, each, -1)};
    return with_heads(builder, hlo_emit_stretched(builder, each, hlo_shape_of(HLO_F32, RANK, dims)), x, heads);
}

/* The gradient of repeat_heads, for the next result. */
static hlo_value sum_heads(const attention *a, hlo_value x)
{
    int64_t shared_heads = hlo_dim_of_shape(hlo_wanted(a->call), HEAD);

    if (shared_heads == hlo_dim(a->builder, x, HEAD))
        return x;

    hlo_value sums = hlo_emit_sum_over(a->builder, by_shared_head(a, x, shared_heads), HLO_LIST(2));
    return with_heads(a->builder, sums, x, shared_heads);
}

/* Takes the operands that say where the sequences are, and brings Q, K and V into their plain form. */
static void take_sequences(attention *a)
{
    for (int side = 0; a->is_padded && side < SIDES; side++)
        a->lengths[side] = take_indices(a);
    for (int side = 0; a->is_packed && side < SIDES; side++)
        a->tokens[side] = take_token_places(a, side == QUERIES ? a->q : a->k, a->lengths[side]);
    if (a->is_paged) {
        a->k = take_pages(a, a->k);
        a->v = take_pages(a, a->v);
    }
    a->q = sequences_of(a, a->q, QUERIES);
    a->k = repeat_heads(a, sequences_of(a, a->k, KEYS));
    a->v = repeat_heads(a, sequences_of(a, a->v, KEYS));
}

/* Takes the scales and descales, which are 0 unless the call is for f8. */
static void take_factors(const attention *a, hlo_value *factors, int count)
{
    for (int i = 0; i < count; i++)
        factors[i] = a->is_f8 ? hlo_emit_reshaped(a->builder, hlo_take(a->call), HLO_NO_LIST) : 0;
}

static hlo_value times(const attention *a, hlo_value x, hlo_value factor)
{
    return factor ? hlo_emit_with(a->builder, HLO_OP_MULTIPLY, x, factor) : x;
}

/* An array as the products read it, and its descale. */
typedef struct {
    hlo_value stored, descale;
} factor;

static hlo_value product(const attention *a, hlo_product_form form, factor left, factor right)
{
    hlo_value x = hlo_emit_matmul(a->builder, form, left.stored, right.stored);

    return times(a, times(a, x, left.descale), right.descale);
}

/* The second product's hardware reads the narrow type of `like`. */
static factor narrowed(const attention *a, hlo_value x, hlo_value scale, hlo_value descale, hlo_value like)
{
    return (factor){hlo_emit_saturated(a->builder, times(a, x, scale), hlo_dtype_of(a->builder, like)), descale};
}

/* Which keys each query sees. Query i and key i are at the same time, whatever the two lengths. */
static hlo_value visible(const attention *a, hlo_shape shape)
{
    hlo_builder *builder = a->builder;
    int64_t window = hlo_field_int(a->config, "sliding_window_length");
    hlo_value age = hlo_emit_iota(builder, HLO_S32, shape, TOKEN);
    hlo_value sees = hlo_emit_filled(builder, hlo_shape_of(HLO_PRED, shape.rank, shape.dims), 1);

    age = hlo_emit_binary(builder, HLO_OP_SUBTRACT, age, hlo_emit_iota(builder, HLO_S32, shape, FEATURE));
    if (a->is_causal)
        sees = hlo_emit_binary(builder, HLO_OP_AND, sees, hlo_emit_compare_number(builder, HLO_GE, age, 0));
    if (window > 0)
        sees =
            hlo_emit_binary(builder, HLO_OP_AND, sees, hlo_emit_compare_number(builder, HLO_LT, age, (double)window));
    if (a->is_padded) {
        sees = hlo_emit_binary(builder, HLO_OP_AND, sees, is_within(a, shape, TOKEN, QUERIES));
        sees = hlo_emit_binary(builder, HLO_OP_AND, sees, is_within(a, shape, FEATURE, KEYS));
    }
    return sees;
}

/* The call's computation changes the scores, as a soft cap does. Its further parameters are the last operands. */
static hlo_value modified(const attention *a, hlo_value scores)
{
    known_call *call = a->call;
    size_t count = 1 + (size_t)hlo_max(hlo_operands_left(call), 0);
    hlo_value *operands = hlo_copier_room(call->copier, count, sizeof *operands);

    if (!hlo_call_ok(call))
        return 0;
    operands[0] = scores;
    for (size_t i = 1; i < count; i++)
        operands[i] = hlo_take(call);

    hlo_function callee = hlo_copy_function(call->copier, hlo_region_id(call->op, 0));
    return hlo_build(a->builder, HLO_OP_CALL, operands, count,
                     HLO_ATTRS(HLO_REGIONS(callee), HLO_RESULTS(hlo_type_of(a->builder, scores))));
}

static hlo_value scores_of(const attention *a, factor q, factor k)
{
    hlo_builder *builder = a->builder;
    hlo_value scores = hlo_emit_scaled(builder, product(a, HLO_A_BT, q, k), hlo_field_real(a->config, "fmha_scale"));

    if (hlo_region_count(a->call->op) > 0)
        scores = modified(a, scores);
    if (a->bias)
        scores = hlo_emit_with(builder, HLO_OP_ADD, scores, a->bias);
    return hlo_emit_masked(builder, scores, visible(a, hlo_shape_of_value(builder, scores)), -INFINITY);
}

/* exp(scores - shift). A hidden key has no weight, even for a query that sees none. */
static hlo_value exponentials(hlo_builder *builder, hlo_value scores, hlo_value shift)
{
    hlo_value x = hlo_emit_unary(builder, HLO_OP_EXPONENTIAL, hlo_emit_with(builder, HLO_OP_SUBTRACT, scores, shift));

    return hlo_emit_masked(builder, x, hlo_emit_compare_number(builder, HLO_NE, scores, -INFINITY), 0);
}

static void answer_amax(const attention *a, hlo_value x)
{
    hlo_answer(a->call, hlo_emit_amax(a->builder, x, hlo_wanted(a->call)));
}

/* Those of a query that sees no key are unspecified. */
static void answer_statistics(const attention *a, hlo_value greatest, hlo_value total)
{
    hlo_builder *builder = a->builder;
    hlo_value x = hlo_emit_binary(builder, HLO_OP_ADD, greatest, hlo_emit_unary(builder, HLO_OP_LOG, total));
    hlo_value sees_any = hlo_emit_compare_number(builder, HLO_NE, greatest, -INFINITY);
    hlo_shape wanted = hlo_wanted(a->call);

    x = hlo_emit_select(builder, sees_any, x, hlo_emit_unspecified(builder, hlo_shape_of_value(builder, x)));
    hlo_answer_converted(a->call, hlo_emit_reshape(builder, x, wanted.rank, wanted.dims));
}

void hlo_rewrite_attention(known_call *call)
{
    enum { DESCALE_Q, DESCALE_K, DESCALE_V, DESCALE_S, SCALE_S, SCALE_O, FACTORS };
    hlo_builder *builder = call->builder;
    attention a = describe(call);
    hlo_value f[FACTORS];

    a.q = take_ordered(&a, order_in(&a, "bmm1_dot_dimension_numbers", LEFT_OVER_FEATURES));
    a.k = take_ordered(&a, order_in(&a, "bmm1_dot_dimension_numbers", RIGHT_OVER_FEATURES));
    a.v = take_ordered(&a, order_in(&a, "bmm2_dot_dimension_numbers", RIGHT_OVER_TOKENS));
    a.bias = hlo_target_has(call, "Bias") ? hlo_take_ranked(call, RANK) : 0;
    take_sequences(&a);
    take_factors(&a, f, FACTORS);

    hlo_value scores = scores_of(&a, (factor){a.q, f[DESCALE_Q]}, (factor){a.k, f[DESCALE_K]});
    hlo_value greatest = hlo_emit_max_over(builder, scores, HLO_LIST(FEATURE));
    hlo_value terms = exponentials(builder, scores, greatest);
    /* The greatest term is 1, so this changes only the total of a query that sees no key. */
    hlo_value total =
        hlo_emit_with_number(builder, HLO_OP_MAXIMUM, hlo_emit_sum_over(builder, terms, HLO_LIST(FEATURE)), 1);
    hlo_value weights = hlo_emit_with(builder, HLO_OP_DIVIDE, terms, total);
    hlo_value o =
        product(&a, HLO_A_B, narrowed(&a, weights, f[SCALE_S], f[DESCALE_S], a.v), (factor){a.v, f[DESCALE_V]});

    answer_packed(&a, times(&a, o, f[SCALE_O]), QUERIES);
    if (a.is_f8) {
        answer_amax(&a, weights);
        answer_amax(&a, o);
    }
    if (hlo_results_left(call) > 0)
        answer_statistics(&a, greatest, total);
}

/* A bias that was stretched gets the sum of its copies' gradients. */
static hlo_value sum_to_bias(const attention *a, hlo_value x)
{
    int64_t stretched[RANK];
    int count = 0;

    for (int d = 0; d < RANK; d++)
        if (hlo_dim_of_shape(hlo_wanted(a->call), d) != hlo_dim(a->builder, x, d))
            stretched[count++] = d;
    return hlo_emit_sum_over(a->builder, x, (hlo_list){stretched, count});
}

/* What the backward call gets from the forward one, and the output's gradient. */
typedef struct {
    hlo_value o, d_o, statistics;
} saved;

static saved take_saved(attention *a)
{
    hlo_list order = order_in(a, "bmm2_grad_gemm1_dot_dimension_numbers", RIGHT_OVER_TOKENS);
    saved s;

    if (a->is_f8) {
        s.o = take_ordered(a, order);
        s.d_o = take_ordered(a, order);
        s.statistics = hlo_take(a->call);
    } else {
        s.statistics = hlo_take(a->call);
        s.d_o = take_ordered(a, order);
        a->bias = hlo_target_has(a->call, "Bias") ? hlo_take_ranked(a->call, RANK) : 0;
        s.o = take_ordered(a, order);
    }
    take_sequences(a);
    s.o = hlo_emit_convert(a->builder, sequences_of(a, s.o, QUERIES), HLO_F32);
    s.d_o = sequences_of(a, s.d_o, QUERIES);
    s.statistics = hlo_emit_reshaped(a->builder, s.statistics,
                                     HLO_LIST(hlo_dim(a->builder, a->q, BATCH), hlo_dim(a->builder, a->q, HEAD),
                                              hlo_dim(a->builder, a->q, TOKEN), 1));
    return s;
}

/* With the weights P, the scores' gradient is dS = P * (dO V^T - sum(dO * O)). Then dQ = scale * dS K,
 * dK = scale * dS^T Q and dV = P^T dO. */
void hlo_rewrite_attention_gradient(known_call *call)
{
    /* clang-format off */
    enum { DESCALE_Q, DESCALE_K, DESCALE_V, DESCALE_O, DESCALE_DO, DESCALE_S, DESCALE_DP,
           SCALE_S, SCALE_DQ, SCALE_DK, SCALE_DV, SCALE_DP, FACTORS };
    /* clang-format on */
    hlo_builder *builder = call->builder;
    attention a = describe(call);
    hlo_value f[FACTORS];

    a.q = take_ordered(&a, order_in(&a, "bmm1_grad_gemm1_dot_dimension_numbers", RIGHT_OVER_TOKENS));
    a.k = take_ordered(&a, order_in(&a, "bmm1_grad_gemm2_dot_dimension_numbers", RIGHT_OVER_TOKENS));
    a.v = take_ordered(&a, order_in(&a, "bmm2_grad_gemm2_dot_dimension_numbers", RIGHT_OVER_FEATURES));
    saved s = take_saved(&a);
    take_factors(&a, f, FACTORS);

    factor q = {a.q, f[DESCALE_Q]}, k = {a.k, f[DESCALE_K]}, v = {a.v, f[DESCALE_V]}, d_o = {s.d_o, f[DESCALE_DO]};
    hlo_value weights = exponentials(builder, scores_of(&a, q, k), s.statistics);
    hlo_value overlap =
        hlo_emit_sum_over(builder, hlo_emit_with(builder, HLO_OP_MULTIPLY, s.o, s.d_o), HLO_LIST(FEATURE));
    overlap = times(&a, times(&a, overlap, f[DESCALE_O]), f[DESCALE_DO]);

    hlo_value d_scores = hlo_emit_with(builder, HLO_OP_SUBTRACT, product(&a, HLO_A_BT, d_o, v), overlap);
    d_scores = hlo_emit_with(builder, HLO_OP_MULTIPLY, d_scores, weights);

    hlo_value d_product = hlo_emit_scaled(builder, d_scores, hlo_field_real(a.config, "fmha_scale"));
    factor d_p = narrowed(&a, d_product, f[SCALE_DP], f[DESCALE_DP], s.d_o);
    hlo_value d_q = product(&a, HLO_A_B, d_p, k);
    answer_packed(&a, times(&a, d_q, f[SCALE_DQ]), QUERIES);
    hlo_value d_k = sum_heads(&a, product(&a, HLO_AT_B, d_p, q));
    answer_packed(&a, times(&a, d_k, f[SCALE_DK]), KEYS);
    hlo_value d_v = sum_heads(&a, product(&a, HLO_AT_B, narrowed(&a, weights, f[SCALE_S], f[DESCALE_S], a.v), d_o));
    answer_packed(&a, times(&a, d_v, f[SCALE_DV]), KEYS);

    const hlo_value measured[] = {d_q, d_k, d_v, d_product};
    for (size_t i = 0; a.is_f8 && i < HLO_COUNT(measured); i++)
        answer_amax(&a, measured[i]);
    if (a.bias && hlo_results_left(call) > 0)
        hlo_answer_converted(call, sum_to_bias(&a, d_scores));
}
