/* lib/trace shows what a run does. It has no evaluator of its own: it copies the module with a *report*, which is a
 * custom call, wherever something happens (reports.h), and the host runs that copy as any other. This file turns the
 * reports into *events*, one for each instruction that has run. The *sources* of an element are the operand elements
 * that it was computed from (sources.h).
 *
 * - The copy gives the same results as the module.
 * - Events are numbered in the order of the run, and each operand is linked to the earlier event that made it.
 * - Sources are either exact, or reported as not known. */
#include "graph/types.h"
#include "ref/team.h"
#include "trace/event.h"
#include "trace/reports.h"

/* A call, a loop or a branch that is running. */
typedef struct {
    const hlo_instr *instr;
    size_t first_passed; /* from here on, `passed` holds what goes into its next region, or came out of its last */
    bool is_testing;     /* a loop is in its condition, which leaves the state as it is */
} open_op;

struct hlo_trace {
    const hlo_module *module;
    hlo_module *reporting;
    bool keeps;
    hlo_bump tables, contents;
    uint64_t kept_bytes;
    size_t *first_leaf; /* in `latest`, by value; one more gives the end */
    hlo_traced *latest; /* what each leaf of each value last was */
    HLO_VECTOR(hlo_traced) passed;
    HLO_VECTOR(open_op) open;
    HLO_VECTOR(hlo_function) functions; /* that are running, outermost first */
    HLO_VECTOR(hlo_event_record *) events;
    size_t dropped; /* the events before those */
};

#define CONFIG(trace) (&(trace)->module->store.config)
#define ALLOCATED(diag, condition)          \
    do {                                    \
        if (!(condition))                   \
            return hlo_out_of_memory(diag); \
    } while (0)

static const char *leaf_name(hlo_trace *trace, hlo_value value, size_t leaf)
{
    const hlo_graph *graph = hlo_module_graph(trace->module);
    hlo_node op = hlo_definition(trace->module, value);
    bool is_result = hlo_opcode_of(&op) != HLO_OP_NONE;
    const char *name =
        is_result ? graph->text + graph->labels[op.instr->label].name : hlo_parameter_name(trace->module, value);
    size_t size = strlen(name) + 64;
    char *text = hlo_bump_allocate(&trace->tables, size, 1);

    if (!text)
        return NULL;
    if (!*name)
        hlo_append(text, size, "_%" PRIu32, value);
    else if (is_result && hlo_result_count(&op) > 1)
        hlo_append(text, size, "%s#%" PRIu32, name, value - op.instr->results.first);
    else
        hlo_append(text, size, "%s", name);
    if (hlo_value_shape(graph, value).dtype == HLO_TUPLE)
        hlo_append(text, size, "{%zu}", leaf);
    return text;
}

static hlo_status number_leaves(hlo_trace *trace, hlo_diag *diag)
{
    const hlo_store *store = &trace->module->store;
    size_t count = 0;

    ALLOCATED(diag, trace->first_leaf = hlo_bump_allocate(&trace->tables, store->values.count + 1, sizeof(size_t)));
    for (size_t value = 1; value < store->values.count; value++) {
        count += hlo_leaf_count(&store->graph, store->values.at[value].type);
        if (count > store->config.max_instructions + store->values.count)
            return hlo_fail(diag, HLO_LIMIT, "the module's tuples have too many parts to trace");
        trace->first_leaf[value + 1] = count;
    }
    ALLOCATED(diag, trace->latest = hlo_bump_allocate(&trace->tables, count, sizeof *trace->latest));
    return HLO_OK;
}

hlo_status hlo_trace_new(const hlo_module *module, int keeps, hlo_trace **trace, hlo_diag *diag)
{
    if (!module || !trace)
        return hlo_fail(diag, HLO_INVALID, "a trace needs a module, and somewhere to be put");

    const hlo_config *config = &module->store.config;
    hlo_trace *made = hlo_allocate(config, 1, sizeof *made);
    ALLOCATED(diag, made);
    *made = (hlo_trace){.module = module, .keeps = keeps, .tables.config = config, .contents.config = config};

    hlo_status status = number_leaves(made, diag);
    if (status == HLO_OK)
        status = hlo_add_reports(module, &made->reporting, diag);
    if (status == HLO_OK)
        *trace = made;
    else
        hlo_trace_free(made);
    return status;
}

void hlo_trace_free(hlo_trace *trace)
{
    if (!trace)
        return;
    hlo_module_free(trace->reporting);
    hlo_bump_release(&trace->tables);
    hlo_bump_release(&trace->contents);
    hlo_release(CONFIG(trace), trace->passed.at);
    hlo_release(CONFIG(trace), trace->open.at);
    hlo_release(CONFIG(trace), trace->functions.at);
    hlo_release(CONFIG(trace), trace->events.at);
    hlo_release(CONFIG(trace), trace);
}

const hlo_module *hlo_trace_module(const hlo_trace *trace)
{
    return trace->reporting;
}

size_t hlo_trace_count(const hlo_trace *trace)
{
    return trace->dropped + trace->events.count;
}

const hlo_event *hlo_trace_event(const hlo_trace *trace, size_t index)
{
    return index >= trace->dropped && index < hlo_trace_count(trace) ? &trace->events.at[index - trace->dropped]->event
                                                                     : NULL;
}

/* Appends the leaves of these values to `passed`. */
static hlo_status pass(hlo_trace *trace, hlo_span values, hlo_diag *diag)
{
    for (size_t i = 0; i < values.count; i++) {
        const size_t *leaves = &trace->first_leaf[hlo_span_id(hlo_module_graph(trace->module), values, i)];
        ALLOCATED(diag, HLO_EXTEND(CONFIG(trace), &trace->passed, trace->latest + leaves[0], leaves[1] - leaves[0]));
    }
    return HLO_OK;
}

static hlo_status keep(hlo_trace *trace, hlo_tensor *tensor, hlo_diag *diag)
{
    size_t bytes = (size_t)hlo_tensor_count(tensor) * hlo_dtype_size(tensor->dtype);

    trace->kept_bytes += bytes;
    ALLOCATED(diag, tensor->data = hlo_bump_copy(&trace->contents, tensor->data, bytes));
    ALLOCATED(diag,
              tensor->dims = hlo_bump_copy(&trace->contents, tensor->dims, (size_t)tensor->rank * sizeof(int64_t)));
    return HLO_OK;
}

/* What an event is made from. Its tensors are the step's operands from `first_tensor` on. */
typedef struct {
    const char *op;
    const hlo_instr *instr;  /* that made the results, or NULL */
    const hlo_instr *placed; /* that gives the line, or NULL */
    bool passes_on;
    const hlo_traced *operands;
    size_t operand_count, result_count, first_tensor;
    hlo_value first_value; /* of the results; 0 if they are no values of the module */
} event_draft;

static hlo_status make_results(hlo_trace *trace, const hlo_step *step, const event_draft *draft, hlo_traced *operands,
                               hlo_traced *results, hlo_diag *diag)
{
    hlo_value value = draft->first_value;

    for (size_t i = 0, leaf = trace->first_leaf[value]; i < draft->result_count; i++, leaf++) {
        size_t tensor = draft->first_tensor + i + (draft->passes_on ? 0 : draft->operand_count);
        results[i] = (hlo_traced){"", hlo_step_operand(step, tensor), hlo_trace_count(trace), i};
        if (trace->keeps && draft->passes_on)
            results[i].tensor = operands[i].tensor;
        else if (trace->keeps)
            HLO_TRY(keep(trace, &results[i].tensor, diag));
        if (!value)
            continue;
        while (leaf >= trace->first_leaf[value + 1])
            value++;
        results[i].name = trace->latest[leaf].name;
        if (!results[i].name)
            ALLOCATED(diag, results[i].name = leaf_name(trace, value, leaf - trace->first_leaf[value]));
        trace->latest[leaf] = results[i];
    }
    return HLO_OK;
}

static hlo_status add_event(hlo_trace *trace, const hlo_step *step, const event_draft *draft, hlo_diag *diag)
{
    const hlo_graph *graph = hlo_module_graph(trace->module);
    const hlo_label *label = &graph->labels[draft->placed ? draft->placed->label : 0];
    size_t count = draft->operand_count + draft->result_count;
    hlo_event_record *record = hlo_bump_allocate(&trace->contents, 1, sizeof *record);
    hlo_traced *operands = hlo_bump_allocate(&trace->contents, count, sizeof *operands);

    ALLOCATED(diag, record && operands);
    for (size_t i = 0; i < draft->operand_count; i++) {
        operands[i] = draft->operands[i];
        if (!trace->keeps)
            operands[i].tensor = hlo_step_operand(step, draft->first_tensor + i);
    }
    HLO_TRY(make_results(trace, step, draft, operands, operands + draft->operand_count, diag));

    hlo_function function = trace->functions.at[trace->functions.count - 1];
    *record =
        (hlo_event_record){{hlo_trace_count(trace), draft->op, graph->text + trace->module->functions.at[function].name,
                            label->line, label->column, (uint32_t)trace->functions.count - 1, draft->passes_on,
                            draft->operand_count, draft->result_count, operands, operands + draft->operand_count},
                           {graph, draft->instr}};
    ALLOCATED(diag, HLO_PUSH(CONFIG(trace), &trace->events, record));
    trace->kept_bytes += trace->keeps ? sizeof *record + count * sizeof *operands : 0;
    if (trace->kept_bytes > CONFIG(trace)->max_arena_bytes)
        return hlo_fail(diag, HLO_LIMIT, "after %zu events, the trace exceeds the limit of %" PRIu64 " bytes",
                        hlo_trace_count(trace), CONFIG(trace)->max_arena_bytes);
    return HLO_OK;
}

/* How many of a tuple's leaves come before those that a get_tuple_element takes. */
static size_t leaves_before(const hlo_node *op)
{
    size_t count = 0;

    for (int64_t i = 0; hlo_opcode_of(op) == HLO_OP_GET_TUPLE_ELEMENT && i < hlo_attr_int(op, ELEMENT_INDEX); i++)
        count += hlo_leaf_count(op->graph, (hlo_type)hlo_operand_shape(op, 0).dims[i]);
    return count;
}

static hlo_status note_instruction(hlo_trace *trace, const hlo_step *step, const hlo_node *op, bool passes_on,
                                   hlo_diag *diag)
{
    const hlo_label *label = &op->graph->labels[op->instr->label];
    hlo_span results = op->instr->results;
    size_t first = trace->passed.count;

    if (hlo_trace_enters(hlo_opcode_of(op)))
        first = trace->open.at[--trace->open.count].first_passed;
    else
        HLO_TRY(pass(trace, op->instr->operands, diag));

    size_t result_count =
        results.count ? trace->first_leaf[results.first + results.count] - trace->first_leaf[results.first] : 0;
    event_draft draft = {.op = hlo_ops[label->op ? label->op : hlo_opcode_of(op)].name,
                         .instr = op->instr,
                         .placed = op->instr,
                         .passes_on = passes_on,
                         .operands = trace->passed.at + first + leaves_before(op),
                         .operand_count = passes_on ? result_count : trace->passed.count - first,
                         .result_count = result_count,
                         .first_value = results.count ? results.first : 0};
    trace->passed.count = first;
    return add_event(trace, step, &draft, diag);
}

static hlo_status enter(hlo_trace *trace, const hlo_step *step, hlo_function function, hlo_diag *diag)
{
    const hlo_graph *graph = hlo_module_graph(trace->module);
    hlo_span parameters = graph->functions[function].parameters;
    const open_op *around = trace->open.count ? &trace->open.at[trace->open.count - 1] : NULL;
    event_draft draft = {.op = "parameter", .placed = around ? around->instr : NULL, .passes_on = around != NULL};

    ALLOCATED(diag, HLO_PUSH(CONFIG(trace), &trace->functions, function));
    for (size_t i = 0; i < parameters.count; i++, draft.first_tensor += draft.result_count) {
        draft.first_value = hlo_span_id(graph, parameters, i);
        draft.result_count = trace->first_leaf[draft.first_value + 1] - trace->first_leaf[draft.first_value];
        if (around) {
            draft.operands = trace->passed.at + around->first_passed + draft.first_tensor;
            draft.operand_count = draft.result_count;
        }
        HLO_TRY(add_event(trace, step, &draft, diag));
    }
    return HLO_OK;
}

static hlo_status leave(hlo_trace *trace, const hlo_step *step, hlo_function function, hlo_diag *diag)
{
    open_op *around = trace->open.count ? &trace->open.at[trace->open.count - 1] : NULL;

    if (!around || !around->is_testing) {
        trace->passed.count = around ? around->first_passed : 0;
        HLO_TRY(pass(trace, hlo_module_graph(trace->module)->functions[function].results, diag));
    }
    if (around) {
        around->is_testing = around->instr->op == HLO_OP_WHILE && !around->is_testing;
    } else {
        size_t count = trace->passed.count;
        HLO_TRY(add_event(trace, step, &(event_draft){"return", NULL, NULL, true, trace->passed.at, count, count, 0, 0},
                          diag));
    }
    trace->functions.count--;
    return HLO_OK;
}

hlo_status hlo_trace_step(hlo_trace *trace, const hlo_step *step, hlo_diag *diag)
{
    const hlo_graph *graph = hlo_module_graph(trace->module);
    hlo_trace_report report;

    if (hlo_opcode_of(step->op) != HLO_OP_CUSTOM_CALL ||
        strcmp(hlo_attr_text(step->op, CALL_TARGET), HLO_REPORT_TARGET) != 0)
        return HLO_UNSUPPORTED;
    if (hlo_team_of(step->frame).self != 0)
        return HLO_OK;
    if (!trace->keeps) {
        trace->dropped += trace->events.count;
        trace->events.count = 0;
        hlo_bump_release(&trace->contents);
    }
    /* Pointers into `passed` are then never made from NULL. */
    ALLOCATED(diag, HLO_RESERVE(CONFIG(trace), &trace->passed, 1));
    memcpy(&report, hlo_attr_text(step->op, CALL_CONFIG), sizeof report);
    if (report.kind == HLO_REPORT_ENTERED)
        return enter(trace, step, report.subject, diag);
    if (report.kind == HLO_REPORT_LEFT)
        return leave(trace, step, report.subject, diag);

    hlo_node op = {graph, &graph->instrs[report.subject]};
    if (report.kind != HLO_REPORT_OPENED)
        return note_instruction(trace, step, &op, report.kind == HLO_REPORT_PASSED, diag);
    ALLOCATED(diag, HLO_PUSH(CONFIG(trace), &trace->open,
                             (open_op){op.instr, trace->passed.count, hlo_opcode_of(&op) == HLO_OP_WHILE}));
    return pass(trace, op.instr->operands, diag);
}
