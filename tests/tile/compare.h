/* Builds a random module, and holds the tile path to the reference's results on it. */
#ifndef HLO_TESTS_TILE_COMPARE_H
#define HLO_TESTS_TILE_COMPARE_H

#include "graph/emit.h"
#include "tile/isa.h"

extern const hlo_isa wide_isa;

typedef enum {
    SMALL_INTEGERS, /* so that sums are exact in any order */
    FRACTIONS,      /* from -2 to 2, with all their digits */
    ANY_BITS        /* half of them; the others are fractions of many sizes */
} element_kind;

typedef struct {
    hlo_builder *builder;
    uint64_t state;
    int seed;
    bool with_specials; /* floats include NaN, infinities and both zeros */
    element_kind elements;
    /* How far floats may be from the reference's, in units of the last place. With none, they must be the same bits. */
    double ulps;
    bool is_relative_to_largest; /* those are units of the result's largest element, as suits a sum */
    double least_size;           /* or of this size, for a smaller element */
} trial;

trial begin_trial(int seed);

/* From `low` to `high`, both included. */
int64_t pick(trial *t, int64_t low, int64_t high);
#define PICK_ONE(t, ...) ((const int64_t[]){__VA_ARGS__}[pick(t, 0, HLO_COUNT_OF(int64_t, __VA_ARGS__) - 1)])

/* Sizes at and beside the edges of vectors, tiles and blocks, 0 and 1 among them, whose product is at most `budget`. */
void pick_sizes(trial *t, int count, int64_t budget, int64_t *sizes);
void pick_permutation(trial *t, int count, int64_t *permutation);

/* A parameter or a constant of this shape, perhaps behind transposes, slices, reversals and broadcasts. */
hlo_value pick_operand(trial *t, hlo_dtype dtype, int rank, const int64_t *dims);

hlo_function binary_region(trial *t, hlo_opcode op, hlo_dtype dtype);

/* Runs the module with every instruction set, between guard bytes, and checks that threads change no bit. Every third
 * seed plans for a microcontroller too. Gives whether no instruction fell back to a reference kernel. */
bool check_trial(trial *t, const hlo_value *results, size_t count);

/* Tries one group of seeds, 40 of them unless HLO_SEEDS says otherwise, and checks that most modules were tiled.
 * HLO_SEED tries just one, and prints its module. */
enum { SEED_GROUPS = 5 };
void check_seeds(int group, bool (*try_seed)(int seed));

#endif
