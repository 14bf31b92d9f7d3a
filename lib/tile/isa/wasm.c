#include "tile/isa/target.h"

#ifdef __wasm_simd128__
#include <wasm_simd128.h>

#define KERNEL_TABLES hlo_tables_wasm
#define VECTOR_BYTES 16
/* V8 has about 15 vector registers on x86-64, and does all of a step's loads before its arithmetic. Two rows of four
 * vectors just fit: 8 sums, 6 loads and a product. */
#define DOT_VECTORS 4
#define DOT_ROW_PAIRS 1
#define MADD_S16_PAIR(a, b, c) wasm_i32x4_add(wasm_i32x4_dot_i16x8(a, b), c)
#define GREATER_F32(a, b) wasm_f32x4_pmax((v128_t)(b), (v128_t)(a))
#define GREATER_F64(a, b) wasm_f64x2_pmax((v128_t)(b), (v128_t)(a))
#define LESSER_F32(a, b) wasm_f32x4_pmin((v128_t)(b), (v128_t)(a))
#define LESSER_F64(a, b) wasm_f64x2_pmin((v128_t)(b), (v128_t)(a))
#define SQRT_F32(a) wasm_f32x4_sqrt((v128_t)(a))
#define SQRT_F64(a) wasm_f64x2_sqrt((v128_t)(a))
#define ROUND_EVEN_F32(a) wasm_f32x4_nearest((v128_t)(a))
#define ROUND_EVEN_F64(a) wasm_f64x2_nearest((v128_t)(a))
#define ANY_LANE(mask) wasm_v128_any_true(mask)

#include "tile/micro/all.h"
#endif
