/* Small branches and loops, in the forms that let the fuser make one op of a whole loop. Firmware keeps its own, since
 * these trade memory for speed. */
#include "plan/tile/expand/expand.h"

enum { CONDITION, BODY };

static bool has_results_within(const hlo_node *op, int64_t most_elements)
{
    for (int i = 0; i < hlo_result_count(op); i++)
        if (hlo_result_shape(op, i).count > most_elements)
            return false;
    return true;
}

/* ---- Branches ---- */

enum { MOST_BRANCHES = 8, MOST_OPS_IN_BRANCHES = 100, MOST_ELEMENTS_IN_A_BRANCH = 64 };

static bool is_cheaper_than_a_jump(const hlo_copier *copier, const hlo_node *choice)
{
    size_t op_count = 0;

    if (hlo_region_count(choice) > MOST_BRANCHES || !has_results_within(choice, MOST_ELEMENTS_IN_A_BRANCH))
        return false;
    for (int r = 0; r < hlo_region_count(choice); r++) {
        const hlo_function_record *branch = hlo_region(choice, r);
        for (size_t i = 0; i < branch->body.count; i++) {
            hlo_node op = hlo_body_node(choice->graph, branch, i);
            if (hlo_is_live(copier, &op) &&
                (!hlo_is_fusable(&op) || !has_results_within(&op, MOST_ELEMENTS_IN_A_BRANCH) ||
                 ++op_count > MOST_OPS_IN_BRANCHES))
                return false;
        }
    }
    return true;
}

/* Every branch is computed, and selects choose among their results. The last is for any index that names no other. */
bool hlo_expand_branches(hlo_copier *copier, const hlo_node *choice)
{
    hlo_builder *builder = copier->to;
    hlo_value selector = hlo_mapped(copier, choice, 0);

    if (hlo_is_for_microcontroller(copier) || hlo_has_effect(copier->from, choice) ||
        !is_cheaper_than_a_jump(copier, choice))
        return false;

    hlo_value *chosen = hlo_inline_region(copier, choice, hlo_region_count(choice) - 1, NULL);
    for (int branch = 0; branch < hlo_region_count(choice) - 1; branch++) {
        hlo_value *results = hlo_inline_region(copier, choice, branch, NULL);
        hlo_value is_taken =
            hlo_opcode_of(choice) == HLO_OP_IF ? selector : hlo_emit_compare_number(builder, HLO_EQ, selector, branch);
        for (int i = 0; chosen && results && i < hlo_result_count(choice); i++) {
            hlo_value everywhere = hlo_emit_broadcast(builder, is_taken, hlo_result_shape(choice, i), HLO_NO_LIST);
            chosen[i] = hlo_emit_select(builder, everywhere, results[i], chosen[i]);
        }
    }
    for (int i = 0; chosen && i < hlo_result_count(choice); i++)
        copier->values[hlo_result_value(choice, i)] = chosen[i];
    return true;
}

/* ---- Loops ---- */

/* A large tensor may be read or updated in parts. Whether the ops are all nests is for the fuser to see. */
static bool has_small_ops(const hlo_copier *copier, const hlo_node *loop, int region)
{
    const hlo_function_record *function = hlo_region(loop, region);

    for (size_t i = 0; i < function->body.count; i++) {
        hlo_node op = hlo_body_node(loop->graph, function, i);
        bool may_be_large =
            hlo_is_view(&op) || hlo_opcode_of(&op) == HLO_OP_CONSTANT || hlo_opcode_of(&op) == HLO_OP_TILE_PUT;
        if (hlo_is_live(copier, &op) &&
            (hlo_opcode_of(&op) == HLO_OP_WHILE || !(may_be_large || has_results_within(&op, HLO_SMALL_NEST))))
            return false;
    }
    return true;
}

/* A condition is copied twice, so without a limit, loops inside conditions could double at each depth. */
static bool is_small_loop(const hlo_copier *copier, const hlo_node *loop)
{
    enum { MOST_OPS_IN_A_CONDITION = 512 };

    return copier->from->functions.at[hlo_region_id(loop, CONDITION)].weight <= MOST_OPS_IN_A_CONDITION &&
           has_small_ops(copier, loop, CONDITION) && has_small_ops(copier, loop, BODY);
}

/* Whether a small part of the state gets what another held, as in a delay line. */
static bool takes_over(const hlo_copier *copier, const hlo_node *loop, int index)
{
    int giver = hlo_state_index(loop, BODY, hlo_unreshaped(copier->from, hlo_region_result(loop, BODY, index)));

    return giver >= 0 && giver != index && hlo_result_shape(loop, index).count <= HLO_SMALL_NEST;
}

static hlo_value tested(hlo_copier *copier, const hlo_node *loop, const hlo_value *state)
{
    const hlo_value *goes_on = hlo_inline_region(copier, loop, CONDITION, state);

    return goes_on ? *goes_on : 0;
}

/* The state has the types of `first`, and room for one part more than the loop has. */
static hlo_function copy_body(hlo_copier *copier, const hlo_node *loop, const hlo_value *first, hlo_value *state,
                              bool adds_flag)
{
    int count = hlo_operand_count(loop);

    hlo_begin_function_like(copier->to, first, (size_t)count + adds_flag, state);

    const hlo_value *next = hlo_inline_region(copier, loop, BODY, state);
    for (int i = 0; next && i < count; i++) {
        state[i] = next[i];
        /* The giver's memory is overwritten in the same turn. A conversion to the same type makes a copy first. */
        if (takes_over(copier, loop, i))
            state[i] =
                hlo_build(copier->to, HLO_OP_CONVERT, &state[i], 1, &HLO_RESULTS(hlo_type_of(copier->to, state[i])), 1);
    }
    if (adds_flag)
        state[count] = tested(copier, loop, state);
    return hlo_end_function(copier->to, state, (size_t)count + adds_flag);
}

/* A loop that does not count gets a *flag*: one more part of its state, which says whether it goes on. The body ends by
 * working that out, so the condition has nothing left to compute. */
bool hlo_expand_loop(hlo_copier *copier, const hlo_node *loop)
{
    int count = hlo_operand_count(loop);
    bool adds_flag = hlo_count_of_loop(copier->from, loop).turns < 0 && hlo_flag_of_loop(loop) < 0, changes = adds_flag;

    for (int i = 0; i < count; i++)
        changes |= takes_over(copier, loop, i);
    if (!changes || hlo_is_for_microcontroller(copier) || hlo_has_effect(copier->from, loop) ||
        !is_small_loop(copier, loop))
        return false;

    hlo_value *first = hlo_copier_room(copier, (size_t)count + 1, sizeof *first);
    hlo_value *state = hlo_copier_room(copier, (size_t)count + 1, sizeof *state);
    if (!first || !state)
        return true;
    for (int i = 0; i < count; i++)
        first[i] = hlo_mapped(copier, loop, i);
    if (adds_flag)
        first[count] = tested(copier, loop, first);

    hlo_function body = copy_body(copier, loop, first, state, adds_flag);
    hlo_begin_function_like(copier->to, first, (size_t)count + adds_flag, state);

    hlo_value goes_on = adds_flag ? state[count] : tested(copier, loop, state);
    hlo_function condition = hlo_end_function(copier->to, &goes_on, 1);
    return hlo_map_results(
        copier, loop,
        hlo_build(copier->to, HLO_OP_WHILE, first, (size_t)count + adds_flag, &HLO_REGIONS(condition, body), 1));
}
