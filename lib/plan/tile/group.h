/* A group is the ops that one fused loop evaluates: its root, whose result it stores, and what leads up to that. */
#ifndef HLO_PLAN_TILE_GROUP_H
#define HLO_PLAN_TILE_GROUP_H

#include "plan/tile/part.h"

typedef struct {
    hlo_strip_value strip;
    hlo_value value;
    hlo_access access;
} hlo_known_strip;

typedef struct {
    const hlo_module *module;
    /* For each instruction, the root that all its uses lead to through ops that can be fused, or itself. Ops with the
     * same owner are fused, so none is computed in two loops. */
    const uint32_t *owners;
    uint32_t owner;
    bool failed; /* memory ran out */

    HLO_VECTOR(hlo_value) operands;
    HLO_VECTOR(int64_t) plan;
    uint32_t *operand_numbers; /* by value: its place in `operands` plus one, or 0 */
    int64_t part_count, work;

    /* The part that is being drafted. */
    hlo_part_draft draft;
    hlo_value in_result; /* a dot's sums, which lie where the result goes; or 0 */
    int promised_views, promised_steps, known_count;
    hlo_known_strip known[HLO_TILE_STEPS];
} hlo_group;

/* Empties the group, for another root. */
void hlo_group_reset(hlo_group *group, uint32_t owner);

/* The place of `value` among the loop's operands, to which it is added if it is not there. */
int64_t hlo_group_operand(hlo_group *group, hlo_value value);

/* Starts a part over `nest` that writes elements of `dtype` by `result`. */
void hlo_begin_part(hlo_group *group, const hlo_nest *nest, hlo_dtype dtype, const hlo_access *result);
/* Makes it a fold, which starts from `init`. */
void hlo_fold_part(hlo_group *group, hlo_step_code fold, hlo_value init);
/* Adds the steps that give the elements of `value` by `access`. Gives false if that would only load `root`, which the
 * loop is to make; `root` may be 0. */
bool hlo_draft_part(hlo_group *group, hlo_value value, const hlo_access *access, hlo_value root);
/* Adds the part to the plan. */
void hlo_end_part(hlo_group *group);

#endif
