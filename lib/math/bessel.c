/* The scaled modified Bessel function exp(-|x|) I1(x), from its two classical series. */
#include "math/coefficients.h"
#include "math/math.h"
#include "math/wide.h"

/* From here on the asymptotic series reaches full precision before it diverges. */
static const double ASYMPTOTIC_FROM = 24;
static const double NEGLIGIBLE = 0x1p-60;

/* I1(x) = x / 2 * sum of (x^2 / 4)^k / (k! (k + 1)!). */
static hlo_wide power_series(double x)
{
    hlo_dd quarter_square = dd_product(x / 2, x / 2), term = dd_of(1), sum = term;

    for (int k = 1; term.hi > NEGLIGIBLE * sum.hi; k++) {
        term = dd_div(dd_mul(term, quarter_square), dd_of(k * (k + 1)));
        sum = dd_add(sum, term);
    }
    return hlo_wide_mul(hlo_wide_mul(hlo_wide_make(sum, -1), hlo_wide_of(x)), hlo_wide_exp(dd_of(-x)));
}

/* (1 - 3 / (8 x) - 15 / (128 x^2) - ...) / sqrt(2 pi x). */
static hlo_wide asymptotic_series(double x)
{
    double term = 1, corrections = 0;

    for (int k = 1; fabs(term) > NEGLIGIBLE; k++) {
        term *= ((2 * k - 1) * (2 * k - 1) - 4) / (8 * k * x);
        corrections += term;
    }
    hlo_wide root = hlo_wide_sqrt(hlo_wide_mul(hlo_wide_make(PI, 1), hlo_wide_of(x)));
    return hlo_wide_div(wide_of_dd(dd_ordered_sum(1, corrections)), root);
}

double hlo_bessel_i1e(double x)
{
    return copysign(hlo_wide_round(fabs(x) < ASYMPTOTIC_FROM ? power_series(fabs(x)) : asymptotic_series(fabs(x))), x);
}
