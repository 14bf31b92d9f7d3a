/* The tile path's steps and micro-kernels, as a run finds them: built for one instruction set, and by their numbers. */
#ifndef HLO_OP_ISA_H
#define HLO_OP_ISA_H

#include <hlo/image.h>

/* A step works on whole vectors, so it touches the elements after `count` up to the next multiple of `lanes`. Its
 * result may be in an operand's place, if their widths are equal. */
typedef struct hlo_isa {
    hlo_step_kernel_fn *const *steps;
    hlo_micro_kernel_fn *const *micro;
    size_t lanes;
    /* The NATIVE micro-kernels, and one for pairs of s16; NULL where the processor has no such instructions. */
    hlo_micro_kernel_fn *dot_s16_pair, *dot_bf16_pair, *dot_s8_quad;
} hlo_isa;

/* The runtime for firmware has one instruction set, with so many lanes on every core. */
enum { HLO_RUNTIME_LANES = 4 };

#endif
