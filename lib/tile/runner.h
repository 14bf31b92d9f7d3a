/* The state of a running nest, which nest.c, moves.c, folds.c and bind.c share. */
#ifndef HLO_TILE_RUNNER_H
#define HLO_TILE_RUNNER_H

#include <string.h>

#include "tile/nest.h"

typedef struct {
    const hlo_isa *isa;
    const hlo_source *sources;
    const hlo_tile_nest *nest;
    const int64_t *views; /* the first view, and how far apart they lie */
    ptrdiff_t view_items;
    const int64_t *steps;
    char *registers;
    char **strips;      /* by step: where its result lies */
    ptrdiff_t *offsets; /* by view: of the tile's first element */
    int row_axis, column_axis;
    ptrdiff_t rows, columns; /* of this tile */
    ptrdiff_t count, padded; /* its elements, and those of whole vectors */
    size_t tiles_folded;     /* into the current totals, before this one */
} hlo_runner;

static inline const hlo_tile_view *hlo_runner_view(const hlo_runner *run, ptrdiff_t index)
{
    return (const hlo_tile_view *)(run->views + index * run->view_items);
}

static inline char *hlo_register_of(const hlo_runner *run, const hlo_tile_step *step)
{
    return run->registers + (ptrdiff_t)step->slot * HLO_TILE_BYTES;
}

/* The number by which an indexed view lies further on in one row of the tile, before it is clamped. */
static inline int64_t hlo_index_in_row(const hlo_runner *run, const hlo_tile_view *view, ptrdiff_t row)
{
    const hlo_tile_view *index = hlo_runner_view(run, (ptrdiff_t)view->index);
    const char *at =
        run->sources[index->source].start + run->offsets[view->index] + row * (ptrdiff_t)index->strides[run->row_axis];

    return hlo_read_index(at, (size_t)index->width);
}

static inline ptrdiff_t hlo_shift_in_row(const hlo_runner *run, const hlo_tile_view *view, ptrdiff_t row)
{
    return (ptrdiff_t)hlo_clamp(0, hlo_index_in_row(run, view, row), view->last_index) * (ptrdiff_t)view->index_stride;
}

/* The current tile of a view in memory. If its index differs between rows, this holds for the first alone. */
static inline hlo_plane hlo_tile_of(const hlo_runner *run, ptrdiff_t index)
{
    const hlo_tile_view *view = hlo_runner_view(run, index);
    char *at = run->sources[view->source].start + run->offsets[index];

    if (view->index != HLO_NO_VIEW)
        at += hlo_shift_in_row(run, view, 0);
    return (hlo_plane){at, (ptrdiff_t)view->strides[run->row_axis], (ptrdiff_t)view->strides[run->column_axis]};
}

static inline bool hlo_rows_lie_evenly(const hlo_runner *run, const hlo_tile_view *view)
{
    return view->index == HLO_NO_VIEW || run->rows == 1 ||
           hlo_runner_view(run, (ptrdiff_t)view->index)->strides[run->row_axis] == 0;
}

/* Whether the view's tile lies as a strip would. */
static inline bool hlo_is_a_strip(const hlo_runner *run, const hlo_tile_view *view)
{
    ptrdiff_t width = (ptrdiff_t)view->width;

    if ((ptrdiff_t)view->strides[run->column_axis] != width && run->columns > 1)
        return false;
    return run->rows == 1 ||
           ((ptrdiff_t)view->strides[run->row_axis] == run->columns * width && hlo_rows_lie_evenly(run, view));
}

/* nest.c: sets a runner up for a nest that has only one tile. */
void hlo_begin_one_tile(hlo_runner *run, const hlo_tile_thread *thread, const hlo_tile_nest *nest);

/* moves.c: any step that does not compute. Gives where its result lies, if it has one. */
char *hlo_run_move(const hlo_runner *run, const hlo_tile_step *step);

/* folds.c: the first takes in one tile. The second writes the totals, after the last. */
void hlo_fold_tile(const hlo_runner *run, const hlo_tile_step *step);
void hlo_finish_fold(const hlo_runner *run, const hlo_tile_step *step);

/* folds.c: gives the micro-kernel that folds the current tile into `totals`, and fills in its job. */
hlo_micro_kernel_fn *hlo_fold_job_for(const hlo_runner *run, const hlo_tile_step *step, char *totals,
                                      hlo_fold_job *job);

#endif
