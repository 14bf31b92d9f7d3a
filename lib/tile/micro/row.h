/* One row times a matrix. The matrix is read once, so memory sets the pace, and packing it would not pay. */
#ifndef HLO_TILE_MICRO_ROW_H
#define HLO_TILE_MICRO_ROW_H

#include "tile/micro/dot.h"
#include "tile/micro/fold.h"

/* How many of the matrix's rows are read side by side. */
enum { STREAMS = 8 };

/* y (+)= x[0] * row 0 + x[1] * row 1 + ... */
INLINE void add_scaled_rows(hlo_lane lane, size_t count, bool adds_to_y, char *y, const char *x, ptrdiff_t x_step,
                            const char *matrix, ptrdiff_t stride, size_t bytes)
{
    v_bits factors[STREAMS];
    size_t done = 0;

    UNROLLED
    for (size_t i = 0; i < count; i++)
        factors[i] = load_splat(x + (ptrdiff_t)i * x_step, lane_width(lane));
    for (; done + VECTOR_BYTES <= bytes; done += VECTOR_BYTES) {
        v_bits sum = {0};
        UNROLLED
        for (size_t i = 0; i < count; i++)
            sum = multiply_add(lane, factors[i], load(matrix + (ptrdiff_t)i * stride + done), sum);
        store(y + done, adds_to_y ? add_sums(lane, load(y + done), sum) : sum);
    }
    for (; done < bytes; done += lane_width(lane)) {
        v_bits sum = {0};
        UNROLLED
        for (size_t i = 0; i < count; i++)
            sum = multiply_add(lane, factors[i], load_splat(matrix + (ptrdiff_t)i * stride + done, lane_width(lane)),
                               sum);
        store_first(y + done, adds_to_y ? add_sums(lane, load_splat(y + done, lane_width(lane)), sum) : sum,
                    lane_width(lane));
    }
}

INLINE void row_by_rows(hlo_lane lane, char *y, const char *x, ptrdiff_t x_step, const char *matrix, ptrdiff_t stride,
                        size_t k, size_t n)
{
    ptrdiff_t done = 0;

    for (; (size_t)done + STREAMS <= k; done += STREAMS)
        add_scaled_rows(lane, STREAMS, done > 0, y, x + done * x_step, x_step, matrix + done * stride, stride,
                        n * lane_width(lane));
    for (; (size_t)done < k; done++)
        add_scaled_rows(lane, 1, done > 0, y, x + done * x_step, x_step, matrix + done * stride, stride,
                        n * lane_width(lane));
}

/* y[i] = x . row i, in two chains each. Every row is summed in the same order, however many are taken together. */
INLINE void inner_products(hlo_lane lane, size_t count, char *y, const char *x, const char *matrix, ptrdiff_t stride,
                           size_t bytes)
{
    v_bits sums[STREAMS / 2][2] = {{{0}}};
    size_t done = 0;

    for (; done + 2 * VECTOR_BYTES <= bytes; done += 2 * VECTOR_BYTES) {
        UNROLLED
        for (size_t i = 0; i < 2 * count; i++) {
            size_t at = done + i % 2 * VECTOR_BYTES;
            sums[i / 2][i % 2] =
                multiply_add(lane, load(x + at), load(matrix + (ptrdiff_t)(i / 2) * stride + at), sums[i / 2][i % 2]);
        }
    }
    for (; done < bytes; done += VECTOR_BYTES) {
        v_bits factor = load_up_to(x + done, bytes - done);
        UNROLLED
        for (size_t i = 0; i < count; i++)
            sums[i][0] =
                multiply_add(lane, factor, load_up_to(matrix + (ptrdiff_t)i * stride + done, bytes - done), sums[i][0]);
    }
    UNROLLED
    for (size_t i = 0; i < count; i++)
        store_first(y + i * lane_width(lane),
                    combine_lanes(lane == HLO_LANE_F64 ? HLO_STEP_ADD_F64 : HLO_STEP_ADD_F32,
                                  add_sums(lane, sums[i][0], sums[i][1])),
                    lane_width(lane));
}

INLINE void row_by_columns(hlo_lane lane, char *y, const char *x, ptrdiff_t x_step, const char *matrix,
                           ptrdiff_t stride, size_t k, size_t n)
{
    size_t width = lane_width(lane), done = 0;

    (void)x_step;
    for (; done + STREAMS / 2 <= n; done += STREAMS / 2)
        inner_products(lane, STREAMS / 2, y + done * width, x, matrix + (ptrdiff_t)done * stride, stride, k * width);
    for (; done < n; done++)
        inner_products(lane, 1, y + done * width, x, matrix + (ptrdiff_t)done * stride, stride, k * width);
}

#define ROW_KERNEL(name, lane)                                                                                \
    static void name##_##lane(char *y, const char *x, ptrdiff_t x_step, const char *matrix, ptrdiff_t stride, \
                              size_t k, size_t n)                                                             \
    {                                                                                                         \
        name(HLO_LANE_##lane, y, x, x_step, matrix, stride, k, n);                                            \
    }
ROW_KERNEL(row_by_rows, F32)
ROW_KERNEL(row_by_rows, F64)
ROW_KERNEL(row_by_columns, F32)
ROW_KERNEL(row_by_columns, F64)

#endif
