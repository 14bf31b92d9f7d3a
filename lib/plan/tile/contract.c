/* The tile path's first pass. */
#include "plan/passes.h"
#include "plan/tile/tile.h"

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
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

hlo_status hlo_tile_contractions(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy,
                                 hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = rewrite};

    return hlo_copy_module(module, &pass, (void *)options, copy, diag);
}
