/* The rewrites of the lowering pass. Each is as in hlo_pass: it gives false to keep the op. What it adds must have
 * kernels, since the pass runs once. */
#ifndef HLO_PLAN_LOWER_LOWER_H
#define HLO_PLAN_LOWER_LOWER_H

#include "graph/copy.h"
#include "graph/emit.h"

typedef bool hlo_lowering(hlo_copier *copier, const hlo_node *op);

/* movement.c */
hlo_lowering hlo_lower_constant, hlo_lower_broadcast, hlo_lower_convert, hlo_lower_bitcast;

/* folds.c */
hlo_lowering hlo_lower_contraction, hlo_lower_fold, hlo_lower_top_k;

/* The k largest or smallest elements along the last dimension, and their indices. Ties go to the lower index. */
void hlo_emit_top_k(hlo_builder *builder, hlo_value x, int64_t k, bool largest, hlo_value results[2]);

/* custom_calls.c */
hlo_lowering hlo_lower_custom_call;

#endif
