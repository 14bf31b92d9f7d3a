/* JAX's calls on sparse matrices. Such a matrix is a vector of *entries* with a vector of their columns. In the form
 * COO it has a vector of their rows too; in the form CSR, the entries are in order, and a vector says where each row
 * starts, with one more for the end. Entries after that end are padding. */
#include "base/little_endian.h"
#include "plan/calls/config.h"
#include "plan/calls/formulas.h"

/* The rows and the columns are s64. Padding has a row that does not exist. */
typedef struct {
    hlo_value entries, rows, columns;
} sparse_matrix;

static hlo_value take_indices(known_call *call)
{
    hlo_value x = hlo_take_ranked(call, 1);

    if (!hlo_dtype_is(hlo_dtype_of(call->builder, x), HLO_KIND_INTEGER))
        hlo_call_fail(call, HLO_INVALID, "needs integers as operand %d", call->taken - 1);
    return hlo_emit_convert(call->builder, x, HLO_S64);
}

/* For each entry, the last row that starts at or before it, by bisection. */
static hlo_value rows_of_entries(hlo_builder *builder, hlo_value starts, int64_t entry_count)
{
    hlo_shape shape = hlo_shape_of(HLO_S64, 1, &entry_count);
    hlo_value entries = hlo_emit_iota(builder, HLO_S64, shape, 0), rows = hlo_emit_filled(builder, shape, -1);
    int64_t step = 1;

    while (step <= hlo_dim(builder, starts, 0) / 2)
        step *= 2;
    for (; step > 0; step /= 2) {
        hlo_value further = hlo_emit_with_number(builder, HLO_OP_ADD, rows, (double)step);
        hlo_value start = hlo_emit_take_rows(builder, starts, further);
        rows = hlo_emit_select(builder, hlo_emit_compare(builder, HLO_LE, start, entries), further, rows);
    }
    return rows;
}

/* CSR on a GPU has the columns before the rows, and everything else the reverse. */
static sparse_matrix take_matrix(known_call *call)
{
    bool is_csr = hlo_target_has(call, "csr"), has_columns_first = is_csr && !hlo_target_has(call, "cpu_");
    hlo_value entries = hlo_take_ranked(call, 1), first = take_indices(call), second = take_indices(call);
    sparse_matrix matrix = {entries, has_columns_first ? second : first, has_columns_first ? first : second};

    if (is_csr && hlo_dim(call->builder, matrix.rows, 0) == 0)
        hlo_call_fail(call, HLO_INVALID, "needs at least the start of one row");
    if (is_csr)
        matrix.rows = rows_of_entries(call->builder, matrix.rows, hlo_dim(call->builder, entries, 0));
    return matrix;
}

/* Adds each entry, times the dense operand's row for its column, to the result's row for its row. */
static hlo_value multiply(hlo_builder *builder, sparse_matrix matrix, hlo_value dense, int64_t row_count)
{
    hlo_shape of_dense = hlo_shape_of_value(builder, dense);
    const int64_t dims[] = {row_count, hlo_dim_of_shape(of_dense, 1)};
    hlo_shape result = hlo_shape_of(of_dense.dtype, of_dense.rank == 1 ? 1 : 2, dims);

    if (of_dense.count == 0)
        return hlo_emit_filled(builder, result, 0);

    hlo_value factors = hlo_emit_take_rows(builder, dense, matrix.columns);
    hlo_value entries = hlo_emit_along(builder, matrix.entries, hlo_shape_of_value(builder, factors), 0);
    hlo_value terms = hlo_emit_with(builder, HLO_OP_MULTIPLY, factors, entries);
    return hlo_emit_add_rows(builder, result, matrix.rows, terms);
}

static hlo_value take_dense(known_call *call)
{
    hlo_value dense = hlo_take_as_stored(call, HLO_BY_ROWS);

    if (hlo_rank(call->builder, dense) != 1 && hlo_rank(call->builder, dense) != 2)
        hlo_call_fail(call, HLO_INVALID, "takes a sparse matrix, and a dense tensor of rank 1 or 2");
    return dense;
}

void hlo_rewrite_cpu_sparse_product(known_call *call)
{
    enum { ROW_STARTS = 1 };
    sparse_matrix matrix = take_matrix(call);
    hlo_value dense = take_dense(call);

    hlo_call_config(call, "");
    if (hlo_call_ok(call))
        hlo_answer_as_stored(call,
                             multiply(call->builder, matrix, dense, hlo_operand_shape(call->op, ROW_STARTS).count - 1),
                             HLO_BY_ROWS);
}

/* cuSPARSE's config is a struct of 32-bit integers. Of those that the shapes do not repeat, one says how many matrices
 * the entries are dealt out to, in equal runs, and the last whether each matrix is transposed. */
typedef struct {
    int64_t batch;
    bool is_transposed;
} product_plan;

static product_plan read_plan(const known_call *call)
{
    enum { WORD = 4, BATCH_WORD = 5, WORDS_FOR_VECTOR = 12, WORDS_FOR_MATRIX = 18 };
    size_t size, words = hlo_target_has(call, "matvec") ? WORDS_FOR_VECTOR : WORDS_FOR_MATRIX;
    const uint8_t *bytes = (const uint8_t *)hlo_field_text(hlo_call_config(call, "opaque"), "opaque", &size);

    if (size == words * WORD) {
        uint64_t batch = hlo_get_little(bytes + (size_t)BATCH_WORD * WORD, WORD);
        uint64_t operation = hlo_get_little(bytes + size - WORD, WORD);
        if (batch > 0 && operation <= 1)
            return (product_plan){(int64_t)batch, operation};
    }
    hlo_call_fail(call, HLO_UNSUPPORTED, "has a descriptor in its backend_config that libhlo does not know");
    return (product_plan){1, false};
}

/* A batch of matrices acts as one that has them along its diagonal. Each has `size` of these indices. */
static hlo_value along_diagonal(hlo_builder *builder, hlo_value indices, int64_t batch, int64_t size)
{
    hlo_shape shape = hlo_shape_of_value(builder, indices);
    int64_t run = shape.count / batch;
    hlo_value members =
        hlo_emit_with_number(builder, HLO_OP_DIVIDE, hlo_emit_iota(builder, HLO_S64, shape, 0), (double)run);

    return hlo_emit_binary(builder, HLO_OP_ADD, indices, hlo_emit_scaled(builder, members, (double)size));
}

void hlo_rewrite_sparse_product(known_call *call)
{
    hlo_builder *builder = call->builder;
    product_plan plan = read_plan(call);
    sparse_matrix matrix = take_matrix(call);
    hlo_value dense = take_dense(call);
    hlo_shape result = hlo_wanted(call);
    int64_t rows = hlo_dim_of_shape(result, hlo_rank(builder, dense) == 1 ? -1 : -2);

    if (plan.is_transposed) {
        hlo_value is_entry = hlo_emit_compare_number(builder, HLO_LT, matrix.rows, (double)hlo_dim(builder, dense, 0));
        matrix = (sparse_matrix){matrix.entries, hlo_emit_masked(builder, matrix.columns, is_entry, -1), matrix.rows};
    }
    if (plan.batch > 1) {
        matrix.rows = along_diagonal(builder, matrix.rows, plan.batch, rows);
        matrix.columns = along_diagonal(builder, matrix.columns, plan.batch, hlo_dim(builder, dense, 0) / plan.batch);
    }

    hlo_value product = multiply(builder, matrix, dense, hlo_saturating_mul(rows, plan.batch));
    hlo_answer_as_stored(call, hlo_emit_reshape(builder, product, result.rank, result.dims), HLO_BY_ROWS);
}

static hlo_value to_dense(hlo_builder *builder, sparse_matrix matrix, int64_t rows, int64_t columns)
{
    const int64_t count = hlo_saturating_mul(rows, columns);
    hlo_value places = hlo_emit_scaled(builder, matrix.rows, (double)columns);
    hlo_value flat = hlo_emit_add_rows(builder, hlo_shape_of(hlo_dtype_of(builder, matrix.entries), 1, &count),
                                       hlo_emit_binary(builder, HLO_OP_ADD, places, matrix.columns), matrix.entries);

    return hlo_emit_reshaped(builder, flat, HLO_LIST(rows, columns));
}

void hlo_rewrite_to_dense(known_call *call)
{
    hlo_shape result = hlo_wanted(call);

    hlo_call_config(call, "opaque"); /* it repeats the shapes */
    hlo_answer_as_stored(
        call, to_dense(call->builder, take_matrix(call), hlo_dim_of_shape(result, 0), hlo_dim_of_shape(result, 1)),
        HLO_BY_ROWS);
}

/* Room that no entry takes is left as it was found. */
static void answer_entries(known_call *call, hlo_value is_entry, hlo_value x)
{
    hlo_shape wanted = hlo_wanted(call);

    x = hlo_emit_convert(call->builder, x, wanted.dtype);
    hlo_answer(call, hlo_emit_select(call->builder, is_entry, x, hlo_emit_unspecified(call->builder, wanted)));
}

/* The elements that are not zero, row by row. */
void hlo_rewrite_from_dense(known_call *call)
{
    hlo_builder *builder = call->builder;
    hlo_value dense = hlo_take_as_stored(call, HLO_BY_ROWS);
    int64_t rows = hlo_dim(builder, dense, 0), columns = hlo_dim(builder, dense, 1), room = hlo_wanted(call).count;
    hlo_value flat = hlo_emit_reshaped(builder, dense, HLO_LIST(hlo_saturating_mul(rows, columns)));
    hlo_value is_kept = hlo_emit_compare_number(builder, HLO_NE, flat, 0);
    hlo_value ones = hlo_emit_convert(builder, is_kept, HLO_S64);
    hlo_value counts = hlo_emit_running_sum(builder, ones, 0, false); /* of the entries up to each element */
    hlo_value slots = hlo_emit_masked(builder, hlo_emit_with_number(builder, HLO_OP_SUBTRACT, counts, 1), is_kept, -1);
    hlo_shape of_slots = hlo_shape_of(HLO_S64, 1, &room);
    hlo_value all_places = hlo_emit_iota(builder, HLO_S64, hlo_shape_of_value(builder, flat), 0);
    hlo_value places = hlo_emit_add_rows(builder, of_slots, slots, all_places);
    hlo_value is_entry = hlo_emit_compare_number(builder, HLO_NE, hlo_emit_add_rows(builder, of_slots, slots, ones), 0);

    hlo_call_config(call, "opaque"); /* it repeats the shapes */
    answer_entries(call, is_entry, hlo_emit_take_rows(builder, flat, places));
    if (hlo_target_has(call, "coo"))
        answer_entries(call, is_entry, hlo_emit_with_number(builder, HLO_OP_DIVIDE, places, (double)columns));
    answer_entries(call, is_entry, hlo_emit_with_number(builder, HLO_OP_REMAINDER, places, (double)columns));
    if (hlo_target_has(call, "csr")) {
        hlo_value by_row = hlo_emit_reshaped(builder, counts, HLO_LIST(rows, columns));
        hlo_value ends =
            hlo_emit_reshaped(builder, hlo_emit_slice(builder, by_row, 1, columns - 1, columns), HLO_LIST(rows));
        hlo_value zero = hlo_emit_reshaped(builder, hlo_emit_int(builder, HLO_S64, 0), HLO_LIST(1));
        hlo_answer_converted(
            call, hlo_build(builder, HLO_OP_CONCATENATE, HLO_VALUES(zero, ends), &HLO_INTS("dimension", 0), 1));
    }
}

/* Solves A x = b by the QR factorization of A, as a dense matrix. `tol` only decides when cuSOLVER calls A singular. */
void hlo_rewrite_sparse_solve(known_call *call)
{
    hlo_builder *builder = call->builder;
    sparse_matrix matrix = take_matrix(call);
    hlo_value b = hlo_take_ranked(call, 1);
    int64_t n = hlo_dim(builder, b, 0);
    hlo_value a = to_dense(builder, matrix, n, n), r = hlo_emit_unary(builder, HLO_OP_QR, a), reflector_scales = r + 1;

    hlo_call_config(call, "tol reorder");
    b = hlo_emit_reshaped(builder, b, HLO_LIST(n, 1));
    b = hlo_build(builder, HLO_OP_APPLY_Q, HLO_VALUES(r, reflector_scales, b),
                  HLO_ATTRS(HLO_INTS("left_side", 1), HLO_INTS("adjoint", 1)));
    b = hlo_build(builder, HLO_OP_TRIANGULAR_SOLVE, HLO_VALUES(r, b), &HLO_INTS("left_side", 1), 1);
    hlo_answer(call, hlo_emit_reshaped(builder, b, HLO_LIST(n)));
}
