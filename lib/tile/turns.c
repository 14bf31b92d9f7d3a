/* Runs the turns of a small loop: see calls.h. */
#include <math.h>

#include "tile/calls.h"

static inline int64_t index_of(const hlo_run_shift *by)
{
    return hlo_read_index(by->index, by->width);
}

static inline char *shifted(char *address, const hlo_run_shift *by)
{
    return by->index ? address + (ptrdiff_t)(hlo_clamp(0, index_of(by), by->view->last_index) * by->view->index_stride)
                     : address;
}

static inline void move_element(const hlo_bound_call *call, size_t width)
{
    memmove(shifted(call->move.job.to.at, &call->move.to), shifted(call->move.job.from.at, &call->move.from), width);
}

static void copy(const hlo_isa *isa, const hlo_bound_call *call)
{
    hlo_copy_job job = call->move.job;

    job.to.at = shifted(job.to.at, &call->move.to);
    job.from.at = shifted(job.from.at, &call->move.from);
    isa->micro[HLO_MICRO_COPY](&job);
}

static void fill(const hlo_isa *isa, const hlo_bound_call *call)
{
    const hlo_copy_job *job = &call->move.job;

    isa->micro[HLO_MICRO_FILL](
        &(hlo_fill_job){job->to.at, shifted(job->from.at, &call->move.from), job->columns, job->width});
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HLO_LONE_STEP(id, result_type, a_type, type, formula) \
    case HLO_CALL_##id: {                                     \
        a_type a;                                             \
        type b, c;                                            \
        memcpy(&a, call->step.operands[0], sizeof a);         \
        memcpy(&b, call->step.operands[1], sizeof b);         \
        memcpy(&c, call->step.operands[2], sizeof c);         \
        result_type result = formula;                         \
        memcpy(call->step.result, &result, sizeof result);    \
        break;                                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void take_turn(const hlo_tile_thread *thread, const hlo_bound_call *call)
{
    for (;; call++) {
        switch (call->kind) {
#include "tile/lone.def"
        case HLO_CALL_STEP:
            call->step.kernel(call->step.count, call->step.result, call->step.operands[0], call->step.operands[1],
                              call->step.operands[2], call->step.repeats);
            break;
        case HLO_CALL_MOVE_1: move_element(call, 1); break;
        case HLO_CALL_MOVE_4: move_element(call, 4); break;
        case HLO_CALL_MOVE_8: move_element(call, 8); break;
        case HLO_CALL_COPY: copy(thread->frame->isa, call); break;
        case HLO_CALL_FILL: fill(thread->frame->isa, call); break;
        case HLO_CALL_FOLD: call->fold.kernel(&call->fold.job); break;
        case HLO_CALL_GUARD:
            if ((uint64_t)index_of(&call->guard.index) > (uint64_t)call->guard.index.view->last_index)
                call += call->guard.calls;
            break;
        case HLO_CALL_NEST: hlo_run_nest(thread, call->nest, NULL); break;
        case HLO_CALL_END: return;
        default: __builtin_unreachable();
        }
    }
}

void hlo_micro_TURNS(const void *given)
{
    const hlo_turns_job job = *(const hlo_turns_job *)given;
    hlo_bound_call *first = (hlo_bound_call *)(void *)job.thread->work, *end = first;

    HLO_EACH_NEST (nest, job.nests)
        end = hlo_bind_nest(job.thread, nest, end);
    end->kind = HLO_CALL_END;
    for (int64_t turn = 0; turn < job.turns && !hlo_task_is_cancelled(job.thread->frame); turn++) {
        if (job.goes_on && !*job.goes_on)
            return;
        take_turn(job.thread, first);
    }
}
