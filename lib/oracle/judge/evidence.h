/* All that the trials have shown about one result, and what follows from it. */
#ifndef HLO_ORACLE_JUDGE_EVIDENCE_H
#define HLO_ORACLE_JUDGE_EVIDENCE_H

#include "oracle/judge/groups.h"

typedef enum {
    HLO_DOUBTED,   /* more trials may acquit or convict it */
    HLO_ACQUITTED, /* every number and every group is explained */
    HLO_CONVICTED,
    HLO_DISMISSED /* a few numbers are unexplained, but no more than chance would leave of a right result */
} hlo_standing;

typedef struct {
    hlo_envelope envelope; /* its `got` is NULL if the result is not judged */
    hlo_groups groups;
    hlo_standing standing;
    bool have_groups_passed;
    size_t probe_pairs_needed; /* before its suspects can be accused; 0 if it has none */

    /* What definitions have found. */
    const char *refutation; /* which one fails, or NULL */
    double settled_catches;
} hlo_evidence;

/* What the hearing knows as a whole. */
typedef struct {
    bool can_jump; /* as in hlo_sites, or the trials have met an open choice */
    bool is_early; /* more trials cost next to nothing, or may still change much */
    bool is_over;  /* there will be no more */
    size_t probe_pairs;
} hlo_circumstances;

/* Updates `standing` and `probe_pairs_needed`. */
void hlo_weigh(hlo_evidence *evidence, const hlo_circumstances *now);

/* For a convicted result: sets a byte of `wrong` for each wrong element, fills in their count and the worst, and says
 * in `text` what shows the fault, if that is more than single elements. */
void hlo_accuse(hlo_evidence *evidence, const hlo_circumstances *now, hlo_result_verdict *verdict, uint8_t *wrong,
                char *text, size_t size);

/* Fills in `catches`, `catches_alone`, `scale`, `error`, `ill_conditioned` and `is_unspecified`. `wrong` may be NULL.
 * Gives whether a gross error would have been caught. */
bool hlo_measure_power(hlo_evidence *evidence, hlo_result_verdict *verdict, const uint8_t *wrong);

#endif
