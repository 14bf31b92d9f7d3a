/* top_k. The best k places seen so far are kept as a heap with the worst on top, in the result's own indices. Most
 * elements of a long row lose against that one at once, so the row is not sorted. */
#include "ref/keys.h"
#include "tensor/loop.h"

typedef struct {
    const hlo_frame *frame;
    hlo_view operand;
    ptrdiff_t first; /* of the row */
    bool wants_largest;
    int32_t *heap;
} selection;

static uint64_t key_of(const selection *s, int32_t place)
{
    hlo_dtype dtype = s->operand.shape.dtype;
    hlo_number x;

    hlo_load(s->frame, &s->operand, s->first + place, 1, 1, &x);
    return hlo_class_of(dtype) == HLO_CLASS_REAL ? hlo_key_of_real(x.r) : hlo_key_of_int(dtype, x.i);
}

/* Of equal elements, the earlier is the better. */
static bool is_better(const selection *s, int32_t a, int32_t b)
{
    uint64_t key_a = key_of(s, a), key_b = key_of(s, b);

    if (key_a == key_b)
        return a < b;
    return s->wants_largest ? key_a > key_b : key_a < key_b;
}

/* Puts `place` at `hole` of a heap of `size` entries, or as far below it as keeps each parent worse than its children.
 */
static void sift_down(const selection *s, size_t hole, size_t size, int32_t place)
{
    for (size_t child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
        if (child + 1 < size && is_better(s, s->heap[child], s->heap[child + 1]))
            child++;
        if (is_better(s, s->heap[child], place))
            break;
        s->heap[hole] = s->heap[child];
        hole = child;
    }
    s->heap[hole] = place;
}

static hlo_status select_in_row(const selection *s, size_t k, size_t length)
{
    for (size_t place = k; place-- > 0;)
        sift_down(s, place, k, (int32_t)place);
    for (size_t place = k; place < length; place++) {
        HLO_TRY(hlo_check_cancellation(s->frame));
        if (is_better(s, (int32_t)place, s->heap[0]))
            sift_down(s, 0, k, (int32_t)place);
    }
    /* Taking the worst off the top, again and again, puts them in order from the back. */
    for (size_t size = k; size-- > 0;) {
        int32_t worst = s->heap[0];
        HLO_TRY(hlo_check_cancellation(s->frame));
        sift_down(s, 0, size, s->heap[size]);
        s->heap[size] = worst;
    }
    return HLO_OK;
}

hlo_status hlo_ref_top_k(hlo_frame *frame, const hlo_node *op)
{
    hlo_view values = hlo_result(frame, op, 0), indices = hlo_result(frame, op, 1);
    selection s = {frame, hlo_operand(frame, op, 0), 0, hlo_attr_int(op, TOP_K_LARGEST), NULL};
    ptrdiff_t k = (ptrdiff_t)hlo_attr_int(op, TOP_K_K);
    ptrdiff_t length = (ptrdiff_t)s.operand.shape.dims[s.operand.shape.rank - 1];

    for (ptrdiff_t out = 0; out < values.shape.count; out += k) {
        s.heap = (int32_t *)(void *)hlo_element(&indices, out);
        HLO_TRY(select_in_row(&s, (size_t)k, (size_t)length));
        for (ptrdiff_t i = 0; i < k; i++)
            hlo_copy_element(hlo_element(&values, out + i), hlo_element(&s.operand, s.first + s.heap[i]), values.width);
        s.first += length;
    }
    return HLO_OK;
}
