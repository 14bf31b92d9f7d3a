#include "plan/tile/access.h"

static const hlo_fit fits = {HLO_FITS, 0, 0}, never_fits = {HLO_NEVER_FITS, 0, 0};

int64_t hlo_axes_size(const hlo_axes *axes)
{
    return hlo_shape_of(HLO_PRED, axes->count, axes->sizes).count;
}

bool hlo_is_view(const hlo_node *op)
{
    switch (hlo_opcode_of(op)) {
    case HLO_OP_RESHAPE:
    case HLO_OP_BROADCAST:
    case HLO_OP_TRANSPOSE:
    case HLO_OP_SLICE:
    case HLO_OP_REVERSE: return true;
    case HLO_OP_TILE_TAKE: return hlo_operand_count(op) == 1;
    default: return false;
    }
}

void hlo_dense_strided(hlo_shape shape, hlo_strided *view)
{
    view->rank = shape.rank;
    view->offset = 0;
    for (int d = 0; d < shape.rank; d++)
        view->dims[d] = shape.dims[d];
    hlo_row_major_strides(shape, view->strides);
}

/* The stride along dimension d of a view, given its operand's. Adds to the offset. */
static int64_t stride_of_view(const hlo_node *op, int d, const int64_t *strides, int64_t *offset)
{
    hlo_shape operand = hlo_operand_shape(op, 0);

    switch (hlo_opcode_of(op)) {
    case HLO_OP_TRANSPOSE: return strides[hlo_attr_list(op, TRANSPOSE_PERMUTATION).at[d]];
    case HLO_OP_BROADCAST: {
        int source = hlo_list_find(hlo_attr_list(op, BROADCAST_DIMENSIONS), d);
        return source < 0 || operand.dims[source] == 1 ? 0 : strides[source];
    }
    case HLO_OP_SLICE:
        *offset += hlo_attr_list(op, SLICE_START).at[d] * strides[d];
        return hlo_result_shape(op, 0).dims[d] > 1 ? hlo_attr_list(op, SLICE_STRIDES).at[d] * strides[d] : 0;
    case HLO_OP_REVERSE:
        if (!hlo_list_has(hlo_attr_list(op, THE_DIMENSIONS), d))
            return strides[d];
        *offset += (operand.dims[d] - 1) * strides[d];
        return -strides[d];
    default: return hlo_attr_list(op, VIEW_STRIDES).at[d];
    }
}

void hlo_strided_of(const hlo_node *op, hlo_strided *view)
{
    hlo_opcode opcode = hlo_opcode_of(op);
    int64_t strides[HLO_MAX_RANK];

    hlo_dense_strided(opcode == HLO_OP_TILE_PUT ? hlo_operand_shape(op, 1) : hlo_result_shape(op, 0), view);
    if (opcode == HLO_OP_IOTA) {
        for (int d = 0; d < view->rank; d++)
            view->strides[d] = d == hlo_attr_int(op, IOTA_DIMENSION);
    } else if (opcode != HLO_OP_RESHAPE) {
        view->offset = opcode == HLO_OP_TILE_TAKE || opcode == HLO_OP_TILE_PUT ? hlo_attr_int(op, VIEW_OFFSET) : 0;
        hlo_row_major_strides(hlo_operand_shape(op, 0), strides);
        for (int d = 0; d < view->rank; d++)
            view->strides[d] = stride_of_view(op, d, strides, &view->offset);
    }
    hlo_merge_dims(view);
}

void hlo_merge_dims(hlo_strided *view)
{
    int kept = 0;

    for (int d = 0; d < view->rank; d++) {
        int64_t size = view->dims[d], stride = view->strides[d];
        if (size == 1)
            continue;
        if (kept > 0 && view->strides[kept - 1] == size * stride)
            size *= view->dims[--kept];
        view->dims[kept] = size;
        view->strides[kept++] = stride;
    }
    view->rank = kept;
}

/* An access as indices along some dimensions: those of its first element, and how far each axis moves them. */
typedef struct {
    int64_t first[HLO_MAX_RANK], moves[HLO_TILE_AXES][HLO_MAX_RANK];
} indices;

/* Writes a flat distance as one along each dimension. */
static void unflatten(const hlo_strided *view, int64_t distance, int64_t *along)
{
    for (int d = view->rank - 1; d >= 0; d--) {
        along[d] = d == 0 ? distance : distance % view->dims[d];
        distance /= view->dims[d];
    }
}

/* An axis that runs past the end of dimension d, and on into the next, fits once it is split there. */
static hlo_fit split_at_end_of(const hlo_strided *view, int d, const hlo_axes *axes, const indices *at)
{
    for (int axis = 0; axis < axes->count && axes->count < HLO_NEST_AXES; axis++) {
        int64_t move = hlo_magnitude(at->moves[axis][d]);
        if (move == 0 || view->dims[d] % move != 0)
            continue;

        int64_t inner = view->dims[d] / move;
        if (inner < axes->sizes[axis] && axes->sizes[axis] % inner == 0)
            return (hlo_fit){HLO_SPLIT_AXIS, axis, inner};
    }
    return never_fits;
}

/* The indices are right only if no axis takes one past either end of its dimension. */
static hlo_fit find_indices(const hlo_strided *view, const hlo_axes *axes, const hlo_access *access, indices *at)
{
    unflatten(view, access->offset, at->first);
    for (int axis = 0; axis < axes->count; axis++)
        unflatten(view, access->strides[axis], at->moves[axis]);
    for (int d = view->rank - 1; d > 0; d--) {
        int64_t lowest = at->first[d], highest = lowest;
        for (int axis = 0; axis < axes->count; axis++) {
            int64_t reach = at->moves[axis][d] * (axes->sizes[axis] - 1);
            lowest += hlo_min(reach, 0);
            highest += hlo_max(reach, 0);
        }
        if (lowest < 0 || highest >= view->dims[d])
            return split_at_end_of(view, d, axes, at);
    }
    return fits;
}

static hlo_access access_at(const hlo_strided *view, const hlo_axes *axes, const indices *at)
{
    hlo_access access = {view->offset, {0}};

    for (int d = 0; d < view->rank; d++) {
        access.offset += at->first[d] * view->strides[d];
        for (int axis = 0; axis < axes->count; axis++)
            access.strides[axis] += at->moves[axis][d] * view->strides[d];
    }
    return access;
}

hlo_fit hlo_see_through(const hlo_strided *view, const hlo_axes *axes, hlo_access *access)
{
    indices at;
    hlo_fit fit = find_indices(view, axes, access, &at);

    if (fit.kind == HLO_FITS)
        *access = access_at(view, axes, &at);
    return fit;
}

/* Where a nest leaves the places from `start` up to `end` of a row. It is cut along the axis that takes the longest
 * strides there, after as many indices as stay inside, or after the first. */
static hlo_fit cut_at_edge(const hlo_axes *axes, const indices *at, int64_t start, int64_t end)
{
    enum { IN_ROW = 1 };
    int64_t lowest = at->first[IN_ROW], highest = lowest, longest = 0;
    int chosen = 0;

    for (int axis = 0; axis < axes->count; axis++) {
        int64_t move = at->moves[axis][IN_ROW], reach = move * (axes->sizes[axis] - 1);
        lowest += hlo_min(reach, 0);
        highest += hlo_max(reach, 0);
        if (reach != 0 && hlo_magnitude(move) > hlo_magnitude(longest)) {
            longest = move;
            chosen = axis;
        }
    }
    if (lowest >= start && highest < end)
        return fits;

    int64_t excess = longest > 0 ? highest - (end - 1) : start - lowest;
    int64_t inside = axes->sizes[chosen] - hlo_ceil_div(hlo_max(excess, 0), hlo_magnitude(longest));
    return (hlo_fit){HLO_CUT_AXIS, chosen, inside > 0 && inside < axes->sizes[chosen] ? inside : 1};
}

/* The result is rows, in each of which the pieces' rows lie side by side. */
hlo_fit hlo_see_into_piece(const hlo_node *op, const hlo_axes *axes, hlo_access *access, hlo_piece *piece)
{
    hlo_shape result = hlo_result_shape(op, 0);
    int64_t rows = hlo_dims_product(result, 0, (int)hlo_attr_int(op, THE_DIMENSION));
    hlo_strided view = {2, 0, {rows, result.count / rows}, {0}};
    indices at;
    hlo_fit fit = find_indices(&view, axes, access, &at);

    if (fit.kind != HLO_FITS)
        return fit;
    while (at.first[1] < piece->start)
        piece->start -= hlo_operand_shape(op, --piece->operand).count / rows;
    while (at.first[1] >= piece->start + hlo_operand_shape(op, piece->operand).count / rows)
        piece->start += hlo_operand_shape(op, piece->operand++).count / rows;

    int64_t start = piece->start, length = hlo_operand_shape(op, piece->operand).count / rows;
    fit = cut_at_edge(axes, &at, start, start + length);
    if (fit.kind == HLO_FITS)
        *access = access_at(&(hlo_strided){2, -start, {0}, {length, 1}}, axes, &at);
    return fit;
}

hlo_value hlo_source_of(const hlo_module *module, hlo_value value, hlo_strided *view)
{
    hlo_access access = {0};
    hlo_axes axes = {0};

    hlo_dense_strided(hlo_value_shape(hlo_module_graph(module), value), view);
    for (int d = 0; d < view->rank; d++) {
        if (view->dims[d] == 1)
            continue;
        if (axes.count == HLO_NEST_AXES)
            return value;
        axes.sizes[axes.count] = view->dims[d];
        access.strides[axes.count++] = view->strides[d];
    }
    for (int followed = 0; followed < HLO_MOST_VIEWS_FOLLOWED; followed++) {
        hlo_node op = hlo_definition(module, value);
        hlo_strided inner;
        if (!hlo_is_view(&op))
            break;
        hlo_strided_of(&op, &inner);
        if (hlo_see_through(&inner, &axes, &access).kind != HLO_FITS)
            break;
        value = hlo_operand_value(&op, 0);
    }
    view->offset = access.offset;
    for (int d = 0, axis = 0; d < view->rank; d++)
        view->strides[d] = view->dims[d] == 1 ? 0 : access.strides[axis++];
    return value;
}
