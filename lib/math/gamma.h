/* What the zeta function and polygamma need from the gamma function. */
#ifndef HLO_MATH_GAMMA_H
#define HLO_MATH_GAMMA_H

#include "math/wide.h"

static inline bool hlo_is_gamma_pole(double x)
{
    return x <= 0 && floor(x) == x;
}

/* log|gamma(x)| for x from -32 to 2^100, other than a pole. */
hlo_dd hlo_dd_lgamma(double x);

#endif
