/* Outside a shard_map all devices compute the same. So where a module has no collective outside its maps, only the
 * maps run as processes: each outermost one is outlined, which makes it the function of a run_parallel. The rest runs
 * once, and the whole tensors exist once, however many devices there are. */
#ifndef HLO_PLAN_SHARD_OUTLINE_H
#define HLO_PLAN_SHARD_OUTLINE_H

#include "plan/shard/tiling.h"

typedef struct {
    bool is_possible;
    const hlo_instr *end; /* of the map that is being outlined, or NULL */
    const hlo_value *wholes;
    size_t whole_count;
} hlo_outliner;

bool hlo_can_outline_maps(hlo_copier *copier);

/* For the op that enters a map. If that is to be outlined, opens its function, and replaces the operands' `values` with
 * parameters of that. */
void hlo_begin_outline(hlo_copier *copier, hlo_outliner *outliner, const hlo_node *op, hlo_value *values);

/* For the op that is the outliner's `end`. Runs the function, and replaces each tile with the whole that it is of. */
void hlo_end_outline(hlo_copier *copier, hlo_outliner *outliner, hlo_value *tiles, const hlo_tiling *tilings,
                     size_t count);

#endif
