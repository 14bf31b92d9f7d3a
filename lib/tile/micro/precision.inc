/* Defines the functions for the precision that floats.h has just described, and then forgets that. */
/* clang-format off */
#include "tile/micro/exact.inc"
#include "tile/micro/elementary.inc"
#include "tile/micro/circular.inc"
#include "tile/micro/special.inc"
#include "tile/micro/complex.inc"
#include "tile/micro/fft.inc"
/* clang-format on */

#undef F
#undef BY_PRECISION
#undef scalar
#undef word
#undef real
#undef mask
#undef uword
#undef half
#undef MANTISSA_BITS
#undef BIAS
