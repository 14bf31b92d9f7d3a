/* Moves a tile of elements between any two strided planes, and packs a dot's panels. */
#ifndef HLO_TILE_MICRO_COPY_H
#define HLO_TILE_MICRO_COPY_H

#include "tile/micro/vector.h"

/* From here on, the C library's copy is worth its call. */
enum { LONG_RUN_BYTES = 2048 };

INLINE void copy_run(char *to, const char *from, size_t bytes)
{
    size_t done = 0;

    if (bytes < VECTOR_BYTES) {
        copy_few(to, from, bytes);
        return;
    }
    for (; done + 2 * VECTOR_BYTES <= bytes; done += 2 * VECTOR_BYTES) {
        v_bits first = load(from + done), second = load(from + done + VECTOR_BYTES);
        store(to + done, first);
        store(to + done + VECTOR_BYTES, second);
    }
    if (done + VECTOR_BYTES < bytes)
        store(to + done, load(from + done));
    if (done < bytes)
        store(to + bytes - VECTOR_BYTES, load(from + bytes - VECTOR_BYTES));
}

static void copy_runs(hlo_plane to, hlo_plane from, size_t rows, size_t bytes)
{
    for (size_t r = 0; r < rows; r++, to.at += to.row, from.at += from.row) {
        if (bytes >= LONG_RUN_BYTES) {
            memmove(to.at, from.at, bytes);
        } else {

            copy_run(to.at, from.at, bytes);
        }
    }
}

/* An element of up to 8 bytes, repeated. */
INLINE v_bits repeat(const char *element, size_t width)
{
    uint16_t half;

    if (width >= 4)
        return load_splat(element, width);
    if (width == 2)
        memcpy(&half, element, sizeof half);
    else
        half = (uint16_t)(*(const uint8_t *)element * 0x101);
    return SPLAT_S32((int32_t)(half * UINT32_C(0x10001)));
}

static void fill(char *to, const char *element, size_t bytes, size_t width)
{
    v_bits value = repeat(element, width);

    for (size_t done = 0; done < bytes; done += VECTOR_BYTES)
        store(to + done, value);
}

/* For rows of at least a vector. */
static void fill_runs(hlo_plane to, hlo_plane from, size_t rows, size_t bytes, size_t width)
{
    for (size_t r = 0; r < rows; r++, to.at += to.row, from.at += from.row) {
        v_bits value = repeat(from.at, width);
        for (size_t done = 0; done + VECTOR_BYTES < bytes; done += VECTOR_BYTES)
            store(to.at + done, value);
        store(to.at + bytes - VECTOR_BYTES, value);
    }
}

/* Goes down `count` elements of a constant `width`. */
INLINE void copy_strided(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step, size_t count, size_t width)
{
    for (; count >= 4; count -= 4, to += 4 * to_step, from += 4 * from_step) {

        UNROLLED
        for (ptrdiff_t i = 0; i < 4; i++)
            memcpy(to + i * to_step, from + i * from_step, width);
    }
    for (; count > 0; count--, to += to_step, from += from_step)
        memcpy(to, from, width);
}

/* The vectors of a step reach past its last element, so the last step goes by elements. */
INLINE void gather_every(size_t step, char *to, const char *from, size_t count)
{
    for (; count > LANES; count -= LANES, to += VECTOR_BYTES, from += step * VECTOR_BYTES)
        store(to, load_every(step, from));
    copy_strided(to, 4, from, (ptrdiff_t)(4 * step), count, 4);
}

static void copy_words(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step, size_t count)
{
    if (to_step == 4 && from_step == 8)
        gather_every(2, to, from, count);
    else if (to_step == 4 && from_step == 12)
        gather_every(3, to, from, count);
    else if (to_step == 4 && from_step == 16)
        gather_every(4, to, from, count);
    else
        copy_strided(to, to_step, from, from_step, count, 4);
}

static void copy_elements(hlo_plane to, hlo_plane from, size_t rows, size_t columns, size_t width)
{
    for (size_t r = 0; r < rows; r++, to.at += to.row, from.at += from.row) {
        switch (width) {
        case 1: copy_strided(to.at, to.column, from.at, from.column, columns, 1); break;
        case 2: copy_strided(to.at, to.column, from.at, from.column, columns, 2); break;
        case 4: copy_words(to.at, to.column, from.at, from.column, columns); break;
        case 8: copy_strided(to.at, to.column, from.at, from.column, columns, 8); break;
        case 12: copy_strided(to.at, to.column, from.at, from.column, columns, 12); break;
        case 16: copy_strided(to.at, to.column, from.at, from.column, columns, 16); break;
        default: copy_strided(to.at, to.column, from.at, from.column, columns, 24); break;
        }
    }
}

static bool is_element_width(size_t bytes)
{
    return bytes == 1 || bytes == 2 || bytes == 24 || (bytes <= 16 && bytes % 4 == 0);
}

static hlo_plane turned(hlo_plane plane)
{
    return (hlo_plane){plane.at, plane.column, plane.row};
}

typedef float v_four __attribute__((vector_size(16), aligned(1), may_alias));

#ifdef __clang__
#define PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define PICK(a, b, ...) __builtin_shuffle(a, b, (int32_t __attribute__((vector_size(16)))){__VA_ARGS__})
#endif

INLINE void store_transposed(char *to, ptrdiff_t to_row, v_four a, v_four b, v_four c, v_four d)
{
    v_four ab_low = PICK(a, b, 0, 4, 1, 5), ab_high = PICK(a, b, 2, 6, 3, 7);
    v_four cd_low = PICK(c, d, 0, 4, 1, 5), cd_high = PICK(c, d, 2, 6, 3, 7);

    *(v_four *)to = PICK(ab_low, cd_low, 0, 1, 4, 5);
    *(v_four *)(to + to_row) = PICK(ab_low, cd_low, 2, 3, 6, 7);
    *(v_four *)(to + 2 * to_row) = PICK(ab_high, cd_high, 0, 1, 4, 5);
    *(v_four *)(to + 3 * to_row) = PICK(ab_high, cd_high, 2, 3, 6, 7);
}

INLINE void transpose_four(char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_column)
{
    store_transposed(to, to_row, *(const v_four *)from, *(const v_four *)(from + from_column),
                     *(const v_four *)(from + 2 * from_column), *(const v_four *)(from + 3 * from_column));
}

/* For 32-bit elements, where the rows of `to` and the columns of `from` are dense, and there are four of each. A last
 * block that would stick out is moved back, over its neighbour. */
static void transpose(hlo_plane to, hlo_plane from, size_t rows, size_t columns)
{
    for (size_t c = 0; c < columns; c += 4) {
        size_t column = c + 4 <= columns ? c : columns - 4;
        for (size_t r = 0; r < rows; r += 4) {
            size_t row = r + 4 <= rows ? r : rows - 4;
            transpose_four(to.at + (ptrdiff_t)row * to.row + 4 * column, to.row,
                           from.at + (ptrdiff_t)column * from.column + 4 * row, from.column);
        }
    }
}

static void copy(const hlo_plane *to, const hlo_plane *from, size_t rows, size_t columns, size_t width)
{
    ptrdiff_t dense = (ptrdiff_t)width;
    size_t bytes = columns * width;

    if (to->column == dense && from->column == dense) {
        /* A short row moves as one element. */
        if (rows > 1 && is_element_width(bytes))
            copy_elements(turned(*to), turned(*from), 1, rows, bytes);
        else
            copy_runs(*to, *from, rows, bytes);
    } else if (to->column == dense && from->column == 0 && bytes >= VECTOR_BYTES && width <= 8) {
        fill_runs(*to, *from, rows, bytes, width);
    } else if (width == 4 && to->column == 4 && from->row == 4 && rows >= 4 && columns >= 4) {
        transpose(*to, *from, rows, columns);
    } else if (width == 4 && to->row == 4 && from->column == 4 && rows >= 4 && columns >= 4) {
        transpose(turned(*to), turned(*from), columns, rows);
    } else if (columns < 8 && rows > columns) {
        copy_elements(turned(*to), turned(*from), columns, rows, width);
    } else {
        copy_elements(*to, *from, rows, columns, width);
    }
}

/* Several rows at a time, so that each panel is written in runs while each row is read in order. */
static void pack_rows(char *panels, ptrdiff_t panel_stride, const char *from, ptrdiff_t stride, size_t rows,
                      size_t bytes)
{
    enum { TOGETHER = 8 };

    for (size_t first = 0; first < rows; first += TOGETHER) {
        size_t count = rows - first < TOGETHER ? rows - first : TOGETHER;
        for (size_t done = 0; done < bytes; done += HLO_TILE_BYTES) {
            char *to = panels + (ptrdiff_t)(done / HLO_TILE_BYTES) * panel_stride + first * HLO_TILE_BYTES;
            const char *at = from + (ptrdiff_t)first * stride + done;
            for (size_t r = 0; r < count; r++, to += HLO_TILE_BYTES, at += stride) {
                fetch_at(at, TOGETHER * stride);
                UNROLLED
                for (size_t j = 0; j < HLO_TILE_BYTES; j += VECTOR_BYTES)
                    store(to + j, done + HLO_TILE_BYTES <= bytes ? load(at + j)
                                  : done + j < bytes             ? load_up_to(at + j, bytes - done - j)
                                                                 : (v_bits){0});
            }
        }
    }
}

/* The first row's bits go to the lowest address, where a row that is narrowed in order has them too. */
static void interleave(char *rows, ptrdiff_t stride, size_t count, int group)
{
    int bits = 32 / group;

    for (size_t done = 0; done < 4 * count; done += VECTOR_BYTES) {
        v_u32 lanes = {0};
        for (int i = 0; i < group; i++) {
            int place = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? group - 1 - i : i;
            lanes |= ((v_u32)load(rows + i * stride + done) & (UINT32_MAX >> (32 - bits))) << (place * bits);
        }
        store(rows + done, (v_bits)lanes);
    }
}

#endif
