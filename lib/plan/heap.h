/* Hands out and takes back ranges of an arena that does not exist yet, each in constant time. Free ranges merge with
 * their neighbours, and wait in lists by the power of two of their size. */
#ifndef HLO_PLAN_HEAP_H
#define HLO_PLAN_HEAP_H

#include "base/memory.h"

typedef struct {
    struct hlo_piece *pieces;
    uint32_t count, top;
    uint32_t bins[64];
} hlo_heap;

/* For at most `takes` ranges, from `base` up. Gives false if memory runs out; release the heap either way. */
bool hlo_heap_init(hlo_heap *heap, const hlo_config *config, size_t takes, int64_t base);
void hlo_heap_release(hlo_heap *heap, const hlo_config *config);

/* Gives a handle for the range. Offsets saturate. */
uint32_t hlo_heap_take(hlo_heap *heap, int64_t size, int64_t *offset);
void hlo_heap_give_back(hlo_heap *heap, uint32_t piece);

#endif
