/* What a caller needs in order to run a module on several devices of some backend. */
#ifndef HLO_DEVICES_H
#define HLO_DEVICES_H

#include <hlo/module.h>

/* The devices that a module asks for, as replicas by partitions. */
typedef struct {
    int64_t replicas, partitions;
    /* The module is the program of one partition, as after XLA's partitioner. If not, it speaks of whole tensors, and
     * a compiler splits it as its shardings say. */
    int is_partitioned;
    int uses_shardy; /* its shardings name the axes of a mesh */
} hlo_grid;

/* The grid that the module states; or else the one that its collectives and shardings imply. */
HLO_API hlo_grid hlo_module_grid(const hlo_module *module);

/* Reads a sharding as a placement has it, for a tensor of `rank` dimensions on `device_count` partitions.
 * `counts` gets rank + 1 numbers: the tiles along each dimension, and then the terms that add up to a tile, which are
 * more than one if it is unreduced. `indices` gets as many for each device: which tile and which term it holds. The
 * term is -1 for a device that holds nothing. An open sharding is read as a replicated one. */
HLO_API hlo_status hlo_read_sharding(const char *sharding, int rank, size_t device_count, int64_t *counts,
                                     int64_t *indices, hlo_diag *diag);

/* Writes a serialized OpSharding, by which a PJRT plugin says what it has chosen, as such a text. */
HLO_API hlo_status hlo_print_sharding(const hlo_config *config, const void *proto, size_t size, hlo_write_fn write,
                                      void *user, hlo_diag *diag);

#endif
