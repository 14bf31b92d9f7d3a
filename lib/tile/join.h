/* A concatenate of single columns, side by side. Part by part, each would be stored an element at a time; taken
 * together, four make one store. */
#ifndef HLO_TILE_JOIN_H
#define HLO_TILE_JOIN_H

#include "tile/isa.h"

/* Runs one thread's share of the rows of all the parts. Gives false, having done nothing, if they are no such thing. */
bool hlo_run_join(const hlo_frame *frame, const hlo_node *op, const hlo_tile_part *first, const hlo_tile_part *end,
                  ptrdiff_t thread, ptrdiff_t threads);

#endif
