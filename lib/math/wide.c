/* The arithmetic of wide numbers. An operation on a zero, an infinity or NaN is left to the hardware. */
#include "math/wide.h"

#include "base/integer.h"

/* Beyond this exponent every double is zero or infinite. */
enum { OUT_OF_RANGE = 1100 };

static hlo_wide special(double x)
{
    return (hlo_wide){{x, 0}, 0};
}

hlo_wide hlo_wide_make(hlo_dd digits, int exponent)
{
    int n;

    if (!isfinite(digits.hi) || digits.hi == 0)
        return special(digits.hi);
    double hi = f64_split(digits.hi, &n);
    return (hlo_wide){{hi, f64_scale(digits.lo, -n)}, exponent + n};
}

hlo_wide hlo_wide_of(double x)
{
    return hlo_wide_make(dd_of(x), 0);
}

hlo_dd hlo_wide_to_dd(hlo_wide a)
{
    int n = (int)hlo_clamp(-OUT_OF_RANGE, a.exponent, OUT_OF_RANGE);

    return (hlo_dd){f64_scale(a.digits.hi, n), f64_scale(a.digits.lo, n)};
}

double hlo_wide_round(hlo_wide a)
{
    return hlo_wide_to_dd(a).hi;
}

/* Across a wider gap of exponents the smaller term changes nothing, and scaling it could underflow. */
enum { WIDEST_GAP = 900 };

hlo_wide hlo_wide_add(hlo_wide a, hlo_wide b)
{
    if (!wide_is_ordinary(a) || !wide_is_ordinary(b)) {
        hlo_wide other = wide_lead(a) == 0 ? b : a;
        double sum = wide_lead(a) + wide_lead(b);

        return isfinite(sum) && sum != 0 ? other : special(sum);
    }
    hlo_wide large = a.exponent >= b.exponent ? a : b, small = a.exponent >= b.exponent ? b : a;
    int gap = large.exponent - small.exponent;

    if (gap > WIDEST_GAP)
        return large;
    return hlo_wide_make(dd_add(large.digits, dd_scale(small.digits, f64_power_of_two(-gap))), large.exponent);
}

hlo_wide hlo_wide_mul(hlo_wide a, hlo_wide b)
{
    if (!wide_is_ordinary(a) || !wide_is_ordinary(b))
        return special(wide_lead(a) * wide_lead(b));
    return hlo_wide_make(dd_mul(a.digits, b.digits), a.exponent + b.exponent);
}

hlo_wide hlo_wide_div(hlo_wide a, hlo_wide b)
{
    if (!wide_is_ordinary(a) || !wide_is_ordinary(b))
        return special(wide_lead(a) / wide_lead(b));
    return hlo_wide_make(dd_div(a.digits, b.digits), a.exponent - b.exponent);
}

hlo_wide hlo_wide_sqrt(hlo_wide a)
{
    int odd = a.exponent % 2 != 0;

    if (wide_lead(a) < 0)
        return special((double)NAN);
    if (!wide_is_ordinary(a))
        return a;
    return hlo_wide_make(dd_sqrt(dd_scale(a.digits, 1 + odd)), (a.exponent - odd) / 2);
}

hlo_wide hlo_wide_hypot(hlo_wide a, hlo_wide b)
{
    if (isinf(wide_lead(a)) || isinf(wide_lead(b)))
        return special(HUGE_VAL);
    return hlo_wide_sqrt(wide_dot(a, a, b, b));
}
