/* The definitions of eigenvalues and eigenvectors, of singular values and vectors, and of the Schur form. */
#include "oracle/judge/examination.h"

/* Noise moves an eigenvalue of a general matrix by what its condition makes of it, and a backend by at most this much
 * more, even if the two noisy runs were lucky. */
enum { EIGENVALUE_MARGIN = 16 };

static const hlo_complex one = {1, 0};

static hlo_vector values_of(hlo_examination *x, int result, int version)
{
    return hlo_matrix_row(hlo_version_of(x, x->record, result + 1, version, x->norm), 0);
}

/* The eigenvalues of a Hermitian matrix and singular values come sorted, and move no further than the matrix does. */
static hlo_vector check_sorted_values(hlo_examination *x, int result, const char *definition)
{
    hlo_claimed claimed = hlo_claimed_result(x, result, x->norm);
    hlo_vector own = values_of(x, result, HLO_AS_EXACT);

    for (size_t j = 0; j < claimed.m.cols && j < own.size; j++) {
        double error = hlo_modulus(hlo_csub(*hlo_matrix_at(claimed.m, 0, j), *hlo_vector_at(own, j)));
        hlo_mark(claimed, 0, j, hlo_test_of_residual(x, error, 1, definition));
    }
    return own;
}

void hlo_check_eigh(hlo_examination *x)
{
    hlo_vector values = check_sorted_values(x, 1, "these are not the matrix's eigenvalues in ascending order");
    hlo_claimed v = hlo_claimed_result(x, 0, 1);
    hlo_matrix av = hlo_product(x, x->a, v.m);

    if (!hlo_attr_int(&x->record->op, EIGH_VECTORS))
        hlo_mark_all(v, HLO_ANYTHING_GOES);
    for (size_t j = 0; j < values.size && !x->is_out_of_memory; j++) {
        double error = hlo_distance(hlo_matrix_col(av, j), *hlo_vector_at(values, j), hlo_matrix_col(v.m, j));
        if (hlo_is_column_claimed(v, j))
            hlo_mark_column(v, j, hlo_test_of_residual(x, error, 1, "A v = w v does not hold for these eigenvectors"));
    }
    hlo_check_orthonormal(x, v);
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
    hlo_check_orthonormal(x, u);
}

void hlo_check_svd(hlo_examination *x)
{
    hlo_vector values = check_sorted_values(x, 1, "these are not the matrix's singular values in descending order");
    hlo_claimed u = hlo_claimed_result(x, 2, 1), v = hlo_claimed_result(x, 3, 1);

    hlo_mark_all(hlo_claimed_result(x, 0, 1), HLO_ANYTHING_GOES);
    if (hlo_attr_int(&x->record->op, SVD_VECTORS) == HLO_SVD_NO_VECTORS) {
        hlo_mark_all(u, HLO_ANYTHING_GOES);
        hlo_mark_all(v, HLO_ANYTHING_GOES);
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
            double d = hlo_modulus(hlo_csub(*hlo_vector_at(values, j), *hlo_vector_at(left, i)));
            nearest = d < distance ? i : nearest;
            distance = hlo_smaller(distance, d);
        }
        longest = hlo_larger(longest, distance);
        *hlo_vector_at(left, nearest) = *hlo_vector_at(left, left.size - 1);
        left.size--;
    }
    return longest;
}

static hlo_test test_of_eigenvalues(hlo_examination *x, hlo_vector values, int result)
{
    hlo_vector own = values_of(x, result, HLO_AS_EXACT);
    double moved = hlo_larger(distance_of_sets(x, values_of(x, result, HLO_AS_NOISY), own),
                              distance_of_sets(x, values_of(x, result, HLO_AS_NOISY_AGAIN), own));
    double growth = hlo_larger(1, EIGENVALUE_MARGIN * moved / (x->share + x->uncertainty));

    return hlo_test_of_residual(x, distance_of_sets(x, values, own), growth,
                                "this is not the set of the matrix's eigenvalues");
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
        hlo_mark_column(
            v, j, hlo_test_of_unit(x, fabs(hlo_length(hlo_matrix_col(v.m, j)) - 1), "the vectors' length is not 1"));
    }
    if (hlo_is_all_claimed(v) && !hlo_is_all_claimed(values))
        hlo_mark_all(v, test_of_eigenvalues(x, found, 0));
}

void hlo_check_eig(hlo_examination *x)
{
    hlo_claimed values = hlo_claimed_result(x, 0, x->norm);

    if (hlo_is_all_claimed(values))
        hlo_mark_all(values, test_of_eigenvalues(x, hlo_matrix_row(values.m, 0), 0));
    for (int result = 1; result <= 2 && !x->is_out_of_memory; result++) {
        if (hlo_attr_int(&x->record->op, result == 1 ? EIG_LEFT : EIG_RIGHT))
            check_eigenvectors(x, hlo_claimed_result(x, result, 1), values, result == 1);
        else
            hlo_mark_all(hlo_claimed_result(x, result, 1), HLO_ANYTHING_GOES);
    }
}

/* Reads the eigenvalues off T's diagonal, and gives whether T is triangular, but for a real one's blocks of 2 by 2 that
 * hold a conjugate pair. */
static bool read_schur_form(hlo_claimed t, hlo_vector values)
{
    bool holds = true, is_second_of_pair = false;

    for (size_t j = 0; j < values.size; j++) {
        bool starts_pair =
            t.parts == 1 && !is_second_of_pair && j + 1 < values.size && hlo_matrix_at(t.m, j + 1, j)->re != 0;
        holds &= hlo_length(hlo_vector_part(hlo_matrix_col(t.m, j), j + 1 + starts_pair, values.size)) == 0;
        if (starts_pair) {
            double a = hlo_matrix_at(t.m, j, j)->re, d = hlo_matrix_at(t.m, j + 1, j + 1)->re;
            double square =
                -hlo_matrix_at(t.m, j, j + 1)->re * hlo_matrix_at(t.m, j + 1, j)->re - (a - d) * (a - d) / 4;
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

static void check_schur_vectors(hlo_examination *x, hlo_claimed z, hlo_claimed t)
{
    hlo_matrix similar = hlo_product(x, hlo_adjoint(x, z.m), hlo_product(x, x->a, z.m));
    size_t n = similar.cols, kept_below = z.parts == 1;
    bool has_t = hlo_is_all_claimed(t);

    for (size_t j = 0; j < n && !x->is_out_of_memory; j++) {
        hlo_vector column = hlo_matrix_col(similar, j);
        size_t below = j + 1 + kept_below < n ? j + 1 + kept_below : n;
        double error =
            has_t ? hlo_distance(column, one, hlo_matrix_col(t.m, j)) : hlo_length(hlo_vector_part(column, below, n));
        hlo_mark_column(z, j, hlo_test_of_residual(x, error, 1, "A = Z T Z^H does not hold"));
    }
    hlo_check_orthonormal(x, z);
}

void hlo_check_schur(hlo_examination *x)
{
    hlo_claimed t = hlo_claimed_result(x, 0, x->norm), z = hlo_claimed_result(x, 1, 1),
                values = hlo_claimed_result(x, 2, x->norm);
    hlo_vector diagonal = hlo_matrix_row(hlo_new_matrix(x, 1, t.m.cols), 0);

    if (x->is_out_of_memory)
        return;
    if (hlo_is_all_claimed(t)) {
        hlo_mark_all(t, hlo_test_of_structure(read_schur_form(t, diagonal), "T is not in Schur's triangular form"));
        hlo_mark_all(t, test_of_eigenvalues(x, diagonal, 2));
        hlo_mark_all(t, hlo_test_of_residual(x, fabs(hlo_length(hlo_all_of(t.m)) - hlo_length(hlo_all_of(x->a))), 1,
                                             "T's norm is not that of A"));
    }
    if (hlo_is_all_claimed(values))
        hlo_mark_all(values, test_of_eigenvalues(x, hlo_matrix_row(values.m, 0), 2));
    if (hlo_is_all_claimed(values) && hlo_is_all_claimed(t))
        hlo_mark_all(values, hlo_test_of_unit(x, hlo_distance(hlo_matrix_row(values.m, 0), one, diagonal),
                                              "the eigenvalues do not follow T's diagonal"));
    if (!hlo_attr_int(&x->record->op, SCHUR_VECTORS))
        hlo_mark_all(z, HLO_ANYTHING_GOES);
    else if (hlo_is_all_claimed(z))
        check_schur_vectors(x, z, t);
}
