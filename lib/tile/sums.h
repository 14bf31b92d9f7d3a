/* What the two ops that multiply share: where a block's sums lie, and the epilogue that takes them from there. */
#ifndef HLO_TILE_SUMS_H
#define HLO_TILE_SUMS_H

#include "op/product.h"
#include "tile/nest.h"

typedef struct {
    hlo_tile_thread thread;
    const hlo_sums_plan *plan;
    const hlo_tile_nest *epilogue; /* or NULL */
    ptrdiff_t width, stride;       /* of a sum, and between rows of them */
    char *first;                   /* the sum of the pixel or row `m` and the column `n` */
    ptrdiff_t m, n;
    const hlo_requantization *table; /* or NULL */
    hlo_box box;                     /* its axes before m are the batch's */
} hlo_sums;

static inline void hlo_begin_sums(hlo_sums *sums, const hlo_frame *frame, const hlo_node *op, int thread,
                                  hlo_work_bytes work)
{
    hlo_list nests = hlo_attr_list(op, TILE_NESTS);

    sums->thread = hlo_bind_thread(frame, op, thread, (ptrdiff_t)hlo_work_total(work));
    sums->plan = (const hlo_sums_plan *)hlo_attr_list(op, TILE_PLAN).at;
    sums->epilogue = nests.count > 0 ? (const hlo_tile_nest *)nests.at : NULL;
    sums->width = hlo_dtypes[sums->plan->type].bytes;
    sums->stride = (ptrdiff_t)sums->plan->sums_stride * sums->width;
    sums->first = sums->plan->sums_rows > 0 ? sums->thread.work : sums->thread.sources[HLO_SOURCE_RESULTS].start;
    sums->m = sums->n = 0;
    sums->table = sums->plan->requantizes ? (const void *)hlo_address(frame, hlo_operand_value(op, 2)) : NULL;
}

/* Sums in scratch start anew at this row and column. Those in the result have their places already. */
static inline void hlo_open_block(hlo_sums *sums, ptrdiff_t m, ptrdiff_t n)
{
    if (sums->plan->sums_rows > 0) {
        sums->m = m;
        sums->n = n;
    }
}

static inline char *hlo_sum_at(const hlo_sums *sums, ptrdiff_t m, ptrdiff_t n)
{
    return sums->first + (m - sums->m) * sums->stride + (n - sums->n) * sums->width;
}

static inline void hlo_requantize_block(const hlo_sums *sums, ptrdiff_t m, ptrdiff_t rows, ptrdiff_t n,
                                        ptrdiff_t columns)
{
    ptrdiff_t all_columns = (ptrdiff_t)sums->plan->n;
    hlo_requantize_job job = {.result = sums->thread.sources[HLO_SOURCE_RESULTS].start + m * all_columns + n,
                              .sums = hlo_sum_at(sums, m, n),
                              .table = sums->table,
                              .biases = sums->table->biases + n,
                              .scales = (const float *)(const void *)(sums->table->biases + all_columns + n),
                              .result_row = all_columns,
                              .sums_row = sums->stride,
                              .rows = (size_t)rows,
                              .columns = (size_t)columns};

    sums->thread.frame->isa->micro[HLO_MICRO_REQUANTIZE](&job);
}

static inline void hlo_finish_block(hlo_sums *sums, ptrdiff_t m, ptrdiff_t rows, ptrdiff_t n, ptrdiff_t columns)
{
    if (sums->table)
        hlo_requantize_block(sums, m, rows, n, columns);
    if (!sums->epilogue)
        return;

    ptrdiff_t m_axis = (ptrdiff_t)sums->epilogue->axis_count - 2;
    sums->box.begin[m_axis] = m;
    sums->box.end[m_axis] = m + rows;
    sums->box.begin[m_axis + 1] = n;
    sums->box.end[m_axis + 1] = n + columns;
    sums->thread.sources[HLO_SOURCE_SUMS].start = hlo_sum_at(sums, m, n);
    hlo_run_nest(&sums->thread, sums->epilogue, &sums->box);
}

#endif
