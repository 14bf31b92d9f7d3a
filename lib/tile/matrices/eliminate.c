/* Gaussian elimination in three forms: triangular, general and positive definite.
 *
 * Each would halve its matrix, do the first half, update the second by a product, and do that. A loop over the smallest
 * pieces, the leaves, makes the same products without recursion: the leaves that have just been finished form a first
 * half whose size is the largest power of two that divides their number. */
#include "ref/ref.h"
#include "tile/matrices/matrices.h"

enum { LEAF_ROWS = HLO_DOT_ROWS, LEAF_COLUMNS = HLO_MATRIX_LANES };

/* The size of the first half that ends at `end`. */
static ptrdiff_t finished_half(ptrdiff_t end, ptrdiff_t leaf)
{
    ptrdiff_t leaves = end / leaf;

    return (leaves & -leaves) * leaf;
}

void hlo_mat_solve_lower(const hlo_mat_work *work, hlo_mat lower, bool has_unit_diagonal, hlo_mat b)
{
    for (ptrdiff_t start = 0; start < b.rows; start += LEAF_ROWS) {
        ptrdiff_t end = hlo_least(start + LEAF_ROWS, b.rows);
        for (ptrdiff_t k = start; k < end; k++) {
            double *row = hlo_mat_at(b, k, 0);
            if (!has_unit_diagonal)
                hlo_mat_divide_row(row, b.columns, *hlo_mat_at(lower, k, k));
            if (k + 1 < end)
                hlo_mat_subtract_outer(work, hlo_mat_rows(b, k + 1, end - k - 1), hlo_mat_at(lower, k + 1, k),
                                       lower.down, row);
        }
        if (end == b.rows || !hlo_mat_goes_on(work))
            return;

        ptrdiff_t half = finished_half(end, LEAF_ROWS), next = hlo_least(half, b.rows - end);
        hlo_mat_multiply(work, hlo_mat_rows(b, end, next), HLO_MAT_SUBTRACT,
                         hlo_mat_block(lower, end, end - half, next, half), hlo_mat_rows(b, end - half, half));
    }
}

/* Every case is a view of one: forward substitution with a lower triangle on the left. */
hlo_status hlo_tile_run_triangular_solve(hlo_frame *frame, const hlo_node *op)
{
    bool is_left = hlo_attr_int(op, SOLVE_LEFT_SIDE), has_unit_diagonal = hlo_attr_int(op, SOLVE_UNIT_DIAGONAL);
    bool transposes = (hlo_attr_int(op, SOLVE_TRANSPOSE) != 0) == is_left;
    bool reverses = (hlo_attr_int(op, SOLVE_LOWER) != 0) == transposes;
    char *triangles = hlo_operand_data(frame, op, 0), *given = hlo_operand_data(frame, op, 1);
    char *solutions = hlo_result_data(frame, op, 0);
    hlo_mat_work work;

    HLO_TRY(hlo_mat_begin(frame, op, &work));

    hlo_mat b = work.rooms[HLO_ROOM_MAIN], as_stored = is_left ? b : hlo_mat_transposed(b);
    for (ptrdiff_t i = 0; i < work.member_count && hlo_mat_goes_on(&work); i++) {
        hlo_mat a = work.rooms[HLO_ROOM_OTHER];
        if (work.is_f32)
            hlo_mat_widen(&work, a, triangles, i);
        else
            a = (hlo_mat){(double *)(void *)triangles + i * b.rows * b.rows, b.rows, b.rows, b.rows, 1};
        if (transposes)
            a = hlo_mat_transposed(a);
        hlo_mat_widen(&work, as_stored, given, i);
        if (reverses)
            hlo_mat_solve_lower(&work, hlo_mat_reversed(a), has_unit_diagonal, hlo_mat_upside_down(b));
        else
            hlo_mat_solve_lower(&work, a, has_unit_diagonal, b);
        hlo_mat_narrow(&work, solutions, i, as_stored);
    }
    return HLO_OK;
}

/* Moves the pivot's row up to row k, and eliminates below it in the columns before `end`. Gives that row's number. */
static ptrdiff_t eliminate_column(hlo_mat a, ptrdiff_t k, ptrdiff_t end)
{
    const double *pivot_row = hlo_mat_at(a, k, 0);
    double largest = fabs(pivot_row[k]);
    ptrdiff_t best = k;

    for (ptrdiff_t r = k + 1; r < a.rows; r++) {
        if (fabs(a.first[r * a.down + k]) > largest) {
            largest = fabs(a.first[r * a.down + k]);
            best = r;
        }
    }
    hlo_mat_swap_rows(a, k, best);

    double divisor = pivot_row[k] != 0 ? pivot_row[k] : 1;
    for (ptrdiff_t r = k + 1; r < a.rows; r++) {
        double *row = a.first + r * a.down, factor = row[k] / divisor;
        row[k] = factor;
        for (ptrdiff_t c = k + 1; c < end; c++)
            row[c] -= factor * pivot_row[c];
    }
    return best;
}

/* Brings `count` columns from `end` on up to date with the `done` columns before them. */
static void update_columns(const hlo_mat_work *work, hlo_mat a, ptrdiff_t end, ptrdiff_t done, ptrdiff_t count)
{
    hlo_mat upper = hlo_mat_block(a, end - done, end, done, count);

    hlo_mat_solve_lower(work, hlo_mat_block(a, end - done, end - done, done, done), true, upper);
    hlo_mat_multiply(work, hlo_mat_block(a, end, end, a.rows - end, count), HLO_MAT_SUBTRACT,
                     hlo_mat_block(a, end, end - done, a.rows - end, done), upper);
}

static int32_t factor_lu(const hlo_mat_work *work, hlo_mat a, int32_t *pivots)
{
    ptrdiff_t steps = hlo_least(a.rows, a.columns);
    int32_t first_zero = 0;

    for (ptrdiff_t start = 0; start < steps && hlo_mat_goes_on(work); start += LEAF_COLUMNS) {
        ptrdiff_t end = hlo_least(start + LEAF_COLUMNS, steps);
        for (ptrdiff_t k = start; k < end; k++) {
            pivots[k] = (int32_t)(eliminate_column(a, k, end) + 1);
            if (first_zero == 0 && *hlo_mat_at(a, k, k) == 0)
                first_zero = (int32_t)(k + 1);
        }
        if (end < steps) {
            ptrdiff_t half = finished_half(end, LEAF_COLUMNS);
            update_columns(work, a, end, half, hlo_least(half, steps - end));
        }
    }
    if (a.columns > steps)
        update_columns(work, a, steps, steps, a.columns - steps);
    return first_zero;
}

hlo_status hlo_tile_run_lu(hlo_frame *frame, const hlo_node *op)
{
    char *given = hlo_operand_data(frame, op, 0), *factors = hlo_result_data(frame, op, 0);
    int32_t *pivots = hlo_result_data(frame, op, 1), *infos = hlo_result_data(frame, op, 2);
    hlo_mat_work work;

    HLO_TRY(hlo_mat_begin(frame, op, &work));

    hlo_mat a = work.rooms[HLO_ROOM_MAIN];
    for (ptrdiff_t i = 0; i < work.member_count && hlo_mat_goes_on(&work); i++) {
        hlo_mat_widen(&work, a, given, i);
        infos[i] = factor_lu(&work, a, pivots + i * hlo_least(a.rows, a.columns));
        hlo_mat_narrow(&work, factors, i, a);
    }
    return HLO_OK;
}

/* A = U^T U in the upper triangle; it spoils the lower one. Gives the order of the first minor that is not positive. */
static int32_t factor_cholesky(const hlo_mat_work *work, hlo_mat a)
{
    ptrdiff_t n = a.rows;

    for (ptrdiff_t start = 0; start < n; start += LEAF_ROWS) {
        ptrdiff_t end = hlo_least(start + LEAF_ROWS, n);
        for (ptrdiff_t k = start; k < end; k++) {
            double *row = hlo_mat_at(a, k, k);
            if (!(row[0] > 0))
                return (int32_t)(k + 1);
            row[0] = sqrt(row[0]);
            hlo_mat_divide_row(row + 1, n - k - 1, row[0]);
            hlo_mat_subtract_outer(work, hlo_mat_block(a, k + 1, k + 1, end - k - 1, n - k - 1), row + 1, 1, row + 1);
        }
        if (end == n || !hlo_mat_goes_on(work))
            break;

        ptrdiff_t half = finished_half(end, LEAF_ROWS), next = hlo_least(half, n - end);
        hlo_mat done = hlo_mat_block(a, end - half, end, half, n - end);
        hlo_mat_multiply(work, hlo_mat_block(a, end, end, next, n - end), HLO_MAT_SUBTRACT_UPPER,
                         hlo_mat_rows(hlo_mat_transposed(done), 0, next), done);
    }
    return 0;
}

hlo_status hlo_tile_run_cholesky(hlo_frame *frame, const hlo_node *op)
{
    char *given = hlo_operand_data(frame, op, 0), *factors = hlo_result_data(frame, op, 0);
    bool has_failed = false;
    hlo_mat_work work;

    HLO_TRY(hlo_mat_begin(frame, op, &work));

    hlo_mat a = work.rooms[HLO_ROOM_MAIN], as_stored = hlo_attr_int(op, CHOLESKY_LOWER) ? hlo_mat_transposed(a) : a;
    for (ptrdiff_t i = 0; i < work.member_count && hlo_mat_goes_on(&work); i++) {
        hlo_mat_widen(&work, as_stored, given, i);
        if (factor_cholesky(&work, a) == 0) {
            for (ptrdiff_t r = 1; r < a.rows && hlo_mat_goes_on(&work); r++)
                memset(hlo_mat_at(a, r, 0), 0, (size_t)r * sizeof(double));
        } else {
            hlo_mat_fill(a, (double)(double)NAN);
            has_failed = true;
        }
        hlo_mat_narrow(&work, factors, i, as_stored);
    }
    return has_failed ? hlo_open_result(frame, "a matrix that is not positive definite") : HLO_OK;
}

/* Puts back what lies outside the first `finished` rows of U, or columns of L. */
static void restore_the_rest(char *factor, const char *given, ptrdiff_t n, ptrdiff_t width, bool is_lower,
                             ptrdiff_t finished)
{
    for (ptrdiff_t r = 0; r < n; r++) {
        ptrdiff_t first = is_lower ? hlo_least(r + 1, finished) : 0, end = !is_lower && r < finished ? r : n;
        memcpy(factor + (r * n + first) * width, given + (r * n + first) * width, (size_t)((end - first) * width));
    }
}

hlo_status hlo_tile_run_try_cholesky(hlo_frame *frame, const hlo_node *op)
{
    char *given = hlo_operand_data(frame, op, 0), *factors = hlo_result_data(frame, op, 0);
    int32_t *infos = hlo_result_data(frame, op, 1);
    bool is_lower = hlo_attr_int(op, CHOLESKY_LOWER);
    hlo_mat_work work;

    HLO_TRY(hlo_mat_begin(frame, op, &work));

    hlo_mat a = work.rooms[HLO_ROOM_MAIN], as_stored = is_lower ? hlo_mat_transposed(a) : a;
    ptrdiff_t n = a.rows, width = work.is_f32 ? sizeof(float) : sizeof(double);
    for (ptrdiff_t i = 0; i < work.member_count && hlo_mat_goes_on(&work); i++) {
        hlo_mat_widen(&work, as_stored, given, i);
        infos[i] = factor_cholesky(&work, a);
        hlo_mat_narrow(&work, factors, i, as_stored);
        restore_the_rest(factors + i * n * n * width, given + i * n * n * width, n, width, is_lower,
                         infos[i] ? infos[i] : n);
    }
    return HLO_OK;
}
