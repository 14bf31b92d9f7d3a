/* Copies blocks of a product's factors into the layout and the lanes that its micro-kernel reads. Transposes, the
 * windows of a convolution and narrow types are all dealt with here. */
#ifndef HLO_TILE_PACK_H
#define HLO_TILE_PACK_H

#include "tile/jobs.h"

typedef struct {
    const hlo_isa *isa;
    const hlo_tile_product *plan;
    hlo_dtype a_dtype, b_dtype;
    ptrdiff_t group; /* how many steps along k one lane holds */
    ptrdiff_t width; /* of a lane */
    char *a_block, *b_block;
    char *gathered, *widened; /* each has room for HLO_STAGED_ROWS rows along k, or for one along n */
} hlo_packer;

/* The offset in `a` of an index along m or k. */
ptrdiff_t hlo_offset_along(const hlo_dot_axis *axes, int64_t count, ptrdiff_t index);

/* Writes `rows` rows from `m` on, and `depth` steps from `k` on, as lanes. Each row takes a whole block_k of steps. */
void hlo_pack_a(const hlo_packer *packer, char *block, const char *a, ptrdiff_t m, ptrdiff_t rows, ptrdiff_t k,
                ptrdiff_t depth);

/* Makes the same steps of the job's columns from `n` on ready. Sets all that the job says of `b`. */
void hlo_pack_b(const hlo_packer *packer, const char *b, ptrdiff_t k, ptrdiff_t depth, ptrdiff_t n,
                hlo_panels_job *job);

#endif
