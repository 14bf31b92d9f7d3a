#include "plan/tile/analysis.h"

/* Keeps the work on a long chain of views linear. */
enum { MOST_VIEWS_FOLLOWED = 32 };

bool hlo_nest_add(hlo_nest *nest, hlo_access *access, int64_t size, int64_t stride)
{
    if (size == 1)
        return true;
    if (nest->count == HLO_NEST_AXES)
        return false;
    nest->sizes[nest->count] = size;
    access->strides[nest->count++] = stride;
    return true;
}

bool hlo_nest_over(hlo_shape shape, hlo_nest *nest, hlo_access *access)
{
    *nest = (hlo_nest){0};
    *access = (hlo_access){0};
    for (int d = 0; d < shape.rank; d++)
        if (!hlo_nest_add(nest, access, shape.dims[d], hlo_dims_product(shape, d + 1, shape.rank)))
            return false;
    return shape.count > 0;
}

int64_t hlo_nest_size(const hlo_nest *nest)
{
    return hlo_shape_of(HLO_PRED, nest->count, nest->sizes).count;
}

bool hlo_is_view(hlo_opcode op)
{
    return op == HLO_OP_RESHAPE || op == HLO_OP_BROADCAST || op == HLO_OP_TRANSPOSE || op == HLO_OP_SLICE ||
           op == HLO_OP_REVERSE;
}

/* How far one step along each dimension of the result moves in the operand; gives where the first element lies. */
static int64_t steps_in_operand(const hlo_node *op, int rank, int64_t *steps)
{
    hlo_shape operand = hlo_opcode_of(op) == HLO_OP_IOTA ? hlo_result_shape(op, 0) : hlo_operand_shape(op, 0);
    int64_t strides[HLO_MAX_RANK], first = 0;

    hlo_row_major_strides(operand, strides);
    for (int d = 0; d < rank; d++) {
        switch (hlo_opcode_of(op)) {
        case HLO_OP_IOTA: steps[d] = d == hlo_attr_int(op, IOTA_DIMENSION); break;
        case HLO_OP_TRANSPOSE: steps[d] = strides[hlo_attr_list(op, TRANSPOSE_PERMUTATION).at[d]]; break;
        case HLO_OP_BROADCAST: {
            int source = hlo_list_find(hlo_attr_list(op, BROADCAST_DIMENSIONS), d);
            steps[d] = source < 0 || operand.dims[source] == 1 ? 0 : strides[source];
            break;
        }
        case HLO_OP_SLICE:
            steps[d] = hlo_result_shape(op, 0).dims[d] > 1 ? hlo_attr_list(op, SLICE_STRIDES).at[d] * strides[d] : 0;
            first += hlo_attr_list(op, SLICE_START).at[d] * strides[d];
            break;
        default:
            steps[d] = hlo_list_has(hlo_attr_list(op, THE_DIMENSIONS), d) ? -strides[d] : strides[d];
            first += steps[d] < 0 ? (operand.dims[d] - 1) * strides[d] : 0;
            break;
        }
    }
    return first;
}

bool hlo_see_through(const hlo_node *op, const hlo_nest *nest, hlo_access *access)
{
    hlo_shape result = hlo_result_shape(op, 0);
    int64_t strides[HLO_MAX_RANK], steps[HLO_MAX_RANK], lowest[HLO_MAX_RANK], highest[HLO_MAX_RANK];

    if (hlo_opcode_of(op) == HLO_OP_RESHAPE)
        return true;

    hlo_access inner = {steps_in_operand(op, result.rank, steps), {0}};
    hlo_row_major_strides(result, strides);
    for (int d = 0; d < result.rank; d++) {
        lowest[d] = highest[d] = access->offset / strides[d] % result.dims[d];
        inner.offset += lowest[d] * steps[d];
    }
    /* Each loop must move along one dimension, and all of them together never past its ends. */
    for (int axis = 0; axis < nest->count; axis++) {
        int64_t stride = access->strides[axis];
        int d = 0;
        while (d < result.rank && (strides[d] > (stride < 0 ? -stride : stride) || result.dims[d] == 1))
            d++;
        if (stride == 0)
            continue;
        if (d == result.rank || stride % strides[d] != 0)
            return false;
        *(stride < 0 ? &lowest[d] : &highest[d]) += stride / strides[d] * (nest->sizes[axis] - 1);
        if (lowest[d] < 0 || highest[d] >= result.dims[d])
            return false;
        inner.strides[axis] = stride / strides[d] * steps[d];
    }
    *access = inner;
    return true;
}

hlo_value hlo_source_of(const hlo_module *module, hlo_value value, const hlo_nest *nest, hlo_access *access)
{
    for (int followed = 0; followed < MOST_VIEWS_FOLLOWED; followed++) {
        hlo_node op = hlo_definition(module, value);
        if (!hlo_is_view(hlo_opcode_of(&op)) || !hlo_see_through(&op, nest, access))
            break;
        value = hlo_operand_value(&op, 0);
    }
    return value;
}
