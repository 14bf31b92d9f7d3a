/* Lowers the custom calls for linear algebra: JAX's calls of LAPACK, and XLA's own. */
#include "plan/lower/lower.h"

/* A letter in the backend_config gives the attribute its position among `letters`. With no letters it is a number. */
typedef struct {
    const char *key, *attr, *letters;
} flag;

enum { MAX_FLAGS = 4, MAX_RESULTS = 6 };

typedef struct {
    const char *names; /* between "lapack_" with the type's letter, and "_ffi" */
    hlo_opcode op;
    flag flags[MAX_FLAGS];
} routine;

/* clang-format off */
static const routine routines[] = {
    {"getrf",       HLO_OP_LU,                {{0}}},
    {"geqrf",       HLO_OP_QR,                {{0}}},
    {"geqp3",       HLO_OP_PIVOTED_QR,        {{0}}},
    {"orgqr ungqr", HLO_OP_FORM_Q,            {{0}}},
    {"gtsv",        HLO_OP_TRIDIAGONAL_SOLVE, {{0}}},
    {"ormqr unmqr", HLO_OP_APPLY_Q,           {{"left", "left_side", NULL}, {"transpose", "adjoint", NULL}}},
    {"potrf",       HLO_OP_TRY_CHOLESKY,      {{"uplo", "lower", "UL"}}},
    {"sytrd hetrd", HLO_OP_TRIDIAGONALIZE,    {{"uplo", "lower", "UL"}}},
    {"syevd heevd", HLO_OP_EIGH,              {{"uplo", "lower", "UL"}, {"mode", "vectors", "NV"}}},
    {"gehrd",       HLO_OP_HESSENBERG,        {{"low", "low", NULL}, {"high", "high", NULL}}},
    {"gesdd gesvd", HLO_OP_SVD,               {{"mode", "vectors", "NSA"}}},
    {"gees",        HLO_OP_SCHUR,             {{"sort", "vectors", "N"}, {"mode", "vectors", "NV"}}},
    {"geev",        HLO_OP_EIG,               {{"compute_left", "left", "NV"}, {"compute_right", "right", "NV"}}},
    {"trsm",        HLO_OP_TRIANGULAR_SOLVE,  {{"side", "left_side", "RL"}, {"uplo", "lower", "UL"},
                                               {"diag", "unit_diagonal", "NU"}, {"trans_x", "transpose_a", "NTC"}}},
};
/* clang-format on */

static const routine *routine_named(const char *target)
{
    size_t prefix = strlen("lapack_s"), suffix = strlen("_ffi"), length = strlen(target);

    if (length <= prefix + suffix || !strchr("sdcz", target[prefix - 1]) ||
        strcmp(target + length - suffix, "_ffi") != 0)
        return NULL;
    for (size_t i = 0; i < HLO_COUNT(routines); i++)
        if (hlo_word_named(&(hlo_attr_info){.words = routines[i].names}, target + prefix, length - prefix - suffix) >=
            0)
            return &routines[i];
    return NULL;
}

static bool read_flag(const hlo_node *call, const flag *wanted, int64_t *value)
{
    if (!hlo_config_int(call, wanted->key, value))
        return false;
    if (!wanted->letters)
        return true;

    const char *found = *value >= 'A' && *value <= 'Z' ? strchr(wanted->letters, (int)*value) : NULL;
    *value = found ? found - wanted->letters : 0;
    return found != NULL;
}

/* The results of a call, in the making. */
typedef struct {
    hlo_value at[MAX_RESULTS];
    int count;
} results;

/* Adds `op` on the call's leading operands: any that follow them only give the results' shapes. */
static results emit(hlo_copier *copier, const hlo_node *call, hlo_opcode op, const hlo_attr *attrs, size_t attr_count)
{
    size_t count = (size_t)hlo_min(hlo_ops[op].operand_count, hlo_operand_count(call));
    hlo_value first =
        hlo_build(copier->to, op, hlo_mapped_values(copier, call->instr->operands), count, attrs, attr_count);
    results out = {{0}, 0};

    if (first) {
        hlo_node made = hlo_definition(copier->to->module, first);
        for (; out.count < hlo_result_count(&made); out.count++)
            out.at[out.count] = first + (hlo_value)out.count;
    }
    return out;
}

static hlo_attr declared_results(hlo_copier *copier, const hlo_node *call)
{
    hlo_type *types = hlo_copier_room(copier, call->instr->results.count, sizeof *types);

    for (int i = 0; types && i < hlo_result_count(call); i++)
        types[i] = hlo_copy_type(copier, hlo_result_type(call, i));
    return (hlo_attr){NULL, HLO_ATTR_RESULTS, call->instr->results.count, types};
}

/* A real routine gives its eigenvalues as two results. */
static void split_values(hlo_builder *builder, results *out, int index)
{
    hlo_value values = out->at[index];

    for (int i = out->count++; i > index; i--)
        out->at[i] = out->at[i - 1];
    out->at[index] = hlo_emit_unary(builder, HLO_OP_REAL, values);
    out->at[index + 1] = hlo_emit_unary(builder, HLO_OP_IMAG, values);
}

bool hlo_lower_lapack(hlo_copier *copier, const hlo_node *call)
{
    const char *target = hlo_attr_text(call, CALL_TARGET);
    const routine *known = routine_named(target);
    hlo_attr attrs[MAX_FLAGS + 1];
    int64_t values[MAX_FLAGS];
    size_t count = 0;

    if (!known)
        return false;
    for (const flag *next = known->flags; count < MAX_FLAGS && next->key; next++, count++) {
        if (!read_flag(call, next, &values[count]))
            return hlo_refuse(copier, HLO_UNSUPPORTED, "the backend_config of %s has no '%s' that libhlo knows", target,
                              next->key);
        attrs[count] = (hlo_attr){next->attr, HLO_ATTR_INTS, 1, &values[count]};
    }
    if (known->op == HLO_OP_SVD)
        attrs[count++] = declared_results(copier, call);

    results out = emit(copier, call, known->op, attrs, count);
    if (out.count && (known->op == HLO_OP_EIG || known->op == HLO_OP_SCHUR) &&
        hlo_dtype_is(hlo_operand_shape(call, 0).dtype, HLO_KIND_FLOAT))
        split_values(copier->to, &out, known->op == HLO_OP_EIG ? 0 : 2);
    return hlo_answer_call(copier, call, out.at, out.count);
}

static bool lower_as(hlo_copier *copier, const hlo_node *call, hlo_opcode op)
{
    hlo_attr declared = declared_results(copier, call);
    results out = emit(copier, call, op, &declared, 1);

    return hlo_answer_call(copier, call, out.at, out.count);
}

bool hlo_lower_qr(hlo_copier *copier, const hlo_node *call)
{
    return lower_as(copier, call, HLO_OP_QR);
}

bool hlo_lower_householder_product(hlo_copier *copier, const hlo_node *call)
{
    return lower_as(copier, call, HLO_OP_FORM_Q);
}

bool hlo_lower_pivots(hlo_copier *copier, const hlo_node *call)
{
    return lower_as(copier, call, HLO_OP_PERMUTATION);
}

/* Its backend_config is a list of numbers, of which the first says whether the lower triangle is read. */
bool hlo_lower_eigh(hlo_copier *copier, const hlo_node *call)
{
    bool is_lower = hlo_attr_text(call, CALL_CONFIG)[0] != '0';
    results out = emit(copier, call, HLO_OP_EIGH, HLO_ATTRS(HLO_INTS("lower", is_lower), HLO_INTS("vectors", 1)));

    return hlo_answer_call(copier, call, out.at, 2);
}

/* The factors, the pivots counted from 0, and the permutation that they make. */
bool hlo_lower_lu(hlo_copier *copier, const hlo_node *call)
{
    hlo_builder *builder = copier->to;
    results out = emit(copier, call, HLO_OP_LU, NULL, 0);

    if (!out.count)
        return true;
    hlo_shape matrices = hlo_operand_shape(call, 0);
    hlo_value ones = hlo_emit_filled(builder, hlo_shape_of_value(builder, out.at[1]), 1);
    hlo_type rows = hlo_tensor_type(builder, HLO_S32, matrices.rank - 1, matrices.dims);
    out.at[1] = hlo_emit_binary(builder, HLO_OP_SUBTRACT, out.at[1], ones);
    out.at[2] = hlo_build(builder, HLO_OP_PERMUTATION, &out.at[1], 1, &HLO_RESULTS(rows), 1);
    return hlo_answer_call(copier, call, out.at, out.count);
}

bool hlo_lower_perturbed_solve(hlo_copier *copier, const hlo_node *call)
{
    results out = emit(copier, call, HLO_OP_TRIDIAGONAL_SOLVE, &HLO_INTS("perturb", 1), 1);

    return hlo_answer_call(copier, call, &out.at[3], 1);
}
