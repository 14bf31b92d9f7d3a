#include "oracle/locate/cut.h"

#include "plan/passes.h"

typedef struct {
    const hlo_piece *piece;
    hlo_test_case *cut;
    hlo_values inputs;
    bool *is_needed; /* by value */
} cutter;

static void need(cutter *c, hlo_values values)
{
    for (size_t i = 0; i < values.count; i++)
        c->is_needed[values.at[i]] = true;
}

/* Also marks the values inside regions that capture, which does no harm. */
static void need_operands(cutter *c, const hlo_module *module, const hlo_node *op)
{
    need(c, hlo_values_in(op->graph, op->instr->operands));
    for (int i = 0; i < hlo_region_count(op); i++) {
        if (!hlo_captures(module, hlo_region_id(op, i)))
            continue;
        need(c, hlo_values_in(op->graph, hlo_region(op, i)->results));
        for (size_t k = 0; k < hlo_region(op, i)->body.count; k++) {
            hlo_node inner = hlo_body_node(op->graph, hlo_region(op, i), k);
            need_operands(c, module, &inner);
        }
    }
}

/* Afterwards the values that the piece makes are no longer marked as needed. */
static void choose_instructions(cutter *c, const hlo_module *module, bool *is_copied)
{
    const hlo_graph *graph = hlo_module_graph(module);
    const hlo_function_record *function = &graph->functions[c->piece->function];

    memset(is_copied, true, module->store.instrs.count);
    need(c, c->piece->outputs);
    for (size_t position = function->body.count; position-- > 0;) {
        hlo_node op = hlo_body_node(graph, function, position);
        bool is_used = false, is_inside = position >= c->piece->first && position < c->piece->end &&
                                          (!c->piece->chosen || c->piece->chosen[position]);
        for (int i = 0; is_inside && i < hlo_result_count(&op); i++) {
            is_used |= c->is_needed[hlo_result_value(&op, i)];
            c->is_needed[hlo_result_value(&op, i)] = false;
        }
        is_copied[op.instr - graph->instrs] = is_used;
        if (is_used)
            need_operands(c, module, &op);
    }
}

static void add_input(hlo_copier *copier, hlo_value *inputs, hlo_value value)
{
    cutter *c = copier->user;
    hlo_type type = hlo_copy_type(copier, hlo_module_graph(copier->from)->values[value].type);

    copier->values[value] = hlo_parameter(copier->to, type, NULL);
    c->is_needed[value] = false;
    inputs[c->inputs.count++] = value;
}

static void add_inputs(hlo_copier *copier)
{
    cutter *c = copier->user;
    const hlo_module *module = copier->from;
    const hlo_graph *graph = hlo_module_graph(module);
    hlo_values own = hlo_values_in(graph, graph->functions[c->piece->function].parameters);
    uint32_t level = module->functions.at[c->piece->function].level;
    size_t most = own.count;

    for (hlo_value value = 1; value < module->store.values.count; value++) {
        c->is_needed[value] &= module->functions.at[graph->values[value].function].level <= level;
        most += c->is_needed[value];
    }

    hlo_value *inputs = hlo_bump_allocate(&c->cut->bytes, most, sizeof *inputs);
    if (!hlo_builder_ok(copier->to, inputs != NULL))
        return;
    c->inputs.at = inputs;
    for (size_t i = 0; c->piece->keeps_parameters && i < own.count; i++)
        add_input(copier, inputs, own.at[i]);
    for (hlo_value value = 1; value < module->store.values.count; value++) {
        hlo_node maker = hlo_definition(module, value);
        if (c->is_needed[value] && !hlo_own_constant(copier, &maker))
            add_input(copier, inputs, value);
    }
}

static hlo_function copy_piece(hlo_copier *copier)
{
    cutter *c = copier->user;
    hlo_values outputs = c->piece->outputs;
    bool *is_copied = hlo_copier_room(copier, copier->from->store.instrs.count, sizeof *is_copied);
    hlo_value *results = hlo_copier_room(copier, outputs.count, sizeof *results);

    c->is_needed = hlo_copier_room(copier, copier->from->store.values.count, sizeof *c->is_needed);
    if (!is_copied || !results || !c->is_needed)
        return 0;
    choose_instructions(c, copier->from, is_copied);
    copier->live = is_copied;
    copier->to->module->aliases.count = 0;
    hlo_begin_function(copier->to, "main");
    add_inputs(copier);
    hlo_copy_body(copier, c->piece->function);
    for (size_t i = 0; i < outputs.count; i++)
        results[i] = copier->values[outputs.at[i]];
    return hlo_end_function(copier->to, results, outputs.count);
}

/* Gives `status`, and keeps the case only if that is HLO_OK. */
static hlo_status keep_if_ok(hlo_status status, hlo_test_case **c)
{
    if (status != HLO_OK) {
        hlo_test_case_free(*c);
        *c = NULL;
    }
    return status;
}

hlo_status hlo_cut_piece(const hlo_module *module, const hlo_piece *piece, hlo_test_case **cut, hlo_values *inputs,
                         hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = hlo_own_constant, .copy_entry = copy_piece};
    cutter c = {.piece = piece, .cut = hlo_test_case_new(&module->store.config)};

    *cut = c.cut;
    if (!c.cut)
        return hlo_out_of_memory(diag);

    hlo_status status = hlo_copy_module(module, &pass, &c, &c.cut->module, diag);
    *inputs = c.inputs;
    return keep_if_ok(status, cut);
}

static hlo_status copy_args(hlo_test_case *to, const hlo_tensor *args, size_t count, hlo_diag *diag)
{
    for (size_t i = 0; i < count; i++)
        if (!hlo_test_case_copy_arg(to, &args[i]))
            return hlo_out_of_memory(diag);
    return HLO_OK;
}

static hlo_status cut_entry(const hlo_module *module, hlo_values outputs, hlo_test_case **cut, hlo_diag *diag)
{
    hlo_piece piece = {module->entry, 0, hlo_entry_record(module)->body.count, outputs, .keeps_parameters = true};
    hlo_values inputs;

    return hlo_cut_piece(module, &piece, cut, &inputs, diag);
}

/* Gives the case these values of the entry as its arguments. */
static hlo_status compute_args(const hlo_subject *whole, hlo_values values, hlo_test_case *to, hlo_diag *diag)
{
    hlo_bump memory = {.config = &to->config};
    hlo_test_case *before;
    hlo_tensor *results;
    size_t count;

    HLO_TRY(cut_entry(whole->module, values, &before, diag));

    hlo_status status =
        hlo_run_reference(before->module, whole->args, whole->arg_count, whole->run, &memory, &results, &count, diag);
    if (status == HLO_OK)
        status = copy_args(to, results, count, diag);
    hlo_bump_release(&memory);
    hlo_test_case_free(before);
    return status;
}

hlo_status hlo_cut_with_operands(const hlo_subject *whole, const hlo_piece *piece, hlo_test_case **cut, hlo_diag *diag)
{
    hlo_values inputs;

    HLO_TRY(hlo_cut_piece(whole->module, piece, cut, &inputs, diag));
    return keep_if_ok(compute_args(whole, inputs, *cut, diag), cut);
}

static void note_uses(const hlo_module *module, hlo_span values, size_t position, size_t *last_use)
{
    for (size_t i = 0; i < values.count; i++)
        last_use[hlo_span_id(hlo_module_graph(module), values, i)] = position;
}

static void note_uses_by(const hlo_module *module, const hlo_node *op, size_t position, size_t *last_use)
{
    note_uses(module, op->instr->operands, position, last_use);
    for (int i = 0; i < hlo_region_count(op); i++) {
        if (!hlo_captures(module, hlo_region_id(op, i)))
            continue;
        note_uses(module, hlo_region(op, i)->results, position, last_use);
        for (size_t k = 0; k < hlo_region(op, i)->body.count; k++) {
            hlo_node inner = hlo_body_node(op->graph, hlo_region(op, i), k);
            note_uses_by(module, &inner, position, last_use);
        }
    }
}

void hlo_find_last_uses(const hlo_module *module, size_t *last_use)
{
    const hlo_function_record *entry = hlo_entry_record(module);

    for (size_t position = 0; position < entry->body.count; position++) {
        hlo_node op = hlo_entry_node(module, position);
        note_uses_by(module, &op, position, last_use);
    }
    note_uses(module, entry->results, entry->body.count, last_use);
}

hlo_values hlo_results_of(const hlo_node *op, hlo_bump *memory)
{
    hlo_value *results = hlo_bump_allocate(memory, op->instr->results.count, sizeof *results);

    for (int i = 0; results && i < hlo_result_count(op); i++)
        results[i] = hlo_result_value(op, i);
    return (hlo_values){results, op->instr->results.count};
}

hlo_status hlo_cut_instruction(const hlo_subject *whole, size_t position, hlo_test_case **cut, hlo_diag *diag)
{
    hlo_bump memory = {.config = &whole->module->store.config};
    hlo_node op = hlo_entry_node(whole->module, position);
    hlo_piece piece = {whole->module->entry, position, position + 1, hlo_results_of(&op, &memory),
                       .keeps_parameters = false};
    hlo_status status = piece.outputs.at ? hlo_cut_with_operands(whole, &piece, cut, diag) : hlo_out_of_memory(diag);

    hlo_bump_release(&memory);
    return status;
}

bool hlo_can_be_entered(const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    return opcode == HLO_OP_CALL || opcode == HLO_OP_COMPOSITE || opcode == HLO_OP_FUSION || opcode == HLO_OP_WHILE ||
           opcode == HLO_OP_IF || opcode == HLO_OP_CASE;
}

hlo_status hlo_cut_region(const hlo_subject *whole, size_t position, int region, hlo_test_case **cut, hlo_diag *diag)
{
    hlo_node op = hlo_entry_node(whole->module, position);
    const hlo_function_record *record = hlo_region(&op, region);
    hlo_piece piece = {hlo_region_id(&op, region), 0, record->body.count, hlo_values_in(op.graph, record->results),
                       .keeps_parameters = true};
    hlo_values inputs;

    HLO_TRY(hlo_cut_piece(whole->module, &piece, cut, &inputs, diag));

    hlo_value *outer = hlo_bump_allocate(&(*cut)->bytes, inputs.count, sizeof *outer);
    if (!outer)
        return keep_if_ok(hlo_out_of_memory(diag), cut);
    for (size_t i = 0; i < inputs.count; i++)
        outer[i] = i < record->parameters.count ? hlo_operand_value(&op, (int)i) : inputs.at[i];
    return keep_if_ok(compute_args(whole, (hlo_values){outer, inputs.count}, *cut, diag), cut);
}

hlo_status hlo_flatten_case(const hlo_subject *whole, hlo_test_case **flat, hlo_diag *diag)
{
    hlo_module *special;

    HLO_TRY(hlo_flatten(whole->module, whole->args, whole->arg_count, &special, diag));

    hlo_values results = hlo_values_in(hlo_module_graph(special), hlo_entry_record(special)->results);
    hlo_status status = cut_entry(special, results, flat, diag);
    hlo_module_free(special);
    HLO_TRY(status);
    return keep_if_ok(copy_args(*flat, whole->args, whole->arg_count, diag), flat);
}
