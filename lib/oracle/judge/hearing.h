/* A hearing: the trials of one claim, and the evidence that they have given so far. judge.c holds it. */
#ifndef HLO_ORACLE_JUDGE_HEARING_H
#define HLO_ORACLE_JUDGE_HEARING_H

#include "oracle/judge/evidence.h"
#include "oracle/judge/stage.h"

typedef struct {
    hlo_stage *stage;
    hlo_verdict *verdict;
    hlo_reading reading;

    hlo_bump memory;
    hlo_evidence *evidence; /* by result */
    size_t count;
    size_t trials, finished; /* the second counts those that came to their end */
    unsigned met;            /* of hlo_encounter */
    hlo_circumstances now;
} hlo_hearing;

/* Takes a hearing that is zeroed after `reading`, and fills its verdict. */
hlo_status hlo_hear(hlo_hearing *h, hlo_diag *diag);

/* Turns the evidence into the verdict. */
hlo_status hlo_conclude(hlo_hearing *h, hlo_diag *diag);

/* For a verdict that is not right: hears the claim again with each other reading that its trials have met a use for,
 * and replaces the verdict if one explains the results. */
hlo_status hlo_try_other_readings(hlo_stage *stage, hlo_verdict *verdict, hlo_diag *diag);

#endif
