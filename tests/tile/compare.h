/* Builds a random module, and holds the tile path to the reference's results on it. */
#ifndef HLO_TESTS_TILE_COMPARE_H
#define HLO_TESTS_TILE_COMPARE_H

#include "graph/emit.h"
#include "tile/isa.h"

extern const hlo_isa wide_isa;

typedef struct {
    hlo_builder *builder;
    uint64_t state;
    int seed;
    bool with_specials; /* floats include NaN, infinities and both zeros */
} trial;

trial begin_trial(int seed);

/* From `low` to `high`, both included. */
int64_t pick(trial *t, int64_t low, int64_t high);
#define PICK_ONE(t, ...) ((const int64_t[]){__VA_ARGS__}[pick(t, 0, HLO_COUNT_OF(int64_t, __VA_ARGS__) - 1)])

/* Sizes at and beside the edges of vectors, tiles and blocks, 0 and 1 among them, whose product is at most `budget`. */
void pick_sizes(trial *t, int count, int64_t budget, int64_t *sizes);
void pick_permutation(trial *t, int count, int64_t *permutation);

/* A parameter or a constant of this shape, perhaps behind transposes, slices, reversals and broadcasts. Its elements
 * are small integers, so sums are exact in any order, and results can be compared bit for bit. */
hlo_value pick_operand(trial *t, hlo_dtype dtype, int rank, const int64_t *dims);

hlo_function binary_region(trial *t, hlo_opcode op, hlo_dtype dtype);

/* Runs the module with every instruction set, on one thread and on several, between guard bytes. Gives how many of
 * its instructions were tiled. */
int check_trial(trial *t, const hlo_value *results, size_t count);

/* Tries one group of seeds, 40 of them unless HLO_SEEDS says otherwise, and checks that most modules were tiled. */
enum { SEED_GROUPS = 5 };
void check_seeds(int group, int (*try_seed)(int seed));

#endif
