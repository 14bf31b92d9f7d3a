/* The tile path's second pass. It writes each structured op with the few that the tile path has, by the op's
 * *expansion*. That is a rewrite as in hlo_pass: it gives false to keep the op, which then has its reference kernel.
 *
 * Two ops exist only between this pass and the fuser. A *take* is any strided view of a tensor, perhaps from an offset
 * that is known only in the run, and a *put* writes to such a view. Together they stand for dynamic slices and updates,
 * gathers, scatters and windows. op/attrs.h describes them.
 *
 * - An expansion is tried only where hlo_may_tile holds, and no operand is empty unless its comment says so.
 * - What it adds may need expanding in turn, but is always closer to the fuser's ops.
 * - A take or a put has at most HLO_NEST_AXES dimensions of more than one element. */
#ifndef HLO_PLAN_TILE_EXPAND_EXPAND_H
#define HLO_PLAN_TILE_EXPAND_EXPAND_H

#include "plan/calls/formulas.h"
#include "plan/tile/lanes.h"
#include "plan/tile/tile.h"

/* The copier's `user`. */
typedef struct {
    hlo_tiling tiling;
    int64_t packing_budget; /* how many more bytes of constants may be copied into panels */
    bool has_expanded;
} hlo_expander;

typedef bool hlo_expansion(hlo_copier *copier, const hlo_node *op);

/* elementwise.c and bits.c */
hlo_expansion hlo_expand_clamp, hlo_expand_select, hlo_expand_remainder, hlo_expand_infinity_test, hlo_expand_part,
    hlo_expand_unsigned, hlo_expand_compare, hlo_expand_convert, hlo_expand_map;
hlo_expansion hlo_expand_reduce_precision, hlo_expand_bitcast_convert, hlo_expand_mulhi;

/* pad.c, whose operand may be empty, and indexing.c */
hlo_expansion hlo_expand_pad;
hlo_expansion hlo_expand_dynamic_slice, hlo_expand_dynamic_update_slice, hlo_expand_gather, hlo_expand_scatter;

/* folds.c, argmax.c, windows.c and selection.c */
hlo_expansion hlo_expand_reduce, hlo_expand_argmax, hlo_expand_reduce_window, hlo_expand_select_and_scatter;

/* sort.c, fft.c, dot.c and convolution.c */
hlo_expansion hlo_expand_sort, hlo_expand_top_k, hlo_expand_fft;
hlo_expansion hlo_expand_dot, hlo_expand_transposed_dot, hlo_expand_convolution;

/* control.c */
hlo_expansion hlo_expand_branches, hlo_expand_loop;

/* matrices.c, which takes any op, and gives false for all but its own */
hlo_expansion hlo_expand_matrices;

/* ---- emit.c: as in graph/emit.h, after an error each gives 0 ---- */

/* How many of the dimensions need an axis of a nest. */
int hlo_axes_needed(int rank, const int64_t *dims);

static inline hlo_shape hlo_retyped(hlo_shape shape, hlo_dtype dtype)
{
    shape.dtype = dtype;
    return shape;
}

static inline void hlo_add_dim(hlo_strided *view, int64_t size, int64_t stride)
{
    HLO_ASSERT(view->rank < HLO_MAX_RANK);
    view->dims[view->rank] = size;
    view->strides[view->rank++] = size == 1 ? 0 : stride;
}

/* A view lies further on by `stride` times each of `indices`, which has the view's dimensions, or is 0 for none. */
typedef struct {
    hlo_value indices;
    int64_t last, stride;
    bool drops; /* a put skips an index beyond 0 .. last, rather than clamping it */
} hlo_shift;

#define HLO_NO_SHIFT ((hlo_shift){0, 0, 0, false})

hlo_value hlo_emit_take(hlo_builder *builder, hlo_value x, const hlo_strided *view, hlo_shift shift);

/* `combiner` is a commutative op, or HLO_OP_NONE to overwrite. */
hlo_value hlo_emit_put(hlo_builder *builder, hlo_value x, hlo_value updates, const hlo_strided *view, hlo_shift shift,
                       hlo_opcode combiner);

/* Folds with a commutative op. */
hlo_value hlo_emit_fold(hlo_builder *builder, hlo_opcode combiner, hlo_value x, hlo_value init, hlo_list dimensions);

/* The scalar with which that op changes nothing. */
hlo_value hlo_emit_identity(hlo_builder *builder, hlo_opcode combiner, hlo_dtype dtype);

hlo_value hlo_emit_concatenate(hlo_builder *builder, const hlo_value *pieces, size_t count, int64_t dimension);

/* `count` indices along one dimension, `stride` apart. */
hlo_value hlo_emit_every(hlo_builder *builder, hlo_value x, int dimension, int64_t start, int64_t count,
                         int64_t stride);

/* The same bits as another type of the same width. */
hlo_value hlo_emit_reinterpreted(hlo_builder *builder, hlo_value x, hlo_dtype dtype);

/* x op y, for an integer that a double may not hold. */
hlo_value hlo_emit_with_int(hlo_builder *builder, hlo_opcode op, hlo_value x, int64_t y);

/* ---- pad.c ---- */

typedef struct {
    int64_t low[HLO_MAX_RANK], high[HLO_MAX_RANK], interior[HLO_MAX_RANK];
} hlo_padding;

hlo_value hlo_emit_padded(hlo_builder *builder, hlo_value x, hlo_value value, const hlo_padding *padding);

/* Whether the padded tensor is no great deal larger than the op's operand and result are together. */
bool hlo_is_modest_padding(const hlo_node *op, hlo_shape input, const hlo_padding *padding);

/* windows.c: that of a reduce_window or a select_and_scatter. Gives whether it is modest. */
bool hlo_find_window_padding(const hlo_node *op, hlo_padding *padding);

/* ---- regions.c ---- */

/* Whether a region on scalars is just elementwise ops, so that it can be applied to whole tensors. */
bool hlo_is_elementwise_region(const hlo_copier *copier, hlo_function region);

/* Adds its ops for tensors with the dimensions of `shape`. Afterwards each value of the region is mapped to its tensor,
 * which hlo_tensor_for gives, also for one that the region captures. */
void hlo_emit_region(hlo_copier *copier, hlo_function region, const hlo_value *arguments, hlo_shape shape);
hlo_value hlo_tensor_for(hlo_copier *copier, hlo_function region, hlo_value value, hlo_shape shape);

#endif
