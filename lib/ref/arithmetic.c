/* Elementwise arithmetic. A double has more than twice the bits of an f32, so rounding + - * / and sqrt from it
 * gives the correctly rounded narrower result. */
#include <math.h>

#include "math/math.h"
#include "ref/elementwise.h"
#include "tensor/convert.h"

HLO_BINARY(add, int, int, hlo_wrapping_add(a, b))
HLO_BINARY(add, real, real, a + b)
HLO_BINARY(add, complex, complex, hlo_cadd(a, b))

HLO_BINARY(subtract, int, int, hlo_wrapping_sub(a, b))
HLO_BINARY(subtract, real, real, a - b)
HLO_BINARY(subtract, complex, complex, hlo_csub(a, b))

HLO_BINARY(multiply, int, int, hlo_wrapping_mul(a, b))
HLO_BINARY(multiply, real, real, (a * b))
HLO_BINARY(multiply, complex, complex, hlo_cmul(a, b))

HLO_UNARY(square, int, int, hlo_wrapping_mul(x, x))
HLO_UNARY(square, real, real, (x * x))
HLO_UNARY(square, complex, complex, hlo_csquare(x))

HLO_UNARY(negate, int, int, hlo_wrapping_sub(0, x))
HLO_UNARY(negate, real, real, -x)
HLO_UNARY(negate, complex, complex, hlo_cneg(x))

static int64_t divide_integers(hlo_strip *strip, int64_t a, int64_t b)
{
    if (b == 0) {
        strip->open = "an integer division by zero";
        return -1;
    }
    if (!hlo_is_signed(strip))
        return (int64_t)((uint64_t)a / (uint64_t)b);
    if (b == -1 && a == hlo_int_min(strip->dtype)) {
        strip->open = "an integer division that overflows";
        return a;
    }
    return a / b;
}

HLO_BINARY(divide, int, int, divide_integers(strip, a, b))
HLO_BINARY(divide, real, real, a / b)
HLO_BINARY(divide, complex, complex, hlo_cdiv(a, b))

HLO_BINARY(remainder, int, int, hlo_wrapping_sub(a, hlo_wrapping_mul(divide_integers(strip, a, b), b)))
HLO_BINARY(remainder, real, real, fmod(a, b))

/* The upper half of u64 is negative too, when it is held as an int64_t. */
static bool is_negative(const hlo_strip *strip, int64_t x)
{
    return hlo_is_signed(strip) && x < 0;
}

static int64_t integer_power(hlo_strip *strip, int64_t base, int64_t exponent)
{
    int64_t result = 1;

    if (is_negative(strip, exponent) && base == 0)
        strip->open = "zero to a negative power";
    /* The reciprocal of anything but 1 and -1 rounds to zero. */
    if (is_negative(strip, exponent) && base != 1 && base != -1)
        return 0;
    for (uint64_t bits = (uint64_t)exponent; bits; bits >>= 1, base = hlo_wrapping_mul(base, base))
        if (bits & 1)
            result = hlo_wrapping_mul(result, base);
    return result;
}

HLO_BINARY(power, int, int, integer_power(strip, a, b))
HLO_BINARY(power, real, real, hlo_pow(a, b))
HLO_BINARY(power, complex, complex, hlo_cpow(a, b))

HLO_UNARY(abs, int, int, is_negative(strip, x) ? hlo_wrapping_sub(0, x) : x)
HLO_UNARY(abs, real, real, fabs(x))
HLO_UNARY(abs, complex, real, hlo_cabs(x))

HLO_UNARY(sign, int, int, is_negative(strip, x) ? -1 : x != 0)
HLO_UNARY(sign, real, real, x == 0 || isnan(x) ? x : copysign(1, x))
HLO_UNARY(sign, complex, complex, hlo_csign(x))

static int64_t upper_half_of_product(const hlo_strip *strip, int64_t a, int64_t b)
{
    int bits = hlo_dtypes[strip->dtype].bits;

    if (bits < 64)
        return (int64_t)((uint64_t)hlo_wrapping_mul(a, b) >> bits);

    uint64_t a_low = (uint32_t)a, a_high = (uint64_t)a >> 32, b_low = (uint32_t)b, b_high = (uint64_t)b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    uint64_t upper = a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
    /* Read as unsigned, a negative factor was 2^64 too large. */
    if (is_negative(strip, a))
        upper -= (uint64_t)b;
    if (is_negative(strip, b))
        upper -= (uint64_t)a;
    return (int64_t)upper;
}

HLO_BINARY(mulhi, int, int, upper_half_of_product(strip, a, b))

/* These are exact in every libm. */
HLO_UNARY(floor, real, real, floor(x))
HLO_UNARY(ceil, real, real, ceil(x))
HLO_UNARY(round_nearest_afz, real, real, round(x))
HLO_UNARY(round_nearest_even, real, real, rint(x))

static double imaginary_part_of_real(double x)
{
    (void)x;
    return 0;
}

HLO_BINARY(complex, real, complex, ((hlo_complex){a, b}))
HLO_UNARY(real, real, real, x)
HLO_UNARY(real, complex, real, x.re)
HLO_UNARY(imag, real, real, imaginary_part_of_real(x))
HLO_UNARY(imag, complex, real, x.im)
HLO_UNARY(conj, real, real, x)
HLO_UNARY(conj, complex, complex, hlo_conj(x))
