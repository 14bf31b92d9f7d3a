#include "trace/traced.h"

#include <stdlib.h>
#include <string.h>

static size_t bytes_of(hlo_tensor tensor)
{
    return (size_t)hlo_tensor_count(&tensor) * hlo_dtype_size(tensor.dtype);
}

static hlo_status report(void *trace, const hlo_step *step, hlo_diag *diag)
{
    return hlo_trace_step(trace, step, diag);
}

static hlo_status feed(void *trace, const hlo_step *step, hlo_diag *diag)
{
    (void)trace;
    (void)diag;
    if (hlo_step_result(step, 0).dtype != HLO_TOKEN)
        memset(hlo_step_result(step, 0).data, 0, bytes_of(hlo_step_result(step, 0)));
    return HLO_OK;
}

hlo_status run_traced(const hlo_module *module, const hlo_tensor *args, hlo_trace **trace, hlo_diag *diag)
{
    hlo_program *program = NULL;
    hlo_tensor results[4];
    hlo_status status = hlo_trace_new(module, 1, trace, diag);

    if (status == HLO_OK)
        status = hlo_prepare(hlo_trace_module(*trace), NULL, &program, diag);
    if (status != HLO_OK)
        return status;

    hlo_run_options options = {sizeof options, *trace, .custom_call = report, .infeed = feed, .outfeed = feed};
    size_t count = hlo_program_result_count(program), size = (size_t)hlo_program_arena_size(program);
    void *arena = malloc(size);
    ck_assert_uint_le(count, 4);
    for (size_t i = 0; i < count; i++) {
        results[i] = hlo_program_result(program, i).tensor;
        results[i].data = malloc(bytes_of(results[i]) + 1);
    }
    status = hlo_run(program, arena, size, args, hlo_module_parameter_count(module), results, count, &options, diag);
    for (size_t i = 0; i < count; i++)
        free(results[i].data);
    free(arena);
    hlo_program_free(program);
    return status;
}

const hlo_event *last_event(const hlo_trace *trace, const char *op)
{
    for (size_t i = hlo_trace_count(trace); i-- > 0;)
        if (strcmp(hlo_trace_event(trace, i)->op, op) == 0)
            return hlo_trace_event(trace, i);
    ck_abort_msg("no event is of %s", op);
    return NULL;
}

hlo_module *module_of(const char *text)
{
    hlo_module *module = NULL;
    hlo_diag diag = {0};

    ck_assert_msg(hlo_module_read(NULL, text, strlen(text), NULL, &module, &diag) == HLO_OK, "%s", diag.message);
    return module;
}
