/* Lowers the custom calls that libhlo knows. Any other is left for the host. */
#include "plan/lower/lower.h"

/* Sharding and placement say where a value lies, which makes no difference to it. */
static bool lower_annotation(hlo_copier *copier, const hlo_node *op)
{
    if (hlo_result_count(op) > hlo_operand_count(op))
        return hlo_refuse(copier, HLO_INVALID, "%s has more results than operands", hlo_attr_text(op, CALL_TARGET));
    for (int i = 0; i < hlo_result_count(op); i++) {
        if (hlo_result_type(op, i) != hlo_operand_type(op, i))
            return hlo_refuse(copier, HLO_INVALID, "%s cannot change the type of operand %d",
                              hlo_attr_text(op, CALL_TARGET), i);
        copier->values[hlo_result_value(op, i)] = hlo_mapped(copier, op, i);
    }
    return true;
}

static const struct {
    const char *target;
    hlo_lowering *lower;
} known_calls[] = {
    {"lapack_*", hlo_lower_lapack},
    {"tridiagonal_solve_perturbed_ffi", hlo_lower_perturbed_solve},
    {"cpu_lu_pivots_to_permutation", hlo_lower_pivots},
    {"cpu_csr_sparse_dense_ffi", hlo_lower_sparse_product},
    {"LuDecomposition", hlo_lower_lu},
    {"Qr", hlo_lower_qr},
    {"ProductOfElementaryHouseholderReflectors", hlo_lower_householder_product},
    {"Eigh", hlo_lower_eigh},
    {"TopK", hlo_lower_top_k_call},
    {"mhlo.topk", hlo_lower_top_k_call},
    {"chlo.top_k", hlo_lower_top_k_call},
    {"ApproxTopK", hlo_lower_approx_top_k},
    {"mhlo.*", hlo_lower_elementwise_call},
    {"chlo.*", hlo_lower_elementwise_call},
    {"AllocateBuffer", hlo_lower_allocation},
    {"Sharding", lower_annotation},
    {"LayoutConstraint", lower_annotation},
    {"MoveToDevice", lower_annotation},
    {"MoveToHost", lower_annotation},
    {"annotate_device_placement", lower_annotation},
    {"xla.sdy.FuncResultSharding", lower_annotation},
    {"xla.sdy.ShardingGroup", lower_annotation},
    {"xla.sdy.PropagationBarrier", lower_annotation},
};

/* A pattern may end in a star, which stands for any text. */
static bool matches(const char *pattern, const char *target)
{
    size_t length = strcspn(pattern, "*");

    return strncmp(pattern, target, length) == 0 && (pattern[length] || !target[length]);
}

bool hlo_lower_custom_call(hlo_copier *copier, const hlo_node *op)
{
    static const hlo_function no_regions[1];
    hlo_draft draft = {.regions = no_regions};

    for (size_t i = 0; i < HLO_COUNT(known_calls); i++)
        if (matches(known_calls[i].target, hlo_attr_text(op, CALL_TARGET)) && known_calls[i].lower(copier, op))
            return true;
    /* The host has no way to run the computations that a call carries. */
    return hlo_map_results(copier, op, hlo_draft_of(copier, op, &draft) ? hlo_add_instr(copier->to, &draft) : 0);
}
