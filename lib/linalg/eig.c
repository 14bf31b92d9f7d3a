/* Eigenvectors of a general matrix: balance it, find its Schur form T, solve for the eigenvectors of T by back
 * substitution, and take them back. */
#include "linalg/basics.h"

enum { MAX_BALANCING_PASSES = 100, MAX_BALANCING_EXPONENT = 400 };

/* A = D Z T Z^H D^-1, where Z is unitary and D is diagonal. */
typedef struct {
    hlo_matrix t, z;
    double *d;
    hlo_complex *values;
    hlo_linalg_field field;
} schur_form;

/* The power of two by which to multiply a column and divide its row so that their norms come close; 0 if that gains
 * too little. */
static int balancing_exponent(double column, double row)
{
    double before = column + row;
    int exponent = 0;

    if (column == 0 || row == 0)
        return 0;
    for (; column < row / 2; exponent++) {
        column *= 2;
        row /= 2;
    }
    for (; column / 2 >= row; exponent--) {
        column /= 2;
        row *= 2;
    }
    /* A scaling that gains little is left out, or balancing might never end. */
    const double worthwhile = 0.95;
    return column + row < worthwhile * before ? exponent : 0;
}

/* Rounding errors grow with the norm of a matrix, and an exact diagonal similarity can lower that a great deal
 * (Parlett and Reinsch). Sets `d` to its diagonal. */
static void balance(hlo_matrix a, hlo_active_range range, double *d)
{
    hlo_matrix active = hlo_matrix_block(a, range.low, range.low, range.high - range.low, range.high - range.low);
    bool changed = true;

    for (size_t i = 0; i < a.rows; i++)
        d[i] = 1;
    for (int pass = 0; changed && pass < MAX_BALANCING_PASSES && is_wanted(a); pass++) {
        changed = false;
        for (size_t i = range.low; i < range.high; i++) {
            int exponent = balancing_exponent(hlo_vector_norm(hlo_matrix_col(active, i - range.low)),
                                              hlo_vector_norm(hlo_matrix_row(active, i - range.low)));
            int total = ilogb(d[i]) + exponent;

            if (exponent == 0 || total > MAX_BALANCING_EXPONENT || total < -MAX_BALANCING_EXPONENT)
                continue;
            hlo_matrix_scale(as_column(hlo_matrix_col(a, i)), exponent);
            hlo_matrix_scale(as_column(hlo_matrix_row(a, i)), -exponent);
            d[i] = ldexp(1, total);
            changed = true;
        }
    }
}

/* A repeated eigenvalue makes a pivot zero. Raising it to `least` changes T by no more than rounding did. */
static hlo_complex at_least(double least, hlo_complex pivot)
{
    return abs1(pivot) < least ? from_real(least) : pivot;
}

/* Replaces x by the solution of (B - value I) y = x, for a 1 x 1 or 2 x 2 block B, with complete pivoting. */
static void solve_block(hlo_matrix block, hlo_complex value, hlo_vector x)
{
    double least = DBL_EPSILON * abs1(value) + NEGLIGIBLE;
    hlo_complex m[2][2] = {{{0, 0}}};
    size_t p = 0, q = 0;

    for (size_t i = 0; i < x.size; i++)
        for (size_t j = 0; j < x.size; j++) {
            m[i][j] = i == j ? hlo_csub(AT(block, i, j), value) : AT(block, i, j);
            if (abs1(m[i][j]) > abs1(m[p][q])) {
                p = i;
                q = j;
            }
        }
    hlo_complex pivot = at_least(least, m[p][q]), right = ELEMENT(x, p);
    if (x.size == 2) {
        hlo_complex factor = over(m[1 - p][q], pivot);
        hlo_complex second_pivot = at_least(least, hlo_csub(m[1 - p][1 - q], times(factor, m[p][1 - q])));

        ELEMENT(x, 1 - q) = over(hlo_csub(ELEMENT(x, 1 - p), times(factor, right)), second_pivot);
        right = hlo_csub(right, times(m[p][1 - q], ELEMENT(x, 1 - q)));
    }
    ELEMENT(x, q) = over(right, pivot);
}

/* The first row of the diagonal block of T that ends before row `end`. */
static size_t block_start(hlo_matrix t, size_t end)
{
    return end > 1 && !is_zero(AT(t, end - 1, end - 2)) ? end - 2 : end - 1;
}

/* Sets x to a solution of T x = value x, where `value` belongs to the block that ends before row `end`. */
static void back_substitute(hlo_matrix t, size_t end, hlo_complex value, hlo_vector x)
{
    size_t start = block_start(t, end);

    hlo_matrix_fill(as_column(x), from_real(0));
    ELEMENT(x, start) = from_real(1);
    if (start + 2 == end) /* [a b; c a] has the eigenvector (1, i w / b) for a + i w */
        ELEMENT(x, start + 1) = (hlo_complex){0, value.im / AT(t, start, start + 1).re};
    while (start > 0) {
        if (abs1(ELEMENT(x, start)) + abs1(ELEMENT(x, end - 1)) > 0x1p100) /* each tiny pivot makes x grow */
            hlo_matrix_normalize(as_column(x));
        for (size_t j = start; j < end; j++)
            hlo_vector_subtract(hlo_vector_part(x, 0, start), ELEMENT(x, j), hlo_matrix_col(t, j));
        end = start;
        start = block_start(t, end);
        solve_block(hlo_matrix_block(t, start, start, end - start, end - start), value, hlo_vector_part(x, start, end));
    }
}

/* Gives v norm 1 and makes its largest element real: positive too, unless `keep_sign`. */
static void standardize(hlo_vector v, bool keep_sign)
{
    hlo_complex *largest = v.first;

    hlo_matrix_normalize(as_column(v));
    for (size_t i = 1; i < v.size; i++)
        if (hlo_cabs(ELEMENT(v, i)) > hlo_cabs(*largest))
            largest = hlo_vector_at(v, i);
    double modulus = keep_sign ? copysign(hlo_cabs(*largest), largest->re) : hlo_cabs(*largest);
    hlo_vector_divide(v, times(*largest, from_real(hlo_vector_norm(v) / modulus)));
    largest->im = 0;
}

/* Sets v to the left or right eigenvector of A for values[k], which is not the second of a pair. x is scratch. */
static void find_vector(const schur_form *s, size_t k, bool is_pair, hlo_linalg_side side, hlo_vector x, hlo_vector v)
{
    size_t n = x.size;

    if (side == HLO_LINALG_RIGHT) {
        back_substitute(s->t, k + 1 + is_pair, s->values[k], x);
    } else { /* x^H T = value x^H is T^T conj(x) = value conj(x), and T^T reversed is upper triangular again */
        back_substitute(hlo_matrix_reversed(hlo_matrix_transposed(s->t)), n - k, s->values[k], hlo_vector_reversed(x));
        hlo_matrix_conjugate(as_column(x));
    }
    hlo_matrix_normalize(as_column(x));
    hlo_matrix_fill(as_column(v), from_real(0));
    for (size_t j = 0; j < n; j++)
        if (!is_zero(ELEMENT(x, j)))
            hlo_vector_subtract(v, hlo_cneg(ELEMENT(x, j)), hlo_matrix_col(s->z, j));
    for (size_t i = 0; i < n; i++)
        ELEMENT(v, i) = times(ELEMENT(v, i), from_real(side == HLO_LINALG_RIGHT ? s->d[i] : 1 / s->d[i]));
    standardize(v, s->field == HLO_LINALG_REAL);
}

static void find_vectors(const schur_form *s, hlo_linalg_side side, hlo_vector x, hlo_matrix vectors)
{
    for (size_t k = 0; k < vectors.cols && is_wanted(vectors); k++) {
        hlo_vector v = hlo_matrix_col(vectors, k);
        double pair_sign = s->field == HLO_LINALG_REAL ? s->values[k].im : 0;

        if (pair_sign >= 0) {
            find_vector(s, k, pair_sign > 0, side, x, v);
        } else {
            hlo_matrix_copy(as_column(v), as_column(hlo_matrix_col(vectors, k - 1)));
            hlo_matrix_conjugate(as_column(v));
        }
    }
}

/* to = P from, for a permutation matrix P. */
static void permute(hlo_matrix p, const double *from, double *to)
{
    for (size_t i = 0; i < p.rows; i++)
        for (size_t j = 0; j < p.cols; j++)
            if (!is_zero(AT(p, i, j)))
                to[i] = from[j];
}

static int32_t decompose(hlo_matrix a, hlo_linalg_field field, hlo_complex *values, hlo_matrix left, hlo_matrix right,
                         hlo_complex *scratch)
{
    size_t n = a.rows;
    hlo_matrix z = left.rows || right.rows ? by_columns(scratch + 2 * n, n) : HLO_NO_MATRIX;
    schur_form s = {a, z, (double *)(scratch + n), values, field};
    double *permuted_d = s.d + n;

    if (!hlo_matrix_is_finite(a))
        return HLO_LINALG_NOT_FINITE;
    int exponent = hlo_matrix_normalize(a);
    hlo_active_range range = hlo_isolate_eigenvalues(a, z);
    balance(a, range, permuted_d);
    permute(z, permuted_d, s.d);
    exponent += hlo_matrix_normalize(a);
    if (!hlo_reduce_to_schur(a, range, field, values, z))
        return HLO_LINALG_NO_CONVERGENCE;
    find_vectors(&s, HLO_LINALG_LEFT, hlo_vector_of(scratch, n), left);
    find_vectors(&s, HLO_LINALG_RIGHT, hlo_vector_of(scratch, n), right);
    hlo_matrix_scale(hlo_matrix_of(values, 1, n), exponent);
    return 0;
}

size_t hlo_linalg_eig_scratch(size_t n)
{
    return n * (n + 2);
}

int32_t hlo_linalg_eig(hlo_matrix a, hlo_linalg_field field, hlo_complex *values, hlo_matrix left, hlo_matrix right,
                       hlo_complex *scratch)
{
    int32_t info = a.rows ? decompose(a, field, values, left, right, scratch) : 0;

    if (info != 0) {
        hlo_matrix_fill(left, (hlo_complex){(double)NAN, (double)NAN});
        hlo_matrix_fill(right, (hlo_complex){(double)NAN, (double)NAN});
        hlo_matrix_fill(hlo_matrix_of(values, 1, a.rows), (hlo_complex){(double)NAN, (double)NAN});
    }
    return info;
}
