#include "oracle/judge/stage.h"

#include "plan/passes.h"

/* A later trial may take this many times the steps of the first, and a few more. */
enum { PATIENCE = 8, SPARE_STEPS = 4096 };

/* A slice is about a layer of a network. A trial of less work is over before another thread has woken. */
enum { SLICE_STEPS = 128, WORK_FOR_A_THREAD = 1 << 16 };

static void *room(hlo_stage *stage, uint64_t count, size_t item_size)
{
    return count <= SIZE_MAX ? hlo_bump_allocate(&stage->memory, (size_t)count, item_size) : NULL;
}

static bool add_worker(hlo_stage *stage, size_t index)
{
    size_t count = hlo_program_result_count(stage->program);
    hlo_trials *worker = room(stage, 1, sizeof *worker);

    if (!worker)
        return false;
    *worker = (hlo_trials){.config = stage->memory.config,
                           .host = &stage->host,
                           .sites = &stage->sites,
                           .program = stage->program,
                           .arena = room(stage, hlo_program_arena_size(stage->program), 1),
                           .results = room(stage, count, sizeof(hlo_tensor))};
    if (!worker->arena || !worker->results)
        return false;
    for (size_t i = 0; i < count; i++) {
        hlo_tensor *result = &worker->results[i];
        *result = hlo_program_result(stage->program, i).tensor;
        result->data = room(stage, (uint64_t)hlo_tensor_count(result), hlo_dtype_size(result->dtype));
        if (!result->data)
            return false;
    }
    stage->workers[index] = worker;
    return true;
}

hlo_status hlo_stage_open(hlo_stage *stage, const hlo_claim *claim, hlo_diag *diag)
{
    hlo_prepare_options options = {.size = sizeof options, .args = claim->args, .arg_count = claim->arg_count};

    stage->claim = claim;
    stage->memory.config = &claim->module->store.config;
    stage->sites = (hlo_sites){.device = claim->options.device,
                               .args_are_inexact = claim->args_are_inexact,
                               .partitions = claim->module->partitions};
    hlo_copy_options(&stage->host, sizeof stage->host, claim->options.run);
    for (size_t i = 0; i < claim->arg_count && !stage->sites.args_have_subnormals; i++)
        stage->sites.args_have_subnormals =
            hlo_has_subnormals(claim->args[i].dtype, claim->args[i].data, (size_t)hlo_tensor_count(&claim->args[i]));
    HLO_TRY(hlo_prepare_with(claim->module, &options, &(hlo_last_pass){hlo_widen_module, &stage->sites},
                             &stage->program, diag));

    size_t kernel_count = (size_t)stage->program->image->sections[HLO_SECTION_KERNELS].size / sizeof(uint16_t);
    hlo_kernel *kernels = room(stage, kernel_count, sizeof *kernels);
    if (!kernels || !add_worker(stage, 0))
        return hlo_out_of_memory(diag);
    for (size_t i = 0; i < kernel_count; i++)
        kernels[i] = stage->program->kernels[i] ? hlo_try_instruction : NULL;
    stage->trial_program = *stage->program;
    stage->trial_program.kernels = kernels;
    return HLO_OK;
}

void hlo_stage_close(hlo_stage *stage)
{
    const hlo_config *config = stage->memory.config;

    for (size_t i = 0; i < HLO_MOST_WORKERS && stage->workers[i]; i++)
        hlo_trials_release(stage->workers[i]);
    hlo_program_free(stage->program);
    hlo_bump_release(&stage->memory);
    hlo_release(config, stage->sites.sites.at);
    hlo_release(config, stage->sites.results);
}

/* The host's handler of custom calls need not be safe for threads. */
size_t hlo_stage_width(const hlo_stage *stage)
{
    if (!stage->host.parallel || stage->host.custom_call || stage->work < WORK_FOR_A_THREAD)
        return 1;
    return (size_t)hlo_clamp(1, stage->claim->options.threads, HLO_MOST_WORKERS);
}

static hlo_status pass_on_custom_call(void *user, const hlo_step *step, hlo_diag *diag)
{
    return hlo_answer_custom_call(((const hlo_trials *)user)->host, step, diag);
}

static void run_slice(void *job, int index)
{
    const hlo_stage *stage = job;
    const hlo_program *program = &stage->trial_program;
    hlo_trials *worker = stage->workers[index];
    hlo_run_options options = {.size = sizeof options,
                               .user = worker,
                               .custom_call = pass_on_custom_call,
                               .cancel = stage->host.cancel,
                               .max_steps = stage->slice};

    if (worker->status != HLO_PAUSED)
        return;
    if (stage->is_resuming) {
        worker->status = hlo_resume(program, worker->arena, &options, &worker->diag);
    } else {
        size_t count = hlo_program_result_count(program);
        for (size_t i = 0; i < count; i++)
            worker->results[i].dims = hlo_program_result(program, i).tensor.dims;
        worker->status = hlo_run(program, worker->arena, (size_t)hlo_program_arena_size(program), stage->claim->args,
                                 stage->claim->arg_count, worker->results, count, &options, &worker->diag);
    }
    if (worker->status == HLO_OK)
        hlo_trim_results(program, worker->results);
}

static bool is_running(const hlo_stage *stage, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (stage->workers[i]->status == HLO_PAUSED)
            return true;
    return false;
}

/* Gives how many steps the trials were allowed before they ended. */
static uint64_t run_slices(hlo_stage *stage, size_t count, uint64_t most_steps)
{
    uint64_t steps = 0;

    while (is_running(stage, count) && steps < most_steps) {
        stage->is_time_up = stage->is_time_up || hlo_time_is_up(stage->claim, stage->runs);
        if (stage->is_time_up)
            break;
        stage->slice = most_steps - steps < SLICE_STEPS ? most_steps - steps : SLICE_STEPS;
        stage->is_resuming = steps > 0;
        if (count > 1)
            stage->host.parallel(stage->host.user, run_slice, stage, (int)count);
        else
            run_slice(stage, 0);
        steps += stage->slice;
    }
    return steps;
}

/* A label's column holds the number of its site, which knows the real one. */
static hlo_status fail_as(const hlo_stage *stage, const hlo_trials *worker, hlo_diag *diag)
{
    if (diag) {
        *diag = worker->diag;
        if (diag->column < stage->sites.sites.count)
            diag->column = stage->sites.sites.at[diag->column].column;
    }
    return worker->status;
}

static hlo_status run_first(hlo_stage *stage, hlo_diag *diag)
{
    hlo_trials *worker = stage->workers[0];

    worker->counts_work = true;
    uint64_t steps = run_slices(stage, 1, stage->host.max_steps ? stage->host.max_steps : UINT64_MAX);
    worker->counts_work = false;
    stage->steps_allowed = PATIENCE * steps + SPARE_STEPS;
    stage->work = worker->work;
    if (worker->status == HLO_OK || stage->is_time_up)
        return HLO_OK;
    if (worker->status == HLO_PAUSED)
        return hlo_fail(diag, HLO_LIMIT, "the run has not ended after %" PRIu64 " steps", steps);
    return fail_as(stage, worker, diag);
}

hlo_status hlo_stage_run(hlo_stage *stage, const hlo_trial_plan *plans, size_t count, hlo_diag *diag)
{
    for (size_t i = 0; i < count; i++) {
        if (!stage->workers[i] && !add_worker(stage, i))
            return hlo_out_of_memory(diag);
        hlo_trial_begin(stage->workers[i], plans[i]);
    }
    if (!stage->steps_allowed)
        return run_first(stage, diag);
    run_slices(stage, count, stage->steps_allowed);
    for (size_t i = 0; i < count; i++)
        if (hlo_if_fatal(stage->workers[i]->status) != HLO_OK)
            return fail_as(stage, stage->workers[i], diag);
    return HLO_OK;
}
