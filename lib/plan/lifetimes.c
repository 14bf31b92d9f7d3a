#include "plan/lifetimes.h"

#include "graph/live.h"

typedef struct {
    const hlo_module *module;
    hlo_lifetimes *out;
    uint32_t *current; /* by function: the instruction that the search is at or inside; not 0 once it has been there */
} search;

static void note_uses(const search *s, hlo_function user, hlo_span values)
{
    const hlo_graph *graph = hlo_module_graph(s->module);

    for (size_t i = 0; i < values.count; i++) {
        hlo_value value = hlo_span_id(graph, values, i);
        hlo_function owner = (hlo_function)graph->values[value].offset;
        s->out->values[value].last_user = s->current[owner];
        if (owner != user)
            s->out->values[value].capturer = s->current[owner];
    }
}

static void visit(const search *s, hlo_function function)
{
    const hlo_graph *graph = hlo_module_graph(s->module);
    const hlo_function_record *record = &graph->functions[function];

    if (s->current[function] && !hlo_captures(s->module, function))
        return;
    for (size_t i = 0; i < record->body.count; i++) {
        hlo_node op = hlo_body_node(graph, record, i);
        s->current[function] = hlo_span_id(graph, record->body, i);
        if (!s->out->live[s->current[function]])
            continue;
        note_uses(s, function, op.instr->operands);
        for (int k = 0; k < hlo_region_count(&op); k++)
            visit(s, hlo_region_id(&op, k));
    }
    s->current[function] = HLO_RETURNED;
    note_uses(s, function, record->results);
}

bool hlo_find_lifetimes(const hlo_module *module, hlo_lifetimes *lifetimes)
{
    const hlo_store *store = &module->store;
    search s = {module, lifetimes, hlo_allocate(&store->config, store->functions.count, sizeof *s.current)};

    lifetimes->live = hlo_find_live(module);
    lifetimes->first_dead = hlo_allocate(&store->config, store->instrs.count, sizeof *lifetimes->first_dead);
    lifetimes->values = hlo_allocate(&store->config, store->values.count, sizeof *lifetimes->values);

    bool allocated = s.current && lifetimes->live && lifetimes->first_dead && lifetimes->values;
    if (allocated)
        visit(&s, module->entry);
    for (hlo_value value = 1; allocated && value < store->values.count; value++) {
        hlo_lifetime *lifetime = &lifetimes->values[value];
        if (lifetime->last_user != 0 && lifetime->last_user != HLO_RETURNED) {
            lifetime->next = lifetimes->first_dead[lifetime->last_user];
            lifetimes->first_dead[lifetime->last_user] = value;
        }
    }
    hlo_release(&store->config, s.current);
    return allocated;
}

void hlo_lifetimes_release(const hlo_module *module, hlo_lifetimes *lifetimes)
{
    hlo_release(&module->store.config, lifetimes->live);
    hlo_release(&module->store.config, lifetimes->first_dead);
    hlo_release(&module->store.config, lifetimes->values);
}
