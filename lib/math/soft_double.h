/* Correctly rounded addition of doubles, on their bits and with integers alone. */
#ifndef HLO_MATH_SOFT_DOUBLE_H
#define HLO_MATH_SOFT_DOUBLE_H

#include <stdint.h>

uint64_t hlo_soft_add(uint64_t a, uint64_t b);

#endif
