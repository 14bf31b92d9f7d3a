/* Gaussian elimination in four forms: general, positive definite, triangular and tridiagonal. */
#include "linalg/basics.h"

static size_t first_largest(hlo_vector x)
{
    size_t best = 0;

    for (size_t i = 1; i < x.size; i++)
        if (abs1(ELEMENT(x, i)) > abs1(ELEMENT(x, best)))
            best = i;
    return best;
}

int32_t hlo_linalg_lu(hlo_matrix a, int32_t *pivots)
{
    int32_t info = 0;

    for (size_t k = 0; k < smaller(a.rows, a.cols) && is_wanted(a); k++) {
        size_t pivot = k + first_largest(col_from(a, k, k));

        pivots[k] = (int32_t)(pivot + 1);
        hlo_vector_swap(hlo_matrix_row(a, k), hlo_matrix_row(a, pivot));
        if (!is_zero(AT(a, k, k)))
            hlo_vector_divide(col_from(a, k + 1, k), AT(a, k, k));
        else if (info == 0)
            info = (int32_t)(k + 1);
        for (size_t i = k + 1; i < a.rows; i++)
            hlo_vector_subtract(row_from(a, i, k + 1), AT(a, i, k), row_from(a, k, k + 1));
    }
    return info;
}

int32_t hlo_linalg_cholesky(hlo_matrix a, hlo_linalg_triangle triangle)
{
    /* If A^T = L L^H, then A = U^H U with U = L^T. */
    if (triangle == HLO_LINALG_UPPER)
        a = hlo_matrix_transposed(a);
    for (size_t j = 0; j < a.rows && is_wanted(a); j++) {
        hlo_matrix done = hlo_matrix_block(a, 0, 0, a.rows, j);

        for (size_t i = j; i < a.rows; i++)
            AT(a, i, j) = hlo_csub(AT(a, i, j), hlo_vector_dot(hlo_matrix_row(done, j), hlo_matrix_row(done, i)));
        if (!(AT(a, j, j).re > 0))
            return (int32_t)(j + 1);
        AT(a, j, j) = from_real(sqrt(AT(a, j, j).re));
        hlo_vector_divide(col_from(a, j + 1, j), AT(a, j, j));
    }
    return 0;
}

/* Every case is a view of one: forward substitution with a lower triangle on the left. */
void hlo_linalg_solve_triangular(hlo_matrix a, hlo_matrix b, hlo_linalg_side side, hlo_linalg_triangle triangle,
                                 hlo_linalg_op op, bool unit_diagonal)
{
    bool transpose = (op != HLO_LINALG_AS_IS) != (side == HLO_LINALG_RIGHT), conjugate = op == HLO_LINALG_ADJOINT;

    if (side == HLO_LINALG_RIGHT) /* X A = B is A^T X^T = B^T */
        b = hlo_matrix_transposed(b);
    if (transpose)
        a = hlo_matrix_transposed(a);
    if ((triangle == HLO_LINALG_UPPER) != transpose) {
        a = hlo_matrix_reversed(a);
        b = hlo_matrix_reversed(b);
    }
    for (size_t i = 0; i < a.rows && is_wanted(a); i++) {
        for (size_t j = 0; j < i; j++)
            hlo_vector_subtract(hlo_matrix_row(b, i), conj_if(conjugate, AT(a, i, j)), hlo_matrix_row(b, j));
        if (!unit_diagonal)
            hlo_vector_divide(hlo_matrix_row(b, i), conj_if(conjugate, AT(a, i, i)));
    }
}

int32_t hlo_linalg_solve_tridiagonal(hlo_complex *below, hlo_complex *diagonal, hlo_complex *above, hlo_matrix b)
{
    size_t n = b.rows;

    for (size_t i = 0; i + 1 < n; i++) {
        /* Rows i and i + 1, from column i on. A swap brings a third element into the upper one. */
        hlo_complex upper[3] = {diagonal[i], above[i], {0, 0}};
        hlo_complex lower[3] = {below[i], diagonal[i + 1], i + 2 < n ? above[i + 1] : from_real(0)};

        if (abs1(lower[0]) > abs1(upper[0])) {
            hlo_vector_swap(hlo_vector_of(upper, 3), hlo_vector_of(lower, 3));
            hlo_vector_swap(hlo_matrix_row(b, i), hlo_matrix_row(b, i + 1));
        }
        if (is_zero(upper[0]))
            return (int32_t)(i + 1);
        hlo_complex factor = over(lower[0], upper[0]);
        hlo_vector_subtract(hlo_vector_of(lower, 3), factor, hlo_vector_of(upper, 3));
        hlo_vector_subtract(hlo_matrix_row(b, i + 1), factor, hlo_matrix_row(b, i));
        diagonal[i] = upper[0];
        above[i] = upper[1];
        diagonal[i + 1] = lower[1];
        if (i + 2 < n) {
            below[i] = upper[2];
            above[i + 1] = lower[2];
        }
    }
    if (n > 0 && is_zero(diagonal[n - 1]))
        return (int32_t)n;
    for (size_t i = n; i-- > 0;) {
        if (i + 1 < n)
            hlo_vector_subtract(hlo_matrix_row(b, i), above[i], hlo_matrix_row(b, i + 1));
        if (i + 2 < n)
            hlo_vector_subtract(hlo_matrix_row(b, i), below[i], hlo_matrix_row(b, i + 2));
        hlo_vector_divide(hlo_matrix_row(b, i), diagonal[i]);
    }
    return 0;
}
