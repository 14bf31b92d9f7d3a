/* Powers and roots. */
#include "math/math.h"
#include "math/wide.h"

static bool is_odd_integer(double x)
{
    return floor(x) == x && floor(x / 2) != x / 2;
}

/* To such a power, even the neighbours of 1 overflow or underflow. */
static const double HUGE_POWER = 0x1p70;

/* For x >= 0 and y other than zero. */
static double power_of_magnitude(double x, double y)
{
    if (x == 1)
        return 1;
    if (x == 0 || isinf(x) || fabs(y) > HUGE_POWER)
        return (x > 1) == (y > 0) ? HUGE_VAL : 0;
    return hlo_wide_round(hlo_wide_exp(dd_mul(hlo_dd_log(dd_of(x)), dd_of(y))));
}

double hlo_pow(double x, double y)
{
    if (y == 0 || x == 1)
        return 1;
    if (isnan(x) || isnan(y) || (x < 0 && isfinite(x) && floor(y) != y))
        return (double)NAN;
    if (y == 2) /* common, and rounds correctly this way */
        return x * x;
    double magnitude = power_of_magnitude(fabs(x), y);
    return signbit(x) && is_odd_integer(y) ? -magnitude : magnitude;
}

double hlo_cbrt(double x)
{
    int exponent;

    if (!isfinite(x) || x == 0)
        return x;
    double m = f64_split(fabs(x), &exponent) * f64_power_of_two(exponent % 3);
    /* Halley's iteration triples the digits for m in [1/4, 8). A last Newton step uses an exact residual. */
    double root = 0.8 + m / 6; /* a straight line as the first guess */
    for (int i = 0; i < 3; i++) {
        double cube = root * root * root;
        root *= (cube + 2 * m) / (2 * cube + m);
    }
    double residual = dd_plus(dd_mul(dd_product(root, root), dd_of(root)), -m).hi;
    return copysign(f64_scale(root - residual / (3 * root * root), exponent / 3), x);
}

double hlo_rsqrt(double x)
{
    return hlo_wide_round(hlo_wide_div(hlo_wide_of(1), hlo_wide_sqrt(hlo_wide_of(x))));
}

double hlo_hypot(double x, double y)
{
    return hlo_wide_round(hlo_wide_hypot(hlo_wide_of(x), hlo_wide_of(y)));
}
