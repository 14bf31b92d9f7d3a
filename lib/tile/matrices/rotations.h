/* What the QR iterations of eigh and the SVD share. They rotate the rows of a matrix of vectors. The rotations of many
 * sweeps wait in a list, and are then applied to one band of columns after another, which stays in the cache. */
#ifndef HLO_TILE_MATRICES_ROTATIONS_H
#define HLO_TILE_MATRICES_ROTATIONS_H

#include <float.h>

#include "linalg/linalg.h"
#include "tile/matrices/matrices.h"

/* In a normalized matrix anything smaller counts as zero. */
#define HLO_MAT_NEGLIGIBLE 0x1p-450

/* An iteration needs two or three sweeps for each value. */
enum { HLO_MAT_MOST_SWEEPS = 100 };

typedef struct {
    const hlo_mat_work *work;
    hlo_mat vectors; /* without rows if they are not wanted */
    hlo_row_rotation *waiting;
    ptrdiff_t count, capacity;
} hlo_rotated;

/* `list` is a row of HLO_ROOM_ROTATIONS. */
static inline hlo_rotated hlo_begin_rotating(const hlo_mat_work *work, hlo_mat vectors, ptrdiff_t list)
{
    hlo_mat room = work->rooms[HLO_ROOM_ROTATIONS];

    if (vectors.rows == 0)
        return (hlo_rotated){work, vectors, NULL, 0, 0};
    return (hlo_rotated){work, vectors, (hlo_row_rotation *)(void *)hlo_mat_at(room, list, 0), 0,
                         room.columns / HLO_ROTATION_DOUBLES};
}

static inline void hlo_finish_rotating(hlo_rotated *z)
{
    if (z->count > 0)
        z->work->micro[HLO_MICRO_ROTATE](&(hlo_rotate_job){z->vectors.first, z->waiting, z->vectors.down,
                                                           (size_t)z->vectors.columns, (size_t)z->count});
    z->count = 0;
}

/* The matrix [c s; -s c]. */
typedef struct {
    double c, s;
} hlo_turn;

static inline void hlo_rotate_rows(hlo_rotated *z, hlo_turn g, ptrdiff_t x, ptrdiff_t y)
{
    if (!z->waiting)
        return;
    z->waiting[z->count++] = (hlo_row_rotation){g.c, g.s, (int32_t)x, (int32_t)y};
    if (z->count == z->capacity)
        hlo_finish_rotating(z);
}

static inline void hlo_turn_pair(hlo_turn g, double *x, double *y)
{
    double new_x = g.c * *x + g.s * *y;

    *y = g.c * *y - g.s * *x;
    *x = new_x;
}

/* The rotation, with c >= 0, that takes (*x, y) to (r, 0). Sets *x to r. */
static inline hlo_turn hlo_turn_onto(double *x, double y)
{
    double first = *x, squares = first * first + y * y, unit = 1;

    if (y == 0)
        return (hlo_turn){1, 0};
    if (squares < HLO_MAT_NEGLIGIBLE * HLO_MAT_NEGLIGIBLE) {
        /* So small a sum has too few digits to give c^2 + s^2 = 1. */
        unit = 0x1p-600;
        first /= unit;
        y /= unit;
        squares = first * first + y * y;
    }

    /* The root and the division do not wait for each other. */
    double length = copysign(sqrt(squares), first), inverse = 1 / squares;
    *x = length * unit;
    return (hlo_turn){first * inverse * length, y * inverse * length};
}

/* Results that are rounded to f32 need fewer sweeps. */
static inline double hlo_mat_epsilon(const hlo_mat_work *work)
{
    return work->is_f32 ? (double)FLT_EPSILON / 64 : DBL_EPSILON;
}

/* Sorts the values, and the rows of U and V with them. Selection sort moves each row at most once. */
static inline void hlo_sort_with_rows(double *values, ptrdiff_t count, bool descending, hlo_mat u, hlo_mat v)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        ptrdiff_t best = i;
        double held = values[i], extreme = held;
        for (ptrdiff_t j = i + 1; j < count; j++) {
            if (descending ? values[j] > extreme : values[j] < extreme) {
                extreme = values[j];
                best = j;
            }
        }
        values[i] = extreme;
        values[best] = held;
        hlo_mat_swap_rows(u, i, best);
        hlo_mat_swap_rows(v, i, best);
    }
}

#endif
