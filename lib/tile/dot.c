/* The kernel of a dot: blocks of `b` stay in the second-level cache while slivers of `a` pass over them. How a sum is
 * cut along k depends on the shapes alone, so results are the same bits however threads share m, n and the batch. */
#include "ref/ref.h"
#include "tile/pack.h"
#include "tile/part.h"

typedef struct {
    const hlo_frame *frame;
    const hlo_node *op;
    hlo_packer packer;
    hlo_panel_kernel *multiply;
    const char *a, *b;
    char *c;
    const hlo_tile_part *epilogue; /* or NULL */
    ptrdiff_t threads, scratch_per_thread;
} dot_job;

/* Indices from begin[i] up to end[i], along m, n and the batch. */
enum { M, N, BATCH };
typedef struct {
    ptrdiff_t begin[3], end[3];
} share;

static void finish(const dot_job *job, const ptrdiff_t *begin, const ptrdiff_t *end)
{
    if (job->epilogue)
        hlo_run_part(job->frame, job->op, job->epilogue, begin, end,
                     job->packer.staging + job->packer.blocks.staging_bytes);
}

/* The indices of one block along m, k and n, and whether it is the first along n. */
typedef struct {
    ptrdiff_t m, m_end, k, depth, n;
    bool is_first;
} block;

/* Gives where some of the block's rows of `a` lie ready, and sets the strides in them. */
static const char *rows_of_a(const dot_job *job, const block *at, ptrdiff_t m, ptrdiff_t rows, hlo_panels *panels)
{
    const hlo_packer *packer = &job->packer;

    if (packer->blocks.a_bytes == 0) {
        panels->a_row = (ptrdiff_t)hlo_m_axes(packer->dot)->a * packer->width;
        panels->a_step = (ptrdiff_t)hlo_k_axes(packer->dot)->a * packer->width;
        return job->a + m * panels->a_row + at->k * panels->a_step;
    }
    panels->a_row = packer->blocks.k / packer->group * packer->width;
    panels->a_step = packer->width;

    char *packed = packer->a_block + (packer->blocks.keeps_a ? (m - at->m) * panels->a_row : 0);
    if (at->is_first || !packer->blocks.keeps_a)
        hlo_pack_a(packer, packed, panels->a_row, job->a, m, rows, at->k, at->depth);
    return packed;
}

/* Passes the block's rows over the part of `b` that `panels` holds. */
static void multiply_block(const dot_job *job, const block *at, hlo_panels *panels)
{
    const hlo_packer *packer = &job->packer;
    bool is_far = packer->blocks.a_bytes == 0 || (packer->blocks.keeps_a && !at->is_first);

    for (ptrdiff_t m = at->m; m < at->m_end; m += HLO_DOT_BLOCK_ROWS) {
        ptrdiff_t rows = hlo_least(at->m_end - m, HLO_DOT_BLOCK_ROWS);
        const char *a = rows_of_a(job, at, m, rows, panels);

        for (ptrdiff_t done = 0; done < rows; done += HLO_DOT_ROWS) {
            bool has_next = is_far && panels->a_step == packer->width && m + done + 2 * HLO_DOT_ROWS <= at->m_end;
            panels->a = a + done * panels->a_row;
            panels->ahead = has_next ? panels->a + HLO_DOT_ROWS * panels->a_row : NULL;
            panels->c = job->c + (m + done) * panels->c_row + at->n * packer->width;
            panels->rows = (size_t)hlo_least(rows - done, HLO_DOT_ROWS);
            job->multiply(panels);
        }
        if (at->k + at->depth == packer->dot->k)
            finish(job, (ptrdiff_t[]){m, at->n}, (ptrdiff_t[]){m + rows, at->n + (ptrdiff_t)panels->columns});
    }
}

static void multiply_by_blocks(const dot_job *job, const share *mine)
{
    const hlo_packer *packer = &job->packer;
    hlo_panels panels = {.c_row = (ptrdiff_t)packer->dot->c_m * packer->width};
    block at;

    for (at.m = mine->begin[M]; at.m < mine->end[M]; at.m = at.m_end) {
        at.m_end = hlo_least(at.m + packer->blocks.m, mine->end[M]);
        for (at.k = 0; at.k < packer->dot->k; at.k += at.depth) {
            at.depth = hlo_least((ptrdiff_t)packer->dot->k - at.k, packer->blocks.k);
            panels.steps = (size_t)((at.depth + packer->group - 1) / packer->group);
            panels.adds_to_c = at.k > 0;
            for (at.n = mine->begin[N]; at.n < mine->end[N]; at.n += packer->blocks.n) {
                at.is_first = at.n == mine->begin[N];
                panels.columns = (size_t)hlo_least(mine->end[N] - at.n, packer->blocks.n);
                hlo_pack_b(packer, job->b, at.k, at.depth, at.n, &panels);
                multiply_block(job, &at, &panels);
            }
        }
    }
}

/* The kernel that takes the rows one by one, if they are so few, or so short, that this is faster; else NULL. */
static hlo_row_kernel *row_kernel_for(const hlo_packer *packer)
{
    enum { FEW_ROWS = 3, TINY = 4 };
    const hlo_tile_dot *dot = packer->dot;
    bool is_f64 = packer->lane == HLO_LANE_F64;

    if (dot->b_is_packed || dot->k_count > 1 || packer->a_dtype != packer->b_dtype ||
        (packer->a_dtype != HLO_F32 && !is_f64))
        return NULL;
    if (dot->b_k == 1 && hlo_k_axes(dot)->a == 1 && (dot->m <= FEW_ROWS || dot->n == 1) && dot->k > TINY)
        return packer->kernels->row_by_columns[is_f64];
    return dot->b_n == 1 && dot->m == 1 ? packer->kernels->row_by_rows[is_f64] : NULL;
}

static void multiply_by_rows(const dot_job *job, const share *mine, hlo_row_kernel *kernel)
{
    /* With several rows, so few columns at a time that the later rows find them in the cache. */
    enum { COLUMNS_FOR_SEVERAL = 16, COLUMNS_FOR_ONE = 4096 };
    const hlo_tile_dot *dot = job->packer.dot;
    ptrdiff_t width = job->packer.width, together = dot->m > 1 ? COLUMNS_FOR_SEVERAL : COLUMNS_FOR_ONE;
    bool by_columns = kernel == job->packer.kernels->row_by_columns[width == 8];

    for (ptrdiff_t n = mine->begin[N]; n < mine->end[N]; n += together)
        for (ptrdiff_t m = mine->begin[M]; m < mine->end[M]; m++)
            kernel(job->c + (m * (ptrdiff_t)dot->c_m + n) * width,
                   job->a + hlo_offset_along(hlo_m_axes(dot), dot->m_count, m) * width,
                   (ptrdiff_t)hlo_k_axes(dot)->a * width, job->b + n * (ptrdiff_t)dot->b_n * width,
                   (ptrdiff_t)(by_columns ? dot->b_n : dot->b_k) * width, (size_t)dot->k,
                   (size_t)hlo_least(mine->end[N] - n, together));
    finish(job, mine->begin, mine->end);
}

static ptrdiff_t batch_size(const hlo_tile_dot *dot)
{
    ptrdiff_t size = 1;

    for (int i = 0; i < dot->batch_count; i++)
        size *= (ptrdiff_t)dot->axes[i].size;
    return size;
}

/* Threads share the batch if it divides well. Else they share n, so that none packs what another does, unless it is
 * short. */
static share share_of(const hlo_tile_dot *dot, ptrdiff_t thread, ptrdiff_t threads)
{
    static const ptrdiff_t units[] = {[M] = HLO_DOT_ROWS, [N] = HLO_TILE_BYTES, [BATCH] = 1};
    share all = {{0, 0, 0}, {(ptrdiff_t)dot->m, (ptrdiff_t)dot->n, batch_size(dot)}};

    if (threads > 1) {
        int axis = all.end[BATCH] % threads == 0 || all.end[BATCH] >= 4 * threads        ? BATCH
                   : dot->n >= dot->m || dot->n >= 8 * HLO_TILE_BYTES * (int64_t)threads ? N
                                                                                         : M;
        all.begin[axis] = hlo_piece_start(all.end[axis], units[axis], thread, threads);
        all.end[axis] = hlo_piece_start(all.end[axis], units[axis], thread + 1, threads);
    }
    return all;
}

static void run_share(void *shared, int thread)
{
    const dot_job *whole = shared;
    const hlo_tile_dot *dot = whole->packer.dot;
    share mine = share_of(dot, thread, whole->threads);
    hlo_row_kernel *row_kernel = row_kernel_for(&whole->packer);
    dot_job job = *whole;

    job.packer.a_block = hlo_thread_scratch(job.frame, job.op, thread, job.scratch_per_thread);
    job.packer.b_block = job.packer.a_block + job.packer.blocks.a_bytes;
    job.packer.staging = job.packer.b_block + job.packer.blocks.b_bytes;
    for (ptrdiff_t batch = mine.begin[BATCH];
         batch < mine.end[BATCH] && mine.begin[M] < mine.end[M] && mine.begin[N] < mine.end[N]; batch++) {
        ptrdiff_t a = (ptrdiff_t)dot->a_offset, b = (ptrdiff_t)dot->b_offset, c = 0, rest = batch;
        for (int i = (int)dot->batch_count - 1; i >= 0; i--) {
            ptrdiff_t index = i == 0 ? rest : rest % (ptrdiff_t)dot->axes[i].size;
            a += index * (ptrdiff_t)dot->axes[i].a;
            b += index * (ptrdiff_t)dot->axes[i].b;
            c += index * (ptrdiff_t)dot->axes[i].c;
            rest = i == 0 ? 0 : rest / (ptrdiff_t)dot->axes[i].size;
        }
        job.a = whole->a + a * hlo_dtypes[job.packer.a_dtype].bytes;
        job.b = whole->b + b * hlo_dtypes[job.packer.b_dtype].bytes;
        job.c = whole->c + c * job.packer.width;
        if (row_kernel)
            multiply_by_rows(&job, &mine, row_kernel);
        else
            multiply_by_blocks(&job, &mine);
    }
}

static bool fits_s16(hlo_dtype dtype)
{
    return dtype == HLO_S8 || dtype == HLO_U8 || dtype == HLO_S16;
}

static hlo_lane lane_for(const hlo_isa *isa, hlo_dtype sums, hlo_dtype a, hlo_dtype b)
{
    if (sums == HLO_F64)
        return HLO_LANE_F64;
    if (sums == HLO_F32)
        return a == HLO_BF16 && b == HLO_BF16 && isa->dot[HLO_LANE_BF16_PAIR] ? HLO_LANE_BF16_PAIR : HLO_LANE_F32;
    if (a == HLO_S8 && b == HLO_S8 && isa->dot[HLO_LANE_S8_QUAD])
        return HLO_LANE_S8_QUAD;
    return fits_s16(a) && fits_s16(b) ? HLO_LANE_S16_PAIR : HLO_LANE_I32;
}

hlo_status hlo_tile_run_dot(hlo_frame *frame, const hlo_node *op)
{
    HLO_TRY(hlo_choose_isa(frame));

    hlo_view a = hlo_operand(frame, op, 0), b = hlo_operand(frame, op, 1), c = hlo_result(frame, op, 0);
    hlo_list epilogue = hlo_attr_list(op, TILE_DOT_EPILOGUE);
    const hlo_tile_dot *dot = (const hlo_tile_dot *)hlo_attr_list(op, TILE_PLAN).at;
    const hlo_isa *isa = frame->isa;
    hlo_lane lane = lane_for(isa, (hlo_dtype)hlo_attr_int(op, TILE_DOT_TYPE), a.shape.dtype, b.shape.dtype);
    dot_job job = {.frame = frame,
                   .op = op,
                   .packer = {isa->kernels, dot, hlo_dot_blocks_of(op), a.shape.dtype, b.shape.dtype, lane,
                              .group = lane == HLO_LANE_S8_QUAD    ? 4
                                       : lane >= HLO_LANE_S16_PAIR ? 2
                                                                   : 1,
                              .width = (ptrdiff_t)c.width},
                   .multiply = isa->dot[lane] ? isa->dot[lane] : isa->kernels->dot[lane],
                   .a = a.data,
                   .b = b.data,
                   .c = c.data,
                   .epilogue = epilogue.count ? (const hlo_tile_part *)epilogue.at : NULL,
                   .threads = (ptrdiff_t)hlo_attr_int(op, TILE_THREADS)};

    job.scratch_per_thread = job.threads > 1 ? (ptrdiff_t)hlo_dot_scratch(op) : 0;
    hlo_share_out(frame, run_share, &job, (int)job.threads);
    return HLO_OK;
}
