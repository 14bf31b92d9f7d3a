/* Random choices of numbers, shapes and element types, in integer arithmetic alone. */
#include "oracle/generate/generator.h"

/* SplitMix64, by Steele, Lea and Flood. */
uint64_t hlo_gen_bits(hlo_generator *g)
{
    uint64_t z = g->state += UINT64_C(0x9e3779b97f4a7c15);

    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

int64_t hlo_gen_between(hlo_generator *g, int64_t low, int64_t high)
{
    return high <= low ? low : low + (int64_t)(hlo_gen_bits(g) % (uint64_t)(high - low + 1));
}

bool hlo_gen_chance(hlo_generator *g, int percent)
{
    return hlo_gen_between(g, 0, 99) < percent;
}

void hlo_gen_shuffle(hlo_generator *g, hlo_dims *list)
{
    for (int i = list->rank - 1; i > 0; i--) {
        int64_t other = hlo_gen_between(g, 0, i), item = list->at[i];
        list->at[i] = list->at[other];
        list->at[other] = item;
    }
}

hlo_dims hlo_gen_subset(hlo_generator *g, int count, int limit)
{
    hlo_dims list = {0};

    for (int i = 0; i < limit; i++)
        if (hlo_gen_between(g, 0, limit - i - 1) < count - list.rank)
            hlo_dims_add(&list, i);
    return list;
}

hlo_dims hlo_gen_permutation(hlo_generator *g, int count)
{
    hlo_dims list = hlo_gen_subset(g, count, count);

    hlo_gen_shuffle(g, &list);
    return list;
}

int64_t hlo_gen_size(hlo_generator *g, int64_t limit)
{
    if (hlo_gen_chance(g, 2))
        return 0;
    if (limit < 2 || hlo_gen_chance(g, 17))
        return 1;
    if (limit < 9 || hlo_gen_chance(g, 50))
        return hlo_gen_between(g, 2, hlo_min(limit, 7));

    int64_t exponent = 3;
    while (INT64_C(2) << exponent < limit)
        exponent++;
    int64_t power = INT64_C(1) << hlo_gen_between(g, 3, exponent);
    return hlo_min(power + HLO_GEN_ONE_OF(g, -1, 0, 0, 1, 1, 2, 3, 5), limit);
}

int64_t hlo_gen_part(hlo_generator *g, int64_t size)
{
    if (hlo_gen_chance(g, 2))
        return 0;
    if (size == 0 || hlo_gen_chance(g, 30))
        return size;
    return hlo_gen_chance(g, 20) ? 1 : hlo_gen_between(g, 1, size);
}

hlo_dims hlo_gen_dims(hlo_generator *g, int min_rank)
{
    int rank = (int)hlo_max(HLO_GEN_ONE_OF(g, 0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 7), min_rank);
    hlo_dims dims = {0};

    /* One dimension that narrow indices cannot span. */
    if (rank > 0 && g->budget >= 600 && hlo_gen_chance(g, 20))
        hlo_dims_add(&dims, HLO_GEN_ONE_OF(g, 128, 129, 200, 255, 256, 257, 260, 300));
    for (int64_t room = g->budget / (dims.rank ? dims.at[0] : 1); dims.rank < rank;
         room /= hlo_max(dims.at[dims.rank - 1], 1))
        hlo_dims_add(&dims, hlo_gen_size(g, room >> (rank - 1 - dims.rank)));
    /* A parameter or a shard_map can be split only along a dimension that an axis divides. */
    for (int d = 0; g->mesh.axes.rank > 0 && d < dims.rank; d++) {
        int64_t axis = g->mesh.axes.at[hlo_gen_between(g, 0, g->mesh.axes.rank - 1)];
        if (dims.at[d] > 1 && hlo_gen_chance(g, 70))
            dims.at[d] = hlo_ceil_div(dims.at[d], axis) * axis;
    }
    hlo_gen_shuffle(g, &dims);
    return dims;
}

bool hlo_gen_suits(hlo_dtype dtype, int kinds)
{
    if (!hlo_dtype_is(dtype, kinds))
        return false;
    return dtype == HLO_PRED || (kinds & HLO_GEN_NARROW) ||
           hlo_dtypes[dtype].bits >= (hlo_dtype_is(dtype, HLO_KIND_FLOAT) ? 16 : 8);
}

/* Types that hardly any backend has are left out: those of 1, 2 and 6 bits, and the one without a zero. */
static const uint8_t dtype_weights[HLO_DTYPE_COUNT] = {
    [HLO_F32] = 120,  [HLO_S32] = 50,       [HLO_BF16] = 24,      [HLO_F16] = 14,          [HLO_F64] = 16,
    [HLO_PRED] = 12,  [HLO_S8] = 18,        [HLO_U8] = 12,        [HLO_S16] = 6,           [HLO_U16] = 6,
    [HLO_U32] = 10,   [HLO_S64] = 10,       [HLO_U64] = 6,        [HLO_C64] = 10,          [HLO_C128] = 3,
    [HLO_S4] = 3,     [HLO_U4] = 2,         [HLO_F8E4M3FN] = 3,   [HLO_F8E5M2] = 3,        [HLO_F8E4M3] = 1,
    [HLO_F8E3M4] = 1, [HLO_F8E4M3FNUZ] = 1, [HLO_F8E5M2FNUZ] = 1, [HLO_F8E4M3B11FNUZ] = 1, [HLO_F4E2M1FN] = 1,
};

hlo_dtype hlo_gen_any_dtype(hlo_generator *g, int kinds)
{
    /* The specification says next to nothing about complex numbers with infinite parts. */
    if (g->numbers == HLO_GEN_EXTREME && kinds != HLO_KIND_COMPLEX)
        kinds &= ~HLO_KIND_COMPLEX;
    for (;;) {
        hlo_dtype dtype = (hlo_dtype)hlo_gen_between(g, HLO_PRED, HLO_C128);
        if (hlo_gen_suits(dtype, kinds) && hlo_gen_between(g, 1, dtype_weights[HLO_F32]) <= dtype_weights[dtype])
            return dtype;
    }
}

hlo_dtype hlo_gen_dtype(hlo_generator *g, int kinds)
{
    hlo_dtype own = g->dtypes[hlo_gen_between(g, 0, HLO_COUNT(g->dtypes) - 1)];

    return hlo_gen_suits(own, kinds) ? own : hlo_gen_any_dtype(g, kinds);
}
