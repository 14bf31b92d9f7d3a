/* The region of a reduce or a reduce_window, applied to whole tensors. */
#ifndef HLO_PLAN_TILE_EXPAND_REDUCER_H
#define HLO_PLAN_TILE_EXPAND_REDUCER_H

#include "plan/tile/expand/expand.h"

enum { HLO_MOST_FOLDED_TOGETHER = 8 };

/* A tensor for each of the op's inputs. All have the same dimensions. */
typedef struct {
    int count;
    hlo_value at[HLO_MOST_FOLDED_TOGETHER];
} hlo_terms;

typedef struct {
    hlo_copier *copier;
    const hlo_node *op;
    hlo_opcode combiner;     /* if a micro-kernel folds as the region does; else HLO_OP_NONE */
    hlo_terms inputs, inits; /* for a micro-kernel, in the type of its lanes */
} hlo_reducer;

/* Gives false if the region is more than elementwise ops. */
bool hlo_find_reducer(hlo_reducer *reducer, hlo_copier *copier, const hlo_node *op);

/* Maps the op's results to these, in their own types and dimensions. Gives true. */
bool hlo_map_to_terms(const hlo_reducer *reducer, hlo_terms results);

/* As an expansion: writes a sum of complex numbers as the same op on each part. */
hlo_expansion hlo_expand_sum_by_parts;

/* As hlo_emit_every. */
hlo_terms hlo_every_term(const hlo_reducer *reducer, hlo_terms x, int dimension, int64_t start, int64_t count,
                         int64_t stride);

/* The init values, repeated to the dimensions of `like`. */
hlo_terms hlo_inits_like(const hlo_reducer *reducer, hlo_terms like);

/* `earlier` may have a count of 0, for nothing so far. */
hlo_terms hlo_combine_terms(const hlo_reducer *reducer, hlo_terms earlier, hlo_terms later);

/* Folds one dimension down to a size of 1, after `earlier`. Neighbours are combined in their order, so the region need
 * not commute. A short dimension is folded from left to right, just as the reference does it. */
hlo_terms hlo_fold_terms(const hlo_reducer *reducer, hlo_terms earlier, hlo_terms x, int dimension);

#endif
