/* XLA calls a partitioned callback, such as that of jax.debug.print(..., partitioned=True), on every device, with the
 * tiles that the device holds. Here tensors are whole, so the tiles are cut out of them. */
#include "graph/copy.h"
#include "graph/emit.h"
#include "pjrt/sharding.h"

typedef struct {
    const pjrt_spread *spreads;
    size_t device_count;
    int map_depth; /* inside a shard_map, each device makes the call anyway */
} partitioning;

static bool is_partitioned_callback(const hlo_node *op)
{
    return hlo_opcode_of(op) == HLO_OP_CUSTOM_CALL &&
           strcmp(hlo_attr_text(op, CALL_TARGET), "xla_ffi_partitioned_python_cpu_callback") == 0;
}

static hlo_value tile_of(hlo_builder *to, hlo_value whole, pjrt_spread spread, size_t device)
{
    hlo_shape shape = hlo_shape_of_value(to, whole);
    hlo_value tile = whole;

    for (int d = 0; spread && d < shape.rank; d++) {
        if (!spread[d].count)
            continue;

        int64_t size = shape.dims[d] / (int64_t)spread[d].count, start = spread[d].tile_of[device] * size;
        tile = hlo_emit_slice(to, tile, d, start, start + size);
    }
    return tile;
}

/* Each call is placed on the first device, so that it happens once even where the devices are simulated. */
static bool call_for_each_device(hlo_copier *copier, const hlo_node *op)
{
    const partitioning *p = copier->user;
    hlo_value *operands = hlo_copier_room(copier, (size_t)hlo_operand_count(op), sizeof *operands);
    hlo_type *types = hlo_copier_room(copier, (size_t)hlo_result_count(op), sizeof *types);
    hlo_attr attrs[2 * HLO_MAX_ATTRS];
    size_t attr_count = hlo_attrs_of(op, attrs);

    if (!operands || !types)
        return true;
    for (int i = 0; i < hlo_result_count(op); i++) {
        if (hlo_result_shape(op, i).dtype != HLO_TOKEN)
            return hlo_refuse(copier, HLO_UNSUPPORTED, "a partitioned callback cannot have results");
        types[i] = hlo_copy_type(copier, hlo_result_type(op, i));
    }
    attrs[attr_count++] = HLO_TEXT("sharding", "{maximal device=0}");
    attrs[attr_count++] = (hlo_attr){NULL, HLO_ATTR_RESULTS, (size_t)hlo_result_count(op), types};
    for (size_t device = 0; device < p->device_count; device++) {
        for (int i = 0; i < hlo_operand_count(op); i++)
            operands[i] = tile_of(copier->to, hlo_mapped(copier, op, i), p->spreads[hlo_operand_value(op, i)], device);
        hlo_map_results(
            copier, op,
            hlo_build(copier->to, HLO_OP_CUSTOM_CALL, operands, (size_t)hlo_operand_count(op), attrs, attr_count));
    }
    return true;
}

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
    partitioning *p = copier->user;

    if (hlo_opcode_of(op) == HLO_OP_MANUAL_COMPUTATION) {
        p->map_depth++;
        hlo_map_results(copier, op, hlo_copy_instr(copier, op, NULL));
        p->map_depth--;
        return true;
    }
    return p->map_depth == 0 && is_partitioned_callback(op) && !strstr(hlo_attr_text(op, CALL_SHARDING), "manual") &&
           call_for_each_device(copier, op);
}

hlo_status pjrt_partition_callbacks(const hlo_module *module, const pjrt_spread *spreads, size_t device_count,
                                    hlo_module **copy, hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = rewrite};
    const hlo_graph *graph = hlo_module_graph(module);

    *copy = NULL;
    for (size_t i = 1; i < module->store.instrs.count; i++)
        if (is_partitioned_callback(&(hlo_node){graph, &graph->instrs[i]}))
            return hlo_copy_module(module, &pass, &(partitioning){spreads, device_count, 0}, copy, diag);
    return HLO_OK;
}
