#include "oracle/judge/trial.h"

#include "op/cost.h"

/* Starting an instruction takes about as long as this many operations on elements. */
enum { WORK_OF_A_STEP = 16 };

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
    hlo_trial_kind kind = trials->plan.kind;

    if (kind == HLO_TRIAL_WIDE)
        return (hlo_habits){0};
    if (kind == HLO_TRIAL_STRICT || kind == HLO_TRIAL_FUSED)
        return (hlo_habits){
            .rounds = true, .overflows = true, .truncates = kind == HLO_TRIAL_FUSED, .fuses = kind == HLO_TRIAL_FUSED};
    if (kind == HLO_TRIAL_CONTRARY)
        return (hlo_habits){
            .rounds = true, .overflows = true, .flushes = true, .truncates = true, .fuses = true, .is_contrary = true};

    uint64_t of_trial = trials->seed, of_site = hlo_mix(trials->seed + site);
    hlo_habits habits = {.is_free = true, .key = hlo_mix(of_site + trials->executions++), .traits = of_site >> 16};
    habits.rounds = next_habit(&of_trial, &of_site);
    habits.flushes = next_habit(&of_trial, &of_site);
    habits.overflows = next_habit(&of_trial, &of_site);
    habits.saturates = next_habit(&of_trial, &of_site);
    habits.truncates = habits.fuses = next_habit(&of_trial, &of_site);
    habits.is_contrary = next_habit(&of_trial, &of_site);
    if (kind == HLO_TRIAL_MIXED) {
        habits.rounds = of_site & 1;
        return habits;
    }
    /* Half of the noisy trials are steady, and a quarter are biased. */
    habits.noise = trials->plan.loudness;
    habits.is_steady = (of_trial & 1) && trials->plan.loudness == 1;
    habits.bias = (of_trial >> 1) % 4 == 0 ? hlo_signed_fraction(hlo_mix(of_site)) : 0;
    return habits;
}

/* Roughly, in operations on elements. Some ops count only their bytes. */
static uint64_t work_of(const hlo_node *op)
{
    hlo_cost cost = hlo_cost_of(op);

    return WORK_OF_A_STEP + (uint64_t)cost.operations + (uint64_t)cost.bytes / (2 * sizeof(double));
}

hlo_status hlo_try_instruction(hlo_frame *frame, const hlo_node *op)
{
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_kernel reference = trials->program->kernels[op->instr->kernel];
    uint32_t number = op->graph->labels[op->instr->label].column;
    const hlo_site *site = &trials->sites->sites.at[number < trials->sites->sites.count ? number : 0];

    if (trials->counts_work)
        trials->work += work_of(op);
    /* The planner's own copies borrow the label of a loop or a branch, or have none. */
    if (site->op != hlo_opcode_of(op) || site->kind == HLO_SITE_PLAIN)
        return reference(frame, op);
    trials->site = site;
    trials->habits = habits_of(trials, number);
    /* The ends of a result's range are rounded later. To round the numbers that span it would only widen it. */
    if (site->is_alone || (site->is_last && trials->plan.kind == HLO_TRIAL_NOISY))
        trials->habits.rounds = false;
    /* No backend holds an f32 more precisely, so one that is only picked, as by a maximum, still equals its source. */
    if (site->kind == HLO_SITE_FLOATS && site->units == 0 && !hlo_is_narrow(&site->format))
        trials->habits.rounds = false;
    if (site->always_rounds && trials->plan.kind != HLO_TRIAL_WIDE)
        trials->habits.rounds = true;
    return liberties[site->kind](frame, op, reference);
}

void hlo_trial_begin(hlo_trials *trials, hlo_trial_plan plan)
{
    trials->plan = plan;
    trials->seed = trials->state = hlo_mix(plan.seed + 1);
    trials->executions = trials->work = 0;
    trials->met = 0;
    trials->status = HLO_PAUSED;
}

void hlo_trials_release(hlo_trials *trials)
{
    hlo_release(trials->config, trials->terms[0].at);
    hlo_release(trials->config, trials->terms[1].at);
    hlo_release(trials->config, trials->updates.at);
    hlo_release(trials->config, trials->panels);
}
