/* What `convert` does to one element. */
#ifndef HLO_TENSOR_CONVERT_H
#define HLO_TENSOR_CONVERT_H

#include "tensor/codec.h"

/* The range of an integer type or pred. The maximum of u64 is -1, which has its bits. */
int64_t hlo_int_min(hlo_dtype dtype);
int64_t hlo_int_max(hlo_dtype dtype);

/* Gives the number to store as a `to`. Sets `*open` if the specification leaves the result open: a float that is NaN
 * or outside the integer type's range. */
hlo_number hlo_convert_number(hlo_number value, hlo_dtype from, hlo_dtype to, bool *open);

#endif
