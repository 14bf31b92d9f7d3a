/* The tile analysis: every tiled op is a nest of loops, and each tensor that it touches a linear function of their
 * indices. Dimensions of size 1 get no loop and empty tensors no nest, so no later code has a case for either. */
#ifndef HLO_PLAN_TILE_ANALYSIS_H
#define HLO_PLAN_TILE_ANALYSIS_H

#include "graph/module.h"
#include "op/tile.h"

/* Leaves room for the two axes of a tile, which may have to be added. */
#define HLO_NEST_AXES (HLO_TILE_AXES - 2)

typedef struct {
    int count;
    int64_t sizes[HLO_TILE_AXES];
} hlo_nest;

/* The element at offset + the sum of index[axis] * strides[axis], in row-major order. Unused strides are 0. */
typedef struct {
    int64_t offset, strides[HLO_TILE_AXES];
} hlo_access;

/* Adds a loop, unless its size is 1. Gives false if there are too many. */
bool hlo_nest_add(hlo_nest *nest, hlo_access *access, int64_t size, int64_t stride);

/* The nest over all of a tensor that is not empty. */
bool hlo_nest_over(hlo_shape shape, hlo_nest *nest, hlo_access *access);

int64_t hlo_nest_size(const hlo_nest *nest);

/* Whether the op's result is just elements of its operand, by a linear function of the result's indices. */
bool hlo_is_view(hlo_opcode op);

/* Turns an access to a view's result into the same elements of its operand; for an iota, into their values. Gives
 * false if that is not linear, as when one loop runs across two dimensions that a transpose has parted. */
bool hlo_see_through(const hlo_node *op, const hlo_nest *nest, hlo_access *access);

/* Follows views from `value` for as long as that works, and gives the value where it stopped. */
hlo_value hlo_source_of(const hlo_module *module, hlo_value value, const hlo_nest *nest, hlo_access *access);

#endif
