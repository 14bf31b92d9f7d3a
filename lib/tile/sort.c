/* A stable sort by integer keys. It orders the places of a line, by the least significant key first, and then moves
 * each operand's elements once. A long line is sorted digit by digit; of one that is mostly dropped, the best are kept
 * in a heap. */
#include "op/functions.h"
#include "tensor/loop.h"
#include "tile/lines.h"

typedef struct {
    uint64_t *keys; /* unsigned, in the same order as the signed ones */
    uint32_t *places;
} entries;

typedef struct {
    const hlo_frame *frame;
    const hlo_node *op;
    ptrdiff_t first, stride; /* of the line's elements */
    size_t length, kept;
    entries sorted, spare;
    uint32_t *counts;
} sorter;

/* Once this is false, the places may be anything, and must not be used. */
static inline bool goes_on(const sorter *s, size_t index)
{
    return index < s->length && !hlo_is_cancelled_at(s->frame->cancellation, index);
}

static inline uint64_t key_at(const hlo_view *keys, ptrdiff_t index)
{
    if (keys->width == sizeof(uint32_t))
        return ((const uint32_t *)(const void *)keys->data)[index] ^ UINT32_C(1) << 31;
    return ((const uint64_t *)(const void *)keys->data)[index] ^ UINT64_C(1) << 63;
}

static void sort_by_insertion(entries line, size_t length)
{
    for (size_t next = 1; next < length; next++) {
        uint64_t key = line.keys[next];
        uint32_t place = line.places[next];
        size_t at = next;
        for (; at > 0 && line.keys[at - 1] > key; at--) {
            line.keys[at] = line.keys[at - 1];
            line.places[at] = line.places[at - 1];
        }
        line.keys[at] = key;
        line.places[at] = place;
    }
}

/* Orders the entries by one digit, and keeps the order of those that it leaves equal. */
static void sort_by_digit(sorter *s, unsigned shift, unsigned bits, uint64_t least)
{
    const entries from = s->sorted, to = s->spare;
    uint32_t *counts = s->counts, mask = (UINT32_C(1) << bits) - 1, before = 0;

    memset(counts, 0, sizeof *counts << bits);
    for (size_t i = 0; goes_on(s, i); i++)
        counts[(from.keys[i] - least) >> shift & mask]++;
    for (uint32_t digit = 0; digit <= mask; digit++) {
        uint32_t count = counts[digit];
        counts[digit] = before;
        before += count;
    }
    for (size_t i = 0; goes_on(s, i); i++) {
        uint32_t at = counts[(from.keys[i] - least) >> shift & mask]++;
        to.keys[at] = from.keys[i];
        to.places[at] = from.places[i];
    }
    s->sorted = to;
    s->spare = from;
}

/* Only the digits of the distance from the least key count, so small integers take one pass. Counting should not take
 * longer than moving does, so a short line has narrower digits. */
static void sort_by_digits(sorter *s)
{
    uint64_t least = UINT64_MAX, most = 0;
    unsigned bits = 1;

    for (size_t i = 0; goes_on(s, i); i++) {
        least = s->sorted.keys[i] < least ? s->sorted.keys[i] : least;
        most = s->sorted.keys[i] > most ? s->sorted.keys[i] : most;
    }
    while (bits < HLO_SORT_DIGIT_BITS && (size_t)1 << bits < s->length)
        bits++;
    for (unsigned shift = 0; shift < 64 && (most - least) >> shift != 0 && !hlo_is_cancelled(s->frame->cancellation);
         shift += bits)
        sort_by_digit(s, shift, bits, least);
}

static void sort_all(sorter *s)
{
    enum { SHORT_LINE = 40 };

    for (size_t i = 0; goes_on(s, i); i++)
        s->sorted.places[i] = (uint32_t)i;
    for (int k = (int)hlo_attr_int(s->op, TILE_SORT_KEYS) - 1; k >= 0; k--) {
        hlo_view keys = hlo_operand(s->frame, s->op, k);
        for (size_t i = 0; goes_on(s, i); i++)
            s->sorted.keys[i] = key_at(&keys, s->first + (ptrdiff_t)s->sorted.places[i] * s->stride);
        if (s->length <= SHORT_LINE)
            sort_by_insertion(s->sorted, s->length);
        else
            sort_by_digits(s);
    }
}

static bool comes_later(entries heap, size_t at, uint64_t key, uint32_t place)
{
    return heap.keys[at] > key || (heap.keys[at] == key && heap.places[at] > place);
}

/* Puts an entry at `hole` of a heap of `size`, or as far below it as keeps each parent later than its children. */
static void sift_down(entries heap, size_t hole, size_t size, uint64_t key, uint32_t place)
{
    for (size_t child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
        child += child + 1 < size && comes_later(heap, child + 1, heap.keys[child], heap.places[child]);
        if (!comes_later(heap, child, key, place))
            break;
        heap.keys[hole] = heap.keys[child];
        heap.places[hole] = heap.places[child];
        hole = child;
    }
    heap.keys[hole] = key;
    heap.places[hole] = place;
}

static void select_first(const sorter *s)
{
    const hlo_view keys = hlo_operand(s->frame, s->op, 0);
    const entries heap = s->sorted;
    ptrdiff_t at = s->first + (ptrdiff_t)s->kept * s->stride, stride = s->stride;

    for (size_t i = s->kept; i-- > 0 && goes_on(s, i);)
        sift_down(heap, i, s->kept, key_at(&keys, s->first + (ptrdiff_t)i * stride), (uint32_t)i);

    uint64_t worst = heap.keys[0];
    for (size_t i = s->kept, length = s->length; i < length; i++, at += stride) {
        if (key_at(&keys, at) < worst) {
            sift_down(heap, 0, s->kept, key_at(&keys, at), (uint32_t)i);
            worst = heap.keys[0];
            if (hlo_is_cancelled(s->frame->cancellation))
                return;
        }
    }
    for (size_t size = s->kept; size-- > 0 && goes_on(s, size);) {
        uint32_t last = heap.places[0];
        sift_down(heap, 0, size, heap.keys[size], heap.places[size]);
        heap.places[size] = last;
    }
}

static void move_elements(const sorter *s, ptrdiff_t out)
{
    int keys = (int)hlo_attr_int(s->op, TILE_SORT_KEYS);
    const uint32_t *places = s->sorted.places;
    uint32_t *given = (uint32_t *)(void *)hlo_result(s->frame, s->op, 0).data + out;

    for (ptrdiff_t i = 0; i < (ptrdiff_t)s->kept; i++)
        given[i * s->stride] = places[i];
    for (int k = keys; k < hlo_operand_count(s->op); k++) {
        hlo_view from = hlo_operand(s->frame, s->op, k), to = hlo_result(s->frame, s->op, 1 + k - keys);
        for (ptrdiff_t i = 0; i < (ptrdiff_t)s->kept && goes_on(s, (size_t)i); i++)
            hlo_copy_element(hlo_element(&to, out + i * s->stride),
                             hlo_element(&from, s->first + (ptrdiff_t)places[i] * s->stride), to.width);
    }
}

hlo_status hlo_tile_run_sort(hlo_frame *frame, const hlo_node *op)
{
    enum { DROPPED_FOR_EACH_KEPT = 8 };
    hlo_lines lines = hlo_lines_of(op);
    size_t length = (size_t)lines.length, kept = (size_t)hlo_attr_int(op, TILE_SORT_KEPT);
    uint64_t *keys = hlo_scratch(frame, op);
    uint32_t *places = (uint32_t *)(keys + 2 * length);
    sorter s = {
        frame, op, 0, lines.inner, length, kept, {keys, places}, {keys + length, places + length}, places + 2 * length};
    bool selects = hlo_attr_int(op, TILE_SORT_KEYS) == 1 && kept <= length / DROPPED_FOR_EACH_KEPT;

    for (ptrdiff_t outer = 0; outer < lines.outer; outer++) {
        for (ptrdiff_t inner = 0; inner < lines.inner; inner++) {
            s.first = outer * lines.length * lines.inner + inner;
            if (selects)
                select_first(&s);
            else
                sort_all(&s);
            HLO_TRY(hlo_check_cancellation(frame));
            move_elements(&s, outer * (ptrdiff_t)kept * lines.inner + inner);
        }
    }
    return HLO_OK;
}
