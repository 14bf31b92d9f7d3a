/* A loop with a small body becomes one op, which runs the body's nests turn after turn. Each part of the state has a
 * slot, and the body ends by copying what it has made into those. The loop must count, or have a flag that says
 * whether it goes on; expand/control.c gives it one. */
#include "plan/tile/fuse/fuser.h"

enum { BODY = 1, MOST_OPS_IN_A_BODY = 512 };

bool hlo_is_idle(const hlo_fuser *fuser, const hlo_node *loop, int index)
{
    const uint32_t *uses = fuser->tiling.uses;
    hlo_value before = hlo_region_parameter(loop, BODY, index), after = hlo_region_result(loop, BODY, index);
    hlo_node next = hlo_definition(fuser->module, after);

    return uses[hlo_result_value(loop, index)] == 0 && uses[before] == 1 && uses[after] == 1 &&
           hlo_opcode_of(&next) == HLO_OP_ADD && hlo_operand_value(&next, 0) == before &&
           index != hlo_flag_of_loop(loop);
}

/* Whether the next value of a part of the state may lie in the slot of another, which is overwritten meanwhile. */
static bool lies_in_other_state(const hlo_fuser *fuser, const hlo_node *loop, int index)
{
    hlo_value value = hlo_unreshaped(fuser->module, hlo_region_result(loop, BODY, index));

    while (fuser->values[value].kind == HLO_IS_PUT) {
        hlo_node put = hlo_definition(fuser->module, value);
        value = hlo_unreshaped(fuser->module, hlo_operand_value(&put, 0));
    }
    return value != hlo_region_parameter(loop, BODY, index) && hlo_position_of(fuser, value) == 0 &&
           hlo_function_of(fuser->module, value) == hlo_region_id(loop, BODY);
}

static bool is_small_part_of_nests(const hlo_fuser *fuser, const hlo_node *op)
{
    if (hlo_result_count(op) != 1)
        return false;

    hlo_value value = hlo_result_value(op, 0);
    hlo_value_kind kind = fuser->values[value].kind;
    if (kind == HLO_KEPT_AS_IS || kind == HLO_IS_PRODUCT)
        return false;
    return kind == HLO_IS_CONSTANT || hlo_opcode_of(op) == HLO_OP_RESHAPE ||
           hlo_fused_shape(fuser, hlo_domain_of(fuser, value)).count <= hlo_small_nest(fuser);
}

/* Firmware may pause between any two ops, so there a loop keeps its own. */
bool hlo_can_be_one_op(const hlo_fuser *fuser, const hlo_node *loop)
{
    const hlo_function_record *body = hlo_region(loop, BODY);

    if (hlo_is_for_microcontroller(fuser->copier) || !hlo_may_tile(fuser->copier, loop) ||
        body->body.count > MOST_OPS_IN_A_BODY || fuser->module->functions.at[hlo_region_id(loop, BODY)].uses > 1 ||
        hlo_has_effect(fuser->module, loop) ||
        (hlo_count_of_loop(fuser->module, loop).turns < 1 && hlo_flag_of_loop(loop) < 0))
        return false;
    for (size_t i = 0; i < body->body.count; i++) {
        hlo_node op = hlo_body_node(loop->graph, body, i);
        if (hlo_is_live(fuser->copier, &op) && !is_small_part_of_nests(fuser, &op))
            return false;
    }
    for (int i = 0; i < hlo_operand_count(loop); i++)
        if (lies_in_other_state(fuser, loop, i))
            return false;
    return true;
}

/* Each part of the state gets a slot of its own, even if several start as the same value. */
static void begin_state(hlo_fuser *fuser, const hlo_node *loop)
{
    for (int i = 0; i < hlo_operand_count(loop); i++) {
        hlo_give_slot(fuser, hlo_region_parameter(loop, BODY, i), 0);
        if (hlo_builder_ok(fuser->copier->to, true))
            fuser->block.slots.at[i].first = hlo_operand_value(loop, i);
    }
}

/* Has the body make the next value of a part of the state in that part's slot, if nothing reads the old one after. */
static bool try_in_place(hlo_fuser *fuser, hlo_value next, int index, int state_count)
{
    hlo_list plan = hlo_plan_of(&fuser->block.nests);
    int64_t slot = (int64_t)fuser->values[next].slot - 1;

    if (slot < state_count || fuser->block.slots.at[slot].first ||
        !hlo_may_take_place_of(&fuser->block.nests, HLO_SOURCE_RESULTS + slot, HLO_SOURCE_RESULTS + index, false))
        return false;
    HLO_EACH_NEST (nest, plan) {
        for (ptrdiff_t v = 0; v < nest->view_count; v++) {
            hlo_tile_view *view = (hlo_tile_view *)hlo_nest_view(nest, v);
            view->source = view->source == HLO_SOURCE_RESULTS + slot ? HLO_SOURCE_RESULTS + index : view->source;
        }
    }
    fuser->values[next].slot = (uint32_t)index + 1;
    return true;
}

static void end_state(hlo_fuser *fuser, const hlo_node *loop)
{
    for (int i = 0; i < hlo_operand_count(loop) && hlo_builder_ok(fuser->copier->to, true); i++) {
        hlo_value next = hlo_unreshaped(fuser->module, hlo_region_result(loop, BODY, i)),
                  result = hlo_result_value(loop, i);
        hlo_nests copy = {.is_ordered = true};
        if (!hlo_is_idle(fuser, loop, i) && fuser->values[next].slot != (uint32_t)i + 1 &&
            !try_in_place(fuser, next, i, hlo_operand_count(loop)))
            hlo_add_copy_nest(fuser, next, result, &copy);
        fuser->values[result].slot = (uint32_t)i + 1;
        if (copy.count > 0)
            hlo_add_to_block(fuser, &copy);
        hlo_release(hlo_fuser_config(fuser), copy.items.at);
    }
    for (int i = 0; i < hlo_operand_count(loop) && hlo_builder_ok(fuser->copier->to, true); i++)
        hlo_give_slot(fuser, hlo_result_value(loop, i), hlo_result_value(loop, i));
}

/* A loop with a flag may never end, and `max_steps` counts instructions. So its op takes only so many turns, and is
 * the body of a loop that starts it again. */
static void close_flagged_loop(hlo_fuser *fuser, const hlo_node *loop)
{
    enum { TURNS_AT_ONCE = 4096 };
    hlo_copier *copier = fuser->copier;
    size_t count = (size_t)hlo_operand_count(loop);
    hlo_value *first = hlo_mapped_values(copier, loop->instr->operands);
    hlo_value *state = hlo_copier_room(copier, count, sizeof *state);

    if (!hlo_builder_ok(copier->to, true))
        return;
    hlo_begin_function_like(copier->to, first, count, state);

    hlo_function condition = hlo_end_function(copier->to, &state[hlo_flag_of_loop(loop)], 1);
    hlo_begin_function_like(copier->to, first, count, state);
    for (size_t i = 0; i < count; i++) {
        fuser->block.slots.at[i].first = hlo_region_parameter(loop, BODY, (int)i);
        copier->values[fuser->block.slots.at[i].first] = state[i];
    }
    hlo_close_block_of_turns(fuser, TURNS_AT_ONCE, hlo_flag_of_loop(loop));
    for (size_t i = 0; i < count; i++)
        state[i] = copier->values[hlo_result_value(loop, (int)i)];

    hlo_function body = hlo_end_function(copier->to, state, count);
    hlo_map_results(copier, loop, hlo_build(copier->to, HLO_OP_WHILE, first, count, &HLO_REGIONS(condition, body), 1));
}

void hlo_fuse_turns(hlo_fuser *fuser, const hlo_node *loop)
{
    const hlo_function_record *body = hlo_region(loop, BODY);
    size_t stored_outside = fuser->stored_here.count;

    begin_state(fuser, loop);
    fuser->block.stays_open = fuser->block.nests.is_ordered = true;
    for (size_t i = 0; i < body->body.count && hlo_builder_ok(fuser->copier->to, true); i++) {
        hlo_node op = hlo_body_node(loop->graph, body, i);
        if (hlo_is_live(fuser->copier, &op))
            hlo_fuse_instr(fuser, &op);
    }
    end_state(fuser, loop);
    /* Nothing of the body's is needed afterwards, and nothing that it has had stored is kept. */
    for (const hlo_slot *slot = fuser->block.slots.at; slot < fuser->block.slots.at + fuser->block.slots.count; slot++)
        fuser->values[slot->value].is_stored &= !slot->is_written || slot->first;
    fuser->stored_here.count = stored_outside;
    fuser->now = UINT32_MAX;
    if (hlo_flag_of_loop(loop) >= 0)
        close_flagged_loop(fuser, loop);
    else
        hlo_close_block_of_turns(fuser, hlo_count_of_loop(fuser->module, loop).turns, -1);
}
