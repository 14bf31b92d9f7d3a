/* Factorizations and solves of real matrices. They have the conventions of lib/linalg/, which is their oracle, and are
 * arranged so that most of the arithmetic is a product of two matrices.
 *
 * A kernel widens one member of the batch at a time into the rooms of op/matrices.h, works on it there in doubles, and
 * rounds the results back. Vectors run along rows, so what works on columns widens the transpose. A short row takes a
 * plain loop where a long one calls a micro-kernel, and so a batch of small matrices has little overhead. */
#ifndef HLO_TILE_MATRICES_H
#define HLO_TILE_MATRICES_H

#include <math.h>
#include <string.h>

#include "op/matrices.h"
#include "tile/isa.h"

/* A view of doubles. Unless a function says otherwise, the rows of what it writes are dense, and lie in a room. */
typedef struct {
    double *first;
    ptrdiff_t rows, columns;
    ptrdiff_t down, right; /* from an element to its two neighbours */
} hlo_mat;

static inline double *hlo_mat_at(hlo_mat a, ptrdiff_t row, ptrdiff_t column)
{
    return a.first + (row * a.down + column * a.right);
}

static inline hlo_mat hlo_mat_block(hlo_mat a, ptrdiff_t row, ptrdiff_t column, ptrdiff_t rows, ptrdiff_t columns)
{
    return (hlo_mat){rows > 0 && columns > 0 ? hlo_mat_at(a, row, column) : a.first, rows, columns, a.down, a.right};
}

/* The block from there to the bottom right corner. */
static inline hlo_mat hlo_mat_from(hlo_mat a, ptrdiff_t row, ptrdiff_t column)
{
    return hlo_mat_block(a, row, column, a.rows - row, a.columns - column);
}

static inline hlo_mat hlo_mat_rows(hlo_mat a, ptrdiff_t first, ptrdiff_t count)
{
    return hlo_mat_block(a, first, 0, count, a.columns);
}

static inline hlo_mat hlo_mat_transposed(hlo_mat a)
{
    return (hlo_mat){a.first, a.columns, a.rows, a.right, a.down};
}

static inline hlo_mat hlo_mat_upside_down(hlo_mat a)
{
    return (hlo_mat){hlo_mat_at(a, a.rows - 1, 0), a.rows, a.columns, -a.down, a.right};
}

static inline hlo_mat hlo_mat_mirrored(hlo_mat a)
{
    return (hlo_mat){hlo_mat_at(a, 0, a.columns - 1), a.rows, a.columns, a.down, -a.right};
}

/* An upper triangle becomes a lower one. */
static inline hlo_mat hlo_mat_reversed(hlo_mat a)
{
    return hlo_mat_mirrored(hlo_mat_upside_down(a));
}

/* ---- members.c: a kernel's way through its batch ---- */

typedef struct {
    const hlo_frame *frame;
    hlo_micro_kernel_fn *const *micro;
    hlo_mat rooms[HLO_ROOM_COUNT];
    ptrdiff_t member_count;
    bool is_f32;
} hlo_mat_work;

hlo_status hlo_mat_begin(hlo_frame *frame, const hlo_node *op, hlo_mat_work *work);

/* Each loop that takes a cubic time in all asks this once a turn. */
static inline bool hlo_mat_goes_on(const hlo_mat_work *work)
{
    return !hlo_is_cancelled(work->frame->cancellation);
}

/* These copy between a view, which may lie any way, and a tensor's member of the same size. */
void hlo_mat_widen(const hlo_mat_work *work, hlo_mat to, const char *tensor, ptrdiff_t member);
void hlo_mat_narrow(const hlo_mat_work *work, char *tensor, ptrdiff_t member, hlo_mat from);

static inline char *hlo_operand_data(const hlo_frame *frame, const hlo_node *op, int index)
{
    return hlo_address(frame, hlo_operand_value(op, index));
}

static inline void *hlo_result_data(const hlo_frame *frame, const hlo_node *op, int index)
{
    return hlo_address(frame, hlo_result_value(op, index));
}

/* ---- rows.c: work that takes each element once ---- */

/* From this length on, a row is worth the call of a micro-kernel. */
enum { HLO_LONG_ROW = 8 };

/* a[r][c] -= x[r * x_step] * y[c]. */
static inline void hlo_mat_subtract_outer(const hlo_mat_work *work, hlo_mat a, const double *x, ptrdiff_t x_step,
                                          const double *y)
{
    if (a.columns >= HLO_LONG_ROW || a.rows >= 2 * HLO_LONG_ROW) {
        work->micro[HLO_MICRO_RANK_ONE](
            &(hlo_update_job){a.first, x, y, a.down, x_step, (size_t)a.rows, (size_t)a.columns});
        return;
    }
    for (ptrdiff_t r = 0; r < a.rows; r++) {
        double *row = a.first + r * a.down, factor = x[r * x_step];
        for (ptrdiff_t c = 0; c < a.columns; c++)
            row[c] -= factor * y[c];
    }
}

/* y = A x. */
void hlo_mat_times_vector(const hlo_mat_work *work, double *y, hlo_mat a, const double *x);
/* y = x A, for an A with rows. */
void hlo_mat_vector_times(const hlo_mat_work *work, double *y, const double *x, hlo_mat a);
double hlo_mat_dot(const hlo_mat_work *work, const double *x, const double *y, ptrdiff_t count);

void hlo_mat_scale_row(double *row, ptrdiff_t count, double factor);
void hlo_mat_divide_row(double *row, ptrdiff_t count, double divisor);
void hlo_mat_swap_rows(hlo_mat a, ptrdiff_t i, ptrdiff_t j);
void hlo_mat_fill(hlo_mat a, double value);
void hlo_mat_set_identity(hlo_mat a);

/* Gives false if an element is not finite. Otherwise, if squares could overflow or underflow, it divides the matrix by
 * 2 to the power of *exponent. */
bool hlo_mat_normalize(hlo_mat a, int *exponent);

/* ---- multiply.c ---- */

typedef enum {
    HLO_MAT_SET,           /* C = A B */
    HLO_MAT_SUBTRACT,      /* C -= A B */
    HLO_MAT_SUBTRACT_UPPER /* the same, but what lies below C's diagonal is of no interest */
} hlo_mat_effect;

/* A may lie any way and anywhere, and B any way in a room. */
void hlo_mat_multiply(const hlo_mat_work *work, hlo_mat c, hlo_mat_effect effect, hlo_mat a, hlo_mat b);

/* ---- eliminate.c ---- */

/* Replaces B by the X for which L X = B. L is the lower triangle of a matrix that may lie any way and anywhere. */
void hlo_mat_solve_lower(const hlo_mat_work *work, hlo_mat lower, bool has_unit_diagonal, hlo_mat b);

/* ---- reflect.c ----
 * A reflector is I - tau v v^T. Row i of a matrix of them holds one that starts at column i, where v is 1 and is not
 * stored. */

/* Replaces x by (beta, v[1], v[2], ...), for the reflector that takes x to (beta, 0, 0, ...), and gives its tau. */
double hlo_mat_make_reflector(const hlo_mat_work *work, double *x, ptrdiff_t count);
/* C = C H. The first element of v is lent. */
void hlo_mat_reflect(const hlo_mat_work *work, hlo_mat c, double *v, double tau);
/* The QR factorization of the transpose. */
void hlo_mat_factor_rows(const hlo_mat_work *work, hlo_mat a, double *taus);
/* C = C ... H(1) H(0). That takes less work if C starts as the identity. */
void hlo_mat_unreflect(const hlo_mat_work *work, hlo_mat c, bool is_identity, hlo_mat reflectors, const double *taus);

#endif
