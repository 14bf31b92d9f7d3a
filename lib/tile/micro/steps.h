/* A kernel for each row of op/steps.def. */
#ifndef HLO_TILE_MICRO_STEPS_H
#define HLO_TILE_MICRO_STEPS_H

#include "tile/micro/integers.h"

/* A strip's vector may lie wherever its elements may. */
#define IN_MEMORY(type, alignment) typedef v_##type m_##type __attribute__((aligned(alignment), may_alias));
/* clang-format off */
IN_MEMORY(u8, 1)   IN_MEMORY(u16, 2)
IN_MEMORY(f32, 4)  IN_MEMORY(s32, 4)  IN_MEMORY(u32, 4)  IN_MEMORY(f64, 4)  IN_MEMORY(s64, 4) IN_MEMORY(u64, 4)
IN_MEMORY(hf32, 4) IN_MEMORY(hs32, 4) IN_MEMORY(hu32, 4) IN_MEMORY(hf64, 4) IN_MEMORY(c64, 4) IN_MEMORY(c128, 4)
    /* clang-format on */

    /* An operand that a step does not take is one of these, which is never read. */
    typedef struct {
    char nothing;
} v_none, m_none;

/* A repeated operand stays at its first vector, so its mask is zero. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define OPERAND(type, name, strip, mask)   \
    v_##type name __attribute__((unused)); \
    if (HLO_WIDTH_##type != 0)             \
        name = *(const m_##type *)(const void *)((const char *)(strip) + (done & (mask)) * HLO_WIDTH_##type);

#define HLO_STEP(number, id, serves, traits, type, a_type, b_type, c_type, formula)                              \
    HLO_KERNEL_LINKAGE void hlo_step_##id(size_t count, void *result, const void *first, const void *second,     \
                                          const void *third, unsigned repeats)                                   \
    {                                                                                                            \
        size_t b_mask = repeats & HLO_REPEATS_B ? 0 : SIZE_MAX, c_mask = repeats & HLO_REPEATS_C ? 0 : SIZE_MAX, \
               done = 0;                                                                                         \
        do {                                                                                                     \
            OPERAND(a_type, a, first, SIZE_MAX)                                                                  \
            OPERAND(b_type, b, second, b_mask)                                                                   \
            OPERAND(c_type, c, third, c_mask)                                                                    \
            *(m_##type *)(void *)((char *)result + done * HLO_WIDTH_##type) = (v_##type)(formula);               \
            done += sizeof(v_##type) / HLO_WIDTH_##type;                                                         \
        } while (done < count);                                                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#include "op/steps.def"
#undef HLO_STEP

#endif
