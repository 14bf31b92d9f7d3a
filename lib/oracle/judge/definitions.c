/* What defines each factorization: a small residual, orthonormal vectors, the structure, and the set of eigenvalues. A
 * backend may have claimed only some of the factors, or some of their columns, and each test takes what there is. */
#include "linalg/linalg.h"
#include "oracle/judge/examination.h"

/* A stable algorithm errs by about the root of n last places. LAPACK's own tests allow some tens of them, and Jacobi's
 * rotations lose up to n. */
enum { PLACES_PER_ROOT = 32 };

/* Noise moves an eigenvalue of a general matrix by what its condition makes of it, and a backend by at most this much
 * more, even if the two noisy runs were lucky. */
enum { EIGENVALUE_MARGIN = 16 };

static const hlo_complex one = {1, 0};
static const hlo_test is_free = {HLO_IS_FREE, 0, NULL};

static hlo_claimed result_of(hlo_examination *x, int result, double divisor)
{
    return hlo_claimed_of(x, x->record, result + 1, divisor);
}

static hlo_vector values_of(hlo_examination *x, int result, int version)
{
    return hlo_matrix_row(hlo_version_of(x, x->record, result + 1, version, x->norm), 0);
}

static double modulus(hlo_complex z)
{
    return hlo_hypot(z.re, z.im);
}

static hlo_test test_of_structure(bool holds, const char *definition)
{
    return (hlo_test){holds ? HLO_HOLDS : HLO_FAILS, 0, definition};
}

static void check_orthonormal(hlo_examination *x, hlo_claimed q)
{
    hlo_matrix gram = hlo_product(x, hlo_adjoint(x, q.m), q.m);

    for (size_t j = 0; j < gram.cols && j < gram.rows; j++) {
        double error = 0;
        if (!hlo_is_column_claimed(q, j))
            continue;
        /* A column that is claimed only in part is no unit vector, and a NaN is the fault of its own column. */
        for (size_t i = 0; i < gram.rows; i++) {
            double deviation = modulus(hlo_csub(*hlo_matrix_at(gram, i, j), (hlo_complex){i == j, 0}));
            if (i == j ? !(deviation <= error) : deviation > error && hlo_is_column_claimed(q, i))
                error = deviation;
        }
        hlo_mark_column(q, j, hlo_test_of_unit(x, error, "the vectors are not orthonormal"));
    }
}

/* The eigenvalues of a Hermitian matrix and singular values come sorted, and move no further than the matrix does. */
static hlo_vector check_sorted_values(hlo_examination *x, int result, const char *definition)
{
    hlo_claimed claimed = result_of(x, result, x->norm);
    hlo_vector own = values_of(x, result, HLO_AS_EXACT);

    for (size_t j = 0; j < claimed.m.cols && j < own.size; j++) {
        double error = modulus(hlo_csub(*hlo_matrix_at(claimed.m, 0, j), *hlo_vector_at(own, j)));
        hlo_mark(claimed, 0, j, hlo_test_of_residual(x, error, 1, definition));
    }
    return own;
}

static void check_eigh(hlo_examination *x)
{
    hlo_vector values = check_sorted_values(x, 1, "these are not the matrix's eigenvalues in ascending order");
    hlo_claimed v = result_of(x, 0, 1);
    hlo_matrix av = hlo_product(x, x->a, v.m);

    if (!hlo_attr_int(&x->record->op, EIGH_VECTORS))
        hlo_mark_all(v, is_free);
    for (size_t j = 0; j < values.size && !x->is_out_of_memory; j++) {
        double error = hlo_distance(hlo_matrix_col(av, j), *hlo_vector_at(values, j), hlo_matrix_col(v.m, j));
        if (hlo_is_column_claimed(v, j))
            hlo_mark_column(v, j, hlo_test_of_residual(x, error, 1, "A v = w v does not hold for these eigenvectors"));
    }
    check_orthonormal(x, v);
}

/* For the left singular vectors `u` of `a`. Without its partner, a vector is one of a * a^H, or of the null space. */
static void check_singular_vectors(hlo_examination *x, hlo_matrix a, hlo_claimed u, hlo_claimed v, hlo_vector values)
{
    hlo_matrix image = hlo_product(x, hlo_adjoint(x, a), u.m), back = hlo_product(x, a, image);

    for (size_t j = 0; j < u.m.cols && !x->is_out_of_memory; j++) {
        double s = j < values.size ? hlo_vector_at(values, j)->re : 0, error;
        if (!hlo_is_column_claimed(u, j))
            continue;
        if (j < values.size && hlo_is_column_claimed(v, j))
            error = hlo_distance(hlo_matrix_col(image, j), (hlo_complex){s, 0}, hlo_matrix_col(v.m, j));
        else
            error = fabs(hlo_length(hlo_matrix_col(image, j)) - s) / 2 +
                    hlo_distance(hlo_matrix_col(back, j), (hlo_complex){s * s, 0}, hlo_matrix_col(u.m, j)) / 2;
        hlo_mark_column(u, j, hlo_test_of_residual(x, error, 1, "A v = s u does not hold for these singular vectors"));
    }
    check_orthonormal(x, u);
}

static void check_svd(hlo_examination *x)
{
    hlo_vector values = check_sorted_values(x, 1, "these are not the matrix's singular values in descending order");
    hlo_claimed u = result_of(x, 2, 1), v = result_of(x, 3, 1);

    hlo_mark_all(result_of(x, 0, 1), is_free);
    if (hlo_attr_int(&x->record->op, SVD_VECTORS) == HLO_SVD_NO_VECTORS) {
        hlo_mark_all(u, is_free);
        hlo_mark_all(v, is_free);
        return;
    }
    for (size_t i = 0; i < v.m.rows * v.m.cols; i++)
        v.m.first[i] = hlo_conj(v.m.first[i]);
    v.m = hlo_matrix_transposed(v.m);
    check_singular_vectors(x, x->a, u, v, values);
    check_singular_vectors(x, hlo_adjoint(x, x->a), v, u, values);
}

/* Pairs each of `values` in turn with the nearest of `own` that is still free, and gives the longest distance. */
static double distance_of_sets(hlo_examination *x, hlo_vector values, hlo_vector own)
{
    hlo_vector left = hlo_matrix_row(hlo_new_matrix(x, 1, own.size), 0);
    double longest = 0;

    for (size_t i = 0; i < left.size; i++)
        *hlo_vector_at(left, i) = *hlo_vector_at(own, i);
    for (size_t j = 0; j < values.size && left.size > 0; j++) {
        size_t nearest = 0;
        double distance = INFINITY;
        for (size_t i = 0; i < left.size; i++) {
            double d = modulus(hlo_csub(*hlo_vector_at(values, j), *hlo_vector_at(left, i)));
            nearest = d < distance ? i : nearest;
            distance = hlo_smaller(distance, d);
        }
        longest = hlo_larger(longest, distance);
        *hlo_vector_at(left, nearest) = *hlo_vector_at(left, --left.size);
    }
    return longest;
}

static hlo_test test_of_eigenvalues(hlo_examination *x, hlo_vector values, int result)
{
    hlo_vector own = values_of(x, result, HLO_AS_EXACT);
    double moved = hlo_larger(distance_of_sets(x, values_of(x, result, HLO_AS_NOISY), own),
                              distance_of_sets(x, values_of(x, result, HLO_AS_NOISY_AGAIN), own));
    double growth = hlo_larger(1, EIGENVALUE_MARGIN * moved / (x->share + x->uncertainty));

    return hlo_test_of_residual(x, distance_of_sets(x, values, own), growth, "this is not the set of the matrix's eigenvalues");
}

/* A left vector is a right one of the adjoint, for the conjugate value. */
static void check_eigenvectors(hlo_examination *x, hlo_claimed v, hlo_claimed values, bool is_left)
{
    hlo_matrix av = hlo_product(x, is_left ? hlo_adjoint(x, x->a) : x->a, v.m);
    hlo_matrix quotients = hlo_product(x, hlo_adjoint(x, v.m), av);
    hlo_vector found = hlo_matrix_row(hlo_new_matrix(x, 1, v.m.cols), 0);

    for (size_t j = 0; j < v.m.cols && !x->is_out_of_memory; j++) {
        hlo_complex value = *hlo_matrix_at(quotients, j, j);
        if (hlo_is_claimed(values, 0, j))
            value = is_left ? hlo_conj(*hlo_matrix_at(values.m, 0, j)) : *hlo_matrix_at(values.m, 0, j);
        *hlo_vector_at(found, j) = is_left ? hlo_conj(value) : value;
        if (!hlo_is_column_claimed(v, j))
            continue;

        double error = hlo_distance(hlo_matrix_col(av, j), value, hlo_matrix_col(v.m, j));
        hlo_mark_column(v, j, hlo_test_of_residual(x, error, 1, "A v = w v does not hold for these eigenvectors"));
        hlo_mark_column(v, j, hlo_test_of_unit(x, fabs(hlo_length(hlo_matrix_col(v.m, j)) - 1), "the vectors' length is not 1"));
    }
    if (hlo_is_all_claimed(v) && !hlo_is_all_claimed(values))
        hlo_mark_all(v, test_of_eigenvalues(x, found, 0));
}

static void check_eig(hlo_examination *x)
{
    hlo_claimed values = result_of(x, 0, x->norm);

    if (hlo_is_all_claimed(values))
        hlo_mark_all(values, test_of_eigenvalues(x, hlo_matrix_row(values.m, 0), 0));
    for (int result = 1; result <= 2 && !x->is_out_of_memory; result++) {
        if (hlo_attr_int(&x->record->op, result == 1 ? EIG_LEFT : EIG_RIGHT))
            check_eigenvectors(x, result_of(x, result, 1), values, result == 1);
        else
            hlo_mark_all(result_of(x, result, 1), is_free);
    }
}

/* Reads the eigenvalues off T's diagonal, and gives whether T is triangular, but for a real one's blocks of 2 by 2 that
 * hold a conjugate pair. */
static bool read_schur_form(hlo_claimed t, hlo_vector values)
{
    bool holds = true, is_second_of_pair = false;

    for (size_t j = 0; j < values.size; j++) {
        bool starts_pair = t.parts == 1 && !is_second_of_pair && j + 1 < values.size && hlo_matrix_at(t.m, j + 1, j)->re != 0;
        holds &= hlo_length(hlo_vector_part(hlo_matrix_col(t.m, j), j + 1 + starts_pair, values.size)) == 0;
        if (starts_pair) {
            double a = hlo_matrix_at(t.m, j, j)->re, d = hlo_matrix_at(t.m, j + 1, j + 1)->re;
            double square = -hlo_matrix_at(t.m, j, j + 1)->re * hlo_matrix_at(t.m, j + 1, j)->re - (a - d) * (a - d) / 4;
            holds &= square >= 0;
            *hlo_vector_at(values, j) = (hlo_complex){(a + d) / 2, sqrt(fabs(square))};
            *hlo_vector_at(values, j + 1) = hlo_conj(*hlo_vector_at(values, j));
        } else if (!is_second_of_pair) {
            *hlo_vector_at(values, j) = *hlo_matrix_at(t.m, j, j);
        }
        is_second_of_pair = starts_pair;
    }
    return holds;
}

static hlo_vector all_of(hlo_matrix m)
{
    return hlo_vector_of(m.first, m.rows * m.cols);
}

static void check_schur_vectors(hlo_examination *x, hlo_claimed z, hlo_claimed t)
{
    hlo_matrix similar = hlo_product(x, hlo_adjoint(x, z.m), hlo_product(x, x->a, z.m));
    size_t n = similar.cols, kept_below = z.parts == 1;
    bool has_t = hlo_is_all_claimed(t);

    for (size_t j = 0; j < n && !x->is_out_of_memory; j++) {
        hlo_vector column = hlo_matrix_col(similar, j);
        size_t below = j + 1 + kept_below < n ? j + 1 + kept_below : n;
        double error = has_t ? hlo_distance(column, one, hlo_matrix_col(t.m, j)) : hlo_length(hlo_vector_part(column, below, n));
        hlo_mark_column(z, j, hlo_test_of_residual(x, error, 1, "A = Z T Z^H does not hold"));
    }
    check_orthonormal(x, z);
}

static void check_schur(hlo_examination *x)
{
    hlo_claimed t = result_of(x, 0, x->norm), z = result_of(x, 1, 1), values = result_of(x, 2, x->norm);
    hlo_vector diagonal = hlo_matrix_row(hlo_new_matrix(x, 1, t.m.cols), 0);

    if (x->is_out_of_memory)
        return;
    if (hlo_is_all_claimed(t)) {
        hlo_mark_all(t, test_of_structure(read_schur_form(t, diagonal), "T is not in Schur's triangular form"));
        hlo_mark_all(t, test_of_eigenvalues(x, diagonal, 2));
        hlo_mark_all(t, hlo_test_of_residual(x, fabs(hlo_length(all_of(t.m)) - hlo_length(all_of(x->a))), 1, "T's norm is not that of A"));
    }
    if (hlo_is_all_claimed(values))
        hlo_mark_all(values, test_of_eigenvalues(x, hlo_matrix_row(values.m, 0), 2));
    if (hlo_is_all_claimed(values) && hlo_is_all_claimed(t))
        hlo_mark_all(values, hlo_test_of_unit(x, hlo_distance(hlo_matrix_row(values.m, 0), one, diagonal), "the eigenvalues do not follow T's diagonal"));
    if (!hlo_attr_int(&x->record->op, SCHUR_VECTORS))
        hlo_mark_all(z, is_free);
    else if (hlo_is_all_claimed(z))
        check_schur_vectors(x, z, t);
}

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
static void check_lu(hlo_examination *x)
{
    hlo_claimed packed = result_of(x, 0, 1), pivots = result_of(x, 1, 1);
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
            largest = hlo_larger(largest, modulus(*hlo_matrix_at(l, i, j)) / (double)packed.parts);
        }
    }

    double error = hlo_distance(all_of(hlo_product(x, l, u)), one, all_of(x->a));
    double growth = hlo_smaller((double)l.rows, hlo_larger(1, hlo_length(all_of(u))));
    hlo_mark_all(pivots, test_of_structure(are_in_range, "a pivot is out of range"));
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
    return hlo_distance(all_of(of_a), one, all_of(of_b));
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
    return hlo_test_of_residual(x, hlo_distance(all_of(hlo_product(x, q, r)), one, all_of(x->a)), 1, "A = Q R does not hold");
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

/* Each step takes the longest column that is left, unless the caller has fixed some, so the order is checked only if the
 * judge's own R has it. The lengths are kept by downdating, which is accurate to the root of the precision. */
static bool has_descending_diagonal(const hlo_examination *x, hlo_matrix r, double divisor)
{
    for (size_t i = 1; i < r.rows && i < r.cols; i++)
        if (modulus(*hlo_matrix_at(r, i, i)) > modulus(*hlo_matrix_at(r, i - 1, i - 1)) + divisor * sqrt(x->share))
            return false;
    return true;
}

static void check_qr(hlo_examination *x)
{
    bool is_pivoted = x->record->site->op == HLO_OP_PIVOTED_QR, has_r;
    hlo_claimed packed = result_of(x, 0, 1), order = result_of(x, 1, 1), taus = result_of(x, is_pivoted ? 2 : 1, 1), q;
    hlo_matrix r = upper_triangle(x, packed, &has_r);

    if (x->is_out_of_memory || (is_pivoted && (!has_r || !hlo_is_all_claimed(order))))
        return;
    if (is_pivoted) {
        bool is_permutation = permute_columns(x, order);
        bool is_sorted = has_descending_diagonal(x, r, 1) ||
                         !has_descending_diagonal(x, hlo_version_of(x, x->record, 1, HLO_AS_EXACT, x->norm), 0);
        hlo_mark_all(order, test_of_structure(is_permutation && is_sorted, "the columns are not taken longest first, each once"));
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
        check_orthonormal(x, q);
    }

    hlo_test of_r = hlo_test_of_residual(x, distance_of_grams(x, r, x->a), 2, "R^H R = A^H A does not hold");
    for (size_t i = 0; i < r.rows && has_r; i++)
        for (size_t j = i; j < r.cols; j++)
            hlo_mark(packed, i, j, of_r);
}

/* The factor is unique, and is left to the trials. The other triangle may hold anything. */
static void check_cholesky(hlo_examination *x)
{
    hlo_claimed factor = result_of(x, 0, 1);

    if (!hlo_attr_int(&x->record->op, CHOLESKY_LOWER))
        factor.m = hlo_matrix_transposed(factor.m);
    for (size_t j = 0; j < factor.m.cols; j++)
        for (size_t i = 0; i < j; i++)
            hlo_mark(factor, i, j, is_free);
}

/* Q is checked with the QR that it belongs to. */
static void check_nothing(hlo_examination *x)
{
    (void)x;
}

static void (*const checks[HLO_OP_LIMIT])(hlo_examination *x) = {
    [HLO_OP_EIGH] = check_eigh, [HLO_OP_SVD] = check_svd,       [HLO_OP_EIG] = check_eig,
    [HLO_OP_SCHUR] = check_schur, [HLO_OP_LU] = check_lu,       [HLO_OP_QR] = check_qr,
    [HLO_OP_PIVOTED_QR] = check_qr, [HLO_OP_FORM_Q] = check_nothing, [HLO_OP_CHOLESKY] = check_cholesky,
};

bool hlo_has_definition(hlo_opcode op)
{
    return checks[op] != NULL;
}

/* An op on a Hermitian matrix reads one triangle of it. */
static hlo_matrix factored_matrix(hlo_examination *x, int version, double divisor)
{
    const hlo_node *op = &x->record->op;
    hlo_matrix a = hlo_version_of(x, x->record, HLO_FACTORED, version, divisor);

    if (hlo_opcode_of(op) != HLO_OP_EIGH && hlo_opcode_of(op) != HLO_OP_CHOLESKY)
        return a;

    bool is_lower = hlo_attr_int(op, hlo_opcode_of(op) == HLO_OP_EIGH ? EIGH_LOWER : CHOLESKY_LOWER);
    hlo_matrix lower = is_lower ? a : hlo_matrix_transposed(a);
    for (size_t j = 0; j < lower.cols; j++) {
        hlo_matrix_at(lower, j, j)->im = 0;
        for (size_t i = 0; i < j; i++)
            *hlo_matrix_at(lower, i, j) = hlo_conj(*hlo_matrix_at(lower, j, i));
    }
    return a;
}

/* Gives false if the matrix is empty or not finite. What becomes of that is left to the trials. */
static bool begin_examination(hlo_examination *x)
{
    const hlo_format *format = &x->record->site->format;
    hlo_vector unscaled = all_of(factored_matrix(x, HLO_AS_EXACT, 1));
    double largest = 0;

    for (size_t i = 0; i < unscaled.size; i++)
        largest = hlo_larger(largest, modulus(*hlo_vector_at(unscaled, i)));
    largest = hlo_larger(largest, format->smallest_normal);
    x->norm = largest * hlo_length(all_of(factored_matrix(x, HLO_AS_EXACT, largest)));
    if (!(x->norm <= format->largest) || unscaled.size == 0)
        return false;
    x->norm = hlo_larger(x->norm, format->smallest_normal / format->unit);
    x->a = factored_matrix(x, HLO_AS_EXACT, x->norm);

    double n = (double)(x->a.rows > x->a.cols ? x->a.rows : x->a.cols);
    x->share = (PLACES_PER_ROOT * sqrt(n) + n) * 2 * format->unit;
    x->uncertainty = hlo_distance(all_of(factored_matrix(x, HLO_AS_NOISY, x->norm)), one, all_of(x->a)) / 2 +
                     hlo_distance(all_of(factored_matrix(x, HLO_AS_NOISY_AGAIN, x->norm)), one, all_of(x->a)) / 2;
    return isfinite(x->uncertainty) && !x->is_out_of_memory;
}

bool hlo_check_definition(hlo_factors *factors, const hlo_record *record, const hlo_config *config)
{
    for (size_t member = 0; member < record->members; member++) {
        hlo_examination x = {factors, record, member, .memory = {.config = config}};
        if (begin_examination(&x))
            checks[record->site->op](&x);
        hlo_bump_release(&x.memory);
        if (x.is_out_of_memory)
            return false;
    }
    return true;
}
