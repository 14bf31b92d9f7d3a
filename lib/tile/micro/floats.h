/* The functions of floats. Each is written once, in a file that is included for both precisions:
 *
 *   exact.inc      what needs no approximation, such as floor and maximum
 *   elementary.inc exponentials, logarithms and powers
 *   circular.inc   sines, tangents and their inverses
 *   special.inc    the error function and the gamma function
 *   complex.inc    complex numbers
 *   fft.inc        a pass of the FFT
 *
 * Those files see `scalar`, the vector types `real`, `mask` and `uword`, and constants such as MANTISSA_BITS. F(name)
 * is name_f32 or name_f64. A lane's result never depends on its neighbours, so it does not matter how tiles are cut. A
 * rare argument that a fast formula cannot take is a "slow lane", and gets the reference's function. */
#ifndef HLO_TILE_MICRO_FLOATS_H
#define HLO_TILE_MICRO_FLOATS_H

#include "math/complex.h"
#include "math/math.h"
#include "op/functions.h"
#include "tile/micro/fits.h"
#include "tile/micro/vector.h"

#define REAL_LANES ((int)(VECTOR_BYTES / sizeof(scalar)))
#define IS_DOUBLE (sizeof(scalar) == sizeof(double))
#define K(x) ((scalar)(x))
#define ALL(x) F(splat)(K(x))
#define SIGN_BIT ((word)1 << (8 * sizeof(scalar) - 1))
#define FRACTION_BITS (((word)1 << MANTISSA_BITS) - 1)
/* From here on, every float is an integer. */
#define FIRST_WHOLE ((scalar)((word)1 << MANTISSA_BITS))
/* Added to a small number, this rounds it to an integer, which is left in the low bits. */
#define ROUNDER (K(1.5) * FIRST_WHOLE)
/* Below this, a few numbers can be squared and added without overflow. */
#define HUGE_ARGUMENT K(0x1p60)

/* c[0] + c[1] x + c[2] x^2 + ... */
#define POLYNOMIAL(x, ...) F(polynomial)(x, (const scalar[]){__VA_ARGS__}, HLO_COUNT_OF(scalar, __VA_ARGS__))

/* The same with only the first few terms for f32. */
#define SERIES(x, terms_for_f32, ...) \
    F(polynomial)(x, (const scalar[]){__VA_ARGS__}, IS_DOUBLE ? HLO_COUNT_OF(scalar, __VA_ARGS__) : (terms_for_f32))

#define F(name) name##_f64
#define BY_PRECISION(single, double) double
#define scalar double
#define word uint64_t
#define real v_f64
#define mask v_s64
#define uword v_u64
#define half v_hf64
#define MANTISSA_BITS 52
#define BIAS 1023
#include "tile/micro/precision.inc"

#define F(name) name##_f32
#define BY_PRECISION(single, double) single
#define scalar float
#define word uint32_t
#define real v_f32
#define mask v_s32
#define uword v_u32
#define half v_hf32
#define MANTISSA_BITS 23
#define BIAS 127
#include "tile/micro/precision.inc"

/* In doubles, the error of the logarithm stays small although the exponent multiplies it. */
INLINE v_hf32 power_f32(v_hf32 base, v_hf32 exponent)
{
    v_f64 x = f64_of_f32(base), y = f64_of_f32(exponent);

    return TO(hf32, finish_power_f64(x, y, exp_f64(y * log_f64(abs_f64(x)))));
}

#endif
