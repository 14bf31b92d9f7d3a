/* Eigenvalues and singular values. Known values come from exact arithmetic. */
#include "linalg/matrices.h"

START_TEST(eigh_diagonalizes)
{
    for (hlo_linalg_triangle triangle = HLO_LINALG_LOWER; triangle <= HLO_LINALG_UPPER; triangle++) {
        hlo_matrix v = square_sample(_i), a = hermitian_of(v, triangle);
        size_t n = a.rows;
        double *values = room(n, sizeof *values), *alone = room(n, sizeof *alone);
        hlo_complex *scratch = numbers(hlo_linalg_eigh_scratch(n));

        if (n > 1) /* the other triangle is not read */
            AT(v, triangle == HLO_LINALG_UPPER, triangle == HLO_LINALG_LOWER).re = NAN;
        ck_assert_int_eq(hlo_linalg_eigh(copy_of(v), triangle, false, alone, scratch), 0);
        ck_assert_int_eq(hlo_linalg_eigh(v, triangle, true, values, scratch), 0);
        assert_close(product(product(v, diagonal_of(n, n, values)), adjoint_of(v)), a);
        assert_orthonormal(v);
        assert_in_field(v, field_of(_i));
        for (size_t i = 0; i < n; i++)
            ck_assert(values[i] == alone[i] && (i == 0 || values[i - 1] <= values[i]));
    }
}
END_TEST

START_TEST(svd_reproduces_the_matrix)
{
    hlo_matrix a = sample(_i);
    size_t k = smaller(a.rows, a.cols);
    double *values = room(k, sizeof *values), *alone = room(k, sizeof *alone);
    hlo_complex *scratch = numbers(hlo_linalg_svd_scratch(a.rows, a.cols));

    ck_assert_int_eq(hlo_linalg_svd(copy_of(a), alone, HLO_NO_MATRIX, HLO_NO_MATRIX, scratch), 0);
    for (int full = 0; full < 2; full++) {
        hlo_matrix u = zeros(a.rows, full ? a.rows : k), vh = zeros(full ? a.cols : k, a.cols);

        ck_assert_int_eq(hlo_linalg_svd(copy_of(a), values, u, vh, scratch), 0);
        assert_close(product(product(u, diagonal_of(u.cols, vh.rows, values)), vh), a);
        assert_orthonormal(u);
        assert_orthonormal(adjoint_of(vh));
        assert_in_field(u, field_of(_i));
        assert_in_field(vh, field_of(_i));
    }
    for (size_t i = 0; i < k; i++)
        ck_assert(values[i] == alone[i] && values[i] >= (i + 1 < k ? values[i + 1] : 0));
}
END_TEST

START_TEST(schur_form_is_standard)
{
    hlo_matrix a = square_sample(_i), t = copy_of(a), z = copy_of(a);
    hlo_complex *values = numbers(a.rows);

    ck_assert_int_eq(hlo_linalg_schur(t, field_of(_i), values, z), 0);
    assert_close(product(product(z, band_of(t, field_of(_i) == HLO_LINALG_REAL, a.rows)), adjoint_of(z)), a);
    assert_orthonormal(z);
    assert_in_field(t, field_of(_i));
    for (size_t i = 0; i < a.rows; i++) {
        ck_assert(values[i].re == AT(t, i, i).re);
        if (i > 0 && !is_zero(AT(t, i, i - 1))) {
            ck_assert(values[i - 1].re == values[i].re && values[i].im < 0 && values[i - 1].im == -values[i].im);
            ck_assert((AT(t, i, i - 1).re < 0) != (AT(t, i - 1, i).re < 0));
        }
    }
}
END_TEST

static void assert_standard_vectors(hlo_matrix v, const hlo_complex *values, hlo_linalg_field field)
{
    for (size_t j = 0; j < v.cols; j++) {
        hlo_matrix column = as_column(hlo_matrix_col(v, j));
        double largest = 0, largest_real = 0;

        assert_orthonormal(column);
        for (size_t i = 0; i < v.rows; i++) {
            largest = fmax(largest, hlo_cabs(AT(v, i, j)));
            largest_real = fmax(largest_real, AT(v, i, j).im == 0 ? fabs(AT(v, i, j).re) : 0);
        }
        ck_assert_double_eq_tol(largest_real, largest, 1e-14);
        if (values[j].im == 0)
            assert_in_field(column, field);
    }
}

START_TEST(eig_finds_both_sides)
{
    hlo_matrix a = square_sample(_i), left = copy_of(a), right = copy_of(a), w = zeros(a.rows, a.rows);
    hlo_complex *values = numbers(a.rows), *scratch = numbers(hlo_linalg_eig_scratch(a.rows));

    ck_assert_int_eq(hlo_linalg_eig(copy_of(a), field_of(_i), values, left, right, scratch), 0);
    for (size_t i = 0; i < a.rows; i++)
        AT(w, i, i) = values[i];
    assert_close_beside(product(a, right), product(right, w), a);
    assert_close_beside(product(adjoint_of(left), a), product(w, adjoint_of(left)), a);
    assert_standard_vectors(left, values, field_of(_i));
    assert_standard_vectors(right, values, field_of(_i));
}
END_TEST

static const struct {
    double a[4];
    hlo_complex values[2];
} eig_cases[] = {
    {{1, -2, 2, 1}, {{1, 2}, {1, -2}}},
    {{3, -2, 4, -1}, {{1, 2}, {1, -2}}},
    {{2, 1, 1, 2}, {{3, 0}, {1, 0}}},
    {{1, 1, -1, 3}, {{2, 0}, {2, 0}}},              /* defective */
    {{0, 0x1p200, 0x1p-200, 0}, {{1, 0}, {-1, 0}}}, /* needs balancing */
};

START_TEST(eig_known_values)
{
    hlo_matrix a = real_matrix(2, 2, eig_cases[_i].a), values = zeros(1, 2);
    hlo_complex expected[] = {eig_cases[_i].values[0], eig_cases[_i].values[1]};
    hlo_complex *scratch = numbers(hlo_linalg_eig_scratch(2));

    ck_assert_int_eq(hlo_linalg_eig(a, HLO_LINALG_REAL, values.first, HLO_NO_MATRIX, HLO_NO_MATRIX, scratch), 0);
    assert_close(values, hlo_matrix_of(expected, 1, 2));
}
END_TEST

static const double not_finite[] = {NAN, INFINITY, -INFINITY};

START_TEST(what_is_not_finite_is_refused)
{
    hlo_matrix a = real_matrix(2, 2, (double[]){1, 2, not_finite[_i], 4}), u = zeros(2, 2), v = zeros(2, 2);
    hlo_complex *scratch = numbers(hlo_linalg_svd_scratch(2, 2)), eig[2], schur[2];
    double eigh[2], svd[2];

    ck_assert_int_eq(hlo_linalg_eigh(copy_of(a), HLO_LINALG_LOWER, true, eigh, scratch), HLO_LINALG_NOT_FINITE);
    ck_assert_int_eq(hlo_linalg_svd(copy_of(a), svd, u, v, scratch), HLO_LINALG_NOT_FINITE);
    ck_assert_int_eq(hlo_linalg_schur(copy_of(a), HLO_LINALG_REAL, schur, u), HLO_LINALG_NOT_FINITE);
    ck_assert_int_eq(hlo_linalg_eig(a, HLO_LINALG_REAL, eig, u, v, scratch), HLO_LINALG_NOT_FINITE);
    ck_assert(isnan(eigh[1]) && isnan(svd[1]) && isnan(schur[1].re) && isnan(eig[1].re) && isnan(v.first[3].re));
}
END_TEST

TESTS(spectral)
{
    tcase_add_checked_fixture(tc, NULL, free_matrices);
    tcase_add_loop_test(tc, eigh_diagonalizes, 0, SAMPLES);
    tcase_add_loop_test(tc, svd_reproduces_the_matrix, 0, SAMPLES);
    tcase_add_loop_test(tc, schur_form_is_standard, 0, SAMPLES);
    tcase_add_loop_test(tc, eig_finds_both_sides, 0, SAMPLES);
    ADD_TABLE_TEST(tc, eig_known_values, eig_cases);
    ADD_TABLE_TEST(tc, what_is_not_finite_is_refused, not_finite);
}
