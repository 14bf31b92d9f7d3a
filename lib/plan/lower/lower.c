#include "plan/lower/lower.h"

#include "plan/calls/calls.h"
#include "plan/passes.h"

static hlo_lowering *const lowerings[HLO_OP_LIMIT] = {
    [HLO_OP_CONSTANT] = hlo_lower_constant,
    [HLO_OP_BROADCAST] = hlo_lower_broadcast,
    [HLO_OP_CONVERT] = hlo_lower_convert,
    [HLO_OP_BITCAST] = hlo_lower_bitcast,
    [HLO_OP_DOT_GENERAL] = hlo_lower_contraction,
    [HLO_OP_CONVOLUTION] = hlo_lower_contraction,
    [HLO_OP_RAGGED_DOT] = hlo_lower_contraction,
    [HLO_OP_SCALED_DOT] = hlo_lower_scaled_dot,
    [HLO_OP_BATCH_NORM_INFERENCE] = hlo_lower_batch_norm_inference,
    [HLO_OP_BATCH_NORM_TRAINING] = hlo_lower_batch_norm_training,
    [HLO_OP_BATCH_NORM_GRAD] = hlo_lower_batch_norm_grad,
    [HLO_OP_SCAN] = hlo_lower_scan,
    [HLO_OP_ALL_REDUCE] = hlo_lower_collective_fold,
    [HLO_OP_REDUCE_SCATTER] = hlo_lower_collective_fold,
    [HLO_OP_COLLECTIVE_REDUCE] = hlo_lower_collective_fold,
    [HLO_OP_RUN_PARALLEL] = hlo_lower_run_parallel,
    [HLO_OP_REDUCE] = hlo_lower_fold,
    [HLO_OP_REDUCE_WINDOW] = hlo_lower_fold,
    [HLO_OP_SCATTER] = hlo_lower_fold,
    [HLO_OP_SELECT_AND_SCATTER] = hlo_lower_fold,
    [HLO_OP_CUSTOM_CALL] = hlo_lower_custom_call,
};

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
    hlo_lowering *lowering = lowerings[hlo_opcode_of(op)];

    return lowering && lowering(copier, op);
}

hlo_status hlo_lower(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy, hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = rewrite};

    (void)options;
    return hlo_copy_module(module, &pass, NULL, copy, diag);
}
