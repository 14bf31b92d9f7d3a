/* Ops that change an element's type, or work on a float's bits. */
#include <math.h>

#include "ref/elementwise.h"
#include "tensor/convert.h"

static void convert_strip(hlo_strip *strip)
{
    hlo_dtype to = hlo_result_shape(strip->op, 0).dtype;
    bool open = false;

    for (size_t k = 0; k < strip->count; k++)
        strip->operands[0][k] = hlo_convert_number(strip->operands[0][k], strip->dtype, to, &open);
    if (open)
        strip->open = "a float that is NaN or outside the integer type's range";
}

hlo_status hlo_ref_convert(hlo_frame *frame, const hlo_node *op)
{
    return hlo_map_strips(frame, op, convert_strip);
}

/* The random operand stands for a fraction of its type's range, and rounds x away from zero if it is below x's. */
static void stochastic_convert_strip(hlo_strip *strip)
{
    int random_bits = hlo_dtypes[hlo_operand_shape(strip->op, 1).dtype].bits;

    for (size_t k = 0; k < strip->count; k++) {
        double x = strip->operands[0][k].r, whole = floor(fabs(x));
        uint64_t threshold = isfinite(x) ? (uint64_t)ldexp(fabs(x) - whole, random_bits) : 0;
        strip->operands[0][k].r = copysign(whole + ((uint64_t)strip->operands[1][k].i < threshold), x);
    }
    convert_strip(strip);
}

hlo_status hlo_ref_stochastic_convert(hlo_frame *frame, const hlo_node *op)
{
    return hlo_map_strips(frame, op, stochastic_convert_strip);
}

/* Where widths differ, the narrow elements are the wide one's pieces, least significant first on every host. */
hlo_status hlo_ref_bitcast_convert(hlo_frame *frame, const hlo_node *op)
{
    hlo_view operand = hlo_operand(frame, op, 0), result = hlo_result(frame, op, 0);
    hlo_dtype from = hlo_real_dtype(operand.shape.dtype), to = hlo_real_dtype(result.shape.dtype);
    size_t from_bits = hlo_dtypes[from].bits, to_bits = hlo_dtypes[to].bits;
    size_t count = (size_t)hlo_shape_bytes(result.shape) / hlo_dtypes[to].bytes;

    for (size_t i = 0; i < count && !hlo_is_cancelled(frame->cancellation); i++) {
        uint64_t bits = 0;
        if (from_bits >= to_bits) {
            size_t pieces = from_bits / to_bits;
            bits = hlo_get_bits(from, operand.data, i / pieces) >> i % pieces * to_bits;
        } else {
            for (size_t pieces = to_bits / from_bits, k = 0; k < pieces; k++)
                bits |= hlo_get_bits(from, operand.data, i * pieces + k) << k * from_bits;
        }
        hlo_set_bits(to, result.data, i, bits);
    }
    return HLO_OK;
}

static double round_mantissa(hlo_dtype dtype, double x, int64_t mantissa_bits)
{
    int64_t dropped = hlo_dtypes[dtype].mantissa_bits - mantissa_bits;

    if (dropped <= 0 || x == 0 || isinf(x))
        return x;

    uint64_t code = hlo_float_encode(dtype, fabs(x)), unit = UINT64_C(1) << dropped;
    /* Adding just under half a unit, and one more if the last kept bit is odd, rounds to nearest with ties to even. */
    uint64_t rounded = (code + unit / 2 - 1 + (code >> dropped & 1)) & ~(unit - 1);
    /* A format with no infinity carries out of its exponent instead. */
    if (rounded >> (hlo_dtypes[dtype].exponent_bits + hlo_dtypes[dtype].mantissa_bits))
        return copysign(HUGE_VAL, x);
    return copysign(hlo_float_decode(dtype, rounded), x);
}

/* The narrower format has infinities, and no subnormals. With no mantissa it has no NaN either. */
static double reduce_precision(const hlo_strip *strip, double x)
{
    int64_t exponent_bits = hlo_attr_int(strip->op, PRECISION_EXPONENT_BITS);
    int64_t mantissa_bits = hlo_attr_int(strip->op, PRECISION_MANTISSA_BITS);

    if (isnan(x))
        return mantissa_bits > 0 ? x : HUGE_VAL;
    x = round_mantissa(strip->dtype, x, mantissa_bits);
    if (exponent_bits >= hlo_dtypes[strip->dtype].exponent_bits)
        return x;

    int bias = (1 << (exponent_bits - 1)) - 1;
    if (fabs(x) >= ldexp(1, bias + 1))
        return copysign(HUGE_VAL, x);
    return fabs(x) < ldexp(1, 1 - bias) ? copysign(0, x) : x;
}

HLO_UNARY(reduce_precision, real, real, reduce_precision(strip, x))

/* Neighbouring magnitudes have neighbouring codes. */
static double next_after(hlo_dtype dtype, double from, double toward)
{
    if (isnan(from) || isnan(toward))
        return from + toward;
    if (from == toward)
        return toward;
    if (from == 0)
        return copysign(hlo_float_decode(dtype, 1), toward);

    uint64_t code = hlo_float_encode(dtype, fabs(from));
    bool goes_outward = (from < toward) != (signbit(from) != 0);
    return copysign(hlo_float_decode(dtype, goes_outward ? code + 1 : code - 1), from);
}

HLO_BINARY(next_after, real, real, next_after(strip->dtype, a, b))
