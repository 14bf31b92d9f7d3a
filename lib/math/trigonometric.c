/* Sine, cosine and tangent: an angle is reduced to a count of quarter turns and a remainder within pi / 4. */
#include "math/coefficients.h"
#include "math/math.h"
#include "math/wide.h"

typedef struct {
    unsigned quarters; /* modulo 4 */
    hlo_dd rest;
} reduced_angle;

/* A double can come within 2^-62 of a quarter turn; 192 bits of 2 / pi then still leave 75 good ones. */
enum { WINDOW_WORDS = 6 };

static uint32_t two_over_pi_word(int first_bit)
{
    const uint32_t *word = TWO_OVER_PI_BITS + first_bit / 32;

    return (uint32_t)(((uint64_t)word[0] << 32 | word[1]) >> (32 - first_bit % 32));
}

/* x * 2 / pi modulo 4 for x > 1/2, in fixed point with two integer bits, lowest word first (Payne and Hanek).
 * The bits of 2 / pi before the window would only add whole turns. */
static void count_quarters(double x, uint32_t product[WINDOW_WORDS])
{
    int exponent;
    uint64_t significand = (uint64_t)(f64_split(x, &exponent) * 0x1p52);
    int lowest_word = exponent - F64_FRACTION_BITS + 62 + 32 * (WINDOW_WORDS - 1);

    for (int half = 0; half < 2; half++) {
        uint64_t factor = (uint32_t)(significand >> 32 * half), carry = 0;

        for (int i = 0; i + half < WINDOW_WORDS; i++) {
            carry += factor * two_over_pi_word(lowest_word - 32 * i) + product[i + half];
            product[i + half] = (uint32_t)carry;
            carry >>= 32;
        }
    }
}

static reduced_angle reduce_exactly(double x)
{
    uint32_t product[WINDOW_WORDS] = {0};

    count_quarters(fabs(x), product);
    uint32_t top = product[WINDOW_WORDS - 1];
    unsigned quarters = (top >> 30) + (top >> 29 & 1);
    hlo_dd fraction = dd_of(top * 0x1p-30 - quarters);

    for (int i = 1; i < WINDOW_WORDS; i++)
        fraction = dd_plus(fraction, product[WINDOW_WORDS - 1 - i] * f64_power_of_two(-30 - 32 * i));
    hlo_dd rest = dd_mul(fraction, dd_scale(PI, 0.5));
    return x < 0 ? (reduced_angle){0 - quarters, dd_neg(rest)} : (reduced_angle){quarters, rest};
}

static inline reduced_angle reduce(double x)
{
    const double moderate = 0x1p20, much_has_cancelled = 0x1p-30;

    if (fabs(x) < moderate) { /* 119 bits of pi / 2 are enough unless much cancels (Cody and Waite) */
        double k = f64_nearest_integer(x * TWO_OVER_PI);
        hlo_dd rest = dd_sum(x - k * HALF_PI_HIGH, k * -HALF_PI_MIDDLE);

        if (k == 0 || fabs(rest.hi) > much_has_cancelled)
            return (reduced_angle){(unsigned)(int)k, dd_ordered_sum(rest.hi, rest.lo - k * HALF_PI_LOW)};
    }
    return isfinite(x) ? reduce_exactly(x) : (reduced_angle){0, dd_of((double)NAN)};
}

static inline hlo_dd small_sin(hlo_dd r)
{
    double square = r.hi * r.hi;

    return dd_ordered_sum(r.hi, r.lo * (1 - square / 2) + r.hi * square * POLYNOMIAL(SIN_TAIL, square));
}

static inline hlo_dd small_cos(hlo_dd r)
{
    hlo_dd square = dd_product(r.hi, r.hi), head = dd_ordered_sum(1, -square.hi / 2);
    double tail = square.hi * square.hi * POLYNOMIAL(COS_TAIL, square.hi);

    return dd_ordered_sum(head.hi, head.lo - square.lo / 2 - r.hi * r.lo + tail);
}

static hlo_dd sine(reduced_angle angle)
{
    hlo_dd value = angle.quarters & 1 ? small_cos(angle.rest) : small_sin(angle.rest);

    return angle.quarters & 2 ? dd_neg(value) : value;
}

static hlo_dd cosine(reduced_angle angle)
{
    return sine((reduced_angle){angle.quarters + 1, angle.rest});
}

double hlo_sin(double x)
{
    return x == 0 ? x : sine(reduce(x)).hi;
}

double hlo_cos(double x)
{
    return cosine(reduce(x)).hi;
}

double hlo_tan(double x)
{
    const double tan_is_x = 0x1p-28;

    if (fabs(x) < tan_is_x)
        return x;
    reduced_angle angle = reduce(x);
    return dd_div(sine(angle), cosine(angle)).hi;
}

hlo_wide hlo_wide_sin(double x)
{
    return wide_of_dd(x == 0 ? dd_of(x) : sine(reduce(x)));
}

hlo_wide hlo_wide_cos(double x)
{
    return wide_of_dd(cosine(reduce(x)));
}

/* The angle pi |x|. */
static reduced_angle reduce_half_turns(double x)
{
    if (!isfinite(x))
        return reduce(x);
    double within_turn = fabs(x) - 2 * floor(fabs(x) / 2), quarters = f64_nearest_integer(2 * within_turn);
    return (reduced_angle){(unsigned)quarters, dd_mul(PI, dd_of(within_turn - quarters / 2))};
}

double hlo_sinpi(double x)
{
    const double products_underflow = 0x1p-900; /* in double-doubles */

    if (fabs(x) < products_underflow)
        return hlo_wide_round(hlo_wide_mul(wide_of_dd(PI), hlo_wide_of(x)));
    /* Adding zero turns -0 into +0, so that a zero result has the sign of x. */
    return copysign(1, x) * (sine(reduce_half_turns(x)).hi + 0.0);
}

double hlo_cospi(double x)
{
    return cosine(reduce_half_turns(x)).hi + 0.0;
}

hlo_dd hlo_dd_cotpi(double x)
{
    reduced_angle angle = reduce_half_turns(x);

    return dd_scale(dd_div(cosine(angle), sine(angle)), copysign(1, x));
}
