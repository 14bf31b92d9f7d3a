/* The tools with which the definitions check one member of a record's batch. All sizes are relative to the norm of the
 * matrix that was factored, so that nothing overflows and one tolerance serves throughout. */
#ifndef HLO_ORACLE_JUDGE_EXAMINATION_H
#define HLO_ORACLE_JUDGE_EXAMINATION_H

#include "linalg/matrix.h"
#include "oracle/judge/factors.h"

/* A factor as the backend claims it. A number that it does not claim is 0. */
typedef struct {
    hlo_matrix m;
    hlo_tagged *numbers; /* in the factor's own row-major order, whether or not `m` is transposed */
    size_t parts;
} hlo_claimed;

typedef struct {
    hlo_factors *factors;
    const hlo_record *record;
    size_t member;
    hlo_bump memory;
    bool is_out_of_memory;

    hlo_matrix a;       /* the matrix, divided by `norm` */
    double norm;        /* Frobenius's, or 1 if that is 0 */
    double share;       /* the error of a stable algorithm in a unit vector or in `a` */
    double uncertainty; /* how far noise in earlier ops moves `a` */
} hlo_examination;

/* A zeroed matrix; one without rows if memory runs out. */
hlo_matrix hlo_new_matrix(hlo_examination *x, size_t rows, size_t columns);

/* Tensor `index` of `record` as run `version` has it, divided by `divisor`. */
hlo_matrix hlo_version_of(hlo_examination *x, const hlo_record *record, int index, int version, double divisor);
hlo_claimed hlo_claimed_of(hlo_examination *x, const hlo_record *record, int index, double divisor);

static inline hlo_claimed hlo_claimed_result(hlo_examination *x, int result, double divisor)
{
    return hlo_claimed_of(x, x->record, result + 1, divisor);
}

/* The elements of a matrix that lies in row-major order, as one vector. */
static inline hlo_vector hlo_all_of(hlo_matrix m)
{
    return hlo_vector_of(m.first, m.rows * m.cols);
}

static inline double hlo_modulus(hlo_complex z)
{
    return hlo_hypot(z.re, z.im);
}

/* The conjugate transpose, in new memory. */
hlo_matrix hlo_adjoint(hlo_examination *x, hlo_matrix a);
hlo_matrix hlo_product(hlo_examination *x, hlo_matrix a, hlo_matrix b);

/* The norm of v, and of v - factor * w. */
double hlo_length(hlo_vector v);
double hlo_distance(hlo_vector v, hlo_complex factor, hlo_vector w);

/* Whether the backend claims element (i, j), all of column j, or every element. */
bool hlo_is_claimed(hlo_claimed c, size_t i, size_t j);
bool hlo_is_column_claimed(hlo_claimed c, size_t j);
bool hlo_is_all_claimed(hlo_claimed c);

/* What one test has found. */
typedef struct {
    hlo_claim_state state;
    double tolerance;
    const char *definition;
} hlo_test;

/* An error that should be within `share`, or one that `uncertainty` adds to, with both times `growth`. */
hlo_test hlo_test_of_unit(const hlo_examination *x, double error, const char *definition);
hlo_test hlo_test_of_residual(const hlo_examination *x, double error, double growth, const char *definition);

static inline hlo_test hlo_test_of_structure(bool holds, const char *definition)
{
    return (hlo_test){holds ? HLO_HOLDS : HLO_FAILS, 0, definition};
}

/* For what the op leaves unspecified. */
#define HLO_ANYTHING_GOES ((hlo_test){HLO_IS_FREE, 0, NULL})

/* Notes a test on the claimed numbers that it concerns. A number holds if all of its tests do. */
void hlo_mark(hlo_claimed c, size_t i, size_t j, hlo_test test);
void hlo_mark_column(hlo_claimed c, size_t j, hlo_test test);
void hlo_mark_all(hlo_claimed c, hlo_test test);

/* Tests the claimed columns. */
void hlo_check_orthonormal(hlo_examination *x, hlo_claimed q);

/* Each tests all that is claimed of one kind of factorization. */
typedef void hlo_definition_check(hlo_examination *x);
hlo_definition_check hlo_check_eigh, hlo_check_svd, hlo_check_eig, hlo_check_schur;
hlo_definition_check hlo_check_lu, hlo_check_qr, hlo_check_hessenberg, hlo_check_tridiagonal;

#endif
