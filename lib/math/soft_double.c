/* On Arm cores without a double-precision unit, libgcc 12 misrounds some differences, such as 1 - 0x1.8cf504p-33. The
 * runtime adds doubles with this routine there. */
#include "math/soft_double.h"

enum { FRACTION_BITS = 52, TOP_EXPONENT = 0x7ff };

#define SIGN_BIT (UINT64_C(1) << 63)
#define UNIT_BIT (UINT64_C(1) << FRACTION_BITS)
#define QUIET_BIT (UINT64_C(1) << (FRACTION_BITS - 1))
#define INFINITE_BITS ((uint64_t)TOP_EXPONENT << FRACTION_BITS)

/* A significand has this many more bits while it is worked on. The lowest is set if any below it were. */
enum { GUARD_BITS = 10, HALF_UNIT = 1 << (GUARD_BITS - 1) };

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

/* Rounds a significand with guard bits. The exponent is biased, and at least 1. */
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

/* The compiler adds doubles by calling two names of Arm's ABI, which take them as integers of the same size. The
 * runtime is one file, and a .weakref has the assembler send that file's calls elsewhere. It defines no symbol, so the
 * rest of the firmware keeps its toolchain's routines. */
#if defined(HLO_RUNTIME_ONLY) && defined(__ARM_EABI__) && defined(__GNUC__) && !(defined(__ARM_FP) && __ARM_FP & 8)
/* Link-time optimization cannot see those calls. */
__attribute__((used)) uint64_t hlo_subtract_for_compiler(uint64_t a, uint64_t b);
__attribute__((used)) uint64_t hlo_add_for_compiler(uint64_t a, uint64_t b);

uint64_t hlo_add_for_compiler(uint64_t a, uint64_t b)
{
    return hlo_soft_add(a, b);
}

uint64_t hlo_subtract_for_compiler(uint64_t a, uint64_t b)
{
    return hlo_soft_add(a, b ^ SIGN_BIT);
}

__asm__(".weakref __aeabi_dadd, hlo_add_for_compiler\n.weakref __aeabi_dsub, hlo_subtract_for_compiler");
#endif
