/* Elementwise ops on the bits of integers and preds. */
#include "ref/elementwise.h"

static int width_of(const hlo_strip *strip)
{
    return hlo_dtypes[strip->dtype].bits;
}

/* The element's own bits, without the copies of its sign that widening put above them. */
static uint64_t own_bits(const hlo_strip *strip, int64_t x)
{
    return (uint64_t)x & UINT64_MAX >> (64 - width_of(strip));
}

HLO_BINARY(and, int, int, (a & b))
HLO_BINARY(or, int, int, a | b)
HLO_BINARY(xor, int, int, a ^ b)
HLO_UNARY(not, int, int, (int64_t)own_bits(strip, ~x))

static bool shifts_everything_out(hlo_strip *strip, int64_t count)
{
    if (count >= 0 && count < width_of(strip))
        return false;
    strip->open = "a shift by the type's width or more";
    return true;
}

static int64_t shift_right_with_sign(hlo_strip *strip, int64_t a, int64_t count)
{
    uint64_t bits = own_bits(strip, a), sign = bits >> (width_of(strip) - 1) ? UINT64_MAX : 0;

    if (shifts_everything_out(strip, count))
        return (int64_t)sign;
    /* Flipping a negative number's bits before and after makes the zeros that come in ones. */
    return (int64_t)((own_bits(strip, (int64_t)(bits ^ sign)) >> count) ^ sign);
}

HLO_BINARY(shift_left, int, int, shifts_everything_out(strip, b) ? 0 : (int64_t)((uint64_t)a << b))
HLO_BINARY(shift_right_logical, int, int, shifts_everything_out(strip, b) ? 0 : (int64_t)(own_bits(strip, a) >> b))
HLO_BINARY(shift_right_arithmetic, int, int, shift_right_with_sign(strip, a, b))

static int count_ones(uint64_t bits)
{
    int count = 0;

    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

static int significant_bits(uint64_t bits)
{
    int count = 0;

    for (; bits; bits >>= 1)
        count++;
    return count;
}

HLO_UNARY(popcnt, int, int, count_ones(own_bits(strip, x)))
HLO_UNARY(count_leading_zeros, int, int, width_of(strip) - significant_bits(own_bits(strip, x)))
