/* Integer arithmetic that cannot overflow. */
#ifndef HLO_BASE_INTEGER_H
#define HLO_BASE_INTEGER_H

#include <stdint.h>

#include "base/invariant.h"

static inline int64_t hlo_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t hlo_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t hlo_clamp(int64_t low, int64_t value, int64_t high)
{
    return hlo_min(hlo_max(value, low), high);
}

static inline int64_t hlo_ceil_div(int64_t a, int64_t b)
{
    HLO_ASSERT(a >= 0 && b > 0);
    return a / b + (a % b != 0);
}

/* The greatest common divisor of two positive numbers. */
static inline int64_t hlo_gcd(int64_t a, int64_t b)
{
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The saturating forms stick at the type's ends, which lie past every limit, so one check after a formula does. */
static inline int64_t hlo_saturating_add(int64_t a, int64_t b)
{
    if (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b)
        return b > 0 ? INT64_MAX : INT64_MIN;
    return a + b;
}

static inline int64_t hlo_saturating_mul(int64_t a, int64_t b)
{
    HLO_ASSERT(a >= 0 && b >= 0);
    if ((a | b) <= INT32_MAX)
        return a * b;
    return b != 0 && a > INT64_MAX / b ? INT64_MAX : a * b;
}

/* For size >= 0 and a power of two. */
static inline int64_t hlo_align_up(int64_t size, int64_t alignment)
{
    HLO_ASSERT(alignment > 0 && (alignment & (alignment - 1)) == 0);
    return hlo_saturating_add(size, -size & (alignment - 1));
}

#endif
