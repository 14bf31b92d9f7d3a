/* A fold may take its init value any number of times. Unless that is the identity, trials that each take their own number
 * explain almost any result. But a backend takes one number, and once that is found, it can be judged sharply. */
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
    HLO_TRY(hlo_stage_run(stage, &(hlo_trial_plan){HLO_TRIAL_WIDE, 0, 1, true, count}, 1, diag));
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

static bool note_count(hlo_verdict *verdict, int64_t count)
{
    char *note = hlo_bump_allocate(&verdict->memory, NOTE_SIZE, 1);

    if (!note)
        return false;
    hlo_append(note, NOTE_SIZE, "a fold has taken its init value %" PRId64 " times, which the specification allows", count);
    for (size_t i = 0; i < verdict->count && count != 1; i++)
        if (!*verdict->results[i].pattern)
            verdict->results[i].pattern = note;
    return true;
}

hlo_status hlo_rehear_with_counted_inits(hlo_stage *stage, hlo_verdict *verdict, hlo_diag *diag)
{
    search s = {stage, 1, INFINITY};
    hlo_verdict second = {.config = verdict->config, .memory = {.config = &verdict->config}};

    HLO_TRY(find_count(&s, diag));

    hlo_status status = hlo_hear(&(hlo_hearing){.stage = stage, .verdict = &second, .fixes_inits = true, .inits = s.best}, diag);
    if (status == HLO_OK && !note_count(&second, s.best))
        status = hlo_out_of_memory(diag);

    /* A count that explains the results acquits them, even if the test then lacks power. */
    if (status == HLO_OK && (hlo_verdict_is_right(&second) || (hlo_verdict_ruling(&second) == HLO_INCONCLUSIVE && second.lacks_only_power))) {
        hlo_bump_release(&verdict->memory);
        *verdict = second;
    } else {
        hlo_bump_release(&second.memory);
    }
    return status;
}
