/* What defines each factorization: a small residual, orthonormal vectors, the structure, and the set of eigenvalues. A
 * backend may have claimed only some of the factors, or some of their columns, and each test takes what there is. */
#include "oracle/judge/examination.h"

/* A stable algorithm errs by about the root of n last places. LAPACK's own tests allow some tens of them, and Jacobi's
 * rotations lose up to n. */
enum { PLACES_PER_ROOT = 32 };

static const hlo_complex one = {1, 0};

/* The factor is unique, and is left to the trials. The other triangle may hold anything. */
static void check_cholesky(hlo_examination *x)
{
    hlo_claimed factor = hlo_claimed_result(x, 0, 1);

    if (!hlo_attr_int(&x->record->op, CHOLESKY_LOWER))
        factor.m = hlo_matrix_transposed(factor.m);
    for (size_t j = 0; j < factor.m.cols; j++)
        for (size_t i = 0; i < j; i++)
            hlo_mark(factor, i, j, HLO_ANYTHING_GOES);
}

/* Q is checked with the QR that it belongs to. */
static void check_nothing(hlo_examination *x)
{
    (void)x;
}

static hlo_definition_check *const checks[HLO_OP_LIMIT] = {
    [HLO_OP_EIGH] = hlo_check_eigh,
    [HLO_OP_SVD] = hlo_check_svd,
    [HLO_OP_EIG] = hlo_check_eig,
    [HLO_OP_SCHUR] = hlo_check_schur,
    [HLO_OP_LU] = hlo_check_lu,
    [HLO_OP_QR] = hlo_check_qr,
    [HLO_OP_PIVOTED_QR] = hlo_check_qr,
    [HLO_OP_FORM_Q] = check_nothing,
    [HLO_OP_CHOLESKY] = check_cholesky,
    [HLO_OP_HESSENBERG] = hlo_check_hessenberg,
    [HLO_OP_TRIDIAGONALIZE] = hlo_check_tridiagonal,
};

bool hlo_has_definition(hlo_opcode op)
{
    return checks[op] != NULL;
}

/* An op on a Hermitian matrix reads one triangle of it. */
static hlo_matrix factored_matrix(hlo_examination *x, int version, double divisor)
{
    const hlo_node *op = &x->record->op;
    hlo_matrix a = hlo_version_of(x, x->record, HLO_FACTORED, version, divisor);

    if (hlo_opcode_of(op) != HLO_OP_EIGH && hlo_opcode_of(op) != HLO_OP_CHOLESKY &&
        hlo_opcode_of(op) != HLO_OP_TRIDIAGONALIZE)
        return a;

    bool is_lower = hlo_attr_int(op, hlo_opcode_of(op) == HLO_OP_EIGH ? EIGH_LOWER : CHOLESKY_LOWER);
    hlo_matrix lower = is_lower ? a : hlo_matrix_transposed(a);
    for (size_t j = 0; j < lower.cols; j++) {
        hlo_matrix_at(lower, j, j)->im = 0;
        for (size_t i = 0; i < j; i++)
            *hlo_matrix_at(lower, i, j) = hlo_conj(*hlo_matrix_at(lower, j, i));
    }
    return a;
}

/* Gives false if the matrix is empty or not finite. What becomes of that is left to the trials. */
static bool begin_examination(hlo_examination *x)
{
    const hlo_format *format = &x->record->site->format;
    hlo_vector unscaled = hlo_all_of(factored_matrix(x, HLO_AS_EXACT, 1));
    double largest = 0;

    for (size_t i = 0; i < unscaled.size; i++)
        largest = hlo_larger(largest, hlo_modulus(*hlo_vector_at(unscaled, i)));
    largest = hlo_larger(largest, format->smallest_normal);
    x->norm = largest * hlo_length(hlo_all_of(factored_matrix(x, HLO_AS_EXACT, largest)));
    if (!(x->norm <= format->largest) || unscaled.size == 0)
        return false;
    x->norm = hlo_larger(x->norm, format->smallest_normal / format->unit);
    x->a = factored_matrix(x, HLO_AS_EXACT, x->norm);

    double n = (double)(x->a.rows > x->a.cols ? x->a.rows : x->a.cols);
    x->share = (PLACES_PER_ROOT * sqrt(n) + n) * 2 * format->unit;
    x->uncertainty =
        hlo_distance(hlo_all_of(factored_matrix(x, HLO_AS_NOISY, x->norm)), one, hlo_all_of(x->a)) / 2 +
        hlo_distance(hlo_all_of(factored_matrix(x, HLO_AS_NOISY_AGAIN, x->norm)), one, hlo_all_of(x->a)) / 2;
    return isfinite(x->uncertainty) && !x->is_out_of_memory;
}

bool hlo_check_definition(hlo_factors *factors, const hlo_record *record, const hlo_config *config)
{
    for (size_t member = 0; member < record->members; member++) {
        hlo_examination x = {factors, record, member, .memory = {.config = config}};
        if (begin_examination(&x))
            checks[record->site->op](&x);
        hlo_bump_release(&x.memory);
        if (x.is_out_of_memory)
            return false;
    }
    return true;
}
