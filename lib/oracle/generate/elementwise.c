/* Recipes for elementwise ops and conversions. Most keep their operands where the op gives numbers, not NaNs. */
#include "oracle/generate/generator.h"

static hlo_value with_number(hlo_generator *g, hlo_opcode op, hlo_item x, double number)
{
    return hlo_emit_binary(g->builder, op, x.value, hlo_emit_filled(g->builder, x.shape, number));
}

static hlo_value clamped(hlo_generator *g, hlo_item x, double low, double high)
{
    hlo_value least = hlo_emit_real(g->builder, x.shape.dtype, low);
    hlo_value most = hlo_emit_real(g->builder, x.shape.dtype, high);

    return hlo_build(g->builder, HLO_OP_CLAMP, HLO_VALUES(least, x.value, most), NULL, 0);
}

static bool keeps_to_domain(hlo_generator *g, hlo_item x)
{
    return hlo_dtype_is(x.shape.dtype, HLO_KIND_FLOAT) && hlo_gen_chance(g, 80);
}

void hlo_gen_unary(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_gen_offer(g, hlo_emit_unary(g->builder, op, x.value));
}

void hlo_gen_binary(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_value y = hlo_gen_operand(g, x.shape);
    bool is_first = hlo_gen_chance(g, 70);

    hlo_gen_offer(g, hlo_emit_binary(g->builder, op, is_first ? x.value : y, is_first ? y : x.value));
}

void hlo_gen_of_positive(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    if (keeps_to_domain(g, x))
        x.value = hlo_emit_unary(g->builder, HLO_OP_ABS, x.value);
    hlo_gen_unary(g, op, x);
}

void hlo_gen_of_fraction(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    if (keeps_to_domain(g, x))
        x.value = with_number(g, HLO_OP_MULTIPLY, x, 0.5);
    hlo_gen_unary(g, op, x);
}

/* Whole numbers halved are ties. */
void hlo_gen_rounding(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    if (g->numbers == HLO_GEN_WHOLE)
        x.value = with_number(g, HLO_OP_MULTIPLY, x, 0.5);
    hlo_gen_unary(g, op, x);
}

/* Away from their poles and zeros, where no specification says how accurate they are. */
void hlo_gen_special(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    x.value = hlo_emit_unary(g->builder, HLO_OP_ABS, x.value);
    x.value = with_number(g, HLO_OP_ADD, x, 3);
    x.value = clamped(g, x, 3, 50);
    if (hlo_ops[op].operand_count == 1) {
        hlo_gen_unary(g, op, x);
        return;
    }

    hlo_value order = hlo_emit_filled(g->builder, x.shape, (double)hlo_gen_between(g, 2, 4));
    hlo_gen_offer(g, hlo_emit_binary(g->builder, op, order, x.value));
}

/* Compilers rewrite the powers with these constant exponents. */
void hlo_gen_power(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    bool is_float = hlo_dtype_is(x.shape.dtype, HLO_KIND_FLOAT);
    hlo_value exponent;

    if (keeps_to_domain(g, x))
        x.value = hlo_emit_unary(g->builder, HLO_OP_ABS, x.value);
    if (is_float && hlo_gen_chance(g, 40))
        exponent = hlo_emit_filled(g->builder, x.shape, HLO_GEN_ONE_OF(g, -2, -1, 0, 1, 2, 4, 6) / 2.0);
    else
        exponent = hlo_gen_bounded(g, x.shape, -2, is_float ? 3 : 9);
    hlo_gen_offer(g, hlo_emit_binary(g->builder, op, x.value, exponent));
}

void hlo_gen_shift(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    int bits = hlo_dtypes[x.shape.dtype].bits;
    hlo_value count =
        hlo_gen_chance(g, 80) ? hlo_gen_bounded(g, x.shape, 0, bits - 1) : hlo_gen_bounded(g, x.shape, -1, bits + 1);

    hlo_gen_offer(g, hlo_emit_binary(g->builder, op, x.value, count));
}

static hlo_value compared(hlo_generator *g, hlo_item x)
{
    hlo_value y = hlo_gen_operand(g, x.shape);
    int64_t direction = hlo_gen_between(g, HLO_EQ, HLO_LT);

    return hlo_emit_compare(g->builder, (int)direction, x.value, y);
}

void hlo_gen_compare(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    (void)op;
    hlo_gen_offer(g, compared(g, x));
}

void hlo_gen_select(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_value y = hlo_gen_operand(g, x.shape), pred;

    if (hlo_dtype_is(x.shape.dtype, HLO_GEN_REAL) && hlo_gen_chance(g, 50))
        pred = compared(g, x);
    else
        pred =
            hlo_gen_operand(g, hlo_gen_chance(g, 20) ? hlo_gen_scalar(HLO_PRED) : hlo_gen_retyped(x.shape, HLO_PRED));
    hlo_gen_offer(g, hlo_build(g->builder, op, HLO_VALUES(pred, x.value, y), NULL, 0));
}

void hlo_gen_clamp(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_shape bounds = hlo_gen_chance(g, 50) ? hlo_gen_scalar(x.shape.dtype) : x.shape;
    hlo_value least = hlo_gen_operand(g, bounds);
    hlo_value most = hlo_gen_operand(g, bounds);

    hlo_gen_offer(g, hlo_build(g->builder, op, HLO_VALUES(least, x.value, most), NULL, 0));
}

void hlo_gen_complex(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    x.shape.dtype = x.shape.dtype == HLO_F64 ? HLO_F64 : HLO_F32;
    x.value = hlo_gen_fit(g, x.value, x.shape);
    hlo_gen_binary(g, op, x);
}

static void add_retyping(hlo_generator *g, hlo_opcode op, hlo_value x, hlo_shape result)
{
    hlo_type type = hlo_shape_type(g->builder, result);

    hlo_gen_offer(g, hlo_build(g->builder, op, &x, 1, &HLO_RESULTS(type), 1));
}

void hlo_gen_convert(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    int kinds = hlo_dtype_is(x.shape.dtype, HLO_KIND_COMPLEX) ? HLO_KIND_INEXACT : HLO_KIND_ANY | HLO_GEN_NARROW;

    add_retyping(g, op, x.value, hlo_gen_retyped(x.shape, hlo_gen_any_dtype(g, kinds)));
}

static hlo_dtype an_integer_type_of(int bits)
{
    switch (bits) {
    case 16: return HLO_U16;
    case 32: return HLO_S32;
    default: return HLO_S64;
    }
}

/* A computed float's last bits are anyone's, so only a new one's are read. Floats are made of bits that hold no NaN,
 * since moving one may change it. */
void hlo_gen_bitcast_convert(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_dtype to = hlo_gen_any_dtype(g, HLO_GEN_REAL);
    int from_bits = hlo_dtypes[x.shape.dtype].bits, to_bits = hlo_dtypes[to].bits;
    hlo_dims dims, result;

    hlo_dims_of(&dims, x.shape);
    result = dims;
    if (from_bits != to_bits)
        hlo_dims_add(from_bits > to_bits ? &result : &dims,
                     from_bits > to_bits ? from_bits / to_bits : to_bits / from_bits);
    if (from_bits < to_bits || hlo_dtype_is(x.shape.dtype, HLO_KIND_FLOAT) || hlo_dtype_is(to, HLO_KIND_FLOAT)) {
        hlo_gen_offer_one(g, x.value);
        x.value = hlo_gen_bounded(g, hlo_gen_shape(x.shape.dtype, &dims), 1, 120);
    }
    if (hlo_dtype_is(x.shape.dtype, HLO_KIND_FLOAT) && hlo_dtype_is(to, HLO_KIND_FLOAT))
        to = an_integer_type_of(to_bits);
    add_retyping(g, op, x.value, hlo_gen_shape(to, &result));
}

void hlo_gen_reduce_precision(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    int64_t exponent_bits = HLO_GEN_ONE_OF(g, 2, 3, 5, 8, 11);
    int64_t mantissa_bits = HLO_GEN_ONE_OF(g, 1, 2, 3, 7, 10, 23);

    hlo_gen_offer(
        g, hlo_build(g->builder, op, &x.value, 1,
                     HLO_ATTRS(HLO_INTS("exponent_bits", exponent_bits), HLO_INTS("mantissa_bits", mantissa_bits))));
}

void hlo_gen_quantize(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    double scale = 1.0 / HLO_GEN_ONE_OF(g, 2, 16, 64);
    int64_t zero_point = hlo_gen_between(g, -20, 20);
    hlo_quantization quantization = {HLO_S8, -128, 127, -1, 1, &scale, &zero_point};
    hlo_type expressed = hlo_shape_type(g->builder, x.shape);
    hlo_type stored = hlo_quantized_type(g->builder, expressed, &quantization);
    hlo_value quantized = hlo_build(g->builder, op, &x.value, 1, &HLO_RESULTS(stored), 1);

    add_retyping(g, HLO_OP_UNIFORM_DEQUANTIZE, quantized, x.shape);
}
