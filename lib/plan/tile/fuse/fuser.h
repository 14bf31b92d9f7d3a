/* The last pass of the tile path, which joins ops into nests.
 *
 * A value is either stored, or is *inline*: computed anew inside each nest that reads it. A group is the values that
 * one op stores: its root, and any that are computed on the way to the root and are needed later too. The pass works in
 * five stages:
 *
 *   groups.c  goes backward through the module, and chooses which values to store, and in which group;
 *   nests.c   asks for a draft of each group's nest, and after an obstacle splits an axis or stores a value first;
 *   trace.c   makes that draft, by following the group's values back to stored ones;
 *   layout.c  has tiles.c choose the draft's tiles, and gives its steps registers;
 *   block.c   collects nests into a *block of nests*, which becomes one op. Small groups share one, since starting an
 *             op costs as much as they do. This has nothing to do with the blocks of a product's sums.
 *
 * The first stage only estimates. Where tracing finds that a value cannot be inline after all, that value is
 * stored first, so every choice of groups gives the right results.
 *
 * A position is the number of an instruction in the module that is being copied. A group has that of its root. */
#ifndef HLO_PLAN_TILE_FUSE_FUSER_H
#define HLO_PLAN_TILE_FUSE_FUSER_H

#include "plan/tile/fuse/recipes.h"
#include "plan/tile/tile.h"

typedef enum {
    HLO_KEPT_AS_IS, /* a parameter, or the result of an op that no nest can take */
    HLO_IS_CONSTANT,
    HLO_IS_ALIAS, /* a view that is one run of its operand, and so needs no op even to be stored */
    HLO_IS_VIEW,
    HLO_IS_IOTA,
    HLO_IS_ELEMENTWISE,
    HLO_IS_CONCATENATE,
    HLO_IS_TAKE, /* with indices */
    /* The rest are always stored, or are the sums that an epilogue reads. */
    HLO_IS_FOLD,
    HLO_IS_PUT,
    HLO_IS_PRODUCT
} hlo_value_kind;

typedef struct {
    hlo_value_kind kind;
    hlo_value root;        /* of the group that stores it, or 0. An alias has itself if it is needed in memory. */
    hlo_value next_stored; /* the list of a group's other values starts at its root */
    hlo_value product;     /* of a root: the product whose epilogue the group is, or 0 */
    uint32_t last_need;    /* the last position at which it is read */
    bool is_stored;        /* by now, and so is read from memory */
    uint32_t slot;         /* from 1, if the open block uses it */
    hlo_piece piece;       /* of a concatenate: the one that was traced last */
} hlo_fused_value;

/* A place in memory that the open block uses. It starts as an operand, or is written, or both. */
typedef struct {
    hlo_value first; /* the value that it starts with, or 0 */
    hlo_value value; /* the one that it holds now */
    bool is_written;
    int64_t source, offset; /* in the op, once that is built */
} hlo_slot;

/* A value that tracing has had stored, and the function in which that was. */
typedef struct {
    hlo_value value;
    hlo_function function;
} hlo_stored_early;

typedef HLO_VECTOR(int64_t) hlo_items;

/* The nests of one group. Their views' sources are as in a draft. */
typedef struct {
    hlo_items items;
    int64_t count, work; /* of nests, and of steps times elements */
    bool is_ordered;
} hlo_nests;

static inline hlo_list hlo_plan_of(const hlo_nests *nests)
{
    return (hlo_list){nests->items.at, (int)nests->items.count};
}

/* The op that is being collected. Its views' sources are HLO_SOURCE_RESULTS plus the number of a slot. */
typedef struct {
    hlo_nests nests;
    HLO_VECTOR(hlo_slot) slots;
    uint32_t label;
    bool stays_open; /* it is the body of a loop */
} hlo_block_of_nests;

typedef struct {
    hlo_tiling tiling;
    hlo_copier *copier;
    const hlo_module *module;
    hlo_fused_value *values;
    bool *is_one_op;       /* by instruction: a loop whose turns are those of a single tile_loop */
    hlo_nest_draft *draft; /* room for one at a time */
    struct hlo_traced *traced;
    hlo_block_of_nests block;
    hlo_function *functions; /* by instruction */
    uint32_t *last_instrs;   /* by function: its last live instruction */
    uint32_t *owners;        /* by function: the last live instruction that has it as a region */
    hlo_function function;   /* that is being copied */
    uint32_t now;            /* the position up to which all is planned */
    HLO_VECTOR(hlo_stored_early) stored_here;
} hlo_fuser;

static inline hlo_shape hlo_fused_shape(const hlo_fuser *fuser, hlo_value value)
{
    return hlo_value_shape(hlo_module_graph(fuser->module), value);
}

static inline uint32_t hlo_position_of(const hlo_fuser *fuser, hlo_value value)
{
    return hlo_module_graph(fuser->module)->values[value].maker;
}

static inline const hlo_config *hlo_fuser_config(const hlo_fuser *fuser)
{
    return hlo_builder_config(fuser->copier->to);
}

/* Up to this many elements, a nest shares its op with its neighbours. */
static inline int64_t hlo_small_nest(const hlo_fuser *fuser)
{
    return hlo_is_for_microcontroller(fuser->copier) ? 64 : HLO_SMALL_NEST;
}

/* Rows of at most so many elements are written a column at a time, each as a strip of its own. */
enum { HLO_NARROW_ROW = 16 };

/* kinds.c */

/* Sets each value's kind. Gives in `steps` how many an op takes, and whether any is costly. */
typedef struct {
    int steps;
    bool is_costly;
} hlo_effort;

hlo_value_kind hlo_kind_of(hlo_fuser *fuser, const hlo_node *op, hlo_effort *effort);
/* Whether two of a put's windows may be in the same place, so that their order matters. */
bool hlo_may_write_twice(const hlo_node *put);
/* Whether a take or a put has an index for each element, which is a strip. Otherwise its indices are in memory. */
bool hlo_goes_by_elements(const hlo_module *module, const hlo_node *op);
/* The tensor whose elements a group's nests go through: a fold's input, a put's updates, or else the root itself. */
hlo_value hlo_domain_of(const hlo_fuser *fuser, hlo_value root);

/* groups.c */
void hlo_choose_groups(hlo_fuser *fuser);

/* turns.c */
bool hlo_can_be_one_op(const hlo_fuser *fuser, const hlo_node *loop);
/* Whether a part of such a loop's state does nothing but count. */
bool hlo_is_idle(const hlo_fuser *fuser, const hlo_node *loop, int index);
void hlo_fuse_turns(hlo_fuser *fuser, const hlo_node *loop);

/* join.c */
bool hlo_can_join(const hlo_fuser *fuser, const hlo_node *op);
void hlo_join(hlo_fuser *fuser, const hlo_node *op);

/* trace.c */

/* A value to store, and the access to its group's domain. */
typedef struct {
    hlo_value value;
    hlo_access access;
} hlo_goal;

enum { HLO_MOST_GOALS = 32, HLO_MOST_TRACED = 512 };

typedef struct hlo_traced {
    hlo_value value;
    hlo_access access;
    hlo_elements elements;
} hlo_traced;

/* What stood in the way of a draft: the value `at`, to which the nest did not fit; or too many steps or views. */
typedef struct {
    hlo_fit fit;
    hlo_value at;
    bool is_too_large;
} hlo_obstacle;

/* Fills the fuser's draft. `product`, unless it is 0, is read from the block of sums, by the first goal's access. */
hlo_obstacle hlo_trace(hlo_fuser *fuser, const hlo_axes *axes, const hlo_goal *goals, int count, hlo_value product);

/* layout.c: appends the fuser's draft. The sizes of an epilogue's block keep its axes as they are; else that is NULL.
 */
void hlo_lay_out(hlo_fuser *fuser, const int64_t *block_sizes, hlo_nests *nests);

/* nests.c: stores a group, or else one value alone. */
void hlo_store_group(hlo_fuser *fuser, hlo_value root);
void hlo_store_value_first(hlo_fuser *fuser, hlo_value value);
/* A nest that copies one stored value to another of the same size. */
void hlo_add_copy_nest(hlo_fuser *fuser, hlo_value from, hlo_value to, hlo_nests *nests);

/* epilogue.c: gives false if the product had to be stored by itself. */
bool hlo_store_as_epilogue(hlo_fuser *fuser, hlo_value root, const hlo_goal *goals, int count);
void hlo_store_product(hlo_fuser *fuser, hlo_value product);

/* requantize.c: the table of the REQUANTIZE micro-kernel, if that does what the fuser's draft does; or else 0. */
hlo_value hlo_requantization_in_draft(hlo_fuser *fuser);

/* in_place.c: for two sources of the nests' views. `is_cut` says that they run in parts, as slices or blocks. */
bool hlo_may_take_place_of(const hlo_nests *nests, int64_t result, int64_t operand, bool is_cut);

/* block.c */

/* Gives a value a slot of the open block: a new one, or that of `in_place_of` unless that is 0. */
void hlo_give_slot(hlo_fuser *fuser, hlo_value value, hlo_value in_place_of);
/* The slot that holds a stored value, which it adds if need be; NULL after an error. */
hlo_slot *hlo_slot_of(hlo_fuser *fuser, hlo_value value);
/* What the nests write must have slots. */
void hlo_add_to_block(hlo_fuser *fuser, const hlo_nests *nests);

/* The op that a block becomes. */
typedef struct {
    hlo_opcode op;
    int64_t threads, work_bytes;
    hlo_attr attrs[3]; /* its own */
    size_t attr_count;
    int fixed_operands; /* the first slots are operands that the op reads by itself */
    bool is_cut;        /* its nests run in parts */
} hlo_block_op;

void hlo_close_block_as(hlo_fuser *fuser, const hlo_block_op *how);
/* As a tile_loop, unless it is empty. The second makes one whose attributes `turns` and `flag` are these. */
void hlo_close_block(hlo_fuser *fuser);
void hlo_close_block_of_turns(hlo_fuser *fuser, int64_t turns, int flag);

/* fuse.c */
void hlo_fuse_instr(hlo_fuser *fuser, const hlo_node *op);

#endif
