/* Applying a rule, and yielding results. */
#include "op/rule.h"

static hlo_status (*const rules[HLO_OP_LIMIT])(hlo_rule *rule, const hlo_node *op) = {
#define HLO_OP(number, id, name, hlo_name, operands, attrs, role, numeric, rule_name, ...) \
    [number] = hlo_infer_##rule_name,
#include "op/ops.def"
#undef HLO_OP
};

static int declared_count(const hlo_rule *rule)
{
    if (rule->in_program)
        return hlo_result_count(rule->op);
    return rule->declared ? rule->declared_count : -1;
}

hlo_type hlo_declared_type(const hlo_rule *rule, int index)
{
    if (index >= declared_count(rule))
        return 0;
    return rule->in_program ? hlo_result_type(rule->op, index) : rule->declared[index];
}

hlo_status hlo_declared_shape(const hlo_rule *rule, int index, hlo_shape *shape)
{
    hlo_type type = hlo_declared_type(rule, index);

    HLO_REQUIRE(rule, type, "the type of result %d must be declared", index);
    *shape = hlo_type_shape(rule->op->graph, type);
    HLO_REQUIRE(rule, hlo_dtype_is(shape->dtype, HLO_KIND_ANY), "result %d must be a tensor, not %s", index,
                hlo_type_text(rule->op->graph, type).text);
    return HLO_OK;
}

bool hlo_types_agree(const hlo_graph *graph, hlo_type a, hlo_type b)
{
    if (a == b)
        return true;

    hlo_shape first = hlo_type_shape(graph, a), second = hlo_type_shape(graph, b);
    if (first.dtype != second.dtype || first.rank != second.rank)
        return false;
    if (first.dtype != HLO_TUPLE)
        return hlo_shapes_agree(first, second) &&
               hlo_type_quantization(graph, a).at == hlo_type_quantization(graph, b).at;
    for (int i = 0; i < first.rank; i++)
        if (!hlo_types_agree(graph, (hlo_type)first.dims[i], (hlo_type)second.dims[i]))
            return false;
    return true;
}

static hlo_status accept(hlo_rule *rule, hlo_shape shape, hlo_type whole)
{
    if (rule->take && (declared_count(rule) < 0 || rule->yielded < declared_count(rule)))
        HLO_TRY(rule->take(rule, shape, whole));
    rule->yielded++;
    return HLO_OK;
}

static hlo_status declared_otherwise(const hlo_rule *rule, hlo_text inferred)
{
    return hlo_fail(rule->diag, HLO_INVALID, "result %d is declared as %s, but the operands give %s", rule->yielded,
                    hlo_type_text(rule->op->graph, hlo_declared_type(rule, rule->yielded)).text, inferred.text);
}

hlo_status hlo_yield(hlo_rule *rule, hlo_dtype dtype, int rank, const int64_t *dims)
{
    hlo_type declared = hlo_declared_type(rule, rule->yielded);

    /* The tuple of all the operands, which its rule has compared. */
    if (dtype == HLO_TUPLE)
        return accept(rule, (hlo_shape){dtype, 0, NULL, 0}, 0);
    if (rank > HLO_MAX_RANK)
        return hlo_fail(rule->diag, HLO_LIMIT, "the result's rank %d exceeds the limit of %d", rank, HLO_MAX_RANK);

    hlo_shape shape = hlo_shape_of(dtype, rank, dims);
    if (declared) {
        hlo_shape wanted = hlo_type_shape(rule->op->graph, declared);
        if (wanted.dtype != dtype || !hlo_shapes_agree(wanted, shape))
            return declared_otherwise(rule, hlo_shape_text(shape));
    }
    return accept(rule, shape, 0);
}

hlo_status hlo_yield_type(hlo_rule *rule, hlo_type type)
{
    const hlo_graph *graph = rule->op->graph;
    hlo_type declared = hlo_declared_type(rule, rule->yielded);

    if (declared && !hlo_types_agree(graph, declared, type))
        return declared_otherwise(rule, hlo_type_text(graph, type));
    return accept(rule, hlo_type_shape(graph, type), type);
}

hlo_status hlo_infer_declared(hlo_rule *rule, const hlo_node *op)
{
    /* A custom call may carry computations for its target to use. */
    rule->regions = hlo_region_count(op);
    for (int i = 0; i < declared_count(rule); i++)
        HLO_TRY(hlo_yield_type(rule, hlo_declared_type(rule, i)));
    return HLO_OK;
}

hlo_status hlo_apply_rule(hlo_rule *rule)
{
    const hlo_node *op = rule->op;
    const hlo_op_info *info = &hlo_ops[hlo_opcode_of(op)];

    HLO_REQUIRE(rule, info->operand_count == HLO_VARIADIC || info->operand_count == hlo_operand_count(op),
                "it takes %d operands, not %d", info->operand_count, hlo_operand_count(op));
    if (info->role != HLO_ROLE_CONTROL && info->role != HLO_ROLE_EFFECT)
        for (int i = 0; i < hlo_operand_count(op); i++)
            HLO_TRY(hlo_check_kind(rule, i, HLO_KIND_ANY));
    HLO_TRY(rules[hlo_opcode_of(op)](rule, op));
    HLO_TRY(hlo_check_regions(rule, rule->regions));
    HLO_REQUIRE(rule, declared_count(rule) < 0 || declared_count(rule) == rule->yielded,
                "it has %d results, but %d are declared", rule->yielded, declared_count(rule));
    return HLO_OK;
}
