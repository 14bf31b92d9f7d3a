/* Recipes for the ops that move elements by fixed patterns, and for their forms with shapes as operands. */
#include "oracle/generate/generator.h"

/* Adds an op that is told its result's dimensions: by its type, and in a dynamic form by a last operand too. */
static hlo_value add_shaped(hlo_generator *g, hlo_opcode op, hlo_item x, const hlo_dims *dims, const hlo_attr *attr)
{
    bool takes_x = op != HLO_OP_IOTA && op != HLO_OP_DYNAMIC_IOTA;
    hlo_type type = hlo_shape_type(g->builder, hlo_gen_shape(x.shape.dtype, dims));
    hlo_attr attrs[2] = {HLO_RESULTS(type), attr ? *attr : (hlo_attr){0}};
    hlo_value operands[2] = {x.value};

    if (hlo_ops[op].operand_count > takes_x)
        operands[takes_x] = hlo_gen_vector(g, dims);
    return hlo_build(g->builder, op, operands, (size_t)hlo_ops[op].operand_count, attrs, attr ? 2 : 1);
}

void hlo_gen_iota(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    int64_t dimension = hlo_gen_between(g, 0, x.shape.rank - 1);
    hlo_dims dims;

    hlo_dims_of(&dims, x.shape);
    hlo_value counted = add_shaped(g, op, x, &dims, &HLO_INTS("iota_dimension", dimension));
    hlo_gen_offer(g, hlo_emit_binary(g->builder, HLO_OP_ADD, x.value, counted));
}

void hlo_gen_broadcast(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    int rank = x.shape.rank + HLO_GEN_ONE_OF(g, 0, 1, 1, 1, 2);
    hlo_dims map = hlo_gen_subset(g, x.shape.rank, rank), dims = {0};
    int64_t room = hlo_max(hlo_gen_room(g, x.shape), 3);

    if (hlo_gen_chance(g, 40))
        hlo_gen_shuffle(g, &map);
    for (int d = 0; d < rank; d++) {
        int from = hlo_list_find((hlo_list){map.at, map.rank}, d);
        bool repeats = from < 0 || (x.shape.dims[from] == 1 && hlo_gen_chance(g, 60));
        hlo_dims_add(&dims, repeats ? hlo_gen_size(g, room) : x.shape.dims[from]);
        room /= repeats ? hlo_max(dims.at[d], 1) : 1;
    }

    hlo_attr attr = hlo_gen_list("broadcast_dimensions", &map);
    hlo_gen_offer(g, add_shaped(g, op, x, &dims, &attr));
}

static int64_t any_divisor(hlo_generator *g, int64_t number)
{
    int64_t divisor = hlo_gen_between(g, 1, number);

    while (number % divisor != 0)
        divisor--;
    return divisor;
}

/* Merges, splits, adds and drops dimensions. */
void hlo_gen_reshape(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_dims dims = {0};

    for (int d = 0; d < x.shape.rank; d++) {
        int64_t size = x.shape.dims[d];
        if (dims.rank > 0 && hlo_gen_chance(g, 40))
            size *= dims.at[--dims.rank];
        if (hlo_gen_chance(g, 35)) {
            hlo_dims_add(&dims, any_divisor(g, size));
            size /= dims.at[dims.rank - 1];
        }
        if (size != 1 || hlo_gen_chance(g, 50))
            hlo_dims_add(&dims, size);
    }
    if (hlo_gen_chance(g, 15))
        hlo_dims_add(&dims, 1);
    if (hlo_gen_chance(g, 15))
        hlo_gen_shuffle(g, &dims);
    hlo_gen_offer(g, add_shaped(g, op, x, &dims, NULL));
}

void hlo_gen_transpose(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_dims permutation = hlo_gen_permutation(g, x.shape.rank);

    if (x.shape.rank == 2 && hlo_gen_chance(g, 80))
        permutation = (hlo_dims){.rank = 2, .at = {1, 0}};
    hlo_gen_offer(g, hlo_build(g->builder, op, &x.value, 1, HLO_ATTRS(hlo_gen_list("permutation", &permutation))));
}

void hlo_gen_reverse(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_dims dimensions = hlo_gen_subset(g, (int)hlo_gen_between(g, 1, x.shape.rank), x.shape.rank);

    hlo_gen_offer(g, hlo_build(g->builder, op, &x.value, 1, HLO_ATTRS(hlo_gen_list("dimensions", &dimensions))));
}

/* Adds slice or pad, whose three lists are attributes, or the form of either in which they are operands. */
static void add_with_lists(hlo_generator *g, hlo_opcode op, hlo_value *operands, size_t count, const hlo_dims lists[3],
                           hlo_shape result)
{
    hlo_type type = hlo_shape_type(g->builder, result);
    hlo_attr attrs[4] = {HLO_RESULTS(type)};
    size_t attr_count = 1;

    for (int i = 0; i < 3; i++)
        if (hlo_ops[op].attr_count)
            attrs[attr_count++] = hlo_gen_list(hlo_ops[op].attrs[i].name, &lists[i]);
        else
            operands[count++] = hlo_gen_vector(g, &lists[i]);
    hlo_gen_offer(g, hlo_build(g->builder, op, operands, count, attrs, attr_count));
}

void hlo_gen_slice(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_dims lists[3] = {{0}}, dims = {0};

    for (int d = 0; d < x.shape.rank; d++) {
        int64_t extent = hlo_gen_part(g, x.shape.dims[d]);
        int64_t start = hlo_gen_between(g, 0, x.shape.dims[d] - extent);
        int64_t stride = HLO_GEN_ONE_OF(g, 1, 1, 1, 1, 1, 2, 2, 3);
        hlo_dims_add(&lists[SLICE_START], start);
        hlo_dims_add(&lists[SLICE_LIMIT], start + extent);
        hlo_dims_add(&lists[SLICE_STRIDES], stride);
        hlo_dims_add(&dims, hlo_ceil_div(extent, stride));
    }
    add_with_lists(g, op, (hlo_value[4]){x.value}, 1, lists, hlo_gen_shape(x.shape.dtype, &dims));
}

void hlo_gen_pad(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_dims lists[3] = {{0}}, dims = {0};
    hlo_value filler = hlo_gen_chance(g, 50) ? hlo_emit_int(g->builder, x.shape.dtype, 0)
                                             : hlo_gen_operand(g, hlo_gen_scalar(x.shape.dtype));

    for (int d = 0; d < x.shape.rank; d++) {
        bool pads = hlo_gen_between(g, 1, x.shape.rank) <= 2;
        int64_t interior = pads ? HLO_GEN_ONE_OF(g, 0, 0, 0, 0, 1, 2) : 0;
        int64_t size = x.shape.dims[d] + hlo_max(x.shape.dims[d] - 1, 0) * interior;
        int64_t low = pads ? hlo_max(HLO_GEN_ONE_OF(g, -3, -1, -1, 0, 0, 0, 1, 1, 2, 3), -size) : 0;
        int64_t high = pads ? hlo_max(HLO_GEN_ONE_OF(g, -2, -1, 0, 0, 0, 1, 1, 2, 4), -hlo_min(size, size + low)) : 0;
        hlo_dims_add(&lists[PAD_LOW], low);
        hlo_dims_add(&lists[PAD_HIGH], high);
        hlo_dims_add(&lists[PAD_INTERIOR], interior);
        hlo_dims_add(&dims, low + size + high);
    }
    add_with_lists(g, op, (hlo_value[5]){x.value, filler}, 2, lists, hlo_gen_shape(x.shape.dtype, &dims));
}

void hlo_gen_concatenate(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    int count = HLO_GEN_ONE_OF(g, 1, 2, 2, 2, 2, 2, 3, 3, 4, 5);
    int64_t place = hlo_gen_between(g, 0, count - 1);
    int64_t axis = hlo_gen_chance(g, 30) ? x.shape.rank - 1 : hlo_gen_between(g, 0, x.shape.rank - 1);
    hlo_value pieces[5];
    hlo_dims dims;

    hlo_dims_of(&dims, x.shape);
    for (int i = 0; i < count; i++) {
        if (hlo_gen_chance(g, 25))
            dims.at[axis] = HLO_GEN_ONE_OF(g, 0, 1, 1);
        else if (hlo_gen_chance(g, 25))
            dims.at[axis] = x.shape.dims[axis];
        else
            dims.at[axis] = hlo_gen_size(g, x.shape.dims[axis] + 2);
        pieces[i] = i == place ? x.value : hlo_gen_operand(g, hlo_gen_shape(x.shape.dtype, &dims));
    }
    hlo_gen_offer(g, hlo_build(g->builder, op, pieces, (size_t)count, &HLO_INTS("dimension", axis), 1));
}

void hlo_gen_dimension_size(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    int64_t dimension = hlo_gen_between(g, 0, x.shape.rank - 1);

    hlo_gen_offer_one(g, x.value);
    hlo_gen_offer(g, hlo_build(g->builder, op, &x.value, 1, &HLO_INTS("dimension", dimension), 1));
}
