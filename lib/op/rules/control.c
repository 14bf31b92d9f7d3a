/* Shape rules of constants, tuples, tokens and control flow. */
#include "op/rule.h"

hlo_status hlo_infer_constant(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape result;

    (void)op;
    HLO_TRY(hlo_declared_shape(rule, 0, &result));
    return hlo_yield_like(rule, result.dtype, result);
}

hlo_status hlo_infer_tuple(hlo_rule *rule, const hlo_node *op)
{
    hlo_type declared = hlo_declared_type(rule, 0);

    if (declared) {
        hlo_shape tuple = hlo_type_shape(op->graph, declared);
        HLO_REQUIRE(rule, tuple.dtype == HLO_TUPLE && tuple.rank == hlo_operand_count(op),
                    "the result is declared as %s, which is not a tuple of %d", hlo_type_text(op->graph, declared).text,
                    hlo_operand_count(op));
        for (int i = 0; i < tuple.rank; i++)
            HLO_REQUIRE(rule, hlo_types_agree(op->graph, (hlo_type)tuple.dims[i], hlo_operand_type(op, i)),
                        "element %d is declared as %s, but its operand is %s", i,
                        hlo_type_text(op->graph, (hlo_type)tuple.dims[i]).text, hlo_operand_text(op, i).text);
    }
    return hlo_yield(rule, HLO_TUPLE, 0, NULL);
}

hlo_status hlo_infer_get_tuple_element(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape tuple = hlo_operand_shape(op, 0);
    int64_t index = hlo_attr_int(op, ELEMENT_INDEX);

    HLO_REQUIRE(rule, tuple.dtype == HLO_TUPLE, "the operand %s is not a tuple", hlo_operand_text(op, 0).text);
    HLO_REQUIRE(rule, index >= 0 && index < tuple.rank, "index %" PRId64 " is out of range for a tuple of %d", index,
                tuple.rank); /* (C1) */
    return hlo_yield_type(rule, (hlo_type)tuple.dims[index]);
}

static hlo_status yield_values(hlo_rule *rule, hlo_span values)
{
    const hlo_graph *graph = rule->op->graph;

    for (size_t i = 0; i < values.count; i++)
        HLO_TRY(hlo_yield_type(rule, graph->values[hlo_span_id(graph, values, i)].type));
    return HLO_OK;
}

hlo_status hlo_infer_identity(hlo_rule *rule, const hlo_node *op)
{
    return yield_values(rule, op->instr->operands);
}

hlo_status hlo_infer_after_all(hlo_rule *rule, const hlo_node *op)
{
    for (int i = 0; i < hlo_operand_count(op); i++)
        HLO_REQUIRE(rule, hlo_operand_shape(op, i).dtype == HLO_TOKEN, "operand %d is %s, not a token", i,
                    hlo_operand_text(op, i).text);
    return hlo_yield(rule, HLO_TOKEN, 0, NULL);
}

/* `what` names the values in `got`, and `whose` those in `wanted`. */
static hlo_status check_same_types(const hlo_rule *rule, hlo_span got, const char *what, hlo_span wanted,
                                   const char *whose)
{
    const hlo_graph *graph = rule->op->graph;

    HLO_REQUIRE(rule, got.count == wanted.count, "there are %" PRIu32 " %ss for %" PRIu32 " %ss", got.count, what,
                wanted.count, whose);
    for (size_t i = 0; i < got.count; i++) {
        hlo_type a = graph->values[hlo_span_id(graph, got, i)].type,
                 b = graph->values[hlo_span_id(graph, wanted, i)].type;
        HLO_REQUIRE(rule, hlo_types_agree(graph, a, b), "%s %zu is %s, but %s %zu is %s", what, i,
                    hlo_type_text(graph, a).text, whose, i, hlo_type_text(graph, b).text);
    }
    return HLO_OK;
}

hlo_status hlo_infer_call(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_check_regions(rule, 1));
    HLO_TRY(check_same_types(rule, op->instr->operands, "operand", hlo_region(op, 0)->parameters, "callee parameter"));
    rule->scratch = (int64_t)hlo_region(op, 0)->frame_size;
    return yield_values(rule, hlo_region(op, 0)->results);
}

hlo_status hlo_infer_while(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_check_regions(rule, 2));

    const hlo_function_record *condition = hlo_region(op, 0), *body = hlo_region(op, 1);
    hlo_span state = op->instr->operands;
    HLO_TRY(check_same_types(rule, condition->parameters, "condition parameter", state, "operand")); /* (C1) */
    HLO_TRY(check_same_types(rule, body->parameters, "body parameter", state, "operand"));           /* (C2) */
    HLO_TRY(check_same_types(rule, body->results, "body result", state, "operand"));

    hlo_shape test = {HLO_NO_DTYPE, 0, NULL, 0};
    if (condition->results.count == 1)
        test = hlo_value_shape(op->graph, hlo_span_id(op->graph, condition->results, 0));
    HLO_REQUIRE(rule, test.dtype == HLO_PRED && test.rank == 0, "the condition must give one scalar pred");
    return yield_values(rule, body->parameters); /* (C3) */
}

static hlo_status infer_branches(hlo_rule *rule, const hlo_node *op, int selector_kind)
{
    HLO_TRY(hlo_check_kind(rule, 0, selector_kind));
    HLO_TRY(hlo_check_scalar(rule, 0));
    for (int i = 0; i < hlo_region_count(op); i++) {
        HLO_REQUIRE(rule, hlo_region(op, i)->parameters.count == 0, "branch %d must have no parameters", i);
        HLO_TRY(check_same_types(rule, hlo_region(op, i)->results, "branch result", hlo_region(op, 0)->results,
                                 "first-branch result"));
    }
    return yield_values(rule, hlo_region(op, 0)->results);
}

hlo_status hlo_infer_if(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_check_regions(rule, 2));
    return infer_branches(rule, op, HLO_KIND_PRED);
}

hlo_status hlo_infer_case(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_check_regions(rule, (int)hlo_max(hlo_region_count(op), 1))); /* (C1) */
    return infer_branches(rule, op, HLO_KIND_SIGNED);
}

hlo_status hlo_infer_jump(hlo_rule *rule, const hlo_node *op)
{
    HLO_REQUIRE(rule, hlo_operand_count(op) <= 1 && hlo_attr_list(op, JUMP_TARGETS).count > 0,
                "it takes at most one operand, and at least one target");
    if (hlo_operand_count(op) == 0)
        return HLO_OK;
    HLO_TRY(hlo_check_kind(rule, 0, HLO_KIND_PRED | HLO_KIND_SIGNED));
    return hlo_check_scalar(rule, 0);
}
