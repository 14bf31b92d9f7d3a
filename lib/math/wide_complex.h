/* Complex numbers with wide parts, in which the complex functions do their work. */
#ifndef HLO_MATH_WIDE_COMPLEX_H
#define HLO_MATH_WIDE_COMPLEX_H

#include "math/complex.h"
#include "math/wide.h"

typedef struct {
    hlo_wide re, im;
} hlo_cwide;

hlo_cwide hlo_cwide_mul(hlo_cwide a, hlo_cwide b);
hlo_cwide hlo_cwide_div(hlo_cwide a, hlo_cwide b);
hlo_cwide hlo_cwide_sqrt(hlo_cwide z);

static inline hlo_cwide cwide_of(hlo_complex z)
{
    return (hlo_cwide){hlo_wide_of(z.re), hlo_wide_of(z.im)};
}

static inline hlo_complex cwide_round(hlo_cwide z)
{
    return (hlo_complex){hlo_wide_round(z.re), hlo_wide_round(z.im)};
}

static inline hlo_cwide cwide_conj(hlo_cwide z)
{
    return (hlo_cwide){z.re, wide_neg(z.im)};
}

/* |z|^2. */
static inline hlo_wide cwide_norm(hlo_cwide z)
{
    return wide_dot(z.re, z.re, z.im, z.im);
}

/* Both parts divided by a real number. */
static inline hlo_cwide cwide_over(hlo_cwide z, hlo_wide divisor)
{
    return (hlo_cwide){hlo_wide_div(z.re, divisor), hlo_wide_div(z.im, divisor)};
}

/* a * b, where an exact zero outweighs infinity and NaN: a function that is real on an axis stays real on all of it. */
static inline hlo_wide wide_mul_keeping_zero(hlo_wide a, hlo_wide b)
{
    if (wide_lead(a) == 0 || wide_lead(b) == 0) {
        double a_sign = isnan(wide_lead(a)) ? 1 : copysign(1, wide_lead(a));
        double b_sign = isnan(wide_lead(b)) ? 1 : copysign(1, wide_lead(b));

        return hlo_wide_of(a_sign * b_sign * 0.0);
    }
    return hlo_wide_mul(a, b);
}

static inline bool complex_is_zero(hlo_complex z)
{
    return z.re == 0 && z.im == 0;
}

static inline bool complex_is_finite(hlo_complex z)
{
    return isfinite(z.re) && isfinite(z.im);
}

/* As in C, one infinite part is enough, even beside NaN. */
static inline bool complex_is_infinite(hlo_complex z)
{
    return isinf(z.re) || isinf(z.im);
}

static inline bool complex_has_nan(hlo_complex z)
{
    return isnan(z.re) || isnan(z.im);
}

/* i conj(z). For an odd f, swap(f(swap(z))) = -i f(i z), which turns sinh into sin, atanh into atan, and back. */
static inline hlo_complex complex_swap(hlo_complex z)
{
    return (hlo_complex){z.im, z.re};
}

#endif
