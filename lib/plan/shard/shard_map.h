#ifndef HLO_PLAN_SHARD_SHARD_MAP_H
#define HLO_PLAN_SHARD_SHARD_MAP_H

#include "plan/shard/outline.h"

/* The targets of the calls with which Shardy marks the edges of a map in HLO. */
#define HLO_SHARDY_ENTER "xla.sdy.GlobalToLocalShape"
#define HLO_SHARDY_LEAVE "xla.sdy.LocalToGlobalShape"

/* A rewrite for the specializing pass, of a manual_computation and of the calls that enter and leave one. */
bool hlo_expand_shard_map(hlo_copier *copier, hlo_outliner *outliner, const hlo_node *op);

/* Whether it is one of those calls, and whether it has any. */
bool hlo_is_edge_of_map(const hlo_node *op);
bool hlo_has_shard_map_calls(const hlo_module *module);

#endif
