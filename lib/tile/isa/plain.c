/* Plain C: the compiler turns each vector into whatever the target has, down to scalars. */
#include "tile/isa/target.h"

#if !defined(HLO_IS_CORTEX_M4) && (!defined(__wasm_simd128__) || defined(HLO_RUNTIME_ONLY))
#define MICRO_KERNELS hlo_micro_plain
#define VECTOR_BYTES 16
#if defined(__x86_64__) || defined(__aarch64__)
#define DOT_VECTORS 2
#else
#define DOT_VECTORS 1
#endif

#ifdef __wasm__
/* Without SIMD128 each vector operation is spelled out four times. To keep the download small, only the dot is built
 * for speed. */
#define DOT_ROW_PAIRS
#include "tile/micro/dot.h"
#undef INLINE
#undef UNROLLED
#define INLINE static inline
#define UNROLLED
#pragma clang attribute push(__attribute__((minsize)), apply_to = function)
#include "tile/micro/all.h"
#pragma clang attribute pop
#else
#include "tile/micro/all.h"
#endif
#endif
