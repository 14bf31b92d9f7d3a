/* Operations on whole vectors and matrices, and plane rotations. */
#include "linalg/basics.h"

/* The largest real or imaginary part; NaNs are passed over. */
static double largest_part(hlo_matrix a)
{
    double largest = 0;

    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.cols; j++) {
            double re = fabs(AT(a, i, j).re), im = fabs(AT(a, i, j).im);
            largest = re > largest ? re : largest;
            largest = im > largest ? im : largest;
        }
    return largest;
}

hlo_complex hlo_vector_dot(hlo_vector x, hlo_vector y)
{
    hlo_complex sum = {0, 0};

    for (size_t i = 0; i < x.size; i++)
        sum = hlo_cadd(sum, times(hlo_conj(ELEMENT(x, i)), ELEMENT(y, i)));
    return sum;
}

/* A power of two that keeps the square of `x`, and a sum of many such, well inside the range of doubles. */
static double scale_for_squaring(double x)
{
    const double huge = 0x1p400, step = 0x1p600;

    if (x > huge)
        return 1 / step;
    return x < 1 / huge ? step : 1;
}

double hlo_vector_norm(hlo_vector x)
{
    double largest = largest_part(as_column(x)), sum = 0;
    double scale = scale_for_squaring(largest);

    for (size_t i = 0; i < x.size; i++) {
        double re = ELEMENT(x, i).re * scale, im = ELEMENT(x, i).im * scale;
        sum += re * re + im * im;
    }
    return sqrt(sum) / scale;
}

void hlo_vector_subtract(hlo_vector y, hlo_complex factor, hlo_vector x)
{
    for (size_t i = 0; i < y.size; i++)
        ELEMENT(y, i) = hlo_csub(ELEMENT(y, i), times(factor, ELEMENT(x, i)));
}

void hlo_vector_divide(hlo_vector x, hlo_complex divisor)
{
    for (size_t i = 0; i < x.size; i++)
        ELEMENT(x, i) = over(ELEMENT(x, i), divisor);
}

void hlo_vector_swap(hlo_vector x, hlo_vector y)
{
    for (size_t i = 0; i < x.size; i++) {
        hlo_complex held = ELEMENT(x, i);
        ELEMENT(x, i) = ELEMENT(y, i);
        ELEMENT(y, i) = held;
    }
}

void hlo_matrix_fill(hlo_matrix a, hlo_complex value)
{
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.cols; j++)
            AT(a, i, j) = value;
}

void hlo_matrix_set_identity(hlo_matrix a)
{
    hlo_matrix_fill(a, from_real(0));
    for (size_t i = 0; i < smaller(a.rows, a.cols); i++)
        AT(a, i, i) = from_real(1);
}

void hlo_matrix_copy(hlo_matrix to, hlo_matrix from)
{
    for (size_t i = 0; i < from.rows; i++)
        for (size_t j = 0; j < from.cols; j++)
            AT(to, i, j) = AT(from, i, j);
}

void hlo_matrix_conjugate(hlo_matrix a)
{
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.cols; j++)
            AT(a, i, j).im = 0 - AT(a, i, j).im; /* a real element keeps its +0 */
}

bool hlo_matrix_is_finite(hlo_matrix a)
{
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.cols; j++)
            if (!isfinite(AT(a, i, j).re) || !isfinite(AT(a, i, j).im))
                return false;
    return true;
}

void hlo_matrix_scale(hlo_matrix a, int exponent)
{
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.cols; j++)
            AT(a, i, j) = (hlo_complex){ldexp(AT(a, i, j).re, exponent), ldexp(AT(a, i, j).im, exponent)};
}

int hlo_matrix_normalize(hlo_matrix a)
{
    double largest = largest_part(a);
    int exponent = 0;

    if (isfinite(largest))
        frexp(largest, &exponent);
    hlo_matrix_scale(a, -exponent);
    return exponent;
}

hlo_rotation hlo_rotation_onto(double *x, double y)
{
    if (y == 0)
        return (hlo_rotation){1, 0};
    /* A subnormal length has too few digits to give c^2 + s^2 = 1. */
    double scale = fabs(*x) + fabs(y) < NEGLIGIBLE ? 1 / NEGLIGIBLE : 1;
    double length = copysign(hlo_hypot(*x * scale, y * scale), *x);
    hlo_rotation g = {*x * scale / length, y * scale / length};

    *x = length / scale;
    return g;
}

void hlo_rotate_columns(hlo_rotation g, hlo_matrix a, size_t i, size_t j)
{
    for (size_t row = 0; row < a.rows; row++) {
        hlo_complex x = AT(a, row, i), y = AT(a, row, j);

        rotate(g, &x.re, &y.re);
        rotate(g, &x.im, &y.im);
        AT(a, row, i) = x;
        AT(a, row, j) = y;
    }
}

/* Selection sort, since it moves each column at most once. */
void hlo_sort_with_columns(double *values, size_t n, bool descending, hlo_matrix u, hlo_matrix v)
{
    for (size_t i = 0; i < n; i++) {
        size_t best = i;

        for (size_t j = i + 1; j < n; j++)
            if (descending ? values[j] > values[best] : values[j] < values[best])
                best = j;
        double held = values[i];
        values[i] = values[best];
        values[best] = held;
        hlo_vector_swap(hlo_matrix_col(u, i), hlo_matrix_col(u, best));
        hlo_vector_swap(hlo_matrix_col(v, i), hlo_matrix_col(v, best));
    }
}
