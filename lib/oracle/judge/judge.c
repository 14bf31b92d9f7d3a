/* The judge says whether a backend's results are right without being given a tolerance. It evaluates the module many
 * times, each time as some right backend might, and asks whether the backend's results are one of that family.
 * docs/judging-method.md has the rule in full, and its statistics.
 *
 * The *claim* is the backend's results. A *trial* is one of those evaluations. A *site* is an instruction with the
 * liberties that a right backend has there, and a trial's *habits* are the ones that it takes. A *number* is an
 * element, or a part of a complex one, and it is a *suspect* until the trials explain it.
 *
 *   widen.c      copies the module with every float as a double, and notes at each site what a backend may do there
 *   trial.c      runs that copy once with one set of habits; rounding.c, sums.c and the like are its kernels
 *   stage.c      runs trials, on threads and within the host's time
 *   envelope.c   keeps what the trials made of each number, and groups.c of whole rows, columns and tiles
 *   factors.c    takes the results that are factors out of the trials' hands; definitions.c judges those
 *   evidence.c   weighs all that for one result, and power.c says how large an error it would have shown
 *   readings.c   hears a claim again if the backend may have read the specification otherwise than XLA
 *
 * This file holds the hearing, which decides how many trials a verdict takes. What the trials allow only grows, so a
 * result is acquitted as soon as all of it is explained. To convict it takes enough trials to rule out that more would
 * explain it. Trials are numbered, and each is fixed by its number, so the same claim always gets the same verdict. */
#include "oracle/judge/hearing.h"

#include "oracle/judge/factors.h"

/* After the first twelve, the evidence is weighed every so many trials. */
enum { TRIALS_BETWEEN_WEIGHINGS = 6 };

/* Of the later trials, one in this many has no noise, so that it gives values which a real backend might give exactly.
 */
enum { FUSED_TRIAL = 11, MIXED_TRIAL = 12, MIXED_EVERY = 5 };

enum { PROBE_LOUDNESS = 16 };

/* In operations on elements: so much takes a few hundredths of a second, and is never worth saving. A trial of more
 * than the second is worth saving even at some cost in sharpness. */
enum { CHEAP_WORK = 1 << 21, COSTLY_TRIAL = 1 << 24 };

/* The strict trial comes first, since it ends where the reference does. */
static hlo_trial_kind kind_of_trial(size_t number)
{
    static const hlo_trial_kind first[] = {HLO_TRIAL_STRICT, HLO_TRIAL_WIDE, HLO_TRIAL_CONTRARY};

    if (number < HLO_COUNT(first))
        return first[number];
    if (number == FUSED_TRIAL)
        return HLO_TRIAL_FUSED;
    return number >= MIXED_TRIAL && (number - MIXED_TRIAL) % MIXED_EVERY == 0 ? HLO_TRIAL_MIXED : HLO_TRIAL_NOISY;
}

static hlo_trial_plan plan_of(const hlo_hearing *h, hlo_trial_kind kind, uint64_t seed, double loudness)
{
    return (hlo_trial_plan){kind, seed, loudness, h->reading};
}

/* Noise may have changed the size of a bounded result. */
static bool is_heard(const hlo_hearing *h, const hlo_trials *trial, size_t i)
{
    return h->evidence[i].envelope.got &&
           hlo_tensor_count(&trial->results[i]) == hlo_tensor_count(&h->verdict->results[i].expected);
}

static void keep_as_expected(hlo_hearing *h, const hlo_trials *trial)
{
    for (size_t i = 0; i < h->count; i++) {
        const hlo_tensor *expected = &h->verdict->results[i].expected;
        size_t count = (size_t)hlo_tensor_count(expected);
        if (hlo_tensor_count(&trial->results[i]) != hlo_tensor_count(expected))
            continue;
        if (hlo_dtype_is(expected->dtype, HLO_KIND_INEXACT))
            hlo_narrow_elements(expected->dtype, trial->results[i].data, count, expected->data);
        else
            memcpy(expected->data, trial->results[i].data, count * hlo_dtype_size(expected->dtype));
    }
}

static bool open_evidence(hlo_hearing *h, size_t i)
{
    hlo_evidence *evidence = &h->evidence[i];

    h->verdict->results[i].is_unspecified = h->stage->sites.results[i].is_unspecified;
    if (h->verdict->results[i].is_misshapen || h->verdict->results[i].is_unspecified) {
        evidence->standing = h->verdict->results[i].is_misshapen ? HLO_CONVICTED : HLO_ACQUITTED;
        return true;
    }
    if (!hlo_envelope_open(&evidence->envelope, &h->memory, &h->stage->claim->results[i]))
        return false;
    evidence->envelope.pools = h->stage->work > COSTLY_TRIAL;
    evidence->envelope.may_mirror = h->stage->sites.has_factorizations;
    /* When it fuses them, XLA makes a select of a product with a mask, and that gives 0 for -0. */
    evidence->envelope.zeros_are_alike = h->stage->sites.args_are_inexact;
    return hlo_groups_open(&evidence->groups, &h->memory, &evidence->envelope);
}

/* The first trial shows the results' shapes. */
static hlo_status begin(hlo_hearing *h, const hlo_trials *first, hlo_diag *diag)
{
    size_t count = hlo_trim_results(h->stage->program, NULL);
    hlo_tensor *shapes = hlo_bump_allocate(&h->memory, count, sizeof *shapes);

    h->evidence = hlo_bump_allocate(&h->memory, count, sizeof *h->evidence);
    if (!h->evidence || !shapes)
        return hlo_out_of_memory(diag);
    for (size_t i = 0; i < count; i++) {
        shapes[i] = first->results[i];
        shapes[i].dtype = h->stage->sites.results[i].dtype;
    }
    HLO_TRY(hlo_verdict_begin(h->verdict, h->stage->claim, shapes, count, diag));
    for (h->count = 0; h->count < count; h->count++)
        if (!open_evidence(h, h->count))
            return hlo_out_of_memory(diag);
    return HLO_OK;
}

/* The strict trial's results are the expected ones until the wide trial's replace them, and then count as a sample. */
static void take_sample(hlo_evidence *evidence, hlo_trial_kind kind, const void *sample)
{
    hlo_envelope *envelope = &evidence->envelope;

    if (kind == HLO_TRIAL_WIDE)
        hlo_groups_add(&evidence->groups, envelope->expected, sample, false);
    else if (kind != HLO_TRIAL_STRICT)
        hlo_groups_add(&evidence->groups, sample, envelope->expected, kind == HLO_TRIAL_NOISY);
    if (kind == HLO_TRIAL_STRICT || kind == HLO_TRIAL_WIDE)
        hlo_envelope_expect(envelope, sample);
    hlo_envelope_add(envelope, sample, kind == HLO_TRIAL_NOISY);
}

/* A trial that runs on, or trips a check of the module's, says nothing about the backend. */
static void take_trial(hlo_hearing *h, const hlo_trials *trial)
{
    h->trials++;
    h->stage->runs++;
    if (trial->status != HLO_OK)
        return;
    h->finished++;
    h->met |= trial->met;
    if (trial->plan.kind == HLO_TRIAL_STRICT || trial->plan.kind == HLO_TRIAL_WIDE)
        keep_as_expected(h, trial);
    for (size_t i = 0; i < h->count; i++)
        if (is_heard(h, trial, i))
            take_sample(&h->evidence[i], trial->plan.kind, trial->results[i].data);
}

static hlo_status open_hearing(hlo_hearing *h, hlo_diag *diag)
{
    hlo_trial_plan strict = plan_of(h, kind_of_trial(0), 0, 1);

    HLO_TRY(hlo_stage_run(h->stage, &strict, 1, diag));
    if (h->stage->workers[0]->status != HLO_OK)
        return HLO_OK;
    HLO_TRY(begin(h, h->stage->workers[0], diag));
    take_trial(h, h->stage->workers[0]);
    return h->stage->sites.has_factorizations ? hlo_judge_factors(h, diag) : HLO_OK;
}

static size_t count_standing(const hlo_hearing *h, hlo_standing standing)
{
    size_t count = 0;

    for (size_t i = 0; i < h->count; i++)
        count += h->evidence[i].standing == standing;
    return count;
}

static bool is_cheap(const hlo_hearing *h)
{
    return h->stage->work < CHEAP_WORK / h->trials;
}

/* Which of NaN and the infinities an overflowing sum gives hangs on several habits at once. */
static void weigh_all(hlo_hearing *h)
{
    h->now.can_jump =
        h->stage->sites.can_jump || h->met & (HLO_MET_OVERFLOW | HLO_MET_OPEN_RESULT | HLO_MET_WEIGHTY_INIT);
    h->now.is_over = h->trials == HLO_MOST_TRIALS;
    h->now.is_early = is_cheap(h) || 2 * h->finished < h->trials ||
                      (h->met & HLO_MET_OVERFLOW && h->trials < HLO_TRIALS_FOR_EVERY_HABIT);
    for (size_t i = 0; i < h->count; i++)
        if (h->evidence[i].standing == HLO_DOUBTED)
            hlo_weigh(&h->evidence[i], &h->now);
}

static size_t probe_pairs_needed(const hlo_hearing *h)
{
    size_t most = 0;

    for (size_t i = 0; i < h->count; i++)
        if (h->evidence[i].standing == HLO_DOUBTED && h->evidence[i].probe_pairs_needed > most)
            most = h->evidence[i].probe_pairs_needed;
    return most;
}

/* They come in pairs with opposite noise, so that one of the two crosses any threshold that is near. */
static hlo_status probe(hlo_hearing *h, size_t pairs, hlo_diag *diag)
{
    hlo_trial_plan plans[HLO_MOST_WORKERS];

    for (size_t done = 2 * h->now.probe_pairs; done < 2 * pairs && !h->stage->is_time_up;) {
        size_t count = 0;
        for (; count < hlo_stage_width(h->stage) && done < 2 * pairs; count++, done++)
            plans[count] =
                plan_of(h, HLO_TRIAL_NOISY, HLO_MOST_TRIALS + done / 2, done % 2 ? -PROBE_LOUDNESS : PROBE_LOUDNESS);
        HLO_TRY(hlo_stage_run(h->stage, plans, count, diag));
        h->stage->runs += count;
        for (size_t k = 0; k < count; k++)
            for (size_t i = 0; h->stage->workers[k]->status == HLO_OK && i < h->count; i++)
                if (is_heard(h, h->stage->workers[k], i))
                    hlo_envelope_probe(&h->evidence[i].envelope, h->stage->workers[k]->results[i].data);
    }
    h->now.probe_pairs = h->stage->is_time_up ? h->now.probe_pairs : pairs;
    return HLO_OK;
}

/* A number that has taken a few values may be a choice among those or anything at all. It takes more trials to tell. */
static bool lacks_power_for_now(hlo_hearing *h)
{
    for (size_t i = 0; i < h->count && h->stage->work < CHEAP_WORK && h->trials < HLO_TRIALS_FOR_EVERY_HABIT; i++) {
        hlo_evidence *evidence = &h->evidence[i];
        if (evidence->envelope.got && !hlo_measure_power(evidence, &h->verdict->results[i], NULL))
            return true;
    }
    return false;
}

/* Once one result is convicted the verdict is known, and the others get only the trials that are cheap. */
static bool is_decided(hlo_hearing *h)
{
    if (count_standing(h, HLO_DOUBTED) == 0)
        return !lacks_power_for_now(h);
    return count_standing(h, HLO_CONVICTED) > 0 && h->trials >= HLO_TRIALS_TO_ACCUSE && !is_cheap(h);
}

/* Probes use the workers, so they run only where a batch of trials ends whatever the number of threads. */
static bool ends_round(size_t trials)
{
    return trials % TRIALS_BETWEEN_WEIGHINGS == 0;
}

static hlo_status deliberate(hlo_hearing *h, bool *is_done, hlo_diag *diag)
{
    if (h->trials < HLO_TRIALS_TO_ACQUIT || (h->trials > HLO_TRIALS_TO_ACCUSE && !ends_round(h->trials)))
        return HLO_OK;
    /* The last weighing excuses what probes have reached, so they must have run by then. */
    if (h->trials == HLO_MOST_TRIALS && count_standing(h, HLO_DOUBTED) > 0 &&
        h->now.probe_pairs < HLO_FEWEST_PROBE_PAIRS)
        HLO_TRY(probe(h, HLO_FEWEST_PROBE_PAIRS, diag));
    weigh_all(h);
    if (!is_decided(h) && probe_pairs_needed(h) > h->now.probe_pairs) {
        HLO_TRY(probe(h, probe_pairs_needed(h), diag));
        weigh_all(h);
    }
    *is_done = is_decided(h) || h->trials == HLO_MOST_TRIALS;
    return HLO_OK;
}

/* Threads run a few trials ahead. They are taken in order, and those that come after the decision are dropped. */
static hlo_status hold_trials(hlo_hearing *h, hlo_diag *diag)
{
    hlo_trial_plan plans[HLO_MOST_WORKERS];
    bool is_done = false;

    while (!is_done && !h->stage->is_time_up) {
        size_t count = 0;
        do {
            plans[count] = plan_of(h, kind_of_trial(h->trials + count), h->trials + count, 1);
            count++;
        } while (count < hlo_stage_width(h->stage) && !ends_round(h->trials + count));
        HLO_TRY(hlo_stage_run(h->stage, plans, count, diag));
        for (size_t k = 0; k < count && !is_done && !h->stage->is_time_up; k++) {
            take_trial(h, h->stage->workers[k]);
            HLO_TRY(deliberate(h, &is_done, diag));
        }
    }
    return HLO_OK;
}

hlo_status hlo_hear(hlo_hearing *h, hlo_diag *diag)
{
    h->memory.config = h->stage->memory.config;

    hlo_status status = open_hearing(h, diag);
    if (status == HLO_OK && h->finished > 0)
        status = hold_trials(h, diag);
    if (status == HLO_OK)
        status = hlo_conclude(h, diag);
    hlo_bump_release(&h->memory);
    return status;
}

hlo_status hlo_judge_by_trials(const hlo_claim *c, hlo_verdict *verdict, hlo_diag *diag)
{
    hlo_stage stage = {0};
    hlo_hearing h = {.stage = &stage, .verdict = verdict};
    hlo_status status = hlo_stage_open(&stage, c, diag);

    if (status == HLO_OK)
        status = hlo_hear(&h, diag);
    if (status == HLO_OK && !hlo_verdict_is_right(verdict))
        status = hlo_try_other_readings(&stage, verdict, diag);
    verdict->runs = stage.runs;
    hlo_stage_close(&stage);
    return status;
}
