/* Writes the steps of a nest down as calls: see calls.h. */
#include "tile/calls.h"

static bool can_bind(const hlo_tile_nest *nest)
{
    if (!hlo_has_one_tile(nest) || (nest->folds != HLO_FOLDS_NOTHING && nest->guard != HLO_NO_VIEW))
        return false;
    for (ptrdiff_t s = 0; s < nest->step_count; s++) {
        hlo_tile_step step = hlo_nest_step(nest, s);
        if (step.code == HLO_STEP_GATHER || step.code == HLO_STEP_ZIP || step.code == HLO_STEP_SCATTER ||
            step.code == HLO_STEP_MERGE)
            return false;
        if (step.code == HLO_STEP_FOLD_VIEW && hlo_nest_view(nest, step.operands[0])->index != HLO_NO_VIEW)
            return false;
    }
    for (ptrdiff_t v = 0; v < nest->view_count; v++) {
        const hlo_tile_view *view = hlo_nest_view(nest, v);
        if (view->source == HLO_SOURCE_IOTA ||
            (view->index != HLO_NO_VIEW && hlo_nest_view(nest, (ptrdiff_t)view->index)->strides[0] != 0))
            return false;
    }
    return true;
}

static hlo_run_shift shift_of(const hlo_runner *run, const hlo_tile_view *view)
{
    if (view->index == HLO_NO_VIEW)
        return (hlo_run_shift){NULL, view, 0};

    const hlo_tile_view *index = hlo_runner_view(run, (ptrdiff_t)view->index);
    return (hlo_run_shift){run->sources[index->source].start + index->offset, view, (size_t)index->width};
}

/* Where a move reads or writes. */
typedef struct {
    hlo_plane plane;
    hlo_run_shift shift;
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
    return (place){{strip, run->columns * width, width}, {NULL, NULL, 0}};
}

static hlo_bound_call moving(const hlo_runner *run, place to, place from, ptrdiff_t width)
{
    hlo_bound_call bound = {
        HLO_CALL_COPY,
        .move = {{to.plane, from.plane, (size_t)run->rows, (size_t)run->columns, (size_t)width}, to.shift, from.shift}};

    if (run->count == 1 && width == 1)
        bound.kind = HLO_CALL_MOVE_1;
    if (run->count == 1 && (width == 4 || width == 8))
        bound.kind = width == 4 ? HLO_CALL_MOVE_4 : HLO_CALL_MOVE_8;
    return bound;
}

static hlo_bound_call filling(const hlo_runner *run, char *strip, place from, ptrdiff_t count, ptrdiff_t width)
{
    hlo_bound_call bound = moving(run, in_strip(run, strip, width), from, width);

    bound.kind = HLO_CALL_FILL;
    bound.move.job.columns = (size_t)(count * width);
    return bound;
}

static hlo_call_kind lone_kind(unsigned code)
{
    switch (code) {
#define HLO_LONE_STEP(id, ...) \
    case HLO_STEP_##id:        \
        return HLO_CALL_##id;
#include "tile/lone.def"
#undef HLO_LONE_STEP
    default: return HLO_CALL_STEP;
    }
}

static hlo_call_kind kind_of(const hlo_runner *run, unsigned code)
{
    return run->count == 1 ? lone_kind(code) : HLO_CALL_STEP;
}

/* A lone step reads three operands, so it gets its last again for any that it does not take. */
static hlo_bound_call computing(const hlo_runner *run, const hlo_tile_step *step, char *result)
{
    hlo_bound_call bound = {kind_of(run, step->code),
                            .step = {result, {NULL}, run->isa->steps[step->code], (size_t)run->count, step->detail}};

    for (int i = 0; i < (int)HLO_COUNT(bound.step.operands); i++)
        bound.step.operands[i] = run->strips[step->operands[hlo_least(i, hlo_step_input_count(step) - 1)]];
    return bound;
}

/* As folds.c does it: the tile's totals are combined with the init value, and then written. */
static hlo_bound_call *bind_fold(const hlo_runner *run, const hlo_tile_step *step, hlo_bound_call *next)
{
    ptrdiff_t width = (ptrdiff_t)hlo_runner_view(run, step->view)->width;
    char *inits = hlo_register_of(run, step), *totals = inits + hlo_level_bytes(run->nest);
    place init = in_view(run, step->operands[2]), to = in_view(run, step->view);
    hlo_runner kept = *run;

    kept.rows = 1;
    kept.count = kept.columns = run->nest->folds == HLO_FOLDS_ROWS ? run->rows : run->columns;
    if (run->nest->folds == HLO_FOLDS_ROWS)
        to.plane.column = to.plane.row;
    *next = (hlo_bound_call){.kind = HLO_CALL_FOLD};
    next->fold.kernel = hlo_fold_job_for(run, step, totals, &next->fold.job);
    next++;

    hlo_bound_call combining = {
        kind_of(&kept, step->operands[1]),
        .step = {inits, {inits, totals, totals}, run->isa->steps[step->operands[1]], (size_t)kept.count, 0}};
    if (combining.kind != HLO_CALL_STEP && !init.shift.index)
        combining.step.operands[0] = init.plane.at;
    else
        *next++ = filling(&kept, inits, init, kept.count, width);
    *next++ = combining;
    *next++ = moving(&kept, to, in_strip(&kept, inits, width), width);
    return next;
}

/* Whether a step can use its view's elements where they lie. */
static bool works_in_view(const hlo_runner *run, const hlo_tile_step *step)
{
    const hlo_tile_view *view = step->view == HLO_NO_VIEW ? NULL : hlo_runner_view(run, step->view);
    bool takes_one_element = hlo_step_computes(step) ? kind_of(run, step->code) != HLO_CALL_STEP : run->count == 1;

    return view && view->index == HLO_NO_VIEW &&
           (takes_one_element || (run->count == run->padded && hlo_is_a_strip(run, view)));
}

/* Gives where the step's result will lie, and adds its calls if it needs any. */
static char *bind_step(const hlo_runner *run, const hlo_tile_step *step, hlo_bound_call **next)
{
    char *result = hlo_register_of(run, step);

    if (hlo_step_computes(step)) {
        result = works_in_view(run, step) ? in_view(run, step->view).plane.at : result;
        *(*next)++ = computing(run, step, result);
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
    switch (step->code) {
    case HLO_STEP_LOAD:
        if (works_in_view(run, step))
            return there.plane.at;
        *(*next)++ = moving(run, in_strip(run, result, width), there, width);
        break;
    case HLO_STEP_REPEAT: *(*next)++ = filling(run, result, there, HLO_TILE_BYTES / width, width); break;
    case HLO_STEP_COPY: *(*next)++ = moving(run, there, in_view(run, step->operands[0]), width); break;
    case HLO_STEP_STORE:
        if (run->strips[step->operands[0]] != there.plane.at || !works_in_view(run, step))
            *(*next)++ = moving(run, there, in_strip(run, run->strips[step->operands[0]], width), width);
        break;
    default: *next = bind_fold(run, step, *next); break;
    }
    return result;
}

/* In a nest of one element, finds the steps that give that element alone, although a vector step reads it. */
static void find_steps_to_fill(const hlo_runner *run, bool *needs_filling)
{
    memset(needs_filling, 0, (size_t)run->nest->step_count);
    for (ptrdiff_t s = 0; s < run->nest->step_count && run->count == 1; s++) {
        hlo_tile_step step = hlo_nest_step(run->nest, s);
        bool reads_vectors =
            hlo_step_computes(&step) ? lone_kind(step.code) == HLO_CALL_STEP : step.code == HLO_STEP_FOLD;
        for (int i = 0; reads_vectors && i < hlo_step_input_count(&step); i++) {
            unsigned code = hlo_nest_step(run->nest, step.operands[i]).code;
            needs_filling[step.operands[i]] = code == HLO_STEP_LOAD || lone_kind(code) != HLO_CALL_STEP;
        }
    }
}

/* A vector that is read just after part of it was written has to wait, so the element fills its whole register. */
static hlo_bound_call filling_register(const hlo_runner *run, const hlo_tile_step *step, char **strip)
{
    ptrdiff_t width =
        hlo_step_computes(step) ? hlo_step_widths[step->code][0] : (ptrdiff_t)hlo_runner_view(run, step->view)->width;
    place element = in_strip(run, *strip, width);

    *strip = hlo_register_of(run, step);
    return filling(run, *strip, element, 1, width);
}

hlo_bound_call *hlo_bind_nest(const hlo_tile_thread *thread, const hlo_tile_nest *nest, hlo_bound_call *next)
{
    hlo_bound_call *first = next;
    hlo_runner run;
    bool needs_filling[HLO_TILE_STEPS];

    if (!can_bind(nest)) {
        *next = (hlo_bound_call){HLO_CALL_NEST, .nest = nest};
        return next + 1;
    }
    hlo_begin_one_tile(&run, thread, nest);
    find_steps_to_fill(&run, needs_filling);
    if (nest->guard != HLO_NO_VIEW)
        *next++ = (hlo_bound_call){HLO_CALL_GUARD,
                                   .guard = {shift_of(&run, hlo_runner_view(&run, (ptrdiff_t)nest->guard)), 0}};
    for (ptrdiff_t s = 0; s < nest->step_count; s++) {
        hlo_tile_step step = hlo_nest_step(nest, s);
        run.strips[s] = bind_step(&run, &step, &next);
        if (needs_filling[s])
            *next++ = filling_register(&run, &step, &run.strips[s]);
    }
    if (nest->guard != HLO_NO_VIEW)
        first->guard.calls = next - first - 1;
    return next;
}
