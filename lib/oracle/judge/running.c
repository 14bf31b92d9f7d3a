/* Long running sums, such as cumsum gives. To add up each window afresh would take a quadratic time, so each result
 * goes on from the one before it. The shuffled orders that short ones get are left to the noise. */
#include "op/window.h"
#include "oracle/judge/sums.h"
#include "tensor/loop.h"

/* What a line has come to. */
typedef struct {
    hlo_terms terms;
    double rounded;         /* the total, as the accumulator has it */
    double partial_squares; /* the sum of the squares of the totals so far */
    double drift;           /* the part of the noise that all of the line's results share */
} run;

static double next_total(hlo_trials *trials, run *r, double term)
{
    const hlo_site *site = trials->site;

    r->terms.total += term;
    r->terms.magnitude += fabs(term);
    r->terms.count += term != 0;
    r->terms.is_exact &= term == floor(term) && r->terms.magnitude * site->accumulator.unit < 1;
    r->partial_squares += term != 0 ? r->terms.total * r->terms.total : 0;
    r->rounded = hlo_round_to(&site->accumulator, r->rounded + term);
    if (trials->habits.flushes)
        r->rounded = hlo_flush(&site->accumulator, r->rounded);
    if (trials->plan.kind != HLO_TRIAL_NOISY)
        return trials->plan.kind == HLO_TRIAL_WIDE ? r->terms.total : r->rounded;
    if (r->terms.is_exact || !isfinite(r->terms.magnitude))
        return r->terms.total;

    double own = site->adds_in_any_order ? hlo_noise_of_any_order(trials, &r->terms)
                                         : hlo_noise_of_usual_orders(trials, sqrt(r->partial_squares));
    return r->terms.total + own + r->drift * fabs(own);
}

bool hlo_add_running_sum(hlo_frame *frame, const hlo_node *op)
{
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_view input = hlo_operand(frame, op, 0), init = hlo_operand(frame, op, 1), result = hlo_result(frame, op, 0);
    hlo_running running = hlo_running_of(op);
    bool is_ordinary = true;
    hlo_loop lines;

    if (running.dimension < 0 || result.shape.dims[running.dimension] < HLO_LONG_RUN || result.shape.dtype != HLO_F64 ||
        hlo_doubles(&init)[0] != 0)
        return false;
    hlo_loop_over(&lines, result.shape);

    hlo_axis along = lines.axes[running.dimension];
    lines.axes[running.dimension].size = 1;
    for (hlo_loop_start(&lines); !lines.done && is_ordinary; hlo_loop_next(&lines)) {
        run r = {.terms = {.is_exact = true}, .drift = hlo_signed_fraction(hlo_draw(trials))};
        for (ptrdiff_t i = 0; i < along.size; i++) {
            ptrdiff_t at = lines.a + (running.is_reversed ? along.size - 1 - i : i) * along.a;
            hlo_doubles(&result)[at] = hlo_settle_sum(trials, next_total(trials, &r, hlo_doubles(&input)[at]));
            /* Whether finite terms overflow depends on their order. */
            is_ordinary &= !isfinite(r.terms.magnitude) || r.terms.magnitude <= trials->site->accumulator.largest;
        }
    }
    return is_ordinary;
}
