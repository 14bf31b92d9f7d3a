/* What a run's options can ask for around each instruction, and what a callback can learn about it. */
#include <math.h>

#include "op/cost.h"
#include "ref/team.h"
#include "run/kernels.h"
#include "run/program.h"

/* Firmware links no table of ops or of kernels, and so has no check for NaNs. */
#ifdef HLO_TERSE
static hlo_status run_and_check(hlo_frame *frame, const hlo_node *op, hlo_kernel kernel)
{
    return kernel(frame, op);
}
#else
/* The index of the first element that is NaN or infinite, or -1. */
static int64_t first_not_finite(const hlo_frame *frame, hlo_view view, bool *is_nan)
{
    for (ptrdiff_t i = 0; hlo_dtype_is(view.shape.dtype, HLO_KIND_INEXACT) && i < view.shape.count; i++) {
        hlo_number x = {.c = {0, 0}};
        if (hlo_is_cancelled(frame->cancellation))
            break;
        hlo_load(frame, &view, i, 1, 1, &x);
        *is_nan = isnan(x.c.re) || isnan(x.c.im);
        if (!isfinite(x.c.re) || !isfinite(x.c.im))
            return i;
    }
    return -1;
}

static bool operands_are_finite(const hlo_frame *frame, const hlo_node *op)
{
    bool is_nan;

    for (int i = 0; i < hlo_operand_count(op); i++)
        if (first_not_finite(frame, hlo_operand(frame, op, i), &is_nan) >= 0)
            return false;
    return true;
}

static hlo_status check_results_are_finite(const hlo_frame *frame, const hlo_node *op)
{
    for (int i = 0; i < hlo_result_count(op); i++) {
        bool is_nan = false;
        int64_t at = first_not_finite(frame, hlo_result(frame, op, i), &is_nan);
        if (at >= 0)
            return hlo_fail(frame->diag, HLO_FAILED,
                            "element %" PRId64 " of result %d is %s, though the operands are finite", at, i,
                            is_nan ? "NaN" : "infinite");
    }
    return HLO_OK;
}

/* An op that only moves, reinterprets or receives elements makes no NaN, and a region answers for its own ops. */
static bool makes_numbers(const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);
    hlo_role role = hlo_ops[opcode].role;

    if (opcode == HLO_OP_BITCAST_CONVERT || opcode == HLO_OP_RNG_BIT_GENERATOR || hlo_region_count(op) > 0)
        return false;
    return role == HLO_ROLE_ELEMENTWISE || role == HLO_ROLE_COMPUTE || opcode == HLO_OP_CUSTOM_CALL;
}

/* Here an operand that is not finite excuses the whole op. The reference's elementwise ops check each element too. */
static hlo_status run_and_check(hlo_frame *frame, const hlo_node *op, hlo_kernel kernel)
{
    bool must_stay_finite = frame->options->check_nans && makes_numbers(op) && operands_are_finite(frame, op);

    HLO_TRY(kernel(frame, op));
    if (must_stay_finite && hlo_check_completion(frame) == HLO_OK)
        return check_results_are_finite(frame, op);
    return HLO_OK;
}

static const char *kernel_name(const hlo_node *op)
{
    const char *name = hlo_kernel_name(hlo_kernel_id(op));

    return name ? name + strlen("hlo_") : "";
}
#endif

hlo_status hlo_observe(hlo_frame *frame, const hlo_node *op, hlo_kernel kernel)
{
    const hlo_run_options *options = frame->options;

    if (options->before && !frame->is_reentered)
        HLO_TRY(hlo_call_host(frame, op, options->before, "observer"));
    if (kernel)
        HLO_TRY(run_and_check(frame, op, kernel));
    HLO_TRY(hlo_check_completion(frame));
    return options->after ? hlo_call_host(frame, op, options->after, "observer") : HLO_OK;
}

void hlo_step_describe(const hlo_step *step, hlo_step_info *info, size_t size)
{
    const hlo_node *op = step->op;
    const hlo_label *label = &op->graph->labels[op->instr->label];
    bool is_custom = hlo_opcode_of(op) == HLO_OP_CUSTOM_CALL;
    hlo_step_info full = {.op = "",
                          .name = op->graph->text + label->name,
                          .line = label->line,
                          .column = label->column,
                          .kernel = "",
                          .index = (uint32_t)(op->instr - op->graph->instrs),
                          .depth = step->frame->depth,
                          .operand_count = op->instr->operands.count,
                          .result_count = op->instr->results.count,
                          .target = is_custom ? hlo_attr_text(op, CALL_TARGET) : "",
                          .config = is_custom ? hlo_attr_text(op, CALL_CONFIG) : "",
                          .config_size = is_custom ? hlo_attr_text_length(op, CALL_CONFIG) : 0};

#ifndef HLO_TERSE
    full.op = hlo_ops[label->op ? label->op : hlo_opcode_of(op)].name;
    full.kernel = kernel_name(op);
    full.process = hlo_team_of(step->frame).self;
    if (hlo_opcode_of(op) == HLO_OP_SEND || hlo_opcode_of(op) == HLO_OP_RECV)
        full.channel = hlo_attr_int(op, CHANNEL_ID);
    if (size > offsetof(hlo_step_info, operations)) {
        hlo_cost cost = hlo_cost_of(op);
        full.operations = (uint64_t)cost.operations;
        full.bytes = (uint64_t)cost.bytes;
    }
#endif
    memset(info, 0, size);
    memcpy(info, &full, size < sizeof full ? size : sizeof full);
}

static hlo_tensor tensor_of(hlo_view view)
{
    return (hlo_tensor){view.shape.dtype, view.shape.rank, view.shape.dims, view.data};
}

hlo_tensor hlo_step_operand(const hlo_step *step, size_t index)
{
    if (index >= step->op->instr->operands.count)
        return (hlo_tensor){HLO_NO_DTYPE, 0, NULL, NULL};
    return tensor_of(hlo_operand(step->frame, step->op, (int)index));
}

hlo_tensor hlo_step_result(const hlo_step *step, size_t index)
{
    if (index >= step->op->instr->results.count)
        return (hlo_tensor){HLO_NO_DTYPE, 0, NULL, NULL};
    return tensor_of(hlo_result(step->frame, step->op, (int)index));
}
