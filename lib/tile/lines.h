/* A tensor as lines along the dimension that an op names: [outer, length, inner]. */
#ifndef HLO_TILE_LINES_H
#define HLO_TILE_LINES_H

#include "ref/ref.h"
#include "tile/isa.h"

typedef struct {
    ptrdiff_t outer, length, inner;
} hlo_lines;

static inline hlo_lines hlo_lines_of(const hlo_node *op)
{
    hlo_shape shape = hlo_operand_shape(op, 0);
    int axis = (int)hlo_attr_int(op, THE_DIMENSION);

    return (hlo_lines){(ptrdiff_t)hlo_dims_product(shape, 0, axis), (ptrdiff_t)shape.dims[axis],
                       (ptrdiff_t)hlo_dims_product(shape, axis + 1, shape.rank)};
}

#endif
