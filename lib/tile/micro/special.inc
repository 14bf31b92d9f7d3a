/* The error function, the gamma function, and their relatives. See floats.h. */

/* For a up to 0.9. */
INLINE real F(erf_near_zero)(real a)
{
    return F(madd)(a, POLYNOMIAL(a * a, F(ERF)), a);
}

/* For a that is not negative. The exponential would multiply the error of a^2, so that is kept too. */
SHARED real F(erfc_of_size)(real a)
{
    const scalar centre = BY_PRECISION(2, 4);
    real x = F(at_most)(ALL(BY_PRECISION(10.2, 27.3)), a), inverse = 1 / (x + centre);
    real square = x * x, high = F(upper_half)(x), lost = square - high * high - (x - high) * (x + high);

    return POLYNOMIAL((x - centre) * inverse, F(ERFC)) * inverse * F(exp_of_sum)(-square, &lost);
}

INLINE real F(erf)(real x)
{
    real a = F(abs)(x), rest;

    if (IS_DOUBLE)
        rest = F(erfc_of_size)(a);
    else /* A fit of log(erfc(0.9 + t)) for t up to 3.1, with the least worst error in erfc. */
        rest = F(exp)(POLYNOMIAL(F(at_most)(ALL(4), a) - K(0.9), -0x1.9816c2p+0, -0x1.3c5e7ep+1, -0x1.a8f85cp-1,
                                 -0x1.76eb7cp-5, 0x1.6a26a6p-7, -0x1.197fb6p-9, 0x1.2bc93ep-12, -0x1.388588p-16));
    return F(times_sign_of)(PICK(a < K(0.9), F(erf_near_zero)(a), 1 - rest), x);
}

INLINE real F(erfc)(real x)
{
    real a = F(abs)(x), y = PICK(a < K(0.5), 1 - F(erf_near_zero)(a), F(erfc_of_size)(a));

    return PICK(x < 0, 2 - y, y);
}

/* The fits give f32's digits. One step of Halley's method triples them. */
INLINE real F(erf_inv)(real x)
{
    real a = F(abs)(x), w = -F(log)((1 - a) * (1 + a)), y = POLYNOMIAL(w - K(2.5), ERF_INV_MIDDLE_f32);
    mask is_in_tail = (mask)(w > 5);

    if (ANY(is_in_tail))
        y = PICK(is_in_tail, POLYNOMIAL(F(sqrt)(w) - 3, ERF_INV_TAIL_f32), y);
    y *= a;
    if (IS_DOUBLE) {
        real excess = PICK(a < K(0.75), F(erf_near_zero)(y) - a, 1 - a - F(erfc_of_size)(y));
        real step = excess * K(0.88622692545275801) * F(exp)(y * y);
        y -= step / (1 + y * step);
    }
    return F(unless_slow)(F(times_sign_of)(y, x), (mask)(w > 16), hlo_erf_inv, x);
}

/* A large x takes Stirling's series. A smaller one is 2 + t and some whole steps, each of which is a factor of gamma.
 */
SHARED real F(lgamma_of_size)(real x)
{
    enum { LONGEST_WAY = 8 };
    real nearest = F(round_even)(x), t = x - nearest, factors = PICK(nearest == 0, x * (x + 1), ALL(1));
    mask is_large = (mask)(nearest > LONGEST_WAY);

    UNROLLED
    for (int step = 2; step < LONGEST_WAY; step++)
        factors = PICK(nearest > K(step), factors * (t + K(step)), factors);

    real log = F(log)(PICK(is_large | (mask)(nearest == 1), x, factors)), inverse = 1 / x;
    real series =
        SERIES(inverse * inverse, 3, 1. / 12, -1. / 360, 1. / 1260, -1. / 1680, 1. / 1188, -691. / 360360, 1. / 156);
    real large = F(madd)(x - K(0.5), log - 1, F(madd)(inverse, series, ALL(0.41893853320467274)));
    return PICK(is_large, large, F(madd)(t, POLYNOMIAL(t, F(LGAMMA)), PICK(nearest < 2, -log, log)));
}

/* gamma(x) gamma(-x) = -pi / (x sin(pi x)). The difference cancels near the zeros below -2, so its error is absolute
 * there. */
INLINE real F(lgamma)(real x)
{
    const scalar pi = K(3.14159265358979324);
    real a = F(abs)(x), y = F(lgamma_of_size)(a);

    if (!ANY(x < 0))
        return y;

    real sine = F(sin)(pi * F(abs)(a - F(round_even)(a)));
    y = PICK(x < 0, -F(log)(a * sine * (1 / pi)) - y, y);
    return F(unless_slow)(y, (mask)((x < 0) & ((a < K(0x1p-30)) | (a >= FIRST_WHOLE))), hlo_lgamma, x);
}

#if BY_PRECISION(0, 1)
/* digamma(x) = digamma(x + 1) - 1 / x leads to where a series serves. The fractions are added before dividing. Near a
 * zero, the error is absolute. */
SHARED v_f64 digamma_f64(v_f64 x)
{
    enum { STEPS = 10 };
    const double pi = 3.14159265358979324;
    v_f64 start = PICK(x < 0, 1 - x, x), above = ALL(1), below = start;

    UNROLLED
    for (int step = 1; step < STEPS; step++) {
        above = madd_f64(above, start + (double)step, below);
        below *= start + (double)step;
    }

    v_f64 end = start + (double)STEPS, inverse = 1 / end, square = inverse * inverse;
    v_f64 series = POLYNOMIAL(square, 1. / 12, -1. / 120, 1. / 252, -1. / 240, 1. / 132, -691. / 32760, 1. / 12);
    v_f64 y = log_f64(end) - (0.5 * inverse + square * series) - above / below, fraction = x - round_even_f64(x);

    if (ANY(x < 0))
        y = PICK(x < 0, y - pi / tan_f64(pi * fraction), y);
    return unless_slow_f64(y, (v_s64)((start > 0x1p60) | ((x <= 0) & (fraction == 0))), hlo_digamma, x);
}

SHARED v_f64 bessel_i1e_f64(v_f64 x)
{
    v_f64 a = abs_f64(x), small = at_most_f64(ALL(8), a),
          y = small * POLYNOMIAL(small * small, BESSEL_f64) * exp_f64(-small);

    if (ANY(a > 8))
        y = PICK(a > 8, POLYNOMIAL(16 / a - 1, BESSEL_TAIL_f64) / sqrt_f64(a), y);
    return times_sign_of_f64(y, x);
}

/* Where the sum below has all of a double's digits, or nearly. */
INLINE v_s64 suits_zeta(v_f64 s, v_f64 q)
{
    return (v_s64)((s > 1) & (s <= 16) & (q > 0x1p-30) & (q < 0x1p30));
}

/* The first terms one by one, and the rest by the formula of Euler and Maclaurin. */
static __attribute__((noinline, unused)) v_f64 zeta_by_series(v_f64 s, v_f64 q)
{
    enum { TERMS = 12 };
    /* Each Bernoulli number B(2 j), over (2 j)!. */
    static const double weights[] = {1. / 12,
                                     -1. / 720,
                                     1. / 30240,
                                     -1. / 1209600,
                                     1. / 47900160,
                                     -691. / 1307674368000,
                                     1. / 74724249600,
                                     -3617. / 10670622842880000.,
                                     43867. / 5109094217170944000.};
    v_f64 end = q + (double)TERMS, last = power_f64(end, -s), factor = s / end, tail = end / (s - 1) + 0.5;

    for (size_t j = 0; j < HLO_COUNT(weights); j++) {
        tail += weights[j] * factor;
        factor *= (s + (double)(2 * j + 1)) * (s + (double)(2 * j + 2)) / (end * end);
    }

    v_f64 sum = last * tail;
    for (int k = TERMS - 1; k >= 0; k--)
        sum += power_f64(q + (double)k, -s);
    return sum;
}

INLINE v_f64 zeta_f64(v_f64 s, v_f64 q)
{
    return unless_slow_pair_f64(zeta_by_series(s, q), ~suits_zeta(s, q), hlo_zeta, s, q);
}

/* (-1)^(n + 1) n! zeta(n + 1, x) */
SHARED v_f64 polygamma_f64(v_f64 n, v_f64 x)
{
    v_s64 is_fast = suits_zeta(n + 1, x) & (v_s64)(n == round_even_f64(n));
    v_f64 y = -zeta_by_series(n + 1, x);

    for (v_f64 factor = PICK(is_fast, n, ALL(0)); ANY(factor > 0); factor -= 1)
        y = PICK(factor > 0, -factor * y, y);
    return unless_slow_pair_f64(y, ~is_fast, hlo_polygamma, n, x);
}
#endif
