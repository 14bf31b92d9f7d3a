/* Some choices change a result so much that trials which made them at random would explain almost anything. But a
 * backend makes each one way, and once that is found, it can be judged sharply.
 *
 * A fold may take its init value any number of times, which shows unless that is the identity. A shift by the width or
 * more, which JAX uses to make a key of a seed, may take only the low bits of its count. And the DEFAULT generator of
 * random bits may be any. */
#include "oracle/judge/hearing.h"

/* Each count up to here is tried. Beyond it the search takes the distance to fall and then to rise. */
enum { COUNTS_TRIED_IN_TURN = 16, LARGEST_COUNT = 1 << 20 };

enum { NOTE_SIZE = 120 };

typedef struct {
    hlo_stage *stage;
    int64_t best;
    double distance; /* at `best` */
} search;

/* Of the backend's results from a trial's. Each number adds at most 1, so that no infinity drowns the others. */
static double distance_from(const hlo_claim *claim, const hlo_tensor *results, size_t count)
{
    double distance = 0;

    for (size_t r = 0; r < count && r < claim->result_count; r++) {
        const hlo_tensor *got = &claim->results[r];
        int64_t numbers = hlo_tensor_count(got) * (int64_t)hlo_parts_of(got->dtype);
        if (hlo_tensor_count(got) != hlo_tensor_count(&results[r]) || hlo_wide_dtype(got->dtype) != results[r].dtype)
            continue;
        for (ptrdiff_t i = 0; i < numbers; i++) {
            double a = hlo_real_at(hlo_real_dtype(got->dtype), got->data, i);
            double b = hlo_real_at(hlo_real_dtype(results[r].dtype), results[r].data, i);
            distance += a == b ? 0 : hlo_smaller(1, fabs(a - b) / (fabs(a) + fabs(b)));
        }
    }
    return distance;
}

static hlo_status try_count(search *s, int64_t count, bool *is_better, hlo_diag *diag)
{
    hlo_stage *stage = s->stage;

    *is_better = false;
    if (count < 0 || count > LARGEST_COUNT || s->distance == 0)
        return HLO_OK;
    HLO_TRY(
        hlo_stage_run(stage, &(hlo_trial_plan){HLO_TRIAL_WIDE, 0, 1, {.fixes_inits = true, .inits = count}}, 1, diag));
    stage->runs++;
    if (stage->workers[0]->status != HLO_OK)
        return HLO_OK;

    double distance = distance_from(stage->claim, stage->workers[0]->results, hlo_trim_results(stage->program, NULL));
    *is_better = distance < s->distance;
    if (*is_better)
        *s = (search){stage, count, distance};
    return HLO_OK;
}

static hlo_status find_count(search *s, hlo_diag *diag)
{
    int64_t step = 1;
    bool is_better;

    HLO_TRY(try_count(s, 1, &is_better, diag));
    for (int64_t count = 0; count <= COUNTS_TRIED_IN_TURN; count++)
        HLO_TRY(try_count(s, count, &is_better, diag));
    for (; is_better; step *= 2)
        HLO_TRY(try_count(s, s->best + step, &is_better, diag));
    for (step /= 2; step > 0; step /= 2) {
        HLO_TRY(try_count(s, s->best + step, &is_better, diag));
        if (!is_better)
            HLO_TRY(try_count(s, s->best - step, &is_better, diag));
    }
    return HLO_OK;
}

static bool add_note(hlo_verdict *verdict, const char *note)
{
    const char *kept = hlo_bump_copy(&verdict->memory, note, strlen(note));

    for (size_t i = 0; kept && i < verdict->count; i++)
        if (!*verdict->results[i].pattern)
            verdict->results[i].pattern = kept;
    return kept != NULL;
}

/* A reading that explains the results acquits them, even if the test then lacks power. One that is itself vague must do
 * better than that. */
static hlo_status rehear(hlo_stage *stage, hlo_reading reading, const char *note, hlo_verdict *verdict, hlo_diag *diag)
{
    hlo_verdict second = {.config = verdict->config, .memory = {.config = &verdict->config}};
    hlo_status status = hlo_hear(&(hlo_hearing){.stage = stage, .verdict = &second, .reading = reading}, diag);

    if (status == HLO_OK && !add_note(&second, note))
        status = hlo_out_of_memory(diag);

    hlo_ruling ruling = status == HLO_OK ? hlo_verdict_ruling(&second) : HLO_WRONG;
    bool is_explained = second.lacks_only_power && reading.shifts != HLO_SHIFTS_EITHER;
    if (ruling == HLO_RIGHT || (ruling == HLO_INCONCLUSIVE && (is_explained || stage->is_time_up))) {
        hlo_bump_release(&verdict->memory);
        *verdict = second;
    } else {
        hlo_bump_release(&second.memory);
    }
    return status;
}

hlo_status hlo_try_other_readings(hlo_stage *stage, hlo_verdict *verdict, hlo_diag *diag)
{
    static const hlo_wide_shifts other_shifts[] = {HLO_SHIFTS_WRAP, HLO_SHIFTS_EITHER};
    unsigned met = verdict->met;

    for (size_t i = 0;
         i < HLO_COUNT(other_shifts) && met & HLO_MET_WIDE_SHIFT && hlo_verdict_ruling(verdict) == HLO_WRONG; i++)
        HLO_TRY(rehear(stage, (hlo_reading){.shifts = other_shifts[i]},
                       "a shift by the width or more has taken its count modulo the width. The specification allows "
                       "that, but JAX expects all bits to be shifted out",
                       verdict, diag));
    if (met & HLO_MET_DEFAULT_GENERATOR && hlo_verdict_ruling(verdict) == HLO_WRONG)
        HLO_TRY(rehear(stage, (hlo_reading){.has_own_generator = true},
                       "the DEFAULT generator of random bits is not XLA:CPU's here, and may give any bits", verdict,
                       diag));
    if (!(met & HLO_MET_WEIGHTY_INIT) || hlo_verdict_is_right(verdict))
        return HLO_OK;

    search s = {stage, 1, INFINITY};
    char note[NOTE_SIZE] = "";
    HLO_TRY(find_count(&s, diag));
    if (s.best != 1)
        hlo_append(note, sizeof note,
                   "a fold has taken its init value %" PRId64 " times, which the specification allows", s.best);
    return rehear(stage, (hlo_reading){.fixes_inits = true, .inits = s.best}, note, verdict, diag);
}
