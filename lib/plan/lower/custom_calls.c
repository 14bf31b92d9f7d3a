/* Lowers the custom calls that libhlo knows. Any other is left for the host. */
#include "plan/lower/lower.h"

/* Sharding and placement say where a value lies, which makes no difference to it. */
static bool lower_annotation(hlo_copier *copier, const hlo_node *op)
{
    if (hlo_result_count(op) > hlo_operand_count(op))
        return hlo_refuse(copier, HLO_INVALID, "%s has more results than operands", hlo_attr_text(op, CALL_TARGET));
    for (int i = 0; i < hlo_result_count(op); i++) {
        if (hlo_result_type(op, i) != hlo_operand_type(op, i))
            return hlo_refuse(copier, HLO_INVALID, "%s cannot change the type of operand %d",
                              hlo_attr_text(op, CALL_TARGET), i);
        copier->values[hlo_result_value(op, i)] = hlo_mapped(copier, op, i);
    }
    return true;
}

static const struct {
    const char *target;
    hlo_lowering *lower;
} known_calls[] = {
    {"Sharding", lower_annotation},
    {"LayoutConstraint", lower_annotation},
    {"MoveToDevice", lower_annotation},
    {"MoveToHost", lower_annotation},
    {"annotate_device_placement", lower_annotation},
    {"xla.sdy.FuncResultSharding", lower_annotation},
    {"xla.sdy.ShardingGroup", lower_annotation},
    {"xla.sdy.PropagationBarrier", lower_annotation},
};

bool hlo_lower_custom_call(hlo_copier *copier, const hlo_node *op)
{
    static const hlo_function no_regions[1];
    hlo_draft draft = {.regions = no_regions};

    for (size_t i = 0; i < HLO_COUNT(known_calls); i++)
        if (strcmp(known_calls[i].target, hlo_attr_text(op, CALL_TARGET)) == 0)
            return known_calls[i].lower(copier, op);
    /* The host has no way to run the computations that a call carries. */
    return hlo_map_results(copier, op, hlo_draft_of(copier, op, &draft) ? hlo_add_instr(copier->to, &draft) : 0);
}
