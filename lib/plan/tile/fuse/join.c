/* A concatenate that has nothing to compute needs no nests. One op copies its pieces, and writes the result in order.
 */
#include "plan/tile/fuse/fuser.h"

bool hlo_can_join(const hlo_fuser *fuser, const hlo_node *op)
{
    const hlo_fused_value *fused = &fuser->values[hlo_result_value(op, 0)];
    hlo_shape result = hlo_result_shape(op, 0);

    if (fused->kind != HLO_IS_CONCATENATE || fused->is_stored || fused->next_stored || fused->product ||
        fuser->block.stays_open || hlo_is_for_microcontroller(fuser->copier) || result.count <= hlo_small_nest(fuser))
        return false;
    for (int i = 0; i < hlo_operand_count(op); i++)
        if (hlo_operand_shape(op, i).count == 0 ||
            !fuser->values[hlo_unreshaped(fuser->module, hlo_operand_value(op, i))].is_stored)
            return false;
    /* Pieces that lie one after the other are single runs, which nests copy just as fast. */
    return hlo_dims_product(result, 0, (int)hlo_attr_int(op, THE_DIMENSION)) > 1;
}

void hlo_join(hlo_fuser *fuser, const hlo_node *op)
{
    hlo_copier *copier = fuser->copier;
    size_t count = (size_t)hlo_operand_count(op);
    hlo_value *pieces = hlo_copier_room(copier, count, sizeof *pieces);
    hlo_attr attrs[] = {HLO_INTS("dimension", hlo_attr_int(op, THE_DIMENSION)),
                        HLO_INTS("threads", hlo_threads_for(copier, hlo_result_shape(op, 0).count))};

    hlo_close_block(fuser);
    if (!hlo_builder_ok(copier->to, true))
        return;
    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_value stored = hlo_unreshaped(fuser->module, hlo_operand_value(op, i));
        hlo_shape shape = hlo_operand_shape(op, i);
        pieces[i] = hlo_emit_reshape(copier->to, copier->values[stored], shape.rank, shape.dims);
    }
    hlo_map_results(copier, op, hlo_build(copier->to, HLO_OP_TILE_JOIN, pieces, count, attrs, HLO_COUNT(attrs)));
    fuser->values[hlo_result_value(op, 0)].is_stored = true;
}
