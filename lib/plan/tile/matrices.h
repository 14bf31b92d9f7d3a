/* Gives the ops on real matrices their tile twins. */
#ifndef HLO_PLAN_TILE_MATRICES_H
#define HLO_PLAN_TILE_MATRICES_H

#include "graph/copy.h"

/* A rewrite, as in hlo_pass. A twin computes no eigenvectors or singular vectors that nothing uses. */
bool hlo_tile_matrices(hlo_copier *copier, const hlo_node *op);

#endif
