#include "op/frame.h"

#include "base/float_mode.h"

int64_t hlo_load_index(const hlo_frame *frame, const hlo_view *view, ptrdiff_t index)
{
    hlo_number number;

    hlo_load(frame, view, index, 1, 1, &number);
    if (view->shape.dtype == HLO_U64 && number.i < 0)
        return 2 * HLO_MAX_ELEMENTS;
    return hlo_clamp(-2 * HLO_MAX_ELEMENTS, number.i, 2 * HLO_MAX_ELEMENTS);
}

hlo_status hlo_open_result(hlo_frame *frame, const char *what)
{
    return frame->options->strict ? hlo_fail(frame->diag, HLO_FAILED, "the result is not defined for %s", what)
                                  : HLO_OK;
}

hlo_status hlo_call_host(hlo_frame *frame, const hlo_node *op, hlo_step_fn function, const char *role)
{
    if (!function)
        return hlo_fail(frame->diag, HLO_UNSUPPORTED, "the host has given no %s", role);
    if (frame->diag)
        frame->diag->message[0] = '\0';

    hlo_status status = function(frame->options->user, &(hlo_step){frame, op}, frame->diag);
    hlo_enter_ieee_mode(); /* the host may have changed it */
    /* The walker would take these two for its own. */
    if (status >= HLO_PAUSED)
        status = HLO_CANCELLED;
    if (status != HLO_OK && frame->diag && !frame->diag->message[0])
        return hlo_fail(frame->diag, status, "the host's %s ended the run", role);
    return status;
}
