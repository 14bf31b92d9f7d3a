/* What the tile path's passes ask about a module. */
#include <math.h>

#include "plan/tile/tile.h"
#include "tensor/convert.h"

static void count_uses(const hlo_graph *graph, hlo_span values, uint32_t *uses)
{
    for (size_t i = 0; i < values.count; i++)
        uses[hlo_span_id(graph, values, i)]++;
}

static bool runs_whole_regions(hlo_opcode op)
{
    return op == HLO_OP_WHILE || op == HLO_OP_IF || op == HLO_OP_CASE || op == HLO_OP_CALL || op == HLO_OP_RUN_PARALLEL;
}

/* An op comes after its regions, so going backward meets it before what is inside them. */
bool hlo_begin_tiling(hlo_copier *copier)
{
    const hlo_store *store = &copier->from->store;
    const hlo_graph *graph = &store->graph;
    hlo_tiling *tiling = copier->user;

    tiling->uses = hlo_copier_room(copier, store->values.count, sizeof *tiling->uses);
    tiling->is_for_elements = hlo_copier_room(copier, store->functions.count, sizeof *tiling->is_for_elements);
    if (!tiling->uses || !tiling->is_for_elements)
        return false;
    count_uses(graph, graph->functions[copier->from->entry].results, tiling->uses);
    for (size_t i = store->instrs.count - 1; i > 0; i--) {
        hlo_node op = {graph, &graph->instrs[i]};
        if (!copier->live[i])
            continue;
        count_uses(graph, op.instr->operands, tiling->uses);
        for (int r = 0; r < hlo_region_count(&op); r++) {
            bool is_inside = hlo_result_count(&op) > 0 &&
                             tiling->is_for_elements[hlo_function_of(copier->from, hlo_result_value(&op, 0))];
            count_uses(graph, hlo_region(&op, r)->results, tiling->uses);
            tiling->is_for_elements[hlo_region_id(&op, r)] |= is_inside || !runs_whole_regions(hlo_opcode_of(&op));
        }
    }
    return true;
}

bool hlo_may_tile(const hlo_copier *copier, const hlo_node *op)
{
    for (int i = 0; i < hlo_result_count(op); i++) {
        hlo_shape result = hlo_result_shape(op, i);
        if (result.count <= 0 || !hlo_dtype_is(result.dtype, HLO_KIND_ANY))
            return false;
    }
    return hlo_result_count(op) > 0 &&
           !hlo_tiling_of(copier)->is_for_elements[hlo_function_of(copier->from, hlo_result_value(op, 0))];
}

bool hlo_is_fusable(const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    return hlo_ops[opcode].role == HLO_ROLE_ELEMENTWISE || hlo_ops[opcode].role == HLO_ROLE_MOVE ||
           opcode == HLO_OP_CONSTANT || opcode == HLO_OP_IOTA || opcode == HLO_OP_BITCAST_CONVERT;
}

hlo_value hlo_unreshaped(const hlo_module *module, hlo_value value)
{
    for (hlo_node op = hlo_definition(module, value); hlo_opcode_of(&op) == HLO_OP_RESHAPE;
         op = hlo_definition(module, value))
        value = hlo_operand_value(&op, 0);
    return value;
}

hlo_value hlo_repeated_value(const hlo_module *module, hlo_value value)
{
    for (int followed = 0; followed < HLO_MOST_VIEWS_FOLLOWED; followed++) {
        hlo_node op = hlo_definition(module, value);
        if (!hlo_is_view(&op))
            break;

        hlo_value operand = hlo_operand_value(&op, 0);
        if (hlo_result_shape(&op, 0).count == 1 && hlo_operand_shape(&op, 0).count != 1)
            break;
        value = operand;
    }
    return hlo_value_shape(hlo_module_graph(module), value).count == 1 ? value : 0;
}

const void *hlo_repeated_element(const hlo_module *module, hlo_value value)
{
    hlo_value scalar = value ? hlo_repeated_value(module, value) : 0;
    hlo_node op = hlo_definition(module, scalar);

    return scalar && hlo_opcode_of(&op) == HLO_OP_CONSTANT ? hlo_constant_blob(module, &op).data : NULL;
}

double hlo_repeated_number(const hlo_module *module, hlo_value value)
{
    const void *element = hlo_repeated_element(module, value);
    bool is_open;

    if (!element)
        return NAN;

    hlo_dtype dtype = hlo_value_shape(hlo_module_graph(module), value).dtype;
    if (hlo_dtype_is(dtype, HLO_KIND_COMPLEX))
        return NAN;
    return hlo_convert_number(hlo_get_element(dtype, element, 0), dtype, HLO_F64, &is_open).r;
}

bool hlo_counts_along(const hlo_module *module, hlo_value value, int dimension)
{
    hlo_strided view;
    hlo_node iota = hlo_definition(module, hlo_source_of(module, value, &view));

    if (hlo_opcode_of(&iota) != HLO_OP_IOTA || view.offset != 0 || view.dims[dimension] > INT32_MAX)
        return false;

    hlo_shape counted = hlo_result_shape(&iota, 0);
    int along = (int)hlo_attr_int(&iota, IOTA_DIMENSION);
    int64_t step = hlo_dims_product(counted, along + 1, counted.rank), reach_inside = 0;
    /* The other dimensions must go by whole runs of the count, or stay within one of its numbers. */
    for (int d = 0; d < view.rank; d++) {
        if (view.strides[d] < 0)
            return false;
        if (d != dimension && view.strides[d] % (step * counted.dims[along]) != 0)
            reach_inside += view.strides[d] * (view.dims[d] - 1);
    }
    return reach_inside < step && view.strides[dimension] == step && view.dims[dimension] <= counted.dims[along] &&
           hlo_dtype_is(counted.dtype, HLO_KIND_INTEGER) && hlo_dtypes[counted.dtype].bits >= 32;
}

hlo_opcode hlo_combiner_of(const hlo_module *module, const hlo_node *op)
{
    if (hlo_opcode_of(op) == HLO_OP_SUM || hlo_opcode_of(op) == HLO_OP_WINDOW_SUM)
        return HLO_OP_ADD;
    return hlo_region_count(op) > 0 ? hlo_commutative_op_of(module, hlo_region_id(op, 0)) : HLO_OP_NONE;
}

int hlo_state_index(const hlo_node *loop, int region, hlo_value value)
{
    for (int i = 0; i < hlo_operand_count(loop); i++)
        if (hlo_region_parameter(loop, region, i) == value)
            return i;
    return -1;
}

/* The number that a value of one of the loop's regions is in every turn, or a NaN. */
static double fixed_number(const hlo_module *module, const hlo_node *loop, int region, hlo_value value)
{
    int index = hlo_state_index(loop, region, value);

    if (index >= 0 && hlo_region_result(loop, 1, index) == hlo_region_parameter(loop, 1, index))
        value = hlo_operand_value(loop, index);
    return hlo_repeated_number(module, value);
}

hlo_count hlo_count_of_loop(const hlo_module *module, const hlo_node *loop)
{
    const hlo_count unknown = {-1, -1, 0, 0};
    hlo_node test = hlo_definition(module, hlo_region_result(loop, 0, 0));

    if (hlo_opcode_of(&test) != HLO_OP_COMPARE || hlo_attr_int(&test, COMPARE_DIRECTION) != HLO_LT ||
        module->functions.at[hlo_region_id(loop, 0)].has_effect)
        return unknown;

    hlo_dtype dtype = hlo_operand_shape(&test, 0).dtype;
    int counter = hlo_state_index(loop, 0, hlo_operand_value(&test, 0));
    if (counter < 0 || !hlo_dtype_is(dtype, HLO_KIND_INTEGER) || hlo_dtypes[dtype].bits < 32)
        return unknown;

    hlo_node next = hlo_definition(module, hlo_region_result(loop, 1, counter));
    if (hlo_opcode_of(&next) != HLO_OP_ADD || hlo_operand_value(&next, 0) != hlo_region_parameter(loop, 1, counter))
        return unknown;

    double first = hlo_repeated_number(module, hlo_operand_value(loop, counter));
    double step = fixed_number(module, loop, 1, hlo_operand_value(&next, 1));
    double limit = fixed_number(module, loop, 0, hlo_operand_value(&test, 1));
    /* Within this, no counter wraps. */
    if (!(step >= 1 && fabs(first) + step + fabs(limit) < INT32_MAX))
        return unknown;

    int64_t turns = hlo_ceil_div(hlo_max((int64_t)(limit - first), 0), (int64_t)step);
    return (hlo_count){turns, counter, (int64_t)first, (int64_t)first + turns * (int64_t)step};
}

int hlo_flag_of_loop(const hlo_node *loop)
{
    return hlo_state_index(loop, 0, hlo_region_result(loop, 0, 0));
}
