/* The inverse trigonometric functions, each as the angle of a point. */
#include "math/coefficients.h"
#include "math/math.h"
#include "math/wide.h"

/* Below this power of two, the square of a number is lost in a double-double. */
enum { TINY_EXPONENT = -60 };

/* atan(t) = atan(c) + atan((t - c) / (1 + t c)) for t in [0, 1], where c is the nearest multiple of 1/4. */
static hlo_wide atan_of_fraction(hlo_wide fraction)
{
    if (wide_is_below(fraction, TINY_EXPONENT))
        return fraction;
    hlo_dd t = hlo_wide_to_dd(fraction);
    double quarters = f64_nearest_integer(4 * t.hi), c = quarters / 4;
    hlo_dd s = dd_div(dd_plus(t, -c), dd_plus(dd_mul(t, dd_of(c)), 1));

    return wide_of_dd(dd_add(ATAN_OF_QUARTERS[(int)quarters], dd_mul(s, hlo_dd_atanh_ratio(dd_neg(dd_mul(s, s))))));
}

static hlo_wide first_quadrant_angle(hlo_wide y, hlo_wide x)
{
    if (wide_lead(y) == 0)
        return y;
    if (isinf(wide_lead(y)) && isinf(wide_lead(x)))
        return hlo_wide_make(PI, -2);
    if (wide_lead(wide_sub(y, x)) <= 0)
        return atan_of_fraction(hlo_wide_div(y, x));
    return wide_sub(hlo_wide_make(PI, -1), atan_of_fraction(hlo_wide_div(x, y)));
}

hlo_wide hlo_wide_atan2(hlo_wide y, hlo_wide x)
{
    if (isnan(wide_lead(y)) || isnan(wide_lead(x)))
        return hlo_wide_of((double)NAN);
    hlo_wide angle = first_quadrant_angle(wide_abs(y), wide_abs(x));
    return wide_copysign(signbit(wide_lead(x)) ? wide_sub(wide_of_dd(PI), angle) : angle, wide_lead(y));
}

double hlo_atan2(double y, double x)
{
    return hlo_wide_round(hlo_wide_atan2(hlo_wide_of(y), hlo_wide_of(x)));
}

double hlo_atan(double x)
{
    return hlo_atan2(x, 1);
}

/* sqrt(1 - x^2). */
static hlo_wide other_leg(double x)
{
    return hlo_wide_sqrt(wide_plus(wide_neg(wide_square(hlo_wide_of(x))), 1));
}

double hlo_asin(double x)
{
    return hlo_wide_round(hlo_wide_atan2(hlo_wide_of(x), other_leg(x)));
}

double hlo_acos(double x)
{
    return hlo_wide_round(hlo_wide_atan2(other_leg(x), hlo_wide_of(x)));
}
