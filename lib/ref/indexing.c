/* gather and scatter. Both pair each index vector with a window of the operand, and with a window of a tensor that
 * holds one for each: gather's result, or scatter's updates. */
#include "ref/region.h"
#include "tensor/loop.h"

typedef struct {
    hlo_shape operand;
    hlo_view indices;
    hlo_loop vectors; /* `a` steps through the tensor of windows, and `b` through the indices */
    hlo_loop window;  /* over all the operand's dimensions: `a` steps through the tensor of windows, `b` the operand */
} indexing;

static void plan_indexing(indexing *plan, const hlo_frame *frame, const hlo_node *op, int indices_operand,
                          hlo_shape windows)
{
    hlo_list window_dims = hlo_attr_list(op, GATHER_OFFSET_DIMS);
    int64_t vector_dim = hlo_attr_int(op, GATHER_INDEX_VECTOR_DIM);

    plan->operand = hlo_operand_shape(op, 0);
    plan->indices = hlo_operand(frame, op, indices_operand);

    hlo_loop_init(&plan->vectors);
    plan->vectors.cancellation = frame->cancellation;
    for (int d = 0; d < windows.rank; d++) {
        /* The indices have one more dimension than this loop: that of the index vector. */
        int indices_dim = plan->vectors.rank + (plan->vectors.rank >= vector_dim);
        if (!hlo_list_has(window_dims, d))
            hlo_loop_add(&plan->vectors, windows.dims[d], hlo_stride(windows, d),
                         hlo_stride(plan->indices.shape, indices_dim));
    }

    hlo_loop_init(&plan->window);
    plan->window.cancellation = frame->cancellation;
    for (int d = 0, next = 0; d < plan->operand.rank; d++) {
        if (hlo_list_has(hlo_attr_list(op, GATHER_COLLAPSED_DIMS), d) ||
            hlo_list_has(hlo_attr_list(op, GATHER_OPERAND_BATCHING), d)) {
            hlo_loop_add(&plan->window, 1, 0, hlo_stride(plan->operand, d));
        } else {
            int64_t window_dim = window_dims.at[next++];
            hlo_loop_add(&plan->window, windows.dims[window_dim], hlo_stride(windows, window_dim),
                         hlo_stride(plan->operand, d));
        }
    }
}

/* Where the current window starts in the operand: by the index vector, by the batch index, and else at 0. */
static void window_start(const indexing *plan, const hlo_frame *frame, const hlo_node *op, int64_t *start)
{
    hlo_list map = hlo_attr_list(op, GATHER_INDEX_MAP), operand_batching = hlo_attr_list(op, GATHER_OPERAND_BATCHING);
    int64_t vector_dim = hlo_attr_int(op, GATHER_INDEX_VECTOR_DIM);
    ptrdiff_t step = hlo_stride(plan->indices.shape, vector_dim);

    for (int d = 0; d < plan->operand.rank; d++)
        start[d] = 0;
    for (int i = 0; i < map.count; i++)
        start[map.at[i]] = hlo_load_index(frame, &plan->indices, plan->vectors.b + i * step);
    for (int i = 0; i < operand_batching.count; i++) {
        int64_t indices_dim = hlo_attr_list(op, GATHER_INDICES_BATCHING).at[i];
        start[operand_batching.at[i]] = plan->vectors.index[indices_dim - (indices_dim > vector_dim)];
    }
}

/* Copies each window out of the operand, moved back inside if it sticks out. */
hlo_status hlo_ref_gather(hlo_frame *frame, const hlo_node *op)
{
    hlo_view operand = hlo_operand(frame, op, 0), result = hlo_result(frame, op, 0);
    int64_t start[HLO_MAX_RANK];
    indexing plan;

    if (operand.shape.count == 0) {
        memset(result.data, 0, (size_t)hlo_shape_bytes(result.shape));
        return hlo_open_result(frame, "a gather from an empty tensor");
    }
    plan_indexing(&plan, frame, op, 1, result.shape);
    for (hlo_loop_start(&plan.vectors); !plan.vectors.done; hlo_loop_next(&plan.vectors)) {
        ptrdiff_t first = 0;
        window_start(&plan, frame, op, start);
        for (int d = 0; d < plan.operand.rank; d++)
            first += (ptrdiff_t)hlo_clamp(0, start[d], operand.shape.dims[d] - plan.window.axes[d].size) *
                     plan.window.axes[d].b;
        hlo_copy_box(&plan.window, result.width, hlo_element(&result, plan.vectors.a), hlo_element(&operand, first));
    }
    return HLO_OK;
}

/* The operand's offset for the current element of a window that starts at `start`, or -1 if that lies outside. */
static ptrdiff_t target_of(const indexing *plan, const int64_t *start)
{
    ptrdiff_t offset = 0;

    for (int d = 0; d < plan->operand.rank; d++) {
        int64_t index = start[d] + plan->window.index[d];
        if (index < 0 || index >= plan->operand.dims[d])
            return -1;
        offset += (ptrdiff_t)index * plan->window.axes[d].b;
    }
    return offset;
}

typedef enum { WHOLLY_INSIDE, PARTLY_OUTSIDE, WHOLLY_OUTSIDE } window_place;

static window_place place_of_window(const indexing *plan, const int64_t *start)
{
    window_place place = WHOLLY_INSIDE;

    for (int d = 0; d < plan->operand.rank; d++) {
        int64_t end = start[d] + plan->window.axes[d].size;
        if (end <= 0 || start[d] >= plan->operand.dims[d])
            return WHOLLY_OUTSIDE;
        if (start[d] < 0 || end > plan->operand.dims[d])
            place = PARTLY_OUTSIDE;
    }
    return place;
}

hlo_status hlo_for_each_update(hlo_frame *frame, const hlo_node *op, hlo_partial_windows partial, hlo_update_fn *apply)
{
    int n = hlo_result_count(op);
    int64_t start[HLO_MAX_RANK];
    indexing plan;

    if (hlo_operand_shape(op, n + 1).count == 0)
        return HLO_OK;
    plan_indexing(&plan, frame, op, n, hlo_operand_shape(op, n + 1));
    for (hlo_loop_start(&plan.vectors); !plan.vectors.done; hlo_loop_next(&plan.vectors)) {
        window_start(&plan, frame, op, start);
        window_place place = place_of_window(&plan, start);
        if (place == PARTLY_OUTSIDE)
            HLO_TRY(
                hlo_open_result(frame, "a window that is partly out of bounds, which XLA drops and StableHLO cuts"));
        if (place == WHOLLY_OUTSIDE || (place == PARTLY_OUTSIDE && partial == HLO_DROP_PARTIAL_WINDOWS))
            continue;
        for (hlo_loop_start(&plan.window); !plan.window.done; hlo_loop_next(&plan.window)) {
            ptrdiff_t target = target_of(&plan, start);
            if (target >= 0)
                HLO_TRY(apply(frame, op, 0, target, n + 1, plan.vectors.a + plan.window.a));
        }
    }
    return HLO_OK;
}

/* Where the region just takes the update, one that is not in the result has lost to a duplicate. */
static hlo_status announce_if_overwritten(hlo_frame *frame, const hlo_node *op, int region, ptrdiff_t to,
                                          int first_update, ptrdiff_t from)
{
    const hlo_function_record *combiner = hlo_region(op, region);
    size_t n = combiner->results.count;

    for (size_t i = 0; i < n; i++) {
        hlo_view result = hlo_result(frame, op, (int)i), update = hlo_operand(frame, op, first_update + (int)i);
        if (hlo_span_id(op->graph, combiner->results, i) == hlo_span_id(op->graph, combiner->parameters, n + i) &&
            memcmp(hlo_element(&result, to), hlo_element(&update, from), result.width) != 0)
            return hlo_open_result(frame, "different updates of one element");
    }
    return HLO_OK;
}

/* The results start as the inputs, and each update is combined into them. */
hlo_status hlo_ref_scatter(hlo_frame *frame, const hlo_node *op)
{
    for (int i = 0; i < hlo_result_count(op); i++)
        hlo_copy_all(frame, hlo_result(frame, op, i), hlo_operand(frame, op, i));
    HLO_TRY(hlo_for_each_update(frame, op, HLO_DROP_PARTIAL_WINDOWS, hlo_combine));
    if (frame->options->strict)
        HLO_TRY(hlo_for_each_update(frame, op, HLO_DROP_PARTIAL_WINDOWS, announce_if_overwritten));
    return HLO_OK;
}
