/* The complex hyperbolic functions, and the trigonometric ones as their quarter turns. */
#include "math/wide_complex.h"

/* a cos(y) + i b sin(y), where a and b are the hyperbolic sine and cosine of x in either order. */
static hlo_complex combine(hlo_wide a, hlo_wide b, hlo_complex z)
{
    if (isinf(z.re) && !isfinite(z.im))
        return (hlo_complex){copysign(HUGE_VAL, wide_lead(a)), (double)NAN};
    return cwide_round(
        (hlo_cwide){wide_mul_keeping_zero(a, hlo_wide_cos(z.im)), wide_mul_keeping_zero(b, hlo_wide_sin(z.im))});
}

hlo_complex hlo_csinh(hlo_complex z)
{
    return combine(hlo_wide_sinh(z.re), hlo_wide_cosh(z.re), z);
}

hlo_complex hlo_ccosh(hlo_complex z)
{
    return combine(hlo_wide_cosh(z.re), hlo_wide_sinh(z.re), z);
}

/* (sinh(x) cosh(x) + i sin(y) cos(y)) / (sinh(x)^2 + cos(y)^2). */
hlo_complex hlo_ctanh(hlo_complex z)
{
    if (isinf(z.re) && !isfinite(z.im))
        return (hlo_complex){copysign(1, z.re), copysign(0, z.im)};
    hlo_wide sinh_x = hlo_wide_sinh(z.re), cos_y = hlo_wide_cos(z.im);
    hlo_cwide numerator = {hlo_wide_mul(sinh_x, hlo_wide_cosh(z.re)), hlo_wide_mul(hlo_wide_sin(z.im), cos_y)};
    hlo_complex result = cwide_round(cwide_over(numerator, cwide_norm((hlo_cwide){sinh_x, cos_y})));

    return (hlo_complex){z.re == 0 ? z.re : result.re, z.im == 0 ? z.im : result.im};
}

hlo_complex hlo_csin(hlo_complex z)
{
    return complex_swap(hlo_csinh(complex_swap(z)));
}

hlo_complex hlo_ccos(hlo_complex z)
{
    return hlo_ccosh((hlo_complex){-z.im, z.re});
}

hlo_complex hlo_ctan(hlo_complex z)
{
    return complex_swap(hlo_ctanh(complex_swap(z)));
}
