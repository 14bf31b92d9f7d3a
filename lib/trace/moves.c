/* The sources of ops that move elements, or choose them by index. */
#include "op/layouts.h"
#include <string.h>

#include "trace/sources.h"

static void transformed_index(const hlo_query *query)
{
    const hlo_node *op = query->op;
    hlo_shape operand = hlo_query_shape(query, 0);
    const int64_t *at = query->index;
    int64_t index[HLO_MAX_RANK];

    for (int d = 0; d < operand.rank; d++) {
        switch (hlo_opcode_of(op)) {
        case HLO_OP_TRANSPOSE: index[hlo_attr_list(op, TRANSPOSE_PERMUTATION).at[d]] = at[d]; break;
        case HLO_OP_REVERSE:
            index[d] = hlo_list_has(hlo_attr_list(op, THE_DIMENSIONS), d) ? operand.dims[d] - 1 - at[d] : at[d];
            break;
        case HLO_OP_SLICE:
            index[d] = hlo_attr_list(op, SLICE_START).at[d] + at[d] * hlo_attr_list(op, SLICE_STRIDES).at[d];
            break;
        default: index[d] = operand.dims[d] == 1 ? 0 : at[hlo_attr_list(op, BROADCAST_DIMENSIONS).at[d]]; break;
        }
    }
    hlo_visit_index(query, 0, index);
}

/* Both tensors are the same run of memory, each in its own layout. */
static void bitcast(const hlo_query *query)
{
    hlo_route route;

    hlo_route_of_bitcast(&route, query->op, query->shape);

    int64_t source = hlo_route_source(&route, query->element);
    if (source >= 0)
        query->visit(query->user, 0, source);
}

static void pad(const hlo_query *query)
{
    hlo_shape operand = hlo_query_shape(query, 0);
    int64_t index[HLO_MAX_RANK];

    for (int d = 0; d < operand.rank; d++) {
        int64_t place = query->index[d] - hlo_attr_list(query->op, PAD_LOW).at[d];
        int64_t step = hlo_saturating_add(hlo_attr_list(query->op, PAD_INTERIOR).at[d], 1);
        index[d] = place / step;
        if (place < 0 || place % step != 0 || index[d] >= operand.dims[d]) {
            query->visit(query->user, 1, 0);
            return;
        }
    }
    hlo_visit_index(query, 0, index);
}

static void concatenate(const hlo_query *query)
{
    int64_t index[HLO_MAX_RANK], axis = hlo_attr_int(query->op, THE_DIMENSION);
    size_t piece = 0;

    memcpy(index, query->index, sizeof index);
    while (index[axis] >= hlo_query_shape(query, piece).dims[axis])
        index[axis] -= hlo_query_shape(query, piece++).dims[axis];
    hlo_visit_index(query, piece, index);
}

/* The operands from `first` on give the start of a window of this shape, which is moved back inside operand 0. */
static void clamped_starts(const hlo_query *query, size_t first, hlo_shape window, int64_t *starts)
{
    for (int d = 0; d < window.rank; d++) {
        query->visit(query->user, first + (size_t)d, 0);
        starts[d] = hlo_clamp(0, hlo_query_integer(&query->event->operands[first + (size_t)d].tensor, 0),
                              hlo_query_shape(query, 0).dims[d] - window.dims[d]);
    }
}

static void dynamic_slice(const hlo_query *query)
{
    int64_t index[HLO_MAX_RANK];

    clamped_starts(query, 1, query->shape, index);
    for (int d = 0; d < query->shape.rank; d++)
        index[d] += query->index[d];
    hlo_visit_index(query, 0, index);
}

static void dynamic_update_slice(const hlo_query *query)
{
    hlo_shape update = hlo_query_shape(query, 1);
    int64_t index[HLO_MAX_RANK];
    bool is_updated = true;

    clamped_starts(query, 2, update, index);
    for (int d = 0; d < update.rank; d++) {
        index[d] = query->index[d] - index[d];
        is_updated &= index[d] >= 0 && index[d] < update.dims[d];
    }
    hlo_visit_index(query, is_updated, is_updated ? index : query->index);
}

/* An element of gather's result, or of scatter's updates, belongs to one index vector and one place in its window. */
typedef struct {
    int64_t first_component, component_stride; /* of the index vector, among the indices' elements */
    int64_t start[HLO_MAX_RANK], offset[HLO_MAX_RANK], size[HLO_MAX_RANK]; /* by the operand's dimension */
} window_place;

static void place_in_window(const hlo_query *query, size_t indices_operand, hlo_shape windows, const int64_t *at,
                            window_place *place)
{
    const hlo_node *op = query->op;
    hlo_list window_dims = hlo_attr_list(op, GATHER_OFFSET_DIMS), map = hlo_attr_list(op, GATHER_INDEX_MAP),
             batching = hlo_attr_list(op, GATHER_OPERAND_BATCHING);
    hlo_shape indices = hlo_query_shape(query, indices_operand);
    int64_t vector_dim = hlo_attr_int(op, GATHER_INDEX_VECTOR_DIM), vector[HLO_MAX_RANK + 1] = {0};

    for (int d = 0, next = 0; d < windows.rank; d++) {
        next += next == vector_dim;
        if (!hlo_list_has(window_dims, d))
            vector[next++] = at[d];
    }
    place->first_component = hlo_element_at(indices, vector);
    place->component_stride =
        vector_dim < indices.rank ? hlo_dims_product(indices, (int)vector_dim + 1, indices.rank) : 0;
    for (int d = 0, next = 0; d < hlo_query_shape(query, 0).rank; d++) {
        int component = hlo_list_find(map, d), batch = hlo_list_find(batching, d);
        bool is_spanned = batch < 0 && !hlo_list_has(hlo_attr_list(op, GATHER_COLLAPSED_DIMS), d);
        if (batch >= 0)
            place->start[d] = vector[hlo_attr_list(op, GATHER_INDICES_BATCHING).at[batch]];
        else if (component >= 0)
            place->start[d] = hlo_query_integer(&query->event->operands[indices_operand].tensor,
                                                place->first_component + component * place->component_stride);
        else
            place->start[d] = 0;
        place->offset[d] = is_spanned ? at[window_dims.at[next]] : 0;
        place->size[d] = is_spanned ? windows.dims[window_dims.at[next++]] : 1;
    }
}

static void visit_index_vector(const hlo_query *query, size_t indices_operand, const window_place *place)
{
    for (int i = 0; i < hlo_attr_list(query->op, GATHER_INDEX_MAP).count; i++)
        query->visit(query->user, indices_operand, place->first_component + i * place->component_stride);
}

static void gather(const hlo_query *query)
{
    hlo_shape operand = hlo_query_shape(query, 0);
    window_place place;

    if (operand.count == 0)
        return;
    place_in_window(query, 1, query->shape, query->index, &place);
    visit_index_vector(query, 1, &place);
    for (int d = 0; d < operand.rank; d++)
        place.offset[d] += hlo_clamp(0, place.start[d], operand.dims[d] - place.size[d]);
    hlo_visit_index(query, 0, place.offset);
}

/* The inputs' own elements, and every update that lands on them. */
static void scatter(const hlo_query *query)
{
    size_t n = query->event->result_count;
    hlo_shape updates = hlo_query_shape(query, n + 1);
    int64_t at[HLO_MAX_RANK];
    window_place place;

    for (size_t i = 0; i < n; i++)
        query->visit(query->user, i, query->element);
    for (int64_t update = 0; update < updates.count; update++) {
        bool lands = true;
        hlo_index_of(updates, update, at);
        place_in_window(query, n, updates, at, &place);
        for (int d = 0; d < query->shape.rank; d++) {
            bool window_fits = place.start[d] >= 0 && place.start[d] + place.size[d] <= query->shape.dims[d];
            lands &= window_fits && place.start[d] + place.offset[d] == query->index[d];
        }
        if (lands)
            visit_index_vector(query, n, &place);
        for (size_t i = 0; lands && i < n; i++)
            query->visit(query->user, n + 1 + i, update);
    }
}

static bool are_same_bits(const hlo_traced *a, int64_t in_a, const hlo_traced *b, int64_t in_b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t width = hlo_dtype_size(a[i].tensor.dtype);
        if (memcmp((char *)a[i].tensor.data + (size_t)in_a * width, (char *)b[i].tensor.data + (size_t)in_b * width,
                   width) != 0)
            return false;
    }
    return true;
}

/* The element that has moved here. Of those that are the same in every operand, the earlier stays the earlier. */
static void sort(const hlo_query *query)
{
    const hlo_event *event = query->event;
    int axis = (int)hlo_attr_int(query->op, SORT_DIMENSION);

    axis += axis < 0 ? query->shape.rank : 0;

    int64_t stride = hlo_dims_product(query->shape, axis + 1, query->shape.rank), twins = 0;
    int64_t first = query->element - query->index[axis] * stride;
    for (int64_t at = first; at < query->element; at += stride)
        twins += are_same_bits(event->results, at, event->results, query->element, event->result_count);
    for (int64_t at = first; at < first + query->shape.dims[axis] * stride; at += stride)
        if (are_same_bits(event->operands, at, event->results, query->element, event->result_count) && twins-- == 0)
            query->visit(query->user, query->result, at);
}

static void top_k(const hlo_query *query)
{
    int64_t index[HLO_MAX_RANK];

    memcpy(index, query->index, sizeof index);
    index[query->shape.rank - 1] = hlo_query_integer(&query->event->results[1].tensor, query->element);
    hlo_visit_index(query, 0, index);
}

bool hlo_sources_of_moves(const hlo_query *query)
{
    switch (hlo_opcode_of(query->op)) {
    case HLO_OP_BROADCAST:
    case HLO_OP_DYNAMIC_BROADCAST:
    case HLO_OP_TRANSPOSE:
    case HLO_OP_REVERSE:
    case HLO_OP_SLICE: transformed_index(query); return true;
    case HLO_OP_RESHAPE:
    case HLO_OP_DYNAMIC_RESHAPE: query->visit(query->user, 0, query->element); return true;
    case HLO_OP_BITCAST:
        if (hlo_query_shape(query, 0).count != query->shape.count)
            return false;
        bitcast(query);
        return true;
    case HLO_OP_PAD: pad(query); return true;
    case HLO_OP_CONCATENATE: concatenate(query); return true;
    case HLO_OP_DYNAMIC_SLICE: dynamic_slice(query); return true;
    case HLO_OP_DYNAMIC_UPDATE_SLICE: dynamic_update_slice(query); return true;
    case HLO_OP_GATHER:
    case HLO_OP_DYNAMIC_GATHER: gather(query); return true;
    case HLO_OP_SCATTER: scatter(query); return true;
    case HLO_OP_SORT: sort(query); return true;
    case HLO_OP_TOP_K: top_k(query); return true;
    default: return false;
    }
}
