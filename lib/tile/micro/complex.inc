/* Complex numbers, whose real and imaginary parts lie in turn. Most functions work on each part in both lanes of a
 * number, and then take the real result from one and the imaginary one from the other. See floats.h. */

/* SHUFFLE counts lanes of 32 bits, and a part has PART_LANES of those. */
#define PART_LANES BY_PRECISION(1, 2)
#define PART_OF_SAME(part, i) ((i) - (i) / PART_LANES % 2 * PART_LANES + (part)*PART_LANES)
#define PARTS_TOGETHER(part, i) (((i) / PART_LANES * 2 + (part)) * PART_LANES % LANES + (i) % PART_LANES)
#define PARTS_IN_TURN(unused, i) \
    ((i) / PART_LANES % 2 * (LANES / 2) + (i) / (2 * PART_LANES) * PART_LANES + (i) % PART_LANES)
#define IS_IMAGINARY(unused, i) -((i) / PART_LANES % 2)

INLINE real F(re)(real z)
{
    return (real)SHUFFLE((v_bits)z, (v_bits)z, PART_OF_SAME, 0);
}

INLINE real F(im)(real z)
{
    return (real)SHUFFLE((v_bits)z, (v_bits)z, PART_OF_SAME, 1);
}

INLINE real F(swap_parts)(real z)
{
    return (real)SWAP_LANES((v_bits)z, PART_LANES);
}

INLINE real F(join_parts)(real re, real im)
{
    return PICK(((v_s32){EACH_LANE(IS_IMAGINARY, 0)}), im, re);
}

INLINE real F(complex)(half re, half im)
{
    v_bits parts = both_halves((v_hs32)re, (v_hs32)im);

    return (real)SHUFFLE(parts, parts, PARTS_IN_TURN, 0);
}

INLINE half F(part)(real z, int part)
{
    v_bits bits = (v_bits)z;

    return (half)half_of(part == 0 ? SHUFFLE(bits, bits, PARTS_TOGETHER, 0) : SHUFFLE(bits, bits, PARTS_TOGETHER, 1),
                         0);
}

INLINE real F(conj)(real z)
{
    return F(times_sign_of)(z, (real)(v_s32){EACH_LANE(IS_IMAGINARY, 0)});
}

INLINE real F(times_i)(real z)
{
    return F(swap_parts)(F(conj)(z));
}

INLINE real F(cmul)(real a, real b)
{
    return a * F(re)(b) + F(times_i)(a) * F(im)(b);
}

/* |z|^2, in both lanes. */
INLINE real F(norm)(real z)
{
    return z * z + F(swap_parts)(z * z);
}

/* Where squares and their products neither overflow nor lose digits. */
INLINE mask F(is_moderate)(real norm)
{
    return (mask)((norm > BY_PRECISION(0x1p-80F, 0x1p-600)) & (norm < BY_PRECISION(0x1p80F, 0x1p600)));
}

INLINE mask F(is_zero)(real z)
{
    return (mask)((z == 0) & (F(swap_parts)(z) == 0));
}

INLINE mask F(is_moderate_or_zero)(real z)
{
    return F(is_moderate)(F(norm)(z)) | F(is_zero)(z);
}

static __attribute__((noinline, unused)) real F(mend_numbers)(real y, mask is_fast, real a, real b,
                                                              hlo_complex (*unary)(hlo_complex),
                                                              hlo_complex (*binary)(hlo_complex, hlo_complex))
{
    for (int i = 0; i < REAL_LANES; i += 2) {
        if (is_fast[i] && is_fast[i + 1])
            continue;

        hlo_complex first = {(double)a[i], (double)a[i + 1]}, second = {(double)b[i], (double)b[i + 1]};
        hlo_complex exact = unary ? unary(first) : binary(first, second);
        y[i] = (scalar)exact.re;
        y[i + 1] = (scalar)exact.im;
    }
    return y;
}

/* Gives y, but function(z) for each number of which a lane is not fast. */
INLINE real F(where_fast)(real y, mask is_fast, hlo_complex (*function)(hlo_complex), real z)
{
    return ANY(~is_fast) ? F(mend_numbers)(y, is_fast, z, z, function, NULL) : y;
}

/* A part of the product may overflow though the whole does not. */
INLINE real F(careful_cmul)(real a, real b)
{
    real y = F(cmul)(a, b);
    mask is_fast = (mask)(F(abs)(y) < K(INFINITY));

    return ANY(~is_fast) ? F(mend_numbers)(y, is_fast, a, b, NULL, hlo_cmul) : y;
}

INLINE real F(csquare)(real z)
{
    real x = F(re)(z), y = F(im)(z);

    return F(where_fast)(F(join_parts)((x - y) * (x + y), 2 * x * y), (mask)(F(abs)(z) < HUGE_ARGUMENT), hlo_csquare,
                         z);
}

SHARED real F(cdiv)(real a, real b)
{
    real y = F(cmul)(a, F(conj)(b)) / F(norm)(b);
    mask is_fast = F(is_moderate)(F(norm)(b)) & F(is_moderate_or_zero)(a);

    return ANY(~is_fast) ? F(mend_numbers)(y, is_fast, a, b, NULL, hlo_cdiv) : y;
}

INLINE real F(cabs)(real z)
{
    mask is_fast = F(is_moderate_or_zero)(z);

    return F(unless_slow_pair)(F(sqrt)(F(norm)(z)), ~is_fast, hlo_hypot, z, F(swap_parts)(z));
}

/* The larger part is sqrt((|z| + |x|) / 2), in which nothing cancels. Twice the product of the parts is y. */
static __attribute__((noinline, unused)) real F(csqrt)(real z)
{
    real x = F(re)(z), y = F(im)(z), large = F(sqrt)(K(0.5) * (F(sqrt)(F(norm)(z)) + F(abs)(x)));
    real small = F(abs)(y) / (2 * large);
    real root = F(join_parts)(PICK(x < 0, small, large), F(times_sign_of)(PICK(x < 0, large, small), y));

    return F(where_fast)(root, F(is_moderate)(F(norm)(z)), hlo_csqrt, z);
}

/* (cos y, sin y), for y that is not large. */
SHARED real F(on_unit_circle)(real y)
{
    F(angle) angle = F(reduce_angle)(F(abs)(y));

    return F(join_parts)(F(sine_of)(angle, 1), F(times_sign_of)(F(sine_of)(angle, 0), y));
}

/* (cosh x, sinh x), for x that is not large. */
SHARED real F(on_unit_hyperbola)(real x)
{
    real t = F(expm1)(F(abs)(x)), sinh = K(0.5) * (t + t / (t + 1));

    return F(join_parts)(sinh + 1 / (t + 1), F(times_sign_of)(sinh, x));
}

/* Whether the functions above take a number's parts, and the square of an exponential stays finite. */
INLINE mask F(are_small)(real exponent, real angle)
{
    return (mask)((F(abs)(exponent) < BY_PRECISION(40.0F, 350.0)) & (F(abs)(angle) < BY_PRECISION(6400.0F, 0x1p21)));
}

static __attribute__((noinline, unused)) real F(cexp)(real z)
{
    real x = F(re)(z), y = F(im)(z);

    return F(where_fast)(F(exp)(x) * F(on_unit_circle)(y), F(are_small)(K(0.5) * x, y), hlo_cexp, z);
}

/* Near the unit circle, the distance from it is worked out first. */
static __attribute__((noinline, unused)) real F(clog)(real z)
{
    real x = F(re)(z), y = F(im)(z), norm = F(norm)(z);
    real large = F(at_least)(F(abs)(x), F(abs)(y)), small = F(at_most)(F(abs)(x), F(abs)(y));
    real log = PICK(norm > K(0.5), F(log1p)(F(madd)(small, small, (large - 1) * (large + 1))), F(log)(norm));

    return F(where_fast)(F(join_parts)(K(0.5) * log, F(atan2)(y, x)), F(is_moderate)(norm), hlo_clog, z);
}

static __attribute__((noinline, unused)) real F(csin)(real z)
{
    real x = F(re)(z), y = F(im)(z);

    return F(where_fast)(F(swap_parts)(F(on_unit_circle)(x)) * F(on_unit_hyperbola)(y), F(are_small)(y, x), hlo_csin,
                         z);
}

static __attribute__((noinline, unused)) real F(ccos)(real z)
{
    real x = F(re)(z), y = F(im)(z);

    return F(where_fast)(F(conj)(F(on_unit_circle)(x) * F(on_unit_hyperbola)(y)), F(are_small)(y, x), hlo_ccos, z);
}

/* (sinh x cosh x, sin y cos y) / (sinh^2 x + cos^2 y) */
static __attribute__((noinline, unused)) real F(ctanh)(real z)
{
    real x = F(re)(z), y = F(im)(z), hyperbola = F(on_unit_hyperbola)(x), circle = F(on_unit_circle)(y);
    real above = F(join_parts)(hyperbola * F(swap_parts)(hyperbola), circle * F(swap_parts)(circle));

    return F(where_fast)(above / F(norm)(F(join_parts)(circle, hyperbola)), F(are_small)(x, y), hlo_ctanh, z);
}

/* tan z = -i tanh(i z) */
INLINE real F(ctan)(real z)
{
    return -F(times_i)(F(ctanh)(F(times_i)(z)));
}

INLINE real F(crsqrt)(real z)
{
    return F(where_fast)(F(conj)(F(csqrt)(z)) / F(sqrt)(F(norm)(z)), F(is_moderate)(F(norm)(z)), hlo_crsqrt, z);
}

INLINE real F(csign)(real z)
{
    return F(where_fast)(z / F(sqrt)(F(norm)(z)), F(is_moderate)(F(norm)(z)), hlo_csign, z);
}

/* The exponential multiplies the logarithm's error by its argument. A whole power is a product, and may be exact. */
INLINE real F(cpow)(real a, real b)
{
    real z = F(cmul)(b, F(clog)(a)), y = F(cexp)(z);
    mask is_whole = (mask)((F(im)(b) == 0) & (F(re)(b) == F(round_even)(F(re)(b))));
    mask is_fast = F(is_moderate)(F(norm)(a)) & (mask)(F(abs)(z) < 8) & ~is_whole;

    return ANY(~is_fast) ? F(mend_numbers)(y, is_fast, a, b, NULL, hlo_cpow) : y;
}

INLINE real F(csinh)(real z)
{
    return F(swap_parts)(F(csin)(F(swap_parts)(z)));
}

/* cosh z = cos(-i z) */
INLINE real F(ccosh)(real z)
{
    return F(ccos)(-F(times_i)(z));
}

/* The real part is expm1(x) cos y - (1 - cos y). The bracket is worked out so that it keeps its digits for a small y.
 */
INLINE real F(cexpm1)(real z)
{
    real x = F(re)(z), y = F(im)(z), circle = F(on_unit_circle)(y), cos = F(re)(circle), sin = F(im)(circle);
    real versine = PICK(cos > 0, sin * sin / (1 + cos), 1 - cos);

    return F(where_fast)(F(join_parts)(F(expm1)(x) * cos - versine, F(exp)(x) * sin), F(are_small)(K(0.5) * x, y),
                         hlo_cexpm1, z);
}

/* exp(z / 2) / (2 cosh(z / 2)), in which nothing cancels near a pole. */
INLINE real F(clogistic)(real z)
{
    real halved = K(0.5) * z;

    return F(where_fast)(F(cdiv)(F(cexp)(halved), 2 * F(ccosh)(halved)), F(are_small)(F(re)(z), F(im)(z)),
                         hlo_clogistic, z);
}

/* |1 + z|^2 = 1 + x (2 + x) + y^2 */
INLINE real F(clog1p)(real z)
{
    real x = F(re)(z), y = F(im)(z), norm = F(norm)(F(join_parts)(1 + x, y));
    real log = PICK(norm > K(0.5), F(log1p)(F(madd)(y, y, x * (2 + x))), F(log)(norm));

    return F(where_fast)(F(join_parts)(K(0.5) * log, F(atan2)(y, 1 + x)), F(is_moderate)(norm), hlo_clog1p, z);
}

INLINE real F(ccbrt)(real z)
{
    real angle = F(atan2)(F(im)(z), F(re)(z));

    return F(where_fast)(F(cbrt)(F(sqrt)(F(norm)(z))) * F(on_unit_circle)(angle / 3), F(is_moderate)(F(norm)(z)),
                         hlo_ccbrt, z);
}

/* The inverse functions have the forms that math/complex_inverse.c explains. This gives (leg, height). */
static __attribute__((noinline, unused)) real F(split_arcsine)(real z)
{
    real x = F(re)(z), y = F(im)(z);
    real a = F(csqrt)(F(join_parts)(1 - x, -y)), b = F(csqrt)(F(join_parts)(1 + x, y));
    real height = F(abs)(F(asinh)(F(cmul)(F(conj)(a), b)));

    return F(join_parts)(F(cmul)(a, b), F(times_sign_of)(height, y));
}

static __attribute__((noinline, unused)) real F(casin)(real z)
{
    real parts = F(split_arcsine)(z);

    return F(where_fast)(F(join_parts)(F(atan2)(F(re)(z), F(re)(parts)), parts), F(is_moderate_or_zero)(z), hlo_casin,
                         z);
}

static __attribute__((noinline, unused)) real F(cacos)(real z)
{
    real parts = F(split_arcsine)(z);

    return F(where_fast)(F(join_parts)(F(atan2)(F(re)(parts), F(re)(z)), -parts), F(is_moderate_or_zero)(z), hlo_cacos,
                         z);
}

INLINE real F(casinh)(real z)
{
    return F(swap_parts)(F(casin)(F(swap_parts)(z)));
}

INLINE real F(cacosh)(real z)
{
    real size = F(abs)(F(swap_parts)(F(cacos)(z)));

    return F(join_parts)(size, F(times_sign_of)(size, z));
}

static __attribute__((noinline, unused)) real F(catanh)(real z)
{
    real x = F(abs)(F(re)(z)), y = F(im)(z), norm = F(norm)(F(join_parts)(1 - x, y));
    real log = F(times_sign_of)(F(log1p)(4 * x / norm), z), angle = F(atan2)(2 * y, (1 - x) * (1 + x) - y * y);

    return F(where_fast)(F(join_parts)(K(0.25) * log, K(0.5) * angle), F(is_moderate)(norm), hlo_catanh, z);
}

INLINE real F(catan)(real z)
{
    return F(swap_parts)(F(catanh)(F(swap_parts)(z)));
}

#undef PART_LANES
#undef PART_OF_SAME
#undef PARTS_TOGETHER
#undef PARTS_IN_TURN
#undef IS_IMAGINARY
