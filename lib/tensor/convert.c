#include "tensor/convert.h"

#include <float.h>
#include <math.h>

#include "base/diag.h"
#include "base/float_mode.h"
#include "tensor/float.h"
#include "tensor/shape.h"

int64_t hlo_int_max(hlo_dtype dtype)
{
    return (int64_t)(UINT64_MAX >> (64 - hlo_dtypes[dtype].bits) >> hlo_dtype_is(dtype, HLO_KIND_SIGNED));
}

int64_t hlo_int_min(hlo_dtype dtype)
{
    return hlo_dtype_is(dtype, HLO_KIND_SIGNED) ? -hlo_int_max(dtype) - 1 : 0;
}

/* A narrower float is rounded from this double, so the double must not round the other way first: bits that it
 * cannot hold are folded into its lowest one (rounding to odd). */
static double integer_to_real(int64_t value, hlo_dtype from, hlo_dtype to)
{
    const uint64_t lowest_kept = UINT64_C(1) << (64 - DBL_MANT_DIG), dropped = lowest_kept - 1;
    bool negative = value < 0 && from != HLO_U64;
    uint64_t magnitude = negative ? 0 - (uint64_t)value : (uint64_t)value;

    if (hlo_real_dtype(to) != HLO_F64 && magnitude >> DBL_MANT_DIG && (magnitude & dropped))
        magnitude = (magnitude & ~dropped) | lowest_kept;
    return negative ? -(double)magnitude : (double)magnitude;
}

static int64_t real_to_integer(double value, hlo_dtype to, bool *open)
{
    bool is_signed = hlo_dtype_is(to, HLO_KIND_SIGNED);
    double past_max =
        hlo_double_of_bits((uint64_t)(HLO_DOUBLE_BIAS + hlo_dtypes[to].bits - is_signed) << HLO_DOUBLE_MANTISSA_BITS);
    double min = is_signed ? -past_max : 0;

    if (value >= min && value < past_max)
        return value < 0 ? -(int64_t)((uint64_t)-value - 1) - 1 : (int64_t)(uint64_t)value;
    if (!(value < min && value > min - 1))
        *open = true;
    if (isnan(value))
        return 0;
    return value < 0 ? hlo_int_min(to) : hlo_int_max(to);
}

hlo_number hlo_convert_number(hlo_number value, hlo_dtype from, hlo_dtype to, bool *open)
{
    hlo_class source = hlo_class_of(from), target = hlo_class_of(to);
    hlo_number result;

    if (source == target)
        return value;

    double real = source == HLO_CLASS_COMPLEX ? value.c.re : value.r;
    if (source == HLO_CLASS_INT)
        real = integer_to_real(value.i, from, to);
    if (to == HLO_PRED)
        result.i = real != 0;
    else if (target == HLO_CLASS_INT)
        result.i = real_to_integer(real, to, open);
    else if (target == HLO_CLASS_REAL)
        result.r = real;
    else
        result.c = (hlo_complex){real, 0};
    return result;
}

hlo_status hlo_tensor_convert(const hlo_tensor *from, const hlo_tensor *to, hlo_diag *diag)
{
    if (!from || !to || !hlo_dtype_is(from->dtype, HLO_KIND_ANY) || !hlo_dtype_is(to->dtype, HLO_KIND_ANY))
        return hlo_fail(diag, HLO_INVALID, "a conversion needs two tensors with element types");

    int64_t count = hlo_tensor_count(from);
    if (count < 0 || count != hlo_tensor_count(to))
        return hlo_fail(diag, HLO_INVALID, "cannot convert %s to %s: the element counts differ",
                        hlo_tensor_text(from).text, hlo_tensor_text(to).text);
    if (count > 0 && (!from->data || !to->data))
        return hlo_fail(diag, HLO_INVALID, "a tensor to convert has no data");

    hlo_float_mode callers_mode = hlo_enter_ieee_mode();
    bool open;
    for (size_t i = 0; i < (size_t)count; i++) {
        hlo_number value = hlo_get_element(from->dtype, from->data, i);
        hlo_set_element(to->dtype, to->data, i, hlo_convert_number(value, from->dtype, to->dtype, &open));
    }
    hlo_restore_float_mode(callers_mode);
    return HLO_OK;
}
