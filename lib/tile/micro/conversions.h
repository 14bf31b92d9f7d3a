/* Conversions between lanes, and to and from narrow floats. Each gives what the reference does. */
#ifndef HLO_TILE_MICRO_CONVERSIONS_H
#define HLO_TILE_MICRO_CONVERSIONS_H

#include "tile/micro/floats.h"

enum { F32_MANTISSA = 23, F32_BIAS = 127, F32_INFINITY = 0x7f800000, F32_QUIET_NAN = 0x7fc00000 };

#define LOW_WORD(unused, i) ((2 * (i) + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)) % LANES)

INLINE v_hs32 low_halves(v_s64 a)
{
    return half_of(SHUFFLE((v_bits)a, (v_bits)a, LOW_WORD, 0), 0);
}

/* A pred from a comparison of 64-bit lanes. */
#define truth_of_64(comparison) (low_halves((v_s64)(comparison)) & 1)

INLINE v_f64 f64_of_u32(v_hu32 a)
{
    return f64_of_s32((v_hs32)(a ^ 0x80000000U)) + 0x1p31;
}

/* A float is truncated, and saturates; a NaN gives 0. */
INLINE v_s32 s32_of_f32(v_f32 x)
{
    v_s32 truncated = TO(s32, (v_f32)((v_s32)x & (abs_f32(x) < 0x1p31F)));

    return truncated | ((x >= 0x1p31F) & INT32_MAX) | ((x <= -0x1p31F) & INT32_MIN);
}

INLINE v_f64 saturate_f64(v_f64 x, double least, double most)
{
    return (v_f64)((v_s64)at_least_f64(splat_f64(least), at_most_f64(splat_f64(most), x)) & ~is_nan_f64(x));
}

INLINE v_hs32 s32_of_f64(v_f64 x)
{
    return TO(hs32, saturate_f64(x, INT32_MIN, INT32_MAX));
}

INLINE v_hu32 u32_of_f64(v_f64 x)
{
    return (v_hu32)low_halves((v_s64)(floor_f64(saturate_f64(x, 0, UINT32_MAX)) + 0x1p52));
}

INLINE v_s64 s64_of_f64(v_f64 x)
{
    return TO(s64, saturate_f64(x, -0x1p63, 0x1.fffffffffffffp62)) | ((v_s64)(x >= 0x1p63) & INT64_MAX);
}

INLINE v_u64 u64_of_f64(v_f64 x)
{
    return TO(u64, saturate_f64(x, 0, 0x1.fffffffffffffp63)) | (v_u64)(x >= 0x1p64);
}

/* The nearest integer from `least` to `most`, which lie within 2^22 of zero. A NaN counts as zero. */
INLINE v_s32 round_and_clamp(v_f32 x, v_s32 least, v_s32 most)
{
#ifdef ROUND_AND_CLAMP
    return ROUND_AND_CLAMP(x, least, most);
#else
    const v_f32 rounder = splat_f32(0x1.8p23F);
    v_f32 number = (v_f32)((v_s32)x & ~is_nan_f32(x));

    return (v_s32)(at_least_f32(TO(f32, least), at_most_f32(TO(f32, most), number)) + rounder) - (v_s32)rounder;
#endif
}

/* The neighbour whose last bit is set, unless x fits. Rounding that to a narrower float is like rounding x. */
INLINE v_hf32 round_to_odd(v_f64 x)
{
    v_hf32 nearest = TO(hf32, x);
    v_f64 back = abs_f64(f64_of_f32(nearest)), size = abs_f64(x);
    v_hs32 went_up = low_halves((v_s64)(back > size)), went_down = low_halves((v_s64)(back < size));

    return (v_hf32)(((v_hs32)nearest + went_up) | ((went_up | went_down) & 1));
}

/* The bits of the nearest bf16, as an f32. */
INLINE v_u32 round_to_bf16(v_f32 x)
{
    v_u32 bits = (v_u32)x;

    return PICK(is_nan_f32(x), bits | F32_QUIET_NAN, bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000U;
}

/* The size that a narrow float's code without its sign stands for, as if no code were special. */
INLINE v_f32 decode_size(v_s32 code, int mantissa, int bias)
{
    v_f32 normal = (v_f32)((code << (F32_MANTISSA - mantissa)) + ((F32_BIAS - bias) << F32_MANTISSA));
    v_f32 unit = (v_f32)SPLAT_S32((F32_BIAS + 1 - bias - mantissa) << F32_MANTISSA);

    return PICK(code < 1 << mantissa, TO(f32, code) * unit, normal);
}

/* The nearest code for a size, as if the exponent had no upper end. */
INLINE v_s32 encode_size(v_f32 size, int mantissa, int bias)
{
    int dropped = F32_MANTISSA - mantissa;
    v_u32 bits = (v_u32)size - ((uint32_t)(F32_BIAS - bias) << F32_MANTISSA);
    v_s32 normal = (v_s32)((bits + ((1U << (dropped - 1)) - 1) + (bits >> dropped & 1)) >> dropped);
    /* Beside this number, a float's last place is a subnormal's of the narrow type. */
    v_s32 rounder = SPLAT_S32((F32_BIAS + 1 - bias + dropped) << F32_MANTISSA);

    return PICK((v_s32)size < (F32_BIAS + 1 - bias) << F32_MANTISSA, (v_s32)(size + (v_f32)rounder) - rounder, normal);
}

INLINE v_f32 widen_f16(v_u16 codes)
{
#ifdef WIDEN_F16
    return (v_f32)WIDEN_F16(codes);
#else
    v_s32 code = widen_u16(codes), size = code & 0x7fff;

    return times_sign_of_f32(PICK(size < 0x7c00, decode_size(size, 10, 15), size << 13 | F32_INFINITY),
                             (v_f32)((v_u32)code << 16));
#endif
}

INLINE v_u16 narrow_to_f16(v_f32 x)
{
#ifdef NARROW_TO_F16
    return (v_u16)NARROW_TO_F16(x);
#else
    v_s32 code = encode_size(abs_f32(x), 10, 15);

    code = PICK(code < 0x7c00, code, 0x7c00 | (is_nan_f32(x) & 0x200));
    return narrow_to_16((v_u32)code | ((v_u32)x >> 16 & 0x8000));
#endif
}

enum { F8_SIGN = 0x80, F8_ALL_ONES = 0x7f };

INLINE v_f32 f32_of_f8(v_s32 code, int mantissa, int bias, hlo_specials specials)
{
    v_s32 size = code & F8_ALL_ONES, is_nan = code == F8_SIGN;
    v_f32 x = decode_size(size, mantissa, bias);

    if (specials == HLO_SPECIALS_IEEE) {
        int infinity = F8_ALL_ONES >> mantissa << mantissa;
        x = PICK(size == infinity, splat_f32(INFINITY), x);
        is_nan = size > infinity;
    } else if (specials == HLO_SPECIALS_NAN_ALL_ONES) {
        is_nan = size == F8_ALL_ONES;
    }
    return times_sign_of_f32(PICK(is_nan, splat_f32(NAN), x), (v_f32)((v_u32)code << 24));
}

INLINE v_u32 f8_of_f32(v_f32 x, int mantissa, int bias, hlo_specials specials)
{
    v_s32 size = encode_size(abs_f32(x), mantissa, bias), sign = (v_s32)((v_u32)x >> 24) & F8_SIGN;

    if (specials == HLO_SPECIALS_NAN_MINUS_ZERO)
        return (v_u32)PICK(size > F8_ALL_ONES, SPLAT_S32(F8_SIGN), size | (sign & (size != 0)));

    int first_special = specials == HLO_SPECIALS_IEEE ? F8_ALL_ONES >> mantissa << mantissa : F8_ALL_ONES;
    return (v_u32)(PICK(size < first_special, size, first_special | (is_nan_f32(x) & 1 << (mantissa - 1))) | sign);
}

#endif
