/* Has the backend give all of a flat module's intermediate values, and judges each instruction on those. A large module
 * goes to it in stretches, each with the values that the ones before have given. */
#include "oracle/locate/instruction.h"

/* The most bytes of values that one run of the backend gives, unless one instruction has more. */
enum { STRETCH_BYTES = 1 << 28 };

typedef struct {
    hlo_backend_values values;
    const hlo_test_case *flat;
    size_t count;      /* of the entry's instructions */
    size_t *last_use;  /* by value */
    void **blocks;     /* by value: the memory of its tensor, or NULL */
    bool *was_entered; /* by label */
    hlo_bump memory;
} scanner;

/* The values that the instructions from `first` up to `end` give; `at` is NULL if memory runs out. */
static hlo_values values_of(const hlo_module *flat, size_t first, size_t end, hlo_bump *memory)
{
    size_t most = 0, count = 0;

    for (size_t position = first; position < end; position++)
        most += hlo_entry_node(flat, position).instr->results.count;

    hlo_value *values = hlo_bump_allocate(memory, most, sizeof *values);
    for (size_t position = first; values && position < end; position++) {
        hlo_node op = hlo_entry_node(flat, position);
        for (int i = 0; hlo_opcode_of(&op) != HLO_OP_CONSTANT && i < hlo_result_count(&op); i++)
            if (!hlo_is_token(op.graph, hlo_result_value(&op, i)))
                values[count++] = hlo_result_value(&op, i);
    }
    return (hlo_values){values, count};
}

hlo_status hlo_expose_flat(const hlo_test_case *flat, hlo_test_case **exposed, hlo_diag *diag)
{
    hlo_bump memory = {.config = &flat->config};
    hlo_subject whole = hlo_subject_of(flat, NULL);
    size_t count = hlo_entry_record(flat->module)->body.count;
    hlo_piece piece = {flat->module->entry, 0, count, values_of(flat->module, 0, count, &memory),
                       .keeps_parameters = true};
    hlo_status status =
        piece.outputs.at ? hlo_cut_with_operands(&whole, &piece, exposed, diag) : hlo_out_of_memory(diag);

    hlo_bump_release(&memory);
    return status;
}

static size_t end_of_stretch(const scanner *c, size_t first)
{
    int64_t bytes = 0;

    for (size_t position = first; position < c->count; position++) {
        hlo_node op = hlo_entry_node(c->flat->module, position);
        for (int i = 0; hlo_opcode_of(&op) != HLO_OP_CONSTANT && i < hlo_result_count(&op); i++)
            bytes = hlo_saturating_add(bytes, hlo_max(hlo_shape_bytes(hlo_result_shape(&op, i)), 0));
        if (bytes > STRETCH_BYTES && position > first)
            return position;
    }
    return c->count;
}

/* One block holds the dimensions and then the elements. */
static bool hold(scanner *c, hlo_value value, const hlo_tensor *given)
{
    size_t dims_size = (size_t)given->rank * sizeof *given->dims;
    size_t size = (size_t)hlo_tensor_count(given) * hlo_dtype_size(given->dtype);
    char *block = hlo_allocate(c->memory.config, dims_size + size, 1);

    if (!block)
        return false;
    if (dims_size > 0)
        memcpy(block, given->dims, dims_size);
    if (size > 0)
        memcpy(block + dims_size, given->data, size);
    c->blocks[value] = block;
    c->values.tensors[value] =
        (hlo_tensor){given->dtype, given->rank, (const int64_t *)(void *)block, block + dims_size};
    return true;
}

static void drop_values_before(scanner *c, size_t position)
{
    for (hlo_value value = 0; value < c->flat->module->store.values.count; value++) {
        if (c->blocks[value] && c->last_use[value] < position) {
            hlo_release(c->memory.config, c->blocks[value]);
            c->blocks[value] = NULL;
            c->values.tensors[value].dtype = HLO_NO_DTYPE;
        }
    }
}

static void say_why_skipped(hlo_search *s, const hlo_reply *reply)
{
    enum { LONGEST_QUOTE = 200 };
    const char *message = reply->message ? reply->message : "";
    size_t length = strcspn(message, "\n");

    if (*s->skipped)
        return;
    hlo_append(s->skipped, sizeof s->skipped,
               "the instructions could not be judged one by one: asked for their values, the backend %s",
               reply->outcome == HLO_BACKEND_RAN ? "gave other results" : "failed");
    if (length > 0)
        hlo_append(s->skipped, sizeof s->skipped, " (%.*s)", (int)(length < LONGEST_QUOTE ? length : LONGEST_QUOTE),
                   message);
    hlo_append(s->skipped, sizeof s->skipped, ". With --no-locate only the results are judged");
}

/* The backend's memory lasts only until its next run. Sets `*fits` unless the reply is not one to this question. */
static hlo_status keep_reply(scanner *c, hlo_values asked, const hlo_reply *reply, bool *fits)
{
    *fits = reply->outcome == HLO_BACKEND_RAN && reply->result_count == asked.count &&
            hlo_check_tensors(reply->results, reply->result_count, "result", NULL) == HLO_OK;
    if (!*fits)
        say_why_skipped(c->values.search, reply);
    for (size_t i = 0; i < asked.count && *fits; i++)
        if (!hold(c, asked.at[i], &reply->results[i]))
            return hlo_out_of_memory(c->values.search->diag);
    return HLO_OK;
}

static hlo_status ask_for_values(scanner *c, size_t first, size_t end, const hlo_reply *given, bool *fits)
{
    hlo_search *s = c->values.search;
    hlo_piece piece = {c->flat->module->entry, first, end, values_of(c->flat->module, first, end, &c->memory),
                       .keeps_parameters = first == 0 && end == c->count};
    hlo_test_case *exposed;
    hlo_reply reply;

    *fits = true;
    if (!piece.outputs.at)
        return hlo_out_of_memory(s->diag);
    if (piece.outputs.count == 0)
        return HLO_OK;
    if (given)
        return keep_reply(c, piece.outputs, given, fits);
    HLO_TRY(hlo_cut_on_values(&c->values, &piece, false, &exposed));

    hlo_subject subject = hlo_subject_of(exposed, NULL);
    hlo_status status = hlo_ask_backend(s, &subject, &reply);
    if (status == HLO_OK)
        status = keep_reply(c, piece.outputs, &reply, fits);
    hlo_test_case_free(exposed);
    return status;
}

/* A backend shows the values of one process, and a collective takes those of all. */
static bool needs_other_processes(const hlo_module *module, const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    return (module->replicas > 1 || module->partitions > 1) && hlo_has_effect(module, op) &&
           opcode != HLO_OP_MANUAL_COMPUTATION && opcode != HLO_OP_CUSTOM_CALL;
}

/* Inlining copies a loop for each call of its function. It is entered once, unless it is in doubt. */
static hlo_status enter(scanner *c, size_t position, bool in_doubt, bool *is_found)
{
    hlo_search *s = c->values.search;
    hlo_node op = hlo_entry_node(c->flat->module, position);
    hlo_piece piece = {c->flat->module->entry, position, position + 1, .outputs = hlo_results_of(&op, &c->memory)};
    bool was_entered = c->was_entered[op.instr->label] && op.graph->labels[op.instr->label].line != 0;
    hlo_test_case *alone;

    if (was_entered && !in_doubt)
        return HLO_OK;
    if (!piece.outputs.at)
        return hlo_out_of_memory(s->diag);
    c->was_entered[op.instr->label] = true;
    HLO_TRY(hlo_cut_on_values(&c->values, &piece, false, &alone));

    hlo_subject subject = hlo_subject_of(alone, s->judge.run);
    hlo_status status =
        hlo_enter_passing(s, &subject, hlo_entry_record(alone->module)->body.count - 1, in_doubt, is_found);
    hlo_test_case_free(alone);
    return status;
}

static hlo_status check_instruction(scanner *c, size_t position, size_t *culprit, bool *is_inside)
{
    hlo_search *s = c->values.search;
    hlo_node op = hlo_entry_node(c->flat->module, position);
    hlo_instruction_ruling ruling;

    if (hlo_opcode_of(&op) == HLO_OP_CONSTANT)
        return HLO_OK;
    if (needs_other_processes(c->flat->module, &op))
        return HLO_UNSUPPORTED;
    HLO_TRY(hlo_judge_instruction(&c->values, position, &ruling));
    s->finding.instructions_judged++;

    /* Results that are right as a whole need no instruction to settle them. */
    bool in_doubt = ruling == HLO_INSTRUCTION_IN_DOUBT && !hlo_verdict_is_right(s->verdict);
    if (ruling != HLO_INSTRUCTION_WRONG && s->backend && hlo_can_be_entered(&op) && hlo_result_count(&op) > 0)
        HLO_TRY(enter(c, position, in_doubt, is_inside));
    else if (in_doubt)
        hlo_leave_unsettled(s, &op,
                            "would have passed with grossly wrong values too, even on the backend's own operands. "
                            "With --cut it can be tried on other inputs");
    if (ruling == HLO_INSTRUCTION_WRONG || *is_inside)
        *culprit = position;
    return HLO_OK;
}

static hlo_status scan(scanner *c, const hlo_reply *given, size_t *culprit, bool *is_inside)
{
    hlo_search *s = c->values.search;
    bool fits = true;

    for (size_t position = 0, end = 0; position < c->count && *culprit == SIZE_MAX; position++) {
        hlo_node op = hlo_entry_node(c->flat->module, position);
        if (hlo_search_must_end(s, position + 1, c->count))
            break;
        if (position == end) {
            end = given ? c->count : end_of_stretch(c, position);
            drop_values_before(c, position);
            HLO_TRY(ask_for_values(c, position, end, given, &fits));
        }
        if (!fits)
            break;

        hlo_status status = check_instruction(c, position, culprit, is_inside);
        HLO_TRY(hlo_if_fatal(status));
        if (status != HLO_OK)
            hlo_leave_unsettled(s, &op, "cannot be judged by itself");
    }
    hlo_search_must_end(s, c->count, c->count);
    return HLO_OK;
}

static bool open_scanner(scanner *c)
{
    const hlo_module *module = c->flat->module;
    hlo_values parameters = hlo_values_in(hlo_module_graph(module), hlo_entry_record(module)->parameters);

    c->values.tensors = hlo_bump_allocate(&c->memory, module->store.values.count, sizeof(hlo_tensor));
    c->values.chosen = hlo_bump_allocate(&c->memory, c->count, sizeof(bool));
    c->values.positions = hlo_bump_allocate(&c->memory, module->store.instrs.count, sizeof(size_t));
    c->last_use = hlo_bump_allocate(&c->memory, module->store.values.count, sizeof(size_t));
    c->blocks = hlo_bump_allocate(&c->memory, module->store.values.count, sizeof(void *));
    c->was_entered = hlo_bump_allocate(&c->memory, module->store.labels.count, sizeof(bool));
    if (!c->values.tensors || !c->values.chosen || !c->values.positions || !c->last_use || !c->blocks ||
        !c->was_entered)
        return false;
    for (size_t i = 0; i < parameters.count; i++)
        c->values.tensors[parameters.at[i]] = c->flat->args.at[i];
    for (size_t position = 0; position < c->count; position++)
        c->values.positions[hlo_entry_node(module, position).instr - hlo_module_graph(module)->instrs] = position;
    hlo_find_last_uses(module, c->last_use);
    return true;
}

hlo_status hlo_search_values(hlo_search *s, const hlo_test_case *flat, const hlo_reply *exposed, size_t *culprit,
                             bool *is_inside)
{
    scanner c = {{.search = s, .module = flat->module},
                 flat,
                 hlo_entry_record(flat->module)->body.count,
                 .memory = {.config = &s->config}};
    hlo_status status = HLO_OK;

    *culprit = SIZE_MAX;
    *is_inside = false;
    if (open_scanner(&c)) {
        status = scan(&c, exposed, culprit, is_inside);
        drop_values_before(&c, SIZE_MAX);
    } else {
        status = hlo_out_of_memory(s->diag);
    }
    hlo_bump_release(&c.memory);
    return status;
}
