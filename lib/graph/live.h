/* Finds the instructions that the entry's results and effects depend on. */
#ifndef HLO_GRAPH_LIVE_H
#define HLO_GRAPH_LIVE_H

#include "graph/module.h"

/* A flag for each instruction, which the caller releases; NULL if memory runs out. */
bool *hlo_find_live(const hlo_module *module);

#endif
