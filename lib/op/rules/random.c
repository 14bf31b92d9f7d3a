/* Shape rules of the random number generators. */
#include "op/rule.h"

/* StableHLO gives the shape as a third operand, and XLA only declares it. */
hlo_status hlo_infer_rng(hlo_rule *rule, const hlo_node *op)
{
    bool is_normal = hlo_attr_int(op, RNG_DISTRIBUTION) == HLO_NORMAL;
    hlo_shape result;

    HLO_REQUIRE(rule, hlo_operand_count(op) == 2 || hlo_operand_count(op) == 3, "it takes 2 or 3 operands, not %d",
                hlo_operand_count(op));
    for (int i = 0; i < 2; i++) {
        HLO_TRY(hlo_check_kind(rule, i, is_normal ? HLO_KIND_FLOAT : HLO_KIND_ANY & ~HLO_KIND_COMPLEX)); /* (C2) */
        HLO_TRY(hlo_check_scalar(rule, i));
    }
    HLO_TRY(hlo_check_same_dtype(rule, 0, 1)); /* (C1) */
    HLO_TRY(hlo_declared_shape(rule, 0, &result));
    if (hlo_operand_count(op) == 3)
        HLO_TRY(hlo_check_index_vector(rule, 2, result.rank)); /* (C3) */
    return hlo_yield_like(rule, hlo_operand_shape(op, 0).dtype, result);
}

hlo_status hlo_infer_rng_bit_generator(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape state = hlo_operand_shape(op, 0), output;
    int64_t bytes = state.count == HLO_DYNAMIC ? 16 : hlo_shape_bytes(state);

    HLO_REQUIRE(rule,
                (state.dtype == HLO_U64 || state.dtype == HLO_U32) && state.rank == 1 && (bytes == 16 || bytes == 24),
                "the state must be u64[2] or u64[3], not %s", hlo_shape_text(state).text); /* (C2) */
    HLO_TRY(hlo_yield_like(rule, state.dtype, state));                                     /* (C1) */
    HLO_TRY(hlo_declared_shape(rule, 1, &output));
    HLO_REQUIRE(rule, hlo_dtype_is(output.dtype, HLO_KIND_INTEGER | HLO_KIND_FLOAT),
                "the output must hold integers or floats, not %s", hlo_dtype_name(output.dtype));
    return hlo_yield_like(rule, output.dtype, output);
}

hlo_status hlo_infer_rng_state(hlo_rule *rule, const hlo_node *op)
{
    (void)op;
    HLO_TRY(hlo_check_at_least(rule, RNG_DELTA, 0));
    return hlo_yield(rule, HLO_U64, 1, (const int64_t[]){2});
}
