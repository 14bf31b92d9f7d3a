/* Eigenvalues of a symmetric matrix, by the steps of linalg/eigh.c: reflectors make it tridiagonal, with diagonal d and
 * off-diagonal e, and the implicit QR iteration drives e to zero. The eigenvectors are rows here. */
#include "ref/ref.h"
#include "tile/matrices/rotations.h"

enum { LINE_D, LINE_E, LINE_TAUS, LINE_V, LINE_W, LINE_X, LINE_Y };

static double *line(const hlo_mat_work *work, ptrdiff_t which)
{
    return hlo_mat_at(work->rooms[HLO_ROOM_LINES], which, 0);
}

/* The upper triangle defines the matrix. Beside the diagonal the micro-kernel needs its mirror image. */
static void mend_lower_triangle(hlo_mat a)
{
    for (ptrdiff_t r = 1; r < a.rows; r++) {
        ptrdiff_t block = r & -HLO_MATRIX_LANES;
        for (ptrdiff_t c = 0; c < r; c++)
            *hlo_mat_at(a, r, c) = c < block ? 0 : *hlo_mat_at(a, c, r);
    }
}

/* H A H is A - v w^T - w v^T, where p = tau A v and w = p - tau (p . v) v / 2. Each such update waits for the next
 * reflector x, so that one pass over the matrix both makes it and gives y = A x. */
static void tridiagonalize(const hlo_mat_work *work, hlo_mat a)
{
    double *d = line(work, LINE_D), *e = line(work, LINE_E), *taus = line(work, LINE_TAUS);
    double *v = line(work, LINE_V), *w = line(work, LINE_W), *x = line(work, LINE_X), *y = line(work, LINE_Y);
    ptrdiff_t n = a.rows;

    hlo_mat_fill(hlo_mat_rows(work->rooms[HLO_ROOM_LINES], LINE_V, 2), 0);
    for (ptrdiff_t k = 0; k < n && hlo_mat_goes_on(work); k++) {
        double *row = hlo_mat_at(a, k, 0), own_v = v[k], own_w = w[k];
        ptrdiff_t next = k + 1;
        for (ptrdiff_t c = k; c < n; c++)
            row[c] -= own_v * w[c] + own_w * v[c];
        d[k] = row[k];
        if (next == n)
            break;
        taus[k] = hlo_mat_make_reflector(work, row + next, n - next);
        e[k] = row[next];
        for (ptrdiff_t c = next & -HLO_MATRIX_LANES; c < n; c++) {
            x[c] = c > next ? row[c] : c == next;
            y[c] = 0;
        }
        work->micro[HLO_MICRO_SYMMETRIC](&(hlo_symmetric_job){a.first, y, v, w, x, a.down, next, n});

        double tau = taus[k], along = tau * tau / 2 * hlo_mat_dot(work, y + next, x + next, n - next);
        for (ptrdiff_t c = next & -HLO_MATRIX_LANES; c < n; c++) {
            v[c] = x[c];
            w[c] = tau * y[c] - along * x[c];
        }
    }
}

/* The eigenvalue of [a b; b c] that is nearer to c. */
static double wilkinson_shift(double a, double b, double c)
{
    double half_gap = (a - c) / 2;

    return c - b / (half_gap + copysign(sqrt(half_gap * half_gap + b * b), half_gap)) * b;
}

/* One QR step on rows first..last: each rotation moves a bulge down one row, until it leaves. */
static void sweep(double *d, double *e, ptrdiff_t first, ptrdiff_t last, hlo_rotated *z)
{
    double above = d[first] - wilkinson_shift(d[last - 1], e[last - 1], d[last]), bulge = e[first];
    double diagonal = d[first], beside = e[first];

    for (ptrdiff_t k = first; k < last; k++) {
        hlo_turn g = hlo_turn_onto(&above, bulge);
        double mixed = (d[k + 1] - diagonal) * g.s + 2 * beside * g.c;
        if (k > first)
            e[k - 1] = above;
        d[k] = diagonal + g.s * mixed;
        diagonal = d[k + 1] - g.s * mixed;
        above = g.c * mixed - beside;
        if (k + 1 < last) {
            bulge = g.s * e[k + 1];
            beside = g.c * e[k + 1];
        }
        hlo_rotate_rows(z, g, k, k + 1);
    }
    d[last] = diagonal;
    e[last - 1] = above;
}

/* Gives whether that converged. */
static bool diagonalize(const hlo_mat_work *work, ptrdiff_t n, hlo_rotated *z)
{
    double *d = line(work, LINE_D), *e = line(work, LINE_E), tolerance = hlo_mat_epsilon(work) / 2;
    ptrdiff_t sweeps_left = HLO_MAT_MOST_SWEEPS * n;

    for (ptrdiff_t last = n - 1; last > 0;) {
        ptrdiff_t first = last;
        while (first > 0 && fabs(e[first - 1]) > tolerance * (fabs(d[first - 1]) + fabs(d[first])) + HLO_MAT_NEGLIGIBLE)
            first--;
        if (first > 0)
            e[first - 1] = 0;
        if (first == last)
            last--;
        else if (sweeps_left-- > 0 && hlo_mat_goes_on(work))
            sweep(d, e, first, last, z);
        else
            return false;
    }
    hlo_finish_rotating(z);
    return true;
}

static int32_t decompose(const hlo_mat_work *work, hlo_mat a, hlo_mat vectors)
{
    hlo_rotated z = hlo_begin_rotating(work, vectors, 0);
    double *values = line(work, LINE_D);
    ptrdiff_t n = a.rows;
    int exponent;

    mend_lower_triangle(a);
    if (!hlo_mat_normalize(a, &exponent))
        return HLO_LINALG_NOT_FINITE;
    tridiagonalize(work, a);
    if (vectors.rows > 0) {
        hlo_mat_set_identity(vectors);
        hlo_mat_unreflect(work, hlo_mat_from(vectors, 1, 1), true, hlo_mat_block(a, 0, 1, n - 1, n - 1),
                          line(work, LINE_TAUS));
    }
    if (!diagonalize(work, n, &z))
        return HLO_LINALG_NO_CONVERGENCE;
    hlo_sort_with_rows(values, n, false, vectors, (hlo_mat){0});
    for (ptrdiff_t i = 0; i < n && exponent != 0; i++)
        values[i] = ldexp(values[i], exponent);
    return 0;
}

hlo_status hlo_tile_run_eigh(hlo_frame *frame, const hlo_node *op)
{
    char *given = hlo_operand_data(frame, op, 0), *all_values = hlo_result_data(frame, op, 1);
    hlo_view all_vectors = hlo_result(frame, op, 0);
    int32_t *infos = hlo_result_data(frame, op, 2);
    bool is_lower = hlo_attr_int(op, EIGH_LOWER);
    hlo_mat_work work;

    HLO_TRY(hlo_mat_begin(frame, op, &work));

    hlo_mat a = work.rooms[HLO_ROOM_MAIN], vectors = work.rooms[HLO_ROOM_OTHER];
    hlo_mat values = hlo_mat_rows(work.rooms[HLO_ROOM_LINES], LINE_D, 1);
    if (vectors.rows == 0)
        memset(all_vectors.data, 0, (size_t)all_vectors.shape.count * all_vectors.width);
    for (ptrdiff_t i = 0; i < work.member_count && hlo_mat_goes_on(&work); i++) {
        /* As in the reference, an upper triangle is taken from its far end, which reverses each eigenvector. */
        hlo_mat_widen(&work, hlo_mat_transposed(is_lower ? a : hlo_mat_reversed(a)), given, i);
        infos[i] = decompose(&work, a, vectors);
        if (infos[i] != 0) {
            hlo_mat_fill(values, (double)(double)NAN);
            hlo_mat_fill(vectors, (double)(double)NAN);
        }
        hlo_mat_narrow(&work, all_values, i, values);
        if (vectors.rows > 0)
            hlo_mat_narrow(&work, all_vectors.data, i,
                           hlo_mat_transposed(is_lower ? vectors : hlo_mat_mirrored(vectors)));
    }
    return HLO_OK;
}
