/* The bits of floating-point formats, from f4 to f64. */
#ifndef HLO_TENSOR_FLOAT_H
#define HLO_TENSOR_FLOAT_H

#include <string.h>

#include "tensor/dtype.h"

/* How a double lies in its 64 bits. */
enum {
    HLO_DOUBLE_MANTISSA_BITS = 52,
    HLO_DOUBLE_EXPONENT_MASK = 0x7ff,
    HLO_DOUBLE_BIAS = 1023,
    HLO_DOUBLE_SIGN_BIT = 63
};

static inline uint64_t hlo_bits_of_double(double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double hlo_double_of_bits(uint64_t bits)
{
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The value of a code of the float type `dtype`. */
double hlo_float_decode(hlo_dtype dtype, uint64_t code);

/* The nearest code, ties to even. Too large a value gives infinity, else NaN, else the largest finite one. */
uint64_t hlo_float_encode(hlo_dtype dtype, double value);

#endif
