/* Exponentials, logarithms, and what is made of them. The polynomials are Taylor series. See floats.h. */

/* The high part has few bits, so that its product with an exponent is exact. */
#define LN2_HIGH BY_PRECISION(0x1.62ep-1F, 0x1.62e42fefp-1)
#define LN2_LOW BY_PRECISION(0x1.0bfbe8p-15F, 0x1.473de6af278edp-34)
/* Above the first, exp overflows. Below the second, it gives zero. */
#define EXP_MOST BY_PRECISION(89.0F, 710.0)
#define EXP_LEAST BY_PRECISION(-104.0F, -746.0)

/* Splits x + x_low into n ln 2 + r. Gives exp(r) - 1, and n in two's complement. x_low may be NULL. */
INLINE real F(exp_parts)(real x, const real *x_low, uword *n)
{
    real shifted = F(madd)(x, ALL(0x1.71547652b82fep0), ALL(ROUNDER)), whole = shifted - ROUNDER;
    real coarse = F(madd)(whole, ALL(-LN2_HIGH), x);
    real r = x_low ? coarse + F(madd)(whole, ALL(-LN2_LOW), *x_low) : F(madd)(whole, ALL(-LN2_LOW), coarse);

    *n = (uword)shifted - (uword)ALL(ROUNDER);
    return F(madd)(r * r,
                   SERIES(r, 6, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880,
                          1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800),
                   r);
}

INLINE real F(exp_of_sum)(real x, const real *x_low)
{
    uword n;
    real y = 1 + F(exp_parts)(F(at_least)(ALL(EXP_LEAST), F(at_most)(ALL(EXP_MOST), x)), x_low, &n);
    /* 2^n comes as two factors, each a normal number even where the result is not. */
    uword biased = n + 2 * BIAS, first = biased >> 1;

    return y * (real)(first << MANTISSA_BITS) * (real)((biased - first) << MANTISSA_BITS);
}

SHARED real F(exp)(real x)
{
    return F(exp_of_sum)(x, NULL);
}

/* 2^n (exp(r) - 1) + 2^n - 1. That is halved at first, since 2^n may overflow where the result does not. */
SHARED real F(expm1)(real x)
{
    uword n;
    real part = F(exp_parts)(F(at_least)(ALL(-40), F(at_most)(ALL(EXP_MOST), x)), NULL, &n);
    real halved = (real)((n + (BIAS - 1)) << MANTISSA_BITS);

    return PICK(F(abs)(x) < K(0x1p-60), x, 2 * F(madd)(halved, part, halved - K(0.5)));
}

/* Splits a positive x into 2^n (1 + f), with 1 + f between the square roots of 1/2 and 2. Gives f. */
INLINE real F(log_parts)(real x, real *n)
{
    const uword root_of_half = (uword)ALL(0x1.6a09e667f3bcdp-1);
    mask is_subnormal = (mask)(x < BY_PRECISION(0x1p-126F, 0x1p-1022));
    uword bits = (uword)PICK(is_subnormal, x * FIRST_WHOLE, x) + ((uword)ALL(1) - root_of_half);

    *n = (real)(bits >> MANTISSA_BITS | (uword)ALL(FIRST_WHOLE)) -
         PICK(is_subnormal, ALL(FIRST_WHOLE + BIAS + MANTISSA_BITS), ALL(FIRST_WHOLE + BIAS));
    return (real)((bits & FRACTION_BITS) + root_of_half) - 1;
}

/* log(1 + f) = 2 atanh(s) = 2 s + s times this, for s = f / (2 + f). */
INLINE real F(log_tail)(real s)
{
    return s * s *
           SERIES(s * s, 4, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21,
                  2. / 23);
}

/* y is the logarithm where x is positive and finite. */
INLINE real F(finish_log)(real x, real y)
{
    return PICK(x <= 0, PICK(x == 0, ALL(-INFINITY), ALL(NAN)), PICK(x < K(INFINITY), y, x));
}

/* log(x) + small, where that may be NULL. */
INLINE real F(log_plus)(real x, const real *small)
{
    real n, f = F(log_parts)(x, &n), s = f / (2 + f), half_square = K(0.5) * f * f;
    real low = small ? F(madd)(n, ALL(LN2_LOW), *small) : n * LN2_LOW;

    return F(finish_log)(x,
                         F(madd)(n, ALL(LN2_HIGH), f - (half_square - F(madd)(s, half_square + F(log_tail)(s), low))));
}

SHARED real F(log)(real x)
{
    return F(log_plus)(x, NULL);
}

SHARED real F(log1p)(real x)
{
    real sum = 1 + x, lost = (x - (sum - 1)) / sum;

    return PICK(x == 0, x, F(log_plus)(sum, &lost));
}

INLINE real F(logistic)(real x)
{
    real small = F(exp)(-F(abs)(x));

    return PICK(x >= 0, ALL(1), small) / (1 + small);
}

INLINE real F(sinh)(real x)
{
    real a = F(abs)(x), t = F(expm1)(a);

    return F(unless_slow)(F(times_sign_of)(K(0.5) * (t + t / (t + 1)), x), (mask)(a > EXP_MOST - 1), hlo_sinh, x);
}

INLINE real F(cosh)(real x)
{
    real a = F(abs)(x), large = F(exp)(a);

    return F(unless_slow)(F(madd)(large, ALL(0.5), K(0.5) / large), (mask)(a > EXP_MOST - 1), hlo_cosh, x);
}

/* 1 - 2 / (exp(2 x) + 1) cancels near zero. There, f32 takes a short series, and f64 the same by way of expm1. */
INLINE real F(tanh)(real x)
{
    real a = F(at_most)(ALL(20), F(abs)(x));
    mask is_near_zero = (mask)(a < K(0.55));

    if (IS_DOUBLE) {
        real t = F(expm1)(a + a), ratio = PICK(is_near_zero, t, ALL(2)) / (t + 2);
        return F(times_sign_of)(PICK(is_near_zero, ratio, 1 - ratio), x);
    }

    real series = POLYNOMIAL(a * a, -1. / 3, 2. / 15, -17. / 315, 62. / 2835, -1382. / 155925, 21844. / 6081075,
                             -929569. / 638512875, 6404582. / 10854718875);
    uword n;
    real part = F(exp_parts)(a + a, NULL, &n), power = (real)((n + BIAS) << MANTISSA_BITS);
    return F(times_sign_of)(PICK(is_near_zero, F(madd)(a * a * a, series, a), 1 - 2 / F(madd)(power, part, power + 1)),
                            x);
}

SHARED real F(asinh)(real x)
{
    real a = F(abs)(x), y = F(log1p)(a + a * a / (1 + F(sqrt)(F(madd)(a, a, ALL(1)))));

    return F(unless_slow)(F(times_sign_of)(y, x), (mask)(a > HUGE_ARGUMENT), hlo_asinh, x);
}

INLINE real F(acosh)(real x)
{
    real t = x - 1, y = F(log1p)(t + F(sqrt)(F(madd)(t, t, t + t)));

    return F(unless_slow)(PICK(x < 1, ALL(NAN), y), (mask)(x > HUGE_ARGUMENT), hlo_acosh, x);
}

INLINE real F(atanh)(real x)
{
    real a = F(abs)(x);

    return F(times_sign_of)(K(0.5) * F(log1p)((a + a) / (1 - a)), x);
}

/* x = 8^q z for a z near 1. Its root is guessed to three digits, and each of Newton's steps doubles those. */
SHARED real F(cbrt)(real x)
{
    real a = F(abs)(x), n, f = F(log_parts)(a, &n);
    real shifted = F(madd)(n, ALL(1. / 3), ALL(ROUNDER)), left_over = n - 3 * (shifted - ROUNDER);
    real z = (1 + f) * POLYNOMIAL(left_over, 1, 0.75, 0.25);
    real root = POLYNOMIAL(f, 1, 1. / 3, -1. / 9, 5. / 81) * POLYNOMIAL(left_over, 1, 0.233110, 0.026811);

    UNROLLED
    for (int step = 0; step < BY_PRECISION(2, 3); step++)
        root = F(madd)(z / (root * root) - root, ALL(1. / 3), root);
    root = (real)((uword)root + ((uword)shifted << MANTISSA_BITS));
    return PICK((a > 0) & (a < K(INFINITY)), F(times_sign_of)(root, x), x);
}

/* `size` is |x|^y, but for the cases that C defines apart. */
INLINE real F(finish_power)(real x, real y, real size)
{
    mask is_whole = (mask)(F(round_even)(y) == y), is_odd = is_whole & (mask)(F(round_even)(K(0.5) * y) != K(0.5) * y);
    real result = PICK(is_odd, F(times_sign_of)(size, x), size);

    result = PICK(~is_whole & (mask)((x < 0) & (x > K(-INFINITY))), ALL(NAN), result);
    return PICK((y == 0) | (x == 1) | ((x == -1) & (F(abs)(y) == K(INFINITY))), ALL(1), result);
}

#if BY_PRECISION(0, 1)
/* exp(y log |x|). The exponent multiplies the logarithm's error, so that is kept as the sum of two doubles. */
INLINE v_f64 power_f64(v_f64 x, v_f64 y)
{
    v_f64 a = abs_f64(x), n, f = log_parts_f64(a, &n);
    v_f64 divisor = 2 + f, s = f / divisor, back = s * divisor;
    v_f64 s_low = (f - back - error_of_product_f64(s, divisor, back) - s * (2 - divisor + f)) / divisor;
    v_f64 tail = s * log_tail_f64(s), coarse = n * LN2_HIGH + 2 * s;
    v_f64 fine = n * LN2_HIGH - coarse + 2 * s + (n * LN2_LOW + 2 * s_low * (1 + s * s)) + tail;
    v_f64 log = coarse + fine, log_low = coarse - log + fine;
    v_f64 z = y * finish_log_f64(a, log), z_low = error_of_product_f64(y, log, z) + y * log_low;

    z_low = PICK(abs_f64(z) < -EXP_LEAST, z_low, ALL(0));
    /* The tail is a single double, whose error tells if the exponent is large. */
    return unless_slow_pair_f64(finish_power_f64(x, y, exp_of_sum_f64(z, &z_low)), (v_s64)(abs_f64(y * tail) > 0.25),
                                hlo_pow, x, y);
}
#endif

#undef LN2_HIGH
#undef LN2_LOW
#undef EXP_MOST
#undef EXP_LEAST
