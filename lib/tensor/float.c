#include "tensor/float.h"

#include <math.h>

static uint64_t low_bits(int count)
{
    return (UINT64_C(1) << count) - 1;
}

/* For the exponent of a normal double. */
static double power_of_two(int exponent)
{
    return hlo_double_of_bits((uint64_t)(exponent + HLO_DOUBLE_BIAS) << HLO_DOUBLE_MANTISSA_BITS);
}

static uint64_t sign_bit(const hlo_dtype_info *format)
{
    return UINT64_C(1) << (format->exponent_bits + format->mantissa_bits);
}

static uint64_t largest_finite(const hlo_dtype_info *format)
{
    switch (format->specials) {
    case HLO_SPECIALS_IEEE: return (low_bits(format->exponent_bits) << format->mantissa_bits) - 1;
    case HLO_SPECIALS_NAN_ALL_ONES:
    case HLO_SPECIALS_POWERS_OF_TWO: return sign_bit(format) - 2;
    default: return sign_bit(format) - 1;
    }
}

double hlo_float_decode(hlo_dtype dtype, uint64_t code)
{
    const hlo_dtype_info *format = &hlo_dtypes[dtype];

    if (dtype == HLO_F64)
        return hlo_double_of_bits(code);

    uint64_t magnitude = code & (sign_bit(format) - 1), significand = code & low_bits(format->mantissa_bits);
    int exponent = (int)(magnitude >> format->mantissa_bits);
    bool negative = code & sign_bit(format);
    double value;

    if (magnitude > largest_finite(format)) {
        value = format->specials == HLO_SPECIALS_IEEE && significand == 0 ? HUGE_VAL : (double)NAN;
    } else if (format->specials == HLO_SPECIALS_NAN_MINUS_ZERO && negative && magnitude == 0) {
        value = (double)NAN;
    } else {
        if (exponent > 0 || format->specials == HLO_SPECIALS_POWERS_OF_TWO)
            significand |= UINT64_C(1) << format->mantissa_bits;
        else
            exponent = 1;
        value = (double)(int32_t)significand * power_of_two(exponent - format->bias - format->mantissa_bits);
    }
    return negative ? -value : value;
}

static uint64_t shift_right_to_nearest_even(uint64_t value, int shift)
{
    if (shift >= 64)
        return 0;
    uint64_t half = UINT64_C(1) << (shift - 1);
    return (value + half - 1 + (value >> shift & 1)) >> shift;
}

/* The code of |value|, as if the exponent had no upper end. */
static uint64_t round_magnitude(const hlo_dtype_info *format, uint64_t bits)
{
    int exponent = (int)(bits >> HLO_DOUBLE_MANTISSA_BITS & HLO_DOUBLE_EXPONENT_MASK) - HLO_DOUBLE_BIAS + format->bias;
    uint64_t significand = (bits & low_bits(HLO_DOUBLE_MANTISSA_BITS)) | UINT64_C(1) << HLO_DOUBLE_MANTISSA_BITS;
    int dropped = HLO_DOUBLE_MANTISSA_BITS - format->mantissa_bits;

    /* The significand's leading one, and any carry out of it, add to the exponent field. */
    if (exponent >= 1)
        return ((uint64_t)(exponent - 1) << format->mantissa_bits) + shift_right_to_nearest_even(significand, dropped);
    if (format->specials == HLO_SPECIALS_POWERS_OF_TWO)
        return exponent == 0 && (bits & low_bits(HLO_DOUBLE_MANTISSA_BITS)) != 0;
    return shift_right_to_nearest_even(significand, dropped + 1 - exponent);
}

static uint64_t nan_code(const hlo_dtype_info *format, uint64_t sign)
{
    switch (format->specials) {
    case HLO_SPECIALS_IEEE: return sign | (largest_finite(format) + 1) | UINT64_C(1) << (format->mantissa_bits - 1);
    case HLO_SPECIALS_NAN_ALL_ONES: return sign | (sign_bit(format) - 1);
    case HLO_SPECIALS_POWERS_OF_TWO: return sign_bit(format) - 1;
    /* Where the format has no NaN, this is -0, as in XLA. */
    default: return sign_bit(format);
    }
}

uint64_t hlo_float_encode(hlo_dtype dtype, double value)
{
    const hlo_dtype_info *format = &hlo_dtypes[dtype];
    uint64_t bits = hlo_bits_of_double(value);

    if (dtype == HLO_F64)
        return bits;

    uint64_t sign = bits >> HLO_DOUBLE_SIGN_BIT ? sign_bit(format) : 0;
    if (value != value || (format->specials == HLO_SPECIALS_POWERS_OF_TWO && value <= 0))
        return nan_code(format, sign);

    uint64_t magnitude = round_magnitude(format, bits), largest = largest_finite(format);
    if (magnitude <= largest)
        return magnitude == 0 && format->specials == HLO_SPECIALS_NAN_MINUS_ZERO ? 0 : sign | magnitude;
    if (format->specials == HLO_SPECIALS_IEEE)
        return sign | (largest + 1);
    return format->specials == HLO_SPECIALS_FINITE ? sign | largest : nan_code(format, sign);
}
