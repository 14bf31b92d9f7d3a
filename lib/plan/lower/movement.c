/* Lowers ops that only move or reinterpret elements. */
#include "plan/lower/lower.h"

/* A splat is stored as one element. */
bool hlo_lower_constant(hlo_copier *copier, const hlo_node *op)
{
    hlo_shape shape = hlo_result_shape(op, 0);
    hlo_blob blob = hlo_constant_blob(copier->from, op);

    if (!hlo_attr_int(op, CONSTANT_SPLAT))
        return false;

    hlo_value scalar =
        hlo_constant_in_place(copier->to, hlo_tensor_type(copier->to, shape.dtype, 0, NULL), blob.data, blob.size);
    return hlo_map_results(copier, op, hlo_emit_broadcast(copier->to, scalar, shape, HLO_NO_LIST));
}

/* One that only adds dimensions of size 1 becomes a reshape, which copies nothing. */
bool hlo_lower_broadcast(hlo_copier *copier, const hlo_node *op)
{
    return hlo_map_results(copier, op,
                           hlo_emit_broadcast(copier->to, hlo_mapped(copier, op, 0), hlo_result_shape(op, 0),
                                              hlo_attr_list(op, BROADCAST_DIMENSIONS)));
}

bool hlo_lower_convert(hlo_copier *copier, const hlo_node *op)
{
    return hlo_map_results(copier, op,
                           hlo_emit_convert(copier->to, hlo_mapped(copier, op, 0), hlo_result_shape(op, 0).dtype));
}

/* The dimensions from the one that is slowest in memory to the fastest. No layout means row-major. */
static void major_to_minor(hlo_list layout, int rank, int64_t *order)
{
    for (int d = 0; d < rank; d++)
        order[d] = hlo_list_or(layout, rank - 1 - d, d);
}

static hlo_value reinterpret(hlo_builder *builder, hlo_value x, hlo_dtype to)
{
    hlo_shape shape = hlo_shape_of_value(builder, x);

    if (shape.dtype == to || shape.dtype == HLO_NO_DTYPE)
        return x;

    int64_t from_bits = hlo_dtypes[shape.dtype].bits, to_bits = hlo_dtypes[to].bits;
    int64_t pieces = hlo_max(from_bits, to_bits) / hlo_min(from_bits, to_bits);
    int64_t dims[] = {from_bits < to_bits ? shape.count / pieces : shape.count, pieces};
    hlo_type type = hlo_tensor_type(builder, to, from_bits > to_bits ? 2 : 1, dims);
    x = hlo_emit_reshape(builder, x, from_bits < to_bits ? 2 : 1, dims);
    return hlo_build(builder, HLO_OP_BITCAST_CONVERT, &x, 1, &HLO_RESULTS(type), 1);
}

/* Puts the operand's elements in memory order, reads them as the result's memory, and puts those in logical order. */
bool hlo_lower_bitcast(hlo_copier *copier, const hlo_node *op)
{
    hlo_shape result = hlo_result_shape(op, 0);
    int64_t order[HLO_MAX_RANK], inverse[HLO_MAX_RANK], dims[HLO_MAX_RANK];

    major_to_minor(hlo_attr_list(op, BITCAST_OPERAND_LAYOUT), hlo_operand_shape(op, 0).rank, order);
    hlo_value memory =
        reinterpret(copier->to, hlo_emit_transpose(copier->to, hlo_mapped(copier, op, 0), order), result.dtype);

    major_to_minor(hlo_attr_list(op, BITCAST_RESULT_LAYOUT), result.rank, order);
    for (int d = 0; d < result.rank; d++) {
        dims[d] = result.dims[order[d]];
        inverse[order[d]] = d;
    }
    return hlo_map_results(
        copier, op, hlo_emit_transpose(copier->to, hlo_emit_reshape(copier->to, memory, result.rank, dims), inverse));
}
