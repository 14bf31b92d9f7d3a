/* Applies a region that was written for scalars to whole tensors, so that its ops become steps like any others. */
#include "plan/tile/expand/expand.h"

enum { MOST_OPERANDS = 3, MOST_OPS = 256 };

static bool is_on_single_elements(const hlo_node *op)
{
    for (int i = 0; i < hlo_operand_count(op); i++)
        if (hlo_operand_shape(op, i).count != 1)
            return false;
    return hlo_result_count(op) == 1 && hlo_result_shape(op, 0).count == 1 &&
           hlo_dtype_is(hlo_result_shape(op, 0).dtype, HLO_KIND_ANY);
}

bool hlo_is_elementwise_region(const hlo_copier *copier, hlo_function region)
{
    const hlo_graph *graph = hlo_module_graph(copier->from);
    const hlo_function_record *function = &graph->functions[region];

    for (size_t i = 0; i < function->body.count; i++) {
        hlo_node op = hlo_body_node(graph, function, i);
        hlo_opcode opcode = hlo_opcode_of(&op);
        bool is_elementwise = hlo_ops[opcode].role == HLO_ROLE_ELEMENTWISE || opcode == HLO_OP_BITCAST_CONVERT ||
                              opcode == HLO_OP_CONSTANT || hlo_is_view(&op);
        if (hlo_is_live(copier, &op) && !(is_elementwise && is_on_single_elements(&op)))
            return false;
    }
    return function->body.count <= MOST_OPS;
}

static hlo_value everywhere(hlo_builder *builder, hlo_value element, hlo_shape shape)
{
    return hlo_emit_broadcast(builder, hlo_emit_reshape(builder, element, 0, NULL), shape, HLO_NO_LIST);
}

hlo_value hlo_tensor_for(hlo_copier *copier, hlo_function region, hlo_value value, hlo_shape shape)
{
    bool is_captured = hlo_function_of(copier->from, value) != region;

    return is_captured ? everywhere(copier->to, copier->values[value], shape) : copier->values[value];
}

static hlo_value emit_for_tensors(hlo_copier *copier, hlo_function region, const hlo_node *op, hlo_shape shape)
{
    hlo_value operands[MOST_OPERANDS] = {0};

    if (hlo_opcode_of(op) == HLO_OP_CONSTANT)
        return everywhere(copier->to, hlo_copy_instr(copier, op, NULL), shape);
    for (int i = 0; i < hlo_operand_count(op); i++)
        operands[i] = hlo_tensor_for(copier, region, hlo_operand_value(op, i), shape);
    if (hlo_is_view(op))
        return operands[0];

    hlo_type type = hlo_shape_type(copier->to, hlo_retyped(shape, hlo_result_shape(op, 0).dtype));
    hlo_draft draft = hlo_draft_with(op, operands, &type);
    return hlo_draft_of(copier, op, &draft) ? hlo_add_instr(copier->to, &draft) : 0;
}

void hlo_emit_region(hlo_copier *copier, hlo_function region, const hlo_value *arguments, hlo_shape shape)
{
    const hlo_graph *graph = hlo_module_graph(copier->from);
    const hlo_function_record *function = &graph->functions[region];

    for (size_t i = 0; i < function->parameters.count; i++)
        copier->values[hlo_span_id(graph, function->parameters, i)] = arguments[i];
    for (size_t i = 0; i < function->body.count; i++) {
        hlo_node op = hlo_body_node(graph, function, i);
        if (hlo_is_live(copier, &op))
            hlo_map_results(copier, &op, emit_for_tensors(copier, region, &op, shape));
    }
}
