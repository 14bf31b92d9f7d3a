/* The custom calls that libhlo knows, each as a rewrite into ordinary ops. docs/custom-calls.md says what each means.
 *
 * A call's *target* names it, and table.c finds its rewrite by that name. A rewrite takes the operands in order, reads
 * the call's *config* (config.h), and *answers* the results in order. Nothing may be left over: an operand that was
 * not taken, a result that was not answered and a field of the config that is not known all refuse the call.
 *
 * A *workspace* is a last result, of bytes, in which a GPU's library keeps its temporaries. Its contents are
 * unspecified, so it becomes an `hlo.unspecified`, and no rewrite has to think of it.
 *
 * Errors stick in the builder, after which every value is 0 and has the shape of a scalar. So a rewrite runs to its
 * end without checks, provided that it reads sizes with hlo_dim. What it adds must have kernels. */
#ifndef HLO_PLAN_CALLS_CALLS_H
#define HLO_PLAN_CALLS_CALLS_H

#include "graph/copy.h"
#include "graph/emit.h"

/* Rewrites a custom call that libhlo knows, and leaves any other for the host. As `rewrite` in hlo_pass. */
bool hlo_lower_custom_call(hlo_copier *copier, const hlo_node *op);

/* Whether this result of a custom call, counted through tuples, is a workspace. */
bool hlo_is_workspace(const hlo_node *op, size_t result);

/* A call that is being rewritten. */
typedef struct {
    hlo_copier *copier;
    hlo_builder *builder;
    const hlo_node *op;
    const char *target;
    int operand_count, result_count; /* without the operands that only hold shapes, and without the workspace */
    int taken, answered;
} known_call;

/* Records an error about the call: its target, and then this text. Gives 0. */
hlo_value hlo_call_fail(const known_call *call, hlo_status status, const char *format, ...) HLO_PRINTF(3);

static inline bool hlo_call_ok(const known_call *call)
{
    return call->builder->status == HLO_OK;
}

static inline bool hlo_target_has(const known_call *call, const char *part)
{
    return strstr(call->target, part) != NULL;
}

static inline int hlo_operands_left(const known_call *call)
{
    return call->operand_count - call->taken;
}

static inline int hlo_results_left(const known_call *call)
{
    return call->result_count - call->answered;
}

hlo_value hlo_take(known_call *call);
/* The same, for an operand that must have this rank. */
hlo_value hlo_take_ranked(known_call *call, int rank);

/* The declared shape of the next result. */
hlo_shape hlo_wanted(const known_call *call);

/* `value` must have the type of the next result. */
void hlo_answer(known_call *call, hlo_value value);
/* Converts it first, as a GPU's libraries do: see hlo_emit_saturated. */
void hlo_answer_converted(known_call *call, hlo_value value);
void hlo_answer_unspecified(known_call *call);

/* Some libraries are told only sizes and addresses, and assume that a matrix lies in memory by rows or by columns. If
 * the call states another layout, they see the elements in another order, and so must we. */
typedef enum { HLO_BY_ROWS, HLO_BY_COLUMNS } hlo_assumed_order;

hlo_value hlo_take_as_stored(known_call *call, hlo_assumed_order order);
void hlo_answer_as_stored(known_call *call, hlo_value value, hlo_assumed_order order);

/* The layout that the call states for the next operand or result, from the minor dimension. It may be empty for
 * one that is row-major. */
hlo_list hlo_next_operand_layout(const known_call *call);
hlo_list hlo_next_result_layout(const known_call *call);

typedef void hlo_call_rewrite(known_call *call);

/* plain_ops.c */
hlo_call_rewrite hlo_rewrite_marker, hlo_rewrite_sink, hlo_rewrite_allocation, hlo_rewrite_host_computation,
    hlo_rewrite_elementwise, hlo_rewrite_top_k, hlo_rewrite_approx_top_k, hlo_rewrite_joined_slices,
    hlo_rewrite_word_of_pair, hlo_rewrite_pair_of_words;

/* The elementwise op that a target such as "mhlo.erf" stands for, or HLO_OP_NONE. */
hlo_opcode hlo_elementwise_op_of(const char *target);

/* lapack.c */
hlo_call_rewrite hlo_rewrite_solver, hlo_rewrite_qr, hlo_rewrite_householder_product, hlo_rewrite_eigh, hlo_rewrite_lu,
    hlo_rewrite_pivots, hlo_rewrite_tridiagonal_solve;

/* Whether hlo_rewrite_solver has a routine for this target. */
bool hlo_is_solver(const char *target);

/* gpu_solvers.c */
hlo_call_rewrite hlo_rewrite_triangular_solve, hlo_rewrite_cholesky, hlo_rewrite_gpu_svd, hlo_rewrite_gpu_eig,
    hlo_rewrite_opaque_eigh, hlo_rewrite_rank_k_update, hlo_rewrite_cholesky_update;

/* sparse.c */
hlo_call_rewrite hlo_rewrite_cpu_sparse_product, hlo_rewrite_sparse_product, hlo_rewrite_to_dense,
    hlo_rewrite_from_dense, hlo_rewrite_sparse_solve;

/* gemm.c and block_scaling.c */
hlo_call_rewrite hlo_rewrite_gemm, hlo_rewrite_block_scaled_dot, hlo_rewrite_quantize, hlo_rewrite_dequantize;

/* convolution.c and convolution_fused.c */
hlo_call_rewrite hlo_rewrite_convolution, hlo_rewrite_input_gradient, hlo_rewrite_filter_gradient, hlo_rewrite_reorder,
    hlo_rewrite_biased_convolution, hlo_rewrite_convolution_graph;

/* attention.c and norm.c */
hlo_call_rewrite hlo_rewrite_attention, hlo_rewrite_attention_gradient, hlo_rewrite_norm;

/* cub.c and threefry.c */
hlo_call_rewrite hlo_rewrite_radix_sort, hlo_rewrite_prefix_sum, hlo_rewrite_threefry;

#endif
