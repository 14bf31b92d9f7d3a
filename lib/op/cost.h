/* What an instruction of a program has to do, for a profile. */
#ifndef HLO_OP_COST_H
#define HLO_OP_COST_H

#include "op/graph.h"

typedef struct {
    int64_t operations; /* on elements; a multiply-add is two, and a region's ops count for themselves */
    int64_t bytes;      /* read and written, each once */
} hlo_cost;

hlo_cost hlo_cost_of(const hlo_node *op);

#endif
