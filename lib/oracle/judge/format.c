#include "oracle/judge/format.h"

#include <float.h>

enum { DOUBLE_BITS = DBL_MANT_DIG - 1 };

static double largest_of(hlo_dtype dtype)
{
    uint64_t code = (UINT64_C(1) << (hlo_dtypes[dtype].exponent_bits + hlo_dtypes[dtype].mantissa_bits)) - 1;

    if (hlo_dtypes[dtype].specials == HLO_SPECIALS_IEEE)
        code -= UINT64_C(1) << hlo_dtypes[dtype].mantissa_bits;
    return hlo_float_decode(dtype, isfinite(hlo_float_decode(dtype, code)) ? code : code - 1);
}

hlo_format hlo_format_with_bits(hlo_dtype dtype, int mantissa_bits)
{
    const hlo_dtype_info *info = &hlo_dtypes[hlo_real_dtype(dtype)];
    double smallest_normal = ldexp(1, 1 - info->bias);

    return (hlo_format){.dtype = hlo_real_dtype(dtype),
                        .dropped = DOUBLE_BITS - mantissa_bits,
                        .unit = ldexp(1, -mantissa_bits - 1),
                        .smallest_normal = smallest_normal,
                        .largest = largest_of(hlo_real_dtype(dtype)),
                        .flushed_below = smallest_normal <= FLT_MIN ? smallest_normal : 0};
}

hlo_format hlo_format_of(hlo_dtype dtype)
{
    return hlo_format_with_bits(dtype, hlo_dtypes[dtype].mantissa_bits);
}

hlo_dtype hlo_wide_dtype(hlo_dtype dtype)
{
    if (hlo_dtype_is(dtype, HLO_KIND_FLOAT))
        return HLO_F64;
    return hlo_dtype_is(dtype, HLO_KIND_COMPLEX) ? HLO_C128 : dtype;
}

static uint64_t low_bits(int count)
{
    return (UINT64_C(1) << count) - 1;
}

/* NaNs travel as integers, since a floating-point register may quiet one. */
void hlo_widen_elements(hlo_dtype dtype, const void *from, size_t count, double *to)
{
    hlo_dtype part = hlo_real_dtype(dtype);
    int bits = hlo_dtypes[part].mantissa_bits;

    count *= hlo_parts_of(dtype);
    for (size_t i = 0; i < count; i++) {
        to[i] = hlo_real_at(part, from, (ptrdiff_t)i);
        if (isnan(to[i]) && hlo_dtypes[part].specials == HLO_SPECIALS_IEEE) {
            uint64_t code = hlo_get_bits(part, from, i);
            uint64_t wide = code >> (hlo_dtypes[part].bits - 1) << 63 | hlo_bits_of_double(INFINITY) |
                            (code & low_bits(bits)) << (DOUBLE_BITS - bits);
            memcpy(&to[i], &wide, sizeof wide);
        }
    }
}

void hlo_narrow_elements(hlo_dtype dtype, const double *from, size_t count, void *to)
{
    hlo_dtype part = hlo_real_dtype(dtype);
    int bits = hlo_dtypes[part].mantissa_bits;

    for (size_t i = 0; i < count * hlo_parts_of(dtype); i++) {
        uint64_t code = hlo_float_encode(part, from[i]), wide;
        memcpy(&wide, &from[i], sizeof wide);

        uint64_t payload = wide >> (DOUBLE_BITS - bits) & low_bits(bits);
        if (isnan(from[i]) && hlo_dtypes[part].specials == HLO_SPECIALS_IEEE && payload)
            code = (code & ~low_bits(bits)) | payload;
        hlo_set_bits(part, to, i, code);
    }
}

bool hlo_has_subnormals(hlo_dtype dtype, const void *data, size_t count)
{
    double limit = hlo_dtype_is(dtype, HLO_KIND_INEXACT) ? hlo_format_of(dtype).flushed_below : 0;
    hlo_dtype part = hlo_real_dtype(dtype);
    size_t numbers = count * hlo_parts_of(dtype);

    for (size_t i = 0; limit > 0 && i < numbers; i++) {
        double x = hlo_real_at(part, data, (ptrdiff_t)i);
        if (x != 0 && fabs(x) < limit)
            return true;
    }
    return false;
}
