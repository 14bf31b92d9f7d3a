/* Runs one part of a fused loop, tile by tile: the strip interpreter. It makes one indirect call per step and tile. */
#ifndef HLO_TILE_PART_H
#define HLO_TILE_PART_H

#include "tile/isa.h"

/* Runs the box of the part's indices from `begin` up to `end`, which is not empty and holds all of each folded axis.
 * `scratch` has hlo_part_scratch bytes. */
void hlo_run_part(const hlo_frame *frame, const hlo_node *op, const hlo_tile_part *part, const ptrdiff_t *begin,
                  const ptrdiff_t *end, char *scratch);

/* Runs all of a part that is a single short row of whole vectors, as in the body of a small loop, where going round the
 * tiles would cost more than the steps do. Gives false, having done nothing that lasts, for any other. */
bool hlo_run_one_strip(const hlo_frame *frame, const hlo_node *op, const hlo_tile_part *part, char *scratch);

#endif
