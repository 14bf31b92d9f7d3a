/* dot_general. In both loops, `a` steps through lhs and `b` through rhs. */
#include "ref/sum.h"

static void add_paired_axes(hlo_loop *loop, const hlo_node *op, int lhs_attr, int rhs_attr)
{
    hlo_list of_lhs = hlo_attr_list(op, lhs_attr), of_rhs = hlo_attr_list(op, rhs_attr);
    hlo_shape lhs = hlo_operand_shape(op, 0), rhs = hlo_operand_shape(op, 1);

    for (int i = 0; i < of_lhs.count; i++)
        hlo_loop_add(loop, lhs.dims[of_lhs.at[i]], hlo_stride(lhs, of_lhs.at[i]), hlo_stride(rhs, of_rhs.at[i]));
}

static void add_free_axes(hlo_loop *loop, const hlo_node *op, int operand, int batching_attr, int contracting_attr)
{
    hlo_shape shape = hlo_operand_shape(op, operand);

    for (int d = 0; d < shape.rank; d++)
        if (!hlo_list_has(hlo_attr_list(op, batching_attr), d) && !hlo_list_has(hlo_attr_list(op, contracting_attr), d))
            hlo_loop_add(loop, shape.dims[d], operand == 0 ? hlo_stride(shape, d) : 0,
                         operand == 1 ? hlo_stride(shape, d) : 0);
}

/* result[batch, i, j] = the sum over k of lhs[batch, i, k] * rhs[batch, k, j], where each name stands for any number
 * of dimensions, anywhere in its operand. */
static void dot_general(const hlo_frame *frame, const hlo_node *op, const hlo_arithmetic *arithmetic)
{
    hlo_view lhs = hlo_operand(frame, op, 0), rhs = hlo_operand(frame, op, 1), result = hlo_result(frame, op, 0);
    hlo_loop outputs, terms;
    ptrdiff_t index = 0;

    hlo_loop_init(&outputs);
    add_paired_axes(&outputs, op, DOT_LHS_BATCHING, DOT_RHS_BATCHING);
    add_free_axes(&outputs, op, 0, DOT_LHS_BATCHING, DOT_LHS_CONTRACTING);
    add_free_axes(&outputs, op, 1, DOT_RHS_BATCHING, DOT_RHS_CONTRACTING);
    hlo_loop_init(&terms);
    add_paired_axes(&terms, op, DOT_LHS_CONTRACTING, DOT_RHS_CONTRACTING);
    hlo_axis row = hlo_loop_take_row(&terms);

    for (hlo_loop_start(&outputs); !outputs.done; hlo_loop_next(&outputs)) {
        hlo_sum sum;
        hlo_sum_begin(&sum, frame, arithmetic, &result, NULL);
        for (hlo_loop_start(&terms); !terms.done && row.size > 0; hlo_loop_next(&terms))
            hlo_sum_products(&sum, row, &lhs, outputs.a + terms.a, &rhs, outputs.b + terms.b);
        hlo_sum_end(&sum, index++);
    }
}

HLO_SUM_KERNELS(dot_general)
