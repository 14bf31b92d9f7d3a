/* When is a result wrong? What trials allow only grows, so a suspect may always be one that they have not yet come to.
 * Each rule here bounds the chance of that; docs/judging-method.md has the derivations. */
#include "oracle/judge/evidence.h"

#include "base/diag.h"

/* A number is remote if it lies this many times as far outside as any trial has lately leapt. */
static const double REMOTE = 8;

/* A backend as noisy as a trial leaves as many numbers unexplained as a trial lately has. A real one is quieter, and
 * this many times that number is no chance. */
enum { BEYOND_CHANCE = 12 };

/* The range of a few samples is about this many standard deviations wide. */
static const double DEVIATIONS_PER_WIDTH = 4;

typedef struct {
    const hlo_envelope *envelope;
    const hlo_circumstances *now;
    hlo_surprises recent;
    double student_bound;
    size_t probe_pairs_needed;
    size_t suspects, loose_suspects;
} inquiry;

/* How far the backend's number lies outside the samples; NaN unless both are finite. */
static double distance_of(const hlo_envelope *envelope, size_t i)
{
    const hlo_spread *spread = &envelope->spreads[i];
    double distance = hlo_larger(envelope->got_reals[i] - spread->high, spread->low - envelope->got_reals[i]);

    return isfinite(distance) ? distance : NAN;
}

static bool is_remote(const inquiry *q, size_t i)
{
    return distance_of(q->envelope, i) > REMOTE * q->recent.longest_leap;
}

/* Rounding could put such a number almost anywhere, or on any of several values. Or a probe has moved it, and it lies
 * no further out than the trials have lately moved others. */
static bool is_loose(const inquiry *q, size_t i)
{
    const hlo_envelope *envelope = q->envelope;
    const hlo_spread *spread = &envelope->spreads[i];

    return hlo_is_ill_conditioned(envelope, i, 0) ||
           (!(spread->flags & HLO_CONTINUOUS) && spread->low < spread->high) ||
           (spread->flags & HLO_REACHED && !(distance_of(envelope, i) > q->recent.longest_leap));
}

/* Whether `count` numbers are more than the latter half of the trials, with its `surprises`, makes likely. */
static bool is_beyond_chance(const inquiry *q, size_t count, size_t surprises)
{
    size_t trials = q->envelope->trials - q->envelope->trials / 2;

    return count > (BEYOND_CHANCE * surprises + trials - 1) / trials;
}

static inquiry begin_inquiry(const hlo_envelope *envelope, const hlo_circumstances *now)
{
    inquiry q = {envelope, now, hlo_recent_surprises(envelope), INFINITY, HLO_FEWEST_PROBE_PAIRS, 0, 0};

    if (envelope->noisy_trials > 0)
        q.student_bound = hlo_student_bound(envelope->noisy_trials, envelope->count + 1);
    /* The more branches the trials take, the more the backend may, and each must be found. */
    for (size_t leaps = q.recent.leaps / (envelope->trials / 2 + 1); leaps > 0; leaps /= HLO_PAIR_MISSES_ONE_IN)
        q.probe_pairs_needed++;
    for (size_t i = 0; i < envelope->count && envelope->suspects > 0; i++) {
        if (hlo_is_suspect(envelope, i)) {
            q.suspects++;
            q.loose_suspects += is_loose(&q, i);
        }
    }
    return q;
}

/* While trials still leap, so may a right backend, at a few loose numbers and about as far. */
static bool is_excused(const inquiry *q, size_t i)
{
    return is_loose(q, i) && !is_beyond_chance(q, q->loose_suspects, q->recent.leaps) && !is_remote(q, i);
}

/* In a smooth module an error is a sum of many small ones, and so about normal. */
static bool is_beyond_student(const inquiry *q, size_t i)
{
    const hlo_envelope *envelope = q->envelope;
    const hlo_spread *spread = &envelope->spreads[i];
    double deviation = hlo_larger(HLO_DEVIATION_PER_MEAN * hlo_stray_of(envelope, i),
                                  (spread->high - spread->low) / DEVIATIONS_PER_WIDTH);

    return !q->now->can_jump && spread->strayed > 0 && !(spread->flags & HLO_STOOD_STILL) &&
           !hlo_is_ill_conditioned(envelope, i, envelope->scale) &&
           distance_of(envelope, i) > q->student_bound * deviation;
}

/* Probes answer for the leaps that noise causes, but not for those of a rare combination of habits. */
static bool is_beyond_probes(const inquiry *q, size_t i)
{
    return q->now->probe_pairs >= q->probe_pairs_needed && !(q->envelope->spreads[i].flags & HLO_REACHED) &&
           (q->recent.leaps == 0 || is_remote(q, i) || q->envelope->trials >= HLO_TRIALS_FOR_EVERY_HABIT);
}

static bool is_guilty(const inquiry *q, size_t i)
{
    if (!hlo_is_suspect(q->envelope, i) || is_excused(q, i))
        return false;
    return q->now->is_over || is_beyond_student(q, i) || is_beyond_probes(q, i);
}

static bool has_guilty_number(const inquiry *q)
{
    for (size_t i = 0; i < q->envelope->count && q->suspects > 0; i++)
        if (is_guilty(q, i))
            return true;
    return false;
}

/* One branch can move a whole group, so where there are branches the trials must have had the time to take them. */
static bool has_guilty_group(const inquiry *q, hlo_group_review review)
{
    if (!q->now->can_jump || q->now->is_over)
        return review.proven > 0;
    return q->envelope->trials >= HLO_TRIALS_FOR_EVERY_HABIT &&
           (review.is_whole_proven || (review.proven > 0 && q->recent.leaps == 0));
}

static hlo_standing standing_of(hlo_evidence *evidence, const hlo_circumstances *now)
{
    hlo_envelope *envelope = &evidence->envelope;
    hlo_group_review review = {0, 0, false};

    hlo_envelope_review(envelope);
    if (evidence->refutation)
        return HLO_CONVICTED;

    /* The groups take a pass over all numbers, which is put off while it could decide nothing. */
    bool may_accuse = envelope->trials >= HLO_TRIALS_TO_ACCUSE && (!now->is_early || now->is_over);
    if (!evidence->have_groups_passed && (envelope->suspects == 0 || may_accuse || now->is_over)) {
        review = hlo_groups_review(&evidence->groups);
        evidence->have_groups_passed = review.excessive == 0;
    }
    if (envelope->suspects == 0 && evidence->have_groups_passed)
        return HLO_ACQUITTED;
    if (!may_accuse)
        return HLO_DOUBTED;

    inquiry q = begin_inquiry(envelope, now);
    evidence->probe_pairs_needed = q.suspects > 0 ? q.probe_pairs_needed : 0;
    if (has_guilty_group(&q, review) || has_guilty_number(&q))
        return HLO_CONVICTED;
    if (q.suspects == 0 && evidence->have_groups_passed) {
        /* What is left lies within the margin of a heavy tail. Probes must confirm that it is one. */
        evidence->probe_pairs_needed = HLO_FEWEST_PROBE_PAIRS;
        return now->probe_pairs >= HLO_FEWEST_PROBE_PAIRS || now->is_over ? HLO_ACQUITTED : HLO_DOUBTED;
    }
    return now->is_over ? HLO_DISMISSED : HLO_DOUBTED;
}

void hlo_weigh(hlo_evidence *evidence, const hlo_circumstances *now)
{
    evidence->probe_pairs_needed = 0;
    evidence->standing = standing_of(evidence, now);
}

/* How far the number lies from the middle of what is allowed, in widths of that or in last places. */
static double badness(const hlo_envelope *envelope, size_t i, hlo_range r)
{
    double got = r.is_of_magnitude ? fabs(envelope->got_reals[i]) : envelope->got_reals[i];
    double distance = fabs(got - (r.low / 2 + r.high / 2)), place = 1;

    if (envelope->is_float)
        place = 2 * envelope->format.unit * hlo_larger(fabs(r.high), envelope->format.smallest_normal);
    return isfinite(distance) ? distance / hlo_larger(r.high - r.low, place) : INFINITY;
}

/* A number that is wrong by itself is worse than any that is wrong only with others. */
static void find_worst(const hlo_envelope *envelope, const uint8_t *wrong, hlo_result_verdict *verdict)
{
    size_t parts = hlo_parts_of(envelope->got->dtype);
    double worst = -1;

    for (size_t i = 0; i < envelope->count; i++) {
        verdict->wrong += wrong[i / parts] && i % parts == 0;
        if (!wrong[i / parts])
            continue;

        bool is_alone = hlo_is_suspect(envelope, i);
        hlo_range r = {envelope->expected[i], envelope->expected[i], false, false};
        if (!(envelope->spreads[i].flags & HLO_SETTLED))
            r = hlo_allowed_range(envelope, i);

        double how_bad = badness(envelope, i, r);
        if (is_alone == verdict->is_wrong_alone ? how_bad <= worst : !is_alone)
            continue;
        worst = how_bad;
        verdict->index = i / parts;
        verdict->is_wrong_alone = is_alone;
        verdict->is_imaginary = i % parts != 0;
        verdict->low = r.is_of_magnitude ? -r.high : r.low;
        verdict->high = r.high;
        verdict->has_gaps = r.is_of_magnitude || (r.low < r.high && r.is_listed);
    }
}

/* The conviction stands already, so what is counted here need only be likely. */
void hlo_accuse(hlo_evidence *evidence, const hlo_circumstances *now, hlo_result_verdict *verdict, uint8_t *wrong,
                char *text, size_t size)
{
    const hlo_envelope *envelope = &evidence->envelope;
    size_t parts = hlo_parts_of(envelope->got->dtype);
    inquiry q = begin_inquiry(envelope, now);
    bool are_suspects_wrong = is_beyond_chance(&q, q.suspects, q.recent.escapes + q.recent.leaps);

    for (size_t i = 0; i < envelope->count; i++)
        if (envelope->spreads[i].flags & HLO_REFUTED ||
            (are_suspects_wrong ? hlo_is_suspect(envelope, i) : is_guilty(&q, i)))
            wrong[i / parts] = true;
    if (evidence->refutation)
        hlo_append(text, size, "%s", evidence->refutation);
    else if (hlo_groups_review(&evidence->groups).excessive > 0)
        hlo_groups_accuse(&evidence->groups, wrong, text, size);
    find_worst(envelope, wrong, verdict);
}
