/* Ops on the bits of elements, written with shifts and masks. */
#include <math.h>

#include "plan/tile/expand/expand.h"

/* HLO_NO_DTYPE if there is none. */
static hlo_dtype unsigned_of(int bits)
{
    switch (bits) {
    case 4: return HLO_U4;
    case 8: return HLO_U8;
    case 16: return HLO_U16;
    case 32: return HLO_U32;
    case 64: return HLO_U64;
    default: return HLO_NO_DTYPE;
    }
}

/* Adding just under half a unit, and one more if the last kept bit is odd, rounds to nearest with ties to even. */
static hlo_value with_shorter_mantissa(hlo_builder *builder, hlo_value bits, int64_t dropped)
{
    int64_t unit = INT64_C(1) << dropped;
    hlo_value is_odd = hlo_emit_with_int(builder, HLO_OP_AND,
                                         hlo_emit_with_int(builder, HLO_OP_SHIFT_RIGHT_LOGICAL, bits, dropped), 1);
    hlo_value raised =
        hlo_emit_binary(builder, HLO_OP_ADD, hlo_emit_with_int(builder, HLO_OP_ADD, bits, unit / 2 - 1), is_odd);

    return hlo_emit_with_int(builder, HLO_OP_AND, raised, -unit);
}

/* What is too large becomes an infinity, and what is too small a zero. Each keeps its sign. */
static hlo_value with_shorter_exponent(hlo_builder *builder, hlo_value bits, hlo_dtype dtype, int64_t exponent_bits)
{
    int mantissa_bits = hlo_dtypes[dtype].mantissa_bits, own_bits = hlo_dtypes[dtype].exponent_bits;
    int64_t all_ones = (INT64_C(1) << own_bits) - 1, own_bias = all_ones / 2,
            bias = (INT64_C(1) << (exponent_bits - 1)) - 1;
    hlo_value exponent = hlo_emit_with_int(
        builder, HLO_OP_AND, hlo_emit_with_int(builder, HLO_OP_SHIFT_RIGHT_LOGICAL, bits, mantissa_bits), all_ones);
    hlo_value zero = hlo_emit_with_int(builder, HLO_OP_AND, bits, (int64_t)(UINT64_C(1) << (own_bits + mantissa_bits)));
    hlo_value infinity = hlo_emit_with_int(builder, HLO_OP_OR, zero, all_ones << mantissa_bits);

    bits = hlo_emit_select(builder, hlo_emit_compare_number(builder, HLO_GT, exponent, (double)(own_bias + bias)),
                           infinity, bits);
    return hlo_emit_select(builder, hlo_emit_compare_number(builder, HLO_LE, exponent, (double)(own_bias - bias)), zero,
                           bits);
}

bool hlo_expand_reduce_precision(hlo_copier *copier, const hlo_node *op)
{
    hlo_builder *builder = copier->to;
    hlo_shape shape = hlo_result_shape(op, 0);
    int64_t exponent_bits = hlo_attr_int(op, PRECISION_EXPONENT_BITS),
            mantissa_bits = hlo_attr_int(op, PRECISION_MANTISSA_BITS);
    int64_t dropped = hlo_dtypes[shape.dtype].mantissa_bits - mantissa_bits;
    bool shortens_exponent = exponent_bits < hlo_dtypes[shape.dtype].exponent_bits;
    hlo_value x = hlo_mapped(copier, op, 0);

    /* The narrower floats each have their own kinds of infinity and NaN. */
    if (hlo_dtypes[shape.dtype].bits < 16)
        return false;
    if (dropped <= 0 && !shortens_exponent)
        return hlo_map_results(copier, op, x);

    hlo_value bits = hlo_emit_reinterpreted(builder, x, unsigned_of(hlo_dtypes[shape.dtype].bits));
    if (dropped > 0)
        bits = with_shorter_mantissa(builder, bits, dropped);
    if (shortens_exponent)
        bits = with_shorter_exponent(builder, bits, shape.dtype, exponent_bits);

    hlo_value is_nan = hlo_emit_compare(builder, HLO_NE, x, x);
    hlo_value for_nan = mantissa_bits > 0 ? x : hlo_emit_filled(builder, shape, INFINITY);
    return hlo_map_results(
        copier, op, hlo_emit_select(builder, is_nan, for_nan, hlo_emit_reinterpreted(builder, bits, shape.dtype)));
}

enum { MOST_PIECES = 16 };

/* The lowest bits come first. */
static hlo_value in_pieces(hlo_builder *builder, hlo_value words, hlo_dtype piece, int count)
{
    hlo_value pieces[MOST_PIECES];

    words = hlo_emit_reshaped(builder, words, HLO_LIST(hlo_shape_of_value(builder, words).count, 1));
    for (int i = 0; i < count; i++)
        pieces[i] = hlo_emit_convert(
            builder, hlo_emit_with_int(builder, HLO_OP_SHIFT_RIGHT_LOGICAL, words, i * hlo_dtypes[piece].bits), piece);
    return hlo_emit_concatenate(builder, pieces, (size_t)count, 1);
}

static hlo_value joined(hlo_builder *builder, hlo_value pieces, hlo_dtype word, int count)
{
    hlo_shape shape = hlo_shape_of_value(builder, pieces);
    hlo_value words = 0;

    pieces = hlo_emit_reshaped(builder, pieces, HLO_LIST(shape.count / count, count));
    for (int i = 0; i < count; i++) {
        hlo_value piece = hlo_emit_convert(builder, hlo_emit_slice(builder, pieces, 1, i, i + 1), word);
        words = i == 0 ? piece
                       : hlo_emit_binary(
                             builder, HLO_OP_OR, words,
                             hlo_emit_with_int(builder, HLO_OP_SHIFT_LEFT, piece, i * hlo_dtypes[shape.dtype].bits));
    }
    return words;
}

/* Between integers, converting keeps the bits too, and has steps for those of half a byte. */
static hlo_value as_type(hlo_builder *builder, hlo_value x, hlo_dtype dtype)
{
    bool are_integers =
        hlo_dtype_is(dtype, HLO_KIND_INTEGER) && hlo_dtype_is(hlo_dtype_of(builder, x), HLO_KIND_INTEGER);

    return are_integers ? hlo_emit_convert(builder, x, dtype) : hlo_emit_reinterpreted(builder, x, dtype);
}

bool hlo_expand_bitcast_convert(hlo_copier *copier, const hlo_node *op)
{
    hlo_builder *builder = copier->to;
    hlo_shape result = hlo_result_shape(op, 0);
    hlo_dtype from = hlo_operand_shape(op, 0).dtype;
    int from_bits = hlo_dtypes[from].bits, to_bits = hlo_dtypes[result.dtype].bits;
    int real_kinds = HLO_KIND_INTEGER | HLO_KIND_FLOAT;

    if (from_bits == to_bits || !hlo_dtype_is(from, real_kinds) || !hlo_dtype_is(result.dtype, real_kinds) ||
        unsigned_of(from_bits) == HLO_NO_DTYPE || unsigned_of(to_bits) == HLO_NO_DTYPE)
        return false;

    hlo_value bits = as_type(builder, hlo_mapped(copier, op, 0), unsigned_of(from_bits));
    if (from_bits > to_bits)
        bits = in_pieces(builder, bits, unsigned_of(to_bits), from_bits / to_bits);
    else
        bits = joined(builder, bits, unsigned_of(to_bits), to_bits / from_bits);
    return hlo_map_results(copier, op,
                           hlo_emit_reshape(builder, as_type(builder, bits, result.dtype), result.rank, result.dims));
}

bool hlo_expand_mulhi(hlo_copier *copier, const hlo_node *op)
{
    hlo_builder *builder = copier->to;
    hlo_dtype dtype = hlo_result_shape(op, 0).dtype;
    int bits = hlo_dtypes[dtype].bits;
    hlo_dtype wide = bits == 32 ? HLO_S64 : HLO_S32;

    if (bits > 32)
        return false;

    hlo_value a = hlo_emit_convert(builder, hlo_mapped(copier, op, 0), wide),
              b = hlo_emit_convert(builder, hlo_mapped(copier, op, 1), wide);
    hlo_value upper =
        hlo_emit_with_int(builder, HLO_OP_SHIFT_RIGHT_LOGICAL, hlo_emit_binary(builder, HLO_OP_MULTIPLY, a, b), bits);
    return hlo_map_results(copier, op, hlo_emit_convert(builder, upper, dtype));
}
