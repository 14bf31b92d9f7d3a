/* The liberties of sums. The reference's loops find the terms, and hand them to an arithmetic that only collects them;
 * they are added at the end, in the trial's manner. */
#include "oracle/judge/sums.h"

#include <float.h>

#include "ref/sum.h"

enum { MAX_LANES_LOG2 = 6, MAX_LANES = 1 << MAX_LANES_LOG2 };

static size_t lanes_of(const hlo_habits *habits, size_t count)
{
    size_t lanes = habits->is_free ? (size_t)1 << habits->traits % (MAX_LANES_LOG2 + 1) : 1;

    return lanes <= count ? lanes : 1;
}

/* Rounds each step, in some number of interleaved partial sums as vector code has them. */
static double add_in_order(hlo_trials *trials, const double *terms, size_t count)
{
    const hlo_format *format = &trials->site->accumulator;
    hlo_habits habits = trials->habits;
    size_t lanes = lanes_of(&habits, count);
    double sums[MAX_LANES], total = -0.0;

    for (size_t lane = 0; lane < lanes; lane++)
        sums[lane] = -0.0;
    for (size_t i = 0; i < count; i++) {
        double term = terms[habits.is_contrary ? count - 1 - i : i], *sum = &sums[i & (lanes - 1)];
        *sum = hlo_round_to(format, *sum + (habits.fuses ? term : hlo_round_to(format, term)));
        if (habits.flushes)
            *sum = hlo_flush(format, *sum);
    }
    for (size_t lane = 0; lane < lanes; lane++)
        total = hlo_round_to(format, total + sums[lane]);
    return total;
}

/* Whether no order of the terms rounds: all are multiples of the last place of the largest partial sum. */
static bool is_exact(const hlo_trials *trials, const hlo_format *format, const double *terms, size_t count,
                     double largest)
{
    uint64_t power_of_two = hlo_bits_of_double(fmax(largest, format->smallest_normal)) >>
                            HLO_DOUBLE_MANTISSA_BITS << HLO_DOUBLE_MANTISSA_BITS;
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

    trials->met |= HLO_MET_OVERFLOW;
    if (!trials->habits.overflows)
        return largest == DBL_MAX && positive > 0 && negative > 0 && (coins & 1) ? 0 : total;
    if (positive > largest && (coins & 1))
        total += INFINITY;
    if (negative > largest && (coins & 2))
        total -= INFINITY;
    return total;
}

static double next_noise(hlo_trials *trials)
{
    return hlo_noise_at(&trials->habits, (size_t)trials->executions++);
}

/* Each of n additions errs by a share of its partial sum, and errors of either sign add up as the root of n. One term
 * alone is rounded too, if it is a product. */
double hlo_noise_of_any_order(hlo_trials *trials, const hlo_terms *terms)
{
    const hlo_site *site = trials->site;
    double roundings = hlo_larger(hlo_rounding_units(&site->accumulator), sqrt(terms->count * (1 + site->inner_terms)));
    double noise = next_noise(trials);

    if (terms->is_exact)
        return 0;
    /* Where nothing is computed from a sum, only the ends of its range matter, and going there finds them sooner. */
    if (site->is_last)
        noise = copysign(trials->habits.noise, noise);
    return noise * site->accumulator.unit * roundings *
           hlo_larger(hlo_largest_partial_sum(terms), site->accumulator.smallest_normal);
}

/* Besides the total, a compiler may round each product to the result's type, as XLA does when it makes a dot a reduce.
 * One that splits a sum among devices rounds each one's part too, and then adds the parts in turn. */
double hlo_noise_of_narrowing(hlo_trials *trials, const hlo_terms *terms)
{
    const hlo_site *site = trials->site;
    double parts = hlo_smaller((double)trials->sites->partitions, terms->count);
    double size = hlo_larger(fabs(terms->total), terms->length) * (parts > 1 ? sqrt(parts / 2 + 1) : 1);

    if (site->accumulator.dropped >= site->format.dropped || terms->is_exact_in_result || !isfinite(size))
        return 0;
    return next_noise(trials) * hlo_rounding_units(&site->format) * site->format.unit *
           hlo_larger(size, site->format.smallest_normal);
}

/* The root of the sum of the squares of all partial sums, of which the rounding errors are a share. */
static double partial_sums_of(const hlo_habits *habits, const double *terms, size_t count, size_t lanes)
{
    double sums[MAX_LANES] = {0}, squares = 0, total = 0;

    for (size_t i = 0; i < count; i++) {
        double term = terms[habits->is_contrary ? count - 1 - i : i], *sum = &sums[i & (lanes - 1)];
        *sum += term;
        squares += term != 0 ? *sum * *sum : 0;
    }
    for (size_t lane = 0; lane < lanes && lanes > 1; lane++) {
        total += sums[lane];
        squares += total * total;
    }
    return sqrt(squares);
}

double hlo_noise_of_usual_orders(hlo_trials *trials, double length_of_partial_sums)
{
    const hlo_format *format = &trials->site->accumulator;

    return next_noise(trials) * hlo_rounding_units(format) * format->unit * sqrt(1 + trials->site->inner_terms) *
           hlo_larger(length_of_partial_sums, format->smallest_normal);
}

static double noise_in_turn_or_in_lanes(hlo_trials *trials, const double *terms, size_t count)
{
    double in_turn = partial_sums_of(&trials->habits, terms, count, 1);
    double in_lanes = partial_sums_of(&trials->habits, terms, count, lanes_of(&trials->habits, count));

    return hlo_noise_of_usual_orders(trials, hlo_larger(in_turn, in_lanes));
}

static hlo_terms measure_terms(const hlo_trials *trials, const double *terms, size_t count)
{
    const hlo_site *site = trials->site;
    double flushed_below = trials->habits.flushes ? site->accumulator.flushed_below : 0;
    hlo_terms all = {.total = -0.0};

    for (size_t i = 0; i < count; i++) {
        double term = fabs(terms[i]) < flushed_below ? 0 : terms[i];
        all.total += term;
        all.magnitude += fabs(term);
        all.length += term * term;
        all.count += term != 0;
    }
    all.length = sqrt(all.length);
    if (trials->habits.noise != 0 && isfinite(all.magnitude)) {
        all.is_exact = is_exact(trials, &site->accumulator, terms, count, hlo_largest_partial_sum(&all));
        all.is_exact_in_result =
            all.is_exact && is_exact(trials, &site->format, terms, count, hlo_largest_partial_sum(&all));
    }
    return all;
}

static double add_with_noise(hlo_trials *trials, const double *terms, size_t count)
{
    hlo_terms all = measure_terms(trials, terms, count);
    double total = all.total, largest = hlo_largest_partial_sum(&all);

    if (trials->habits.noise == 0 || isnan(all.magnitude))
        return total;
    if (isfinite(largest) && !all.is_exact)
        total = hlo_add_error(&trials->habits, total,
                              trials->site->adds_in_any_order ? hlo_noise_of_any_order(trials, &all)
                                                              : noise_in_turn_or_in_lanes(trials, terms, count));

    double narrowing = hlo_noise_of_narrowing(trials, &all);
    if (narrowing != 0)
        total += narrowing;
    if (largest <= trials->site->accumulator.largest)
        return total;

    double parts[2] = {0, 0};
    for (size_t i = 0; i < count; i++)
        parts[terms[i] < 0] += isfinite(terms[i]) ? fabs(terms[i]) : 0;
    return overflow_somehow(trials, total, parts[0], parts[1]);
}

/* The sign of a sum of zeros depends on whether it starts from one. */
double hlo_settle_sum(hlo_trials *trials, double total)
{
    if (total == 0 && trials->habits.is_free)
        total = hlo_draw(trials) & 1 ? 0.0 : -0.0;
    return hlo_settle(trials, &trials->site->format, total);
}

static double total_of_part(hlo_trials *trials, int part, double init)
{
    double *terms = trials->terms[part].at;
    size_t count = trials->terms[part].count;
    bool is_ordered = trials->plan.kind != HLO_TRIAL_NOISY && trials->plan.kind != HLO_TRIAL_WIDE;

    terms[0] = trials->plan.reading.fixes_inits && isfinite(init) ? init * (double)trials->plan.reading.inits : init;
    trials->terms[part].count = 1;
    return hlo_settle_sum(trials,
                          is_ordered ? add_in_order(trials, terms, count) : add_with_noise(trials, terms, count));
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

/* A convolution may skip its padding and its holes, which then make no NaN of an infinite weight. Some skip only the
 * holes, or only at some places, so half of the sites that skip at all decide for each term anew. */
static bool skips_zero(hlo_trials *trials)
{
    enum { FICKLE_TRAIT = 41 };
    bool is_fickle = trials->habits.traits >> FICKLE_TRAIT & 1;

    return trials->site->op == HLO_OP_CONVOLUTION && trials->habits.is_contrary &&
           (!is_fickle || hlo_draw(trials) % 4 > 0);
}

static double special_product(hlo_trials *trials, double a, double b)
{
    if (a == 0 && skips_zero(trials))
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

/* Products have been collected as they were made. */
static void collect(hlo_sum *sum, const hlo_number *terms, size_t count)
{
    hlo_trials *trials = hlo_trials_of(sum->frame);

    for (int part = 0; !hlo_is_contraction(trials->site->op) && part < (int)hlo_parts_of(sum->result->shape.dtype);
         part++) {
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
    if (trials->habits.is_free && hlo_is_contraction(trials->site->op) && !(isfinite(total.re) && isfinite(total.im))) {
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
    default: HLO_ASSERT(op == HLO_OP_WINDOW_SUM); return hlo_window_sum_with;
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
        times = trials->plan.reading.fixes_inits ? trials->plan.reading.inits - 1 : times;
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

static void add_term_by_term(hlo_frame *frame, const hlo_node *op)
{
    static const hlo_arithmetic reals = {multiply_reals, collect, total_of_reals};
    static const hlo_arithmetic complexes = {multiply_complex, collect, total_of_complex};
    hlo_trials *trials = hlo_trials_of(frame);

    /* The first term is the init value. */
    trials->terms[0].count = trials->terms[1].count = 0;
    if (room_for_terms(trials, 0, 1) && room_for_terms(trials, 1, 1))
        loop_of(hlo_opcode_of(op))(frame, op, hlo_result_shape(op, 0).dtype == HLO_F64 ? &reals : &complexes);
}

hlo_status hlo_try_sum(hlo_frame *frame, const hlo_node *op, hlo_kernel reference)
{
    hlo_trials *trials = hlo_trials_of(frame);
    const hlo_site *site = trials->site;
    bool is_of_ints = hlo_class_of(hlo_result_shape(op, 0).dtype) == HLO_CLASS_INT;
    /* Only f64 needs the reference's compensated sum to be exact enough. */
    bool needs_reference = is_of_ints || (trials->plan.kind == HLO_TRIAL_WIDE && site->format.dropped == 0);

    if (!is_of_ints && hlo_is_narrow(&site->accumulator))
        trials->met |= HLO_MET_NARROW_SUM;

    bool is_done = hlo_multiply_by_blocks(frame, op);
    if (!is_done && needs_reference)
        HLO_TRY(reference(frame, op));
    else if (!is_done && !(site->op == HLO_OP_WINDOW_SUM && hlo_add_running_sum(frame, op)))
        add_term_by_term(frame, op);
    if (trials->is_out_of_memory)
        return hlo_out_of_memory(frame->diag);
    if (hlo_is_contraction(site->op) || starts_from_zero(frame, op))
        return HLO_OK;
    trials->met |= HLO_MET_WEIGHTY_INIT;
    if (trials->plan.reading.fixes_inits ? needs_reference : trials->habits.is_free)
        repeat_init(frame, op);
    return HLO_OK;
}
