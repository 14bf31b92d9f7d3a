/* The factorizations and solvers that do not iterate. Known values come from exact arithmetic. */
#include "linalg/matrices.h"

START_TEST(lu_reproduces_the_matrix)
{
    hlo_matrix a = sample(_i), lu = copy_of(a);
    size_t k = smaller(a.rows, a.cols);
    int32_t *pivots = room(k, sizeof *pivots);

    hlo_linalg_lu(lu, pivots);
    hlo_matrix l = band_of(hlo_matrix_block(lu, 0, 0, a.rows, k), a.rows, 0);
    for (size_t i = 0; i < k; i++) {
        AT(l, i, i) = from_real(1);
        hlo_vector_swap(hlo_matrix_row(a, i), hlo_matrix_row(a, (size_t)pivots[i] - 1));
    }
    assert_close(product(l, band_of(hlo_matrix_block(lu, 0, 0, k, a.cols), 0, a.cols)), a);
    assert_in_field(lu, field_of(_i));
}
END_TEST

static const struct {
    hlo_complex a[4];
    int32_t pivot, lu_info, cholesky_info;
} small_cases[] = {
    {{{1, 0}, {2, 0}, {2, 0}, {4, 0}}, 2, 2, 2},   /* singular */
    {{{0, 0}, {0, 0}, {0, 0}, {0, 0}}, 1, 1, 1},   /* the first zero counts */
    {{{1, 0}, {0, 0}, {-1, 0}, {3, 0}}, 1, 0, 0},  /* the first maximum wins */
    {{{3, 0}, {0, 0}, {2, 2}, {3, 0}}, 2, 0, 0},   /* |re| + |im|, not the modulus */
    {{{NAN, 0}, {0, 0}, {1, 0}, {1, 0}}, 1, 0, 1}, /* NaN is neither zero nor positive */
};

START_TEST(pivots_and_info)
{
    hlo_matrix a = zeros(2, 2);
    int32_t pivots[2];

    for (size_t i = 0; i < 4; i++)
        a.first[i] = small_cases[_i].a[i];
    ck_assert_int_eq(hlo_linalg_lu(copy_of(a), pivots), small_cases[_i].lu_info);
    ck_assert_int_eq(pivots[0], small_cases[_i].pivot);
    ck_assert_int_eq(hlo_linalg_cholesky(a, HLO_LINALG_LOWER), small_cases[_i].cholesky_info);
}
END_TEST

START_TEST(cholesky_recovers_the_factor)
{
    size_t n = (size_t)_i / 2;
    hlo_matrix l = band_of(random_matrix(n, n, field_of(_i)), n, 0);

    for (size_t i = 0; i < n; i++)
        AT(l, i, i) = from_real(3);
    hlo_matrix a = product(l, adjoint_of(l)), lower = band_of(a, n, 0), upper = band_of(a, 0, n);
    ck_assert_int_eq(hlo_linalg_cholesky(lower, HLO_LINALG_LOWER), 0);
    ck_assert_int_eq(hlo_linalg_cholesky(upper, HLO_LINALG_UPPER), 0);
    assert_close(lower, l);
    assert_close(upper, adjoint_of(l));
}
END_TEST

START_TEST(triangular_solve_in_every_form)
{
    bool right = _i & 1, upper = _i & 2, unit = _i & 4;
    hlo_linalg_op op = (hlo_linalg_op)(_i / 8);
    hlo_matrix a = random_matrix(4, 4, HLO_LINALG_COMPLEX), t = band_of(a, upper ? 0 : 4, upper ? 4 : 0);
    hlo_matrix x = random_matrix(right ? 3 : 4, right ? 4 : 3, HLO_LINALG_COMPLEX);

    for (size_t i = 0; unit && i < 4; i++)
        AT(t, i, i) = from_real(1);
    if (op == HLO_LINALG_ADJOINT)
        t = adjoint_of(t);
    else if (op == HLO_LINALG_TRANSPOSE)
        t = hlo_matrix_transposed(t);
    hlo_matrix b = right ? product(x, t) : product(t, x);
    hlo_linalg_solve_triangular(a, b, right ? HLO_LINALG_RIGHT : HLO_LINALG_LEFT,
                                upper ? HLO_LINALG_UPPER : HLO_LINALG_LOWER, op, unit);
    assert_close(b, x);
}
END_TEST

START_TEST(singular_systems)
{
    hlo_matrix a = real_matrix(2, 2, (double[]){0, 0, 1, 1}), b = real_matrix(2, 1, (double[]){1, 1});
    hlo_complex one[] = {{1, 0}}, ones[] = {{1, 0}, {1, 0}};

    hlo_linalg_solve_triangular(a, b, HLO_LINALG_LEFT, HLO_LINALG_LOWER, HLO_LINALG_AS_IS, false);
    ck_assert(b.first[0].re == INFINITY && b.first[1].re == -INFINITY);
    assert_in_field(b, HLO_LINALG_REAL);
    ck_assert_int_eq(hlo_linalg_solve_tridiagonal(numbers(1), numbers(2), numbers(1), b), 1);
    ck_assert_int_eq(hlo_linalg_solve_tridiagonal(one, ones, (hlo_complex[]){{1, 0}}, b), 2);
}
END_TEST

static hlo_complex *diagonal_from(hlo_matrix a, size_t i, size_t j)
{
    hlo_complex *elements = numbers(a.rows ? a.rows - i - j : 0);

    for (size_t k = 0; k + i + j < a.rows; k++)
        elements[k] = AT(a, k + i, k + j);
    return elements;
}

START_TEST(tridiagonal_solve)
{
    size_t n = (size_t)_i / 2;
    hlo_matrix a = band_of(random_matrix(n, n, field_of(_i)), 1, 1);
    hlo_matrix b = product(a, random_matrix(n, 2, field_of(_i))), x = copy_of(b);

    ck_assert(!hlo_linalg_solve_tridiagonal(diagonal_from(a, 1, 0), diagonal_from(a, 0, 0), diagonal_from(a, 0, 1), x));
    assert_close(product(a, x), b);
}
END_TEST

static hlo_matrix q_of(hlo_matrix reflectors, const hlo_complex *taus)
{
    size_t count = smaller(reflectors.rows, reflectors.cols);
    hlo_matrix q = zeros(reflectors.rows, reflectors.rows);

    hlo_matrix_copy(q, hlo_matrix_block(reflectors, 0, 0, q.rows, count));
    hlo_linalg_form_q(q, taus, count);
    assert_orthonormal(q);
    return q;
}

START_TEST(qr_and_its_q)
{
    hlo_matrix a = sample(_i), qr = copy_of(a);
    size_t k = smaller(a.rows, a.cols);
    hlo_complex *taus = numbers(k);

    hlo_linalg_qr(qr, taus);
    hlo_matrix q = q_of(qr, taus);
    assert_close(product(q, band_of(qr, 0, a.cols)), a);
    assert_in_field(q, field_of(_i));
    for (int adjoint = 0; adjoint < 2; adjoint++) {
        hlo_matrix c = random_matrix(a.rows, a.rows, field_of(_i)), left = copy_of(c), right = copy_of(c);

        hlo_linalg_apply_q(qr, taus, k, left, HLO_LINALG_LEFT, adjoint);
        hlo_linalg_apply_q(qr, taus, k, right, HLO_LINALG_RIGHT, adjoint);
        assert_close(left, product(adjoint ? adjoint_of(q) : q, c));
        assert_close(right, product(c, adjoint ? adjoint_of(q) : q));
    }
}
END_TEST

static const struct {
    int32_t fixed[3], columns[3];
    double qr[6], tau;
} pivoted_cases[] = {
    {{0, 0, 0}, {2, 1, 3}, {-5, -0.6, -0.8, 0.5, -0.8, 0.6}, 1.6},
    {{0, 0, 1}, {3, 2, 1}, {-1, -4, 0, 1, -3, -1}, 1},
};

START_TEST(pivoted_qr_conventions)
{
    hlo_matrix a = real_matrix(2, 3, (double[]){1, 3, 0, 0, 4, 1});
    hlo_complex taus[2];
    int32_t columns[3] = {pivoted_cases[_i].fixed[0], pivoted_cases[_i].fixed[1], pivoted_cases[_i].fixed[2]};

    hlo_linalg_qr_pivoted(a, columns, taus);
    ck_assert_mem_eq(columns, pivoted_cases[_i].columns, sizeof columns);
    assert_elements(a, pivoted_cases[_i].qr);
    assert_elements(hlo_matrix_of(taus, 1, 2), (double[]){pivoted_cases[_i].tau, 0});
}
END_TEST

/* Q of a reduction that leaves the first row and column alone. */
static hlo_matrix bordered_q(hlo_matrix a, const hlo_complex *taus)
{
    hlo_matrix q = zeros(a.rows, a.rows);

    hlo_matrix_set_identity(q);
    if (a.rows)
        hlo_matrix_copy(hlo_matrix_from(q, 1, 1), q_of(hlo_matrix_from(a, 1, 0), taus));
    return q;
}

START_TEST(hessenberg_and_tridiagonal_forms)
{
    hlo_matrix a = square_sample(_i), h = copy_of(a), t = copy_of(a), flipped = copy_of(hlo_matrix_reversed(a));
    size_t n = a.rows, m = n ? n - 1 : 0;
    hlo_complex *taus = numbers(m), *upper_taus = numbers(m);
    double *d = room(n, sizeof *d), *e = room(m, sizeof *e);

    hlo_linalg_hessenberg(h, 0, n, taus);
    hlo_matrix q = bordered_q(h, taus);
    assert_close(product(product(q, band_of(h, 1, n)), adjoint_of(q)), a);

    hlo_linalg_tridiagonalize(t, HLO_LINALG_LOWER, d, e, taus);
    q = bordered_q(t, taus);
    hlo_matrix band = hermitian_of(band_of(t, 1, 0), HLO_LINALG_LOWER);
    assert_close(product(product(q, band), adjoint_of(q)), hermitian_of(a, HLO_LINALG_LOWER));

    hlo_linalg_tridiagonalize(flipped, HLO_LINALG_UPPER, d, e, upper_taus);
    assert_close(hlo_matrix_reversed(flipped), t);
    assert_close(hlo_matrix_reversed(hlo_matrix_of(upper_taus, 1, m)), hlo_matrix_of(taus, 1, m));
    for (size_t i = 0; i < m; i++)
        ck_assert(d[i] == AT(flipped, i, i).re && e[i] == AT(flipped, i, i + 1).re);
}
END_TEST

TESTS(direct)
{
    tcase_add_checked_fixture(tc, NULL, free_matrices);
    tcase_add_loop_test(tc, lu_reproduces_the_matrix, 0, SAMPLES);
    ADD_TABLE_TEST(tc, pivots_and_info, small_cases);
    tcase_add_loop_test(tc, cholesky_recovers_the_factor, 0, 16);
    tcase_add_loop_test(tc, triangular_solve_in_every_form, 0, 24);
    tcase_add_test(tc, singular_systems);
    tcase_add_loop_test(tc, tridiagonal_solve, 0, 16);
    tcase_add_loop_test(tc, qr_and_its_q, 0, SAMPLES);
    ADD_TABLE_TEST(tc, pivoted_qr_conventions, pivoted_cases);
    tcase_add_loop_test(tc, hessenberg_and_tridiagonal_forms, 0, SAMPLES);
}
