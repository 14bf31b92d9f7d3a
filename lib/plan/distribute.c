/* Makes a module that was written for one process of a grid run as all of them, by wrapping its entry in a
 * run_parallel. See docs/processes.md. */
#include <stdlib.h>
#include <string.h>

#include "graph/emit.h"
#include "op/groups.h"
#include "plan/passes.h"
#include "plan/shard/grid.h"

typedef struct {
    int64_t replicas, partitions;
    bool is_stacked; /* arguments and results have a leading dimension, with an index for each process */
    bool is_needed;
} grid;

static int64_t highest_id(const hlo_node *op)
{
    hlo_list ids = hlo_named_ids(op);
    int64_t highest = 0;

    for (int i = 0; i < ids.count; i++)
        highest = hlo_max(highest, ids.at[i]);
    return highest;
}

/* The size of a group as the op's shapes imply it, or 1. */
static int64_t implied_members(const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    if (opcode == HLO_OP_ALL_TO_ALL)
        return hlo_attr_int(op, GROUP_SPLIT_COUNT);
    if (opcode != HLO_OP_ALL_GATHER && opcode != HLO_OP_REDUCE_SCATTER)
        return 1;

    int64_t a = hlo_operand_shape(op, 0).count, b = hlo_result_shape(op, 0).count;
    return a > 0 && b > 0 ? hlo_max(a, b) / hlo_min(a, b) : 1;
}

/* Dumps often leave the grid out, so it grows to hold every process that an op counts on. */
static void grow_for(grid *g, const hlo_node *op)
{
    int64_t named = highest_id(op) + 1, members = implied_members(op);

    switch (hlo_grouping_of(op)) {
    case HLO_CROSS_REPLICA: g->replicas = hlo_max(g->replicas, hlo_max(named, members)); break;
    case HLO_CROSS_PARTITION:
        if (hlo_opcode_of(op) == HLO_OP_SEND || hlo_opcode_of(op) == HLO_OP_RECV)
            named = g->partitions == 1 && named <= g->replicas ? 1 : named;
        g->partitions = hlo_max(g->partitions, hlo_max(named, members));
        break;
    case HLO_CROSS_REPLICA_AND_PARTITION:
        g->replicas = hlo_max(g->replicas, named);
        g->partitions = hlo_max(g->partitions, members / g->replicas);
        break;
    default: g->partitions = hlo_max(g->partitions, hlo_ceil_div(hlo_max(named, members), g->replicas)); break;
    }
}

static grid grid_of(const hlo_module *module, const hlo_prepare_options *options)
{
    const hlo_graph *graph = hlo_module_graph(module);
    grid g = {module->replicas, module->partitions, false, false};

    if (options->replicas)
        return (grid){options->replicas, options->partitions, true, true};
    for (size_t i = 1; i < module->store.instrs.count; i++) {
        hlo_node op = {graph, &graph->instrs[i]};
        hlo_opcode opcode = hlo_opcode_of(&op);
        bool is_transfer = opcode == HLO_OP_SEND || opcode == HLO_OP_RECV;
        if (opcode == HLO_OP_RUN_PARALLEL)
            return (grid){1, 1, false, false};
        if (is_transfer ? hlo_attr_int(&op, CHANNEL_HOST) : !hlo_has_groups(opcode) && !hlo_has_pairs(opcode))
            continue;
        grow_for(&g, &op);
        g.is_needed |= is_transfer || g.replicas > 1 || g.partitions > 1;
    }
    return g;
}

hlo_grid hlo_grid_of_ops(const hlo_module *module)
{
    grid g = grid_of(module, &(hlo_prepare_options){0});

    return (hlo_grid){.replicas = g.replicas, .partitions = g.partitions};
}

bool hlo_needs_processes(const hlo_module *module, const hlo_prepare_options *options)
{
    return grid_of(module, options).is_needed;
}

/* `shape` with a leading dimension, over `dims`. */
static hlo_shape stacked(hlo_shape shape, int64_t count, int64_t dims[HLO_MAX_RANK + 1])
{
    dims[0] = count;
    for (int d = 0; d < shape.rank; d++)
        dims[d + 1] = shape.dims[d];
    return hlo_shape_of(shape.dtype, shape.rank + 1, dims);
}

/* Adds a parameter, and puts each process's argument for it `stride` after that of the one before. */
static void add_parameter(hlo_copier *copier, hlo_value original, hlo_value *operands, size_t stride)
{
    const grid *g = copier->user;
    hlo_builder *to = copier->to;
    hlo_shape shape = hlo_value_shape(hlo_module_graph(copier->from), original);
    int64_t count = g->replicas * g->partitions, dims[HLO_MAX_RANK + 1];
    hlo_value whole = hlo_parameter(to, hlo_shape_type(to, g->is_stacked ? stacked(shape, count, dims) : shape),
                                    hlo_parameter_name(copier->from, original));

    for (int64_t p = 0; p < count; p++)
        operands[(size_t)p * stride] =
            g->is_stacked ? hlo_emit_reshape(to, hlo_emit_slice(to, whole, 0, p, p + 1), shape.rank, shape.dims)
                          : whole;
}

static hlo_value stack_results(hlo_copier *copier, hlo_value first, hlo_value stride, size_t count)
{
    hlo_value *pieces = hlo_copier_room(copier, count, sizeof *pieces);
    int64_t dims[HLO_MAX_RANK + 1];
    hlo_shape piece = stacked(hlo_shape_of_value(copier->to, first), 1, dims);

    for (size_t p = 0; pieces && p < count; p++)
        pieces[p] = hlo_emit_reshape(copier->to, first + (hlo_value)p * stride, piece.rank, piece.dims);
    return hlo_build(copier->to, HLO_OP_CONCATENATE, pieces, count, &HLO_INTS("dimension", 0), 1);
}

static hlo_function wrap_entry(hlo_copier *copier)
{
    const grid *g = copier->user;
    const hlo_graph *graph = hlo_module_graph(copier->from);
    const hlo_function_record *entry = &graph->functions[copier->from->entry];
    size_t count = (size_t)(g->replicas * g->partitions), arity = entry->parameters.count;
    hlo_function process = hlo_copy_function(copier, copier->from->entry);
    hlo_function *regions = hlo_copier_room(copier, count, sizeof *regions);
    hlo_value *operands = hlo_copier_room(copier, arity, count * sizeof *operands);
    hlo_value *results = hlo_copier_room(copier, entry->results.count, sizeof *results);

    if (!regions || !operands || !results)
        return 0;
    hlo_begin_function(copier->to, NULL);
    for (size_t i = 0; i < arity; i++)
        add_parameter(copier, hlo_span_id(graph, entry->parameters, i), operands + i, arity);
    for (size_t p = 0; p < count; p++)
        regions[p] = process;

    hlo_attr attrs[] = {HLO_INTS("num_replicas", g->replicas),
                        HLO_INTS("num_partitions", g->partitions),
                        HLO_INTS("has_host", 1),
                        {NULL, HLO_ATTR_REGIONS, count, regions}};
    hlo_value first = hlo_build(copier->to, HLO_OP_RUN_PARALLEL, operands, count * arity, attrs, HLO_COUNT(attrs));
    for (hlo_value i = 0; first && i < entry->results.count; i++)
        results[i] = g->is_stacked ? stack_results(copier, first + i, entry->results.count, count) : first + i;
    return hlo_end_function(copier->to, results, entry->results.count);
}

/* The partition of a custom call whose sharding names one, or -1. */
static int64_t sole_partition(const hlo_node *op)
{
    static const char maximal[] = "maximal device=";
    const char *at = hlo_opcode_of(op) == HLO_OP_CUSTOM_CALL ? strstr(hlo_attr_text(op, CALL_SHARDING), maximal) : NULL;

    return at ? strtol(at + strlen(maximal), NULL, 10) : -1;
}

/* The call's results, made by the call or, in the other branch, of zeros. */
static hlo_function call_branch(hlo_copier *copier, const hlo_node *op, bool calls)
{
    hlo_builder *to = copier->to;
    hlo_value *results = hlo_copier_room(copier, (size_t)hlo_result_count(op) + 1, sizeof *results);

    hlo_begin_function(to, NULL);
    hlo_value first = calls ? hlo_copy_instr(copier, op, NULL) : 0;
    for (int i = 0; results && i < hlo_result_count(op); i++) {
        hlo_shape shape = hlo_result_shape(op, i);
        if (calls)
            results[i] = first + (hlo_value)i;
        else if (shape.dtype == HLO_TOKEN)
            results[i] = hlo_build(to, HLO_OP_AFTER_ALL, NULL, 0, NULL, 0);
        else
            results[i] = hlo_emit_filled(to, shape, 0);
    }
    return hlo_end_function(to, results, (size_t)hlo_result_count(op));
}

/* A call that is placed on one partition, as JAX's callbacks are, happens there alone. The others get its results. */
static bool call_once(hlo_copier *copier, const hlo_node *op)
{
    const grid *g = copier->user;
    hlo_builder *to = copier->to;
    int64_t caller = sole_partition(op);

    if (caller < 0 || caller >= g->partitions || g->partitions == 1 || g->is_stacked)
        return false;

    int64_t *group = hlo_copier_room(copier, (size_t)g->partitions, sizeof *group);
    for (int64_t i = 0; group && i < g->partitions; i++)
        group[i] = (caller + i) % g->partitions;

    hlo_value is_caller = hlo_emit_compare(to, HLO_EQ, hlo_build(to, HLO_OP_PARTITION_ID, NULL, 0, NULL, 0),
                                           hlo_emit_int(to, HLO_U32, caller));
    hlo_function calling = call_branch(copier, op, true), idle = call_branch(copier, op, false);
    hlo_value first = hlo_build(to, HLO_OP_IF, &is_caller, 1, HLO_ATTRS(HLO_REGIONS(calling, idle)));
    for (int i = 0; first && i < hlo_result_count(op); i++) {
        hlo_value own = first + (hlo_value)i;
        copier->values[hlo_result_value(op, i)] =
            hlo_result_shape(op, i).dtype == HLO_TOKEN
                ? own
                : hlo_build(to, HLO_OP_COLLECTIVE_BROADCAST, &own, 1,
                            HLO_ATTRS(hlo_list_attr("replica_groups", (hlo_list){group, (int)g->partitions}),
                                      HLO_INTS("group_size", g->partitions), HLO_INTS("channel_id", 1)));
    }
    return true;
}

hlo_status hlo_distribute(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy,
                          hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = call_once, .copy_entry = wrap_entry};
    grid g = grid_of(module, options);
    int64_t count = hlo_saturating_mul(g.replicas, g.partitions);
    int64_t ports = (int64_t)(module->parameters.count + module->results.count);

    if (count > HLO_MAX_PROCESSES || (uint64_t)(count * ports) > module->store.config.max_instructions)
        return hlo_fail(diag, HLO_LIMIT, "%" PRId64 " replicas by %" PRId64 " partitions are too many processes",
                        g.replicas, g.partitions);
    return hlo_copy_module(module, &pass, &g, copy, diag);
}
