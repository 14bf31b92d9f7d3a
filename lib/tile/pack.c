#include "tile/pack.h"

#include <string.h>

ptrdiff_t hlo_offset_along(const hlo_dot_axis *axes, int64_t count, ptrdiff_t index)
{
    ptrdiff_t offset = 0;

    for (int64_t i = count - 1; i > 0; i--) {
        offset += index % (ptrdiff_t)axes[i].size * (ptrdiff_t)axes[i].a;
        index /= (ptrdiff_t)axes[i].size;
    }
    return offset + index * (ptrdiff_t)axes[0].a;
}

static ptrdiff_t width_of(hlo_dtype dtype)
{
    return hlo_dtypes[dtype].bytes;
}

/* Whether the type's bits are a lane's, or its share of one. */
static bool is_native(const hlo_packer *packer, hlo_dtype dtype)
{
    return width_of(dtype) * packer->group == packer->width;
}

/* The bytes that one step along k takes in a lane. */
static ptrdiff_t share_of_lane(const hlo_packer *packer)
{
    return packer->width / packer->group;
}

/* Turns elements that are not native into lanes. Both sides have room for whole vectors. */
static void widen(const hlo_packer *packer, hlo_dtype dtype, char *to, const char *from, ptrdiff_t count)
{
    hlo_step_code step = hlo_widening_step(dtype);

    if (packer->group == 2)
        step = dtype == HLO_S8 ? HLO_STEP_S16_OF_S8 : HLO_STEP_S16_OF_U8;
    packer->isa->steps[step]((size_t)count, to, from, NULL, NULL, 0);
}

/* Fills the last lane of each row with zeros, if the steps leave part of it empty. */
static void clear_last_lanes(const hlo_packer *packer, char *first, ptrdiff_t rows, ptrdiff_t depth)
{
    ptrdiff_t share = share_of_lane(packer), missing = -depth & (packer->group - 1);

    for (ptrdiff_t row = 0; missing > 0 && row < rows; row++)
        memset(first + (row * (ptrdiff_t)packer->plan->block_k + depth) * share, 0, (size_t)(missing * share));
}

/* Copies `depth` steps of some rows of `a`, which lie `from.row` apart, a run of the innermost k axis at a time. */
static void gather_rows(const hlo_packer *packer, char *to, hlo_plane from, ptrdiff_t rows, ptrdiff_t k,
                        ptrdiff_t depth)
{
    const hlo_tile_product *plan = packer->plan;
    const hlo_dot_axis *axes = hlo_k_axes(plan), *inner = &axes[plan->k_count - 1];
    ptrdiff_t width = width_of(packer->a_dtype), run;

    for (ptrdiff_t done = 0; done < depth; done += run) {
        run = hlo_least((ptrdiff_t)inner->size - (k + done) % (ptrdiff_t)inner->size, depth - done);
        hlo_copy_plane(packer->isa, (hlo_plane){to + done * width, (ptrdiff_t)plan->block_k * width, width},
                       (hlo_plane){from.at + hlo_offset_along(axes, plan->k_count, k + done) * width, from.row,
                                   (ptrdiff_t)inner->a * width},
                       rows, run, width);
    }
}

void hlo_pack_a(const hlo_packer *packer, char *block, const char *a, ptrdiff_t m, ptrdiff_t rows, ptrdiff_t k,
                ptrdiff_t depth)
{
    const hlo_tile_product *plan = packer->plan;
    const hlo_dot_axis *inner = &hlo_m_axes(plan)[plan->m_count - 1];
    ptrdiff_t width = width_of(packer->a_dtype), block_k = (ptrdiff_t)plan->block_k, run;

    for (ptrdiff_t done = 0; done < rows; done += run) {
        hlo_plane from = {(char *)a + hlo_offset_along(hlo_m_axes(plan), plan->m_count, m + done) * width,
                          (ptrdiff_t)inner->a * width, 0};
        char *to = block + done * block_k * share_of_lane(packer);
        run = hlo_least((ptrdiff_t)inner->size - (m + done) % (ptrdiff_t)inner->size, rows - done);
        if (is_native(packer, packer->a_dtype)) {
            gather_rows(packer, to, from, run, k, depth);
        } else {
            run = hlo_least(run, HLO_STAGED_ROWS);
            gather_rows(packer, packer->gathered, from, run, k, depth);
            widen(packer, packer->a_dtype, to, packer->gathered, run * block_k);
        }
    }
    clear_last_lanes(packer, block, rows, depth);
}

/* For a `b` whose rows run along n. */
static void pack_b_by_rows(const hlo_packer *packer, hlo_plane from, ptrdiff_t depth, const hlo_panels_job *job)
{
    ptrdiff_t width = width_of(packer->b_dtype), columns = (ptrdiff_t)job->columns;
    hlo_pack_job rows = {packer->b_block,
                         from.at,
                         job->b_panel,
                         from.row,
                         (size_t)depth,
                         job->columns,
                         (size_t)width,
                         (size_t)packer->group,
                         packer->b_dtype == HLO_S8};

    if (width == packer->width || packer->group > 1) {
        packer->isa->micro[packer->group > 1 ? HLO_MICRO_PACK_GROUPS : HLO_MICRO_PACK_ROWS](&rows);
        return;
    }
    rows.from = packer->widened;
    rows.rows = 1;
    rows.width = (size_t)packer->width;
    for (ptrdiff_t k = 0; k < depth; k++, rows.panels += HLO_TILE_BYTES) {
        const char *row = from.at + k * from.row;
        if (columns % HLO_TILE_LANES != 0)
            row = memcpy(packer->gathered, row, (size_t)(columns * width));
        widen(packer, packer->b_dtype, packer->widened, row, columns);
        packer->isa->micro[HLO_MICRO_PACK_ROWS](&rows);
    }
}

/* Turns some columns of `b` into lanes along k, and gives where they lie. */
static hlo_plane columns_as_lanes(const hlo_packer *packer, hlo_plane from, ptrdiff_t count, ptrdiff_t depth)
{
    ptrdiff_t width = width_of(packer->b_dtype), block_k = (ptrdiff_t)packer->plan->block_k;
    char *lanes = packer->gathered;

    hlo_copy_plane(packer->isa, (hlo_plane){lanes, block_k * width, width}, (hlo_plane){from.at, from.column, from.row},
                   count, depth, width);
    if (!is_native(packer, packer->b_dtype)) {
        lanes = packer->widened;
        widen(packer, packer->b_dtype, lanes, packer->gathered, count * block_k);
    }
    clear_last_lanes(packer, lanes, count, depth);
    return (hlo_plane){lanes, packer->width, block_k * share_of_lane(packer)};
}

/* For any other `b`: a panel at a time. */
static void pack_b_by_panels(const hlo_packer *packer, hlo_plane from, ptrdiff_t depth, const hlo_panels_job *job)
{
    ptrdiff_t width = packer->width, lanes = HLO_TILE_BYTES / width;

    for (ptrdiff_t n = 0; n < (ptrdiff_t)job->columns; n += lanes) {
        ptrdiff_t count = hlo_least((ptrdiff_t)job->columns - n, lanes);
        hlo_plane panel = {packer->b_block + n / lanes * job->b_panel, HLO_TILE_BYTES, width};
        hlo_plane source = {from.at + n * from.column, from.row, from.column};

        if (count < lanes)
            memset(panel.at, 0, (size_t)job->b_panel);
        if (width_of(packer->b_dtype) != width)
            source = columns_as_lanes(packer, source, count, depth);
        hlo_copy_plane(packer->isa, panel, source, (ptrdiff_t)job->steps, count, width);
    }
}

void hlo_pack_b(const hlo_packer *packer, const char *b, ptrdiff_t k, ptrdiff_t depth, ptrdiff_t n, hlo_panels_job *job)
{
    const hlo_tile_product *plan = packer->plan;
    ptrdiff_t width = width_of(packer->b_dtype);

    job->b_step = HLO_TILE_BYTES;
    if (plan->b_is_packed) {
        job->b_panel = (ptrdiff_t)plan->sums.k * HLO_TILE_BYTES;
        job->b = b + n * width / HLO_TILE_BYTES * job->b_panel + k * HLO_TILE_BYTES;
        return;
    }

    hlo_plane from = {NULL, (ptrdiff_t)plan->b_k * width, (ptrdiff_t)plan->b_n * width};
    from.at = (char *)b + k * from.row + n * from.column;
    job->b = packer->b_block;
    job->b_panel = (ptrdiff_t)job->steps * HLO_TILE_BYTES;
    if (plan->b_n != 1) {
        pack_b_by_panels(packer, from, depth, job);
    } else if (width == packer->width && plan->sums.m <= HLO_DOT_ROWS &&
               job->columns * (size_t)width % HLO_TILE_BYTES == 0) {
        /* It is read only once, and each of its rows is a row of panels as it lies. */
        job->b = from.at;
        job->b_step = from.row;
        job->b_panel = HLO_TILE_BYTES;
    } else {
        pack_b_by_rows(packer, from, depth, job);
    }
}
