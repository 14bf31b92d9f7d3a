/* Which device holds which tile of a tensor, from each of the ways that a sharding is written. */
#ifndef HLO_PLAN_SHARD_TILING_H
#define HLO_PLAN_SHARD_TILING_H

#include "graph/copy.h"

/* `devices` is a row-major array of tiles[0] x ... x tiles[rank] x the copies of each. An unreduced tile is the sum
 * of terms that lie on several devices, and tiles[rank] counts those; for any other tensor it is 1. */
typedef struct {
    int rank;
    int64_t tiles[HLO_MAX_RANK + 1];
    int64_t count;
    int64_t *devices; /* NULL if nothing is split */
} hlo_tiling;

/* Each is for a tensor of tiling->rank, and gives false after recording an error. */

/* What is left of a manual_computation's attributes for its operands, or for its results. */
typedef struct {
    hlo_list shardings, unreduced;
} hlo_manual_lists;

/* Takes one tensor's part off the front of both lists. */
bool hlo_manual_tiling(hlo_copier *copier, const hlo_node *op, hlo_manual_lists *lists, hlo_tiling *tiling);

/* From the frontend attributes of a Shardy call; `*at` is the text of its shardings, and moves past one. */
bool hlo_shardy_tiling(hlo_copier *copier, const hlo_node *op, const char **at, hlo_tiling *tiling);

/* From XLA's syntax, such as {devices=[2,1,2]<=[4] last_tile_dim_replicate}. */
bool hlo_xla_tiling(hlo_copier *copier, const char *text, hlo_tiling *tiling);

/* In a map that is manual along some axes only, the others split each of its tiles further, but for the compiler alone.
 * This makes the tiles as large as `tile`, where that is several of them, and counts their holders as copies. */
bool hlo_merge_tiles(hlo_copier *copier, hlo_shape whole, hlo_shape tile, hlo_tiling *tiling);

#endif
