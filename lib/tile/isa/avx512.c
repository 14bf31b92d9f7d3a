#include "tile/isa/target.h"

#ifdef __x86_64__
#include "tile/isa/avx512.h"

#define KERNEL_TABLES hlo_tables_avx512
#define MADD_F32(a, b, c) _mm512_fmadd_ps(a, b, c)
#define MADD_F64(a, b, c) _mm512_fmadd_pd(a, b, c)
#define MADD_S16_PAIR(a, b, c) _mm512_add_epi32(_mm512_madd_epi16((__m512i)(a), (__m512i)(b)), (__m512i)(c))
#define GREATER_F32(a, b) _mm512_max_ps(a, b)
#define GREATER_F64(a, b) _mm512_max_pd(a, b)
#define LESSER_F32(a, b) _mm512_min_ps(a, b)
#define LESSER_F64(a, b) _mm512_min_pd(a, b)
#define SQRT_F32(a) _mm512_sqrt_ps(a)
#define SQRT_F64(a) _mm512_sqrt_pd(a)
#define ROUND_EVEN_F32(a) _mm512_roundscale_ps(a, _MM_FROUND_NINT)
#define ROUND_EVEN_F64(a) _mm512_roundscale_pd(a, _MM_FROUND_NINT)
#define PICK_FROM_TWO(a, b, picks) _mm512_permutex2var_epi32((__m512i)(a), (__m512i)(picks), (__m512i)(b))
#define ANY_LANE(mask) _mm512_movepi32_mask((__m512i)(mask))
#define WIDEN_U8(a) _mm512_cvtepu8_epi32((__m128i)(a))
#define WIDEN_S8(a) _mm512_cvtepi8_epi32((__m128i)(a))
#define WIDEN_U16(a) _mm512_cvtepu16_epi32((__m256i)(a))
#define WIDEN_F16(a) _mm512_cvtph_ps((__m256i)(a))
#define NARROW_TO_8(a) _mm512_cvtepi32_epi8((__m512i)(a))
#define NARROW_TO_16(a) _mm512_cvtepi32_epi16((__m512i)(a))
#define NARROW_TO_F16(a) _mm512_cvtps_ph(a, _MM_FROUND_NINT)
#define F64_OF_F32(a) _mm512_cvtps_pd(a)
#define F64_OF_S32(a) _mm512_cvtepi32_pd((__m256i)(a))

HLO_BEGIN_TARGET("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl")
#include "tile/micro/all.h"
HLO_END_TARGET
#endif
