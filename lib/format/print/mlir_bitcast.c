/* StableHLO text: XLA's bitcast, as the ops of its route. */
#include "format/print/mlir.h"
#include "op/layouts.h"

static void put_array(printer *p, const char *before, const char *name, const int64_t *items, int count)
{
    hlo_putf(p, "%s%s = array<i64: ", before, name);
    hlo_put_list(p, (hlo_list){items, count}, ", ");
    hlo_put(p, ">");
}

static void put_move_attrs(printer *p, const hlo_move *before, const hlo_move *move)
{
    int64_t zeros[HLO_MAX_RANK], ones[HLO_MAX_RANK], added[HLO_MAX_RANK], permutation[HLO_MAX_RANK];
    int rank = move->dims.rank;

    if (move->op != HLO_OP_TRANSPOSE && move->op != HLO_OP_PAD && move->op != HLO_OP_SLICE)
        return;
    for (int d = 0; d < rank; d++) {
        zeros[d] = 0;
        ones[d] = 1;
        added[d] = move->dims.at[d] - before->dims.at[d];
        permutation[d] = move->permutation[d];
    }
    if (move->op == HLO_OP_TRANSPOSE) {
        put_array(p, " {", "permutation", permutation, rank);
    } else if (move->op == HLO_OP_PAD) {
        put_array(p, " {", "edge_padding_low", zeros, rank);
        put_array(p, ", ", "edge_padding_high", added, rank);
        put_array(p, ", ", "interior_padding", zeros, rank);
    } else {
        put_array(p, " {", "start_indices", zeros, rank);
        put_array(p, ", ", "limit_indices", move->dims.at, rank);
        put_array(p, ", ", "strides", ones, rank);
    }
    hlo_put(p, "}");
}

/* Any value will do for the padding. Gives its name. */
static const char *put_padding(printer *p, const hlo_node *op, hlo_shape scalar, int depth)
{
    static const double zero[2];
    const char *name = hlo_fresh_name(p, op_stem(op), ".padding");

    indent(p, depth);
    hlo_putf(p, "%%%s = \"stablehlo.constant\"() {value = dense<", name);
    hlo_put_elements(p, scalar, zero, HLO_PRINT_STABLEHLO);
    hlo_put(p, "> : ");
    hlo_mlir_put_tensor_type(p, scalar);
    hlo_put(p, "} : () -> ");
    hlo_mlir_put_tensor_type(p, scalar);
    hlo_put(p, "\n");
    return name;
}

/* Gives the name of its result. */
static const char *put_move(printer *p, const hlo_node *op, const char *operand, const hlo_move *move, int depth)
{
    const hlo_move *before = move - 1;
    hlo_shape scalar = hlo_shape_of(move->dtype, 0, NULL);
    const char *padding = move->op == HLO_OP_PAD ? put_padding(p, op, scalar, depth) : NULL;
    const char *name = hlo_fresh_name(p, op_stem(op), "");

    indent(p, depth);
    hlo_putf(p, "%%%s = \"%s\"(%%%s", name, hlo_ops[move->op].name, operand);
    if (padding)
        hlo_putf(p, ", %%%s", padding);
    hlo_put(p, ")");
    put_move_attrs(p, before, move);
    hlo_put(p, " : (");
    hlo_mlir_put_tensor_type(p, hlo_move_shape(before));
    if (padding) {
        hlo_put(p, ", ");
        hlo_mlir_put_tensor_type(p, scalar);
    }
    hlo_put(p, ") -> ");
    hlo_mlir_put_tensor_type(p, hlo_move_shape(move));
    hlo_put(p, "\n");
    return name;
}

void hlo_mlir_put_bitcast(printer *p, const hlo_node *op, int depth)
{
    const char *name = name_of(p, hlo_operand_value(op, 0));
    hlo_route route;

    hlo_route_of_bitcast(&route, op, hlo_result_shape(op, 0));
    for (int i = 1; i < route.count; i++)
        name = put_move(p, op, name, &route.at[i], depth);
    p->names[hlo_result_value(op, 0)] = name;
}
