/* lgamma and digamma. The recurrence gamma(x + 1) = x gamma(x) carries x up to where Stirling's series holds. */
#include "math/gamma.h"
#include "math/coefficients.h"
#include "math/math.h"

static const double STIRLING_FROM = 16;
/* Reflection is quicker than the recurrence but less exact, so it starts past the last zero of lgamma. */
static const double REFLECT_BELOW = -32;
/* Past this the corrections to the leading terms are lost in rounding. */
static const double LEADING_TERMS_FROM = 0x1p100;

static bool is_near(const hlo_series_at_zero *series, double x)
{
    const double radius_of_series = 0x1p-7;

    return fabs(x - series->zero.hi) < radius_of_series;
}

static double sum_series(const hlo_series_at_zero *series, double x)
{
    hlo_dd d = dd_sub(dd_of(x), series->zero);

    return dd_mul(d, dd_plus(series->slope, d.hi * POLYNOMIAL(series->tail, d.hi))).hi;
}

/* (z - 1/2) log(z) - z + log(2 pi) / 2 + 1 / (12 z) - ... */
static hlo_dd stirling_lgamma(hlo_dd z)
{
    double w = 1 / (z.hi * z.hi);
    hlo_dd leading = dd_add(dd_sub(dd_mul(dd_plus(z, -0.5), hlo_dd_log(z)), z), HALF_LN_2PI);
    hlo_dd correction = dd_div(dd_ordered_sum(1, 12 * w * POLYNOMIAL(STIRLING_TAIL, w)), dd_mul(z, dd_of(12)));

    return dd_add(leading, correction);
}

hlo_dd hlo_dd_lgamma(double x)
{
    hlo_wide product = hlo_wide_of(1);
    hlo_dd z = dd_of(x);

    for (; z.hi < STIRLING_FROM; z = dd_plus(z, 1))
        product = hlo_wide_mul(product, wide_of_dd(z));
    return dd_sub(stirling_lgamma(z), hlo_wide_to_dd(hlo_wide_log(wide_abs(product))));
}

double hlo_lgamma(double x)
{
    if (isnan(x))
        return x;
    if (isinf(x) || hlo_is_gamma_pole(x))
        return HUGE_VAL;
    if (x == 1 || x == 2)
        return 0;
    if (is_near(&LGAMMA_AT_1, x))
        return sum_series(&LGAMMA_AT_1, x);
    if (is_near(&LGAMMA_AT_2, x))
        return sum_series(&LGAMMA_AT_2, x);
    if (x > LEADING_TERMS_FROM)
        return hlo_wide_round(hlo_wide_mul(hlo_wide_of(x), wide_plus(hlo_wide_log(hlo_wide_of(x)), -1)));
    if (x < REFLECT_BELOW) /* gamma(x) gamma(-x) = -pi / (x sin(pi x)) */
        return dd_sub(hlo_dd_log(dd_div(PI, dd_abs(dd_product(x, hlo_sinpi(x))))), stirling_lgamma(dd_of(-x))).hi;
    return hlo_dd_lgamma(x).hi;
}

/* log(z) - 1 / (2 z) - 1 / (12 z^2) + ..., less the steps of the recurrence. */
static hlo_dd recurrent_digamma(hlo_dd z)
{
    hlo_dd steps = dd_of(0);

    for (; z.hi < STIRLING_FROM; z = dd_plus(z, 1))
        steps = dd_add(steps, dd_div(dd_of(1), z));
    double w = 1 / (z.hi * z.hi);
    hlo_dd second = dd_div(dd_ordered_sum(1, 12 * w * POLYNOMIAL(DIGAMMA_TAIL, w)), dd_mul(z, dd_of(12)));

    return dd_sub(hlo_dd_log(z), dd_add(steps, dd_div(dd_plus(second, 0.5), z)));
}

double hlo_digamma(double x)
{
    if (isnan(x) || hlo_is_gamma_pole(x))
        return (double)NAN;
    if (fabs(x) < 1 / LEADING_TERMS_FROM)
        return -1 / x;
    if (x > LEADING_TERMS_FROM)
        return hlo_log(x);
    if (is_near(&DIGAMMA_AT_ROOT, x))
        return sum_series(&DIGAMMA_AT_ROOT, x);
    if (x < REFLECT_BELOW) /* digamma(x) = digamma(1 - x) - pi cot(pi x) */
        return dd_sub(recurrent_digamma(dd_sum(1, -x)), dd_mul(PI, hlo_dd_cotpi(x))).hi;
    return recurrent_digamma(dd_of(x)).hi;
}
