/* The error function, its complement and its inverse. */
#include "math/coefficients.h"
#include "math/math.h"
#include "math/wide.h"

/* Below this erf is computed directly, and above it erfc. */
static const double CROSSOVER = 0.5;
/* Below this erf is linear to the last bit. */
static const double LINEAR = 0x1p-30;

static hlo_dd central_erf(double x)
{
    return dd_plus(dd_mul(TWO_OVER_SQRT_PI, dd_of(x)), x * x * x * POLYNOMIAL(ERF_TAIL, x * x));
}

enum { ERFC_UNDERFLOWS = 28 };

static hlo_wide tail_erfc(double x)
{
    if (x > ERFC_UNDERFLOWS)
        return hlo_wide_of(0);
    hlo_dd scaled = dd_div(dd_ordered_sum(1, POLYNOMIAL(SCALED_ERFC, (x - 4) / (x + 4))), dd_sum(1, 2 * x));
    return hlo_wide_mul(hlo_wide_exp(dd_product(x, -x)), wide_of_dd(scaled));
}

/* For x >= 0. The low part keeps the digits of 1 - erf(x). */
static hlo_dd positive_erf(double x)
{
    return x < CROSSOVER ? central_erf(x) : dd_plus(dd_neg(hlo_wide_to_dd(tail_erfc(x))), 1);
}

double hlo_erf(double x)
{
    if (fabs(x) < LINEAR)
        return hlo_wide_round(hlo_wide_mul(hlo_wide_of(x), wide_of_dd(TWO_OVER_SQRT_PI)));
    return copysign(positive_erf(fabs(x)).hi, x);
}

double hlo_erfc(double x)
{
    if (x >= CROSSOVER)
        return hlo_wide_round(tail_erfc(x));
    return dd_plus(x < 0 ? positive_erf(-x) : dd_neg(central_erf(x)), 1).hi;
}

/* A polynomial guess, then one step of Halley's iteration. */
double hlo_erf_inv(double x)
{
    double y = fabs(x);

    if (!(y < 1))
        return y == 1 ? x * HUGE_VAL : (double)NAN;
    if (y < LINEAR)
        return hlo_wide_round(hlo_wide_div(hlo_wide_of(x), wide_of_dd(TWO_OVER_SQRT_PI)));
    double s = sqrt(y < 0.5 ? -hlo_log1p(-y * y) : -hlo_log((1 - y) * (1 + y)));
    double guess = s * POLYNOMIAL(ERF_INV_GUESS, s - 3);
    double step = dd_plus(positive_erf(guess), -y).hi * hlo_exp(guess * guess) / TWO_OVER_SQRT_PI.hi;

    return copysign(guess - step / (1 + guess * step), x);
}
