/* Freezes arguments into a lowered module, and works out what depends on them alone. That part of the entry becomes a
 * program of its own, which runs once, and its results become constants. */
#include "plan/passes.h"

/* What becomes of an instruction. One that is FIXED could be folded, but its results would take more room than what
 * they are made from, as a broadcast's do; it stays if a run needs it. */
typedef enum { IN_ANOTHER_FUNCTION, VARYING, FIXED, FOLDED } fate;

typedef struct {
    bool is_fixed, is_needed;
    int64_t cost; /* the bytes that an image must hold to have it */
    void *data;   /* once it is folded */
} value_facts;

typedef struct {
    const hlo_module *module;
    const hlo_graph *graph;
    const hlo_function_record *entry;
    const hlo_tensor *args;
    fate *fates;
    value_facts *values;
    hlo_value *folded; /* the values that become constants */
    size_t folded_count;
} freezer;

static int64_t bytes_of(const freezer *f, hlo_value value)
{
    return hlo_shape_bytes(hlo_value_shape(f->graph, value));
}

static bool is_pure(const freezer *f, const hlo_node *op)
{
    hlo_role role = hlo_ops[hlo_opcode_of(op)].role;

    for (int i = 0; i < hlo_region_count(op); i++)
        if (hlo_captures(f->module, hlo_region_id(op, i)))
            return false;
    return role != HLO_ROLE_CONTROL && role != HLO_ROLE_EFFECT && !hlo_has_effect(f->module, op);
}

static fate decide(const freezer *f, const hlo_node *op)
{
    bool is_constant = hlo_opcode_of(op) == HLO_OP_CONSTANT;
    int64_t cost = is_constant ? (int64_t)hlo_constant_blob(f->module, op).size : 0, bytes = 0;

    if (!is_constant && !is_pure(f, op))
        return VARYING;
    for (int i = 0; i < hlo_operand_count(op); i++) {
        if (!f->values[hlo_operand_value(op, i)].is_fixed)
            return VARYING;
        cost = hlo_saturating_add(cost, f->values[hlo_operand_value(op, i)].cost);
    }
    for (int i = 0; i < hlo_result_count(op); i++) {
        hlo_value result = hlo_result_value(op, i);
        f->values[result] = (value_facts){.is_fixed = true, .cost = hlo_min(cost, bytes_of(f, result))};
        bytes = hlo_saturating_add(bytes, bytes_of(f, result));
    }
    return is_constant || bytes > cost ? FIXED : FOLDED;
}

static void decide_fates(const freezer *f)
{
    for (size_t i = 0; i < f->entry->parameters.count; i++) {
        hlo_value parameter = hlo_span_id(f->graph, f->entry->parameters, i);
        f->values[parameter] = (value_facts){.is_fixed = f->args[i].data != NULL, .cost = bytes_of(f, parameter)};
    }
    for (size_t i = 0; i < f->entry->body.count; i++) {
        hlo_node op = hlo_body_node(f->graph, f->entry, i);
        f->fates[op.instr - f->graph->instrs] = decide(f, &op);
    }
}

static void need(const freezer *f, hlo_span values)
{
    for (size_t i = 0; i < values.count; i++)
        f->values[hlo_span_id(f->graph, values, i)].is_needed = true;
}

/* Goes backward, so that it meets every use of a value, also in a region, before the instruction that makes it. */
static void find_needs(freezer *f, const bool *live)
{
    for (size_t i = 1; i < f->module->store.functions.count; i++)
        need(f, f->graph->functions[i].results);
    for (size_t i = f->module->store.instrs.count - 1; i > 0; i--) {
        const hlo_instr *instr = &f->graph->instrs[i];
        bool stays = live[i] && f->fates[i] < FIXED;
        for (hlo_value value = instr->results.first; value < instr->results.first + instr->results.count; value++) {
            stays |= f->fates[i] == FIXED && f->values[value].is_needed;
            if (f->fates[i] == FOLDED && f->values[value].is_needed)
                f->folded[f->folded_count++] = value;
        }
        if (stays)
            need(f, instr->operands);
    }
}

static hlo_value constant_for(hlo_copier *copier, hlo_value value, const void *data)
{
    const freezer *f = copier->user;

    return hlo_constant_in_place(copier->to, hlo_copy_type(copier, f->graph->values[value].type), data,
                                 (size_t)bytes_of(f, value));
}

static void open_entry(hlo_copier *copier, bool takes_arguments)
{
    const freezer *f = copier->user;

    hlo_begin_function(copier->to, f->graph->text + f->module->functions.at[f->module->entry].name);
    for (size_t i = 0; takes_arguments && i < f->entry->parameters.count; i++) {
        hlo_value value = hlo_span_id(f->graph, f->entry->parameters, i);
        if (!f->args[i].data)
            copier->values[value] = hlo_parameter(copier->to, hlo_copy_type(copier, f->graph->values[value].type),
                                                  hlo_parameter_name(f->module, value));
    }
    for (size_t i = 0; i < f->entry->parameters.count; i++) {
        hlo_value value = hlo_span_id(f->graph, f->entry->parameters, i);
        if (f->args[i].data)
            copier->values[value] = constant_for(copier, value, f->args[i].data);
    }
}

static bool skip_varying(hlo_copier *copier, const hlo_node *op)
{
    return ((const freezer *)copier->user)->fates[op->instr - op->graph->instrs] == VARYING;
}

static hlo_function copy_fixed_part(hlo_copier *copier)
{
    const freezer *f = copier->user;
    hlo_value *results = hlo_copier_room(copier, f->folded_count, sizeof *results);

    open_entry(copier, false);
    hlo_copy_body(copier, f->module->entry);
    for (size_t i = 0; results && i < f->folded_count; i++)
        results[i] = copier->values[f->folded[i]];
    return hlo_end_function(copier->to, results, f->folded_count);
}

/* Runs the fixed part, into memory that the copy owns. */
static void run_fixed_part(hlo_copier *copier, const hlo_program *program)
{
    const freezer *f = copier->user;
    hlo_builder *to = copier->to;
    size_t arena_size = (size_t)hlo_min((int64_t)hlo_program_arena_size(program), PTRDIFF_MAX);
    hlo_tensor *results = hlo_copier_room(copier, f->folded_count, sizeof *results);
    void *arena = hlo_copier_room(copier, arena_size, 1);

    for (size_t i = 0; results && i < f->folded_count; i++) {
        results[i] = hlo_program_result(program, i).tensor;
        results[i].data = f->values[f->folded[i]].data = hlo_builder_room(to, (size_t)bytes_of(f, f->folded[i]));
    }
    if (hlo_builder_ok(to, true))
        to->status = hlo_run(program, arena, arena_size, NULL, 0, results, f->folded_count, NULL, &to->diag);
}

static void fold(hlo_copier *copier)
{
    static const hlo_pass pass = {.rewrite = skip_varying, .copy_entry = copy_fixed_part};
    hlo_builder *to = copier->to;
    hlo_module *part = NULL;
    hlo_program *program = NULL;

    to->status = hlo_copy_module(copier->from, &pass, copier->user, &part, &to->diag);
    if (to->status == HLO_OK)
        to->status = hlo_schedule(part, &(hlo_prepare_options){.threads = 1}, &program, &to->diag);
    if (to->status == HLO_OK)
        run_fixed_part(copier, program);
    hlo_program_free(program);
    hlo_module_free(part);
}

static bool substitute(hlo_copier *copier, const hlo_node *op)
{
    const freezer *f = copier->user;
    fate of_op = f->fates[op->instr - op->graph->instrs];
    bool is_needed = false;

    for (int i = 0; i < hlo_result_count(op); i++) {
        hlo_value result = hlo_result_value(op, i);
        is_needed |= f->values[result].is_needed;
        if (f->values[result].data)
            copier->values[result] = constant_for(copier, result, f->values[result].data);
    }
    return of_op == FOLDED || (of_op == FIXED && !is_needed);
}

static hlo_function copy_frozen_entry(hlo_copier *copier)
{
    freezer *f = copier->user;

    f->fates = hlo_copier_room(copier, f->module->store.instrs.count, sizeof *f->fates);
    f->values = hlo_copier_room(copier, f->module->store.values.count, sizeof *f->values);
    f->folded = hlo_copier_room(copier, f->module->store.values.count, sizeof *f->folded);
    if (!hlo_builder_ok(copier->to, true))
        return 0;
    decide_fates(f);
    find_needs(f, copier->live);
    fold(copier);
    open_entry(copier, true);
    hlo_copy_body(copier, f->module->entry);
    return hlo_end_function(copier->to, hlo_mapped_values(copier, f->entry->results), f->entry->results.count);
}

hlo_status hlo_freeze(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy, hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = substitute, .copy_entry = copy_frozen_entry};
    const hlo_graph *graph = hlo_module_graph(module);
    freezer f = {.module = module, .graph = graph, .entry = &graph->functions[module->entry], .args = options->args};

    if (f.entry->parameters.count != options->arg_count)
        return hlo_fail(diag, HLO_UNSUPPORTED, "the arguments of this module cannot be frozen");
    for (size_t i = 0; i < options->arg_count; i++)
        if (f.args[i].data &&
            hlo_tensor_count(&f.args[i]) != hlo_value_shape(graph, hlo_span_id(graph, f.entry->parameters, i)).count)
            return hlo_fail(diag, HLO_UNSUPPORTED, "argument %zu cannot be frozen: it is padded to its bounds", i);
    return hlo_copy_module(module, &pass, &f, copy, diag);
}
