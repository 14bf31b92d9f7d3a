/* Shardings: which part of a tensor each device holds. */
#ifndef HLO_PJRT_SHARDING_H
#define HLO_PJRT_SHARDING_H

#include "pjrt/executable.h"

/* sharding.c */

/* What hlo_read_sharding gives. An unreduced tensor is a sum of several terms, each of which is split into the same
 * tiles. Any other has one term. */
typedef struct {
    int rank;
    int64_t tiles[PJRT_MAX_RANK + 1], *indices;
    size_t terms, copies;
} pjrt_tiling;

PJRT_Error *pjrt_read_tiling(pjrt_pool *pool, const char *text, int rank, size_t device_count, pjrt_tiling *tiling);

/* Which tile the device holds along dimension `d`; or, if that is the rank, which term. */
static inline int64_t pjrt_index_of(const pjrt_tiling *tiling, size_t device, int d)
{
    return tiling->indices[device * ((size_t)tiling->rank + 1) + (size_t)d];
}

/* Splits `port->whole` among `count` devices as `text` says. */
PJRT_Error *pjrt_shard(pjrt_pool *pool, const char *text, size_t count, pjrt_port *port);

/* propagate.c */

/* How one dimension is split: into `count` tiles, and which of them each device holds. */
typedef struct {
    size_t count;
    const uint16_t *tile_of;
} pjrt_split;

/* A split for each dimension of a value; that of a whole dimension has a count of 0. */
typedef const pjrt_split *pjrt_spread;

/* Gives each value of the module its spread, or NULL if it is replicated; all in `pool`. NULL if that fails. */
pjrt_spread *pjrt_propagate(pjrt_pool *pool, const hlo_module *module, size_t device_count);

/* The sharding for the module's result `index`, which counts as placements do: the module's own, unless that leaves a
 * choice. It lasts as long as the pool and the module. */
const char *pjrt_result_sharding(pjrt_pool *pool, const hlo_module *module, const pjrt_spread *spreads,
                                 size_t device_count, size_t index);

/* partitioned.c: a copy in which each partitioned callback is called once for each device, with that device's tiles;
 * or NULL if the module has none. The copy borrows from the module. */
hlo_status pjrt_partition_callbacks(const hlo_module *module, const pjrt_spread *spreads, size_t device_count,
                                    hlo_module **copy, hlo_diag *diag);

#endif
