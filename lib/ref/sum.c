#include "ref/sum.h"

#include <math.h>

#include "math/double_double.h"
#include "ref/elementwise.h"

static void multiply_ints(hlo_sum *sum, hlo_number *terms, const hlo_number *factors, size_t count)
{
    (void)sum;
    for (size_t k = 0; k < count; k++)
        terms[k].i = hlo_wrapping_mul(terms[k].i, factors[k].i);
}

static void add_ints(hlo_sum *sum, const hlo_number *terms, size_t count)
{
    for (size_t k = 0; k < count; k++)
        sum->total.i = hlo_wrapping_add(sum->total.i, terms[k].i);
}

static hlo_number total_of_ints(const hlo_sum *sum)
{
    return sum->total;
}

const hlo_arithmetic hlo_int_arithmetic = {multiply_ints, add_ints, total_of_ints};

/* Adds `term`, and keeps what the rounding dropped (Knuth's two-sum). */
static void add_compensated(double *total, double *lost, double term)
{
    double rounded = *total + term, from_term = rounded - *total;

    *lost += (*total - (rounded - from_term)) + (term - from_term);
    *total = rounded;
}

/* Adding nothing would spoil a -0, and past an overflow nothing is left to correct. */
static double corrected(double total, double lost)
{
    return lost != 0 && isfinite(lost) ? total + lost : total;
}

/* Near overflow the error of a product cannot be worked out, and is let go. */
static void keep_error(double *lost, double error)
{
    *lost += isfinite(error) ? error : 0;
}

static void multiply_reals(hlo_sum *sum, hlo_number *terms, const hlo_number *factors, size_t count)
{
    for (size_t k = 0; k < count && sum->is_compensated; k++)
        keep_error(&sum->lost.r, dd_product(terms[k].r, factors[k].r).lo);
    for (size_t k = 0; k < count; k++)
        terms[k].r *= factors[k].r;
}

static double plain_sum(double total, const hlo_number *terms, size_t count)
{
    for (size_t k = 0; k < count; k++)
        total += terms[k].r;
    return total;
}

static void add_reals(hlo_sum *sum, const hlo_number *terms, size_t count)
{
    double total = sum->total.r;

    for (size_t k = 0; k < count && sum->is_compensated; k++)
        add_compensated(&total, &sum->lost.r, terms[k].r);
    sum->total.r = sum->is_compensated ? total : plain_sum(total, terms, count);
}

static hlo_number total_of_reals(const hlo_sum *sum)
{
    return (hlo_number){.r = corrected(sum->total.r, sum->lost.r)};
}

const hlo_arithmetic hlo_real_arithmetic = {multiply_reals, add_reals, total_of_reals};

/* What `rounded` lacks of the sum of two exact products. */
static double error_of(double rounded, hlo_dd p, hlo_dd q)
{
    hlo_dd leading = dd_sum(p.hi, q.hi);

    return (leading.hi - rounded) + leading.lo + p.lo + q.lo;
}

static void multiply_complex(hlo_sum *sum, hlo_number *terms, const hlo_number *factors, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        hlo_complex a = terms[k].c, b = factors[k].c;
        terms[k].c = hlo_cmul(a, b);
        if (sum->is_compensated) {
            keep_error(&sum->lost.c.re, error_of(terms[k].c.re, dd_product(a.re, b.re), dd_product(-a.im, b.im)));
            keep_error(&sum->lost.c.im, error_of(terms[k].c.im, dd_product(a.re, b.im), dd_product(a.im, b.re)));
        }
    }
}

static void add_complex(hlo_sum *sum, const hlo_number *terms, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        if (sum->is_compensated) {
            add_compensated(&sum->total.c.re, &sum->lost.c.re, terms[k].c.re);
            add_compensated(&sum->total.c.im, &sum->lost.c.im, terms[k].c.im);
        } else {
            sum->total.c = hlo_cadd(sum->total.c, terms[k].c);
        }
    }
}

static hlo_number total_of_complex(const hlo_sum *sum)
{
    return (hlo_number){.c = {corrected(sum->total.c.re, sum->lost.c.re), corrected(sum->total.c.im, sum->lost.c.im)}};
}

const hlo_arithmetic hlo_complex_arithmetic = {multiply_complex, add_complex, total_of_complex};

void hlo_sum_begin(hlo_sum *sum, const hlo_frame *frame, const hlo_arithmetic *arithmetic, const hlo_view *result,
                   const hlo_view *init)
{
    *sum = (hlo_sum){frame,
                     arithmetic,
                     result,
                     .is_compensated = hlo_real_dtype(result->shape.dtype) == HLO_F64,
                     .total.c = {0, 0},
                     .lost.c = {0, 0}};
    if (init)
        hlo_load(frame, init, 0, 0, 1, &sum->total);
}

static size_t strip_length(hlo_axis row, ptrdiff_t done)
{
    return (size_t)hlo_min(row.size - done, HLO_STRIP);
}

void hlo_sum_row(hlo_sum *sum, hlo_axis row, const hlo_view *x, ptrdiff_t first)
{
    hlo_number terms[HLO_STRIP];

    for (ptrdiff_t done = 0; done < row.size && !hlo_is_cancelled(sum->frame->cancellation); done += HLO_STRIP) {
        hlo_load(sum->frame, x, first + done * row.a, row.a, strip_length(row, done), terms);
        sum->arithmetic->add(sum, terms, strip_length(row, done));
    }
}

void hlo_sum_products(hlo_sum *sum, hlo_axis row, const hlo_view *x, ptrdiff_t x_first, const hlo_view *y,
                      ptrdiff_t y_first)
{
    hlo_number terms[HLO_STRIP], factors[HLO_STRIP];

    for (ptrdiff_t done = 0; done < row.size && !hlo_is_cancelled(sum->frame->cancellation); done += HLO_STRIP) {
        size_t count = strip_length(row, done);
        if (x)
            hlo_load(sum->frame, x, x_first + done * row.a, row.a, count, terms);
        else
            memset(terms, 0, count * sizeof *terms);
        hlo_load(sum->frame, y, y_first + done * row.b, row.b, count, factors);
        sum->arithmetic->multiply(sum, terms, factors, count);
        sum->arithmetic->add(sum, terms, count);
    }
}

void hlo_sum_end(const hlo_sum *sum, ptrdiff_t index)
{
    hlo_number total = sum->arithmetic->total(sum);

    hlo_store_at(sum->frame, sum->result, index, 1, &total);
}
