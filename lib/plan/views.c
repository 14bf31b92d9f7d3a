/* Ops that need no kernel where their elements can stay in place. That saves time, but keeps a large buffer for as
 * long as any part of it is needed, so only the tile path does it. */
#include "plan/planner.h"
#include "tensor/loop.h"

/* Whether a box of these dimensions is one run of elements in `whole`. */
static bool is_one_run(hlo_shape box, hlo_shape whole)
{
    int d = 0;

    while (d < box.rank && box.dims[d] == 1)
        d++;
    for (d++; d < box.rank; d++)
        if (box.dims[d] != whole.dims[d])
            return false;
    return true;
}

bool hlo_plan_slice_in_place(hlo_planner *planner, const hlo_node *op)
{
    hlo_shape operand = hlo_operand_shape(op, 0), result = hlo_result_shape(op, 0);
    int64_t first = 0;

    if (result.count == 0 || !is_one_run(result, operand))
        return false;
    for (int d = 0; d < result.rank; d++) {
        if (result.dims[d] > 1 && hlo_attr_list(op, SLICE_STRIDES).at[d] != 1)
            return false;
        first = first * operand.dims[d] + hlo_attr_list(op, SLICE_START).at[d];
    }
    planner->values[hlo_result_value(op, 0)] =
        hlo_value_within(planner, hlo_planned_type(planner, hlo_result_value(op, 0)),
                         planner->values[hlo_operand_value(op, 0)], first * hlo_dtypes[result.dtype].bytes);
    return true;
}

static bool can_move(const hlo_planner *planner, const hlo_node *op, int operand)
{
    return hlo_can_overwrite(planner, op, operand) &&
           !hlo_buffer_of(planner, planner->values[hlo_operand_value(op, operand)])->is_pinned;
}

/* Where each piece is one run of the result, the op that makes it writes it there. */
bool hlo_plan_concatenate_in_place(hlo_planner *planner, const hlo_node *op)
{
    bool any_can_move = false;
    int64_t offset = 0;

    for (int i = 0; i < hlo_operand_count(op); i++)
        any_can_move |= can_move(planner, op, i);
    if (!any_can_move || hlo_dims_product(hlo_result_shape(op, 0), 0, (int)hlo_attr_int(op, THE_DIMENSION)) != 1)
        return false;

    hlo_value result = hlo_value_in_frame(planner, hlo_planned_type(planner, hlo_result_value(op, 0)));
    for (int i = 0; i < hlo_operand_count(op) && hlo_planner_ok(planner, true); i++) {
        hlo_value piece = planner->values[hlo_operand_value(op, i)];
        hlo_value place =
            hlo_value_within(planner, hlo_planned_type(planner, hlo_operand_value(op, i)), result, offset);
        if (place && can_move(planner, op, i))
            hlo_merge_into(planner, piece, place);
        else
            hlo_append_copy(planner, piece, place);
        hlo_let_go(planner, place);
        offset += hlo_shape_bytes(hlo_operand_shape(op, i));
    }
    planner->values[hlo_result_value(op, 0)] = result;
    return true;
}
