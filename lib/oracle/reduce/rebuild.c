/* A candidate takes two copies: one makes the edit, and the next drops what that has left unused. */
#include "oracle/reduce/reducer.h"

static size_t array_count(const hlo_graph *graph, hlo_type type)
{
    hlo_shape shape = hlo_type_shape(graph, type);
    size_t count = shape.dtype != HLO_TUPLE && shape.dtype != HLO_TOKEN;

    for (int i = 0; shape.dtype == HLO_TUPLE && i < shape.rank; i++)
        count += array_count(graph, (hlo_type)shape.dims[i]);
    return count;
}

hlo_value hlo_add_argument(hlo_copier *copier, hlo_type type, const hlo_tensor *arg, const char *name)
{
    hlo_rebuild *rebuild = copier->user;

    if (arg && hlo_builder_ok(copier->to, true))
        hlo_builder_ok(copier->to, HLO_EXTEND(&rebuild->reducer->config, &rebuild->args, arg,
                                              array_count(hlo_builder_graph(copier->to), type)));
    return hlo_parameter(copier->to, type, name);
}

static hlo_value copy_parameter(hlo_copier *copier, hlo_value parameter, const hlo_tensor *arg)
{
    hlo_type type = hlo_copy_type(copier, hlo_module_graph(copier->from)->values[parameter].type);

    return hlo_add_argument(copier, type, arg, hlo_parameter_name(copier->from, parameter));
}

void hlo_expose(hlo_copier *copier, hlo_value value)
{
    hlo_rebuild *rebuild = copier->user;

    for (size_t i = 0; i < rebuild->results.count; i++)
        if (rebuild->results.at[i] == value)
            return;
    hlo_builder_ok(copier->to, HLO_PUSH(&rebuild->reducer->config, &rebuild->results, value));
}

static void keep_results(hlo_copier *copier)
{
    hlo_rebuild *rebuild = copier->user;
    hlo_span results = hlo_entry_of(copier->from)->results;
    const hlo_value *mapped = hlo_mapped_values(copier, results);

    if (mapped)
        hlo_builder_ok(copier->to, HLO_EXTEND(&rebuild->reducer->config, &rebuild->results, mapped, results.count));
}

/* Dead code in the entry comes to life as results. That in a region stays as it is, until an edit drops it. */
static void copy_all_of_entry(hlo_copier *copier)
{
    const bool *live = copier->live;
    bool *all = hlo_copier_room(copier, copier->from->store.instrs.count, sizeof *all);
    const hlo_function_record *entry = hlo_entry_of(copier->from);

    if (!all)
        return;
    memset(all, true, copier->from->store.instrs.count * sizeof *all);
    copier->live = all;
    hlo_copy_body(copier, copier->from->entry);
    for (size_t i = 0; i < entry->body.count; i++) {
        hlo_node op = hlo_body_node(hlo_module_graph(copier->from), entry, i);
        if (!live[hlo_index_of(&op)] && hlo_result_count(&op) > 0)
            hlo_expose(copier, copier->values[hlo_result_value(&op, 0)]);
    }
}

static hlo_function copy_entry(hlo_copier *copier)
{
    hlo_rebuild *rebuild = copier->user;
    const hlo_graph *graph = hlo_module_graph(copier->from);
    hlo_span parameters = hlo_entry_of(copier->from)->parameters;

    hlo_begin_function(copier->to, graph->text + copier->from->functions.at[copier->from->entry].name);
    for (size_t i = 0, leaf = 0; i < parameters.count; i++) {
        hlo_value parameter = hlo_span_id(graph, parameters, i);
        const hlo_tensor *arg = leaf < rebuild->from->args.count ? &rebuild->from->args.at[leaf] : NULL;
        copier->values[parameter] =
            (rebuild->add_parameter ? rebuild->add_parameter : copy_parameter)(copier, parameter, arg);
        leaf += array_count(graph, graph->values[parameter].type);
    }
    if (rebuild->keeps_dead_code)
        copy_all_of_entry(copier);
    else
        hlo_copy_body(copier, copier->from->entry);
    (rebuild->add_results ? rebuild->add_results : keep_results)(copier);
    return hlo_end_function(copier->to, rebuild->results.at, rebuild->results.count);
}

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
    const hlo_rebuild *rebuild = copier->user;

    return rebuild->rewrite && rebuild->rewrite(copier, op);
}

hlo_status hlo_rebuild_module(hlo_rebuild *rebuild, hlo_module **module)
{
    hlo_pass pass = {.rewrite = rewrite, .copy_entry = copy_entry, .drops_annotations = rebuild->drops_annotations};

    *module = NULL;
    rebuild->bytes.config = &rebuild->reducer->config;
    if (hlo_copy_module(rebuild->from->module, &pass, rebuild, module, NULL) == HLO_NO_MEMORY)
        return hlo_out_of_memory(rebuild->reducer->diag);
    return HLO_OK;
}

void hlo_rebuild_release(hlo_rebuild *rebuild)
{
    hlo_release(&rebuild->reducer->config, rebuild->args.at);
    hlo_release(&rebuild->reducer->config, rebuild->results.at);
    hlo_bump_release(&rebuild->bytes);
}

static void mark_used(const hlo_graph *graph, hlo_span values, bool *used)
{
    for (size_t i = 0; i < values.count; i++)
        used[hlo_span_id(graph, values, i)] = true;
}

static bool *find_used_values(hlo_copier *copier)
{
    const hlo_graph *graph = hlo_module_graph(copier->from);
    bool *used = hlo_copier_room(copier, copier->from->store.values.count, sizeof *used);

    if (!used)
        return NULL;
    mark_used(graph, hlo_entry_of(copier->from)->results, used);
    for (size_t i = 1; i < copier->from->store.instrs.count; i++) {
        hlo_node op = {graph, &graph->instrs[i]};
        for (int r = 0; copier->live[i] && r < hlo_region_count(&op); r++)
            mark_used(graph, hlo_region(&op, r)->results, used);
        if (copier->live[i])
            mark_used(graph, op.instr->operands, used);
    }
    return used;
}

static hlo_value add_parameter_if_used(hlo_copier *copier, hlo_value parameter, const hlo_tensor *arg)
{
    hlo_rebuild *rebuild = copier->user;

    if (!rebuild->edit)
        rebuild->edit = find_used_values(copier);

    const bool *used = rebuild->edit;
    return used && (used[parameter] || rebuild->reducer->options.keeps_parameters)
               ? copy_parameter(copier, parameter, arg)
               : 0;
}

/* Donations go by position, so they last only while the signature does. */
static void check_donations(hlo_module *module, const hlo_module *original)
{
    bool holds =
        module->parameters.count == original->parameters.count && module->results.count == original->results.count;

    for (size_t i = 0; holds && i < module->aliases.count; i++)
        holds = module->parameters.at[module->aliases.at[i].parameter].type ==
                module->results.at[module->aliases.at[i].result].type;
    if (!holds)
        module->aliases.count = 0;
}

static hlo_status tidy(const hlo_rebuild *edit, hlo_module *edited, hlo_test_case *candidate)
{
    hlo_test_case draft = {.module = edited, .args = {edit->args.at, edit->args.count, edit->args.count}};
    hlo_rebuild rebuild = {edit->reducer, &draft, .rewrite = hlo_own_constant, .add_parameter = add_parameter_if_used};

    if (edit->keeps_dead_code) {
        rebuild.keeps_dead_code = true;
        rebuild.add_parameter = NULL;
    }

    hlo_status status = hlo_rebuild_module(&rebuild, &candidate->module);
    for (size_t i = 0; status == HLO_OK && i < rebuild.args.count; i++)
        if (!hlo_test_case_copy_arg(candidate, &rebuild.args.at[i]))
            status = hlo_out_of_memory(edit->reducer->diag);
    if (candidate->module)
        check_donations(candidate->module, edit->from->module);
    hlo_rebuild_release(&rebuild);
    return status;
}

hlo_status hlo_rebuild_case(hlo_rebuild *rebuild, hlo_test_case **candidate)
{
    hlo_module *edited;
    hlo_status status = hlo_rebuild_module(rebuild, &edited);

    *candidate = edited ? hlo_test_case_new(&rebuild->reducer->config) : NULL;
    if (edited)
        status = *candidate ? tidy(rebuild, edited, *candidate) : hlo_out_of_memory(rebuild->reducer->diag);
    if (*candidate && (status != HLO_OK || !(*candidate)->module)) {
        hlo_test_case_free(*candidate);
        *candidate = NULL;
    }
    hlo_module_free(edited);
    hlo_rebuild_release(rebuild);
    return status;
}
