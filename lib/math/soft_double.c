/* On Arm cores without a double-precision unit, libgcc 12 misrounds some differences, such as 1 - 0x1.8cf504p-33. These
 * routines take the place of its addition there, and of the conversions that share its object file. */
#include "math/soft_double.h"

enum { FRACTION_BITS = 52, TOP_EXPONENT = 0x7ff, BIAS = 1023 };

#define SIGN_BIT (UINT64_C(1) << 63)
#define UNIT_BIT (UINT64_C(1) << FRACTION_BITS)
#define QUIET_BIT (UINT64_C(1) << (FRACTION_BITS - 1))
#define INFINITE_BITS ((uint64_t)TOP_EXPONENT << FRACTION_BITS)

/* A significand has this many more bits while it is worked on. The lowest is set if any below it were. */
enum { GUARD_BITS = 10, HALF_UNIT = 1 << (GUARD_BITS - 1), EXPONENT_OF_INTEGERS = BIAS + FRACTION_BITS + GUARD_BITS };

static int zeros_above(uint64_t x)
{
#ifdef __GNUC__
    return __builtin_clzll(x);
#else
    int count = 0;

    for (; !(x & SIGN_BIT); x <<= 1)
        count++;
    return count;
#endif
}

static uint64_t shift_down_sticky(uint64_t x, int places)
{
    return places > 63 ? x != 0 : x >> places | ((x >> places << places) != x);
}

/* The double nearest to significand * 2^(exponent - EXPONENT_OF_INTEGERS), for an exponent from 1. */
static uint64_t nearest_double(uint64_t sign, int exponent, uint64_t significand)
{
    if (significand == 0)
        return sign;

    int places = zeros_above(significand) - 1;
    if (places >= exponent)
        places = exponent - 1;
    significand = places < 0 ? shift_down_sticky(significand, 1) : significand << places;
    exponent -= places;
    if (exponent >= TOP_EXPONENT)
        return sign | INFINITE_BITS;
    /* Ties go to even. The leading bit, and any carry out of rounding, count toward the exponent. */
    significand = (significand + HALF_UNIT - 1 + (significand >> GUARD_BITS & 1)) >> GUARD_BITS;
    return sign | (((uint64_t)(exponent - 1) << FRACTION_BITS) + significand);
}

static int exponent_in(uint64_t magnitude)
{
    return magnitude < UNIT_BIT ? 1 : (int)(magnitude >> FRACTION_BITS);
}

static uint64_t significand_in(uint64_t magnitude)
{
    return (magnitude - ((uint64_t)(exponent_in(magnitude) - 1) << FRACTION_BITS)) << GUARD_BITS;
}

uint64_t hlo_soft_add(uint64_t a, uint64_t b)
{
    uint64_t leader = (a & ~SIGN_BIT) >= (b & ~SIGN_BIT) ? a : b;
    uint64_t large = leader & ~SIGN_BIT, small = (a ^ b ^ leader) & ~SIGN_BIT;
    int cancels = ((a ^ b) & SIGN_BIT) != 0;

    if (large >= INFINITE_BITS)
        return large > INFINITE_BITS || (cancels && small == large) ? leader | QUIET_BIT : leader;
    if (cancels && small == large)
        return 0;

    uint64_t addend = shift_down_sticky(significand_in(small), exponent_in(large) - exponent_in(small));
    return nearest_double(leader & SIGN_BIT, exponent_in(large), significand_in(large) + (cancels ? -addend : addend));
}

uint64_t hlo_soft_of_unsigned(uint64_t x)
{
    return nearest_double(0, EXPONENT_OF_INTEGERS, x);
}

uint64_t hlo_soft_of_signed(int64_t x)
{
    return x < 0 ? SIGN_BIT | hlo_soft_of_unsigned(-(uint64_t)x) : hlo_soft_of_unsigned((uint64_t)x);
}

uint64_t hlo_soft_of_float(uint32_t bits)
{
    enum { FLOAT_FRACTION_BITS = 23, FLOAT_TOP_EXPONENT = 0xff, FLOAT_BIAS = 127, LEAST_FLOAT_EXPONENT = -149 };
    uint64_t sign = (uint64_t)bits << 32 & SIGN_BIT, fraction = bits & ((UINT32_C(1) << FLOAT_FRACTION_BITS) - 1);
    uint64_t widened = fraction << (FRACTION_BITS - FLOAT_FRACTION_BITS);
    uint32_t exponent = bits >> FLOAT_FRACTION_BITS & FLOAT_TOP_EXPONENT;

    if (exponent == 0)
        return nearest_double(sign, EXPONENT_OF_INTEGERS + LEAST_FLOAT_EXPONENT, fraction);
    if (exponent == FLOAT_TOP_EXPONENT)
        return sign | INFINITE_BITS | widened | (fraction ? QUIET_BIT : 0);
    return sign | (uint64_t)(exponent + BIAS - FLOAT_BIAS) << FRACTION_BITS | widened;
}

/* The Arm run-time ABI passes floats to these as integers of the same size. */
#if defined(__ARM_EABI__) && defined(__GNUC__) && !defined(__clang__) && !defined(__linux__) && \
    !(defined(__ARM_FP) && __ARM_FP & 8) && !defined(HLO_KEEP_LIBGCC_ADDITION)
#define ARM_HELPER(name, parameters, result)                 \
    __attribute__((used)) uint64_t __aeabi_##name parameters \
    {                                                        \
        return result;                                       \
    }
ARM_HELPER(dadd, (uint64_t a, uint64_t b), hlo_soft_add(a, b))
ARM_HELPER(dsub, (uint64_t a, uint64_t b), hlo_soft_add(a, b ^ SIGN_BIT))
ARM_HELPER(drsub, (uint64_t a, uint64_t b), hlo_soft_add(b, a ^ SIGN_BIT))
ARM_HELPER(i2d, (int32_t x), hlo_soft_of_signed(x))
ARM_HELPER(l2d, (int64_t x), hlo_soft_of_signed(x))
ARM_HELPER(ui2d, (uint32_t x), hlo_soft_of_unsigned(x))
ARM_HELPER(ul2d, (uint64_t x), hlo_soft_of_unsigned(x))
ARM_HELPER(f2d, (uint32_t bits), hlo_soft_of_float(bits))
#endif
