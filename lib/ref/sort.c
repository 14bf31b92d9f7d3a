/* sort: a merge sort of each row's positions. It is always stable, and ends whatever the comparator answers. */
#include "ref/region.h"
#include "tensor/loop.h"

typedef struct {
    hlo_frame *frame;
    const hlo_node *op;
    ptrdiff_t first, stride; /* of the row's elements */
    size_t length;
} row;

static ptrdiff_t offset_of(const row *r, size_t position)
{
    return r->first + (ptrdiff_t)position * r->stride;
}

static hlo_status comes_before(const row *r, uint32_t left, uint32_t right, bool *answer)
{
    for (int i = 0; i < hlo_operand_count(r->op); i++) {
        hlo_set_parameter(r->frame, r->op, 0, 2 * i, hlo_operand_value(r->op, i), offset_of(r, left));
        hlo_set_parameter(r->frame, r->op, 0, 2 * i + 1, hlo_operand_value(r->op, i), offset_of(r, right));
    }
    return hlo_ask_region(r->frame, r->op, 0, answer);
}

static size_t end_of_run(const row *r, size_t start, size_t run)
{
    return (size_t)hlo_min((int64_t)start + (int64_t)run, (int64_t)r->length);
}

/* Merges each pair of neighbouring sorted runs of `run` positions. */
static hlo_status merge_runs(const row *r, size_t run, const uint32_t *from, uint32_t *to)
{
    for (size_t out = 0; out < r->length;) {
        size_t left = out, middle = end_of_run(r, left, run);
        size_t right = middle, end = end_of_run(r, right, run);
        while (out < end) {
            bool take_right = left == middle;
            if (left < middle && right < end)
                HLO_TRY(comes_before(r, from[right], from[left], &take_right));
            to[out++] = from[take_right ? right++ : left++];
        }
    }
    return HLO_OK;
}

static bool are_identical(const row *r, uint32_t left, uint32_t right)
{
    for (int i = 0; i < hlo_operand_count(r->op); i++) {
        hlo_view operand = hlo_operand(r->frame, r->op, i);
        if (memcmp(hlo_element(&operand, offset_of(r, left)), hlo_element(&operand, offset_of(r, right)),
                   operand.width) != 0)
            return false;
    }
    return true;
}

static hlo_status announce_ties(const row *r, const uint32_t *order)
{
    for (size_t k = 1; k < r->length; k++) {
        bool is_ordered;
        HLO_TRY(comes_before(r, order[k - 1], order[k], &is_ordered));
        if (!is_ordered && !are_identical(r, order[k - 1], order[k]))
            return hlo_open_result(r->frame, "ties in a sort that is not stable");
    }
    return HLO_OK;
}

static hlo_status sort_row(const row *r)
{
    uint32_t *order = hlo_scratch(r->frame, r->op), *spare = order + r->length;

    for (size_t k = 0; k < r->length; k++)
        order[k] = (uint32_t)k;
    for (size_t run = 1; run < r->length; run *= 2) {
        uint32_t *merged = spare;
        HLO_TRY(merge_runs(r, run, order, merged));
        spare = order;
        order = merged;
    }
    for (int i = 0; i < hlo_operand_count(r->op); i++) {
        hlo_view operand = hlo_operand(r->frame, r->op, i), result = hlo_result(r->frame, r->op, i);
        for (size_t k = 0; k < r->length && !hlo_is_cancelled(r->frame->cancellation); k++)
            hlo_copy_element(hlo_element(&result, offset_of(r, k)), hlo_element(&operand, offset_of(r, order[k])),
                             result.width);
    }
    return r->frame->options->strict && !hlo_attr_int(r->op, SORT_STABLE) ? announce_ties(r, order) : HLO_OK;
}

hlo_status hlo_ref_sort(hlo_frame *frame, const hlo_node *op)
{
    hlo_shape shape = hlo_operand_shape(op, 0);
    int axis = ((int)hlo_attr_int(op, SORT_DIMENSION) + shape.rank) % shape.rank;
    hlo_loop rows;

    hlo_loop_over(&rows, shape);
    rows.axes[axis].size = 1;
    rows.cancellation = frame->cancellation;
    for (hlo_loop_start(&rows); !rows.done; hlo_loop_next(&rows))
        HLO_TRY(sort_row(&(row){frame, op, rows.a, rows.axes[axis].a, (size_t)shape.dims[axis]}));
    return HLO_OK;
}
