/* An update, such as a dynamic_update_slice, is made in the place of its operand only if nothing reads the operand
 * afterwards. But x.at[i].set(x[j]).at[j].set(x[i]) reads x[i] after the first update, and in a loop that would copy
 * all of x in each step. So an update waits for the last reader of its operand, unless its result is needed sooner.
 *
 * Instructions are numbered in the order that they run, and those of a region come before the op that has the region.
 */
#include <string.h>

#include "graph/live.h"
#include "plan/passes.h"

/* The instructions that use a value. */
typedef struct {
    uint32_t first, last;
    bool is_returned, is_returned_by_region;
} users;

/* The updates that wait for one instruction are a list. */
typedef struct {
    bool waits;
    uint32_t first_waiting, next_waiting;
} turn;

static void find_users(const hlo_module *module, const bool *live, users *of_value)
{
    const hlo_graph *graph = hlo_module_graph(module);

    for (uint32_t index = 1; index < module->store.instrs.count; index++) {
        hlo_node op = {graph, &graph->instrs[index]};
        for (int i = 0; live[index] && i < hlo_operand_count(&op); i++) {
            users *of_operand = &of_value[hlo_operand_value(&op, i)];
            if (!of_operand->first)
                of_operand->first = index;
            of_operand->last = index;
        }
    }
    for (hlo_function function = 1; function < module->store.functions.count; function++) {
        for (size_t i = 0; i < graph->functions[function].results.count; i++) {
            hlo_value value = hlo_span_id(graph, graph->functions[function].results, i);
            of_value[value].is_returned = true;
            of_value[value].is_returned_by_region |= graph->values[value].function != function;
        }
    }
}

static bool are_in_one_function(const hlo_node *a, const hlo_node *b)
{
    const hlo_value_record *values = a->graph->values;

    return hlo_result_count(a) > 0 && hlo_result_count(b) > 0 &&
           values[hlo_result_value(a, 0)].function == values[hlo_result_value(b, 0)].function;
}

/* The instruction that the update should follow, or 0 if it stays where it is. */
static uint32_t reader_to_wait_for(const hlo_node *update, const users *of_value)
{
    uint32_t own_number = (uint32_t)(update->instr - update->graph->instrs), reader = own_number;

    for (int i = 0; i < hlo_result_count(update); i++) {
        users of_operand = of_value[hlo_operand_value(update, i)];
        if (!of_operand.is_returned && of_operand.last > reader)
            reader = of_operand.last;
    }
    if (reader == own_number ||
        !are_in_one_function(update, &(hlo_node){update->graph, &update->graph->instrs[reader]}))
        return 0;
    for (int i = 0; i < hlo_result_count(update); i++) {
        users of_result = of_value[hlo_result_value(update, i)];
        if (of_result.is_returned_by_region || (of_result.first && of_result.first <= reader))
            return 0;
    }
    return reader;
}

/* Gives whether any update waits. */
static bool choose_turns(const hlo_module *module, const bool *live, const users *of_value, turn *turns)
{
    const hlo_graph *graph = hlo_module_graph(module);
    bool does_any_wait = false;

    for (uint32_t index = 1; index < module->store.instrs.count; index++) {
        hlo_node op = {graph, &graph->instrs[index]};
        if (!live[index] || hlo_ops[hlo_opcode_of(&op)].role != HLO_ROLE_UPDATE || hlo_has_effect(module, &op))
            continue;

        uint32_t reader = reader_to_wait_for(&op, of_value);
        if (!reader)
            continue;
        turns[index].waits = does_any_wait = true;
        turns[index].next_waiting = turns[reader].first_waiting;
        turns[reader].first_waiting = index;
    }
    return does_any_wait;
}

static void reorder_body(const hlo_graph *graph, hlo_span body, const turn *turns, uint32_t *ids)
{
    uint32_t *next = ids + body.first;

    for (size_t i = 0; i < body.count; i++) {
        uint32_t index = hlo_span_id(graph, body, i);
        if (!turns[index].waits)
            *next++ = index;
        for (uint32_t waiting = turns[index].first_waiting; waiting; waiting = turns[waiting].next_waiting)
            *next++ = waiting;
    }
    HLO_ASSERT(next == ids + body.first + body.count);
}

/* A copy follows the lists of the functions' bodies, so it is made from a view of the module that has other lists. */
static hlo_status copy_in_turn(const hlo_module *module, const turn *turns, hlo_module **copy, hlo_diag *diag)
{
    static const hlo_pass unchanged = {0};
    const hlo_graph *graph = hlo_module_graph(module);
    uint32_t *ids = hlo_allocate(&module->store.config, module->store.ids.count, sizeof *ids);
    hlo_module view = *module;

    if (!ids)
        return hlo_out_of_memory(diag);
    memcpy(ids, graph->ids, module->store.ids.count * sizeof *ids);
    for (hlo_function function = 1; function < module->store.functions.count; function++)
        reorder_body(graph, graph->functions[function].body, turns, ids);
    view.store.graph.ids = ids;

    hlo_status status = hlo_copy_module(&view, &unchanged, NULL, copy, diag);
    hlo_release(&module->store.config, ids);
    return status;
}

hlo_status hlo_delay_updates(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy,
                             hlo_diag *diag)
{
    const hlo_config *config = &module->store.config;
    bool *live = hlo_find_live(module);
    users *of_value = hlo_allocate(config, module->store.values.count, sizeof *of_value);
    turn *turns = hlo_allocate(config, module->store.instrs.count, sizeof *turns);
    hlo_status status = live && of_value && turns ? HLO_OK : hlo_out_of_memory(diag);

    (void)options;
    *copy = NULL;
    if (status == HLO_OK) {
        find_users(module, live, of_value);
        if (choose_turns(module, live, of_value, turns))
            status = copy_in_turn(module, turns, copy, diag);
    }
    hlo_release(config, live);
    hlo_release(config, of_value);
    hlo_release(config, turns);
    return status;
}
