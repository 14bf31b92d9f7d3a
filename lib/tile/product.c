/* The kernel of a product: blocks of `b` stay in the second-level cache while slivers of `a` pass over them. How a sum
 * is cut along k is in the plan, so results are the same bits however threads share m, n and the batch. */
#include "ref/ref.h"
#include "tile/pack.h"
#include "tile/sums.h"

typedef struct {
    const hlo_frame *frame;
    const hlo_node *op;
} product_job;

/* Indices from begin[i] up to end[i], along m, n and the batch. */
enum { M, N, BATCH };
typedef struct {
    ptrdiff_t begin[3], end[3];
} share;

/* One thread's work on one member of the batch. */
typedef struct {
    const hlo_tile_product *plan;
    int result_count;
    share mine;
    hlo_packer packer;
    hlo_micro_kernel_fn *multiply;
    const char *a, *b;
    hlo_sums sums;
} worker;

/* The indices of one block along m, k and n. */
typedef struct {
    ptrdiff_t m, m_end, k, depth, n;
} block;

static bool keeps_packed_rows(const hlo_tile_product *plan)
{
    return plan->packed_rows >= hlo_min(plan->block_m, plan->sums.m);
}

/* Gives where some of the block's rows of `a` lie ready, and sets the strides in them. */
static const char *rows_of_a(const worker *w, const block *at, ptrdiff_t m, ptrdiff_t rows, hlo_panels_job *panels)
{
    const hlo_packer *packer = &w->packer;

    if (w->plan->packed_rows == 0) {
        panels->a_row = (ptrdiff_t)hlo_m_axes(w->plan)->a * packer->width;
        panels->a_step = (ptrdiff_t)hlo_k_axes(w->plan)->a * packer->width;
        return w->a + m * panels->a_row + at->k * panels->a_step;
    }
    panels->a_row = (ptrdiff_t)w->plan->block_k / packer->group * packer->width;
    panels->a_step = packer->width;

    bool is_kept = keeps_packed_rows(w->plan);
    char *packed = packer->a_block + (is_kept ? (m - at->m) * panels->a_row : 0);
    if (!is_kept || at->n == w->mine.begin[N])
        hlo_pack_a(packer, packed, w->a, m, rows, at->k, at->depth);
    return packed;
}

/* Passes the block's rows over the part of `b` that `panels` holds. */
static void multiply_block(worker *w, const block *at, hlo_panels_job *panels)
{
    const hlo_tile_product *plan = w->plan;
    bool is_far = plan->packed_rows == 0 || (keeps_packed_rows(plan) && at->n > w->mine.begin[N]);

    for (ptrdiff_t m = at->m; m < at->m_end && !hlo_task_is_cancelled(w->sums.thread.frame);
         m += (ptrdiff_t)plan->sums.block_rows) {
        ptrdiff_t rows = hlo_least(at->m_end - m, (ptrdiff_t)plan->sums.block_rows);
        const char *a = rows_of_a(w, at, m, rows, panels);

        if (plan->block_k >= plan->sums.k)
            hlo_open_block(&w->sums, m, at->n);
        for (ptrdiff_t done = 0; done < rows; done += HLO_DOT_ROWS) {
            bool has_next = is_far && panels->a_step == w->packer.width && m + done + 2 * HLO_DOT_ROWS <= at->m_end;
            panels->a = a + done * panels->a_row;
            panels->ahead = has_next ? panels->a + HLO_DOT_ROWS * panels->a_row : NULL;
            panels->c = hlo_sum_at(&w->sums, m + done, at->n);
            panels->rows = (size_t)hlo_least(rows - done, HLO_DOT_ROWS);
            w->multiply(panels);
        }
        if (at->k + at->depth == plan->sums.k)
            hlo_finish_block(&w->sums, m, rows, at->n, (ptrdiff_t)panels->columns);
    }
}

static void multiply_by_panels(worker *w)
{
    const hlo_tile_product *plan = w->plan;
    ptrdiff_t k = (ptrdiff_t)plan->sums.k, block_columns = (ptrdiff_t)plan->sums.block_columns;
    hlo_panels_job panels = {.c_row = w->sums.stride};
    block at;

    for (at.m = w->mine.begin[M]; at.m < w->mine.end[M]; at.m = at.m_end) {
        at.m_end = hlo_least(at.m + (ptrdiff_t)plan->block_m, w->mine.end[M]);
        hlo_open_block(&w->sums, at.m, 0);
        for (at.k = 0; at.k < k; at.k += at.depth) {
            at.depth = hlo_least(k - at.k, (ptrdiff_t)plan->block_k);
            panels.steps = (size_t)((at.depth + w->packer.group - 1) / w->packer.group);
            panels.adds_to_c = at.k > 0;
            for (at.n = w->mine.begin[N]; at.n < w->mine.end[N]; at.n += block_columns) {
                if (hlo_task_is_cancelled(w->sums.thread.frame))
                    return;
                panels.columns = (size_t)hlo_least(w->mine.end[N] - at.n, block_columns);
                hlo_pack_b(&w->packer, w->b, at.k, at.depth, at.n, &panels);
                multiply_block(w, &at, &panels);
            }
        }
    }
}

static void multiply_by_rows(worker *w)
{
    const hlo_tile_product *plan = w->plan;
    ptrdiff_t width = w->sums.width, block_rows = (ptrdiff_t)plan->sums.block_rows;
    bool goes_by_rows =
        plan->sums.kernel == HLO_MICRO_ROW_BY_ROWS_F32 || plan->sums.kernel == HLO_MICRO_ROW_BY_ROWS_F64;
    hlo_row_job job = {.x_step = (ptrdiff_t)hlo_k_axes(plan)->a * width,
                       .stride = (ptrdiff_t)(goes_by_rows ? plan->b_k : plan->b_n) * width,
                       .k = (size_t)plan->sums.k};

    for (ptrdiff_t n = w->mine.begin[N]; n < w->mine.end[N]; n += (ptrdiff_t)job.n) {
        job.n = (size_t)hlo_least(w->mine.end[N] - n, (ptrdiff_t)plan->sums.block_columns);
        job.matrix = w->b + n * (ptrdiff_t)plan->b_n * width;
        for (ptrdiff_t m = w->mine.begin[M]; m < w->mine.end[M]; m += block_rows) {
            ptrdiff_t rows = hlo_least(w->mine.end[M] - m, block_rows);
            if (hlo_task_is_cancelled(w->sums.thread.frame))
                return;
            hlo_open_block(&w->sums, m, n);
            for (ptrdiff_t row = m; row < m + rows; row++) {
                job.y = hlo_sum_at(&w->sums, row, n);
                job.x = w->a + hlo_offset_along(hlo_m_axes(plan), plan->m_count, row) * width;
                w->multiply(&job);
            }
            hlo_finish_block(&w->sums, m, rows, n, (ptrdiff_t)job.n);
        }
    }
}

/* Threads share the batch if it divides well. Else they share n, so that none packs what another does, unless it is
 * short. */
static share share_of(const hlo_tile_product *plan, ptrdiff_t thread, ptrdiff_t threads)
{
    enum { BATCHES_FOR_EACH = 4, COLUMNS_FOR_EACH = 512 };
    static const ptrdiff_t units[] = {[M] = HLO_DOT_ROWS, [N] = HLO_TILE_LANES, [BATCH] = 1};
    share all = {{0, 0, 0}, {(ptrdiff_t)plan->sums.m, (ptrdiff_t)plan->sums.n, 1}};
    int axis = M;

    for (int i = 0; i < plan->batch_count; i++)
        all.end[BATCH] *= (ptrdiff_t)plan->axes[i].size;
    if (threads == 1)
        return all;
    if (all.end[BATCH] % threads == 0 || all.end[BATCH] >= BATCHES_FOR_EACH * threads)
        axis = BATCH;
    else if (all.end[N] >= all.end[M] || all.end[N] >= COLUMNS_FOR_EACH * threads)
        axis = N;
    all.begin[axis] = hlo_piece_start(all.end[axis], units[axis], thread, threads);
    all.end[axis] = hlo_piece_start(all.end[axis], units[axis], thread + 1, threads);
    return all;
}

/* A processor's own dot-product instructions take two or four steps along k in each lane. */
static void choose_lanes(worker *w, const hlo_isa *isa)
{
    hlo_packer *packer = &w->packer;
    hlo_dtype both = packer->a_dtype == packer->b_dtype ? packer->a_dtype : HLO_NO_DTYPE;

    w->multiply = isa->micro[w->plan->sums.kernel];
    packer->group = 1;
    if (both == HLO_BF16 && isa->dot_bf16_pair) {
        w->multiply = isa->dot_bf16_pair;
        packer->group = 2;
    } else if (both == HLO_S8 && w->plan->sums.kernel == HLO_MICRO_DOT_S16_PAIR && isa->dot_s8_quad) {
        w->multiply = isa->dot_s8_quad;
        packer->group = 4;
    } else if (w->plan->sums.kernel == HLO_MICRO_DOT_S16_PAIR) {
        w->multiply = isa->dot_s16_pair ? isa->dot_s16_pair : w->multiply;
        packer->group = 2;
    }
}

static void go_to_member(worker *w, ptrdiff_t member)
{
    const hlo_tile_product *plan = w->plan;
    const hlo_source *sources = w->sums.thread.sources;
    const hlo_source *factors = sources + HLO_SOURCE_RESULTS + w->result_count;
    ptrdiff_t a = (ptrdiff_t)plan->a_offset, b = (ptrdiff_t)plan->b_offset, c = 0;

    for (int i = (int)plan->batch_count - 1; i >= 0; i--) {
        ptrdiff_t index = i == 0 ? member : member % (ptrdiff_t)plan->axes[i].size;
        a += index * (ptrdiff_t)plan->axes[i].a;
        b += index * (ptrdiff_t)plan->axes[i].b;
        c += index * (ptrdiff_t)plan->axes[i].c;
        member = i == 0 ? 0 : member / (ptrdiff_t)plan->axes[i].size;
        w->sums.box.begin[i] = index;
        w->sums.box.end[i] = index + 1;
    }
    w->a = factors[0].start + a * hlo_dtypes[w->packer.a_dtype].bytes;
    w->b = factors[1].start + b * hlo_dtypes[w->packer.b_dtype].bytes;
    if (plan->sums.sums_rows == 0)
        w->sums.first = sources[HLO_SOURCE_RESULTS].start + c * w->sums.width;
}

static void run_share(void *shared, int thread)
{
    const hlo_frame *frame = ((const product_job *)shared)->frame;
    const hlo_node *op = ((const product_job *)shared)->op;
    worker w;

    w.plan = (const hlo_tile_product *)hlo_attr_list(op, TILE_PLAN).at;
    w.result_count = hlo_result_count(op);
    w.mine = share_of(w.plan, thread, (ptrdiff_t)hlo_attr_int(op, TILE_THREADS));
    w.packer =
        (hlo_packer){frame->isa, w.plan, hlo_operand_shape(op, 0).dtype, .b_dtype = hlo_operand_shape(op, 1).dtype};
    if (w.mine.begin[M] == w.mine.end[M] || w.mine.begin[N] == w.mine.end[N])
        return;

    hlo_work_bytes work = hlo_product_work(w.plan, w.packer.a_dtype, w.packer.b_dtype);
    hlo_begin_sums(&w.sums, frame, op, thread, work);
    w.packer.width = w.sums.width;
    w.packer.a_block = w.sums.thread.work + work.sums;
    w.packer.b_block = w.packer.a_block + work.a;
    w.packer.gathered = w.packer.b_block + work.b;
    w.packer.widened = w.packer.gathered + work.staging / 2;
    choose_lanes(&w, frame->isa);
    for (ptrdiff_t member = w.mine.begin[BATCH]; member < w.mine.end[BATCH] && !hlo_task_is_cancelled(frame);
         member++) {
        go_to_member(&w, member);
        if (hlo_uses_panels(&w.plan->sums))
            multiply_by_panels(&w);
        else
            multiply_by_rows(&w);
    }
}

hlo_status hlo_tile_run_product(hlo_frame *frame, const hlo_node *op)
{
    HLO_TRY(hlo_choose_isa(frame));
    hlo_share_out(frame, run_share, &(product_job){frame, op}, (int)hlo_attr_int(op, TILE_THREADS));
    return HLO_OK;
}
