/* Prepare may make a shape from the data of an argument. A run with other data would keep that shape, and be wrong. */
#include "ref/ref.h"

hlo_status hlo_ref_assumption(hlo_frame *frame, const hlo_node *op)
{
    hlo_list assumed = hlo_attr_list(op, ASSUMED_VALUES);
    hlo_view operand = hlo_operand(frame, op, 0);

    for (int i = 0; i < assumed.count; i++) {
        hlo_number found;
        hlo_load(frame, &operand, i, 1, 1, &found);
        if (found.i != assumed.at[i])
            return hlo_fail(frame->diag, HLO_INVALID,
                            "the program's shapes rest on a number that was %" PRId64 " when it was prepared, but "
                            "these arguments make it %" PRId64 "; prepare or pack it again with them",
                            assumed.at[i], found.i);
    }
    return HLO_OK;
}
