/* lib/tensor knows what a tensor is, and nothing of ops: its element type (dtype.h), its shape (this file), how its
 * elements are stored (float.h, codec.h), and how to walk its indices (loop.h).
 *
 * A *shape* is an element type and a list of dimensions, and its *rank* is how many there are. A *list* is any short
 * run of integers, such as an op's dimension numbers. A type's *compute class* is what the reference calculates it
 * in: a 64-bit integer, a double, or a pair of doubles.
 *
 * - Shapes and lists are views. They own nothing, and are passed by value.
 * - Elements lie in row-major order without gaps, and each takes whole bytes, also one of four bits.
 * - No rank is above HLO_MAX_RANK, so an index fits in an array on the stack.
 * - Widening an element to its compute class is exact. Storing it rounds once. */
#ifndef HLO_TENSOR_SHAPE_H
#define HLO_TENSOR_SHAPE_H

#include "base/diag.h"
#include "base/integer.h"
#include "base/limits.h"
#include "tensor/dtype.h"

typedef struct {
    const int64_t *at;
    int count;
} hlo_list;

/* The position of `value`, or -1. */
int hlo_list_find(hlo_list list, int64_t value);

static inline bool hlo_list_has(hlo_list list, int64_t value)
{
    return hlo_list_find(list, value) >= 0;
}

/* An item of a list that may have been left out altogether. */
static inline int64_t hlo_list_or(hlo_list list, int index, int64_t fallback)
{
    HLO_ASSERT(list.count == 0 || (index >= 0 && index < list.count));
    return list.count ? list.at[index] : fallback;
}

typedef struct {
    hlo_dtype dtype; /* of a quantized tensor, the float type that it expresses */
    int rank;
    const int64_t *dims;
    int64_t count; /* of elements, or HLO_DYNAMIC */
} hlo_shape;

/* A shape over `dims`, which it borrows. The count saturates. */
hlo_shape hlo_shape_of(hlo_dtype dtype, int rank, const int64_t *dims);

static inline int64_t hlo_shape_bytes(hlo_shape shape)
{
    return shape.count * hlo_dtypes[shape.dtype].bytes;
}

static inline bool hlo_dims_agree(int64_t a, int64_t b)
{
    return a == b || a == HLO_DYNAMIC || b == HLO_DYNAMIC;
}

/* Whether the dimensions could be equal, once the dynamic ones are known. */
bool hlo_shapes_agree(hlo_shape a, hlo_shape b);

/* The product of dimensions `first` up to but not including `end`. */
int64_t hlo_dims_product(hlo_shape shape, int first, int end);

/* How many elements apart the neighbours along each dimension lie. */
void hlo_row_major_strides(hlo_shape shape, int64_t *strides);

/* The dimensions below `rank` that are in neither list, in order, as a list over `room`. */
hlo_list hlo_other_dims(int rank, hlo_list a, hlo_list b, int64_t *room);

#define HLO_NO_LIST ((hlo_list){NULL, 0})

/* "f32[2,?]" and "[0, 1]". */
hlo_text hlo_shape_text(hlo_shape shape);
hlo_text hlo_tensor_text(const hlo_tensor *tensor);
hlo_text hlo_list_text(hlo_list list);

#endif
