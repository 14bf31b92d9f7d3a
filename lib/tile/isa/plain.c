/* Plain C: the compiler turns each vector into whatever the target has, down to scalars. */
#include "tile/isa/target.h"

#if !defined(HLO_IS_CORTEX_M4) && (!defined(__wasm_simd128__) || defined(HLO_RUNTIME_ONLY))
#define KERNEL_TABLES hlo_tables_plain
#define VECTOR_BYTES 16
#define SAVES_CODE 1
#if defined(__x86_64__) || defined(__aarch64__)
#define DOT_VECTORS 2
#else
#define DOT_VECTORS 1
#endif

#if defined(__wasm__) && !defined(HLO_RUNTIME_ONLY)
/* Without SIMD128 each vector operation is spelled out four times. To keep the download small, all that is written
 * with vectors is built for size. */
#define DOT_ROW_PAIRS 1
#include "tile/micro/vector.h"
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
