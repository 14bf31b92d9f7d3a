/* Blocks that are freed together. */
#ifndef HLO_TOOLS_MEMORY_H
#define HLO_TOOLS_MEMORY_H

#include "support/report.h"

/* Empty when zeroed. */
typedef struct {
    struct block *blocks;
} memory;

/* Room for `count` items at a multiple of 64 bytes, not cleared. Reports a failure, and then gives NULL. */
void *hold(memory *m, uint64_t count, size_t item_size);

void *hold_arena(memory *m, uint64_t size);

/* An allocator hook that puts large arrays on huge pages, as NumPy does. */
void *reallocate_arrays(void *user, void *block, size_t size);

/* Gives `tensor` room for its elements. */
int hold_elements(memory *m, hlo_tensor *tensor);

void release_all(memory *m);

#endif
