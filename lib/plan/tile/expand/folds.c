/* Brings a reduce to a form that fills vectors: a fold in the type of a micro-kernel's lanes, or elementwise ops. */
#include "plan/tile/expand/reducer.h"

/* The input as [outer, length, inner], of which the middle is folded. */
typedef struct {
    int64_t outer, length, inner;
    bool is_in_order; /* no kept dimension lies between two folded ones, so this is just a reshape */
} three_dims;

static three_dims three_dims_of(const hlo_node *op)
{
    hlo_shape input = hlo_operand_shape(op, 0);
    three_dims dims = {1, 1, 1, true};

    for (int d = 0; d < input.rank; d++) {
        if (hlo_list_has(hlo_attr_list(op, THE_DIMENSIONS), d)) {
            dims.is_in_order &= dims.inner == 1 || input.dims[d] == 1;
            dims.length *= input.dims[d];
        } else if (dims.length == 1) {
            dims.outer *= input.dims[d];
        } else {
            dims.inner *= input.dims[d];
        }
    }
    return dims;
}

static hlo_terms in_three_dims(const hlo_reducer *reducer, three_dims dims)
{
    hlo_builder *builder = reducer->copier->to;
    hlo_list folded = hlo_attr_list(reducer->op, THE_DIMENSIONS);
    int rank = hlo_operand_shape(reducer->op, 0).rank;
    int64_t order[HLO_MAX_RANK];
    hlo_list kept = hlo_other_dims(rank, folded, HLO_NO_LIST, order + folded.count);
    hlo_terms x = reducer->inputs;

    hlo_other_dims(rank, kept, HLO_NO_LIST, order);
    for (int i = 0; i < x.count; i++) {
        if (dims.is_in_order)
            x.at[i] = hlo_emit_reshaped(builder, x.at[i], HLO_LIST(dims.outer, dims.length, dims.inner));
        else
            x.at[i] = hlo_emit_reshaped(builder, hlo_emit_transpose(builder, x.at[i], order),
                                        HLO_LIST(1, dims.length, dims.outer * dims.inner));
    }
    return x;
}

/* So short a fold is better done by elementwise ops on slices, which fuse with what comes after them too. */
static bool is_short(three_dims dims)
{
    enum { SHORT_ROW = 7, SHORT_COLUMN = 16 };

    return dims.is_in_order && dims.length <= (dims.inner > 1 ? SHORT_COLUMN : SHORT_ROW);
}

/* The divisor of `length` from `wanted` up to twice that, or else `wanted` itself. */
static int64_t divisor_near(int64_t length, int64_t wanted)
{
    for (int64_t divisor = wanted; divisor < 2 * wanted; divisor++)
        if (length % divisor == 0)
            return divisor;
    return wanted;
}

/* Keeps `parts` totals for each result at first. They lie side by side if the input's rows are too narrow for vectors.
 * Otherwise each is that of one stretch, so that threads can share them. */
static hlo_terms in_two_stages(const hlo_reducer *reducer, three_dims dims, int64_t parts)
{
    hlo_builder *builder = reducer->copier->to;
    hlo_value x = in_three_dims(reducer, dims).at[0];
    hlo_value identity = hlo_emit_identity(builder, reducer->combiner, hlo_dtype_of(builder, x));
    int64_t share = dims.length / parts;
    hlo_value whole = hlo_emit_slice(builder, x, 1, 0, share * parts);

    if (dims.inner > 1)
        whole = hlo_emit_fold(builder, reducer->combiner,
                              hlo_emit_reshaped(builder, whole, HLO_LIST(dims.outer, share, parts, dims.inner)),
                              identity, HLO_LIST(1));
    else
        whole = hlo_emit_fold(builder, reducer->combiner,
                              hlo_emit_reshaped(builder, whole, HLO_LIST(dims.outer, parts, share, 1)), identity,
                              HLO_LIST(2));
    whole = hlo_emit_fold(builder, reducer->combiner, whole, reducer->inits.at[0], HLO_LIST(1));
    if (share * parts == dims.length)
        return (hlo_terms){1, {whole}};

    hlo_value rest = hlo_emit_fold(builder, reducer->combiner,
                                   hlo_emit_slice(builder, x, 1, share * parts, dims.length), identity, HLO_LIST(1));
    return (hlo_terms){1, {hlo_emit_binary(builder, reducer->combiner, whole, rest)}};
}

/* 1 if one stage is best. */
static int64_t parts_for(const hlo_copier *copier, three_dims dims)
{
    enum { NARROW_ROW = 32, WIDENED_ROW = 256, LONG_COLUMN = 2048, FEW_ROWS = 4, LONG_ROW = 1 << 19, STRETCHES = 16 };

    if (!dims.is_in_order || hlo_is_for_microcontroller(copier))
        return 1;
    if (dims.inner == 1)
        return dims.outer < FEW_ROWS && dims.length >= LONG_ROW ? divisor_near(dims.length, STRETCHES) : 1;
    return dims.inner < NARROW_ROW && dims.length >= LONG_COLUMN ? divisor_near(dims.length, WIDENED_ROW / dims.inner)
                                                                 : 1;
}

/* Whether the last dimension is folded but short, with kept ones between it and a long fold, as in a group norm.
 * Folding it last leaves whole rows for the long fold. */
static bool ends_with_short_fold(const hlo_node *op, three_dims dims)
{
    enum { SHORT_ROW = 16, LONG_FOLD = 16 };
    hlo_shape input = hlo_operand_shape(op, 0);
    int last = input.rank - 1;

    return !dims.is_in_order && hlo_list_has(hlo_attr_list(op, THE_DIMENSIONS), last) && input.dims[last] > 1 &&
           input.dims[last] < SHORT_ROW && !hlo_list_has(hlo_attr_list(op, THE_DIMENSIONS), last - 1) &&
           dims.length / input.dims[last] >= LONG_FOLD;
}

static hlo_terms with_last_dimension_last(const hlo_reducer *reducer)
{
    hlo_builder *builder = reducer->copier->to;
    hlo_value x = reducer->inputs.at[0];
    int rank = hlo_operand_shape(reducer->op, 0).rank;
    int64_t kept_room[HLO_MAX_RANK], room[HLO_MAX_RANK];
    hlo_list kept = hlo_other_dims(rank, hlo_attr_list(reducer->op, THE_DIMENSIONS), HLO_NO_LIST, kept_room);

    x = hlo_emit_fold(builder, reducer->combiner, x,
                      hlo_emit_identity(builder, reducer->combiner, hlo_dtype_of(builder, x)),
                      hlo_other_dims(rank - 1, kept, HLO_NO_LIST, room));
    return (hlo_terms){1, {hlo_emit_fold(builder, reducer->combiner, x, reducer->inits.at[0], HLO_LIST(kept.count))}};
}

bool hlo_expand_reduce(hlo_copier *copier, const hlo_node *op)
{
    three_dims dims = three_dims_of(op);
    hlo_reducer reducer;

    if (hlo_expand_sum_by_parts(copier, op) || hlo_expand_argmax(copier, op))
        return true;
    if (!hlo_find_reducer(&reducer, copier, op))
        return false;
    if (reducer.combiner == HLO_OP_NONE || is_short(dims)) {
        hlo_terms x = in_three_dims(&reducer, dims);
        hlo_terms inits = hlo_inits_like(&reducer, hlo_every_term(&reducer, x, 1, 0, 1, 1));
        return hlo_map_to_terms(&reducer, hlo_fold_terms(&reducer, inits, x, 1));
    }
    if (parts_for(copier, dims) > 1)
        return hlo_map_to_terms(&reducer, in_two_stages(&reducer, dims, parts_for(copier, dims)));
    if (ends_with_short_fold(op, dims))
        return hlo_map_to_terms(&reducer, with_last_dimension_last(&reducer));
    if (reducer.inputs.at[0] == hlo_mapped(copier, op, 0))
        return false;

    hlo_value totals = hlo_emit_fold(copier->to, reducer.combiner, reducer.inputs.at[0], reducer.inits.at[0],
                                     hlo_attr_list(op, THE_DIMENSIONS));
    return hlo_map_to_terms(&reducer, (hlo_terms){1, {totals}});
}
