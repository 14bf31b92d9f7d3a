/* Pooling and depthwise convolution: each lane is one channel of one window, and takes the window's taps in order. */
#ifndef HLO_TILE_MICRO_WINDOW_H
#define HLO_TILE_MICRO_WINDOW_H

#include "tile/micro/fold.h"

/* `bytes` of channels from `channel` on, in each of `count` windows from `first` on. A `fold` of 0 weighs the taps. */
INLINE void fold_windows(int fold, size_t count, const hlo_window_run *run, size_t first, size_t channel, size_t bytes)
{
    const float *input = run->input + (ptrdiff_t)first * run->stride + channel;
    v_bits totals[CHAINS];

    UNROLLED
    for (size_t w = 0; w < count; w++)
        totals[w] = fold ? load_splat(run->second, 4) : (v_bits){0};
    for (size_t t = 0; t < run->tap_count; t++) {
        v_f32 weights = fold ? (v_f32){0} : (v_f32)load_up_to(run->second + t * run->channels + channel, bytes);
        UNROLLED
        for (size_t w = 0; w < count; w++) {
            v_bits x = load_up_to(input + (ptrdiff_t)w * run->stride + run->taps[t], bytes);
            totals[w] = fold ? combine(fold, totals[w], x) : (v_bits)madd((v_f32)x, weights, (v_f32)totals[w]);
        }
    }
    UNROLLED
    for (size_t w = 0; w < count; w++)
        store_up_to(run->result + (first + w) * run->channels + channel, totals[w], bytes);
}

INLINE void fold_channels(int fold, size_t count, const hlo_window_run *run, size_t first)
{
    if (run->channels < LANES)
        fold_windows(fold, count, run, first, 0, 4 * run->channels);
    else
        for (size_t c = 0; c < run->channels; c += LANES)
            fold_windows(fold, count, run, first, c + LANES <= run->channels ? c : run->channels - LANES, VECTOR_BYTES);
}

INLINE void fold_run_of_windows(int fold, const hlo_window_run *given)
{
    const hlo_window_run run = *given;
    size_t first = 0;

    for (; first + CHAINS <= run.windows; first += CHAINS)
        fold_channels(fold, CHAINS, &run, first);
    for (; first < run.windows; first++)
        fold_channels(fold, 1, &run, first);
}

static void window(const hlo_window_run *run)
{
    switch (run->fold) {
    case HLO_STEP_ADD_F32: fold_run_of_windows(HLO_STEP_ADD_F32, run); break;
    case HLO_STEP_MUL_F32: fold_run_of_windows(HLO_STEP_MUL_F32, run); break;
    case HLO_STEP_MAX_F32: fold_run_of_windows(HLO_STEP_MAX_F32, run); break;
    case HLO_STEP_MIN_F32: fold_run_of_windows(HLO_STEP_MIN_F32, run); break;
    default: fold_run_of_windows(0, run); break;
    }
}

#endif
