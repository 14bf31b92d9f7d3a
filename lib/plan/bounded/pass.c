/* The pass over bounded dimensions, with the ops that make and read sizes, and control flow, which carries them. */
#include <string.h>

#include "plan/bounded/bounded.h"
#include "plan/passes.h"

static bool get_size(hlo_copier *copier, const hlo_node *op)
{
    hlo_padded x = hlo_padded_operand(copier, op, 0);

    return hlo_map_results(copier, op, hlo_size_of(copier, &x, hlo_attr_int(op, THE_DIMENSION)));
}

static void set_size_from(hlo_copier *copier, hlo_padded *x, int64_t d, hlo_value given)
{
    x->sizes[d] = hlo_as_size(copier, given, hlo_emit_int(copier->to, HLO_S32, x->shape.dims[d]));
}

static bool set_size(hlo_copier *copier, const hlo_node *op)
{
    hlo_padded x = hlo_padded_operand(copier, op, 0);

    hlo_conform(copier, &x, hlo_result_type(op, 0));
    set_size_from(copier, &x, hlo_attr_int(op, THE_DIMENSION), hlo_mapped(copier, op, 1));
    return hlo_define_padded(copier, hlo_result_value(op, 0), x.buffer, &x);
}

static bool pass_on(hlo_copier *copier, const hlo_node *op)
{
    hlo_padded x = hlo_padded_operand(copier, op, 0);

    return hlo_define_padded(copier, hlo_result_value(op, 0), x.buffer, &x);
}

static bool refuse(hlo_copier *copier, const hlo_node *op)
{
    return hlo_refuse(copier, HLO_UNSUPPORTED, "libhlo cannot evaluate %s with a bounded dimension",
                      hlo_opcode_of(op) == HLO_OP_CUSTOM_CALL ? hlo_attr_text(op, CALL_TARGET) : "it");
}

/* A trace sees each buffer at its bound, with zeros past the size. */
static bool pad_report(hlo_copier *copier, const hlo_node *op)
{
    hlo_value *buffers = hlo_copier_room(copier, op->instr->operands.count, sizeof *buffers);

    for (int i = 0; buffers && i < hlo_operand_count(op); i++) {
        hlo_padded x = hlo_padded_operand(copier, op, i);
        hlo_mask_all(copier, &x, 0);
        buffers[i] = x.buffer;
    }
    return hlo_map_results(copier, op, hlo_copy_instr(copier, op, buffers));
}

/* XLA's PadToStatic gives the buffer and each size; SliceToDynamic takes them. */
static bool pad_custom_call(hlo_copier *copier, const hlo_node *op)
{
    const char *target = hlo_attr_text(op, CALL_TARGET);
    int operands = hlo_operand_count(op), results = hlo_result_count(op);

    if (results == 0 && strcmp(target, HLO_REPORT_TARGET) == 0)
        return pad_report(copier, op);
    if (operands == 0 || results == 0 || hlo_operand_shape(op, 0).dtype != hlo_result_shape(op, 0).dtype ||
        !hlo_shapes_agree(hlo_operand_shape(op, 0), hlo_result_shape(op, 0)))
        return refuse(copier, op);

    hlo_padded x = hlo_padded_operand(copier, op, 0);
    if (strcmp(target, "PadToStatic") == 0 && results == 1 + x.shape.rank) {
        for (int d = 0; d < x.shape.rank; d++)
            copier->values[hlo_result_value(op, 1 + d)] = hlo_size_of(copier, &x, d);
        hlo_mask_all(copier, &x, 0);
    } else if (strcmp(target, "SliceToDynamic") == 0 && operands == 1 + x.shape.rank && results == 1) {
        for (int d = 0; d < x.shape.rank; d++)
            set_size_from(copier, &x, d, hlo_mapped(copier, op, 1 + d));
    } else if (strcmp(target, "Sharding") != 0 || results != 1) {
        return refuse(copier, op);
    }
    return hlo_define_padded(copier, hlo_result_value(op, 0), x.buffer, &x);
}

/* Where values cross into a region or out of one, each buffer is followed by its sizes. What is dynamic there, and
 * how large, is what the types of the op's results say. */
typedef struct {
    hlo_value *at;
    size_t count;
} value_list;

static value_list spread_values(hlo_copier *copier, const hlo_node *op, hlo_span originals)
{
    value_list list = {hlo_copier_room(copier, originals.count, (1 + HLO_MAX_RANK) * sizeof *list.at), 0};

    for (size_t i = 0; list.at && i < originals.count; i++) {
        hlo_padded x = hlo_padded_value(copier, hlo_span_id(op->graph, originals, i));
        hlo_conform(copier, &x, hlo_result_type(op, (int)i));
        list.at[list.count++] = x.buffer;
        for (int d = 0; d < x.shape.rank; d++)
            if (x.sizes[d])
                list.at[list.count++] = x.sizes[d];
    }
    return list;
}

/* Takes the consecutive values from `next` on as a region's parameters, or as the op's results if that is NULL. */
static void gather_values(hlo_copier *copier, const hlo_node *op, const hlo_function_record *region, hlo_value next)
{
    for (int i = 0; i < hlo_result_count(op) && hlo_builder_ok(copier->to, true); i++) {
        hlo_shape declared = hlo_result_shape(op, i);
        hlo_padded x = {.buffer = next++};
        for (int d = 0; d < declared.rank; d++)
            x.sizes[d] = declared.dims[d] == HLO_DYNAMIC ? next++ : 0;
        hlo_define_padded(copier,
                          region ? hlo_span_id(op->graph, region->parameters, (size_t)i) : hlo_result_value(op, i),
                          x.buffer, &x);
    }
}

static hlo_function pad_region(hlo_copier *copier, const hlo_node *op, int index, value_list state)
{
    const hlo_function_record *region = hlo_region(op, index);
    bool is_loop = hlo_opcode_of(op) == HLO_OP_WHILE;
    hlo_value last = 0;

    hlo_begin_function(copier->to, NULL);
    for (size_t i = 0; is_loop && i < state.count; i++)
        last = hlo_parameter(copier->to, hlo_type_of(copier->to, state.at[i]), NULL);
    if (is_loop)
        gather_values(copier, op, region, last + 1 - (hlo_value)state.count);
    hlo_copy_body(copier, hlo_region_id(op, index));

    value_list results = is_loop && index == 0 ? (value_list){hlo_mapped_values(copier, region->results), 1}
                                               : spread_values(copier, op, region->results);
    return hlo_end_function(copier->to, results.at, results.count);
}

static bool pad_control(hlo_copier *copier, const hlo_node *op)
{
    hlo_function *regions = hlo_copier_room(copier, op->instr->regions.count, sizeof *regions);
    value_list operands = hlo_opcode_of(op) == HLO_OP_WHILE
                              ? spread_values(copier, op, op->instr->operands)
                              : (value_list){hlo_mapped_values(copier, op->instr->operands), 1};

    for (int i = 0; regions && i < hlo_region_count(op); i++)
        regions[i] = pad_region(copier, op, i, operands);
    gather_values(copier, op, NULL,
                  hlo_build(copier->to, hlo_opcode_of(op), operands.at, operands.count,
                            &(hlo_attr){NULL, HLO_ATTR_REGIONS, op->instr->regions.count, regions}, 1));
    return true;
}

static hlo_padding_rule *const rules[HLO_OP_LIMIT] = {
    [HLO_OP_GET_DIMENSION_SIZE] = get_size,
    [HLO_OP_SET_DIMENSION_SIZE] = set_size,
    [HLO_OP_COPY] = pass_on,
    [HLO_OP_CUSTOM_CALL] = pad_custom_call,
    [HLO_OP_WHILE] = pad_control,
    [HLO_OP_IF] = pad_control,
    [HLO_OP_CASE] = pad_control,
    [HLO_OP_IOTA] = hlo_pad_broadcast,
    [HLO_OP_DYNAMIC_IOTA] = hlo_pad_broadcast,
    [HLO_OP_BROADCAST] = hlo_pad_broadcast,
    [HLO_OP_DYNAMIC_BROADCAST] = hlo_pad_broadcast,
    [HLO_OP_TRANSPOSE] = hlo_pad_transpose,
    [HLO_OP_RESHAPE] = hlo_pad_reshape,
    [HLO_OP_DYNAMIC_RESHAPE] = hlo_pad_reshape,
    [HLO_OP_REVERSE] = hlo_pad_reverse,
    [HLO_OP_SLICE] = hlo_pad_slice,
    [HLO_OP_DYNAMIC_SLICE] = hlo_pad_dynamic_slice,
    [HLO_OP_DYNAMIC_UPDATE_SLICE] = hlo_pad_update,
    [HLO_OP_PAD] = hlo_pad_pad,
    [HLO_OP_CONCATENATE] = hlo_pad_concatenate,
    [HLO_OP_GATHER] = hlo_pad_gather,
    [HLO_OP_SCATTER] = hlo_pad_scatter,
    [HLO_OP_MAP] = hlo_pad_elementwise,
    [HLO_OP_BITCAST_CONVERT] = hlo_pad_elementwise,
    [HLO_OP_REDUCE] = hlo_pad_reduce,
    [HLO_OP_REDUCE_WINDOW] = hlo_pad_reduce_window,
    [HLO_OP_SELECT_AND_SCATTER] = hlo_pad_select_and_scatter,
    [HLO_OP_DOT_GENERAL] = hlo_pad_dot,
    [HLO_OP_CONVOLUTION] = hlo_pad_convolution,
    [HLO_OP_SORT] = hlo_pad_sort,
    [HLO_OP_TOP_K] = hlo_pad_top_k,
};

bool hlo_takes_bounded_tensors(hlo_opcode op)
{
    return hlo_ops[op].role == HLO_ROLE_ELEMENTWISE || rules[op];
}

static bool any_is_dynamic(const hlo_graph *graph, hlo_span values)
{
    for (size_t i = 0; i < values.count; i++)
        if (hlo_value_shape(graph, hlo_span_id(graph, values, i)).count == HLO_DYNAMIC)
            return true;
    return false;
}

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);
    bool is_dynamic = opcode == HLO_OP_SET_DIMENSION_SIZE || any_is_dynamic(op->graph, op->instr->operands);

    for (int i = 0; i < hlo_result_count(op); i++)
        is_dynamic |= hlo_result_shape(op, i).count == HLO_DYNAMIC;
    for (int i = 0; i < hlo_region_count(op); i++)
        is_dynamic |= any_is_dynamic(op->graph, hlo_region(op, i)->parameters) ||
                      any_is_dynamic(op->graph, hlo_region(op, i)->results);
    if (!is_dynamic)
        return false;
    if (!hlo_takes_bounded_tensors(opcode))
        return refuse(copier, op);
    return rules[opcode] ? rules[opcode](copier, op) : hlo_pad_elementwise(copier, op);
}

/* Results are packed, and one more holds the dimensions of them all. See hlo_trim_results. */
static hlo_function end_with_sizes(hlo_copier *copier, hlo_span originals)
{
    hlo_builder *to = copier->to;
    hlo_value *results = hlo_copier_room(copier, originals.count + (size_t)1, sizeof *results);
    value_list dims = {hlo_copier_room(copier, originals.count, HLO_MAX_RANK * sizeof *dims.at), 0};

    for (size_t i = 0; results && dims.at && i < originals.count; i++) {
        hlo_padded x = hlo_padded_value(copier, hlo_span_id(hlo_module_graph(copier->from), originals, i));
        results[i] = hlo_pack(copier, &x);
        for (int d = 0; d < x.shape.rank; d++) {
            hlo_value size = x.sizes[d] ? x.sizes[d] : hlo_emit_int(to, HLO_S64, x.shape.dims[d]);
            dims.at[dims.count++] = hlo_emit_reshape(to, hlo_emit_convert(to, size, HLO_S64), 1, (int64_t[]){1});
        }
    }
    if (results)
        results[originals.count] = hlo_build(to, HLO_OP_CONCATENATE, dims.at, dims.count, &HLO_INTS("dimension", 0), 1);
    if (hlo_builder_ok(to, true))
        to->module->has_result_sizes = true;
    return hlo_end_function(to, results, originals.count + (size_t)1);
}

static hlo_function copy_entry(hlo_copier *copier)
{
    const hlo_graph *graph = hlo_module_graph(copier->from);
    const hlo_function_record *entry = &graph->functions[copier->from->entry];

    copier->user = hlo_copier_room(copier, copier->from->store.values.count, sizeof(hlo_value *));
    copier->to->refines = true;
    if (!any_is_dynamic(graph, entry->results))
        return hlo_copy_function(copier, copier->from->entry);
    hlo_open_copy(copier, copier->from->entry);
    hlo_copy_body(copier, copier->from->entry);
    return end_with_sizes(copier, entry->results);
}

hlo_status hlo_pad_to_bounds(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy,
                             hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = rewrite, .copy_entry = copy_entry};
    const hlo_graph *graph = hlo_module_graph(module);

    if (options->replicas && any_is_dynamic(graph, graph->functions[module->entry].results))
        return hlo_fail(diag, HLO_UNSUPPORTED, "the bounded results of several processes cannot be stacked");
    return hlo_copy_module(module, &pass, NULL, copy, diag);
}
