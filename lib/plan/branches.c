/* Plans an if or a case as jumps, with its results in buffers that every branch writes.
 *
 * Often a result is a tensor from outside with a few elements changed, or with none. If nothing needs that tensor
 * afterwards, it becomes the result's donor: the result lies in its buffer, and the branches update it in place. */
#include "op/tile.h"
#include "plan/planner.h"

/* Keeps the search for donors linear, however many results share one long chain of updates. */
enum { MOST_UPDATES_FOLLOWED = 1024 };

typedef struct {
    hlo_value *values; /* the module's */
    hlo_loan *loans;
    bool *was_pinned;
    size_t count;
} donors;

typedef struct {
    const hlo_planner *planner;
    const hlo_node *op;
    int steps_left;
} search;

static hlo_value donor_of_result(search *s, const hlo_node *choice, int result);

/* Follows `value` back through the ops that can work in place, to a value that dies with the op being planned. */
static hlo_value donor_behind(search *s, hlo_value value)
{
    uint32_t planned_op = (uint32_t)(s->op->instr - s->op->graph->instrs);

    while (s->steps_left-- > 0) {
        const hlo_lifetime *lifetime = &s->planner->lifetimes.values[value];
        if (lifetime->last_user == planned_op)
            return lifetime->capturer == planned_op ? value : 0;

        hlo_node maker = hlo_definition(s->planner->module, value);
        hlo_opcode opcode = hlo_opcode_of(&maker);
        int index = (int)(value - maker.instr->results.first);
        if (opcode == HLO_OP_IF || opcode == HLO_OP_CASE)
            return donor_of_result(s, &maker, index);

        int operand = opcode == HLO_OP_WHILE || opcode == HLO_OP_RESHAPE ? index : hlo_updated_operand(&maker, index);
        if (operand < 0)
            return 0;
        value = hlo_operand_value(&maker, operand);
    }
    return 0;
}

static hlo_value donor_of_result(search *s, const hlo_node *choice, int result)
{
    hlo_value donor = 0;

    for (int branch = 0; branch < hlo_region_count(choice) && !donor; branch++)
        donor = donor_behind(s, hlo_span_id(choice->graph, hlo_region(choice, branch)->results, (size_t)result));
    return donor;
}

/* Every result holds its buffer until all are placed, so no two get the same donor. */
static void place_results(hlo_planner *planner, const hlo_node *op, donors *found, hlo_value *results)
{
    for (int i = 0; i < hlo_result_count(op); i++) {
        hlo_type type = hlo_planned_type(planner, hlo_result_value(op, i));
        hlo_value donor = donor_of_result(&(search){planner, op, MOST_UPDATES_FOLLOWED}, op, i);
        hlo_value place = planner->values[donor];
        if (donor && hlo_owns_buffer(planner, place) && hlo_buffer_of(planner, place)->holders == 1) {
            found->values[found->count++] = donor;
            results[i] = hlo_value_within(planner, type, place, 0);
        } else {
            results[i] = hlo_value_in_frame(planner, type);
        }
    }
    for (int i = 0; i < hlo_result_count(op); i++) {
        found->was_pinned[i] = hlo_buffer_of(planner, results[i])->is_pinned;
        hlo_buffer_of(planner, results[i])->is_pinned = true;
        hlo_let_go(planner, results[i]);
    }
}

static void let_go_of_donors(hlo_planner *planner, const donors *lent, uint32_t last_user)
{
    for (size_t i = 0; i < lent->count; i++)
        if (planner->lifetimes.values[lent->values[i]].last_user == last_user)
            hlo_let_go(planner, planner->values[lent->values[i]]);
}

/* The donors hold their buffers before and after, since the next branch starts with them as they were. */
static void plan_branch(hlo_planner *planner, const hlo_node *op, int branch, const donors *lent,
                        const hlo_value *results)
{
    hlo_function region = hlo_region_id(op, branch);

    hlo_lend_values(planner->module, &planner->lifetimes, region, lent->values, lent->count, lent->loans);
    let_go_of_donors(planner, lent, 0);

    uint32_t start = ++planner->unit->now;
    hlo_plan_body(planner, region);
    hlo_plan_moves(planner, hlo_planned_values(planner, hlo_region(op, branch)->results), results,
                   op->instr->results.count, start);
    hlo_leave_body(planner, region);
    let_go_of_donors(planner, lent, HLO_RETURNED);
    hlo_take_values_back(&planner->lifetimes, lent->values, lent->count, lent->loans);
    for (size_t i = 0; i < lent->count; i++)
        hlo_hold(planner, planner->values[lent->values[i]]);
}

void hlo_plan_branches(hlo_planner *planner, const hlo_node *op)
{
    int count = hlo_region_count(op);
    size_t result_count = op->instr->results.count;
    int64_t *targets = hlo_planner_room(planner, (size_t)count, sizeof *targets);
    uint32_t *exits = hlo_planner_room(planner, (size_t)count, sizeof *exits);
    donors found = {hlo_planner_room(planner, result_count, sizeof(hlo_value)),
                    hlo_planner_room(planner, result_count, sizeof(hlo_loan)),
                    hlo_planner_room(planner, result_count, sizeof(bool)), 0};

    if (!hlo_planner_ok(planner, true))
        return;

    uint32_t choice = hlo_append_jump(planner, planner->values[hlo_operand_value(op, 0)]);
    hlo_value *results = &planner->values[hlo_result_value(op, 0)];
    place_results(planner, op, &found, results);
    for (int branch = 0; branch < count; branch++) {
        /* The first region of an `if` is for true, which picks the second target. */
        targets[hlo_opcode_of(op) == HLO_OP_IF ? 1 - branch : branch] = hlo_next_position(planner);
        plan_branch(planner, op, branch, &found, results);
        exits[branch] = branch < count - 1 ? hlo_append_jump(planner, 0) : 0;
    }
    hlo_set_targets(planner, choice, targets, (size_t)count);
    for (int branch = 0; branch < count - 1; branch++)
        hlo_set_targets(planner, exits[branch], (int64_t[]){hlo_next_position(planner)}, 1);
    for (size_t i = 0; i < result_count; i++) {
        hlo_buffer_of(planner, results[i])->is_pinned = found.was_pinned[i];
        hlo_hold(planner, results[i]);
    }
}
