/* Shows the tile path's plans. docs/tile-program.md explains the notation. */
#include "format/print/printer.h"
#include "op/product.h"

static void put_source(printer *p, const hlo_node *op, int64_t source)
{
    static const char *const names[] = {
        [HLO_SOURCE_IOTA] = "iota", [HLO_SOURCE_SPARE] = "spare", [HLO_SOURCE_SUMS] = "sums"};
    int64_t result = source - HLO_SOURCE_RESULTS;

    if (result < 0)
        hlo_put(p, names[source]);
    else if (result < hlo_result_count(op))
        hlo_putf(p, "result%" PRId64, result);
    else
        hlo_putf(p, "operand%" PRId64, result - hlo_result_count(op));
}

/* Adds a term to the sum in a view's brackets. */
static void put_term(printer *p, int64_t factor, const char *name, bool *is_first)
{
    if (factor == 0)
        return;
    if (*is_first)
        hlo_put(p, factor < 0 ? "-" : "");
    else
        hlo_put(p, factor < 0 ? " - " : " + ");
    if (!*name || (factor != 1 && factor != -1))
        hlo_putf(p, "%" PRId64, factor < 0 ? -factor : factor);
    hlo_put(p, name);
    *is_first = false;
}

/* The axes are named from the last, so that a tile's rows are always y, and its columns z. */
static void put_affine_part(printer *p, const hlo_node *op, const hlo_tile_nest *nest, const hlo_tile_view *view)
{
    int64_t unit = view->source == HLO_SOURCE_IOTA ? 1 : view->width;
    bool is_first = true;

    put_source(p, op, view->source);
    hlo_put(p, "[");
    put_term(p, view->offset / unit, "", &is_first);
    for (int64_t axis = 0; axis < nest->axis_count; axis++)
        if (nest->sizes[axis] > 1)
            put_term(p, view->strides[axis] / unit, (char[]){(char)('z' + 1 - nest->axis_count + axis), 0}, &is_first);
    if (view->last_index > 0)
        put_term(p, view->index_stride / unit, "i", &is_first);
    hlo_put(p, is_first ? "0]" : "]");
}

static void put_view(printer *p, const hlo_node *op, const hlo_tile_nest *nest, int index)
{
    const hlo_tile_view *view = hlo_nest_view(nest, index);

    hlo_put(p, " ");
    put_affine_part(p, op, nest, view);
    if (view->index == HLO_NO_VIEW)
        return;
    hlo_put(p, " with i = ");
    put_affine_part(p, op, nest, hlo_nest_view(nest, (ptrdiff_t)view->index));
}

static void put_constant(printer *p, const hlo_tile_nest *nest, const hlo_tile_step *step)
{
    static const char digits[] = "0123456789abcdef";
    uint64_t bits = (uint64_t)hlo_nest_constants(nest)[step->operands[0] * HLO_CONSTANT_ITEMS];

    hlo_put(p, " 0x");
    for (int digit = 2 * (int)hlo_min(step->detail, sizeof bits) - 1; digit >= 0; digit--)
        hlo_put_bytes(p, &digits[bits >> 4 * digit & 15], 1);
}

static void put_step(printer *p, const hlo_node *op, const hlo_tile_nest *nest, int position)
{
    hlo_tile_step step = hlo_nest_step(nest, position);
    bool writes = step.code >= HLO_STEP_STORE;

    hlo_put(p, "         ");
    if (!writes)
        hlo_putf(p, "s%d = ", position);
    hlo_put(p, hlo_step_name(step.code));
    for (int i = 0; i < hlo_step_input_count(&step); i++)
        hlo_putf(p, " s%d", step.operands[i]);
    if (step.code == HLO_STEP_CONSTANT)
        put_constant(p, nest, &step);
    if (step.code == HLO_STEP_COPY || step.code == HLO_STEP_FOLD_VIEW)
        put_view(p, op, nest, step.operands[0]);
    if (step.code >= HLO_STEP_MERGE && step.operands[1] != HLO_NO_STEP)
        hlo_putf(p, " by %s", hlo_step_name(step.operands[1]));
    if (step.code == HLO_STEP_SCATTER && step.operands[2] != HLO_NO_STEP)
        hlo_putf(p, " by %s", hlo_step_name(step.operands[2]));
    if (step.code > HLO_STEP_CONSTANT && step.code != HLO_STEP_SPREAD) {
        hlo_put(p, writes ? " into" : "");
        put_view(p, op, nest, step.view);
    }
    hlo_put(p, position < nest->setup_count ? "  // once\n" : "\n");
}

static void put_nest(printer *p, const hlo_node *op, const hlo_tile_nest *nest)
{
    static const char *const folds[] = {
        [HLO_FOLDS_NOTHING] = "", [HLO_FOLDS_ROWS] = ", folding rows", [HLO_FOLDS_COLUMNS] = ", folding columns"};

    hlo_put(p, "       nest ");
    hlo_put_list(p, (hlo_list){nest->sizes, (int)nest->axis_count}, " x ");
    hlo_putf(p, " in tiles of %" PRId64 " x %" PRId64 "%s\n", nest->tile_rows, nest->tile_columns, folds[nest->folds]);
    for (int s = 0; s < nest->step_count; s++)
        put_step(p, op, nest, s);
}

static void put_sums(printer *p, const hlo_sums_plan *sums)
{
    hlo_putf(p,
             "       %s, m %" PRId64 ", n %" PRId64 ", k %" PRId64 ", finished in blocks of %" PRId64 " x %" PRId64
             " in %s\n",
             hlo_micro_name((unsigned)sums->kernel), sums->m, sums->n, sums->k, hlo_min(sums->block_rows, sums->m),
             hlo_min(sums->block_columns, sums->n), sums->sums_rows > 0 ? "scratch" : "result0");
    if (sums->requantizes)
        hlo_putf(p, "       REQUANTIZE by the biases and scales in operand2\n");
}

static void put_product(printer *p, const hlo_tile_product *product)
{
    put_sums(p, &product->sums);
    for (int64_t i = 0; i < product->batch_count; i++)
        hlo_putf(p, "       for each of %" PRId64 "\n", product->axes[i].size);
    if (hlo_uses_panels(&product->sums))
        hlo_putf(p, "       %" PRId64 " steps along k at a time; a is %s, b is %s\n",
                 hlo_min(product->block_k, product->sums.k), product->packed_rows > 0 ? "packed" : "read in place",
                 product->b_is_packed ? "packed already" : "packed");
}

void hlo_put_plan(printer *p, const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    if (!hlo_has_nests(opcode))
        return;
    if (hlo_attr_int(op, TILE_THREADS) > 1)
        hlo_putf(p, "       on %" PRId64 " threads\n", hlo_attr_int(op, TILE_THREADS));
    if (opcode == HLO_OP_TILE_PRODUCT)
        put_product(p, (const hlo_tile_product *)hlo_attr_list(op, TILE_PLAN).at);
    else if (opcode == HLO_OP_TILE_LAYER)
        put_sums(p, (const hlo_sums_plan *)hlo_attr_list(op, TILE_PLAN).at);
    else if (hlo_attr_int(op, TILE_FLAG) >= 0)
        hlo_putf(p, "       up to %" PRId64 " turns, while result%" PRId64 " is true\n", hlo_attr_int(op, TILE_TURNS),
                 hlo_attr_int(op, TILE_FLAG));
    else if (hlo_attr_int(op, TILE_TURNS) != 1)
        hlo_putf(p, "       %" PRId64 " turns\n", hlo_attr_int(op, TILE_TURNS));

    hlo_list nests = hlo_attr_list(op, TILE_NESTS);
    HLO_EACH_NEST (nest, nests)
        put_nest(p, op, nest);
}
