/* Takes a nest through its tiles, and each tile through the steps. */
#include "tile/runner.h"

hlo_tile_thread hlo_bind_thread(const hlo_frame *frame, const hlo_node *op, int thread, ptrdiff_t work_bytes)
{
    ptrdiff_t spare_bytes = (ptrdiff_t)hlo_attr_int(op, TILE_SPARE);
    ptrdiff_t thread_bytes = (ptrdiff_t)hlo_attr_int(op, TILE_THREAD_BYTES);
    char *spare = hlo_aligned_scratch(frame, op), *mine = spare + spare_bytes + thread * thread_bytes;
    hlo_source *sources = (hlo_source *)(void *)(mine + thread_bytes - hlo_source_table_bytes(op));
    /* What lies past a tile may be another thread's to write. */
    bool is_alone = hlo_attr_int(op, TILE_THREADS) == 1;
    int results = hlo_result_count(op);

    sources[HLO_SOURCE_IOTA] = sources[HLO_SOURCE_SUMS] = (hlo_source){NULL, 0};
    sources[HLO_SOURCE_SPARE] = (hlo_source){spare, is_alone ? (uintptr_t)(spare + spare_bytes) : 0};
    for (int i = 0; i < results + hlo_operand_count(op); i++) {
        hlo_view tensor = i < results ? hlo_result(frame, op, i) : hlo_operand(frame, op, i - results);
        uintptr_t end = (uintptr_t)tensor.data + (size_t)tensor.shape.count * tensor.width;
        sources[HLO_SOURCE_RESULTS + i] = (hlo_source){tensor.data, is_alone ? end : 0};
    }
    return (hlo_tile_thread){frame, sources, mine, mine + work_bytes};
}

void hlo_begin_results(const hlo_frame *frame, const hlo_node *op)
{
    hlo_list updated = hlo_attr_list(op, TILE_UPDATED);

    for (int i = 0; i < updated.count && i < hlo_result_count(op); i++) {
        if (updated.at[i] < 0)
            continue;

        hlo_view result = hlo_result(frame, op, i);
        const char *operand = hlo_address(frame, hlo_operand_value(op, (int)updated.at[i]));
        if (result.data != operand)
            memcpy(result.data, operand, (size_t)result.shape.count * result.width);
    }
}

static void fetch_next_tile(const hlo_runner *run, ptrdiff_t view)
{
    uintptr_t bytes = (uintptr_t)run->count * (uintptr_t)hlo_runner_view(run, view)->width;
    uintptr_t next = (uintptr_t)hlo_tile_of(run, view).at + bytes;

    for (uintptr_t done = 0; done < bytes; done += HLO_TILE_BYTES)
        __builtin_prefetch((const void *)(next + done)); /* NOLINT(performance-no-int-to-ptr): it may lie outside */
}

static inline char *load(const hlo_runner *run, const hlo_tile_step *step)
{
    const hlo_tile_view *view = hlo_runner_view(run, step->view);

    if (view->source != HLO_SOURCE_IOTA && hlo_is_a_strip(run, view)) {
        char *tile = hlo_tile_of(run, step->view).at;
        if (step->detail == HLO_FETCHES_AHEAD)
            fetch_next_tile(run, step->view);
        if (run->count == run->padded ||
            (uintptr_t)tile + (size_t)run->padded * (size_t)view->width <= run->sources[view->source].readable_end)
            return tile;
    }
    return hlo_run_move(run, step);
}

static inline char *compute(const hlo_runner *run, const hlo_tile_step *step)
{
    char *result = hlo_register_of(run, step);

    if (step->view != HLO_NO_VIEW && run->count == run->padded && hlo_is_a_strip(run, hlo_runner_view(run, step->view)))
        result = hlo_tile_of(run, step->view).at;
    run->isa->steps[step->code]((size_t)run->count, result, run->strips[step->operands[0]],
                                run->strips[step->operands[1]], run->strips[step->operands[2]], step->detail);
    return result;
}

static inline bool is_stored_already(const hlo_runner *run, const hlo_tile_step *step)
{
    return run->strips[step->operands[0]] == hlo_tile_of(run, step->view).at &&
           hlo_is_a_strip(run, hlo_runner_view(run, step->view));
}

static void run_steps(const hlo_runner *run, ptrdiff_t first, ptrdiff_t end)
{
    for (ptrdiff_t s = first; s < end; s++) {
        hlo_tile_step step = hlo_unpack_step(run->steps + s * HLO_STEP_ITEMS);
        if (hlo_step_computes(&step))
            run->strips[s] = compute(run, &step);
        else if (step.code == HLO_STEP_LOAD)
            run->strips[s] = load(run, &step);
        else if (step.code == HLO_STEP_CONSTANT)
            run->strips[s] = (char *)(hlo_nest_constants(run->nest) + step.operands[0] * HLO_CONSTANT_ITEMS);
        else if (step.code != HLO_STEP_STORE || !is_stored_already(run, &step))
            run->strips[s] = hlo_run_move(run, &step);
        else if (step.detail == HLO_FETCHES_AHEAD)
            fetch_next_tile(run, step.view);
    }
}

/* Where a nest stands in its box. */
typedef struct {
    hlo_runner run;
    const hlo_box *box;
    ptrdiff_t index[HLO_TILE_AXES]; /* of the tile's first element */
} position;

static void size_tile(hlo_runner *run, ptrdiff_t rows_left, ptrdiff_t columns_left)
{
    ptrdiff_t lanes = (ptrdiff_t)run->isa->lanes;

    run->rows = hlo_least(rows_left, (ptrdiff_t)run->nest->tile_rows);
    run->columns = hlo_least(columns_left, (ptrdiff_t)run->nest->tile_columns);
    run->count = run->rows * run->columns;
    run->padded = (run->count + lanes - 1) & -lanes;
}

static void size_tile_at(position *at)
{
    int row_axis = at->run.row_axis, column_axis = at->run.column_axis;

    size_tile(&at->run, at->box->end[row_axis] - at->index[row_axis],
              at->box->end[column_axis] - at->index[column_axis]);
}

/* Moves along one axis to the next tile; at its end, goes back to the start and gives false. */
static bool advance(position *at, int axis)
{
    hlo_runner *run = &at->run;
    ptrdiff_t step = 1;

    if (axis == run->column_axis)
        step = (ptrdiff_t)run->nest->tile_columns;
    else if (axis == run->row_axis)
        step = (ptrdiff_t)run->nest->tile_rows;

    bool goes_on = at->index[axis] + step < at->box->end[axis];
    if (!goes_on)
        step = at->box->begin[axis] - at->index[axis];
    at->index[axis] += step;
    for (ptrdiff_t v = 0; step != 0 && v < (ptrdiff_t)run->nest->view_count; v++)
        run->offsets[v] += step * (ptrdiff_t)hlo_runner_view(run, v)->strides[axis];
    return goes_on;
}

/* The same over the axes from `first` up to `end`. */
static bool advance_any(position *at, int first, int end)
{
    for (int axis = end - 1; axis >= first; axis--)
        if (advance(at, axis))
            return true;
    return false;
}

static bool is_skipped(const hlo_runner *run)
{
    if (run->nest->guard == HLO_NO_VIEW)
        return false;

    const hlo_tile_view *guard = hlo_runner_view(run, (ptrdiff_t)run->nest->guard);
    return (uint64_t)hlo_index_in_row(run, guard, 0) > (uint64_t)guard->last_index;
}

static void run_tile(position *at)
{
    size_tile_at(at);
    if (!is_skipped(&at->run))
        run_steps(&at->run, (ptrdiff_t)at->run.nest->setup_count, (ptrdiff_t)at->run.nest->step_count);
}

static void finish_folds(const hlo_runner *run)
{
    for (ptrdiff_t s = (ptrdiff_t)run->nest->setup_count; s < (ptrdiff_t)run->nest->step_count; s++) {
        hlo_tile_step step = hlo_unpack_step(run->steps + s * HLO_STEP_ITEMS);
        if (step.code == HLO_STEP_FOLD || step.code == HLO_STEP_FOLD_VIEW)
            hlo_finish_fold(run, &step);
    }
}

/* All the tiles that go into the same totals come one after another. */
static void fold_tiles(const hlo_frame *frame, position *at)
{
    hlo_runner *run = &at->run;
    bool folds_rows = run->nest->folds == HLO_FOLDS_ROWS;
    int kept_axis = folds_rows ? run->row_axis : run->column_axis;
    int folded_axis = folds_rows ? run->column_axis : run->row_axis, kept_count = (int)run->nest->kept_count;

    do {
        run->tiles_folded = 0;
        do {
            if (hlo_task_is_cancelled(frame))
                return;
            run_tile(at);
            run->tiles_folded++;
        } while (advance(at, folded_axis) || advance_any(at, kept_count, run->row_axis));
        finish_folds(run);
    } while (advance(at, kept_axis) || advance_any(at, 0, kept_count));
}

static void begin_runner(hlo_runner *run, const hlo_tile_thread *thread, const hlo_tile_nest *nest)
{
    run->isa = thread->frame->isa;
    run->sources = thread->sources;
    run->nest = nest;
    run->views = (const int64_t *)hlo_nest_view(nest, 0);
    run->view_items = hlo_view_items(nest);
    run->steps = hlo_nest_steps(nest);
    run->registers = thread->scratch;
    run->strips = (char **)(void *)(thread->scratch + (ptrdiff_t)nest->register_bytes);
    run->offsets = (ptrdiff_t *)(void *)(run->strips + (ptrdiff_t)nest->step_count);
    run->column_axis = (int)nest->axis_count - 1;
    run->row_axis = run->column_axis - 1;
    for (ptrdiff_t v = 0; v < (ptrdiff_t)nest->view_count; v++)
        run->offsets[v] = (ptrdiff_t)hlo_runner_view(run, v)->offset;
}

static void run_box(const hlo_frame *frame, position *at)
{
    hlo_runner *run = &at->run;

    for (int axis = 0; axis <= run->column_axis; axis++) {
        at->index[axis] = at->box->begin[axis];
        for (ptrdiff_t v = 0; at->index[axis] != 0 && v < (ptrdiff_t)run->nest->view_count; v++)
            if (hlo_runner_view(run, v)->source != HLO_SOURCE_SUMS)
                run->offsets[v] += at->index[axis] * (ptrdiff_t)hlo_runner_view(run, v)->strides[axis];
    }
    /* The first tile is the largest, so what is set up for it serves all. */
    size_tile_at(at);
    run_steps(run, 0, (ptrdiff_t)run->nest->setup_count);
    if (run->nest->folds != HLO_FOLDS_NOTHING) {
        fold_tiles(frame, at);
        return;
    }
    do
        run_tile(at);
    while (advance_any(at, 0, run->column_axis + 1) && !hlo_task_is_cancelled(frame));
}

void hlo_begin_one_tile(hlo_runner *run, const hlo_tile_thread *thread, const hlo_tile_nest *nest)
{
    begin_runner(run, thread, nest);
    size_tile(run, (ptrdiff_t)nest->sizes[0], (ptrdiff_t)nest->sizes[1]);
}

void hlo_run_nest(const hlo_tile_thread *thread, const hlo_tile_nest *nest, const hlo_box *box)
{
    position at;
    hlo_box whole;

    if (!box && hlo_has_one_tile(nest) && nest->folds == HLO_FOLDS_NOTHING && nest->guard == HLO_NO_VIEW) {
        hlo_begin_one_tile(&at.run, thread, nest);
        run_steps(&at.run, 0, (ptrdiff_t)nest->step_count);
        return;
    }
    begin_runner(&at.run, thread, nest);
    for (int axis = 0; !box && axis < nest->axis_count; axis++) {
        whole.begin[axis] = 0;
        whole.end[axis] = (ptrdiff_t)nest->sizes[axis];
    }
    at.box = box ? box : &whole;
    run_box(thread->frame, &at);
}
