/* Ops that move elements by a fixed pattern. Each says which box of its operand goes to which box of its result, as a
 * loop whose `a` steps through the result and whose `b` steps through the operand. */
#include "ref/ref.h"
#include "tensor/convert.h"
#include "tensor/loop.h"

static hlo_status copy_box(const hlo_frame *frame, hlo_loop *loop, const hlo_view *to, ptrdiff_t to_first,
                           const hlo_view *from, ptrdiff_t from_first)
{
    /* An empty box may start anywhere, even outside its tensors. */
    if (to->shape.count == 0 || from->shape.count == 0)
        return HLO_OK;
    loop->cancellation = frame->cancellation;
    hlo_copy_box(loop, to->width, hlo_element(to, to_first), hlo_element(from, from_first));
    return HLO_OK;
}

void hlo_copy_all(const hlo_frame *frame, hlo_view to, hlo_view from)
{
    hlo_loop loop;

    /* What is updated in place is copied onto itself. */
    if (to.data == from.data)
        return;
    hlo_loop_init(&loop);
    hlo_loop_add(&loop, to.shape.count, 1, from.shape.count == to.shape.count);
    copy_box(frame, &loop, &to, 0, &from, 0);
}

hlo_status hlo_ref_copy(hlo_frame *frame, const hlo_node *op)
{
    hlo_copy_all(frame, hlo_result(frame, op, 0), hlo_operand(frame, op, 0));
    return HLO_OK;
}

/* result[i] = i[iota_dimension] */
hlo_status hlo_ref_iota(hlo_frame *frame, const hlo_node *op)
{
    hlo_view result = hlo_result(frame, op, 0);
    int64_t axis = hlo_attr_int(op, IOTA_DIMENSION);
    hlo_loop loop;
    bool open;

    hlo_loop_over(&loop, result.shape);
    loop.cancellation = frame->cancellation;
    for (hlo_loop_start(&loop); !loop.done; hlo_loop_next(&loop)) {
        hlo_number index = hlo_convert_number((hlo_number){.i = loop.index[axis]}, HLO_S64, result.shape.dtype, &open);
        hlo_store_at(frame, &result, loop.a, 1, &index);
    }
    return HLO_OK;
}

/* result[i] = operand[j], where j[d] = i[broadcast_dimensions[d]], or 0 if the operand's dimension has size 1. */
hlo_status hlo_ref_broadcast(hlo_frame *frame, const hlo_node *op)
{
    hlo_view operand = hlo_operand(frame, op, 0), result = hlo_result(frame, op, 0);
    hlo_list map = hlo_attr_list(op, BROADCAST_DIMENSIONS);
    hlo_loop loop;

    hlo_loop_over(&loop, result.shape);
    for (int d = 0; d < loop.rank; d++) {
        int source = hlo_list_find(map, d);
        loop.axes[d].b = source < 0 || operand.shape.dims[source] == 1 ? 0 : hlo_stride(operand.shape, source);
    }
    return copy_box(frame, &loop, &result, 0, &operand, 0);
}

/* result[i] = operand[j], where j[permutation[d]] = i[d]. */
hlo_status hlo_ref_transpose(hlo_frame *frame, const hlo_node *op)
{
    hlo_view operand = hlo_operand(frame, op, 0), result = hlo_result(frame, op, 0);
    hlo_list permutation = hlo_attr_list(op, TRANSPOSE_PERMUTATION);
    hlo_loop loop;

    hlo_loop_over(&loop, result.shape);
    for (int d = 0; d < loop.rank; d++)
        loop.axes[d].b = hlo_stride(operand.shape, permutation.at[d]);
    return copy_box(frame, &loop, &result, 0, &operand, 0);
}

/* Along each of `dimensions`, result[i] = operand[size - 1 - i]. */
hlo_status hlo_ref_reverse(hlo_frame *frame, const hlo_node *op)
{
    hlo_view operand = hlo_operand(frame, op, 0), result = hlo_result(frame, op, 0);
    hlo_list dimensions = hlo_attr_list(op, THE_DIMENSIONS);
    ptrdiff_t first = 0;
    hlo_loop loop;

    hlo_loop_over(&loop, result.shape);
    for (int i = 0; i < dimensions.count; i++) {
        hlo_axis *axis = &loop.axes[dimensions.at[i]];
        first += (axis->size - 1) * axis->b;
        axis->b = -axis->b;
    }
    return copy_box(frame, &loop, &result, 0, &operand, first);
}

/* result[i] = operand[start + i * strides] */
hlo_status hlo_ref_slice(hlo_frame *frame, const hlo_node *op)
{
    hlo_list start = hlo_attr_list(op, SLICE_START), strides = hlo_attr_list(op, SLICE_STRIDES);
    hlo_view operand = hlo_operand(frame, op, 0), result = hlo_result(frame, op, 0);
    ptrdiff_t first = 0;
    hlo_loop loop;

    hlo_loop_over(&loop, result.shape);
    for (int d = 0; d < loop.rank; d++) {
        ptrdiff_t stride = hlo_stride(operand.shape, d);
        first += (ptrdiff_t)start.at[d] * stride;
        loop.axes[d].b = loop.axes[d].size > 1 ? (ptrdiff_t)strides.at[d] * stride : 0;
    }
    return copy_box(frame, &loop, &result, 0, &operand, first);
}

/* The offset in `whole` of a box that starts at the operands from `first` on, moved back inside if it sticks out. */
static ptrdiff_t clamped_start(const hlo_frame *frame, const hlo_node *op, int first, hlo_shape whole, hlo_shape box)
{
    ptrdiff_t offset = 0;

    for (int d = 0; d < whole.rank; d++) {
        hlo_view index = hlo_operand(frame, op, first + d);
        int64_t start = hlo_clamp(0, hlo_load_index(frame, &index, 0), whole.dims[d] - box.dims[d]);
        offset = offset * (ptrdiff_t)whole.dims[d] + (ptrdiff_t)start;
    }
    return offset;
}

/* result[i] = operand[start + i] */
hlo_status hlo_ref_dynamic_slice(hlo_frame *frame, const hlo_node *op)
{
    hlo_view operand = hlo_operand(frame, op, 0), result = hlo_result(frame, op, 0);
    hlo_loop loop;

    hlo_loop_over(&loop, result.shape);
    for (int d = 0; d < loop.rank; d++)
        loop.axes[d].b = hlo_stride(operand.shape, d);
    return copy_box(frame, &loop, &result, 0, &operand, clamped_start(frame, op, 1, operand.shape, result.shape));
}

/* Copies all of `piece` into `result`, from element `first` on. */
static hlo_status insert(const hlo_frame *frame, const hlo_view *result, ptrdiff_t first, const hlo_view *piece)
{
    hlo_loop loop;

    hlo_loop_over(&loop, piece->shape);
    for (int d = 0; d < loop.rank; d++)
        loop.axes[d].a = hlo_stride(result->shape, d);
    return copy_box(frame, &loop, result, first, piece, 0);
}

/* result = operand, and then result[start + i] = update[i]. */
hlo_status hlo_ref_dynamic_update_slice(hlo_frame *frame, const hlo_node *op)
{
    hlo_view update = hlo_operand(frame, op, 1), result = hlo_result(frame, op, 0);

    hlo_copy_all(frame, result, hlo_operand(frame, op, 0));
    return insert(frame, &result, clamped_start(frame, op, 2, result.shape, update.shape), &update);
}

hlo_status hlo_ref_concatenate(hlo_frame *frame, const hlo_node *op)
{
    hlo_view result = hlo_result(frame, op, 0);
    int64_t axis = hlo_attr_int(op, THE_DIMENSION);
    ptrdiff_t position = 0;

    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_view piece = hlo_operand(frame, op, i);
        insert(frame, &result, position * hlo_stride(result.shape, axis), &piece);
        position += (ptrdiff_t)piece.shape.dims[axis];
    }
    return HLO_OK;
}

/* The result is the padding value, except that result[low + i * (interior + 1)] = operand[i] where that is inside. */
hlo_status hlo_ref_pad(hlo_frame *frame, const hlo_node *op)
{
    hlo_view operand = hlo_operand(frame, op, 0), result = hlo_result(frame, op, 0);
    ptrdiff_t result_first = 0, operand_first = 0;
    hlo_loop loop;

    hlo_copy_all(frame, result, hlo_operand(frame, op, 1));
    hlo_loop_over(&loop, operand.shape);
    for (int d = 0; d < loop.rank; d++) {
        int64_t low = hlo_attr_list(op, PAD_LOW).at[d], step = hlo_attr_list(op, PAD_INTERIOR).at[d] + 1;
        int64_t begin = hlo_ceil_div(hlo_max(-low, 0), step);
        int64_t end = hlo_min(operand.shape.dims[d], hlo_ceil_div(hlo_max(result.shape.dims[d] - low, 0), step));
        if (begin >= end)
            return HLO_OK;

        ptrdiff_t stride = hlo_stride(result.shape, d);
        result_first += (ptrdiff_t)(low + begin * step) * stride;
        operand_first += (ptrdiff_t)begin * loop.axes[d].b;
        loop.axes[d].size = (ptrdiff_t)(end - begin);
        loop.axes[d].a = end - begin > 1 ? (ptrdiff_t)step * stride : 0;
    }
    return copy_box(frame, &loop, &result, result_first, &operand, operand_first);
}
