/* The stage is the widened program with all that it takes to run trials of it, several at once if the host has threads.
 * They run in slices of steps, so that between two the host hears of the progress, and can say that time is up. */
#ifndef HLO_ORACLE_JUDGE_STAGE_H
#define HLO_ORACLE_JUDGE_STAGE_H

#include "oracle/judge/trial.h"
#include "oracle/judge/verdict.h"

/* More threads than this find nothing to do: the evidence is weighed every six trials, and probes come in eights. */
enum { HLO_MOST_WORKERS = 8 };

typedef struct {
    const hlo_claim *claim;
    hlo_run_options host;
    hlo_bump memory;
    hlo_sites sites;
    hlo_program *program;
    hlo_program trial_program;             /* the same, with hlo_try_instruction for every kernel */
    hlo_trials *workers[HLO_MOST_WORKERS]; /* each is made when it is first needed */

    uint64_t steps_allowed, work; /* of one trial; 0 until the first has ended */
    uint64_t slice;               /* the steps that the running trials take before they pause */
    bool is_resuming;
    size_t runs; /* that have counted toward the verdict. The caller adds to it */
    bool is_time_up;
} hlo_stage;

/* `stage` starts zeroed, and must not move. Close it even after a failure. */
hlo_status hlo_stage_open(hlo_stage *stage, const hlo_claim *claim, hlo_diag *diag);
void hlo_stage_close(hlo_stage *stage);

/* How many trials hlo_stage_run may be given now. */
size_t hlo_stage_width(const hlo_stage *stage);

/* Runs plan i on worker i, whose `status` then says how it ended. That is HLO_OK if its results are filled and trimmed,
 * and HLO_PAUSED if time is up or it took far more steps than the first trial, as a loop may that waits for a value
 * which noise keeps from settling. This fails only as a whole: if memory runs out, if the host cancels, or if the very
 * first trial fails. */
hlo_status hlo_stage_run(hlo_stage *stage, const hlo_trial_plan *plans, size_t count, hlo_diag *diag);

#endif
