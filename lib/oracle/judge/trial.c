#include "oracle/judge/trial.h"

#include "op/cost.h"
#include "plan/passes.h"

/* A later trial may take this many times the steps of the first, and a few more. */
enum { PATIENCE = 8, SPARE_STEPS = 4096, WORK_OF_A_STEP = 16 };

static hlo_liberty *const liberties[] = {
    [HLO_SITE_FLOATS] = hlo_try_floats, [HLO_SITE_INTS] = hlo_try_ints,       [HLO_SITE_SUM] = hlo_try_sum,
    [HLO_SITE_FOLD] = hlo_try_fold,     [HLO_SITE_SCATTER] = hlo_try_scatter, [HLO_SITE_SORT] = hlo_try_sort,
    [HLO_SITE_MATRIX] = hlo_try_matrix, [HLO_SITE_OPEN] = hlo_try_open,       [HLO_SITE_READ] = hlo_try_read,
    [HLO_SITE_NARROW] = hlo_try_narrow, [HLO_SITE_WIDEN] = hlo_try_widen,
};

/* Takes a habit from two bits of the trial's and one of the site's: all sites have it, none has, or each decides. */
static bool next_habit(uint64_t *of_trial, uint64_t *of_site)
{
    bool has_it = (*of_trial & 2 ? *of_site : *of_trial) & 1;

    *of_trial >>= 2;
    *of_site >>= 1;
    return has_it;
}

static hlo_habits habits_of(hlo_trials *trials, uint32_t site)
{
    if (trials->kind == HLO_TRIAL_WIDE)
        return (hlo_habits){0};
    if (trials->kind == HLO_TRIAL_STRICT || trials->kind == HLO_TRIAL_FUSED)
        return (hlo_habits){.rounds = true, .overflows = true, .truncates = trials->kind == HLO_TRIAL_FUSED};
    if (trials->kind == HLO_TRIAL_CONTRARY)
        return (hlo_habits){.rounds = true, .overflows = true, .flushes = true, .truncates = true, .is_contrary = true};

    uint64_t of_trial = trials->seed, of_site = hlo_mix(trials->seed + site);
    hlo_habits habits = {.is_free = true, .key = hlo_mix(of_site + trials->executions++), .traits = of_site >> 16};
    habits.rounds = next_habit(&of_trial, &of_site);
    habits.flushes = next_habit(&of_trial, &of_site);
    habits.overflows = next_habit(&of_trial, &of_site);
    habits.saturates = next_habit(&of_trial, &of_site);
    habits.truncates = next_habit(&of_trial, &of_site);
    habits.is_contrary = next_habit(&of_trial, &of_site);
    if (trials->kind == HLO_TRIAL_MIXED) {
        habits.rounds = of_site & 1;
        return habits;
    }
    habits.noise = trials->loudness;
    habits.is_steady = (of_trial & 1) && trials->loudness == 1;
    habits.bias = (of_trial & 6) == 0 ? hlo_signed_fraction(hlo_mix(of_site)) : 0;
    return habits;
}

/* Roughly, in operations on elements. Some ops count only their bytes. */
static uint64_t work_of(const hlo_node *op)
{
    hlo_cost cost = hlo_cost_of(op);

    return WORK_OF_A_STEP + (uint64_t)cost.operations + (uint64_t)cost.bytes / (2 * sizeof(double));
}

static hlo_status try_instruction(hlo_frame *frame, const hlo_node *op)
{
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_kernel reference = trials->program->kernels[op->instr->kernel];
    uint32_t number = op->graph->labels[op->instr->label].column;

    trials->steps += frame->depth == 0;
    if (!trials->steps_allowed)
        trials->work += work_of(op);
    /* The planner's own copies borrow the label of a loop or a branch, or have none. */
    if (number >= trials->sites.sites.count || trials->sites.sites.at[number].op != hlo_opcode_of(op) ||
        trials->sites.sites.at[number].kind == HLO_SITE_PLAIN)
        return reference(frame, op);
    trials->site = &trials->sites.sites.at[number];
    trials->habits = habits_of(trials, number);
    return liberties[trials->site->kind](frame, op, reference);
}

static hlo_status pass_on_custom_call(void *user, const hlo_step *step, hlo_diag *diag)
{
    const hlo_trials *trials = user;

    return trials->host.custom_call ? trials->host.custom_call(trials->host.user, step, diag) : HLO_UNSUPPORTED;
}

static void *room(hlo_trials *trials, uint64_t count, size_t item_size)
{
    return count <= SIZE_MAX ? hlo_bump_allocate(&trials->memory, (size_t)count, item_size) : NULL;
}

static hlo_tensor *room_for_ports(hlo_trials *trials, size_t count, hlo_port (*port)(const hlo_program *, size_t))
{
    hlo_tensor *tensors = room(trials, count, sizeof *tensors);

    for (size_t i = 0; tensors && i < count; i++) {
        tensors[i] = port(trials->program, i).tensor;
        tensors[i].data = room(trials, (uint64_t)hlo_tensor_count(&tensors[i]), hlo_dtype_size(tensors[i].dtype));
        if (!tensors[i].data)
            return NULL;
    }
    return tensors;
}

static void load_args(hlo_trials *trials)
{
    for (size_t i = 0; i < trials->arg_count; i++) {
        const hlo_tensor *given = &trials->given[i];
        size_t count = (size_t)hlo_tensor_count(given);
        if (hlo_dtype_is(given->dtype, HLO_KIND_INEXACT))
            hlo_widen_elements(given->dtype, given->data, count, trials->args[i].data);
        else if (count > 0)
            memcpy(trials->args[i].data, given->data, count * hlo_dtype_size(given->dtype));
    }
}

/* Puts back what rounding may have taken from each argument. */
static void blur_args(hlo_trials *trials)
{
    load_args(trials);
    for (size_t i = 0; i < trials->arg_count && trials->kind == HLO_TRIAL_NOISY; i++) {
        const hlo_tensor *given = &trials->given[i];
        if (!hlo_dtype_is(given->dtype, HLO_KIND_INEXACT))
            continue;

        hlo_format format = hlo_format_of(given->dtype);
        hlo_habits habits = {.noise = 2 * trials->loudness, .key = hlo_draw(trials)};
        double *x = trials->args[i].data;
        for (size_t k = 0; k < (size_t)hlo_tensor_count(given) * hlo_parts_of(given->dtype); k++)
            if (isfinite(x[k]) && x[k] != 0)
                x[k] += hlo_noise_at(&habits, k) * format.unit * fmax(fabs(x[k]), format.smallest_normal);
    }
}

hlo_status hlo_trials_open(hlo_trials *trials, const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                           const hlo_run_options *host, hlo_diag *diag)
{
    hlo_prepare_options options = {.size = sizeof options, .args = args, .arg_count = arg_count};

    trials->config = trials->memory.config = &module->store.config;
    trials->given = args;
    trials->arg_count = arg_count;
    hlo_copy_options(&trials->host, sizeof trials->host, host);
    for (size_t i = 0; i < arg_count; i++)
        trials->sites.args_have_subnormals |=
            hlo_has_subnormals(args[i].dtype, args[i].data, (size_t)hlo_tensor_count(&args[i]));
    HLO_TRY(
        hlo_prepare_with(module, &options, &(hlo_last_pass){hlo_widen_module, &trials->sites}, &trials->program, diag));

    size_t kernel_count = (size_t)trials->program->image->sections[HLO_SECTION_KERNELS].size / sizeof(uint16_t);
    trials->result_count = hlo_program_result_count(trials->program);
    trials->kernels = room(trials, kernel_count, sizeof *trials->kernels);
    trials->args = room_for_ports(trials, arg_count, hlo_program_parameter);
    trials->results = room_for_ports(trials, trials->result_count, hlo_program_result);
    trials->arena = room(trials, hlo_program_arena_size(trials->program), 1);
    if (!trials->kernels || !trials->args || !trials->results || !trials->arena)
        return hlo_out_of_memory(diag);
    for (size_t i = 0; i < kernel_count; i++)
        trials->kernels[i] = trials->program->kernels[i] ? try_instruction : NULL;
    load_args(trials);
    return HLO_OK;
}

void hlo_trials_close(hlo_trials *trials)
{
    if (!trials->config)
        return;
    hlo_program_free(trials->program);
    hlo_bump_release(&trials->memory);
    hlo_release(trials->config, trials->sites.sites.at);
    hlo_release(trials->config, trials->sites.result_dtypes);
    hlo_release(trials->config, trials->terms[0].at);
    hlo_release(trials->config, trials->terms[1].at);
    hlo_release(trials->config, trials->updates.at);
}

hlo_status hlo_trial_run(hlo_trials *trials, hlo_trial_kind kind, uint64_t seed, double loudness, hlo_diag *diag)
{
    hlo_program program = *trials->program;
    hlo_run_options options = {.size = sizeof options,
                               .user = trials,
                               .custom_call = pass_on_custom_call,
                               .cancel = trials->host.cancel,
                               .max_steps = trials->steps_allowed ? trials->steps_allowed : trials->host.max_steps};

    program.kernels = trials->kernels;
    trials->kind = kind;
    trials->seed = trials->state = hlo_mix(seed + 1);
    trials->loudness = loudness;
    trials->executions = trials->steps = 0;
    if (trials->sites.args_are_inexact)
        blur_args(trials);
    for (size_t i = 0; i < trials->result_count; i++)
        trials->results[i].dims = hlo_program_result(&program, i).tensor.dims;

    hlo_status status = hlo_run(&program, trials->arena, (size_t)hlo_program_arena_size(&program), trials->args,
                                trials->arg_count, trials->results, trials->result_count, &options, diag);
    if (status == HLO_OK)
        hlo_trim_results(&program, trials->results);
    else if (diag && diag->column < trials->sites.sites.count)
        diag->column = trials->sites.sites.at[diag->column].column;
    if (!trials->steps_allowed)
        trials->steps_allowed = PATIENCE * trials->steps + SPARE_STEPS;
    return status;
}
