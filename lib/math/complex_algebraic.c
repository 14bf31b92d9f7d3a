/* Complex division, squares and square roots. */
#include "math/math.h"
#include "math/wide_complex.h"

hlo_cwide hlo_cwide_mul(hlo_cwide a, hlo_cwide b)
{
    return (hlo_cwide){wide_dot(a.re, b.re, wide_neg(a.im), b.im), wide_dot(a.re, b.im, a.im, b.re)};
}

hlo_cwide hlo_cwide_div(hlo_cwide a, hlo_cwide b)
{
    return cwide_over(hlo_cwide_mul(a, cwide_conj(b)), cwide_norm(b));
}

/* The larger part is sqrt((|z| + |re|) / 2), in which nothing cancels; twice the product of the parts is im. */
hlo_cwide hlo_cwide_sqrt(hlo_cwide z)
{
    double x = wide_lead(z.re), y = wide_lead(z.im);

    if (isinf(y) || (x == 0 && y == 0))
        return (hlo_cwide){wide_abs(z.im), z.im};
    hlo_wide large = hlo_wide_sqrt(wide_shift(hlo_wide_add(hlo_wide_hypot(z.re, z.im), wide_abs(z.re)), -1));
    hlo_wide small = hlo_wide_div(wide_abs(z.im), wide_shift(large, 1));

    return x < 0 ? (hlo_cwide){small, wide_copysign(large, y)} : (hlo_cwide){large, wide_copysign(small, y)};
}

double hlo_cabs(hlo_complex z)
{
    return hlo_hypot(z.re, z.im);
}

/* Where an infinite z points. */
static hlo_complex direction(hlo_complex z)
{
    return (hlo_complex){copysign(isinf(z.re) ? 1 : 0, z.re), copysign(isinf(z.im) ? 1 : 0, z.im)};
}

static hlo_complex times_real(hlo_complex z, double factor)
{
    return (hlo_complex){z.re * factor, z.im * factor};
}

hlo_complex hlo_cdiv(hlo_complex a, hlo_complex b)
{
    hlo_complex quotient = cwide_round(hlo_cwide_div(cwide_of(a), cwide_of(b)));

    if (!isnan(quotient.re) || !isnan(quotient.im))
        return quotient;
    /* The formula loses these infinities and zeros; C and XLA both recover them. */
    if (complex_is_zero(b))
        return times_real(a, copysign(HUGE_VAL, b.re));
    if (complex_is_infinite(a) && complex_is_finite(b))
        return times_real(hlo_cmul(direction(a), hlo_conj(b)), HUGE_VAL);
    if (complex_is_finite(a) && complex_is_infinite(b)) {
        hlo_complex toward = hlo_cmul(a, hlo_conj(direction(b)));
        return (hlo_complex){copysign(0, toward.re), copysign(0, toward.im)};
    }
    return quotient;
}

hlo_complex hlo_csign(hlo_complex z)
{
    hlo_cwide w = cwide_of(z);

    if (complex_has_nan(z))
        return (hlo_complex){(double)NAN, (double)NAN};
    return complex_is_zero(z) ? (hlo_complex){0, 0} : cwide_round(cwide_over(w, hlo_wide_hypot(w.re, w.im)));
}

hlo_complex hlo_csquare(hlo_complex z)
{
    hlo_cwide w = cwide_of(z);

    return cwide_round(hlo_cwide_mul(w, w));
}

hlo_complex hlo_csqrt(hlo_complex z)
{
    return cwide_round(hlo_cwide_sqrt(cwide_of(z)));
}

/* conj(sqrt(z)) / |z|, with XLA's values at zero and infinity. */
hlo_complex hlo_crsqrt(hlo_complex z)
{
    hlo_cwide w = cwide_of(z);

    if (complex_is_zero(z))
        return (hlo_complex){HUGE_VAL, (double)NAN};
    if (complex_is_infinite(z))
        return (hlo_complex){isinf(z.re) ? copysign(0, z.re) : 0, -copysign(0, z.im)};
    return cwide_round(cwide_over(cwide_conj(hlo_cwide_sqrt(w)), hlo_wide_hypot(w.re, w.im)));
}
