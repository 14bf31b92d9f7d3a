/* A fold's step. It folds each tile to one total for each kept row or column, and combines the tiles' totals as a tree.
 *
 * The tree is kept like the digits of a counter in base 4. Level 1 holds the totals of up to four tiles, level 2 those
 * of up to four full first levels, and so on; the last level takes any number. Level 0 is for what is being added. So
 * the order of the additions depends on the plan alone. */
#include "tile/runner.h"

enum { FAN_IN = 1 << HLO_FOLD_FAN_BITS };

typedef struct {
    const hlo_runner *run;
    hlo_step_kernel_fn *combine;
    char *levels;
    ptrdiff_t level_bytes;
    int top;
    size_t length; /* of the totals */
} tree;

static tree tree_of(const hlo_runner *run, const hlo_tile_step *step)
{
    return (tree){run,
                  run->isa->steps[step->operands[1]],
                  hlo_register_of(run, step),
                  hlo_level_bytes(run->nest),
                  (int)run->nest->level_count - 1,
                  (size_t)(run->nest->folds == HLO_FOLDS_ROWS ? run->rows : run->columns)};
}

static char *level_at(const tree *t, int level)
{
    return t->levels + level * t->level_bytes;
}

/* Whether a level holds anything, after so many tiles. */
static bool is_occupied(const tree *t, int level, size_t tiles)
{
    size_t digits = tiles >> HLO_FOLD_FAN_BITS * (level - 1);

    return (level == t->top ? digits : digits % FAN_IN) != 0;
}

static void combine_into(const tree *t, char *totals, const char *more)
{
    t->combine(t->length, totals, totals, more, NULL, 0);
}

hlo_micro_kernel_fn *hlo_fold_job_for(const hlo_runner *run, const hlo_tile_step *step, char *totals, hlo_fold_job *job)
{
    ptrdiff_t width = (ptrdiff_t)hlo_runner_view(run, step->view)->width;
    unsigned kernel = hlo_fold_kernels[step->operands[1]];

    *job = (hlo_fold_job){
        .rows = (size_t)run->rows, .columns = (size_t)run->columns, .folds_rows = run->nest->folds == HLO_FOLDS_ROWS};
    job->result = totals;
    if (step->code == HLO_STEP_FOLD) {
        job->tile = run->strips[step->operands[0]];
        job->stride = run->columns * width;
    } else {
        hlo_plane terms = hlo_tile_of(run, step->operands[0]);
        job->tile = terms.at;
        job->stride = terms.row;
        job->is_far = run->nest->tile_rows >= FAN_IN;
        kernel = terms.column == width ? kernel : HLO_MICRO_SUM_ROWS_BF16;
    }
    return run->isa->micro[kernel];
}

void hlo_fold_tile(const hlo_runner *run, const hlo_tile_step *step)
{
    tree t = tree_of(run, step);
    ptrdiff_t width = (ptrdiff_t)hlo_runner_view(run, step->view)->width;
    bool has_totals = is_occupied(&t, 1, run->tiles_folded);
    hlo_fold_job job;

    hlo_fold_job_for(run, step, level_at(&t, has_totals ? 0 : 1), &job)(&job);
    if (has_totals)
        combine_into(&t, level_at(&t, 1), level_at(&t, 0));
    /* A level that is full is carried into the next. */
    for (int level = 1; level < t.top && !is_occupied(&t, level, run->tiles_folded + 1); level++) {
        if (is_occupied(&t, level + 1, run->tiles_folded))
            combine_into(&t, level_at(&t, level + 1), level_at(&t, level));
        else
            memcpy(level_at(&t, level + 1), level_at(&t, level), t.length * (size_t)width);
    }
}

void hlo_finish_fold(const hlo_runner *run, const hlo_tile_step *step)
{
    tree t = tree_of(run, step);
    ptrdiff_t width = (ptrdiff_t)hlo_runner_view(run, step->view)->width;
    hlo_plane to = hlo_tile_of(run, step->view);
    char *totals = NULL, *inits = level_at(&t, 0);

    for (int level = 1; level <= t.top; level++) {
        if (!is_occupied(&t, level, run->tiles_folded))
            continue;
        if (totals)
            combine_into(&t, level_at(&t, level), totals);
        totals = level_at(&t, level);
    }
    run->isa->micro[HLO_MICRO_FILL](
        &(hlo_fill_job){inits, hlo_tile_of(run, step->operands[2]).at, t.length * (size_t)width, (size_t)width});
    combine_into(&t, inits, totals);
    if (run->nest->folds == HLO_FOLDS_ROWS)
        to.column = to.row;
    hlo_copy_plane(run->isa, to, (hlo_plane){inits, 0, width}, 1, (ptrdiff_t)t.length, width);
}
