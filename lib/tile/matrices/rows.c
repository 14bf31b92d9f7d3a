/* Work that takes each element of a matrix once. */
#include "tile/matrices/matrices.h"

void hlo_mat_times_vector(const hlo_mat_work *work, double *y, hlo_mat a, const double *x)
{
    if (a.columns >= HLO_LONG_ROW) {
        work->micro[HLO_MICRO_ROW_BY_COLUMNS_F64](&(hlo_row_job){(char *)y, (const char *)x, (const char *)a.first,
                                                                 sizeof(double), a.down * (ptrdiff_t)sizeof(double),
                                                                 (size_t)a.columns, (size_t)a.rows});
        return;
    }
    for (ptrdiff_t r = 0; r < a.rows; r++) {
        double sum = 0;
        for (ptrdiff_t c = 0; c < a.columns; c++)
            sum += a.first[r * a.down + c] * x[c];
        y[r] = sum;
    }
}

void hlo_mat_vector_times(const hlo_mat_work *work, double *y, const double *x, hlo_mat a)
{
    if (a.columns >= HLO_LONG_ROW) {
        work->micro[HLO_MICRO_ROW_BY_ROWS_F64](&(hlo_row_job){(char *)y, (const char *)x, (const char *)a.first,
                                                              sizeof(double), a.down * (ptrdiff_t)sizeof(double),
                                                              (size_t)a.rows, (size_t)a.columns});
        return;
    }
    for (ptrdiff_t c = 0; c < a.columns; c++) {
        double sum = 0;
        for (ptrdiff_t r = 0; r < a.rows; r++)
            sum += x[r] * a.first[r * a.down + c];
        y[c] = sum;
    }
}

double hlo_mat_dot(const hlo_mat_work *work, const double *x, const double *y, ptrdiff_t count)
{
    double sum = 0;

    if (count >= HLO_LONG_ROW)
        hlo_mat_times_vector(work, &sum, (hlo_mat){(double *)x, 1, count, 0, 1}, y);
    else
        for (ptrdiff_t i = 0; i < count; i++)
            sum += x[i] * y[i];
    return sum;
}

/* These two go by pairs, which the compiler makes vectors of. */
void hlo_mat_scale_row(double *row, ptrdiff_t count, double factor)
{
    for (; count >= 2; count -= 2, row += 2) {
        row[0] *= factor;
        row[1] *= factor;
    }
    if (count > 0)
        row[0] *= factor;
}

void hlo_mat_divide_row(double *row, ptrdiff_t count, double divisor)
{
    for (; count >= 2; count -= 2, row += 2) {
        row[0] /= divisor;
        row[1] /= divisor;
    }
    if (count > 0)
        row[0] /= divisor;
}

void hlo_mat_swap_rows(hlo_mat a, ptrdiff_t i, ptrdiff_t j)
{
    for (ptrdiff_t c = 0; c < a.columns && i != j; c++) {
        double held = a.first[i * a.down + c];
        a.first[i * a.down + c] = a.first[j * a.down + c];
        a.first[j * a.down + c] = held;
    }
}

void hlo_mat_fill(hlo_mat a, double value)
{
    for (ptrdiff_t r = 0; r < a.rows; r++)
        for (ptrdiff_t c = 0; c < a.columns; c++)
            a.first[r * a.down + c] = value;
}

void hlo_mat_set_identity(hlo_mat a)
{
    hlo_mat_fill(a, 0);
    for (ptrdiff_t i = 0; i < hlo_least(a.rows, a.columns); i++)
        *hlo_mat_at(a, i, i) = 1;
}

bool hlo_mat_normalize(hlo_mat a, int *exponent)
{
    const double safe_range = 0x1p100;
    double largest = 0;

    *exponent = 0;
    for (ptrdiff_t r = 0; r < a.rows; r++) {
        for (ptrdiff_t c = 0; c < a.columns; c++) {
            double size = fabs(a.first[r * a.down + c]);
            if (size <= largest)
                continue;
            if (!isfinite(size))
                return false;
            largest = size;
        }
    }
    if (largest < safe_range && largest > 1 / safe_range)
        return true;
    frexp(largest, exponent);
    /* The whole factor may lie outside the range of a double. */
    for (ptrdiff_t r = 0; r < a.rows; r++) {
        hlo_mat_scale_row(hlo_mat_at(a, r, 0), a.columns, ldexp(1, -(*exponent / 2)));
        hlo_mat_scale_row(hlo_mat_at(a, r, 0), a.columns, ldexp(1, *exponent / 2 - *exponent));
    }
    return true;
}
