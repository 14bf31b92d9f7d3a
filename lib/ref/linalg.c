/* Ops on batches of matrices. Each member of the batch is widened, handed to lib/linalg, and rounded back. */
#include <math.h>

#include "linalg/linalg.h"
#include "ref/widen.h"

enum { MAX_OPERANDS = 4, MAX_RESULTS = 5 };

/* One member's share of an operand or a result. A vector is one row. Integers are not widened, but used in place. */
typedef struct {
    hlo_matrix matrix;
    int32_t *ints;
} share;

typedef struct {
    const hlo_node *op;
    share in[MAX_OPERANDS], out[MAX_RESULTS]; /* results start as zeros */
    hlo_complex *scratch;
    hlo_cancellation *cancellation;
    const char *open;
} member;

static size_t count_of(hlo_matrix a)
{
    return a.rows * a.cols;
}

static share take_share(member *m, const hlo_view *view, int batch_rank, size_t index)
{
    int rank = view->shape.rank - batch_rank;
    size_t rows = rank == 2 ? (size_t)view->shape.dims[batch_rank] : 1;
    size_t cols = rank > 0 ? (size_t)view->shape.dims[view->shape.rank - 1] : 1;
    share part = {hlo_matrix_of(m->scratch, rows, cols), NULL};

    part.matrix.cancellation = m->cancellation;
    if (view->shape.dtype == HLO_S32)
        part.ints = (int32_t *)(void *)hlo_element(view, (ptrdiff_t)(index * rows * cols));
    m->scratch += rows * cols;
    return part;
}

static void begin_member(const hlo_frame *frame, member *m, int batch_rank, size_t index)
{
    m->scratch = hlo_scratch(frame, m->op);
    for (int i = 0; i < hlo_operand_count(m->op); i++) {
        hlo_view operand = hlo_operand(frame, m->op, i);
        share *part = &m->in[i];
        *part = take_share(m, &operand, batch_rank, index);
        if (!part->ints)
            hlo_widen(frame, &operand, index * count_of(part->matrix), count_of(part->matrix), part->matrix.first);
    }
    for (int i = 0; i < hlo_result_count(m->op); i++) {
        hlo_view result = hlo_result(frame, m->op, i);
        share *part = &m->out[i];
        *part = take_share(m, &result, batch_rank, index);
        memset(part->matrix.first, 0, count_of(part->matrix) * sizeof(hlo_complex));
        if (part->ints)
            memset(part->ints, 0, count_of(part->matrix) * sizeof(int32_t));
    }
}

/* `rank` is that of one member of operand 0. */
static hlo_status for_each_member(hlo_frame *frame, const hlo_node *op, int rank, void (*compute)(member *m))
{
    hlo_shape first = hlo_operand_shape(op, 0);
    size_t members = (size_t)hlo_dims_product(first, 0, first.rank - rank);
    member m = {.op = op, .cancellation = frame->cancellation};

    for (size_t index = 0; index < members; index++) {
        begin_member(frame, &m, first.rank - rank, index);
        HLO_TRY(hlo_check_cancellation(frame));
        compute(&m);
        HLO_TRY(hlo_check_cancellation(frame));
        for (int i = 0; i < hlo_result_count(op); i++) {
            hlo_view result = hlo_result(frame, op, i);
            size_t count = count_of(m.out[i].matrix);
            if (!m.out[i].ints)
                hlo_narrow(frame, &result, index * count, count, m.out[i].matrix.first);
        }
    }
    return m.open ? hlo_open_result(frame, m.open) : HLO_OK;
}

/* Defines the kernel hlo_ref_<name>. The block that follows computes one member, `m`. */
#define KERNEL(name, rank)                                          \
    static void name(member *m);                                    \
    hlo_status hlo_ref_##name(hlo_frame *frame, const hlo_node *op) \
    {                                                               \
        return for_each_member(frame, op, rank, name);              \
    }                                                               \
    static void name(member *m)

/* The routines work in place, so a result starts as a copy of an operand. */
static hlo_matrix copied(member *m, int operand, int result)
{
    hlo_matrix to = m->out[result].matrix;

    memcpy(to.first, m->in[operand].matrix.first, count_of(to) * sizeof(hlo_complex));
    return to;
}

static hlo_complex *elements(const share *part)
{
    return part->matrix.first;
}

/* A routine writes a real result as adjacent doubles, which `spread` then moves to their elements. */
static double *packed(const share *part)
{
    return (double *)(void *)part->matrix.first;
}

static void spread(const share *part)
{
    for (size_t i = count_of(part->matrix); i-- > 0;)
        elements(part)[i] = (hlo_complex){packed(part)[i], 0};
}

static hlo_linalg_triangle triangle(const member *m, int lower_attr)
{
    return hlo_attr_int(m->op, lower_attr) ? HLO_LINALG_LOWER : HLO_LINALG_UPPER;
}

static hlo_linalg_side side(const member *m, int left_attr)
{
    return hlo_attr_int(m->op, left_attr) ? HLO_LINALG_LEFT : HLO_LINALG_RIGHT;
}

static hlo_linalg_field field(const member *m)
{
    return hlo_dtype_is(hlo_operand_shape(m->op, 0).dtype, HLO_KIND_COMPLEX) ? HLO_LINALG_COMPLEX : HLO_LINALG_REAL;
}

static hlo_matrix if_wanted(const member *m, int attr, int result)
{
    return hlo_attr_int(m->op, attr) ? m->out[result].matrix : HLO_NO_MATRIX;
}

KERNEL(cholesky, 2)
{
    hlo_matrix a = copied(m, 0, 0);
    bool has_failed = hlo_linalg_cholesky(a, triangle(m, CHOLESKY_LOWER)) != 0;
    hlo_matrix lower = hlo_attr_int(m->op, CHOLESKY_LOWER) ? a : hlo_matrix_transposed(a);

    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.cols; j++)
            if (has_failed || j > i)
                *hlo_matrix_at(lower, i, j) =
                    has_failed ? (hlo_complex){(double)NAN, (double)NAN} : (hlo_complex){0, 0};
    if (has_failed)
        m->open = "a matrix that is not positive definite";
}

KERNEL(try_cholesky, 2)
{
    *m->out[1].ints = hlo_linalg_cholesky(copied(m, 0, 0), triangle(m, CHOLESKY_LOWER));
}

KERNEL(triangular_solve, 2)
{
    hlo_linalg_solve_triangular(m->in[0].matrix, copied(m, 1, 0), side(m, SOLVE_LEFT_SIDE), triangle(m, SOLVE_LOWER),
                                (hlo_linalg_op)hlo_attr_int(m->op, SOLVE_TRANSPOSE),
                                hlo_attr_int(m->op, SOLVE_UNIT_DIAGONAL));
}

KERNEL(lu, 2)
{
    *m->out[2].ints = hlo_linalg_lu(copied(m, 0, 0), m->out[1].ints);
}

KERNEL(permutation, 1)
{
    int32_t *order = m->out[0].ints;
    size_t rows = m->out[0].matrix.cols;

    for (size_t i = 0; i < rows; i++)
        order[i] = (int32_t)i;
    for (size_t i = 0; i < m->in[0].matrix.cols && i < rows; i++) {
        int32_t pivot = m->in[0].ints[i], displaced = order[i];
        if (pivot >= 0 && (size_t)pivot < rows) {
            order[i] = order[pivot];
            order[pivot] = displaced;
        }
    }
}

KERNEL(qr, 2)
{
    hlo_linalg_qr(copied(m, 0, 0), elements(&m->out[1]));
}

KERNEL(pivoted_qr, 2)
{
    memcpy(m->out[1].ints, m->in[1].ints, m->in[1].matrix.cols * sizeof(int32_t));
    hlo_linalg_qr_pivoted(copied(m, 0, 0), m->out[1].ints, elements(&m->out[2]));
}

KERNEL(form_q, 2)
{
    hlo_linalg_form_q(copied(m, 0, 0), elements(&m->in[1]), m->in[1].matrix.cols);
}

KERNEL(apply_q, 2)
{
    hlo_linalg_apply_q(m->in[0].matrix, elements(&m->in[1]), m->in[1].matrix.cols, copied(m, 2, 0),
                       side(m, APPLY_Q_LEFT_SIDE), hlo_attr_int(m->op, APPLY_Q_ADJOINT));
}

KERNEL(hessenberg, 2)
{
    hlo_linalg_hessenberg(copied(m, 0, 0), (size_t)hlo_attr_int(m->op, HESSENBERG_LOW) - 1,
                          (size_t)hlo_attr_int(m->op, HESSENBERG_HIGH), elements(&m->out[1]));
}

KERNEL(tridiagonalize, 2)
{
    hlo_linalg_tridiagonalize(copied(m, 0, 0), triangle(m, CHOLESKY_LOWER), packed(&m->out[1]), packed(&m->out[2]),
                              elements(&m->out[3]));
    spread(&m->out[1]);
    spread(&m->out[2]);
}

KERNEL(eigh, 2)
{
    *m->out[2].ints = hlo_linalg_eigh(copied(m, 0, 0), triangle(m, EIGH_LOWER), hlo_attr_int(m->op, EIGH_VECTORS),
                                      packed(&m->out[1]), m->scratch);
    spread(&m->out[1]);
}

KERNEL(svd, 2)
{
    *m->out[4].ints = hlo_linalg_svd(m->in[0].matrix, packed(&m->out[1]), if_wanted(m, SVD_VECTORS, 2),
                                     if_wanted(m, SVD_VECTORS, 3), m->scratch);
    spread(&m->out[1]);
}

KERNEL(schur, 2)
{
    *m->out[4].ints = hlo_linalg_schur(copied(m, 0, 0), field(m), elements(&m->out[2]), if_wanted(m, SCHUR_VECTORS, 1));
}

KERNEL(eig, 2)
{
    *m->out[3].ints = hlo_linalg_eig(m->in[0].matrix, field(m), elements(&m->out[0]), if_wanted(m, EIG_LEFT, 1),
                                     if_wanted(m, EIG_RIGHT, 2), m->scratch);
}

/* The operands of tridiagonal_solve, and its first results. */
enum { BELOW, DIAGONAL, ABOVE, RIGHT_HAND_SIDE };

/* Solves with `shift` added to the diagonal. The first element below it and the last above it are not used. */
static int32_t solve_shifted(member *m, double shift)
{
    hlo_complex *below = copied(m, BELOW, BELOW).first, *above = copied(m, ABOVE, ABOVE).first;
    hlo_complex *diagonal = copied(m, DIAGONAL, DIAGONAL).first;
    hlo_matrix b = copied(m, RIGHT_HAND_SIDE, RIGHT_HAND_SIDE);

    for (size_t i = 0; i < b.rows && shift != 0; i++)
        diagonal[i].re += shift;
    return hlo_linalg_solve_tridiagonal(below + (b.rows > 0), diagonal, above, b);
}

static double size_of(const share *vector, size_t index)
{
    hlo_complex z = elements(vector)[index];

    return fabs(z.re) + fabs(z.im);
}

/* The last place of the matrix's largest element, in the operands' precision. */
static double least_shift(const member *m)
{
    size_t rows = m->in[DIAGONAL].matrix.cols;
    double largest = 0;

    for (size_t row = 0; row < rows; row++) {
        if (row > 0)
            largest = fmax(largest, size_of(&m->in[BELOW], row));
        largest = fmax(largest, size_of(&m->in[DIAGONAL], row));
        if (row + 1 < rows)
            largest = fmax(largest, size_of(&m->in[ABOVE], row));
    }
    return ldexp(largest > 0 ? largest : 1, -hlo_dtypes[hlo_operand_shape(m->op, 0).dtype].mantissa_bits);
}

KERNEL(tridiagonal_solve, 1)
{
    enum { MAX_SHIFTS = 8 };
    int32_t info = solve_shifted(m, 0);

    for (int i = 0; info != 0 && i < MAX_SHIFTS && hlo_attr_int(m->op, TRIDIAGONAL_PERTURB); i++)
        info = solve_shifted(m, ldexp(least_shift(m), i));
    *m->out[4].ints = info;
}
