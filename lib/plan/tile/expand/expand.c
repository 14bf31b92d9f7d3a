/* The pass itself: see expand.h. */
#include "plan/tile/expand/expand.h"

#include "plan/passes.h"

static hlo_expansion *const expansions[HLO_OP_LIMIT] = {
    [HLO_OP_CLAMP] = hlo_expand_clamp,
    [HLO_OP_SELECT] = hlo_expand_select,
    [HLO_OP_REMAINDER] = hlo_expand_remainder,
    [HLO_OP_IS_INF] = hlo_expand_infinity_test,
    [HLO_OP_IS_POS_INF] = hlo_expand_infinity_test,
    [HLO_OP_IS_NEG_INF] = hlo_expand_infinity_test,
    [HLO_OP_REAL] = hlo_expand_part,
    [HLO_OP_IMAG] = hlo_expand_part,
    [HLO_OP_CONJ] = hlo_expand_part,
    [HLO_OP_ABS] = hlo_expand_unsigned,
    [HLO_OP_SIGN] = hlo_expand_unsigned,
    [HLO_OP_COMPARE] = hlo_expand_compare,
    [HLO_OP_CONVERT] = hlo_expand_convert,
    [HLO_OP_MAP] = hlo_expand_map,
    [HLO_OP_REDUCE_PRECISION] = hlo_expand_reduce_precision,
    [HLO_OP_BITCAST_CONVERT] = hlo_expand_bitcast_convert,
    [HLO_OP_MULHI] = hlo_expand_mulhi,
    [HLO_OP_PAD] = hlo_expand_pad,
    [HLO_OP_DYNAMIC_SLICE] = hlo_expand_dynamic_slice,
    [HLO_OP_DYNAMIC_UPDATE_SLICE] = hlo_expand_dynamic_update_slice,
    [HLO_OP_GATHER] = hlo_expand_gather,
    [HLO_OP_SCATTER] = hlo_expand_scatter,
    [HLO_OP_SUM] = hlo_expand_reduce,
    [HLO_OP_REDUCE] = hlo_expand_reduce,
    [HLO_OP_WINDOW_SUM] = hlo_expand_reduce_window,
    [HLO_OP_REDUCE_WINDOW] = hlo_expand_reduce_window,
    [HLO_OP_SELECT_AND_SCATTER] = hlo_expand_select_and_scatter,
    [HLO_OP_SORT] = hlo_expand_sort,
    [HLO_OP_TOP_K] = hlo_expand_top_k,
    [HLO_OP_FFT] = hlo_expand_fft,
    [HLO_OP_DOT_GENERAL] = hlo_expand_dot,
    [HLO_OP_TRANSPOSE] = hlo_expand_transposed_dot,
    [HLO_OP_CONVOLUTION] = hlo_expand_convolution,
    [HLO_OP_IF] = hlo_expand_branches,
    [HLO_OP_CASE] = hlo_expand_branches,
    [HLO_OP_WHILE] = hlo_expand_loop,
};

static bool has_empty_operand(const hlo_node *op)
{
    for (int i = 0; i < hlo_operand_count(op); i++)
        if (hlo_operand_shape(op, i).count == 0)
            return true;
    return false;
}

static bool expand(hlo_copier *copier, const hlo_node *op)
{
    hlo_expansion *expansion = expansions[hlo_opcode_of(op)];

    if (!hlo_may_tile(copier, op) || (has_empty_operand(op) && hlo_opcode_of(op) != HLO_OP_PAD))
        return false;
    if (expansion)
        return expansion(copier, op);
    /* The blocked factorizations work in doubles, and in more memory than a microcontroller has. */
    return !hlo_is_for_microcontroller(copier) && hlo_expand_matrices(copier, op);
}

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
    bool is_expanded = expand(copier, op);

    ((hlo_expander *)copier->user)->has_expanded |= is_expanded;
    return is_expanded;
}

static hlo_function copy_entry(hlo_copier *copier)
{
    return hlo_begin_tiling(copier) ? hlo_copy_function(copier, copier->from->entry) : 0;
}

/* Packed constants are one more copy while a program is prepared, so a large model has only some of its own packed. */
static int64_t packing_budget_of(const hlo_module *module)
{
    enum { LEAST_BUDGET = 16 << 20, SHARE_OF_CONSTANTS = 8 };
    int64_t bytes = 0;

    for (size_t i = 0; i < module->blobs.count; i++)
        bytes += (int64_t)module->blobs.at[i].size;
    return hlo_max(LEAST_BUDGET, bytes / SHARE_OF_CONSTANTS);
}

hlo_status hlo_tile_expand(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy,
                           hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = rewrite, .copy_entry = copy_entry};
    hlo_expander expander = {{.options = options}, packing_budget_of(module), false};

    HLO_TRY(hlo_copy_module(module, &pass, &expander, copy, diag));
    if (!expander.has_expanded) {
        hlo_module_free(*copy);
        *copy = NULL;
    }
    return HLO_OK;
}
