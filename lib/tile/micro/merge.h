/* Combines the rows of a strip into those of a table that their indices name, as a scatter of whole rows does. */
#ifndef HLO_TILE_MICRO_MERGE_H
#define HLO_TILE_MICRO_MERGE_H

#include "tile/micro/steps.h"

/* A step works on whole vectors, so the end of a row takes a detour through one. */
INLINE void merge_rows(const hlo_merge_job *given, hlo_step_kernel_fn *combine)
{
    const hlo_merge_job job = *given;
    size_t whole = job.row_bytes & -(size_t)VECTOR_BYTES, rest = job.row_bytes - whole;

    for (size_t r = 0; r < job.rows; r++) {
        int64_t index = hlo_read_index(job.indices + (ptrdiff_t)r * job.index_row, job.index_width);
        if (index < 0 || index > job.last_index)
            continue;

        char *to = job.table + (ptrdiff_t)r * job.table_row + (ptrdiff_t)index * job.stride;
        const char *from = job.strip + r * job.row_bytes;
        if (!combine) {
            memmove(to, from, job.row_bytes);
            continue;
        }
        for (size_t done = 0; done < whole; done += VECTOR_BYTES)
            combine(1, to + done, to + done, from + done, NULL, 0);
        if (rest > 0) {
            v_bits old = load_up_to(to + whole, rest), more = load_up_to(from + whole, rest);
            combine(1, &old, &old, &more, NULL, 0);
            store_up_to(to + whole, old, rest);
        }
    }
}

/* The commonest steps are named here, so that the compiler can put them inside the loop. */
HLO_KERNEL_LINKAGE void hlo_micro_MERGE(const void *given)
{
    const hlo_merge_job *job = given;

#if !SAVES_CODE && !defined(HLO_RUNTIME_ONLY)
    switch (job->combiner) {
    case HLO_STEP_ADD_F32: merge_rows(job, hlo_step_ADD_F32); return;
    case HLO_STEP_ADD_F64: merge_rows(job, hlo_step_ADD_F64); return;
    case HLO_STEP_ADD_I32: merge_rows(job, hlo_step_ADD_I32); return;
    case HLO_STEP_MAX_F32: merge_rows(job, hlo_step_MAX_F32); return;
    case HLO_STEP_MIN_F32: merge_rows(job, hlo_step_MIN_F32); return;
    default: break;
    }
#endif
    merge_rows(job, job->combine);
}

#endif
