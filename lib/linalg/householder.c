/* Householder reflectors, and the factorizations that take a fixed number of them. */
#include "linalg/basics.h"

/* Columns are reflected a few at a time, which uses the cache well whichever way the matrix lies. */
enum { STRIP = 8 };

hlo_complex hlo_reflector_make(hlo_vector x)
{
    hlo_vector tail = hlo_vector_part(x, 1, x.size);

    if (x.first->im == 0 && hlo_vector_norm(tail) == 0)
        return from_real(0);
    int exponent = hlo_matrix_normalize(as_column(x));
    hlo_complex alpha = *x.first;
    double beta = -copysign(hlo_vector_norm(x), alpha.re); /* the sign for which alpha - beta cannot cancel */
    hlo_complex head = hlo_csub(alpha, from_real(beta));

    hlo_vector_divide(tail, head);
    *x.first = from_real(ldexp(beta, exponent));
    return over(head, from_real(-beta));
}

/* C -= tau v (v^H C), for at most STRIP columns; with conj(v) for v if `conjugate`. */
static void reflect_strip(hlo_vector v, bool conjugate, hlo_complex tau, hlo_matrix c)
{
    hlo_complex w[STRIP];

    for (size_t j = 0; j < c.cols; j++)
        w[j] = AT(c, 0, j);
    for (size_t i = 1; i < c.rows; i++) {
        hlo_complex factor = conj_if(!conjugate, ELEMENT(v, i));
        for (size_t j = 0; j < c.cols; j++)
            w[j] = hlo_cadd(w[j], times(factor, AT(c, i, j)));
    }
    for (size_t j = 0; j < c.cols; j++) {
        w[j] = times(tau, w[j]);
        AT(c, 0, j) = hlo_csub(AT(c, 0, j), w[j]);
    }
    for (size_t i = 1; i < c.rows; i++) {
        hlo_complex factor = conj_if(conjugate, ELEMENT(v, i));
        for (size_t j = 0; j < c.cols; j++)
            AT(c, i, j) = hlo_csub(AT(c, i, j), times(factor, w[j]));
    }
}

static void reflect(hlo_vector v, bool conjugate, hlo_complex tau, hlo_matrix c)
{
    if (is_zero(tau))
        return;
    for (size_t j = 0; j < c.cols; j += STRIP)
        reflect_strip(v, conjugate, tau, hlo_matrix_block(c, 0, j, c.rows, smaller(STRIP, c.cols - j)));
}

void hlo_reflect_left(hlo_vector v, hlo_complex tau, hlo_matrix c)
{
    reflect(v, false, tau, c);
}

/* (C H)^T = H^T C^T, and H^T is the reflector of conj(v). */
void hlo_reflect_right(hlo_vector v, hlo_complex tau, hlo_matrix c)
{
    reflect(v, true, tau, hlo_matrix_transposed(c));
}

hlo_complex hlo_reflect_first_column(hlo_matrix a)
{
    hlo_vector v = hlo_matrix_col(a, 0);
    hlo_complex tau = hlo_reflector_make(v);

    hlo_reflect_left(v, hlo_conj(tau), hlo_matrix_from(a, 0, 1));
    return tau;
}

void hlo_linalg_qr(hlo_matrix a, hlo_complex *taus)
{
    for (size_t k = 0; k < smaller(a.rows, a.cols) && is_wanted(a); k++)
        taus[k] = hlo_reflect_first_column(hlo_matrix_from(a, k, k));
}

static void swap_numbered_columns(hlo_matrix a, int32_t *numbers, size_t i, size_t j)
{
    int32_t held = numbers[i];

    numbers[i] = numbers[j];
    numbers[j] = held;
    hlo_vector_swap(hlo_matrix_col(a, i), hlo_matrix_col(a, j));
}

/* Measuring afresh costs no more than the reflection that follows, and cannot cancel as updating the norms would. */
static size_t longest_column(hlo_matrix a)
{
    size_t best = 0;
    double longest = 0;

    for (size_t j = 0; j < a.cols; j++) {
        double length = hlo_vector_norm(hlo_matrix_col(a, j));
        if (length > longest) {
            longest = length;
            best = j;
        }
    }
    return best;
}

void hlo_linalg_qr_pivoted(hlo_matrix a, int32_t *columns, hlo_complex *taus)
{
    size_t fixed = 0;

    for (size_t j = 0; j < a.cols; j++) {
        bool to_front = columns[j] != 0;

        columns[j] = (int32_t)(j + 1);
        if (to_front)
            swap_numbered_columns(a, columns, fixed++, j);
    }
    for (size_t k = 0; k < smaller(a.rows, a.cols) && is_wanted(a); k++) {
        hlo_matrix rest = hlo_matrix_from(a, k, k);

        if (k >= fixed)
            swap_numbered_columns(a, columns, k, k + longest_column(rest));
        taus[k] = hlo_reflect_first_column(rest);
    }
}

/* Applies the reflectors to the identity, last first: H(k) then touches nothing to the left of its own column. */
void hlo_linalg_form_q(hlo_matrix a, const hlo_complex *taus, size_t count)
{
    for (size_t k = a.cols; k-- > 0 && is_wanted(a);) {
        hlo_complex tau = k < count ? taus[k] : from_real(0);

        hlo_reflect_left(col_from(a, k, k), tau, hlo_matrix_from(a, k, k + 1));
        for (size_t i = 0; i < a.rows; i++) /* e(k) - tau v */
            AT(a, i, k) = i > k && k < count ? times(hlo_cneg(tau), AT(a, i, k)) : from_real(0);
        AT(a, k, k) = hlo_csub(from_real(1), tau);
    }
}

void hlo_linalg_apply_q(hlo_matrix reflectors, const hlo_complex *taus, size_t count, hlo_matrix c,
                        hlo_linalg_side side, bool adjoint)
{
    bool last_first = (side == HLO_LINALG_LEFT) != adjoint;

    for (size_t step = 0; step < count && is_wanted(reflectors); step++) {
        size_t k = last_first ? count - 1 - step : step;
        hlo_vector v = col_from(reflectors, k, k);

        if (side == HLO_LINALG_LEFT)
            hlo_reflect_left(v, conj_if(adjoint, taus[k]), hlo_matrix_from(c, k, 0));
        else
            hlo_reflect_right(v, conj_if(adjoint, taus[k]), hlo_matrix_from(c, 0, k));
    }
}

void hlo_linalg_hessenberg(hlo_matrix a, size_t low, size_t high, hlo_complex *taus)
{
    hlo_matrix top = hlo_matrix_block(a, 0, 0, high, a.cols), corner = hlo_matrix_block(a, 0, 0, high, high);

    for (size_t k = 0; k + 1 < a.rows; k++)
        taus[k] = from_real(0);
    for (size_t k = low; k + 1 < high && is_wanted(a); k++) {
        taus[k] = hlo_reflect_first_column(hlo_matrix_from(top, k + 1, k));
        hlo_reflect_right(col_from(top, k + 1, k), taus[k], hlo_matrix_from(corner, 0, k + 1));
    }
}

/* y = A x, for a Hermitian A that is given by its lower triangle. */
static void multiply_hermitian(hlo_matrix a, hlo_vector x, hlo_vector y)
{
    for (size_t i = 0; i < a.rows; i++) {
        hlo_complex sum = times(from_real(AT(a, i, i).re), ELEMENT(x, i));

        for (size_t j = 0; j < i; j++) {
            sum = hlo_cadd(sum, times(AT(a, i, j), ELEMENT(x, j)));
            ELEMENT(y, j) = hlo_cadd(ELEMENT(y, j), times(hlo_conj(AT(a, i, j)), ELEMENT(x, i)));
        }
        ELEMENT(y, i) = sum;
    }
}

/* A = H^H A H on the lower triangle. That is A - v w^H - w v^H, where p = tau A v and w = p - tau (p^H v) v / 2. */
static void reflect_hermitian(hlo_matrix a, hlo_vector v, hlo_complex tau, hlo_vector w)
{
    hlo_complex beta = *v.first;

    *v.first = from_real(1);
    multiply_hermitian(a, v, w);
    for (size_t i = 0; i < w.size; i++)
        ELEMENT(w, i) = times(tau, ELEMENT(w, i));
    hlo_vector_subtract(w, times(times(from_real(0.5), tau), hlo_vector_dot(w, v)), v);
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j <= i; j++) {
            hlo_complex vw = times(ELEMENT(v, i), hlo_conj(ELEMENT(w, j)));
            hlo_complex wv = times(ELEMENT(w, i), hlo_conj(ELEMENT(v, j)));
            AT(a, i, j) = hlo_csub(AT(a, i, j), hlo_cadd(vw, wv));
        }
    *v.first = beta;
}

void hlo_linalg_tridiagonalize(hlo_matrix a, hlo_linalg_triangle triangle, double *diagonal, double *off_diagonal,
                               hlo_complex *taus)
{
    size_t n = a.rows;
    bool upper = triangle == HLO_LINALG_UPPER;
    hlo_matrix lower = upper ? hlo_matrix_reversed(a) : a;
    hlo_vector tau_list = hlo_vector_of(taus, n ? n - 1 : 0);

    if (upper)
        tau_list = hlo_vector_reversed(tau_list);
    for (size_t k = 0; k + 1 < n && is_wanted(a); k++) {
        hlo_vector v = col_from(lower, k + 1, k);
        hlo_complex tau = hlo_reflector_make(v);

        if (!is_zero(tau)) /* the taus still to come lend their room to w */
            reflect_hermitian(hlo_matrix_from(lower, k + 1, k + 1), v, tau, hlo_vector_part(tau_list, k, n - 1));
        ELEMENT(tau_list, k) = tau;
        off_diagonal[upper ? n - 2 - k : k] = v.first->re;
    }
    for (size_t k = 0; k < n; k++) {
        diagonal[k] = AT(a, k, k).re;
        AT(a, k, k).im = 0;
    }
}
