/* Makes rows of columns of 32-bit elements, four by four. Wider vectors would only add shuffles across their halves. */
#ifndef HLO_TILE_MICRO_JOIN_H
#define HLO_TILE_MICRO_JOIN_H

#include "tile/micro/copy.h"

/* A row of fewer than four is written with too many, which the next row covers; so the last rows go by elements. */
static void join(char *result, const char *const *columns, size_t count, size_t begin, size_t end)
{
    enum { BLOCK = 128 };
    size_t whole = end > begin ? begin + (end - begin - 1) / 4 * 4 : begin;

    for (size_t first = begin; first < whole; first += BLOCK) {
        size_t last = whole - first < BLOCK ? whole : first + BLOCK;
        for (size_t done = 0; done < count; done += 4) {
            size_t at = done + 4 <= count || count < 4 ? done : count - 4;
            const char *a = columns[at], *b = columns[at + 1], *c = columns[count > 2 ? at + 2 : at],
                       *d = columns[count > 3 ? at + 3 : at];
            for (size_t row = first; row < last; row += 4)
                store_transposed(result + 4 * (row * count + at), (ptrdiff_t)(4 * count),
                                 *(const v_four *)(a + 4 * row), *(const v_four *)(b + 4 * row),
                                 *(const v_four *)(c + 4 * row), *(const v_four *)(d + 4 * row));
        }
    }
    for (size_t row = whole; row < end; row++)
        for (size_t c = 0; c < count; c++)
            memcpy(result + 4 * (row * count + c), columns[c] + 4 * row, 4);
}

#endif
