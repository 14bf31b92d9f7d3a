#include "plan/tile/expand/reducer.h"

/* In lanes, a pred is 0 or 1, and must stay so. */
static hlo_opcode combiner_in_lanes(hlo_opcode combiner, hlo_dtype dtype)
{
    if (dtype == HLO_PRED && (combiner == HLO_OP_ADD || combiner == HLO_OP_MAXIMUM))
        return HLO_OP_OR;
    if (dtype == HLO_PRED && (combiner == HLO_OP_MULTIPLY || combiner == HLO_OP_MINIMUM))
        return HLO_OP_AND;
    return combiner;
}

bool hlo_find_reducer(hlo_reducer *reducer, hlo_copier *copier, const hlo_node *op)
{
    int count = hlo_result_count(op);
    hlo_dtype dtype = hlo_result_shape(op, 0).dtype, lanes = hlo_lane_dtype(dtype);
    hlo_opcode combiner = combiner_in_lanes(hlo_combiner_of(copier->from, op), dtype);

    if (hlo_folding_step(combiner, lanes) == HLO_NO_STEP) {
        combiner = HLO_OP_NONE;
        if (count > HLO_MOST_FOLDED_TOGETHER || hlo_region_count(op) == 0 ||
            !hlo_is_elementwise_region(copier, hlo_region_id(op, 0)))
            return false;
    }
    *reducer = (hlo_reducer){copier, op, combiner, {count, {0}}, {count, {0}}};
    for (int i = 0; i < count; i++) {
        hlo_dtype wanted = combiner == HLO_OP_NONE ? hlo_result_shape(op, i).dtype : lanes;
        reducer->inputs.at[i] = hlo_emit_convert(copier->to, hlo_mapped(copier, op, i), wanted);
        reducer->inits.at[i] = hlo_emit_convert(copier->to, hlo_mapped(copier, op, count + i), wanted);
    }
    return true;
}

bool hlo_map_to_terms(const hlo_reducer *reducer, hlo_terms results)
{
    hlo_builder *builder = reducer->copier->to;

    for (int i = 0; i < results.count; i++) {
        hlo_shape result = hlo_result_shape(reducer->op, i);
        reducer->copier->values[hlo_result_value(reducer->op, i)] =
            hlo_emit_reshape(builder, hlo_emit_convert(builder, results.at[i], result.dtype), result.rank, result.dims);
    }
    return true;
}

static hlo_value sum_of_part(hlo_copier *copier, const hlo_node *op, hlo_opcode part)
{
    hlo_shape result = hlo_result_shape(op, 0);
    hlo_type type = hlo_shape_type(copier->to, hlo_retyped(result, hlo_real_dtype(result.dtype)));
    hlo_value operands[2];
    hlo_draft draft = hlo_draft_with(op, operands, &type);

    for (int i = 0; i < 2; i++)
        operands[i] = hlo_emit_unary(copier->to, part, hlo_mapped(copier, op, i));
    return hlo_draft_of(copier, op, &draft) ? hlo_add_instr(copier->to, &draft) : 0;
}

bool hlo_expand_sum_by_parts(hlo_copier *copier, const hlo_node *op)
{
    if (hlo_region_count(op) > 0 || !hlo_dtype_is(hlo_result_shape(op, 0).dtype, HLO_KIND_COMPLEX))
        return false;

    hlo_value real = sum_of_part(copier, op, HLO_OP_REAL);
    return hlo_map_results(copier, op,
                           hlo_emit_binary(copier->to, HLO_OP_COMPLEX, real, sum_of_part(copier, op, HLO_OP_IMAG)));
}

hlo_terms hlo_every_term(const hlo_reducer *reducer, hlo_terms x, int dimension, int64_t start, int64_t count,
                         int64_t stride)
{
    for (int i = 0; i < x.count; i++)
        x.at[i] = hlo_emit_every(reducer->copier->to, x.at[i], dimension, start, count, stride);
    return x;
}

hlo_terms hlo_inits_like(const hlo_reducer *reducer, hlo_terms like)
{
    hlo_builder *builder = reducer->copier->to;

    for (int i = 0; i < like.count; i++)
        like.at[i] =
            hlo_emit_broadcast(builder, reducer->inits.at[i], hlo_shape_of_value(builder, like.at[i]), HLO_NO_LIST);
    return like;
}

hlo_terms hlo_combine_terms(const hlo_reducer *reducer, hlo_terms earlier, hlo_terms later)
{
    hlo_copier *copier = reducer->copier;
    hlo_shape shape = hlo_shape_of_value(copier->to, later.at[0]);
    hlo_value arguments[2 * HLO_MOST_FOLDED_TOGETHER];

    if (earlier.count == 0)
        return later;
    if (reducer->combiner != HLO_OP_NONE)
        return (hlo_terms){1, {hlo_emit_binary(copier->to, reducer->combiner, earlier.at[0], later.at[0])}};
    for (int i = 0; i < later.count; i++) {
        arguments[i] = earlier.at[i];
        arguments[later.count + i] = later.at[i];
    }
    hlo_emit_region(copier, hlo_region_id(reducer->op, 0), arguments, shape);
    for (int i = 0; i < later.count; i++)
        later.at[i] =
            hlo_tensor_for(copier, hlo_region_id(reducer->op, 0), hlo_region_result(reducer->op, 0, i), shape);
    return later;
}

/* Folds `length` neighbours from left to right, for each of `count` groups that follow each other from `start` on. */
static hlo_terms fold_groups(const hlo_reducer *reducer, hlo_terms earlier, hlo_terms x, int dimension, int64_t start,
                             int64_t count, int64_t length)
{
    for (int64_t i = 0; i < length; i++)
        earlier = hlo_combine_terms(reducer, earlier, hlo_every_term(reducer, x, dimension, start + i, count, length));
    return earlier;
}

static hlo_terms fold_by_kernel(const hlo_reducer *reducer, hlo_terms x, int dimension)
{
    hlo_builder *builder = reducer->copier->to;
    hlo_value identity = hlo_emit_identity(builder, reducer->combiner, hlo_dtype_of(builder, x.at[0]));
    hlo_strided result;

    hlo_dense_strided(hlo_shape_of_value(builder, x.at[0]), &result);
    result.dims[dimension] = 1;
    x.at[0] =
        hlo_emit_reshape(builder, hlo_emit_fold(builder, reducer->combiner, x.at[0], identity, HLO_LIST(dimension)),
                         result.rank, result.dims);
    return x;
}

hlo_terms hlo_fold_terms(const hlo_reducer *reducer, hlo_terms earlier, hlo_terms x, int dimension)
{
    enum { SHORT_DIMENSION = 32, GROUP = 4 };
    const hlo_terms nothing = {0};
    int64_t length = hlo_dim(reducer->copier->to, x.at[0], dimension);

    if (length <= SHORT_DIMENSION)
        return fold_groups(reducer, earlier, x, dimension, 0, 1, length);
    if (reducer->combiner != HLO_OP_NONE)
        return hlo_combine_terms(reducer, earlier, fold_by_kernel(reducer, x, dimension));

    /* Each round leaves one term for each whole group. What it has left over comes before what earlier rounds left. */
    hlo_terms left_over = nothing;
    for (; length >= GROUP; length /= GROUP) {
        hlo_terms rest = fold_groups(reducer, nothing, x, dimension, length - length % GROUP, 1, length % GROUP);
        left_over = left_over.count > 0 ? hlo_combine_terms(reducer, rest, left_over) : rest;
        x = fold_groups(reducer, nothing, x, dimension, 0, length / GROUP, GROUP);
    }
    earlier = fold_groups(reducer, earlier, x, dimension, 0, 1, length);
    return left_over.count > 0 ? hlo_combine_terms(reducer, earlier, left_over) : earlier;
}
