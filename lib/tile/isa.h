/* The instruction sets. Each file in isa/ builds the kernels for one, from the one source in micro/. */
#ifndef HLO_TILE_ISA_H
#define HLO_TILE_ISA_H

#include "tile/jobs.h"

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && defined(__ARM_FEATURE_SIMD32) && \
    defined(__ARM_FEATURE_FMA)
#define HLO_IS_CORTEX_M4
#endif

typedef struct {
    hlo_step_kernel_fn *steps[HLO_STEP_LIMIT];
    hlo_micro_kernel_fn *micro[HLO_MICRO_LIMIT];
} hlo_kernel_tables;

extern const hlo_kernel_tables hlo_tables_plain, hlo_tables_avx2, hlo_tables_avx512, hlo_tables_neon, hlo_tables_wasm,
    hlo_tables_cortex_m4;
hlo_micro_kernel_fn hlo_dot_avx512_vnni, hlo_dot_avx512_vnni_bytes, hlo_dot_avx512_bf16, hlo_dot_neon_dot;

hlo_status hlo_find_isa(hlo_frame *frame);

/* Sets frame->isa, if this is the run's first tile op. Firmware has set it already, to the kernels that it links. */
static inline hlo_status hlo_choose_isa(hlo_frame *frame)
{
#ifdef HLO_RUNTIME_ONLY
    (void)frame;
    return HLO_OK;
#else
    return frame->isa ? HLO_OK : hlo_find_isa(frame);
#endif
}

#endif
