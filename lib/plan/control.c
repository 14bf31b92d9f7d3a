/* Plans loops as jumps, with their state in buffers that the body writes. Branches use the same jumps and moves. */
#include "plan/planner.h"

uint32_t hlo_next_position(const hlo_planner *planner)
{
    return (uint32_t)(planner->bodies.count - planner->body_start);
}

uint32_t hlo_append_jump(hlo_planner *planner, hlo_value selector)
{
    int64_t nowhere = hlo_store_list(&planner->store, (int64_t[]){0}, 1);
    hlo_instr jump = {.op = HLO_OP_JUMP,
                      .attrs = hlo_store_list(&planner->store, &nowhere, 1),
                      .operands = hlo_store_ids(&planner->store, &selector, selector != 0)};

    return hlo_append_instr(planner, &jump, planner->unit->now);
}

void hlo_set_targets(hlo_planner *planner, uint32_t jump, const int64_t *targets, size_t count)
{
    int64_t list = hlo_store_list(&planner->store, targets, count);
    uint32_t attrs = hlo_store_list(&planner->store, &list, 1);

    if (hlo_planner_ok(planner, true))
        planner->store.instrs.at[jump].attrs = attrs;
}

static bool can_be_made_in(const hlo_planner *planner, hlo_value source, hlo_value target, uint32_t start)
{
    const hlo_buffer *from = hlo_buffer_of(planner, source), *to = hlo_buffer_of(planner, target);

    return hlo_owns_buffer(planner, source) && !from->is_pinned && from->start >= start && to->holders == 0 &&
           to->end < from->start;
}

void hlo_plan_moves(hlo_planner *planner, hlo_value *sources, const hlo_value *targets, size_t count, uint32_t start)
{
    bool *is_saved = hlo_planner_room(planner, count, sizeof *is_saved);

    if (!is_saved)
        return;
    planner->unit->now++;
    for (size_t i = 0; i < count; i++)
        if (can_be_made_in(planner, sources[i], targets[i], start))
            hlo_merge_into(planner, sources[i], targets[i]);
    for (size_t i = 0; i < count; i++)
        hlo_buffer_of(planner, targets[i])->is_overwritten |= !hlo_same_place(planner, sources[i], targets[i]);

    /* A source that another move overwrites, as when a loop swaps its state, is saved first. */
    for (size_t i = 0; i < count; i++) {
        is_saved[i] = hlo_buffer_of(planner, sources[i])->is_overwritten;
        if (is_saved[i]) {
            hlo_value saved = hlo_value_in_frame(planner, planner->store.graph.values[sources[i]].type);
            hlo_append_copy(planner, sources[i], saved);
            sources[i] = saved;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!hlo_same_place(planner, sources[i], targets[i]))
            hlo_append_copy(planner, sources[i], targets[i]);
        if (is_saved[i])
            hlo_let_go(planner, sources[i]);
        hlo_buffer_of(planner, targets[i])->is_overwritten = false;
    }
}

static bool is_invariant(const hlo_node *op, int i)
{
    const hlo_function_record *body = hlo_region(op, 1);

    return hlo_span_id(op->graph, body->results, (size_t)i) == hlo_span_id(op->graph, body->parameters, (size_t)i);
}

/* State that the body leaves alone stays where it is. The rest gets a buffer that the loop may write: its first
 * value's, if nothing else needs that. Each state value holds its buffer. */
static void begin_state(hlo_planner *planner, const hlo_node *op, hlo_value *state)
{
    for (int i = 0; i < hlo_operand_count(op); i++) {
        state[i] = planner->values[hlo_operand_value(op, i)];
        if (is_invariant(op, i))
            hlo_hold(planner, state[i]);
    }
    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_value first = state[i];
        if (is_invariant(op, i))
            continue;
        if (hlo_can_overwrite(planner, op, i)) {
            hlo_hold(planner, first);
        } else {
            state[i] = hlo_value_in_frame(planner, hlo_planned_type(planner, hlo_result_value(op, i)));
            hlo_append_copy(planner, first, state[i]);
        }
    }
}

static void plan_on_state(hlo_planner *planner, const hlo_node *op, int region, const hlo_value *state)
{
    for (int i = 0; i < hlo_operand_count(op); i++) {
        planner->values[hlo_span_id(op->graph, hlo_region(op, region)->parameters, (size_t)i)] = state[i];
        hlo_hold(planner, state[i]);
    }
    hlo_plan_body(planner, hlo_region_id(op, region));
}

/* The loop is left from its condition, so while the body runs, the loop itself needs none of the state that changes:
 * the body's ops may overwrite it once they have read it. */
static void plan_loop_body(hlo_planner *planner, const hlo_node *op, const hlo_value *state, bool *was_pinned)
{
    int count = hlo_operand_count(op);
    uint32_t start = planner->unit->now + 1;

    for (int i = 0; i < count; i++) {
        if (!is_invariant(op, i)) {
            was_pinned[i] = hlo_buffer_of(planner, state[i])->is_pinned;
            hlo_buffer_of(planner, state[i])->is_pinned = true;
            hlo_let_go(planner, state[i]);
        }
    }
    plan_on_state(planner, op, 1, state);
    hlo_plan_moves(planner, hlo_planned_values(planner, hlo_region(op, 1)->results), state, (size_t)count, start);
    hlo_leave_body(planner, hlo_region_id(op, 1));
    for (int i = 0; i < count; i++) {
        if (!is_invariant(op, i)) {
            hlo_buffer_of(planner, state[i])->is_pinned = was_pinned[i];
            hlo_hold(planner, state[i]);
        }
    }
}

void hlo_plan_while(hlo_planner *planner, const hlo_node *op)
{
    hlo_value *state = hlo_planner_room(planner, op->instr->operands.count, sizeof *state);
    bool *was_pinned = hlo_planner_room(planner, op->instr->operands.count, sizeof *was_pinned);

    if (!state || !was_pinned)
        return;
    begin_state(planner, op, state);
    hlo_release_operands(planner, op);

    int64_t top = hlo_next_position(planner);
    plan_on_state(planner, op, 0, state);
    uint32_t test = hlo_append_jump(planner, planner->values[hlo_span_id(op->graph, hlo_region(op, 0)->results, 0)]);
    hlo_leave_body(planner, hlo_region_id(op, 0));

    int64_t body = hlo_next_position(planner);
    plan_loop_body(planner, op, state, was_pinned);
    hlo_set_targets(planner, hlo_append_jump(planner, 0), &top, 1);
    hlo_set_targets(planner, test, (int64_t[]){hlo_next_position(planner), body}, 2);
    for (int i = 0; i < hlo_result_count(op); i++)
        planner->values[hlo_result_value(op, i)] = state[i];
}
