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
hlo_lowering hlo_lower_contraction, hlo_lower_scaled_dot, hlo_lower_fold;

/* The result that an operand is folded into, or -1 for one that is not: indices, or what a selection looks at. */
int hlo_result_of_folded(const hlo_node *op, int operand);

/* The k largest or smallest elements along the last dimension, and their indices. Ties go to the lower index. */
void hlo_emit_top_k(hlo_builder *builder, hlo_value x, int64_t k, bool largest, hlo_value results[2]);

/* batch_norm.c and scan.c */
hlo_lowering hlo_lower_batch_norm_inference, hlo_lower_batch_norm_training, hlo_lower_batch_norm_grad, hlo_lower_scan;

/* lapack.c */
hlo_lowering hlo_lower_lapack, hlo_lower_qr, hlo_lower_householder_product, hlo_lower_eigh, hlo_lower_lu,
    hlo_lower_pivots, hlo_lower_perturbed_solve;

/* sparse.c */
hlo_lowering hlo_lower_sparse_product;

/* calls.c */
hlo_lowering hlo_lower_elementwise_call, hlo_lower_top_k_call, hlo_lower_approx_top_k, hlo_lower_allocation;

/* Reads an integer or a flag from a backend_config that is a dictionary; false if it has none under `key`. */
bool hlo_config_int(const hlo_node *call, const char *key, int64_t *value);

/* Maps a custom call's results, or refuses it if it declares others. Gives true. */
bool hlo_answer_call(hlo_copier *copier, const hlo_node *call, const hlo_value *results, int count);

/* processes.c */
hlo_lowering hlo_lower_collective_fold, hlo_lower_run_parallel;

/* custom_calls.c */
hlo_lowering hlo_lower_custom_call;

#endif
