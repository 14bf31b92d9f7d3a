#include "plan/tile/fuse/draft.h"

#include <math.h>

#include "tensor/convert.h"

void hlo_begin_draft(hlo_nest_draft *draft, const hlo_axes *axes)
{
    draft->axes = *axes;
    draft->view_count = draft->step_count = 0;
    draft->guard = HLO_NOTHING;
    draft->has_folds = draft->is_ordered = draft->is_full = draft->lacks_step = false;
}

int hlo_add_view(hlo_nest_draft *draft, const hlo_draft_view *view)
{
    for (int v = 0; v < draft->view_count; v++)
        if (draft->views[v].source == view->source && memcmp(&draft->views[v], view, sizeof *view) == 0)
            return v;
    if (draft->view_count == HLO_DRAFT_VIEWS) {
        draft->is_full = true;
        return 0;
    }
    draft->views[draft->view_count] = *view;
    return draft->view_count++;
}

int hlo_add_draft_step(hlo_nest_draft *draft, const hlo_draft_step *step)
{
    for (int s = 0; s < draft->step_count; s++)
        if (draft->steps[s].code == step->code && memcmp(&draft->steps[s], step, sizeof *step) == 0)
            return s;
    if (draft->step_count == HLO_DRAFT_STEPS) {
        draft->is_full = true;
        return 0;
    }
    draft->steps[draft->step_count] = *step;
    return draft->step_count++;
}

int hlo_add_load(hlo_nest_draft *draft, const hlo_draft_view *view)
{
    hlo_draft_step load = hlo_step_with_view(HLO_STEP_LOAD, hlo_add_view(draft, view));

    load.width = (int)view->width;
    return hlo_add_draft_step(draft, &load);
}

int hlo_add_constant(hlo_nest_draft *draft, const void *element, int width)
{
    hlo_draft_step constant = hlo_step_with_view(HLO_STEP_CONSTANT, HLO_NOTHING);

    constant.width = width;
    memcpy(constant.element, element, (size_t)width);
    return hlo_add_draft_step(draft, &constant);
}

int hlo_add_number(hlo_nest_draft *draft, hlo_dtype dtype, double number)
{
    hlo_number element;
    bool is_open;

    hlo_set_element(dtype, &element, 0, hlo_convert_number((hlo_number){.r = number}, HLO_F64, dtype, &is_open));
    return hlo_add_constant(draft, &element, hlo_dtypes[dtype].bytes);
}

double hlo_constant_number(const hlo_nest_draft *draft, int step, hlo_dtype dtype)
{
    hlo_number element;
    bool is_open;

    if (draft->steps[step].code != HLO_STEP_CONSTANT)
        return NAN;
    memcpy(&element, draft->steps[step].element, sizeof draft->steps[step].element);
    return hlo_convert_number(hlo_get_element(dtype, &element, 0), dtype, HLO_F64, &is_open).r;
}

static void drop_unused_steps(hlo_nest_draft *draft)
{
    bool is_used[HLO_DRAFT_STEPS] = {false};
    int moved_to[HLO_DRAFT_STEPS], kept = 0;

    for (int s = draft->step_count - 1; s >= 0; s--) {
        is_used[s] |= hlo_step_writes(draft->steps[s].code);
        for (int i = 0; is_used[s] && i < draft->steps[s].input_count; i++)
            is_used[draft->steps[s].inputs[i]] = true;
    }
    for (int s = 0; s < draft->step_count; s++) {
        hlo_draft_step step = draft->steps[s];
        if (!is_used[s])
            continue;
        for (int i = 0; i < step.input_count; i++)
            step.inputs[i] = moved_to[step.inputs[i]];
        moved_to[s] = kept;
        draft->steps[kept++] = step;
    }
    draft->step_count = kept;
}

/* A view's index comes before it. Both tables here have a first entry for HLO_NOTHING. */
static void drop_unused_views(hlo_nest_draft *draft)
{
    bool is_used[1 + HLO_DRAFT_VIEWS] = {false};
    int moved_to[1 + HLO_DRAFT_VIEWS] = {HLO_NOTHING}, kept = 0;

    for (const hlo_draft_step *step = draft->steps; step < draft->steps + draft->step_count; step++)
        is_used[1 + step->view] = is_used[1 + step->read_view] = is_used[1 + step->init_view] = true;
    for (int v = draft->view_count - 1; v >= 0; v--)
        is_used[1 + draft->views[v].index] |= is_used[1 + v];
    for (int v = 0; v < draft->view_count; v++) {
        if (!is_used[1 + v])
            continue;
        moved_to[1 + v] = kept;
        draft->views[kept] = draft->views[v];
        draft->views[kept++].index = moved_to[1 + draft->views[v].index];
    }
    draft->view_count = kept;
    draft->guard = moved_to[1 + draft->guard];
    for (hlo_draft_step *step = draft->steps; step < draft->steps + draft->step_count; step++) {
        step->view = moved_to[1 + step->view];
        step->read_view = moved_to[1 + step->read_view];
        step->init_view = moved_to[1 + step->init_view];
    }
}

void hlo_drop_unused(hlo_nest_draft *draft)
{
    drop_unused_steps(draft);
    drop_unused_views(draft);
}
