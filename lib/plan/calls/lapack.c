/* The factorizations that are one op each: JAX's calls of LAPACK and of the GPUs' solvers, and the TPU's own calls. */
#include "plan/calls/config.h"
#include "plan/calls/formulas.h"

/* A field of the config that gives an attribute. With `letters`, the attribute is the position of its letter there. */
typedef struct {
    const char *key, *attr, *letters;
} flag;

enum { MAX_FLAGS = 4 };

typedef struct {
    const char *names;
    hlo_opcode op;
    flag flags[MAX_FLAGS];
    const char *hints; /* fields that choose only how the result is reached */
} routine;

/* clang-format off */
/* Between "lapack_" with the type's letter, and "_ffi". */
static const routine on_cpu[] = {
    {"getrf",       HLO_OP_LU,                {{0}}, ""},
    {"geqrf",       HLO_OP_QR,                {{0}}, ""},
    {"geqp3",       HLO_OP_PIVOTED_QR,        {{0}}, ""},
    {"orgqr ungqr", HLO_OP_FORM_Q,            {{0}}, ""},
    {"gtsv",        HLO_OP_TRIDIAGONAL_SOLVE, {{0}}, ""},
    {"ormqr unmqr", HLO_OP_APPLY_Q,           {{"left", "left_side", NULL}, {"transpose", "adjoint", NULL}}, ""},
    {"potrf",       HLO_OP_TRY_CHOLESKY,      {{"uplo", "lower", "UL"}}, ""},
    {"sytrd hetrd", HLO_OP_TRIDIAGONALIZE,    {{"uplo", "lower", "UL"}}, ""},
    {"syevd heevd", HLO_OP_EIGH,              {{"uplo", "lower", "UL"}, {"mode", "vectors", "NV"}}, ""},
    {"gehrd",       HLO_OP_HESSENBERG,        {{"low", "low", NULL}, {"high", "high", NULL}}, ""},
    {"gesdd gesvd", HLO_OP_SVD,               {{"mode", "vectors", "NSA"}}, ""},
    {"gees",        HLO_OP_SCHUR,             {{"sort", "vectors", "N"}, {"mode", "vectors", "NV"}}, ""},
    {"geev",        HLO_OP_EIG,               {{"compute_left", "left", "NV"}, {"compute_right", "right", "NV"}}, ""},
    {"trsm",        HLO_OP_TRIANGULAR_SOLVE,  {{"side", "left_side", "RL"}, {"uplo", "lower", "UL"},
                                               {"diag", "unit_diagonal", "NU"}, {"trans_x", "transpose_a", "NTC"}}, ""},
};

/* After "cu" or "hip". */
static const routine on_gpu[] = {
    {"solver_getrf_ffi", HLO_OP_LU,             {{0}}, ""},
    {"solver_geqrf_ffi", HLO_OP_QR,             {{0}}, ""},
    {"solver_orgqr_ffi", HLO_OP_FORM_Q,         {{0}}, ""},
    {"solver_ormqr_ffi", HLO_OP_APPLY_Q,        {{"left", "left_side", NULL}, {"transpose", "adjoint", NULL}}, ""},
    {"solver_potrf_ffi", HLO_OP_TRY_CHOLESKY,   {{"lower", "lower", NULL}}, ""},
    {"solver_sytrd_ffi", HLO_OP_TRIDIAGONALIZE, {{"lower", "lower", NULL}}, ""},
    {"solver_syevd_ffi", HLO_OP_EIGH,           {{"lower", "lower", NULL}}, "algorithm"},
    {"hybrid_geqp3",     HLO_OP_PIVOTED_QR,     {{0}}, "magma"},
    {"hybrid_eig_real hybrid_eig_comp", HLO_OP_EIG, {{"left", "left", NULL}, {"right", "right", NULL}}, "magma"},
};
/* clang-format on */

static const routine *find(const routine *table, size_t count, const char *name, size_t length)
{
    for (size_t i = 0; i < count; i++)
        if (hlo_word_named(&(hlo_attr_info){.words = table[i].names}, name, length) >= 0)
            return &table[i];
    return NULL;
}

static const routine *routine_named(const char *target)
{
    size_t prefix = strlen("lapack_s"), suffix = strlen("_ffi"), length = strlen(target);

    if (target[0] != 'l') {
        prefix = strlen(target[0] == 'c' ? "cu" : "hip");
        return find(on_gpu, HLO_COUNT(on_gpu), target + prefix, length - prefix);
    }
    if (length <= prefix + suffix || !strchr("sdcz", target[prefix - 1]) ||
        strcmp(target + length - suffix, "_ffi") != 0)
        return NULL;
    return find(on_cpu, HLO_COUNT(on_cpu), target + prefix, length - prefix - suffix);
}

bool hlo_is_solver(const char *target)
{
    return routine_named(target) != NULL;
}

static int64_t read_flag(call_fields config, const flag *wanted)
{
    int64_t value = hlo_field_int(config, wanted->key);
    const char *found = wanted->letters && value >= 'A' && value <= 'Z' ? strchr(wanted->letters, (int)value) : NULL;

    if (!hlo_has_field(config, wanted->key) || (wanted->letters && !found))
        hlo_call_fail(config.call, HLO_UNSUPPORTED, "has no '%s' that libhlo knows in its backend_config", wanted->key);
    return found ? found - wanted->letters : value;
}

/* A library tells the matrices among a call's arrays by their rank: they have the greatest among the operands. */
static hlo_assumed_order order_of(const known_call *call, int rank)
{
    for (int i = 0; i < call->operand_count; i++)
        if (hlo_operand_shape(call->op, i).rank > rank)
            return HLO_BY_ROWS;
    return HLO_BY_COLUMNS;
}

/* Adds `op` on the next operands. Those of a library are read as it finds them in memory. */
static hlo_value emit(known_call *call, hlo_opcode op, bool is_library, const hlo_attr *attrs, size_t attr_count)
{
    enum { MAX_OPERANDS = 4 };
    hlo_value operands[MAX_OPERANDS];

    for (int i = 0; i < hlo_ops[op].operand_count; i++) {
        if (is_library && hlo_operands_left(call) > 0)
            operands[i] = hlo_take_as_stored(call, order_of(call, hlo_operand_shape(call->op, call->taken).rank));
        else
            operands[i] = hlo_take(call);
    }
    return hlo_build(call->builder, op, operands, (size_t)hlo_ops[op].operand_count, attrs, attr_count);
}

static void answer_stored(known_call *call, hlo_value x)
{
    hlo_answer_as_stored(call, x, order_of(call, hlo_rank(call->builder, x)));
}

static hlo_attr declared_results(const known_call *call)
{
    hlo_type *types = hlo_copier_room(call->copier, (size_t)call->result_count, sizeof *types);

    for (int i = 0; types && i < call->result_count; i++)
        types[i] = hlo_copy_type(call->copier, hlo_result_type(call->op, i));
    return (hlo_attr){NULL, HLO_ATTR_RESULTS, (size_t)call->result_count, types};
}

/* A routine for real matrices gives complex eigenvalues as two results. */
static bool is_split(const known_call *call, hlo_opcode op, int result)
{
    enum { OF_EIG = 0, OF_SCHUR = 2 };
    bool holds_eigenvalues = (op == HLO_OP_EIG && result == OF_EIG) || (op == HLO_OP_SCHUR && result == OF_SCHUR);

    return holds_eigenvalues && hlo_dtype_is(hlo_operand_shape(call->op, 0).dtype, HLO_KIND_FLOAT);
}

static void answer_all(known_call *call, hlo_value first)
{
    if (!first)
        return;

    hlo_node made = hlo_definition(call->builder->module, first);
    hlo_opcode op = hlo_opcode_of(&made);
    int count = hlo_result_count(&made);
    for (int i = 0; i < count; i++) {
        hlo_value x = first + (hlo_value)i;
        if (is_split(call, op, i)) {
            answer_stored(call, hlo_emit_unary(call->builder, HLO_OP_REAL, x));
            x = hlo_emit_unary(call->builder, HLO_OP_IMAG, x);
        }
        answer_stored(call, x);
    }
}

void hlo_rewrite_solver(known_call *call)
{
    const routine *known = routine_named(call->target);
    hlo_attr attrs[1 + MAX_FLAGS];
    int64_t values[MAX_FLAGS];
    size_t count = 0;
    hlo_text keys = {""};

    hlo_append(keys.text, sizeof keys.text, "%s", known->hints);
    for (int i = 0; i < MAX_FLAGS && known->flags[i].key; i++)
        hlo_append(keys.text, sizeof keys.text, " %s", known->flags[i].key);

    call_fields config = hlo_call_config(call, keys.text);
    const hlo_attr with_vectors = HLO_INTS("vectors", 1); /* unless a flag says otherwise */
    if (known->op == HLO_OP_EIGH)
        attrs[count++] = with_vectors;
    if (known->op == HLO_OP_SVD)
        attrs[count++] = declared_results(call);
    for (int i = 0; i < MAX_FLAGS && known->flags[i].key; i++) {
        values[i] = read_flag(config, &known->flags[i]);
        attrs[count++] = (hlo_attr){known->flags[i].attr, HLO_ATTR_INTS, 1, &values[i]};
    }
    answer_all(call, emit(call, known->op, true, attrs, count));
}

void hlo_rewrite_pivots(known_call *call)
{
    hlo_attr declared = declared_results(call);
    hlo_value pivots = hlo_take_as_stored(call, HLO_BY_ROWS);

    hlo_call_config(call, "permutation_size"); /* the result's shape repeats it */
    hlo_answer_as_stored(call, hlo_build(call->builder, HLO_OP_PERMUTATION, &pivots, 1, &declared, 1), HLO_BY_ROWS);
}

/* Unlike LAPACK's gtsv, these give only the solution. */
void hlo_rewrite_tridiagonal_solve(known_call *call)
{
    enum { SOLUTION = 3 };
    hlo_value first =
        emit(call, HLO_OP_TRIDIAGONAL_SOLVE, true, &HLO_INTS("perturb", hlo_target_has(call, "perturbed")), 1);

    hlo_call_config(call, "");
    if (first)
        answer_stored(call, first + SOLUTION);
}

void hlo_rewrite_qr(known_call *call)
{
    hlo_value first = emit(call, HLO_OP_QR, false, NULL, 0);

    hlo_answer(call, first);
    hlo_answer(call, first + 1);
}

void hlo_rewrite_householder_product(known_call *call)
{
    hlo_answer(call, emit(call, HLO_OP_FORM_Q, false, NULL, 0));
}

/* Its config is a list of numbers, of which the first says whether the lower triangle is read. The others say whether
 * the eigenvalues must be sorted, which ours always are, and when to stop iterating. */
void hlo_rewrite_eigh(known_call *call)
{
    bool is_lower = hlo_attr_text(call->op, CALL_CONFIG)[0] != '0';
    hlo_value first = emit(call, HLO_OP_EIGH, false, HLO_ATTRS(HLO_INTS("lower", is_lower), HLO_INTS("vectors", 1)));

    hlo_answer(call, first);
    hlo_answer(call, first + 1);
}

/* The factors, the pivots counted from 0, and the permutation that they make. */
void hlo_rewrite_lu(known_call *call)
{
    hlo_builder *builder = call->builder;
    hlo_value factors = emit(call, HLO_OP_LU, false, NULL, 0);

    if (!factors)
        return;

    hlo_shape matrices = hlo_operand_shape(call->op, 0);
    hlo_value pivots = hlo_emit_with_number(builder, HLO_OP_SUBTRACT, factors + 1, 1);
    hlo_type rows = hlo_tensor_type(builder, HLO_S32, matrices.rank - 1, matrices.dims);
    hlo_answer(call, factors);
    hlo_answer(call, pivots);
    hlo_answer(call, hlo_build(builder, HLO_OP_PERMUTATION, &pivots, 1, &HLO_RESULTS(rows), 1));
}
