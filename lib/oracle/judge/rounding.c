/* The liberties of elementwise ops on floats. */
#include <float.h>

#include "math/double_double.h"
#include "math/math.h"
#include "oracle/judge/trial.h"

static double any_nan(hlo_trials *trials)
{
    uint64_t bits = hlo_draw(trials);

    return hlo_double_of_bits(hlo_bits_of_double(NAN) | (bits & 1 ? bits : bits & UINT64_C(1) << 63));
}

static double settle_extreme(hlo_trials *trials, const hlo_format *format, double x)
{
    const hlo_habits *habits = &trials->habits;

    if (isnan(x) && habits->is_free)
        return any_nan(trials);
    if (fabs(x) > format->largest) {
        if (habits->saturates && hlo_dtypes[format->dtype].specials != HLO_SPECIALS_IEEE)
            return copysign(format->largest, x);
        return habits->overflows ? hlo_round_to(format, x) : x;
    }
    x = habits->flushes ? hlo_flush(format, x) : x;
    return habits->rounds ? hlo_round_to(format, x) : x;
}

static inline double settle(hlo_trials *trials, const hlo_format *format, double x)
{
    if (fabs(x) >= format->smallest_normal && fabs(x) <= format->largest)
        return trials->habits.rounds ? hlo_round_to(format, x) : x;
    return settle_extreme(trials, format, x);
}

double hlo_settle(hlo_trials *trials, const hlo_format *format, double x)
{
    return settle(trials, format, x);
}

/* A site's noise in this execution. */
typedef struct {
    double share; /* its largest size, relative to a value */
    double bias;  /* if this is not 0, it stands for every random fraction */
    uint64_t key;
    bool is_steady;
} noise;

static noise noise_here(const hlo_trials *trials)
{
    const hlo_habits *habits = &trials->habits;
    const hlo_site *site = trials->site;
    /* A narrow function's error is its last rounding, which has no bias. But a reciprocal is rounded once for all. */
    bool may_be_biased = site->is_approximate && (!hlo_is_narrow(&site->format) || site->op == HLO_OP_DIVIDE);

    return (noise){habits->noise * site->units * site->format.unit, may_be_biased ? habits->bias : 0,
                   habits->is_steady ? habits->traits : habits->key, habits->is_steady};
}

/* Noise for x, in units of what it is relative to. */
static inline double noise_of(noise n, double x, size_t index)
{
    if (n.bias != 0)
        return n.share * n.bias * copysign(1, x);
    return n.share * hlo_signed_fraction(hlo_mix(n.is_steady ? n.key ^ hlo_bits_of_double(x) : n.key + index));
}

/* Compilers write these functions with exp(|x| - log 2) or exp(-x * x), which magnifies the rounding of its operand. */
static bool magnifies(const hlo_site *site)
{
    return site->op == HLO_OP_SINH || site->op == HLO_OP_COSH || site->op == HLO_OP_ERFC;
}

static double magnification(const hlo_site *site, double size)
{
    return site->format.dropped > DBL_MANT_DIG - FLT_MANT_DIG ? 1 : fmax(1, fabs(hlo_log(size)) / site->units);
}

/* No rounding changes a sign, and below the normal numbers its error stays as large as at their end. */
static inline double jitter(const hlo_trials *trials, double x, size_t index)
{
    const hlo_site *site = trials->site;
    double size = fabs(x) > site->format.smallest_normal ? fabs(x) : site->format.smallest_normal;

    if (magnifies(site))
        size *= magnification(site, size);
    if (size < site->floor)
        return x + noise_of(noise_here(trials), x, index) * site->floor;

    double moved = x + noise_of(noise_here(trials), x, index) * size;
    if (x == 0 || !isfinite(x))
        return x;
    return (moved < 0) == (x < 0) ? moved : copysign(0, x);
}

/* The operands of an op of one or two that have the result's type; else NULL. */
typedef struct {
    hlo_opcode op;
    const double *a, *b;
} operation;

static operation operation_of(const hlo_frame *frame, const hlo_node *op)
{
    int count = hlo_operand_count(op);

    if (count == 0 || hlo_operand_shape(op, 0).dtype != hlo_result_shape(op, 0).dtype)
        return (operation){HLO_OP_NONE, NULL, NULL};

    hlo_view a = hlo_operand(frame, op, 0), b = hlo_operand(frame, op, count - 1);
    return (operation){hlo_opcode_of(op), hlo_doubles(&a), hlo_doubles(&b)};
}

/* An f64 result does not show whether it was rounded, but the operands do. */
static bool is_exact_in_f64(const operation *o, double x, size_t i)
{
    switch (o->op) {
    case HLO_OP_ADD: return dd_sum(o->a[i], o->b[i]).lo == 0;
    case HLO_OP_SUBTRACT: return dd_sum(o->a[i], -o->b[i]).lo == 0;
    case HLO_OP_MULTIPLY:
    case HLO_OP_SQUARE: return fabs(x) >= DBL_MIN && dd_product(o->a[i], o->b[i]).lo == 0;
    case HLO_OP_COPY: return hlo_is_short(x);
    default: return true;
    }
}

static inline bool is_exact(const hlo_site *site, const operation *o, double x, size_t i)
{
    if (site->is_approximate)
        return false;
    return site->format.dropped ? hlo_round_to(&site->format, x) == x : is_exact_in_f64(o, x, i);
}

/* Compilers drop the addition of a zero, and then keep a -0. In a fused multiply-add an f64 product cannot overflow. */
static double vary_special(hlo_trials *trials, const operation *o, double x, size_t i)
{
    if (x == 0 && (o->op == HLO_OP_ADD || o->op == HLO_OP_SUBTRACT) && o->a[i] == 0 && trials->habits.is_contrary) {
        if (hlo_draw(trials) & 1)
            return o->a[i];
        return o->op == HLO_OP_ADD ? o->b[i] : -o->b[i];
    }
    if (isinf(x) && (o->op == HLO_OP_MULTIPLY || o->op == HLO_OP_SQUARE) && isfinite(o->a[i]) && isfinite(o->b[i]) &&
        trials->habits.saturates && !trials->site->is_last)
        return copysign(DBL_MAX, x);
    return x;
}

static double vary_number(hlo_trials *trials, const operation *o, double x, size_t i)
{
    const hlo_site *site = trials->site;

    if (x == 0 || isinf(x))
        x = vary_special(trials, o, x, i);
    /* The specification's formula is 1 / (1 + exp(-x)), whose exp overflows in f16 before the result underflows. */
    if (o->op == HLO_OP_LOGISTIC && trials->habits.overflows && x * site->format.largest < 1)
        x = 0;
    if (trials->habits.noise != 0 && site->units > 0 && !is_exact(site, o, x, i))
        x = jitter(trials, x, i);
    return settle(trials, &site->format, x);
}

/* Nearly all numbers are well inside their type's range, at a site with no special case. For them vary_number comes to
 * the few lines here, which take most of a trial's time outside products. */
static void vary_parts(hlo_trials *trials, const operation *o, double *x, size_t count)
{
    const hlo_site *site = trials->site;
    const hlo_format format = site->format;
    const noise n = noise_here(trials);
    const bool rounds = trials->habits.rounds, is_approximate = site->is_approximate;
    const bool is_plain =
        format.dropped > 0 && fabs(n.share) < 0.5 && site->floor == 0 && !magnifies(site) && o->op != HLO_OP_LOGISTIC;

    for (size_t i = 0; i < count; i++) {
        double value = x[i];
        if (!is_plain || !(fabs(value) >= 2 * format.smallest_normal && fabs(value) <= format.largest / 2)) {
            x[i] = vary_number(trials, o, value, i);
            continue;
        }

        bool is_inexact = is_approximate | (hlo_round_normal(&format, value) != value);
        if (n.share != 0)
            value += is_inexact * noise_of(n, value, i) * fabs(value);
        x[i] = rounds ? hlo_round_normal(&format, value) : value;
    }
}

static bool is_finite_pair(const double *z)
{
    return isfinite(z[0]) && isfinite(z[1]);
}

/* Neither specification says what complex arithmetic makes of infinities, NaNs and powers of zero. */
static bool is_open_for(const operation *o, const double *z, size_t i)
{
    return !is_finite_pair(&z[i]) || !is_finite_pair(&o->a[i]) || !is_finite_pair(&o->b[i]) ||
           (o->op == HLO_OP_POWER && o->a[i] == 0 && o->a[i + 1] == 0);
}

/* What the error of a complex result is relative to. A power is exp(b log a), which magnifies the logarithm's. */
static double complex_scale(const operation *o, const double *z, size_t i)
{
    double size = fmax(fabs(z[i]), fabs(z[i + 1]));

    if (o->op != HLO_OP_POWER)
        return size;
    return size * (1 + hlo_hypot(o->b[i], o->b[i + 1]) * (fabs(hlo_log(hlo_hypot(o->a[i], o->a[i + 1]))) + 3) / 2);
}

/* Each part of a complex product or function may be off by a share of the larger one. */
static void vary_complex(hlo_trials *trials, const operation *o, double *z, size_t count)
{
    const hlo_format *format = &trials->site->format;

    for (size_t i = 0; i < count; i += 2) {
        bool is_open = is_open_for(o, z, i);
        double scale = is_open ? 0 : complex_scale(o, z, i);
        is_open |= scale > format->largest;
        for (size_t k = i; k < i + 2; k++) {
            if (is_open && trials->habits.is_free)
                z[k] = hlo_wild_real(trials);
            else if (trials->habits.is_free && z[k] == 0 && (scale == 0 || trials->habits.is_contrary))
                z[k] = hlo_draw(trials) & 1 ? 0.0 : -0.0;
            else if (scale > 0 && !is_open)
                z[k] += noise_of(noise_here(trials), z[k], k) * fmax(scale, format->smallest_normal);
            z[k] = settle(trials, format, z[k]);
        }
    }
}

/* On doubles the commonest ops need none of the reference's conversions. Gives false for any other. */
static bool compute_quickly(const hlo_frame *frame, const hlo_node *op, const operation *o, double *x, size_t count)
{
    if (hlo_result_shape(op, 0).dtype != HLO_F64)
        return false;
    if (hlo_opcode_of(op) == HLO_OP_CONVERT && hlo_dtype_is(hlo_operand_shape(op, 0).dtype, HLO_KIND_FLOAT)) {
        hlo_view from = hlo_operand(frame, op, 0);
        hlo_widen_elements(from.shape.dtype, from.data, count, x);
    } else if (o->op == HLO_OP_ADD) {
        for (size_t i = 0; i < count; i++)
            x[i] = o->a[i] + o->b[i];
    } else if (o->op == HLO_OP_MULTIPLY) {
        for (size_t i = 0; i < count; i++)
            x[i] = o->a[i] * o->b[i];
    } else {
        return false;
    }
    return true;
}

/* A double cannot hold every 64-bit integer. If it is rounded to its odd neighbour, to round it again is the same as to
 * round the integer once. */
static void round_integers_to_odd(const hlo_view *from, double *x)
{
    for (size_t i = 0; i < (size_t)from->shape.count; i++) {
        int64_t whole = hlo_get_element(from->shape.dtype, from->data, i).i;
        uint64_t size = from->shape.dtype == HLO_S64 && whole < 0 ? 0 - (uint64_t)whole : (uint64_t)whole;
        uint64_t bits = hlo_bits_of_double(x[i]);
        if (fabs(x[i]) >= 0x1p64 || (uint64_t)fabs(x[i]) > size)
            x[i] = hlo_double_of_bits((bits - 1) | 1);
        else if ((uint64_t)fabs(x[i]) < size)
            x[i] = hlo_double_of_bits(bits | 1);
    }
}

/* A backend may also convert by way of a double. */
static bool converts_long_integers(const hlo_trials *trials, const hlo_node *op)
{
    return hlo_opcode_of(op) == HLO_OP_CONVERT && hlo_result_shape(op, 0).dtype == HLO_F64 &&
           (hlo_operand_shape(op, 0).dtype == HLO_S64 || hlo_operand_shape(op, 0).dtype == HLO_U64) &&
           trials->site->format.dropped > 0 && !trials->habits.is_contrary;
}

hlo_status hlo_try_floats(hlo_frame *frame, const hlo_node *op, hlo_kernel reference)
{
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_view result = hlo_result(frame, op, 0);
    operation o = operation_of(frame, op);

    if (!compute_quickly(frame, op, &o, hlo_doubles(&result), (size_t)result.shape.count))
        HLO_TRY(reference(frame, op));
    if (converts_long_integers(trials, op)) {
        hlo_view integers = hlo_operand(frame, op, 0);
        round_integers_to_odd(&integers, hlo_doubles(&result));
    }
    if (trials->plan.kind == HLO_TRIAL_WIDE)
        return HLO_OK;
    /* These two only touch the sign bit, of a NaN too. */
    if (o.op == HLO_OP_NEGATE || o.op == HLO_OP_ABS)
        trials->habits.is_free = false;
    if (result.shape.dtype == HLO_C128 && trials->site->is_approximate)
        vary_complex(trials, &o, hlo_doubles(&result), hlo_double_count(&result));
    else
        vary_parts(trials, &o, hlo_doubles(&result), hlo_double_count(&result));
    return HLO_OK;
}

hlo_status hlo_try_read(hlo_frame *frame, const hlo_node *op, hlo_kernel reference)
{
    hlo_trials *trials = hlo_trials_of(frame);
    const hlo_site *site = trials->site;
    hlo_view result = hlo_result(frame, op, 0);
    double *x = hlo_doubles(&result);
    size_t count = hlo_double_count(&result);

    HLO_TRY(reference(frame, op));
    if (!site->rounds) {
        for (size_t i = 0; trials->habits.flushes && i < count; i++)
            if (fabs(x[i]) < site->format.flushed_below)
                x[i] = copysign(0, x[i]);
    } else if (site->units > 0 && site->format.dropped > 0 && trials->habits.truncates && trials->habits.noise == 0) {
        for (size_t i = 0; i < count; i++)
            x[i] = settle(trials, &site->format, hlo_truncate_to(&site->format, x[i]));
    } else if (trials->plan.kind != HLO_TRIAL_WIDE) {
        vary_parts(trials, &(operation){HLO_OP_COPY, NULL, NULL}, x, count);
    }
    return HLO_OK;
}

/* A backend that only moves a NaN of a narrow type may still pass it through f32, and lose its bits. */
hlo_status hlo_try_narrow(hlo_frame *frame, const hlo_node *op, hlo_kernel reference)
{
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_view from = hlo_operand(frame, op, 0), to = hlo_result(frame, op, 0);
    const double *x = hlo_doubles(&from);

    (void)reference;
    hlo_narrow_elements(to.shape.dtype, x, (size_t)to.shape.count, to.data);
    for (ptrdiff_t i = 0; trials->habits.is_free && to.width < sizeof(float) && i < to.shape.count; i++)
        if (isnan(x[i]))
            hlo_narrow_elements(to.shape.dtype, &(double){any_nan(trials)}, 1, hlo_element(&to, i));
    return HLO_OK;
}

/* An approximate site stands for an argument, and puts back what rounding may have taken from it. */
hlo_status hlo_try_widen(hlo_frame *frame, const hlo_node *op, hlo_kernel reference)
{
    hlo_trials *trials = hlo_trials_of(frame);
    const hlo_format *format = &trials->site->format;
    hlo_view from = hlo_operand(frame, op, 0), to = hlo_result(frame, op, 0);
    double *x = hlo_doubles(&to), share = hlo_rounding_units(format) * format->unit;
    size_t blurred = trials->site->is_approximate && trials->habits.noise != 0 ? hlo_double_count(&to) : 0;

    (void)reference;
    hlo_widen_elements(from.shape.dtype, from.data, (size_t)from.shape.count, x);
    for (size_t i = 0; i < blurred; i++)
        if (isfinite(x[i]) && x[i] != 0)
            x[i] += hlo_noise_at(&trials->habits, i) * share * hlo_larger(fabs(x[i]), format->smallest_normal);
    return HLO_OK;
}
