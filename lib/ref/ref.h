/* lib/ref has the reference kernels. A *kernel* is the function that evaluates one instruction. These are plain C,
 * written to be read beside the specification, and every other backend is judged by them.
 *
 * An op that only moves elements has one kernel for all types, which goes by their width (movement.c, indexing.c).
 * An op that computes has one for each *compute class*: 64-bit integers, doubles, and pairs of doubles. It widens a
 * *strip* of elements to that class, applies its formula, and rounds into the result (elementwise.h, sum.h). An op
 * with a region, such as reduce or sort, has the walker run the region on single elements (region.h). Collectives
 * meet in team.h.
 *
 * - A kernel trusts the shape rule, allocates nothing, and stays in bounds whatever the data (op/frame.h).
 * - Each result is rounded once, and each sum has one fixed order, so every target gives the same bits.
 * - Where the specification leaves a result open, the kernel says so through hlo_open_result. */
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
