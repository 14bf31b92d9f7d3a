/* The extreme element along a dimension and its index, as JAX's reducer finds them: the first NaN wins, and else the
 * first of the equal ones gives the index and the last the value, which tells only between zeros. */
#ifndef HLO_TILE_MICRO_ARGMAX_H
#define HLO_TILE_MICRO_ARGMAX_H

#include "tile/micro/combine.h"
#include "tile/micro/copy.h"

/* Short enough to be searched again while it is in the first-level cache. */
enum { ARGMAX_BLOCK = 8 * LANES };

INLINE v_s32 are_equal(bool is_float, v_bits a, v_bits b)
{
    return is_float ? (v_f32)a == (v_f32)b : a == b;
}

/* Whether x takes over from the best so far. */
INLINE v_s32 beats(bool is_float, bool smallest, v_bits x, v_bits best)
{
    if (!is_float)
        return smallest ? x < best : x > best;
    return ~(smallest ? (v_f32)x >= (v_f32)best : (v_f32)x <= (v_f32)best) & ~is_nan_f32((v_f32)best);
}

/* Takes up to a vector of neighbouring columns down `length` rows. */
INLINE void argmax_down(bool is_float, bool smallest, char *values, int32_t *indices, const char *input, size_t length,
                        size_t stride, size_t bytes)
{
    v_bits best = load_up_to(input, bytes);
    v_s32 where = {0};

    for (size_t i = 1; i < length; i++) {
        v_bits x = load_up_to(input + i * stride, bytes);
        v_s32 is_better = beats(is_float, smallest, x, best);
        where = choose(is_better, SPLAT_S32((int32_t)i), where);
        best = choose(is_better | are_equal(is_float, x, best), x, best);
    }
    store_up_to(values, best, bytes);
    store_up_to(indices, where, bytes);
}

INLINE void argmax_one_by_one(bool is_float, bool smallest, char *value, int32_t *index, const char *row, size_t length)
{
    v_bits best = load_splat(row, 4);
    v_s32 where = {0};

    for (size_t i = 1; i < length; i++) {
        v_bits x = load_splat(row + 4 * i, 4);
        v_s32 is_better = beats(is_float, smallest, x, best);
        where = choose(is_better, SPLAT_S32((int32_t)i), where);
        best = choose(is_better | are_equal(is_float, x, best), x, best);
    }
    store_first(value, best, 4);
    *index = where[0];
}

/* What is known of a row: each lane's extreme, and the start of the block in which that first came. */
typedef struct {
    v_bits best;
    v_s32 block;
    v_f32 sum; /* is a NaN if an element is */
} lane_extremes;

INLINE v_bits plain_extreme(bool is_float, bool smallest, v_bits x, v_bits best)
{
    if (!is_float)
        return choose(beats(false, smallest, x, best), x, best);
    return (v_bits)(smallest ? at_most_f32((v_f32)x, (v_f32)best) : at_least_f32((v_f32)x, (v_f32)best));
}

/* Reads CHAINS rows, `apart` bytes from each other, side by side: memory serves several streams faster than one. The
 * last vector of each may overlap the one before it. */
INLINE void scan_rows(bool is_float, bool smallest, lane_extremes *found, const char *row, size_t apart, size_t length)
{
    v_bits extremes[CHAINS];

    UNROLLED
    for (size_t j = 0; j < CHAINS; j++) {
        extremes[j] = load(row + j * apart);
        found[j] = (lane_extremes){.best = extremes[j]};
    }
    for (size_t first = 0; first < length; first += ARGMAX_BLOCK) {
        for (size_t i = first; i < first + ARGMAX_BLOCK && i < length; i += LANES) {
            UNROLLED
            for (size_t j = 0; j < CHAINS; j++) {
                v_bits x = load(row + j * apart + 4 * (i + LANES <= length ? i : length - LANES));
                extremes[j] = plain_extreme(is_float, smallest, x, extremes[j]);
                /* Plain extremes overlook a NaN, but a sum does not. Infinities of both signs only cost time. */
                found[j].sum += is_float ? (v_f32)x : (v_f32){0};
            }
        }
        UNROLLED
        for (size_t j = 0; j < CHAINS; j++) {
            found[j].block = choose(extremes[j] != found[j].best, SPLAT_S32((int32_t)first), found[j].block);
            found[j].best = extremes[j];
        }
    }
}

INLINE v_bits extreme_of_lanes(bool is_float, bool smallest, v_bits lanes)
{
    if (is_float)
        return smallest ? combine_lanes(combine_MIN_F32, 4, lanes) : combine_lanes(combine_MAX_F32, 4, lanes);
    return smallest ? combine_lanes(combine_MIN_S32, 4, lanes) : combine_lanes(combine_MAX_S32, 4, lanes);
}

/* Searches the earliest block of the best lanes. */
INLINE void finish_row(bool is_float, bool smallest, const lane_extremes *found, char *value, int32_t *index,
                       const char *row, size_t length)
{
    v_bits winner = extreme_of_lanes(is_float, smallest, found->best);

    /* Memory would stand idle meanwhile, so it starts on the next row. */
    UNROLLED
    for (ptrdiff_t line = 0; line < 4 && !SAVES_CODE; line++)
        fetch_at(row + 4 * length, line * HLO_TILE_BYTES);
    if (is_float && (any_lane(is_nan_f32(found->sum)) || ((v_f32)winner)[0] == 0)) {
        argmax_one_by_one(is_float, smallest, value, index, row, length);
        return;
    }

    v_s32 blocks = choose(found->best == winner, found->block, SPLAT_S32(INT32_MAX)), places = SPLAT_S32(INT32_MAX);
    size_t first = (size_t)combine_lanes(combine_MIN_S32, 4, blocks)[0];
    /* Backward, so that each lane is left with its first. There is no early way out to mispredict. */
    UNROLLED
    for (size_t i = ARGMAX_BLOCK; i > 0; i -= LANES) {
        size_t at = first + i <= length ? first + i - LANES : length - LANES;
        places = choose(load(row + 4 * at) == winner, LANE_INDICES + (int32_t)at, places);
    }
    *index = combine_lanes(combine_MIN_S32, 4, places)[0];
    store_first(value, winner, 4);
}

INLINE void argmax_along(bool is_float, bool smallest, const hlo_argmax_job *job)
{
    size_t length = job->length;
    lane_extremes found[CHAINS];

    for (size_t turn = 0; turn < group_count(job->outer); turn++) {
        row_group group = group_at(job->outer, turn);
        scan_rows(is_float, smallest, found, job->input + 4 * group.first * length, 4 * group.apart * length, length);
        for (size_t j = 0, r = group.first; j < (group.apart ? CHAINS : 1); j++, r += group.apart)
            finish_row(is_float, smallest, &found[j], job->values + 4 * r, job->indices + r,
                       job->input + 4 * r * length, length);
    }
}

enum { SHORT_ROW = 32 };

/* Finds each lane's extreme, and then where it first comes. Gives false if a NaN or a zero needs more care. */
INLINE bool argmax_of_plain_numbers(bool is_float, bool smallest, char *values, int32_t *indices, const v_bits *rows,
                                    size_t length)
{
    v_bits best = rows[0];
    v_f32 sum = (v_f32)rows[0];
    v_s32 where = {0};

    for (size_t i = 1; i < length; i++) {
        best = plain_extreme(is_float, smallest, rows[i], best);
        sum += (v_f32)rows[i];
    }
    if (is_float && any_lane(is_nan_f32(sum) | ((v_f32)best == 0)))
        return false;
    for (size_t i = length; i-- > 0;)
        where = choose(rows[i] == best, SPLAT_S32((int32_t)i), where);
    store(values, best);
    store(indices, where);
    return true;
}

/* Short rows are transposed, so that each has a lane. */
INLINE void argmax_across(bool is_float, bool smallest, const hlo_argmax_job *job)
{
    v_bits turned_rows[SHORT_ROW];
    hlo_copy_job turn = {
        {(char *)turned_rows, VECTOR_BYTES, 4}, {NULL, 4, (ptrdiff_t)(4 * job->length)}, job->length, LANES, 4};

    for (size_t done = 0; done < job->outer; done += LANES) {
        size_t first = done + LANES <= job->outer ? done : job->outer - LANES;
        turn.from.at = (char *)job->input + 4 * first * job->length;
        /* A whole square is the fastest to turn. It reaches into the next rows, so the last ones cannot be one. */
        turn.rows = job->length < LANES && first + 2 * LANES <= job->outer ? LANES : job->length;
        hlo_micro_COPY(&turn);
        if (SAVES_CODE || !argmax_of_plain_numbers(is_float, smallest, job->values + 4 * first, job->indices + first,
                                                   turned_rows, job->length))
            argmax_down(is_float, smallest, job->values + 4 * first, job->indices + first, turn.to.at, job->length,
                        VECTOR_BYTES, VECTOR_BYTES);
    }
}

INLINE void argmax_of(bool is_float, bool smallest, hlo_argmax_job job)
{
    size_t length = job.length, inner = job.inner;

    if (HAS_VECTORS && inner == 1 && length >= SHORT_ROW) {
        argmax_along(is_float, smallest, &job);
        return;
    }
    if (HAS_VECTORS && inner == 1 && job.outer >= LANES) {
        argmax_across(is_float, smallest, &job);
        return;
    }
    for (size_t o = 0; o < job.outer;
         o++, job.values += 4 * inner, job.indices += inner, job.input += 4 * length * inner) {
        if (inner == 1)
            argmax_one_by_one(is_float, smallest, job.values, job.indices, job.input, length);
        for (size_t c = 0; inner > 1 && c < inner; c += LANES)
            argmax_down(is_float, smallest, job.values + 4 * c, job.indices + c, job.input + 4 * c, length, 4 * inner,
                        4 * (inner - c));
    }
}

HLO_KERNEL_LINKAGE void hlo_micro_ARGMAX(const void *given)
{
    const hlo_argmax_job *job = given;

    if (SAVES_CODE)
        argmax_of(job->is_float, job->smallest, *job);
    else if (!job->is_float)
        argmax_of(false, job->smallest, *job);
    else if (job->smallest)
        argmax_of(true, true, *job);
    else
        argmax_of(true, false, *job);
}

#endif
