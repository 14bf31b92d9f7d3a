/* How large an error the tests of a result would have caught. "Right" is said only if that is less than a gross one. */
#include <float.h>

#include "oracle/judge/evidence.h"

/* An error of a tenth is gross, unless the type's neighbouring values lie further apart than that. */
static const double GROSS_ERROR = 0.1;

/* An expected value is a zero that the wide trial has rounded, if noise is at least this many times what the ratio of
 * the result's precision to a double's would make of it. */
static const double WIDE_ROUNDING_SLACK = 1024;

typedef struct {
    const hlo_evidence *evidence;
    double scale;
} yardstick;

/* One of a few values, such as an index or a tie's winner. Any other would have been caught, near or far. */
static bool is_choice(const hlo_envelope *envelope, size_t i)
{
    return hlo_allowed_range(envelope, i).is_listed ||
           (envelope->trials >= HLO_TRIALS_FOR_EVERY_HABIT && hlo_has_few_values(envelope, i));
}

/* How far from the expected value the backend's number could have been. */
static double radius_of(const hlo_envelope *envelope, size_t i)
{
    const hlo_spread *spread = &envelope->spreads[i];
    hlo_range r = hlo_allowed_range(envelope, i);
    double expected = envelope->expected[i];

    if (!hlo_is_varied(envelope, i))
        return 0;
    if (spread->flags & HLO_SAW_SPECIAL || !isfinite(expected) || envelope->got->dtype == HLO_PRED)
        return INFINITY;
    if (r.is_of_magnitude)
        return fabs(expected) + r.high;
    if (is_choice(envelope, i))
        return 0;

    double radius = hlo_larger(expected - r.low, r.high - expected);
    return hlo_larger(radius, HLO_DEVIATIONS_ALLOWED * HLO_DEVIATION_PER_MEAN * hlo_stray_of(envelope, i));
}

static double radius_if_varied(const void *envelope, size_t i)
{
    return hlo_is_varied(envelope, i) ? radius_of(envelope, i) : NAN;
}

/* Floats that may be exactly zero are left out: a backend that gives only zeros gets them right too. */
static double catches_at(const void *subject, size_t i)
{
    const yardstick *y = subject;
    const hlo_envelope *envelope = &y->evidence->envelope;
    uint32_t flags = envelope->spreads[i].flags;

    if (flags & HLO_UNSPECIFIED)
        return NAN;
    if (flags & HLO_SETTLED)
        return y->evidence->settled_catches;
    if (!hlo_is_varied(envelope, i))
        return envelope->expected[i] == 0 && envelope->is_float ? NAN : 0;

    double radius = radius_of(envelope, i);
    if (radius == 0)
        return envelope->is_float && envelope->spreads[i].least == 0 ? NAN : 0;
    return isfinite(radius) ? radius / hlo_larger(y->scale, fabs(envelope->expected[i])) : INFINITY;
}

static double is_undetermined_at(const void *subject, size_t i)
{
    double catches = catches_at(subject, i);

    return isnan(catches) ? NAN : catches >= 1;
}

/* A result that is zero but for rounding, as a residual is, has no scale of its own, and is measured against 1. */
static double scale_of(const hlo_envelope *envelope)
{
    if (envelope->scale == 0 || !envelope->is_float)
        return hlo_larger(envelope->scale, 1);

    double radius = hlo_quantile(radius_if_varied, envelope, envelope->count, 0.5), unit = envelope->format.unit;
    double left_by_wide_trial = radius * hlo_smaller(1, WIDE_ROUNDING_SLACK * (DBL_EPSILON / 2) / unit);
    return envelope->scale <= left_by_wide_trial && radius < sqrt(unit) ? 1 : envelope->scale;
}

static double relative_error(const hlo_envelope *envelope, double scale)
{
    double errors = 0, sizes = 0, count = 0;

    for (size_t i = 0; i < envelope->count; i++) {
        double expected = envelope->expected[i] / scale, error = envelope->got_reals[i] / scale - expected;
        if (isfinite(error) && !(envelope->spreads[i].flags & HLO_SETTLED)) {
            errors += error * error;
            sizes += expected * expected;
            count++;
        }
    }
    if (scale != envelope->scale)
        sizes = count;
    return sizes > 0 ? sqrt(errors / sizes) : 0;
}

static void count_elements(const yardstick *y, hlo_result_verdict *verdict, const uint8_t *wrong)
{
    const hlo_envelope *envelope = &y->evidence->envelope;
    size_t parts = hlo_parts_of(envelope->got->dtype), unspecified = 0;

    verdict->ill_conditioned = 0;
    for (size_t element = 0; element < envelope->count / parts; element++) {
        size_t ill_parts = 0; /* one that is about zero beside a firm one does not spoil the element */
        for (size_t i = element * parts; i < (element + 1) * parts; i++) {
            unspecified += (envelope->spreads[i].flags & HLO_UNSPECIFIED) != 0;
            if (hlo_is_ill_conditioned(envelope, i, y->scale))
                ill_parts += envelope->spreads[i].flags & HLO_SAW_SPECIAL ? parts : 1;
        }
        verdict->ill_conditioned += ill_parts >= parts && !(wrong && wrong[element]);
    }
    verdict->is_unspecified = unspecified > 0 && unspecified == envelope->count;
}

bool hlo_measure_power(hlo_evidence *evidence, hlo_result_verdict *verdict, const uint8_t *wrong)
{
    const hlo_envelope *envelope = &evidence->envelope;
    yardstick y = {evidence, scale_of(envelope)};

    verdict->scale = y.scale;
    verdict->error = relative_error(envelope, y.scale);
    verdict->catches_alone = hlo_quantile(catches_at, &y, envelope->count, HLO_MOST_NUMBERS);
    /* If all were left out, zeros pass. That is no lack of power only if nothing else would. */
    if (isnan(verdict->catches_alone))
        verdict->catches_alone = isnan(hlo_quantile(radius_if_varied, envelope, envelope->count, 0.5)) ? 0 : INFINITY;
    verdict->catches = verdict->catches_alone;
    /* The groups leave out the numbers that could be anything, so they speak for the result only if those are few. */
    if (verdict->catches > 0 && hlo_quantile(is_undetermined_at, &y, envelope->count, HLO_MOST_NUMBERS) == 0)
        verdict->catches = hlo_smaller(verdict->catches, hlo_groups_power(&evidence->groups, HLO_MOST_NUMBERS));
    count_elements(&y, verdict, wrong);
    return verdict->catches <= hlo_larger(GROSS_ERROR, 2 * envelope->format.unit);
}
