#ifndef HLO_TESTS_MATH_COMPARE_H
#define HLO_TESTS_MATH_COMPARE_H

#include <math.h>
#include <stdbool.h>

/* The doubles nearest to pi and to three quarters of it. */
#define PI 3.141592653589793
#define THREE_QUARTERS_PI 2.356194490192345
#define INF INFINITY

/* Any NaN matches any other; zeros must agree in sign. */
static inline bool is_same(double got, double expected)
{
    return isnan(expected) ? isnan(got) : got == expected && !signbit(got) == !signbit(expected);
}

static inline bool is_within_one_ulp(double got, double expected)
{
    return nextafter(expected, got) == got;
}

#endif
