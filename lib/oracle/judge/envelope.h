/* What the trials have made of each element of one result, and whether a backend's element lies among that. */
#ifndef HLO_ORACLE_JUDGE_ENVELOPE_H
#define HLO_ORACLE_JUDGE_ENVELOPE_H

#include <hlo/judge.h>

#include "base/memory.h"
#include "oracle/judge/format.h"

/* One number: an element, or a part of a complex one. */
typedef struct {
    double low, high; /* of the finite samples */
    double least;     /* their smallest magnitude */
    uint32_t values;  /* a bit for the hash of each, which counts them as long as they are few */
    uint32_t flags;
} hlo_spread;

typedef struct {
    const hlo_tensor *got;
    size_t count; /* of numbers */
    bool is_float;
    hlo_format format;
    double *got_reals;
    hlo_spread *spreads;
    size_t trials;
    size_t suspects; /* numbers that nothing has explained so far */

    /* How often a trial has itself been outside what the earlier ones allowed. While that still happens, a right
     * backend may be outside too. A leap is far outside, or a value never seen. The caller resets these. */
    size_t escapes, leaps;
    double longest_leap;

    bool is_cut_short; /* the trials end for a few far suspects, so the nearer ones have not had their chance */
} hlo_envelope;

/* Borrows `got`. Gives false if memory runs out. */
bool hlo_envelope_open(hlo_envelope *envelope, hlo_bump *memory, const hlo_tensor *got);

/* `sample` is a trial's result: doubles, or integers of the result's type. */
void hlo_envelope_add(hlo_envelope *envelope, const void *sample);

/* Takes a trial with far too much noise. It allows nothing, but shows which suspects more trials might yet explain, and
 * whether a spread grows in proportion to the noise. */
void hlo_envelope_probe(hlo_envelope *envelope, const void *sample);

/* Clears the suspects that the trials so far explain. */
void hlo_envelope_review(hlo_envelope *envelope);

/* The suspects, by how little more trials could do for them. */
typedef struct {
    size_t accused; /* if the trials were to end now */
    size_t steady;  /* no probe has leapt toward them, as it would across a branch that hangs on rounding */
    size_t far;     /* no probe has come near them */
    size_t remote;  /* nor would the longest leap */
} hlo_suspects;

hlo_suspects hlo_envelope_suspects(const hlo_envelope *envelope);

/* Counts the wrong and the ill-conditioned elements, finds the worst, and sets a byte of `wrong` for each. */
void hlo_envelope_conclude(const hlo_envelope *envelope, hlo_result_verdict *verdict, uint8_t *wrong);

#endif
