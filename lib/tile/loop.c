/* The kernel of a fused loop: shares its slices out among threads, and runs each nest on each slice. */
#include "ref/ref.h"
#include "tile/nest.h"

typedef struct {
    const hlo_frame *frame;
    const hlo_node *op;
    hlo_list nests;
    ptrdiff_t slices, threads;
} loop_job;

/* A fold is cut between its tiles alone, so that the number of threads cannot change the order of a sum. */
static ptrdiff_t unit_of_cuts(const hlo_tile_nest *nest, ptrdiff_t slices)
{
    if (nest->folds == HLO_FOLDS_NOTHING)
        return (ptrdiff_t)nest->sizes[nest->split] / slices >= HLO_TILE_BYTES ? HLO_TILE_LANES : 1;
    if (nest->split == nest->axis_count - 1)
        return (ptrdiff_t)nest->tile_columns;
    return nest->split == nest->axis_count - 2 ? (ptrdiff_t)nest->tile_rows : 1;
}

static void run_slice(const hlo_tile_thread *thread, const hlo_tile_nest *nest, ptrdiff_t slice, ptrdiff_t slices)
{
    ptrdiff_t split = (ptrdiff_t)nest->split, size = (ptrdiff_t)nest->sizes[split], unit = unit_of_cuts(nest, slices);
    hlo_box box;

    for (int axis = 0; axis < nest->axis_count; axis++) {
        box.begin[axis] = 0;
        box.end[axis] = (ptrdiff_t)nest->sizes[axis];
    }
    box.begin[split] = hlo_piece_start(size, unit, slice, slices);
    box.end[split] = hlo_piece_start(size, unit, slice + 1, slices);
    if (box.begin[split] < box.end[split])
        hlo_run_nest(thread, nest, &box);
}

static void run_slices(void *shared, int index)
{
    const loop_job *job = shared;
    hlo_tile_thread thread = hlo_bind_thread(job->frame, job->op, index, 0);
    ptrdiff_t end = hlo_piece_start(job->slices, 1, index + 1, job->threads);

    for (ptrdiff_t slice = hlo_piece_start(job->slices, 1, index, job->threads);
         slice < end && !hlo_task_is_cancelled(job->frame); slice++) {
        HLO_EACH_NEST (nest, job->nests)
            run_slice(&thread, nest, slice, job->slices);
    }
}

static void run_whole(const loop_job *job)
{
    hlo_tile_thread thread = hlo_bind_thread(job->frame, job->op, 0, 0);
    int64_t turns = hlo_attr_int(job->op, TILE_TURNS), flag = hlo_attr_int(job->op, TILE_FLAG);

    if (turns > 1) {
        const char *goes_on = flag < 0 ? NULL : thread.sources[HLO_SOURCE_RESULTS + flag].start;
        thread.scratch += (ptrdiff_t)hlo_turns_work(job->nests);
        job->frame->isa->micro[HLO_MICRO_TURNS](&(hlo_turns_job){&thread, job->nests, turns, goes_on});
        return;
    }
    HLO_EACH_NEST (nest, job->nests)
        hlo_run_nest(&thread, nest, NULL);
}

hlo_status hlo_tile_run_loop(hlo_frame *frame, const hlo_node *op)
{
    loop_job job = {frame, op, hlo_attr_list(op, TILE_NESTS), (ptrdiff_t)hlo_attr_int(op, TILE_SLICES),
                    (ptrdiff_t)hlo_attr_int(op, TILE_THREADS)};

    HLO_TRY(hlo_choose_isa(frame));
    hlo_begin_results(frame, op);
    if (job.slices == 1)
        run_whole(&job);
    else
        hlo_share_out(frame, run_slices, &job, (int)job.threads);
    return HLO_OK;
}
