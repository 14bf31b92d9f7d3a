/* Double-doubles with an exponent of their own, so that a textbook formula can be used as it stands: nothing overflows
 * or underflows before the one final rounding. Zeros, infinities and NaN behave as they do in IEEE 754. */
#ifndef HLO_MATH_WIDE_H
#define HLO_MATH_WIDE_H

#include <stdbool.h>

#include "math/double_double.h"

/* The value digits * 2^exponent. |digits.hi| is in [1, 2), or else it is zero, infinite or NaN and the rest is zero. */
typedef struct {
    hlo_dd digits;
    int exponent;
} hlo_wide;

hlo_wide hlo_wide_make(hlo_dd digits, int exponent);
hlo_wide hlo_wide_of(double x);
double hlo_wide_round(hlo_wide a);
/* For a value that does not overflow a double. */
hlo_dd hlo_wide_to_dd(hlo_wide a);

/* Good to about 104 bits. */
hlo_wide hlo_wide_add(hlo_wide a, hlo_wide b);
hlo_wide hlo_wide_mul(hlo_wide a, hlo_wide b);
hlo_wide hlo_wide_div(hlo_wide a, hlo_wide b);
hlo_wide hlo_wide_sqrt(hlo_wide a);
hlo_wide hlo_wide_hypot(hlo_wide a, hlo_wide b);

/* Good to about 70 bits, since a power magnifies their error. */
hlo_wide hlo_wide_log(hlo_wide x);
hlo_wide hlo_wide_log1p(hlo_wide x);
hlo_wide hlo_wide_asinh(hlo_wide x);
hlo_wide hlo_wide_atan2(hlo_wide y, hlo_wide x);
/* For a finite, positive x. */
hlo_dd hlo_dd_log(hlo_dd x);
/* atanh(s) / s, given s^2 <= 0.03; and so atan(s) / s, given -s^2. */
hlo_dd hlo_dd_atanh_ratio(hlo_dd square);

/* Good to about 55 bits. The exponentials saturate far outside the range of a double, but stay finite and positive. */
hlo_wide hlo_wide_exp(hlo_dd x);
hlo_wide hlo_wide_expm1(double x);
hlo_wide hlo_wide_sinh(double x);
hlo_wide hlo_wide_cosh(double x);
hlo_wide hlo_wide_sin(double x);
hlo_wide hlo_wide_cos(double x);
/* cot(pi x), for |x| > 1 other than an integer. */
hlo_dd hlo_dd_cotpi(double x);

static inline hlo_wide wide_of_dd(hlo_dd x)
{
    return hlo_wide_make(x, 0);
}

/* A double that has the sign of a, and is zero, infinite or NaN just when a is. */
static inline double wide_lead(hlo_wide a)
{
    return a.digits.hi;
}

static inline bool wide_is_ordinary(hlo_wide a)
{
    return isfinite(a.digits.hi) && a.digits.hi != 0;
}

/* Whether a is finite, not zero, and below 2^exponent in magnitude. */
static inline bool wide_is_below(hlo_wide a, int exponent)
{
    return wide_is_ordinary(a) && a.exponent < exponent;
}

static inline hlo_wide wide_neg(hlo_wide a)
{
    return (hlo_wide){dd_neg(a.digits), a.exponent};
}

static inline hlo_wide wide_abs(hlo_wide a)
{
    return (hlo_wide){dd_abs(a.digits), a.exponent};
}

static inline hlo_wide wide_copysign(hlo_wide a, double sign)
{
    return signbit(sign) ? wide_neg(wide_abs(a)) : wide_abs(a);
}

/* a * 2^n. */
static inline hlo_wide wide_shift(hlo_wide a, int n)
{
    return hlo_wide_make(a.digits, a.exponent + n);
}

static inline hlo_wide wide_sub(hlo_wide a, hlo_wide b)
{
    return hlo_wide_add(a, wide_neg(b));
}

static inline hlo_wide wide_plus(hlo_wide a, double b)
{
    return hlo_wide_add(a, hlo_wide_of(b));
}

static inline hlo_wide wide_square(hlo_wide a)
{
    return hlo_wide_mul(a, a);
}

/* a * b + c * d. */
static inline hlo_wide wide_dot(hlo_wide a, hlo_wide b, hlo_wide c, hlo_wide d)
{
    return hlo_wide_add(hlo_wide_mul(a, b), hlo_wide_mul(c, d));
}

/* x, with an infinity replaced by a number so large that a formula gives its limit. */
static inline hlo_wide wide_finite(double x)
{
    return isinf(x) ? (hlo_wide){{copysign(1, x), 0}, 1 << 14} : hlo_wide_of(x);
}

#endif
