#include "oracle/judge/envelope.h"

#include <stdlib.h>

#include "oracle/judge/trial.h"

/* These are in widths of a number's spread. A number may lie half a width outside, which doubles the range. A heavy
 * tail has no such bound, so there only a gross error counts. No smooth error is eight widths outside even a few
 * samples, and a probe with 16 times the noise goes beyond one and a half unless the samples already fill all the room
 * there is. */
static const double USUAL_MARGIN = 0.5, HEAVY_TAIL_MARGIN = 64, LEAP = 8, WELL_BEYOND = 1.5;

/* Three samples make a number's stray look this many times too small once in 3,000 numbers. */
static const double WORST_UNDERESTIMATE = 16;

/* To trust that a list of values is complete takes this many trials for each: then one of a quarter of the average
 * frequency is missed once in 400 times. A hash of 5 bits tells few more than eight apart. */
enum { TRIALS_PER_VALUE = 24, MOST_VALUES = 8, HASH_BITS = 5 };

/* The mean stray of this many numbers is known to about a tenth. */
enum { NEIGHBOURS = 32 };

/* A quantile of this many is within a few hundredths of the whole's. */
enum { QUANTILE_SAMPLES = 512 };

bool hlo_envelope_open(hlo_envelope *envelope, hlo_bump *memory, const hlo_tensor *got)
{
    size_t count = (size_t)hlo_tensor_count(got) * hlo_parts_of(got->dtype);

    *envelope = (hlo_envelope){.got = got,
                               .count = count,
                               .is_float = hlo_dtype_is(got->dtype, HLO_KIND_INEXACT),
                               .got_reals = hlo_bump_allocate(memory, count, sizeof(double)),
                               .expected = hlo_bump_allocate(memory, count, sizeof(double)),
                               .spreads = hlo_bump_allocate(memory, count, sizeof(hlo_spread)),
                               .surprises = hlo_bump_allocate(memory, HLO_MOST_TRIALS, sizeof(hlo_surprises)),
                               .nearby_strays = hlo_bump_allocate(memory, count / NEIGHBOURS + 1, sizeof(double)),
                               .suspects = count};
    if (!envelope->nearby_strays || !envelope->got_reals || !envelope->expected || !envelope->spreads ||
        !envelope->surprises)
        return false;
    if (envelope->is_float)
        envelope->format = hlo_format_of(got->dtype);

    hlo_dtype part = hlo_real_dtype(got->dtype);
    for (size_t i = 0; i < count; i++) {
        envelope->spreads[i] = (hlo_spread){.low = INFINITY, .high = -INFINITY, .least = INFINITY};
        envelope->got_reals[i] = hlo_real_at(part, got->data, (ptrdiff_t)i);
    }
    return true;
}

static double sample_at(const hlo_envelope *envelope, const void *sample, size_t i)
{
    return hlo_real_at(envelope->is_float ? HLO_F64 : envelope->got->dtype, sample, (ptrdiff_t)i);
}

void hlo_envelope_expect(hlo_envelope *envelope, const void *sample)
{
    for (size_t i = 0; i < envelope->count; i++)
        envelope->expected[i] = sample_at(envelope, sample, i);
}

static void clear(hlo_envelope *envelope, hlo_spread *spread)
{
    envelope->suspects -= !(spread->flags & HLO_CLEARED);
    spread->flags |= HLO_CLEARED;
}

void hlo_envelope_settle(hlo_envelope *envelope, size_t i, uint32_t flags)
{
    clear(envelope, &envelope->spreads[i]);
    envelope->spreads[i].flags |= HLO_SETTLED | flags;
}

static inline void add_finite(hlo_surprises *surprises, hlo_spread *spread, double x, uint64_t identity)
{
    double beyond = hlo_larger(spread->low - x, x - spread->high), width = spread->high - spread->low;
    bool leaps = beyond > LEAP * width;

    if (!(spread->flags & HLO_CONTINUOUS)) {
        uint32_t bit = UINT32_C(1) << (hlo_mix(identity) >> (64 - HASH_BITS));
        leaps = !(spread->values & bit);
        spread->values |= bit;
    }
    surprises->escapes += beyond > USUAL_MARGIN * width;
    if (leaps) {
        surprises->leaps++;
        surprises->longest_leap = hlo_larger(surprises->longest_leap, hlo_larger(beyond, width));
    }
    spread->low = hlo_smaller(spread->low, x);
    spread->high = hlo_larger(spread->high, x);
    spread->least = hlo_smaller(spread->least, fabs(x));
}

static void add_special(hlo_surprises *surprises, hlo_spread *spread, double x)
{
    uint32_t flag = x > 0 ? HLO_SAW_PLUS_INFINITY : HLO_SAW_MINUS_INFINITY;

    if (isnan(x))
        flag = HLO_SAW_NAN;
    surprises->leaps += !(spread->flags & flag);
    spread->flags |= flag;
}

static bool are_the_same(const hlo_envelope *envelope, double a, double b)
{
    return (envelope->zeros_are_alike && a == b) || hlo_bits_of_double(a) == hlo_bits_of_double(b) ||
           (isnan(a) && isnan(b));
}

static void add_floats(hlo_envelope *envelope, const double *sample, bool is_noisy, hlo_surprises *surprises)
{
    const hlo_format format = envelope->format;

    for (size_t i = 0; i < envelope->count; i++) {
        hlo_spread *spread = &envelope->spreads[i];
        double x = sample[i], rounded = hlo_round_to(&format, x);
        if (spread->flags & HLO_SETTLED)
            continue;
        if (!(spread->flags & HLO_CLEARED) && are_the_same(envelope, rounded, envelope->got_reals[i]))
            clear(envelope, spread);
        if (!isfinite(rounded) || isnan(x)) {
            add_special(surprises, spread, isnan(x) ? x : rounded);
            continue;
        }
        if (rounded != x || format.dropped == 0)
            spread->flags |= HLO_CONTINUOUS;
        if (is_noisy && (x == spread->low || x == spread->high))
            spread->flags |= HLO_STOOD_STILL;
        if (is_noisy && isfinite(x - envelope->expected[i]))
            spread->strayed += fabs(x - envelope->expected[i]);
        add_finite(surprises, spread, isinf(x) ? rounded : x, hlo_bits_of_double(x));
    }
}

static void add_integers(hlo_envelope *envelope, const void *sample, hlo_surprises *surprises)
{
    hlo_dtype dtype = envelope->got->dtype;

    for (size_t i = 0; i < envelope->count; i++) {
        hlo_spread *spread = &envelope->spreads[i];
        int64_t x = hlo_get_element(dtype, sample, i).i;
        if (spread->flags & HLO_SETTLED)
            continue;
        if (!(spread->flags & HLO_CLEARED) && x == hlo_get_element(dtype, envelope->got->data, i).i)
            clear(envelope, spread);
        add_finite(surprises, spread, dtype == HLO_U64 ? (double)(uint64_t)x : (double)x, (uint64_t)x);
    }
}

void hlo_envelope_add(hlo_envelope *envelope, const void *sample, bool is_noisy)
{
    hlo_surprises surprises = {0, 0, 0};

    if (envelope->is_float)
        add_floats(envelope, sample, is_noisy, &surprises);
    else
        add_integers(envelope, sample, &surprises);
    envelope->surprises[envelope->trials++] = surprises;
    envelope->noisy_trials += is_noisy;
}

hlo_surprises hlo_recent_surprises(const hlo_envelope *envelope)
{
    hlo_surprises all = {0, 0, 0};

    for (size_t trial = envelope->trials / 2; trial < envelope->trials; trial++) {
        all.escapes += envelope->surprises[trial].escapes;
        all.leaps += envelope->surprises[trial].leaps;
        all.longest_leap = hlo_larger(all.longest_leap, envelope->surprises[trial].longest_leap);
    }
    return all;
}

/* Whether a probe's `x` is at least half way from the samples to the backend's number. */
static bool reaches(const hlo_envelope *envelope, size_t i, double x, double moved)
{
    const hlo_spread *spread = &envelope->spreads[i];
    double wanted = fabs(envelope->got_reals[i] - (spread->low / 2 + spread->high / 2));

    if (spread->low > spread->high)
        return isfinite(x);
    return isfinite(wanted) ? !(moved < wanted / 2) : !isfinite(moved);
}

void hlo_envelope_probe(hlo_envelope *envelope, const void *sample)
{
    for (size_t i = 0; i < envelope->count && envelope->suspects > 0; i++) {
        hlo_spread *spread = &envelope->spreads[i];
        if (spread->flags & HLO_CLEARED)
            continue;

        double x = sample_at(envelope, sample, i), moved = fabs(x - (spread->low / 2 + spread->high / 2));
        if (envelope->is_float && fabs(x) > envelope->format.largest)
            moved = INFINITY;
        if (reaches(envelope, i, x, moved))
            spread->flags |= HLO_REACHED;
        if (isfinite(moved) && moved > WELL_BEYOND * (spread->high - spread->low))
            spread->flags |= HLO_PROPORTIONAL;
    }
}

static size_t count_bits(uint32_t bits)
{
    size_t count = 0;

    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

bool hlo_has_few_values(const hlo_envelope *envelope, size_t i)
{
    const hlo_spread *spread = &envelope->spreads[i];

    return !(spread->flags & (HLO_CONTINUOUS | HLO_SAW_SPECIAL)) && count_bits(spread->values) <= MOST_VALUES;
}

/* An index that may be 2 or 9 may not be 5. */
static bool is_listed(const hlo_envelope *envelope, const hlo_spread *spread)
{
    if (spread->flags & HLO_CONTINUOUS)
        return false;

    size_t count = count_bits(spread->values);
    return count <= 2 || (count <= MOST_VALUES && count * TRIALS_PER_VALUE <= envelope->trials);
}

/* The samples are x and -x, as the elements of an eigenvector are. */
static bool is_mirrored(const hlo_envelope *envelope, const hlo_spread *spread)
{
    return envelope->may_mirror && spread->low < 0 && spread->high > 0 &&
           2 * spread->least > hlo_larger(-spread->low, spread->high);
}

static bool is_partly_finite(const hlo_spread *spread)
{
    return spread->flags & HLO_SAW_SPECIAL && spread->low <= spread->high;
}

bool hlo_is_ill_conditioned(const hlo_envelope *envelope, size_t i, double scale)
{
    const hlo_spread *spread = &envelope->spreads[i];

    if (is_partly_finite(spread))
        return true;
    return spread->high - spread->low > hlo_larger(scale, fabs(spread->low / 2 + spread->high / 2)) &&
           !is_mirrored(envelope, spread) && !is_listed(envelope, spread);
}

/* Among many numbers, some have by chance been given only small errors so far. Each may stray as far as the largest of
 * that many errors would, if its noise is that of a typical number, or of its neighbours. */
static double pooled_radius(const hlo_envelope *envelope, size_t i)
{
    double own = hlo_stray_of(envelope, i);
    double vouched = hlo_larger(envelope->typical_stray, envelope->nearby_strays[i / NEIGHBOURS]);
    double stray = hlo_larger(own, hlo_smaller(vouched, WORST_UNDERESTIMATE * own));

    return envelope->largest_deviation * HLO_DEVIATION_PER_MEAN * stray;
}

static hlo_range range_with(const hlo_envelope *envelope, size_t i, double margin)
{
    const hlo_spread *spread = &envelope->spreads[i];
    hlo_range r = {spread->low, spread->high, false, is_listed(envelope, spread)};

    if (spread->low > spread->high) {
        double special = spread->flags & HLO_SAW_PLUS_INFINITY ? INFINITY : -INFINITY;
        r.low = r.high = spread->flags & HLO_SAW_NAN ? NAN : special;
        return r;
    }
    if (r.is_listed)
        return r;
    if (is_mirrored(envelope, spread))
        r = (hlo_range){spread->least, hlo_larger(-spread->low, spread->high), true, false};

    double slack = margin * r.high - margin * r.low;
    r.low -= slack;
    r.high += slack;
    if (envelope->pools && !r.is_of_magnitude && !(spread->flags & HLO_STOOD_STILL)) {
        r.low = hlo_smaller(r.low, envelope->expected[i] - pooled_radius(envelope, i));
        r.high = hlo_larger(r.high, envelope->expected[i] + pooled_radius(envelope, i));
    }
    if (envelope->is_float) {
        /* A type that has no room for an end turns it into a NaN. */
        r.low = hlo_smaller(r.low, hlo_round_to(&envelope->format, r.low));
        r.high = hlo_larger(r.high, hlo_round_to(&envelope->format, r.high));
    }
    return r;
}

static double margin_of(const hlo_envelope *envelope, size_t i)
{
    bool has_heavy_tail = hlo_is_ill_conditioned(envelope, i, envelope->pools ? envelope->scale : 0) &&
                          !(envelope->spreads[i].flags & HLO_PROPORTIONAL);

    return has_heavy_tail ? HEAVY_TAIL_MARGIN : USUAL_MARGIN;
}

hlo_range hlo_allowed_range(const hlo_envelope *envelope, size_t i)
{
    return range_with(envelope, i, envelope->spreads[i].flags & HLO_CLEARED ? USUAL_MARGIN : margin_of(envelope, i));
}

/* Whether the finite samples all lie just short of where the type overflows. The number is then well known, although
 * only some samples are finite. Any other such number may come from a pole or from inf - inf, and may be anything. */
static bool is_at_overflow(const hlo_envelope *envelope, const hlo_spread *spread)
{
    return spread->least >= envelope->format.largest / 2 && (spread->low > 0) == (spread->high > 0);
}

/* The margin is wide, since there may be only one finite sample. */
static bool is_near_overflow(const hlo_envelope *envelope, const hlo_spread *spread, double got)
{
    return (got > 0) == (spread->low > 0) && fabs(got) >= envelope->format.largest / 4;
}

/* Whether the number is right, though no trial gave exactly it. */
static bool is_explained(const hlo_envelope *envelope, size_t i, double margin)
{
    const hlo_spread *spread = &envelope->spreads[i];
    double got = envelope->got_reals[i];

    if (spread->low > spread->high) {
        bool can_be_nan = hlo_dtypes[envelope->format.dtype].specials != HLO_SPECIALS_FINITE;
        return !can_be_nan || (!isfinite(got) && count_bits(spread->flags & HLO_SAW_SPECIAL) > 1);
    }
    if (is_partly_finite(spread))
        return !isfinite(got) || !is_at_overflow(envelope, spread) || is_near_overflow(envelope, spread, got);
    if (spread->low == spread->high)
        return false;
    /* Hardware that takes subnormals for zeros may pick any of them. */
    if (envelope->is_float && fabs(got) < envelope->format.flushed_below &&
        spread->least < envelope->format.flushed_below)
        return true;

    hlo_range r = range_with(envelope, i, margin);
    if (r.is_listed)
        return false;
    got = r.is_of_magnitude ? fabs(got) : got;
    if (isnan(got) && envelope->is_float)
        return isnan(hlo_round_to(&envelope->format, r.low)) || isnan(hlo_round_to(&envelope->format, r.high));
    return got >= r.low && got <= r.high;
}

bool hlo_is_suspect(const hlo_envelope *envelope, size_t i)
{
    return !(envelope->spreads[i].flags & HLO_CLEARED) && !is_explained(envelope, i, margin_of(envelope, i));
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

/* It keeps each of the numbers with the same chance, by Vitter's reservoir, so that a sparse tensor gives a full
 * sample. A large tensor is first thinned out, by a stride that no usual dimension is a multiple of. */
double hlo_quantile(hlo_measure *measure, const void *subject, size_t count, double share)
{
    enum { MOST_LOOKED_AT = 128 * QUANTILE_SAMPLES, THINNING = 61 };
    double kept[QUANTILE_SAMPLES];
    size_t seen = 0;

    for (size_t stride = count > MOST_LOOKED_AT ? THINNING : 1; stride > 0 && seen == 0; stride /= THINNING) {
        for (size_t i = 0; i < count; i += stride) {
            double x = measure(subject, i);
            if (isnan(x))
                continue;

            uint64_t slot = seen < QUANTILE_SAMPLES ? seen : hlo_mix(seen) % (seen + 1);
            if (slot < QUANTILE_SAMPLES)
                kept[slot] = x;
            seen++;
        }
    }
    seen = seen < QUANTILE_SAMPLES ? seen : QUANTILE_SAMPLES;
    qsort(kept, seen, sizeof *kept, compare_doubles);
    return seen > 0 ? kept[(size_t)(share * (double)(seen - 1) + 0.5)] : NAN;
}

static double size_if_ordinary(const void *envelope, size_t i)
{
    double size = fabs(((const hlo_envelope *)envelope)->expected[i]);

    return size > 0 && isfinite(size) ? size : NAN;
}

/* Exact numbers are left out, since a mask's huge constant says nothing of the others' scale. */
static double size_if_varied(const void *envelope, size_t i)
{
    return hlo_is_varied(envelope, i) ? size_if_ordinary(envelope, i) : NAN;
}

static double stray_if_any(const void *envelope, size_t i)
{
    return hlo_stray_of(envelope, i) > 0 ? hlo_stray_of(envelope, i) : NAN;
}

/* A number that takes few values in many trials will be held to them, so it must not be cleared before. */
void hlo_envelope_review(hlo_envelope *envelope)
{
    envelope->scale = hlo_quantile(size_if_varied, envelope, envelope->count, 0.5);
    if (isnan(envelope->scale))
        envelope->scale = hlo_larger(0, hlo_quantile(size_if_ordinary, envelope, envelope->count, 0.5));
    if (envelope->pools) {
        envelope->typical_stray = hlo_larger(0, hlo_quantile(stray_if_any, envelope, envelope->count, 0.5));
        envelope->largest_deviation = hlo_largest_of(envelope->count);
        for (size_t i = 0; i < envelope->count; i++) {
            double *mean = &envelope->nearby_strays[i / NEIGHBOURS];
            *mean = (i % NEIGHBOURS ? *mean : 0) + hlo_stray_of(envelope, i) / NEIGHBOURS;
        }
    }
    for (size_t i = 0; i < envelope->count && envelope->suspects > 0; i++)
        if (!(envelope->spreads[i].flags & HLO_CLEARED) && !hlo_has_few_values(envelope, i) &&
            is_explained(envelope, i, USUAL_MARGIN))
            clear(envelope, &envelope->spreads[i]);
}
