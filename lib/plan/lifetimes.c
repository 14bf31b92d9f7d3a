#include "plan/lifetimes.h"

#include "graph/live.h"

typedef struct {
    const hlo_module *module;
    hlo_lifetimes *out;
    hlo_function borrower; /* if not 0, the search looks only at the values that are lent to this region */
} search;

static void note_uses(const search *s, hlo_function user, hlo_span values)
{
    const hlo_graph *graph = hlo_module_graph(s->module);

    for (size_t i = 0; i < values.count; i++) {
        hlo_value value = hlo_span_id(graph, values, i);
        hlo_function owner = s->out->owners[value];
        if (s->borrower && (owner != s->borrower || owner == graph->values[value].function))
            continue;
        s->out->values[value].last_user = s->out->current[owner];
        if (owner != user)
            s->out->values[value].capturer = s->out->current[owner];
    }
}

static void visit(const search *s, hlo_function function)
{
    const hlo_graph *graph = hlo_module_graph(s->module);
    const hlo_function_record *record = &graph->functions[function];
    uint32_t *current = &s->out->current[function];

    if (*current && !hlo_captures(s->module, function))
        return;
    for (size_t i = 0; i < record->body.count; i++) {
        hlo_node op = hlo_body_node(graph, record, i);
        *current = hlo_span_id(graph, record->body, i);
        if (!s->out->live[*current])
            continue;
        note_uses(s, function, op.instr->operands);
        for (int k = 0; k < hlo_region_count(&op); k++)
            visit(s, hlo_region_id(&op, k));
    }
    *current = HLO_RETURNED;
    note_uses(s, function, record->results);
}

static bool dies_at_an_instruction(const hlo_lifetime *lifetime)
{
    return lifetime->last_user != 0 && lifetime->last_user != HLO_RETURNED;
}

static void list_among_the_dead(hlo_lifetimes *lifetimes, hlo_value value)
{
    hlo_lifetime *lifetime = &lifetimes->values[value];

    if (dies_at_an_instruction(lifetime)) {
        lifetime->next = lifetimes->first_dead[lifetime->last_user];
        lifetimes->first_dead[lifetime->last_user] = value;
    }
}

bool hlo_find_lifetimes(const hlo_module *module, hlo_lifetimes *lifetimes)
{
    const hlo_store *store = &module->store;

    lifetimes->live = hlo_find_live(module);
    lifetimes->first_dead = hlo_allocate(&store->config, store->instrs.count, sizeof *lifetimes->first_dead);
    lifetimes->values = hlo_allocate(&store->config, store->values.count, sizeof *lifetimes->values);
    lifetimes->current = hlo_allocate(&store->config, store->functions.count, sizeof *lifetimes->current);
    lifetimes->owners = hlo_allocate(&store->config, store->values.count, sizeof *lifetimes->owners);
    if (!lifetimes->live || !lifetimes->first_dead || !lifetimes->values || !lifetimes->current || !lifetimes->owners)
        return false;
    for (hlo_value value = 1; value < store->values.count; value++)
        lifetimes->owners[value] = (hlo_function)store->graph.values[value].function;
    visit(&(search){module, lifetimes, 0}, module->entry);
    for (hlo_value value = 1; value < store->values.count; value++)
        list_among_the_dead(lifetimes, value);
    return true;
}

void hlo_lend_values(const hlo_module *module, hlo_lifetimes *lifetimes, hlo_function region, const hlo_value *values,
                     size_t count, hlo_loan *saved)
{
    for (size_t i = 0; i < count; i++) {
        saved[i] = (hlo_loan){lifetimes->values[values[i]], lifetimes->owners[values[i]]};
        lifetimes->values[values[i]] = (hlo_lifetime){0};
        lifetimes->owners[values[i]] = region;
    }
    if (count > 0)
        visit(&(search){module, lifetimes, region}, region);
    for (size_t i = 0; i < count; i++)
        list_among_the_dead(lifetimes, values[i]);
}

/* Each was put at the head of its list, so they come off in the opposite order. */
void hlo_take_values_back(hlo_lifetimes *lifetimes, const hlo_value *values, size_t count, const hlo_loan *saved)
{
    for (size_t i = count; i-- > 0;) {
        hlo_lifetime *lifetime = &lifetimes->values[values[i]];
        if (dies_at_an_instruction(lifetime))
            lifetimes->first_dead[lifetime->last_user] = lifetime->next;
        *lifetime = saved[i].lifetime;
        lifetimes->owners[values[i]] = saved[i].owner;
    }
}

void hlo_lifetimes_release(const hlo_module *module, hlo_lifetimes *lifetimes)
{
    hlo_release(&module->store.config, lifetimes->live);
    hlo_release(&module->store.config, lifetimes->first_dead);
    hlo_release(&module->store.config, lifetimes->values);
    hlo_release(&module->store.config, lifetimes->current);
    hlo_release(&module->store.config, lifetimes->owners);
}
