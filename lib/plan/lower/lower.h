/* lib/plan/lower is the pass that *lowers* ops: it writes each one that has no kernel, or none for its operands'
 * types, in terms of ops that have. So batch_norm_training becomes sums and elementwise ops, and a reduce that adds
 * becomes a wide sum. lower.c has the table of each op's *rewrite*.
 *
 * - A rewrite is as in hlo_pass: it gives false to keep the op.
 * - The pass runs once, so what a rewrite adds must have kernels.
 * - All shapes are static by now. */
#ifndef HLO_PLAN_LOWER_LOWER_H
#define HLO_PLAN_LOWER_LOWER_H

#include "graph/copy.h"
#include "graph/emit.h"

typedef bool hlo_lowering(hlo_copier *copier, const hlo_node *op);

/* movement.c */
hlo_lowering hlo_lower_constant, hlo_lower_broadcast, hlo_lower_convert;

/* bitcast.c */
hlo_lowering hlo_lower_bitcast;

/* The array of the shape `to` that has the same memory as `x`. */
hlo_value hlo_emit_bitcast(hlo_copier *copier, hlo_value x, hlo_list layout, hlo_shape to, hlo_list to_layout);
hlo_value hlo_emit_unspecified(hlo_builder *builder, hlo_shape shape);

/* folds.c */
hlo_lowering hlo_lower_contraction, hlo_lower_scaled_dot, hlo_lower_fold;

/* The result that an operand is folded into, or -1 for one that is not: indices, or what a selection looks at. */
int hlo_result_of_folded(const hlo_node *op, int operand);

/* Each element of `x` times the scale of its block, in `dtype`. A scalar for the scales means that there are none. */
hlo_value hlo_emit_block_scaled(hlo_builder *builder, hlo_value x, hlo_value scales, hlo_dtype dtype);

/* The k largest or smallest elements along the last dimension, and their indices. Ties go to the lower index. */
void hlo_emit_top_k(hlo_builder *builder, hlo_value x, int64_t k, bool largest, hlo_value results[2]);

/* batch_norm.c and scan.c */
hlo_lowering hlo_lower_batch_norm_inference, hlo_lower_batch_norm_training, hlo_lower_batch_norm_grad, hlo_lower_scan;

/* processes.c */
hlo_lowering hlo_lower_collective_fold, hlo_lower_run_parallel;

#endif
