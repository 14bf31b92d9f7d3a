/* The extreme element along a dimension and its index, as JAX's reducer finds them: the first NaN wins, and else the
 * first of the equal ones gives the index and the last the value, which tells only between zeros. */
#ifndef HLO_TILE_MICRO_ARGMAX_H
#define HLO_TILE_MICRO_ARGMAX_H

#include "tile/micro/fold.h"

/* Short enough to be searched again while it is in the first-level cache. */
enum { ARGMAX_BLOCK = 128 };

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

/* The extreme of a run of whole vectors, and maybe one more that overlaps them. Sets lanes of `nans` for any NaN. */
INLINE v_bits extreme_of(bool is_float, bool smallest, const char *at, size_t count, v_s32 *nans)
{
    v_bits best[2] = {load(at), load(at + 4 * (count - LANES))};

    if (!is_float)
        return fold_run(smallest ? HLO_STEP_MIN_S32 : HLO_STEP_MAX_S32, at, 4 * count);
    *nans |= is_nan_f32((v_f32)best[1]);
    for (size_t i = 0; i + LANES <= count; i += 2 * LANES) {
        fetch_beyond(at + 4 * i);
        UNROLLED
        for (size_t j = 0; j < 2; j++) {
            v_f32 x = (v_f32)load(at + 4 * (i + (j + 1) * LANES <= count ? i + j * LANES : i));
            best[j] =
                smallest ? (v_bits)LESS_OR_SECOND(x, (v_f32)best[j]) : (v_bits)GREATER_OR_SECOND(x, (v_f32)best[j]);
            *nans |= is_nan_f32(x);
        }
    }
    return combine(smallest ? HLO_STEP_MIN_F32 : HLO_STEP_MAX_F32, best[0], best[1]);
}

/* Keeps each lane's extreme and the block where it first came; then searches the earliest block of the best lanes. */
INLINE void argmax_along(bool is_float, bool smallest, char *value, int32_t *index, const char *row, size_t length)
{
    int code =
        is_float ? (smallest ? HLO_STEP_MIN_F32 : HLO_STEP_MAX_F32) : (smallest ? HLO_STEP_MIN_S32 : HLO_STEP_MAX_S32);
    v_bits best = load(row);
    v_s32 nans = {0}, block = {0};

    for (size_t done = 0; done < length; done += ARGMAX_BLOCK) {
        size_t first = done + LANES <= length ? done : length - LANES;
        v_bits extreme = length - first >= ARGMAX_BLOCK
                             ? extreme_of(is_float, smallest, row + 4 * first, ARGMAX_BLOCK, &nans)
                             : extreme_of(is_float, smallest, row + 4 * first, length - first, &nans);
        v_s32 is_better = beats(is_float, smallest, extreme, best);
        block = choose(is_better, SPLAT_S32((int32_t)first), block);
        best = choose(is_better, extreme, best);
    }

    v_bits winner = combine_lanes(code, best);
    if (is_float && (any_lane(nans) || ((v_f32)winner)[0] == 0)) {
        argmax_one_by_one(is_float, smallest, value, index, row, length);
        return;
    }
    size_t at = (size_t)combine_lanes(HLO_STEP_MIN_S32, choose(best == winner, block, SPLAT_S32(INT32_MAX)))[0];
    while (at + 2 * LANES <= length && !any_lane(load(row + 4 * at) == winner))
        at += LANES;
    if (!any_lane(load(row + 4 * at) == winner))
        at = length - LANES;
    *index = (int32_t)at +
             combine_lanes(HLO_STEP_MIN_S32, choose(load(row + 4 * at) == winner, LANE_INDICES, SPLAT_S32(LANES)))[0];
    store_first(value, winner, 4);
}

INLINE void argmax_of(bool is_float, bool smallest, char *values, int32_t *indices, const char *input,
                      const size_t dims[3])
{
    size_t length = dims[1], inner = dims[2];

    for (size_t o = 0; o < dims[0]; o++, values += 4 * inner, indices += inner, input += 4 * length * inner) {
        if (inner > 1)
            for (size_t c = 0; c < inner; c += LANES)
                argmax_down(is_float, smallest, values + 4 * c, indices + c, input + 4 * c, length, 4 * inner,
                            4 * (inner - c));
        else if (length >= 2 * LANES)
            argmax_along(is_float, smallest, values, indices, input, length);
        else
            argmax_one_by_one(is_float, smallest, values, indices, input, length);
    }
}

static void argmax(void *values, int32_t *indices, const void *input, const size_t dims[3], bool is_float,
                   bool smallest)
{
    if (is_float && smallest)
        argmax_of(true, true, values, indices, input, dims);
    else if (is_float)
        argmax_of(true, false, values, indices, input, dims);
    else
        argmax_of(false, smallest, values, indices, input, dims);
}

#endif
