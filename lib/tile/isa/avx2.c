#include "tile/isa/target.h"

#ifdef __x86_64__
#include <immintrin.h>

#define MICRO_KERNELS hlo_micro_avx2
#define VECTOR_BYTES 32
#define DOT_VECTORS 2
#define MADD_F32(a, b, c) _mm256_fmadd_ps(a, b, c)
#define MADD_F64(a, b, c) _mm256_fmadd_pd(a, b, c)
#define MADD_S16_PAIR(a, b, c) _mm256_add_epi32(_mm256_madd_epi16((__m256i)(a), (__m256i)(b)), (__m256i)(c))
#define GREATER_OR_SECOND(a, b) _mm256_max_ps(a, b)
#define LESS_OR_SECOND(a, b) _mm256_min_ps(a, b)
#define SQRT_F32(a) _mm256_sqrt_ps(a)
#define CHOOSE(mask, a, b) _mm256_blendv_ps((__m256)(b), (__m256)(a), (__m256)(mask))
#define ANY_LANE(mask) _mm256_movemask_ps((__m256)(mask))
#define WIDEN_U8(a) _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)(a)))
#define WIDEN_U16(a) _mm256_cvtepu16_epi32((__m128i)(a))

HLO_BEGIN_TARGET("avx2,fma")
#include "tile/micro/all.h"
HLO_END_TARGET
#endif
