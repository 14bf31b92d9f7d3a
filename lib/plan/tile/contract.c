/* The tile path's first pass. */
#include "plan/passes.h"
#include "plan/tile/tile.h"

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
    if (hlo_opcode_of(op) == HLO_OP_TRANSPOSE)
        return hlo_tile_transposed_dot(copier, op);
    if (hlo_operand_count(op) < 2 || hlo_result_count(op) == 0 || hlo_result_shape(op, 0).count == 0 ||
        hlo_operand_shape(op, 0).count == 0 || hlo_operand_shape(op, 1).count == 0)
        return false;
    switch (hlo_opcode_of(op)) {
    case HLO_OP_DOT_GENERAL: return hlo_tile_dot_general(copier, op);
    case HLO_OP_CONVOLUTION: return hlo_tile_convolution(copier, op);
    case HLO_OP_SUM:
    case HLO_OP_REDUCE: return hlo_tile_reduce(copier, op);
    case HLO_OP_WINDOW_SUM:
    case HLO_OP_REDUCE_WINDOW: return hlo_tile_reduce_window(copier, op);
    default: return false;
    }
}

static void count_uses(const hlo_graph *graph, hlo_span values, uint8_t *uses)
{
    for (size_t i = 0; i < values.count; i++)
        uses[hlo_span_id(graph, values, i)] += uses[hlo_span_id(graph, values, i)] < 2;
}

static hlo_function copy_entry(hlo_copier *copier)
{
    const hlo_store *store = &copier->from->store;
    hlo_tiling *tiling = copier->user;

    tiling->uses = hlo_copier_room(copier, store->values.count, sizeof *tiling->uses);
    if (!tiling->uses)
        return 0;
    for (size_t i = 1; i < store->instrs.count; i++)
        if (copier->live[i])
            count_uses(&store->graph, store->instrs.at[i].operands, tiling->uses);
    for (size_t f = 1; f < store->functions.count; f++)
        count_uses(&store->graph, store->functions.at[f].results, tiling->uses);
    return hlo_copy_function(copier, copier->from->entry);
}

hlo_status hlo_tile_contractions(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy,
                                 hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = rewrite, .copy_entry = copy_entry};
    hlo_tiling tiling = {options, NULL};

    return hlo_copy_module(module, &pass, &tiling, copy, diag);
}
