/* Complex exponentials, logarithms and powers. */
#include "math/wide_complex.h"

/* Integer powers up to this are multiplied out, so that (1 + i)^2 is exactly 2i. */
enum { MAX_MULTIPLIED_POWER = 1024 };

/* Below this power of two, the square of an angle is lost in a double-double. */
enum { TINY_EXPONENT = -60 };

/* cos(angle) + i sin(angle). */
static hlo_cwide rotation(hlo_wide angle)
{
    if (wide_is_below(angle, TINY_EXPONENT))
        return (hlo_cwide){hlo_wide_of(1), angle};
    hlo_dd a = hlo_wide_to_dd(angle);
    hlo_cwide turn = {hlo_wide_cos(a.hi), hlo_wide_sin(a.hi)};

    return a.lo == 0 ? turn : hlo_cwide_mul(turn, (hlo_cwide){hlo_wide_cos(a.lo), hlo_wide_sin(a.lo)});
}

static hlo_complex exponential(hlo_cwide z)
{
    hlo_dd x = hlo_wide_to_dd(z.re);

    /* C gives these for an infinite imaginary part too, where StableHLO has NaN. */
    if (isinf(x.hi) && isnan(wide_lead(z.im)))
        return x.hi > 0 ? (hlo_complex){HUGE_VAL, (double)NAN} : (hlo_complex){0, 0};
    hlo_wide modulus = hlo_wide_exp(x);
    hlo_cwide turn = rotation(z.im);

    return cwide_round((hlo_cwide){hlo_wide_mul(modulus, turn.re), wide_mul_keeping_zero(modulus, turn.im)});
}

hlo_complex hlo_cexp(hlo_complex z)
{
    return exponential(cwide_of(z));
}

/* The real part is expm1(x) cos(y) - 2 sin(y / 2)^2, which keeps its digits near the origin. */
hlo_complex hlo_cexpm1(hlo_complex z)
{
    hlo_complex e = hlo_cexp(z);

    if (!complex_is_finite(z) || fabs(z.re) > 1)
        return (hlo_complex){e.re - 1, e.im};
    hlo_wide versine = wide_shift(wide_square(hlo_wide_sin(z.im / 2)), 1);
    return (hlo_complex){hlo_wide_round(wide_sub(hlo_wide_mul(hlo_wide_expm1(z.re), hlo_wide_cos(z.im)), versine)),
                         e.im};
}

enum { LOGISTIC_IS_ONE = 80 };

/* (exp(x) + cos(y) + i sin(y)) / (2 cosh(x) + 2 cos(y)), in half angles where the sums would cancel. */
hlo_complex hlo_clogistic(hlo_complex z)
{
    double x = z.re, y = isinf(x) && !isfinite(z.im) ? 0 : z.im;
    hlo_wide half_cos = hlo_wide_cos(y / 2), half_sinh = hlo_wide_sinh(x / 2);
    hlo_wide denominator = wide_shift(cwide_norm((hlo_cwide){half_sinh, half_cos}), 2);
    hlo_wide real = x < -0.5 ? hlo_wide_add(hlo_wide_exp(dd_of(x)), hlo_wide_cos(y))
                             : hlo_wide_add(hlo_wide_expm1(x), wide_shift(wide_square(half_cos), 1));
    hlo_complex result = cwide_round(cwide_over((hlo_cwide){real, hlo_wide_sin(y)}, denominator));

    /* The quotient is one for a large x, but not once the exponentials saturate. */
    return (hlo_complex){x > LOGISTIC_IS_ONE && isfinite(y) ? 1 : result.re, y == 0 ? y : result.im};
}

/* start + |z|^2. The larger square comes first, since it is the one that can cancel. */
static hlo_wide plus_norm(hlo_wide start, hlo_complex z)
{
    hlo_cwide ordered = cwide_of(fabs(z.re) < fabs(z.im) ? complex_swap(z) : z);

    return hlo_wide_add(hlo_wide_add(start, wide_square(ordered.re)), wide_square(ordered.im));
}

/* log(z), given excess = |z|^2 - 1 to full precision: near the unit circle it holds all the digits of log|z|. */
static hlo_cwide logarithm_with_excess(hlo_cwide z, hlo_wide excess)
{
    hlo_wide log_modulus = wide_lead(excess) == 0 || wide_is_below(excess, -1)
                               ? wide_shift(hlo_wide_log1p(excess), -1)
                               : hlo_wide_log(hlo_wide_hypot(z.re, z.im));

    return (hlo_cwide){log_modulus, hlo_wide_atan2(z.im, z.re)};
}

static hlo_cwide logarithm(hlo_complex z)
{
    return logarithm_with_excess(cwide_of(z), plus_norm(hlo_wide_of(-1), z));
}

hlo_complex hlo_clog(hlo_complex z)
{
    return cwide_round(logarithm(z));
}

hlo_complex hlo_clog1p(hlo_complex z)
{
    hlo_cwide w = cwide_of(z), one_more = {wide_plus(w.re, 1), w.im};

    return cwide_round(logarithm_with_excess(one_more, plus_norm(wide_shift(w.re, 1), z)));
}

hlo_complex hlo_ccbrt(hlo_complex z)
{
    if (complex_is_zero(z))
        return (hlo_complex){0, z.im};
    return exponential(cwide_over(logarithm(z), hlo_wide_of(3)));
}

static hlo_complex integer_power(hlo_complex base, int n)
{
    hlo_cwide one = cwide_of((hlo_complex){1, 0}), power = cwide_of(base), factor = power;

    for (int rest = (n < 0 ? -n : n) - 1; rest > 0; rest /= 2) {
        if (rest % 2)
            power = hlo_cwide_mul(power, factor);
        factor = hlo_cwide_mul(factor, factor);
    }
    return cwide_round(n < 0 ? hlo_cwide_div(one, power) : power);
}

/* exp(exponent log(base)). As in XLA, z^0 and 1^z are 1, and real powers of 0 and infinity are set apart. */
hlo_complex hlo_cpow(hlo_complex base, hlo_complex exponent)
{
    if (complex_is_zero(exponent) || (base.re == 1 && base.im == 0))
        return (hlo_complex){1, 0};
    if (exponent.im == 0 && exponent.re > 0 && complex_is_zero(base))
        return (hlo_complex){0, 0};
    if (exponent.im == 0 && base.re == HUGE_VAL && base.im == 0 && !isnan(exponent.re))
        return (hlo_complex){exponent.re > 0 ? HUGE_VAL : 0, 0};
    if (exponent.im == 0 && fabs(exponent.re) <= MAX_MULTIPLIED_POWER && floor(exponent.re) == exponent.re &&
        complex_is_finite(base) && !complex_is_zero(base))
        return integer_power(base, (int)exponent.re);
    return exponential(hlo_cwide_mul(cwide_of(exponent), logarithm(base)));
}
