/* The exact operations on vectors that C has no operator for. Each gives what the reference does. */
#ifndef HLO_TILE_MICRO_BASIC_H
#define HLO_TILE_MICRO_BASIC_H

#include "tile/micro/vector.h"

#define QUIET_NAN_32 0x7fc00000

INLINE v_s32 is_nan_f32(v_f32 x)
{
    return x != x; /* NOLINT(misc-redundant-expression) */
}

INLINE v_f32 abs_f32(v_f32 x)
{
    return (v_f32)((v_s32)x & INT32_MAX);
}

/* `magnitude`, which is not negative, with the sign of x. */
INLINE v_f32 with_sign_of(v_f32 magnitude, v_f32 x)
{
    return (v_f32)((v_s32)magnitude | ((v_s32)x & INT32_MIN));
}

/* Taken both ways round, the plain choice differs only between two zeros and with a NaN. Two zeros' bits merge to the
 * right one. */
INLINE v_f32 max_f32(v_f32 a, v_f32 b)
{
    v_f32 one = (v_f32)GREATER_OR_SECOND(a, b), other = (v_f32)GREATER_OR_SECOND(b, a);

    return (v_f32)(((v_s32)one & (v_s32)other) | ((one != other) & QUIET_NAN_32));
}

INLINE v_f32 min_f32(v_f32 a, v_f32 b)
{
    /* A NaN's bits stay a NaN's whatever is added to them. */
    return (v_f32)((v_s32)LESS_OR_SECOND(a, b) | (v_s32)LESS_OR_SECOND(b, a));
}

INLINE v_f64 max_f64(v_f64 a, v_f64 b)
{
    v_s32 keep_a = (v_s32)((a > b) | (a != a)); /* NOLINT(misc-redundant-expression) */

    return (v_f64)choose((v_s32)(a == b), (v_s32)a & (v_s32)b, choose(keep_a, (v_s32)a, (v_s32)b));
}

INLINE v_f32 sqrt_f32(v_f32 x)
{
#ifdef SQRT_F32
    return (v_f32)SQRT_F32(x);
#else
    UNROLLED
    for (int i = 0; i < LANES; i++)
        x[i] = sqrtf(x[i]);
    return x;
#endif
}

/* Adding 2^23 leaves no room for a fraction. From there on, all floats are integers. */
INLINE v_f32 round_even_f32(v_f32 x)
{
    v_f32 magnitude = abs_f32(x);

    return choose_f32(magnitude < 0x1p23F, with_sign_of(magnitude + 0x1p23F - 0x1p23F, x), x);
}

INLINE v_f32 floor_f32(v_f32 x)
{
    v_f32 nearest = round_even_f32(x);

    return choose_f32(nearest > x, nearest - 1.0F, nearest);
}

INLINE v_s32 saturate_to_s32(v_f32 x)
{
    v_s32 fits = abs_f32(x) < 0x1p31F;
    v_s32 truncated = __builtin_convertvector((v_f32)((v_s32)x & fits), v_s32);

    return truncated | ((x >= 0x1p31F) & INT32_MAX) | ((x <= -0x1p31F) & INT32_MIN);
}

INLINE v_u32 bf16_of_f32(v_f32 x)
{
    v_u32 bits = (v_u32)x, rounded = bits + 0x7fff + (bits >> 16 & 1);

    return (v_u32)choose(is_nan_f32(x), (v_s32)bits | QUIET_NAN_32, (v_s32)rounded) >> 16;
}

INLINE v_f32 f32_of_f16(v_s32 code)
{
    v_s32 magnitude = code & 0x7fff;
    v_s32 normal = (magnitude << 13) + ((127 - 15) << 23), special = magnitude << 13 | 0x7f800000;
    v_s32 subnormal = (v_s32)(__builtin_convertvector(magnitude, v_f32) * 0x1p-24F);

    return with_sign_of((v_f32)choose(magnitude < 0x400, subnormal, choose(magnitude < 0x7c00, normal, special)),
                        (v_f32)((v_u32)code << 16));
}

INLINE v_u32 f16_of_f32(v_f32 x)
{
    v_f32 magnitude = abs_f32(x);
    v_u32 bits = (v_u32)magnitude;
    v_s32 normal = (v_s32)((bits - ((127 - 15) << 23) + 0xfff + (bits >> 13 & 1)) >> 13);
    /* Beside one half, a float's last place is an f16 subnormal's. */
    v_s32 subnormal = (v_s32)(magnitude + 0.5F) & 0x7ff;
    v_s32 special = 0x7c00 | (is_nan_f32(x) & 0x200);
    v_s32 code = choose(magnitude < 0x1p-14F, subnormal, choose(magnitude < 65520.0F, normal, special));

    return (v_u32)code | ((v_u32)x >> 16 & 0x8000);
}

#endif
