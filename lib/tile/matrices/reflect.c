/* Householder reflectors, one at a time and in blocks, and the QR factorization. */
#include "ref/ref.h"
#include "tile/matrices/matrices.h"

enum { BLOCK = HLO_REFLECTOR_BLOCK };

static bool is_all_zeros(const double *x, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < count; i++)
        if (x[i] != 0)
            return false;
    return true;
}

double hlo_mat_make_reflector(const hlo_mat_work *work, double *x, ptrdiff_t count)
{
    const double safe_range = 0x1p800;
    double tail_squares = hlo_mat_dot(work, x + 1, x + 1, count - 1);
    int exponent = 0;

    if (!(tail_squares > 1 / safe_range && tail_squares + x[0] * x[0] < safe_range)) {
        if (is_all_zeros(x + 1, count - 1))
            return 0;
        hlo_mat_normalize((hlo_mat){x, 1, count, 0, 1}, &exponent);
        tail_squares = hlo_mat_dot(work, x + 1, x + 1, count - 1);
    }

    /* With this sign the subtraction cannot cancel. */
    double beta = -copysign(sqrt(x[0] * x[0] + tail_squares), x[0]), head = x[0] - beta;
    hlo_mat_scale_row(x + 1, count - 1, 1 / head);
    x[0] = exponent ? ldexp(beta, exponent) : beta;
    return head / -beta;
}

void hlo_mat_reflect(const hlo_mat_work *work, hlo_mat c, double *v, double tau)
{
    /* So many rows are still in the cache when their turn comes again. */
    enum { TOGETHER = 8 };
    double held = v[0], products[TOGETHER];

    v[0] = 1;
    for (ptrdiff_t top = 0; top < c.rows && tau != 0; top += TOGETHER) {
        hlo_mat rows = hlo_mat_rows(c, top, hlo_least(TOGETHER, c.rows - top));
        hlo_mat_times_vector(work, products, rows, v);
        for (ptrdiff_t r = 0; r < rows.rows; r++)
            products[r] *= tau;
        hlo_mat_subtract_outer(work, rows, products, 1, v);
    }
    v[0] = held;
}

/* C = C H(0) H(1) ..., or with the last first. That is C - (C V^T) Y, where row i of V is v(i), and row i of Y is
 * tau(i) (v(i) - the sum of (v(i) . v(j)) Y(j) over the reflectors j that come after it): a triangular system. */
static void reflect_by_block(const hlo_mat_work *work, hlo_mat c, hlo_mat reflectors, const double *taus,
                             bool last_first)
{
    hlo_mat room = work->rooms[HLO_ROOM_BLOCK];
    ptrdiff_t count = reflectors.rows, length = reflectors.columns;
    hlo_mat v = hlo_mat_block(room, 0, 0, count, length), y = hlo_mat_block(room, BLOCK, 0, count, length);
    hlo_mat overlaps = hlo_mat_block(room, 2 * BLOCK, 0, count, count);
    hlo_mat products = {hlo_mat_at(room, 3 * BLOCK, 0), c.rows, count, BLOCK, 1};

    for (ptrdiff_t i = 0; i < count; i++) {
        double *row = hlo_mat_at(v, i, 0);
        memcpy(row, hlo_mat_at(reflectors, i, 0), (size_t)length * sizeof(double));
        memset(row, 0, (size_t)i * sizeof(double));
        row[i] = 1;
        memcpy(hlo_mat_at(y, i, 0), row, (size_t)length * sizeof(double));
        hlo_mat_scale_row(hlo_mat_at(y, i, 0), length, taus[i]);
    }
    hlo_mat_multiply(work, overlaps, HLO_MAT_SET, y, hlo_mat_transposed(v));
    if (last_first)
        hlo_mat_solve_lower(work, overlaps, true, y);
    else
        hlo_mat_solve_lower(work, hlo_mat_reversed(overlaps), true, hlo_mat_upside_down(y));
    hlo_mat_multiply(work, products, HLO_MAT_SET, c, hlo_mat_transposed(v));
    hlo_mat_multiply(work, c, HLO_MAT_SUBTRACT, products, y);
}

/* A block costs about as much to set up as to apply to its own number of rows. */
static bool pays_to_block(const hlo_mat_work *work, ptrdiff_t rows)
{
    return work->rooms[HLO_ROOM_BLOCK].rows > 0 && rows > BLOCK;
}

void hlo_mat_factor_rows(const hlo_mat_work *work, hlo_mat a, double *taus)
{
    ptrdiff_t steps = hlo_least(a.rows, a.columns);

    for (ptrdiff_t start = 0; start < steps && hlo_mat_goes_on(work); start += BLOCK) {
        ptrdiff_t end = hlo_least(start + BLOCK, steps);
        ptrdiff_t singly_to = pays_to_block(work, a.rows - end) ? end : a.rows;
        for (ptrdiff_t k = start; k < end; k++) {
            double *v = hlo_mat_at(a, k, k);
            taus[k] = hlo_mat_make_reflector(work, v, a.columns - k);
            hlo_mat_reflect(work, hlo_mat_block(a, k + 1, k, singly_to - k - 1, a.columns - k), v, taus[k]);
        }
        if (singly_to < a.rows)
            reflect_by_block(work, hlo_mat_from(a, end, start),
                             hlo_mat_block(a, start, start, end - start, a.columns - start), taus + start, false);
    }
}

void hlo_mat_unreflect(const hlo_mat_work *work, hlo_mat c, bool is_identity, hlo_mat reflectors, const double *taus)
{
    for (ptrdiff_t end = reflectors.rows, start; end > 0 && hlo_mat_goes_on(work); end = start) {
        start = (end - 1) / BLOCK * BLOCK;

        /* The identity's rows before a reflector's start are still zero from there on. */
        hlo_mat part = hlo_mat_from(c, is_identity ? start : 0, start);
        if (pays_to_block(work, part.rows)) {
            reflect_by_block(work, part, hlo_mat_block(reflectors, start, start, end - start, part.columns),
                             taus + start, true);
            continue;
        }
        for (ptrdiff_t k = end - 1; k >= start; k--)
            hlo_mat_reflect(work, hlo_mat_from(c, is_identity ? k : 0, k), hlo_mat_at(reflectors, k, k), taus[k]);
    }
}

hlo_status hlo_tile_run_qr(hlo_frame *frame, const hlo_node *op)
{
    char *given = hlo_operand_data(frame, op, 0);
    char *factors = hlo_result_data(frame, op, 0), *all_taus = hlo_result_data(frame, op, 1);
    hlo_mat_work work;

    HLO_TRY(hlo_mat_begin(frame, op, &work));

    hlo_mat a = work.rooms[HLO_ROOM_MAIN];
    hlo_mat taus = hlo_mat_block(work.rooms[HLO_ROOM_LINES], 0, 0, 1, hlo_least(a.rows, a.columns));
    for (ptrdiff_t i = 0; i < work.member_count && hlo_mat_goes_on(&work); i++) {
        hlo_mat_widen(&work, hlo_mat_transposed(a), given, i);
        hlo_mat_factor_rows(&work, a, taus.first);
        hlo_mat_narrow(&work, factors, i, hlo_mat_transposed(a));
        hlo_mat_narrow(&work, all_taus, i, taus);
    }
    return HLO_OK;
}

hlo_status hlo_tile_run_form_q(hlo_frame *frame, const hlo_node *op)
{
    char *given = hlo_operand_data(frame, op, 0), *result = hlo_result_data(frame, op, 0);
    hlo_view all_taus = hlo_operand(frame, op, 1);
    ptrdiff_t count = (ptrdiff_t)all_taus.shape.dims[all_taus.shape.rank - 1];
    hlo_mat_work work;

    HLO_TRY(hlo_mat_begin(frame, op, &work));

    hlo_mat reflectors = work.rooms[HLO_ROOM_MAIN], q = work.rooms[HLO_ROOM_OTHER];
    hlo_mat taus = hlo_mat_block(work.rooms[HLO_ROOM_LINES], 0, 0, 1, count);
    for (ptrdiff_t i = 0; i < work.member_count && hlo_mat_goes_on(&work); i++) {
        hlo_mat_widen(&work, hlo_mat_transposed(reflectors), given, i);
        hlo_mat_widen(&work, taus, all_taus.data, i);
        hlo_mat_set_identity(q);
        hlo_mat_unreflect(&work, q, true, hlo_mat_rows(reflectors, 0, count), taus.first);
        hlo_mat_narrow(&work, result, i, hlo_mat_transposed(q));
    }
    return HLO_OK;
}
