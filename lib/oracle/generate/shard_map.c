/* The recipe for a shard_map: each device takes a tile, works on it, and meets the others along one axis. Every axis
 * splits the result, so that no two devices need agree on anything. */
#include "oracle/generate/generator.h"

/* A list with a number for each device, or two. */
typedef struct {
    int64_t at[2 * HLO_MOST_GENERATED_DEVICES];
    int count;
} device_list;

/* Groups of the devices that differ along this axis alone. */
static device_list groups_along(const hlo_gen_mesh *mesh, int axis)
{
    hlo_shape shape = hlo_gen_shape(HLO_S64, &mesh->axes);
    int64_t size = shape.dims[axis], stride = hlo_dims_product(shape, axis + 1, shape.rank);
    device_list groups = {.count = 0};

    for (int64_t first = 0; first < mesh->device_count; first++)
        for (int64_t i = 0; first / stride % size == 0 && i < size; i++) {
            int64_t position = first + i * stride;
            groups.at[groups.count++] = mesh->device_ids.rank ? mesh->device_ids.at[position] : position;
        }
    return groups;
}

/* Each device sends to the next in its group. The last may send to the first, or to nobody. */
static hlo_value add_shift(hlo_generator *g, hlo_value x, const device_list *groups, int64_t size)
{
    bool is_ring = hlo_gen_chance(g, 60);
    device_list pairs = {.count = 0};

    for (int64_t i = 0; i < groups->count; i++) {
        if (!is_ring && i % size == size - 1)
            continue;
        pairs.at[pairs.count++] = groups->at[i];
        pairs.at[pairs.count++] = groups->at[i - i % size + (i + 1) % size];
    }
    return hlo_build(
        g->builder, HLO_OP_COLLECTIVE_PERMUTE, &x, 1,
        HLO_ATTRS(hlo_list_attr("source_target_pairs", (hlo_list){pairs.at, pairs.count}), HLO_INTS("channel_id", 1)));
}

static hlo_value add_collective(hlo_generator *g, hlo_item x)
{
    hlo_opcode op = (hlo_opcode)HLO_GEN_ONE_OF(g, HLO_OP_ALL_REDUCE, HLO_OP_ALL_GATHER, HLO_OP_REDUCE_SCATTER,
                                               HLO_OP_ALL_TO_ALL, HLO_OP_COLLECTIVE_PERMUTE);
    int axis = (int)hlo_gen_between(g, 0, g->mesh.axes.rank - 1);
    int64_t size = g->mesh.axes.at[axis], d = hlo_gen_between(g, 0, x.shape.rank - 1);
    int64_t other = hlo_gen_between(g, 0, x.shape.rank - 1);
    bool splits = op == HLO_OP_REDUCE_SCATTER || op == HLO_OP_ALL_TO_ALL;
    bool folds = op == HLO_OP_REDUCE_SCATTER || op == HLO_OP_ALL_REDUCE;
    device_list groups = groups_along(&g->mesh, axis);

    if (op == HLO_OP_COLLECTIVE_PERMUTE || x.shape.count == 0 || (splits && x.shape.dims[d] % size != 0) ||
        (folds && !hlo_gen_suits(x.shape.dtype, HLO_GEN_REAL)))
        return add_shift(g, x.value, &groups, size);

    hlo_function region = folds ? hlo_gen_combiner(g, x.shape.dtype, NULL) : 0;
    const int64_t numbers[] = {[GROUP_SIZE] = size,
                               [GROUP_CHANNEL] = 1,
                               [GROUP_GLOBAL_IDS] = op != HLO_OP_ALL_TO_ALL,
                               [GROUP_DIMENSION] = d,
                               [GROUP_CONCAT_DIMENSION] = other,
                               [GROUP_SPLIT_COUNT] = size};
    hlo_attr attrs[HLO_MAX_ATTRS] = {hlo_list_attr("replica_groups", (hlo_list){groups.at, groups.count})};
    size_t count = 1;
    for (int i = GROUP_SIZE; i < hlo_ops[op].attr_count; i++)
        attrs[count++] = hlo_list_attr(hlo_ops[op].attrs[i].name, (hlo_list){&numbers[i], 1});
    attrs[count++] = (hlo_attr){NULL, HLO_ATTR_REGIONS, folds, &region};
    return hlo_build(g->builder, op, &x.value, 1, attrs, count);
}

/* As a manual_computation's attributes have it: each dimension's axes, and then -1. */
static hlo_dims list_axes(const hlo_gen_split *split, int rank)
{
    hlo_dims list = {0};

    for (int d = 0; d < rank; d++) {
        for (int i = 0; i < split->order.rank; i++)
            if (split->dimension_of[split->order.at[i]] == d)
                hlo_dims_add(&list, split->order.at[i]);
        hlo_dims_add(&list, -1);
    }
    return list;
}

/* Gives the map's body, and the dimensions of the tile that it makes. */
static hlo_function add_body(hlo_generator *g, hlo_shape tile, hlo_item *made)
{
    hlo_gen_scope outer = hlo_gen_enter(g, NULL, true);
    hlo_value x = hlo_parameter(g->builder, hlo_shape_type(g->builder, tile), NULL);

    g->is_in_map = true;
    if (hlo_gen_chance(g, 50))
        x = hlo_gen_fit(g, hlo_gen_chain(g, x), tile);
    *made = hlo_gen_item(g, hlo_gen_chance(g, 85) ? add_collective(g, hlo_gen_item(g, x)) : x);
    g->is_in_map = false;
    return hlo_gen_leave(g, outer, &made->value, 1);
}

void hlo_gen_shard_map(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    const hlo_dims *axes = &g->mesh.axes;
    hlo_dims tile, whole;
    hlo_item made;

    (void)op;
    if (!g->mesh.uses_shardy || g->is_in_map || x.shape.rank == 0 || x.shape.count == 0) {
        hlo_gen_offer_one(g, x.value);
        return;
    }

    hlo_gen_split in = hlo_gen_draw_split(g, x.shape, true), out = {.order = hlo_gen_permutation(g, axes->rank)};
    hlo_dims_of(&tile, x.shape);
    for (int axis = 0; axis < axes->rank; axis++)
        if (in.dimension_of[axis] >= 0)
            tile.at[in.dimension_of[axis]] /= axes->at[axis];

    hlo_function body = add_body(g, hlo_gen_shape(x.shape.dtype, &tile), &made);
    hlo_dims_of(&whole, made.shape);
    for (int axis = 0; axis < axes->rank; axis++) {
        out.dimension_of[axis] = hlo_gen_between(g, 0, whole.rank - 1);
        whole.at[out.dimension_of[axis]] *= axes->at[axis];
    }

    hlo_type type = hlo_shape_type(g->builder, hlo_gen_shape(made.shape.dtype, &whole));
    hlo_dims manual = hlo_gen_subset(g, axes->rank, axes->rank);
    hlo_dims in_list = list_axes(&in, x.shape.rank), out_list = list_axes(&out, whole.rank);
    hlo_gen_offer(g,
                  hlo_build(g->builder, HLO_OP_MANUAL_COMPUTATION, &x.value, 1,
                            HLO_ATTRS(hlo_gen_list("mesh", axes), hlo_gen_list("device_ids", &g->mesh.device_ids),
                                      hlo_gen_list("manual_axes", &manual), hlo_gen_list("in_shardings", &in_list),
                                      hlo_gen_list("out_shardings", &out_list), HLO_REGIONS(body), HLO_RESULTS(type))));
}
