/* What src/machine.js calls. Each run has a WASM instance of its own, so the state here is that of one run, and
 * JavaScript's garbage collector frees all of it. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "npm/export.h"
#include "support/checks.h"
#include "support/elements.h"
#include "support/inputs.h"

hlo_status IMPORT(host_write)(void *user, const void *bytes, size_t size);
void IMPORT(host_source)(void *user, size_t operand, int64_t element);
/* `failure` is "" if the check passed. */
void IMPORT(host_check)(const char *target, const char *failure, uint32_t line, uint32_t column);

/* A run that outgrows the trace goes on without it. */
enum { MAX_EVENTS = 100000, MAX_BYTES = 256 << 20 };

static const hlo_config config = {.size = sizeof config, .max_arena_bytes = MAX_BYTES};
static hlo_diag diag;
static memory blocks;
static hlo_module *module;
static hlo_trace *trace;
static hlo_program *program;
static hlo_tensor *args, *results;
static void *arena;
static const char *report_target; /* of the custom calls that feed the trace */
static bool is_full;
static hlo_event ending; /* stands for the return of a run whose trace is full */

/* The command's helpers report their failures through this. */
void complain(const char *place, const char *format, ...)
{
    va_list list;

    (void)place;
    va_start(list, format);
    vsnprintf(diag.message, sizeof diag.message, format, list);
    va_end(list);
}

void *EXPORT(allocate)(size_t size)
{
    return malloc(size);
}

void EXPORT(release)(void *block)
{
    free(block);
}

const hlo_diag *EXPORT(last_error)(void)
{
    return &diag;
}

const char *EXPORT(op_name)(size_t index)
{
    return hlo_op_name(index);
}

hlo_status EXPORT(write_meaning)(const char *op)
{
    return hlo_op_explain(op, host_write, NULL, &diag);
}

hlo_status EXPORT(write_example)(const char *op, hlo_print_form form)
{
    hlo_module *example = NULL;
    hlo_status status = hlo_op_example(NULL, op, &example, &diag);

    status = status == HLO_OK ? hlo_module_print(example, form, host_write, NULL, &diag) : status;
    hlo_module_free(example);
    return status;
}

hlo_status EXPORT(read_module)(const char *text, size_t size)
{
    hlo_status status = hlo_module_read(&config, text, size, NULL, &module, &diag);

    if (status != HLO_OK)
        return status;
    args = hold(&blocks, hlo_module_parameter_count(module), sizeof *args);
    return args ? hlo_trace_new(module, true, &trace, &diag) : HLO_NO_MEMORY;
}

hlo_status EXPORT(try_module)(const char *text, size_t size)
{
    hlo_module *tried = NULL;
    hlo_status status = hlo_module_read(&config, text, size, NULL, &tried, &diag);

    hlo_module_free(tried);
    return status;
}

size_t EXPORT(parameter_count)(void)
{
    return hlo_module_parameter_count(module);
}

static int count_up(hlo_tensor *tensor)
{
    int64_t count = hlo_tensor_count(tensor);

    if (count == HLO_DYNAMIC)
        return refuse(NULL, "%s has a dynamic dimension, so it needs a literal", shape_text(tensor).text);
    if (count > MAX_BYTES / (int64_t)hlo_dtype_size(tensor->dtype))
        return refuse(NULL, "%s is too large to fill in", shape_text(tensor).text);
    TRY(hold_elements(&blocks, tensor));
    for (size_t i = 0; i < (size_t)count; i++)
        set_element(tensor, i, HLO_U64, &(uint64_t){i + 1});
    return EXIT_OK;
}

static int read_argument(const char *literal, hlo_tensor *tensor)
{
    hlo_tensor declared = *tensor;

    TRY(read_literal(&blocks, literal, tensor));
    if (!same_dims(tensor, &declared))
        return refuse(NULL, "this is %s, but the parameter is %s", shape_text(tensor).text, shape_text(&declared).text);
    return EXIT_OK;
}

/* An empty literal stands for 1, 2, 3, ... */
hlo_status EXPORT(set_argument)(size_t index, const char *literal)
{
    args[index] = hlo_module_parameter(module, index).tensor;

    int outcome = *literal ? read_argument(literal, &args[index]) : count_up(&args[index]);
    return outcome == EXIT_OK ? HLO_OK : HLO_INVALID;
}

static hlo_status report_to_trace(const hlo_step *step, hlo_diag *cause)
{
    hlo_step_info info;

    hlo_step_describe(step, &info, sizeof info);
    if (is_full)
        return strcmp(info.target, report_target) == 0 ? HLO_OK : HLO_UNSUPPORTED;

    hlo_status status = hlo_trace_step(trace, step, cause);
    if (status != HLO_OK && status != HLO_LIMIT)
        return status;
    report_target = info.target;
    is_full = status == HLO_LIMIT || hlo_trace_count(trace) >= MAX_EVENTS;
    return HLO_OK;
}

/* The run goes on after a failed check, so that the check gets its event. The worker ends the run after that. */
static hlo_status report_check(const hlo_step *step, hlo_diag *cause)
{
    hlo_status status = run_check(step, cause);
    hlo_step_info info;

    if (status != HLO_OK && status != HLO_FAILED)
        return status;
    hlo_step_describe(step, &info, sizeof info);
    host_check(info.target, status == HLO_FAILED ? cause->message : "", info.line, info.column);
    return HLO_OK;
}

static hlo_status custom_call(void *user, const hlo_step *step, hlo_diag *cause)
{
    hlo_status status = report_to_trace(step, cause);

    (void)user;
    return status == HLO_UNSUPPORTED ? report_check(step, cause) : status;
}

/* One instruction at a time, so that the worker can look at the clock and at its messages. */
static const hlo_run_options stepwise = {
    .size = sizeof stepwise, .custom_call = custom_call, .infeed = feed_zeros, .outfeed = feed_zeros, .max_steps = 1};

static hlo_status note_ending(hlo_status status)
{
    if (status != HLO_OK || !is_full)
        return status;

    size_t count = hlo_trim_results(program, results);
    hlo_traced *values = hold(&blocks, count, sizeof *values);
    if (!values)
        return HLO_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        values[i] = (hlo_traced){"", results[i], hlo_trace_count(trace), i};
    ending = (hlo_event){.op = "return", .function = "", .result_count = count, .results = values};
    return HLO_OK;
}

hlo_status EXPORT(start)(void)
{
    hlo_prepare_options options = {.size = sizeof options, .args = args, .arg_count = parameter_count()};
    hlo_status status = hlo_prepare(hlo_trace_module(trace), &options, &program, &diag);

    if (status != HLO_OK)
        return status;

    size_t count = hlo_program_result_count(program), arena_size = (size_t)hlo_program_arena_size(program);
    results = hold(&blocks, count, sizeof *results);
    arena = hold(&blocks, arena_size, 1);
    if (!results || !arena)
        return HLO_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        results[i] = hlo_program_result(program, i).tensor;
        if (hold_elements(&blocks, &results[i]) != EXIT_OK)
            return HLO_NO_MEMORY;
    }
    return note_ending(hlo_run(program, arena, arena_size, args, options.arg_count, results, count, &stepwise, &diag));
}

hlo_status EXPORT(resume)(void)
{
    return note_ending(hlo_resume(program, arena, &stepwise, &diag));
}

bool EXPORT(trace_is_full)(void)
{
    return is_full;
}

size_t EXPORT(event_count)(void)
{
    return trace ? hlo_trace_count(trace) + (ending.op != NULL) : 0;
}

static const hlo_event *event_at(size_t index)
{
    return index < hlo_trace_count(trace) ? hlo_trace_event(trace, index) : &ending;
}

/* An event's values are its operands, and then its results. */
static const hlo_traced *value_at(size_t index, size_t position)
{
    const hlo_event *event = event_at(index);

    return position < event->operand_count ? &event->operands[position]
                                           : &event->results[position - event->operand_count];
}

/* The words of this function and the next last until its next call. */
const uintptr_t *EXPORT(describe_event)(size_t index)
{
    static uintptr_t words[7];
    const hlo_event *event = event_at(index);

    words[0] = (uintptr_t)event->op;
    words[1] = (uintptr_t)event->function;
    words[2] = event->line;
    words[3] = event->column;
    words[4] = event->depth;
    words[5] = event->operand_count;
    words[6] = event->result_count;
    return words;
}

const uintptr_t *EXPORT(describe_value)(size_t index, size_t position)
{
    static uintptr_t words[6];
    const hlo_traced *value = value_at(index, position);

    words[0] = (uintptr_t)value->name;
    words[1] = (uintptr_t)hlo_dtype_name(value->tensor.dtype);
    words[2] = (uintptr_t)value->tensor.rank;
    words[3] = (uintptr_t)value->tensor.dims;
    words[4] = value->event;
    words[5] = value->result;
    return words;
}

const char *EXPORT(describe_element)(size_t index, size_t position, size_t element)
{
    static phrase text;

    text = element_text(&value_at(index, position)->tensor, element);
    return text.text;
}

int EXPORT(visit_sources)(size_t index, size_t result, size_t element)
{
    return hlo_event_sources(hlo_trace_event(trace, index), result, (int64_t)element, host_source, NULL);
}
