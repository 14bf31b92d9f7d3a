/* Drafts the fused loop that makes one op's result. */
#ifndef HLO_PLAN_TILE_ROOTS_H
#define HLO_PLAN_TILE_ROOTS_H

#include "plan/tile/group.h"

/* Whether a loop that makes this op's result could compute its operands too. */
bool hlo_can_be_root(const hlo_module *module, const hlo_node *op);

/* Fills a group that has been reset. Gives false if the op is better left as it is. `*slices` is how many turns the
 * parts should take; 0 means one, on one thread, since they overlap. */
bool hlo_draft_loop(hlo_group *group, const hlo_node *op, int64_t *slices);

/* For an elementwise op whose loop is in the group: the tile_dot that could run it on its own sums instead, or 0. */
hlo_value hlo_dot_to_join(const hlo_group *group, const hlo_node *op);
/* Fills a group that has been reset with that epilogue, after the dot's own operands. Gives false if it is none. */
bool hlo_draft_epilogue(hlo_group *group, const hlo_node *op, hlo_value sums);

#endif
