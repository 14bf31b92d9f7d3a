/* What the trials have made of each number of one result, and whether the backend's number lies among that. A number is
 * an element, or a part of a complex one. It is a suspect until some trial, or the range of several, explains it. */
#ifndef HLO_ORACLE_JUDGE_ENVELOPE_H
#define HLO_ORACLE_JUDGE_ENVELOPE_H

#include <hlo/judge.h>

#include "base/memory.h"
#include "oracle/judge/format.h"
#include "oracle/judge/statistics.h"

typedef enum {
    HLO_CLEARED = 1,
    HLO_CONTINUOUS = 2, /* some sample lay between the values of the type, so there is no list of allowed values */
    HLO_SAW_NAN = 4,
    HLO_SAW_PLUS_INFINITY = 8,
    HLO_SAW_MINUS_INFINITY = 16,
    HLO_SAW_SPECIAL = HLO_SAW_NAN | HLO_SAW_PLUS_INFINITY | HLO_SAW_MINUS_INFINITY,
    HLO_STOOD_STILL = 32,   /* a noisy trial gave an end of the range again, as at the kink of a maximum */
    HLO_REACHED = 64,       /* a probe went at least half way to the backend's value */
    HLO_PROPORTIONAL = 128, /* a probe went well beyond the spread, so that is no heavy tail and no chaos */
    HLO_SETTLED = 256,      /* a definition has judged it, so the trials have no say */
    HLO_REFUTED = 512,      /* and has found it wrong */
    HLO_UNSPECIFIED = 1024  /* or has found that it may be anything */
} hlo_spread_flag;

/* The samples of one number. */
typedef struct {
    double low, high; /* of the finite ones */
    double least;     /* their smallest magnitude */
    double strayed;   /* the sum of the noisy ones' distances from the expected value */
    uint32_t values;  /* a bit for the hash of each, which counts them as long as they are few */
    uint32_t flags;
} hlo_spread;

/* How often trials have themselves been outside what the earlier ones allowed. While that still happens, a right
 * backend may be outside too. An escape is any such number; a leap is one far outside, or a value never seen. */
typedef struct {
    size_t escapes, leaps;
    double longest_leap;
} hlo_surprises;

typedef struct {
    const hlo_tensor *got;
    size_t count; /* of numbers */
    bool is_float;
    hlo_format format;
    double *got_reals, *expected;
    hlo_spread *spreads;
    size_t trials, noisy_trials;
    size_t suspects;
    hlo_surprises *surprises; /* by trial */

    /* Trials are too costly to wait for each number's range to fill out, so its neighbours vouch for it. */
    bool pools;
    bool may_mirror;      /* a factorization may have flipped signs */
    bool zeros_are_alike; /* whatever their signs */
    /* hlo_envelope_review sets these, from the numbers that are not exact. */
    double scale, typical_stray, largest_deviation;
    double *nearby_strays; /* the mean over each run of neighbours */
} hlo_envelope;

/* Borrows `got`. Gives false if memory runs out. */
bool hlo_envelope_open(hlo_envelope *envelope, hlo_bump *memory, const hlo_tensor *got);

/* A `sample` is a trial's result: doubles, or integers of the result's type. */
void hlo_envelope_expect(hlo_envelope *envelope, const void *sample);
void hlo_envelope_add(hlo_envelope *envelope, const void *sample, bool is_noisy);

/* Takes a probe: a trial with far too much noise. It allows nothing, but shows which suspects more trials might yet
 * explain, and whether a spread grows in proportion to the noise. */
void hlo_envelope_probe(hlo_envelope *envelope, const void *sample);

/* Takes a number out of the trials' hands. `flags` is 0 if it is right, HLO_REFUTED or HLO_UNSPECIFIED. */
void hlo_envelope_settle(hlo_envelope *envelope, size_t i, uint32_t flags);

/* Clears the suspects that the trials so far explain. */
void hlo_envelope_review(hlo_envelope *envelope);

/* Those of the latter half of the trials. */
hlo_surprises hlo_recent_surprises(const hlo_envelope *envelope);

/* The rest speak of number i. */

typedef struct {
    double low, high;
    bool is_of_magnitude; /* the number may have either sign */
    bool is_listed;       /* only the values that trials gave are allowed */
} hlo_range;

hlo_range hlo_allowed_range(const hlo_envelope *envelope, size_t i);

/* Whether it would be wrong if the trials ended now. */
bool hlo_is_suspect(const hlo_envelope *envelope, size_t i);

/* Whether the samples lie further apart than the number, or `scale`, is large; or only some of them are finite. */
bool hlo_is_ill_conditioned(const hlo_envelope *envelope, size_t i, double scale);

/* Whether the samples are so few different values that more trials would make a list of them. */
bool hlo_has_few_values(const hlo_envelope *envelope, size_t i);

/* The mean distance of the noisy samples from the expected value. */
static inline double hlo_stray_of(const hlo_envelope *envelope, size_t i)
{
    return envelope->noisy_trials ? envelope->spreads[i].strayed / (double)envelope->noisy_trials : 0;
}

/* Whether the trials disagree on it. */
static inline bool hlo_is_varied(const hlo_envelope *envelope, size_t i)
{
    const hlo_spread *spread = &envelope->spreads[i];

    return spread->low < spread->high || (spread->low == spread->high && spread->flags & HLO_SAW_SPECIAL);
}

/* The value below which `share` of what `measure` gives lies, over the numbers for which that is not NaN; NaN if there
 * are none. It looks at a sample of them. */
typedef double hlo_measure(const void *subject, size_t i);
double hlo_quantile(hlo_measure *measure, const void *subject, size_t count, double share);

#endif
