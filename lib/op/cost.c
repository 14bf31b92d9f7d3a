#include "op/cost.h"

#include "op/product.h"

static int64_t nest_operations(const hlo_node *op)
{
    hlo_list nests = hlo_attr_list(op, TILE_NESTS);
    int64_t total = 0;

    HLO_EACH_NEST (nest, nests) {
        int64_t steps = 0, elements = hlo_shape_of(HLO_PRED, (int)nest->axis_count, nest->sizes).count;
        for (ptrdiff_t s = (ptrdiff_t)nest->setup_count; s < nest->step_count; s++) {
            hlo_tile_step step = hlo_nest_step(nest, s);
            steps += hlo_step_computes(&step) || step.code == HLO_STEP_FOLD || step.code == HLO_STEP_FOLD_VIEW;
        }
        /* A nest that only moves counts too. A scatter's may write one place many times, which its bytes do not show.
         */
        total = hlo_saturating_add(total, hlo_saturating_mul(hlo_max(steps, 1), elements));
    }
    return hlo_saturating_mul(total, hlo_attr_int(op, TILE_TURNS));
}

static int64_t operations_per_result(const hlo_node *op)
{
    int64_t terms = 1;

    switch (hlo_opcode_of(op)) {
    case HLO_OP_DOT_GENERAL:
        for (int i = 0; i < hlo_attr_list(op, DOT_LHS_CONTRACTING).count; i++)
            terms *= hlo_operand_shape(op, 0).dims[hlo_attr_list(op, DOT_LHS_CONTRACTING).at[i]];
        return 2 * terms;
    case HLO_OP_CONVOLUTION:
        return 2 * hlo_operand_shape(op, 1).count / hlo_operand_shape(op, 1).dims[hlo_attr_int(op, CONV_KERNEL_OUTPUT)];
    case HLO_OP_TILE_PRODUCT:
    case HLO_OP_TILE_LAYER: return 2 * ((const hlo_sums_plan *)hlo_attr_list(op, TILE_PLAN).at)->k;
    case HLO_OP_TILE_RUNNING: return 1;
    case HLO_OP_WINDOW_SUM:
        return hlo_shape_of(HLO_PRED, hlo_result_shape(op, 0).rank, hlo_attr_list(op, WINDOW_DIMENSIONS).at).count;
    case HLO_OP_SUM:
    case HLO_OP_TILE_ARGMAX: return hlo_operand_shape(op, 0).count / hlo_result_shape(op, 0).count;
    default: return hlo_ops[hlo_opcode_of(op)].role == HLO_ROLE_ELEMENTWISE;
    }
}

hlo_cost hlo_cost_of(const hlo_node *op)
{
    hlo_role role = hlo_ops[hlo_opcode_of(op)].role;
    int64_t read = 0, written = 0;
    hlo_cost cost = {0, 0};

    for (int i = 0; i < hlo_result_count(op); i++)
        written = hlo_saturating_add(written, hlo_shape_bytes(hlo_result_shape(op, i)));
    /* An update in place touches only what it changes, and a move reads no more than it writes. */
    for (int i = role == HLO_ROLE_UPDATE ? hlo_result_count(op) : 0; i < hlo_operand_count(op); i++)
        read = hlo_saturating_add(read, hlo_shape_bytes(hlo_operand_shape(op, i)));
    cost.bytes = hlo_saturating_add(role == HLO_ROLE_MOVE ? hlo_min(read, written) : read,
                                    role == HLO_ROLE_UPDATE ? read : written);
    if (hlo_opcode_of(op) == HLO_OP_TILE_LOOP)
        cost.operations = nest_operations(op);
    else if (written > 0 && hlo_result_shape(op, 0).count > 0)
        cost.operations = hlo_saturating_mul(hlo_result_shape(op, 0).count, operations_per_result(op));
    return cost;
}
