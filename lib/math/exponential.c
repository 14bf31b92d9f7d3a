/* Exponentials. With x = k ln(2) + r and |r| <= ln(2) / 2, exp(x) is 2^k exp(r), and exp(r) is a short polynomial. */
#include "math/coefficients.h"
#include "math/math.h"
#include "math/wide.h"

/* exp(x) = 2^k (1 + excess). */
typedef struct {
    int k;
    hlo_dd excess;
} exp_parts;

/* From these sizes of x on, a function is at its limit, or exp(x) may be too large for a double-double. */
enum { EXP_IS_ZERO_OR_INFINITE = 750, EXP_NEARS_OVERFLOW = 700, LOGISTIC_IS_ONE_OR_EXP = 80, TANH_IS_ONE = 20 };

/* Below this size, tanh(x) rounds to x. */
static const double TANH_IS_X = 0x1p-28;

/* Stands alone, in plain doubles, so that it is small in firmware. */
double hlo_exp(double x)
{
    if (!(fabs(x) < EXP_IS_ZERO_OR_INFINITE))
        return x < 0 ? 0 : x + HUGE_VAL;
    double k = f64_nearest_integer(x * INVERSE_LN2);
    double r_high = x - k * LN2_HIGH, r_low = k * -LN2_LOW, r = r_high + r_low;
    double tail = r * r * (0.5 + r * POLYNOMIAL(EXP_TAIL, r));
    hlo_dd head = dd_ordered_sum(1, r_high);

    return f64_scale(head.hi + (head.lo + r_low + tail), (int)k);
}

static inline exp_parts split_exp(hlo_dd x)
{
    double k = f64_nearest_integer(x.hi * INVERSE_LN2);
    hlo_dd r = dd_sum(x.hi - k * LN2_HIGH, x.lo - k * LN2_LOW), square = dd_product(r.hi, r.hi);
    hlo_dd head = dd_ordered_sum(r.hi, square.hi / 2);
    double tail = square.hi * r.hi * POLYNOMIAL(EXP_TAIL, r.hi);

    return (exp_parts){(int)k, dd_ordered_sum(head.hi, head.lo + square.lo / 2 + r.lo * (1 + head.hi) + tail)};
}

/* For |x| < EXP_NEARS_OVERFLOW. */
static inline hlo_dd dd_expm1(double x)
{
    exp_parts parts = split_exp(dd_of(x));
    double scale = f64_power_of_two(parts.k);
    hlo_dd start = dd_sum(scale, -1), excess = dd_scale(parts.excess, scale), sum = dd_sum(start.hi, excess.hi);

    return dd_ordered_sum(sum.hi, sum.lo + start.lo + excess.lo);
}

hlo_wide hlo_wide_exp(hlo_dd x)
{
    const double saturation = 5000;

    if (isnan(x.hi))
        return hlo_wide_of(x.hi);
    exp_parts parts = split_exp(fabs(x.hi) < saturation ? x : dd_of(copysign(saturation, x.hi)));
    return hlo_wide_make(dd_plus(parts.excess, 1), parts.k);
}

hlo_wide hlo_wide_expm1(double x)
{
    if (x == 0)
        return hlo_wide_of(x);
    return fabs(x) < EXP_NEARS_OVERFLOW ? wide_of_dd(dd_expm1(x)) : wide_plus(hlo_wide_exp(dd_of(x)), -1);
}

double hlo_expm1(double x)
{
    if (x == 0)
        return x;
    return fabs(x) < EXP_NEARS_OVERFLOW ? dd_expm1(x).hi : hlo_exp(x) - 1;
}

double hlo_logistic(double x)
{
    if (!(fabs(x) < LOGISTIC_IS_ONE_OR_EXP))
        return x > 0 ? 1 : hlo_exp(x);
    return dd_div(dd_of(1), dd_plus(dd_expm1(-x), 2)).hi;
}

double hlo_tanh(double x)
{
    if (!(fabs(x) > TANH_IS_X))
        return x;
    if (fabs(x) > TANH_IS_ONE)
        return copysign(1, x);
    hlo_dd t = dd_expm1(-2 * fabs(x));
    return copysign(dd_div(t, dd_plus(t, 2)).hi, x);
}
