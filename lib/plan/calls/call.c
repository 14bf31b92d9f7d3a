/* Taking a call's operands and answering its results. */
#include "op/layouts.h"
#include "plan/calls/calls.h"
#include "plan/calls/formulas.h"

hlo_value hlo_call_fail(const known_call *call, hlo_status status, const char *format, ...)
{
    char cause[sizeof call->builder->diag.message] = "";
    va_list args;

    va_start(args, format);
    hlo_vappend(cause, sizeof cause, format, args);
    va_end(args);
    hlo_refuse(call->copier, status, "%s %s", call->target, cause);
    return 0;
}

hlo_value hlo_take(known_call *call)
{
    if (hlo_operands_left(call) <= 0)
        return hlo_call_fail(call, HLO_INVALID, "needs more operands than %d", call->operand_count);
    return hlo_mapped(call->copier, call->op, call->taken++);
}

hlo_value hlo_take_ranked(known_call *call, int rank)
{
    hlo_value operand = hlo_take(call);
    hlo_shape shape = hlo_shape_of_value(call->builder, operand);

    if (shape.rank != rank)
        return hlo_call_fail(call, HLO_INVALID, "needs operand %d to have rank %d, but it is %s", call->taken - 1, rank,
                             hlo_shape_text(shape).text);
    return operand;
}

hlo_shape hlo_wanted(const known_call *call)
{
    if (hlo_results_left(call) > 0)
        return hlo_result_shape(call->op, call->answered);
    hlo_call_fail(call, HLO_INVALID, "gives more results than the %d that are declared", call->result_count);
    return hlo_shape_of(HLO_NO_DTYPE, 0, NULL);
}

void hlo_answer(known_call *call, hlo_value value)
{
    hlo_shape declared = hlo_wanted(call);

    if (!hlo_call_ok(call))
        return;
    if (hlo_type_of(call->builder, value) != hlo_copy_type(call->copier, hlo_result_type(call->op, call->answered)))
        hlo_refuse(call->copier, HLO_INVALID, "result %d of %s is declared as %s, but the operands give %s",
                   call->answered, call->target, hlo_shape_text(declared).text,
                   hlo_shape_text(hlo_shape_of_value(call->builder, value)).text);
    call->copier->values[hlo_result_value(call->op, call->answered++)] = value;
}

void hlo_answer_converted(known_call *call, hlo_value value)
{
    hlo_answer(call, hlo_emit_saturated(call->builder, value, hlo_wanted(call).dtype));
}

void hlo_answer_unspecified(known_call *call)
{
    hlo_answer(call, hlo_emit_unspecified(call->builder, hlo_wanted(call)));
}

hlo_list hlo_next_operand_layout(const known_call *call)
{
    return hlo_layout_at(hlo_attr_list(call->op, CALL_OPERAND_LAYOUTS), (size_t)call->taken);
}

hlo_list hlo_next_result_layout(const known_call *call)
{
    return hlo_layout_at(hlo_attr_list(call->op, CALL_RESULT_LAYOUTS), (size_t)call->answered);
}

static hlo_list assumed_layout(hlo_assumed_order order, int rank, int64_t *room)
{
    if (order == HLO_BY_ROWS || rank < 2)
        return HLO_NO_LIST;
    return hlo_column_major_layout(rank, room);
}

static hlo_value reread(const known_call *call, hlo_value x, hlo_list written_as, hlo_list read_as)
{
    hlo_shape shape = hlo_shape_of_value(call->builder, x);

    if (hlo_same_layout(written_as, read_as, shape.rank))
        return x;
    return hlo_emit_bitcast(call->copier, x, written_as, shape, read_as);
}

/* Only a call from the builder states no layouts at all. It gets those that the library assumes, when printed too. */
static bool states_layouts(const known_call *call)
{
    return hlo_attr_list(call->op, CALL_OPERAND_LAYOUTS).count > 0;
}

hlo_value hlo_take_as_stored(known_call *call, hlo_assumed_order order)
{
    hlo_list stated = hlo_next_operand_layout(call);
    hlo_value x = hlo_take(call);
    int64_t room[HLO_MAX_RANK];

    if (!x || !states_layouts(call))
        return x;
    return reread(call, x, stated, assumed_layout(order, hlo_rank(call->builder, x), room));
}

void hlo_answer_as_stored(known_call *call, hlo_value value, hlo_assumed_order order)
{
    int rank = hlo_rank(call->builder, value);
    int64_t room[HLO_MAX_RANK];

    if (states_layouts(call) && rank == hlo_wanted(call).rank)
        value = reread(call, value, assumed_layout(order, rank, room), hlo_next_result_layout(call));
    hlo_answer(call, value);
}
