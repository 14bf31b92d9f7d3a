/* What the folds share. `combine` and `width` are constants wherever these are inlined, so one body serves all. */
#ifndef HLO_TILE_MICRO_COMBINE_H
#define HLO_TILE_MICRO_COMBINE_H

#include "tile/micro/floats.h"

/* Enough chains to hide the latency of one combination. */
enum { CHAINS = 4 };

typedef v_bits combiner(v_bits first, v_bits second);

/* combine_ADD_F32 and so on, for each step that folds. */
#define COMBINER_FOLDS(id, type, formula)                          \
    static inline v_bits combine_##id(v_bits first, v_bits second) \
    {                                                              \
        v_##type a = (v_##type)first, b = (v_##type)second;        \
        return (v_bits)(formula);                                  \
    }
#define COMBINER_COMMUTES(id, type, formula)
#define COMBINER_COSTLY(id, type, formula)
#define COMBINER_PLAIN(id, type, formula)
#define HLO_STEP(number, id, serves, traits, type, a, b, c, formula) COMBINER_##traits(id, type, formula)
#include "op/steps.def"
#undef HLO_STEP

/* Afterwards every lane holds the fold of all. */
INLINE v_bits combine_lanes(combiner *combine, size_t width, v_bits v)
{
    if (LANES > 8)
        v = combine(v, SWAP_LANES(v, 8));
    if (LANES > 4)
        v = combine(v, SWAP_LANES(v, 4));
    v = combine(v, SWAP_LANES(v, 2));
    return width == 8 ? v : combine(v, SWAP_LANES(v, 1));
}

/* The last vector of a run overlaps the one before it, so only its last `bytes` count. */
INLINE v_bits combine_last(combiner *combine, v_bits total, v_bits last, size_t bytes)
{
    return choose(LANE_INDICES >= (int32_t)(LANES - bytes / 4), combine(total, last), total);
}

/* Takes in the bytes of a run from `done` on, and then folds the lanes. */
INLINE v_bits finish_run(combiner *combine, size_t width, v_bits total, const char *at, size_t done, size_t bytes)
{
    for (; done + VECTOR_BYTES <= bytes; done += VECTOR_BYTES)
        total = combine(total, load(at + done));
    if (done < bytes)
        total = combine_last(combine, total, load(at + bytes - VECTOR_BYTES), bytes - done);
    return combine_lanes(combine, width, total);
}

/* Rows that lie far away are read CHAINS at a time, since memory serves several streams faster than one. They are taken
 * far apart, so that each stream reads on through many. Those that are left over go as every stream at once. */
typedef struct {
    size_t first, apart;
} row_group;

INLINE size_t group_count(size_t rows)
{
    return rows / CHAINS + rows % CHAINS;
}

INLINE row_group group_at(size_t rows, size_t turn)
{
    size_t share = rows / CHAINS;

    return turn < share ? (row_group){turn, share} : (row_group){turn + (CHAINS - 1) * share, 0};
}

#endif
