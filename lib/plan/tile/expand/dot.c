/* Finds the axes of a dot_general. The factors are read through their views, where they lie. */
#include "plan/tile/expand/product.h"

/* The tensor that is wanted, which is the dot's result or a transpose of it. */
typedef struct {
    hlo_shape shape;
    int64_t strides[HLO_MAX_RANK]; /* in it, for each dimension of the dot's result */
} wanted_result;

/* A view is followed before a factor is converted, so that only the tensor under it is. */
static hlo_value factor_under(hlo_builder *builder, hlo_value x, hlo_dtype sums, bool follows_views, hlo_strided *view)
{
    x = hlo_as_factor(builder, x, sums);
    hlo_dense_strided(hlo_shape_of_value(builder, x), view);
    if (!follows_views || !hlo_builder_ok(builder, true))
        return x;
    return hlo_as_factor(builder, hlo_source_of(builder->module, x, view), sums);
}

static hlo_product product_of(hlo_builder *builder, const hlo_node *op, const hlo_value factors[2],
                              const wanted_result *result, bool follows_views)
{
    hlo_list a_batch = hlo_attr_list(op, DOT_LHS_BATCHING), a_summed = hlo_attr_list(op, DOT_LHS_CONTRACTING);
    hlo_list b_batch = hlo_attr_list(op, DOT_RHS_BATCHING), b_summed = hlo_attr_list(op, DOT_RHS_CONTRACTING);
    const int64_t *c = result->strides;
    hlo_product product = {.result = result->shape};
    hlo_strided a, b;

    product.a = factor_under(builder, factors[0], result->shape.dtype, follows_views, &a);
    product.b = factor_under(builder, factors[1], result->shape.dtype, follows_views, &b);
    if (!hlo_builder_ok(builder, true))
        return product;
    product.a_offset = a.offset;
    product.b_offset = b.offset;
    for (int i = 0; i < a_batch.count; i++)
        hlo_add_axis(&product.batch,
                     (hlo_dot_axis){a.dims[a_batch.at[i]], a.strides[a_batch.at[i]], b.strides[b_batch.at[i]], *c++});
    for (int d = 0; d < a.rank; d++)
        if (!hlo_list_has(a_batch, d) && !hlo_list_has(a_summed, d))
            hlo_add_axis(&product.m, (hlo_dot_axis){a.dims[d], a.strides[d], 0, *c++});
    for (int d = 0; d < b.rank; d++)
        if (!hlo_list_has(b_batch, d) && !hlo_list_has(b_summed, d))
            hlo_add_axis(&product.n, (hlo_dot_axis){b.dims[d], 0, b.strides[d], *c++});
    for (int i = 0; i < a_summed.count; i++)
        hlo_add_axis(&product.k,
                     (hlo_dot_axis){a.dims[a_summed.at[i]], a.strides[a_summed.at[i]], b.strides[b_summed.at[i]], 0});
    return product;
}

/* Whether `a` is all of its tensor as dense rows, and the result is too. */
static bool is_dense_layer(const hlo_builder *builder, const hlo_product *product)
{
    int64_t m = hlo_size_of_axes(&product->m), n = hlo_size_of_axes(&product->n), k = hlo_size_of_axes(&product->k),
            step = 1;

    for (int i = product->k.count - 1; i >= 0; step *= product->k.at[i--].size)
        if (product->k.at[i].a != step)
            return false;
    return product->batch.count == 0 && product->a_offset == 0 &&
           m * k == hlo_shape_of_value(builder, product->a).count && product->n.count == 1 && product->n.at[0].c == 1 &&
           (m == 1 || (product->m.count == 1 && product->m.at[0].a == k && product->m.at[0].c == n));
}

static hlo_value real_dot(hlo_copier *copier, const hlo_node *op, hlo_value a, hlo_value b, hlo_dtype sums,
                          const void *user)
{
    static const hlo_layer_axis one_pixel[] = {{1, 1, 1, 1, 1, 0}, {1, 1, 1, 1, 1, 0}};
    wanted_result result = *(const wanted_result *)user;

    result.shape.dtype = sums;

    hlo_product product = product_of(copier->to, op, (const hlo_value[]){a, b}, &result, true);
    if (!hlo_can_multiply(&product))
        product = product_of(copier->to, op, (const hlo_value[]){a, b}, &result, false);
    if (!hlo_can_multiply(&product))
        return 0;

    hlo_value layer = is_dense_layer(copier->to, &product) ? hlo_emit_layer(copier, &product, one_pixel) : 0;
    return layer ? layer : hlo_emit_product(copier, &product);
}

bool hlo_expand_dot(hlo_copier *copier, const hlo_node *op)
{
    wanted_result result = {hlo_result_shape(op, 0), {0}};

    hlo_row_major_strides(result.shape, result.strides);

    hlo_value total = hlo_emit_by_real_products(copier, op, real_dot, &result);
    return total && hlo_map_results(copier, op, total);
}

/* A product writes its sums in any order, as an einsum or the gradient of a layer's weights wants them. The dot as it
 * was written is then dead. */
bool hlo_expand_transposed_dot(hlo_copier *copier, const hlo_node *op)
{
    hlo_value operand = hlo_operand_value(op, 0);
    hlo_node dot = hlo_definition(copier->from, operand);
    wanted_result result = {hlo_result_shape(op, 0), {0}};
    int64_t strides[HLO_MAX_RANK];

    if (hlo_opcode_of(&dot) != HLO_OP_DOT_GENERAL || hlo_tiling_of(copier)->uses[operand] > 1 ||
        hlo_operand_shape(&dot, 0).count == 0 ||
        hlo_function_of(copier->from, operand) != hlo_function_of(copier->from, hlo_result_value(op, 0)))
        return false;
    hlo_row_major_strides(result.shape, strides);
    for (int d = 0; d < result.shape.rank; d++)
        result.strides[hlo_attr_list(op, TRANSPOSE_PERMUTATION).at[d]] = strides[d];
    copier->to->label = hlo_label_in_copy(copier, &dot);

    hlo_value total = hlo_emit_by_real_products(copier, &dot, real_dot, &result);
    return total && hlo_map_results(copier, op, total);
}
