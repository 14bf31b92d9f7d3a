/* A *layout* says how an array lies in memory. Values are logical, so layouts matter only where something looks at
 * that memory: a bitcast, or a library that a custom call hands a buffer to.
 *
 * A layout is a list of integers. It starts with the *order*: the dimensions from the one that varies fastest to the
 * slowest, or nothing for row-major. *Marks* follow, each negative and with its numbers after it. So XLA's
 * {1,0:T(8,128)(2,1)E(4)} is 1, 0, TILE, 8, 128, TILE, 2, 1, BITS, 4.
 *
 * Any layout is a short *route* of ordinary ops from the array to its memory. Lowering builds those ops, the StableHLO
 * printer writes them, and a trace follows them backwards, so all three agree. */
#ifndef HLO_OP_LAYOUTS_H
#define HLO_OP_LAYOUTS_H

#include "op/rule.h"

enum {
    HLO_LAYOUT_MERGE = -1, /* XLA's star among a tile's sizes: the dimension is merged into the next */
    HLO_LAYOUT_TILE = -2,  /* the sizes of a tile; the last dimensions are padded to whole tiles */
    HLO_LAYOUT_TAIL = -3,  /* the number of elements is padded to a multiple of this */
    HLO_LAYOUT_BITS = -4,  /* what each element takes up */
    HLO_LAYOUT_OPAQUE = -5 /* the memory is arranged in a way that libhlo does not know */
};

hlo_list hlo_layout_order(hlo_list layout);
/* Whether they say the same, though one may leave out a row-major order. */
bool hlo_same_layout(hlo_list a, hlo_list b, int rank);
/* Whether it is row-major and has no marks. */
bool hlo_is_plain_layout(hlo_list layout);
/* For a batch of matrices that each lie column by column. `room` holds `rank` items. */
hlo_list hlo_column_major_layout(int rank, int64_t *room);
/* As HLO text has it, with its braces. */
hlo_text hlo_layout_text(hlo_list layout, int rank);

/* In a list of layouts, each has its length before it. Past the last, both give an empty layout. */
hlo_list hlo_next_layout(hlo_list *layouts);
hlo_list hlo_layout_at(hlo_list layouts, size_t index);

/* One op, and the shape that it gives. A pad adds unspecified elements at the end of dimensions, and a slice takes
 * them off. The others are a transpose, a reshape, a convert and a bitcast_convert. */
typedef struct {
    hlo_opcode op;
    hlo_dtype dtype;
    hlo_dims dims;
    uint8_t permutation[HLO_MAX_RANK];
} hlo_move;

enum { HLO_MAX_MOVES = 48 };

/* The first move is no op, and only holds the shape that the route starts from. */
typedef struct {
    hlo_move at[HLO_MAX_MOVES];
    int count;
    const char *fault; /* why there is no such route, or NULL */
} hlo_route;

static inline hlo_shape hlo_move_shape(const hlo_move *move)
{
    return hlo_shape_of(move->dtype, move->dims.rank, move->dims.at);
}

/* From an array to the one that has the same memory. Both shapes are static. */
void hlo_plan_bitcast(hlo_route *route, hlo_shape from, hlo_list from_layout, hlo_shape to, hlo_list to_layout);
void hlo_route_of_bitcast(hlo_route *route, const hlo_node *op, hlo_shape result);

/* The row-major position at the route's start where an element of its end begins, or -1 if that lies in padding. */
int64_t hlo_route_source(const hlo_route *route, int64_t element);

#endif
