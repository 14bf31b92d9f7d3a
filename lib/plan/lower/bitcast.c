/* A bitcast, as the ops of its route. */
#include "op/layouts.h"
#include "plan/lower/lower.h"

hlo_value hlo_emit_unspecified(hlo_builder *builder, hlo_shape shape)
{
    return hlo_build(builder, HLO_OP_UNSPECIFIED, NULL, 0, &HLO_RESULTS(hlo_shape_type(builder, shape)), 1);
}

static hlo_value pad_to(hlo_builder *builder, hlo_value x, const hlo_move *before, hlo_shape shape)
{
    static const int64_t zeros[HLO_MAX_RANK];
    hlo_value padding = hlo_emit_unspecified(builder, hlo_shape_of(shape.dtype, 0, NULL));
    int64_t added[HLO_MAX_RANK];

    for (int d = 0; d < shape.rank; d++)
        added[d] = shape.dims[d] - before->dims.at[d];
    return hlo_build(builder, HLO_OP_PAD, HLO_VALUES(x, padding),
                     HLO_ATTRS(hlo_list_attr("edge_padding_low", (hlo_list){zeros, shape.rank}),
                               hlo_list_attr("edge_padding_high", (hlo_list){added, shape.rank}),
                               hlo_list_attr("interior_padding", (hlo_list){zeros, shape.rank})));
}

static hlo_value emit_move(hlo_builder *builder, hlo_value x, const hlo_move *before, const hlo_move *move)
{
    hlo_shape shape = hlo_move_shape(move);
    int64_t permutation[HLO_MAX_RANK];

    switch (move->op) {
    case HLO_OP_PAD: return pad_to(builder, x, before, shape);
    case HLO_OP_SLICE:
        for (int d = 0; d < shape.rank; d++)
            x = hlo_emit_slice(builder, x, d, 0, shape.dims[d]);
        return x;
    case HLO_OP_TRANSPOSE:
        for (int d = 0; d < shape.rank; d++)
            permutation[d] = move->permutation[d];
        return hlo_emit_transpose(builder, x, permutation);
    default: return hlo_build(builder, move->op, &x, 1, &HLO_RESULTS(hlo_shape_type(builder, shape)), 1);
    }
}

hlo_value hlo_emit_bitcast(hlo_copier *copier, hlo_value x, hlo_list layout, hlo_shape to, hlo_list to_layout)
{
    hlo_shape from = hlo_shape_of_value(copier->to, x);
    hlo_route route;

    if (!hlo_dtype_is(from.dtype, HLO_KIND_ANY) || !hlo_dtype_is(to.dtype, HLO_KIND_ANY))
        hlo_refuse(copier, HLO_INVALID, "only an array has a layout");
    if (!hlo_builder_ok(copier->to, true))
        return 0;
    hlo_plan_bitcast(&route, from, layout, to, to_layout);
    if (route.fault)
        hlo_refuse(copier, HLO_INVALID, "%s cannot be read as %s: %s", hlo_shape_text(from).text,
                   hlo_shape_text(to).text, route.fault);
    for (int i = 1; i < route.count; i++)
        x = emit_move(copier->to, x, &route.at[i - 1], &route.at[i]);
    return x;
}

bool hlo_lower_bitcast(hlo_copier *copier, const hlo_node *op)
{
    return hlo_map_results(copier, op,
                           hlo_emit_bitcast(copier, hlo_mapped(copier, op, 0),
                                            hlo_attr_list(op, BITCAST_OPERAND_LAYOUT), hlo_result_shape(op, 0),
                                            hlo_attr_list(op, BITCAST_RESULT_LAYOUT)));
}
