/* Finds a module's real values, and whether it ends. */
#include <hlo/program.h>

#include "oracle/reduce/reducer.h"

enum { STEPS_PER_SLICE = 4096 };

/* A module that needs more memory than this is reduced without its values. */
#define MAX_BYTES (INT64_C(1) << 30)

static hlo_status give_zeros(void *user, const hlo_step *step, hlo_diag *diag)
{
    (void)user;
    (void)diag;
    for (size_t i = 0; hlo_step_result(step, i).dtype != HLO_NO_DTYPE; i++) {
        hlo_tensor result = hlo_step_result(step, i);
        if (hlo_shape_bytes(hlo_shape_of_tensor(&result)) > 0)
            memset(result.data, 0, (size_t)hlo_shape_bytes(hlo_shape_of_tensor(&result)));
    }
    return HLO_OK;
}

static bool is_too_large(const hlo_program *program)
{
    uint64_t bytes = hlo_program_arena_size(program);

    for (size_t i = 0; i < hlo_program_result_count(program) && bytes <= MAX_BYTES; i++) {
        hlo_tensor result = hlo_program_result(program, i).tensor;
        bytes += (uint64_t)hlo_shape_bytes(hlo_shape_of_tensor(&result));
    }
    return bytes > MAX_BYTES;
}

static hlo_status run(const hlo_reducer *r, const hlo_program *program, const hlo_tensor *args, size_t arg_count,
                      hlo_evaluation *evaluation, hlo_test_case *results)
{
    hlo_run_options options = {.size = sizeof options,
                               .custom_call = give_zeros,
                               .infeed = give_zeros,
                               .outfeed = give_zeros,
                               .max_steps = STEPS_PER_SLICE,
                               .cancel = r->options.cancel,
                               .strict = evaluation->is_strict};
    size_t arena_size = (size_t)hlo_program_arena_size(program);
    uint64_t max_slices = evaluation->slices;

    if (is_too_large(program))
        return HLO_LIMIT;
    for (size_t i = 0; i < hlo_program_result_count(program); i++) {
        hlo_tensor result = hlo_program_result(program, i).tensor;
        if (!hlo_test_case_add_arg(results, hlo_shape_of_tensor(&result)))
            return HLO_NO_MEMORY;
    }

    void *arena = hlo_allocate(&r->config, arena_size, 1);
    if (!arena)
        return HLO_NO_MEMORY;
    hlo_status status =
        hlo_run(program, arena, arena_size, args, arg_count, results->args.at, results->args.count, &options, NULL);
    for (evaluation->slices = 1; status == HLO_PAUSED && evaluation->slices < max_slices; evaluation->slices++)
        status = hlo_resume(program, arena, &options, NULL);
    if (status == HLO_OK)
        results->args.count = hlo_trim_results(program, results->args.at);
    hlo_release(&r->config, arena);
    return status;
}

hlo_status hlo_real_results(const hlo_reducer *r, const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                            hlo_evaluation *evaluation, hlo_test_case **results)
{
    hlo_prepare_options options = {.size = sizeof options, .args = args, .arg_count = arg_count};
    hlo_program *program = NULL;

    *results = hlo_test_case_new(&r->config);
    hlo_status status = *results ? hlo_prepare(module, &options, &program, NULL) : HLO_NO_MEMORY;
    if (status == HLO_OK)
        status = run(r, program, args, arg_count, evaluation, *results);
    hlo_program_free(program);
    if (status != HLO_OK) {
        hlo_test_case_free(*results);
        *results = NULL;
    }
    if (status == HLO_CANCELLED)
        return hlo_fail(r->diag, status, "interrupted");
    return status == HLO_NO_MEMORY ? hlo_out_of_memory(r->diag) : HLO_OK;
}
