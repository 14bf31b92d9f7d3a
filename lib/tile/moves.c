/* The steps that move elements between views and registers. */
#include "tile/runner.h"

static hlo_plane strip_plane(const hlo_runner *run, char *strip, ptrdiff_t width)
{
    return (hlo_plane){strip, run->columns * width, width};
}

static ptrdiff_t width_of_view(const hlo_runner *run, ptrdiff_t view)
{
    return (ptrdiff_t)hlo_runner_view(run, view)->width;
}

/* Copies a view's tile, of which each row may lie where an index says. */
static inline void copy_from_view(const hlo_runner *run, hlo_plane to, ptrdiff_t index)
{
    const hlo_tile_view *view = hlo_runner_view(run, index);
    hlo_copy_job job = {to, hlo_tile_of(run, index), (size_t)run->rows, (size_t)run->columns, (size_t)view->width};

    if (hlo_rows_lie_evenly(run, view)) {
        run->isa->micro[HLO_MICRO_COPY](&job);
        return;
    }

    char *unshifted = run->sources[view->source].start + run->offsets[index];
    bool has_runs = to.column == (ptrdiff_t)job.width && job.from.column == (ptrdiff_t)job.width;
    job.rows = 1;
    for (ptrdiff_t row = 0; row < run->rows; row++) {
        job.to.at = to.at + row * to.row;
        job.from.at = unshifted + row * job.from.row + hlo_shift_in_row(run, view, row);
        if (has_runs)
            memmove(job.to.at, job.from.at, job.columns * job.width);
        else
            run->isa->micro[HLO_MICRO_COPY](&job);
    }
}

static void count_rows(const hlo_runner *run, ptrdiff_t index, char *strip, ptrdiff_t rows, ptrdiff_t columns)
{
    const hlo_tile_view *view = hlo_runner_view(run, index);
    hlo_count_job job = {strip, run->offsets[index], (ptrdiff_t)view->strides[run->column_axis], (size_t)columns,
                         (size_t)view->width};

    for (ptrdiff_t row = 0; row < rows; row++) {
        run->isa->micro[HLO_MICRO_COUNT](&job);
        job.to += job.count * job.width;
        job.first += (ptrdiff_t)view->strides[run->row_axis];
    }
}

static void fill(const hlo_runner *run, char *to, const char *element, ptrdiff_t count, ptrdiff_t width)
{
    run->isa->micro[HLO_MICRO_FILL](&(hlo_fill_job){to, element, (size_t)(count * width), (size_t)width});
}

static void repeat(const hlo_runner *run, ptrdiff_t view, char *to)
{
    const char *element = to;

    if (hlo_runner_view(run, view)->source == HLO_SOURCE_IOTA)
        count_rows(run, view, to, 1, 1);
    else
        element = hlo_tile_of(run, view).at;
    fill(run, to, element, HLO_TILE_BYTES / width_of_view(run, view), width_of_view(run, view));
}

static void load_into(const hlo_runner *run, ptrdiff_t view, char *strip)
{
    if (hlo_runner_view(run, view)->source == HLO_SOURCE_IOTA)
        count_rows(run, view, strip, run->rows, run->columns);
    else
        copy_from_view(run, strip_plane(run, strip, width_of_view(run, view)), view);
}

static void zip(const hlo_runner *run, const hlo_tile_step *step)
{
    hlo_plane to = hlo_tile_of(run, step->view);
    hlo_zip_job job = {.stride = to.column, .ways = step->detail, .count = (size_t)run->columns};

    for (ptrdiff_t row = 0; row < run->rows; row++) {
        job.to = to.at + row * to.row;
        for (size_t i = 0; i < job.ways; i++)
            job.strips[i] = run->strips[step->operands[i]] + row * run->columns * (ptrdiff_t)sizeof(int32_t);
        run->isa->micro[HLO_MICRO_ZIP](&job);
    }
}

static hlo_indexed_job indexed_job(const hlo_runner *run, const hlo_tile_step *step, char *strip)
{
    const hlo_tile_view *view = hlo_runner_view(run, step->view);

    return (hlo_indexed_job){.table = hlo_tile_of(run, step->view).at,
                             .strip = strip,
                             .indices = (const int32_t *)(void *)run->strips[step->operands[0]],
                             .count = (size_t)run->count,
                             .width = (size_t)view->width,
                             .stride = (ptrdiff_t)view->index_stride,
                             .last_index = (int32_t)view->last_index};
}

static void gather(const hlo_runner *run, const hlo_tile_step *step)
{
    hlo_indexed_job job = indexed_job(run, step, hlo_register_of(run, step));

    run->isa->micro[HLO_MICRO_GATHER](&job);
}

static void scatter(const hlo_runner *run, const hlo_tile_step *step)
{
    hlo_indexed_job job = indexed_job(run, step, run->strips[step->operands[1]]);

    job.combiner = step->operands[2];
    job.combine = job.combiner == HLO_NO_STEP ? NULL : run->isa->steps[job.combiner];
    run->isa->micro[HLO_MICRO_SCATTER](&job);
}

static void merge(const hlo_runner *run, const hlo_tile_step *step)
{
    const hlo_tile_view *view = hlo_runner_view(run, step->view);
    hlo_plane indices = hlo_tile_of(run, (ptrdiff_t)view->index);
    unsigned combiner = step->operands[1];
    hlo_merge_job job = {.table = run->sources[view->source].start + run->offsets[step->view],
                         .strip = run->strips[step->operands[0]],
                         .indices = indices.at,
                         .rows = (size_t)run->rows,
                         .row_bytes = (size_t)(run->columns * (ptrdiff_t)view->width),
                         .index_width = (size_t)width_of_view(run, (ptrdiff_t)view->index),
                         .table_row = (ptrdiff_t)view->strides[run->row_axis],
                         .index_row = indices.row,
                         .stride = (ptrdiff_t)view->index_stride,
                         .last_index = view->last_index,
                         .combiner = combiner,
                         .combine = combiner == HLO_NO_STEP ? NULL : run->isa->steps[combiner]};

    run->isa->micro[HLO_MICRO_MERGE](&job);
}

static void store(const hlo_runner *run, const hlo_tile_step *step)
{
    ptrdiff_t width = width_of_view(run, step->view);

    hlo_copy_plane(run->isa, hlo_tile_of(run, step->view), strip_plane(run, run->strips[step->operands[0]], width),
                   run->rows, run->columns, width);
}

char *hlo_run_move(const hlo_runner *run, const hlo_tile_step *step)
{
    switch (step->code) {
    case HLO_STEP_REPEAT: repeat(run, step->view, hlo_register_of(run, step)); break;
    case HLO_STEP_SPREAD:
        fill(run, hlo_register_of(run, step), run->strips[step->operands[0]], run->count, step->detail);
        break;
    case HLO_STEP_LOAD: load_into(run, step->view, hlo_register_of(run, step)); break;
    case HLO_STEP_GATHER: gather(run, step); break;
    case HLO_STEP_STORE: store(run, step); return NULL;
    case HLO_STEP_ZIP: zip(run, step); return NULL;
    case HLO_STEP_COPY: copy_from_view(run, hlo_tile_of(run, step->view), step->operands[0]); return NULL;
    case HLO_STEP_SCATTER: scatter(run, step); return NULL;
    case HLO_STEP_MERGE: merge(run, step); return NULL;
    default: hlo_fold_tile(run, step); return NULL;
    }
    return hlo_register_of(run, step);
}
