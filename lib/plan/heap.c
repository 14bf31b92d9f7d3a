#include "plan/heap.h"

#include "base/integer.h"

/* The top piece is the endless free range above all others, and is in no bin. Piece 0 is none. */
struct hlo_piece {
    int64_t offset, size;
    uint32_t below, above;   /* its neighbours in the arena */
    uint32_t previous, next; /* those in its bin */
    bool is_free;
};

enum { PIECES_TRIED_PER_BIN = 8 };

static int bin_of(int64_t size)
{
    int bin = 0;

    while (size >>= 1)
        bin++;
    return bin;
}

bool hlo_heap_init(hlo_heap *heap, const hlo_config *config, size_t takes, int64_t base)
{
    *heap = (hlo_heap){hlo_allocate(config, takes + 2, sizeof *heap->pieces), 2, 1, {0}};
    if (heap->pieces)
        heap->pieces[heap->top] = (struct hlo_piece){.offset = base, .size = INT64_MAX, .is_free = true};
    return heap->pieces != NULL;
}

void hlo_heap_release(hlo_heap *heap, const hlo_config *config)
{
    hlo_release(config, heap->pieces);
}

static void add_to_bin(hlo_heap *heap, uint32_t index)
{
    struct hlo_piece *piece = &heap->pieces[index];
    uint32_t *first = &heap->bins[bin_of(piece->size)];

    if (index == heap->top)
        return;
    piece->previous = 0;
    piece->next = *first;
    heap->pieces[*first].previous = index;
    *first = index;
}

static void remove_from_bin(hlo_heap *heap, uint32_t index)
{
    const struct hlo_piece *piece = &heap->pieces[index];

    if (index == heap->top)
        return;
    *(piece->previous ? &heap->pieces[piece->previous].next : &heap->bins[bin_of(piece->size)]) = piece->next;
    heap->pieces[piece->next].previous = piece->previous;
}

static uint32_t find_free(const hlo_heap *heap, int64_t size)
{
    for (size_t bin = (size_t)bin_of(size); bin < HLO_COUNT(heap->bins); bin++) {
        uint32_t index = heap->bins[bin];
        for (int tried = 0; index && tried < PIECES_TRIED_PER_BIN; tried++, index = heap->pieces[index].next)
            if (heap->pieces[index].size >= size)
                return index;
    }
    return heap->top;
}

uint32_t hlo_heap_take(hlo_heap *heap, int64_t size, int64_t *offset)
{
    uint32_t index = find_free(heap, size);
    struct hlo_piece *found = &heap->pieces[index];

    *offset = found->offset;
    remove_from_bin(heap, index);
    if (found->size == size && index != heap->top) {
        found->is_free = false;
        return index;
    }

    uint32_t taken = heap->count++;
    heap->pieces[taken] =
        (struct hlo_piece){.offset = found->offset, .size = size, .below = found->below, .above = index};
    heap->pieces[found->below].above = taken;
    found->below = taken;
    found->offset = hlo_saturating_add(found->offset, size);
    found->size -= index == heap->top ? 0 : size;
    add_to_bin(heap, index);
    return taken;
}

/* The piece grows down over the one below it. */
static void absorb_below(hlo_heap *heap, uint32_t index)
{
    struct hlo_piece *piece = &heap->pieces[index];
    const struct hlo_piece *below = &heap->pieces[piece->below];

    piece->offset = below->offset;
    piece->size = hlo_saturating_add(piece->size, below->size);
    piece->below = below->below;
    heap->pieces[piece->below].above = index;
}

void hlo_heap_give_back(hlo_heap *heap, uint32_t piece)
{
    uint32_t below = heap->pieces[piece].below, above = heap->pieces[piece].above;

    heap->pieces[piece].is_free = true;
    if (heap->pieces[below].is_free) {
        remove_from_bin(heap, below);
        absorb_below(heap, piece);
    }
    if (heap->pieces[above].is_free) {
        remove_from_bin(heap, above);
        absorb_below(heap, above);
        piece = above;
    }
    add_to_bin(heap, piece);
}
