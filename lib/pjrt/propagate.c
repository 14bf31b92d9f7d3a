/* Chooses the shardings that a module leaves open. Any choice is right, but a client expects XLA's, which follows the
 * parameters and the constraints through the ops. So does this, in one sweep from first to last: a result's dimension
 * is split as the operand's dimension that it comes from, unless the devices are already used up by its others. */
#include <stdio.h>

#include "graph/annotations.h"
#include "pjrt/sharding.h"

/* A callee is swept again for each call, until all sweeps together have seen the module's instructions this often. */
enum { MOST_SWEEPS = 16 };

typedef struct {
    pjrt_pool *pool;
    const hlo_module *module;
    size_t device_count;
    pjrt_spread *spreads; /* by value */
    size_t *tallies;      /* scratch, with room for a number for each device */
    size_t instrs_left;
    hlo_map known; /* from the text of a sharding to its position in `stated`, plus one */
    HLO_VECTOR(pjrt_spread) stated;
} propagation;

/* A spread that is being made. */
typedef struct {
    int rank;
    pjrt_split dims[PJRT_MAX_RANK];
    bool is_closed[PJRT_MAX_RANK];
} draft;

static size_t tile_count(const pjrt_split *dims, int rank)
{
    size_t count = 1;

    for (int d = 0; d < rank; d++)
        count *= dims[d].count ? dims[d].count : 1;
    return count;
}

/* The row-major index of a device's tile. */
static size_t tile_index(const pjrt_split *dims, int rank, size_t device)
{
    size_t index = 0;

    for (int d = 0; d < rank; d++)
        if (dims[d].count)
            index = index * dims[d].count + dims[d].tile_of[device];
    return index;
}

/* Whether every tile has as many holders as every other. */
static bool is_even(const propagation *p, const draft *made)
{
    size_t count = tile_count(made->dims, made->rank);

    if (p->device_count % count != 0)
        return false;
    memset(p->tallies, 0, count * sizeof *p->tallies);
    for (size_t device = 0; device < p->device_count; device++)
        if (++p->tallies[tile_index(made->dims, made->rank, device)] > p->device_count / count)
            return false;
    return true;
}

/* Splits dimension `d` of a value of `shape` as dimension `from` of `source` is split, if it can be. */
static void adopt(const propagation *p, draft *made, hlo_shape shape, int64_t d, pjrt_spread source, int64_t from)
{
    if (!source || !source[from].count || made->dims[d].count || made->is_closed[d] || shape.dims[d] < 1 ||
        shape.dims[d] % (int64_t)source[from].count != 0)
        return;
    made->dims[d] = source[from];
    if (!is_even(p, made))
        made->dims[d] = (pjrt_split){0};
}

static pjrt_spread keep(const propagation *p, const draft *made)
{
    pjrt_split *kept = tile_count(made->dims, made->rank) > 1 ? pjrt_room(p->pool, made->rank, sizeof *kept) : NULL;

    return kept ? memcpy(kept, made->dims, (size_t)made->rank * sizeof *kept) : NULL;
}

static pjrt_spread read_spread(const propagation *p, const char *text, int rank)
{
    pjrt_pool scratch = {0};
    draft made = {.rank = rank};
    pjrt_tiling tiling;
    /* Inside a module, a sharding that cannot be read only says nothing. */
    PJRT_Error *error = pjrt_read_tiling(&scratch, text, rank, p->device_count, &tiling);

    for (int d = 0; !error && d < rank; d++) {
        uint16_t *tile_of = tiling.tiles[d] > 1 ? pjrt_room(p->pool, p->device_count, sizeof *tile_of) : NULL;
        for (size_t device = 0; tile_of && device < p->device_count; device++)
            tile_of[device] = (uint16_t)pjrt_index_of(&tiling, device, d);
        made.dims[d] = (pjrt_split){tile_of ? (size_t)tiling.tiles[d] : 0, tile_of};
    }
    pjrt_error_free(error);
    p->pool->has_failed |= scratch.has_failed;
    pjrt_pool_release(&scratch);
    /* With room for any rank, since a malformed module may put one text on tensors of several. */
    made.rank = PJRT_MAX_RANK;
    return keep(p, &made);
}

/* Thousands of values may share a text that lists thousands of devices, so each text is read once. */
static pjrt_spread stated_spread(propagation *p, const char *text, int rank)
{
    const hlo_config *config = &p->module->store.config;
    uint32_t position = hlo_map_get(&p->known, text, strlen(text));

    if (position)
        return p->stated.at[position - 1];

    pjrt_spread spread = read_spread(p, text, rank);
    if (!HLO_PUSH(config, &p->stated, spread) ||
        !hlo_map_set(config, &p->known, text, strlen(text), (uint32_t)p->stated.count))
        p->pool->has_failed = true;
    return spread;
}

/* In Shardy's terms, a dimension with a ? may be split further: <@mesh, [{"x"}, {?}]>. No split names its axes here, so
 * none is added to a value that must stay replicated along some. */
static void find_closed(const hlo_module *module, hlo_bearer bearer, draft *made)
{
    const char *text = hlo_annotation(module, bearer, HLO_SDY_SHARDING);
    hlo_leaf_walk dimensions = {{text, strstr(text, "replicated=") ? 0 : strlen(text)}, true};

    for (int d = 0; d < made->rank; d++) {
        hlo_braces dimension = hlo_next_leaf(&dimensions);
        made->is_closed[d] = !memchr(dimension.at, '?', dimension.length);
    }
}

/* What the module says of a value or a result. `text` is its sharding in XLA's terms. */
static draft start(propagation *p, hlo_bearer bearer, const char *text, hlo_shape shape)
{
    draft made = {.rank = shape.dtype == HLO_TUPLE ? 0 : shape.rank};

    if (!*text)
        return made;

    pjrt_spread stated = stated_spread(p, text, made.rank);
    for (int d = 0; d < made.rank; d++)
        adopt(p, &made, shape, d, stated, d);
    find_closed(p->module, bearer, &made);
    return made;
}

static draft start_value(propagation *p, hlo_value value)
{
    hlo_node maker = hlo_definition(p->module, value);
    const char *text = hlo_annotation(p->module, hlo_on_value(value), HLO_XLA_SHARDING);

    if (!*text && hlo_opcode_of(&maker) == HLO_OP_CUSTOM_CALL)
        text = hlo_attr_text(&maker, CALL_SHARDING);
    return start(p, hlo_on_value(value), text, hlo_value_shape(maker.graph, value));
}

/* For a value of the same rank. */
static void follow(const propagation *p, draft *made, hlo_shape shape, hlo_value source)
{
    hlo_shape from = hlo_value_shape(hlo_module_graph(p->module), source);

    for (int d = 0; from.rank == made->rank && d < made->rank; d++)
        adopt(p, made, shape, d, p->spreads[source], d);
}

/* The dimensions in `from` become the result's from `*next` on. */
static void follow_list(const propagation *p, draft *made, hlo_shape shape, int64_t *next, pjrt_spread source,
                        hlo_list from)
{
    for (int i = 0; i < from.count; i++)
        adopt(p, made, shape, (*next)++, source, from.at[i]);
}

static void follow_dot(const propagation *p, draft *made, const hlo_node *op)
{
    static const int batching[] = {DOT_LHS_BATCHING, DOT_RHS_BATCHING};
    static const int contracting[] = {DOT_LHS_CONTRACTING, DOT_RHS_CONTRACTING};
    hlo_shape shape = hlo_result_shape(op, 0);
    int64_t next = hlo_attr_list(op, DOT_LHS_BATCHING).count, room[HLO_MAX_RANK];

    for (int side = 0; side < 2; side++) {
        pjrt_spread source = p->spreads[hlo_operand_value(op, side)];
        hlo_list batch = hlo_attr_list(op, batching[side]), summed = hlo_attr_list(op, contracting[side]);
        follow_list(p, made, shape, &(int64_t){0}, source, batch);
        follow_list(p, made, shape, &next, source,
                    hlo_other_dims(hlo_operand_shape(op, side).rank, batch, summed, room));
    }
}

/* A dimension comes from the one that has as many elements before it. */
static void follow_reshape(const propagation *p, draft *made, const hlo_node *op)
{
    hlo_shape from = hlo_operand_shape(op, 0), shape = hlo_result_shape(op, 0);

    for (int d = 0; d < shape.rank; d++)
        for (int k = 0; k < from.rank; k++)
            if (hlo_dims_product(shape, 0, d) == hlo_dims_product(from, 0, k))
                adopt(p, made, shape, d, p->spreads[hlo_operand_value(op, 0)], k);
}

static void follow_operands(const propagation *p, draft *made, const hlo_node *op, int result)
{
    hlo_shape shape = hlo_result_shape(op, result);
    pjrt_spread first = p->spreads[hlo_operand_value(op, 0)];
    int64_t room[HLO_MAX_RANK];

    switch (hlo_opcode_of(op)) {
    case HLO_OP_DOT_GENERAL: follow_dot(p, made, op); break;
    case HLO_OP_RESHAPE: follow_reshape(p, made, op); break;
    case HLO_OP_TRANSPOSE:
        follow_list(p, made, shape, &(int64_t){0}, first, hlo_attr_list(op, TRANSPOSE_PERMUTATION));
        break;
    case HLO_OP_BROADCAST:
        for (int d = 0; d < hlo_operand_shape(op, 0).rank; d++)
            adopt(p, made, shape, hlo_attr_list(op, BROADCAST_DIMENSIONS).at[d], first, d);
        break;
    case HLO_OP_REDUCE:
        follow_list(
            p, made, shape, &(int64_t){0}, first,
            hlo_other_dims(hlo_operand_shape(op, 0).rank, hlo_attr_list(op, THE_DIMENSIONS), (hlo_list){0}, room));
        break;
    case HLO_OP_CONVOLUTION:
        adopt(p, made, shape, hlo_attr_int(op, CONV_OUTPUT_BATCH), first, hlo_attr_int(op, CONV_INPUT_BATCH));
        break;
    /* The indices of a lookup usually lead the result. */
    case HLO_OP_GATHER:
        if (hlo_operand_shape(op, 1).rank > 1 && !hlo_list_has(hlo_attr_list(op, GATHER_OFFSET_DIMS), 0) &&
            hlo_attr_int(op, GATHER_INDEX_VECTOR_DIM) > 0)
            adopt(p, made, shape, 0, p->spreads[hlo_operand_value(op, 1)], 0);
        break;
    case HLO_OP_SCATTER:
    case HLO_OP_OPTIMIZATION_BARRIER: follow(p, made, shape, hlo_operand_value(op, result)); break;
    default:
        for (int i = 0; i < hlo_operand_count(op); i++)
            follow(p, made, shape, hlo_operand_value(op, i));
        break;
    }
}

/* `source` is a value of the same shape, or 0. */
static void settle(propagation *p, hlo_value value, hlo_value source)
{
    draft made = start_value(p, value);

    if (source)
        follow(p, &made, hlo_value_shape(hlo_module_graph(p->module), value), source);
    p->spreads[value] = keep(p, &made);
}

static void sweep(propagation *p, const hlo_function_record *function);

/* A call, a loop or a branch gives what its last region does. */
static void sweep_regions(propagation *p, const hlo_node *op)
{
    const hlo_function_record *region = NULL;

    for (int r = 0; r < hlo_region_count(op); r++) {
        region = hlo_region(op, r);
        for (size_t i = 0; i < region->parameters.count; i++)
            settle(p, hlo_span_id(op->graph, region->parameters, i), hlo_operand_value(op, (int)i));
        sweep(p, region);
    }
    for (int i = 0; region && i < hlo_result_count(op); i++)
        settle(p, hlo_result_value(op, i), hlo_span_id(op->graph, region->results, (size_t)i));
}

static bool runs_on_whole_tensors(hlo_opcode opcode)
{
    return opcode == HLO_OP_CALL || opcode == HLO_OP_COMPOSITE || opcode == HLO_OP_WHILE || opcode == HLO_OP_IF ||
           opcode == HLO_OP_CASE;
}

static void sweep(propagation *p, const hlo_function_record *function)
{
    for (size_t position = 0; position < function->body.count && p->instrs_left > 0; position++) {
        hlo_node op = hlo_body_node(hlo_module_graph(p->module), function, position);

        p->instrs_left--;
        if (runs_on_whole_tensors(hlo_opcode_of(&op))) {
            sweep_regions(p, &op);
            continue;
        }
        for (int i = 0; i < hlo_result_count(&op); i++) {
            draft made = start_value(p, hlo_result_value(&op, i));
            if (hlo_operand_count(&op) > 0 && made.rank > 0)
                follow_operands(p, &made, &op, i);
            p->spreads[hlo_result_value(&op, i)] = keep(p, &made);
        }
    }
}

static propagation open_propagation(pjrt_pool *pool, const hlo_module *module, size_t device_count)
{
    return (propagation){.pool = pool,
                         .module = module,
                         .device_count = device_count,
                         .tallies = pjrt_room(pool, device_count, sizeof(size_t)),
                         .instrs_left = MOST_SWEEPS * module->store.instrs.count};
}

static void close_propagation(propagation *p)
{
    hlo_map_release(&p->module->store.config, &p->known);
    hlo_release(&p->module->store.config, p->stated.at);
}

pjrt_spread *pjrt_propagate(pjrt_pool *pool, const hlo_module *module, size_t device_count)
{
    const hlo_graph *graph = hlo_module_graph(module);
    const hlo_function_record *entry = &graph->functions[module->entry];
    propagation p = open_propagation(pool, module, device_count);

    p.spreads = pjrt_room(pool, module->store.values.count, sizeof(pjrt_spread));
    if (pool->has_failed)
        return NULL;
    for (size_t i = 0; i < entry->parameters.count; i++)
        settle(&p, hlo_span_id(graph, entry->parameters, i), 0);
    sweep(&p, entry);
    close_propagation(&p);
    return pool->has_failed ? NULL : p.spreads;
}

/* In the syntax of HLO, which lists the holders of each tile together. */
static const char *spell(const propagation *p, const draft *made)
{
    enum { NUMBER_ROOM = sizeof ",4096" };
    static const char start[] = "{devices=[", end[] = " last_tile_dim_replicate}";
    size_t count = tile_count(made->dims, made->rank), copies = p->device_count / count;

    if (count == 1)
        return "{replicated}";

    size_t *order = pjrt_room(p->pool, p->device_count, sizeof *order);
    size_t size = sizeof start + (PJRT_MAX_RANK + 1 + p->device_count) * NUMBER_ROOM + sizeof end, used = 0;
    char *text = pjrt_room(p->pool, size, 1);
    if (!order || !text)
        return "";
    memset(p->tallies, 0, count * sizeof *p->tallies);
    for (size_t device = 0; device < p->device_count; device++) {
        size_t tile = tile_index(made->dims, made->rank, device);
        order[tile * copies + p->tallies[tile]++] = device;
    }
    for (int d = 0; d < made->rank; d++)
        used += (size_t)snprintf(text + used, size - used, "%s%zu", d ? "," : start, tile_count(&made->dims[d], 1));
    used += (size_t)snprintf(text + used, size - used, ",%zu", copies);
    for (size_t i = 0; i < p->device_count; i++)
        used += (size_t)snprintf(text + used, size - used, "%s%zu", i ? "," : "]", order[i]);
    snprintf(text + used, size - used, "%s", end);
    return text;
}

const char *pjrt_result_sharding(pjrt_pool *pool, const hlo_module *module, const pjrt_spread *spreads,
                                 size_t device_count, size_t index)
{
    const hlo_graph *graph = hlo_module_graph(module);
    hlo_span results = graph->functions[module->entry].results;
    const char *placed = hlo_module_result_placement(module, index)->sharding;
    const char *stated = hlo_annotation(module, hlo_on_result(index), HLO_XLA_SHARDING);
    bool has_tuples = results.count != module->placements[true].count ||
                      hlo_value_shape(graph, hlo_span_id(graph, results, index)).dtype == HLO_TUPLE;
    bool is_fixed = *stated && !strchr(hlo_annotation(module, hlo_on_result(index), HLO_SDY_SHARDING), '?');

    if (has_tuples || is_fixed || strstr(placed, "unreduced"))
        return placed;

    hlo_value value = hlo_span_id(graph, results, index);
    hlo_shape shape = hlo_value_shape(graph, value);
    propagation p = open_propagation(pool, module, device_count);
    if (pool->has_failed)
        return "";

    draft made = start(&p, hlo_on_result(index), stated, shape);
    for (int d = 0; d < made.rank; d++)
        adopt(&p, &made, shape, d, spreads[value], d);
    close_propagation(&p);
    return spell(&p, &made);
}
