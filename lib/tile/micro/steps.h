/* A kernel for each row of op/steps.def. */
#ifndef HLO_TILE_MICRO_STEPS_H
#define HLO_TILE_MICRO_STEPS_H

#include "tile/micro/functions.h"

#define FETCH_none(name, from)
#define FETCH(type, name, from) \
    v_##type name;              \
    memcpy(&name, (const char *)(from) + done * sizeof name[0], sizeof name);
#define FETCH_f32(name, from) FETCH(f32, name, from)
#define FETCH_s32(name, from) FETCH(s32, name, from)
#define FETCH_u32(name, from) FETCH(u32, name, from)
#define FETCH_f64(name, from) FETCH(f64, name, from)
#define FETCH_s64(name, from) FETCH(s64, name, from)
#define FETCH_hf32(name, from) FETCH(hf32, name, from)
#define FETCH_hs32(name, from) FETCH(hs32, name, from)
/* Narrow elements mostly come from memory, to be widened. */
#define FETCH_u16(name, from) FETCH(u16, name, from) fetch_beyond((const uint16_t *)(from) + done);
#define FETCH_u8(name, from) FETCH(u8, name, from)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HLO_STEP(number, id, type, a_type, b_type, c_type, formula)                                              \
    static void step_##id(size_t count, void *result, const void *first, const void *second, const void *third)  \
    {                                                                                                            \
        v_##type y;                                                                                              \
        (void)second, (void)third;                                                                               \
        for (size_t done = 0; done < count; done += sizeof y / sizeof y[0]) {                                    \
            FETCH_##a_type(a, first) FETCH_##b_type(b, second) FETCH_##c_type(c, third) y = (v_##type)(formula); \
            memcpy((char *)result + done * sizeof y[0], &y, sizeof y);                                           \
        }                                                                                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#include "op/steps.def"
#undef HLO_STEP

#endif
