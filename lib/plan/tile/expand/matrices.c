/* Gives real factorizations and solves their blocked kernels. Those compute no eigenvectors or singular vectors that
 * nothing uses. */
#include "plan/tile/expand/expand.h"

static hlo_opcode twin_of(hlo_opcode op)
{
    switch (op) {
    case HLO_OP_LU: return HLO_OP_TILE_LU;
    case HLO_OP_CHOLESKY: return HLO_OP_TILE_CHOLESKY;
    case HLO_OP_TRY_CHOLESKY: return HLO_OP_TILE_TRY_CHOLESKY;
    case HLO_OP_TRIANGULAR_SOLVE: return HLO_OP_TILE_TRIANGULAR_SOLVE;
    case HLO_OP_QR: return HLO_OP_TILE_QR;
    case HLO_OP_FORM_Q: return HLO_OP_TILE_FORM_Q;
    case HLO_OP_EIGH: return HLO_OP_TILE_EIGH;
    case HLO_OP_SVD: return HLO_OP_TILE_SVD;
    default: return HLO_OP_NONE;
    }
}

static bool is_used(const hlo_copier *copier, const hlo_node *op, int result)
{
    return hlo_tiling_of(copier)->uses[hlo_result_value(op, result)] > 0;
}

/* Results 2 and 3 are then empty. */
static hlo_value build_singular_values(hlo_copier *copier, const hlo_node *op)
{
    hlo_shape input = hlo_operand_shape(op, 0);
    hlo_value operand = hlo_mapped(copier, op, 0);
    int64_t dims[HLO_MAX_RANK];
    hlo_type types[5];

    for (int d = 0; d < input.rank; d++)
        dims[d] = d < input.rank - 2 ? input.dims[d] : 0;
    for (int i = 0; i < (int)HLO_COUNT(types); i++)
        types[i] = hlo_copy_type(copier, hlo_result_type(op, i));
    types[2] = types[3] = hlo_tensor_type(copier->to, input.dtype, input.rank, dims);
    return hlo_build(copier->to, HLO_OP_TILE_SVD, &operand, 1,
                     HLO_ATTRS(HLO_INTS("vectors", HLO_SVD_NO_VECTORS),
                               (hlo_attr){NULL, HLO_ATTR_RESULTS, HLO_COUNT(types), types}));
}

static hlo_value build_eigenvalues(hlo_copier *copier, const hlo_node *op)
{
    hlo_value operand = hlo_mapped(copier, op, 0);

    return hlo_build(copier->to, HLO_OP_TILE_EIGH, &operand, 1,
                     HLO_ATTRS(HLO_INTS("lower", hlo_attr_int(op, EIGH_LOWER)), HLO_INTS("vectors", 0)));
}

bool hlo_expand_matrices(hlo_copier *copier, const hlo_node *op)
{
    hlo_opcode twin = twin_of(hlo_opcode_of(op));
    hlo_draft draft = {0};

    if (twin == HLO_OP_NONE)
        return false;
    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_shape shape = hlo_operand_shape(op, i);
        if ((shape.dtype != HLO_F32 && shape.dtype != HLO_F64) || shape.count == 0)
            return false;
    }
    if (twin == HLO_OP_TILE_EIGH && !is_used(copier, op, 0))
        return hlo_map_results(copier, op, build_eigenvalues(copier, op));
    if (twin == HLO_OP_TILE_SVD && !is_used(copier, op, 2) && !is_used(copier, op, 3))
        return hlo_map_results(copier, op, build_singular_values(copier, op));
    if (!hlo_draft_of(copier, op, &draft))
        return true;
    draft.op = twin;
    return hlo_map_results(copier, op, hlo_add_instr(copier->to, &draft));
}
