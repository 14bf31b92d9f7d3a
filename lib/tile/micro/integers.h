/* The operations on integers that C has no operator for, or leaves undefined. Each gives what the reference does. */
#ifndef HLO_TILE_MICRO_INTEGERS_H
#define HLO_TILE_MICRO_INTEGERS_H

#include "tile/micro/conversions.h"

/* Where the quotient is not defined, the divisor becomes 1. A division by zero then gets all ones. A double holds the
 * quotient of 32-bit integers closely enough to truncate it, and processors divide doubles by vectors. */
INLINE v_hs32 divide_s32(v_hs32 a, v_hs32 b)
{
    v_hs32 is_open = (b == 0) | ((a == INT32_MIN) & (b == -1)), divisor = (b & ~is_open) - is_open;

    return (HAS_VECTORS ? TO(hs32, f64_of_s32(a) / f64_of_s32(divisor)) : a / divisor) | (b == 0);
}

INLINE v_hu32 divide_u32(v_hu32 a, v_hu32 b)
{
    v_hu32 by_zero = (v_hu32)(b == 0), divisor = b - by_zero;

    return (HAS_VECTORS ? u32_of_f64(f64_of_u32(a) / f64_of_u32(divisor)) : a / divisor) | by_zero;
}

/* `reciprocal` is that of b, enlarged in its last few digits so that a whole quotient is not truncated to the integer
 * before it. Any other quotient is much further from the next integer than that. */
INLINE v_hs32 divide_by_reciprocal(v_hs32 a, v_hs32 b, v_f64 reciprocal)
{
    return HAS_VECTORS ? s32_of_f64(f64_of_s32(a) * reciprocal) : divide_s32(a, b);
}

/* Divides by 2 to the power b. A shift rounds down, so a negative dividend is raised first. */
#define HALVE(bits)                                                          \
    INLINE v_s##bits halve_s##bits(v_s##bits a, v_s##bits b)                 \
    {                                                                        \
        v_s##bits shift = b & ((bits)-1);                                    \
        v_u##bits shifted_out = ~(((v_u##bits){0} - 1) << (v_u##bits)shift); \
        return (a + ((v_s##bits)(a < 0) & (v_s##bits)shifted_out)) >> shift; \
    }
HALVE(32)
HALVE(64)

/* Processors divide 64-bit integers one at a time, but most of those are small. */
INLINE v_s64 divide_s64(v_s64 a, v_s64 b)
{
    v_s64 is_open = (v_s64)((b == 0) | ((a == INT64_MIN) & (b == -1)));
    v_u64 sizes = (v_u64)((a ^ (v_s64)(a < 0)) | (b ^ (v_s64)(b < 0)));

    if (HAS_VECTORS && !ANY(sizes >> 30 != 0))
        return TO(s64, divide_s32(low_halves(a), low_halves(b)));
    return a / ((b & ~is_open) - is_open) | (v_s64)(b == 0);
}

INLINE v_u64 divide_u64(v_u64 a, v_u64 b)
{
    return a / (b - (v_u64)(b == 0)) | (v_u64)(b == 0);
}

/* By squaring. The reciprocal of anything but 1 and -1 rounds to zero, and for those only the last bit counts. */
#define INTEGER_POWER(bits)                                                          \
    INLINE v_u##bits power_u##bits(v_u##bits base, v_u##bits left)                   \
    {                                                                                \
        v_u##bits y = (v_u##bits){0} + 1;                                            \
        for (; ANY(left != 0); left >>= 1, base *= base)                             \
            y = PICK(-(left & 1), y * base, y);                                      \
        return y;                                                                    \
    }                                                                                \
    INLINE v_s##bits power_s##bits(v_s##bits a, v_s##bits b)                         \
    {                                                                                \
        v_u##bits y = power_u##bits((v_u##bits)a, (v_u##bits)PICK(b < 0, b & 1, b)); \
        return (v_s##bits)y & (v_s##bits)((b >= 0) | (a == 1) | (a == -1));          \
    }
INTEGER_POWER(32)
INTEGER_POWER(64)

/* Adds neighbouring counts, of ever more bits each. */
INLINE v_u32 count_ones_32(v_u32 a)
{
    a -= a >> 1 & 0x55555555;
    a = (a & 0x33333333) + (a >> 2 & 0x33333333);
    a = (a + (a >> 4)) & 0x0f0f0f0f;
    a += a >> 8;
    return (a + (a >> 16)) & 0x3f;
}

INLINE v_u64 count_ones_64(v_u64 a)
{
    v_u64 halves = (v_u64)count_ones_32((v_u32)a);

    return (halves + (halves >> 32)) & 0x7f;
}

/* A float's exponent tells where the first one is. With a zero after that one, rounding cannot carry into it. */
INLINE v_u32 count_leading_zeros_32(v_u32 a)
{
    enum { EXPONENT_OF_TOP_BIT = 127 + 31 };
    v_u32 exponent = (v_u32)(TO(f32, (v_s32)(a & ~(a >> 1) & INT32_MAX)) + 0.5F) >> 23;

    return (EXPONENT_OF_TOP_BIT - exponent) & (v_u32)((v_s32)a >= 0);
}

INLINE v_u64 count_leading_zeros_64(v_u64 a)
{
    v_u64 halves = (v_u64)count_leading_zeros_32((v_u32)a), upper = halves >> 32;

    return upper + (halves & 0x3f & -(upper >> 5));
}

#endif
