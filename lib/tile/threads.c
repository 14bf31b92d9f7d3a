#include "tile/threads.h"

#include "base/float_mode.h"

typedef struct {
    void (*task)(void *job, int index);
    void *job;
} shared_task;

static void run_in_ieee_mode(void *shared, int index)
{
    const shared_task *work = shared;

    HLO_IN_IEEE_MODE(work->task(work->job, index));
}

void hlo_share_out(const hlo_frame *frame, void (*task)(void *job, int index), void *job, int count)
{
    if (count > 1 && frame->options->parallel)
        frame->options->parallel(frame->options->user, run_in_ieee_mode, &(shared_task){task, job}, count);
    else
        for (int i = 0; i < count; i++)
            task(job, i);
}
