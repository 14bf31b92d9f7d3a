/* The pieces that the rewrites' formulas are made of. As in graph/emit.h, after an error each gives 0. */
#ifndef HLO_PLAN_CALLS_FORMULAS_H
#define HLO_PLAN_CALLS_FORMULAS_H

#include "plan/lower/lower.h"

#define HLO_LIST(...) ((hlo_list){(const int64_t[]){__VA_ARGS__}, (int)HLO_COUNT_OF(int64_t, __VA_ARGS__)})

static inline int hlo_rank(const hlo_builder *builder, hlo_value x)
{
    return hlo_shape_of_value(builder, x).rank;
}

static inline hlo_dtype hlo_dtype_of(const hlo_builder *builder, hlo_value x)
{
    return hlo_shape_of_value(builder, x).dtype;
}

/* The size of a dimension, which counts from the end if it is negative; 1 if there is no such dimension. */
int64_t hlo_dim_of_shape(hlo_shape shape, int64_t dimension);
int64_t hlo_dim(const hlo_builder *builder, hlo_value x, int64_t dimension);

/* What a GPU's library computes in for results of `dtype`: f32 for the floats that are narrower. */
hlo_dtype hlo_compute_dtype(hlo_dtype dtype);

/* For a signed float of at most 8 bits. */
double hlo_largest_finite(hlo_dtype dtype);

hlo_value hlo_emit_reshaped(hlo_builder *builder, hlo_value x, hlo_list dims);
/* Unlike hlo_emit_transpose, it refuses a list that does not have x's rank. */
hlo_value hlo_emit_permuted(hlo_builder *builder, hlo_value x, hlo_list permutation);
/* Each matrix of a batch transposed, or conjugated too. */
hlo_value hlo_emit_transposed(hlo_builder *builder, hlo_value x);
hlo_value hlo_emit_adjoint(hlo_builder *builder, hlo_value x);

/* `y` with the dimensions of `shape`. It has one element, or the same rank with a size of 1 where it is repeated. */
hlo_value hlo_emit_stretched(hlo_builder *builder, hlo_value y, hlo_shape shape);
/* The vector `y` along one dimension of `shape`. */
hlo_value hlo_emit_along(hlo_builder *builder, hlo_value y, hlo_shape shape, int64_t dimension);

/* x op y, where y is first converted to x's type and stretched to its shape. */
hlo_value hlo_emit_with(hlo_builder *builder, hlo_opcode op, hlo_value x, hlo_value y);
hlo_value hlo_emit_with_number(hlo_builder *builder, hlo_opcode op, hlo_value x, double y);
/* Adds no op for a factor of 1. */
hlo_value hlo_emit_scaled(hlo_builder *builder, hlo_value x, double factor);
hlo_value hlo_emit_compare_number(hlo_builder *builder, int direction, hlo_value x, double y);
/* x where `keeps` holds, which is stretched to x's shape, and `otherwise` elsewhere. */
hlo_value hlo_emit_masked(hlo_builder *builder, hlo_value x, hlo_value keeps, double otherwise);

/* These keep the dimensions that they fold, with a size of 1. */
hlo_value hlo_emit_sum_over(hlo_builder *builder, hlo_value x, hlo_list dimensions);
hlo_value hlo_emit_max_over(hlo_builder *builder, hlo_value x, hlo_list dimensions);
/* The greatest magnitude in x, with the dimensions of `shape`, which has one element. */
hlo_value hlo_emit_amax(hlo_builder *builder, hlo_value x, hlo_shape shape);
/* The sums of the elements up to each, or from each on. */
hlo_value hlo_emit_running_sum(hlo_builder *builder, hlo_value x, int dimension, bool is_reverse);

/* Products of matrices, which lie in the last two dimensions. The result has the type of hlo_compute_dtype. */
typedef enum { HLO_A_B, HLO_A_BT, HLO_AT_B } hlo_product_form;

hlo_value hlo_emit_matmul(hlo_builder *builder, hlo_product_form form, hlo_value a, hlo_value b);

/* table[indices]. An index beyond an end stands for that end. */
hlo_value hlo_emit_take_rows(hlo_builder *builder, hlo_value table, hlo_value indices);
/* Zeros of `shape`, with rows[i] added to row indices[i]. An index beyond an end is dropped. */
hlo_value hlo_emit_add_rows(hlo_builder *builder, hlo_shape shape, hlo_value indices, hlo_value rows);

/* Converts as GPUs' libraries do: to s8 and to an f8 type, a value beyond the range becomes the nearest one within it,
 * and a fraction is rounded to the nearest integer. */
hlo_value hlo_emit_saturated(hlo_builder *builder, hlo_value x, hlo_dtype dtype);

hlo_value hlo_emit_relu(hlo_builder *builder, hlo_value x);
hlo_value hlo_emit_elu(hlo_builder *builder, hlo_value x);

#endif
