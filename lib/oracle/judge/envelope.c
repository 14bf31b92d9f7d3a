#include "oracle/judge/envelope.h"

#include "oracle/judge/trial.h"

enum {
    CLEARED = 1,
    CONTINUOUS = 2, /* some sample lay between the values of the type, so there is no list of allowed values */
    SAW_NAN = 4,
    SAW_PLUS_INFINITY = 8,
    SAW_MINUS_INFINITY = 16,
    SAW_SPECIAL = SAW_NAN | SAW_PLUS_INFINITY | SAW_MINUS_INFINITY,
    REACHED = 32,     /* a probe went at least half way to the backend's value */
    PROPORTIONAL = 64 /* a probe went well beyond the spread, so that is no heavy tail and no chaos */
};

/* In widths of the spread. */
static const double USUAL_MARGIN = 0.5, WILD_MARGIN = 64, LEAP = 8, WELL_BEYOND = 1.5;

/* In lengths of the longest leap. */
static const double REMOTE = 8;

/* To trust that a list of values is complete takes this many trials for each. */
enum { TRIALS_PER_VALUE = 24, MOST_VALUES = 8 };

/* Unlike fmax and fmin these are inlined. They give `a` if either is NaN. */
static double larger(double a, double b)
{
    return b > a ? b : a;
}

static double smaller(double a, double b)
{
    return b < a ? b : a;
}

bool hlo_envelope_open(hlo_envelope *envelope, hlo_bump *memory, const hlo_tensor *got)
{
    size_t elements = (size_t)hlo_tensor_count(got), count = elements * hlo_parts_of(got->dtype);

    *envelope = (hlo_envelope){.got = got,
                               .count = count,
                               .is_float = hlo_dtype_is(got->dtype, HLO_KIND_INEXACT),
                               .got_reals = hlo_bump_allocate(memory, count, sizeof(double)),
                               .spreads = hlo_bump_allocate(memory, count, sizeof(hlo_spread)),
                               .suspects = count};
    if (!envelope->got_reals || !envelope->spreads)
        return false;
    for (size_t i = 0; i < count; i++)
        envelope->spreads[i] = (hlo_spread){INFINITY, -INFINITY, INFINITY, 0, 0};
    if (envelope->is_float) {
        envelope->format = hlo_format_of(got->dtype);
        hlo_widen_elements(got->dtype, got->data, elements, envelope->got_reals);
    } else {
        hlo_tensor_convert(got, &(hlo_tensor){HLO_F64, got->rank, got->dims, envelope->got_reals}, NULL);
    }
    return true;
}

static double real_of_integer(hlo_dtype dtype, int64_t x)
{
    return dtype == HLO_U64 ? (double)(uint64_t)x : (double)x;
}

static void clear(hlo_envelope *envelope, hlo_spread *spread)
{
    envelope->suspects -= !(spread->flags & CLEARED);
    spread->flags |= CLEARED;
}

static inline void add_finite(hlo_envelope *envelope, hlo_spread *spread, double x, uint64_t identity)
{
    double beyond = x - spread->high > spread->low - x ? x - spread->high : spread->low - x;
    double width = spread->high - spread->low;
    bool leaps = beyond > LEAP * width;

    if (!(spread->flags & CONTINUOUS)) {
        uint32_t bit = UINT32_C(1) << (hlo_mix(identity) >> 59);
        leaps = !(spread->values & bit);
        spread->values |= bit;
    }
    envelope->escapes += beyond > USUAL_MARGIN * width;
    if (leaps) {
        envelope->leaps++;
        envelope->longest_leap = larger(envelope->longest_leap, larger(beyond, width));
    }
    spread->low = x < spread->low ? x : spread->low;
    spread->high = x > spread->high ? x : spread->high;
    spread->least = fabs(x) < spread->least ? fabs(x) : spread->least;
}

static void add_special(hlo_envelope *envelope, hlo_spread *spread, double x)
{
    uint32_t flag = isnan(x) ? SAW_NAN : x > 0 ? SAW_PLUS_INFINITY : SAW_MINUS_INFINITY;

    envelope->leaps += !(spread->flags & flag);
    spread->flags |= flag;
}

static bool are_the_same(double a, double b)
{
    return hlo_bits_of_double(a) == hlo_bits_of_double(b) || (isnan(a) && isnan(b));
}

static void add_floats(hlo_envelope *envelope, const double *sample)
{
    const hlo_format format = envelope->format;

    for (size_t i = 0; i < envelope->count; i++) {
        hlo_spread *spread = &envelope->spreads[i];
        double x = sample[i], rounded = hlo_round_to(&format, x);
        if (!(spread->flags & CLEARED) && are_the_same(rounded, envelope->got_reals[i]))
            clear(envelope, spread);
        if (!isfinite(rounded) || isnan(x)) {
            add_special(envelope, spread, isnan(x) ? x : rounded);
            continue;
        }
        if (rounded != x || format.dropped == 0)
            spread->flags |= CONTINUOUS;
        add_finite(envelope, spread, isinf(x) ? rounded : x, hlo_bits_of_double(x));
    }
}

static void add_integers(hlo_envelope *envelope, const void *sample)
{
    hlo_dtype dtype = envelope->got->dtype;

    for (size_t i = 0; i < envelope->count; i++) {
        hlo_spread *spread = &envelope->spreads[i];
        int64_t x = hlo_get_element(dtype, sample, i).i;
        if (!(spread->flags & CLEARED) && x == hlo_get_element(dtype, envelope->got->data, i).i)
            clear(envelope, spread);
        add_finite(envelope, spread, real_of_integer(dtype, x), (uint64_t)x);
    }
}

void hlo_envelope_add(hlo_envelope *envelope, const void *sample)
{
    if (envelope->is_float)
        add_floats(envelope, sample);
    else
        add_integers(envelope, sample);
    envelope->trials++;
}

void hlo_envelope_probe(hlo_envelope *envelope, const void *sample)
{
    hlo_dtype dtype = envelope->got->dtype;

    for (size_t i = 0; i < envelope->count; i++) {
        hlo_spread *spread = &envelope->spreads[i];
        if (spread->flags & CLEARED)
            continue;

        double x = envelope->is_float ? ((const double *)sample)[i]
                                      : real_of_integer(dtype, hlo_get_element(dtype, sample, i).i);
        double middle = spread->low / 2 + spread->high / 2, width = spread->high - spread->low;
        double moved = fabs(x - middle), wanted = fabs(envelope->got_reals[i] - middle);
        if (envelope->is_float && fabs(x) > envelope->format.largest)
            moved = INFINITY;
        if (spread->low > spread->high ? isfinite(x) : !(moved < wanted / 2) && (isfinite(wanted) || !isfinite(moved)))
            spread->flags |= REACHED;
        if (isfinite(moved) && moved > WELL_BEYOND * width)
            spread->flags |= PROPORTIONAL;
    }
}

static size_t count_bits(uint32_t bits)
{
    size_t count = 0;

    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

/* An index that may be 2 or 9 may not be 5. */
static bool is_listed(const hlo_envelope *envelope, const hlo_spread *spread)
{
    size_t count = count_bits(spread->values);

    if (spread->flags & CONTINUOUS)
        return false;
    return count <= 2 || (count <= MOST_VALUES && count * TRIALS_PER_VALUE <= envelope->trials);
}

/* The samples are x and -x, as the elements of an eigenvector are. */
static bool is_mirrored(const hlo_spread *spread)
{
    return spread->low < 0 && spread->high > 0 && 2 * spread->least > larger(-spread->low, spread->high);
}

static bool is_partly_finite(const hlo_spread *spread)
{
    return spread->flags & SAW_SPECIAL && spread->low <= spread->high;
}

static bool is_ill_conditioned(const hlo_envelope *envelope, const hlo_spread *spread)
{
    if (is_partly_finite(spread))
        return true;
    return spread->high - spread->low > fabs(spread->low / 2 + spread->high / 2) && !is_mirrored(spread) &&
           !is_listed(envelope, spread);
}

typedef struct {
    double low, high;
    bool of_magnitude;
} range;

static range allowed_range(const hlo_envelope *envelope, const hlo_spread *spread, double margin)
{
    range r = {spread->low, spread->high, false};

    if (spread->low > spread->high) {
        double special = spread->flags & SAW_NAN ? NAN : spread->flags & SAW_PLUS_INFINITY ? INFINITY : -INFINITY;
        return (range){special, special, false};
    }
    if (is_listed(envelope, spread))
        return r;
    if (is_mirrored(spread))
        r = (range){spread->least, larger(-spread->low, spread->high), true};

    double slack = margin * r.high - margin * r.low;
    r.low -= slack;
    r.high += slack;
    if (envelope->is_float) {
        /* A type that has no room for an end turns it into a NaN. */
        r.low = smaller(r.low, hlo_round_to(&envelope->format, r.low));
        r.high = larger(r.high, hlo_round_to(&envelope->format, r.high));
    }
    return r;
}

/* Whether the number is right, though no trial gave exactly it. */
static bool is_explained(const hlo_envelope *envelope, const hlo_spread *spread, double got, double margin)
{
    if (spread->low > spread->high) {
        bool can_be_nan = hlo_dtypes[envelope->format.dtype].specials != HLO_SPECIALS_FINITE;
        return !can_be_nan || (!isfinite(got) && count_bits(spread->flags & SAW_SPECIAL) > 1);
    }
    if (is_partly_finite(spread))
        return true;
    if (spread->low == spread->high)
        return false;
    /* Hardware that takes subnormals for zeros may pick any of them. */
    if (envelope->is_float && fabs(got) < envelope->format.flushed_below &&
        spread->least < envelope->format.flushed_below)
        return true;
    if (is_listed(envelope, spread))
        return false;

    range r = allowed_range(envelope, spread, margin);
    got = r.of_magnitude ? fabs(got) : got;
    if (isnan(got) && envelope->is_float)
        return isnan(hlo_round_to(&envelope->format, r.low)) || isnan(hlo_round_to(&envelope->format, r.high));
    return got >= r.low && got <= r.high;
}

/* A number that takes few values in many trials will be held to them, so it must not be cleared before. */
void hlo_envelope_review(hlo_envelope *envelope)
{
    for (size_t i = 0; i < envelope->count && envelope->suspects > 0; i++) {
        hlo_spread *spread = &envelope->spreads[i];
        if (spread->flags & CLEARED)
            continue;

        bool may_be_listed = !(spread->flags & (CONTINUOUS | SAW_SPECIAL)) && count_bits(spread->values) <= MOST_VALUES;
        if (!may_be_listed && is_explained(envelope, spread, envelope->got_reals[i], USUAL_MARGIN))
            clear(envelope, spread);
    }
}

static double margin_of(const hlo_envelope *envelope, const hlo_spread *spread)
{
    return is_ill_conditioned(envelope, spread) && !(spread->flags & PROPORTIONAL) ? WILD_MARGIN : USUAL_MARGIN;
}

static bool is_suspect(const hlo_envelope *envelope, size_t i)
{
    const hlo_spread *spread = &envelope->spreads[i];

    return !(spread->flags & CLEARED) &&
           !is_explained(envelope, spread, envelope->got_reals[i], margin_of(envelope, spread));
}

/* How far the backend's number lies outside the samples; NaN unless both are finite. */
static double distance_of(const hlo_envelope *envelope, size_t i)
{
    const hlo_spread *spread = &envelope->spreads[i];
    double distance = larger(envelope->got_reals[i] - spread->high, spread->low - envelope->got_reals[i]);

    return isfinite(distance) ? distance : NAN;
}

static bool is_remote(const hlo_envelope *envelope, size_t i)
{
    return distance_of(envelope, i) > REMOTE * envelope->longest_leap;
}

/* Rounding could put such a number almost anywhere, or on any of several values. */
static bool is_loose(const hlo_envelope *envelope, const hlo_spread *spread)
{
    return is_ill_conditioned(envelope, spread) || (!(spread->flags & CONTINUOUS) && spread->low < spread->high);
}

/* Loose suspects count only if they are remote, or if there are more of them than the trials' own leaps make likely. */
static bool loose_suspects_count(const hlo_envelope *envelope)
{
    size_t count = 0;

    for (size_t i = 0; i < envelope->count && envelope->suspects > 0; i++)
        count += is_loose(envelope, &envelope->spreads[i]) && is_suspect(envelope, i);
    return count > (envelope->leaps + 7) / 8;
}

static bool is_excused(const hlo_envelope *envelope, size_t i, bool accuses_loose)
{
    return !accuses_loose && is_loose(envelope, &envelope->spreads[i]) && !is_remote(envelope, i);
}

hlo_suspects hlo_envelope_suspects(const hlo_envelope *envelope)
{
    hlo_suspects count = {0, 0, 0, 0};
    bool accuses_loose = loose_suspects_count(envelope);

    for (size_t i = 0; i < envelope->count && envelope->suspects > 0; i++) {
        const hlo_spread *spread = &envelope->spreads[i];
        bool is_far = !(spread->flags & REACHED);
        if (!is_suspect(envelope, i))
            continue;
        count.accused += !is_excused(envelope, i, accuses_loose);
        count.steady += is_far || distance_of(envelope, i) < 2 * LEAP * (spread->high - spread->low);
        count.far += is_far;
        count.remote += is_far && is_remote(envelope, i);
    }
    return count;
}

/* How far outside the number lies, in widths of what is allowed or in last places. */
static double badness(const hlo_envelope *envelope, range r, double got)
{
    got = r.of_magnitude ? fabs(got) : got;

    double distance = larger(got - r.high, r.low - got);
    double place =
        envelope->is_float ? 2 * envelope->format.unit * larger(fabs(r.high), envelope->format.smallest_normal) : 1;
    return isfinite(distance) ? larger(distance, 0) / larger(r.high - r.low, place) : INFINITY;
}

void hlo_envelope_conclude(const hlo_envelope *envelope, hlo_result_verdict *verdict, uint8_t *wrong)
{
    size_t parts = hlo_parts_of(envelope->got->dtype);
    bool accuses_loose = loose_suspects_count(envelope);
    double worst = -1;

    for (size_t element = 0; element < envelope->count / parts; element++) {
        size_t ill_parts = 0; /* one that is about zero beside a firm one does not spoil the element */
        for (size_t i = element * parts; i < (element + 1) * parts; i++) {
            const hlo_spread *spread = &envelope->spreads[i];
            bool is_wrong = is_suspect(envelope, i) && !(envelope->is_cut_short && spread->flags & REACHED);
            if (!is_wrong || is_excused(envelope, i, accuses_loose)) {
                ill_parts += is_wrong || is_partly_finite(spread) ? parts : is_ill_conditioned(envelope, spread);
                continue;
            }

            range r = allowed_range(envelope, spread, margin_of(envelope, spread));
            double how_bad = badness(envelope, r, envelope->got_reals[i]);
            wrong[element] = true;
            if (how_bad > worst) {
                worst = how_bad;
                verdict->index = element;
                verdict->is_imaginary = i % parts != 0;
                verdict->low = r.of_magnitude ? -r.high : r.low;
                verdict->high = r.high;
                verdict->has_gaps = r.of_magnitude || (r.low < r.high && is_listed(envelope, spread));
            }
        }
        verdict->wrong += wrong[element];
        verdict->ill_conditioned += ill_parts >= parts && !wrong[element];
    }
}
