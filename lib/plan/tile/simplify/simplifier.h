/* The tile path's first pass, which removes what need not be computed.
 *
 *   simplify.c  replaces a small op on constants by its result, and an op by an equal one that is there already;
 *   algebra.c   shortens chains of views, and computes what is only repeated before it is repeated;
 *   loops.c     unrolls short loops, and moves out of the others what is the same in every turn.
 *
 * Its rules look at the copy, whose operands are simplified already. None of them changes a bit of any result. */
#ifndef HLO_PLAN_TILE_SIMPLIFY_SIMPLIFIER_H
#define HLO_PLAN_TILE_SIMPLIFY_SIMPLIFIER_H

#include "plan/fold.h"
#include "plan/tile/tile.h"

typedef struct {
    hlo_tiling tiling;
    hlo_folder folder;
    hlo_map made;       /* from what an instruction of the copy is, to its first result */
    bool *is_invariant; /* by value: it belongs to a loop that is being copied, and is the same in every turn */
    bool *counts_up;    /* by value: it is a loop's counter, and never negative */
    bool *is_hoisted;   /* by instruction: it has been copied before its loop */
} hlo_simplifier;

/* Gives what to use for a value that has just been added to the copy. */
hlo_value hlo_settled(hlo_copier *copier, hlo_value value);

/* Each gives what stands for the op's result, or 0 if it knows nothing better than the op. */
hlo_value hlo_simplify_view(hlo_copier *copier, const hlo_node *op);
hlo_value hlo_simplify_elementwise(hlo_copier *copier, const hlo_node *op);
hlo_value hlo_simplify_concatenate(hlo_copier *copier, const hlo_node *op);

/* As a pass's rewrite. */
bool hlo_simplify_loop(hlo_copier *copier, const hlo_node *loop);

/* Copies one op, and maps its results. */
void hlo_simplify_instr(hlo_copier *copier, const hlo_node *op);

#endif
