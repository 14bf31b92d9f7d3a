#include "ref/elementwise.h"

hlo_status hlo_map_strips(hlo_frame *frame, const hlo_node *op, void (*apply)(hlo_strip *strip))
{
    hlo_view result = hlo_result(frame, op, 0);
    ptrdiff_t count = (ptrdiff_t)result.shape.count;
    hlo_strip strip;

    strip.op = op;
    strip.open = NULL;
    for (ptrdiff_t first = 0; first < count; first += HLO_STRIP) {
        strip.count = (size_t)(count - first < HLO_STRIP ? count - first : HLO_STRIP);
        for (int i = hlo_operand_count(op) - 1; i >= 0; i--) {
            hlo_view operand = hlo_operand(frame, op, i);
            ptrdiff_t stride = operand.shape.rank > 0; /* clamp's bounds may be scalars */
            hlo_load(frame, &operand, first * stride, stride, strip.count, strip.operands[i]);
            strip.dtype = operand.shape.dtype;
        }
        apply(&strip);
        hlo_store_at(frame, &result, first, strip.count, strip.operands[0]);
    }
    return strip.open ? hlo_open_result(frame, strip.open) : HLO_OK;
}
