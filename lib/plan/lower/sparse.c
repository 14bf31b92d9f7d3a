/* Lowers JAX's product of a matrix in compressed sparse rows with a dense vector or matrix. */
#include "plan/lower/lower.h"

enum { ENTRIES, ROW_STARTS, COLUMNS, DENSE, OPERAND_COUNT };

static bool is_well_formed(const hlo_node *call)
{
    if (hlo_operand_count(call) != OPERAND_COUNT || hlo_result_count(call) != 1)
        return false;
    for (int i = ENTRIES; i < DENSE; i++)
        if (hlo_operand_shape(call, i).rank != 1 ||
            !hlo_dtype_is(hlo_operand_shape(call, i).dtype, i == ENTRIES ? HLO_KIND_ANY : HLO_KIND_INTEGER))
            return false;

    hlo_shape dense = hlo_operand_shape(call, DENSE);
    return hlo_dtype_is(dense.dtype, HLO_KIND_ANY) && (dense.rank == 1 || dense.rank == 2) &&
           hlo_operand_shape(call, ROW_STARTS).count > 0;
}

/* table[indices], for a vector or a matrix. An index beyond an end stands for that end. */
static hlo_value take_rows(hlo_builder *builder, hlo_value table, hlo_shape shape, hlo_value indices)
{
    const int64_t sizes[] = {1, shape.dims[shape.rank - 1]}, along_row[] = {1};

    return hlo_build(builder, HLO_OP_GATHER, HLO_VALUES(table, indices),
                     HLO_ATTRS(hlo_list_attr("offset_dims", (hlo_list){along_row, shape.rank - 1}),
                               hlo_list_attr("slice_sizes", (hlo_list){sizes, shape.rank}),
                               HLO_INTS("collapsed_slice_dims", 0), HLO_INTS("start_index_map", 0),
                               HLO_INTS("index_vector_dim", 1)));
}

/* For each entry, the last row that starts at or before it, by bisection. Padding gets a row that does not exist. */
static hlo_value rows_of_entries(hlo_copier *copier, const hlo_node *call)
{
    hlo_builder *builder = copier->to;
    hlo_shape shape = hlo_shape_of(HLO_S64, 1, hlo_operand_shape(call, ENTRIES).dims);
    hlo_shape of_starts = hlo_operand_shape(call, ROW_STARTS);
    hlo_value starts = hlo_emit_convert(builder, hlo_mapped(copier, call, ROW_STARTS), HLO_S64);
    hlo_value entries = hlo_emit_iota(builder, HLO_S64, shape, 0), rows = hlo_emit_filled(builder, shape, -1);
    int64_t step = 1;

    while (step <= of_starts.count / 2)
        step *= 2;
    for (; step > 0; step /= 2) {
        hlo_value further = hlo_emit_binary(builder, HLO_OP_ADD, rows, hlo_emit_filled(builder, shape, (double)step));
        hlo_value start = take_rows(builder, starts, of_starts, further);
        rows = hlo_emit_select(builder, hlo_emit_compare(builder, HLO_LE, start, entries), further, rows);
    }
    return rows;
}

/* Adds each entry, times the dense operand's row for its column, to the result's row for its row. */
bool hlo_lower_sparse_product(hlo_copier *copier, const hlo_node *call)
{
    if (!is_well_formed(call))
        return hlo_refuse(copier, HLO_INVALID,
                          "%s takes vectors of entries, row starts and columns, and a dense tensor",
                          hlo_attr_text(call, CALL_TARGET));

    hlo_builder *builder = copier->to;
    hlo_shape dense = hlo_operand_shape(call, DENSE);
    const int64_t width = dense.dims[dense.rank - 1], first[] = {0}, along_row[] = {1};
    const int64_t of_result[] = {hlo_operand_shape(call, ROW_STARTS).count - 1, width};
    const int64_t of_terms[] = {hlo_operand_shape(call, ENTRIES).count, width};
    hlo_value result = hlo_emit_filled(builder, hlo_shape_of(dense.dtype, dense.rank, of_result), 0);

    if (dense.count == 0 || of_result[0] == 0)
        return hlo_answer_call(copier, call, &result, 1);

    hlo_value factors = take_rows(builder, hlo_mapped(copier, call, DENSE), dense, hlo_mapped(copier, call, COLUMNS));
    hlo_value entries = hlo_emit_broadcast(builder, hlo_mapped(copier, call, ENTRIES),
                                           hlo_shape_of(dense.dtype, dense.rank, of_terms), (hlo_list){first, 1});
    hlo_value terms = hlo_emit_binary(builder, HLO_OP_MULTIPLY, entries, factors), rows = rows_of_entries(copier, call);
    hlo_function adder = hlo_emit_adder(builder, dense.dtype);
    result = hlo_build(builder, HLO_OP_SCATTER, HLO_VALUES(result, rows, terms),
                       HLO_ATTRS(hlo_list_attr("update_window_dims", (hlo_list){along_row, dense.rank - 1}),
                                 HLO_INTS("inserted_window_dims", 0), HLO_INTS("scatter_dims_to_operand_dims", 0),
                                 HLO_INTS("index_vector_dim", 1), HLO_REGIONS(adder)));
    return hlo_answer_call(copier, call, &result, 1);
}
