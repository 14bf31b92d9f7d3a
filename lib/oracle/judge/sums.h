/* What the ways of taking a sum share: term by term (sums.c), by blocks for large products (products.c), and along a
 * line (running.c). */
#ifndef HLO_ORACLE_JUDGE_SUMS_H
#define HLO_ORACLE_JUDGE_SUMS_H

#include "oracle/judge/trial.h"

/* A shorter running fold takes milliseconds window by window. */
enum { HLO_LONG_RUN = 512 };

/* What noise needs to know of the terms of one sum. */
typedef struct {
    double total, magnitude; /* the sum of the terms, and of their absolute values */
    double length;           /* the root of the sum of their squares */
    double count;            /* of those that are not zero */
    bool is_exact;           /* no order of them rounds in the accumulator */
    bool is_exact_in_result; /* nor in the result's type */
} hlo_terms;

/* The larger of the positive and the negative part, which no partial sum exceeds. */
static inline double hlo_largest_partial_sum(const hlo_terms *terms)
{
    return terms->magnitude / 2 + fabs(terms->total) / 2;
}

/* Noise for what the accumulator loses in any order, and for what a narrower result loses then. */
double hlo_noise_of_any_order(hlo_trials *trials, const hlo_terms *terms);
double hlo_noise_of_narrowing(hlo_trials *trials, const hlo_terms *terms);

/* The same for the usual orders, whose errors are a share of the root of the sum of the squares of their partial sums.
 */
double hlo_noise_of_usual_orders(hlo_trials *trials, double length_of_partial_sums);

/* Makes a total an element of the result. */
double hlo_settle_sum(hlo_trials *trials, double total);

/* Computes a dot or a convolution by blocks, if it is large and its numbers are ordinary. Gives false if not. */
bool hlo_multiply_by_blocks(hlo_frame *frame, const hlo_node *op);

/* The same for a window sum that is a long running sum. */
bool hlo_add_running_sum(hlo_frame *frame, const hlo_node *op);

#endif
