#include "format/print/library_calls.h"

bool hlo_is_typed_call(const hlo_node *op)
{
    if (hlo_opcode_of(op) != HLO_OP_CUSTOM_CALL)
        return false;

    const char *target = hlo_attr_text(op, CALL_TARGET), *last_word = strrchr(target, '_');
    return hlo_attr_int(op, CALL_API_VERSION) == TYPED_API || (last_word && strcmp(last_word, "_ffi") == 0) ||
           strcmp(target, "cpu_lu_pivots_to_permutation") == 0;
}

/* Solvers need their matrices by columns. Gives their rank, with the batch dimensions, or 0 for any other call.
 * The first operand is a matrix, or a diagonal. */
static int matrix_rank_of(const hlo_node *op)
{
    if (!hlo_is_typed_call(op) || hlo_operand_count(op) == 0 || hlo_result_count(op) == 0)
        return 0;

    const char *target = hlo_attr_text(op, CALL_TARGET);
    hlo_shape first = hlo_operand_shape(op, 0);
    bool takes_diagonals = strstr(target, "gtsv") || strstr(target, "tridiagonal_solve_perturbed");
    bool is_lapack = takes_diagonals || strncmp(target, "lapack_", strlen("lapack_")) == 0 ||
                     (strstr(target, "solver_") && !strstr(target, "syrk"));
    int rank = first.rank + takes_diagonals;

    return is_lapack && first.dtype != HLO_TUPLE && rank >= 2 ? rank : 0;
}

/* Appends the layout of an array, or those of a flat tuple's. `room` is NULL while they are only measured. */
static void assume(const hlo_graph *graph, hlo_type type, int matrix_rank, int64_t *room, int *count)
{
    hlo_shape shape = hlo_type_shape(graph, type);
    int length = shape.rank == matrix_rank ? shape.rank : 0;

    if (shape.dtype == HLO_TUPLE) {
        for (int i = 0; i < shape.rank; i++)
            if (hlo_type_shape(graph, (hlo_type)shape.dims[i]).dtype != HLO_TUPLE)
                assume(graph, (hlo_type)shape.dims[i], matrix_rank, room, count);
        return;
    }
    if (room) {
        room[*count] = length;
        hlo_column_major_layout(length, room + *count + 1);
    }
    *count += 1 + length;
}

static hlo_list assumed_layouts(printer *p, const hlo_node *op, int matrix_rank, bool are_results)
{
    int arrays = are_results ? hlo_result_count(op) : hlo_operand_count(op), count = 0;

    for (int i = 0; i < arrays; i++)
        assume(p->graph, are_results ? hlo_result_type(op, i) : hlo_operand_type(op, i), matrix_rank, NULL, &count);

    int64_t *room = hlo_printer_room(p, (size_t)count, sizeof *room);
    count = 0;
    for (int i = 0; room && i < arrays; i++)
        assume(p->graph, are_results ? hlo_result_type(op, i) : hlo_operand_type(op, i), matrix_rank, room, &count);
    return (hlo_list){room, count};
}

call_layouts hlo_layouts_of_call(printer *p, const hlo_node *op)
{
    if (hlo_opcode_of(op) != HLO_OP_CUSTOM_CALL)
        return (call_layouts){0};

    hlo_list operands = hlo_attr_list(op, CALL_OPERAND_LAYOUTS), results = hlo_attr_list(op, CALL_RESULT_LAYOUTS);
    int matrix_rank = operands.count == 0 ? matrix_rank_of(op) : 0;
    if (matrix_rank == 0)
        return (call_layouts){operands.count > 1 || results.count > 0, operands, results};
    return (call_layouts){true, assumed_layouts(p, op, matrix_rank, false), assumed_layouts(p, op, matrix_rank, true)};
}
