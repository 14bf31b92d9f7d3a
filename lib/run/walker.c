/* lib/run opens programs and runs them. A *program* is an *image*, which is flat bytes without pointers, together with
 * the kernels that opening it has looked up (program.h). A host proves an image sound before it runs it (open.c).
 * Firmware trusts the one that it was built with (trusted.c). A run (run.c) works in the caller's *arena*, in which
 * each function that is running has a *frame*, with a *cursor* that says how far it has come.
 *
 * - A run allocates nothing, and never changes its program. So threads may share one.
 * - All of a run's state lies in the arena.
 *
 * This is the walker: one loop that takes instruction after instruction. Loops and branches are jumps, and a call keeps
 * its place in the arena, so a run can stop between any two instructions and go on later. */
#include "run/program.h"

static hlo_frame_header *header_of(char *memory)
{
    return (hlo_frame_header *)(void *)memory;
}

/* A pred picks target 0 if false and 1 if true; an index out of range picks the last. */
static uint32_t jump_target(const hlo_frame *frame, const hlo_node *op)
{
    hlo_list targets = hlo_attr_list(op, JUMP_TARGETS);
    int64_t choice = 0;

    if (hlo_operand_count(op) > 0) {
        hlo_view selector = hlo_operand(frame, op, 0);
        choice = selector.shape.dtype == HLO_PRED ? *selector.data != 0 : hlo_load_index(frame, &selector, 0);
    }
    return (uint32_t)targets.at[choice >= 0 && choice < targets.count ? choice : targets.count - 1];
}

/* The callee's memory is the call's scratch. */
static void begin_call(const hlo_frame *frame, const hlo_node *op)
{
    char *memory = hlo_scratch(frame, op);
    hlo_frame_header *callee = header_of(memory);

    callee->cursor = (hlo_cursor){.function = hlo_region_id(op, 0)};
    callee->caller = (uint64_t)(memory - frame->memory);
    for (int i = 0; i < hlo_operand_count(op); i++)
        callee->slots[i].data = hlo_address(frame, hlo_operand_value(op, i));
    for (int i = 0; i < hlo_result_count(op); i++)
        callee->slots[hlo_operand_count(op) + i].data = hlo_address(frame, hlo_result_value(op, i));
}

static hlo_status evaluate(hlo_frame *frame, const hlo_node *op)
{
    hlo_kernel kernel = frame->kernels[op->instr->kernel];

    if (frame->is_observed)
        return hlo_observe(frame, op, kernel);
    if (kernel)
        HLO_TRY(kernel(frame, op));
    return hlo_check_completion(frame);
}

/* Only the outermost walk can pause: a kernel that is running a region has its own state on the C stack. */
static hlo_status step(hlo_frame *frame, const hlo_node *op, hlo_cursor *cursor)
{
    if (frame->depth == 0) {
        if (frame->steps_left == 0)
            return HLO_PAUSED;
        frame->steps_left--;
    }
    HLO_TRY(hlo_check_cancellation(frame));
    if (hlo_opcode_of(op) == HLO_OP_JUMP) {
        cursor->position = jump_target(frame, op);
        return HLO_OK;
    }

    frame->is_reentered = cursor->is_inside;
    hlo_status status = evaluate(frame, op);
    cursor->is_inside = status != HLO_OK;
    cursor->position += status == HLO_OK;
    return status;
}

static hlo_status stopped_at(hlo_frame *frame, const hlo_node *op, hlo_status status)
{
#ifndef HLO_TERSE
    if (status < HLO_PAUSED && !frame->has_blamed)
        hlo_blame(op->graph, &op->graph->labels[op->instr->label], frame->diag);
#endif
    (void)op;
    frame->has_blamed = status < HLO_PAUSED;
    return status;
}

hlo_status hlo_walk(hlo_frame *frame, hlo_cursor *outermost)
{
    char *outermost_memory = frame->memory;
    hlo_cursor *cursor = outermost;

    for (;;) {
        const hlo_function_record *function = &frame->graph->functions[cursor->function];
        if (cursor->position >= function->body.count) {
            if (cursor == outermost)
                return HLO_OK;
            frame->memory -= header_of(frame->memory)->caller;
            cursor = frame->memory == outermost_memory ? outermost : &header_of(frame->memory)->cursor;
            cursor->is_inside = false;
            cursor->position++;
            continue;
        }

        hlo_node op = hlo_body_node(frame->graph, function, cursor->position);
        if (hlo_opcode_of(&op) == HLO_OP_CALL) {
            if (!cursor->is_inside)
                begin_call(frame, &op);
            cursor->is_inside = true;
            frame->memory = hlo_scratch(frame, &op);
            cursor = &header_of(frame->memory)->cursor;
            continue;
        }

        hlo_status status = step(frame, &op, cursor);
        if (status != HLO_OK) {
            frame->memory = outermost_memory;
            return stopped_at(frame, &op, status);
        }
    }
}
