/* Inputs for --random: floats in [-1, 1), integers in [0, 8) as far as the type reaches, and fair booleans. */
#include "support/elements.h"
#include "support/inputs.h"

/* SplitMix64, by Steele, Lea and Flood. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);

    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

void fill_random(const hlo_tensor *tensor, uint64_t seed, uint64_t stream)
{
    int64_t count;
    hlo_tensor parts = flat_parts(tensor, &count);
    uint64_t state = next_random(&seed) ^ stream;

    for (size_t i = 0; i < (size_t)count; i++) {
        double unit = (double)(next_random(&state) >> 11) * 0x1p-53;
        double value = parts.dtype == HLO_PRED        ? unit < 0.5
                       : parts.dtype == HLO_F8E8M0FNU ? 1 - unit /* it has no sign and no zero */
                       : is_float(parts.dtype)        ? 2 * unit - 1
                                                      : 8 * unit;
        set_element(&parts, i, HLO_F64, &value);
    }
}
