/* The small steps that the algorithms of this folder are made of. Private to it. */
#ifndef HLO_LINALG_BASICS_H
#define HLO_LINALG_BASICS_H

#include <float.h>
#include <math.h>

#include "linalg/linalg.h"
#include "math/math.h"

#define AT(a, i, j) (*hlo_matrix_at(a, i, j))
#define ELEMENT(x, i) (*hlo_vector_at(x, i))

/* In a normalized matrix anything smaller counts as zero, so that no product of two elements underflows. */
#define NEGLIGIBLE 0x1p-450

/* QR iterations need two or three sweeps for each value. */
enum { MAX_SWEEPS_PER_VALUE = 100 };

/* Each loop that takes a cubic time in all asks this once a turn. */
static inline bool is_wanted(hlo_matrix a)
{
    return !hlo_is_cancelled(a.cancellation);
}

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline hlo_complex from_real(double x)
{
    return (hlo_complex){x, 0};
}

static inline bool is_zero(hlo_complex z)
{
    return z.re == 0 && z.im == 0;
}

/* A cheap stand-in for the modulus. */
static inline double abs1(hlo_complex z)
{
    return fabs(z.re) + fabs(z.im);
}

static inline hlo_complex conj_if(bool conjugate, hlo_complex z)
{
    return conjugate ? hlo_conj(z) : z;
}

/* Real operands take real arithmetic: the complex formulas would make a NaN of an infinity times the zero part. */
static inline hlo_complex times(hlo_complex a, hlo_complex b)
{
    return a.im == 0 && b.im == 0 ? from_real(a.re * b.re) : hlo_cmul(a, b);
}

static inline hlo_complex over(hlo_complex a, hlo_complex b)
{
    if (b.im != 0)
        return hlo_cdiv(a, b);
    return (hlo_complex){a.re / b.re, a.im == 0 ? 0 : a.im / b.re};
}

/* Column j, from row i down. */
static inline hlo_vector col_from(hlo_matrix a, size_t i, size_t j)
{
    return hlo_vector_part(hlo_matrix_col(a, j), i, a.rows);
}

/* Row i, from column j on. */
static inline hlo_vector row_from(hlo_matrix a, size_t i, size_t j)
{
    return hlo_vector_part(hlo_matrix_row(a, i), j, a.cols);
}

static inline hlo_matrix as_column(hlo_vector x)
{
    return (hlo_matrix){x.first, x.size, 1, x.step, 0, NULL};
}

/* A square matrix in column-major order, which suits work on whole columns. */
static inline hlo_matrix by_columns(hlo_complex *elements, size_t n)
{
    return hlo_matrix_transposed(hlo_matrix_of(elements, n, n));
}

/* ---- Vectors ---- */

/* x^H y. */
hlo_complex hlo_vector_dot(hlo_vector x, hlo_vector y);
/* The Euclidean norm, which overflows or underflows only if the result does. */
double hlo_vector_norm(hlo_vector x);
/* y -= factor x. */
void hlo_vector_subtract(hlo_vector y, hlo_complex factor, hlo_vector x);
void hlo_vector_divide(hlo_vector x, hlo_complex divisor);
void hlo_vector_swap(hlo_vector x, hlo_vector y);

/* ---- Matrices ---- */

void hlo_matrix_fill(hlo_matrix a, hlo_complex value);
void hlo_matrix_set_identity(hlo_matrix a);
void hlo_matrix_copy(hlo_matrix to, hlo_matrix from);
void hlo_matrix_conjugate(hlo_matrix a);
bool hlo_matrix_is_finite(hlo_matrix a);
/* Multiplies by 2^exponent. */
void hlo_matrix_scale(hlo_matrix a, int exponent);
/* Divides by the power of two that brings the largest part into [1/2, 1), and returns its exponent. */
int hlo_matrix_normalize(hlo_matrix a);

/* ---- Plane rotations ---- */

/* The matrix [c s; -s c]. */
typedef struct {
    double c, s;
} hlo_rotation;

/* The rotation, with c >= 0, that takes (*x, y) to (r, 0). Sets *x to r. */
hlo_rotation hlo_rotation_onto(double *x, double y);

static inline void rotate(hlo_rotation g, double *x, double *y)
{
    double new_x = g.c * *x + g.s * *y;

    *y = g.c * *y - g.s * *x;
    *x = new_x;
}

/* Rotates the pair of elements in columns i and j of every row. */
void hlo_rotate_columns(hlo_rotation g, hlo_matrix a, size_t i, size_t j);

/* ---- Householder reflectors ---- */

/* Finds the H = I - tau v v^H for which H^H x = (beta, 0, ..., 0), with beta real. Returns tau, and replaces x by
 * (beta, v[1], v[2], ...). */
hlo_complex hlo_reflector_make(hlo_vector x);
/* C = H C and C = C H. They take v[0] to be 1, and do not read it. */
void hlo_reflect_left(hlo_vector v, hlo_complex tau, hlo_matrix c);
void hlo_reflect_right(hlo_vector v, hlo_complex tau, hlo_matrix c);
/* One step of QR: makes a reflector of the first column of A, applies H^H to the others, and returns tau. */
hlo_complex hlo_reflect_first_column(hlo_matrix a);

/* ---- Stages that two algorithms share ---- */

/* Sorts `values`, and the columns of U and V (either may have no rows) with them. */
void hlo_sort_with_columns(double *values, size_t n, bool descending, hlo_matrix u, hlo_matrix v);

/* The rows and columns [low, high) of a square matrix. */
typedef struct {
    size_t low, high;
} hlo_active_range;

/* Permutes A to P^T A P, triangular outside as small a range as possible, and sets Z, which may have no rows, to P. */
hlo_active_range hlo_isolate_eigenvalues(hlo_matrix a, hlo_matrix z);
/* Takes such a matrix, normalized, to its Schur form Q^H A Q, and Z to Z Q. Returns whether that converged. */
bool hlo_reduce_to_schur(hlo_matrix a, hlo_active_range range, hlo_linalg_field field, hlo_complex *values,
                         hlo_matrix z);

#endif
