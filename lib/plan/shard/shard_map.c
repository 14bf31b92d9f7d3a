/* Every device holds the whole of each tensor outside a shard_map. So it enters one by slicing out its own tile, and
 * leaves by gathering the others'. Both steps are local, which serves nested maps, and the forms that mark only the
 * edges of a map, alike. */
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

static hlo_value gather_along(hlo_copier *copier, hlo_value tile, const hlo_tiling *tiling, int d)
{
    int64_t size = tiling->tiles[d], stride = stride_of(tiling, d), count = tiling->count * copier->from->replicas;
    int64_t *groups = hlo_copier_room(copier, (size_t)hlo_min(count, INT32_MAX), sizeof *groups);

    if (!groups || count > INT32_MAX)
        return !hlo_refuse(copier, HLO_LIMIT, "there are too many devices");
    for (int64_t i = 0; i < count; i++) {
        int64_t group = i % tiling->count / size, first = group / stride * stride * size + group % stride;
        groups[i] = i - i % tiling->count + tiling->devices[first + i % size * stride];
    }
    return hlo_build(copier->to, HLO_OP_ALL_GATHER, &tile, 1,
                     HLO_ATTRS(hlo_list_attr("replica_groups", (hlo_list){groups, (int)count}),
                               HLO_INTS("group_size", size), HLO_INTS("all_gather_dim", d), HLO_INTS("channel_id", 1),
                               HLO_INTS("use_global_device_ids", 1)));
}

/* Takes `x` into the map or out of it, and checks that it is then as the original's type `declared` says. */
static hlo_value cross(hlo_copier *copier, hlo_value x, const hlo_tiling *tiling, bool enters, hlo_type declared)
{
    hlo_shape wanted = hlo_type_shape(hlo_module_graph(copier->from), declared);

    if (!hlo_builder_ok(copier->to, true))
        return 0;
    if (tiling->devices && enters)
        x = slice_own_tile(copier, x, tiling);
    for (int d = 0; tiling->devices && !enters && d < tiling->rank; d++)
        if (tiling->tiles[d] > 1)
            x = gather_along(copier, x, tiling, d);

    hlo_shape shape = hlo_shape_of_value(copier->to, x);
    if (shape.dtype != wanted.dtype || !hlo_shapes_agree(shape, wanted))
        hlo_refuse(copier, HLO_INVALID, "its sharding gives %s, but %s is declared", hlo_shape_text(shape).text,
                   hlo_shape_text(wanted).text);
    return x;
}

static hlo_tiling tiling_for(hlo_copier *copier, hlo_value x)
{
    hlo_shape shape = hlo_shape_of_value(copier->to, x);

    if (shape.dtype == HLO_TUPLE)
        hlo_refuse(copier, HLO_INVALID, "a tuple cannot be sharded");
    return (hlo_tiling){.rank = shape.dtype == HLO_TUPLE ? 0 : shape.rank};
}

static void cross_manual(hlo_copier *copier, const hlo_node *op, hlo_list *shardings, bool enters, hlo_value from,
                         hlo_value to)
{
    hlo_tiling tiling = tiling_for(copier, copier->values[from]);

    if (hlo_manual_tiling(copier, op, shardings, &tiling))
        copier->values[to] = cross(copier, copier->values[from], &tiling, enters, op->graph->values[to].type);
}

static bool expand_manual(hlo_copier *copier, const hlo_node *op)
{
    const hlo_function_record *body = hlo_region(op, 0);
    hlo_list in = hlo_attr_list(op, MANUAL_IN), out = hlo_attr_list(op, MANUAL_OUT);

    for (int i = 0; i < hlo_operand_count(op) && hlo_builder_ok(copier->to, true); i++)
        cross_manual(copier, op, &in, true, hlo_operand_value(op, i),
                     hlo_span_id(op->graph, body->parameters, (size_t)i));
    hlo_copy_body(copier, hlo_region_id(op, 0));
    for (int i = 0; i < hlo_result_count(op) && hlo_builder_ok(copier->to, true); i++)
        cross_manual(copier, op, &out, false, hlo_span_id(op->graph, body->results, (size_t)i),
                     hlo_result_value(op, i));
    return true;
}

/* HLO has the results in one tuple. */
static bool expand_shardy_call(hlo_copier *copier, const hlo_node *op, bool enters)
{
    const char *at = strstr(hlo_attr_text(op, CALL_FRONTEND), enters ? "in_shardings" : "out_shardings");
    hlo_value *values = hlo_mapped_values(copier, op->instr->operands);
    bool is_tuple = hlo_result_count(op) == 1 && hlo_result_shape(op, 0).dtype == HLO_TUPLE;
    int count = is_tuple ? hlo_result_shape(op, 0).rank : hlo_result_count(op);

    at = at ? strchr(at, '[') : NULL;
    if (!at++ || count != hlo_operand_count(op))
        return hlo_refuse(copier, HLO_INVALID, "%s needs a sharding and a result for each operand",
                          hlo_attr_text(op, CALL_TARGET));
    for (int i = 0; values && i < count; i++) {
        hlo_tiling tiling = tiling_for(copier, values[i]);
        if (!hlo_shardy_tiling(copier, op, &at, &tiling))
            return true;
        values[i] = cross(copier, values[i], &tiling, enters,
                          is_tuple ? (hlo_type)hlo_result_shape(op, 0).dims[i] : hlo_result_type(op, i));
        if (!is_tuple)
            copier->values[hlo_result_value(op, i)] = values[i];
    }
    return !is_tuple ||
           hlo_map_results(copier, op, hlo_build(copier->to, HLO_OP_TUPLE, values, (size_t)count, NULL, 0));
}

/* The whole tensor's sharding is on the op that makes it. */
static bool expand_gspmd_call(hlo_copier *copier, const hlo_node *op, bool enters)
{
    if (hlo_operand_count(op) != 1 || hlo_result_count(op) != 1)
        return hlo_refuse(copier, HLO_INVALID, "%s has one operand and one result", hlo_attr_text(op, CALL_TARGET));

    hlo_node whole = enters ? hlo_definition(copier->from, hlo_operand_value(op, 0)) : *op;
    hlo_value x = hlo_mapped(copier, op, 0);
    hlo_tiling tiling = tiling_for(copier, x);
    const char *sharding = hlo_opcode_of(&whole) == HLO_OP_CUSTOM_CALL ? hlo_attr_text(&whole, CALL_SHARDING) : "";
    return !hlo_xla_tiling(copier, sharding, &tiling) ||
           hlo_map_results(copier, op, cross(copier, x, &tiling, enters, hlo_result_type(op, 0)));
}

/* A call that enters a map or leaves one. */
typedef struct {
    const char *target;
    bool (*expand)(hlo_copier *copier, const hlo_node *op, bool enters);
    bool enters;
} edge;

static const edge *edge_of(const hlo_node *op)
{
    static const edge edges[] = {
        {"xla.sdy.GlobalToLocalShape", expand_shardy_call, true},
        {"xla.sdy.LocalToGlobalShape", expand_shardy_call, false},
        {"SPMDFullToShardShape", expand_gspmd_call, true},
        {"SPMDShardToFullShape", expand_gspmd_call, false},
    };

    for (size_t i = 0; hlo_opcode_of(op) == HLO_OP_CUSTOM_CALL && i < HLO_COUNT(edges); i++)
        if (strcmp(edges[i].target, hlo_attr_text(op, CALL_TARGET)) == 0)
            return &edges[i];
    return NULL;
}

bool hlo_expand_shard_map(hlo_copier *copier, const hlo_node *op)
{
    const edge *call = edge_of(op);

    if (hlo_opcode_of(op) == HLO_OP_MANUAL_COMPUTATION)
        return expand_manual(copier, op);
    return call && call->expand(copier, op, call->enters);
}

bool hlo_has_shard_map_calls(const hlo_module *module)
{
    const hlo_graph *graph = hlo_module_graph(module);

    for (size_t i = 1; i < module->store.instrs.count; i++)
        if (edge_of(&(hlo_node){graph, &graph->instrs[i]}))
            return true;
    return false;
}
