#include "plan/shard/outline.h"

#include <string.h>

#include "graph/emit.h"
#include "op/groups.h"
#include "plan/shard/shard_map.h"

static bool calls(const hlo_node *op, const char *target)
{
    return hlo_opcode_of(op) == HLO_OP_CUSTOM_CALL && strcmp(hlo_attr_text(op, CALL_TARGET), target) == 0;
}

static bool uses_only_values_since(const hlo_node *op, const hlo_node *first)
{
    for (int i = 0; i < hlo_operand_count(op); i++)
        if (op->graph->values[hlo_operand_value(op, i)].maker < (uint32_t)(first->instr - op->graph->instrs))
            return false;
    return true;
}

static hlo_function function_of(const hlo_node *op)
{
    return hlo_result_count(op) > 0 ? (hlo_function)op->graph->values[hlo_result_value(op, 0)].function : 0;
}

/* The last instruction of the map that `op` begins, if the map is closed in itself; else NULL. In HLO, Shardy writes a
 * map as a call that enters it, the call of its body, and a call that leaves it. */
static const hlo_instr *end_of_map(const hlo_module *module, const hlo_node *op)
{
    if (hlo_opcode_of(op) == HLO_OP_MANUAL_COMPUTATION)
        return op->instr;
    if (!calls(op, HLO_SHARDY_ENTER))
        return NULL;
    for (hlo_node next = {op->graph, op->instr + 1}; next.instr < op->graph->instrs + module->store.instrs.count;
         next.instr++) {
        hlo_opcode opcode = hlo_opcode_of(&next);
        if (hlo_result_count(&next) > 0 && function_of(&next) != function_of(op))
            continue;
        if (!uses_only_values_since(&next, op))
            return NULL;
        if (calls(&next, HLO_SHARDY_LEAVE))
            return next.instr;
        if (opcode != HLO_OP_CALL && opcode != HLO_OP_GET_TUPLE_ELEMENT && opcode != HLO_OP_TUPLE)
            return NULL;
    }
    return NULL;
}

static bool differs_between_devices(const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    return hlo_has_groups(opcode) || hlo_has_pairs(opcode) || opcode == HLO_OP_PARTITION_ID ||
           opcode == HLO_OP_RUN_PARALLEL || hlo_is_edge_of_map(op);
}

static bool is_uniform_outside_maps(const hlo_module *module, hlo_function function, bool *is_checked)
{
    const hlo_graph *graph = hlo_module_graph(module);
    const hlo_function_record *record = &graph->functions[function];
    const hlo_instr *end = NULL;

    is_checked[function] = true;
    for (size_t i = 0; i < record->body.count; i++) {
        hlo_node op = hlo_body_node(graph, record, i);
        if (!end || op.instr > end)
            end = end_of_map(module, &op);
        if (end)
            continue;
        if (differs_between_devices(&op))
            return false;
        for (int k = 0; k < hlo_region_count(&op); k++)
            if (!is_checked[hlo_region_id(&op, k)] &&
                !is_uniform_outside_maps(module, hlo_region_id(&op, k), is_checked))
                return false;
    }
    return true;
}

/* Sizes and quantization do not pass through a run_parallel. */
bool hlo_can_outline_maps(hlo_copier *copier)
{
    const hlo_module *module = copier->from;

    if (module->replicas > 1 || module->partitions < 2 || module->partitions > HLO_MAX_PROCESSES ||
        module->has_quantized_types || module->functions.at[module->entry].is_dynamic)
        return false;

    bool *is_checked = hlo_copier_room(copier, module->functions.count, sizeof *is_checked);
    return is_checked && is_uniform_outside_maps(module, module->entry, is_checked);
}

void hlo_begin_outline(hlo_copier *copier, hlo_outliner *outliner, const hlo_node *op, hlo_value *values)
{
    if (!outliner->is_possible || outliner->end)
        return;
    outliner->end = end_of_map(copier->from, op);
    outliner->wholes = hlo_mapped_values(copier, op->instr->operands);
    outliner->whole_count = op->instr->operands.count;
    hlo_begin_function_like(copier->to, values, outliner->whole_count, values);
}

/* One tensor's tiles, as the run_parallel gives them. */
typedef struct {
    const hlo_tiling *tiling;
    hlo_value of_device_0, stride;
} tiles_of_devices;

static hlo_value tile_of(const tiles_of_devices *tiles, int64_t holder)
{
    return tiles->of_device_0 + (hlo_value)tiles->tiling->devices[holder] * tiles->stride;
}

/* The tile that `count` holders from `first` on have between them. Only an unreduced one has several terms. */
static hlo_value add_terms(hlo_copier *copier, const tiles_of_devices *tiles, int64_t first, int64_t count)
{
    int64_t terms = tiles->tiling->tiles[tiles->tiling->rank];
    hlo_value sum = tile_of(tiles, first);

    for (int64_t i = 1; i < terms; i++)
        sum = hlo_emit_binary(copier->to, HLO_OP_ADD, sum, tile_of(tiles, first + i * (count / terms)));
    return sum;
}

/* Joins the tiles along dimension `d` and all after it. Their holders are `count` of the tiling's, from `first` on. */
static hlo_value join_tiles(hlo_copier *copier, const tiles_of_devices *tiles, int d, int64_t first, int64_t count)
{
    if (d == tiles->tiling->rank)
        return add_terms(copier, tiles, first, count);

    int64_t piece_count = tiles->tiling->tiles[d], per_piece = count / piece_count;
    if (piece_count == 1)
        return join_tiles(copier, tiles, d + 1, first, count);

    hlo_value *pieces = hlo_copier_room(copier, (size_t)piece_count, sizeof *pieces);
    for (int64_t i = 0; pieces && i < piece_count; i++)
        pieces[i] = join_tiles(copier, tiles, d + 1, first + i * per_piece, per_piece);
    return hlo_build(copier->to, HLO_OP_CONCATENATE, pieces, (size_t)piece_count, &HLO_INTS("dimension", d), 1);
}

static hlo_value run_on_every_device(hlo_copier *copier, const hlo_outliner *outliner, hlo_function function,
                                     size_t result_count)
{
    size_t devices = (size_t)copier->from->partitions, arity = outliner->whole_count;

    if ((uint64_t)devices * (arity + result_count) > hlo_builder_config(copier->to)->max_instructions)
        return !hlo_refuse(copier, HLO_LIMIT, "%zu devices are too many for so many operands and results", devices);

    hlo_function *regions = hlo_copier_room(copier, devices, sizeof *regions);
    hlo_value *operands = hlo_copier_room(copier, devices * arity, sizeof *operands);
    if (!regions || !operands)
        return 0;
    for (size_t device = 0; device < devices; device++) {
        regions[device] = function;
        memcpy(operands + device * arity, outliner->wholes, arity * sizeof *operands);
    }

    hlo_attr attrs[] = {HLO_INTS("num_replicas", 1),
                        HLO_INTS("num_partitions", copier->from->partitions),
                        HLO_INTS("has_host", 1),
                        {NULL, HLO_ATTR_REGIONS, devices, regions}};
    return hlo_build(copier->to, HLO_OP_RUN_PARALLEL, operands, devices * arity, attrs, HLO_COUNT(attrs));
}

void hlo_end_outline(hlo_copier *copier, hlo_outliner *outliner, hlo_value *tiles, const hlo_tiling *tilings,
                     size_t count)
{
    hlo_value first = run_on_every_device(copier, outliner, hlo_end_function(copier->to, tiles, count), count);

    outliner->end = NULL;
    for (size_t i = 0; i < count && hlo_builder_ok(copier->to, true); i++) {
        tiles_of_devices all = {&tilings[i], first + (hlo_value)i, (hlo_value)count};
        if (!tilings[i].devices)
            tiles[i] = all.of_device_0;
        else if (tilings[i].count == copier->from->partitions)
            tiles[i] = join_tiles(copier, &all, 0, 0, tilings[i].count);
        else
            hlo_refuse(copier, HLO_INVALID,
                       "its mesh has %" PRId64 " devices, but the module has %" PRId64 " partitions", tilings[i].count,
                       copier->from->partitions);
    }
}
