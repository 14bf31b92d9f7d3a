/* Folds of a tile's rows or columns. `code` is a constant wherever these are inlined, so one body serves all. */
#ifndef HLO_TILE_MICRO_FOLD_H
#define HLO_TILE_MICRO_FOLD_H

#include "tile/micro/basic.h"

/* Enough chains to hide the latency of one combination. */
enum { CHAINS = 4 };

INLINE size_t fold_width(int code)
{
    return code >= HLO_STEP_ADD_F64 && code <= HLO_STEP_MIN_F64 ? 8 : 4;
}

INLINE v_bits combine(int code, v_bits a, v_bits b)
{
    switch (code) {
    case HLO_STEP_ADD_F32: return (v_bits)((v_f32)a + (v_f32)b);
    case HLO_STEP_MUL_F32: return (v_bits)((v_f32)a * (v_f32)b);
    case HLO_STEP_MAX_F32: return (v_bits)max_f32((v_f32)a, (v_f32)b);
    case HLO_STEP_MIN_F32: return (v_bits)min_f32((v_f32)a, (v_f32)b);
    case HLO_STEP_ADD_F64: return (v_bits)((v_f64)a + (v_f64)b);
    case HLO_STEP_MUL_F64: return (v_bits)((v_f64)a * (v_f64)b);
    case HLO_STEP_MAX_F64: return (v_bits)max_f64((v_f64)a, (v_f64)b);
    case HLO_STEP_MIN_F64: return (v_bits)-max_f64(-(v_f64)a, -(v_f64)b);
    case HLO_STEP_ADD_I32: return (v_bits)((v_u32)a + (v_u32)b);
    case HLO_STEP_MUL_I32: return (v_bits)((v_u32)a * (v_u32)b);
    case HLO_STEP_MAX_S32: return choose(a > b, a, b);
    case HLO_STEP_MIN_S32: return choose(a < b, a, b);
    case HLO_STEP_AND: return a & b;
    case HLO_STEP_OR: return a | b;
    default: return a ^ b;
    }
}

/* Afterwards every lane holds the fold of all. */
INLINE v_bits combine_lanes(int code, v_bits v)
{
    if (LANES > 8)
        v = combine(code, v, SWAP_LANES(v, 8));
    if (LANES > 4)
        v = combine(code, v, SWAP_LANES(v, 4));
    v = combine(code, v, SWAP_LANES(v, 2));
    return fold_width(code) == 8 ? v : combine(code, v, SWAP_LANES(v, 1));
}

INLINE void store_first(char *to, v_bits v, size_t width)
{
    int64_t wide = ((v_s64)v)[0];
    float narrow = ((v_f32)v)[0];

#ifdef __i386__
    (void)narrow;
    memcpy(to, &wide, width);
#else
    memcpy(to, width == 8 ? (void *)&wide : (void *)&narrow, width);
#endif
}

/* An element at a time, for runs that are shorter than a vector. */
INLINE v_bits fold_elements(int code, const char *at, ptrdiff_t stride, size_t count)
{
    v_bits total = load_splat(at, fold_width(code));

    for (size_t i = 1; i < count; i++)
        total = combine(code, total, load_splat(at + (ptrdiff_t)i * stride, fold_width(code)));
    return total;
}

/* For at least a vector's bytes. */
INLINE v_bits fold_run(int code, const char *at, size_t bytes)
{
    v_bits total = load(at);
    size_t done = VECTOR_BYTES;

    if (bytes >= CHAINS * VECTOR_BYTES) {
        v_bits chains[CHAINS];
        UNROLLED
        for (size_t j = 0; j < CHAINS; j++)
            chains[j] = load(at + j * VECTOR_BYTES);
        for (done = CHAINS * VECTOR_BYTES; done + CHAINS * VECTOR_BYTES <= bytes; done += CHAINS * VECTOR_BYTES) {
            UNROLLED
            for (size_t j = 0; j < CHAINS; j++) {
                if (j * VECTOR_BYTES % HLO_TILE_BYTES == 0)
                    fetch_beyond(at + done + j * VECTOR_BYTES);
                chains[j] = combine(code, chains[j], load(at + done + j * VECTOR_BYTES));
            }
        }
        total = combine(code, combine(code, chains[0], chains[1]), combine(code, chains[2], chains[3]));
    }
    for (; done + VECTOR_BYTES <= bytes; done += VECTOR_BYTES)
        total = combine(code, total, load(at + done));
    /* The last vector overlaps the one before it, so only its new lanes count. */
    if (done < bytes)
        total = choose(LANE_INDICES >= (int32_t)(LANES - (bytes - done) / 4),
                       combine(code, total, load(at + bytes - VECTOR_BYTES)), total);
    return combine_lanes(code, total);
}

INLINE void fold_short_rows(int code, char *result, const char *tile, ptrdiff_t stride, size_t rows, size_t columns)
{
    size_t width = fold_width(code), r = 0;

    /* A lane for each row. The last column's vectors reach into the row after them. */
    for (; width == 4 && columns >= 2 && columns <= 4 && stride == (ptrdiff_t)(4 * columns) && r + LANES < rows;
         r += LANES, tile += LANES * stride) {
        v_bits total = load_every(columns, tile);
        UNROLLED
        for (size_t c = 1; c < columns; c++) {
            fetch_beyond(tile + (c - 1) * HLO_TILE_BYTES);
            total = combine(code, total, load_every(columns, tile + 4 * c));
        }
        store(result + 4 * r, total);
    }
    for (; r < rows; r++, tile += stride)
        store_first(result + r * width, fold_elements(code, tile, (ptrdiff_t)width, columns), width);
}

INLINE void fold_rows(int code, char *result, const char *tile, ptrdiff_t stride, size_t rows, size_t columns)
{
    size_t width = fold_width(code);

    if (columns * width >= VECTOR_BYTES)
        for (size_t r = 0; r < rows; r++, tile += stride)
            store_first(result + r * width, fold_run(code, tile, columns * width), width);
    else if (columns == 2)
        fold_short_rows(code, result, tile, stride, rows, 2);
    else if (columns == 3)
        fold_short_rows(code, result, tile, stride, rows, 3);
    else if (columns == 4)
        fold_short_rows(code, result, tile, stride, rows, 4);
    else
        for (size_t r = 0; r < rows; r++, tile += stride)
            store_first(result + r * width, fold_elements(code, tile, (ptrdiff_t)width, columns), width);
}

INLINE void fold_vectors_down(int code, size_t count, char *result, const char *tile, ptrdiff_t stride, size_t rows)
{
    v_bits totals[CHAINS];

    UNROLLED
    for (size_t j = 0; j < count; j++) {
        if (j * VECTOR_BYTES % HLO_TILE_BYTES == 0)
            fetch_at(tile + j * VECTOR_BYTES, (ptrdiff_t)rows * stride);
        totals[j] = load(tile + j * VECTOR_BYTES);
    }
    for (size_t r = 1; r < rows; r++) {
        UNROLLED
        for (size_t j = 0; j < count; j++) {
            if (j * VECTOR_BYTES % HLO_TILE_BYTES == 0)
                fetch_at(tile + j * VECTOR_BYTES, (ptrdiff_t)(r + rows) * stride);
            totals[j] = combine(code, totals[j], load(tile + (ptrdiff_t)r * stride + j * VECTOR_BYTES));
        }
    }
    UNROLLED
    for (size_t j = 0; j < count; j++)
        store(result + j * VECTOR_BYTES, totals[j]);
}

INLINE void fold_columns(int code, char *result, const char *tile, ptrdiff_t stride, size_t rows, size_t columns)
{
    size_t width = fold_width(code), bytes = columns * width, done = 0;

    if (bytes < VECTOR_BYTES) {
        for (; done < bytes; done += width)
            store_first(result + done, fold_elements(code, tile + done, stride, rows), width);
        return;
    }
    for (; done + CHAINS * VECTOR_BYTES <= bytes; done += CHAINS * VECTOR_BYTES)
        fold_vectors_down(code, CHAINS, result + done, tile + done, stride, rows);
    for (; done < bytes; done += VECTOR_BYTES) {
        size_t at = done + VECTOR_BYTES <= bytes ? done : bytes - VECTOR_BYTES;
        fold_vectors_down(code, 1, result + at, tile + at, stride, rows);
    }
}

/* clang-format off */
#define EACH_FOLD(F) \
    F(ADD_F32) F(MUL_F32) F(MAX_F32) F(MIN_F32) F(ADD_F64) F(MUL_F64) F(MAX_F64) F(MIN_F64) \
    F(ADD_I32) F(MUL_I32) F(MAX_S32) F(MIN_S32) F(AND) F(OR) F(XOR)
/* clang-format on */

#define FOLD_KERNEL(direction, id)                                                                                     \
    static void fold_##direction##_##id(void *result, const char *tile, ptrdiff_t stride, size_t rows, size_t columns) \
    {                                                                                                                  \
        fold_##direction(HLO_STEP_##id, result, tile, stride, rows, columns);                                          \
    }
#define FOLD_KERNELS(id) FOLD_KERNEL(rows, id) FOLD_KERNEL(columns, id)
EACH_FOLD(FOLD_KERNELS)

#endif
