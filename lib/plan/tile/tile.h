/* What the tile path's two passes are made of. The first turns contractions, windows and reductions into tiled ops,
 * with plain transposes, pads and converts around them; the second fuses all that is left. Whatever neither can take
 * keeps its reference kernel. Each rewrite is as in hlo_pass, and the copier's `user` is an hlo_tiling. */
#ifndef HLO_PLAN_TILE_TILE_H
#define HLO_PLAN_TILE_TILE_H

#include <hlo/program.h>

#include "graph/copy.h"
#include "graph/emit.h"
#include "plan/tile/analysis.h"

typedef struct {
    const hlo_prepare_options *options;
    uint8_t *uses; /* for each of the original's values: 0, 1, or 2 for more */
} hlo_tiling;

bool hlo_tile_dot_general(hlo_copier *copier, const hlo_node *op);
bool hlo_tile_transposed_dot(hlo_copier *copier, const hlo_node *op);
bool hlo_tile_convolution(hlo_copier *copier, const hlo_node *op);
bool hlo_tile_reduce(hlo_copier *copier, const hlo_node *op);
bool hlo_tile_reduce_window(hlo_copier *copier, const hlo_node *op);

/* How many threads are worth waking for this many simple operations on elements. */
static inline int64_t hlo_threads_for(const hlo_prepare_options *options, int64_t work)
{
    return hlo_clamp(1, work / 32768, options->threads);
}

static inline int64_t hlo_tiling_threads(const hlo_copier *copier, int64_t work)
{
    return hlo_threads_for(((const hlo_tiling *)copier->user)->options, work);
}

/* A product in the making: the axes of each kind, from the outermost, each with its strides in `a`, `b` and the result.
 */
typedef struct {
    int count;
    hlo_dot_axis at[HLO_TILE_AXES];
} hlo_dot_axes;

typedef struct {
    hlo_value a, b;
    int64_t a_offset, b_offset;
    hlo_dot_axes batch, m, n, k;
} hlo_product;

/* The type that a tiled product of these types sums in, or HLO_NO_DTYPE if there is none. */
hlo_dtype hlo_sum_dtype(hlo_dtype a, hlo_dtype b, hlo_dtype result);
/* `x` in a type that can be packed for such sums. */
hlo_value hlo_as_factor(hlo_builder *builder, hlo_value x, hlo_dtype sums);

/* Where the elements of `x` really lie: gives that value, and the offset and a stride for each dimension. */
hlo_value hlo_strides_of(const hlo_builder *builder, hlo_value x, bool follow_views, int64_t *offset, int64_t *strides);

/* Adds an axis, unless its size is 1. */
void hlo_add_dot_axis(hlo_dot_axes *axes, int64_t size, int64_t a, int64_t b, int64_t c);
/* Whether the micro-kernel's blocks can be cut from `b` as it lies. */
bool hlo_can_read_b(const hlo_builder *builder, const hlo_product *product);
hlo_value hlo_emit_product(hlo_copier *copier, const hlo_product *given, hlo_shape result);

/* Pads `x` with the scalar `value` as the window of `op` asks, along `count` dimensions from `first` on. Gives 0, and
 * records no error, if that would be far larger than the op itself. */
hlo_value hlo_emit_window_padding(hlo_builder *builder, const hlo_node *op, hlo_value x, hlo_value value, int first,
                                  int count);

/* A tile_window over `count` dimensions of the padded `x` from `first` on, whose last one holds the channels. */
hlo_value hlo_emit_windows(hlo_copier *copier, const hlo_node *op, hlo_value x, hlo_value second, int first,
                           hlo_list sizes, hlo_step_code fold, hlo_shape result);
#define HLO_MOST_TAPS 256

/* The step with which this reduce or reduce_window, or either's sum, folds elements of `dtype`; else HLO_STEP_LOAD. */
hlo_step_code hlo_fold_step(const hlo_module *module, const hlo_node *op, hlo_dtype dtype);

#endif
