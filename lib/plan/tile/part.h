/* Lays a part of a fused loop out: merges and orders its axes, sizes its tiles, and gives its steps registers. */
#ifndef HLO_PLAN_TILE_PART_H
#define HLO_PLAN_TILE_PART_H

#include "plan/tile/analysis.h"
#include "plan/tile/steps.h"

typedef struct {
    int64_t source; /* as in hlo_tile_view */
    int64_t width;
    hlo_access access;
} hlo_draft_view;

typedef struct {
    hlo_nest nest;
    bool is_folded[HLO_TILE_AXES];
    hlo_step_code fold; /* HLO_STEP_LOAD for none */
    bool keeps_axes;    /* its two axes are a dot's m and n, which must stay as they are */
    int view_count;
    hlo_draft_view views[HLO_TILE_VIEWS];
    hlo_steps steps; /* the last gives the part's elements */
} hlo_part_draft;

/* The most integers that a part takes. */
#define HLO_PART_ROOM                                                                                     \
    ((sizeof(hlo_tile_part) + HLO_TILE_STEPS * sizeof(hlo_tile_step)) / sizeof(int64_t) + HLO_TILE_AXES + \
     HLO_TILE_VIEWS * (HLO_VIEW_ITEMS + HLO_TILE_AXES))

/* Writes the part to `out`, and gives how many integers it takes. Changes the draft. */
size_t hlo_lay_out_part(hlo_part_draft *draft, int64_t *out);

#endif
