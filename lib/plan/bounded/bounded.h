/* lib/plan/bounded is the pass that removes bounded dimensions. Such a dimension, as in f32[<=8], has a *bound* that
 * is known now, and a *size* that is known only during the run. In the copy, a tensor that has one is *padded*: it
 * is a *buffer* with the bound for that dimension, and an s32 scalar for the size. pass.c has the table of each op's
 * rewrite, and refuses an op that has none.
 *
 * - A size lies between 0 and its bound.
 * - What lies past a size is arbitrary. An op that would look there first *masks* it: it fills it with a value that
 *   changes nothing, such as zero for a dot.
 * - After the pass, every shape is static. */
#ifndef HLO_PLAN_BOUNDED_BOUNDED_H
#define HLO_PLAN_BOUNDED_BOUNDED_H

#include "graph/copy.h"
#include "graph/emit.h"

typedef struct {
    hlo_value buffer;
    hlo_shape shape;               /* of the buffer */
    hlo_value sizes[HLO_MAX_RANK]; /* 0 where the whole dimension counts */
} hlo_padded;

/* padded.c */

hlo_padded hlo_padded_value(const hlo_copier *copier, hlo_value original);

static inline hlo_padded hlo_padded_operand(const hlo_copier *copier, const hlo_node *op, int operand)
{
    return hlo_padded_value(copier, hlo_operand_value(op, operand));
}

void hlo_set_buffer(const hlo_copier *copier, hlo_padded *x, hlo_value buffer);

/* Gives `x` the buffer that the original's `type` asks for, and a size for just its dynamic dimensions. */
void hlo_conform(hlo_copier *copier, hlo_padded *x, hlo_type type);

/* Has `buffer`, with the sizes of `like`, stand for a value of the original. Gives true. */
bool hlo_define_padded(hlo_copier *copier, hlo_value original, hlo_value buffer, const hlo_padded *like);

/* Crops or extends the buffer along one dimension. */
void hlo_resize_buffer(hlo_copier *copier, hlo_padded *x, int64_t d, int64_t length);

/* Cuts dimension `i` of `a` and `j` of `b`, which must be equal, to what both have. */
void hlo_match_dimensions(hlo_copier *copier, hlo_padded *a, int64_t i, hlo_padded *b, int64_t j);

/* The size as a value, also of a static dimension. */
hlo_value hlo_size_of(hlo_copier *copier, const hlo_padded *x, int64_t d);
/* size `op` number */
hlo_value hlo_size_op(hlo_copier *copier, hlo_value size, hlo_opcode op, int64_t number);
/* An integer of any type, as a size from 0 to `limit`. */
hlo_value hlo_as_size(hlo_copier *copier, hlo_value integer, hlo_value limit);
hlo_value hlo_spread(hlo_copier *copier, hlo_value scalar, hlo_shape shape);

/* A pred for each element of the buffer: whether its index along `d` is below the size. */
hlo_value hlo_is_inside(hlo_copier *copier, const hlo_padded *x, int64_t d);
/* Fills what lies past the size along `d`, or along every dimension. A `fill` of 0 stands for zeros. */
void hlo_mask(hlo_copier *copier, hlo_padded *x, int64_t d, hlo_value fill);
void hlo_mask_all(hlo_copier *copier, hlo_padded *x, hlo_value fill);

/* Adds `op` on these buffers, with the results that they imply. Unless NULL, `region` replaces its only one. */
hlo_value hlo_apply_to_buffers(hlo_copier *copier, const hlo_node *op, const hlo_value *buffers, size_t count,
                               const hlo_function *region);

/* The rewrites. Each is for an op with a dynamic operand or result, and gives true. */
typedef bool hlo_padding_rule(hlo_copier *copier, const hlo_node *op);

/* movement.c */
hlo_padding_rule hlo_pad_broadcast, hlo_pad_transpose, hlo_pad_reshape, hlo_pad_reverse, hlo_pad_slice,
    hlo_pad_dynamic_slice, hlo_pad_update, hlo_pad_pad, hlo_pad_concatenate;

/* The elements of `x` in row-major order at the start of a buffer of the same shape. */
hlo_value hlo_pack(hlo_copier *copier, const hlo_padded *x);

/* indexing.c */
hlo_padding_rule hlo_pad_gather, hlo_pad_scatter;

/* folds.c */
hlo_padding_rule hlo_pad_elementwise, hlo_pad_reduce, hlo_pad_reduce_window, hlo_pad_select_and_scatter, hlo_pad_dot,
    hlo_pad_convolution, hlo_pad_sort, hlo_pad_top_k;

#endif
