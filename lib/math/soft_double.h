/* Correctly rounded addition of doubles, and conversions to them, on their bits and with integers alone. */
#ifndef HLO_MATH_SOFT_DOUBLE_H
#define HLO_MATH_SOFT_DOUBLE_H

#include <stdint.h>

uint64_t hlo_soft_add(uint64_t a, uint64_t b);
uint64_t hlo_soft_of_signed(int64_t x);
uint64_t hlo_soft_of_unsigned(uint64_t x);
uint64_t hlo_soft_of_float(uint32_t bits);

#endif
