/* Rounding doubles to a narrower format, and carrying that format's elements in doubles. */
#ifndef HLO_ORACLE_JUDGE_FORMAT_H
#define HLO_ORACLE_JUDGE_FORMAT_H

#include <float.h>
#include <math.h>

#include "tensor/codec.h"
#include "tensor/float.h"

/* A float type, perhaps with fewer bits of mantissa, as TF32 is f32 with 10. */
typedef struct {
    hlo_dtype dtype;
    int dropped; /* how many bits of a double's mantissa it lacks */
    double unit; /* the largest relative error of a rounding */
    double smallest_normal, largest;
    double flushed_below; /* by hardware that has no subnormals; 0 for a type that it computes as a wider one */
} hlo_format;

/* Of a complex type, that of its parts. */
hlo_format hlo_format_of(hlo_dtype dtype);
hlo_format hlo_format_with_bits(hlo_dtype dtype, int mantissa_bits);

/* For a format that is narrower than a double, and a number in its normal range. Ties go to the even neighbour. */
static inline double hlo_round_normal(const hlo_format *format, double x)
{
    uint64_t bits = hlo_bits_of_double(x), step = UINT64_C(1) << format->dropped;

    return hlo_double_of_bits((bits + step / 2 - 1 + (bits >> format->dropped & 1)) & ~(step - 1));
}

static inline double hlo_round_to(const hlo_format *format, double x)
{
    if (format->dropped == 0)
        return x;
    if (fabs(x) >= format->smallest_normal && fabs(x) <= format->largest)
        return hlo_round_normal(format, x);
    if (hlo_bits_of_double(x) == 0 && format->dtype != HLO_F8E8M0FNU)
        return x;
    return hlo_float_decode(format->dtype, hlo_float_encode(format->dtype, x));
}

static inline double hlo_truncate_to(const hlo_format *format, double x)
{
    return isfinite(x) ? hlo_double_of_bits(hlo_bits_of_double(x) >> format->dropped << format->dropped) : x;
}

static inline double hlo_flush(const hlo_format *format, double x)
{
    return fabs(x) < format->flushed_below ? copysign(0, x) : x;
}

/* Whether a double has so few digits that its product with another such is exact. */
static inline bool hlo_is_short(double x)
{
    enum { LOWER_HALF = (DBL_MANT_DIG + 1) / 2 };

    return (hlo_bits_of_double(x) & ((UINT64_C(1) << LOWER_HALF) - 1)) == 0;
}

/* f64 or c128 for an inexact type; any other itself. */
hlo_dtype hlo_wide_dtype(hlo_dtype dtype);

/* How many floats an element holds. */
static inline size_t hlo_parts_of(hlo_dtype dtype)
{
    return hlo_dtype_is(dtype, HLO_KIND_COMPLEX) ? 2 : 1;
}

/* Element `index` of the real type `dtype`, quickly for the common ones. A NaN may lose its payload. */
static inline double hlo_real_at(hlo_dtype dtype, const void *data, ptrdiff_t index)
{
    if (dtype == HLO_F64)
        return ((const double *)data)[index];
    if (dtype == HLO_F32)
        return ((const float *)data)[index];
    if (dtype == HLO_BF16) {
        uint32_t upper_half = (uint32_t)((const uint16_t *)data)[index] << 16;
        float x;
        memcpy(&x, &upper_half, sizeof x);
        return x;
    }

    hlo_number x = hlo_get_element(dtype, data, (size_t)index);
    if (hlo_dtype_is(dtype, HLO_KIND_FLOAT))
        return x.r;
    return dtype == HLO_U64 ? (double)(uint64_t)x.i : (double)x.i;
}

/* Unlike fmax and fmin these are inlined. They give `a` if either is NaN. */
static inline double hlo_larger(double a, double b)
{
    return b > a ? b : a;
}

static inline double hlo_smaller(double a, double b)
{
    return b < a ? b : a;
}

/* Both convert `count` elements of the inexact type `dtype`. A NaN keeps its payload, so that no bit is lost on the way
 * there and back. */
void hlo_widen_elements(hlo_dtype dtype, const void *from, size_t count, double *to);
void hlo_narrow_elements(hlo_dtype dtype, const double *from, size_t count, void *to);

/* Whether any of `count` elements, of any type, is one that hardware may flush. */
bool hlo_has_subnormals(hlo_dtype dtype, const void *data, size_t count);

#endif
