/* The singular value decomposition, by the steps of linalg/svd.c: reflectors make a tall matrix bidiagonal, and a QR
 * iteration drives the superdiagonal to zero. That matrix is stored as its transpose, and its vectors are rows. */
#include "ref/ref.h"
#include "tile/matrices/rotations.h"

enum { LINE_D, LINE_E, LINE_LEFT_TAUS, LINE_RIGHT_TAUS, LINE_QR_TAUS, LINE_REFLECTOR, LINE_PRODUCT };

/* U B V^T, which every step keeps the same. */
typedef struct {
    double *d, *e; /* B's diagonal and superdiagonal */
    hlo_rotated u, v;
    double epsilon;
} bidiagonal;

static double *line(const hlo_mat_work *work, ptrdiff_t which)
{
    return hlo_mat_at(work->rooms[HLO_ROOM_LINES], which, 0);
}

/* The left reflectors stay in the rows. The right ones come from columns, and have a room of their own if needed. */
static void bidiagonalize(const hlo_mat_work *work, hlo_mat a, double *d, double *e)
{
    double *left_taus = line(work, LINE_LEFT_TAUS), *right_taus = line(work, LINE_RIGHT_TAUS);
    double *product = line(work, LINE_PRODUCT);
    hlo_mat kept = work->rooms[HLO_ROOM_REFLECTORS];

    for (ptrdiff_t k = 0; k < a.rows && hlo_mat_goes_on(work); k++) {
        double *u = hlo_mat_at(a, k, k), *v = kept.rows > 0 ? hlo_mat_at(kept, k, k) : line(work, LINE_REFLECTOR);
        hlo_mat rest = hlo_mat_from(a, k + 1, k + 1);
        left_taus[k] = hlo_mat_make_reflector(work, u, a.columns - k);
        d[k] = u[0];
        if (rest.rows == 0)
            break;
        hlo_mat_reflect(work, hlo_mat_from(a, k + 1, k), u, left_taus[k]);
        for (ptrdiff_t r = 0; r < rest.rows; r++)
            v[r] = *hlo_mat_at(a, k + 1 + r, k);
        right_taus[k] = hlo_mat_make_reflector(work, v, rest.rows);
        e[k] = v[0];
        v[0] = 1;
        hlo_mat_vector_times(work, product, v, rest);
        hlo_mat_scale_row(product, rest.columns, right_taus[k]);
        hlo_mat_subtract_outer(work, rest, v, 1, product);
    }
}

/* The smaller singular value of [f g; 0 h]: the two have the product |f h|. */
static double smaller_singular_value(double f, double g, double h)
{
    double larger = (sqrt((f + h) * (f + h) + g * g) + sqrt((f - h) * (f - h) + g * g)) / 2;

    return fabs(f / larger * h);
}

/* One QR step on rows first..last: rotations of columns and of rows take turns to move a bulge down and out. */
static void sweep(bidiagonal *b, ptrdiff_t first, ptrdiff_t last)
{
    double *d = b->d, *e = b->e, diagonal = d[first], beside = e[first];
    double shift = smaller_singular_value(d[last - 1], e[last - 1], d[last]);

    /* A shift that swamps the top of the block would make the bulge underflow. */
    if (fabs(diagonal) < DBL_EPSILON * shift)
        shift = 0;

    double above = (fabs(diagonal) - shift) * (fabs(diagonal) + shift) / diagonal, bulge = beside;
    for (ptrdiff_t k = first; k < last; k++) {
        hlo_turn g = hlo_turn_onto(&above, bulge);
        if (k > first)
            e[k - 1] = above;
        hlo_turn_pair(g, &diagonal, &beside);
        hlo_rotate_rows(&b->v, g, k, k + 1);

        double below = g.c * d[k + 1];
        g = hlo_turn_onto(&diagonal, g.s * d[k + 1]);
        d[k] = diagonal;
        hlo_turn_pair(g, &beside, &below);
        hlo_rotate_rows(&b->u, g, k, k + 1);
        above = beside;
        diagonal = below;
        if (k + 1 < last) {
            bulge = g.s * e[k + 1];
            beside = g.c * e[k + 1];
        }
    }
    d[last] = diagonal;
    e[last - 1] = above;
}

/* With d[row] zero, rotates e[row] along its row and out of the matrix. */
static void clear_row(bidiagonal *b, ptrdiff_t row, ptrdiff_t last)
{
    double stray = b->e[row];

    b->e[row] = 0;
    for (ptrdiff_t k = row + 1; k <= last; k++) {
        hlo_turn g = hlo_turn_onto(&b->d[k], stray);
        stray = 0;
        if (k < last)
            hlo_turn_pair(g, &b->e[k], &stray);
        hlo_rotate_rows(&b->u, g, k, row);
    }
}

/* With d[last] zero, rotates e[last - 1] up its column and out of the matrix. */
static void clear_last_column(bidiagonal *b, ptrdiff_t first, ptrdiff_t last)
{
    double stray = b->e[last - 1];

    b->e[last - 1] = 0;
    for (ptrdiff_t k = last - 1; k >= first; k--) {
        hlo_turn g = hlo_turn_onto(&b->d[k], stray);
        stray = 0;
        if (k > first)
            hlo_turn_pair(g, &b->e[k - 1], &stray);
        hlo_rotate_rows(&b->v, g, k, last);
    }
}

/* A sweep cannot pass a zero on the diagonal, but such a zero lets the block be split. Gives whether it was. */
static bool split_at_zero(bidiagonal *b, ptrdiff_t first, ptrdiff_t last)
{
    for (ptrdiff_t k = first; k <= last; k++) {
        double beside = (k > first ? fabs(b->e[k - 1]) : 0) + (k < last ? fabs(b->e[k]) : 0);
        if (fabs(b->d[k]) > DBL_EPSILON * beside + HLO_MAT_NEGLIGIBLE)
            continue;
        b->d[k] = 0;
        if (k < last)
            clear_row(b, k, last);
        else
            clear_last_column(b, first, last);
        return true;
    }
    return false;
}

static bool is_negligible(const bidiagonal *b, ptrdiff_t i)
{
    return fabs(b->e[i]) <= 2 * b->epsilon * (fabs(b->d[i]) + fabs(b->d[i + 1])) + HLO_MAT_NEGLIGIBLE;
}

/* Gives whether the superdiagonal reached zero. */
static bool diagonalize(const hlo_mat_work *work, bidiagonal *b, ptrdiff_t n)
{
    ptrdiff_t last = n - 1;

    for (ptrdiff_t step = 0; last > 0 && step < HLO_MAT_MOST_SWEEPS * n && hlo_mat_goes_on(work); step++) {
        ptrdiff_t first = last;
        while (first > 0 && !is_negligible(b, first - 1))
            first--;
        if (first > 0)
            b->e[first - 1] = 0;
        if (first == last)
            last--;
        else if (!split_at_zero(b, first, last))
            sweep(b, first, last);
    }
    hlo_finish_rotating(&b->u);
    hlo_finish_rotating(&b->v);
    return last == 0;
}

/* Gives the matrix that is to be made bidiagonal: this one, or the triangle of its QR factorization. */
static hlo_mat shortened(const hlo_mat_work *work, hlo_mat a)
{
    hlo_mat square = work->rooms[HLO_ROOM_SQUARE];

    if (square.rows == 0)
        return a;
    hlo_mat_factor_rows(work, a, line(work, LINE_QR_TAUS));
    hlo_mat_fill(square, 0);
    for (ptrdiff_t r = 0; r < square.rows; r++)
        memcpy(hlo_mat_at(square, r, 0), hlo_mat_at(a, r, 0), (size_t)(r + 1) * sizeof(double));
    return square;
}

static int32_t decompose(const hlo_mat_work *work, hlo_mat a, hlo_mat u, hlo_mat v)
{
    ptrdiff_t n = a.rows;
    bool wants_vectors = u.rows > 0;
    hlo_mat small_u = wants_vectors ? hlo_mat_block(u, 0, 0, n, n) : u;
    bidiagonal b = {line(work, LINE_D), line(work, LINE_E), hlo_begin_rotating(work, small_u, 0),
                    hlo_begin_rotating(work, v, 1), hlo_mat_epsilon(work)};
    int exponent;

    if (!hlo_mat_normalize(a, &exponent))
        return HLO_LINALG_NOT_FINITE;

    hlo_mat reduced = shortened(work, a);
    bidiagonalize(work, reduced, b.d, b.e);
    if (wants_vectors) {
        hlo_mat_set_identity(u);
        hlo_mat_set_identity(v);
        hlo_mat_unreflect(work, hlo_mat_from(v, 1, 1), true,
                          hlo_mat_block(work->rooms[HLO_ROOM_REFLECTORS], 0, 0, n - 1, n - 1),
                          line(work, LINE_RIGHT_TAUS));
    }
    if (!diagonalize(work, &b, n))
        return HLO_LINALG_NO_CONVERGENCE;
    for (ptrdiff_t i = 0; i < n; i++) {
        if (b.d[i] < 0 && wants_vectors)
            hlo_mat_scale_row(hlo_mat_at(v, i, 0), n, -1);
        b.d[i] = exponent ? ldexp(fabs(b.d[i]), exponent) : fabs(b.d[i]);
    }
    hlo_sort_with_rows(b.d, n, true, small_u, v);
    if (!wants_vectors)
        return 0;
    if (reduced.first == a.first) {
        hlo_mat_unreflect(work, u, false, a, line(work, LINE_LEFT_TAUS));
    } else {
        hlo_mat_unreflect(work, small_u, false, reduced, line(work, LINE_LEFT_TAUS));
        hlo_mat_unreflect(work, u, false, a, line(work, LINE_QR_TAUS));
    }
    return 0;
}

static void clear_result(const hlo_frame *frame, const hlo_node *op, int index)
{
    hlo_view result = hlo_result(frame, op, index);

    if (result.shape.count > 0)
        memset(result.data, 0, (size_t)result.shape.count * result.width);
}

hlo_status hlo_tile_run_svd(hlo_frame *frame, const hlo_node *op)
{
    enum { DESTROYED, VALUES, U, V_TRANSPOSED, INFO };
    hlo_view given = hlo_operand(frame, op, 0);
    bool is_tall = given.shape.dims[given.shape.rank - 2] >= given.shape.dims[given.shape.rank - 1];
    int32_t *infos = hlo_result_data(frame, op, INFO);
    hlo_mat_work work;

    HLO_TRY(hlo_mat_begin(frame, op, &work));

    hlo_mat a = work.rooms[HLO_ROOM_MAIN], u = work.rooms[HLO_ROOM_OTHER], v = work.rooms[HLO_ROOM_RIGHT];
    hlo_mat values = hlo_mat_block(work.rooms[HLO_ROOM_LINES], LINE_D, 0, 1, a.rows);
    clear_result(frame, op, DESTROYED);
    if (u.rows == 0) {
        clear_result(frame, op, U);
        clear_result(frame, op, V_TRANSPOSED);
    }
    for (ptrdiff_t i = 0; i < work.member_count && hlo_mat_goes_on(&work); i++) {
        hlo_mat_widen(&work, is_tall ? hlo_mat_transposed(a) : a, given.data, i);
        infos[i] = decompose(&work, a, u, v);
        if (infos[i] != 0) {
            hlo_mat_fill(values, (double)(double)NAN);
            hlo_mat_fill(u, (double)(double)NAN);
            hlo_mat_fill(v, (double)(double)NAN);
        }
        hlo_mat_narrow(&work, hlo_result_data(frame, op, VALUES), i, values);
        if (u.rows == 0)
            continue;
        /* A wide matrix is the transpose of a tall one, so U and V trade places. */
        hlo_mat_narrow(&work, hlo_result_data(frame, op, U), i, hlo_mat_transposed(is_tall ? u : v));
        hlo_mat_narrow(&work, hlo_result_data(frame, op, V_TRANSPOSED), i, is_tall ? v : u);
    }
    return HLO_OK;
}
