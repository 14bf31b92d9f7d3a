/* Turns ops that take shapes as operands into their static forms, once those operands can be folded. */
#ifndef HLO_PLAN_REFINE_H
#define HLO_PLAN_REFINE_H

#include "graph/copy.h"
#include "plan/fold.h"

/* A rewrite, as in hlo_pass. */
bool hlo_refine(hlo_copier *copier, hlo_folder *folder, const hlo_node *op);

/* The same for the custom calls of a polymorphic module. */
bool hlo_refine_dynamic_call(hlo_copier *copier, hlo_folder *folder, const hlo_node *op);

/* The copy's type for one of the original's whose dimensions are now known; 0 after recording that they do not fit. */
hlo_type hlo_type_with_shape(hlo_copier *copier, hlo_type original, hlo_list dims);

/* Whether an array type has a dynamic dimension without a bound. */
bool hlo_type_is_unbounded(const hlo_graph *graph, hlo_type type);

/* Records that an operand could not be folded, and gives true. */
bool hlo_refuse_unknown(hlo_copier *copier, int operand);

#endif
