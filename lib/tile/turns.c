/* Runs the turns of a counted loop. Its nests are so small that finding out where a step's strips lie would take longer
 * than the step does. But a nest of one tile has them in the same places in every turn. So each of its steps is first
 * *bound*: written down as a call with all of its addresses. Only a view's index is looked at anew. */
#include "tile/runner.h"

/* An address that lies further on by a number which is known only in the turn. */
typedef struct {
    const char *index; /* NULL if there is none */
    const hlo_tile_view *view;
    bool is_wide;
} shift;

typedef enum { COMPUTES, MOVES_4, MOVES_8, COPIES, FILLS, SKIPS, RUNS_NEST } call_kind;

typedef struct {
    call_kind kind;
    union {
        struct {
            hlo_step_kernel_fn *kernel;
            size_t count;
            char *result;
            const char *operands[3];
            unsigned repeats;
        } step;
        struct {
            hlo_copy_job job; /* a fill has the bytes for its columns */
            shift to, from;
        } move;
        struct {
            shift index;
            ptrdiff_t calls; /* to skip, if that is out of range */
        } guard;
        const hlo_tile_nest *nest;
    };
} call;

_Static_assert(sizeof(call) <= HLO_BOUND_STEP_BYTES, "a bound step must fit the scratch that it is given");

/* ---- Binding ---- */

static bool can_bind(const hlo_tile_nest *nest)
{
    if (!hlo_has_one_tile(nest))
        return false;
    for (ptrdiff_t s = 0; s < nest->step_count; s++) {
        hlo_tile_step step = hlo_nest_step(nest, s);
        if (step.code == HLO_STEP_GATHER || (step.code > HLO_STEP_STORE && step.code != HLO_STEP_COPY))
            return false;
    }
    for (ptrdiff_t v = 0; v < nest->view_count; v++) {
        const hlo_tile_view *view = hlo_nest_view(nest, v);
        if (view->source == HLO_SOURCE_COUNT ||
            (view->index != HLO_NO_VIEW && hlo_nest_view(nest, (ptrdiff_t)view->index)->strides[0] != 0))
            return false;
    }
    return true;
}

static shift shift_of(const hlo_runner *run, const hlo_tile_view *view)
{
    if (view->index == HLO_NO_VIEW)
        return (shift){NULL, view, false};

    const hlo_tile_view *index = hlo_runner_view(run, (ptrdiff_t)view->index);
    return (shift){run->sources[index->source].start + index->offset, view, index->width == sizeof(int64_t)};
}

/* Where a move reads or writes. */
typedef struct {
    hlo_plane plane;
    shift shift;
} place;

static place in_view(const hlo_runner *run, ptrdiff_t index)
{
    const hlo_tile_view *view = hlo_runner_view(run, index);

    return (place){
        {run->sources[view->source].start + view->offset, (ptrdiff_t)view->strides[0], (ptrdiff_t)view->strides[1]},
        shift_of(run, view)};
}

static place in_strip(const hlo_runner *run, char *strip, ptrdiff_t width)
{
    return (place){{strip, run->columns * width, width}, {NULL, NULL, false}};
}

static call moving(const hlo_runner *run, place to, place from, ptrdiff_t width)
{
    call bound = {
        COPIES,
        .move = {{to.plane, from.plane, (size_t)run->rows, (size_t)run->columns, (size_t)width}, to.shift, from.shift}};

    if (run->count == 1 && (width == 4 || width == 8))
        bound.kind = width == 4 ? MOVES_4 : MOVES_8;
    return bound;
}

static call filling(const hlo_runner *run, char *strip, place from, ptrdiff_t count, ptrdiff_t width)
{
    call bound = moving(run, in_strip(run, strip, width), from, width);

    bound.kind = FILLS;
    bound.move.job.columns = (size_t)(count * width);
    return bound;
}

/* Whether steps can use a view's elements where they lie. */
static bool is_whole_strip(const hlo_runner *run, const hlo_tile_view *view)
{
    return run->count == run->padded && hlo_is_a_strip(run, view);
}

/* In a nest of one element, a step is *lone* if nothing reads its result as a vector. */
static void find_lone_steps(const hlo_runner *run, bool *is_lone)
{
    ptrdiff_t count = (ptrdiff_t)run->nest->step_count;

    memset(is_lone, run->count == 1, (size_t)count);
    for (ptrdiff_t s = count - 1; s >= 0; s--) {
        hlo_tile_step step = hlo_nest_step(run->nest, s);
        if (!hlo_step_computes(&step))
            continue;
        is_lone[s] = is_lone[s] && hlo_lone_kernel(step.code);
        for (int i = 0; i < hlo_step_input_count(&step) && !is_lone[s]; i++)
            is_lone[step.operands[i]] = false;
    }
}

static call computing(const hlo_runner *run, const hlo_tile_step *step, bool is_lone, char *result)
{
    hlo_step_kernel_fn *kernel = is_lone ? hlo_lone_kernel(step->code) : run->isa->steps[step->code];
    call bound = {COMPUTES, .step = {kernel, (size_t)run->count, result, {NULL}, step->detail}};

    for (int i = 0; i < (int)HLO_COUNT(bound.step.operands); i++)
        bound.step.operands[i] = run->strips[step->operands[i < hlo_step_input_count(step) ? i : 0]];
    return bound;
}

/* Gives where the step's result will lie, and adds its call if it needs one. */
static char *bind_step(const hlo_runner *run, const hlo_tile_step *step, bool is_lone, call **next)
{
    const hlo_tile_view *view = step->view == HLO_NO_VIEW ? NULL : hlo_runner_view(run, step->view);
    bool works_in_view = view && view->index == HLO_NO_VIEW && (is_lone || is_whole_strip(run, view));
    char *result = hlo_register_of(run, step);

    if (hlo_step_computes(step)) {
        result = works_in_view ? in_view(run, step->view).plane.at : result;
        *(*next)++ = computing(run, step, is_lone, result);
        return result;
    }
    if (step->code == HLO_STEP_CONSTANT)
        return (char *)(hlo_nest_constants(run->nest) + step->operands[0] * HLO_CONSTANT_ITEMS);
    if (step->code == HLO_STEP_SPREAD && run->count == 1 &&
        hlo_nest_step(run->nest, step->operands[0]).code == HLO_STEP_CONSTANT)
        return run->strips[step->operands[0]];
    if (step->code == HLO_STEP_SPREAD) {
        *(*next)++ =
            filling(run, result, in_strip(run, run->strips[step->operands[0]], step->detail), run->count, step->detail);
        return result;
    }

    ptrdiff_t width = (ptrdiff_t)hlo_runner_view(run, step->view)->width;
    place there = in_view(run, step->view);
    if (step->code == HLO_STEP_COPY)
        *(*next)++ = moving(run, there, in_view(run, step->operands[0]), width);
    else if (step->code == HLO_STEP_STORE && (run->strips[step->operands[0]] != there.plane.at || !works_in_view))
        *(*next)++ = moving(run, there, in_strip(run, run->strips[step->operands[0]], width), width);
    else if (step->code == HLO_STEP_LOAD && works_in_view)
        return there.plane.at;
    /* A vector that is read just after part of it was written has to wait, so a single element fills its register. */
    else if (step->code == HLO_STEP_REPEAT || (step->code == HLO_STEP_LOAD && run->count == 1 && !is_lone))
        *(*next)++ = filling(run, result, there, step->code == HLO_STEP_REPEAT ? HLO_TILE_BYTES / width : 1, width);
    else if (step->code == HLO_STEP_LOAD)
        *(*next)++ = moving(run, in_strip(run, result, width), there, width);
    return result;
}

static call *bind_nest(const hlo_tile_thread *thread, const hlo_tile_nest *nest, call *next)
{
    call *first = next;
    hlo_runner run;
    bool is_lone[HLO_TILE_STEPS];

    if (!can_bind(nest)) {
        *next = (call){RUNS_NEST, .nest = nest};
        return next + 1;
    }
    hlo_begin_one_tile(&run, thread, nest);
    find_lone_steps(&run, is_lone);
    if (nest->guard != HLO_NO_VIEW)
        *next++ = (call){SKIPS, .guard = {shift_of(&run, hlo_runner_view(&run, (ptrdiff_t)nest->guard)), 0}};
    for (ptrdiff_t s = 0; s < nest->step_count; s++) {
        hlo_tile_step step = hlo_nest_step(nest, s);
        run.strips[s] = bind_step(&run, &step, is_lone[s], &next);
    }
    if (nest->guard != HLO_NO_VIEW)
        first->guard.calls = next - first - 1;
    return next;
}

/* ---- Running ---- */

static inline int64_t index_of(const shift *by)
{
    int32_t narrow;
    int64_t wide;

    if (by->is_wide) {
        memcpy(&wide, by->index, sizeof wide);
        return wide;
    }
    memcpy(&narrow, by->index, sizeof narrow);
    return narrow;
}

static inline char *shifted(char *address, const shift *by)
{
    return by->index ? address + (ptrdiff_t)(hlo_clamp(0, index_of(by), by->view->last_index) * by->view->index_stride)
                     : address;
}

static inline void move(const hlo_isa *isa, const call *c)
{
    const hlo_copy_job *bound = &c->move.job;
    char *to = shifted(bound->to.at, &c->move.to), *from = shifted(bound->from.at, &c->move.from);

    if (c->kind == FILLS) {
        isa->micro[HLO_MICRO_FILL](&(hlo_fill_job){to, from, bound->columns, bound->width});
    } else if (c->kind == MOVES_4) {
        memmove(to, from, 4);
    } else if (c->kind == MOVES_8) {
        memmove(to, from, 8);
    } else {
        hlo_copy_job job = *bound;
        job.to.at = to;
        job.from.at = from;
        isa->micro[HLO_MICRO_COPY](&job);
    }
}

void hlo_micro_TURNS(const void *given)
{
    const hlo_turns_job *job = given;
    const hlo_tile_thread *thread = job->thread;
    const hlo_isa *isa = thread->frame->isa;
    call *first = (call *)(void *)thread->work, *end = first;

    HLO_EACH_NEST (nest, job->nests)
        end = bind_nest(thread, nest, end);
    for (int64_t turn = 0; turn < job->turns && !hlo_task_is_cancelled(thread->frame); turn++) {
        for (const call *c = first; c < end; c++) {
            if (c->kind == COMPUTES)
                c->step.kernel(c->step.count, c->step.result, c->step.operands[0], c->step.operands[1],
                               c->step.operands[2], c->step.repeats);
            else if (c->kind == RUNS_NEST)
                hlo_run_nest(thread, c->nest, NULL);
            else if (c->kind != SKIPS)
                move(isa, c);
            else if ((uint64_t)index_of(&c->guard.index) > (uint64_t)c->guard.index.view->last_index)
                c += c->guard.calls;
        }
    }
}
