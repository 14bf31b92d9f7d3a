/* Shape rules of the ops on batches of matrices, and of fft. */
#include "linalg/linalg.h"
#include "linalg/fft.h"
#include "op/rule.h"

/* A signature has a word for each operand, then ">", then a word for each result: "Tmn > Tmn Ik I". A word starts with
 * its element type: T that of operand 0, R and C the real and the complex type of that precision, I s32. Its other
 * letters name the dimensions that follow the batch's. k is min(m, n), and j is n - 1. A name that no operand has
 * takes its size from the declared result. */
typedef struct {
    hlo_rule *rule;
    hlo_shape first;
    int batch_rank;
    int64_t sizes['z' - 'a' + 1];
    int64_t elements; /* of one member of the batch, over all operands and results */
} binding;

enum { UNBOUND = -2 };

#define SIZE(bound, name) ((bound)->sizes[(name) - 'a'])

static int rank_of_word(const char *word)
{
    return (int)strcspn(word, " ") - 1;
}

static const char *next_word(const char *word)
{
    word += strcspn(word, " ");
    return word + (*word == ' ');
}

static hlo_dtype dtype_of_word(const binding *bound, const char *word)
{
    hlo_dtype real = hlo_real_dtype(bound->first.dtype);

    switch (*word) {
    case 'T': return bound->first.dtype;
    case 'R': return real;
    case 'C': return real == HLO_F64 ? HLO_C128 : HLO_C64;
    default: return HLO_S32;
    }
}

/* The dimensions that a word stands for. `given`, if of the right rank, sizes the names that are new. */
static void spell_out(binding *bound, const char *word, hlo_shape given, hlo_dims *dims)
{
    int64_t count = 1;

    hlo_dims_of(dims, hlo_shape_of(given.dtype, bound->batch_rank, bound->first.dims));
    for (int i = 1; i <= rank_of_word(word); i++) {
        int64_t *size = &SIZE(bound, word[i]);
        if (*size < 0 && given.rank == bound->batch_rank + rank_of_word(word))
            *size = given.dims[dims->rank];
        hlo_dims_add(dims, hlo_max(*size, HLO_DYNAMIC));
        count = hlo_saturating_mul(count, hlo_max(*size, 0));
    }
    bound->elements = hlo_saturating_add(bound->elements, count);
}

static hlo_status bind_operand(binding *bound, int index, const char *word)
{
    hlo_shape given = hlo_operand_shape(bound->rule->op, index);
    hlo_dims dims;

    spell_out(bound, word, given, &dims);
    HLO_REQUIRE(bound->rule, dims.rank <= HLO_MAX_RANK, "operand 0 has too many dimensions");

    hlo_shape wanted = hlo_shape_of(dtype_of_word(bound, word), dims.rank, dims.at);
    HLO_REQUIRE(bound->rule, given.dtype == wanted.dtype && hlo_shapes_agree(given, wanted),
                "operand %d is %s, but must be %s", index, hlo_shape_text(given).text, hlo_shape_text(wanted).text);
    return HLO_OK;
}

static hlo_status yield_word(binding *bound, const char *word)
{
    hlo_type declared = hlo_declared_type(bound->rule, bound->rule->yielded);
    hlo_shape given = {HLO_NO_DTYPE, -1, NULL, 0};
    hlo_dims dims;

    if (declared)
        HLO_TRY(hlo_declared_shape(bound->rule, bound->rule->yielded, &given));
    spell_out(bound, word, given, &dims);
    return hlo_yield_dims(bound->rule, dtype_of_word(bound, word), &dims);
}

static void add_scratch(hlo_rule *rule, int64_t elements)
{
    rule->scratch = hlo_saturating_add(rule->scratch, hlo_saturating_mul(elements, sizeof(hlo_complex)));
}

/* The kernel widens one member of the batch at a time, so it needs room for each operand and result of one. */
static hlo_status bind(hlo_rule *rule, const char *word, binding *bound)
{
    *bound = (binding){.rule = rule, .first = hlo_operand_shape(rule->op, 0)};
    bound->batch_rank = bound->first.rank - rank_of_word(word);
    for (size_t i = 0; i < HLO_COUNT(bound->sizes); i++)
        bound->sizes[i] = UNBOUND;
    if (*word == 'T')
        HLO_TRY(hlo_check_kind(rule, 0, HLO_KIND_INEXACT));
    HLO_REQUIRE(rule, bound->batch_rank >= 0, "operand 0 is %s, but needs a rank of at least %d",
                hlo_shape_text(bound->first).text, rank_of_word(word));
    for (int i = 0; *word != '>'; i++, word = next_word(word))
        HLO_TRY(bind_operand(bound, i, word));

    int64_t n = SIZE(bound, 'n');
    SIZE(bound, 'k') = hlo_min(SIZE(bound, 'm'), n);
    SIZE(bound, 'j') = n > 0 ? n - 1 : n;
    for (word = next_word(word); *word; word = next_word(word))
        HLO_TRY(yield_word(bound, word));
    add_scratch(rule, hlo_max(bound->elements, 1));
    return HLO_OK;
}

/* Whether the routines' own counts of scratch fit a size_t. If not, no arena can hold the matrices either. */
static bool is_countable(const binding *bound)
{
    return bound->rule->in_program && (uint64_t)bound->elements <= SIZE_MAX / sizeof(hlo_complex);
}

#define RULE(name, signature)                                       \
    hlo_status hlo_infer_##name(hlo_rule *rule, const hlo_node *op) \
    {                                                               \
        binding bound;                                              \
        (void)op;                                                   \
        return bind(rule, signature, &bound);                       \
    }

RULE(cholesky, "Tnn > Tnn")
RULE(try_cholesky, "Tnn > Tnn I")
RULE(lu, "Tmn > Tmn Ik I")
RULE(qr, "Tmn > Tmn Tk")
RULE(pivoted_qr, "Tmn In > Tmn In Tk")
RULE(tridiagonalize, "Tnn > Tnn Rn Rj Tj I")
RULE(schur, "Tnn > Tnn Tnn Cn I I")
RULE(tridiagonal_solve, "Tn Tn Tn Tnp > Tn Tn Tn Tnp I")
RULE(permutation, "Ip > Im")

hlo_status hlo_infer_triangular_solve(hlo_rule *rule, const hlo_node *op)
{
    binding bound;

    return bind(rule, hlo_attr_int(op, SOLVE_LEFT_SIDE) ? "Tmm Tmn > Tmn" : "Tnn Tmn > Tmn", &bound);
}

static hlo_status check_reflectors(const binding *bound, int64_t rows, int64_t columns)
{
    HLO_REQUIRE(bound->rule, SIZE(bound, 'p') <= hlo_min(rows, columns), "%s cannot hold %" PRId64 " reflectors",
                hlo_shape_text(bound->first).text, SIZE(bound, 'p'));
    return HLO_OK;
}

hlo_status hlo_infer_form_q(hlo_rule *rule, const hlo_node *op)
{
    binding bound;

    HLO_TRY(bind(rule, "Tmn Tp > Tmn", &bound));
    HLO_REQUIRE(rule, SIZE(&bound, 'n') <= SIZE(&bound, 'm'), "%s has more columns than rows",
                hlo_operand_text(op, 0).text);
    return check_reflectors(&bound, SIZE(&bound, 'm'), SIZE(&bound, 'n'));
}

hlo_status hlo_infer_apply_q(hlo_rule *rule, const hlo_node *op)
{
    bool is_left = hlo_attr_int(op, APPLY_Q_LEFT_SIDE);
    binding bound;

    HLO_TRY(bind(rule, is_left ? "Tms Tp Tmn > Tmn" : "Tns Tp Tmn > Tmn", &bound));
    return check_reflectors(&bound, SIZE(&bound, is_left ? 'm' : 'n'), SIZE(&bound, 's'));
}

hlo_status hlo_infer_hessenberg(hlo_rule *rule, const hlo_node *op)
{
    int64_t low = hlo_attr_int(op, HESSENBERG_LOW), high = hlo_attr_int(op, HESSENBERG_HIGH);
    binding bound;

    HLO_TRY(bind(rule, "Tnn > Tnn Tj I", &bound));
    HLO_REQUIRE(rule, low >= 1 && low - 1 <= high && high <= SIZE(&bound, 'n'),
                "rows %" PRId64 " to %" PRId64 " do not fit %s", low, high, hlo_operand_text(op, 0).text);
    return HLO_OK;
}

static hlo_status bind_square(hlo_rule *rule, const char *signature, size_t (*scratch)(size_t n))
{
    binding bound;

    HLO_TRY(bind(rule, signature, &bound));
    if (is_countable(&bound))
        add_scratch(rule, (int64_t)scratch((size_t)SIZE(&bound, 'n')));
    return HLO_OK;
}

hlo_status hlo_infer_eigh(hlo_rule *rule, const hlo_node *op)
{
    (void)op;
    return bind_square(rule, "Tnn > Tnn Rn I", hlo_linalg_eigh_scratch);
}

hlo_status hlo_infer_eig(hlo_rule *rule, const hlo_node *op)
{
    (void)op;
    return bind_square(rule, "Tnn > Cn Cnn Cnn I", hlo_linalg_eig_scratch);
}

hlo_status hlo_infer_svd(hlo_rule *rule, const hlo_node *op)
{
    static const char *const signatures[] = {[HLO_SVD_NO_VECTORS] = "Tmn > Tmn Rk Tab Tcd I",
                                             [HLO_SVD_THIN] = "Tmn > Tmn Rk Tmk Tkn I",
                                             [HLO_SVD_FULL] = "Tmn > Tmn Rk Tmm Tnn I"};
    binding bound;

    HLO_TRY(bind(rule, signatures[hlo_attr_int(op, SVD_VECTORS)], &bound));
    if (is_countable(&bound))
        add_scratch(rule, (int64_t)hlo_linalg_svd_scratch((size_t)SIZE(&bound, 'm'), (size_t)SIZE(&bound, 'n')));
    return HLO_OK;
}

/* Room for one signal, and for the plan of its most demanding dimension. */
static void add_fft_scratch(hlo_rule *rule, hlo_shape signal, int rank)
{
    int64_t plan = 0;

    for (int d = signal.rank - rank; d < signal.rank; d++) {
        size_t needed = (uint64_t)signal.dims[d] < SIZE_MAX ? hlo_fft_scratch((size_t)signal.dims[d]) : SIZE_MAX;
        plan = hlo_max(plan, needed == SIZE_MAX ? HLO_MAX_ARENA_BYTES : (int64_t)needed);
    }
    add_scratch(rule, plan + hlo_dims_product(signal, signal.rank - rank, signal.rank));
}

/* Of a real signal's spectrum, the last dimension keeps only the half that does not mirror the other. */
static hlo_status resize_real_fft(hlo_rule *rule, hlo_list lengths, bool is_inverse, hlo_dims *dims)
{
    for (int i = 0; i < lengths.count; i++) { /* (C4), (C5) */
        int64_t *size = &dims->at[dims->rank - lengths.count + i], length = lengths.at[i];
        int64_t kept = i + 1 < lengths.count || length == 0 ? length : length / 2 + 1;
        HLO_REQUIRE(rule, hlo_dims_agree(*size, is_inverse ? kept : length), "fft_length %s does not suit %s",
                    hlo_list_text(lengths).text, hlo_operand_text(rule->op, 0).text);
        *size = is_inverse ? length : kept;
    }
    return HLO_OK;
}

hlo_status hlo_infer_fft(hlo_rule *rule, const hlo_node *op)
{
    hlo_list lengths = hlo_attr_list(op, FFT_LENGTH);
    hlo_shape in = hlo_operand_shape(op, 0);
    int64_t type = hlo_attr_int(op, FFT_TYPE);
    hlo_dtype real = hlo_real_dtype(in.dtype);
    hlo_dims dims;

    HLO_TRY(hlo_check_kind(rule, 0, type == HLO_RFFT ? HLO_KIND_FLOAT : HLO_KIND_COMPLEX)); /* (C2) */
    HLO_REQUIRE(rule, real == HLO_F32 || real == HLO_F64, "no complex type has parts of %s", hlo_dtype_name(real));
    HLO_REQUIRE(rule, lengths.count >= 1 && lengths.count <= hlo_min(in.rank, 3), /* (C1), (C3) */
                "fft_length %s must have from 1 to 3 items, and no more than %s has dimensions",
                hlo_list_text(lengths).text, hlo_shape_text(in).text);
    HLO_TRY(hlo_check_at_least(rule, FFT_LENGTH, 0));
    hlo_dims_of(&dims, in);
    if (type == HLO_RFFT || type == HLO_IRFFT)
        HLO_TRY(resize_real_fft(rule, lengths, type == HLO_IRFFT, &dims));

    hlo_dtype of_spectrum = real == HLO_F32 ? HLO_C64 : HLO_C128;
    HLO_TRY(hlo_yield_dims(rule, type == HLO_IRFFT ? real : of_spectrum, &dims));
    if (rule->in_program && in.count > 0)
        add_fft_scratch(rule, type == HLO_IRFFT ? hlo_result_shape(op, 0) : in, lengths.count);
    return HLO_OK;
}
