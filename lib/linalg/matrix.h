/* Views of vectors and matrices. A view owns nothing, so transposing, reversing and cutting one moves no data. */
#ifndef HLO_LINALG_MATRIX_H
#define HLO_LINALG_MATRIX_H

#include <stddef.h>

#include "base/cancellation.h"
#include "base/invariant.h"
#include "math/complex.h"

typedef struct {
    hlo_complex *first;
    size_t size;
    ptrdiff_t step;
} hlo_vector;

typedef struct {
    hlo_complex *first;
    size_t rows, cols;
    ptrdiff_t row_step, col_step;   /* from an element to the one below it, and to the one on its right */
    hlo_cancellation *cancellation; /* or NULL; it ends an algorithm's work on this matrix early */
} hlo_matrix;

/* Passed for a result that is not wanted. */
#define HLO_NO_MATRIX ((hlo_matrix){0})

static inline hlo_vector hlo_vector_of(hlo_complex *elements, size_t size)
{
    return (hlo_vector){elements, size, 1};
}

static inline hlo_complex *hlo_vector_at(hlo_vector x, size_t i)
{
    HLO_ASSERT(i < x.size);
    return x.first + (ptrdiff_t)i * x.step;
}

/* Elements [start, end). */
static inline hlo_vector hlo_vector_part(hlo_vector x, size_t start, size_t end)
{
    return (hlo_vector){start < end ? hlo_vector_at(x, start) : NULL, end - start, x.step};
}

static inline hlo_vector hlo_vector_reversed(hlo_vector x)
{
    return (hlo_vector){x.size ? hlo_vector_at(x, x.size - 1) : NULL, x.size, -x.step};
}

/* A matrix whose elements lie in row-major order. */
static inline hlo_matrix hlo_matrix_of(hlo_complex *elements, size_t rows, size_t cols)
{
    return (hlo_matrix){elements, rows, cols, (ptrdiff_t)cols, 1, NULL};
}

static inline hlo_complex *hlo_matrix_at(hlo_matrix a, size_t i, size_t j)
{
    HLO_ASSERT(i < a.rows && j < a.cols);
    return a.first + ((ptrdiff_t)i * a.row_step + (ptrdiff_t)j * a.col_step);
}

/* The rows x cols block whose top left corner is (i, j). */
static inline hlo_matrix hlo_matrix_block(hlo_matrix a, size_t i, size_t j, size_t rows, size_t cols)
{
    return (hlo_matrix){
        rows && cols ? hlo_matrix_at(a, i, j) : NULL, rows, cols, a.row_step, a.col_step, a.cancellation};
}

/* The block from (i, j) to the bottom right corner. */
static inline hlo_matrix hlo_matrix_from(hlo_matrix a, size_t i, size_t j)
{
    return hlo_matrix_block(a, i, j, a.rows - i, a.cols - j);
}

static inline hlo_matrix hlo_matrix_transposed(hlo_matrix a)
{
    return (hlo_matrix){a.first, a.cols, a.rows, a.col_step, a.row_step, a.cancellation};
}

/* The matrix with its rows and its columns in the opposite order: an upper triangle becomes a lower one. */
static inline hlo_matrix hlo_matrix_reversed(hlo_matrix a)
{
    hlo_complex *last = a.rows && a.cols ? hlo_matrix_at(a, a.rows - 1, a.cols - 1) : NULL;
    return (hlo_matrix){last, a.rows, a.cols, -a.row_step, -a.col_step, a.cancellation};
}

static inline hlo_vector hlo_matrix_row(hlo_matrix a, size_t i)
{
    return (hlo_vector){a.cols ? hlo_matrix_at(a, i, 0) : NULL, a.cols, a.col_step};
}

static inline hlo_vector hlo_matrix_col(hlo_matrix a, size_t j)
{
    return hlo_matrix_row(hlo_matrix_transposed(a), j);
}

#endif
