/* Short ways to add the ops that expansions are made of. */
#include <math.h>

#include "plan/tile/expand/expand.h"
#include "tensor/convert.h"

int hlo_axes_needed(int rank, const int64_t *dims)
{
    int count = 0;

    for (int d = 0; d < rank; d++)
        count += dims[d] != 1;
    return count;
}

/* With room for one more. */
static size_t view_attrs(hlo_attr attrs[6], const hlo_strided *view, const hlo_shift *shift, const int64_t *drops)
{
    size_t count = 0;

    attrs[count++] = (hlo_attr){"offset", HLO_ATTR_INTS, 1, &view->offset};
    attrs[count++] = hlo_list_attr("strides", (hlo_list){view->strides, view->rank});
    attrs[count++] = (hlo_attr){"last_index", HLO_ATTR_INTS, 1, &shift->last};
    attrs[count++] = (hlo_attr){"index_stride", HLO_ATTR_INTS, 1, &shift->stride};
    attrs[count++] = (hlo_attr){"drops", HLO_ATTR_INTS, 1, drops};
    return count;
}

hlo_value hlo_emit_take(hlo_builder *builder, hlo_value x, const hlo_strided *view, hlo_shift shift)
{
    hlo_type type = hlo_tensor_type(builder, hlo_dtype_of(builder, x), view->rank, view->dims);
    hlo_value operands[] = {x, shift.indices};
    int64_t drops = false;
    hlo_attr attrs[6];
    size_t count = view_attrs(attrs, view, &shift, &drops);

    attrs[count++] = (hlo_attr){NULL, HLO_ATTR_RESULTS, 1, &type};
    return hlo_build(builder, HLO_OP_TILE_TAKE, operands, shift.indices ? 2 : 1, attrs, count);
}

static hlo_function emit_combiner(hlo_builder *builder, hlo_opcode combiner, hlo_dtype dtype)
{
    hlo_type scalar = hlo_tensor_type(builder, dtype, 0, NULL);

    hlo_begin_function(builder, NULL);

    hlo_value a = hlo_parameter(builder, scalar, NULL), b = hlo_parameter(builder, scalar, NULL);
    hlo_value combined = hlo_emit_binary(builder, combiner, a, b);
    return hlo_end_function(builder, &combined, 1);
}

hlo_value hlo_emit_put(hlo_builder *builder, hlo_value x, hlo_value updates, const hlo_strided *view, hlo_shift shift,
                       hlo_opcode combiner)
{
    hlo_function region = combiner == HLO_OP_NONE ? 0 : emit_combiner(builder, combiner, hlo_dtype_of(builder, x));
    hlo_value operands[] = {x, hlo_emit_reshape(builder, updates, view->rank, view->dims), shift.indices};
    int64_t drops = shift.drops;
    hlo_attr attrs[6];
    size_t count = view_attrs(attrs, view, &shift, &drops);

    if (region)
        attrs[count++] = (hlo_attr){NULL, HLO_ATTR_REGIONS, 1, &region};
    return hlo_build(builder, HLO_OP_TILE_PUT, operands, shift.indices ? 3 : 2, attrs, count);
}

hlo_value hlo_emit_fold(hlo_builder *builder, hlo_opcode combiner, hlo_value x, hlo_value init, hlo_list dimensions)
{
    if (combiner == HLO_OP_ADD)
        return hlo_build(builder, HLO_OP_SUM, HLO_VALUES(x, init), HLO_ATTRS(hlo_list_attr("dimensions", dimensions)));

    hlo_function region = emit_combiner(builder, combiner, hlo_dtype_of(builder, x));
    return hlo_build(builder, HLO_OP_REDUCE, HLO_VALUES(x, init),
                     HLO_ATTRS(hlo_list_attr("dimensions", dimensions), HLO_REGIONS(region)));
}

hlo_value hlo_emit_identity(hlo_builder *builder, hlo_opcode combiner, hlo_dtype dtype)
{
    bool is_float = hlo_dtype_is(dtype, HLO_KIND_FLOAT);

    switch (combiner) {
    case HLO_OP_MULTIPLY: return hlo_emit_int(builder, dtype, 1);
    case HLO_OP_AND: return hlo_emit_int(builder, dtype, -1);
    case HLO_OP_MAXIMUM:
        return is_float ? hlo_emit_real(builder, dtype, -INFINITY) : hlo_emit_int(builder, dtype, hlo_int_min(dtype));
    case HLO_OP_MINIMUM:
        return is_float ? hlo_emit_real(builder, dtype, INFINITY)
                        : hlo_emit_int(builder, dtype, (int64_t)hlo_int_max(dtype));
    default: return hlo_emit_real(builder, dtype, -0.0);
    }
}

hlo_value hlo_emit_concatenate(hlo_builder *builder, const hlo_value *pieces, size_t count, int64_t dimension)
{
    return count == 1 ? pieces[0]
                      : hlo_build(builder, HLO_OP_CONCATENATE, pieces, count, &HLO_INTS("dimension", dimension), 1);
}

hlo_value hlo_emit_every(hlo_builder *builder, hlo_value x, int dimension, int64_t start, int64_t count, int64_t stride)
{
    hlo_shape shape = hlo_shape_of_value(builder, x);
    int64_t starts[HLO_MAX_RANK], limits[HLO_MAX_RANK], strides[HLO_MAX_RANK];

    if (stride == 1 || count == 1)
        return hlo_emit_slice(builder, x, dimension, start, start + count);
    for (int d = 0; d < shape.rank; d++) {
        starts[d] = d == dimension ? start : 0;
        limits[d] = d == dimension ? start + (count - 1) * stride + 1 : shape.dims[d];
        strides[d] = d == dimension ? stride : 1;
    }

    hlo_attr attrs[] = {hlo_list_attr("start_indices", (hlo_list){starts, shape.rank}),
                        hlo_list_attr("limit_indices", (hlo_list){limits, shape.rank}),
                        hlo_list_attr("strides", (hlo_list){strides, shape.rank})};
    return hlo_build(builder, HLO_OP_SLICE, &x, 1, attrs, HLO_COUNT(attrs));
}

hlo_value hlo_emit_reinterpreted(hlo_builder *builder, hlo_value x, hlo_dtype dtype)
{
    hlo_shape shape = hlo_shape_of_value(builder, x);

    if (shape.dtype == dtype)
        return x;
    return hlo_build(builder, HLO_OP_BITCAST_CONVERT, &x, 1,
                     &HLO_RESULTS(hlo_shape_type(builder, hlo_retyped(shape, dtype))), 1);
}

hlo_value hlo_emit_with_int(hlo_builder *builder, hlo_opcode op, hlo_value x, int64_t y)
{
    hlo_shape shape = hlo_shape_of_value(builder, x);

    return hlo_emit_binary(builder, op, x,
                           hlo_emit_broadcast(builder, hlo_emit_int(builder, shape.dtype, y), shape, HLO_NO_LIST));
}
