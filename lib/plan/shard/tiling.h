/* Which device holds which tile of a tensor, from each of the ways that a sharding is written. */
#ifndef HLO_PLAN_SHARD_TILING_H
#define HLO_PLAN_SHARD_TILING_H

#include "graph/copy.h"

/* `devices` is a row-major array of tiles[0] x ... x tiles[rank - 1] x the copies of each tile. */
typedef struct {
    int rank;
    int64_t tiles[HLO_MAX_RANK];
    int64_t count;
    int64_t *devices; /* NULL if nothing is split */
} hlo_tiling;

/* Each is for a tensor of tiling->rank, and gives false after recording an error. */

/* From a manual_computation's in_shardings or out_shardings; takes one tensor's part off the front of `*shardings`. */
bool hlo_manual_tiling(hlo_copier *copier, const hlo_node *op, hlo_list *shardings, hlo_tiling *tiling);

/* From the frontend attributes of a Shardy call; `*at` is the text of its shardings, and moves past one. */
bool hlo_shardy_tiling(hlo_copier *copier, const hlo_node *op, const char **at, hlo_tiling *tiling);

/* From XLA's syntax, such as {devices=[2,1,2]<=[4] last_tile_dim_replicate}. */
bool hlo_xla_tiling(hlo_copier *copier, const char *text, hlo_tiling *tiling);

#endif
