/* Finds axes by union and find. It may join more than it must, which only makes them shrink together. */
#include "oracle/reduce/axes.h"

int hlo_array_rank(const hlo_graph *graph, hlo_value value)
{
    hlo_shape shape = hlo_value_shape(graph, value);

    return shape.dtype == HLO_TUPLE ? 0 : shape.rank;
}

size_t hlo_axis_of(const hlo_axes *axes, hlo_value value, int64_t dimension)
{
    size_t at = axes->first[value] + (size_t)dimension;

    while (axes->parents[at] != at)
        at = axes->parents[at] = axes->parents[axes->parents[at]];
    return at;
}

static void join(hlo_axes *axes, hlo_value a, int64_t of_a, hlo_value b, int64_t of_b)
{
    size_t one = hlo_axis_of(axes, a, of_a), other = hlo_axis_of(axes, b, of_b);

    if (axes->sizes[one] != axes->sizes[other])
        return;
    if (one > other)
        axes->parents[one] = other;
    else
        axes->parents[other] = one;
}

/* Dimension by dimension, but for the one to `skip`. */
static void join_alike(hlo_axes *axes, hlo_value a, hlo_value b, int64_t skip)
{
    const hlo_graph *graph = hlo_module_graph(axes->module);

    for (int d = 0; hlo_array_rank(graph, a) == hlo_array_rank(graph, b) && d < hlo_array_rank(graph, a); d++)
        if (d != skip)
            join(axes, a, d, b, d);
}

/* Any two dimensions of one size. */
static void join_by_size(hlo_axes *axes, hlo_value a, hlo_value b)
{
    const hlo_graph *graph = hlo_module_graph(axes->module);

    for (int i = 0; i < hlo_array_rank(graph, a); i++)
        for (int k = 0; k < hlo_array_rank(graph, b); k++)
            join(axes, a, i, b, k);
}

static void join_lists(hlo_axes *axes, const hlo_node *op, int lhs_attr, int rhs_attr)
{
    for (int i = 0; i < hlo_attr_list(op, lhs_attr).count; i++)
        join(axes, hlo_operand_value(op, 0), hlo_attr_list(op, lhs_attr).at[i], hlo_operand_value(op, 1),
             hlo_attr_list(op, rhs_attr).at[i]);
}

/* The result's dimensions from `next` on are those of the operand that are in neither list. Gives where they end. */
static int join_others(hlo_axes *axes, const hlo_node *op, int operand, hlo_list a, hlo_list b, int next)
{
    int64_t room[HLO_MAX_RANK];
    hlo_list others = hlo_other_dims(hlo_operand_shape(op, operand).rank, a, b, room);

    for (int i = 0; i < others.count; i++)
        join(axes, hlo_operand_value(op, operand), others.at[i], hlo_result_value(op, 0), next + i);
    return next + others.count;
}

static void join_dot(hlo_axes *axes, const hlo_node *op)
{
    hlo_list batching = hlo_attr_list(op, DOT_LHS_BATCHING);

    join_lists(axes, op, DOT_LHS_BATCHING, DOT_RHS_BATCHING);
    join_lists(axes, op, DOT_LHS_CONTRACTING, DOT_RHS_CONTRACTING);
    for (int i = 0; i < batching.count; i++)
        join(axes, hlo_operand_value(op, 0), batching.at[i], hlo_result_value(op, 0), i);

    int next = join_others(axes, op, 0, batching, hlo_attr_list(op, DOT_LHS_CONTRACTING), batching.count);
    join_others(axes, op, 1, hlo_attr_list(op, DOT_RHS_BATCHING), hlo_attr_list(op, DOT_RHS_CONTRACTING), next);
}

/* The result's dimensions are left to the shape rule. */
static void join_convolution(hlo_axes *axes, const hlo_node *op)
{
    join_lists(axes, op, CONV_INPUT_FEATURE, CONV_KERNEL_INPUT);
    if (hlo_attr_int(op, CONV_FEATURE_GROUPS) > 1)
        join_lists(axes, op, CONV_INPUT_FEATURE, CONV_KERNEL_OUTPUT);
}

/* Calls, loops and branches hand values on by position. */
static void join_control(hlo_axes *axes, const hlo_node *op)
{
    for (int r = 0; r < hlo_region_count(op); r++) {
        const hlo_function_record *region = hlo_region(op, r);
        for (int i = 0; i < hlo_operand_count(op) && (size_t)i < region->parameters.count; i++)
            join_alike(axes, hlo_operand_value(op, i), hlo_span_id(op->graph, region->parameters, (size_t)i), -1);
        for (int i = 0; i < hlo_result_count(op) && (size_t)i < region->results.count; i++)
            join_alike(axes, hlo_result_value(op, i), hlo_span_id(op->graph, region->results, (size_t)i), -1);
    }
    for (int i = 0; i < hlo_operand_count(op) && i < hlo_result_count(op); i++)
        if (hlo_region_count(op) == 0 || hlo_opcode_of(op) == HLO_OP_WHILE)
            join_alike(axes, hlo_operand_value(op, i), hlo_result_value(op, i), -1);
}

/* The operands and then the results. */
static hlo_value value_at(const hlo_node *op, int index)
{
    return index < hlo_operand_count(op) ? hlo_operand_value(op, index)
                                         : hlo_result_value(op, index - hlo_operand_count(op));
}

static void join_around(hlo_axes *axes, const hlo_node *op)
{
    int count = hlo_operand_count(op) + hlo_result_count(op);
    hlo_opcode code = hlo_opcode_of(op);
    bool is_positional = hlo_ops[code].role == HLO_ROLE_ELEMENTWISE || code == HLO_OP_MAP || code == HLO_OP_SORT ||
                         code == HLO_OP_REVERSE || code == HLO_OP_SLICE || code == HLO_OP_DYNAMIC_SLICE ||
                         code == HLO_OP_DYNAMIC_UPDATE_SLICE || code == HLO_OP_PAD || code == HLO_OP_CONCATENATE ||
                         code == HLO_OP_REDUCE_WINDOW || code == HLO_OP_SELECT_AND_SCATTER || code == HLO_OP_TOP_K;

    for (int i = 0; i < count; i++)
        if (is_positional)
            join_alike(axes, value_at(op, i), value_at(op, count - 1),
                       code == HLO_OP_CONCATENATE ? hlo_attr_int(op, THE_DIMENSION) : -1);
        else
            for (int k = (int)hlo_max(i - HLO_MAX_RANK, 0); k < i; k++)
                join_by_size(axes, value_at(op, i), value_at(op, k));
}

static void join_op(hlo_axes *axes, const hlo_node *op)
{
    switch (hlo_opcode_of(op)) {
    case HLO_OP_TRANSPOSE:
        for (int d = 0; d < hlo_result_shape(op, 0).rank; d++)
            join(axes, hlo_operand_value(op, 0), hlo_attr_list(op, TRANSPOSE_PERMUTATION).at[d],
                 hlo_result_value(op, 0), d);
        break;
    case HLO_OP_BROADCAST:
        for (int d = 0; d < hlo_operand_shape(op, 0).rank; d++)
            join(axes, hlo_operand_value(op, 0), d, hlo_result_value(op, 0),
                 hlo_attr_list(op, BROADCAST_DIMENSIONS).at[d]);
        break;
    case HLO_OP_REDUCE:
        join_others(axes, op, 0, hlo_attr_list(op, THE_DIMENSIONS), HLO_NO_LIST, 0);
        for (int i = 1; i < hlo_result_count(op); i++)
            join_alike(axes, hlo_operand_value(op, 0), hlo_operand_value(op, i), -1);
        break;
    case HLO_OP_DOT_GENERAL: join_dot(axes, op); break;
    case HLO_OP_CONVOLUTION: join_convolution(axes, op); break;
    default: (hlo_ops[hlo_opcode_of(op)].role == HLO_ROLE_CONTROL ? join_control : join_around)(axes, op);
    }
}

bool hlo_find_axes(const hlo_module *module, hlo_bump *room, hlo_axes *axes)
{
    const hlo_graph *graph = hlo_module_graph(module);

    *axes = (hlo_axes){module, .first = hlo_bump_allocate(room, module->store.values.count, sizeof *axes->first)};
    for (hlo_value value = 1; axes->first && value < module->store.values.count; value++) {
        axes->first[value] = axes->count;
        axes->count += (size_t)hlo_array_rank(graph, value);
    }
    axes->parents = hlo_bump_allocate(room, axes->count, sizeof *axes->parents);
    axes->sizes = hlo_bump_allocate(room, axes->count, sizeof *axes->sizes);
    if (!axes->first || !axes->parents || !axes->sizes)
        return false;
    for (hlo_value value = 1; value < module->store.values.count; value++)
        for (int d = 0; d < hlo_array_rank(graph, value); d++) {
            size_t at = axes->first[value] + (size_t)d;
            axes->parents[at] = at;
            axes->sizes[at] = hlo_value_shape(graph, value).dims[d];
        }
    for (size_t i = 1; i < module->store.instrs.count; i++)
        join_op(axes, &(hlo_node){graph, &graph->instrs[i]});
    return true;
}
