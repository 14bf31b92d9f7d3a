/* The full table of kernels, which hosts use. Firmware links a generated table of just its program's instead. */
#ifndef HLO_RUN_KERNELS_H
#define HLO_RUN_KERNELS_H

#include "op/frame.h"

/* A kernel's id is its op's number times this, plus a class or HLO_CLASS_COUNT for any. */
#define HLO_KERNELS_PER_OP (HLO_CLASS_COUNT + 1)
#define HLO_KERNEL_LIMIT (HLO_OP_LIMIT * HLO_KERNELS_PER_OP)

/* The kernel that evaluates this instruction, or 0 if there is none. */
unsigned hlo_kernel_id(const hlo_node *op);

/* A kernel and the name of its C function; NULL for an id that has none. */
hlo_kernel hlo_kernel_function(unsigned id);
const char *hlo_kernel_name(unsigned id);

#endif
