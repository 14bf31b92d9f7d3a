/* Arm cores with a single-precision unit and the DSP instructions. A vector is four of their registers. */
#include "tile/isa/target.h"

#ifdef HLO_IS_CORTEX_M4
#include "tile/pairs.h"

#define KERNEL_TABLES hlo_tables_cortex_m4
#define VECTOR_BYTES 16
#define DOT_VECTORS 1

/* The instruction rounds as the run's mode says, saturates, and gives 0 for a NaN. */
static inline int32_t round_and_clamp_one(float x, int32_t least, int32_t most)
{
    int32_t nearest;

    __asm__("vcvtr.s32.f32 %0, %0" : "+t"(x));
    __builtin_memcpy(&nearest, &x, sizeof nearest);
    nearest = nearest < least ? least : nearest;
    return nearest > most ? most : nearest;
}

static inline int32_t nearest_s8(float x)
{
    int32_t nearest;

    __asm__("vcvtr.s32.f32 %1, %1\n\tvmov %0, %1\n\tssat %0, #8, %0" : "=r"(nearest), "+t"(x));
    return nearest;
}

#define NEAREST_BYTE(x) nearest_s8(x)
#define MADD_ONE_F32(a, b, c) __builtin_fmaf(a, b, c)
#define BY_LANES(type, f, a, b, c) \
    ((type){f((a)[0], (b)[0], (c)[0]), f((a)[1], (b)[1], (c)[1]), f((a)[2], (b)[2], (c)[2]), f((a)[3], (b)[3], (c)[3])})
#define MADD_F32(a, b, c) BY_LANES(v_f32, __builtin_fmaf, a, b, c)
#define MADD_F64(a, b, c) ((a) * (b) + (c))
#define MADD_S16_PAIR(a, b, c) BY_LANES(v_u32, hlo_add_both_products, (v_u32)(a), (v_u32)(b), (v_u32)(c))
#define ROUND_AND_CLAMP(x, least, most) BY_LANES(v_s32, round_and_clamp_one, x, least, most)

#include "tile/micro/all.h"
#endif
