/* Writes the plan of a hlo.tile_product: its micro-kernel, and blocks that suit the target's memory. */
#include "plan/tile/expand/product.h"

typedef struct {
    int64_t k_bytes;    /* of a row of `a`. The micro-kernel's rows stay in the first-level cache. */
    int64_t b_bytes;    /* of a block of `b`, which takes half of the second-level cache */
    int64_t block_rows; /* that are packed together, and finished together */
    int64_t kept_rows;  /* that stay packed while all blocks of `b` pass */
} profile;

static const profile host = {2048, 256 << 10, 48, 1024}, microcontroller = {128, 2 << 10, HLO_DOT_ROWS, HLO_DOT_ROWS};

/* With no more rows than this, reading `b` is nearly all of the work, so it is not packed. */
enum { ROWS_WITHOUT_PANELS = 3 };

/* The size of the fewest equal pieces of at most about `most`, as a multiple of `unit`. */
static int64_t even_piece(int64_t size, int64_t most, int64_t unit)
{
    return hlo_align_up(hlo_ceil_div(size, hlo_ceil_div(size, most)), unit);
}

static int64_t panel_bytes(const hlo_product *product)
{
    int64_t row_bytes = hlo_size_of_axes(&product->n) * hlo_dtypes[product->result.dtype].bytes;

    return hlo_align_up(row_bytes, HLO_TILE_BYTES) * hlo_size_of_axes(&product->k);
}

bool hlo_packs_b_once(const hlo_copier *copier, const hlo_product *product)
{
    const hlo_expander *expander = copier->user;
    hlo_node maker = hlo_definition(copier->to->module, product->b);
    hlo_shape b = hlo_shape_of_value(copier->to, product->b);

    return hlo_opcode_of(&maker) == HLO_OP_CONSTANT && b.dtype == product->result.dtype && b.dtype != HLO_S32 &&
           product->batch.count == 0 && hlo_size_of_axes(&product->m) > ROWS_WITHOUT_PANELS &&
           panel_bytes(product) <= hlo_min(2 * hlo_shape_bytes(b), expander->packing_budget);
}

static bool fits_s16(hlo_dtype dtype)
{
    return dtype == HLO_S8 || dtype == HLO_U8 || dtype == HLO_S16;
}

static hlo_micro_code kernel_for(const hlo_tile_product *plan, hlo_dtype a, hlo_dtype b)
{
    enum { SHORTEST_RUN_BYTES = 32 };
    const hlo_sums_plan *sums = &plan->sums;
    int64_t width = hlo_dtypes[sums->type].bytes;
    bool is_f64 = sums->type == HLO_F64;

    if (sums->type == HLO_S32)
        return fits_s16(a) && fits_s16(b) ? HLO_MICRO_DOT_S16_PAIR : HLO_MICRO_DOT_I32;
    if (sums->m <= ROWS_WITHOUT_PANELS && a == sums->type && b == sums->type && plan->k_count == 1) {
        if (plan->b_n == 1 && sums->n * width >= SHORTEST_RUN_BYTES)
            return is_f64 ? HLO_MICRO_ROW_BY_ROWS_F64 : HLO_MICRO_ROW_BY_ROWS_F32;
        if (plan->b_k == 1 && hlo_k_axes(plan)->a == 1 && sums->k * width >= SHORTEST_RUN_BYTES)
            return is_f64 ? HLO_MICRO_ROW_BY_COLUMNS_F64 : HLO_MICRO_ROW_BY_COLUMNS_F32;
    }
    return is_f64 ? HLO_MICRO_DOT_F64 : HLO_MICRO_DOT_F32;
}

/* Each row of `a` passes over a block of `b` in turn, so if there are several, that block should stay in the cache. */
static void choose_blocks_for_rows(hlo_tile_product *plan, const profile *target)
{
    enum { SHORTEST_RUN = 64 };
    hlo_sums_plan *sums = &plan->sums;
    int64_t width = hlo_dtypes[sums->type].bytes, most = 4 * target->k_bytes / width;

    if (sums->m > 1)
        most = hlo_clamp(SHORTEST_RUN, target->b_bytes / (sums->k * width), most);
    sums->block_rows = sums->m;
    sums->block_columns = even_piece(sums->n, most, HLO_TILE_LANES);
}

static bool can_read_a_in_place(const hlo_tile_product *plan, hlo_dtype a)
{
    enum { FARTHEST_STEP = 256 };
    int64_t width = hlo_dtypes[plan->sums.type].bytes;

    return hlo_dtypes[a].bytes == width && plan->m_count == 1 && plan->k_count == 1 &&
           hlo_magnitude(hlo_k_axes(plan)->a) * width <= FARTHEST_STEP;
}

static void choose_blocks_for_panels(hlo_tile_product *plan, hlo_dtype a, const profile *target)
{
    enum {
        FEW_ROWS = 128,
        LONG_ROW = 256,
        K_FOR_ONE_SLIVER = 32,
        WIDEST_TILE = 64,
        MOST_COLUMNS = 1024,
        MOST_ROWS = 1 << 24
    };
    hlo_sums_plan *sums = &plan->sums;
    int64_t width = hlo_dtypes[sums->type].bytes, most_k = target->k_bytes / width;

    /* With few rows, reading `b` is much of the work, and long runs of its rows read fastest. */
    if (sums->m <= FEW_ROWS && plan->b_n == 1 && !plan->b_is_packed && sums->n >= LONG_ROW)
        most_k = sums->m <= HLO_DOT_ROWS ? K_FOR_ONE_SLIVER : most_k / 2;
    plan->block_k = even_piece(sums->k, most_k, HLO_TILE_LANES);

    int64_t most_columns = hlo_min(target->b_bytes / (plan->block_k * width), MOST_COLUMNS);
    int64_t unit = sums->n > WIDEST_TILE && most_columns >= WIDEST_TILE ? WIDEST_TILE : HLO_TILE_LANES;
    sums->block_columns = even_piece(sums->n, hlo_max(most_columns / unit, 1) * unit, unit);
    sums->block_rows = target->block_rows;

    bool packs_a = !can_read_a_in_place(plan, a), keeps_a = packs_a && sums->block_columns < sums->n;
    plan->block_m = even_piece(sums->m, keeps_a ? target->kept_rows : MOST_ROWS / 2, 1);
    plan->block_m = hlo_ceil_div(plan->block_m, sums->block_rows) * sums->block_rows;
    if (packs_a)
        plan->packed_rows = hlo_min(keeps_a ? plan->block_m : sums->block_rows, sums->m);
}

/* Appends the axes with only their strides in `a`. A plan has at least one axis for m and for k. */
static int64_t append_for_a(hlo_dot_axis *to, const hlo_dot_axes *axes)
{
    hlo_dot_axes joined = {0, {{1, 1, 0, 0}}};

    for (int i = 0; i < axes->count; i++)
        hlo_add_axis(&joined, (hlo_dot_axis){axes->at[i].size, axes->at[i].a, 0, 0});
    joined.count = (int)hlo_max(joined.count, 1);
    memcpy(to, joined.at, (size_t)joined.count * sizeof *to);
    return joined.count;
}

static hlo_dot_axis innermost(const hlo_dot_axes *axes, hlo_dot_axis otherwise)
{
    return axes->count > 0 ? axes->at[axes->count - 1] : otherwise;
}

/* Gives how many integers the plan has. */
static int describe(hlo_tile_product *plan, const hlo_product *product)
{
    int64_t n = hlo_size_of_axes(&product->n);
    const hlo_dot_axis none = {1, 1, 1, n};

    plan->sums = (hlo_sums_plan){hlo_size_of_axes(&product->m), n, hlo_size_of_axes(&product->k), product->result.dtype,
                                 .sums_stride = innermost(&product->m, none).c};
    plan->a_offset = product->a_offset;
    plan->b_offset = product->b_offset;
    plan->b_k = innermost(&product->k, none).b;
    plan->b_n = innermost(&product->n, none).b;
    plan->batch_count = product->batch.count;
    memcpy(plan->axes, product->batch.at, (size_t)product->batch.count * sizeof *plan->axes);
    plan->m_count = append_for_a(plan->axes + plan->batch_count, &product->m);
    plan->k_count = append_for_a(plan->axes + plan->batch_count + plan->m_count, &product->k);
    return (int)(HLO_ITEMS_OF(hlo_tile_product) +
                 (plan->batch_count + plan->m_count + plan->k_count) * HLO_ITEMS_OF(hlo_dot_axis));
}

hlo_value hlo_emit_blocked_product(hlo_copier *copier, const hlo_product *product)
{
    hlo_builder *builder = copier->to;
    hlo_tile_product *plan = hlo_copier_room(copier, 1, sizeof *plan + HLO_TILE_AXES * sizeof *plan->axes);
    const profile *target = hlo_is_for_microcontroller(copier) ? &microcontroller : &host;
    hlo_dtype a = hlo_dtype_of(builder, product->a);
    hlo_value b = product->b;

    if (!plan)
        return 0;

    hlo_list items = {(const int64_t *)plan, describe(plan, product)};
    if (hlo_packs_b_once(copier, product)) {
        ((hlo_expander *)copier->user)->packing_budget -= panel_bytes(product);
        b = hlo_emit_packed(builder, product, HLO_TILE_BYTES / hlo_dtypes[product->result.dtype].bytes, 1);
        plan->b_is_packed = true;
        plan->b_offset = plan->b_k = plan->b_n = 0;
    }
    plan->sums.kernel = kernel_for(plan, a, hlo_dtype_of(builder, b));
    if (hlo_uses_panels(&plan->sums))
        choose_blocks_for_panels(plan, a, target);
    else
        choose_blocks_for_rows(plan, target);
    return hlo_emit_planned(copier, HLO_OP_TILE_PRODUCT, product, product->a, b, items,
                            hlo_product_work(plan, a, hlo_dtype_of(builder, b)));
}

hlo_value hlo_emit_planned(hlo_copier *copier, hlo_opcode op, const hlo_product *product, hlo_value a, hlo_value b,
                           hlo_list plan, hlo_work_bytes work)
{
    /* A multiply-add in a micro-kernel costs about this much less than a step of a loop does. */
    enum { MULTIPLIES_PER_STEP = 8, SOURCES = HLO_SOURCE_RESULTS + 3 };
    int64_t multiplies = hlo_saturating_mul(product->result.count, hlo_size_of_axes(&product->k));
    int64_t steps = hlo_max(multiplies / MULTIPLIES_PER_STEP, hlo_shape_of_value(copier->to, b).count);
    hlo_attr attrs[] = {
        hlo_list_attr("plan", plan), HLO_INTS("threads", hlo_threads_for(copier, steps)),
        HLO_INTS("thread_bytes", hlo_align_up(hlo_work_total(work) + SOURCES * 2 * HLO_POINTER_BYTES, HLO_TILE_BYTES)),
        HLO_RESULTS(hlo_shape_type(copier->to, product->result))};

    return hlo_build(copier->to, op, HLO_VALUES(a, b), attrs, HLO_COUNT(attrs));
}
