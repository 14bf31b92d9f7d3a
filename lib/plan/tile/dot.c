/* Finds the axes of a dot_general. */
#include "plan/tile/tile.h"

/* A dot, or the one with its operands traded, whose result has the right one's free dimensions first. */
typedef struct {
    const hlo_node *op;
    int is_traded;
    hlo_shape result;
} dot;

/* An operand, with its dimensions by their part in the product. */
typedef struct {
    hlo_value value;
    int rank;
    int64_t order[HLO_MAX_RANK]; /* the batch's dimensions, then the contracting ones, then the free ones */
} factor;

static factor factor_of(const hlo_node *op, int operand, hlo_value value)
{
    hlo_list batching = hlo_attr_list(op, DOT_LHS_BATCHING + operand),
             contracting = hlo_attr_list(op, DOT_LHS_CONTRACTING + operand);
    factor out = {value, hlo_operand_shape(op, operand).rank, {0}};

    for (int i = 0; i < batching.count + contracting.count; i++)
        out.order[i] = i < batching.count ? batching.at[i] : contracting.at[i - batching.count];
    hlo_other_dims(out.rank, batching, contracting, out.order + batching.count + contracting.count);
    return out;
}

static hlo_product product_of(const hlo_builder *builder, const dot *d, const factor *lhs, const factor *rhs,
                              bool follow_rhs)
{
    int batch_end = hlo_attr_list(d->op, DOT_LHS_BATCHING).count,
        free_start = batch_end + hlo_attr_list(d->op, DOT_LHS_CONTRACTING).count;
    hlo_shape left = hlo_shape_of_value(builder, lhs->value), right = hlo_shape_of_value(builder, rhs->value);
    int64_t a[HLO_MAX_RANK], b[HLO_MAX_RANK], c[HLO_MAX_RANK];
    hlo_product product = {0};
    int next = 0;

    if (builder->status != HLO_OK)
        return product;
    product.a = hlo_strides_of(builder, lhs->value, true, &product.a_offset, a);
    product.b = hlo_strides_of(builder, rhs->value, follow_rhs, &product.b_offset, b);
    hlo_row_major_strides(d->result, c);
    for (int i = 0; i < free_start; i++)
        hlo_add_dot_axis(i < batch_end ? &product.batch : &product.k, left.dims[lhs->order[i]], a[lhs->order[i]],
                         b[rhs->order[i]], i < batch_end ? c[next++] : 0);
    for (int i = free_start; i < lhs->rank; i++)
        hlo_add_dot_axis(&product.m, left.dims[lhs->order[i]], a[lhs->order[i]], 0, c[next++]);
    for (int i = free_start; i < rhs->rank; i++)
        hlo_add_dot_axis(&product.n, right.dims[rhs->order[i]], 0, b[rhs->order[i]], c[next++]);
    return product;
}

static hlo_value real_dot(hlo_copier *copier, const dot *d, hlo_value a, hlo_value b)
{
    hlo_builder *builder = copier->to;
    factor lhs = factor_of(d->op, d->is_traded, hlo_as_factor(builder, a, d->result.dtype));
    factor rhs = factor_of(d->op, !d->is_traded, hlo_as_factor(builder, b, d->result.dtype));
    hlo_product product = product_of(builder, d, &lhs, &rhs, true);

    if (!hlo_can_read_b(builder, &product)) {
        rhs.value = hlo_emit_transpose(builder, rhs.value, rhs.order);
        for (int i = 0; i < rhs.rank; i++)
            rhs.order[i] = i;
        product = product_of(builder, d, &lhs, &rhs, false);
    }
    return hlo_emit_product(copier, &product, d->result);
}

/* (a + bi)(c + di) = ac - bd + (ad + bc)i */
static hlo_value complex_dot(hlo_copier *copier, const dot *d, const hlo_value *operands)
{
    hlo_builder *builder = copier->to;
    hlo_value parts[2][2], products[2][2];

    for (int i = 0; i < 4; i++)
        parts[i / 2][i % 2] = hlo_emit_unary(builder, i % 2 ? HLO_OP_IMAG : HLO_OP_REAL, operands[i / 2]);
    for (int i = 0; i < 4; i++)
        products[i / 2][i % 2] = real_dot(copier, d, parts[0][i / 2], parts[1][i % 2]);

    hlo_value real = hlo_emit_binary(builder, HLO_OP_SUBTRACT, products[0][0], products[1][1]);
    return hlo_emit_binary(builder, HLO_OP_COMPLEX, real,
                           hlo_emit_binary(builder, HLO_OP_ADD, products[0][1], products[1][0]));
}

/* Makes the result of `user`, which is the dot or its transpose. */
static bool tile_dot(hlo_copier *copier, const hlo_node *op, int is_traded, const hlo_node *user)
{
    hlo_shape lhs = hlo_operand_shape(op, 0), rhs = hlo_operand_shape(op, 1);
    hlo_value operands[] = {hlo_mapped(copier, op, is_traded), hlo_mapped(copier, op, !is_traded)};
    dot d = {op, is_traded, hlo_result_shape(user, 0)};
    hlo_dtype result = d.result.dtype;
    hlo_access access;
    hlo_nest nest;

    d.result.dtype = hlo_sum_dtype(hlo_real_dtype(lhs.dtype), hlo_real_dtype(rhs.dtype), hlo_real_dtype(result));
    if (d.result.dtype == HLO_NO_DTYPE || !hlo_nest_over(lhs, &nest, &access) || !hlo_nest_over(rhs, &nest, &access))
        return false;

    hlo_value total = hlo_dtype_is(result, HLO_KIND_COMPLEX) ? complex_dot(copier, &d, operands)
                                                             : real_dot(copier, &d, operands[0], operands[1]);
    return hlo_map_results(copier, user, hlo_emit_convert(copier->to, total, result));
}

bool hlo_tile_dot_general(hlo_copier *copier, const hlo_node *op)
{
    return tile_dot(copier, op, false, op);
}

/* The transpose of a b is b' a', as in the gradient of a layer's weights. The dot as it was written is then dead. */
bool hlo_tile_transposed_dot(hlo_copier *copier, const hlo_node *op)
{
    const hlo_value_record *values = op->graph->values;
    hlo_value operand = hlo_operand_value(op, 0);
    hlo_node inner = hlo_definition(copier->from, operand);
    hlo_list permutation = hlo_attr_list(op, TRANSPOSE_PERMUTATION);

    if (hlo_opcode_of(&inner) != HLO_OP_DOT_GENERAL || ((const hlo_tiling *)copier->user)->uses[operand] > 1 ||
        values[operand].offset != values[hlo_result_value(op, 0)].offset)
        return false;

    int batch = hlo_attr_list(&inner, DOT_LHS_BATCHING).count, free = permutation.count - batch;
    int of_lhs = hlo_operand_shape(&inner, 0).rank - batch - hlo_attr_list(&inner, DOT_LHS_CONTRACTING).count;
    for (int d = 0; d < permutation.count; d++)
        if (permutation.at[d] != (d < batch ? d : batch + (d - batch + of_lhs) % free))
            return false;
    return tile_dot(copier, &inner, true, op);
}
