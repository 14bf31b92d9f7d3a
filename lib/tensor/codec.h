/* Moves elements between their stored form and their compute class: int64_t, double or hlo_complex.
 * Kernels reach codecs through a table, so firmware links only those of its own types. */
#ifndef HLO_TENSOR_CODEC_H
#define HLO_TENSOR_CODEC_H

#include "math/complex.h"
#include "tensor/dtype.h"

/* One element in its compute class. A u64 keeps its bits in `i`. */
typedef union {
    int64_t i;
    double r;
    hlo_complex c;
} hlo_number;

typedef struct hlo_codec {
    /* Widens `count` elements that lie `stride` elements apart. */
    void (*load)(hlo_dtype dtype, const void *from, ptrdiff_t stride, size_t count, hlo_number *to);
    /* Rounds or wraps `count` numbers into adjacent elements. Any integer but 0 is a true pred. */
    void (*store)(hlo_dtype dtype, const hlo_number *from, size_t count, void *to);
} hlo_codec;

#define HLO_DTYPE(id, hlo, mlir, kind, bits, codec, ...) extern const hlo_codec hlo_codec_##codec;
#include "tensor/dtypes.def"
#undef HLO_DTYPE

/* Every type's codec. The runtime uses its program's table instead. */
extern const hlo_codec *const hlo_all_codecs[HLO_DTYPE_COUNT];

/* For code outside the runtime: element `index` of `data`. */
hlo_number hlo_get_element(hlo_dtype dtype, const void *data, size_t index);
void hlo_set_element(hlo_dtype dtype, void *data, size_t index, hlo_number value);

/* The raw bits of an element of at most 8 bytes, with zeros above them. */
uint64_t hlo_get_bits(hlo_dtype dtype, const void *data, size_t index);
void hlo_set_bits(hlo_dtype dtype, void *data, size_t index, uint64_t bits);

#endif
