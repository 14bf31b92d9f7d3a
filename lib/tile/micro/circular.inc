/* Sines, tangents and their inverses. See floats.h. */

/* x = n pi/2 + r */
typedef struct {
    real sine, cosine; /* of r */
    uword n;
} F(angle);

/* Below this, n has so few bits that the reduction is exact. */
#define LARGEST_ANGLE BY_PRECISION(6400.0F, 0x1p21)

INLINE F(angle) F(reduce_angle)(real x)
{
    const scalar half_pi[] = {F(HALF_PI)};
    real shifted = F(madd)(x, ALL(0x1.45f306dc9c883p-1), ALL(ROUNDER)), n = shifted - ROUNDER;
    real coarse = F(madd)(n, ALL(-half_pi[1]), F(madd)(n, ALL(-half_pi[0]), x)), third = n * -half_pi[2];
    real fine = coarse + third, lost = F(madd)(n, ALL(-half_pi[3]), third - (fine - coarse));
    real r = fine + lost, r_low = fine - r + lost, square = r * r;
    real odd = SERIES(square, 4, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800,
                      -1. / 1307674368000, 1. / 355687428096000);
    real even = SERIES(square, 5, -1. / 2, 1. / 24, -1. / 720, 1. / 40320, -1. / 3628800, 1. / 479001600,
                       -1. / 87178291200, 1. / 20922789888000);

    return (F(angle)){r + F(madd)(r * square, odd, r_low), 1 + F(madd)(square, even, -r * r_low), (uword)shifted};
}

/* The sine of an angle, `quarters` of a turn further on. */
INLINE real F(sine_of)(F(angle) angle, unsigned quarters)
{
    uword n = angle.n + quarters;

    return F(times_sign_of)(PICK(-(n & 1), angle.cosine, angle.sine), (real)(n << (8 * sizeof(scalar) - 2)));
}

#if BY_PRECISION(0, 1)
typedef enum { SINE, COSINE, TANGENT } circular_function;
#endif

INLINE real F(circular_of_small)(circular_function function, real x)
{
    F(angle) angle = F(reduce_angle)(F(abs)(x));

    if (function == COSINE)
        return F(sine_of)(angle, 1);
    return F(times_sign_of)(function == SINE ? F(sine_of)(angle, 0) : F(sine_of)(angle, 0) / F(sine_of)(angle, 1), x);
}

/* Large angles are common in f32, as the phases of waves, so they go by vectors of doubles. */
static __attribute__((noinline, unused)) real F(circular_of_large)(circular_function function, real x)
{
#if BY_PRECISION(1, 0)
    v_hf32 halves[2];

    for (size_t i = 0; i < 2; i++)
        halves[i] = TO(hf32, circular_of_large_f64(function, f64_of_f32((v_hf32)half_of((v_bits)x, i))));
    return (real)load(halves);
#else
    static double (*const exact[])(double) = {[SINE] = hlo_sin, [COSINE] = hlo_cos, [TANGENT] = hlo_tan};

    return unless_slow_f64(circular_of_small_f64(function, x), (v_s64)(abs_f64(x) > LARGEST_ANGLE), exact[function], x);
#endif
}

INLINE real F(circular)(circular_function function, real x)
{
    real y = F(circular_of_small)(function, x);
    mask is_large = (mask)(F(abs)(x) > LARGEST_ANGLE);

    return ANY(is_large) ? PICK(is_large, F(circular_of_large)(function, x), y) : y;
}

SHARED real F(sin)(real x)
{
    return F(circular)(SINE, x);
}

SHARED real F(cos)(real x)
{
    return F(circular)(COSINE, x);
}

SHARED real F(tan)(real x)
{
    return F(circular)(TANGENT, x);
}

/* The angle is some eighths of a turn, plus or minus one of at most a sixteenth, whose tangent is t. */
SHARED real F(atan2)(real y, real x)
{
    const scalar half_pi[] = {F(HALF_PI)};
    mask is_steep = (mask)(F(abs)(y) > F(abs)(x)), is_left = (mask)(F(times_sign_of)(ALL(1), x) < 0);
    real small = PICK(is_steep, F(abs)(x), F(abs)(y)), large = PICK(is_steep, F(abs)(y), F(abs)(x));
    mask is_diagonal = (mask)(small > large * K(0.41421356237309503));
    real run = PICK(is_diagonal, large + small, PICK(large == 0, ALL(1), large));
    real t = PICK(is_diagonal, small - large, small) / run, eighths = PICK(is_diagonal, ALL(1), ALL(0));

    eighths = PICK(is_steep, 2 - eighths, eighths);
    eighths = PICK(is_left, 4 - eighths, eighths);
    t = F(times_sign_of)(t, (real)(is_steep ^ is_left));

    real small_terms = F(madd)(t * t * t, POLYNOMIAL(t * t, F(ATAN)), eighths * ((half_pi[1] + half_pi[2]) / 2));
    real angle = F(madd)(eighths, ALL(half_pi[0] / 2), t) + small_terms;
    /* The sum of the sides may overflow, and the product of a subnormal one is too coarse to compare. */
    mask is_slow = (mask)((large > BY_PRECISION(0x1p126F, 0x1p1022)) |
                          ((large < BY_PRECISION(0x1p-126F, 0x1p-1022)) & (small > 0)));
    return F(unless_slow_pair)(F(times_sign_of)(angle, y), is_slow, hlo_atan2, y, x);
}

INLINE real F(atan)(real x)
{
    return F(atan2)(x, ALL(1));
}

INLINE real F(asin)(real x)
{
    return F(atan2)(x, F(sqrt)((1 - x) * (1 + x)));
}

INLINE real F(acos)(real x)
{
    return F(atan2)(F(sqrt)((1 - x) * (1 + x)), x);
}

#undef LARGEST_ANGLE
