/* Turns ops that take shapes as operands into their static forms, once those operands can be folded. */
#ifndef HLO_PLAN_REFINE_H
#define HLO_PLAN_REFINE_H

#include "graph/copy.h"
#include "plan/fold.h"

/* A rewrite, as in hlo_pass. */
bool hlo_refine(hlo_copier *copier, hlo_folder *folder, const hlo_node *op);

#endif
