/* Pairs of doubles that carry about 106 bits, and the bit moves beneath them.
 * These expect finite values far from overflow and may lose the sign of zero; wide.h lifts both limits. */
#ifndef HLO_MATH_DOUBLE_DOUBLE_H
#define HLO_MATH_DOUBLE_DOUBLE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* The value hi + lo, where hi is the double nearest to it. */
typedef struct {
    double hi, lo;
} hlo_dd;

enum { F64_FRACTION_BITS = 52, F64_BIAS = 1023 };

typedef union {
    double value;
    uint64_t bits;
} hlo_f64_view;

static inline uint64_t f64_to_bits(double x)
{
    return (hlo_f64_view){.value = x}.bits;
}

static inline double f64_from_bits(uint64_t bits)
{
    return (hlo_f64_view){.bits = bits}.value;
}

/* 2^n for -1022 <= n <= 1023. */
static inline double f64_power_of_two(int n)
{
    return f64_from_bits((uint64_t)(n + F64_BIAS) << F64_FRACTION_BITS);
}

/* x * 2^n for x near one and |n| <= 2000. Only the second step can round. */
static inline double f64_scale(double x, int n)
{
    return x * f64_power_of_two(n / 2) * f64_power_of_two(n - n / 2);
}

/* The n for which 2^n <= |x| < 2^(n + 1), for a normal x. */
static inline int f64_exponent(double x)
{
    return (int)(f64_to_bits(x) >> F64_FRACTION_BITS & 0x7ff) - F64_BIAS;
}

/* Splits a finite x other than zero into 2^exponent and the result, whose magnitude is in [1, 2). */
static inline double f64_split(double x, int *exponent)
{
    int boost = f64_exponent(x) == -F64_BIAS ? 64 : 0; /* makes a subnormal normal */
    double normal = x * f64_power_of_two(boost);
    int n = f64_exponent(normal);

    *exponent = n - boost;
    return f64_from_bits(f64_to_bits(normal) - ((uint64_t)n << F64_FRACTION_BITS));
}

/* The integer nearest to x, for |x| < 2^51: the sum has no room for a fraction. */
static inline double f64_nearest_integer(double x)
{
    return x + 0x1.8p52 - 0x1.8p52;
}

static inline double f64_horner(const double *coefficients, size_t n, double x)
{
    double sum = coefficients[--n];

    while (n > 0)
        sum = sum * x + coefficients[--n];
    return sum;
}

#define TERMS(coefficients) (sizeof(coefficients) / sizeof((coefficients)[0]))
#define POLYNOMIAL(coefficients, x) f64_horner(coefficients, TERMS(coefficients), x)

static inline hlo_dd dd_of(double x)
{
    return (hlo_dd){x, 0};
}

static inline hlo_dd dd_neg(hlo_dd a)
{
    return (hlo_dd){-a.hi, -a.lo};
}

static inline hlo_dd dd_abs(hlo_dd a)
{
    return signbit(a.hi) ? dd_neg(a) : a;
}

static inline hlo_dd dd_scale(hlo_dd a, double power_of_two)
{
    return (hlo_dd){a.hi * power_of_two, a.lo * power_of_two};
}

/* a + b exactly, when a is zero or at least as large as b (Dekker). */
static inline hlo_dd dd_ordered_sum(double a, double b)
{
    double sum = a + b;

    return (hlo_dd){sum, b - (sum - a)};
}

/* a + b exactly (Knuth). */
static inline hlo_dd dd_sum(double a, double b)
{
    double sum = a + b, b_part = sum - a;

    return (hlo_dd){sum, (a - (sum - b_part)) + (b - b_part)};
}

/* x as two numbers of 26 bits. */
static inline hlo_dd dd_halves(double x)
{
    double high = f64_from_bits((f64_to_bits(x) + (UINT64_C(1) << 26)) >> 27 << 27);

    return (hlo_dd){high, x - high};
}

/* a * b exactly (Dekker). */
static inline hlo_dd dd_product(double a, double b)
{
    hlo_dd x = dd_halves(a), y = dd_halves(b);
    double product = a * b;

    return (hlo_dd){product, x.hi * y.hi - product + x.hi * y.lo + x.lo * y.hi + x.lo * y.lo};
}

static inline hlo_dd dd_plus(hlo_dd a, double b)
{
    hlo_dd sum = dd_sum(a.hi, b);

    return dd_ordered_sum(sum.hi, sum.lo + a.lo);
}

/* Keeps its relative accuracy however much cancels. */
static inline hlo_dd dd_add(hlo_dd a, hlo_dd b)
{
    hlo_dd high = dd_sum(a.hi, b.hi), low = dd_sum(a.lo, b.lo);
    hlo_dd sum = dd_ordered_sum(high.hi, high.lo + low.hi);

    return dd_ordered_sum(sum.hi, sum.lo + low.lo);
}

static inline hlo_dd dd_sub(hlo_dd a, hlo_dd b)
{
    return dd_add(a, dd_neg(b));
}

static inline hlo_dd dd_mul(hlo_dd a, hlo_dd b)
{
    hlo_dd product = dd_product(a.hi, b.hi);

    return dd_ordered_sum(product.hi, product.lo + (a.hi * b.lo + a.lo * b.hi));
}

static inline hlo_dd dd_div(hlo_dd a, hlo_dd b)
{
    double quotient = a.hi / b.hi;
    hlo_dd back = dd_product(quotient, b.hi);

    return dd_ordered_sum(quotient, (a.hi - back.hi - back.lo + a.lo - quotient * b.lo) / b.hi);
}

/* For a positive a. */
static inline hlo_dd dd_sqrt(hlo_dd a)
{
    double root = sqrt(a.hi);
    hlo_dd back = dd_product(root, root);

    return dd_ordered_sum(root, (a.hi - back.hi - back.lo + a.lo) / (2 * root));
}

#endif
