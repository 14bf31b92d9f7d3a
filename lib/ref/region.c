#include "ref/region.h"

#include "tensor/loop.h"

void hlo_set_parameter(const hlo_frame *frame, const hlo_node *op, int region, int parameter, hlo_value value,
                       ptrdiff_t index)
{
    hlo_value target = hlo_span_id(op->graph, hlo_region(op, region)->parameters, (size_t)parameter);
    hlo_view source = hlo_view_of(frame, value);

    HLO_ASSERT(hlo_has_element(&source, index));
    hlo_copy_element(hlo_address(frame, target), hlo_element(&source, index), source.width);
}

hlo_status hlo_run_region(hlo_frame *frame, const hlo_node *op, int region)
{
    hlo_cursor cursor = {.function = hlo_region_id(op, region)};

    HLO_TRY(hlo_check_cancellation(frame)); /* the walker would not, if the region has no instruction */
    frame->depth++;
    hlo_status status = frame->walk(frame, &cursor);
    frame->depth--;
    return status;
}

static const char *result_of(const hlo_frame *frame, const hlo_node *op, int region, int result)
{
    return hlo_address(frame, hlo_span_id(op->graph, hlo_region(op, region)->results, (size_t)result));
}

void hlo_get_result(const hlo_frame *frame, const hlo_node *op, int region, int result, hlo_value value,
                    ptrdiff_t index)
{
    hlo_view target = hlo_view_of(frame, value);

    hlo_copy_element(hlo_element(&target, index), result_of(frame, op, region, result), target.width);
}

hlo_status hlo_ask_region(hlo_frame *frame, const hlo_node *op, int region, bool *answer)
{
    HLO_TRY(hlo_run_region(frame, op, region));
    *answer = *result_of(frame, op, region, 0) != 0;
    return HLO_OK;
}

hlo_status hlo_combine(hlo_frame *frame, const hlo_node *op, int region, ptrdiff_t to, int first_operand,
                       ptrdiff_t from)
{
    int n = hlo_result_count(op);

    for (int i = 0; i < n; i++) {
        hlo_set_parameter(frame, op, region, i, hlo_result_value(op, i), to);
        hlo_set_parameter(frame, op, region, n + i, hlo_operand_value(op, first_operand + i), from);
    }
    HLO_TRY(hlo_run_region(frame, op, region));
    for (int i = 0; i < n; i++)
        hlo_get_result(frame, op, region, i, hlo_result_value(op, i), to);
    return HLO_OK;
}
