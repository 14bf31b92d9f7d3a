/* Decides how many trials a verdict takes. What the trials allow only grows, so results are right as soon as every
 * element has been explained. An accusation needs more: the trials must have settled, or have run out. */
#include "oracle/judge/envelope.h"
#include "oracle/judge/trial.h"
#include "oracle/judge/verdict.h"

enum {
    FEWEST_TRIALS = 6, /* to tell which elements are ill-conditioned */
    FUSED_TRIAL = 7,
    FIRST_CHECKPOINT = 12,
    MOST_TRIALS = 16 * FIRST_CHECKPOINT,
    EVERY_CHOICE_MADE = 4 * FIRST_CHECKPOINT,
    PROBES = 4,
    PROBE_LOUDNESS = 16,
    LATEST = 3,           /* the trials before a checkpoint whose escapes count */
    CHEAP_WORK = 1 << 21, /* operations that take too little time to be worth saving */
    MANY_SUSPECTS = 32
};

typedef struct {
    const hlo_claim *c;
    hlo_verdict *verdict;
    hlo_trials trials;
    hlo_envelope *envelopes; /* that of a misshapen result stays empty */
    size_t count;
    size_t *needs_xla_scatter; /* by result */
    size_t finished;           /* trials that came to their end */
} hearing;

/* The strict trial comes first, since it ends where the reference does. */
static hlo_trial_kind kind_of_trial(size_t number)
{
    static const hlo_trial_kind first[] = {HLO_TRIAL_STRICT, HLO_TRIAL_WIDE, HLO_TRIAL_CONTRARY};

    if (number == FUSED_TRIAL)
        return HLO_TRIAL_FUSED;
    return number < HLO_COUNT(first) ? first[number] : number % 5 == 2 ? HLO_TRIAL_MIXED : HLO_TRIAL_NOISY;
}

/* Noise may have changed the size of a bounded result. */
static bool fits(const hearing *h, size_t i)
{
    return hlo_tensor_count(&h->trials.results[i]) == hlo_tensor_count(&h->verdict->results[i].expected);
}

static void keep_as_expected(hearing *h)
{
    for (size_t i = 0; i < h->count; i++) {
        const hlo_tensor *expected = &h->verdict->results[i].expected;
        size_t count = fits(h, i) ? (size_t)hlo_tensor_count(expected) : 0;
        if (hlo_dtype_is(expected->dtype, HLO_KIND_INEXACT))
            hlo_narrow_elements(expected->dtype, h->trials.results[i].data, count, expected->data);
        else
            memcpy(expected->data, h->trials.results[i].data, count * hlo_dtype_size(expected->dtype));
    }
}

static hlo_status begin(hearing *h, hlo_diag *diag)
{
    hlo_bump *memory = &h->trials.memory;

    h->count = hlo_trim_results(h->trials.program, NULL);
    h->envelopes = hlo_bump_allocate(memory, h->count, sizeof *h->envelopes);
    h->needs_xla_scatter = hlo_bump_allocate(memory, h->count, sizeof *h->needs_xla_scatter);

    hlo_tensor *shapes = hlo_bump_allocate(memory, h->count, sizeof *shapes);
    if (!h->envelopes || !h->needs_xla_scatter || !shapes)
        return hlo_out_of_memory(diag);
    for (size_t i = 0; i < h->count; i++) {
        shapes[i] = h->trials.results[i];
        shapes[i].dtype = h->trials.sites.result_dtypes[i];
    }
    HLO_TRY(hlo_verdict_begin(h->verdict, h->c, shapes, h->count, diag));
    for (size_t i = 0; i < h->count; i++)
        if (!h->verdict->results[i].is_misshapen && !hlo_envelope_open(&h->envelopes[i], memory, &h->c->results[i]))
            return hlo_out_of_memory(diag);
    return HLO_OK;
}

/* Sets `*has_ended`. A trial that runs on, or trips a check of the module's, says nothing about the backend. */
static hlo_status run(hearing *h, hlo_trial_kind kind, uint64_t seed, double loudness, bool *has_ended, hlo_diag *diag)
{
    hlo_status status = hlo_trial_run(&h->trials, kind, seed, loudness, diag);

    h->verdict->runs++;
    *has_ended = status == HLO_OK;
    if (kind == HLO_TRIAL_STRICT)
        return status == HLO_PAUSED ? HLO_LIMIT : status;
    return hlo_if_fatal(status);
}

static hlo_status add_trial(hearing *h, size_t number, hlo_diag *diag)
{
    hlo_trial_kind kind = kind_of_trial(number);
    bool has_ended;

    HLO_TRY(run(h, kind, number, 1, &has_ended, diag));
    if (number == 0)
        HLO_TRY(begin(h, diag));
    if (!has_ended)
        return HLO_OK;
    h->finished++;
    if (kind == HLO_TRIAL_STRICT || kind == HLO_TRIAL_WIDE)
        keep_as_expected(h);
    for (size_t i = 0; i < h->count; i++) {
        hlo_envelope *envelope = &h->envelopes[i];
        size_t before = envelope->suspects;
        if (!envelope->got || !fits(h, i))
            continue;
        hlo_envelope_add(envelope, h->trials.results[i].data);
        if (kind == HLO_TRIAL_CONTRARY && h->trials.has_skipped_window)
            h->needs_xla_scatter[i] = before - envelope->suspects;
        /* While most elements are suspect, the result is likely to be wrong, and a review costs much. */
        if (number + 1 >= FEWEST_TRIALS &&
            ((number + 1) % FEWEST_TRIALS == 0 || envelope->suspects < envelope->count / 4 + 1))
            hlo_envelope_review(envelope);
    }
    return HLO_OK;
}

/* They come in pairs with opposite noise, so that one of the two crosses any threshold that is near. */
static hlo_status probe(hearing *h, hlo_diag *diag)
{
    for (size_t number = 0; number < PROBES; number++) {
        bool has_ended;
        HLO_TRY(run(h, HLO_TRIAL_NOISY, MOST_TRIALS + number / 2, number % 2 ? -PROBE_LOUDNESS : PROBE_LOUDNESS,
                    &has_ended, diag));
        for (size_t i = 0; has_ended && i < h->count; i++)
            if (h->envelopes[i].suspects > 0 && fits(h, i))
                hlo_envelope_probe(&h->envelopes[i], h->trials.results[i].data);
    }
    return HLO_OK;
}

static bool has_suspects(const hearing *h)
{
    for (size_t i = 0; i < h->count; i++)
        if (h->envelopes[i].suspects > 0)
            return true;
    return false;
}

/* Whether nothing is left to accuse, or the backend is much more of an outlier than the trials have lately been
 * themselves. Leaps by noise never cease, but the probes answer for those; leaps by an open choice have ceased once
 * each choice has been made. */
static bool is_decided(hlo_envelope *envelope)
{
    hlo_suspects suspects = hlo_envelope_suspects(envelope);

    if (suspects.accused == 0)
        return true;
    envelope->is_cut_short = suspects.steady <= MANY_SUSPECTS + 4 * envelope->escapes + envelope->leaps;
    return !envelope->is_cut_short || suspects.remote > 0 ||
           suspects.far > (envelope->trials < EVERY_CHOICE_MADE ? envelope->leaps : 0);
}

static bool can_stop(const hearing *h, size_t trials)
{
    if (h->trials.work < CHEAP_WORK / trials || 2 * h->finished < trials)
        return false;
    /* Which of NaN and the infinities such a sum gives hangs on several choices at once. */
    if (h->trials.has_overflowed && trials < EVERY_CHOICE_MADE)
        return false;
    for (size_t i = 0; i < h->count; i++)
        if (h->envelopes[i].suspects > 0 && !is_decided(&h->envelopes[i]))
            return false;
    return true;
}

static hlo_status hear(hearing *h, hlo_diag *diag)
{
    size_t checkpoint = FIRST_CHECKPOINT;

    for (size_t trials = 1; trials <= MOST_TRIALS; trials++) {
        HLO_TRY(add_trial(h, trials - 1, diag));
        if (trials >= FEWEST_TRIALS && !has_suspects(h))
            break;
        if (trials == FIRST_CHECKPOINT)
            HLO_TRY(probe(h, diag));
        if (trials == MOST_TRIALS || (trials == checkpoint && can_stop(h, trials)))
            break;
        checkpoint *= trials == checkpoint ? 2 : 1;
        for (size_t i = 0; i < h->count; i++) {
            hlo_envelope *envelope = &h->envelopes[i];
            envelope->is_cut_short = false;
            envelope->leaps = trials == checkpoint / 2 ? 0 : envelope->leaps;
            envelope->longest_leap = trials == checkpoint / 2 ? 0 : envelope->longest_leap;
            envelope->escapes = trials == checkpoint - LATEST ? 0 : envelope->escapes;
        }
    }
    return HLO_OK;
}

static hlo_status conclude(hearing *h, hlo_diag *diag)
{
    for (size_t i = 0; i < h->count; i++) {
        hlo_result_verdict *result = &h->verdict->results[i];
        if (result->is_misshapen)
            continue;

        uint8_t *wrong = hlo_bump_allocate(&h->trials.memory, h->envelopes[i].count, 1);
        if (!wrong)
            return hlo_out_of_memory(diag);
        hlo_envelope_conclude(&h->envelopes[i], result, wrong);
        if (result->wrong > 0 && h->finished < FIRST_CHECKPOINT) {
            result->ill_conditioned += result->wrong;
            result->wrong = 0;
            result->pattern = "how long a loop runs hangs on rounding";
        } else if (h->needs_xla_scatter[i] > 0) {
            result->pattern = "a scatter window is partly out of bounds: XLA skips it whole, and the specification "
                              "keeps what is inside; both pass";
        }
        HLO_TRY(hlo_verdict_describe(h->verdict, i, &h->c->results[i], wrong, diag));
    }
    return HLO_OK;
}

hlo_status hlo_judge_by_trials(const hlo_claim *c, hlo_verdict *verdict, hlo_diag *diag)
{
    hearing h = {c, verdict, .trials.sites = {.device = c->options.device, .args_are_inexact = c->args_are_inexact}};
    hlo_status status = hlo_trials_open(&h.trials, c->module, c->args, c->arg_count, c->options.run, diag);

    if (status == HLO_OK)
        status = hear(&h, diag);
    if (status == HLO_OK)
        status = conclude(&h, diag);
    hlo_trials_close(&h.trials);
    return status;
}
