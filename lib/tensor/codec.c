#include "tensor/codec.h"

#include "tensor/float.h"

static uint64_t mask_of(hlo_dtype dtype)
{
    return hlo_dtypes[dtype].bits >= 64 ? UINT64_MAX : (UINT64_C(1) << hlo_dtypes[dtype].bits) - 1;
}

uint64_t hlo_get_bits(hlo_dtype dtype, const void *data, size_t index)
{
    switch (hlo_dtypes[dtype].bytes) {
    case 1:
        return dtype == HLO_PRED ? ((const uint8_t *)data)[index] != 0
                                 : ((const uint8_t *)data)[index] & mask_of(dtype);
    case 2: return ((const uint16_t *)data)[index];
    case 4: {
        uint32_t bits;
        memcpy(&bits, (const char *)data + index * sizeof bits, sizeof bits);
        return bits;
    }
    default: {
        uint64_t bits;
        memcpy(&bits, (const char *)data + index * sizeof bits, sizeof bits);
        return bits;
    }
    }
}

void hlo_set_bits(hlo_dtype dtype, void *data, size_t index, uint64_t bits)
{
    uint32_t word = (uint32_t)bits;

    switch (hlo_dtypes[dtype].bytes) {
    case 1: ((uint8_t *)data)[index] = (uint8_t)(bits & mask_of(dtype)); break;
    case 2: ((uint16_t *)data)[index] = (uint16_t)bits; break;
    case 4: memcpy((char *)data + index * sizeof word, &word, sizeof word); break;
    default: memcpy((char *)data + index * sizeof bits, &bits, sizeof bits); break;
    }
}

static int64_t widen_narrow_int(hlo_dtype dtype, uint8_t stored)
{
    int64_t value = (int64_t)(stored & mask_of(dtype)), top_bit = INT64_C(1) << (hlo_dtypes[dtype].bits - 1);

    return hlo_dtype_is(dtype, HLO_KIND_SIGNED) ? (value ^ top_bit) - top_bit : value;
}

typedef struct {
    float re, im;
} complex_float;

/* `widen` makes the member `class` of a number from the stored `x`; `narrow` makes a stored element from the number
 * `n`. */
#define CODEC(name, stored, class, widen, narrow)                                                              \
    static void load_##name(hlo_dtype dtype, const void *from, ptrdiff_t stride, size_t count, hlo_number *to) \
    {                                                                                                          \
        (void)dtype;                                                                                           \
        for (size_t k = 0; k < count; k++) {                                                                   \
            stored x = ((const stored *)from)[(ptrdiff_t)k * stride];                                          \
            to[k].class = widen;                                                                               \
        }                                                                                                      \
    }                                                                                                          \
    static void store_##name(hlo_dtype dtype, const hlo_number *from, size_t count, void *to)                  \
    {                                                                                                          \
        (void)dtype;                                                                                           \
        for (size_t k = 0; k < count; k++) {                                                                   \
            const hlo_number *n = &from[k];                                                                    \
            ((stored *)to)[k] = narrow;                                                                        \
        }                                                                                                      \
    }                                                                                                          \
    const hlo_codec hlo_codec_##name = {load_##name, store_##name};

CODEC(pred, uint8_t, i, x != 0, n->i != 0)
CODEC(narrow_int, uint8_t, i, widen_narrow_int(dtype, x), (uint8_t)((uint64_t)n->i &mask_of(dtype)))
CODEC(s8, int8_t, i, (int64_t)x, (int8_t)n->i)
CODEC(s16, int16_t, i, x, (int16_t)n->i)
CODEC(s32, int32_t, i, x, (int32_t)n->i)
CODEC(s64, int64_t, i, x, n->i)
CODEC(u8, uint8_t, i, x, (uint8_t)n->i)
CODEC(u16, uint16_t, i, x, (uint16_t)n->i)
CODEC(u32, uint32_t, i, x, (uint32_t)n->i)
CODEC(f32, float, r, (double)x, (float)n->r)
CODEC(f64, double, r, x, n->r)
CODEC(c64, complex_float, c, ((hlo_complex){(double)x.re, (double)x.im}),
      ((complex_float){(float)n->c.re, (float)n->c.im}))
CODEC(c128, hlo_complex, c, x, n->c)

static void load_narrow_float(hlo_dtype dtype, const void *from, ptrdiff_t stride, size_t count, hlo_number *to)
{
    for (size_t k = 0; k < count; k++) {
        const char *element = (const char *)from + (ptrdiff_t)k * stride * hlo_dtypes[dtype].bytes;
        to[k].r = hlo_float_decode(dtype, hlo_get_bits(dtype, element, 0));
    }
}

static void store_narrow_float(hlo_dtype dtype, const hlo_number *from, size_t count, void *to)
{
    for (size_t k = 0; k < count; k++)
        hlo_set_bits(dtype, to, k, hlo_float_encode(dtype, from[k].r));
}

const hlo_codec hlo_codec_narrow_float = {load_narrow_float, store_narrow_float};

const hlo_codec *const hlo_all_codecs[HLO_DTYPE_COUNT] = {
#define HLO_DTYPE(id, hlo, mlir, kind, bits, codec, ...) [HLO_##id] = &hlo_codec_##codec,
#include "tensor/dtypes.def"
#undef HLO_DTYPE
};

hlo_number hlo_get_element(hlo_dtype dtype, const void *data, size_t index)
{
    hlo_number value = {0};

    hlo_all_codecs[dtype]->load(dtype, (const char *)data + index * hlo_dtypes[dtype].bytes, 1, 1, &value);
    return value;
}

void hlo_set_element(hlo_dtype dtype, void *data, size_t index, hlo_number value)
{
    hlo_all_codecs[dtype]->store(dtype, &value, 1, (char *)data + index * hlo_dtypes[dtype].bytes);
}
