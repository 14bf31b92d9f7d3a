/* What the factorizations do to rows of doubles, besides multiplying. */
#ifndef HLO_TILE_MICRO_UPDATES_H
#define HLO_TILE_MICRO_UPDATES_H

#include "op/matrices.h"
#include "tile/micro/combine.h"
#include "tile/micro/floats.h"

enum { DOUBLES = VECTOR_BYTES / sizeof(double) };

INLINE v_f64 load_doubles(const double *from)
{
    return (v_f64)load(from);
}

/* Each vector of y is loaded once for all of these rows. */
INLINE void update_rows(ptrdiff_t rows, const hlo_update_job *job, ptrdiff_t first)
{
    double *matrix = job->matrix + first * job->stride, factors[4];
    size_t c = 0;

    UNROLLED
    for (ptrdiff_t r = 0; r < rows; r++)
        factors[r] = -job->x[(first + r) * job->x_step];
    for (; c + DOUBLES <= job->columns; c += DOUBLES) {
        v_f64 y = load_doubles(job->y + c);
        UNROLLED
        for (ptrdiff_t r = 0; r < rows; r++) {
            double *at = matrix + r * job->stride + c;
            store(at, (v_bits)madd_f64(SPLAT_F64(factors[r]), y, load_doubles(at)));
        }
    }
    for (; c < job->columns; c++) {
        UNROLLED
        for (ptrdiff_t r = 0; r < rows; r++)
            (matrix + r * job->stride)[c] += factors[r] * job->y[c];
    }
}

HLO_KERNEL_LINKAGE void hlo_micro_RANK_ONE(const void *given)
{
    const hlo_update_job job = *(const hlo_update_job *)given;
    ptrdiff_t done = 0;

    for (; !SAVES_CODE && done + 4 <= (ptrdiff_t)job.rows; done += 4)
        update_rows(4, &job, done);
    for (; done < (ptrdiff_t)job.rows; done++)
        update_rows(1, &job, done);
}

/* Rotates a band of columns. In a sweep each rotation's y is the next one's x, so it stays in registers. */
INLINE void rotate_band(size_t vectors, const hlo_rotate_job *job, double *band)
{
    const hlo_row_rotation *rotation = job->rotations, *end = rotation + job->count;
    v_f64 carried[4];

    while (rotation < end) {
        int32_t row = rotation->x;
        double *x = band + row * job->stride;
        UNROLLED
        for (size_t j = 0; j < vectors; j++)
            carried[j] = load_doubles(x + j * DOUBLES);
        for (; rotation < end && rotation->x == row; rotation++) {
            v_f64 cosine = SPLAT_F64(rotation->cosine), sine = SPLAT_F64(rotation->sine), minus_sine = -sine;
            row = rotation->y;
            double *y = band + row * job->stride;
            UNROLLED
            for (size_t j = 0; j < vectors; j++) {
                v_f64 next = load_doubles(y + j * DOUBLES);
                store(x + j * DOUBLES, (v_bits)madd_f64(carried[j], cosine, next * sine));
                carried[j] = madd_f64(carried[j], minus_sine, next * cosine);
            }
            x = y;
        }
        UNROLLED
        for (size_t j = 0; j < vectors; j++)
            store(x + j * DOUBLES, (v_bits)carried[j]);
    }
}

HLO_KERNEL_LINKAGE void hlo_micro_ROTATE(const void *given)
{
    const hlo_rotate_job job = *(const hlo_rotate_job *)given;
    size_t done = 0;

    for (; done + 3 * DOUBLES < job.columns; done += 4 * DOUBLES)
        rotate_band(4, &job, job.matrix + done);
    for (; done < job.columns; done += DOUBLES)
        rotate_band(1, &job, job.matrix + done);
}

/* Elements right of the diagonal's block stand for their mirror images too. */
INLINE void pass_over_rows(ptrdiff_t rows, const hlo_symmetric_job *job, ptrdiff_t top)
{
    ptrdiff_t block = top & -HLO_MATRIX_LANES;
    v_f64 minus_v[2], minus_w[2], own_x[2], sums[2];

    UNROLLED
    for (ptrdiff_t r = 0; r < rows; r++) {
        minus_v[r] = SPLAT_F64(-job->v[top + r]);
        minus_w[r] = SPLAT_F64(-job->w[top + r]);
        own_x[r] = SPLAT_F64(job->x[top + r]);
        sums[r] = (v_f64){0};
    }
    for (ptrdiff_t c = block; c < job->size; c += DOUBLES) {
        v_f64 v = load_doubles(job->v + c), w = load_doubles(job->w + c), x = load_doubles(job->x + c);
        v_f64 y = load_doubles(job->y + c);
        UNROLLED
        for (ptrdiff_t r = 0; r < rows; r++) {
            double *at = job->matrix + (top + r) * job->stride + c;
            v_f64 a = madd_f64(minus_v[r], w, madd_f64(minus_w[r], v, load_doubles(at)));
            store(at, (v_bits)a);
            sums[r] = madd_f64(a, x, sums[r]);
            y = madd_f64(a, own_x[r], y);
        }
        if (c >= block + HLO_MATRIX_LANES)
            store(job->y + c, (v_bits)y);
    }
    UNROLLED
    for (ptrdiff_t r = 0; r < rows; r++)
        job->y[top + r] += ((v_f64)combine_lanes(combine_ADD_F64, sizeof(double), (v_bits)sums[r]))[0];
}

HLO_KERNEL_LINKAGE void hlo_micro_SYMMETRIC(const void *given)
{
    const hlo_symmetric_job job = *(const hlo_symmetric_job *)given;

    for (ptrdiff_t top = job.first; top < job.size;) {
        if (!SAVES_CODE && top % 2 == 0 && top + 1 < job.size) {
            pass_over_rows(2, &job, top);
            top += 2;
        } else {
            pass_over_rows(1, &job, top++);
        }
    }
}

#endif
