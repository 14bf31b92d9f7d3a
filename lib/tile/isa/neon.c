#include "tile/isa/target.h"

#ifdef __aarch64__
#include <arm_neon.h>

#define KERNEL_TABLES hlo_tables_neon
#define VECTOR_BYTES 16
#define DOT_VECTORS 4
#define MADD_F32(a, b, c) vfmaq_f32(c, a, b)
#define MADD_F64(a, b, c) vfmaq_f64(c, a, b)
#define MADD_S16_PAIR(a, b, c)                                                                     \
    vaddq_s32(c, vpaddq_s32(vmull_s16(vget_low_s16((int16x8_t)(a)), vget_low_s16((int16x8_t)(b))), \
                            vmull_high_s16((int16x8_t)(a), (int16x8_t)(b))))
#define SQRT_F32(a) vsqrtq_f32(a)
#define SQRT_F64(a) vsqrtq_f64(a)
#define ROUND_EVEN_F32(a) vrndnq_f32(a)
#define ROUND_EVEN_F64(a) vrndnq_f64(a)
#define ANY_LANE(mask) vmaxvq_u32((uint32x4_t)(mask))

#include "tile/micro/all.h"
#endif
