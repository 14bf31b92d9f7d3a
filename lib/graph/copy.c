#include "graph/copy.h"

#include "graph/live.h"

void *hlo_copier_room(hlo_copier *copier, size_t count, size_t item_size)
{
    void *room = hlo_bump_allocate(&copier->temporaries, count, item_size);

    return hlo_builder_ok(copier->to, room != NULL) ? room : NULL;
}

hlo_value *hlo_mapped_values(hlo_copier *copier, hlo_span values)
{
    hlo_value *mapped = hlo_copier_room(copier, values.count, sizeof *mapped);

    for (size_t i = 0; mapped && i < values.count; i++)
        mapped[i] = copier->values[hlo_span_id(hlo_module_graph(copier->from), values, i)];
    return mapped;
}

bool hlo_map_results(hlo_copier *copier, const hlo_node *op, hlo_value first)
{
    for (int i = 0; i < hlo_result_count(op); i++)
        copier->values[hlo_result_value(op, i)] = first ? first + (hlo_value)i : 0;
    return true;
}

hlo_type hlo_copy_type(hlo_copier *copier, hlo_type type)
{
    if (!copier->types[type])
        copier->types[type] = copier->pass->retype ? copier->pass->retype(copier, type)
                                                   : hlo_import_type(copier->to, hlo_module_graph(copier->from), type);
    return copier->types[type];
}

bool hlo_draft_of(hlo_copier *copier, const hlo_node *op, hlo_draft *draft)
{
    uint32_t attrs = op->instr->attrs;

    draft->op = draft->op ? draft->op : hlo_opcode_of(op);
    /* Two ops can share a list and read it differently, as numbers or as a text, so the op is remembered after it. */
    if (!draft->attrs && attrs) {
        if (!copier->attrs[attrs] || copier->attrs[attrs + 1] != hlo_opcode_of(op)) {
            copier->attrs[attrs] = hlo_store_attrs_of(&copier->to->module->store, op);
            copier->attrs[attrs + 1] = hlo_opcode_of(op);
        }
        draft->attrs = copier->attrs[attrs];
    }
    if (!draft->operands) {
        draft->operands = hlo_mapped_values(copier, op->instr->operands);
        draft->operand_count = op->instr->operands.count;
    }
    if (!draft->regions) {
        hlo_function *regions = hlo_copier_room(copier, op->instr->regions.count, sizeof *regions);
        for (int i = 0; regions && i < hlo_region_count(op); i++)
            regions[i] = hlo_copy_function(copier, hlo_region_id(op, i));
        draft->regions = regions;
        draft->region_count = op->instr->regions.count;
    }
    if (!draft->declared) {
        hlo_type *declared = hlo_copier_room(copier, op->instr->results.count, sizeof *declared);
        for (int i = 0; declared && i < hlo_result_count(op); i++)
            declared[i] = hlo_copy_type(copier, hlo_result_type(op, i));
        draft->declared = declared;
        draft->declared_count = op->instr->results.count;
    }
    return hlo_builder_ok(copier->to, true);
}

hlo_value hlo_copy_instr(hlo_copier *copier, const hlo_node *op, const hlo_value *operands)
{
    hlo_draft draft = hlo_draft_with(op, operands, NULL);

    if (hlo_opcode_of(op) == HLO_OP_CONSTANT) {
        hlo_blob blob = hlo_constant_blob(copier->from, op);
        return hlo_constant_in_place(copier->to, hlo_copy_type(copier, hlo_result_type(op, 0)), blob.data, blob.size);
    }
    return hlo_draft_of(copier, op, &draft) ? hlo_add_instr(copier->to, &draft) : 0;
}

size_t hlo_attrs_of(const hlo_node *op, hlo_attr attrs[2 * HLO_MAX_ATTRS])
{
    const hlo_op_info *info = &hlo_ops[hlo_opcode_of(op)];

    for (int i = 0; i < info->attr_count; i++) {
        hlo_list list = hlo_attr_list(op, i);
        attrs[i] = (hlo_attr){info->attrs[i].name, HLO_ATTR_INTS, (size_t)list.count, list.at};
        if (info->attrs[i].form == HLO_IS_TEXT)
            attrs[i] = (hlo_attr){attrs[i].name, HLO_ATTR_TEXT, hlo_attr_text_length(op, i), hlo_attr_text(op, i)};
        else if (info->attrs[i].form == HLO_IS_FLOAT)
            attrs[i].kind = HLO_ATTR_FLOAT;
    }
    return (size_t)info->attr_count;
}

bool hlo_refuse(hlo_copier *copier, hlo_status status, const char *format, ...)
{
    va_list args;

    if (!hlo_builder_ok(copier->to, true))
        return true;
    hlo_builder_fail(copier->to, status, "%s", "");
    va_start(args, format);
    hlo_vappend(copier->to->diag.message, sizeof copier->to->diag.message, format, args);
    va_end(args);
    hlo_builder_blame(copier->to, HLO_OP_NONE);
    return true;
}

uint32_t hlo_label_in_copy(hlo_copier *copier, const hlo_node *op)
{
    uint32_t label = op->instr->label;

    if (!copier->labels[label])
        copier->labels[label] = hlo_store_label_of(&copier->to->module->store, op->graph, label);
    return copier->labels[label];
}

void hlo_copy_body(hlo_copier *copier, hlo_function function)
{
    const hlo_graph *graph = hlo_module_graph(copier->from);
    const hlo_function_record *record = &graph->functions[function];
    uint32_t outer_label = copier->to->label;

    for (size_t i = 0; i < record->body.count && hlo_builder_ok(copier->to, true); i++) {
        hlo_node op = hlo_body_node(graph, record, i);
        if (!hlo_is_live(copier, &op))
            continue;
        copier->to->label = hlo_label_in_copy(copier, &op);

        hlo_value first_new = (hlo_value)copier->to->module->store.values.count;
        if (!copier->pass->rewrite || !copier->pass->rewrite(copier, &op))
            hlo_map_results(copier, &op, hlo_copy_instr(copier, &op, NULL));
        hlo_copy_op_annotations(copier, &op, first_new);
    }
    copier->to->label = outer_label;
}

void hlo_open_copy(hlo_copier *copier, hlo_function function)
{
    const hlo_graph *graph = hlo_module_graph(copier->from);
    const hlo_function_record *record = &graph->functions[function];

    hlo_begin_function(copier->to, graph->text + copier->from->functions.at[function].name);
    for (size_t i = 0; i < record->parameters.count; i++) {
        hlo_value parameter = hlo_span_id(graph, record->parameters, i);
        copier->values[parameter] = hlo_parameter(copier->to, hlo_copy_type(copier, graph->values[parameter].type),
                                                  hlo_parameter_name(copier->from, parameter));
    }
}

hlo_value *hlo_inline_region(hlo_copier *copier, const hlo_node *op, int region, const hlo_value *arguments)
{
    const hlo_function_record *function = hlo_region(op, region);

    for (size_t i = 0; arguments && i < function->parameters.count; i++)
        copier->values[hlo_span_id(op->graph, function->parameters, i)] = arguments[i];
    hlo_copy_body(copier, hlo_region_id(op, region));
    return hlo_mapped_values(copier, function->results);
}

hlo_function hlo_copy_function(hlo_copier *copier, hlo_function function)
{
    const hlo_function_record *record = &hlo_module_graph(copier->from)->functions[function];

    if (copier->functions[function])
        return copier->functions[function];
    hlo_open_copy(copier, function);
    hlo_copy_body(copier, function);

    hlo_function copy = hlo_end_function(copier->to, hlo_mapped_values(copier, record->results), record->results.count);
    if (copy && !hlo_captures(copier->from, function) && !hlo_captures(copier->to->module, copy))
        copier->functions[function] = copy;
    return copy;
}

static void copy_facts(hlo_builder *to, const hlo_module *from)
{
    const char *name = hlo_module_graph(from)->text + from->name;
    const char *frontend = hlo_module_graph(from)->text + from->frontend_attributes;

    hlo_builder_set_name(to, name, strlen(name));
    hlo_builder_set_frontend_attributes(to, frontend, strlen(frontend));
    hlo_builder_set_grid(to, from->replicas, from->partitions);
    if (hlo_builder_ok(to, true))
        to->module->has_result_sizes = from->has_result_sizes;
    for (size_t i = 0; i < from->aliases.count; i++)
        hlo_builder_add_alias(to, from->aliases.at[i]);
}

hlo_status hlo_copy_module(const hlo_module *from, const hlo_pass *pass, void *user, hlo_module **copy, hlo_diag *diag)
{
    const hlo_store *store = &from->store;
    hlo_copier copier = {from, hlo_builder_new(&store->config), pass, user, .temporaries = {.config = &store->config}};
    bool *live = hlo_find_live(from);
    hlo_function entry = 0;

    copier.live = live;
    copier.values = hlo_copier_room(&copier, store->values.count, sizeof *copier.values);
    copier.functions = hlo_copier_room(&copier, store->functions.count, sizeof *copier.functions);
    copier.types = hlo_copier_room(&copier, store->pool.count, sizeof *copier.types);
    copier.attrs = hlo_copier_room(&copier, store->pool.count, sizeof *copier.attrs);
    copier.labels = hlo_copier_room(&copier, store->labels.count, sizeof *copier.labels);
    copy_facts(copier.to, from);
    if (hlo_builder_ok(copier.to, live != NULL))
        entry = pass->copy_entry ? pass->copy_entry(&copier) : hlo_copy_function(&copier, from->entry);
    hlo_copy_other_annotations(&copier, entry);
    hlo_release(&store->config, live);
    hlo_bump_release(&copier.temporaries);
    return hlo_builder_finish(copier.to, entry, copy, diag);
}
