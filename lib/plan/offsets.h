/* Packs buffers into an arena, so that no two which are live at the same time overlap. */
#ifndef HLO_PLAN_OFFSETS_H
#define HLO_PLAN_OFFSETS_H

#include "base/memory.h"

typedef struct {
    int64_t size, alignment; /* the size is not 0, and the alignment a power of two */
    uint32_t start, end;     /* it is live at both times, and between them */
    uint32_t id;             /* the caller's own */
    int64_t offset;          /* the answer */
    bool is_scratch;
} hlo_block;

typedef struct {
    int64_t size;         /* where the highest block ends; it saturates */
    int64_t lower_bound;  /* the most bytes that are live at one time, with those below `base` */
    uint32_t peak_time;   /* that time */
    int64_t tensor_bound; /* the lower bound if there were no scratch */
} hlo_packing;

/* Sets each block's offset, from `base` up, and may reorder them. Gives false if memory runs out. */
bool hlo_pack_blocks(const hlo_config *config, hlo_block *blocks, size_t count, int64_t base, hlo_packing *packing);

#endif
