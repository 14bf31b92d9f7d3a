/* Element types, and tensors as the caller holds them. */
#ifndef HLO_TENSOR_H
#define HLO_TENSOR_H

#include <hlo/base.h>

/* Images store these numbers, so they never change. A type narrower than a byte lies in the low bits of one. */
typedef enum {
    HLO_NO_DTYPE = 0,
    HLO_PRED = 1,
    HLO_S1 = 2,
    HLO_S2 = 3,
    HLO_S4 = 4,
    HLO_S8 = 5,
    HLO_S16 = 6,
    HLO_S32 = 7,
    HLO_S64 = 8,
    HLO_U1 = 9,
    HLO_U2 = 10,
    HLO_U4 = 11,
    HLO_U8 = 12,
    HLO_U16 = 13,
    HLO_U32 = 14,
    HLO_U64 = 15,
    HLO_F4E2M1FN = 16,
    HLO_F6E2M3FN = 17,
    HLO_F6E3M2FN = 18,
    HLO_F8E3M4 = 19,
    HLO_F8E4M3 = 20,
    HLO_F8E4M3FN = 21,
    HLO_F8E4M3FNUZ = 22,
    HLO_F8E4M3B11FNUZ = 23,
    HLO_F8E5M2 = 24,
    HLO_F8E5M2FNUZ = 25,
    HLO_F8E8M0FNU = 26,
    HLO_BF16 = 27,
    HLO_F16 = 28,
    HLO_F32 = 29,
    HLO_F64 = 30,
    HLO_C64 = 31,
    HLO_C128 = 32,
    HLO_TOKEN = 33 /* orders side effects, and holds no data */
} hlo_dtype;

/* The size of a dimension that is not known yet. */
#define HLO_DYNAMIC (-1)

/* A view of elements in row-major order and the host's byte order, aligned for their type. It owns nothing. */
typedef struct {
    hlo_dtype dtype;
    int rank;
    const int64_t *dims;
    void *data;
} hlo_tensor;

/* In C, HLO_TENSOR(HLO_F32, data, 2, 3) is a 2 by 3 view that lasts until the end of the block. */
#define HLO_COUNT_OF(type, ...) (sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define HLO_TENSOR(dtype, data, ...) \
    ((hlo_tensor){dtype, (int)HLO_COUNT_OF(int64_t, __VA_ARGS__), (const int64_t[]){__VA_ARGS__}, data})

/* The type's name in HLO text, such as "f32". */
HLO_API const char *hlo_dtype_name(hlo_dtype dtype);

/* The bytes that one element takes. */
HLO_API size_t hlo_dtype_size(hlo_dtype dtype);

/* The number of elements, or HLO_DYNAMIC if a dimension is unknown. */
HLO_API int64_t hlo_tensor_count(const hlo_tensor *tensor);

/* Converts every element of `from` into `to`, which has as many, as the op `convert` does. */
HLO_API hlo_status hlo_tensor_convert(const hlo_tensor *from, const hlo_tensor *to, hlo_diag *diag);

#endif
