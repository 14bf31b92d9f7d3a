/* Facts about element types. */
#ifndef HLO_TENSOR_DTYPE_H
#define HLO_TENSOR_DTYPE_H

#include <stdbool.h>

#include <hlo/tensor.h>

/* Stands in a shape's dtype, but is no element type and never reaches a program. */
#define HLO_TUPLE ((hlo_dtype)63)
#define HLO_DTYPE_COUNT (HLO_TOKEN + 1)

/* Bits, so that a set of kinds is their sum. Tokens and tuples have none. */
enum {
    HLO_KIND_PRED = 1,
    HLO_KIND_SIGNED = 2,
    HLO_KIND_UNSIGNED = 4,
    HLO_KIND_FLOAT = 8,
    HLO_KIND_COMPLEX = 16,
    HLO_KIND_INTEGER = HLO_KIND_SIGNED | HLO_KIND_UNSIGNED,
    HLO_KIND_INEXACT = HLO_KIND_FLOAT | HLO_KIND_COMPLEX,
    HLO_KIND_ANY = HLO_KIND_PRED | HLO_KIND_INTEGER | HLO_KIND_INEXACT
};

/* What the reference computes an element as: a 64-bit integer, a double, or a pair of doubles. */
typedef enum { HLO_CLASS_INT, HLO_CLASS_REAL, HLO_CLASS_COMPLEX, HLO_CLASS_COUNT } hlo_class;

typedef enum {
    HLO_SPECIALS_FINITE,         /* no NaN and no infinity */
    HLO_SPECIALS_IEEE,           /* the top exponent holds infinities and NaNs */
    HLO_SPECIALS_NAN_ALL_ONES,   /* no infinity; the top code of each sign is NaN */
    HLO_SPECIALS_NAN_MINUS_ZERO, /* no infinity and no -0, whose code is NaN */
    HLO_SPECIALS_POWERS_OF_TWO   /* no sign and no zero; the top code is NaN */
} hlo_specials;

typedef struct {
    uint8_t kind, bits, bytes;
    uint8_t exponent_bits, mantissa_bits, specials; /* of a float, or of each part of a complex */
    uint16_t bias;
} hlo_dtype_info;

extern const hlo_dtype_info hlo_dtypes[HLO_DTYPE_COUNT];

static inline bool hlo_dtype_is(hlo_dtype dtype, int kinds)
{
    return (unsigned)dtype < HLO_DTYPE_COUNT && (hlo_dtypes[dtype].kind & kinds);
}

static inline hlo_class hlo_class_of(hlo_dtype dtype)
{
    if (hlo_dtype_is(dtype, HLO_KIND_FLOAT))
        return HLO_CLASS_REAL;
    return hlo_dtype_is(dtype, HLO_KIND_COMPLEX) ? HLO_CLASS_COMPLEX : HLO_CLASS_INT;
}

/* The type of a complex type's parts; any other type itself. */
static inline hlo_dtype hlo_real_dtype(hlo_dtype dtype)
{
    if (dtype == HLO_C64)
        return HLO_F32;
    return dtype == HLO_C128 ? HLO_F64 : dtype;
}

/* The type's name in MLIR, such as "ui8" or "complex<f32>". */
const char *hlo_dtype_mlir_name(hlo_dtype dtype);

/* The type with that name in HLO text or in MLIR, or HLO_NO_DTYPE. */
hlo_dtype hlo_dtype_named(const char *name, size_t length);
hlo_dtype hlo_dtype_mlir_named(const char *name, size_t length);

#endif
