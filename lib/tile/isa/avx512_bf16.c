#include "tile/isa/target.h"

#ifdef __x86_64__
#include "tile/isa/avx512.h"

/* The instruction takes subnormals for zeros. */
#define MADD_BF16_PAIR(a, b, c) _mm512_dpbf16_ps((__m512)(c), (__m512bh)(a), (__m512bh)(b))

HLO_BEGIN_TARGET("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl,avx512bf16")
#include "tile/micro/dot.h"

void hlo_dot_avx512_bf16(const void *job)
{
    multiply_panels(LANE_BF16_PAIR, job);
}
HLO_END_TARGET
#endif
