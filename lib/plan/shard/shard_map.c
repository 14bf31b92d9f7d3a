/* lib/plan/shard evaluates shard_maps. A shard_map runs its region on each device of a *mesh*, on that device's
 * *tile* of each operand. A *sharding* says which device has which tile (tiling.h). Each device is one simulated
 * process.
 *
 * - Every device holds the whole of each tensor outside a shard_map. So it enters one by slicing out its own tile,
 *   and leaves by gathering the others'.
 * - Both steps are local, which serves nested maps, and the forms that mark only the edges of a map, alike.
 * - A map that is outlined (outline.h) needs no gathering. */
#include "plan/shard/shard_map.h"

#include <string.h>

#include "graph/emit.h"
#include "plan/shard/tiling.h"

/* How far apart in tiling->devices the holders of neighbouring tiles lie. */
static int64_t stride_of(const hlo_tiling *tiling, int dimension)
{
    int64_t stride = tiling->count;

    for (int d = 0; d <= dimension; d++)
        stride /= tiling->tiles[d];
    return stride;
}

/* Looks up where this device's tile starts. */
static hlo_value own_start(hlo_copier *copier, const hlo_tiling *tiling, int d, int64_t tile_size)
{
    hlo_builder *to = copier->to;

    if (tiling->tiles[d] == 1)
        return hlo_emit_int(to, HLO_S64, 0);

    size_t size = (size_t)tiling->count * sizeof(int64_t);
    int64_t *starts = hlo_builder_room(to, size), stride = stride_of(tiling, d);
    for (int64_t i = 0; starts && i < tiling->count; i++)
        starts[tiling->devices[i]] = i / stride % tiling->tiles[d] * tile_size;

    hlo_value table = hlo_constant_in_place(to, hlo_tensor_type(to, HLO_S64, 1, &tiling->count), starts, size);
    hlo_value id = hlo_build(to, HLO_OP_PARTITION_ID, NULL, 0, NULL, 0);
    hlo_value start = hlo_build(to, HLO_OP_DYNAMIC_SLICE, HLO_VALUES(table, id), &HLO_INTS("slice_sizes", 1), 1);
    return hlo_emit_reshape(to, start, 0, NULL);
}

static hlo_value slice_own_tile(hlo_copier *copier, hlo_value whole, const hlo_tiling *tiling)
{
    hlo_value operands[1 + HLO_MAX_RANK] = {whole};
    int64_t sizes[HLO_MAX_RANK];
    hlo_shape shape = hlo_shape_of_value(copier->to, whole);

    for (int d = 0; d < tiling->rank; d++) {
        if (shape.dims[d] == HLO_DYNAMIC || shape.dims[d] % tiling->tiles[d] != 0)
            return !hlo_refuse(copier, HLO_INVALID, "dimension %d of %s cannot be split among %" PRId64 " devices", d,
                               hlo_shape_text(shape).text, tiling->tiles[d]);
        sizes[d] = shape.dims[d] / tiling->tiles[d];
    }
    for (int d = 0; d < tiling->rank; d++)
        operands[1 + d] = own_start(copier, tiling, d, sizes[d]);
    return hlo_build(copier->to, HLO_OP_DYNAMIC_SLICE, operands, 1 + (size_t)tiling->rank,
                     HLO_ATTRS(hlo_list_attr("slice_sizes", (hlo_list){sizes, tiling->rank})));
}

/* The first device along the unreduced axes takes the whole sum as its term, and the others take zeros. */
static hlo_value take_own_term(hlo_copier *copier, hlo_value tile, const hlo_tiling *tiling)
{
    hlo_builder *to = copier->to;
    hlo_value term = own_start(copier, tiling, tiling->rank, 1);
    hlo_value is_first = hlo_emit_compare(to, HLO_EQ, term, hlo_emit_int(to, HLO_S64, 0));

    return hlo_emit_select(to, is_first, tile, hlo_emit_filled(to, hlo_shape_of_value(to, tile), 0));
}

/* Joins the tiles along dimension `d`, or, if that is the rank, adds up the terms. */
static hlo_value combine_along(hlo_copier *copier, hlo_value tile, const hlo_tiling *tiling, int d)
{
    int64_t size = tiling->tiles[d], stride = stride_of(tiling, d), count = tiling->count * copier->from->replicas;
    int64_t *groups = hlo_copier_room(copier, (size_t)hlo_min(count, INT32_MAX), sizeof *groups);
    bool adds = d == tiling->rank;

    if (!groups || count > INT32_MAX)
        return !hlo_refuse(copier, HLO_LIMIT, "there are too many devices");
    for (int64_t i = 0; i < count; i++) {
        int64_t group = i % tiling->count / size, first = group / stride * stride * size + group % stride;
        groups[i] = i - i % tiling->count + tiling->devices[first + i % size * stride];
    }

    hlo_function adder = adds ? hlo_emit_adder(copier->to, hlo_shape_of_value(copier->to, tile).dtype) : 0;
    return hlo_build(copier->to, adds ? HLO_OP_ALL_REDUCE : HLO_OP_ALL_GATHER, &tile, 1,
                     HLO_ATTRS(hlo_list_attr("replica_groups", (hlo_list){groups, (int)count}),
                               HLO_INTS("group_size", size), HLO_INTS("channel_id", 1),
                               HLO_INTS("use_global_device_ids", 1),
                               adds ? HLO_REGIONS(adder) : HLO_INTS("all_gather_dim", d)));
}

static void check_shape(hlo_copier *copier, hlo_value x, hlo_type declared)
{
    hlo_shape wanted = hlo_type_shape(hlo_module_graph(copier->from), declared);
    hlo_shape shape = hlo_shape_of_value(copier->to, x);

    if (shape.dtype != wanted.dtype || !hlo_shapes_agree(shape, wanted))
        hlo_refuse(copier, HLO_INVALID, "its sharding gives %s, but %s is declared", hlo_shape_text(shape).text,
                   hlo_shape_text(wanted).text);
}

/* Takes `x` into the map or out of it. */
static hlo_value cross(hlo_copier *copier, hlo_value x, const hlo_tiling *tiling, bool enters)
{
    if (!hlo_builder_ok(copier->to, true))
        return 0;
    if (tiling->devices && enters)
        x = slice_own_tile(copier, x, tiling);
    if (tiling->devices && enters && tiling->tiles[tiling->rank] > 1)
        x = take_own_term(copier, x, tiling);
    for (int d = tiling->rank; tiling->devices && !enters && d >= 0; d--)
        if (tiling->tiles[d] > 1)
            x = combine_along(copier, x, tiling, d);
    return x;
}

/* The same for all the `count` values that `op` takes across an edge of its map. */
static void cross_all(hlo_copier *copier, hlo_outliner *outliner, const hlo_node *op, bool enters, hlo_value *values,
                      const hlo_tiling *tilings, size_t count)
{
    if (!enters && op->instr == outliner->end) {
        hlo_end_outline(copier, outliner, values, tilings, count);
        return;
    }
    if (enters)
        hlo_begin_outline(copier, outliner, op, values);
    for (size_t i = 0; i < count; i++)
        values[i] = cross(copier, values[i], &tilings[i], enters);
}

static hlo_tiling tiling_for(hlo_copier *copier, hlo_value x)
{
    hlo_shape shape = hlo_shape_of_value(copier->to, x);

    if (shape.dtype == HLO_TUPLE)
        hlo_refuse(copier, HLO_INVALID, "a tuple cannot be sharded");
    return (hlo_tiling){.rank = shape.dtype == HLO_TUPLE ? 0 : shape.rank};
}

/* Gives the values on the other side of the edge, or NULL after an error. */
static hlo_value *cross_manual(hlo_copier *copier, hlo_outliner *outliner, const hlo_node *op, bool enters)
{
    hlo_span from = enters ? op->instr->operands : hlo_region(op, 0)->results;
    hlo_manual_lists lists = {hlo_attr_list(op, enters ? MANUAL_IN : MANUAL_OUT),
                              hlo_attr_list(op, enters ? MANUAL_IN_SUMMED : MANUAL_OUT_SUMMED)};
    hlo_value *values = hlo_mapped_values(copier, from);
    hlo_tiling *tilings = hlo_copier_room(copier, from.count, sizeof *tilings);

    for (size_t i = 0; i < from.count && hlo_builder_ok(copier->to, true); i++) {
        tilings[i] = tiling_for(copier, values[i]);
        hlo_manual_tiling(copier, op, &lists, &tilings[i]);
    }
    if (hlo_builder_ok(copier->to, true))
        cross_all(copier, outliner, op, enters, values, tilings, from.count);
    return hlo_builder_ok(copier->to, true) ? values : NULL;
}

static void define(hlo_copier *copier, hlo_value original, hlo_value x)
{
    check_shape(copier, x, hlo_module_graph(copier->from)->values[original].type);
    copier->values[original] = x;
}

/* A module is run for each device only if some op needs another device. A map's effects, such as its callbacks, must
 * happen on every one even if it gives nothing back, so the devices meet at its end. */
static void meet(hlo_builder *to)
{
    hlo_function adder = hlo_emit_adder(to, HLO_S32);
    hlo_value nothing = hlo_emit_int(to, HLO_S32, 0);

    hlo_build(to, HLO_OP_ALL_REDUCE, &nothing, 1, HLO_ATTRS(HLO_INTS("channel_id", 1), HLO_REGIONS(adder)));
}

static bool expand_manual(hlo_copier *copier, hlo_outliner *outliner, const hlo_node *op)
{
    const hlo_value *tiles = cross_manual(copier, outliner, op, true);

    for (int i = 0; tiles && i < hlo_operand_count(op); i++)
        define(copier, hlo_span_id(op->graph, hlo_region(op, 0)->parameters, (size_t)i), tiles[i]);
    hlo_copy_body(copier, hlo_region_id(op, 0));
    if (!outliner->is_possible && copier->from->partitions > 1 &&
        copier->from->functions.at[hlo_region_id(op, 0)].has_effect)
        meet(copier->to);

    const hlo_value *wholes = cross_manual(copier, outliner, op, false);
    for (int i = 0; wholes && i < hlo_result_count(op); i++)
        define(copier, hlo_result_value(op, i), wholes[i]);
    return true;
}

/* HLO has the results in one tuple. */
static bool expand_shardy_call(hlo_copier *copier, hlo_outliner *outliner, const hlo_node *op, bool enters)
{
    const char *at = strstr(hlo_attr_text(op, CALL_FRONTEND), enters ? "in_shardings" : "out_shardings");
    hlo_value *values = hlo_mapped_values(copier, op->instr->operands);
    bool is_tuple = hlo_result_count(op) == 1 && hlo_result_shape(op, 0).dtype == HLO_TUPLE;
    int count = is_tuple ? hlo_result_shape(op, 0).rank : hlo_result_count(op);

    at = at ? strchr(at, '[') : NULL;
    if (!at++ || count != hlo_operand_count(op))
        return hlo_refuse(copier, HLO_INVALID, "%s needs a sharding and a result for each operand",
                          hlo_attr_text(op, CALL_TARGET));

    hlo_tiling *tilings = hlo_copier_room(copier, (size_t)count, sizeof *tilings);
    for (int i = 0; i < count && hlo_builder_ok(copier->to, true); i++) {
        tilings[i] = tiling_for(copier, values[i]);
        hlo_shardy_tiling(copier, op, &at, &tilings[i]);
    }
    if (hlo_builder_ok(copier->to, true))
        cross_all(copier, outliner, op, enters, values, tilings, (size_t)count);
    for (int i = 0; i < count && hlo_builder_ok(copier->to, true); i++) {
        if (is_tuple)
            check_shape(copier, values[i], (hlo_type)hlo_result_shape(op, 0).dims[i]);
        else
            define(copier, hlo_result_value(op, i), values[i]);
    }
    return !is_tuple ||
           hlo_map_results(copier, op, hlo_build(copier->to, HLO_OP_TUPLE, values, (size_t)count, NULL, 0));
}

/* The whole tensor's sharding is on the op that makes it. */
static bool expand_gspmd_call(hlo_copier *copier, hlo_outliner *outliner, const hlo_node *op, bool enters)
{
    (void)outliner;
    if (hlo_operand_count(op) != 1 || hlo_result_count(op) != 1)
        return hlo_refuse(copier, HLO_INVALID, "%s has one operand and one result", hlo_attr_text(op, CALL_TARGET));

    hlo_node whole = enters ? hlo_definition(copier->from, hlo_operand_value(op, 0)) : *op;
    hlo_value x = hlo_mapped(copier, op, 0);
    hlo_tiling tiling = tiling_for(copier, x);
    const char *sharding = hlo_opcode_of(&whole) == HLO_OP_CUSTOM_CALL ? hlo_attr_text(&whole, CALL_SHARDING) : "";
    hlo_shape before = hlo_operand_shape(op, 0), after = hlo_result_shape(op, 0);
    if (hlo_xla_tiling(copier, sharding, &tiling) &&
        hlo_merge_tiles(copier, enters ? before : after, enters ? after : before, &tiling))
        define(copier, hlo_result_value(op, 0), cross(copier, x, &tiling, enters));
    return true;
}

/* A call that enters a map or leaves one. */
typedef struct {
    const char *target;
    bool (*expand)(hlo_copier *copier, hlo_outliner *outliner, const hlo_node *op, bool enters);
    bool enters;
} edge;

static const edge *edge_of(const hlo_node *op)
{
    static const edge edges[] = {
        {HLO_SHARDY_ENTER, expand_shardy_call, true},
        {HLO_SHARDY_LEAVE, expand_shardy_call, false},
        {"SPMDFullToShardShape", expand_gspmd_call, true},
        {"SPMDShardToFullShape", expand_gspmd_call, false},
    };

    for (size_t i = 0; hlo_opcode_of(op) == HLO_OP_CUSTOM_CALL && i < HLO_COUNT(edges); i++)
        if (strcmp(edges[i].target, hlo_attr_text(op, CALL_TARGET)) == 0)
            return &edges[i];
    return NULL;
}

bool hlo_expand_shard_map(hlo_copier *copier, hlo_outliner *outliner, const hlo_node *op)
{
    const edge *call = edge_of(op);

    if (hlo_opcode_of(op) == HLO_OP_MANUAL_COMPUTATION)
        return expand_manual(copier, outliner, op);
    return call && call->expand(copier, outliner, op, call->enters);
}

bool hlo_is_edge_of_map(const hlo_node *op)
{
    return edge_of(op) != NULL;
}

bool hlo_has_shard_map_calls(const hlo_module *module)
{
    const hlo_graph *graph = hlo_module_graph(module);

    for (size_t i = 1; i < module->store.instrs.count; i++)
        if (edge_of(&(hlo_node){graph, &graph->instrs[i]}))
            return true;
    return false;
}
