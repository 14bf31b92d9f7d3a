/* Chooses the two axes of a draft's tiles, and the tiles' size. */
#ifndef HLO_PLAN_TILE_FUSE_TILES_H
#define HLO_PLAN_TILE_FUSE_TILES_H

#include "plan/tile/fuse/draft.h"

typedef struct {
    int row_axis, column_axis;
    int64_t rows, columns;
} hlo_tile;

static inline int64_t hlo_side_of_tile(const hlo_tile *tile, int axis)
{
    if (axis == tile->column_axis)
        return tile->columns;
    return axis == tile->row_axis ? tile->rows : 1;
}

/* Joins axes, and puts the tile's two last. `box` has the sizes that one run of the nest covers; if it is not NULL, the
 * axes stay as they are. `register_budget` is in bytes. */
hlo_tile hlo_choose_tile(hlo_nest_draft *draft, const int64_t *box, int64_t register_budget);

/* Whether all of a view's tile is one element. */
bool hlo_is_one_element(const hlo_nest_draft *draft, const hlo_tile *tile, int view);

/* Whether every tile of a run has the same elements of the view. */
bool hlo_is_always_the_same(const hlo_nest_draft *draft, const int64_t *box, const hlo_tile *tile, int view);

/* The view that a fold can read where it lies, or HLO_NOTHING. */
int hlo_view_folded_in_place(const hlo_nest_draft *draft, const hlo_tile *tile, const hlo_draft_step *fold);

#endif
