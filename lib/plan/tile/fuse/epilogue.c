/* A product, alone or with the group that follows from it as its epilogue. */
#include "op/product.h"
#include "plan/tile/fuse/fuser.h"

/* A copy of a product's plan, which an epilogue may change. */
typedef struct {
    hlo_node op;
    hlo_list items;
    hlo_sums_plan *sums;
    const hlo_tile_product *product; /* NULL for a layer */
} plan_copy;

static bool copy_plan(hlo_fuser *fuser, hlo_value product, plan_copy *plan)
{
    plan->op = hlo_definition(fuser->module, product);
    plan->items = hlo_attr_list(&plan->op, TILE_PLAN);
    plan->sums = hlo_copier_room(fuser->copier, (size_t)plan->items.count, sizeof(int64_t));
    if (!plan->sums)
        return false;
    plan->items.at = memcpy(plan->sums, plan->items.at, (size_t)plan->items.count * sizeof(int64_t));
    plan->product = hlo_opcode_of(&plan->op) == HLO_OP_TILE_PRODUCT ? (const hlo_tile_product *)plan->sums : NULL;
    return true;
}

/* The factors get slots of their own, which come first, and which no view shares. */
static void begin_block(hlo_fuser *fuser, const plan_copy *plan)
{
    hlo_close_block(fuser);
    for (int i = 0; i < 2; i++) {
        hlo_slot_of(fuser, hlo_operand_value(&plan->op, i));
        fuser->values[hlo_operand_value(&plan->op, i)].slot = 0;
    }
}

static int64_t work_bytes_of(const plan_copy *plan)
{
    hlo_dtype a = hlo_operand_shape(&plan->op, 0).dtype, b = hlo_operand_shape(&plan->op, 1).dtype;

    if (plan->product)
        return hlo_work_total(hlo_product_work(plan->product, a, b));
    return hlo_work_total(hlo_layer_work((const hlo_tile_layer *)plan->sums));
}

static void close_block(hlo_fuser *fuser, const plan_copy *plan, bool has_sums_in_result)
{
    const hlo_node *op = &plan->op;

    fuser->block.label = hlo_label_in_copy(fuser->copier, op);
    hlo_close_block_as(fuser, &(hlo_block_op){hlo_opcode_of(op),
                                              hlo_attr_int(op, TILE_THREADS),
                                              work_bytes_of(plan),
                                              {hlo_list_attr("plan", plan->items)},
                                              1,
                                              has_sums_in_result ? HLO_TILE_VIEWS : 2,
                                              true});
}

void hlo_store_product(hlo_fuser *fuser, hlo_value product)
{
    plan_copy plan;

    if (!copy_plan(fuser, product, &plan))
        return;
    begin_block(fuser, &plan);
    hlo_give_slot(fuser, product, 0);
    close_block(fuser, &plan, true);
}

/* The batch's axes, m and n; how they step through the result; and how much of each a block has. */
static void find_axes(const plan_copy *plan, hlo_axes *axes, hlo_access *access, int64_t *block)
{
    const hlo_sums_plan *sums = plan->sums;
    int batch = plan->product ? (int)plan->product->batch_count : 0;

    for (int i = 0; i < batch; i++) {
        axes->sizes[i] = plan->product->axes[i].size;
        access->strides[i] = plan->product->axes[i].c;
        block[i] = 1;
    }
    axes->count = batch + 2;
    axes->sizes[batch] = sums->m;
    axes->sizes[batch + 1] = sums->n;
    access->strides[batch] = sums->m > 1 ? sums->sums_stride : 0;
    access->strides[batch + 1] = sums->n > 1;
    block[batch] = hlo_min(sums->block_rows, sums->m);
    block[batch + 1] = hlo_min(sums->block_columns, sums->n);
}

/* Sums that take several blocks along k all wait in scratch for the last, so fewer rows are worked on together. */
static void move_sums_to_scratch(const plan_copy *plan)
{
    enum { MOST_WAITING_SUMS = 1 << 18 };
    hlo_sums_plan *sums = plan->sums;
    hlo_tile_product *product = (hlo_tile_product *)plan->product;

    sums->sums_rows = hlo_min(sums->block_rows, sums->m);
    sums->sums_stride = hlo_min(sums->block_columns, sums->n);
    if (!product || !hlo_uses_panels(sums) || product->block_k >= sums->k)
        return;
    product->block_m =
        hlo_min(product->block_m, hlo_max(MOST_WAITING_SUMS / sums->n / sums->block_rows, 2) * sums->block_rows);
    sums->sums_rows = hlo_min(product->block_m, sums->m);
    sums->sums_stride = sums->n;
}

/* An epilogue keeps its axes, so it has no say in which one the rows run along. */
static bool has_indices_along_rows(const hlo_nest_draft *draft)
{
    for (int v = 0; v < draft->view_count; v++)
        if (draft->views[v].index != HLO_NOTHING &&
            draft->views[draft->views[v].index].access.strides[draft->axes.count - 1] != 0)
            return true;
    return false;
}

static void point_at_sums(hlo_nest_draft *draft, const hlo_sums_plan *sums)
{
    for (hlo_draft_view *view = draft->views; view < draft->views + draft->view_count; view++) {
        if (view->source != HLO_SOURCE_SUMS)
            continue;
        view->access.strides[draft->axes.count - 2] = sums->sums_stride;
        view->access.strides[draft->axes.count - 1] = 1;
    }
}

/* Gives false unless the draft is a requantization. The op then has no nest, and so needs no block. */
static bool store_requantized(hlo_fuser *fuser, const plan_copy *plan, hlo_value root)
{
    enum { SOURCES = HLO_SOURCE_RESULTS + 4 };
    hlo_copier *copier = fuser->copier;
    hlo_shape result = hlo_fused_shape(fuser, root);
    bool is_dense = plan->sums->m == 1 || plan->sums->sums_stride == plan->sums->n;

    if (result.dtype != HLO_S8 || result.count != plan->sums->m * plan->sums->n || !is_dense)
        return false;

    hlo_value table = hlo_requantization_in_draft(fuser);
    if (!table)
        return false;
    hlo_close_block(fuser);
    move_sums_to_scratch(plan);
    plan->sums->requantizes = true;

    int64_t thread_bytes = hlo_align_up(work_bytes_of(plan) + SOURCES * 2 * HLO_POINTER_BYTES, HLO_TILE_BYTES);
    hlo_attr attrs[] = {hlo_list_attr("plan", plan->items), HLO_INTS("threads", hlo_attr_int(&plan->op, TILE_THREADS)),
                        HLO_INTS("thread_bytes", thread_bytes), HLO_RESULTS(hlo_shape_type(copier->to, result))};
    hlo_value operands[] = {hlo_mapped(copier, &plan->op, 0), hlo_mapped(copier, &plan->op, 1), table};
    uint32_t label = copier->to->label;
    copier->to->label = hlo_label_in_copy(copier, &plan->op);
    copier->values[root] =
        hlo_build(copier->to, hlo_opcode_of(&plan->op), operands, HLO_COUNT(operands), attrs, HLO_COUNT(attrs));
    copier->to->label = label;
    fuser->values[root].is_stored = true;
    return true;
}

bool hlo_store_as_epilogue(hlo_fuser *fuser, hlo_value root, const hlo_goal *goals, int count)
{
    enum { WIDEST_SCRATCH = 1 << 24 };
    hlo_value product = fuser->values[root].product;
    hlo_goal own[HLO_MOST_GOALS];
    hlo_axes axes = {0};
    hlo_access access = {0};
    int64_t block[HLO_TILE_AXES];
    hlo_nests nests = {.count = 0};
    plan_copy plan;

    if (count == 0 || !copy_plan(fuser, product, &plan) || plan.sums->n > WIDEST_SCRATCH)
        return false;
    find_axes(&plan, &axes, &access, block);
    for (int t = 0; t < count; t++)
        own[t] = (hlo_goal){goals[t].value, access};
    if (hlo_trace(fuser, &axes, own, count, product).fit.kind != HLO_FITS || has_indices_along_rows(fuser->draft))
        return false;
    if (count == 1 && store_requantized(fuser, &plan, own[0].value))
        return true;

    bool has_sums_in_result =
        count == 1 && hlo_dtypes[hlo_fused_shape(fuser, root).dtype].bytes == hlo_dtypes[plan.sums->type].bytes;
    if (!has_sums_in_result)
        move_sums_to_scratch(&plan);
    point_at_sums(fuser->draft, plan.sums);
    hlo_lay_out(fuser, block, &nests);
    begin_block(fuser, &plan);
    for (int t = 0; t < count; t++)
        hlo_give_slot(fuser, own[t].value, 0);
    hlo_add_to_block(fuser, &nests);
    close_block(fuser, &plan, has_sums_in_result);
    hlo_release(hlo_fuser_config(fuser), nests.items.at);
    return true;
}
