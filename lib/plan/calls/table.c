/* Which rewrite each target has. */
#include <hlo/calls.h>

#include "plan/calls/calls.h"
#include "plan/shard/shard_map.h"

typedef struct {
    const char *target; /* a star stands for any text, and "gpu" at the start for "cu" or "hip" */
    hlo_call_rewrite *rewrite;
    bool has_workspace;
} table_row;

/* clang-format off */
static const table_row table[] = {
    /* Ops that StableHLO or HLO lacks */
    {"TopK",                                         hlo_rewrite_top_k,               false},
    {"__gpu$TopK",                                   hlo_rewrite_top_k,               true},
    {"mhlo.topk",                                    hlo_rewrite_top_k,               false},
    {"chlo.top_k",                                   hlo_rewrite_top_k,               false},
    {"ApproxTopK",                                   hlo_rewrite_approx_top_k,        false},
    {"PartialReduce",                                hlo_rewrite_approx_top_k,        false},
    {"mhlo.*",                                       hlo_rewrite_elementwise,         false},
    {"chlo.*",                                       hlo_rewrite_elementwise,         false},
    {"__op$quantize",                                hlo_rewrite_quantize,            false},
    {"__op$dequantize",                              hlo_rewrite_dequantize,          false},
    {"__op$block_scaled_dot",                        hlo_rewrite_block_scaled_dot,    false},

    /* Those about dynamic shapes and shard_maps, which earlier passes have taken out */
    {"shape_assertion",                              NULL,                            false},
    {"stablehlo.dynamic_reduce_window",              NULL,                            false},
    {"stablehlo.dynamic_rng_bit_generator",          NULL,                            false},
    {"stablehlo.dynamic_top_k",                      NULL,                            false},
    {"stablehlo.dynamic_approx_top_k",               NULL,                            false},
    {"PadToStatic",                                  NULL,                            false},
    {"SliceToDynamic",                               NULL,                            false},
    {"SPMDFullToShardShape",                         NULL,                            false},
    {"SPMDShardToFullShape",                         NULL,                            false},
    {HLO_SHARDY_ENTER,                               NULL,                            false},
    {HLO_SHARDY_LEAVE,                               NULL,                            false},

    /* Notes for the compiler */
    {"Sharding",                                     hlo_rewrite_marker,              false},
    {"ShardBarrierFrom",                             hlo_rewrite_marker,              false},
    {"ShardBarrierTo",                               hlo_rewrite_marker,              false},
    {"LayoutConstraint",                             hlo_rewrite_marker,              false},
    {"MoveToDevice",                                 hlo_rewrite_marker,              false},
    {"MoveToHost",                                   hlo_rewrite_marker,              false},
    {"PinToDevice",                                  hlo_rewrite_marker,              false},
    {"PinToDeviceSram",                              hlo_rewrite_marker,              false},
    {"annotate_device_placement",                    hlo_rewrite_marker,              false},
    {"xla.sdy.FuncResultSharding",                   hlo_rewrite_marker,              false},
    {"xla.sdy.ShardingGroup",                        hlo_rewrite_marker,              false},
    {"xla.sdy.PropagationBarrier",                   hlo_rewrite_marker,              false},
    {"AssumeGatherIndicesInBound",                   hlo_rewrite_marker,              false},
    {"GatherScatterIndicesBitpacked",                hlo_rewrite_marker,              false},
    {"Pin",                                          hlo_rewrite_marker,              false},
    {"Unpin",                                        hlo_rewrite_marker,              false},
    {"dce_sink",                                     hlo_rewrite_sink,                false},
    {"control_dep",                                  hlo_rewrite_sink,                false},
    {"HostExecute",                                  hlo_rewrite_host_computation,    false},
    {"NopReturnToken",                               hlo_rewrite_sink,                false},
    {"AllocateBuffer",                               hlo_rewrite_allocation,          false},
    {"CreateBuffer",                                 hlo_rewrite_allocation,          false},
    {"__nop",                                        hlo_rewrite_allocation,          false},

    /* The TPU's */
    {"X64SplitLow",                                  hlo_rewrite_word_of_pair,        false},
    {"X64SplitHigh",                                 hlo_rewrite_word_of_pair,        false},
    {"X64Combine",                                   hlo_rewrite_pair_of_words,       false},
    {"ConcatBitcast",                                hlo_rewrite_joined_slices,       false},
    {"LuDecomposition",                              hlo_rewrite_lu,                  false},
    {"Qr",                                           hlo_rewrite_qr,                  false},
    {"ProductOfElementaryHouseholderReflectors",     hlo_rewrite_householder_product, false},
    {"Eigh",                                         hlo_rewrite_eigh,                false},

    /* JAX's, for the CPU */
    {"lapack_*",                                     hlo_rewrite_solver,              false},
    {"tridiagonal_solve_perturbed_ffi",              hlo_rewrite_tridiagonal_solve,   false},
    {"cpu_lu_pivots_to_permutation",                 hlo_rewrite_pivots,              false},
    {"cpu_csr_sparse_dense_ffi",                     hlo_rewrite_cpu_sparse_product,  false},

    /* JAX's, for CUDA and ROCm */
    {"gpusolver_gesvd_ffi",                          hlo_rewrite_gpu_svd,             false},
    {"gpusolver_gesvdj_ffi",                         hlo_rewrite_gpu_svd,             false},
    {"gpusolver_gesvdp_ffi",                         hlo_rewrite_gpu_svd,             false},
    {"gpusolver_gesdd_ffi",                          hlo_rewrite_gpu_svd,             false},
    {"gpusolver_geev_ffi",                           hlo_rewrite_gpu_eig,             false},
    {"gpusolver_syevd",                              hlo_rewrite_opaque_eigh,         false},
    {"gpusolver_syevj",                              hlo_rewrite_opaque_eigh,         false},
    {"gpusolver_syrk_ffi",                           hlo_rewrite_rank_k_update,       false},
    {"gpusolver_csrlsvqr_ffi",                       hlo_rewrite_sparse_solve,        false},
    {"gpusolver_*",                                  hlo_rewrite_solver,              false},
    {"gpuhybrid_*",                                  hlo_rewrite_solver,              false},
    {"gpu_cholesky_update_ffi",                      hlo_rewrite_cholesky_update,     false},
    {"gpu_lu_pivots_to_permutation",                 hlo_rewrite_pivots,              false},
    {"gpu_tridiagonal_solve_perturbed",              hlo_rewrite_tridiagonal_solve,   false},
    {"gpusparse_gtsv2_ffi",                          hlo_rewrite_tridiagonal_solve,   false},
    {"gpusparse_csr_matvec_ffi",                     hlo_rewrite_sparse_product,      true},
    {"gpusparse_csr_matmat_ffi",                     hlo_rewrite_sparse_product,      true},
    {"gpusparse_coo_matvec_ffi",                     hlo_rewrite_sparse_product,      true},
    {"gpusparse_coo_matmat_ffi",                     hlo_rewrite_sparse_product,      true},
    {"gpusparse_csr_todense_ffi",                    hlo_rewrite_to_dense,            true},
    {"gpusparse_coo_todense_ffi",                    hlo_rewrite_to_dense,            true},
    {"gpusparse_csr_fromdense_ffi",                  hlo_rewrite_from_dense,          true},
    {"gpusparse_coo_fromdense_ffi",                  hlo_rewrite_from_dense,          true},
    {"gpu_threefry2x32",                             hlo_rewrite_threefry,            false},
    {"gpu_threefry2x32_ffi",                         hlo_rewrite_threefry,            false},

    /* XLA:GPU's. ROCm's libraries go by the same names. */
    {"__cublas$gemm",                                hlo_rewrite_gemm,                true},
    {"__cublas$lt$matmul",                           hlo_rewrite_gemm,                true},
    {"__cublas$lt$matmul$f8",                        hlo_rewrite_gemm,                true},
    {"__cublas$lt$matmul$mx",                        hlo_rewrite_gemm,                true},
    {"__cublas$lt$groupedMatmul",                    hlo_rewrite_gemm,                true},
    {"__cublas$triangularSolve",                     hlo_rewrite_triangular_solve,    true},
    {"__cusolver$cholesky",                          hlo_rewrite_cholesky,            false},
    {"__cudnn$blockScaledDot",                       hlo_rewrite_block_scaled_dot,    true},
    {"__cudnn$convForward",                          hlo_rewrite_convolution,         true},
    {"__cudnn$convBackwardInput",                    hlo_rewrite_input_gradient,      true},
    {"__cudnn$convBackwardFilter",                   hlo_rewrite_filter_gradient,     true},
    {"__cudnn$convBiasActivationForward",            hlo_rewrite_biased_convolution,  true},
    {"__cudnn$convForwardGraph",                     hlo_rewrite_convolution_graph,   true},
    {"__cudnn$convReorderFilter",                    hlo_rewrite_reorder,             false},
    {"__cudnn$convReorderFilterAndBias",             hlo_rewrite_reorder,             false},
    {"__cudnn$fmhaSoftmax",                          hlo_rewrite_attention,           true},
    {"__cudnn$fmhaSoftmaxF8",                        hlo_rewrite_attention,           true},
    {"__cudnn$fmhaSoftmaxDropout",                   hlo_rewrite_attention,           true},
    {"__cudnn$fmhaScaleBiasSoftmax",                 hlo_rewrite_attention,           true},
    {"__cudnn$fmhaScaleBiasSoftmaxDropout",          hlo_rewrite_attention,           true},
    {"__cudnn$fmhaSoftmaxBackward",                  hlo_rewrite_attention_gradient,  true},
    {"__cudnn$fmhaSoftmaxBackwardF8",                hlo_rewrite_attention_gradient,  true},
    {"__cudnn$fmhaSoftmaxDropoutBackward",           hlo_rewrite_attention_gradient,  true},
    {"__cudnn$fmhaScaleBiasSoftmaxBackward",         hlo_rewrite_attention_gradient,  true},
    {"__cudnn$fmhaScaleBiasSoftmaxDropoutBackward",  hlo_rewrite_attention_gradient,  true},
    {"__cudnn$norm",                                 hlo_rewrite_norm,                true},
    {"__cub$DeviceRadixSort",                        hlo_rewrite_radix_sort,          true},
    {"__cub$DeviceRadixSortUnassignedScratchSize",   hlo_rewrite_radix_sort,          true},
    {"xla.gpu.ext.cub_sort_unassigned_scratch_size", hlo_rewrite_radix_sort,          true},
    {"xla.gpu.ext.cub_sort_keys",                    hlo_rewrite_radix_sort,          true},
    {"xla.gpu.ext.cub_sort_pairs",                   hlo_rewrite_radix_sort,          true},
    {"xla.gpu.ext.cub_scan_unassigned_scratch_size", hlo_rewrite_prefix_sum,          true},
    {"xla.gpu.ext.cub_scan",                         hlo_rewrite_prefix_sum,          true},
};
/* clang-format on */

/* Passes `prefix` if the text starts with it. */
static bool passes(const char **text, const char *prefix)
{
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;

    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool matches(const char *pattern, const char *target)
{
    if (passes(&pattern, "gpu") && !passes(&target, "cu") && !passes(&target, "hip"))
        return false;

    size_t length = strcspn(pattern, "*");
    return strncmp(pattern, target, length) == 0 && (pattern[length] || !target[length]);
}

/* A row with a star stands for a family, of which the rewrite knows only some. */
static bool has_member(const table_row *row, const char *target)
{
    if (row->rewrite == hlo_rewrite_solver)
        return hlo_is_solver(target);
    return row->rewrite != hlo_rewrite_elementwise || hlo_elementwise_op_of(target);
}

static const table_row *row_of(const hlo_node *op)
{
    const char *target = hlo_attr_text(op, CALL_TARGET);

    for (size_t i = 0; i < HLO_COUNT(table); i++)
        if (matches(table[i].target, target) && has_member(&table[i], target))
            return &table[i];
    return NULL;
}

bool hlo_is_workspace(const hlo_node *op, size_t result)
{
    const table_row *row = hlo_opcode_of(op) == HLO_OP_CUSTOM_CALL ? row_of(op) : NULL;
    size_t count = (size_t)hlo_result_count(op);

    if (!row || !row->has_workspace || count == 0)
        return false;

    hlo_shape last = hlo_result_shape(op, (int)count - 1);
    if (last.dtype == HLO_TUPLE && last.rank > 0) {
        count += (size_t)last.rank - 1;
        last = hlo_type_shape(op->graph, (hlo_type)last.dims[last.rank - 1]);
    }
    return result > 0 && result == count - 1 && last.rank == 1 && (last.dtype == HLO_S8 || last.dtype == HLO_U8);
}

static void rewrite_known(hlo_copier *copier, const hlo_node *op, const table_row *row)
{
    bool has_workspace = hlo_is_workspace(op, (size_t)hlo_result_count(op) - 1);
    known_call call = {.copier = copier,
                       .builder = copier->to,
                       .op = op,
                       .target = hlo_attr_text(op, CALL_TARGET),
                       .operand_count = hlo_operand_count(op) - hlo_attr_list(op, CALL_SHAPE_OPERANDS).count,
                       .result_count = hlo_result_count(op) - has_workspace};

    row->rewrite(&call);
    if (hlo_operands_left(&call) > 0)
        hlo_call_fail(&call, HLO_INVALID, "takes %d operands here, not %d", call.taken, call.operand_count);
    if (hlo_results_left(&call) > 0)
        hlo_call_fail(&call, HLO_INVALID, "gives %d results, but %d are declared", call.answered, call.result_count);
    if (has_workspace) {
        call.result_count++;
        hlo_answer_unspecified(&call);
    }
}

bool hlo_lower_custom_call(hlo_copier *copier, const hlo_node *op)
{
    static const hlo_function no_regions[1];
    hlo_draft draft = {.regions = no_regions}; /* the host has no way to run the computations that a call carries */
    const table_row *row = row_of(op);

    if (!row || !row->rewrite)
        return hlo_map_results(copier, op, hlo_draft_of(copier, op, &draft) ? hlo_add_instr(copier->to, &draft) : 0);
    rewrite_known(copier, op, row);
    return true;
}

hlo_host_call hlo_module_next_host_call(const hlo_module *module, size_t *cursor)
{
    while (module && cursor && *cursor < module->store.instrs.count) {
        const hlo_graph *graph = hlo_module_graph(module);
        hlo_node op = {graph, &graph->instrs[(*cursor)++]};

        if (hlo_opcode_of(&op) == HLO_OP_CUSTOM_CALL && !row_of(&op))
            return (hlo_host_call){hlo_attr_text(&op, CALL_TARGET), graph->labels[op.instr->label].line};
    }
    return (hlo_host_call){NULL, 0};
}
