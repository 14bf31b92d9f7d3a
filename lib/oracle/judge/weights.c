/* Weights are not widened with the rest, since as doubles they would triple the memory that a model takes. An argument
 * or a large constant keeps its type while it is only rearranged, or passed round a loop. A dot or a convolution reads
 * it so, and any other op gets a wide copy just before it runs. */
#include "oracle/judge/widen.h"

/* A constant of fewer bytes is widened once and for all. */
enum { LARGE_CONSTANT = 1 << 16 };

enum { CONDITION, BODY };

/* Whether a value of the copy is a weight that has kept its type. */
static bool is_kept(const hlo_copier *copier, hlo_value x)
{
    hlo_dtype dtype = hlo_shape_of_value(copier->to, x).dtype;

    return hlo_wide_dtype(dtype) != dtype;
}

hlo_value hlo_widened(hlo_copier *copier, const hlo_node *op, hlo_value x)
{
    if (!is_kept(copier, x))
        return x;
    return hlo_emit_carrier(copier, op, (hlo_site){.kind = HLO_SITE_WIDEN}, x, hlo_shape_of_value(copier->to, x).dtype);
}

static bool may_keep_type(const hlo_copier *copier, hlo_value value)
{
    return !((const hlo_widener *)copier->user)->facts[value].is_returned;
}

/* Copies the op in the type that it had. */
static bool keep_type(hlo_copier *copier, const hlo_node *op)
{
    hlo_type type = hlo_import_type(copier->to, op->graph, hlo_result_type(op, 0));
    hlo_draft draft = hlo_draft_with(op, NULL, &type);

    if (!hlo_draft_of(copier, op, &draft))
        return true;
    hlo_begin_site(copier, op, (hlo_site){.kind = HLO_SITE_PLAIN});
    return hlo_map_results(copier, op, hlo_add_instr(copier->to, &draft));
}

static bool rearranges_weights(const hlo_copier *copier, const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);
    bool rearranges = opcode == HLO_OP_TRANSPOSE || opcode == HLO_OP_RESHAPE || opcode == HLO_OP_REVERSE ||
                      opcode == HLO_OP_SLICE || opcode == HLO_OP_DYNAMIC_SLICE || opcode == HLO_OP_GATHER;

    return rearranges && hlo_operand_shape(op, 0).count > 0 && is_kept(copier, hlo_mapped(copier, op, 0)) &&
           may_keep_type(copier, hlo_result_value(op, 0));
}

bool hlo_widen_constant(hlo_copier *copier, const hlo_node *op)
{
    hlo_dtype dtype = hlo_result_shape(op, 0).dtype;
    hlo_blob blob = hlo_constant_blob(copier->from, op);

    if (hlo_wide_dtype(dtype) == dtype)
        return false;
    if (blob.size >= LARGE_CONSTANT && may_keep_type(copier, hlo_result_value(op, 0))) {
        hlo_type type = hlo_import_type(copier->to, op->graph, hlo_result_type(op, 0));
        return hlo_map_results(copier, op, hlo_constant_in_place(copier->to, type, blob.data, blob.size));
    }

    size_t count = blob.size / hlo_dtypes[dtype].bytes, width = hlo_dtypes[hlo_wide_dtype(dtype)].bytes;
    double *wide = count <= SIZE_MAX / width ? hlo_builder_room(copier->to, count * width) : NULL;
    if (!hlo_builder_ok(copier->to, wide != NULL))
        return true;
    hlo_widen_elements(dtype, blob.data, count, wide);
    return hlo_map_results(
        copier, op,
        hlo_constant_in_place(copier->to, hlo_copy_type(copier, hlo_result_type(op, 0)), wide, count * width));
}

/* The entry takes the arguments as they are. One that a backend may have held more precisely gets noise. */
void hlo_take_parameters(hlo_copier *copier, hlo_span parameters)
{
    const hlo_graph *graph = hlo_module_graph(copier->from);
    bool are_inexact = ((const hlo_widener *)copier->user)->out->args_are_inexact;

    for (size_t i = 0; i < parameters.count; i++) {
        hlo_value value = hlo_span_id(graph, parameters, i);
        copier->values[value] =
            hlo_parameter(copier->to, hlo_import_type(copier->to, graph, graph->values[value].type), NULL);
    }
    for (size_t i = 0; i < parameters.count; i++) {
        hlo_value value = hlo_span_id(graph, parameters, i), *copy = &copier->values[value];
        if (are_inexact)
            *copy = hlo_emit_carrier(copier, NULL, (hlo_site){.kind = HLO_SITE_WIDEN, .is_approximate = true}, *copy,
                                     hlo_value_shape(graph, value).dtype);
        else if (!may_keep_type(copier, value))
            *copy = hlo_widened(copier, NULL, *copy);
    }
    copier->to->label = 0;
}

/* Whether state i of the loop is a weight that the body leaves alone, as in a scan over layers. */
static bool is_constant_weight(const hlo_copier *copier, const hlo_node *loop, int i)
{
    const hlo_function_record *body = hlo_region(loop, BODY);

    return is_kept(copier, hlo_mapped(copier, loop, i)) &&
           hlo_span_id(loop->graph, body->results, (size_t)i) == hlo_span_id(loop->graph, body->parameters, (size_t)i);
}

static bool has_constant_weights(const hlo_copier *copier, const hlo_node *op)
{
    for (int i = 0; hlo_opcode_of(op) == HLO_OP_WHILE && i < hlo_operand_count(op); i++)
        if (is_constant_weight(copier, op, i))
            return true;
    return false;
}

/* The region takes those weights from outside. `room` has a place for each of the loop's operands, and one more. */
static hlo_function copy_region(hlo_copier *copier, const hlo_node *loop, int region, hlo_value *room)
{
    const hlo_function_record *record = hlo_region(loop, region);
    size_t count = 0;

    hlo_begin_function(copier->to, NULL);
    for (int i = 0; i < hlo_operand_count(loop); i++) {
        hlo_value parameter = hlo_span_id(loop->graph, record->parameters, (size_t)i);
        if (is_constant_weight(copier, loop, i))
            copier->values[parameter] = hlo_mapped(copier, loop, i);
        else
            copier->values[parameter] =
                hlo_parameter(copier->to, hlo_copy_type(copier, loop->graph->values[parameter].type), NULL);
    }
    hlo_copy_body(copier, hlo_region_id(loop, region));
    for (size_t i = 0; i < record->results.count; i++)
        if (region == CONDITION || !is_constant_weight(copier, loop, (int)i))
            room[count++] = hlo_widened(copier, loop, copier->values[hlo_span_id(loop->graph, record->results, i)]);
    return hlo_end_function(copier->to, room, count);
}

static bool copy_loop(hlo_copier *copier, const hlo_node *loop)
{
    hlo_value *state = hlo_copier_room(copier, loop->instr->operands.count + 1, sizeof *state);
    hlo_function regions[2] = {0, 0};
    size_t count = 0;

    if (!state)
        return true;
    for (int region = CONDITION; region <= BODY; region++)
        regions[region] = copy_region(copier, loop, region, state);
    for (int i = 0; i < hlo_operand_count(loop); i++)
        if (!is_constant_weight(copier, loop, i))
            state[count++] = hlo_widened(copier, loop, hlo_mapped(copier, loop, i));
    hlo_begin_site(copier, loop, (hlo_site){.kind = HLO_SITE_PLAIN});

    hlo_value next =
        hlo_build(copier->to, HLO_OP_WHILE, state, count, &HLO_REGIONS(regions[CONDITION], regions[BODY]), 1);
    for (int i = 0; i < hlo_operand_count(loop) && hlo_builder_ok(copier->to, true); i++) {
        hlo_value result = hlo_result_value(loop, i);
        copier->values[result] = is_constant_weight(copier, loop, i) ? hlo_mapped(copier, loop, i) : next++;
        if (!may_keep_type(copier, result))
            copier->values[result] = hlo_widened(copier, loop, copier->values[result]);
    }
    return true;
}

bool hlo_copy_with_kept_weights(hlo_copier *copier, const hlo_node *op)
{
    if (rearranges_weights(copier, op))
        return keep_type(copier, op);
    return has_constant_weights(copier, op) && copy_loop(copier, op);
}
