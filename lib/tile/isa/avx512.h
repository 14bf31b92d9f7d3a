/* What the three AVX-512 files share. */
#ifndef HLO_TILE_ISA_AVX512_H
#define HLO_TILE_ISA_AVX512_H

#include <immintrin.h>

#define VECTOR_BYTES 64
#define DOT_VECTORS 4

#endif
