/* Applying a region to single elements. A region's values lie in its op's own frame, so a kernel sets the
 * parameters, runs it, and reads the results. A region never overwrites its parameters. */
#ifndef HLO_REF_REGION_H
#define HLO_REF_REGION_H

#include "ref/ref.h"

/* parameter = value[index] */
void hlo_set_parameter(const hlo_frame *frame, const hlo_node *op, int region, int parameter, hlo_value value,
                       ptrdiff_t index);

hlo_status hlo_run_region(hlo_frame *frame, const hlo_node *op, int region);

/* value[index] = the region's result */
void hlo_get_result(const hlo_frame *frame, const hlo_node *op, int region, int result, hlo_value value,
                    ptrdiff_t index);

/* Runs a region that gives a pred. */
hlo_status hlo_ask_region(hlo_frame *frame, const hlo_node *op, int region, bool *answer);

/* The step of every fold: results[to] = region(results[to], operands[from]), for all the op's results together with
 * as many operands from `first_operand` on. */
hlo_status hlo_combine(hlo_frame *frame, const hlo_node *op, int region, ptrdiff_t to, int first_operand,
                       ptrdiff_t from);

typedef hlo_status hlo_update_fn(hlo_frame *frame, const hlo_node *op, int region, ptrdiff_t to, int first_update,
                                 ptrdiff_t from);

/* What a scatter does with a window that is partly out of bounds. StableHLO's specification cuts it to its inside. XLA
 * drops it whole, JAX documents that and its gradients rest on it, so libhlo drops it too. */
typedef enum { HLO_DROP_PARTIAL_WINDOWS, HLO_CUT_PARTIAL_WINDOWS } hlo_partial_windows;

/* Takes a scatter's index vectors in row-major order, and each window's elements likewise. */
hlo_status hlo_for_each_update(hlo_frame *frame, const hlo_node *op, hlo_partial_windows partial, hlo_update_fn *apply);

#endif
