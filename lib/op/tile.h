/* The plans of the tile path. Prepare writes them as lists of integers, the shape rules check that they stay inside
 * their tensors, and the kernels read them in place. None names an instruction set. docs/tile-program.md follows two
 * of them from the module to the micro-kernels.
 *
 * A nest is some loops, one inside the other; each is an axis. It goes through their indices a tile at a time: a tile
 * is some rows of the last axis but one, by some columns of the last. A view says where in a tensor the element for
 * each index lies. For each tile the nest runs its steps. A step takes and gives strips: a strip holds a tile's
 * elements, row after row, either in a register of the op's scratch or, if they lie so already, where they are. */
#ifndef HLO_OP_TILE_H
#define HLO_OP_TILE_H

#include "op/graph.h"

#define HLO_TILE_AXES 10
#define HLO_TILE_VIEWS 64
#define HLO_TILE_STEPS 256

/* No vector is longer, and none holds more elements of 32 bits. Registers are multiples of the first, and start at one.
 */
#define HLO_TILE_BYTES 64
#define HLO_TILE_LANES 16

/* A row that repeats one element is written as vectors if it has at least this many. */
#define HLO_FEWEST_FILLED 6

#define HLO_ITEMS_OF(type) ((int64_t)(sizeof(type) / sizeof(int64_t)))

/* ---- Steps ---- */

typedef enum {
    HLO_NO_STEP,
#define HLO_STEP(number, id, ...) HLO_STEP_##id = (number),
#include "op/steps.def"
#undef HLO_STEP
    HLO_STEP_LIMIT = 384, /* the steps that compute lie below this */

    /* The steps that move elements. Each comment gives the operands, which are steps unless it says otherwise. */
    HLO_STEP_CONSTANT =
        512,            /* (the number of one of the nest's constants) gives it, for steps that repeat an operand */
    HLO_STEP_REPEAT,    /* () the same for the one element that its view has in this tile */
    HLO_STEP_SPREAD,    /* (a repeated element) gives a whole strip of it */
    HLO_STEP_LOAD,      /* () gives its view's tile */
    HLO_STEP_GATHER,    /* (s32 indices) gives its view's element at each, or the nearest */
    HLO_STEP_STORE,     /* (a strip) writes it to its view's tile */
    HLO_STEP_ZIP,       /* (2 to 4 strips of 32 bits) writes them side by side, from its view's elements on */
    HLO_STEP_COPY,      /* (a view) writes that one's tile to its own view's */
    HLO_STEP_SCATTER,   /* (s32 indices, a strip, the code that combines or 0) skips indices that are out of range */
    HLO_STEP_MERGE,     /* (a strip, the code that combines or 0) the same for whole rows, by its view's index */
    HLO_STEP_FOLD,      /* (a strip, the code that combines, the init value's view) writes totals to its view */
    HLO_STEP_FOLD_VIEW, /* the same, with a view whose rows are dense in the strip's place */
    HLO_STEP_END
} hlo_step_code;

typedef enum {
    HLO_NO_MICRO,
#define HLO_MICRO(number, id, ...) HLO_MICRO_##id = (number),
#include "op/micro.def"
#undef HLO_MICRO
    HLO_MICRO_LIMIT = 64
} hlo_micro_code;

/* The bytes in an element of each type that op/steps.def names. */
enum {
    HLO_WIDTH_none = 0,
    HLO_WIDTH_u8 = 1,
    HLO_WIDTH_u16 = 2,
    HLO_WIDTH_f32 = 4,
    HLO_WIDTH_s32 = 4,
    HLO_WIDTH_u32 = 4
};
enum {
    HLO_WIDTH_hf32 = 4,
    HLO_WIDTH_hs32 = 4,
    HLO_WIDTH_hu32 = 4,
    HLO_WIDTH_f64 = 8,
    HLO_WIDTH_s64 = 8,
    HLO_WIDTH_u64 = 8
};
enum { HLO_WIDTH_hf64 = 8, HLO_WIDTH_c64 = 8, HLO_WIDTH_c128 = 16 };

/* The bytes in an element of each step's result and three operands; 0 for an operand that it does not take. */
extern const uint8_t hlo_step_widths[HLO_STEP_LIMIT][4];

/* The micro-kernel that folds with each step, or HLO_NO_MICRO. */
extern const uint8_t hlo_fold_kernels[HLO_STEP_LIMIT];

/* The step that widens a type to 32-bit lanes, or HLO_NO_STEP. */
hlo_step_code hlo_widening_step(hlo_dtype dtype);

/* "" for a number that is not in use. */
const char *hlo_step_name(unsigned code);
const char *hlo_micro_name(unsigned code);

#define HLO_NO_VIEW 0xffff

/* In a step's `detail`: the operand is one repeated element, not a strip. */
enum { HLO_REPEATS_B = 1, HLO_REPEATS_C = 2 };
/* In that of a LOAD or a STORE: the processor is told to fetch what lies after the tile. */
enum { HLO_FETCHES_AHEAD = 1 };

typedef struct {
    uint16_t code;
    uint16_t slot;   /* where its register starts, in units of HLO_TILE_BYTES */
    uint16_t view;   /* a step that computes may have one too: it then writes there when it can, to save the store */
    uint16_t detail; /* the flags above; how many strips a ZIP has; the width of a CONSTANT or a SPREAD */
    uint16_t operands[4];
} hlo_tile_step;

/* A plan holds a step as two integers of four fields each. */
enum { HLO_STEP_ITEMS = 2 };

static inline uint16_t hlo_step_field(int64_t item, int index)
{
    return (uint16_t)((uint64_t)item >> 16 * index);
}

static inline hlo_tile_step hlo_unpack_step(const int64_t *items)
{
    int64_t head = items[0], tail = items[1];

    return (hlo_tile_step){
        hlo_step_field(head, 0),
        hlo_step_field(head, 1),
        hlo_step_field(head, 2),
        hlo_step_field(head, 3),
        {hlo_step_field(tail, 0), hlo_step_field(tail, 1), hlo_step_field(tail, 2), hlo_step_field(tail, 3)}};
}

static inline bool hlo_step_computes(const hlo_tile_step *step)
{
    return step->code < HLO_STEP_LIMIT;
}

/* How many of its first operands are steps. */
int hlo_step_input_count(const hlo_tile_step *step);

/* ---- Views ---- */

/* What a view looks at. The op's results follow these, and then its operands. */
enum {
    HLO_SOURCE_IOTA,  /* nothing: each element is its own offset, as in an iota */
    HLO_SOURCE_SPARE, /* scratch, for what one nest makes and only later ones use */
    HLO_SOURCE_SUMS,  /* the block that a product has just finished; the offset starts anew in each */
    HLO_SOURCE_RESULTS
};

/* The element for some indices lies at offset + the sum of index * stride, in bytes. A view with an `index` lies
 * further on by index_stride times a number that is known only in the run. That number is the element of another view,
 * the same all along a row, and is clamped to 0 .. last_index. A GATHER or a SCATTER takes the numbers from a strip. */
typedef struct {
    int64_t source, offset;
    int64_t width; /* of an element */
    int64_t index; /* a view of s32 or s64, or HLO_NO_VIEW */
    int64_t last_index, index_stride;
    int64_t strides[]; /* one for each axis */
} hlo_tile_view;

/* ---- Nests ---- */

typedef enum {
    HLO_FOLDS_NOTHING,
    HLO_FOLDS_ROWS,   /* each row of a tile becomes one element */
    HLO_FOLDS_COLUMNS /* each column does */
} hlo_fold_direction;

typedef struct {
    int64_t axis_count;
    int64_t folds;      /* an hlo_fold_direction */
    int64_t kept_count; /* of the axes before the tile's, the first so many are kept and the rest folded */
    int64_t split;      /* the kept axis along which the op's slices divide it */
    int64_t tile_rows, tile_columns;
    int64_t view_count, constant_count, step_count;
    int64_t setup_count;    /* the first steps give the same for every tile, and run once */
    int64_t guard;          /* a view whose index skips the tile where it would be clamped, or HLO_NO_VIEW */
    int64_t register_bytes; /* of all the registers together */
    int64_t level_count;    /* of each fold's registers: for one tile's totals, and for those of ever more tiles */
    int64_t sizes[];        /* one for each axis; then come the views, the constants and the steps */
} hlo_tile_nest;

/* A fold combines 2 to this power of totals at one level before it passes theirs on to the next, so a sum's error grows
 * with the logarithm of its length. */
#define HLO_FOLD_FAN_BITS 2
#define HLO_FOLD_LEVELS 14

/* A constant is one element, repeated to fill the longest vector. */
enum { HLO_CONSTANT_ITEMS = HLO_TILE_BYTES / sizeof(int64_t) };

static inline ptrdiff_t hlo_view_items(const hlo_tile_nest *nest)
{
    return (ptrdiff_t)HLO_ITEMS_OF(hlo_tile_view) + (ptrdiff_t)nest->axis_count;
}

static inline const hlo_tile_view *hlo_nest_view(const hlo_tile_nest *nest, ptrdiff_t index)
{
    return (const hlo_tile_view *)(nest->sizes + (ptrdiff_t)nest->axis_count + index * hlo_view_items(nest));
}

static inline const int64_t *hlo_nest_constants(const hlo_tile_nest *nest)
{
    return (const int64_t *)hlo_nest_view(nest, (ptrdiff_t)nest->view_count);
}

static inline const int64_t *hlo_nest_steps(const hlo_tile_nest *nest)
{
    return hlo_nest_constants(nest) + (ptrdiff_t)nest->constant_count * HLO_CONSTANT_ITEMS;
}

static inline hlo_tile_step hlo_nest_step(const hlo_tile_nest *nest, ptrdiff_t index)
{
    return hlo_unpack_step(hlo_nest_steps(nest) + index * HLO_STEP_ITEMS);
}

/* An op's nests lie one after another. */
static inline const hlo_tile_nest *hlo_next_nest(const hlo_tile_nest *nest)
{
    return (const hlo_tile_nest *)(hlo_nest_steps(nest) + (ptrdiff_t)nest->step_count * HLO_STEP_ITEMS);
}

#define HLO_EACH_NEST(nest, plan)                                      \
    for (const hlo_tile_nest *nest = (const hlo_tile_nest *)(plan).at; \
         (plan).count > 0 && (const int64_t *)(nest) < (plan).at + (plan).count; (nest) = hlo_next_nest(nest))

static inline bool hlo_has_one_tile(const hlo_tile_nest *nest)
{
    return nest->axis_count == 2 && nest->sizes[0] <= nest->tile_rows && nest->sizes[1] <= nest->tile_columns;
}

/* A fold's register for one level has room for a total of 8 bytes for each row or column that it keeps. */
static inline ptrdiff_t hlo_level_bytes(const hlo_tile_nest *nest)
{
    ptrdiff_t kept = (ptrdiff_t)(nest->folds == HLO_FOLDS_ROWS ? nest->tile_rows : nest->tile_columns);

    return (kept + HLO_TILE_LANES - 1) / HLO_TILE_LANES * HLO_TILE_LANES * (ptrdiff_t)sizeof(double);
}

/* ---- Scratch ---- */

/* A pointer or an offset takes this much, on every target, so that arenas are one size. */
enum { HLO_POINTER_BYTES = 8 };

/* A running nest has its registers, and then a pointer for each step and an offset for each view. */
static inline int64_t hlo_nest_scratch(const hlo_tile_nest *nest)
{
    return nest->register_bytes + (nest->step_count + nest->view_count) * HLO_POINTER_BYTES;
}

/* A loop of several turns works out once where each step's strips lie, and keeps that in bytes of its own. */
enum { HLO_BOUND_STEP_BYTES = 128 };

int64_t hlo_turns_work(hlo_list nests);

/* The start and the end of each source. */
static inline ptrdiff_t hlo_source_table_bytes(const hlo_node *op)
{
    return (ptrdiff_t)(HLO_SOURCE_RESULTS + hlo_result_count(op) + hlo_operand_count(op)) * 2 * HLO_POINTER_BYTES;
}

/* What an op with nests needs: its spare bytes, and then the same for each thread. That is the bytes of its own work,
 * a running nest's, and last the table of sources. The whole starts at a multiple of HLO_TILE_BYTES, which the arena
 * need not. */
static inline int64_t hlo_tile_scratch(const hlo_node *op)
{
    return HLO_TILE_BYTES - HLO_POINTER_BYTES + hlo_attr_int(op, TILE_SPARE) +
           hlo_attr_int(op, TILE_THREADS) * hlo_attr_int(op, TILE_THREAD_BYTES);
}

/* ---- Results in the place of operands ---- */

static inline bool hlo_has_nests(hlo_opcode op)
{
    return op == HLO_OP_TILE_LOOP || op == HLO_OP_TILE_PRODUCT || op == HLO_OP_TILE_LAYER;
}

/* The operand that a result of any op starts as, and in whose place it can be made; or -1. */
int hlo_updated_operand(const hlo_node *op, int result);

/* Whether a result may overwrite an operand of its size, since each element is read before its place is written. */
bool hlo_may_replace(const hlo_node *op, int result, int operand);

/* ---- What a plan needs linked ---- */

typedef struct hlo_tile_needs {
    bool steps[HLO_STEP_LIMIT], micro[HLO_MICRO_LIMIT];
} hlo_tile_needs;

#endif
