/* The tables of steps and micro-kernels, as prepare, the shape rules and the printer see them. */
#include "op/tile.h"

const uint8_t hlo_step_widths[HLO_STEP_LIMIT][4] = {
#define HLO_STEP(number, id, serves, traits, result, a, b, c, formula) \
    [number] = {HLO_WIDTH_##result, HLO_WIDTH_##a, HLO_WIDTH_##b, HLO_WIDTH_##c},
#include "op/steps.def"
#undef HLO_STEP
};

const uint8_t hlo_fold_kernels[HLO_STEP_LIMIT] = {
#define KERNEL_FOLDS(id) HLO_MICRO_FOLD_##id
#define KERNEL_COMMUTES(id) HLO_NO_MICRO
#define KERNEL_COSTLY(id) HLO_NO_MICRO
#define KERNEL_PLAIN(id) HLO_NO_MICRO
#define HLO_STEP(number, id, serves, traits, ...) [number] = KERNEL_##traits(id),
#include "op/steps.def"
#undef HLO_STEP
};

hlo_step_code hlo_widening_step(hlo_dtype dtype)
{
    static const uint16_t steps[HLO_DTYPE_COUNT] = {
#define WIDENS_WIDEN(type) [HLO_##type] = KEPT
#define WIDENS_NARROW(type) DROPPED
#define WIDENS_ROUND(type) DROPPED
#define WIDENS_OP(op, lanes) DROPPED
#define WIDENS_COMPARE(direction, lanes) DROPPED
#define WIDENS_CONVERT(from, to) DROPPED
#define WIDENS_PART DROPPED
#define KEPT(number) number,
#define DROPPED(number)
#define HLO_STEP(number, id, serves, ...) WIDENS_##serves(number)
#include "op/steps.def"
#undef HLO_STEP
    };

    return (hlo_step_code)steps[dtype];
}

const char *hlo_step_name(unsigned code)
{
    static const char *const names[HLO_STEP_LIMIT] = {
#define HLO_STEP(number, id, ...) [number] = #id,
#include "op/steps.def"
#undef HLO_STEP
    };
    static const char *const moves[HLO_STEP_END - HLO_STEP_CONSTANT] = {"CONSTANT", "REPEAT", "SPREAD", "LOAD",
                                                                        "GATHER",   "STORE",  "ZIP",    "COPY",
                                                                        "SCATTER",  "MERGE",  "FOLD",   "FOLD_VIEW"};

    if (code >= HLO_STEP_CONSTANT && code < HLO_STEP_END)
        return moves[code - HLO_STEP_CONSTANT];
    return code < HLO_STEP_LIMIT && names[code] ? names[code] : "";
}

const char *hlo_micro_name(unsigned code)
{
    static const char *const names[HLO_MICRO_LIMIT] = {
#define HLO_MICRO(number, id, ...) [number] = #id,
#include "op/micro.def"
#undef HLO_MICRO
    };

    return code < HLO_MICRO_LIMIT && names[code] ? names[code] : "";
}

int hlo_step_input_count(const hlo_tile_step *step)
{
    if (hlo_step_computes(step)) {
        const uint8_t *widths = hlo_step_widths[step->code];
        return (widths[1] > 0) + (widths[2] > 0) + (widths[3] > 0);
    }
    switch (step->code) {
    case HLO_STEP_SPREAD:
    case HLO_STEP_GATHER:
    case HLO_STEP_STORE:
    case HLO_STEP_MERGE:
    case HLO_STEP_FOLD: return 1;
    case HLO_STEP_SCATTER: return 2;
    case HLO_STEP_ZIP: return step->detail;
    default: return 0;
    }
}

int64_t hlo_turns_work(hlo_list nests)
{
    int64_t calls = 1; /* the one that ends a turn */

    /* A step may need a second call to fill its register, and a fold takes four. One more is for a guard. */
    HLO_EACH_NEST (nest, nests)
        calls += nest->step_count * (nest->folds == HLO_FOLDS_NOTHING ? 2 : 4) + 1;
    return calls * HLO_BOUND_STEP_BYTES;
}
