#include "tile/lines.h"

hlo_status hlo_tile_run_running(hlo_frame *frame, const hlo_node *op)
{
    hlo_view input = hlo_operand(frame, op, 0), result = hlo_result(frame, op, 0);
    hlo_lines lines = hlo_lines_of(op);
    bool is_reversed = hlo_attr_int(op, TILE_RUNNING_REVERSE);
    ptrdiff_t stride = lines.inner * (ptrdiff_t)input.width;
    hlo_fold_job job = {.stride = is_reversed ? -stride : stride,
                        .rows = (size_t)lines.length,
                        .columns = (size_t)lines.inner,
                        .init = hlo_operand(frame, op, 1).data,
                        .cancellation = frame->cancellation};

    HLO_TRY(hlo_choose_isa(frame));
    for (ptrdiff_t outer = 0; outer < lines.outer && !hlo_is_cancelled(frame->cancellation); outer++) {
        ptrdiff_t first = (outer * lines.length + (is_reversed ? lines.length - 1 : 0)) * lines.inner;
        job.result = hlo_element(&result, first);
        job.tile = hlo_element(&input, first);
        frame->isa->micro[hlo_fold_kernels[hlo_attr_int(op, TILE_RUNNING_STEP)]](&job);
    }
    return HLO_OK;
}
