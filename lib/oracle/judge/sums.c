/* The liberties of sums. The reference's loops find the terms, and hand them to an arithmetic that only collects them;
 * they are added at the end, in the trial's manner. */
#include <float.h>

#include "oracle/judge/trial.h"
#include "ref/sum.h"

enum { MAX_LANES = 64 };

/* Rounds each step, in some number of interleaved partial sums as vector code has them. */
static double add_in_order(hlo_trials *trials, const double *terms, size_t count)
{
    const hlo_format *format = &trials->site->accumulator;
    hlo_habits habits = trials->habits;
    size_t lanes = habits.is_free ? (size_t)1 << habits.traits % 7 : 1;
    bool is_fused = habits.truncates;
    double sums[MAX_LANES], total = -0.0;

    lanes = lanes <= count ? lanes : 1;
    for (size_t lane = 0; lane < lanes; lane++)
        sums[lane] = -0.0;
    for (size_t i = 0; i < count; i++) {
        double term = terms[habits.is_contrary ? count - 1 - i : i], *sum = &sums[i & (lanes - 1)];
        *sum = hlo_round_to(format, *sum + (is_fused ? term : hlo_round_to(format, term)));
        if (habits.flushes)
            *sum = hlo_flush(format, *sum);
    }
    for (size_t lane = 0; lane < lanes; lane++)
        total = hlo_round_to(format, total + sums[lane]);
    return total;
}

/* Whether no order of the terms rounds: all are multiples of the last place of the largest partial sum. */
static bool is_exact(const hlo_trials *trials, const double *terms, size_t count, double largest)
{
    const hlo_format *format = &trials->site->accumulator;
    uint64_t power_of_two = hlo_bits_of_double(fmax(largest, format->smallest_normal)) >> 52 << 52;
    double place = 2 * format->unit * hlo_double_of_bits(power_of_two);

    for (size_t i = 0; i < count; i++)
        if (trials->terms_are_rounded || terms[i] / place != floor(terms[i] / place))
            return false;
    return true;
}

/* Some order adds the terms of one sign first, and overflows where another does not. */
static double overflow_somehow(hlo_trials *trials, double total, double positive, double negative)
{
    double largest = trials->site->accumulator.largest;
    uint64_t coins = hlo_draw(trials);

    trials->has_overflowed = true;
    if (!trials->habits.overflows)
        return largest == DBL_MAX && positive > 0 && negative > 0 && (coins & 1) ? 0 : total;
    if (positive > largest && (coins & 1))
        total += INFINITY;
    if (negative > largest && (coins & 2))
        total -= INFINITY;
    return total;
}

/* Where nothing is computed from a sum, only the ends of its range matter, and they are found sooner by going there. */
static double noise_of_sum(hlo_trials *trials)
{
    double noise = hlo_noise_at(&trials->habits, (size_t)trials->executions++);

    return trials->site->is_last ? copysign(trials->habits.noise, noise) : noise;
}

/* The error of any order is about that of the larger of the positive and the negative part, whatever cancels. */
static double add_with_noise(hlo_trials *trials, const double *terms, size_t count)
{
    const hlo_format *format = &trials->site->accumulator;
    double flushed_below = trials->habits.flushes ? format->flushed_below : 0;
    double total = -0.0, magnitude = 0;
    size_t nonzero = 0;

    for (size_t i = 0; i < count; i++) {
        double term = fabs(terms[i]) < flushed_below ? 0 : terms[i];
        total += term;
        magnitude += fabs(term);
        nonzero += term != 0;
    }

    double larger = magnitude / 2 + fabs(total) / 2;
    if (trials->habits.noise == 0 || isnan(magnitude))
        return total;
    if (isfinite(larger) && !is_exact(trials, terms, count, larger))
        total += noise_of_sum(trials) * format->unit *
                 fmax(2, sqrt((double)nonzero * (1 + trials->site->inner_terms))) *
                 fmax(larger, format->smallest_normal);
    if (larger <= format->largest)
        return total;

    double parts[2] = {0, 0};
    for (size_t i = 0; i < count; i++)
        parts[terms[i] < 0] += isfinite(terms[i]) ? fabs(terms[i]) : 0;
    return overflow_somehow(trials, total, parts[0], parts[1]);
}

static double total_of_part(hlo_trials *trials, int part, double init)
{
    const hlo_site *site = trials->site;
    double *terms = trials->terms[part].at;
    size_t count = trials->terms[part].count;
    bool is_ordered = trials->kind != HLO_TRIAL_NOISY && trials->kind != HLO_TRIAL_WIDE;

    terms[0] = init;
    trials->terms[part].count = 1;

    double total = is_ordered ? add_in_order(trials, terms, count) : add_with_noise(trials, terms, count);
    if (site->accumulator.dropped < site->format.dropped && isfinite(total) &&
        hlo_round_to(&site->format, total) != total)
        total += total * 2 * site->format.unit * hlo_noise_at(&trials->habits, (size_t)trials->executions++);
    /* The sign of a sum of zeros depends on whether it starts from one. */
    if (total == 0 && trials->habits.is_free)
        total = hlo_draw(trials) & 1 ? 0.0 : -0.0;
    return hlo_settle(trials, &site->format, total);
}

static double *room_for_terms(hlo_trials *trials, int part, size_t count)
{
    if (!HLO_RESERVE(trials->config, &trials->terms[part], count)) {
        trials->is_out_of_memory = true;
        return NULL;
    }
    trials->terms[part].count += count;
    return trials->terms[part].at + trials->terms[part].count - count;
}

/* A convolution may skip its padding, which then makes no NaN of an infinite weight. */
static double special_product(hlo_trials *trials, double a, double b)
{
    if (a == 0 && trials->site->op == HLO_OP_CONVOLUTION && trials->habits.is_contrary)
        return 0;
    return isfinite(a) && isfinite(b) && trials->habits.saturates ? copysign(DBL_MAX, a * b) : a * b;
}

static void multiply_reals(hlo_sum *sum, hlo_number *terms, const hlo_number *factors, size_t count)
{
    hlo_trials *trials = hlo_trials_of(sum->frame);
    double *products = room_for_terms(trials, 0, count);

    for (size_t k = 0; products && k < count; k++) {
        products[k] = terms[k].r * factors[k].r;
        if (!isfinite(products[k]))
            products[k] = special_product(trials, terms[k].r, factors[k].r);
    }
    for (size_t k = 0; trials->site->accumulator.dropped == 0 && !trials->terms_are_rounded && k < count; k++)
        trials->terms_are_rounded = !hlo_is_short(terms[k].r) || !hlo_is_short(factors[k].r);
}

static void multiply_complex(hlo_sum *sum, hlo_number *terms, const hlo_number *factors, size_t count)
{
    hlo_trials *trials = hlo_trials_of(sum->frame);
    double *re = room_for_terms(trials, 0, 2 * count), *im = room_for_terms(trials, 1, 2 * count);

    for (size_t k = 0; re && im && k < count; k++) {
        hlo_complex a = terms[k].c, b = factors[k].c;
        re[2 * k] = a.re * b.re;
        re[2 * k + 1] = -a.im * b.im;
        im[2 * k] = a.re * b.im;
        im[2 * k + 1] = a.im * b.re;
        trials->terms_are_rounded |=
            !hlo_is_short(a.re) || !hlo_is_short(a.im) || !hlo_is_short(b.re) || !hlo_is_short(b.im);
    }
}

static bool has_products(const hlo_site *site)
{
    return site->op != HLO_OP_SUM && site->op != HLO_OP_WINDOW_SUM;
}

/* Products have been collected as they were made. */
static void collect(hlo_sum *sum, const hlo_number *terms, size_t count)
{
    hlo_trials *trials = hlo_trials_of(sum->frame);

    for (int part = 0; !has_products(trials->site) && part < (int)hlo_parts_of(sum->result->shape.dtype); part++) {
        double *to = room_for_terms(trials, part, count);
        for (size_t k = 0; to && k < count; k++)
            to[k] = part ? terms[k].c.im : terms[k].r;
    }
}

static hlo_number total_of_reals(const hlo_sum *sum)
{
    hlo_trials *trials = hlo_trials_of(sum->frame);
    hlo_number total = {.r = total_of_part(trials, 0, sum->total.r)};

    trials->terms_are_rounded = false;
    return total;
}

/* What a complex product makes of infinities is open. */
static hlo_number total_of_complex(const hlo_sum *sum)
{
    hlo_trials *trials = hlo_trials_of(sum->frame);
    hlo_complex total;

    total.re = total_of_part(trials, 0, sum->total.c.re);
    total.im = total_of_part(trials, 1, sum->total.c.im);
    trials->terms_are_rounded = false;
    if (trials->habits.is_free && has_products(trials->site) && !(isfinite(total.re) && isfinite(total.im))) {
        total.re = hlo_wild_real(trials);
        total.im = hlo_wild_real(trials);
    }
    return (hlo_number){.c = total};
}

static hlo_summing_op *loop_of(hlo_opcode op)
{
    switch (op) {
    case HLO_OP_DOT_GENERAL: return hlo_dot_general_with;
    case HLO_OP_RAGGED_DOT: return hlo_ragged_dot_with;
    case HLO_OP_CONVOLUTION: return hlo_convolution_with;
    case HLO_OP_SUM: return hlo_sum_with;
    default: return hlo_window_sum_with;
    }
}

/* A fold may take its init value any number of times, which shows unless that is zero. */
static void repeat_init(hlo_frame *frame, const hlo_node *op)
{
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_view init = hlo_operand(frame, op, 1), result = hlo_result(frame, op, 0);
    hlo_dtype dtype = result.shape.dtype;
    hlo_number once = hlo_get_element(dtype, init.data, 0);
    int64_t most = hlo_operand_shape(op, 0).count / result.shape.count;

    if (hlo_opcode_of(op) == HLO_OP_WINDOW_SUM) {
        hlo_list window = hlo_attr_list(op, WINDOW_DIMENSIONS);
        most = hlo_shape_of(dtype, window.count, window.at).count;
    }
    for (size_t i = 0; most > 0 && i < (size_t)result.shape.count; i++) {
        uint64_t bits = hlo_draw(trials);
        int64_t times = (int64_t)(bits / 2 % (uint64_t)(bits & 1 ? 3 : most + 2)) - 1;
        hlo_number x = hlo_get_element(dtype, result.data, i);
        /* Padding counts as init values too, and may be skipped. */
        times = hlo_opcode_of(op) == HLO_OP_WINDOW_SUM && bits >> 63 ? -times : times;
        if (hlo_class_of(dtype) == HLO_CLASS_INT) {
            x.i = (int64_t)((uint64_t)x.i + (uint64_t)times * (uint64_t)once.i);
        } else {
            x.c.re += (double)times * once.c.re;
            x.c.im = dtype == HLO_C128 ? x.c.im + (double)times * once.c.im : 0;
        }
        hlo_set_element(dtype, result.data, i, x);
    }
}

static bool starts_from_zero(const hlo_frame *frame, const hlo_node *op)
{
    hlo_view init = hlo_operand(frame, op, 1);
    hlo_number x = hlo_get_element(init.shape.dtype, init.data, 0);

    if (hlo_class_of(init.shape.dtype) == HLO_CLASS_INT)
        return x.i == 0;
    return x.r == 0 && (init.shape.dtype != HLO_C128 || x.c.im == 0);
}

hlo_status hlo_try_sum(hlo_frame *frame, const hlo_node *op, hlo_kernel reference)
{
    static const hlo_arithmetic reals = {multiply_reals, collect, total_of_reals};
    static const hlo_arithmetic complexes = {multiply_complex, collect, total_of_complex};
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_class class = hlo_class_of(hlo_result_shape(op, 0).dtype);

    /* Only f64 needs the reference's compensated sum to be exact enough. */
    if (class == HLO_CLASS_INT || (trials->kind == HLO_TRIAL_WIDE && trials->site->format.dropped == 0)) {
        HLO_TRY(reference(frame, op));
    } else {
        /* The first term is the init value. */
        trials->terms[0].count = trials->terms[1].count = 0;
        if (room_for_terms(trials, 0, 1) && room_for_terms(trials, 1, 1))
            loop_of(hlo_opcode_of(op))(frame, op, class == HLO_CLASS_REAL ? &reals : &complexes);
    }
    if (trials->is_out_of_memory)
        return hlo_out_of_memory(frame->diag);
    if (trials->habits.is_free && !has_products(trials->site) && !starts_from_zero(frame, op))
        repeat_init(frame, op);
    return HLO_OK;
}
