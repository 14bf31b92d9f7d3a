/* Copies blocks of a dot's operands into the layout and the lanes that its micro-kernel reads. Transposes, the windows
 * of a convolution and narrow types are all dealt with here. */
#ifndef HLO_TILE_PACK_H
#define HLO_TILE_PACK_H

#include "tile/isa.h"

typedef struct {
    const hlo_micro_kernels *kernels;
    const hlo_tile_dot *dot;
    hlo_dot_blocks blocks;
    hlo_dtype a_dtype, b_dtype;
    hlo_lane lane;
    ptrdiff_t group; /* how many steps along k one lane holds */
    ptrdiff_t width; /* of a lane */
    char *a_block, *b_block, *staging;
} hlo_packer;

static inline const hlo_dot_axis *hlo_m_axes(const hlo_tile_dot *dot)
{
    return dot->axes + dot->batch_count;
}

static inline const hlo_dot_axis *hlo_k_axes(const hlo_tile_dot *dot)
{
    return hlo_m_axes(dot) + dot->m_count;
}

/* The offset in `a` of an index along m or k. */
ptrdiff_t hlo_offset_along(const hlo_dot_axis *axes, int64_t count, ptrdiff_t index);

/* Writes `rows` rows from `m` on, and `depth` steps from `k` on, as lanes. The rows come to lie `stride` bytes apart.
 */
void hlo_pack_a(const hlo_packer *packer, char *block, ptrdiff_t stride, const char *a, ptrdiff_t m, ptrdiff_t rows,
                ptrdiff_t k, ptrdiff_t depth);

/* Makes the same steps of the job's columns from `n` on ready. Sets all that the job says of `b`. */
void hlo_pack_b(const hlo_packer *packer, const char *b, ptrdiff_t k, ptrdiff_t depth, ptrdiff_t n, hlo_panels *job);

#endif
