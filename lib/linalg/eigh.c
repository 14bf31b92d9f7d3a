/* Eigenvalues of a Hermitian matrix: reduce it to a real tridiagonal one, with diagonal d and off-diagonal e, and
 * drive e to zero by the implicit QR iteration. */
#include "linalg/basics.h"

static bool is_negligible(const double *d, const double *e, size_t i)
{
    return fabs(e[i]) <= DBL_EPSILON / 2 * (fabs(d[i]) + fabs(d[i + 1])) + NEGLIGIBLE;
}

/* Wilkinson's shift: the eigenvalue of [a b; b c] that is nearer to c. */
static double wilkinson_shift(double a, double b, double c)
{
    double half_gap = (a - c) / 2;

    return c - b / (half_gap + copysign(hlo_hypot(half_gap, b), half_gap)) * b;
}

/* One QR step on rows first..last. The first rotation, which the shift decides, makes a bulge outside the three
 * diagonals; each of the others moves it down one row, until it leaves. */
static void sweep(double *d, double *e, size_t first, size_t last, hlo_matrix z)
{
    double start = d[first] - wilkinson_shift(d[last - 1], e[last - 1], d[last]), bulge = e[first];

    for (size_t k = first; k < last; k++) {
        hlo_rotation g = hlo_rotation_onto(k == first ? &start : &e[k - 1], bulge);
        /* G [d e; e d'] G^T, written as a transfer between d and d', which keeps their sum. */
        double mixed = (d[k + 1] - d[k]) * g.s + 2 * g.c * e[k];

        d[k] += g.s * mixed;
        d[k + 1] -= g.s * mixed;
        e[k] = g.c * mixed - e[k];
        if (k + 1 < last) {
            bulge = g.s * e[k + 1];
            e[k + 1] *= g.c;
        }
        hlo_rotate_columns(g, z, k, k + 1);
    }
}

/* Leaves the eigenvalues in d and multiplies Z by the eigenvectors. Returns whether that converged. */
static bool diagonalize(double *d, double *e, size_t n, hlo_matrix z)
{
    size_t sweeps_left = MAX_SWEEPS_PER_VALUE * n;

    for (size_t last = n - 1; last > 0;) {
        size_t first = last;

        while (first > 0 && !is_negligible(d, e, first - 1))
            first--;
        if (first > 0)
            e[first - 1] = 0;
        if (first == last)
            last--;
        else if (sweeps_left-- > 0 && is_wanted(z))
            sweep(d, e, first, last, z);
        else
            return false;
    }
    return true;
}

/* Clears what a Hermitian matrix's lower triangle does not define, which may be anything. */
static void keep_lower_triangle(hlo_matrix a)
{
    for (size_t i = 0; i < a.rows; i++) {
        AT(a, i, i).im = 0;
        hlo_matrix_fill(as_column(row_from(a, i, i + 1)), from_real(0));
    }
}

static int32_t decompose(hlo_matrix a, hlo_linalg_triangle triangle, bool want_vectors, double *values,
                         hlo_complex *scratch)
{
    size_t n = a.rows;
    hlo_matrix lower = triangle == HLO_LINALG_UPPER ? hlo_matrix_reversed(a) : a;
    hlo_complex *taus = scratch;
    double *off_diagonal = (double *)(scratch + n);
    hlo_matrix z = want_vectors ? by_columns(scratch + 2 * n, n) : HLO_NO_MATRIX;

    z.cancellation = a.cancellation;
    keep_lower_triangle(lower);
    if (!hlo_matrix_is_finite(a))
        return HLO_LINALG_NOT_FINITE;
    int exponent = hlo_matrix_normalize(a);
    hlo_linalg_tridiagonalize(lower, HLO_LINALG_LOWER, values, off_diagonal, taus);
    hlo_matrix_set_identity(z);
    if (!diagonalize(values, off_diagonal, n, z))
        return HLO_LINALG_NO_CONVERGENCE;
    hlo_sort_with_columns(values, n, false, z, HLO_NO_MATRIX);
    for (size_t i = 0; i < n; i++)
        values[i] = ldexp(values[i], exponent);
    if (want_vectors) {
        hlo_linalg_apply_q(hlo_matrix_from(lower, 1, 0), taus, n - 1, hlo_matrix_from(z, 1, 0), HLO_LINALG_LEFT, false);
        for (size_t i = 0; i < n; i++) { /* reversing A reversed each eigenvector */
            size_t row = triangle == HLO_LINALG_UPPER ? n - 1 - i : i;
            hlo_vector_swap(hlo_matrix_row(a, row), hlo_matrix_row(z, i));
        }
    }
    return 0;
}

size_t hlo_linalg_eigh_scratch(size_t n)
{
    return n * (n + 2);
}

int32_t hlo_linalg_eigh(hlo_matrix a, hlo_linalg_triangle triangle, bool want_vectors, double *values,
                        hlo_complex *scratch)
{
    int32_t info = a.rows ? decompose(a, triangle, want_vectors, values, scratch) : 0;

    if (info != 0) {
        hlo_matrix_fill(a, (hlo_complex){(double)NAN, (double)NAN});
        for (size_t i = 0; i < a.rows; i++)
            values[i] = (double)NAN;
    }
    return info;
}
