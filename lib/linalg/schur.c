/* The Schur form, by Francis's implicit QR iteration on a Hessenberg matrix H. A complex matrix takes one shift in each
 * sweep. A real one takes a shift and its conjugate together, which keeps the arithmetic real. */
#include "linalg/basics.h"

/* After this many sweeps that find no eigenvalue, an arbitrary shift breaks whatever symmetry is in the way. */
enum { SWEEPS_BEFORE_ARBITRARY_SHIFT = 10 };

/* Whether x is zero within `range`, except perhaps for element i. */
static bool is_alone(hlo_vector x, size_t i, hlo_active_range range)
{
    for (size_t j = range.low; j < range.high; j++)
        if (j != i && !is_zero(ELEMENT(x, j)))
            return false;
    return true;
}

static void swap_indices(hlo_matrix a, hlo_matrix z, size_t i, size_t j)
{
    hlo_vector_swap(hlo_matrix_row(a, i), hlo_matrix_row(a, j));
    hlo_vector_swap(hlo_matrix_col(a, i), hlo_matrix_col(a, j));
    hlo_vector_swap(hlo_matrix_col(z, i), hlo_matrix_col(z, j));
}

/* A diagonal element that is alone in its row or its column is an eigenvalue, exactly. */
hlo_active_range hlo_isolate_eigenvalues(hlo_matrix a, hlo_matrix z)
{
    hlo_active_range range = {0, a.rows};
    size_t before;

    hlo_matrix_set_identity(z);
    do {
        before = range.high;
        for (size_t i = range.high; i-- > 0;)
            if (is_alone(hlo_matrix_row(a, i), i, range))
                swap_indices(a, z, i, --range.high);
    } while (range.high != before);
    do {
        before = range.low;
        for (size_t j = range.low; j < range.high; j++)
            if (is_alone(hlo_matrix_col(a, j), j, range))
                swap_indices(a, z, j, range.low++);
    } while (range.low != before);
    return range;
}

/* Whether H(k, k - 1) may be dropped. It must be small beside its neighbours. While the iteration goes well, it must
 * also leave the small eigenvalues their digits, which is the test of Ahues and Tisseur. */
static bool is_negligible(hlo_matrix h, size_t k, bool stalled)
{
    hlo_complex previous = AT(h, k - 1, k - 1), next = AT(h, k, k);
    double size = abs1(AT(h, k, k - 1)), beside = abs1(previous) + abs1(next);

    if (size <= NEGLIGIBLE)
        return true;
    if (beside == 0 || stalled)
        beside += (k > 1 ? abs1(AT(h, k - 1, k - 2)) : 0) + (k + 1 < h.rows ? abs1(AT(h, k + 1, k)) : 0);
    if (size > DBL_EPSILON * beside)
        return false;
    return stalled || size * abs1(AT(h, k - 1, k)) <= DBL_EPSILON * abs1(next) * abs1(hlo_csub(previous, next));
}

/* The eigenvalues of the block [a b; c d] at (k, k) are d + p +- sqrt(p^2 + b c), where p = (a - d) / 2. */
typedef struct {
    hlo_complex p, bc, discriminant;
} block_terms;

static block_terms terms_of_block(hlo_matrix h, size_t k)
{
    hlo_complex p = times(from_real(0.5), hlo_csub(AT(h, k, k), AT(h, k + 1, k + 1)));
    hlo_complex bc = times(AT(h, k, k + 1), AT(h, k + 1, k));

    return (block_terms){p, bc, hlo_cadd(times(p, p), bc)};
}

/* The eigenvalue that is further from d, less d. The other one, less d, is -b c over this. */
static hlo_complex larger_offset(block_terms t)
{
    hlo_complex root = hlo_csqrt(t.discriminant);

    return t.p.re * root.re + t.p.im * root.im < 0 ? hlo_csub(t.p, root) : hlo_cadd(t.p, root);
}

/* The eigenvalue of the block at (k, k) that is nearer to d. */
static hlo_complex nearer_eigenvalue(hlo_matrix h, size_t k)
{
    block_terms t = terms_of_block(h, k);
    hlo_complex offset = larger_offset(t), d = AT(h, k + 1, k + 1);

    return is_zero(offset) ? d : hlo_csub(d, over(t.bc, offset));
}

static hlo_complex choose_shift(hlo_matrix h, size_t first, size_t last, size_t sweeps)
{
    if (sweeps % SWEEPS_BEFORE_ARBITRARY_SHIFT != 0)
        return nearer_eigenvalue(h, last - 1);
    size_t k = sweeps / SWEEPS_BEFORE_ARBITRARY_SHIFT % 2 ? last : first + 1; /* each end in turn */
    const hlo_complex off_the_axes = {0.8, 0.6};                              /* of length 1 */
    return hlo_cadd(AT(h, k, k), times(off_the_axes, from_real(abs1(AT(h, k, k - 1)))));
}

/* Sets x to the nonzero part of the first column of H - shift I or, for a real H, of its product with
 * H - conj(shift) I. Returns the length of that part. */
static size_t shifted_first_column(hlo_matrix h, hlo_linalg_field field, hlo_complex shift, hlo_complex x[3])
{
    hlo_complex corner = hlo_csub(AT(h, 0, 0), shift), below = AT(h, 1, 0);

    if (field == HLO_LINALG_COMPLEX) {
        x[0] = corner;
        x[1] = below;
        return 2;
    }
    x[0] = from_real(corner.re * corner.re + corner.im * corner.im + AT(h, 0, 1).re * below.re);
    x[1] = from_real(below.re * (corner.re + (AT(h, 1, 1).re - shift.re)));
    x[2] = from_real(below.re * AT(h, 2, 1).re);
    return 3;
}

/* One QR step on rows first..last. The first reflector, which the shift decides, makes a bulge below the subdiagonal;
 * each of the others moves it down one row, until it leaves. */
static void sweep(hlo_matrix h, size_t first, size_t last, hlo_linalg_field field, hlo_complex shift, hlo_matrix z)
{
    hlo_complex start[3];
    size_t reach = shifted_first_column(hlo_matrix_from(h, first, first), field, shift, start);

    for (size_t k = first; k < last; k++) {
        size_t size = smaller(reach, last + 1 - k);
        hlo_vector v = k == first ? hlo_vector_of(start, size) : hlo_vector_part(col_from(h, k, k - 1), 0, size);
        hlo_complex tau = hlo_reflector_make(v);

        hlo_reflect_left(v, hlo_conj(tau), hlo_matrix_block(h, k, k, size, h.cols - k));
        hlo_reflect_right(v, tau, hlo_matrix_block(h, 0, k, smaller(k + size, last) + 1, size));
        hlo_reflect_right(v, tau, hlo_matrix_block(z, 0, k, z.rows, size));
        hlo_matrix_fill(as_column(hlo_vector_part(v, 1, size)), from_real(0));
    }
}

/* H = G H G^T and Z = Z G^T, for a block at (k, k) that has only zeros to its left and below it. */
static void rotate_block(hlo_rotation g, hlo_matrix h, size_t k, hlo_matrix z)
{
    hlo_rotate_columns(g, hlo_matrix_transposed(hlo_matrix_from(h, 0, k)), k, k + 1);
    hlo_rotate_columns(g, hlo_matrix_block(h, 0, 0, k + 2, h.cols), k, k + 1);
    hlo_rotate_columns(g, z, k, k + 1);
}

/* Makes a = d in a real block, by the angle whose double has the tangent (d - a) / (b + c). */
static void equalize_diagonal(hlo_matrix h, size_t k, hlo_matrix z)
{
    double a = AT(h, k, k).re, d = AT(h, k + 1, k + 1).re, sum = AT(h, k, k + 1).re + AT(h, k + 1, k).re;
    hlo_rotation twice = hlo_rotation_onto(&sum, d - a);
    double cosine = sqrt((1 + twice.c) / 2);

    rotate_block((hlo_rotation){cosine, twice.s / (2 * cosine)}, h, k, z);
    AT(h, k, k) = AT(h, k + 1, k + 1) = from_real((a + d) / 2);
}

/* Makes c = 0 in a real block with real eigenvalues, by rotating the eigenvector (offset, c) onto the first axis. */
static void split_block(hlo_matrix h, size_t k, hlo_matrix z)
{
    block_terms t = terms_of_block(h, k);
    bool triangular = is_zero(AT(h, k, k + 1)); /* then (0, 1) is an eigenvector, exactly */
    double offset = triangular ? 0 : larger_offset(t).re, c = AT(h, k + 1, k).re;
    hlo_complex one = from_real(AT(h, k + 1, k + 1).re + offset);
    hlo_complex other = triangular ? AT(h, k, k) : nearer_eigenvalue(h, k);
    double sign = triangular ? copysign(1, c) : copysign(1, offset);
    hlo_rotation g = hlo_rotation_onto(&offset, c);

    rotate_block((hlo_rotation){sign * g.c, sign * g.s}, h, k, z);
    AT(h, k, k) = one;
    AT(h, k + 1, k + 1) = other;
    AT(h, k + 1, k) = from_real(0);
}

/* Leaves a real 2 x 2 block triangular, or as [a b; c a] with b c < 0. */
static void standardize_block(hlo_matrix h, size_t k, hlo_matrix z)
{
    if (terms_of_block(h, k).discriminant.re < 0)
        equalize_diagonal(h, k, z);
    /* Rounding in that rotation can turn a close pair real. */
    if (terms_of_block(h, k).discriminant.re >= 0 && !is_zero(AT(h, k + 1, k)))
        split_block(h, k, z);
}

/* Takes eigenvalues off the bottom of the range, one or a real block at a time. Returns whether that converged. */
static bool iterate(hlo_matrix h, hlo_active_range range, hlo_linalg_field field, hlo_matrix z)
{
    size_t sweeps = 0;

    while (range.high > range.low) {
        size_t last = range.high - 1, first = last;

        while (first > range.low && !is_negligible(h, first, sweeps > 2 * SWEEPS_BEFORE_ARBITRARY_SHIFT))
            first--;
        if (first > range.low)
            AT(h, first, first - 1) = from_real(0);
        if (first == last || (first + 1 == last && field == HLO_LINALG_REAL)) {
            if (first < last)
                standardize_block(h, first, z);
            range.high = first;
            sweeps = 0;
        } else if (++sweeps <= MAX_SWEEPS_PER_VALUE * h.rows && is_wanted(h)) {
            sweep(h, first, last, field, choose_shift(h, first, last, sweeps), z);
        } else {
            return false;
        }
    }
    return true;
}

static void read_eigenvalues(hlo_matrix t, hlo_linalg_field field, hlo_complex *values)
{
    for (size_t k = 0; k < t.rows; k++) {
        values[k] = field == HLO_LINALG_REAL ? from_real(AT(t, k, k).re) : AT(t, k, k);
        if (k > 0 && !is_zero(AT(t, k, k - 1))) {
            values[k - 1].im = sqrt(-terms_of_block(t, k - 1).bc.re);
            values[k].im = -values[k - 1].im;
        }
    }
}

bool hlo_reduce_to_schur(hlo_matrix a, hlo_active_range range, hlo_linalg_field field, hlo_complex *values,
                         hlo_matrix z)
{
    size_t n = a.rows;
    hlo_complex *taus = values;

    if (n == 0)
        return true;
    hlo_linalg_hessenberg(a, range.low, range.high, taus);
    if (z.rows)
        hlo_linalg_apply_q(hlo_matrix_from(a, 1, 0), taus, n - 1, hlo_matrix_from(z, 0, 1), HLO_LINALG_RIGHT, false);
    for (size_t k = 0; k + 2 < n; k++)
        hlo_matrix_fill(as_column(col_from(a, k + 2, k)), from_real(0));
    if (!iterate(a, range, field, z))
        return false;
    read_eigenvalues(a, field, values);
    return true;
}

int32_t hlo_linalg_schur(hlo_matrix a, hlo_linalg_field field, hlo_complex *values, hlo_matrix z)
{
    hlo_matrix value_list = hlo_matrix_of(values, 1, a.rows);
    bool finite = hlo_matrix_is_finite(a);
    int exponent = hlo_matrix_normalize(a);

    if (finite && hlo_reduce_to_schur(a, hlo_isolate_eigenvalues(a, z), field, values, z)) {
        hlo_matrix_scale(a, exponent);
        hlo_matrix_scale(value_list, exponent);
        return 0;
    }
    hlo_matrix_fill(a, (hlo_complex){(double)NAN, (double)NAN});
    hlo_matrix_fill(z, (hlo_complex){(double)NAN, (double)NAN});
    hlo_matrix_fill(value_list, (hlo_complex){(double)NAN, (double)NAN});
    return finite ? HLO_LINALG_NO_CONVERGENCE : HLO_LINALG_NOT_FINITE;
}
