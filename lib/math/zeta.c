/* The Hurwitz zeta function, the sum of (q + k)^-s over k >= 0, and polygamma, which is a multiple of it.
 * The multiplier travels as a logarithm, because n! overflows long before polygamma does. */
#include "math/coefficients.h"
#include "math/gamma.h"
#include "math/math.h"

/* Each term before the tail is smaller than the last by a steady factor, so far fewer than this ever count. */
enum { MAX_TERMS = 256 };
/* From here on every term is 0, 1 or infinite; a larger s would only overflow on the way. */
static const double MAX_ORDER = 0x1p80;

/* The sum from a on, over its first term (Euler and Maclaurin): a / (s - 1) + 1/2 + s / (12 a) - ... */
static hlo_wide tail_ratio(double s, hlo_dd a)
{
    double rising = s / a.hi, corrections = 0;

    for (size_t j = 0; j < TERMS(EULER_MACLAURIN); j++) {
        double next = s + (double)(2 * j + 1);

        corrections += EULER_MACLAURIN[j] * rising;
        rising *= next / a.hi * ((next + 1) / a.hi);
    }
    return hlo_wide_add(hlo_wide_div(wide_of_dd(a), wide_of_dd(dd_sum(s, -1))), wide_of_dd(dd_sum(0.5, corrections)));
}

/* The tail's formula needs an `a` this far beyond s. A term that is so many bits below the sum ends it. */
enum { TAIL_MARGIN = 12, NEGLIGIBLE_BITS = 70 };

/* exp(log_factor) zeta(s, a), for a finite a > 0. */
static hlo_wide sum_from(hlo_dd log_factor, double s, hlo_dd a)
{
    hlo_wide sum = hlo_wide_of(0);

    for (int k = 0; k < MAX_TERMS; k++, a = dd_plus(a, 1)) {
        hlo_wide next = hlo_wide_exp(dd_sub(log_factor, dd_mul(dd_of(s), hlo_dd_log(a))));

        if (a.hi >= s + TAIL_MARGIN)
            return hlo_wide_add(sum, hlo_wide_mul(next, tail_ratio(s, a)));
        sum = hlo_wide_add(sum, next);
        if (next.exponent < sum.exponent - NEGLIGIBLE_BITS)
            break;
    }
    return sum;
}

/* For an integer s and a negative q that is no integer: the terms above zero, then those below it as a difference. */
static double sum_across_zero(hlo_dd log_factor, double s, double q)
{
    bool even = floor(s / 2) == s / 2;
    hlo_dd first_above = dd_sum(q, -floor(q)), first_below = dd_sum(ceil(q), -q);
    hlo_wide above = sum_from(log_factor, s, first_above), below = sum_from(log_factor, s, first_below);
    hlo_wide beyond = sum_from(log_factor, s, dd_sum(1, -q));

    if (even)
        return hlo_wide_round(wide_sub(hlo_wide_add(above, below), beyond));
    if (first_above.hi != first_below.hi && isinf(hlo_wide_round(above)) && isinf(hlo_wide_round(below)))
        return first_above.hi < first_below.hi ? HUGE_VAL : -HUGE_VAL; /* both may have saturated */
    return hlo_wide_round(hlo_wide_add(wide_sub(above, below), beyond));
}

/* The poles and the domain are CHLO's. */
static double scaled_zeta(hlo_dd log_factor, double s, double q)
{
    if (s == 1)
        return HUGE_VAL;
    if (!(s > 1) || isnan(q) || (q <= 0 && floor(s) != s))
        return (double)NAN;
    if (hlo_is_gamma_pole(q))
        return isfinite(s) && floor(s / 2) == s / 2 ? HUGE_VAL : (double)NAN;
    if (isinf(q))
        return 0;
    s = s < MAX_ORDER ? s : MAX_ORDER;
    return q < 0 ? sum_across_zero(log_factor, s, q) : hlo_wide_round(sum_from(log_factor, s, dd_of(q)));
}

double hlo_zeta(double x, double q)
{
    return scaled_zeta(dd_of(0), x, q);
}

/* (-1)^(n + 1) n! zeta(n + 1, x). */
double hlo_polygamma(double n, double x)
{
    if (n < 0 || floor(n) != n || isinf(n))
        return (double)NAN;
    if (n == 0)
        return hlo_digamma(x);
    double value = scaled_zeta(hlo_dd_lgamma(n < MAX_ORDER ? n + 1 : MAX_ORDER), n + 1, x);
    return floor(n / 2) == n / 2 ? -value : value;
}
