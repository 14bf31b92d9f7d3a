/* A length whose prime factors are small takes one Cooley-Tukey pass for each factor, in Stockham's order, which needs
 * no digit reversal. Any other length becomes a convolution (Bluestein), which transforms of a power of two compute. */
#include "linalg/fft.h"

#include <stdint.h>

#include "math/math.h"

enum { MAX_RADIX = 31 };

/* Every loop over a whole signal asks this, since one pass over a long one can take seconds. */
static bool goes_on(const hlo_fft_plan *plan)
{
    return !hlo_is_cancelled(plan->cancellation);
}

/* exp(-2 pi i k / n), for k < n. Folding the angle in integers keeps the roots exactly symmetric. */
static hlo_complex root_of_unity(size_t k, size_t n)
{
    size_t half_turns = 2 * k > n ? 2 * (n - k) : 2 * k; /* in units of 1 / n */
    size_t acute = 2 * half_turns > n ? n - half_turns : half_turns;
    double cosine = hlo_cospi((double)acute / (double)n), sine = hlo_sinpi((double)acute / (double)n);

    return (hlo_complex){acute == half_turns ? cosine : -cosine, 2 * k > n ? sine : -sine};
}

static size_t padded_length(size_t length)
{
    size_t rest = length, padded = 1;

    for (size_t radix = 2; radix <= MAX_RADIX; radix++)
        while (rest > 1 && rest % radix == 0)
            rest /= radix;
    if (rest <= 1)
        return length;
    while (padded < 2 * length - 1)
        padded *= 2;
    return padded;
}

/* The transform of `radix` elements, 2 or an odd number, from x (a step apart) to y. Elements k and radix - k meet the
 * same cosines and opposite sines, and so do results j and radix - j. */
static void butterfly(const hlo_fft_plan *plan, size_t radix, const hlo_complex *x, size_t step, hlo_complex *y)
{
    if (radix == 2) {
        y[0] = hlo_cadd(x[0], x[step]);
        y[1] = hlo_csub(x[0], x[step]);
        return;
    }
    size_t root_step = plan->padded / radix;

    y[0] = x[0];
    for (size_t k = 1; k < radix; k++)
        y[0] = hlo_cadd(y[0], x[k * step]);
    for (size_t j = 1; 2 * j < radix; j++) {
        hlo_complex even = x[0], odd = {0, 0};

        for (size_t k = 1; 2 * k < radix; k++) {
            hlo_complex root = plan->roots[j * k % radix * root_step], a = x[k * step], b = x[(radix - k) * step];

            even = hlo_cadd(even, (hlo_complex){(a.re + b.re) * root.re, (a.im + b.im) * root.re});
            odd = hlo_cadd(odd, (hlo_complex){(b.im - a.im) * root.im, (a.re - b.re) * root.im});
        }
        y[j] = hlo_cadd(even, odd);
        y[radix - j] = hlo_csub(even, odd);
    }
}

/* Splits each of `count` interleaved transforms into `radix` shorter ones, again interleaved. */
static void pass(const hlo_fft_plan *plan, size_t radix, size_t count, const hlo_complex *from, hlo_complex *to)
{
    size_t step = plan->padded / radix;
    hlo_complex y[MAX_RADIX];

    for (size_t start = 0; start < step && goes_on(plan); start += count)
        for (size_t i = 0; i < count && goes_on(plan); i++) {
            butterfly(plan, radix, from + start + i, step, y);
            for (size_t j = 0; j < radix; j++) /* multiplying by the root 1 would turn an infinity into a NaN */
                to[start * radix + j * count + i] = j && start ? hlo_cmul(y[j], plan->roots[j * start]) : y[j];
        }
}

/* Transforms plan->work, and returns where the result is: there or in plan->spare. */
static hlo_complex *transform_work(const hlo_fft_plan *plan)
{
    hlo_complex *from = plan->work, *to = plan->spare;
    size_t count = 1;

    for (size_t radix = 2; count < plan->padded; radix++)
        for (; plan->padded / count % radix == 0; count *= radix) {
            hlo_complex *written = to;

            pass(plan, radix, count, from, to);
            to = from;
            from = written;
        }
    return from;
}

/* Since 2 j k = j^2 + k^2 - (k - j)^2, the transform is chirp * convolution(chirp * x, conj(chirp)), where
 * chirp[k] = exp(-pi i k^2 / n). The filter is the transform of conj(chirp), with the inverse's 1 / padded in it. */
static void prepare_convolution(const hlo_fft_plan *plan)
{
    size_t n = plan->length, padded = plan->padded, square = 0; /* k^2 modulo 2 n */

    for (size_t k = 0; k < padded && goes_on(plan); k++)
        plan->work[k] = (hlo_complex){0, 0};
    for (size_t k = 0; k < n && goes_on(plan); k++) {
        plan->chirp[k] = root_of_unity(square, 2 * n);
        plan->work[k] = plan->work[(padded - k) % padded] = hlo_conj(plan->chirp[k]);
        square = (square + 2 * k + 1) % (2 * n);
    }
    const hlo_complex *spectrum = transform_work(plan);
    for (size_t k = 0; k < padded && goes_on(plan); k++)
        plan->filter[k] = (hlo_complex){spectrum[k].re / (double)padded, spectrum[k].im / (double)padded};
}

static void transform_by_convolution(const hlo_fft_plan *plan, hlo_vector x)
{
    for (size_t k = 0; k < plan->padded && goes_on(plan); k++)
        plan->work[k] = k < x.size ? hlo_cmul(*hlo_vector_at(x, k), plan->chirp[k]) : (hlo_complex){0, 0};
    const hlo_complex *spectrum = transform_work(plan);
    for (size_t k = 0; k < plan->padded && goes_on(plan);
         k++) /* conjugating before and after turns the next transform around */
        plan->work[k] = hlo_conj(hlo_cmul(spectrum[k], plan->filter[k]));
    const hlo_complex *convolution = transform_work(plan);
    for (size_t k = 0; k < x.size && goes_on(plan); k++)
        *hlo_vector_at(x, k) = hlo_cmul(hlo_conj(convolution[k]), plan->chirp[k]);
}

size_t hlo_fft_scratch(size_t length)
{
    enum { MOST_SCRATCH_PER_ELEMENT = 17 };

    if (length > SIZE_MAX / MOST_SCRATCH_PER_ELEMENT)
        return SIZE_MAX;
    size_t padded = padded_length(length);
    return padded == length ? 3 * length : 4 * padded + length;
}

hlo_fft_plan hlo_fft_prepare(size_t length, hlo_complex *scratch, hlo_cancellation *cancellation)
{
    hlo_fft_plan plan = {
        .length = length, .padded = padded_length(length), .roots = scratch, .cancellation = cancellation};

    if (length == 0)
        return plan;
    plan.work = plan.roots + plan.padded;
    plan.spare = plan.work + plan.padded;
    for (size_t k = 0; k < plan.padded && goes_on(&plan); k++)
        plan.roots[k] = 2 * k > plan.padded ? hlo_conj(plan.roots[plan.padded - k]) : root_of_unity(k, plan.padded);
    if (plan.padded != length) {
        plan.filter = plan.spare + plan.padded;
        plan.chirp = plan.filter + plan.padded;
        prepare_convolution(&plan);
    }
    return plan;
}

void hlo_fft_forward(const hlo_fft_plan *plan, hlo_vector x)
{
    if (plan->padded != plan->length) {
        transform_by_convolution(plan, x);
        return;
    }
    for (size_t k = 0; k < x.size && goes_on(plan); k++)
        plan->work[k] = *hlo_vector_at(x, k);
    const hlo_complex *result = transform_work(plan);
    for (size_t k = 0; k < x.size && goes_on(plan); k++)
        *hlo_vector_at(x, k) = result[k];
}

/* Exchanges real and imaginary parts. That is i conj(x), but changes the sign of no zero. */
static void exchange_parts(const hlo_fft_plan *plan, hlo_vector x, double divisor)
{
    for (size_t k = 0; k < x.size && goes_on(plan); k++) {
        hlo_complex *z = hlo_vector_at(x, k);
        *z = (hlo_complex){z->im / divisor, z->re / divisor};
    }
}

void hlo_fft_inverse(const hlo_fft_plan *plan, hlo_vector x)
{
    exchange_parts(plan, x, 1);
    hlo_fft_forward(plan, x);
    exchange_parts(plan, x, (double)x.size);
}
