/* A key is an unsigned number that orders as the element does, so that one comparison serves every type. */
#ifndef HLO_REF_KEYS_H
#define HLO_REF_KEYS_H

#include "ref/ref.h"

#define HLO_TOP_BIT (UINT64_C(1) << 63)

/* Flipping the sign bit puts the negative numbers first. */
static inline uint64_t hlo_key_of_int(hlo_dtype dtype, int64_t x)
{
    return hlo_dtype_is(dtype, HLO_KIND_SIGNED) ? (uint64_t)x ^ HLO_TOP_BIT : (uint64_t)x;
}

/* The total order, -NaN < -inf < ... < -0 < +0 < ... < inf < NaN. The bits are a sign and a magnitude, so those of a
 * negative number must all be flipped. */
static inline uint64_t hlo_key_of_real(double x)
{
    uint64_t bits = hlo_bits_of_double(x);

    return bits & HLO_TOP_BIT ? ~bits : bits | HLO_TOP_BIT;
}

#endif
