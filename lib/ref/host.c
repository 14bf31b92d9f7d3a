/* Ops that the host carries out. */
#include "ref/ref.h"

hlo_status hlo_ref_custom_call(hlo_frame *frame, const hlo_node *op)
{
    hlo_status status = hlo_call_host(frame, op, frame->options->custom_call, "custom call handler");

    if (status != HLO_UNSUPPORTED)
        return status;
    return hlo_fail(frame->diag, status, "libhlo does not know the target '%s', and no handler of the host's takes it",
                    hlo_attr_text(op, CALL_TARGET));
}
