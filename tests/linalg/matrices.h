/* Sample matrices and assertions about them. All that a test makes lasts until free_matrices. */
#ifndef HLO_TESTS_LINALG_MATRICES_H
#define HLO_TESTS_LINALG_MATRICES_H

#include "linalg/basics.h"
#include "support/suite.h"

typedef enum { RANDOM, ZERO, ONES, CYCLE, JORDAN, SPARSE, GRADED, HUGE_ELEMENTS, TINY_ELEMENTS, KINDS } matrix_kind;

/* Sample i is each kind in each shape over each field. */
enum { SHAPES = 8, SAMPLES = KINDS * SHAPES * 2 };
hlo_matrix sample(int i);
hlo_matrix square_sample(int i);
hlo_linalg_field field_of(int i);

/* Exactly that much room, so that a sanitizer sees any overrun. */
void *room(size_t count, size_t size);
hlo_complex *numbers(size_t count);
void free_matrices(void);

hlo_matrix zeros(size_t rows, size_t cols);
hlo_matrix random_matrix(size_t rows, size_t cols, hlo_linalg_field field);
hlo_matrix real_matrix(size_t rows, size_t cols, const double *elements);
hlo_matrix copy_of(hlo_matrix a);
hlo_matrix adjoint_of(hlo_matrix a);
hlo_matrix product(hlo_matrix a, hlo_matrix b);
hlo_matrix diagonal_of(size_t rows, size_t cols, const double *values);
/* A copy that keeps `below` diagonals under the main one and `above` over it. */
hlo_matrix band_of(hlo_matrix a, size_t below, size_t above);
/* The Hermitian matrix that one triangle of A defines. */
hlo_matrix hermitian_of(hlo_matrix a, hlo_linalg_triangle triangle);

/* Each element is within 1e-13 of the largest in `scale`. */
void assert_close_beside(hlo_matrix got, hlo_matrix expected, hlo_matrix scale);
void assert_close(hlo_matrix got, hlo_matrix expected);
void assert_elements(hlo_matrix got, const double *expected);
void assert_orthonormal(hlo_matrix q);
void assert_in_field(hlo_matrix a, hlo_linalg_field field);

#endif
