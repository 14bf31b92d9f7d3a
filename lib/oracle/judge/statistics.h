/* The numbers on which an accusation rests. docs/judging-method.md derives them, and the chance of a false one. */
#ifndef HLO_ORACLE_JUDGE_STATISTICS_H
#define HLO_ORACLE_JUDGE_STATISTICS_H

#include <math.h>
#include <stddef.h>

#include "math/math.h"

enum {
    /* The strict, the wide and the contrary trial, and three noisy ones: the fewest that show how much noise varies. */
    HLO_TRIALS_TO_ACQUIT = 6,
    /* With fewer than eight noisy trials among them, Student's bound is too wide to be of use. */
    HLO_TRIALS_TO_ACCUSE = 12,
    /* A trial takes any one combination of two habits with a chance of at least 1/4. This many miss it once in a
       million. */
    HLO_TRIALS_FOR_EVERY_HABIT = 48,
    /* The same for a combination that one trial in fourteen has. */
    HLO_MOST_TRIALS = 192
};

/* A pair of probes misses a branch that a right backend takes with a chance below one in eight. */
enum { HLO_PAIR_MISSES_ONE_IN = 8, HLO_FEWEST_PROBE_PAIRS = 4 };

/* The chance with which one test may accuse a right result of a smooth module. */
#define HLO_FALSE_ALARM 1e-6

/* The noise of a noisy trial is at least this many times that of real rounding. */
#define HLO_NOISE_OVER_ROUNDING 2.0

/* The standard deviation of a normal variable, over the mean of its absolute value. */
#define HLO_DEVIATION_PER_MEAN 1.25

/* All the trials together allow about this many of the noise's standard deviations: twice the largest of 150 samples.
 */
#define HLO_DEVIATIONS_ALLOWED 5.0

/* What a verdict says it would have caught holds for this share of the numbers. */
#define HLO_MOST_NUMBERS 0.75

/* How many standard deviations of the noise, estimated from `samples` trials, a right backend's error stays within in
 * all of `tests` places, but for HLO_FALSE_ALARM. Student's t exceeds x with a chance below (1 + x^2 / n)^(-n / 2). */
static inline double hlo_student_bound(size_t samples, size_t tests)
{
    double n = (double)samples;

    return sqrt(n * (hlo_exp(2 * hlo_log((double)tests / HLO_FALSE_ALARM) / n) - 1)) / HLO_NOISE_OVER_ROUNDING;
}

/* About the largest of `count` normal errors, in standard deviations. */
static inline double hlo_largest_of(size_t count)
{
    return sqrt(2 * hlo_log((double)count + 1));
}

#endif
