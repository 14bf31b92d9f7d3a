#include "tile/lines.h"

hlo_status hlo_tile_run_argmax(hlo_frame *frame, const hlo_node *op)
{
    enum { ELEMENTS_AT_ONCE = 1 << 24 }; /* between two looks at the cancellation */
    hlo_view input = hlo_operand(frame, op, 0), values = hlo_result(frame, op, 0), indices = hlo_result(frame, op, 1);
    hlo_lines lines = hlo_lines_of(op);
    ptrdiff_t together = ELEMENTS_AT_ONCE / (lines.length * lines.inner) + 1;

    HLO_TRY(hlo_choose_isa(frame));
    for (ptrdiff_t first = 0; first < lines.outer && !hlo_is_cancelled(frame->cancellation); first += together)
        frame->isa->micro[HLO_MICRO_ARGMAX](&(hlo_argmax_job){
            hlo_element(&values, first * lines.inner), (int32_t *)(void *)hlo_element(&indices, first * lines.inner),
            hlo_element(&input, first * lines.length * lines.inner), (size_t)hlo_least(lines.outer - first, together),
            (size_t)lines.length, (size_t)lines.inner, input.shape.dtype == HLO_F32,
            hlo_attr_int(op, TILE_ARGMAX_SMALLEST)});
    return HLO_OK;
}
