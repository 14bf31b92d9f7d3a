/* Plain runs of the reference, and tensors that outlast them. */
#include <string.h>

#include "op/frame.h"
#include "oracle/judge/verdict.h"

bool hlo_tensor_like(hlo_bump *memory, const hlo_tensor *from, hlo_tensor *to)
{
    int64_t count = hlo_tensor_count(from), *dims = hlo_bump_allocate(memory, (size_t)from->rank, sizeof *dims);

    if (!dims || (uint64_t)count > SIZE_MAX)
        return false;
    for (int d = 0; d < from->rank; d++)
        dims[d] = from->dims[d];
    *to = (hlo_tensor){from->dtype, from->rank, dims,
                       hlo_bump_allocate(memory, (size_t)count, hlo_dtype_size(from->dtype))};
    return to->data != NULL;
}

bool hlo_tensor_copy(hlo_bump *memory, const hlo_tensor *from, hlo_tensor *to)
{
    hlo_tensor source = *from;

    if (!hlo_tensor_like(memory, &source, to))
        return false;
    if (hlo_tensor_count(to) > 0)
        memcpy(to->data, source.data, (size_t)hlo_tensor_count(to) * hlo_dtype_size(to->dtype));
    return true;
}

hlo_status hlo_check_tensors(const hlo_tensor *tensors, size_t count, const char *what, hlo_diag *diag)
{
    if (count > 0 && !tensors)
        return hlo_fail(diag, HLO_INVALID, "the %ss are missing", what);
    for (size_t i = 0; i < count; i++) {
        const hlo_tensor *t = &tensors[i];
        size_t alignment = hlo_dtype_size(hlo_real_dtype(t->dtype));
        if (hlo_tensor_count(t) < 0)
            return hlo_fail(diag, HLO_INVALID, "%s %zu has no valid shape", what, i);
        if (hlo_tensor_count(t) > 0 && alignment > 0 &&
            (!t->data || (uintptr_t)t->data % (alignment < _Alignof(double) ? alignment : _Alignof(double))))
            return hlo_fail(diag, HLO_INVALID, "the data of %s %zu is missing or not aligned for its type", what, i);
    }
    return HLO_OK;
}

hlo_status hlo_check_args(const hlo_module *module, const hlo_tensor *args, size_t count, hlo_diag *diag)
{
    if (count != module->parameters.count)
        return hlo_fail(diag, HLO_INVALID, "the module expects %zu arguments, but got %zu", module->parameters.count,
                        count);
    HLO_TRY(hlo_check_tensors(args, count, "argument", diag));
    for (size_t i = 0; i < count; i++) {
        hlo_shape wanted = hlo_type_storage(hlo_module_graph(module), module->parameters.at[i].type);
        if (args[i].dtype != wanted.dtype ||
            !hlo_shapes_agree(wanted, hlo_shape_of(args[i].dtype, args[i].rank, args[i].dims)))
            return hlo_fail(diag, HLO_INVALID, "argument %zu is %s, but the module expects %s", i,
                            hlo_tensor_text(&args[i]).text, hlo_shape_text(wanted).text);
    }
    return HLO_OK;
}

hlo_status hlo_answer_custom_call(const hlo_run_options *host, const hlo_step *step, hlo_diag *diag)
{
    hlo_status status = host->custom_call ? host->custom_call(host->user, step, diag) : HLO_UNSUPPORTED;

    for (int i = 0; i < hlo_result_count(step->op); i++) {
        hlo_shape shape = hlo_result_shape(step->op, i);
        if (shape.dtype != HLO_TOKEN && shape.count > 0)
            return status;
    }
    return status == HLO_UNSUPPORTED ? HLO_OK : status;
}

static hlo_status pass_on_custom_call(void *host, const hlo_step *step, hlo_diag *diag)
{
    return hlo_answer_custom_call(host, step, diag);
}

static hlo_status run_once(const hlo_program *program, const hlo_tensor *args, size_t arg_count,
                           const hlo_run_options *host, hlo_bump *memory, hlo_tensor *results, hlo_diag *diag)
{
    uint64_t size = hlo_program_arena_size(program);
    size_t count = hlo_program_result_count(program);
    hlo_run_options given;

    hlo_copy_options(&given, sizeof given, host);
    for (size_t i = 0; i < count; i++) {
        hlo_tensor shape = hlo_program_result(program, i).tensor;
        if (!hlo_tensor_like(memory, &shape, &results[i]))
            return hlo_out_of_memory(diag);
    }

    void *arena = size <= SIZE_MAX ? hlo_allocate(memory->config, (size_t)size, 1) : NULL;
    hlo_run_options options = {.size = sizeof options,
                               .user = &given,
                               .custom_call = pass_on_custom_call,
                               .cancel = given.cancel,
                               .max_steps = given.max_steps};
    if (!arena)
        return hlo_out_of_memory(diag);

    hlo_status status = hlo_run(program, arena, (size_t)size, args, arg_count, results, count, &options, diag);
    hlo_release(memory->config, arena);
    return status == HLO_PAUSED ? HLO_LIMIT : status;
}

hlo_status hlo_run_reference(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                             const hlo_run_options *host, hlo_bump *memory, hlo_tensor **results, size_t *result_count,
                             hlo_diag *diag)
{
    hlo_prepare_options options = {.size = sizeof options, .args = args, .arg_count = arg_count};
    hlo_program *program;

    HLO_TRY(hlo_prepare(module, &options, &program, diag));
    *results = hlo_bump_allocate(memory, hlo_program_result_count(program), sizeof **results);

    hlo_status status =
        *results ? run_once(program, args, arg_count, host, memory, *results, diag) : hlo_out_of_memory(diag);
    if (status == HLO_OK)
        *result_count = hlo_trim_results(program, *results);
    hlo_program_free(program);
    return status;
}
