/* Lowers ops that only move or convert elements. */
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
