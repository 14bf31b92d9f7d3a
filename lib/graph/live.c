#include "graph/live.h"

static void mark_values(const hlo_graph *graph, hlo_span values, bool *live)
{
    for (size_t i = 0; i < values.count; i++)
        live[graph->values[hlo_span_id(graph, values, i)].maker] = true;
}

/* Whatever an instruction uses was added before it, its regions' bodies too, so one backward sweep finds all. */
bool *hlo_find_live(const hlo_module *module)
{
    const hlo_graph *graph = hlo_module_graph(module);
    bool *live = hlo_allocate(&module->store.config, module->store.instrs.count, sizeof *live);

    if (!live)
        return NULL;
    mark_values(graph, graph->functions[module->entry].results, live);
    for (size_t index = module->store.instrs.count - 1; index > 0; index--) {
        hlo_node op = {graph, &graph->instrs[index]};
        live[index] = live[index] || hlo_has_effect(module, &op);
        if (!live[index])
            continue;
        mark_values(graph, op.instr->operands, live);
        for (int i = 0; i < hlo_region_count(&op); i++)
            mark_values(graph, hlo_region(&op, i)->results, live);
    }
    return live;
}
