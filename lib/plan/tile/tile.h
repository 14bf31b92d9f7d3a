/* Plans the tile path. docs/tile-program.md follows a dot and a fused loop through it. There are three passes:
 *
 *   simplify  removes what need not be computed, and unrolls short loops;
 *   expand    writes each structured op with the few that the tile path has: views, elementwise ops, folds, takes and
 *             puts, products, and its plain functions such as the sort;
 *   fuse      joins views, elementwise ops, folds, takes and puts into nests, which op/tile.h describes.
 *
 * An expansion may give ops that need expanding themselves, so the first two take turns. Whatever none of them can take
 * keeps its reference kernel, and so does all inside a region that works on single elements.
 *
 * No choice that changes the order of a sum may depend on the number of threads. */
#ifndef HLO_PLAN_TILE_TILE_H
#define HLO_PLAN_TILE_TILE_H

#include <hlo/program.h>

#include "graph/copy.h"
#include "graph/emit.h"
#include "plan/tile/access.h"

/* What each pass knows of the module that it copies. The copier's `user` starts with one. */
typedef struct {
    const hlo_prepare_options *options;
    uint32_t *uses;        /* by value */
    bool *is_for_elements; /* by function: a kernel runs it on single elements */
} hlo_tiling;

/* Fills in the copier's hlo_tiling. Gives false after an error. */
bool hlo_begin_tiling(hlo_copier *copier);

static inline const hlo_tiling *hlo_tiling_of(const hlo_copier *copier)
{
    return copier->user;
}

static inline bool hlo_is_for_microcontroller(const hlo_copier *copier)
{
    return hlo_tiling_of(copier)->options->target == HLO_TARGET_MICROCONTROLLER;
}

static inline hlo_function hlo_function_of(const hlo_module *module, hlo_value value)
{
    return (hlo_function)hlo_module_graph(module)->values[value].function;
}

/* Whether the tile path may take the op: it has results, none is empty, and it is no part of a reducer. */
bool hlo_may_tile(const hlo_copier *copier, const hlo_node *op);

/* How many threads are worth waking for this many simple operations on elements. */
static inline int64_t hlo_threads_for(const hlo_copier *copier, int64_t work)
{
    enum { WORK_FOR_A_THREAD = 1 << 17 };

    return hlo_clamp(1, work / WORK_FOR_A_THREAD, hlo_tiling_of(copier)->options->threads);
}

/* Up to this many elements, starting an op on a host costs as much as its nest does. */
enum { HLO_SMALL_NEST = 2048 };

/* Whether an op of the original module only moves elements or computes each by itself. */
bool hlo_is_fusable(const hlo_node *op);

/* The value under any reshapes. */
hlo_value hlo_unreshaped(const hlo_module *module, hlo_value value);

/* The value of one element that `value` is a view of, or 0. */
hlo_value hlo_repeated_value(const hlo_module *module, hlo_value value);

/* The one constant element that all of `value`'s are, or NULL. */
const void *hlo_repeated_element(const hlo_module *module, hlo_value value);

/* The same as a number, for real and integer types; else a NaN. */
double hlo_repeated_number(const hlo_module *module, hlo_value value);

/* Whether each element of `value` is its own index along one dimension, and an s32 can hold that. */
bool hlo_counts_along(const hlo_module *module, hlo_value value, int dimension);

/* The commutative op with which a fold or a put combines, or HLO_OP_NONE. */
hlo_opcode hlo_combiner_of(const hlo_module *module, const hlo_node *op);

/* A while loop that counts from one constant to another. */
typedef struct {
    int64_t turns;       /* -1 for any other loop */
    int counter;         /* the part of the state that counts */
    int64_t first, last; /* its values before and after the loop */
} hlo_count;

hlo_count hlo_count_of_loop(const hlo_module *module, const hlo_node *loop);

/* The position of `value` among the parameters of one of a loop's regions, or -1. */
int hlo_state_index(const hlo_node *loop, int region, hlo_value value);

/* The part of a loop's state that its condition gives as it is, or -1. */
int hlo_flag_of_loop(const hlo_node *loop);

static inline hlo_value hlo_region_parameter(const hlo_node *op, int region, int index)
{
    return hlo_span_id(op->graph, hlo_region(op, region)->parameters, (size_t)index);
}

static inline hlo_value hlo_region_result(const hlo_node *op, int region, int index)
{
    return hlo_span_id(op->graph, hlo_region(op, region)->results, (size_t)index);
}

#endif
