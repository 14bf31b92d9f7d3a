#include "oracle/judge/groups.h"

#include <float.h>

#include "base/diag.h"

/* In fewer numbers than these the error varies too much. There are many parts, so each must be steadier than the whole.
 */
enum { SMALLEST_WHOLE = 16, SMALLEST_PART = 32 };

/* The usual tile of a matrix kernel, or a part of it. */
enum { TILE_SIDE = 16, TILE_AREA = TILE_SIDE * TILE_SIDE };

/* A number has moved if it errs by twice the noisy trials' mean, which one in a hundred of a right result's does. An
 * error four times that of rounding moves about a third. A few large errors are left to the test by numbers. */
static const double MOVED = 2, LEAST_SHARE_MOVED = 0.125;
enum { FEWEST_MOVED = 4 };

/* Squares of smaller errors underflow. */
static const double SMALLEST_ERROR = 1e-150;

enum { STRETCH = 256 };

static size_t divided_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

static void add_family(hlo_groups *groups, hlo_family family)
{
    size_t count = family.down * family.across;

    if (family.name && (count == 1 || groups->envelope->count / count < SMALLEST_PART))
        return;
    family.first = groups->count;
    groups->families[groups->family_count++] = family;
    groups->count += count;
}

static void add_families(hlo_groups *groups, const hlo_tensor *shape)
{
    int last = shape->rank - 1;

    while (last > 0 && shape->dims[last] == 1)
        last--;

    size_t parts = hlo_parts_of(shape->dtype), columns = (size_t)shape->dims[last] * parts;
    size_t rows = groups->envelope->count / columns;
    size_t tile_rows = columns < TILE_SIDE ? TILE_AREA / columns : TILE_SIDE;
    size_t tile_columns = rows < TILE_SIDE ? TILE_AREA / rows : TILE_SIDE;

    groups->row_length = columns;
    add_family(groups, (hlo_family){NULL, rows, columns, 1, 1, 0});
    add_family(groups, (hlo_family){"rows", 1, columns, rows, 1, 0});
    add_family(groups, (hlo_family){"columns", rows, parts, 1, columns / parts, 0});
    add_family(groups, (hlo_family){"tiles", tile_rows, tile_columns, divided_up(rows, tile_rows),
                                    divided_up(columns, tile_columns), 0});
    for (size_t d = 0, rows_per_index = rows; (int)d < last; d++) {
        rows_per_index /= (size_t)shape->dims[d];
        if ((size_t)shape->dims[d] < rows)
            add_family(groups, (hlo_family){"slices", rows_per_index, columns, (size_t)shape->dims[d], 1, 0});
    }
}

bool hlo_groups_open(hlo_groups *groups, hlo_bump *memory, const hlo_envelope *envelope)
{
    *groups = (hlo_groups){.envelope = envelope};
    if (!envelope->is_float || envelope->count < SMALLEST_WHOLE)
        return true;
    add_families(groups, envelope->got);
    groups->at = hlo_bump_allocate(memory, groups->count, sizeof *groups->at);
    groups->errors = hlo_bump_allocate(memory, groups->count, sizeof(double));
    groups->moved = hlo_bump_allocate(memory, groups->count, sizeof(double));
    groups->varied = hlo_bump_allocate(memory, groups->count, sizeof(double));
    return groups->at && groups->errors && groups->moved && groups->varied;
}

static size_t group_of(const hlo_family *family, size_t row, size_t column)
{
    return family->first + row / family->rows % family->down * family->across + column / family->columns;
}

/* Adds the values of a stretch of one row, from `column` on, to the sums of their groups. */
static void add_stretch(const hlo_family *family, size_t row, size_t column, const double *values, size_t count,
                        double *sums)
{
    size_t group = group_of(family, row, column), run = family->columns - column % family->columns;

    for (size_t k = 0; k < count; group++, run = family->columns) {
        double sum = 0;
        for (size_t end = run < count - k ? k + run : count; k < end; k++)
            sum += values[k];
        sums[group] += sum;
    }
}

/* Sums what `measure` gives over each group. */
static inline void tally(const hlo_groups *groups, hlo_measure *measure, const void *subject, double *sums)
{
    double values[STRETCH];

    memset(sums, 0, groups->count * sizeof *sums);
    for (size_t row = 0; row < groups->envelope->count / groups->row_length; row++) {
        for (size_t column = 0; column < groups->row_length; column += STRETCH) {
            size_t count = groups->row_length - column < STRETCH ? groups->row_length - column : STRETCH;
            for (size_t k = 0; k < count; k++)
                values[k] = measure(subject, row * groups->row_length + column + k);
            for (size_t f = 0; f < groups->family_count; f++)
                add_stretch(&groups->families[f], row, column, values, count, sums);
        }
    }
}

typedef struct {
    const hlo_envelope *envelope;
    const double *sample, *expected;
} trial_result;

static double squared_error_of_trial(const void *subject, size_t i)
{
    const trial_result *t = subject;
    double error = hlo_round_to(&t->envelope->format, t->sample[i]) - t->expected[i];

    return isfinite(error) && !(t->envelope->spreads[i].flags & HLO_SETTLED) ? error * error : 0;
}

void hlo_groups_add(hlo_groups *groups, const double *sample, const double *expected, bool is_noisy)
{
    if (groups->count == 0)
        return;
    tally(groups, squared_error_of_trial, &(trial_result){groups->envelope, sample, expected}, groups->errors);
    for (size_t g = 0; g < groups->count; g++) {
        hlo_group *group = &groups->at[g];
        double error = sqrt(groups->errors[g]);
        if (!is_noisy) {
            group->rounded = hlo_larger(group->rounded, error);
            continue;
        }
        group->largest = hlo_larger(group->largest, error);
        group->sum += error;
        group->squares += error * error;
    }
}

/* Whether the number counts: noise moves it, but not so far that its error could be anything. */
static bool is_measurable(const hlo_envelope *envelope, size_t i)
{
    return envelope->spreads[i].strayed > 0 && !hlo_is_ill_conditioned(envelope, i, envelope->scale);
}

static double error_of_backend(const hlo_envelope *envelope, size_t i)
{
    double error = fabs(envelope->got_reals[i] - envelope->expected[i]);

    return isfinite(error) && is_measurable(envelope, i) ? error : 0;
}

static double squared_error_of_backend(const void *envelope, size_t i)
{
    double error = error_of_backend(envelope, i);

    return error * error;
}

/* The right value may be further from the expected one than noise is, if the last rounding is all that there is. */
static double has_moved(const void *subject, size_t i)
{
    const hlo_envelope *envelope = subject;
    double error = error_of_backend(envelope, i);

    return error > MOVED * hlo_stray_of(envelope, i) &&
           envelope->got_reals[i] != hlo_round_to(&envelope->format, envelope->expected[i]);
}

static double counts(const void *envelope, size_t i)
{
    return is_measurable(envelope, i);
}

static double mean_of(const hlo_groups *groups, size_t g)
{
    return groups->at[g].sum / (double)groups->envelope->noisy_trials;
}

static double deviation_of(const hlo_groups *groups, size_t g)
{
    double n = (double)groups->envelope->noisy_trials, mean = mean_of(groups, g);

    return sqrt(hlo_larger(0, (groups->at[g].squares - n * mean * mean) / (n - 1)));
}

/* Noise has its margin built in, and plain rounding is given the same. As for a single number, the range of the noisy
 * trials is doubled, so that one trial that took another branch makes room for a backend that did. */
static double limit_of(const hlo_groups *groups, size_t g)
{
    const hlo_group *group = &groups->at[g];
    double limit = hlo_larger(HLO_NOISE_OVER_ROUNDING * group->rounded, 2 * group->largest - mean_of(groups, g));

    return isfinite(group->squares) ? hlo_larger(limit, SMALLEST_ERROR) : INFINITY;
}

static bool is_over_limit(const hlo_groups *groups, size_t g)
{
    return sqrt(groups->errors[g]) > limit_of(groups, g);
}

static bool is_excessive(const hlo_groups *groups, size_t g)
{
    return is_over_limit(groups, g) &&
           groups->moved[g] >= hlo_larger(FEWEST_MOVED, LEAST_SHARE_MOVED * groups->varied[g]);
}

hlo_group_review hlo_groups_review(hlo_groups *groups)
{
    hlo_group_review review = {0, 0, false};
    bool is_any_over = false;

    if (groups->count == 0 || groups->envelope->noisy_trials < 2)
        return review;
    tally(groups, squared_error_of_backend, groups->envelope, groups->errors);
    for (size_t g = 0; g < groups->count; g++)
        is_any_over |= is_over_limit(groups, g);
    if (!is_any_over)
        return review;
    tally(groups, has_moved, groups->envelope, groups->moved);
    tally(groups, counts, groups->envelope, groups->varied);

    /* If a group's numbers all hang on one, its error varies as one number's does, and the deviation shows that. The
     * whole is tested by itself, so the number of parts does not weaken its test. */
    size_t samples = groups->envelope->noisy_trials - 1;
    double whole_bound = hlo_student_bound(samples, 1), part_bound = hlo_student_bound(samples, groups->count);
    for (size_t g = 0; g < groups->count; g++) {
        if (!is_excessive(groups, g))
            continue;

        double bound = g == 0 ? whole_bound : part_bound;
        bool is_proven = sqrt(groups->errors[g]) > mean_of(groups, g) + bound * deviation_of(groups, g);
        review.excessive++;
        review.proven += is_proven;
        review.is_whole_proven |= is_proven && g == 0;
    }
    return review;
}

/* The numbers that have moved in the family's excessive groups, less those that would make a group only just excessive.
 */
static double fit_of(const hlo_groups *groups, const hlo_family *family)
{
    double fit = -INFINITY;

    for (size_t g = family->first; g < family->first + family->down * family->across; g++)
        if (is_excessive(groups, g))
            fit = hlo_larger(0, fit) + groups->moved[g] - LEAST_SHARE_MOVED * groups->varied[g];
    return fit;
}

static void say_what_was_found(const hlo_groups *groups, const hlo_family *family, char *text, size_t size)
{
    enum { TWO_DIGITS = 10, BEYOND_COUNTING = 1000 };
    double squares = 0, limits = 0;
    size_t excessive = 0, count = family->down * family->across;

    for (size_t g = family->first; g < family->first + count; g++) {
        if (is_excessive(groups, g)) {
            squares += groups->errors[g];
            limits += limit_of(groups, g) * limit_of(groups, g);
            excessive++;
        }
    }

    double ratio = sqrt(squares / limits);
    if (family->name)
        hlo_append(text, size, "in %zu of %zu %s", excessive, count, family->name);
    else
        hlo_append(text, size, "as a whole");
    if (ratio < TWO_DIGITS)
        hlo_append(text, size, ", the errors are %d.%d times", (int)ceil(10 * ratio) / 10, (int)ceil(10 * ratio) % 10);
    else if (ratio < BEYOND_COUNTING)
        hlo_append(text, size, ", the errors are %d times", (int)ratio);
    else
        hlo_append(text, size, ", the errors are over %d times", BEYOND_COUNTING);
    hlo_append(text, size, " the most that rounding explains");
}

void hlo_groups_accuse(const hlo_groups *groups, uint8_t *wrong, char *text, size_t size)
{
    const hlo_family *best = &groups->families[0];
    size_t parts = hlo_parts_of(groups->envelope->got->dtype);

    for (size_t f = 1; f < groups->family_count; f++)
        if (fit_of(groups, &groups->families[f]) > fit_of(groups, best))
            best = &groups->families[f];
    for (size_t i = 0; i < groups->envelope->count; i++)
        if (has_moved(groups->envelope, i) &&
            is_excessive(groups, group_of(best, i / groups->row_length, i % groups->row_length)))
            wrong[i / parts] = true;
    say_what_was_found(groups, best, text, size);
}

static double squared_size(const void *subject, size_t i)
{
    const hlo_envelope *envelope = subject;

    return is_measurable(envelope, i) ? envelope->expected[i] * envelope->expected[i] : 0;
}

typedef struct {
    const hlo_groups *groups;
    size_t first;
} family_members;

/* More trials would raise the limit, so this is what all of them would come to. */
static double power_in_group(const void *subject, size_t i)
{
    const hlo_groups *groups = ((const family_members *)subject)->groups;
    size_t g = ((const family_members *)subject)->first + i;
    double limit =
        hlo_larger(limit_of(groups, g), mean_of(groups, g) + HLO_DEVIATIONS_ALLOWED * deviation_of(groups, g));

    if (groups->at[g].largest == 0)
        return NAN;
    return groups->varied[g] >= SMALLEST_WHOLE && isfinite(groups->errors[g]) ? limit / sqrt(groups->errors[g])
                                                                              : INFINITY;
}

double hlo_groups_power(hlo_groups *groups, double share)
{
    double best = INFINITY;

    if (groups->count == 0 || groups->envelope->noisy_trials < 2)
        return best;
    tally(groups, squared_size, groups->envelope, groups->errors);
    tally(groups, counts, groups->envelope, groups->varied);
    for (size_t f = 0; f < groups->family_count; f++) {
        const hlo_family *family = &groups->families[f];
        best = hlo_smaller(best, hlo_quantile(power_in_group, &(family_members){groups, family->first},
                                              family->down * family->across, share));
    }
    return best;
}
