/* Shape rules of elementwise ops and conversions. */
#include "op/rule.h"

/* Yields the shape that the operands share. Those in the set `may_be_scalar` stand for their broadcast. */
static hlo_status yield_common_shape(hlo_rule *rule, const hlo_node *op, hlo_dtype dtype, int main,
                                     unsigned may_be_scalar)
{
    hlo_dims dims;

    hlo_dims_of(&dims, hlo_operand_shape(op, main));
    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_shape shape = hlo_operand_shape(op, i);
        if (i == main || (shape.rank == 0 && may_be_scalar >> i & 1))
            continue;
        HLO_TRY(hlo_check_same_shape(rule, i < main ? i : main, i < main ? main : i));
        for (int d = 0; d < shape.rank; d++)
            dims.at[d] = hlo_max(dims.at[d], shape.dims[d]);
    }
    return hlo_yield_dims(rule, dtype, &dims);
}

static hlo_dtype first_dtype(const hlo_node *op)
{
    return hlo_operand_shape(op, 0).dtype;
}

static hlo_status alike(hlo_rule *rule, const hlo_node *op, int kinds, hlo_dtype result)
{
    for (int i = 1; i < hlo_operand_count(op); i++)
        HLO_TRY(hlo_check_same_dtype(rule, 0, i));
    HLO_TRY(hlo_check_kind(rule, 0, kinds));
    return yield_common_shape(rule, op, result, 0, 0);
}

#define RULE(name, kinds, result)                                   \
    hlo_status hlo_infer_##name(hlo_rule *rule, const hlo_node *op) \
    {                                                               \
        return alike(rule, op, kinds, result);                      \
    }

RULE(any_elements, HLO_KIND_ANY, first_dtype(op))
RULE(numbers, HLO_KIND_INTEGER | HLO_KIND_INEXACT, first_dtype(op))
RULE(real_numbers, HLO_KIND_INTEGER | HLO_KIND_FLOAT, first_dtype(op))
RULE(bits, HLO_KIND_PRED | HLO_KIND_INTEGER, first_dtype(op))
RULE(integers, HLO_KIND_INTEGER, first_dtype(op))
RULE(floats, HLO_KIND_FLOAT, first_dtype(op))
RULE(inexact, HLO_KIND_INEXACT, first_dtype(op))
RULE(abs, HLO_KIND_INTEGER | HLO_KIND_INEXACT, hlo_real_dtype(first_dtype(op)))
RULE(part, HLO_KIND_INEXACT, hlo_real_dtype(first_dtype(op)))
RULE(classify, HLO_KIND_FLOAT, HLO_PRED)

hlo_status hlo_infer_complex(hlo_rule *rule, const hlo_node *op)
{
    hlo_dtype part = first_dtype(op);

    HLO_REQUIRE(rule, part == HLO_F32 || part == HLO_F64, "the parts must be f32 or f64, not %s", hlo_dtype_name(part));
    return alike(rule, op, HLO_KIND_FLOAT, part == HLO_F32 ? HLO_C64 : HLO_C128);
}

hlo_status hlo_infer_compare(hlo_rule *rule, const hlo_node *op)
{
    static const int kinds[] = {[HLO_COMPARE_NOTYPE] = HLO_KIND_ANY,
                                [HLO_COMPARE_FLOAT] = HLO_KIND_INEXACT,
                                [HLO_COMPARE_TOTALORDER] = HLO_KIND_ANY,
                                [HLO_COMPARE_SIGNED] = HLO_KIND_SIGNED | HLO_KIND_PRED,
                                [HLO_COMPARE_UNSIGNED] = HLO_KIND_UNSIGNED | HLO_KIND_PRED};
    int64_t type = hlo_attr_int(op, COMPARE_TYPE);
    size_t length = 0;
    const char *word = hlo_word_at(&hlo_ops[HLO_OP_COMPARE].attrs[COMPARE_TYPE], type, &length);

    HLO_REQUIRE(rule, hlo_dtype_is(first_dtype(op), kinds[type]), "compare_type %.*s does not suit %s", (int)length,
                word, hlo_dtype_name(first_dtype(op))); /* (C3) */
    return alike(rule, op, HLO_KIND_ANY, HLO_PRED);
}

hlo_status hlo_infer_select(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_check_kind(rule, 0, HLO_KIND_PRED));
    HLO_TRY(hlo_check_same_dtype(rule, 1, 2));
    return yield_common_shape(rule, op, hlo_operand_shape(op, 1).dtype, 1, 1U << 0);
}

hlo_status hlo_infer_clamp(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_check_same_dtype(rule, 0, 1));
    HLO_TRY(hlo_check_same_dtype(rule, 1, 2));
    return yield_common_shape(rule, op, first_dtype(op), 1, 1U << 0 | 1U << 2);
}

hlo_status hlo_infer_reduce_precision(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_check_at_least(rule, PRECISION_EXPONENT_BITS, 1));
    HLO_TRY(hlo_check_at_least(rule, PRECISION_MANTISSA_BITS, 0));
    return hlo_infer_floats(rule, op);
}

hlo_status hlo_infer_convert(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape result;

    HLO_TRY(hlo_declared_shape(rule, 0, &result));
    return yield_common_shape(rule, op, result.dtype, 0, 0);
}

hlo_status hlo_infer_uniform_quantize(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_check_kind(rule, 0, HLO_KIND_FLOAT));
    HLO_TRY(hlo_infer_convert(rule, op));
    HLO_REQUIRE(rule, hlo_type_quantization(op->graph, hlo_declared_type(rule, 0)).count,
                "the result must be quantized");
    return HLO_OK;
}

hlo_status hlo_infer_uniform_dequantize(hlo_rule *rule, const hlo_node *op)
{
    HLO_REQUIRE(rule, hlo_type_quantization(op->graph, hlo_operand_type(op, 0)).count, "the operand must be quantized");
    return hlo_infer_floats(rule, op);
}

hlo_status hlo_infer_stochastic_convert(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape result;

    HLO_TRY(hlo_check_kind(rule, 0, HLO_KIND_FLOAT));
    HLO_TRY(hlo_check_kind(rule, 1, HLO_KIND_UNSIGNED));
    HLO_TRY(hlo_declared_shape(rule, 0, &result));
    HLO_REQUIRE(rule, hlo_dtype_is(result.dtype, HLO_KIND_INTEGER), "the result must be an integer, not %s",
                hlo_dtype_name(result.dtype));
    return yield_common_shape(rule, op, result.dtype, 0, 0);
}

hlo_status hlo_infer_bitcast_convert(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape in = hlo_type_storage(op->graph, hlo_operand_type(op, 0)), result;
    hlo_dims dims;

    HLO_TRY(hlo_declared_shape(rule, 0, &result));

    hlo_dtype stored = hlo_type_storage(op->graph, hlo_declared_type(rule, 0)).dtype;
    int from = hlo_dtypes[in.dtype].bits, to = hlo_dtypes[stored].bits;
    HLO_REQUIRE(rule,
                hlo_dtype_is(in.dtype, HLO_KIND_COMPLEX) == hlo_dtype_is(stored, HLO_KIND_COMPLEX) &&
                    (from % to == 0 || to % from == 0),
                "the bits of %s cannot be read as %s", hlo_dtype_name(in.dtype), hlo_dtype_name(stored)); /* (C2) */
    hlo_dims_of(&dims, in);
    if (from > to) { /* (C1) */
        hlo_dims_add(&dims, from / to);
    } else if (from < to) {
        HLO_REQUIRE(rule, in.rank > 0 && hlo_dims_agree(in.dims[in.rank - 1], to / from),
                    "one %s is made of a last dimension of %d, which %s lacks", hlo_dtype_name(stored), to / from,
                    hlo_shape_text(in).text);
        dims.rank--;
    }
    return hlo_yield_dims(rule, result.dtype, &dims);
}
