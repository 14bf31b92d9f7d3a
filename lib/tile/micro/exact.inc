/* The exact operations that C has no operator for. Each gives what the reference does. See floats.h. */

INLINE real F(splat)(scalar x)
{
    return BY_PRECISION(SPLAT_F32, SPLAT_F64)(x);
}

INLINE real F(madd)(real a, real b, real c)
{
    return (real)BY_PRECISION(MADD_F32, MADD_F64)(a, b, c);
}

/* These two give `x` if it is a NaN. */
INLINE real F(at_least)(real bound, real x)
{
    return (real)BY_PRECISION(GREATER_F32, GREATER_F64)(bound, x);
}

INLINE real F(at_most)(real bound, real x)
{
    return (real)BY_PRECISION(LESSER_F32, LESSER_F64)(bound, x);
}

INLINE mask F(is_nan)(real x)
{
    return (mask)(x != x); /* NOLINT(misc-redundant-expression) */
}

INLINE real F(abs)(real x)
{
    return (real)((uword)x & ~SIGN_BIT);
}

/* Negates y where x has its sign bit set. */
INLINE real F(times_sign_of)(real y, real x)
{
    return (real)((uword)y ^ ((uword)x & SIGN_BIT));
}

INLINE real F(sign)(real x)
{
    return PICK(F(abs)(x) > 0, F(times_sign_of)(ALL(1), x), x);
}

/* Taken both ways round, the plain choice differs only between two zeros and with a NaN. Two zeros' bits merge to the
 * right one. */
INLINE real F(max)(real a, real b)
{
    real one = F(at_least)(a, b), other = F(at_least)(b, a);

    return (real)(((uword)one & (uword)other) | ((uword)(one != other) & (uword)ALL(NAN)));
}

INLINE real F(min)(real a, real b)
{
    /* A NaN's bits stay a NaN's whatever is added to them. */
    return (real)((uword)F(at_most)(a, b) | (uword)F(at_most)(b, a));
}

INLINE real F(sqrt)(real x)
{
#ifdef SQRT_F32
    return (real)BY_PRECISION(SQRT_F32, SQRT_F64)(x);
#else
    UNROLLED
    for (int i = 0; i < REAL_LANES; i++)
        x[i] = BY_PRECISION(sqrtf, sqrt)(x[i]);
    return x;
#endif
}

INLINE real F(round_even)(real x)
{
#ifdef ROUND_EVEN_F32
    return (real)BY_PRECISION(ROUND_EVEN_F32, ROUND_EVEN_F64)(x);
#else
    /* The sum leaves no room for a fraction. */
    real size = F(abs)(x);

    return PICK(size < FIRST_WHOLE, F(times_sign_of)(size + FIRST_WHOLE - FIRST_WHOLE, x), x);
#endif
}

INLINE real F(round_away)(real x)
{
    real size = F(abs)(x), nearest = F(round_even)(size);

    return F(times_sign_of)(PICK(size - nearest == K(0.5), nearest + 1, nearest), x);
}

INLINE real F(floor)(real x)
{
    real nearest = F(round_even)(x);

    return nearest - (real)((uword)(nearest > x) & (uword)ALL(1));
}

/* Neighbouring magnitudes have neighbouring bits. */
INLINE real F(next_after)(real from, real toward)
{
    uword shrinks = (uword)((from < toward) ^ (from > 0));
    real next = PICK(from == 0, F(times_sign_of)((real)((uword){0} + 1), toward), (real)((uword)from + (shrinks | 1)));

    return PICK(F(is_nan)(from) | F(is_nan)(toward), from + toward, PICK(from == toward, toward, next));
}

/* x without the lower half of its significand. The product of two such numbers is exact. */
INLINE real F(upper_half)(real x)
{
    return (real)((uword)x & ~(word)0 << (MANTISSA_BITS + 2) / 2);
}

/* What rounding took from `product`, which is a * b. */
INLINE real F(error_of_product)(real a, real b, real product)
{
    real a_high = F(upper_half)(a), a_low = a - a_high, b_high = F(upper_half)(b), b_low = b - b_high;

    return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
}

static __attribute__((noinline, unused)) real F(mend_lanes)(real y, mask is_slow, real a, real b,
                                                            double (*unary)(double), double (*binary)(double, double))
{
    for (int i = 0; i < REAL_LANES; i++)
        if (is_slow[i])
            y[i] = (scalar)(unary ? unary((double)a[i]) : binary((double)a[i], (double)b[i]));
    return y;
}

/* Gives y, with function(x) in its slow lanes. */
INLINE real F(unless_slow)(real y, mask is_slow, double (*function)(double), real x)
{
    return ANY(is_slow) ? F(mend_lanes)(y, is_slow, x, x, function, NULL) : y;
}

INLINE real F(unless_slow_pair)(real y, mask is_slow, double (*function)(double, double), real a, real b)
{
    return ANY(is_slow) ? F(mend_lanes)(y, is_slow, a, b, NULL, function) : y;
}

/* The rounded quotient is the true one or one more, and its product with the divisor is taken away without rounding. */
INLINE real F(remainder)(real a, real b)
{
    real x = F(abs)(a), y = F(abs)(b), quotient = F(round_even)(x / y), product = quotient * y;
    real rest = x - product - F(error_of_product)(quotient, y, product);
    mask is_slow = (mask)((quotient > K(0x1p22)) | (x > HUGE_ARGUMENT) | (y > HUGE_ARGUMENT));

    rest = PICK(rest < 0, rest + y, rest);
    return F(unless_slow_pair)(F(times_sign_of)(rest, a), is_slow, fmod, a, b);
}

/* As two chains in x^2, each half as long as one would be. */
INLINE real F(polynomial)(real x, const scalar *c, size_t count)
{
    real square = x * x, chains[2];

    UNROLLED
    for (size_t i = count; i > 0; i--) {
        real *chain = &chains[(i - 1) % 2];
        *chain = i + 2 > count ? ALL(c[i - 1]) : F(madd)(*chain, square, ALL(c[i - 1]));
    }
    return F(madd)(chains[1], x, chains[0]);
}
