/* Dense matrix factorizations and solvers, with the conventions of the LAPACK routine that each comment names.
 *
 * One code serves real and complex matrices: widen the elements to hlo_complex, and round the results back. Real input
 * gives imaginary parts that are exactly zero wherever LAPACK's real routine gives a real result.
 *
 * Nothing here allocates or recurses, every iteration is bounded, and any dimension may be zero. Arguments are trusted
 * to have the stated sizes and not to overlap. `scratch` holds as many hlo_complex as the routine's _scratch function
 * says; that count does not overflow if the widened matrix fits in memory. A^H is the conjugate transpose of A.
 *
 * What mathematics leaves open may differ from LAPACK's choice: the sign or phase of an eigenvector, a singular vector
 * or a Schur vector, the basis for a repeated value, and the order of the eigenvalues of a general matrix. */
#ifndef HLO_LINALG_LINALG_H
#define HLO_LINALG_LINALG_H

#include <stdbool.h>
#include <stdint.h>

#include "linalg/matrix.h"

typedef enum { HLO_LINALG_LEFT, HLO_LINALG_RIGHT } hlo_linalg_side;
typedef enum { HLO_LINALG_LOWER, HLO_LINALG_UPPER } hlo_linalg_triangle;
typedef enum { HLO_LINALG_AS_IS, HLO_LINALG_TRANSPOSE, HLO_LINALG_ADJOINT } hlo_linalg_op;
typedef enum { HLO_LINALG_REAL, HLO_LINALG_COMPLEX } hlo_linalg_field;

/* An int32_t result is LAPACK's `info`: 0 for success. The iterative routines (eigh, svd, schur and eig) fail with one
 * of these, and then fill their results with NaN. */
enum { HLO_LINALG_NOT_FINITE = -4, HLO_LINALG_NO_CONVERGENCE = 1 };

/* ---- Linear systems ---- */

/* getrf: P A = L U in place, for an m x n matrix; L's unit diagonal is not stored. Step i swaps rows i and
 * pivots[i] - 1, for i < min(m, n); the pivot is the first element with the largest |re| + |im|.
 * Returns the position, from 1, of the first zero on U's diagonal. The factors are complete even then. */
int32_t hlo_linalg_lu(hlo_matrix a, int32_t *pivots);

/* potrf: A = L L^H or U^H U in place. Only `triangle` is read or written; the diagonal is taken to be real.
 * Returns the order of the first leading minor that is not positive (or is NaN), and stops there. */
int32_t hlo_linalg_cholesky(hlo_matrix a, hlo_linalg_triangle triangle);

/* trsm: replaces B by the X for which op(A) X = B (left) or X op(A) = B (right). Only `triangle` of A is read, less its
 * diagonal if that is `unit_diagonal`. A zero on the diagonal gives infinities or NaNs. */
void hlo_linalg_solve_triangular(hlo_matrix a, hlo_matrix b, hlo_linalg_side side, hlo_linalg_triangle triangle,
                                 hlo_linalg_op op, bool unit_diagonal);

/* gtsv: replaces the n-row matrix B by the X for which A X = B. A's diagonals are `below` (n - 1 elements), `diagonal`
 * (n) and `above` (n - 1); they are left holding the second superdiagonal, diagonal and superdiagonal of U in
 * P A = L U. Returns the position, from 1, of a zero pivot, and stops there. */
int32_t hlo_linalg_solve_tridiagonal(hlo_complex *below, hlo_complex *diagonal, hlo_complex *above, hlo_matrix b);

/* ---- Householder factorizations ----
 * Q is the product H(0) H(1) ... of reflectors H(i) = I - taus[i] v v^H. The first nonzero element of v is 1 and is not
 * stored; the rest lies in place of the elements that H(i) made zero. */

/* geqrf: A = Q R in place, for an m x n matrix, with min(m, n) taus. R's diagonal is real. */
void hlo_linalg_qr(hlo_matrix a, hlo_complex *taus);

/* geqp3: A P = Q R. A column whose element of `columns` (n of them) is not 0 moves to the front; the others follow,
 * each time the first with the largest remaining norm. Column j of A P is then column columns[j] - 1 of A. */
void hlo_linalg_qr_pivoted(hlo_matrix a, int32_t *columns, hlo_complex *taus);

/* orgqr, ungqr: replaces an m x n matrix that holds `count` reflectors by Q's first n columns; count <= n <= m. */
void hlo_linalg_form_q(hlo_matrix a, const hlo_complex *taus, size_t count);

/* ormqr, unmqr: replaces C by Q C (left) or C Q (right), or the same with Q^H if `adjoint`. The first `count` columns
 * of `reflectors`, which has as many rows as Q, define Q. */
void hlo_linalg_apply_q(hlo_matrix reflectors, const hlo_complex *taus, size_t count, hlo_matrix c,
                        hlo_linalg_side side, bool adjoint);

/* gehrd: Q^H A Q = H in place, with zeros below H's subdiagonal, and n - 1 taus. A is already triangular outside rows
 * and columns [low, high): LAPACK's ilo is low + 1 and its ihi is high. */
void hlo_linalg_hessenberg(hlo_matrix a, size_t low, size_t high, hlo_complex *taus);

/* sytrd, hetrd: Q^H A Q = T for a Hermitian A, of which only `triangle` is read or written. The real tridiagonal T goes
 * both there and to `diagonal` (n) and `off_diagonal` (n - 1). There are n - 1 taus; for the upper triangle, Q is
 * ... H(1) H(0), and the 1 is the last nonzero element of v. */
void hlo_linalg_tridiagonalize(hlo_matrix a, hlo_linalg_triangle triangle, double *diagonal, double *off_diagonal,
                               hlo_complex *taus);

/* ---- Eigenvalues and singular values ---- */

/* syevd, heevd: A = V diag(values) V^H for a Hermitian A, of which only `triangle` is read. The n values ascend.
 * A is replaced by the unitary V if `want_vectors`, and is destroyed otherwise. */
int32_t hlo_linalg_eigh(hlo_matrix a, hlo_linalg_triangle triangle, bool want_vectors, double *values,
                        hlo_complex *scratch);
size_t hlo_linalg_eigh_scratch(size_t n);

/* gesdd, gesvd: A = U diag(values) V^H for an m x n matrix, which is destroyed. The k = min(m, n) values descend.
 * `u` is m x m, m x k or HLO_NO_MATRIX, and `vh`, for V^H, is n x n, k x n or HLO_NO_MATRIX.
 * U and V have orthonormal columns whatever the rank. */
int32_t hlo_linalg_svd(hlo_matrix a, double *values, hlo_matrix u, hlo_matrix vh, hlo_complex *scratch);
size_t hlo_linalg_svd_scratch(size_t m, size_t n);

/* gees, unsorted: A = Z T Z^H, with T in place of A and the unitary Z in `z` (n x n or HLO_NO_MATRIX). Over the complex
 * field T is upper triangular. Over the real field each pair of conjugate eigenvalues is a block [a b; c a] with
 * b c < 0. The n values follow T's diagonal, and of a pair the one with the positive imaginary part comes first. */
int32_t hlo_linalg_schur(hlo_matrix a, hlo_linalg_field field, hlo_complex *values, hlo_matrix z);

/* geev: the n eigenvalues of A, which is destroyed. Column j of `right` has A v = values[j] v and column j of `left`
 * has u^H A = values[j] u^H; each is n x n or HLO_NO_MATRIX. A vector has norm 1 and its largest element is real.
 * Over the real field a real value has real vectors, and the others come in exactly conjugate neighbouring pairs,
 * positive imaginary part first. Their vectors are complex columns, not LAPACK's packed real ones. */
int32_t hlo_linalg_eig(hlo_matrix a, hlo_linalg_field field, hlo_complex *values, hlo_matrix left, hlo_matrix right,
                       hlo_complex *scratch);
size_t hlo_linalg_eig_scratch(size_t n);

#endif
