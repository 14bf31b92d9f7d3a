/* Defines every step and micro-kernel for the instruction set that includes this, and KERNEL_TABLES, which lists them.
 */
#ifndef HLO_TILE_MICRO_ALL_H
#define HLO_TILE_MICRO_ALL_H

#include "tile/micro/argmax.h"
#include "tile/micro/copy.h"
#include "tile/micro/depthwise.h"
#include "tile/micro/fold.h"
#include "tile/micro/join.h"
#include "tile/micro/merge.h"
#include "tile/micro/pack.h"
#include "tile/micro/requantize.h"
#include "tile/micro/row.h"
#include "tile/micro/scalar.h"
#include "tile/micro/steps.h"
#include "tile/micro/updates.h"

#define DOT_KERNEL(lane)                                          \
    HLO_KERNEL_LINKAGE void hlo_micro_DOT_##lane(const void *job) \
    {                                                             \
        multiply_panels(LANE_##lane, job);                        \
    }
#if HAS_VECTORS
DOT_KERNEL(F32)
#endif
DOT_KERNEL(F64)
DOT_KERNEL(I32)
DOT_KERNEL(S16_PAIR)

HLO_KERNEL_LINKAGE void hlo_micro_FFT_PASS_F32(const void *job)
{
    any_fft_pass_f32(job);
}

HLO_KERNEL_LINKAGE void hlo_micro_FFT_PASS_F64(const void *job)
{
    any_fft_pass_f64(job);
}

/* Firmware has tables of just what its model uses. */
#ifndef HLO_RUNTIME_ONLY
#define ENTRY_PER_SET(id) hlo_micro_##id
#define ENTRY_ONCE(id) hlo_micro_##id
#define ENTRY_NATIVE(id) NULL

const hlo_kernel_tables KERNEL_TABLES = {
    {
#define HLO_STEP(number, id, ...) [number] = hlo_step_##id,
#include "op/steps.def"
#undef HLO_STEP
    },
    {
#define HLO_MICRO(number, id, job, built) [number] = ENTRY_##built(id),
#include "op/micro.def"
#undef HLO_MICRO
    },
};
#endif

#endif
