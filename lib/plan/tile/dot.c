/* Finds the axes of a dot_general. */
#include "plan/tile/tile.h"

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

static hlo_product product_of(const hlo_builder *builder, const hlo_node *op, const factor *lhs, const factor *rhs,
                              bool follow_rhs)
{
    int batch_end = hlo_attr_list(op, DOT_LHS_BATCHING).count,
        free_start = batch_end + hlo_attr_list(op, DOT_LHS_CONTRACTING).count;
    hlo_shape left = hlo_shape_of_value(builder, lhs->value), right = hlo_shape_of_value(builder, rhs->value);
    int64_t a[HLO_MAX_RANK], b[HLO_MAX_RANK], c[HLO_MAX_RANK];
    hlo_product product = {0};
    int next = 0;

    if (builder->status != HLO_OK)
        return product;
    product.a = hlo_strides_of(builder, lhs->value, true, &product.a_offset, a);
    product.b = hlo_strides_of(builder, rhs->value, follow_rhs, &product.b_offset, b);
    hlo_row_major_strides(hlo_result_shape(op, 0), c);
    for (int i = 0; i < free_start; i++)
        hlo_add_dot_axis(i < batch_end ? &product.batch : &product.k, left.dims[lhs->order[i]], a[lhs->order[i]],
                         b[rhs->order[i]], i < batch_end ? c[next++] : 0);
    for (int i = free_start; i < lhs->rank; i++)
        hlo_add_dot_axis(&product.m, left.dims[lhs->order[i]], a[lhs->order[i]], 0, c[next++]);
    for (int i = free_start; i < rhs->rank; i++)
        hlo_add_dot_axis(&product.n, right.dims[rhs->order[i]], 0, b[rhs->order[i]], c[next++]);
    return product;
}

static hlo_value real_dot(hlo_copier *copier, const hlo_node *op, hlo_value a, hlo_value b, hlo_dtype sums)
{
    hlo_builder *builder = copier->to;
    factor lhs = factor_of(op, 0, hlo_as_factor(builder, a, sums)),
           rhs = factor_of(op, 1, hlo_as_factor(builder, b, sums));
    hlo_product product = product_of(builder, op, &lhs, &rhs, true);
    hlo_shape result = hlo_result_shape(op, 0);

    if (!hlo_can_read_b(builder, &product)) {
        rhs.value = hlo_emit_transpose(builder, rhs.value, rhs.order);
        for (int i = 0; i < rhs.rank; i++)
            rhs.order[i] = i;
        product = product_of(builder, op, &lhs, &rhs, false);
    }
    result.dtype = sums;
    return hlo_emit_product(copier, &product, result);
}

/* (a + bi)(c + di) = ac - bd + (ad + bc)i */
static hlo_value complex_dot(hlo_copier *copier, const hlo_node *op, hlo_dtype sums)
{
    hlo_builder *builder = copier->to;
    hlo_value parts[2][2], products[2][2];

    for (int i = 0; i < 4; i++)
        parts[i / 2][i % 2] = hlo_emit_unary(builder, i % 2 ? HLO_OP_IMAG : HLO_OP_REAL, hlo_mapped(copier, op, i / 2));
    for (int i = 0; i < 4; i++)
        products[i / 2][i % 2] = real_dot(copier, op, parts[0][i / 2], parts[1][i % 2], sums);

    hlo_value real = hlo_emit_binary(builder, HLO_OP_SUBTRACT, products[0][0], products[1][1]);
    return hlo_emit_binary(builder, HLO_OP_COMPLEX, real,
                           hlo_emit_binary(builder, HLO_OP_ADD, products[0][1], products[1][0]));
}

bool hlo_tile_dot_general(hlo_copier *copier, const hlo_node *op)
{
    hlo_shape lhs = hlo_operand_shape(op, 0), rhs = hlo_operand_shape(op, 1);
    hlo_dtype result = hlo_result_shape(op, 0).dtype;
    hlo_dtype sums = hlo_sum_dtype(hlo_real_dtype(lhs.dtype), hlo_real_dtype(rhs.dtype), hlo_real_dtype(result));
    hlo_access access;
    hlo_nest nest;

    if (sums == HLO_NO_DTYPE || !hlo_nest_over(lhs, &nest, &access) || !hlo_nest_over(rhs, &nest, &access))
        return false;

    hlo_value total = hlo_dtype_is(result, HLO_KIND_COMPLEX)
                          ? complex_dot(copier, op, sums)
                          : real_dot(copier, op, hlo_mapped(copier, op, 0), hlo_mapped(copier, op, 1), sums);
    return hlo_map_results(copier, op, hlo_emit_convert(copier->to, total, result));
}
