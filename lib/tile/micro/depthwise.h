/* Depthwise convolution: each lane is one channel of one pixel, and takes the window's taps in order. */
#ifndef HLO_TILE_MICRO_DEPTHWISE_H
#define HLO_TILE_MICRO_DEPTHWISE_H

#include "tile/micro/dot.h"

#if HAS_VECTORS
/* `count` channels of f32, or of s8 as s32. */
INLINE v_bits load_channels(bool is_float, const char *at, size_t count)
{
    v_u8 bytes = {0};

    if (is_float)
        return count == LANES ? (v_bits) * (const v_floats *)(const void *)at : load_up_to(at, 4 * count);
    if (count == LANES)
        memcpy(&bytes, at, sizeof bytes);
    else
        copy_few((char *)&bytes, at, count);
    return widen_s8(bytes);
}

/* `count` channels from `channel` on, in each of `pixels` pixels from `first` on. An s8 and its offset fit the low half
 * of a lane, and a weight has zeros in the other. The offset's share of the sums is the same for all these pixels. */
INLINE void weigh_taps(bool is_float, size_t pixels, const hlo_depthwise_job *job, size_t first, size_t channel,
                       size_t count)
{
    size_t width = is_float ? sizeof(float) : 1;
    const char *input = job->input + (ptrdiff_t)first * job->input_pixel + channel * width,
               *weights = job->weights + channel * width;
    v_bits sums[4] = {{0}}, all_weights = {0};

    for (ptrdiff_t row = 0; row < (ptrdiff_t)job->rows; row++) {
        const char *x = input + row * job->input_row, *w = weights + row * job->weights_row;
        for (size_t tap = 0; tap < job->taps; tap++, x += job->input_tap, w += job->weights_tap) {
            v_bits weight = load_channels(is_float, w, count);
            if (!is_float) {
                all_weights += weight;
                weight &= 0xffff;
            }
            UNROLLED
            for (size_t p = 0; p < pixels; p++)
                sums[p] =
                    multiply_add(is_float ? LANE_F32 : LANE_S16_PAIR,
                                 load_channels(is_float, x + (ptrdiff_t)p * job->input_pixel, count), weight, sums[p]);
        }
    }
    UNROLLED
    for (size_t p = 0; p < pixels; p++)
        store_up_to(job->sums + (ptrdiff_t)(first + p) * job->sums_pixel + 4 * channel,
                    is_float ? sums[p] : (v_bits)((v_u32)sums[p] + (v_u32)all_weights * (uint32_t)job->input_offset),
                    4 * count);
}

/* The last vector of channels may overlap the one before it. */
INLINE void weigh_channels(bool is_float, size_t pixels, const hlo_depthwise_job *job, size_t first)
{
    for (size_t c = 0; c < job->channels; c += LANES)
        weigh_taps(is_float, pixels, job, first, c + LANES <= job->channels ? c : job->channels - LANES, LANES);
}

INLINE void weigh_pixels(bool is_float, const hlo_depthwise_job *given)
{
    enum { TOGETHER = 4 };
    const hlo_depthwise_job job = *given;
    size_t first = 0;

    for (; job.channels >= LANES && first + TOGETHER <= job.pixels; first += TOGETHER)
        weigh_channels(is_float, TOGETHER, &job, first);
    for (; first < job.pixels; first++) {
        if (job.channels >= LANES)
            weigh_channels(is_float, 1, &job, first);
        else
            weigh_taps(is_float, 1, &job, first, 0, job.channels);
    }
}

HLO_KERNEL_LINKAGE void hlo_micro_DEPTHWISE_F32(const void *job)
{
    weigh_pixels(true, job);
}

HLO_KERNEL_LINKAGE void hlo_micro_DEPTHWISE_S8(const void *job)
{
    weigh_pixels(false, job);
}
#endif

#endif
