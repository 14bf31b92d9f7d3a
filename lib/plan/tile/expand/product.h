/* Dots and convolutions are both *products*: c[batch, m, n] = the sum over k of a[batch, m, k] * b[batch, k, n], where
 * each of the four may be several axes. dot.c and convolution.c find the axes, and product.c chooses how to multiply.
 */
#ifndef HLO_PLAN_TILE_EXPAND_PRODUCT_H
#define HLO_PLAN_TILE_EXPAND_PRODUCT_H

#include "op/product.h"
#include "plan/tile/expand/expand.h"

/* None has a size of 1. */
typedef struct {
    int count;
    hlo_dot_axis at[HLO_MAX_RANK + 1];
} hlo_dot_axes;

typedef struct {
    hlo_value a, b;
    int64_t a_offset, b_offset;
    hlo_dot_axes batch, m, n, k;
    hlo_shape result; /* with the type of the sums; the axes' strides in c reach each of its elements once */
} hlo_product;

/* Joins it with the axis before it, if they step evenly through all three tensors. */
void hlo_add_axis(hlo_dot_axes *axes, hlo_dot_axis axis);
int64_t hlo_size_of_axes(const hlo_dot_axes *axes);

/* The type to sum in, for a real op with these types; HLO_NO_DTYPE if there is none. */
hlo_dtype hlo_sum_dtype(hlo_dtype a, hlo_dtype b, hlo_dtype result);

/* `x` in a type that the kernels can widen to the sums' type by themselves. */
hlo_value hlo_as_factor(hlo_builder *builder, hlo_value x, hlo_dtype sums);

/* Whether the tile path can do this product. It cannot only for having too many axes. */
bool hlo_can_multiply(const hlo_product *product);
hlo_value hlo_emit_product(hlo_copier *copier, const hlo_product *product);

/* A real dot or convolution of these operands, in the sums' type; or 0 if the tile path cannot do it. */
typedef hlo_value hlo_real_product_fn(hlo_copier *copier, const hlo_node *op, hlo_value a, hlo_value b, hlo_dtype sums,
                                      const void *user);

/* Does `op` by one or, for complex numbers, by four of those. Gives its result, or 0. */
hlo_value hlo_emit_by_real_products(hlo_copier *copier, const hlo_node *op, hlo_real_product_fn *multiply,
                                    const void *user);

/* blocks.c: the op itself, for a product whose b has one axis for k and one for n, or is a constant. */
hlo_value hlo_emit_blocked_product(hlo_copier *copier, const hlo_product *product);

/* Whether that would pack b now, once for all runs. */
bool hlo_packs_b_once(const hlo_copier *copier, const hlo_product *product);

/* Adds either op that multiplies, with its plan and as yet no epilogue. */
hlo_value hlo_emit_planned(hlo_copier *copier, hlo_opcode op, const hlo_product *product, hlo_value a, hlo_value b,
                           hlo_list plan, hlo_work_bytes work);

/* packing.c: a constant b as groups of so many columns. In a group, each column in turn has a run of steps along k. */
hlo_value hlo_emit_packed(hlo_builder *builder, const hlo_product *product, int64_t columns, int64_t run);

/* layers.c: a product as a hlo.tile_layer, or 0 if it is none. `a` and the result are [images, height, width,
 * channels] as they lie, and `windows` says how the windows lie on `a`; the axes' strides in it do not count. A product
 * with a batch must be depthwise: that has the channels for its batch, and no n. */
hlo_value hlo_emit_layer(hlo_copier *copier, const hlo_product *product, const hlo_layer_axis windows[2]);

/* layers.c: takes a reduce_window that a layer can do. */
hlo_expansion hlo_expand_pooling_layer;

#endif
