/* State: a parameter whose next value is a result, so that a caller may give both the same memory. The run starts by
 * copying the argument to the result, which is no work if they are one. From there on it is like a loop's state. */
#include "plan/planner.h"

/* The program no longer takes the arguments that are frozen. */
static hlo_status renumber(const hlo_prepare_options *options, hlo_state_pair *pair, hlo_diag *diag)
{
    uint32_t original = pair->parameter;

    for (size_t i = 0; options->freezes_args && i < options->arg_count && i <= original; i++) {
        if (options->args[i].data && i == original)
            return hlo_fail(diag, HLO_INVALID, "parameter %" PRIu32 " cannot be both frozen and state", original);
        pair->parameter -= options->args[i].data != NULL;
    }
    return HLO_OK;
}

static hlo_status add_pair(hlo_planner *planner, hlo_state_pair given, const hlo_value *parameters,
                           const hlo_value *results)
{
    const hlo_graph *graph = &planner->store.graph;
    hlo_state_pair pair = given;

    HLO_TRY(renumber(planner->options, &pair, planner->diag));
    if (pair.parameter >= planner->module->parameters.count || pair.result >= planner->module->results.count)
        return hlo_fail(planner->diag, HLO_INVALID,
                        "the module has no parameter %" PRIu32 " and result %" PRIu32 " to keep as state",
                        given.parameter, given.result);

    hlo_type from = graph->values[parameters[pair.parameter]].type, to = graph->values[results[pair.result]].type;
    if (from != to)
        return hlo_fail(planner->diag, HLO_INVALID,
                        "state keeps its type, but parameter %" PRIu32 " is %s and result %" PRIu32 " is %s",
                        given.parameter, hlo_type_text(graph, from).text, given.result, hlo_type_text(graph, to).text);
    for (size_t i = 0; i < planner->state_count; i++)
        if (planner->state[i].parameter == pair.parameter || planner->state[i].result == pair.result)
            return hlo_fail(planner->diag, HLO_INVALID,
                            "parameter %" PRIu32 " or result %" PRIu32 " is in two pairs of state", given.parameter,
                            given.result);
    planner->state[planner->state_count++] = pair;
    return HLO_OK;
}

void hlo_plan_state(hlo_planner *planner, const hlo_value *results)
{
    const hlo_graph *graph = hlo_module_graph(planner->module);
    hlo_span of_module = graph->functions[planner->module->entry].parameters;
    const hlo_value *parameters = hlo_planned_values(planner, of_module);

    planner->state = hlo_planner_room(planner, planner->options->state_count, sizeof *planner->state);
    for (size_t i = 0; i < planner->options->state_count && hlo_planner_ok(planner, true); i++)
        planner->status = add_pair(planner, planner->options->state[i], parameters, results);
    for (size_t i = 0; i < planner->state_count && hlo_planner_ok(planner, true); i++) {
        hlo_state_pair pair = planner->state[i];
        hlo_value state = results[pair.result];

        hlo_append_copy(planner, parameters[pair.parameter], state);
        hlo_buffer_of(planner, state)->is_writable = hlo_buffer_of(planner, state)->is_pinned = true;
        hlo_hold(planner, state);
        planner->values[hlo_span_id(graph, of_module, pair.parameter)] = state;
    }
}
