/* Lowers the custom calls that stand for ordinary ops, and holds what all lowerings of custom calls share. */
#include "plan/lower/lower.h"

static bool read_int(const char *text, int64_t *value)
{
    bool is_negative = *text == '-';
    size_t digits = strspn(text += is_negative, "0123456789");

    *value = strncmp(text, "true", 4) == 0;
    for (size_t i = 0; i < digits; i++)
        *value = hlo_saturating_add(hlo_saturating_mul(*value, 10), text[i] - '0');
    *value = is_negative ? -*value : *value;
    return digits > 0 || *value || strncmp(text, "false", 5) == 0;
}

bool hlo_config_int(const hlo_node *call, const char *key, int64_t *value)
{
    const char *config = hlo_attr_text(call, CALL_CONFIG);

    for (const char *at = strstr(config, key); at; at = strstr(at + 1, key)) {
        const char *after = at + strlen(key) + strspn(at + strlen(key), " ");
        if (at > config && strchr("{, ", at[-1]) && *after == '=')
            return read_int(after + 1 + strspn(after + 1, " "), value);
    }
    return false;
}

bool hlo_answer_call(hlo_copier *copier, const hlo_node *call, const hlo_value *results, int count)
{
    const char *target = hlo_attr_text(call, CALL_TARGET);

    if (count != hlo_result_count(call))
        return hlo_refuse(copier, HLO_INVALID, "%s has %d results, not %d", target, count, hlo_result_count(call));
    for (int i = 0; i < count; i++) {
        if (hlo_type_of(copier->to, results[i]) != hlo_copy_type(copier, hlo_result_type(call, i)))
            return hlo_refuse(copier, HLO_INVALID, "result %d of %s is declared as %s, but the operands give %s", i,
                              target, hlo_type_text(call->graph, hlo_result_type(call, i)).text,
                              hlo_shape_text(hlo_shape_of_value(copier->to, results[i])).text);
        copier->values[hlo_result_value(call, i)] = results[i];
    }
    return true;
}

/* StableHLO has no such op, so it travels as a call of "mhlo.erf" or the like. */
bool hlo_lower_elementwise_call(hlo_copier *copier, const hlo_node *call)
{
    const char *name = strchr(hlo_attr_text(call, CALL_TARGET), '.') + 1;
    hlo_opcode op = hlo_op_named(name, strlen(name));

    if (!op || hlo_ops[op].role != HLO_ROLE_ELEMENTWISE || hlo_ops[op].attr_count > 0)
        return false;

    hlo_value result = hlo_build(copier->to, op, hlo_mapped_values(copier, call->instr->operands),
                                 call->instr->operands.count, NULL, 0);
    return hlo_answer_call(copier, call, &result, 1);
}

/* Whether operand 0 and result 0 are tensors of one rank that have this dimension; if not, the call is refused. */
static bool check_ranked_along(hlo_copier *copier, const hlo_node *call, int64_t dimension)
{
    if (hlo_operand_count(call) > 0 && hlo_result_count(call) > 0 && dimension >= 0 &&
        dimension < hlo_operand_shape(call, 0).rank &&
        hlo_operand_shape(call, 0).rank == hlo_result_shape(call, 0).rank)
        return true;
    return !hlo_refuse(copier, HLO_INVALID, "%s needs an operand and a result with the dimension that it searches",
                       hlo_attr_text(call, CALL_TARGET));
}

/* k follows from the result. */
bool hlo_lower_top_k_call(hlo_copier *copier, const hlo_node *call)
{
    int last = hlo_operand_count(call) ? hlo_operand_shape(call, 0).rank - 1 : -1;
    int64_t largest;
    hlo_value results[2];

    if (!check_ranked_along(copier, call, last))
        return true;
    hlo_emit_top_k(copier->to, hlo_mapped(copier, call, 0), hlo_result_shape(call, 0).dims[last],
                   !hlo_config_int(call, "largest", &largest) || largest, results);
    return hlo_answer_call(copier, call, results, 2);
}

/* The exact answer meets any recall target. The operands are the inputs, and then an initial value for each. */
bool hlo_lower_approx_top_k(hlo_copier *copier, const hlo_node *call)
{
    size_t count = call->instr->results.count;
    int64_t dimension;

    if (!hlo_config_int(call, "reduction_dim", &dimension) || hlo_region_count(call) != 1 ||
        call->instr->operands.count < 2 * count)
        return hlo_refuse(copier, HLO_INVALID,
                          "%s needs a reduction_dim, a comparator and two operands for each result",
                          hlo_attr_text(call, CALL_TARGET));
    if (!check_ranked_along(copier, call, dimension))
        return true;

    hlo_value *values = hlo_mapped_values(copier, call->instr->operands);
    hlo_function comparator = hlo_copy_function(copier, hlo_region_id(call, 0));
    hlo_value sorted =
        hlo_build(copier->to, HLO_OP_SORT, values, count,
                  HLO_ATTRS(HLO_INTS("dimension", dimension), HLO_INTS("is_stable", 1), HLO_REGIONS(comparator)));
    if (!sorted)
        return true;
    for (hlo_value i = 0; i < count; i++)
        values[i] = hlo_emit_slice(copier->to, sorted + i, dimension, 0, hlo_result_shape(call, 0).dims[dimension]);
    return hlo_answer_call(copier, call, values, (int)count);
}

/* Memory that is yet to be written holds zeros. */
bool hlo_lower_allocation(hlo_copier *copier, const hlo_node *call)
{
    for (int i = 0; i < hlo_result_count(call); i++)
        copier->values[hlo_result_value(call, i)] = hlo_emit_filled(copier->to, hlo_result_shape(call, i), 0);
    return true;
}
