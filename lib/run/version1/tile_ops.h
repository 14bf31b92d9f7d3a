/* Translates the tile ops of version 1. */
#ifndef HLO_RUN_VERSION1_TILE_OPS_H
#define HLO_RUN_VERSION1_TILE_OPS_H

#include "base/memory.h"
#include "op/product.h"

/* The most attributes that an old op has. */
enum { HLO_OLD_ATTRS = 4 };

/* Gives -1 if the number is not that of such an op. */
int hlo_old_attr_count(unsigned op);

/* The op that takes an old one's place, with the same operands and result. */
typedef struct {
    hlo_opcode op;
    HLO_VECTOR(int64_t) nests, plan;
    int64_t threads, thread_bytes, spare_bytes, slices, replaceable;
} hlo_translation;

/* `old` has valid operands and results, and `attrs` are its attributes. `new_op` is zeroed or has been used before. */
hlo_status hlo_translate_tile_op(const hlo_config *config, const hlo_node *old, const hlo_list *attrs,
                                 hlo_translation *new_op, hlo_diag *diag);

#endif
