#include "ref/elementwise.h"

#include <math.h>

static bool is_finite(hlo_dtype dtype, hlo_number x)
{
    return hlo_class_of(dtype) == HLO_CLASS_INT ||
           (isfinite(x.r) && (hlo_class_of(dtype) == HLO_CLASS_REAL || isfinite(x.c.im)));
}

/* Notes which elements have finite operands alone. It must come first, since the results may replace them. */
static void note_finite(const hlo_strip *strip, bool *finite)
{
    for (size_t k = 0; k < strip->count; k++) {
        finite[k] = true;
        for (int i = 0; i < hlo_operand_count(strip->op); i++)
            finite[k] &= is_finite(hlo_operand_shape(strip->op, i).dtype, strip->operands[i][k]);
    }
}

/* Looks at the stored results, since rounding can overflow too. */
static hlo_status check_finite(const hlo_frame *frame, const hlo_view *result, ptrdiff_t first, size_t count,
                               const bool *finite)
{
    for (size_t k = 0; k < count; k++) {
        hlo_number x = {.c = {0, 0}};
        hlo_load(frame, result, first + (ptrdiff_t)k, 1, 1, &x);
        if (finite[k] && !is_finite(result->shape.dtype, x))
            return hlo_fail(frame->diag, HLO_FAILED,
                            "element %" PRId64 " of result 0 is %s, though the operands are finite",
                            (int64_t)first + (int64_t)k, isnan(x.c.re) || isnan(x.c.im) ? "NaN" : "infinite");
    }
    return HLO_OK;
}

hlo_status hlo_map_strips(hlo_frame *frame, const hlo_node *op, void (*apply)(hlo_strip *strip))
{
    hlo_view result = hlo_result(frame, op, 0);
    ptrdiff_t count = (ptrdiff_t)result.shape.count;
    hlo_strip strip;
    bool finite[HLO_STRIP];
#ifdef HLO_TERSE
    const bool checks_nans = false;
#else
    const bool checks_nans = frame->options->check_nans;
#endif

    strip.op = op;
    strip.open = NULL;
    for (ptrdiff_t first = 0; first < count; first += HLO_STRIP) {
        HLO_TRY(hlo_check_cancellation(frame));
        strip.count = (size_t)hlo_min(count - first, HLO_STRIP);
        for (int i = hlo_operand_count(op) - 1; i >= 0; i--) {
            hlo_view operand = hlo_operand(frame, op, i);
            ptrdiff_t stride = operand.shape.rank > 0; /* clamp's bounds may be scalars */
            hlo_load(frame, &operand, first * stride, stride, strip.count, strip.operands[i]);
            strip.dtype = operand.shape.dtype;
        }
        if (checks_nans)
            note_finite(&strip, finite);
        apply(&strip);
        hlo_store_at(frame, &result, first, strip.count, strip.operands[0]);
        if (checks_nans)
            HLO_TRY(check_finite(frame, &result, first, strip.count, finite));
    }
    return strip.open ? hlo_open_result(frame, strip.open) : HLO_OK;
}
