/* Turns a draft into a nest as op/tile.h has it: decides which steps repeat an element and which run only once, and
 * gives each its register. */
#include "plan/tile/fuse/fuser.h"
#include "plan/tile/fuse/tiles.h"

/* A tile's registers should all stay in the first-level cache, and take little of a microcontroller's memory. */
enum { REGISTER_BYTES_ON_A_HOST = 16384, REGISTER_BYTES_ON_A_MICROCONTROLLER = 1024 };

typedef struct {
    hlo_tile_step step;
    int width;
    bool is_repeated, is_setup;
    int spread; /* the step that makes a strip of it, or HLO_NOTHING */
    const char *element;
} planned_step;

typedef struct {
    hlo_nest_draft *draft;
    const int64_t *box;
    hlo_tile tile;
    bool has_many_streams;
    hlo_tile_nest *nest;
    int count;
    planned_step steps[HLO_TILE_STEPS];
} layout;

static uint16_t view_field(int view)
{
    return view == HLO_NOTHING ? HLO_NO_VIEW : (uint16_t)view;
}

static void fold_views_in_place(const layout *l)
{
    for (hlo_draft_step *step = l->draft->steps; step < l->draft->steps + l->draft->step_count; step++) {
        step->read_view =
            step->code == HLO_STEP_FOLD ? hlo_view_folded_in_place(l->draft, &l->tile, step) : step->read_view;
        if (step->code == HLO_STEP_FOLD && step->read_view != HLO_NOTHING) {
            step->code = HLO_STEP_FOLD_VIEW;
            step->input_count = 0;
        }
    }
    hlo_drop_unused(l->draft);
}

static int as_strip(layout *l, int input)
{
    planned_step *given = &l->steps[input];

    if (given->is_repeated && given->spread == HLO_NOTHING) {
        given->spread = l->count;
        l->steps[l->count++] =
            (planned_step){{HLO_STEP_SPREAD, 0, HLO_NO_VIEW, (uint16_t)given->width, {(uint16_t)input}},
                           given->width,
                           false,
                           given->is_setup,
                           HLO_NOTHING,
                           NULL};
    }
    return given->is_repeated ? given->spread : input;
}

/* Only the second and the third operand of a step that computes can be one repeated element. */
static void plan_inputs(layout *l, const hlo_draft_step *drafted, const int *positions, planned_step *planned)
{
    int inputs[4];

    for (int i = 0; i < drafted->input_count; i++)
        inputs[i] = positions[drafted->inputs[i]];

    bool wants_mirror = drafted->input_count > 1 && l->steps[inputs[0]].is_repeated && !l->steps[inputs[1]].is_repeated;
    int mirrored = wants_mirror ? hlo_mirrored_step(drafted->code) : HLO_NO_STEP;
    if (mirrored != HLO_NO_STEP) {
        planned->step.code = (uint16_t)mirrored;
        inputs[0] = positions[drafted->inputs[1]];
        inputs[1] = positions[drafted->inputs[0]];
    }
    for (int i = 0; i < drafted->input_count; i++) {
        if (i > 0 && drafted->code < HLO_STEP_LIMIT && l->steps[inputs[i]].is_repeated)
            planned->step.detail |= i == 1 ? HLO_REPEATS_B : HLO_REPEATS_C;
        else
            inputs[i] = as_strip(l, inputs[i]);
        planned->step.operands[i] = (uint16_t)inputs[i];
        planned->is_setup &= l->steps[inputs[i]].is_setup;
    }
}

static bool is_written(const hlo_nest_draft *draft, int view)
{
    for (int s = 0; s < draft->step_count; s++)
        if (hlo_step_writes(draft->steps[s].code) && draft->steps[s].view == view)
            return true;
    return false;
}

/* Whether a view goes through all of a tensor in order. */
static bool is_stream(const hlo_nest_draft *draft, int index)
{
    const hlo_draft_view *view = &draft->views[index];
    int64_t stride = 1;

    for (int axis = draft->axes.count - 1; axis >= 0; axis--) {
        if (draft->axes.sizes[axis] > 1 && view->access.strides[axis] != stride)
            return false;
        stride *= draft->axes.sizes[axis];
    }
    return view->source >= HLO_SOURCE_RESULTS && view->index == HLO_NOTHING;
}

/* A nest goes through each of its streams in bursts, a tile at a time. With many streams that come from beyond the
 * caches, the processor's own prefetcher loses them between the bursts. Short tiles that fetch ahead make up for it. */
static bool has_many_streams(const hlo_nest_draft *draft)
{
    enum { MANY_STREAMS = 4, BEYOND_THE_CACHES = 16 << 20 };
    int64_t streams = 0, bytes = 0;

    for (int v = 0; v < draft->view_count; v++) {
        if (is_stream(draft, v)) {
            streams++;
            bytes += draft->views[v].width;
        }
    }
    return streams >= MANY_STREAMS && hlo_saturating_mul(bytes, hlo_axes_size(&draft->axes)) >= BEYOND_THE_CACHES;
}

static planned_step plan_step(layout *l, const hlo_draft_step *drafted, const int *positions)
{
    planned_step planned = {{(uint16_t)drafted->code, 0, view_field(drafted->view), 0, {0}},
                            drafted->width,
                            false,
                            !hlo_step_writes(drafted->code),
                            HLO_NOTHING,
                            drafted->element};
    hlo_tile_step *step = &planned.step;

    plan_inputs(l, drafted, positions, &planned);
    if (drafted->code == HLO_STEP_LOAD || drafted->code == HLO_STEP_GATHER)
        planned.is_setup &=
            hlo_is_always_the_same(l->draft, l->box, &l->tile, drafted->view) && !is_written(l->draft, drafted->view);
    switch (drafted->code) {
    case HLO_STEP_CONSTANT:
        planned.is_repeated = true;
        step->detail = (uint16_t)drafted->width;
        step->operands[0] = (uint16_t)l->nest->constant_count++;
        break;
    case HLO_STEP_LOAD:
        planned.is_repeated =
            l->tile.rows * l->tile.columns > 1 && hlo_is_one_element(l->draft, &l->tile, drafted->view);
        step->code = planned.is_repeated ? HLO_STEP_REPEAT : HLO_STEP_LOAD;
        step->detail = l->has_many_streams && is_stream(l->draft, drafted->view) ? HLO_FETCHES_AHEAD : 0;
        break;
    case HLO_STEP_STORE: step->detail = l->has_many_streams ? HLO_FETCHES_AHEAD : 0; break;
    case HLO_STEP_ZIP: step->detail = (uint16_t)drafted->input_count; break;
    case HLO_STEP_COPY: step->operands[0] = (uint16_t)drafted->read_view; break;
    case HLO_STEP_SCATTER: step->operands[2] = (uint16_t)drafted->combiner; break;
    case HLO_STEP_MERGE: step->operands[1] = (uint16_t)drafted->combiner; break;
    case HLO_STEP_FOLD:
    case HLO_STEP_FOLD_VIEW:
        step->operands[0] = drafted->code == HLO_STEP_FOLD ? step->operands[0] : (uint16_t)drafted->read_view;
        step->operands[1] = (uint16_t)drafted->combiner;
        step->operands[2] = (uint16_t)drafted->init_view;
        break;
    default: break;
    }
    return planned;
}

static int reader_count(const hlo_nest_draft *draft, int step)
{
    int count = 0;

    for (const hlo_draft_step *reader = draft->steps + step; reader < draft->steps + draft->step_count; reader++)
        for (int i = 0; i < reader->input_count; i++)
            count += reader->inputs[i] == step;
    return count;
}

/* Has the step that computes what is stored write it there itself. In a nest of one tile every step runs once anyway,
 * so that one leaves the setup, which may not write. That also puts it as late as can be, which helps to write in
 * place. */
static void save_store(layout *l, const hlo_draft_step *store, const planned_step *planned)
{
    planned_step *maker = &l->steps[planned->step.operands[0]];

    if (!hlo_step_computes(&maker->step) || maker->step.view != HLO_NO_VIEW)
        return;
    if (hlo_axes_size(&l->draft->axes) == l->tile.rows * l->tile.columns &&
        reader_count(l->draft, store->inputs[0]) == 1)
        maker->is_setup = false;
    if (!maker->is_setup)
        maker->step.view = planned->step.view;
}

static void plan_steps(layout *l)
{
    int positions[HLO_TILE_STEPS];

    for (int s = 0; s < l->draft->step_count; s++) {
        planned_step planned = plan_step(l, &l->draft->steps[s], positions);
        if (planned.step.code == HLO_STEP_STORE)
            save_store(l, &l->draft->steps[s], &planned);
        positions[s] = l->count;
        l->steps[l->count++] = planned;
    }
}

static void put_setup_first(layout *l)
{
    planned_step ordered[HLO_TILE_STEPS];
    uint16_t moved_to[HLO_TILE_STEPS], count = 0;

    for (int is_setup = 1; is_setup >= 0; is_setup--) {
        l->nest->setup_count = count;
        for (int s = 0; s < l->count; s++) {
            if (l->steps[s].is_setup != is_setup)
                continue;
            moved_to[s] = count;
            ordered[count] = l->steps[s];
            for (int i = 0; i < hlo_step_input_count(&l->steps[s].step); i++)
                ordered[count].step.operands[i] = moved_to[l->steps[s].step.operands[i]];
            count++;
        }
    }
    memcpy(l->steps, ordered, count * sizeof *ordered);
}

static bool folds(const hlo_tile_step *step)
{
    return step->code == HLO_STEP_FOLD || step->code == HLO_STEP_FOLD_VIEW;
}

static int64_t register_bytes_of(const layout *l, const planned_step *planned)
{
    if (folds(&planned->step))
        return l->nest->level_count * hlo_level_bytes(l->nest);
    if (planned->step.code == HLO_STEP_CONSTANT || hlo_step_writes(planned->step.code))
        return 0;
    if (planned->step.code == HLO_STEP_REPEAT)
        return 2 * HLO_TILE_BYTES;
    return hlo_align_up(hlo_align_up(l->tile.rows * l->tile.columns, HLO_TILE_LANES) * planned->width, HLO_TILE_BYTES);
}

/* Whether the register of the step `holder` is free for the step at `position`. One that computes may take that of an
 * operand which it is the last to read, if their widths are equal. */
static bool is_free(const layout *l, const int *last_reader, int holder, int position)
{
    const planned_step *held = &l->steps[holder], *next = &l->steps[position];

    if (folds(&held->step) || folds(&next->step) || (held->is_setup && last_reader[holder] >= l->nest->setup_count))
        return false;
    return last_reader[holder] < position || (last_reader[holder] == position && hlo_step_computes(&next->step) &&
                                              held->width == next->width && !held->is_repeated);
}

static void assign_registers(layout *l)
{
    int last_reader[HLO_TILE_STEPS] = {0}, holders[HLO_TILE_STEPS], count = 0;
    int64_t sizes[HLO_TILE_STEPS];

    for (int s = 0; s < l->count; s++)
        for (int i = 0; i < hlo_step_input_count(&l->steps[s].step); i++)
            last_reader[l->steps[s].step.operands[i]] = s;
    for (int s = 0; s < l->count; s++) {
        int64_t bytes = register_bytes_of(l, &l->steps[s]);
        int best = count;
        for (int r = 0; r < count && bytes > 0; r++)
            if (sizes[r] >= bytes && (best == count || sizes[r] < sizes[best]) &&
                is_free(l, last_reader, holders[r], s))
                best = r;
        if (bytes == 0)
            continue;
        l->steps[s].step.slot =
            best < count ? l->steps[holders[best]].step.slot : (uint16_t)(l->nest->register_bytes / HLO_TILE_BYTES);
        if (best == count) {
            sizes[count++] = bytes;
            l->nest->register_bytes += bytes;
        }
        holders[best] = s;
    }
}

static int64_t levels_for(const layout *l)
{
    const hlo_axes *axes = &l->draft->axes;
    int64_t tiles = 1, levels = 2;

    for (int axis = 0; axis < axes->count; axis++)
        if (axes->is_folded[axis])
            tiles *= hlo_ceil_div(axes->sizes[axis], hlo_side_of_tile(&l->tile, axis));
    for (; tiles > 1 << HLO_FOLD_FAN_BITS && levels < HLO_FOLD_LEVELS; levels++)
        tiles = hlo_ceil_div(tiles, 1 << HLO_FOLD_FAN_BITS);
    return levels;
}

/* The kept axis that is outermost in what is written, so that the slices of side-by-side nests cover the same memory.
 * One that is too short to share evenly gives way to the longest. */
static int axis_to_slice(const layout *l)
{
    enum { LONG_ENOUGH = 16 };
    const hlo_axes *axes = &l->draft->axes;
    const int64_t *strides = l->draft->views[l->draft->steps[l->draft->step_count - 1].view].access.strides;
    int best = -1;

    for (int axis = 0; axis < axes->count; axis++) {
        int64_t size = hlo_min(axes->sizes[axis], LONG_ENOUGH),
                of_best = best < 0 ? 0 : hlo_min(axes->sizes[best], LONG_ENOUGH);
        if (!axes->is_folded[axis] && (size > of_best || (size == of_best && strides[axis] > strides[best])))
            best = axis;
    }
    return best;
}

static void write_header(const layout *l)
{
    const hlo_axes *axes = &l->draft->axes;

    *l->nest = (hlo_tile_nest){.axis_count = axes->count,
                               .split = axis_to_slice(l),
                               .tile_rows = l->tile.rows,
                               .tile_columns = l->tile.columns,
                               .view_count = l->draft->view_count,
                               .guard = view_field(l->draft->guard)};
    memcpy(l->nest->sizes, axes->sizes, (size_t)axes->count * sizeof *axes->sizes);
    while (l->nest->kept_count < axes->count - 2 && !axes->is_folded[l->nest->kept_count])
        l->nest->kept_count++;
    if (l->draft->has_folds) {
        l->nest->folds = axes->is_folded[l->tile.column_axis] ? HLO_FOLDS_ROWS : HLO_FOLDS_COLUMNS;
        l->nest->level_count = levels_for(l);
    }
}

/* A count's elements are its offsets, so those are not turned into bytes. */
static void write_views(const layout *l)
{
    for (int v = 0; v < l->draft->view_count; v++) {
        const hlo_draft_view *drafted = &l->draft->views[v];
        hlo_tile_view *view = (hlo_tile_view *)hlo_nest_view(l->nest, v);
        int64_t unit = drafted->source == HLO_SOURCE_IOTA ? 1 : drafted->width;
        *view = (hlo_tile_view){drafted->source,     drafted->access.offset * unit,
                                drafted->width,      view_field((int)drafted->index),
                                drafted->last_index, drafted->index_stride * unit};
        for (int axis = 0; axis < l->draft->axes.count; axis++)
            view->strides[axis] = drafted->access.strides[axis] * unit;
    }
}

static int64_t packed_fields(uint16_t a, uint16_t b, uint16_t c, uint16_t d)
{
    return (int64_t)(a | (uint64_t)b << 16 | (uint64_t)c << 32 | (uint64_t)d << 48);
}

static void write_steps(const layout *l)
{
    int64_t *items = (int64_t *)hlo_nest_steps(l->nest);

    l->nest->step_count = l->count;
    for (const planned_step *planned = l->steps; planned < l->steps + l->count; planned++) {
        const hlo_tile_step *step = &planned->step;
        *items++ = packed_fields(step->code, step->slot, step->view, step->detail);
        *items++ = packed_fields(step->operands[0], step->operands[1], step->operands[2], step->operands[3]);
        for (int at = 0; step->code == HLO_STEP_CONSTANT && at < HLO_TILE_BYTES; at += planned->width)
            memcpy((char *)hlo_nest_constants(l->nest) + step->operands[0] * HLO_TILE_BYTES + at, planned->element,
                   (size_t)planned->width);
    }
}

static int64_t work_of(const layout *l)
{
    enum { COSTLY_STEP = 6 };
    int64_t steps = 0;

    for (int s = (int)l->nest->setup_count; s < l->count; s++)
        steps += hlo_step_is_costly(l->steps[s].step.code) ? COSTLY_STEP : 1;
    return hlo_saturating_mul(steps, hlo_axes_size(&l->draft->axes));
}

static int64_t register_budget(const hlo_fuser *fuser, const layout *l)
{
    if (hlo_is_for_microcontroller(fuser->copier))
        return REGISTER_BYTES_ON_A_MICROCONTROLLER;
    return l->has_many_streams ? REGISTER_BYTES_ON_A_HOST / 2 : REGISTER_BYTES_ON_A_HOST;
}

void hlo_lay_out(hlo_fuser *fuser, const int64_t *block_sizes, hlo_nests *nests)
{
    const size_t most_items = HLO_ITEMS_OF(hlo_tile_nest) + HLO_TILE_AXES +
                              HLO_TILE_VIEWS * (HLO_ITEMS_OF(hlo_tile_view) + HLO_TILE_AXES) +
                              HLO_TILE_STEPS * (HLO_CONSTANT_ITEMS + HLO_STEP_ITEMS);
    layout l;

    if (!hlo_builder_ok(fuser->copier->to, HLO_RESERVE(hlo_fuser_config(fuser), &nests->items, most_items)))
        return;
    l.draft = fuser->draft;
    l.box = block_sizes ? block_sizes : l.draft->axes.sizes;
    l.has_many_streams = !block_sizes && has_many_streams(l.draft);
    l.tile = hlo_choose_tile(l.draft, block_sizes, register_budget(fuser, &l));
    l.nest = (hlo_tile_nest *)(nests->items.at + nests->items.count);
    l.count = 0;
    fold_views_in_place(&l);
    write_header(&l);
    plan_steps(&l);
    put_setup_first(&l);
    assign_registers(&l);
    write_views(&l);
    write_steps(&l);
    nests->items.count = (size_t)((const int64_t *)hlo_next_nest(l.nest) - nests->items.at);
    nests->count++;
    nests->work = hlo_saturating_add(nests->work, work_of(&l));
    nests->is_ordered |= l.draft->is_ordered;
}
