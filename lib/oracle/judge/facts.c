/* What the widening pass needs to know about each value before it copies any. */
#include "oracle/judge/widen.h"

bool hlo_makes_floats(const hlo_node *op)
{
    for (int i = 0; i < hlo_result_count(op); i++)
        if (hlo_is_inexact(hlo_result_shape(op, i).dtype))
            return true;
    return false;
}

static bool holds_subnormals(const hlo_module *module, const hlo_node *constant)
{
    hlo_dtype dtype = hlo_result_shape(constant, 0).dtype;
    hlo_blob blob = hlo_constant_blob(module, constant);

    return hlo_has_subnormals(dtype, blob.data, blob.size / hlo_dtypes[dtype].bytes);
}

static void note_uses(hlo_widener *w, const hlo_graph *graph, hlo_span values, bool computes)
{
    for (size_t i = 0; i < values.count; i++) {
        hlo_value_facts *about = &w->facts[hlo_span_id(graph, values, i)];
        about->uses += about->uses < 2;
        about->is_computed_with |= computes;
    }
}

bool hlo_has_jumps(hlo_opcode op)
{
    switch (op) {
    case HLO_OP_FLOOR:
    case HLO_OP_CEIL:
    case HLO_OP_ROUND_NEAREST_AFZ:
    case HLO_OP_ROUND_NEAREST_EVEN:
    case HLO_OP_SIGN:
    case HLO_OP_REMAINDER:
    case HLO_OP_ATAN2:
    case HLO_OP_TOP_K: return true;
    default: return false;
    }
}

/* Whether a slight change of a float operand can change the op's results by much. */
static bool is_discontinuous(const hlo_node *op)
{
    if (hlo_has_jumps(hlo_opcode_of(op)))
        return true;
    /* Complex functions have cuts, and an op that makes only integers of floats must step somewhere. */
    if (hlo_ops[hlo_opcode_of(op)].numeric == HLO_NUMERIC_APPROXIMATE && hlo_operand_count(op) > 0 &&
        hlo_dtype_is(hlo_operand_shape(op, 0).dtype, HLO_KIND_COMPLEX))
        return true;
    return hlo_sees_bits(hlo_opcode_of(op)) || (!hlo_makes_floats(op) && hlo_result_count(op) > 0);
}

static void note_results(hlo_widener *w, const hlo_node *op, bool is_live)
{
    hlo_opcode opcode = hlo_opcode_of(op);
    bool is_computed = !hlo_only_moves(opcode) && hlo_makes_floats(op), reads_computed_floats = false;
    bool is_unspecified = hlo_only_moves(opcode) && hlo_operand_count(op) > 0;

    for (int i = 0; i < hlo_operand_count(op); i++) {
        const hlo_value_facts *about = &w->facts[hlo_operand_value(op, i)];
        is_computed |= about->is_computed;
        is_unspecified &= about->is_unspecified;
        reads_computed_floats |= about->is_computed && hlo_is_inexact(hlo_operand_shape(op, i).dtype);
    }
    for (int i = 0; i < hlo_result_count(op); i++) {
        w->facts[hlo_result_value(op, i)].is_computed = is_computed;
        w->facts[hlo_result_value(op, i)].is_unspecified = is_unspecified || opcode == HLO_OP_UNSPECIFIED;
    }
    w->out->can_jump |= is_live && reads_computed_floats && is_discontinuous(op);
}

/* Whatever an instruction uses comes before it, so a sweep each way finds all. */
void hlo_find_value_facts(hlo_widener *w, const hlo_copier *copier)
{
    const hlo_module *module = copier->from;
    const hlo_graph *graph = hlo_module_graph(module);

    for (hlo_function f = 1; f < module->store.functions.count; f++) {
        note_uses(w, graph, graph->functions[f].results, f != module->entry);
        for (size_t i = 0; i < graph->functions[f].results.count; i++)
            w->facts[hlo_span_id(graph, graph->functions[f].results, i)].is_returned = true;
        for (size_t i = 0; i < graph->functions[f].parameters.count; i++)
            w->facts[hlo_span_id(graph, graph->functions[f].parameters, i)].is_computed =
                f != module->entry || w->out->args_are_inexact;
    }
    for (size_t index = 1; index < module->store.instrs.count; index++) {
        hlo_node op = {graph, &graph->instrs[index]};
        note_results(w, &op, copier->live[index]);
        if (copier->live[index] && hlo_makes_floats(&op))
            w->has_subnormals |= hlo_opcode_of(&op) == HLO_OP_CONSTANT ? holds_subnormals(module, &op)
                                                                       : hlo_sees_bits(hlo_opcode_of(&op));
    }
    for (size_t index = module->store.instrs.count - 1; index > 0; index--) {
        hlo_node op = {graph, &graph->instrs[index]};
        bool computes = !hlo_only_moves(hlo_opcode_of(&op));
        for (int i = 0; i < hlo_result_count(&op); i++)
            computes |= w->facts[hlo_result_value(&op, i)].is_computed_with;
        if (copier->live[index])
            note_uses(w, graph, op.instr->operands, computes);
    }
}
