/* The liberties of factorizations, solves and the FFT. A stable algorithm gives nearly the exact answer to a nearby
 * problem, so trials add noise to both. They also flip the signs and change the orders that no definition fixes. */
#include "math/math.h"
#include "oracle/judge/factors.h"

/* One member of a batch: a matrix, a vector or a signal. Its elements are `parts` doubles each. */
typedef struct {
    double *at;
    size_t rows, cols, parts;
} block;

static size_t size_of(block b)
{
    return b.rows * b.cols * b.parts;
}

static int batch_rank_of(const hlo_node *op)
{
    int rank = hlo_operand_shape(op, 0).rank;

    if (hlo_opcode_of(op) == HLO_OP_FFT)
        return rank - hlo_attr_list(op, FFT_LENGTH).count;
    return rank - (hlo_opcode_of(op) == HLO_OP_TRIDIAGONAL_SOLVE ? 1 : 2);
}

/* Empty for integers. */
static block block_of(hlo_view view, int batch_rank, size_t member)
{
    int last = view.shape.rank - 1;

    if (!hlo_dtype_is(view.shape.dtype, HLO_KIND_INEXACT) || view.shape.count == 0 || last < batch_rank)
        return (block){NULL, 0, 0, 1};

    block b = {NULL, (size_t)hlo_dims_product(view.shape, batch_rank, last), (size_t)view.shape.dims[last],
               hlo_parts_of(view.shape.dtype)};
    b.at = hlo_doubles(&view) + member * size_of(b);
    return b;
}

/* Of the finite elements; also says whether those are all. */
static double root_mean_square(block b, bool *is_finite)
{
    double largest = 0, squares = 0;

    for (size_t i = 0; i < size_of(b); i++) {
        *is_finite &= isfinite(b.at[i]) != 0;
        largest = isfinite(b.at[i]) ? fmax(largest, fabs(b.at[i])) : largest;
    }
    for (size_t i = 0; largest > 0 && i < size_of(b); i++)
        squares += isfinite(b.at[i]) ? (b.at[i] / largest) * (b.at[i] / largest) : 0;
    return largest > 0 ? largest * sqrt(squares / (double)(b.rows * b.cols)) : 0;
}

/* Elimination errs in proportion to each element, and rotations and reflections to the whole matrix. */
static bool eliminates(hlo_opcode op)
{
    return op == HLO_OP_CHOLESKY || op == HLO_OP_TRY_CHOLESKY || op == HLO_OP_TRIANGULAR_SOLVE || op == HLO_OP_LU ||
           op == HLO_OP_TRIDIAGONAL_SOLVE;
}

/* One result holds two factors, of unrelated sizes. */
static bool packs_factors(hlo_opcode op)
{
    return op == HLO_OP_LU || op == HLO_OP_QR || op == HLO_OP_PIVOTED_QR || op == HLO_OP_HESSENBERG ||
           op == HLO_OP_TRIDIAGONALIZE;
}

static bool iterates(hlo_opcode op)
{
    return op == HLO_OP_EIGH || op == HLO_OP_SVD || op == HLO_OP_EIG || op == HLO_OP_SCHUR;
}

/* An FFT rounds once in each of its log n stages, and in its twiddle factors. A direct method works on each element
 * about n times, and an iterative one in about nine sweeps of that. Errors of either sign add up as the root of their
 * number. */
static double units_for(const hlo_site *site, block b)
{
    enum { UNITS_OF_TWIDDLES = 4, SWEEPS = 9 };
    double length = (double)(b.rows > b.cols ? b.rows : b.cols);

    if (site->op == HLO_OP_FFT)
        return UNITS_OF_TWIDDLES + hlo_log((double)(b.rows * b.cols) + 1);
    return hlo_rounding_units(&site->format) * sqrt((iterates(site->op) ? SWEEPS : 1) * (length + 1));
}

/* Gives whether all elements are finite. The zeros of a result are mostly there by definition, and stay. */
static bool add_noise(hlo_trials *trials, block b, bool is_result)
{
    const hlo_site *site = trials->site;
    bool is_finite = true;
    double typical = root_mean_square(b, &is_finite), share = units_for(site, b) * site->format.unit;

    if (is_result ? packs_factors(site->op) : eliminates(site->op))
        typical = 0;
    for (size_t i = 0; trials->habits.noise != 0 && i < size_of(b); i += b.parts) {
        double *x = &b.at[i], size = fmax(fabs(x[0]), fabs(x[b.parts - 1]));
        if (!isfinite(size) || (size == 0 && (typical == 0 || (is_result && site->op != HLO_OP_FFT))))
            continue;
        for (size_t part = 0; part < b.parts; part++) {
            double error = hlo_noise_at(&trials->habits, (size_t)trials->executions++) * share *
                           fmax(fmax(size, typical), site->format.smallest_normal);
            x[part] = is_result ? hlo_add_error(&trials->habits, x[part], error) : x[part] + error;
        }
    }
    return is_finite;
}

/* A Hermitian matrix has a real diagonal. cuSOLVER updates it in complex arithmetic, and leaves the rounding there. */
static void blur_real_diagonal(hlo_trials *trials, block b)
{
    double share = units_for(trials->site, b) * trials->site->format.unit;
    bool is_finite = true;
    double typical = root_mean_square(b, &is_finite);

    for (size_t i = 0; i < b.rows && b.parts == 2 && trials->habits.noise != 0; i++)
        b.at[(i * b.cols + i) * 2 + 1] += hlo_noise_at(&trials->habits, (size_t)trials->executions++) * share * typical;
}

/* A sign, or for complex vectors a phase. */
static hlo_complex any_unit(hlo_trials *trials, size_t parts)
{
    double turn = hlo_signed_fraction(hlo_draw(trials));

    trials->met |= HLO_MET_FREE_SIGNS;
    if (parts == 2)
        return (hlo_complex){hlo_cospi(turn), hlo_sinpi(turn)};
    return (hlo_complex){turn < 0 ? -1 : 1, 0};
}

/* Multiplies `count` elements that lie `stride` elements apart. */
static void scale(block b, size_t first, size_t stride, size_t count, hlo_complex factor)
{
    for (size_t k = 0; k < count; k++) {
        double *x = b.at + (first + k * stride) * b.parts;
        hlo_complex product = hlo_cmul((hlo_complex){x[0], b.parts == 2 ? x[1] : 0}, factor);
        x[b.parts - 1] = product.im;
        x[0] = product.re;
    }
}

static void turn_columns(hlo_trials *trials, block vectors)
{
    for (size_t j = 0; j < vectors.cols; j++)
        scale(vectors, j, vectors.cols, vectors.rows, any_unit(trials, vectors.parts));
}

static void make_wild(hlo_trials *trials, block b, size_t first, size_t stride, size_t count)
{
    for (size_t k = 0; k < count * b.parts; k++)
        b.at[(first + k / b.parts * stride) * b.parts + k % b.parts] = hlo_wild_real(trials);
}

/* A column of U turns against its row of V^H. Those beyond the singular values may be any basis of what is left. */
static void turn_singular_vectors(hlo_trials *trials, block u, block vt, size_t count)
{
    if (!u.at || !vt.at)
        return;
    for (size_t j = 0; j < count && j < u.cols && j < vt.rows; j++) {
        hlo_complex unit = any_unit(trials, u.parts);
        scale(u, j, u.cols, u.rows, unit);
        scale(vt, j * vt.cols, 1, vt.cols, hlo_conj(unit));
    }
    if (u.cols == count + 1)
        scale(u, count, u.cols, u.rows, any_unit(trials, u.parts));
    for (size_t j = count; j < u.cols && u.cols > count + 1; j++)
        make_wild(trials, u, j, u.cols, u.rows);
    if (vt.rows == count + 1)
        scale(vt, count * vt.cols, 1, vt.cols, any_unit(trials, vt.parts));
    for (size_t j = count; j < vt.rows && vt.rows > count + 1; j++)
        make_wild(trials, vt, j * vt.cols, 1, vt.cols);
}

static void exchange_columns(block b, size_t i, size_t j)
{
    for (size_t k = 0; k < b.rows * b.parts && i < b.cols; k++) {
        double *row = b.at + k / b.parts * b.cols * b.parts + k % b.parts, kept = row[i * b.parts];
        row[i * b.parts] = row[j * b.parts];
        row[j * b.parts] = kept;
    }
}

/* The eigenvalues of a general matrix come in any order, and their vectors with them. */
static void shuffle_eigenpairs(hlo_trials *trials, const block *results)
{
    for (size_t i = 1; i < results[0].cols; i++) {
        size_t other = hlo_draw_below(trials, i + 1);
        for (int k = 0; k < 3; k++)
            exchange_columns(results[k], i, other);
    }
    turn_columns(trials, results[1]);
    turn_columns(trials, results[2]);
}

/* With D a diagonal of signs or phases, Z D and D^H T D are a Schur form too. */
static void turn_schur_vectors(hlo_trials *trials, block t, block z)
{
    for (size_t j = 0; j < t.cols; j++) {
        hlo_complex unit = any_unit(trials, t.parts);
        scale(z, j, z.cols, z.rows, unit);
        for (size_t i = 0; i < t.rows; i++) {
            if (i != j) {
                scale(t, i * t.cols + j, 1, 1, unit);
                scale(t, j * t.cols + i, 1, 1, hlo_conj(unit));
            }
        }
    }
}

/* Element k of the unit vector v that stands for this execution. */
static double direction_at(const hlo_trials *trials, size_t k, double length)
{
    return hlo_signed_fraction(hlo_mix(trials->habits.key - k)) / length;
}

/* Multiplies a square matrix by the reflector I - 2 v v^T, from the left or from the right. */
static void reflect(const hlo_trials *trials, block b, bool is_from_left)
{
    size_t along = (is_from_left ? b.cols : 1) * b.parts, across = (is_from_left ? 1 : b.cols) * b.parts;
    double squares = 0;

    for (size_t k = 0; k < b.rows; k++)
        squares += direction_at(trials, k, 1) * direction_at(trials, k, 1);
    for (size_t line = 0; line < b.rows * b.parts && squares > 0; line++) {
        double *x = b.at + line / b.parts * across + line % b.parts, projection = 0;
        for (size_t k = 0; k < b.rows; k++)
            projection += direction_at(trials, k, sqrt(squares)) * x[k * along];
        for (size_t k = 0; k < b.rows; k++)
            x[k * along] -= 2 * projection * direction_at(trials, k, sqrt(squares));
    }
}

static void choose_freely(hlo_trials *trials, const hlo_node *op, const block *results)
{
    switch (hlo_opcode_of(op)) {
    case HLO_OP_EIGH:
        if (hlo_attr_int(op, EIGH_VECTORS))
            turn_columns(trials, results[0]);
        else
            make_wild(trials, results[0], 0, 1, results[0].rows * results[0].cols);
        break;
    case HLO_OP_SVD:
        make_wild(trials, results[0], 0, 1, results[0].rows * results[0].cols);
        turn_singular_vectors(trials, results[2], results[3], results[1].cols);
        break;
    case HLO_OP_EIG: shuffle_eigenpairs(trials, results); break;
    case HLO_OP_SCHUR: turn_schur_vectors(trials, results[0], results[1]); break;
    default: break;
    }
}

/* An FFT adds up all of a signal before it divides by the length, so it may overflow although its result is finite. A
 * real one has only half of the signal for its operand, and some algorithms add two such sums. */
static bool may_overflow_on_the_way(const hlo_site *site, block signal, double typical)
{
    enum { HEADROOM = 4 };

    return site->op == HLO_OP_FFT && typical * HEADROOM * (double)(signal.rows * signal.cols) > site->format.largest;
}

enum { MAX_RESULTS = 5 };

static void vary_results(hlo_frame *frame, const hlo_node *op, size_t member)
{
    hlo_trials *trials = hlo_trials_of(frame);
    block results[MAX_RESULTS] = {{0}};
    bool is_finite = true;

    for (int i = 0; i < hlo_operand_count(op) && !eliminates(hlo_opcode_of(op)); i++) {
        block operand = block_of(hlo_operand(frame, op, i), batch_rank_of(op), member);
        double typical = root_mean_square(operand, &is_finite);
        is_finite &= !may_overflow_on_the_way(trials->site, operand, typical);
    }
    for (int i = 0; i < hlo_result_count(op); i++) {
        results[i] = block_of(hlo_result(frame, op, i), batch_rank_of(op), member);
        is_finite &= add_noise(trials, results[i], true);
    }
    if (hlo_opcode_of(op) == HLO_OP_TRIDIAGONALIZE)
        blur_real_diagonal(trials, results[0]);
    if (trials->habits.is_free)
        choose_freely(trials, op, results);
    for (int i = 0; i < hlo_result_count(op); i++) {
        hlo_view result = hlo_result(frame, op, i);
        size_t count = (size_t)hlo_dims_product(result.shape, batch_rank_of(op), result.shape.rank);
        /* How far an infinity or a failure spreads depends on the algorithm. */
        if (!is_finite && trials->habits.is_free)
            hlo_make_wild(trials, &result, member * count, count);
        for (size_t k = 0; k < size_of(results[i]); k++) {
            double x = results[i].at[k];
            results[i].at[k] = x == 0 && trials->habits.is_free && hlo_draw(trials) & 1
                                   ? -x
                                   : hlo_settle(trials, &trials->site->format, x);
        }
    }
}

/* The specification gives no values for the triangle that is not the factor's. */
static void spoil_other_triangle(hlo_trials *trials, block factor, block operand, bool is_lower)
{
    for (size_t k = 0; k < size_of(factor); k++) {
        size_t row = k / factor.parts / factor.cols, column = k / factor.parts % factor.cols;
        if (is_lower ? column > row : column < row)
            factor.at[k] = trials->habits.is_contrary ? operand.at[k] : hlo_wild_real(trials);
    }
}

/* The order of the eigenvalues decides a Schur form, and that order is the algorithm's. A trial gets another by
 * factoring H A H, for a random reflector H, and then taking H Z. */
hlo_status hlo_try_matrix(hlo_frame *frame, const hlo_node *op, hlo_kernel reference)
{
    hlo_trials *trials = hlo_trials_of(frame);
    int batch_rank = batch_rank_of(op);
    size_t members = (size_t)hlo_dims_product(hlo_operand_shape(op, 0), 0, batch_rank);
    bool is_noted = trials->factors && hlo_has_definition(hlo_opcode_of(op));
    bool reflects = hlo_opcode_of(op) == HLO_OP_SCHUR && trials->habits.noise != 0;

    if (is_noted)
        HLO_TRY(hlo_note_factored(frame, op));
    for (size_t member = 0; member < members && trials->habits.noise != 0; member++) {
        for (int i = 0; i < hlo_operand_count(op); i++)
            add_noise(trials, block_of(hlo_operand(frame, op, i), batch_rank, member), false);
        for (int side = 0; side < 2 && reflects; side++)
            reflect(trials, block_of(hlo_operand(frame, op, 0), batch_rank, member), side == 0);
    }
    HLO_TRY(reference(frame, op));
    for (size_t member = 0; member < members && trials->plan.kind != HLO_TRIAL_WIDE; member++) {
        if (reflects)
            reflect(trials, block_of(hlo_result(frame, op, 1), batch_rank, member), true);
        vary_results(frame, op, member);
        if (hlo_opcode_of(op) == HLO_OP_CHOLESKY && trials->habits.is_free)
            spoil_other_triangle(trials, block_of(hlo_result(frame, op, 0), batch_rank, member),
                                 block_of(hlo_operand(frame, op, 0), batch_rank, member),
                                 hlo_attr_int(op, CHOLESKY_LOWER));
    }
    if (is_noted)
        hlo_note_factors(frame, op);
    return HLO_OK;
}
