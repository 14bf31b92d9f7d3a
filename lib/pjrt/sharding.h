/* Shardings: which part of a tensor each device holds. */
#ifndef HLO_PJRT_SHARDING_H
#define HLO_PJRT_SHARDING_H

#include "pjrt/executable.h"

/* sharding.c */

/* What a sharding says of one device. */
typedef struct {
    uint16_t tile[PJRT_MAX_RANK]; /* its index along each dimension */
    uint16_t term;
} pjrt_holding;

/* An unreduced tensor is a sum of several terms, each of which is split into the same tiles. Any other has one term. */
typedef struct {
    bool is_open; /* the text says nothing, and the rest is that of a replicated tensor */
    size_t tiles[PJRT_MAX_RANK], terms, copies;
    size_t holder;         /* of a tensor that lies on one device */
    pjrt_holding *devices; /* NULL if each has the whole tensor */
} pjrt_tiling;

/* From the syntax of HLO. Gives false if the text is no sharding of such a tensor, or if the pool has failed. */
bool pjrt_read_tiling(pjrt_pool *pool, const char *text, int rank, size_t device_count, pjrt_tiling *tiling);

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
