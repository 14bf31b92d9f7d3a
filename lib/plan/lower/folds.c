/* Lowers contractions and folds to what their kernels take. */
#include "plan/lower/lower.h"

/* A kernel multiplies in the result's class. */
bool hlo_lower_contraction(hlo_copier *copier, const hlo_node *op)
{
    hlo_dtype result = hlo_result_shape(op, 0).dtype;
    hlo_value *operands = hlo_mapped_values(copier, op->instr->operands);

    for (int i = 0; operands && i < 2; i++) {
        if (hlo_class_of(hlo_operand_shape(op, i).dtype) != hlo_class_of(result))
            operands[i] = hlo_emit_convert(copier->to, operands[i], result);
    }
    return hlo_map_results(copier, op, hlo_copy_instr(copier, op, operands));
}

/* Repeats each scale over its block of `shape`, one dimension at a time. */
static hlo_value repeat_scales(hlo_builder *builder, hlo_value scales, hlo_shape shape)
{
    hlo_shape given = hlo_shape_of_value(builder, scales);

    if (given.rank == 0 || shape.count == 0)
        return hlo_emit_filled(builder, hlo_shape_of(given.dtype, shape.rank, shape.dims), 1);
    for (int d = 0; d < shape.rank; d++) {
        int64_t dims[] = {hlo_dims_product(shape, 0, d) * given.dims[d], shape.dims[d] / given.dims[d],
                          hlo_dims_product(given, d + 1, given.rank)};
        scales = hlo_emit_reshape(builder, scales, 2, (const int64_t[]){dims[0], dims[2]});
        scales = hlo_emit_broadcast(builder, scales, hlo_shape_of(given.dtype, 3, dims),
                                    (hlo_list){(const int64_t[]){0, 2}, 2});
    }
    return hlo_emit_reshape(builder, scales, shape.rank, shape.dims);
}

hlo_value hlo_emit_block_scaled(hlo_builder *builder, hlo_value x, hlo_value scales, hlo_dtype dtype)
{
    hlo_shape shape = hlo_shape_of_value(builder, x), given = hlo_shape_of_value(builder, scales);
    bool divides = given.rank == 0 || given.rank == shape.rank;

    for (int d = 0; divides && shape.count > 0 && d < given.rank; d++)
        divides = given.dims[d] > 0 && shape.dims[d] % given.dims[d] == 0;
    if (!divides)
        return hlo_builder_fail(builder, HLO_INVALID, "the scales %s do not cut %s into whole blocks",
                                hlo_shape_text(given).text, hlo_shape_text(shape).text);
    scales = repeat_scales(builder, hlo_emit_convert(builder, scales, dtype), shape);
    return hlo_emit_binary(builder, HLO_OP_MULTIPLY, hlo_emit_convert(builder, x, dtype), scales);
}

bool hlo_lower_scaled_dot(hlo_copier *copier, const hlo_node *op)
{
    hlo_value operands[2];
    hlo_draft draft = {.op = HLO_OP_DOT_GENERAL, .operands = operands, .operand_count = 2};

    for (int i = 0; i < 2; i++)
        operands[i] =
            hlo_emit_block_scaled(copier->to, hlo_mapped(copier, op, i), hlo_mapped(copier, op, 2 + i), HLO_F64);
    return hlo_map_results(copier, op, hlo_draft_of(copier, op, &draft) ? hlo_add_instr(copier->to, &draft) : 0);
}

int hlo_result_of_folded(const hlo_node *op, int operand)
{
    int n = hlo_result_count(op);

    switch (hlo_opcode_of(op)) {
    case HLO_OP_SCATTER: return operand < n ? operand : operand - n - 1;
    case HLO_OP_SELECT_AND_SCATTER: return operand == 0 ? -1 : 0;
    default: return operand % n;
    }
}

/* Widens the operands to the region's types. A reduce or a reduce_window that just adds needs no region. */
bool hlo_lower_fold(hlo_copier *copier, const hlo_node *op)
{
    hlo_value *operands = hlo_mapped_values(copier, op->instr->operands);
    hlo_opcode opcode = hlo_opcode_of(op);
    hlo_attr attrs[2 * HLO_MAX_ATTRS];

    for (int i = 0; operands && i < hlo_operand_count(op); i++)
        if (hlo_result_of_folded(op, i) >= 0)
            operands[i] =
                hlo_emit_convert(copier->to, operands[i], hlo_result_shape(op, hlo_result_of_folded(op, i)).dtype);
    if ((opcode != HLO_OP_REDUCE && opcode != HLO_OP_REDUCE_WINDOW) ||
        hlo_commutative_op_of(copier->from, hlo_region_id(op, 0)) != HLO_OP_ADD)
        return hlo_map_results(copier, op, hlo_copy_instr(copier, op, operands));

    size_t attr_count = hlo_attrs_of(op, attrs);
    hlo_opcode sum = opcode == HLO_OP_REDUCE ? HLO_OP_SUM : HLO_OP_WINDOW_SUM;
    return hlo_map_results(copier, op, hlo_build(copier->to, sum, operands, 2, attrs, attr_count));
}

void hlo_emit_top_k(hlo_builder *builder, hlo_value x, int64_t k, bool largest, hlo_value results[2])
{
    results[0] = hlo_build(builder, HLO_OP_TOP_K, &x, 1, HLO_ATTRS(HLO_INTS("k", k), HLO_INTS("largest", largest)));
    results[1] = results[0] ? results[0] + 1 : 0;
}
