/* Gives a finished module its shardings and layouts. They change no result, so any choice is valid, except that the
 * tiles of a parameter or a result must be whole, as JAX demands too. */
#include "graph/annotations.h"
#include "oracle/generate/generator.h"

/* Enough for a list of all devices, or of all dimensions with their axes. */
typedef struct {
    char text[512];
} spelling;

#define APPEND(to, ...) hlo_append((to).text, sizeof(to).text, __VA_ARGS__)

void hlo_gen_choose_mesh(hlo_generator *g, int most_devices)
{
    hlo_gen_mesh *mesh = &g->mesh;

    mesh->device_count = 1;
    if (most_devices < 2)
        return;
    for (int axes = HLO_GEN_ONE_OF(g, 1, 2, 2, 2, HLO_GEN_MAX_AXES); axes > 0; axes--) {
        int64_t size = hlo_min(HLO_GEN_ONE_OF(g, 2, 2, 2, 2, 3, 4), most_devices / mesh->device_count);
        if (size > 1)
            hlo_dims_add(&mesh->axes, size);
        mesh->device_count *= size;
    }
    mesh->uses_shardy = hlo_gen_chance(g, 85);
    /* Shardy refuses a list of devices that is in order. */
    for (int64_t i = 0, count = hlo_gen_chance(g, 15) ? mesh->device_count : 0; count <= HLO_MAX_RANK && i < count; i++)
        hlo_dims_add(&mesh->device_ids, count - 1 - i);
    hlo_builder_set_grid(g->builder, 1, mesh->device_count);
}

hlo_gen_split hlo_gen_draw_split(hlo_generator *g, hlo_shape shape, bool divides)
{
    hlo_gen_split split = {.order = hlo_gen_permutation(g, g->mesh.axes.rank)};
    hlo_dims left;

    hlo_dims_of(&left, shape);
    for (int i = 0; i < split.order.rank; i++) {
        int64_t axis = split.order.at[i], size = g->mesh.axes.at[axis];
        hlo_dims candidates = hlo_gen_permutation(g, hlo_gen_chance(g, 80) ? shape.rank : 0);
        split.dimension_of[axis] = -1;
        for (int k = 0; k < candidates.rank && split.dimension_of[axis] < 0; k++) {
            int64_t *rest = &left.at[candidates.at[k]];
            if (shape.count > 0 && (divides ? *rest % size == 0 : *rest > 1)) {
                split.dimension_of[axis] = candidates.at[k];
                *rest = hlo_ceil_div(*rest, size);
            }
        }
    }
    return split;
}

/* <@mesh, [{"axis0", "axis1"}, {}]>, with the names that a printer gives the axes of a shard_map. */
static spelling in_shardy_terms(const hlo_gen_split *split, int rank)
{
    spelling out = {"<@mesh, ["};

    for (int d = 0; d < rank; d++) {
        const char *before = "";
        APPEND(out, "%s{", d ? ", " : "");
        for (int i = 0; i < split->order.rank; i++) {
            if (split->dimension_of[split->order.at[i]] != d)
                continue;
            APPEND(out, "%s\"axis%" PRId64 "\"", before, split->order.at[i]);
            before = ", ";
        }
        APPEND(out, "}");
    }
    APPEND(out, "]>");
    return out;
}

/* The device at `position` of the mesh once its axes are put in `order`. */
static int64_t device_at(const hlo_gen_mesh *mesh, const hlo_dims *order, int64_t position)
{
    hlo_shape shape = hlo_gen_shape(HLO_S64, &mesh->axes);
    int64_t device = 0;

    for (int i = order->rank - 1; i >= 0; i--) {
        int axis = (int)order->at[i];
        device += position % shape.dims[axis] * hlo_dims_product(shape, axis + 1, shape.rank);
        position /= shape.dims[axis];
    }
    return mesh->device_ids.rank ? mesh->device_ids.at[device] : device;
}

/* {devices=[2,1,2]0,2,1,3 last_tile_dim_replicate} */
static spelling in_xla_terms(const hlo_gen_mesh *mesh, const hlo_gen_split *split, int rank)
{
    spelling out = {"{devices=["};
    hlo_dims order = {0};
    int64_t tiles = 1;

    /* The axes that split nothing make one more dimension, of copies. */
    for (int d = 0; d <= rank; d++) {
        tiles = 1;
        for (int i = 0; i < split->order.rank; i++) {
            int64_t axis = split->order.at[i];
            if (split->dimension_of[axis] != (d < rank ? d : -1))
                continue;
            hlo_dims_add(&order, axis);
            tiles *= mesh->axes.at[axis];
        }
        if (d < rank || tiles > 1)
            APPEND(out, "%s%" PRId64, d ? "," : "", tiles);
    }
    if (tiles == mesh->device_count)
        return (spelling){"{replicated}"};
    for (int64_t position = 0; position < mesh->device_count; position++)
        APPEND(out, "%s%" PRId64, position ? "," : "]", device_at(mesh, &order, position));
    APPEND(out, "%s}", tiles > 1 ? " last_tile_dim_replicate" : "");
    return out;
}

static void annotate(const hlo_generator *g, hlo_bearer bearer, hlo_annotation_kind kind, spelling text)
{
    hlo_annotate(g->builder, bearer, kind, text.text, strlen(text.text));
}

static void shard(hlo_generator *g, hlo_bearer bearer, hlo_value value, bool divides)
{
    hlo_shape shape = hlo_gen_item(g, value).shape;
    hlo_gen_split split = hlo_gen_draw_split(g, shape, divides);

    annotate(g, bearer, HLO_XLA_SHARDING, in_xla_terms(&g->mesh, &split, shape.rank));
    if (g->mesh.uses_shardy)
        annotate(g, bearer, HLO_SDY_SHARDING, in_shardy_terms(&split, shape.rank));
}

static bool can_be_sharded(const hlo_node *op)
{
    for (int i = 0; i < hlo_result_count(op); i++)
        if (!hlo_dtype_is(hlo_result_shape(op, i).dtype, HLO_KIND_ANY) || hlo_result_shape(op, i).count < 0)
            return false;
    return hlo_result_count(op) > 0 && hlo_result_shape(op, 0).rank > 0 &&
           hlo_opcode_of(op) != HLO_OP_MANUAL_COMPUTATION;
}

static void shard_ops(hlo_generator *g, hlo_function function, int percent)
{
    const hlo_graph *graph = hlo_builder_graph(g->builder);

    for (size_t i = 0; i < graph->functions[function].body.count; i++) {
        hlo_node op = hlo_body_node(graph, &graph->functions[function], i);
        bool is_chosen = can_be_sharded(&op) && hlo_gen_chance(g, percent), divides = hlo_gen_chance(g, 50);
        for (int k = 0; is_chosen && k < hlo_result_count(&op); k++)
            shard(g, hlo_on_value(hlo_result_value(&op, k)), hlo_result_value(&op, k), divides);
        if (hlo_opcode_of(&op) == HLO_OP_WHILE)
            shard_ops(g, hlo_region_id(&op, 1), percent);
    }
}

static spelling mesh_definition(const hlo_gen_mesh *mesh)
{
    spelling out = {"sdy.mesh @mesh = <["};

    for (int axis = 0; axis < mesh->axes.rank; axis++)
        APPEND(out, "%s\"axis%d\"=%" PRId64, axis ? ", " : "", axis, mesh->axes.at[axis]);
    for (int i = 0; i < mesh->device_ids.rank; i++)
        APPEND(out, "%s%" PRId64, i ? ", " : "], device_ids=[", mesh->device_ids.at[i]);
    APPEND(out, "]>\n");
    return out;
}

void hlo_gen_add_shardings(hlo_generator *g, hlo_function entry)
{
    const hlo_graph *graph = hlo_builder_graph(g->builder);
    hlo_span parameters = graph->functions[entry].parameters, results = graph->functions[entry].results;

    if (g->mesh.uses_shardy)
        annotate(g, hlo_on_module(), HLO_SDY_MESHES, mesh_definition(&g->mesh));
    for (size_t i = 0; i < parameters.count; i++)
        shard(g, hlo_on_value(hlo_span_id(graph, parameters, i)), hlo_span_id(graph, parameters, i), true);
    shard_ops(g, entry, HLO_GEN_ONE_OF(g, 0, 15, 15, 40));
    for (size_t i = 0; i < results.count; i++)
        if (hlo_gen_chance(g, 40))
            shard(g, hlo_on_result(i), hlo_span_id(graph, results, i), true);
}

static void lay_out(hlo_generator *g, hlo_bearer bearer, hlo_value value)
{
    int rank = hlo_gen_item(g, value).shape.rank;

    if (rank < 2 || hlo_gen_chance(g, 50))
        return;

    hlo_dims order = hlo_gen_permutation(g, rank);
    spelling layout = {"{"};
    for (int d = 0; d < rank; d++)
        APPEND(layout, "%" PRId64 "%s", order.at[d], d + 1 < rank ? "," : "}");
    annotate(g, bearer, HLO_LAYOUT, layout);
}

void hlo_gen_add_layouts(hlo_generator *g, hlo_function entry)
{
    const hlo_graph *graph = hlo_builder_graph(g->builder);
    hlo_span parameters = graph->functions[entry].parameters, results = graph->functions[entry].results;

    for (size_t i = 0; i < parameters.count; i++)
        lay_out(g, hlo_on_value(hlo_span_id(graph, parameters, i)), hlo_span_id(graph, parameters, i));
    for (size_t i = 0; i < results.count; i++)
        lay_out(g, hlo_on_result(i), hlo_span_id(graph, results, i));
}
