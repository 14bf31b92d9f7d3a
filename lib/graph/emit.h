/* Short ways to add common ops, for code that writes one op in terms of others. After an error each gives 0. */
#ifndef HLO_GRAPH_EMIT_H
#define HLO_GRAPH_EMIT_H

#include "graph/types.h"

static inline hlo_attr hlo_list_attr(const char *name, hlo_list list)
{
    return (hlo_attr){name, HLO_ATTR_INTS, (size_t)list.count, list.at};
}

/* The scalar of `dtype` that is nearest to `value`. */
hlo_value hlo_emit_real(hlo_builder *builder, hlo_dtype dtype, double value);
hlo_value hlo_emit_int(hlo_builder *builder, hlo_dtype dtype, int64_t value);
/* A tensor of `shape` whose elements are all that scalar. */
hlo_value hlo_emit_filled(hlo_builder *builder, hlo_shape shape, double value);

hlo_value hlo_emit_unary(hlo_builder *builder, hlo_opcode op, hlo_value x);
hlo_value hlo_emit_binary(hlo_builder *builder, hlo_opcode op, hlo_value a, hlo_value b);
hlo_value hlo_emit_compare(hlo_builder *builder, int direction, hlo_value a, hlo_value b);
hlo_value hlo_emit_select(hlo_builder *builder, hlo_value pred, hlo_value on_true, hlo_value on_false);

/* Each of these gives `x` itself where the op would change nothing. */
hlo_value hlo_emit_convert(hlo_builder *builder, hlo_value x, hlo_dtype dtype);
hlo_value hlo_emit_reshape(hlo_builder *builder, hlo_value x, int rank, const int64_t *dims);
hlo_value hlo_emit_transpose(hlo_builder *builder, hlo_value x, const int64_t *permutation);
/* To the dimensions of `shape`; a scalar needs no `map`. */
hlo_value hlo_emit_broadcast(hlo_builder *builder, hlo_value x, hlo_shape shape, hlo_list map);
/* The indices from `start` up to `limit` along one dimension, and all of the others. */
hlo_value hlo_emit_slice(hlo_builder *builder, hlo_value x, int64_t dimension, int64_t start, int64_t limit);

/* With the dimensions of `shape`. */
hlo_value hlo_emit_iota(hlo_builder *builder, hlo_dtype dtype, hlo_shape shape, int64_t dimension);

/* Opens a function whose parameters have the types of the values in `like`. */
void hlo_begin_function_like(hlo_builder *builder, const hlo_value *like, size_t count, hlo_value *parameters);

/* A region that adds two scalars. */
hlo_function hlo_emit_adder(hlo_builder *builder, hlo_dtype dtype);

/* The op that a region applies to its two parameters, if that is all it does and their order makes no difference;
 * else HLO_OP_NONE. */
hlo_opcode hlo_commutative_op_of(const hlo_module *module, hlo_function region);

#endif
