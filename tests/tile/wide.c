/* The micro-kernels with AVX-512's vectors and tile, and with each dot-product instruction spelled out in C, so that
 * any x86-64 machine tests those shapes and the packing for them. */
#include "tile/compare.h"
#include "tile/isa/target.h"

#define KERNEL_TABLES wide_tables
#ifdef __x86_64__
#define VECTOR_BYTES 64
#define DOT_VECTORS 4
#else
/* Other targets never have such vectors, and compiling them there takes minutes. */
#define VECTOR_BYTES 16
#define DOT_VECTORS 1
#endif

#define BYTE(x, i) ((v_s32)((v_u32)(x) << (24 - 8 * (i))) >> 24)
#define MADD_S8_QUAD(a, b, c)                                                                                         \
    ((v_u32)(BYTE(a, 0) * BYTE(b, 0) + BYTE(a, 1) * BYTE(b, 1) + BYTE(a, 2) * BYTE(b, 2) + BYTE(a, 3) * BYTE(b, 3)) + \
     (v_u32)(c))
#define MADD_BF16_PAIR(a, b, c)                                           \
    ((v_f32)(c) + (v_f32)((v_u32)(a) << 16) * (v_f32)((v_u32)(b) << 16) + \
     (v_f32)((a) & ~0xffff) * (v_f32)((b) & ~0xffff))

/* Emulated vectors, inlined and unrolled, take minutes to compile. */
#define KEEP_LOOPS
#include "tile/micro/all.h"

static void dot_bf16_pair(const void *job)
{
    multiply_panels(LANE_BF16_PAIR, job);
}

static void dot_s8_quad(const void *job)
{
    multiply_panels(LANE_S8_QUAD, job);
}

const hlo_isa wide_isa = {wide_tables.steps, wide_tables.micro, LANES, NULL, dot_bf16_pair, dot_s8_quad};
