/* What part each op can take in a nest. */
#include "plan/tile/fuse/fuser.h"

bool hlo_may_write_twice(const hlo_node *put)
{
    hlo_shape updates = hlo_operand_shape(put, 1);

    for (int d = 0; d < updates.rank; d++)
        if (updates.dims[d] > 1 && hlo_attr_list(put, VIEW_STRIDES).at[d] == 0)
            return true;
    return false;
}

bool hlo_goes_by_elements(const hlo_module *module, const hlo_node *op)
{
    int indices = hlo_opcode_of(op) == HLO_OP_TILE_PUT ? 2 : 1;
    hlo_list strides = hlo_attr_list(op, VIEW_STRIDES);
    hlo_opcode combiner = hlo_combiner_of(module, op);

    for (int d = 0; d < strides.count; d++)
        if (strides.at[d] != 0)
            return false;
    return hlo_operand_count(op) > indices && hlo_operand_shape(op, indices).dtype == HLO_S32 &&
           hlo_operand_shape(op, indices).count > 1 && hlo_attr_int(op, VIEW_LAST_INDEX) <= INT32_MAX &&
           (combiner == HLO_OP_NONE || hlo_folding_step(combiner, hlo_result_shape(op, 0).dtype) != HLO_NO_STEP);
}

hlo_value hlo_domain_of(const hlo_fuser *fuser, hlo_value root)
{
    hlo_node op = hlo_definition(fuser->module, root);

    switch (fuser->values[root].kind) {
    case HLO_IS_FOLD: return hlo_operand_value(&op, 0);
    case HLO_IS_PUT: return hlo_operand_value(&op, 1);
    default: return root;
    }
}

/* Tries the op's recipe on a draft of its own. */
static bool has_recipe(hlo_fuser *fuser, const hlo_node *op, hlo_effort *effort)
{
    hlo_nest_draft *draft = fuser->draft;
    hlo_elements operands[3];
    hlo_shape result = hlo_result_shape(op, 0);

    if (hlo_result_count(op) != 1 || hlo_operand_count(op) > (int)HLO_COUNT(operands))
        return false;
    hlo_begin_draft(draft, &(hlo_axes){0});
    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_shape operand = hlo_operand_shape(op, i);
        hlo_draft_view view =
            hlo_view_of_value(hlo_operand_value(op, i), hlo_dtypes[operand.dtype].bytes, &(hlo_access){0});
        if (operand.count != result.count)
            return false;
        operands[i] = hlo_from_stored(draft, operand.dtype, hlo_add_load(draft, &view));
    }

    int before = draft->step_count;
    if (hlo_opcode_of(op) == HLO_OP_IOTA)
        hlo_converted(draft, hlo_from_stored(draft, HLO_S32, hlo_add_number(draft, HLO_S32, 0)), result.dtype);
    else
        hlo_follow_recipe(draft, op, operands);
    for (int s = before; s < draft->step_count; s++)
        effort->is_costly |= hlo_step_is_costly(draft->steps[s].code);
    /* Of a narrow result's two forms, one dies. */
    effort->steps = (int)hlo_max(draft->step_count - before - (hlo_lane_dtype(result.dtype) != result.dtype), 1);
    return !draft->lacks_step;
}

static hlo_value_kind kind_of_view(const hlo_fuser *fuser, const hlo_node *op)
{
    hlo_value_kind of_operand = fuser->values[hlo_operand_value(op, 0)].kind;
    hlo_strided view;

    hlo_strided_of(op, &view);
    if (hlo_opcode_of(op) == HLO_OP_RESHAPE)
        return HLO_IS_ALIAS;
    /* Such a slice keeps all of its operand alive, which a microcontroller cannot afford. */
    if (hlo_opcode_of(op) == HLO_OP_SLICE && of_operand == HLO_KEPT_AS_IS && view.rank == 1 && view.strides[0] == 1 &&
        view.dims[0] > hlo_small_nest(fuser) && !hlo_is_for_microcontroller(fuser->copier))
        return HLO_IS_ALIAS;
    return view.rank <= HLO_NEST_AXES ? HLO_IS_VIEW : HLO_KEPT_AS_IS;
}

/* Neighbours that are both kept or both folded share an axis. */
static bool can_fold(const hlo_fuser *fuser, const hlo_node *op)
{
    hlo_shape input = hlo_operand_shape(op, 0);
    int axes = 0, last_kind = -1;

    for (int d = 0; d < input.rank; d++) {
        int kind = hlo_list_has(hlo_attr_list(op, THE_DIMENSIONS), d);
        axes += input.dims[d] > 1 && kind != last_kind;
        last_kind = input.dims[d] > 1 ? kind : last_kind;
    }
    return hlo_result_count(op) == 1 && input.count > 0 && axes <= HLO_NEST_AXES &&
           hlo_folding_step(hlo_combiner_of(fuser->module, op), input.dtype) != HLO_NO_STEP;
}

hlo_value_kind hlo_kind_of(hlo_fuser *fuser, const hlo_node *op, hlo_effort *effort)
{
    *effort = (hlo_effort){1, false};
    if (!hlo_may_tile(fuser->copier, op))
        return HLO_KEPT_AS_IS;
    if (hlo_is_view(op))
        return kind_of_view(fuser, op);
    switch (hlo_opcode_of(op)) {
    case HLO_OP_CONSTANT: return HLO_IS_CONSTANT;
    case HLO_OP_CONCATENATE: return HLO_IS_CONCATENATE;
    case HLO_OP_TILE_TAKE: return HLO_IS_TAKE;
    case HLO_OP_TILE_PUT: return HLO_IS_PUT;
    case HLO_OP_TILE_PRODUCT:
    case HLO_OP_TILE_LAYER: return HLO_IS_PRODUCT;
    case HLO_OP_SUM:
    case HLO_OP_REDUCE: return can_fold(fuser, op) ? HLO_IS_FOLD : HLO_KEPT_AS_IS;
    case HLO_OP_IOTA:
        return hlo_result_shape(op, 0).count < INT32_MAX / 4 && has_recipe(fuser, op, effort) ? HLO_IS_IOTA
                                                                                              : HLO_KEPT_AS_IS;
    case HLO_OP_BITCAST_CONVERT: return has_recipe(fuser, op, effort) ? HLO_IS_ELEMENTWISE : HLO_KEPT_AS_IS;
    default:
        return hlo_ops[hlo_opcode_of(op)].role == HLO_ROLE_ELEMENTWISE && has_recipe(fuser, op, effort)
                   ? HLO_IS_ELEMENTWISE
                   : HLO_KEPT_AS_IS;
    }
}
