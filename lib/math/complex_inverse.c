/* The complex inverse trigonometric and hyperbolic functions. The forms are Kahan's, from "Branch Cuts for Complex
 * Elementary Functions": the sign of a zero chooses the side of a cut, and nothing cancels. */
#include "math/math.h"
#include "math/wide_complex.h"

/* With a = sqrt(1 - z) and b = sqrt(1 + z), asin(z) = atan2(x, leg) + i height and acos(z) = atan2(leg, x) - i height,
 * where leg = Re(a b) and height = asinh(Im(conj(a) b)). */
typedef struct {
    hlo_wide x, leg;
    double height;
} arcsine_parts;

static arcsine_parts split_arcsine(hlo_complex z)
{
    hlo_wide x = wide_finite(z.re), y = wide_finite(z.im);
    hlo_cwide a = hlo_cwide_sqrt((hlo_cwide){wide_plus(wide_neg(x), 1), wide_neg(y)});
    hlo_cwide b = hlo_cwide_sqrt((hlo_cwide){wide_plus(x, 1), y});
    double height = hlo_wide_round(hlo_wide_asinh(hlo_cwide_mul(cwide_conj(a), b).im));
    /* On the imaginary axis the angle is known even when y is NaN. */
    hlo_wide leg = z.re == 0 ? hlo_wide_of(1) : hlo_cwide_mul(a, b).re;

    return (arcsine_parts){x, leg, copysign(complex_is_infinite(z) ? HUGE_VAL : height, z.im)};
}

hlo_complex hlo_casin(hlo_complex z)
{
    arcsine_parts parts = split_arcsine(z);

    return (hlo_complex){hlo_wide_round(hlo_wide_atan2(parts.x, parts.leg)), parts.height};
}

hlo_complex hlo_cacos(hlo_complex z)
{
    arcsine_parts parts = split_arcsine(z);

    return (hlo_complex){hlo_wide_round(hlo_wide_atan2(parts.leg, parts.x)), -parts.height};
}

hlo_complex hlo_casinh(hlo_complex z)
{
    return complex_swap(hlo_casin(complex_swap(z)));
}

hlo_complex hlo_cacosh(hlo_complex z)
{
    hlo_complex angle = hlo_cacos(z);

    return (hlo_complex){fabs(angle.im), copysign(angle.re, z.im)};
}

/* log1p(4 x / |1 - z|^2) / 4 + i atan2(2 y, 1 - |z|^2) / 2, for x >= 0. */
hlo_complex hlo_catanh(hlo_complex z)
{
    if (isnan(z.im) && (z.re == 0 || isinf(z.re)))
        return (hlo_complex){copysign(0, z.re), (double)NAN};
    hlo_wide x = wide_finite(isnan(z.re) && isinf(z.im) ? 0 : fabs(z.re)), y = wide_finite(z.im);
    hlo_wide gap = wide_plus(wide_neg(x), 1);
    hlo_wide logarithm = hlo_wide_log1p(hlo_wide_div(wide_shift(x, 2), cwide_norm((hlo_cwide){gap, y})));
    hlo_wide angle = hlo_wide_atan2(wide_shift(y, 1), wide_dot(gap, wide_plus(x, 1), wide_neg(y), y));

    return cwide_round((hlo_cwide){wide_copysign(wide_shift(logarithm, -2), z.re), wide_shift(angle, -1)});
}

hlo_complex hlo_catan(hlo_complex z)
{
    return complex_swap(hlo_catanh(complex_swap(z)));
}

/* -i log(u / sqrt(u v)), where u = x + i y and v = x - i y. The quotient is one of the square roots of u / v; taking
 * it in that form keeps the digits of a small result, and the definition only has to choose the root. */
hlo_complex hlo_catan2(hlo_complex y, hlo_complex x)
{
    if (y.im == 0 && x.im == 0)
        return (hlo_complex){hlo_atan2(y.re, x.re), -0.0};
    hlo_cwide a = cwide_of(x), b = cwide_of(y), cross = hlo_cwide_mul(b, cwide_conj(a));
    hlo_cwide u = {wide_sub(a.re, b.im), hlo_wide_add(a.im, b.re)},
              v = {hlo_wide_add(a.re, b.im), wide_sub(a.im, b.re)};
    hlo_cwide a_square = hlo_cwide_mul(a, a), b_square = hlo_cwide_mul(b, b);
    hlo_cwide uv = {hlo_wide_add(a_square.re, b_square.re), hlo_wide_add(a_square.im, b_square.im)};
    hlo_cwide quotient = hlo_cwide_div(u, hlo_cwide_sqrt(uv));
    hlo_cwide root = hlo_cwide_sqrt((hlo_cwide){wide_sub(cwide_norm(a), cwide_norm(b)), wide_shift(cross.re, 1)});
    double agreement = wide_lead(wide_dot(root.re, quotient.re, root.im, quotient.im));

    if (isnan(agreement))
        return (hlo_complex){(double)NAN, (double)NAN};
    if (agreement < 0) /* 0 - im, so that a quotient on the negative real axis has the angle pi */
        root = (hlo_cwide){wide_neg(root.re), wide_plus(wide_neg(root.im), 0)};
    /* log|v / u| / 2, from |v|^2 - |u|^2 = 4 Im(y conj(x)). */
    hlo_wide smaller = cwide_norm(wide_lead(cross.im) < 0 ? v : u);
    hlo_wide height = wide_shift(hlo_wide_log1p(hlo_wide_div(wide_shift(wide_abs(cross.im), 2), smaller)), -2);

    return cwide_round((hlo_cwide){hlo_wide_atan2(root.im, root.re), wide_copysign(height, wide_lead(cross.im))});
}
