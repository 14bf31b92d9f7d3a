#ifndef HLO_PLAN_SHARD_SHARD_MAP_H
#define HLO_PLAN_SHARD_SHARD_MAP_H

#include "graph/copy.h"

/* A rewrite for the specializing pass, of a manual_computation and of the calls that enter and leave one. */
bool hlo_expand_shard_map(hlo_copier *copier, const hlo_node *op);

/* Whether it has any of those calls. */
bool hlo_has_shard_map_calls(const hlo_module *module);

#endif
