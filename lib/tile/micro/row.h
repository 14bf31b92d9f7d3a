/* One row times a matrix. The matrix is read once, so memory sets the pace, and packing it would not pay. */
#ifndef HLO_TILE_MICRO_ROW_H
#define HLO_TILE_MICRO_ROW_H

#include "tile/micro/combine.h"
#include "tile/micro/dot.h"

/* How many of the matrix's rows are read side by side. */
enum { STREAMS = HAS_VECTORS ? 8 : 4 };

/* y (+)= x[0] * row 0 + x[1] * row 1 + ... */
INLINE void add_scaled_rows(lane_type lane, size_t count, bool adds_to_y, char *y, const char *x, ptrdiff_t x_step,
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

INLINE void row_by_rows(lane_type lane, const hlo_row_job *job)
{
    size_t bytes = job->n * lane_width(lane);
    ptrdiff_t done = 0;

    for (; (size_t)done + STREAMS <= job->k; done += STREAMS)
        add_scaled_rows(lane, STREAMS, done > 0, job->y, job->x + done * job->x_step, job->x_step,
                        job->matrix + done * job->stride, job->stride, bytes);
    for (; (size_t)done < job->k; done++)
        add_scaled_rows(lane, 1, done > 0, job->y, job->x + done * job->x_step, job->x_step,
                        job->matrix + done * job->stride, job->stride, bytes);
}

/* A vector of a run's bytes from `done` on, with zeros in the other lanes. */
INLINE v_bits load_rest(const char *run, size_t done, size_t bytes)
{
    if (done + VECTOR_BYTES <= bytes)
        return load(run + done);
    if (bytes < VECTOR_BYTES)
        return load_up_to(run, bytes);
    return load(run + bytes - VECTOR_BYTES) & (LANE_INDICES >= (int32_t)(LANES - (bytes - done) / 4));
}

/* y[i] = x . row i, in two chains each. Every row is summed in the same order, however many are taken together. */
INLINE void inner_products(lane_type lane, size_t count, char *y, const char *x, const char *matrix, ptrdiff_t stride,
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
        v_bits factor = load_rest(x, done, bytes);
        UNROLLED
        for (size_t i = 0; i < count; i++)
            sums[i][0] = multiply_add(lane, factor, load_rest(matrix + (ptrdiff_t)i * stride, done, bytes), sums[i][0]);
    }
    UNROLLED
    for (size_t i = 0; i < count; i++)
        store_first(y + i * lane_width(lane),
                    combine_lanes(lane == LANE_F64 ? combine_ADD_F64 : combine_ADD_F32, lane_width(lane),
                                  add_sums(lane, sums[i][0], sums[i][1])),
                    lane_width(lane));
}

INLINE void row_by_columns(lane_type lane, const hlo_row_job *job)
{
    size_t width = lane_width(lane), done = 0;

    for (; done + STREAMS / 2 <= job->n; done += STREAMS / 2)
        inner_products(lane, STREAMS / 2, job->y + done * width, job->x, job->matrix + (ptrdiff_t)done * job->stride,
                       job->stride, job->k * width);
    for (; done < job->n; done++)
        inner_products(lane, 1, job->y + done * width, job->x, job->matrix + (ptrdiff_t)done * job->stride, job->stride,
                       job->k * width);
}

#define ROW_KERNEL(NAME, name, lane)                                     \
    HLO_KERNEL_LINKAGE void hlo_micro_##NAME##_##lane(const void *given) \
    {                                                                    \
        const hlo_row_job job = *(const hlo_row_job *)given;             \
        name(LANE_##lane, &job);                                         \
    }
ROW_KERNEL(ROW_BY_ROWS, row_by_rows, F32)
ROW_KERNEL(ROW_BY_ROWS, row_by_rows, F64)
ROW_KERNEL(ROW_BY_COLUMNS, row_by_columns, F32)
ROW_KERNEL(ROW_BY_COLUMNS, row_by_columns, F64)

#endif
