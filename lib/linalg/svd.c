/* The singular value decomposition, after Golub, Kahan and Reinsch: reduce the matrix to a real bidiagonal one, and
 * drive its superdiagonal to zero by a QR iteration on B^T B that never forms that product. */
#include "linalg/basics.h"

/* U B V^T, which every step keeps the same. U and V have no rows if they are not wanted. */
typedef struct {
    double *d, *e; /* B's diagonal and superdiagonal */
    hlo_matrix u, v;
} bidiagonal;

/* Q^H A P = B, for a tall or square A. Q's reflectors are left in the columns of A, and P's in its rows. */
static void bidiagonalize(hlo_matrix a, bidiagonal b, hlo_complex *q_taus, hlo_complex *p_taus)
{
    for (size_t k = 0; k < a.cols && is_wanted(a); k++) {
        q_taus[k] = hlo_reflect_first_column(hlo_matrix_from(a, k, k));
        b.d[k] = AT(a, k, k).re;
        if (k + 1 < a.cols) {
            hlo_vector v = row_from(a, k, k + 1);

            hlo_matrix_conjugate(as_column(v));
            p_taus[k] = hlo_reflector_make(v);
            hlo_reflect_right(v, p_taus[k], hlo_matrix_from(a, k + 1, k + 1));
            b.e[k] = v.first->re;
        }
    }
}

static bool is_negligible(bidiagonal b, size_t i)
{
    return fabs(b.e[i]) <= 2 * DBL_EPSILON * (fabs(b.d[i]) + fabs(b.d[i + 1])) + NEGLIGIBLE;
}

/* The smaller singular value of [f g; 0 h]: the two have the product |f h|. */
static double smaller_singular_value(double f, double g, double h)
{
    double larger = (hlo_hypot(f + h, g) + hlo_hypot(f - h, g)) / 2;

    return fabs(f / larger * h);
}

/* One QR step on rows first..last. Each rotation of columns makes a bulge below the diagonal, and the rotation of rows
 * that removes it makes one above the superdiagonal, a row further down. */
static void sweep(bidiagonal b, size_t first, size_t last)
{
    double *d = b.d, *e = b.e;
    double shift = smaller_singular_value(d[last - 1], e[last - 1], d[last]);

    /* A shift that swamps the top of the block would make the bulge underflow. A step without one lifts the large
     * elements. */
    if (fabs(d[first]) < DBL_EPSILON * shift)
        shift = 0;
    /* The first column of B^T B - shift^2 I, divided by d[first]. */
    double start = (fabs(d[first]) - shift) * (fabs(d[first]) + shift) / d[first], bulge = e[first];

    for (size_t k = first; k < last; k++) {
        hlo_rotation g = hlo_rotation_onto(k == first ? &start : &e[k - 1], bulge);

        bulge = 0;
        rotate(g, &d[k], &e[k]);
        rotate(g, &bulge, &d[k + 1]);
        hlo_rotate_columns(g, b.v, k, k + 1);

        g = hlo_rotation_onto(&d[k], bulge);
        bulge = 0;
        rotate(g, &e[k], &d[k + 1]);
        if (k + 1 < last)
            rotate(g, &bulge, &e[k + 1]);
        hlo_rotate_columns(g, b.u, k, k + 1);
    }
}

/* With d[row] zero, rotates e[row] along its row and out of the matrix. */
static void clear_row(bidiagonal b, size_t row, size_t last)
{
    double stray = b.e[row];

    b.e[row] = 0;
    for (size_t k = row + 1; k <= last; k++) {
        hlo_rotation g = hlo_rotation_onto(&b.d[k], stray);

        stray = 0;
        if (k < last)
            rotate(g, &b.e[k], &stray);
        hlo_rotate_columns(g, b.u, k, row);
    }
}

/* With d[last] zero, rotates e[last - 1] up its column and out of the matrix. */
static void clear_last_column(bidiagonal b, size_t first, size_t last)
{
    double stray = b.e[last - 1];

    b.e[last - 1] = 0;
    for (size_t k = last; k-- > first;) {
        hlo_rotation g = hlo_rotation_onto(&b.d[k], stray);

        stray = 0;
        if (k > first)
            rotate(g, &b.e[k - 1], &stray);
        hlo_rotate_columns(g, b.v, k, last);
    }
}

/* A sweep cannot pass a zero on the diagonal, but such a zero lets the block be split. Returns whether it was. */
static bool split_at_zero(bidiagonal b, size_t first, size_t last)
{
    for (size_t k = first; k <= last; k++) {
        double beside = (k > first ? fabs(b.e[k - 1]) : 0) + (k < last ? fabs(b.e[k]) : 0);

        if (fabs(b.d[k]) > DBL_EPSILON * beside + NEGLIGIBLE)
            continue;
        b.d[k] = 0;
        if (k < last)
            clear_row(b, k, last);
        else
            clear_last_column(b, first, last);
        return true;
    }
    return false;
}

/* Returns whether the superdiagonal reached zero. */
static bool diagonalize(bidiagonal b, size_t n)
{
    size_t last = n - 1;

    for (size_t step = 0; last > 0 && step < MAX_SWEEPS_PER_VALUE * n && is_wanted(b.u); step++) {
        size_t first = last;

        for (; first > 0 && b.e[first - 1] != 0; first--)
            if (is_negligible(b, first - 1)) {
                b.e[first - 1] = 0;
                break;
            }
        if (first == last)
            last--;
        else if (!split_at_zero(b, first, last))
            sweep(b, first, last);
    }
    return last == 0;
}

/* Sets `result` to `small`, extended by the identity. */
static void embed(hlo_matrix result, hlo_matrix small)
{
    hlo_matrix_set_identity(result);
    hlo_matrix_copy(result, small);
}

/* A = U S V^H for a tall or square A that is not empty. */
static int32_t decompose_tall(hlo_matrix a, double *values, hlo_matrix u, hlo_matrix vh, hlo_complex *scratch)
{
    size_t n = a.cols;
    hlo_complex *q_taus = scratch, *p_taus = scratch + n, *squares = scratch + 3 * n;
    bidiagonal b = {values, (double *)(scratch + 2 * n), u.rows ? by_columns(squares, n) : HLO_NO_MATRIX,
                    vh.rows ? by_columns(squares + n * n, n) : HLO_NO_MATRIX};

    b.u.cancellation = a.cancellation;
    if (!hlo_matrix_is_finite(a))
        return HLO_LINALG_NOT_FINITE;
    int exponent = hlo_matrix_normalize(a);
    bidiagonalize(a, b, q_taus, p_taus);
    hlo_matrix_set_identity(b.u);
    hlo_matrix_set_identity(b.v);
    if (!diagonalize(b, n))
        return HLO_LINALG_NO_CONVERGENCE;
    for (size_t i = 0; i < n; i++) {
        if (values[i] < 0)
            hlo_vector_divide(hlo_matrix_col(b.v, i), from_real(-1));
        values[i] = ldexp(fabs(values[i]), exponent);
    }
    hlo_sort_with_columns(values, n, true, b.u, b.v);
    if (u.rows) {
        embed(u, b.u);
        hlo_linalg_apply_q(a, q_taus, n, u, HLO_LINALG_LEFT, false);
    }
    if (vh.rows) {
        hlo_matrix reflectors = hlo_matrix_transposed(hlo_matrix_from(a, 0, 1));

        embed(vh, hlo_matrix_transposed(b.v));
        hlo_linalg_apply_q(reflectors, p_taus, n - 1, hlo_matrix_from(vh, 0, 1), HLO_LINALG_RIGHT, true);
    }
    return 0;
}

size_t hlo_linalg_svd_scratch(size_t m, size_t n)
{
    return smaller(m, n) * (2 * smaller(m, n) + 3);
}

int32_t hlo_linalg_svd(hlo_matrix a, double *values, hlo_matrix u, hlo_matrix vh, hlo_complex *scratch)
{
    int32_t info = 0;

    if (a.rows == 0 || a.cols == 0) {
        hlo_matrix_set_identity(u);
        hlo_matrix_set_identity(vh);
    } else if (a.rows >= a.cols) {
        info = decompose_tall(a, values, u, vh, scratch);
    } else { /* A^T = (V^H)^T S U^T */
        hlo_matrix tall = hlo_matrix_transposed(a);
        info = decompose_tall(tall, values, hlo_matrix_transposed(vh), hlo_matrix_transposed(u), scratch);
    }
    if (info != 0) {
        for (size_t i = 0; i < smaller(a.rows, a.cols); i++)
            values[i] = (double)NAN;
        hlo_matrix_fill(u, (hlo_complex){(double)NAN, (double)NAN});
        hlo_matrix_fill(vh, (hlo_complex){(double)NAN, (double)NAN});
    }
    return info;
}
