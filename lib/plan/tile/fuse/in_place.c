/* Decides whether what some nests write may lie in the place of what they read. */
#include "plan/tile/fuse/fuser.h"

static bool lie_alike(const hlo_tile_nest *nest, const hlo_tile_view *a, const hlo_tile_view *b)
{
    return a->offset == b->offset && a->width == b->width && a->index == HLO_NO_VIEW && b->index == HLO_NO_VIEW &&
           a->last_index == 0 && b->last_index == 0 &&
           memcmp(a->strides, b->strides, (size_t)nest->axis_count * sizeof *a->strides) == 0;
}

typedef struct {
    int64_t first, end;
} byte_range;

static byte_range range_of(const hlo_tile_nest *nest, const hlo_tile_view *view)
{
    byte_range range = {view->offset, view->offset + view->width + view->last_index * view->index_stride};

    for (int64_t axis = 0; axis < nest->axis_count; axis++) {
        range.first += hlo_min(view->strides[axis], 0) * (nest->sizes[axis] - 1);
        range.end += hlo_max(view->strides[axis], 0) * (nest->sizes[axis] - 1);
    }
    return range;
}

/* A write, and the source whose place it would take. */
typedef struct {
    const hlo_tile_nest *nest;
    const hlo_tile_view *written;
    int64_t operand;
} hazard;

/* Whether the write could change what is read through a view. Each element is read before the same one is written,
 * unless the reading step comes later. */
static bool spoils(const hazard *h, int64_t index, bool is_read_later)
{
    const hlo_tile_view *read = hlo_nest_view(h->nest, (ptrdiff_t)index);
    byte_range a = range_of(h->nest, h->written), b = range_of(h->nest, read);

    if (read->index != HLO_NO_VIEW && hlo_nest_view(h->nest, (ptrdiff_t)read->index)->source == h->operand)
        return true;
    if (read->source != h->operand || a.end <= b.first || b.end <= a.first)
        return false;
    return is_read_later || !lie_alike(h->nest, h->written, read);
}

/* A loaded strip may lie in its source, so a step that uses one reads that. */
static bool spoils_step(const hazard *h, const hlo_tile_step *step, bool is_later)
{
    for (int i = 0; i < hlo_step_input_count(step); i++) {
        hlo_tile_step input = hlo_nest_step(h->nest, step->operands[i]);
        if (input.code == HLO_STEP_LOAD && spoils(h, input.view, is_later))
            return true;
    }
    if ((step->code == HLO_STEP_COPY || step->code == HLO_STEP_FOLD_VIEW) && spoils(h, step->operands[0], is_later))
        return true;
    if ((step->code == HLO_STEP_FOLD || step->code == HLO_STEP_FOLD_VIEW) && spoils(h, step->operands[2], true))
        return true;
    return !hlo_step_computes(step) && step->view != HLO_NO_VIEW && spoils(h, step->view, is_later);
}

/* With several tiles, a step before the write comes after it too, for the next tile. */
static bool is_safe_write(const hlo_tile_nest *nest, ptrdiff_t position, int64_t operand, bool is_cut)
{
    hlo_tile_step writer = hlo_nest_step(nest, position);
    hazard h = {nest, hlo_nest_view(nest, writer.view), operand};

    if (writer.code != HLO_STEP_STORE && writer.code != HLO_STEP_COPY && !hlo_step_computes(&writer))
        return false;
    for (ptrdiff_t s = hlo_has_one_tile(nest) && !is_cut ? position : 0; s < nest->step_count; s++) {
        hlo_tile_step step = hlo_nest_step(nest, s);
        if (spoils_step(&h, &step, s > position))
            return false;
    }
    return true;
}

static bool uses(const hlo_tile_nest *nest, int64_t source)
{
    for (ptrdiff_t v = 0; v < nest->view_count; v++)
        if (hlo_nest_view(nest, v)->source == source)
            return true;
    return false;
}

bool hlo_may_take_place_of(const hlo_nests *nests, int64_t result, int64_t operand, bool is_cut)
{
    hlo_list plan = hlo_plan_of(nests);
    bool is_written = false;

    HLO_EACH_NEST (nest, plan) {
        bool reads_operand = uses(nest, operand);
        if (reads_operand && is_written)
            return false;
        for (ptrdiff_t s = 0; s < nest->step_count; s++) {
            hlo_tile_step step = hlo_nest_step(nest, s);
            bool writes = hlo_step_computes(&step) || hlo_step_writes(step.code);
            if (!writes || step.view == HLO_NO_VIEW || hlo_nest_view(nest, step.view)->source != result)
                continue;
            if (reads_operand && !is_safe_write(nest, s, operand, is_cut))
                return false;
            is_written = true;
        }
    }
    return true;
}
