/* Arm cores with a single-precision unit and the DSP instructions. A vector is four of their registers. */
#include "tile/isa/target.h"

#ifdef HLO_IS_CORTEX_M4
#include <arm_acle.h>

#define MICRO_KERNELS hlo_micro_cortex_m4
#define VECTOR_BYTES 16
#define DOT_VECTORS 1

#define BY_LANES(type, f, a, b, c) \
    ((type){f((a)[0], (b)[0], (c)[0]), f((a)[1], (b)[1], (c)[1]), f((a)[2], (b)[2], (c)[2]), f((a)[3], (b)[3], (c)[3])})
#define MADD_F32(a, b, c) BY_LANES(v_f32, __builtin_fmaf, a, b, c)
#define MADD_F64(a, b, c) ((a) * (b) + (c))
#define MADD_S16_PAIR(a, b, c) BY_LANES(v_s32, __smlad, a, b, c)

#include "tile/micro/all.h"
#endif
