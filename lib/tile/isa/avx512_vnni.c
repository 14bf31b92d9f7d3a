#include "tile/isa/target.h"

#ifdef __x86_64__
#include "tile/isa/avx512.h"

#define MADD_S16_PAIR(a, b, c) _mm512_dpwssd_epi32((__m512i)(c), (__m512i)(a), (__m512i)(b))

HLO_BEGIN_TARGET("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")
#include "tile/micro/dot.h"

void hlo_dot_avx512_vnni(const hlo_panels *job)
{
    multiply_panels(HLO_LANE_S16_PAIR, job);
}
HLO_END_TARGET
#endif
