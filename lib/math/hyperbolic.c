/* The hyperbolic functions and their inverses, in forms where nothing cancels. tanh is in exponential.c, for speed. */
#include "math/math.h"
#include "math/wide.h"

/* (t + t / (t + 1)) / 2, where t = exp(|x|) - 1. */
hlo_wide hlo_wide_sinh(double x)
{
    hlo_wide t = hlo_wide_expm1(fabs(x));

    return wide_copysign(wide_shift(hlo_wide_add(t, hlo_wide_div(t, wide_plus(t, 1))), -1), x);
}

hlo_wide hlo_wide_cosh(double x)
{
    hlo_wide e = hlo_wide_exp(dd_of(fabs(x)));

    return wide_shift(hlo_wide_add(e, hlo_wide_div(hlo_wide_of(1), e)), -1);
}

/* log1p(|x| + x^2 / (1 + sqrt(1 + x^2))). */
hlo_wide hlo_wide_asinh(hlo_wide x)
{
    if (!wide_is_ordinary(x))
        return x;
    hlo_wide square = wide_square(x), excess = hlo_wide_div(square, wide_plus(hlo_wide_sqrt(wide_plus(square, 1)), 1));
    return wide_copysign(hlo_wide_log1p(hlo_wide_add(wide_abs(x), excess)), wide_lead(x));
}

double hlo_sinh(double x)
{
    return hlo_wide_round(hlo_wide_sinh(x));
}

double hlo_cosh(double x)
{
    return hlo_wide_round(hlo_wide_cosh(x));
}

double hlo_asinh(double x)
{
    return hlo_wide_round(hlo_wide_asinh(hlo_wide_of(x)));
}

double hlo_acosh(double x)
{
    hlo_wide w = hlo_wide_of(x);

    return x < 1 ? (double)NAN
                 : hlo_wide_round(hlo_wide_log(hlo_wide_add(w, hlo_wide_sqrt(wide_plus(wide_square(w), -1)))));
}

/* log1p(2 |x| / (1 - |x|)) / 2. */
double hlo_atanh(double x)
{
    hlo_wide ratio = hlo_wide_div(hlo_wide_of(2 * fabs(x)), wide_of_dd(dd_sum(1, -fabs(x))));

    return fabs(x) > 1 ? (double)NAN : copysign(hlo_wide_round(wide_shift(hlo_wide_log1p(ratio), -1)), x);
}
