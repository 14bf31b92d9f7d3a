#include "support/job.h"

#include <inttypes.h>

#include "support/checks.h"
#include "support/interrupt.h"
#include "support/plugin.h"
#include "support/pool.h"

hlo_config limits = {.size = sizeof limits};

static const char *entry, *custom_calls_path, *instruction_set;
static int kernels = HLO_KERNELS_REFERENCE, target = HLO_TARGET_HOST;
static bool has_target;
static uint64_t threads = 1, replicas, partitions, max_steps;
static bool strict, check_nans;
static hlo_step_fn custom_calls;

const option module_options[] = {
    {"--entry", "NAME", "start from this function or computation", .text = &entry},
    {"--max-file-bytes", "N", "limit a file's size, unpacked; N may end in K, M, G or T",
     .number = &limits.max_file_bytes, .min = 1},
    {"--max-nesting", "N", "limit the depth of regions, calls, tuples and attributes", .number = &limits.max_nesting,
     .min = 1},
    {"--max-rank", "N", "limit a tensor's dimensions", .number = &limits.max_rank, .min = 1},
    {"--max-elements", "N", "limit a tensor's elements", .number = &limits.max_elements, .min = 1},
    {"--max-instructions", "N", "limit a module's instructions", .number = &limits.max_instructions, .min = 1},
    {"--max-arena-bytes", "N", "limit a run's working memory", .number = &limits.max_arena_bytes, .min = 1},
    {0},
};

const option plan_options[] = {
    {"--kernels", "reference|tile", "the accurate kernels (default), or the vectorized ones", .choice = &kernels},
    {"--target", "host|microcontroller",
     "what the tile path's blocks suit (default: host; for C source, microcontroller)", .choice = &target,
     .flag = &has_target},
    {"--threads", "N", "use up to N threads (default: 1)", .number = &threads, .min = 1, .max = MAX_THREADS},
    {"--replicas", "N", "run N replicas; inputs and results get a leading dimension of processes", .number = &replicas,
     .min = 1, .max = INT32_MAX},
    {"--partitions", "N", "the same for partitions, within each replica", .number = &partitions, .min = 1,
     .max = INT32_MAX},
    {0},
};

const option run_options[] = {
    {"--strict", NULL, "fail at the first result that the specification leaves open", .flag = &strict},
    {"--check-nans", NULL, "fail at the first NaN or infinity made from finite operands", .flag = &check_nans},
    {"--custom-calls", "LIB.so", "pass unknown custom calls to this library's hlo_custom_call",
     .text = &custom_calls_path},
    {"--instruction-set", "NAME", "force the tile path's micro-kernels; hlo --version lists them",
     .text = &instruction_set},
    {"--max-steps", "N", "give up after N instructions", .number = &max_steps, .min = 1},
    {0},
};

int job_open(job *j, int count, char **words)
{
    TRY(job_load(j, words[0]));
    return job_prepare(j, count - 1, words + 1);
}

int job_load(job *j, const char *path)
{
    TRY(source_open(&j->source, path, limits.max_file_bytes));
    return job_read(j);
}

bool job_has_other_entry(void)
{
    return entry != NULL;
}

int job_read(job *j)
{
    hlo_diag diag = {0};
    bool is_image = hlo_is_image(j->source.bytes, j->source.size);

    if (is_image && (!j->takes_images || entry))
        return refuse(j->source.name, "this is a packed image, but %s needs a module",
                      entry ? "--entry" : "the command");

    hlo_status status = is_image ? hlo_program_open(&limits, j->source.bytes, j->source.size, &j->program, &diag)
                                 : hlo_module_read(&limits, j->source.bytes, j->source.size, entry, &j->module, &diag);
    /* From here on, the file is read only for a message. */
    if (!is_image && j->source.owner == SOURCE_MAPPED)
        release_mapped_pages(NULL, j->source.bytes, j->source.size);
    return status == HLO_OK ? EXIT_OK : report(&j->source, status, &diag);
}

int job_trace(job *j, bool keeps, int (*on_event)(job *j, const hlo_event *event))
{
    hlo_diag diag = {0};

    if (!j->module)
        return refuse(j->source.name, "this is a packed image, but a trace needs the module that it was made from");
    j->on_event = on_event;
    hlo_status status = hlo_trace_new(j->module, keeps, &j->trace, &diag);
    return status == HLO_OK ? EXIT_OK : report(&j->source, status, &diag);
}

hlo_prepare_options job_plan_options(const job *j)
{
    hlo_prepare_options options = {.size = sizeof options,
                                   .kernels = (hlo_kernels)kernels,
                                   .threads = (int)threads,
                                   .replicas = (int)replicas,
                                   .partitions = (int)partitions,
                                   .args = j->inputs.args,
                                   .arg_count = j->inputs.count,
                                   .target = j->is_for_firmware && !has_target ? HLO_TARGET_MICROCONTROLLER : target};

    return options;
}

static int add_process_dimension(job *j, hlo_tensor *tensor)
{
    int64_t *dims = hold(&j->memory, (uint64_t)tensor->rank + 1, sizeof *dims);

    if (!dims)
        return EXIT_REFUSED;
    dims[0] = (int64_t)((replicas ? replicas : 1) * (partitions ? partitions : 1));
    for (int d = 0; d < tensor->rank; d++)
        dims[d + 1] = tensor->dims[d];
    *tensor = (hlo_tensor){tensor->dtype, tensor->rank + 1, dims, NULL};
    return EXIT_OK;
}

hlo_status job_plan(job *j, hlo_diag *diag)
{
    hlo_prepare_options options = job_plan_options(j);

    if (!j->module)
        return HLO_OK;
    return hlo_prepare(j->trace ? hlo_trace_module(j->trace) : j->module, &options, &j->program, diag);
}

size_t job_parameter_count(const job *j)
{
    return j->module ? hlo_module_parameter_count(j->module) : hlo_program_parameter_count(j->program);
}

hlo_port job_parameter(const job *j, size_t index)
{
    return j->module ? hlo_module_parameter(j->module, index) : hlo_program_parameter(j->program, index);
}

int job_read_inputs(job *j, int count, char **words)
{
    size_t parameter_count = job_parameter_count(j);
    hlo_port *parameters = hold(&j->memory, parameter_count, sizeof *parameters);

    if (!parameters)
        return EXIT_REFUSED;
    for (size_t i = 0; i < parameter_count; i++) {
        parameters[i] = job_parameter(j, i);
        if (j->module && (replicas || partitions))
            TRY(add_process_dimension(j, &parameters[i].tensor));
    }
    j->inputs.module = j->module;
    return inputs_read(&j->inputs, &limits, j->source.name, parameters, parameter_count, words, (size_t)count);
}

int job_allocate_buffers(job *j)
{
    j->result_count = hlo_program_result_count(j->program);
    j->results = hold(&j->memory, j->result_count, sizeof *j->results);
    j->arena = hold_arena(&j->memory, hlo_program_arena_size(j->program));
    if (!j->results || !j->arena)
        return EXIT_REFUSED;
    for (size_t i = 0; i < j->result_count; i++) {
        j->results[i] = hlo_program_result(j->program, i).tensor;
        TRY(hold_elements(&j->memory, &j->results[i]));
    }
    return EXIT_OK;
}

int job_prepare(job *j, int count, char **words)
{
    hlo_diag diag = {0};

    if (custom_calls_path && !custom_calls)
        TRY(load_custom_calls(custom_calls_path, &custom_calls));
    TRY(job_read_inputs(j, count, words));
    hlo_status status = job_plan(j, &diag);
    return status == HLO_OK ? job_allocate_buffers(j) : report(&j->source, status, &diag);
}

static hlo_status report_to_trace(job *j, const hlo_step *step, hlo_diag *diag)
{
    size_t next = hlo_trace_count(j->trace);
    hlo_status status = hlo_trace_step(j->trace, step, diag);

    while (status == HLO_OK && j->on_event && j->event_status == EXIT_OK && next < hlo_trace_count(j->trace))
        j->event_status = j->on_event(j, hlo_trace_event(j->trace, next++));
    return j->event_status == EXIT_OK ? status : HLO_CANCELLED;
}

static hlo_status custom_call(void *user, const hlo_step *step, hlo_diag *diag)
{
    hlo_status status = ((job *)user)->trace ? report_to_trace(user, step, diag) : HLO_UNSUPPORTED;

    if (status != HLO_UNSUPPORTED)
        return status;
    status = run_check(step, diag);
    if (status == HLO_UNSUPPORTED)
        return custom_calls ? custom_calls(NULL, step, diag) : status;
    ((job *)user)->checks++;
    return status;
}

static hlo_status infeed(void *user, const hlo_step *step, hlo_diag *diag)
{
    return feeds_give(&((job *)user)->feeds, step, diag);
}

static hlo_status outfeed(void *user, const hlo_step *step, hlo_diag *diag)
{
    return feeds_take(&((job *)user)->feeds, step, diag);
}

int job_run(job *j)
{
    hlo_run_options options = {.size = sizeof options,
                               .user = j,
                               .before = j->before,
                               .after = j->after,
                               .instruction_set = instruction_set,
                               .custom_call = custom_call,
                               .infeed = infeed,
                               .outfeed = outfeed,
                               .parallel = threads > 1 ? pool_run : NULL,
                               .max_steps = max_steps,
                               .cancel = &is_interrupted,
                               .strict = strict,
                               .check_nans = check_nans};
    hlo_diag diag;

    diag.line = diag.column = 0;
    diag.message[0] = 0;
    set_running(true);
    hlo_status status = hlo_run(j->program, j->arena, (size_t)hlo_program_arena_size(j->program), j->inputs.args,
                                j->inputs.count, j->results, j->result_count, &options, &diag);
    if (status == HLO_PAUSED)
        snprintf(diag.message, sizeof diag.message, "the run is not done after --max-steps %" PRIu64, max_steps);
    int outcome = status == HLO_OK || j->event_status != EXIT_OK ? j->event_status : report(&j->source, status, &diag);
    set_running(false);
    return outcome;
}

int job_close(job *j, int status)
{
    pool_stop();
    hlo_program_free(j->program);
    inputs_free(&j->inputs);
    feeds_free(&j->feeds);
    hlo_trace_free(j->trace);
    hlo_module_free(j->module);
    source_close(&j->source);
    release_all(&j->memory);
    return status;
}
