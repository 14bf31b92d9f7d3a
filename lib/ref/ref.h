/* The reference kernels: plain C, accurate first, and the same bits on every target. */
#ifndef HLO_REF_REF_H
#define HLO_REF_REF_H

#include "op/frame.h"

/* How many elements are widened at a time. Firmware defines a smaller number, to save stack. */
#ifndef HLO_STRIP
#define HLO_STRIP 64
#endif

/* Copies a tensor to another of as many elements, or repeats a scalar all over it. */
void hlo_copy_all(const hlo_frame *frame, hlo_view to, hlo_view from);

/* These expand a row's kernels column into HLO_KERNEL(class, function) for each; HLO_CLASS_COUNT means any class. */
#define HLO_KERNELS_LOWERED
#define HLO_KERNELS_PLANNED
#ifdef HLO_WITH_TILE
#define HLO_KERNELS_TILE(name) HLO_KERNEL(HLO_CLASS_COUNT, hlo_tile_run_##name)
#else
#define HLO_KERNELS_TILE(name)
#endif
#define HLO_KERNELS_ONE(name) HLO_KERNEL(HLO_CLASS_COUNT, hlo_ref_##name)
#define HLO_KERNELS_I(name) HLO_KERNEL(HLO_CLASS_INT, hlo_ref_##name##_int)
#define HLO_KERNELS_R(name) HLO_KERNEL(HLO_CLASS_REAL, hlo_ref_##name##_real)
#define HLO_KERNELS_C(name) HLO_KERNEL(HLO_CLASS_COMPLEX, hlo_ref_##name##_complex)
#define HLO_KERNELS_IR(name) HLO_KERNELS_I(name) HLO_KERNELS_R(name)
#define HLO_KERNELS_RC(name) HLO_KERNELS_R(name) HLO_KERNELS_C(name)
#define HLO_KERNELS_IRC(name) HLO_KERNELS_I(name) HLO_KERNELS_RC(name)

#define HLO_KERNEL(class, function) hlo_status function(hlo_frame *frame, const hlo_node *op);
#define HLO_OP(number, id, name, hlo_name, operands, attrs, role, numeric, rule, kernels, meaning) HLO_KERNELS_##kernels
#include "op/ops.def"
#undef HLO_OP
#undef HLO_KERNEL

#endif
