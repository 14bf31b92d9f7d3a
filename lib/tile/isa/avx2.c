#include "tile/isa/target.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL_TABLES hlo_tables_avx2
#define VECTOR_BYTES 32
#define DOT_VECTORS 2
#define MADD_F32(a, b, c) _mm256_fmadd_ps(a, b, c)
#define MADD_F64(a, b, c) _mm256_fmadd_pd(a, b, c)
#define MADD_S16_PAIR(a, b, c) _mm256_add_epi32(_mm256_madd_epi16((__m256i)(a), (__m256i)(b)), (__m256i)(c))
#define GREATER_F32(a, b) _mm256_max_ps(a, b)
#define GREATER_F64(a, b) _mm256_max_pd(a, b)
#define LESSER_F32(a, b) _mm256_min_ps(a, b)
#define LESSER_F64(a, b) _mm256_min_pd(a, b)
#define SQRT_F32(a) _mm256_sqrt_ps(a)
#define SQRT_F64(a) _mm256_sqrt_pd(a)
#define ROUND_EVEN_F32(a) _mm256_round_ps(a, _MM_FROUND_NINT)
#define ROUND_EVEN_F64(a) _mm256_round_pd(a, _MM_FROUND_NINT)
#define CHOOSE(mask, a, b) _mm256_blendv_ps((__m256)(b), (__m256)(a), (__m256)(mask))
#define LOAD_FIRST_LANES(from, count) _mm256_maskload_epi32(from, (__m256i)(LANE_INDICES < (count)))
#define ANY_LANE(mask) _mm256_movemask_ps((__m256)(mask))
#define WIDEN_U8(a) _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)(a)))
#define WIDEN_S8(a) _mm256_cvtepi8_epi32(_mm_cvtsi64_si128((long long)(a)))
#define WIDEN_U16(a) _mm256_cvtepu16_epi32((__m128i)(a))
#define WIDEN_F16(a) _mm256_cvtph_ps((__m128i)(a))
#define NARROW_TO_8(a) _mm_cvtsi128_si64(low_bytes((__m256i)(a)))
#define NARROW_TO_16(a) packed_halves((__m256i)((a)&0xffff))
#define NARROW_TO_F16(a) _mm256_cvtps_ph(a, _MM_FROUND_NINT)
#define F64_OF_F32(a) _mm256_cvtps_pd(a)
#define F64_OF_S32(a) _mm256_cvtepi32_pd((__m128i)(a))

HLO_BEGIN_TARGET("avx2,fma,f16c")
static inline __m128i packed_halves(__m256i lanes)
{
    return _mm_packus_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
}

static inline __m128i low_bytes(__m256i lanes)
{
    __m256i in_each_half = _mm256_shuffle_epi8(lanes, _mm256_set1_epi32(0x0c080400));

    return _mm_unpacklo_epi32(_mm256_castsi256_si128(in_each_half), _mm256_extracti128_si256(in_each_half, 1));
}

#include "tile/micro/all.h"
HLO_END_TARGET
#endif
