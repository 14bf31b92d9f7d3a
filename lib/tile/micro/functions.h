/* Elementary functions on f32 vectors. docs/performance.md gives their errors. The polynomials are Taylor series,
 * unless a comment says otherwise. */
#ifndef HLO_TILE_MICRO_FUNCTIONS_H
#define HLO_TILE_MICRO_FUNCTIONS_H

#include "tile/micro/basic.h"

/* c[0] + c[1] x + c[2] x^2 + ..., as two chains in x^2, each half as long as one would be. */
INLINE v_f32 polynomial(v_f32 x, const float *c, size_t count)
{
    v_f32 square = x * x, chains[2];

    UNROLLED
    for (size_t i = count; i > 0; i--)
        chains[(i - 1) % 2] =
            i + 2 > count ? SPLAT_F32(c[i - 1]) : madd(chains[(i - 1) % 2], square, SPLAT_F32(c[i - 1]));
    return madd(chains[1], x, chains[0]);
}

#define POLYNOMIAL(x, ...) polynomial(x, (const float[]){__VA_ARGS__}, HLO_COUNT_OF(float, __VA_ARGS__))

/* Added to a small number, this rounds it to an integer, which is left in the low bits. */
#define ROUNDER 0x1.8p23F

/* The high part has few bits, so that its product with an exponent is exact. */
#define LN2_HIGH 0x1.62ep-1F
#define LN2_LOW 0x1.0bfbe8p-15F

/* exp(x) = 2^n exp(r), for x = n ln 2 + r. */
INLINE v_f32 exp_f32(v_f32 x)
{
    x = (v_f32)GREATER_OR_SECOND(SPLAT_F32(-104.0F), (v_f32)LESS_OR_SECOND(SPLAT_F32(89.0F), x));

    v_f32 shifted = madd(x, SPLAT_F32(0x1.715476p0F), SPLAT_F32(ROUNDER)), n = shifted - ROUNDER;
    v_f32 r = madd(n, SPLAT_F32(-LN2_LOW), madd(n, SPLAT_F32(-LN2_HIGH), x));
    v_f32 y = 1.0F + madd(r * r, POLYNOMIAL(r, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040), r);

    /* In two halves, each a normal number even where the result is not. Twice the bias is added first. */
    v_u32 biased = (v_u32)shifted - ((v_u32)SPLAT_F32(ROUNDER) - 2 * 127), half = biased >> 1;
    return y * (v_f32)(half << 23) * (v_f32)((biased - half) << 23);
}

/* log(x) = n ln 2 + 2 atanh(s), for x = 2^n (1 + f) and s = f / (2 + f). */
INLINE v_f32 log_f32(v_f32 x)
{
    enum { SQRT_HALF_BITS = 0x3f3504f3 };
    v_s32 is_subnormal = x < 0x1p-126F;
    v_u32 bits = (v_u32)choose_f32(is_subnormal, x * 0x1p24F, x) - SQRT_HALF_BITS;
    v_f32 n = __builtin_convertvector(((v_s32)bits >> 23) - (is_subnormal & 24), v_f32);
    v_f32 f = (v_f32)((bits & 0x7fffff) + SQRT_HALF_BITS) - 1.0F, s = f / (2.0F + f), half_square = 0.5F * f * f;
    v_f32 tail = s * s * POLYNOMIAL(s * s, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9);
    v_f32 y = madd(n, SPLAT_F32(LN2_HIGH), f - (half_square - madd(s, half_square + tail, n * LN2_LOW)));

    y = choose_f32(x < INFINITY, y, x);
    return choose_f32(x <= 0, choose_f32(x == 0, SPLAT_F32(-INFINITY), SPLAT_F32(NAN)), y);
}

INLINE v_f32 logistic_f32(v_f32 x)
{
    v_f32 small = exp_f32(-abs_f32(x));

    return choose_f32(x >= 0, SPLAT_F32(1.0F), small) / (1.0F + small);
}

INLINE v_f32 tanh_f32(v_f32 x)
{
    v_f32 a = (v_f32)LESS_OR_SECOND(SPLAT_F32(10.0F), abs_f32(x)), square = a * a;
    v_f32 series = POLYNOMIAL(square, -1.0F / 3, 2.0F / 15, -17.0F / 315, 62.0F / 2835, -0.00886323553F,
                              0.003592128037F, -0.001455834387F, 0.0005900274409F);
    v_f32 near_zero = madd(a * square, series, a), far = 1.0F - 2.0F / (exp_f32(a + a) + 1.0F);

    return with_sign_of(choose_f32(a < 0.55F, near_zero, far), x);
}

#define TWO_OVER_SQRT_PI 1.12837916709551257

INLINE v_f32 erf_f32(v_f32 x)
{
#define TERM(denominator) (float)(TWO_OVER_SQRT_PI / (denominator))
    v_f32 a = (v_f32)LESS_OR_SECOND(SPLAT_F32(4.0F), abs_f32(x));
    v_f32 series = POLYNOMIAL(a * a, (float)(TWO_OVER_SQRT_PI - 1), TERM(-3), TERM(10), TERM(-42), TERM(216),
                              TERM(-1320), TERM(9360), TERM(-75600), TERM(685440), TERM(-6894720));
    /* A fit of log(erfc(0.9 + t)) for t up to 3.1, with the least worst error in erfc. */
    v_f32 log_tail = POLYNOMIAL(a - 0.9F, -0x1.9816c2p+0F, -0x1.3c5e7ep+1F, -0x1.a8f85cp-1F, -0x1.76eb7cp-5F,
                                0x1.6a26a6p-7F, -0x1.197fb6p-9F, 0x1.2bc93ep-12F, -0x1.388588p-16F);

    return with_sign_of(choose_f32(a < 0.9F, madd(a, series, a), 1.0F - exp_f32(log_tail)), x);
#undef TERM
}

static __attribute__((noinline)) void sin_or_cos_of_large(float *y, const float *x, float limit, int is_cosine)
{
    for (int i = 0; i < LANES; i++)
        if (!(fabsf(x[i]) < limit))
            y[i] = (float)(is_cosine ? hlo_cos(x[i]) : hlo_sin(x[i]));
}

/* x = n pi/2 + r. Three parts of pi/2 have 12 bits each, so their products with n are exact up to the limit; lanes
 * beyond it take the reference's way. */
INLINE v_f32 sin_or_cos_f32(v_f32 x, int is_cosine)
{
    const float limit = 6400.0F;
    v_f32 a = abs_f32(x), shifted = madd(a, SPLAT_F32(0x1.45f306p-1F), SPLAT_F32(ROUNDER)), n = shifted - ROUNDER;
    v_f32 coarse = madd(n, SPLAT_F32(-0x1.fb4p-12F), madd(n, SPLAT_F32(-0x1.92p0F), a));
    v_f32 third = n * -0x1.444p-24F, r = coarse + third;
    v_f32 r_low = madd(n, SPLAT_F32(-0x1.68c234p-39F), third - (r - coarse)), square = r * r;
    v_f32 sine = r + madd(r * square, POLYNOMIAL(square, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880), r_low);
    v_f32 cosine =
        1.0F +
        madd(square, POLYNOMIAL(square, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800), -r * r_low);

    v_u32 quadrant = (v_u32)shifted + (uint32_t)is_cosine;
    v_u32 sign = ((quadrant << 30) ^ (is_cosine ? (v_u32){0} : (v_u32)x)) & 0x80000000U;
    v_f32 y = (v_f32)((v_u32)choose_f32((quadrant & 1) != 0, cosine, sine) ^ sign);

    if (any_lane(~(a < limit))) {
        float results[LANES], arguments[LANES];
        store(results, (v_bits)y);
        store(arguments, (v_bits)x);
        sin_or_cos_of_large(results, arguments, limit, is_cosine);
        y = (v_f32)load(results);
    }
    return y;
}

#endif
