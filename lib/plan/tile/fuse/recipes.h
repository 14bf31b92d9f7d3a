/* The steps for each elementwise op. A narrow type is widened to lanes, and each op's result is rounded or wrapped to
 * it again, so the bits are the reference's. */
#ifndef HLO_PLAN_TILE_FUSE_RECIPES_H
#define HLO_PLAN_TILE_FUSE_RECIPES_H

#include "plan/tile/fuse/draft.h"

/* The steps that give a value's elements as they are stored, and in lanes. A type without lanes can only be moved. */
typedef struct {
    hlo_dtype dtype;
    int stored, lanes;
    int low_bits; /* as `lanes`, but a narrow integer may have anything above its own bits */
} hlo_elements;

/* conversions.c */
hlo_elements hlo_from_stored(hlo_nest_draft *draft, hlo_dtype dtype, int step);
hlo_elements hlo_from_constant(hlo_nest_draft *draft, hlo_dtype dtype, const void *element);
/* `fits` says that the type can hold what the lanes do. */
hlo_elements hlo_from_lanes(hlo_nest_draft *draft, hlo_dtype dtype, int step, bool fits);
hlo_elements hlo_converted(hlo_nest_draft *draft, hlo_elements x, hlo_dtype to);
/* A narrow integer's own bits, with zeros or with copies of the highest above them. */
int hlo_zero_extended(hlo_nest_draft *draft, hlo_dtype dtype, int step);
int hlo_sign_extended(hlo_nest_draft *draft, hlo_dtype dtype, int step);

/* recipes.c: sets the draft's `lacks_step` if there is none. */
hlo_elements hlo_follow_recipe(hlo_nest_draft *draft, const hlo_node *op, const hlo_elements *operands);

static inline int hlo_add_unary(hlo_nest_draft *draft, int code, int a)
{
    return hlo_add_step(draft, code, a, 0, 0);
}

static inline int hlo_add_binary(hlo_nest_draft *draft, int code, int a, int b)
{
    return hlo_add_step(draft, code, a, b, 0);
}

#endif
