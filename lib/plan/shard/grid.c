/* How many devices a module asks of a backend, and whether a compiler has yet to split it among them. */
#include "plan/shard/grid.h"

#include <stdlib.h>

#include "graph/annotations.h"
#include "op/groups.h"
#include "plan/shard/shard_map.h"

/* The product of the numbers that follow any of the `marks` in the first `length` characters. */
static int64_t product_after(const char *marks, const char *text, size_t length)
{
    int64_t product = 1;

    for (size_t i = 0; i < length; i++)
        if (strchr(marks, text[i]) && text[i + 1] >= '1' && text[i + 1] <= '9')
            product = hlo_saturating_mul(product, strtoll(text + i + 1, NULL, 10));
    return product;
}

/* {devices=[2,2]<=[4]} needs four devices, and {maximal device=1} two. */
static int64_t devices_in_sharding(const char *text)
{
    const char *tiles = strstr(text, "devices=["), *holder = strstr(text, "maximal device=");

    if (tiles)
        return product_after("[,", tiles, strcspn(tiles, "]"));
    return holder ? hlo_saturating_add(strtoll(strchr(holder, '=') + 1, NULL, 10), 1) : 1;
}

/* Each line is like sdy.mesh @mesh = <["x"=2, "y"=2]>. */
static int64_t devices_in_meshes(const char *lines)
{
    int64_t most = 1;

    for (const char *axes = strstr(lines, "<["); axes; axes = strstr(axes + 1, "<["))
        most = hlo_max(most, product_after("=", axes, strcspn(axes, "]")));
    return most;
}

static int64_t devices_in_shardings(const hlo_module *module)
{
    const hlo_graph *graph = hlo_module_graph(module);
    int64_t most = devices_in_meshes(hlo_annotation(module, hlo_on_module(), HLO_SDY_MESHES));

    for (int is_result = 0; is_result < 2; is_result++)
        for (uint32_t i = 0; i < module->annotations[is_result].count; i++)
            most = hlo_max(most,
                           devices_in_sharding(hlo_annotation(module, (hlo_bearer){is_result, i}, HLO_XLA_SHARDING)));
    for (size_t i = 1; i < module->store.instrs.count; i++) {
        hlo_node op = {graph, &graph->instrs[i]};
        if (hlo_opcode_of(&op) == HLO_OP_CUSTOM_CALL)
            most = hlo_max(most, devices_in_sharding(hlo_attr_text(&op, CALL_SHARDING)));
    }
    return most;
}

static bool tells_partitions_apart(const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    if (hlo_has_groups(opcode) || opcode == HLO_OP_COLLECTIVE_PERMUTE)
        return hlo_grouping_of(op) != HLO_CROSS_REPLICA;
    return opcode == HLO_OP_PARTITION_ID;
}

hlo_grid hlo_module_grid(const hlo_module *module)
{
    if (!module)
        return (hlo_grid){.replicas = 1, .partitions = 1};

    const hlo_graph *graph = hlo_module_graph(module);
    hlo_grid grid = hlo_grid_of_ops(module);
    bool has_maps = false, has_partitions = false;

    grid.uses_shardy = *hlo_annotation(module, hlo_on_module(), HLO_SDY_MESHES) ||
                       strstr(graph->text + module->frontend_attributes, "xla.sdy");
    for (size_t i = 1; i < module->store.instrs.count; i++) {
        hlo_node op = {graph, &graph->instrs[i]};
        grid.uses_shardy |= hlo_opcode_of(&op) == HLO_OP_MANUAL_COMPUTATION;
        has_maps |= hlo_opcode_of(&op) == HLO_OP_MANUAL_COMPUTATION || hlo_is_edge_of_map(&op);
        has_partitions |= tells_partitions_apart(&op);
    }
    for (hlo_value value = 1; value < module->annotations[false].count; value++)
        grid.uses_shardy |= *hlo_annotation(module, hlo_on_value(value), HLO_SDY_SHARDING) != '\0';
    if (module->partitions == 1)
        grid.partitions = hlo_max(grid.partitions, devices_in_shardings(module));
    /* Before the partitioner, only the inside of a shard_map may know of other partitions. */
    grid.is_partitioned = grid.partitions > 1 && has_partitions && !has_maps;
    return grid;
}
