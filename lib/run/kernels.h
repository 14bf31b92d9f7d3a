/* The full table of kernels, which hosts use. Firmware links a generated table of just its program's instead. */
#ifndef HLO_RUN_KERNELS_H
#define HLO_RUN_KERNELS_H

#include "op/frame.h"
#include "op/tile.h"

/* A kernel's id is its op's number times this, plus a class or HLO_CLASS_COUNT for any. */
#define HLO_KERNELS_PER_OP (HLO_CLASS_COUNT + 1)
#define HLO_KERNEL_LIMIT (HLO_OP_LIMIT * HLO_KERNELS_PER_OP)
#define HLO_FIRST_TILE_KERNEL (HLO_OP_TILE_ARGMAX * HLO_KERNELS_PER_OP)

/* An image lists the kernels that its instructions name. After them it lists the steps and micro-kernels that their
 * plans need, with these added to their numbers. */
enum {
    HLO_FIRST_STEP_ID = 1024,
    HLO_FIRST_MICRO_ID = 2048,
    HLO_MOST_NEEDS = HLO_STEP_LIMIT + HLO_MICRO_LIMIT,
    HLO_MOST_KERNEL_IDS = HLO_KERNEL_LIMIT + HLO_MOST_NEEDS
};

/* Writes the ids of at most HLO_MOST_NEEDS steps and micro-kernels, in ascending order, and gives their number. */
size_t hlo_list_needs(const hlo_tile_needs *needs, uint16_t *ids);

/* The kernel that evaluates this instruction, or 0 if there is none. */
unsigned hlo_kernel_id(const hlo_node *op);

/* An instruction without work gets no kernel: it has no effect, and its results are empty. */
bool hlo_has_work(const hlo_node *op);

/* Whether the op's regions have frames of their own. */
static inline bool hlo_has_callees(const hlo_node *op)
{
    return hlo_opcode_of(op) == HLO_OP_CALL || hlo_opcode_of(op) == HLO_OP_RUN_PARALLEL;
}

/* A kernel and the name of its C function; NULL for an id that has none. */
hlo_kernel hlo_kernel_function(unsigned id);
const char *hlo_kernel_name(unsigned id);

#endif
