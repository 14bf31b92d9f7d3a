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

#include "tile/micro/all.h"
#endif
