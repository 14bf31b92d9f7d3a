/* The dot's micro-kernel: a tile of up to HLO_DOT_ROWS rows by DOT_VECTORS vectors, which fills the registers. Each
 * lane is one output, summed in ascending k. `lane`, `rows` and `vectors` are constants wherever these are inlined. */
#ifndef HLO_TILE_MICRO_DOT_H
#define HLO_TILE_MICRO_DOT_H

#include "tile/micro/vector.h"

#ifndef MADD_S16_PAIR
#define LOW_HALF(x) ((v_s32)((v_u32)(x) << 16) >> 16)
#define MADD_S16_PAIR(a, b, c) ((v_u32)(LOW_HALF(a) * LOW_HALF(b)) + (v_u32)(((a) >> 16) * ((b) >> 16)) + (v_u32)(c))
#endif

/* What one lane of a factor holds. */
typedef enum { LANE_F32, LANE_F64, LANE_I32, LANE_S16_PAIR, LANE_BF16_PAIR, LANE_S8_QUAD } lane_type;

/* For targets with too few registers for all the rows at once, or where the speed is not worth the code. */
#ifndef DOT_ROW_PAIRS
#define DOT_ROW_PAIRS 0
#endif

INLINE size_t lane_width(lane_type lane)
{
    return lane == LANE_F64 ? 8 : 4;
}

INLINE v_bits multiply_add(lane_type lane, v_bits a, v_bits b, v_bits sum)
{
    switch (lane) {
    case LANE_F32: return (v_bits)MADD_F32((v_f32)a, (v_f32)b, (v_f32)sum);
    case LANE_F64: return (v_bits)MADD_F64((v_f64)a, (v_f64)b, (v_f64)sum);
    case LANE_S16_PAIR: return (v_bits)MADD_S16_PAIR(a, b, sum);
#ifdef MADD_BF16_PAIR
    case LANE_BF16_PAIR: return (v_bits)MADD_BF16_PAIR(a, b, sum);
#endif
#ifdef MADD_S8_QUAD
    case LANE_S8_QUAD: return (v_bits)MADD_S8_QUAD(a, b, sum);
#endif
    default: return (v_bits)((v_u32)a * (v_u32)b + (v_u32)sum);
    }
}

INLINE v_bits add_sums(lane_type lane, v_bits a, v_bits b)
{
    if (lane == LANE_F64)
        return (v_bits)((v_f64)a + (v_f64)b);
    if (lane == LANE_F32 || lane == LANE_BF16_PAIR)
        return (v_bits)((v_f32)a + (v_f32)b);
    return (v_bits)((v_u32)a + (v_u32)b);
}

/* Writes the first `bytes` of each row of a tile that sticks out past the last column. */
static __attribute__((noinline)) void store_ragged(lane_type lane, const hlo_panels_job *job, char *c,
                                                   const v_bits *tile, size_t bytes)
{
    for (size_t i = 0; i < job->rows; i++, c += job->c_row) {
        for (size_t done = 0; done < bytes; done += VECTOR_BYTES) {
            v_bits sum = tile[i * DOT_VECTORS + done / VECTOR_BYTES];
            store_up_to(c + done, job->adds_to_c ? add_sums(lane, load_up_to(c + done, bytes - done), sum) : sum,
                        bytes - done);
        }
    }
}

/* The tile whose columns start `first` bytes into each row of c, which has `bytes` left from there. */
INLINE void multiply_tile(lane_type lane, size_t rows, size_t vectors, const hlo_panels_job *job, size_t first,
                          size_t bytes)
{
    const char *a = job->a, *b = job->b + (ptrdiff_t)(first / HLO_TILE_BYTES) * job->b_panel + first % HLO_TILE_BYTES;
    ptrdiff_t a_row = job->a_row, a_step = job->a_step, b_step = job->b_step, b_panel = job->b_panel;
    char *c = job->c + first;
    v_bits sums[HLO_DOT_ROWS][DOT_VECTORS], tile[HLO_DOT_ROWS * DOT_VECTORS];

    UNROLLED
    for (size_t i = 0; i < rows; i++) {
        fetch_at(c, (ptrdiff_t)i * job->c_row + (ptrdiff_t)vectors * VECTOR_BYTES - 1);
        UNROLLED
        for (size_t j = 0; j < vectors; j++)
            sums[i][j] = (v_bits){0};
    }
#if !DOT_ROW_PAIRS && HAS_VECTORS
    HLO_PRAGMA(GCC unroll 2)
#endif
    for (size_t step = job->steps; step > 0; step--, a += a_step, b += b_step) {
        v_bits columns[DOT_VECTORS];
        UNROLLED
        for (size_t j = 0; j < vectors; j++)
            columns[j] = (v_bits) *
                         (const v_floats *)(const void *)(b + (ptrdiff_t)(j * VECTOR_BYTES / HLO_TILE_BYTES) * b_panel +
                                                          j * VECTOR_BYTES % HLO_TILE_BYTES);
        UNROLLED
        for (size_t i = 0; i < rows; i++) {
            v_bits factor = load_splat(a + (ptrdiff_t)i * a_row, lane_width(lane));
            UNROLLED
            for (size_t j = 0; j < vectors; j++)
                sums[i][j] = multiply_add(lane, factor, columns[j], sums[i][j]);
        }
    }

    if (lane == LANE_F64 && job->negates) {
        UNROLLED
        for (size_t i = 0; i < rows; i++) {
            UNROLLED
            for (size_t j = 0; j < vectors; j++)
                sums[i][j] = (v_bits) - (v_f64)sums[i][j];
        }
    }

    bool is_ragged = bytes < vectors * VECTOR_BYTES, adds_to_c = job->adds_to_c && !is_ragged;
    char *to = is_ragged ? (char *)tile : c;
    ptrdiff_t to_row = is_ragged ? DOT_VECTORS * VECTOR_BYTES : job->c_row;
    UNROLLED
    for (size_t i = 0; i < rows; i++, to += to_row) {
        UNROLLED
        for (size_t j = 0; j < vectors; j++)
            store(to + j * VECTOR_BYTES,
                  adds_to_c ? add_sums(lane, load(to + j * VECTOR_BYTES), sums[i][j]) : sums[i][j]);
    }
    if (is_ragged)
        store_ragged(lane, job, c, tile, bytes);
}

/* Spreads the fetching of the next rows of `a` over this row of tiles: gives how many bytes of each are done. */
INLINE size_t fetch_ahead(const hlo_panels_job *job, size_t fetched, size_t share, size_t bytes)
{
    for (size_t end = fetched + share; fetched < end && fetched < bytes; fetched += HLO_TILE_BYTES) {
        UNROLLED
        for (ptrdiff_t i = 0; i < HLO_DOT_ROWS; i++)
            fetch_for_later(job->ahead + i * job->a_row, fetched);
    }
    return fetched;
}

INLINE void multiply_rows(lane_type lane, size_t rows, const hlo_panels_job *job)
{
    enum { TILE = DOT_VECTORS * VECTOR_BYTES };
    size_t bytes = job->columns * lane_width(lane), done = 0, fetched = 0;
    size_t ahead_bytes = HAS_VECTORS && rows == HLO_DOT_ROWS && job->ahead ? job->steps * lane_width(lane) : 0;
    size_t share = ahead_bytes ? ahead_bytes / (bytes / TILE + 1) + HLO_TILE_BYTES : 0;

    for (; done + TILE - VECTOR_BYTES < bytes; done += TILE) {
        fetched = fetch_ahead(job, fetched, share, ahead_bytes);
        multiply_tile(lane, rows, DOT_VECTORS, job, done, bytes - done);
    }
#if DOT_VECTORS > 2
    if (done + VECTOR_BYTES < bytes) {
        multiply_tile(lane, rows, 2, job, done, bytes - done);
        done += 2 * VECTOR_BYTES;
    }
#endif
    if (DOT_VECTORS > 1 && done < bytes)
        multiply_tile(lane, rows, 1, job, done, bytes - done);
}

INLINE void multiply_by_pairs(lane_type lane, const hlo_panels_job *job)
{
    hlo_panels_job pair = *job;

    for (size_t row = 0; row < job->rows; row += 2) {
        pair.a = job->a + (ptrdiff_t)row * job->a_row;
        pair.c = job->c + (ptrdiff_t)row * job->c_row;
        pair.rows = row + 1 < job->rows ? 2 : 1;
        if (pair.rows == 2)
            multiply_rows(lane, 2, &pair);
        else
            multiply_rows(lane, 1, &pair);
    }
}

/* Fewer rows than the most are the last of a block, so an odd one may go by itself. */
INLINE void multiply_panels(lane_type lane, const hlo_panels_job *job)
{
    enum { MIDDLE_ROWS = 4 };
    hlo_panels_job rest;

    if (DOT_ROW_PAIRS || lane == LANE_I32 || (SAVES_CODE && lane != LANE_F32) || job->rows < MIDDLE_ROWS) {
        rest = *job;
    } else if (job->rows == HLO_DOT_ROWS) {
        multiply_rows(lane, HLO_DOT_ROWS, job);
        return;
    } else {
        rest = *job;
        rest.rows = MIDDLE_ROWS;
        multiply_rows(lane, MIDDLE_ROWS, &rest);
        rest.rows = job->rows - MIDDLE_ROWS;
        rest.a += MIDDLE_ROWS * job->a_row;
        rest.c += MIDDLE_ROWS * job->c_row;
    }
    multiply_by_pairs(lane, &rest);
}

#endif
