/* StableHLO text: the shardings of a shard_map. Unless an annotation has their names, the axes of the mesh are
 * named by their positions. */
#include "format/print/mlir.h"

/* Takes the axes up to the next -1, or to the end, off the front of `*axes`. */
static void put_axes(printer *p, hlo_list *axes)
{
    hlo_put(p, "{");
    for (int i = 0; axes->count > 0; i++) {
        int64_t axis = *axes->at++;
        axes->count--;
        if (axis < 0)
            break;
        hlo_putf(p, "%s\"axis%" PRId64 "\"", i ? ", " : "", axis);
    }
    hlo_put(p, "}");
}

static void put_unreduced(printer *p, hlo_list *axes)
{
    if (axes->count > 0 && *axes->at < 0) {
        *axes = (hlo_list){axes->at + 1, axes->count - 1};
    } else if (axes->count > 0) {
        hlo_put(p, ", unreduced=");
        put_axes(p, axes);
    }
}

static void put_mesh(printer *p, const hlo_node *op)
{
    hlo_list sizes = hlo_attr_list(op, MANUAL_MESH), ids = hlo_attr_list(op, MANUAL_DEVICE_IDS);

    hlo_put(p, "mesh<[");
    for (int i = 0; i < sizes.count; i++)
        hlo_putf(p, "%s\"axis%d\"=%" PRId64, i ? ", " : "", i, sizes.at[i]);
    hlo_put(p, ids.count ? "], device_ids=[" : "");
    hlo_put_list(p, ids, ", ");
    hlo_put(p, "]>");
}

/* `attr` is MANUAL_IN or MANUAL_OUT. */
static void put_shardings(printer *p, const hlo_node *op, int attr)
{
    hlo_list axes = hlo_attr_list(op, attr);
    hlo_list unreduced = hlo_attr_list(op, attr == MANUAL_IN ? MANUAL_IN_SUMMED : MANUAL_OUT_SUMMED);
    int count = attr == MANUAL_IN ? hlo_operand_count(op) : hlo_result_count(op);

    hlo_putf(p, "%s = #sdy.sharding_per_value<[", hlo_ops[HLO_OP_MANUAL_COMPUTATION].attrs[attr].name);
    for (int i = 0; i < count; i++) {
        int rank = (attr == MANUAL_IN ? hlo_operand_shape(op, i) : hlo_result_shape(op, i)).rank;
        hlo_put(p, i ? ", <" : "<");
        put_mesh(p, op);
        hlo_put(p, ", [");
        for (int d = 0; d < rank; d++) {
            hlo_put(p, d ? ", " : "");
            put_axes(p, &axes);
        }
        hlo_put(p, "]");
        put_unreduced(p, &unreduced);
        hlo_put(p, ">");
    }
    hlo_put(p, "]>");
}

void hlo_mlir_put_manual_attrs(printer *p, const hlo_node *op)
{
    hlo_list manual = hlo_attr_list(op, MANUAL_AXES);

    if (hlo_result_count(op) > 0 && *result_annotation(p, op, 0, HLO_SDY_MANUAL)) {
        hlo_putf(p, " %s", result_annotation(p, op, 0, HLO_SDY_MANUAL));
        return;
    }
    hlo_put(p, " {");
    put_shardings(p, op, MANUAL_IN);
    hlo_put(p, ", manual_axes = #sdy<manual_axes");
    put_axes(p, &manual);
    hlo_put(p, ">, ");
    put_shardings(p, op, MANUAL_OUT);
    hlo_put(p, "}");
}
