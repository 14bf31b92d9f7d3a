/* The working memory of the tile path's ops on matrices, which their shape rules and their kernels must agree on. It is
 * divided into rooms. Each holds one matrix of doubles, whose rows are padded to whole vectors. */
#ifndef HLO_OP_MATRICES_H
#define HLO_OP_MATRICES_H

#include "op/tile.h"

enum {
    HLO_MATRIX_LANES = HLO_TILE_BYTES / sizeof(double),
    /* A product packs so many steps along k, of so many columns, at a time. */
    HLO_MATRIX_DEPTH = 192,
    HLO_MATRIX_COLUMNS = 128,
    /* So many reflectors are applied together. It is a multiple of the dot's rows, and of its columns. */
    HLO_REFLECTOR_BLOCK = 24,
    /* The rotations of so many sweeps are applied together. Each takes three doubles. */
    HLO_WAITING_SWEEPS = 16,
    HLO_ROTATION_DOUBLES = 3,
    HLO_MATRIX_LINES = 8
};

typedef enum {
    HLO_ROOM_MAIN,       /* what is factorized or solved for */
    HLO_ROOM_OTHER,      /* a solve's triangle, or the (left) vectors */
    HLO_ROOM_RIGHT,      /* the SVD's right vectors */
    HLO_ROOM_REFLECTORS, /* those that make them */
    HLO_ROOM_SQUARE,     /* the R of a long matrix, whose SVD starts with a QR factorization */
    HLO_ROOM_ROTATIONS,  /* a row for each matrix of vectors */
    HLO_ROOM_LINES,      /* vectors, each as long as the longest side */
    HLO_ROOM_BLOCK,      /* four matrices of a block of reflectors */
    HLO_ROOM_PANELS,     /* a product's packed factor */
    HLO_ROOM_COUNT
} hlo_room_name;

typedef struct {
    int64_t rows, columns;
} hlo_room_size;

void hlo_size_rooms(const hlo_node *op, hlo_room_size rooms[HLO_ROOM_COUNT]);

/* In doubles. It is an odd number of cache lines, so that the elements of a column do not evict each other. */
static inline int64_t hlo_room_stride(hlo_room_size room)
{
    return ((room.columns + HLO_MATRIX_LANES - 1) & -HLO_MATRIX_LANES) | HLO_MATRIX_LANES;
}

/* Whether the SVD of a matrix with these sides is faster by way of its QR factorization. */
static inline bool hlo_svd_starts_with_qr(int64_t shorter, int64_t longer)
{
    return shorter > HLO_REFLECTOR_BLOCK && longer >= 2 * shorter;
}

#endif
