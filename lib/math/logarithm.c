/* Logarithms. With x = 2^k (1 + f) and 1 + f within a factor sqrt(2) of one, log(x) = k ln(2) + 2 atanh(s),
 * where s = f / (2 + f). */
#include "math/coefficients.h"
#include "math/math.h"
#include "math/wide.h"

/* The logarithm of zero, infinity, NaN or a negative number. */
static double special_log(double x)
{
    if (x == 0)
        return -HUGE_VAL;
    return x < 0 ? (double)NAN : x;
}

/* log(x) + correction, in plain doubles so that it is small in firmware. */
static double corrected_log(double x, double correction)
{
    int k;

    if (!(x > 0 && x < HUGE_VAL))
        return special_log(x);
    double m = f64_split(x, &k);
    int halve = m > SQRT2;
    double f = m * f64_power_of_two(-halve) - 1, s = f / (2 + f), n = k + halve;
    /* 2 s = f - s f, which leaves the rounding error of s in a small term. */
    double tail = s * (s * s * POLYNOMIAL(LOG_TAIL, s * s) - f);
    hlo_dd head = dd_ordered_sum(n * LN2_HIGH, f);

    return head.hi + (head.lo + n * LN2_LOW + correction + tail);
}

double hlo_log(double x)
{
    return corrected_log(x, 0);
}

double hlo_log1p(double x)
{
    const double two_terms_suffice = 0x1p-30, the_one_is_lost = 0x1p60;

    if (fabs(x) < two_terms_suffice)
        return x - x * x / 2;
    hlo_dd sum = dd_sum(1, x);
    return corrected_log(sum.hi, x < the_one_is_lost ? sum.lo / sum.hi : 0);
}

hlo_dd hlo_dd_atanh_ratio(hlo_dd square)
{
    hlo_dd sum = dd_of(POLYNOMIAL(ATANH_TAIL, square.hi));

    for (size_t i = TERMS(ATANH_HEAD); i-- > 0;)
        sum = dd_add(dd_mul(sum, square), ATANH_HEAD[i]);
    return sum;
}

static hlo_dd log_near_one(hlo_dd f)
{
    hlo_dd s = dd_div(f, dd_plus(f, 2));

    return dd_mul(dd_scale(s, 2), hlo_dd_atanh_ratio(dd_mul(s, s)));
}

static hlo_dd log_of_positive(hlo_wide x)
{
    int halve = x.digits.hi > SQRT2;
    hlo_dd f = dd_plus(dd_scale(x.digits, f64_power_of_two(-halve)), -1);

    return dd_add(dd_mul(LN2, dd_of(x.exponent + halve)), log_near_one(f));
}

hlo_dd hlo_dd_log(hlo_dd x)
{
    return log_of_positive(wide_of_dd(x));
}

hlo_wide hlo_wide_log(hlo_wide x)
{
    if (!wide_is_ordinary(x) || wide_lead(x) < 0)
        return hlo_wide_of(special_log(wide_lead(x)));
    return wide_of_dd(log_of_positive(x));
}

/* Below this power of two, log(1 + x) is x in all the bits of a double-double. */
enum { LOG1P_IS_X_EXPONENT = -110 };

hlo_wide hlo_wide_log1p(hlo_wide x)
{
    if (wide_lead(x) == 0 || wide_is_below(x, LOG1P_IS_X_EXPONENT))
        return x;
    return wide_is_below(x, -2) ? wide_of_dd(log_near_one(hlo_wide_to_dd(x))) : hlo_wide_log(wide_plus(x, 1));
}
