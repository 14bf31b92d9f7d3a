/* Which steps there are for an op, from the rows of op/steps.def. */
#ifndef HLO_PLAN_TILE_LANES_H
#define HLO_PLAN_TILE_LANES_H

#include "op/tile.h"

/* The type in which steps compute with a type's elements, or HLO_NO_DTYPE. Narrow integers and preds have s32. */
hlo_dtype hlo_lane_dtype(hlo_dtype dtype);

/* Each gives HLO_NO_STEP if there is none. The types are those of lanes, but for the last two. */
hlo_step_code hlo_step_for_op(hlo_opcode op, hlo_dtype lanes);
hlo_step_code hlo_step_for_comparison(int direction, hlo_dtype lanes);
hlo_step_code hlo_step_for_conversion(hlo_dtype from, hlo_dtype to);
hlo_step_code hlo_narrowing_step(hlo_dtype narrow);
hlo_step_code hlo_rounding_step(hlo_dtype narrow);

/* The step with which a micro-kernel folds elements of `dtype`, as they are stored, by `op`. */
hlo_step_code hlo_folding_step(hlo_opcode op, hlo_dtype dtype);

/* Whether its first two operands may be traded. */
bool hlo_step_commutes(int code);
bool hlo_step_is_costly(int code);

/* The step that gives the same with its two operands traded, or HLO_NO_STEP. */
int hlo_mirrored_step(int code);

#endif
