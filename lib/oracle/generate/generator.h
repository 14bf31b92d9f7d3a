/* lib/oracle/generate makes up a valid module and its arguments from a seed. A module is a few *steps* (generate.c).
 * Each draws a *recipe*, which knows how to add one op with fitting operands and attributes (recipes.def), and
 * applies it to a value that an earlier step has *offered*. The bare numbers in a recipe are chances in percent, and
 * ranges of sizes. They are a matter of taste, and no other code depends on them.
 *
 * - Every op goes through the builder, so a recipe that is wrong gives an error, and never an invalid module.
 * - A seed must give the same module under every compiler, and C leaves the order of a call's arguments, an
 *   initializer's items and an operator's operands open. So no expression holds two calls that draw or add an op,
 *   unless one is an argument of the other, or &&, || or ?: comes between them. */
#ifndef HLO_ORACLE_GENERATOR_H
#define HLO_ORACLE_GENERATOR_H

#include <hlo/generate.h>

#include "graph/emit.h"
#include "op/rule.h"
#include "oracle/test_case.h"

/* With a set of kinds, lets in floats of 8 bits or fewer and integers of 4 or fewer. */
enum { HLO_GEN_NARROW = 32, HLO_GEN_REAL = HLO_KIND_INTEGER | HLO_KIND_FLOAT, HLO_GEN_MAX_RANK = 7 };

/* A tensor in the module. After an error its shape is still fit for a recipe to work with. */
typedef struct {
    hlo_value value;
    hlo_shape shape;
} hlo_item;

typedef struct hlo_generator hlo_generator;

/* Adds `op`, on `x` and whatever else it needs, and offers the results. */
typedef void hlo_recipe_fn(hlo_generator *g, hlo_opcode op, hlo_item x);

typedef struct {
    hlo_opcode op;
    int weight;
    int kinds, min_rank; /* of `x` */
    hlo_recipe_fn *add;
} hlo_recipe;

typedef enum { HLO_GEN_ORDINARY, HLO_GEN_WHOLE, HLO_GEN_EXTREME } hlo_gen_numbers;

typedef struct {
    hlo_value value;
    bool is_used;
} hlo_offer;

enum { HLO_GEN_MAX_AXES = 3 };

typedef struct {
    hlo_dims axes;        /* their sizes; none for a module without shardings */
    int64_t device_count; /* 1 for such a module */
    hlo_dims device_ids;  /* empty if they are in order */
    bool uses_shardy;     /* or else XLA's older spelling, which has no shard_map */
} hlo_gen_mesh;

struct hlo_generator {
    hlo_builder *builder;
    hlo_test_case *made;
    uint64_t state;

    /* Each module keeps to a few ops and types, which then meet far more often than they would among all. */
    const hlo_recipe *favourites[6];
    hlo_dtype dtypes[3];
    hlo_gen_numbers numbers;
    int64_t budget; /* about the most elements that a tensor should have */

    HLO_VECTOR(hlo_offer) offers; /* the values that later ops may take, oldest first */
    size_t first_visible;         /* a callee sees none of its caller's */
    bool is_chained;              /* the next op takes the newest value, if it can */
    int depth;                    /* of regions */

    hlo_gen_mesh mesh;
    bool is_in_map;
};

/* generate.c */
void hlo_gen_step(hlo_generator *g);

/* choices.c */
uint64_t hlo_gen_bits(hlo_generator *g);
/* From `low` to `high`, both included; `low` if there is no such number. */
int64_t hlo_gen_between(hlo_generator *g, int64_t low, int64_t high);
bool hlo_gen_chance(hlo_generator *g, int percent);
/* One of its constant arguments. */
#define HLO_GEN_ONE_OF(g, ...) \
    ((const int[]){__VA_ARGS__}[hlo_gen_between(g, 0, (int64_t)HLO_COUNT_OF(int, __VA_ARGS__) - 1)])
void hlo_gen_shuffle(hlo_generator *g, hlo_dims *list);
hlo_dims hlo_gen_permutation(hlo_generator *g, int count);
/* `count` of the numbers below `limit`, in ascending order. */
hlo_dims hlo_gen_subset(hlo_generator *g, int count, int limit);
/* The size of a dimension: often 1 or just off a power of two, now and then 0. Above 1, it is at most `limit`. */
int64_t hlo_gen_size(hlo_generator *g, int64_t limit);
/* From 0 to `size`, and often all of it. */
int64_t hlo_gen_part(hlo_generator *g, int64_t size);
hlo_dims hlo_gen_dims(hlo_generator *g, int min_rank);
bool hlo_gen_suits(hlo_dtype dtype, int kinds);
hlo_dtype hlo_gen_any_dtype(hlo_generator *g, int kinds);
/* Mostly one of the module's own. */
hlo_dtype hlo_gen_dtype(hlo_generator *g, int kinds);

/* values.c */
hlo_item hlo_gen_item(const hlo_generator *g, hlo_value value);
/* Offers `first` and the other results of its op. */
void hlo_gen_offer(hlo_generator *g, hlo_value first);
void hlo_gen_offer_one(hlo_generator *g, hlo_value value);
/* A first operand, mostly the newest value. */
hlo_item hlo_gen_take(hlo_generator *g, int kinds, int min_rank);
/* Some value of this shape: an earlier one, or a new parameter or constant. */
hlo_value hlo_gen_operand(hlo_generator *g, hlo_shape shape);
/* A value of this shape that is made from `x`. */
hlo_value hlo_gen_fit(hlo_generator *g, hlo_value x, hlo_shape shape);
/* A new parameter or constant with elements from `low` to `high`, as far as its type reaches. */
hlo_value hlo_gen_bounded(hlo_generator *g, hlo_shape shape, double low, double high);
/* A constant that holds the list, as a vector or in the given shape. */
hlo_value hlo_gen_vector(hlo_generator *g, const hlo_dims *list);
hlo_value hlo_gen_listed(hlo_generator *g, hlo_shape shape, const int64_t *items);

static inline hlo_shape hlo_gen_shape(hlo_dtype dtype, const hlo_dims *dims)
{
    return hlo_shape_of(dtype, dims->rank, dims->at);
}

static inline hlo_shape hlo_gen_scalar(hlo_dtype dtype)
{
    return hlo_shape_of(dtype, 0, NULL);
}

static inline hlo_shape hlo_gen_retyped(hlo_shape shape, hlo_dtype dtype)
{
    shape.dtype = dtype;
    return shape;
}

static inline hlo_attr hlo_gen_list(const char *name, const hlo_dims *list)
{
    return hlo_list_attr(name, (hlo_list){list->at, list->rank});
}

/* How many times over `x` fits into the budget, at least once. */
static inline int64_t hlo_gen_room(const hlo_generator *g, hlo_shape x)
{
    int64_t count = 1;

    for (int d = 0; d < x.rank; d++)
        count *= hlo_max(x.dims[d], 1);
    return hlo_max(g->budget / count, 1);
}

/* control.c: what to go back to after a region. One that `is_closed` sees no value from outside it. */
typedef struct {
    size_t offer_count, first_visible;
} hlo_gen_scope;

hlo_gen_scope hlo_gen_enter(hlo_generator *g, const char *name, bool is_closed);
hlo_function hlo_gen_leave(hlo_generator *g, hlo_gen_scope outer, const hlo_value *results, size_t count);
/* A few steps from `x`. Gives the last value. */
hlo_value hlo_gen_chain(hlo_generator *g, hlo_value x);

/* placements.c */
void hlo_gen_choose_mesh(hlo_generator *g, int most_devices);
/* For each axis of a mesh, in the order that they are applied, the dimension that it splits, or -1. */
typedef struct {
    hlo_dims order;
    int64_t dimension_of[HLO_GEN_MAX_AXES];
} hlo_gen_split;
/* With `divides`, only where the tiles are whole. */
hlo_gen_split hlo_gen_draw_split(hlo_generator *g, hlo_shape shape, bool divides);
/* Annotates the finished entry. */
void hlo_gen_add_shardings(hlo_generator *g, hlo_function entry);
void hlo_gen_add_layouts(hlo_generator *g, hlo_function entry);

/* shard_map.c: in a sharded module, it stands in for the recipes that speak of one process. */
hlo_recipe_fn hlo_gen_shard_map;

/* folds.c: a region that is associative and commutative, and the value that changes nothing under it. */
hlo_function hlo_gen_combiner(hlo_generator *g, hlo_dtype dtype, hlo_value *identity);

/* algebra.c: the element type of a product's result, which is often wider than its operands'. */
hlo_dtype hlo_gen_accumulator(hlo_generator *g, hlo_dtype dtype);

#define HLO_RECIPE(op, weight, kinds, min_rank, add) hlo_recipe_fn hlo_gen_##add;
#include "oracle/generate/recipes.def"
#undef HLO_RECIPE

#endif
