/* What the three AVX-512 files share. */
#ifndef HLO_TILE_ISA_AVX512_H
#define HLO_TILE_ISA_AVX512_H

#include <immintrin.h>

#define VECTOR_BYTES 64
#define DOT_VECTORS 4
#define LOAD_FIRST_LANES(from, count) _mm512_maskz_loadu_epi32((__mmask16)((1 << (count)) - 1), from)
#define STORE_FIRST_LANES(to, a, count) _mm512_mask_storeu_epi32(to, (__mmask16)((1 << (count)) - 1), (__m512i)(a))

#endif
