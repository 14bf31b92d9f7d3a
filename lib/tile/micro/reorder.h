/* Transposes, reverses and thins out elements that are not 32 bits wide, by vectors of 16 bytes. Every processor with
 * vectors can shuffle those. `width` is a constant wherever these are inlined. */
#ifndef HLO_TILE_MICRO_REORDER_H
#define HLO_TILE_MICRO_REORDER_H

#include "tile/micro/vector.h"

enum { PIECE = 16 };
typedef uint8_t v_piece __attribute__((vector_size(PIECE), aligned(1), may_alias));

/* Element i takes the one numbered F(x, i, count) of a, and then b, which have `count` elements each. */
#define BYTE_OF(F, x, width, i) (F(x, (i) / (width), PIECE / (width)) * (width) + (i) % (width))
#define FOUR_BYTES(F, x, w, i) \
    BYTE_OF(F, x, w, i), BYTE_OF(F, x, w, (i) + 1), BYTE_OF(F, x, w, (i) + 2), BYTE_OF(F, x, w, (i) + 3)
#define ALL_BYTES(F, x, w) \
    FOUR_BYTES(F, x, w, 0), FOUR_BYTES(F, x, w, 4), FOUR_BYTES(F, x, w, 8), FOUR_BYTES(F, x, w, 12)
#ifdef __clang__
#define WITH_WIDTH(a, b, F, x, width) __builtin_shufflevector(a, b, ALL_BYTES(F, x, width))
#else
#define WITH_WIDTH(a, b, F, x, width) __builtin_shuffle(a, b, (v_piece){ALL_BYTES(F, x, width)})
#endif

#define DEFINE_SHUFFLE(name, F, x)                          \
    INLINE v_piece name(size_t width, v_piece a, v_piece b) \
    {                                                       \
        if (width == 1)                                     \
            return WITH_WIDTH(a, b, F, x, 1);               \
        if (width == 2)                                     \
            return WITH_WIDTH(a, b, F, x, 2);               \
        return WITH_WIDTH(a, b, F, x, 8);                   \
    }

#define HALF_IN_TURN(half, i, count) ((half) * (count) / 2 + (i) / 2 + (i) % 2 * (count))
#define FROM_THE_END(unused, i, count) ((count)-1 - (i))
#define EVERY(step, i, count) ((step) * (i) % (2 * (count)))
#define THEN_THIRDS(unused, i, count) (3 * (i) < 2 * (count) ? (i) : 3 * (i) - (count))
DEFINE_SHUFFLE(low_halves_in_turn, HALF_IN_TURN, 0)
DEFINE_SHUFFLE(high_halves_in_turn, HALF_IN_TURN, 1)
DEFINE_SHUFFLE(first_reversed, FROM_THE_END, 0)
DEFINE_SHUFFLE(every_second, EVERY, 2)
DEFINE_SHUFFLE(every_third, EVERY, 3)
DEFINE_SHUFFLE(with_last_thirds, THEN_THIRDS, 0)

INLINE v_piece piece_at(const char *at, ptrdiff_t index)
{
    return ((const v_piece *)(const void *)at)[index];
}

/* A piece of the elements that lie `step` apart: -1, 2, 3 or 4. */
INLINE v_piece load_piece(size_t width, ptrdiff_t step, const char *at)
{
    if (step == -1)
        return first_reversed(width, piece_at(at + width, -1), (v_piece){0});
    if (step == 3)
        return with_last_thirds(width, every_third(width, piece_at(at, 0), piece_at(at, 1)), piece_at(at, 2));

    v_piece even = every_second(width, piece_at(at, 0), piece_at(at, 1));
    return step == 2 ? even : every_second(width, even, every_second(width, piece_at(at, 2), piece_at(at, 3)));
}

/* Gives how many of the elements it has copied. A piece reaches past its last element, so it leaves at least one. */
INLINE size_t copy_pieces(size_t width, ptrdiff_t step, char *to, const char *from, size_t count)
{
    size_t done = 0;

    for (; done + PIECE / width < count; done += PIECE / width)
        *(v_piece *)(void *)(to + done * width) = load_piece(width, step, from + (ptrdiff_t)(done * width) * step);
    return done;
}

INLINE size_t copy_by_pieces(size_t width, char *to, const char *from, ptrdiff_t from_step, size_t count)
{
    switch (from_step / (ptrdiff_t)width) {
    case -1: return copy_pieces(width, -1, to, from, count);
    case 2: return copy_pieces(width, 2, to, from, count);
    case 3: return copy_pieces(width, 3, to, from, count);
    case 4: return copy_pieces(width, 4, to, from, count);
    default: return 0;
    }
}

/* Zipping the first half of the pieces with the second, once for each bit of an index, trades the two indices. */
INLINE void transpose_pieces(size_t width, char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_column)
{
    const ptrdiff_t side = (ptrdiff_t)(PIECE / width);
    v_piece square[PIECE], zipped[PIECE];

    UNROLLED
    for (ptrdiff_t i = 0; i < side; i++)
        square[i] = piece_at(from + i * from_column, 0);
    UNROLLED
    for (ptrdiff_t bit = 1; bit < side; bit *= 2) {
        UNROLLED
        for (ptrdiff_t i = 0; i < side / 2; i++) {
            zipped[2 * i] = low_halves_in_turn(width, square[i], square[i + side / 2]);
            zipped[2 * i + 1] = high_halves_in_turn(width, square[i], square[i + side / 2]);
        }
        UNROLLED
        for (ptrdiff_t i = 0; i < side; i++)
            square[i] = zipped[i];
    }
    UNROLLED
    for (ptrdiff_t i = 0; i < side; i++)
        *(v_piece *)(void *)(to + i * to_row) = square[i];
}

#endif
