/* The product of two matrices, over the dot's micro-kernel. */
#include "tile/matrices/matrices.h"

/* Packing B pays once it serves more rows than this. */
enum { FEW_ROWS = 4 * HLO_DOT_ROWS };

static ptrdiff_t in_bytes(ptrdiff_t doubles)
{
    return doubles * (ptrdiff_t)sizeof(double);
}

static void pack_across_rows(double *panel, hlo_mat b)
{
    ptrdiff_t first = 0;

    for (; first + HLO_MATRIX_LANES <= b.columns; first += HLO_MATRIX_LANES) {
        for (ptrdiff_t r = 0; r < b.rows; r++, panel += HLO_MATRIX_LANES) {
#pragma GCC unroll 8
            for (ptrdiff_t c = 0; c < HLO_MATRIX_LANES; c++)
                panel[c] = *hlo_mat_at(b, r, first + c);
        }
    }
    for (ptrdiff_t r = 0; r < b.rows && first < b.columns; r++, panel += HLO_MATRIX_LANES)
        for (ptrdiff_t c = 0; c < HLO_MATRIX_LANES; c++)
            panel[c] = first + c < b.columns ? *hlo_mat_at(b, r, first + c) : 0;
}

/* Tells the job where to find a block of B. */
static void provide(const hlo_mat_work *work, hlo_mat b, ptrdiff_t rows_served, hlo_panels_job *job)
{
    double *panels = work->rooms[HLO_ROOM_PANELS].first;

    job->steps = (size_t)b.rows;
    if (b.right == 1 && rows_served <= FEW_ROWS) {
        job->b = (const char *)b.first;
        job->b_step = in_bytes(b.down);
        job->b_panel = HLO_TILE_BYTES;
        return;
    }
    job->b = (const char *)panels;
    job->b_step = HLO_TILE_BYTES;
    job->b_panel = b.rows * HLO_TILE_BYTES;
    if (b.right == 1)
        work->micro[HLO_MICRO_PACK_ROWS](&(hlo_pack_job){.panels = (char *)panels,
                                                         .from = (const char *)b.first,
                                                         .panel_stride = job->b_panel,
                                                         .stride = in_bytes(b.down),
                                                         .rows = (size_t)b.rows,
                                                         .columns = (size_t)b.columns,
                                                         .width = sizeof(double)});
    else
        pack_across_rows(panels, b);
}

void hlo_mat_multiply(const hlo_mat_work *work, hlo_mat c, hlo_mat_effect effect, hlo_mat a, hlo_mat b)
{
    hlo_panels_job job = {.a_row = in_bytes(a.down),
                          .a_step = in_bytes(a.right),
                          .c_row = in_bytes(c.down),
                          .negates = effect != HLO_MAT_SET};

    for (ptrdiff_t left = 0; left < c.columns && c.rows > 0; left += HLO_MATRIX_COLUMNS) {
        ptrdiff_t columns = hlo_least(HLO_MATRIX_COLUMNS, c.columns - left);
        ptrdiff_t rows = effect == HLO_MAT_SUBTRACT_UPPER ? hlo_least(c.rows, left + columns) : c.rows;
        for (ptrdiff_t k = 0; k < b.rows && hlo_mat_goes_on(work); k += HLO_MATRIX_DEPTH) {
            provide(work, hlo_mat_block(b, k, left, hlo_least(HLO_MATRIX_DEPTH, b.rows - k), columns), rows, &job);
            job.adds_to_c = job.negates || k > 0;

            const char *panels = job.b;
            for (ptrdiff_t top = 0; top < rows; top += HLO_DOT_ROWS) {
                ptrdiff_t skipped =
                    effect == HLO_MAT_SUBTRACT_UPPER && top > left ? (top - left) / HLO_MATRIX_LANES : 0;
                job.a = (const char *)hlo_mat_at(a, top, k);
                job.b = panels + skipped * job.b_panel;
                job.c = (char *)hlo_mat_at(c, top, left + skipped * HLO_MATRIX_LANES);
                job.rows = (size_t)hlo_least(HLO_DOT_ROWS, rows - top);
                job.columns = (size_t)(columns - skipped * HLO_MATRIX_LANES);
                work->micro[HLO_MICRO_DOT_F64](&job);
            }
        }
    }
}
