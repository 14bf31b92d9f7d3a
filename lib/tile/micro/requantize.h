/* Turns a block of s32 sums into s8, by op/product.h's formula. Each lane is one column. */
#ifndef HLO_TILE_MICRO_REQUANTIZE_H
#define HLO_TILE_MICRO_REQUANTIZE_H

#include "tile/micro/floats.h"

/* Added to a small number, this leaves the nearest integer in the low bits. */
#define BYTE_ROUNDER 0x1.8p23F

#if HAS_VECTORS
INLINE void requantize_columns(const hlo_requantize_job *job, size_t first, size_t count)
{
    const v_f32 least = splat_f32((float)job->table->least), most = splat_f32((float)job->table->most);
    const v_f32 zero_point = splat_f32(job->table->zero_point);
    const v_u32 biases = (v_u32)load_up_to(job->biases + first, count * sizeof(uint32_t));
    const v_f32 scales = (v_f32)load_up_to(job->scales + first, count * sizeof(float));
    const char *sums = job->sums + first * sizeof(uint32_t);
    char *result = job->result + first;

    for (size_t row = job->rows; row > 0; row--, sums += job->sums_row, result += job->result_row) {
        v_f32 x = TO(f32, (v_s32)((v_u32)load_up_to(sums, count * sizeof(uint32_t)) + biases)) * scales + zero_point;
        v_u8 bytes = narrow_to_8((v_u32)(at_least_f32(least, at_most_f32(most, x)) + BYTE_ROUNDER));
        if (count == LANES)
            memcpy(result, &bytes, sizeof bytes);
        else
            copy_few(result, (const char *)&bytes, count);
    }
}

/* The last vector of columns may overlap the one before it. */
HLO_KERNEL_LINKAGE void hlo_micro_REQUANTIZE(const void *given)
{
    const hlo_requantize_job job = *(const hlo_requantize_job *)given;

    if (job.columns < LANES)
        requantize_columns(&job, 0, job.columns);
    for (size_t c = 0; job.columns >= LANES && c < job.columns; c += LANES)
        requantize_columns(&job, c + LANES <= job.columns ? c : job.columns - LANES, LANES);
}
#endif

#endif
