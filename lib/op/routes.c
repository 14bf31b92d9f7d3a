/* The ops that take an array to its memory, and a bitcast as two such routes joined. See op/layouts.h. */
#include "op/layouts.h"

#define NO_LAYOUT "a layout is not a permutation of its array's dimensions, with positive sizes after it"

static const hlo_move *last_of(const hlo_route *route)
{
    return &route->at[route->count - 1];
}

static int64_t count_at_end(const hlo_route *route)
{
    return hlo_move_shape(last_of(route)).count;
}

static void fail(hlo_route *route, const char *fault)
{
    if (!route->fault)
        route->fault = fault;
}

static bool changes_nothing(const hlo_move *before, const hlo_move *move)
{
    bool is_same = before->dtype == move->dtype && before->dims.rank == move->dims.rank;

    for (int d = 0; is_same && d < move->dims.rank; d++)
        is_same = before->dims.at[d] == move->dims.at[d] && (move->op != HLO_OP_TRANSPOSE || move->permutation[d] == d);
    return is_same;
}

/* After a fault the route stays as it is, so its last shape is always a valid one. */
static void add(hlo_route *route, const hlo_move *move)
{
    if (move->dims.rank > HLO_MAX_RANK || route->count == HLO_MAX_MOVES)
        fail(route, "a layout has too many tiles");
    else if (hlo_move_shape(move).count > HLO_MAX_ELEMENTS)
        fail(route, "a layout pads its array to too many elements");
    if (route->fault)
        return;
    if (move->op == HLO_OP_RESHAPE && last_of(route)->op == HLO_OP_RESHAPE)
        route->count--;
    if (!changes_nothing(last_of(route), move))
        route->at[route->count++] = *move;
}

static void resize(hlo_route *route, hlo_opcode op, hlo_dims dims)
{
    add(route, &(hlo_move){op, last_of(route)->dtype, dims, {0}});
}

static void retype(hlo_route *route, hlo_opcode op, hlo_dtype dtype)
{
    add(route, &(hlo_move){op, dtype, last_of(route)->dims, {0}});
}

static void permute(hlo_route *route, const uint8_t *permutation)
{
    hlo_move move = {HLO_OP_TRANSPOSE, last_of(route)->dtype, last_of(route)->dims, {0}};

    for (int d = 0; d < move.dims.rank && !route->fault; d++) {
        move.permutation[d] = permutation[d];
        move.dims.at[d] = last_of(route)->dims.at[permutation[d]];
    }
    add(route, &move);
}

static hlo_dims vector_of(int64_t count)
{
    return (hlo_dims){1, {count}};
}

/* Makes a vector longer or shorter. */
static void fit_length(hlo_route *route, int64_t count)
{
    resize(route, count > count_at_end(route) ? HLO_OP_PAD : HLO_OP_SLICE, vector_of(count));
}

static int64_t round_up(int64_t size, int64_t multiple)
{
    return hlo_saturating_mul(hlo_ceil_div(size, multiple), multiple);
}

static void put_slowest_first(hlo_route *route, hlo_list order)
{
    int rank = last_of(route)->dims.rank;
    uint8_t permutation[HLO_MAX_RANK];

    if (order.count == 0)
        return;
    for (int d = 0; d < rank; d++) {
        int position = order.count == rank ? hlo_list_find(order, d) : -1;
        if (position < 0)
            fail(route, NO_LAYOUT);
        else
            permutation[rank - 1 - position] = (uint8_t)d;
    }
    if (rank == 0)
        fail(route, NO_LAYOUT);
    permute(route, permutation);
}

/* Gives the array as many dimensions as the tile has, merges those with a star, and returns the tile's other sizes. */
static hlo_dims merge_dimensions(hlo_route *route, hlo_list tile)
{
    hlo_dims dims = last_of(route)->dims, merged = {0}, sizes = {0};
    int first = dims.rank - tile.count;
    int64_t size = 1;

    for (int d = (int)hlo_min(first, 0); d < dims.rank; d++) {
        size = hlo_saturating_mul(size, d < 0 ? 1 : dims.at[d]);
        if (d >= first && tile.at[d - first] == HLO_LAYOUT_MERGE && d + 1 < dims.rank)
            continue;
        if (d >= first && tile.at[d - first] < 1)
            fail(route, NO_LAYOUT);
        if (d >= first)
            hlo_dims_add(&sizes, tile.at[d - first]);
        hlo_dims_add(&merged, size);
        size = 1;
    }
    resize(route, HLO_OP_RESHAPE, merged);
    return sizes;
}

/* With a tile of 8 by 128, [outer, m, n] becomes [outer, m / 8, n / 128, 8, 128]. */
static void cut_into_tiles(hlo_route *route, hlo_list tile)
{
    hlo_dims sizes = merge_dimensions(route, tile), padded = last_of(route)->dims, split = {0};
    int outer = padded.rank - sizes.rank;
    uint8_t permutation[2 * HLO_MAX_RANK];

    if (route->fault)
        return;
    for (int d = 0; d < outer; d++) {
        permutation[d] = (uint8_t)d;
        hlo_dims_add(&split, padded.at[d]);
    }
    for (int i = 0; i < sizes.rank; i++) {
        padded.at[outer + i] = round_up(padded.at[outer + i], sizes.at[i]);
        permutation[outer + i] = (uint8_t)split.rank;
        hlo_dims_add(&split, padded.at[outer + i] / sizes.at[i]);
        permutation[outer + sizes.rank + i] = (uint8_t)split.rank;
        hlo_dims_add(&split, sizes.at[i]);
    }
    resize(route, HLO_OP_PAD, padded);
    resize(route, HLO_OP_RESHAPE, split);
    permute(route, permutation);
}

/* Plans the way to a vector of the elements in the order of memory. Gives the bits of each, or 0 if not stated. */
static int64_t plan_memory(hlo_route *route, hlo_shape shape, hlo_list layout)
{
    hlo_list order = hlo_layout_order(layout);
    int64_t alignment = 1, bits = 0;

    route->count = 1;
    route->fault = NULL;
    route->at[0] = (hlo_move){.op = HLO_OP_NONE, .dtype = shape.dtype};
    hlo_dims_of(&route->at[0].dims, shape);
    put_slowest_first(route, order);
    for (int i = order.count; i < layout.count;) {
        int64_t mark = layout.at[i++];
        hlo_list numbers = {layout.at + i, 0};
        for (; i < layout.count && layout.at[i] >= HLO_LAYOUT_MERGE; i++)
            numbers.count++;

        bool has_one = numbers.count == 1 && numbers.at[0] > 0;
        if (mark == HLO_LAYOUT_TILE)
            cut_into_tiles(route, numbers);
        else if (mark == HLO_LAYOUT_TAIL && has_one)
            alignment = numbers.at[0];
        else if (mark == HLO_LAYOUT_BITS && has_one)
            bits = numbers.at[0];
        else if (mark == HLO_LAYOUT_OPAQUE)
            fail(route, "a layout is sparse or split, or has a physical shape, so its memory is not known");
        else
            fail(route, NO_LAYOUT);
    }
    resize(route, HLO_OP_RESHAPE, vector_of(count_at_end(route)));
    fit_length(route, round_up(count_at_end(route), alignment));
    return bits;
}

static hlo_dtype unsigned_of(hlo_route *route, int64_t bits)
{
    for (int dtype = HLO_U1; dtype <= HLO_U64; dtype++)
        if (hlo_dtypes[dtype].bits == bits)
            return (hlo_dtype)dtype;
    fail(route, "a layout's elements have a size that no integer has");
    return HLO_U8;
}

/* An element that is narrower than its place in memory lies in the low bits. */
static void widen_to(hlo_route *route, int64_t bits)
{
    hlo_dtype dtype = last_of(route)->dtype;

    if (bits == hlo_dtypes[dtype].bits)
        return;
    if (bits < hlo_dtypes[dtype].bits || hlo_dtypes[dtype].bits >= 8)
        fail(route, "a layout's elements have a size that does not suit their type");
    if (hlo_dtype_is(dtype, HLO_KIND_FLOAT))
        retype(route, HLO_OP_BITCAST_CONVERT, unsigned_of(route, hlo_dtypes[dtype].bits));
    retype(route, HLO_OP_CONVERT, unsigned_of(route, bits));
}

/* Reads a vector as `count` elements of `dtype`. Where the lengths differ, it is fitted in the narrower type. */
static void reinterpret(hlo_route *route, hlo_dtype dtype, int64_t count)
{
    int64_t from = hlo_dtypes[last_of(route)->dtype].bits, to = hlo_dtypes[dtype].bits;

    if (hlo_max(from, to) % hlo_min(from, to) != 0) {
        fail(route, "the elements of one are not a whole number of the other's");
    } else if (from < to) {
        fit_length(route, count * (to / from));
        resize(route, HLO_OP_RESHAPE, (hlo_dims){2, {count, to / from}});
        add(route, &(hlo_move){HLO_OP_BITCAST_CONVERT, dtype, vector_of(count), {0}});
    } else {
        add(route,
            &(hlo_move){HLO_OP_BITCAST_CONVERT, dtype, {from > to ? 2 : 1, {count_at_end(route), from / to}}, {0}});
        resize(route, HLO_OP_RESHAPE, vector_of(count_at_end(route)));
        fit_length(route, count);
    }
}

/* Undoes the moves of `other`, from its last. */
static void go_back(hlo_route *route, const hlo_route *other)
{
    for (int i = other->count - 1; i > 0; i--) {
        const hlo_move *undone = &other->at[i];
        hlo_move move = other->at[i - 1];

        move.op = undone->op == HLO_OP_PAD ? HLO_OP_SLICE : undone->op;
        for (int d = 0; move.op == HLO_OP_TRANSPOSE && d < move.dims.rank; d++)
            move.permutation[undone->permutation[d]] = (uint8_t)d;
        add(route, &move);
    }
}

static int64_t stored_bits(hlo_dtype dtype, int64_t stated, bool is_packed)
{
    if (stated)
        return stated;
    return is_packed ? hlo_dtypes[dtype].bits : 8 * hlo_dtypes[dtype].bytes;
}

void hlo_plan_bitcast(hlo_route *route, hlo_shape from, hlo_list from_layout, hlo_shape to, hlo_list to_layout)
{
    hlo_route of_result;
    int64_t from_stated = plan_memory(route, from, from_layout), to_stated = plan_memory(&of_result, to, to_layout);
    int64_t from_count = count_at_end(route), to_count = count_at_end(&of_result);

    /* Until XLA has assigned layouts, nothing says that narrow elements are packed. Only the sizes show it. */
    bool is_packed = hlo_saturating_mul(from_count, stored_bits(from.dtype, from_stated, true)) ==
                     hlo_saturating_mul(to_count, stored_bits(to.dtype, to_stated, true));
    int64_t from_bits = stored_bits(from.dtype, from_stated, is_packed);
    int64_t to_bits = stored_bits(to.dtype, to_stated, is_packed);
    if (from.dtype != to.dtype || from_bits != to_bits) {
        widen_to(route, from_bits);
        widen_to(&of_result, to_bits);
    }
    fail(route, of_result.fault);
    reinterpret(route, last_of(&of_result)->dtype, to_count);
    go_back(route, &of_result);
    if (route->fault || from_count * from_bits == to_count * to_bits)
        return;

    /* XLA lets the two differ in the padding after their last element. */
    if (from.count * from_bits != to.count * to_bits || to.count == 0 || hlo_route_source(route, to.count - 1) < 0)
        fail(route, "they differ in size");
}

void hlo_route_of_bitcast(hlo_route *route, const hlo_node *op, hlo_shape result)
{
    hlo_plan_bitcast(route, hlo_operand_shape(op, 0), hlo_attr_list(op, BITCAST_OPERAND_LAYOUT), result,
                     hlo_attr_list(op, BITCAST_RESULT_LAYOUT));
}

/* Through a transpose, a pad or a slice. */
static int64_t position_before(const hlo_move *move, const hlo_dims *before, int64_t element)
{
    int64_t index[HLO_MAX_RANK] = {0}, position = 0;

    for (int d = move->dims.rank - 1; d >= 0; d--) {
        index[move->op == HLO_OP_TRANSPOSE ? move->permutation[d] : d] = element % move->dims.at[d];
        element /= move->dims.at[d];
    }
    for (int d = 0; d < before->rank; d++) {
        if (index[d] >= before->at[d])
            return -1;
        position = position * before->at[d] + index[d];
    }
    return position;
}

int64_t hlo_route_source(const hlo_route *route, int64_t element)
{
    for (int i = route->count - 1; i > 0 && element >= 0; i--) {
        const hlo_move *move = &route->at[i], *before = move - 1;

        if (move->op == HLO_OP_BITCAST_CONVERT)
            element = element * hlo_dtypes[move->dtype].bits / hlo_dtypes[before->dtype].bits;
        else if (move->op != HLO_OP_RESHAPE && move->op != HLO_OP_CONVERT)
            element = position_before(move, &before->dims, element);
    }
    return element;
}
