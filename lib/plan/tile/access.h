/* The tile analysis. Each tensor that a nest touches is a linear function of its indices: an access. An elementwise op
 * or a reshape has the same access to its operands as the nest has to its result, so only other views need thought.
 * Dimensions of size 1 get no axis and empty tensors no nest, so no later code has a case for either. */
#ifndef HLO_PLAN_TILE_ACCESS_H
#define HLO_PLAN_TILE_ACCESS_H

#include "graph/module.h"
#include "op/tile.h"

/* Leaves room for the two axes of a tile, which may have to be added. */
#define HLO_NEST_AXES (HLO_TILE_AXES - 2)

/* Keeps the work on a long chain of views linear. */
#define HLO_MOST_VIEWS_FOLLOWED 32

typedef struct {
    int count;
    int64_t sizes[HLO_TILE_AXES];
    bool is_folded[HLO_TILE_AXES];
} hlo_axes;

/* The element at offset + the sum of index[axis] * strides[axis], in row-major order. Unused strides are 0. */
typedef struct {
    int64_t offset, strides[HLO_TILE_AXES];
} hlo_access;

/* The same for the dimensions of a tensor: where each of its elements lies in another. */
typedef struct {
    int rank;
    int64_t offset, dims[HLO_MAX_RANK], strides[HLO_MAX_RANK];
} hlo_strided;

/* What a nest must do before an access is linear. */
typedef enum {
    HLO_FITS,
    HLO_SPLIT_AXIS, /* make two axes of one, of which the inner has the size `at` */
    HLO_CUT_AXIS,   /* become two nests, of which the second starts at the index `at` */
    HLO_NEVER_FITS
} hlo_fit_kind;

typedef struct {
    hlo_fit_kind kind;
    int axis;
    int64_t at;
} hlo_fit;

static inline int64_t hlo_magnitude(int64_t stride)
{
    return stride < 0 ? -stride : stride;
}

int64_t hlo_axes_size(const hlo_axes *axes);

/* Whether the op's result is just elements of its operand, by a linear function of the result's indices. */
bool hlo_is_view(const hlo_node *op);

/* The same function for a view, a tile_take or a tile_put. For an iota, it gives the elements themselves. */
void hlo_strided_of(const hlo_node *op, hlo_strided *view);

/* A tensor in row-major order. */
void hlo_dense_strided(hlo_shape shape, hlo_strided *view);

/* Drops dimensions of size 1, and joins neighbours that step evenly. */
void hlo_merge_dims(hlo_strided *view);

/* Turns an access to a view's result into the same elements of what it looks at, if that fits. */
hlo_fit hlo_see_through(const hlo_strided *view, const hlo_axes *axes, hlo_access *access);

/* An operand of a concatenate, and where it starts in each of the result's rows. Zeroed, it is the first. */
typedef struct {
    int operand;
    int64_t start;
} hlo_piece;

/* The same for a concatenate, if all the elements come from one piece. It searches from `piece` on, and leaves the one
 * that it has found there, so going through the pieces in their order takes linear time. */
hlo_fit hlo_see_into_piece(const hlo_node *op, const hlo_axes *axes, hlo_access *access, hlo_piece *piece);

/* Follows views from `value` for as long as that works. Gives the value where it stopped, and where in that one each
 * element of `value` lies. */
hlo_value hlo_source_of(const hlo_module *module, hlo_value value, hlo_strided *view);

#endif
