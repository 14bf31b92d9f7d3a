/* The parts of a tensor that the devices of a grid hold. Device i is partition i % partitions of replica
 * i / partitions. All replicas get the same arguments, and the results are those of the first. */
#ifndef HLO_TOOLS_BACKEND_PARTS_H
#define HLO_TOOLS_BACKEND_PARTS_H

#include "support/memory.h"

typedef struct {
    hlo_tensor whole; /* its data may be NULL */
    hlo_tensor part;  /* without data; where tiles do not divide a dimension, the last ones are padded */
    size_t partitions;
    int64_t *counts, *indices; /* as hlo_read_sharding gives them */
} split;

/* The sharding of the module's parameter or result `index`, which does not count tokens. "" if it is open. */
const char *sharding_of_port(const hlo_module *module, bool is_result, size_t index);

/* Every function here words its failure in `diag`. */
hlo_status plan_split(memory *m, const hlo_tensor *whole, const char *sharding, size_t partitions, split *s,
                      hlo_diag *diag);

/* Writes the device's part of s->whole to `part`. Of an unreduced tensor, the first term is all of it. */
void take_part(const split *s, size_t device, void *part);

/* Makes a result of its `parts`, one for each partition. `declared` has its whole shape. Parts that have that shape
 * though the sharding would make them smaller are copies: a compiler need not follow a sharding that libhlo has only
 * inferred. */
hlo_status join_parts(memory *m, const hlo_tensor *declared, const char *sharding, const hlo_tensor *parts,
                      size_t partitions, hlo_tensor *whole, hlo_diag *diag);

#endif
