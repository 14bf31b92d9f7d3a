/* Judges a result's numbers in groups. One number's error varies widely from trial to trial, but the root of the sum of
 * the squares of many hardly does, so a few trials predict it well, and a small error in every number stands out.
 *
 * The result is taken as a matrix whose columns are its last dimension. A family is one way to cut that into groups. */
#ifndef HLO_ORACLE_JUDGE_GROUPS_H
#define HLO_ORACLE_JUDGE_GROUPS_H

#include "base/limits.h"
#include "oracle/judge/envelope.h"

/* The number in row r and column c is in group (r / rows % down) * across + c / columns. */
typedef struct {
    const char *name; /* of its groups, in the plural; NULL for the whole */
    size_t rows, columns, down, across;
    size_t first; /* among all groups */
} hlo_family;

/* The errors that the trials have made in one group. */
typedef struct {
    double rounded;               /* the largest without noise */
    double largest, sum, squares; /* of those with noise */
} hlo_group;

typedef struct {
    const hlo_envelope *envelope;
    size_t row_length;
    hlo_family families[HLO_MAX_RANK + 4]; /* the first is the whole; there are none if the result is small */
    size_t family_count, count;
    hlo_group *at;
    double *errors, *moved, *varied; /* room for a sum over each group */
} hlo_groups;

/* Borrows `envelope`. Gives false if memory runs out. */
bool hlo_groups_open(hlo_groups *groups, hlo_bump *memory, const hlo_envelope *envelope);

/* Takes the errors of a trial's result, from `expected`. */
void hlo_groups_add(hlo_groups *groups, const double *sample, const double *expected, bool is_noisy);

typedef struct {
    size_t excessive; /* groups in which the backend errs more than the trials allow, and in many numbers */
    size_t proven;    /* those of them in which too few trials are not to blame */
    bool is_whole_proven;
} hlo_group_review;

hlo_group_review hlo_groups_review(hlo_groups *groups);

/* After a review that found excessive groups: takes the family that fits the fault best, sets a byte of `wrong` for
 * each element that has moved in its excessive groups, and says in `text` what was found. */
void hlo_groups_accuse(const hlo_groups *groups, uint8_t *wrong, char *text, size_t size);

/* The error, relative to the expected numbers, that would be caught in `share` of some family's groups if all their
 * numbers had it; infinite if there are no groups. It spoils the last review. */
double hlo_groups_power(hlo_groups *groups, double share);

#endif
