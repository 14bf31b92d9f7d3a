/* The definitions of the factorizations that take a fixed number of steps: LU, QR, and the reductions to Hessenberg and
 * to tridiagonal form. */
#include "linalg/linalg.h"
#include "oracle/judge/examination.h"

static const hlo_complex one = {1, 0};

/* The first min(m, n) rows of the upper triangle, divided by the norm. Says whether they are all claimed. */
static hlo_matrix upper_triangle(hlo_examination *x, hlo_claimed packed, bool *is_claimed)
{
    hlo_matrix r = hlo_new_matrix(x, packed.m.rows < packed.m.cols ? packed.m.rows : packed.m.cols, packed.m.cols);

    *is_claimed = true;
    for (size_t i = 0; i < r.rows; i++) {
        for (size_t j = i; j < r.cols; j++) {
            hlo_complex z = *hlo_matrix_at(packed.m, i, j);
            *hlo_matrix_at(r, i, j) = (hlo_complex){z.re / x->norm, z.im / x->norm};
            *is_claimed &= hlo_is_claimed(packed, i, j);
        }
    }
    return r;
}

static void exchange(hlo_vector v, hlo_vector w)
{
    for (size_t i = 0; i < v.size; i++) {
        hlo_complex kept = *hlo_vector_at(v, i);
        *hlo_vector_at(v, i) = *hlo_vector_at(w, i);
        *hlo_vector_at(w, i) = kept;
    }
}

/* Partial pivoting takes the largest |re| + |im|, so no multiplier's is above 1, or for complex ones above 2. */
void hlo_check_lu(hlo_examination *x)
{
    hlo_claimed packed = hlo_claimed_result(x, 0, 1), pivots = hlo_claimed_result(x, 1, 1);
    bool is_claimed, are_in_range = true;
    hlo_matrix u = upper_triangle(x, packed, &is_claimed), l = hlo_new_matrix(x, packed.m.rows, u.rows);
    double largest = 0;

    if (x->is_out_of_memory || !hlo_is_all_claimed(packed) || !hlo_is_all_claimed(pivots))
        return;
    for (size_t j = 0; j < l.cols; j++) {
        double pivot = hlo_matrix_at(pivots.m, 0, j)->re - 1;
        are_in_range &= pivot >= (double)j && pivot < (double)l.rows;
        if (are_in_range)
            exchange(hlo_matrix_row(x->a, j), hlo_matrix_row(x->a, (size_t)pivot));
        for (size_t i = j; i < l.rows; i++) {
            *hlo_matrix_at(l, i, j) = i == j ? one : *hlo_matrix_at(packed.m, i, j);
            largest = hlo_larger(largest, hlo_modulus(*hlo_matrix_at(l, i, j)) / (double)packed.parts);
        }
    }

    double error = hlo_distance(hlo_all_of(hlo_product(x, l, u)), one, hlo_all_of(x->a));
    double growth = hlo_smaller((double)l.rows, hlo_larger(1, hlo_length(hlo_all_of(u))));
    hlo_mark_all(pivots, hlo_test_of_structure(are_in_range, "a pivot is out of range"));
    hlo_mark_all(packed, hlo_test_of_residual(x, error, growth, "P A = L U does not hold"));
    hlo_mark_all(packed, hlo_test_of_unit(x, largest - 1, "a pivot is not the largest of its column"));
}

/* Puts the columns of `a` in the claimed order, and gives whether that has each of them once. */
static bool permute_columns(hlo_examination *x, hlo_claimed order)
{
    hlo_matrix permuted = hlo_new_matrix(x, x->a.rows, x->a.cols), seen = hlo_new_matrix(x, 1, x->a.cols);

    for (size_t j = 0; j < x->a.cols && !x->is_out_of_memory; j++) {
        double from = hlo_matrix_at(order.m, 0, j)->re - 1;
        if (!(from >= 0 && from < (double)x->a.cols) || seen.first[(size_t)from].re != 0)
            return false;
        seen.first[(size_t)from] = one;
        exchange(hlo_matrix_col(permuted, j), hlo_matrix_col(x->a, (size_t)from));
    }
    x->a = permuted;
    return !x->is_out_of_memory;
}

/* Q from the claimed reflectors, with as many columns as there are of those. */
static hlo_matrix q_of_reflectors(hlo_examination *x, hlo_claimed packed, hlo_claimed taus)
{
    hlo_matrix q = hlo_new_matrix(x, packed.m.rows, taus.m.cols);

    for (size_t i = 0; i < q.rows; i++)
        for (size_t j = 0; j < q.cols; j++)
            *hlo_matrix_at(q, i, j) = *hlo_matrix_at(packed.m, i, j);
    if (!x->is_out_of_memory)
        hlo_linalg_form_q(q, taus.m.first, taus.m.cols);
    return q;
}

/* The distance of a^H a from b^H b, or if `b` has no rows, from the identity. */
static double distance_of_grams(hlo_examination *x, hlo_matrix a, hlo_matrix b)
{
    hlo_matrix of_a = hlo_product(x, hlo_adjoint(x, a), a);
    hlo_matrix of_b = b.rows ? hlo_product(x, hlo_adjoint(x, b), b) : hlo_new_matrix(x, a.cols, a.cols);

    for (size_t i = 0; i < of_b.rows && !b.rows; i++)
        *hlo_matrix_at(of_b, i, i) = one;
    return hlo_distance(hlo_all_of(of_a), one, hlo_all_of(of_b));
}

/* Without R, Q is right if Q^H A is triangular and has all of A in it. */
static hlo_matrix triangle_for(hlo_examination *x, hlo_matrix q)
{
    hlo_matrix r = hlo_product(x, hlo_adjoint(x, q), x->a);

    for (size_t i = 0; i < r.rows; i++)
        for (size_t j = 0; j < i && j < r.cols; j++)
            *hlo_matrix_at(r, i, j) = (hlo_complex){0, 0};
    return r;
}

static hlo_test test_of_qr(hlo_examination *x, hlo_matrix q, hlo_matrix r)
{
    return hlo_test_of_residual(x, hlo_distance(hlo_all_of(hlo_product(x, q, r)), one, hlo_all_of(x->a)), 1,
                                "A = Q R does not hold");
}

/* The Q that the module forms, if all of it is claimed, and if in the judge's own run it is the Q of this QR. */
static bool find_formed_q(hlo_examination *x, hlo_claimed *q)
{
    const hlo_record *former = &x->factors->records.at[x->record->formed_q];

    if (x->record->formed_q == 0 || former->is_lost || former->tensors[1].rows != x->a.rows)
        return false;
    *q = hlo_claimed_of(x, former, 1, 1);

    hlo_matrix own = hlo_version_of(x, former, 1, HLO_AS_EXACT, 1);
    bool is_pivoted = x->record->site->op == HLO_OP_PIVOTED_QR;
    return hlo_is_all_claimed(*q) && (is_pivoted ? own.cols >= x->record->tensors[3].columns
                                                 : test_of_qr(x, own, triangle_for(x, own)).state == HLO_HOLDS);
}

/* Each step takes the longest column that is left, unless the caller has fixed some, so the order is checked only if
 * the judge's own R has it. The lengths are kept by downdating, which is accurate to the root of the precision. */
static bool has_descending_diagonal(const hlo_examination *x, hlo_matrix r, double divisor)
{
    for (size_t i = 1; i < r.rows && i < r.cols; i++)
        if (hlo_modulus(*hlo_matrix_at(r, i, i)) >
            hlo_modulus(*hlo_matrix_at(r, i - 1, i - 1)) + divisor * sqrt(x->share))
            return false;
    return true;
}

void hlo_check_qr(hlo_examination *x)
{
    bool is_pivoted = x->record->site->op == HLO_OP_PIVOTED_QR, has_r;
    hlo_claimed packed = hlo_claimed_result(x, 0, 1), order = hlo_claimed_result(x, 1, 1),
                taus = hlo_claimed_result(x, is_pivoted ? 2 : 1, 1), q;
    hlo_matrix r = upper_triangle(x, packed, &has_r);

    if (x->is_out_of_memory || (is_pivoted && (!has_r || !hlo_is_all_claimed(order))))
        return;
    if (is_pivoted) {
        bool is_permutation = permute_columns(x, order);
        bool is_sorted = has_descending_diagonal(x, r, 1) ||
                         !has_descending_diagonal(x, hlo_version_of(x, x->record, 1, HLO_AS_EXACT, x->norm), 0);
        hlo_mark_all(order, hlo_test_of_structure(is_permutation && is_sorted,
                                                  "the columns are not taken longest first, each once"));
        if (!is_permutation)
            return;
    }
    if (hlo_is_all_claimed(packed) && hlo_is_all_claimed(taus)) {
        hlo_matrix reflected = q_of_reflectors(x, packed, taus);
        double error = distance_of_grams(x, reflected, HLO_NO_MATRIX) / sqrt((double)reflected.cols);
        hlo_mark_all(taus, hlo_test_of_unit(x, error, "the reflectors are not unitary"));
        hlo_mark_all(packed, test_of_qr(x, reflected, r));
    }
    if (find_formed_q(x, &q)) {
        hlo_mark_all(q, test_of_qr(x, q.m, has_r ? r : triangle_for(x, q.m)));
        hlo_check_orthonormal(x, q);
    }

    hlo_test of_r = hlo_test_of_residual(x, distance_of_grams(x, r, x->a), 2, "R^H R = A^H A does not hold");
    for (size_t i = 0; i < r.rows && has_r; i++)
        for (size_t j = i; j < r.cols; j++)
            hlo_mark(packed, i, j, of_r);
}

/* Replaces `a` by Q^H a Q, for reflectors that lie below the subdiagonal, and tests whether they are unitary. */
static hlo_test reflect_both_sides(hlo_examination *x, hlo_matrix a, hlo_matrix packed, hlo_vector taus)
{
    size_t count = taus.size;
    hlo_matrix reflectors = hlo_matrix_block(packed, 1, 0, count, count), in_order = hlo_new_matrix(x, 1, count);
    hlo_matrix q = hlo_new_matrix(x, count, count);

    for (size_t i = 0; i < count && !x->is_out_of_memory; i++) {
        in_order.first[i] = *hlo_vector_at(taus, i);
        *hlo_matrix_at(q, i, i) = one;
    }
    if (!x->is_out_of_memory) {
        hlo_linalg_apply_q(reflectors, in_order.first, count, q, HLO_LINALG_LEFT, false);
        hlo_linalg_apply_q(reflectors, in_order.first, count, hlo_matrix_from(a, 1, 0), HLO_LINALG_LEFT, true);
        hlo_linalg_apply_q(reflectors, in_order.first, count, hlo_matrix_from(a, 0, 1), HLO_LINALG_RIGHT, false);
    }
    return hlo_test_of_unit(x, distance_of_grams(x, q, HLO_NO_MATRIX) / sqrt((double)count),
                            "the reflectors are not unitary");
}

void hlo_check_hessenberg(hlo_examination *x)
{
    hlo_claimed packed = hlo_claimed_result(x, 0, 1), taus = hlo_claimed_result(x, 1, 1);
    hlo_matrix h = hlo_claimed_result(x, 0, x->norm).m;

    if (x->is_out_of_memory || !hlo_is_all_claimed(packed) || !hlo_is_all_claimed(taus))
        return;
    for (size_t j = 0; j < h.cols; j++)
        for (size_t i = j + 2; i < h.rows; i++)
            *hlo_matrix_at(h, i, j) = (hlo_complex){0, 0};
    hlo_mark_all(taus, reflect_both_sides(x, x->a, packed.m, hlo_matrix_row(taus.m, 0)));
    hlo_mark_all(packed, hlo_test_of_residual(x, hlo_distance(hlo_all_of(x->a), one, hlo_all_of(h)), 1,
                                              "A = Q H Q^H does not hold"));
}

/* The upper triangle's form is the lower one's with every index reversed. */
void hlo_check_tridiagonal(hlo_examination *x)
{
    bool is_lower = hlo_attr_int(&x->record->op, CHOLESKY_LOWER);
    hlo_claimed packed = hlo_claimed_result(x, 0, 1), taus = hlo_claimed_result(x, 3, 1);
    hlo_claimed diagonals[] = {hlo_claimed_result(x, 1, x->norm), hlo_claimed_result(x, 2, x->norm)};
    hlo_matrix t = hlo_new_matrix(x, x->a.rows, x->a.cols), scaled = hlo_claimed_result(x, 0, x->norm).m;

    if (x->is_out_of_memory || !hlo_is_all_claimed(packed) || !hlo_is_all_claimed(taus))
        return;

    hlo_vector factors = hlo_matrix_row(taus.m, 0);
    hlo_mark_all(taus, is_lower ? reflect_both_sides(x, x->a, packed.m, factors)
                                : reflect_both_sides(x, hlo_matrix_reversed(x->a), hlo_matrix_reversed(packed.m),
                                                     hlo_vector_reversed(factors)));
    for (size_t below = 0; below < 2; below++) {
        for (size_t j = 0; j + below < t.rows; j++) {
            hlo_complex z = is_lower ? *hlo_matrix_at(scaled, j + below, j) : *hlo_matrix_at(scaled, j, j + below);
            *hlo_matrix_at(t, j + below, j) = *hlo_matrix_at(t, j, j + below) = z;
            hlo_mark(diagonals[below], 0, j,
                     hlo_test_of_unit(x, hlo_modulus(hlo_csub(*hlo_matrix_at(diagonals[below].m, 0, j), z)),
                                      "the diagonals are not those in the matrix"));
        }
    }

    hlo_test test =
        hlo_test_of_residual(x, hlo_distance(hlo_all_of(x->a), one, hlo_all_of(t)), 1, "A = Q T Q^H does not hold");
    for (size_t i = 0; i < t.rows; i++)
        for (size_t j = 0; j <= i; j++)
            hlo_mark(packed, is_lower ? i : j, is_lower ? j : i, test);
}
