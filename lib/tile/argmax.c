#include "ref/ref.h"
#include "tile/isa.h"

hlo_status hlo_tile_run_argmax(hlo_frame *frame, const hlo_node *op)
{
    hlo_view input = hlo_operand(frame, op, 0);
    int axis = (int)hlo_attr_int(op, THE_DIMENSION);
    size_t dims[] = {(size_t)hlo_dims_product(input.shape, 0, axis), (size_t)input.shape.dims[axis],
                     (size_t)hlo_dims_product(input.shape, axis + 1, input.shape.rank)};

    HLO_TRY(hlo_choose_isa(frame));
    frame->isa->kernels->argmax(hlo_result(frame, op, 0).data, (int32_t *)(void *)hlo_result(frame, op, 1).data,
                                input.data, dims, input.shape.dtype == HLO_F32, hlo_attr_int(op, TILE_ARGMAX_SMALLEST));
    return HLO_OK;
}
