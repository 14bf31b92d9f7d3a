#ifndef HLO_PLAN_SHARD_SHARD_MAP_H
#define HLO_PLAN_SHARD_SHARD_MAP_H

#include "graph/copy.h"

/* A rewrite for the specializing pass, of a manual_computation and of the calls that enter and leave one. */
bool hlo_expand_shard_map(hlo_copier *copier, const hlo_node *op);

#endif
