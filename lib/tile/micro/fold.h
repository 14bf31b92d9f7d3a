/* A micro-kernel for each step that folds: along a tile's rows, down its columns, or as a running total. */
#ifndef HLO_TILE_MICRO_FOLD_H
#define HLO_TILE_MICRO_FOLD_H

#include "tile/micro/sum.h"

/* An element at a time, for tiles that are narrower than a vector. Prepare avoids them where it can. */
INLINE void fold_elements(combiner *combine, size_t width, const hlo_fold_job *job)
{
    size_t kept = job->folds_rows ? job->rows : job->columns, folded = job->folds_rows ? job->columns : job->rows;
    ptrdiff_t kept_step = job->folds_rows ? job->stride : (ptrdiff_t)width;
    ptrdiff_t folded_step = job->folds_rows ? (ptrdiff_t)width : job->stride;

    for (size_t k = 0; k < kept; k++) {
        const char *at = job->tile + (ptrdiff_t)k * kept_step;
        v_bits total = load_splat(at, width);
        for (size_t i = 1; i < folded; i++)
            total = combine(total, load_splat(at + (ptrdiff_t)i * folded_step, width));
        store_first(job->result + k * width, total, width);
    }
}

/* Along a row in two chains. */
INLINE v_bits fold_row(combiner *combine, size_t width, const char *row, size_t bytes)
{
    v_bits total = load(row);
    size_t done = VECTOR_BYTES;

    if (!SAVES_CODE && bytes >= 2 * VECTOR_BYTES) {
        v_bits other = load(row + done);
        for (done += VECTOR_BYTES; done + 2 * VECTOR_BYTES <= bytes; done += 2 * VECTOR_BYTES) {
            total = combine(total, load(row + done));
            other = combine(other, load(row + done + VECTOR_BYTES));
        }
        total = combine(total, other);
    }
    return finish_run(combine, width, total, row, done, bytes);
}

INLINE void fold_columns(combiner *combine, const hlo_fold_job *given, size_t bytes)
{
    const hlo_fold_job job = *given;

    for (size_t done = 0; done < bytes; done += VECTOR_BYTES) {
        size_t at = done + VECTOR_BYTES <= bytes ? done : bytes - VECTOR_BYTES;
        v_bits total = load(job.tile + at);
        for (size_t r = 1; r < job.rows; r++)
            total = combine(total, load(job.tile + (ptrdiff_t)r * job.stride + at));
        store(job.result + at, total);
    }
}

/* The plain choice is four times as fast as a maximum, but overlooks a NaN and the sign of a zero. Gives false where
 * either may matter. */
INLINE bool choose_in_streams(bool smallest, v_f32 *totals, const char *at, ptrdiff_t distance, size_t length)
{
    v_s32 doubts = {0};

    UNROLLED
    for (ptrdiff_t j = 0; j < CHAINS; j++)
        totals[j] = (v_f32)load(at + j * distance);
    for (size_t i = 1; i < length; i++) {
        UNROLLED
        for (ptrdiff_t j = 0; j < CHAINS; j++) {
            v_f32 x = (v_f32)load(at + j * distance + i * VECTOR_BYTES);
            totals[j] = smallest ? at_most_f32(x, totals[j]) : at_least_f32(x, totals[j]);
            doubts |= is_nan_f32(x);
        }
    }
    UNROLLED
    for (size_t j = 0; j < CHAINS; j++)
        doubts |= totals[j] == 0;
    return !any_lane(doubts);
}

/* The extremes of f32 rows. Gives false if it has not done them all. */
INLINE bool choose_in_rows(combiner *combine, bool smallest, const hlo_fold_job *given, size_t bytes)
{
    const hlo_fold_job job = *given;
    size_t length = bytes / VECTOR_BYTES, share = length / CHAINS;
    v_f32 totals[CHAINS];

    for (size_t r = 0; job.rows < CHAINS && r < job.rows; r++) {
        const char *row = job.tile + (ptrdiff_t)r * job.stride;
        if (share == 0 || !choose_in_streams(smallest, totals, row, (ptrdiff_t)share * VECTOR_BYTES, share))
            return false;

        v_bits total =
            combine(combine((v_bits)totals[0], (v_bits)totals[1]), combine((v_bits)totals[2], (v_bits)totals[3]));
        store_first(job.result + 4 * r, finish_run(combine, 4, total, row, CHAINS * share * VECTOR_BYTES, bytes), 4);
    }
    for (size_t turn = 0; job.rows >= CHAINS && turn < group_count(job.rows); turn++) {
        row_group group = group_at(job.rows, turn);
        if (!choose_in_streams(smallest, totals, job.tile + (ptrdiff_t)group.first * job.stride,
                               (ptrdiff_t)group.apart * job.stride, length))
            return false;
        for (size_t j = 0, r = group.first; j < CHAINS; j++, r += group.apart)
            store_first(job.result + 4 * r,
                        finish_run(combine, 4, (v_bits)totals[j], job.tile + (ptrdiff_t)r * job.stride,
                                   length * VECTOR_BYTES, bytes),
                        4);
    }
    return true;
}

INLINE bool sums_floats(int code)
{
    return code == HLO_STEP_ADD_F32 || code == HLO_STEP_ADD_F64;
}

/* Takes one more vector into a running total, and gives what to store. */
INLINE v_bits run_on(int code, combiner *combine, exact_sum *sum, v_bits term)
{
    term_type terms = code == HLO_STEP_ADD_F64 ? F64_TERMS : F32_TERMS;

    if (!sums_floats(code))
        return sum->total = combine(sum->total, term);
    *sum = add_exactly(terms, *sum, term);
    return rounded_sum(terms, *sum);
}

/* Some whole vectors of columns at a time, and then the rest one by one. */
INLINE void run_down(int code, combiner *combine, size_t width, const hlo_fold_job *given)
{
    enum { TOGETHER = HAS_VECTORS ? 8 : 1 };
    const hlo_fold_job job = *given;
    const exact_sum start = {load_splat(job.init, width), {0}};
    size_t bytes = job.columns * width, done = 0;
    exact_sum sums[TOGETHER];

    sums[0] = start;
    while (done + VECTOR_BYTES <= bytes) {
        size_t count = (size_t)hlo_least((ptrdiff_t)(bytes - done) / VECTOR_BYTES, TOGETHER);
        for (size_t j = 0; j < count; j++)
            sums[j] = start;
        for (ptrdiff_t r = 0, at = (ptrdiff_t)done;
             r < (ptrdiff_t)job.rows && !hlo_is_cancelled_at(job.cancellation, (size_t)r); r++, at += job.stride)
            for (size_t j = 0; j < count; j++)
                store(job.result + at + j * VECTOR_BYTES,
                      run_on(code, combine, &sums[j], load(job.tile + at + j * VECTOR_BYTES)));
        done += count * VECTOR_BYTES;
    }
    for (; done < bytes; done += width) {
        exact_sum sum = start;
        for (ptrdiff_t r = 0, at = (ptrdiff_t)done;
             r < (ptrdiff_t)job.rows && !hlo_is_cancelled_at(job.cancellation, (size_t)r); r++, at += job.stride)
            store_first(job.result + at, run_on(code, combine, &sum, load_splat(job.tile + at, width)), width);
    }
}

INLINE void fold(int code, combiner *combine, size_t width, const hlo_fold_job *job)
{
    bool chooses = (code == HLO_STEP_MAX_F32 || code == HLO_STEP_MIN_F32) && !SAVES_CODE;
    term_type terms = code == HLO_STEP_ADD_F64 ? F64_TERMS : F32_TERMS;
    size_t bytes = job->columns * width;

    if (job->init)
        run_down(code, combine, width, job);
    else if (bytes < VECTOR_BYTES)
        fold_elements(combine, width, job);
    else if (sums_floats(code) && job->folds_rows)
        sum_rows(terms, job, bytes);
    else if (sums_floats(code))
        sum_columns(terms, job, bytes);
    else if (!job->folds_rows)
        fold_columns(combine, job, bytes);
    else if (!chooses || !choose_in_rows(combine, code == HLO_STEP_MIN_F32, job, bytes))
        for (size_t r = 0; r < job->rows; r++)
            store_first(job->result + r * width,
                        fold_row(combine, width, job->tile + (ptrdiff_t)r * job->stride, bytes), width);
}

#define FOLD_KERNEL_FOLDS(id, type)                               \
    HLO_KERNEL_LINKAGE void hlo_micro_FOLD_##id(const void *job)  \
    {                                                             \
        fold(HLO_STEP_##id, combine_##id, HLO_WIDTH_##type, job); \
    }
#define FOLD_KERNEL_COMMUTES(id, type)
#define FOLD_KERNEL_COSTLY(id, type)
#define FOLD_KERNEL_PLAIN(id, type)
#define HLO_STEP(number, id, serves, traits, type, ...) FOLD_KERNEL_##traits(id, type)
#include "op/steps.def"
#undef HLO_STEP

#endif
