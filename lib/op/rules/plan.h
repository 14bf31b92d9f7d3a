/* What the rules of the tile path's ops share. Prepare makes only sound plans; the rules keep a damaged image inside
 * its tensors. */
#ifndef HLO_OP_RULES_PLAN_H
#define HLO_OP_RULES_PLAN_H

#include "op/rule.h"
#include "op/tile.h"

#define REQUIRE_SOUND(rule, condition, fault) HLO_REQUIRE(rule, condition, "its plan is not sound: " fault)

enum { MOST_THREADS = 1024 };

/* No scratch of one thread is larger, so sums and products of a few such sizes cannot overflow. */
#define MOST_SCRATCH (INT64_C(1) << 40)

static inline bool is_within(int64_t value, int64_t low, int64_t high)
{
    return value >= low && value <= high;
}

/* The lowest and the highest offset that a strided box reaches. A kernel's pointer steps once past the end, also along
 * an axis of size 1, so no stride may be longer than the tensor either. */
typedef struct {
    int64_t low, high, longest_stride;
} reach;

static inline reach reach_of(int64_t offset)
{
    return (reach){offset, offset, 0};
}

static inline void extend(reach *box, int64_t size, int64_t stride)
{
    if (size < 1 || !is_within(stride, -HLO_MAX_ARENA_BYTES, HLO_MAX_ARENA_BYTES)) {
        box->longest_stride = INT64_MAX;
        return;
    }

    int64_t length = stride < 0 ? -stride : stride, distance = hlo_saturating_mul(size - 1, length);
    box->longest_stride = hlo_max(box->longest_stride, length);
    if (stride < 0)
        box->low = hlo_saturating_add(box->low, -distance);
    else
        box->high = hlo_saturating_add(box->high, distance);
}

static inline bool lies_in(reach box, int64_t count)
{
    return box.low >= 0 && box.high < count && box.longest_stride <= count;
}

static inline void need_step(const hlo_rule *rule, unsigned code)
{
    if (rule->needs && code != HLO_NO_STEP)
        rule->needs->steps[code] = true;
}

static inline void need_micro(const hlo_rule *rule, unsigned code)
{
    if (rule->needs)
        rule->needs->micro[code] = true;
}

/* Yields the results of an op with nests, which are as declared, and checks what all such ops share. `work_bytes` is
 * what the op's own work takes of each thread's scratch. */
hlo_status hlo_check_nests(hlo_rule *rule, int64_t work_bytes);

#endif
