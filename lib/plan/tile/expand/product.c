/* Chooses how to multiply: by the micro-kernels, perhaps with the factors traded, or by a multiply and a sum. */
#include "plan/tile/expand/product.h"

static bool steps_evenly(hlo_dot_axis outer, hlo_dot_axis inner)
{
    return outer.a == inner.size * inner.a && outer.b == inner.size * inner.b && outer.c == inner.size * inner.c;
}

void hlo_add_axis(hlo_dot_axes *axes, hlo_dot_axis axis)
{
    if (axis.size == 1)
        return;
    if (axes->count > 0 && steps_evenly(axes->at[axes->count - 1], axis))
        axis.size *= axes->at[--axes->count].size;
    axes->at[axes->count++] = axis;
}

int64_t hlo_size_of_axes(const hlo_dot_axes *axes)
{
    int64_t size = 1;

    for (int i = 0; i < axes->count; i++)
        size *= axes->at[i].size;
    return size;
}

/* ---- Types ---- */

hlo_dtype hlo_sum_dtype(hlo_dtype a, hlo_dtype b, hlo_dtype result)
{
    if (hlo_dtype_is(result, HLO_KIND_FLOAT))
        return a == HLO_F64 || b == HLO_F64 || result == HLO_F64 ? HLO_F64 : HLO_F32;
    /* Preds are counted, and the result says whether there were any. */
    if (result == HLO_PRED)
        return a == HLO_PRED && b == HLO_PRED ? HLO_F32 : HLO_NO_DTYPE;
    if (!hlo_dtype_is(result, HLO_KIND_INTEGER))
        return HLO_NO_DTYPE;
    return hlo_dtypes[result].bits <= 32 ? HLO_S32 : HLO_S64;
}

static bool can_widen(hlo_dtype dtype, hlo_dtype sums)
{
    if (sums == HLO_S32)
        return hlo_dtype_is(dtype, HLO_KIND_INTEGER) && hlo_dtypes[dtype].bits >= 8 && hlo_dtypes[dtype].bits <= 32;
    return dtype == sums || (sums == HLO_F32 && (dtype == HLO_BF16 || dtype == HLO_F16));
}

hlo_value hlo_as_factor(hlo_builder *builder, hlo_value x, hlo_dtype sums)
{
    hlo_dtype dtype = hlo_dtype_of(builder, x);
    hlo_node op = hlo_definition(builder->module, x);

    if (dtype == sums && hlo_opcode_of(&op) == HLO_OP_CONVERT && can_widen(hlo_operand_shape(&op, 0).dtype, sums))
        return hlo_operand_value(&op, 0);
    if (can_widen(dtype, sums))
        return x;
    return hlo_emit_convert(builder, x, sums == HLO_S32 && hlo_dtypes[dtype].bits < 8 ? HLO_S8 : sums);
}

/* (a + bi)(c + di) = ac - bd + (ad + bc)i */
hlo_value hlo_emit_by_real_products(hlo_copier *copier, const hlo_node *op, hlo_real_product_fn *multiply,
                                    const void *user)
{
    hlo_builder *builder = copier->to;
    hlo_dtype result = hlo_result_shape(op, 0).dtype;
    hlo_dtype sums = hlo_sum_dtype(hlo_real_dtype(hlo_operand_shape(op, 0).dtype),
                                   hlo_real_dtype(hlo_operand_shape(op, 1).dtype), hlo_real_dtype(result));
    hlo_value left = hlo_mapped(copier, op, 0), right = hlo_mapped(copier, op, 1);

    if (sums == HLO_NO_DTYPE)
        return 0;
    if (!hlo_dtype_is(result, HLO_KIND_COMPLEX)) {
        hlo_value total = multiply(copier, op, left, right, sums, user);
        return total ? hlo_emit_convert(builder, total, result) : 0;
    }

    hlo_value a = hlo_emit_unary(builder, HLO_OP_REAL, left), b = hlo_emit_unary(builder, HLO_OP_IMAG, left);
    hlo_value c = hlo_emit_unary(builder, HLO_OP_REAL, right), d = hlo_emit_unary(builder, HLO_OP_IMAG, right);
    hlo_value ac = multiply(copier, op, a, c, sums, user);
    if (!ac)
        return 0;

    hlo_value real = hlo_emit_binary(builder, HLO_OP_SUBTRACT, ac, multiply(copier, op, b, d, sums, user));
    hlo_value ad = multiply(copier, op, a, d, sums, user);
    hlo_value imaginary = hlo_emit_binary(builder, HLO_OP_ADD, ad, multiply(copier, op, b, c, sums, user));
    return hlo_emit_convert(builder, hlo_emit_binary(builder, HLO_OP_COMPLEX, real, imaginary), result);
}

/* ---- Axes ---- */

bool hlo_can_multiply(const hlo_product *product)
{
    return product->batch.count + product->m.count + product->n.count + product->k.count <= HLO_NEST_AXES;
}

static void append_axes(hlo_dot_axes *to, const hlo_dot_axes *more)
{
    for (int i = 0; i < more->count; i++)
        to->at[to->count++] = more->at[i];
}

/* The axes of the batch, of m and of n, in the order that they have in the result. */
static hlo_dot_axes axes_of_result(const hlo_product *product)
{
    hlo_dot_axes axes = product->batch;

    append_axes(&axes, &product->m);
    append_axes(&axes, &product->n);
    for (int i = 1; i < axes.count; i++) {
        for (int at = i; at > 0 && axes.at[at - 1].c < axes.at[at].c; at--) {
            hlo_dot_axis outer = axes.at[at];
            axes.at[at] = axes.at[at - 1];
            axes.at[at - 1] = outer;
        }
    }
    return axes;
}

/* Gives axes the strides of a dense tensor in b or in c, from the innermost outward. Gives the next stride. */
static int64_t lay_out_densely(hlo_dot_axes *axes, bool is_in_b, int64_t stride)
{
    for (int i = axes->count - 1; i >= 0; i--) {
        if (is_in_b)
            axes->at[i].b = stride;
        else
            axes->at[i].c = stride;
        stride *= axes->at[i].size;
    }
    return stride;
}

static bool is_one_axis_in(const hlo_dot_axes *axes, bool is_in_b)
{
    for (int i = 1; i < axes->count; i++) {
        hlo_dot_axis outer = axes->at[i - 1], inner = axes->at[i];
        if (is_in_b ? outer.b != inner.size * inner.b : outer.c != inner.size * inner.c)
            return false;
    }
    return true;
}

static void trade_strides(hlo_dot_axes *axes)
{
    for (hlo_dot_axis *axis = axes->at; axis < axes->at + axes->count; axis++)
        *axis = (hlo_dot_axis){axis->size, axis->b, axis->a, axis->c};
}

static hlo_product traded(const hlo_product *product)
{
    hlo_product other = {product->b, product->a, product->b_offset, product->a_offset, product->batch,
                         product->n, product->m, product->k,        product->result};

    trade_strides(&other.batch);
    trade_strides(&other.m);
    trade_strides(&other.n);
    trade_strides(&other.k);
    return other;
}

static hlo_value take_along(hlo_builder *builder, hlo_value x, int64_t offset, const hlo_dot_axes *axes, bool is_in_b)
{
    hlo_strided view = {.offset = offset};

    for (int i = 0; i < axes->count; i++)
        hlo_add_dim(&view, axes->at[i].size, is_in_b ? axes->at[i].b : axes->at[i].a);
    return hlo_emit_take(builder, x, &view, HLO_NO_SHIFT);
}

/* ---- By a multiply and a sum, which the fuser joins with each other and with what makes the factors ---- */

static hlo_value by_folding(hlo_builder *builder, const hlo_product *product)
{
    hlo_dtype sums = product->result.dtype;
    hlo_dot_axes kept = axes_of_result(product), axes = {0};
    const hlo_dot_axis *last = &product->k.at[hlo_max(product->k.count - 1, 0)];
    bool folds_rows = last->a == 1 && last->b == 1;
    int64_t folded[HLO_MAX_RANK];

    append_axes(&axes, folds_rows ? &kept : &product->k);
    append_axes(&axes, folds_rows ? &product->k : &kept);
    for (int i = 0; i < product->k.count; i++)
        folded[i] = folds_rows ? kept.count + i : i;

    hlo_value a = hlo_emit_convert(builder, take_along(builder, product->a, product->a_offset, &axes, false), sums);
    hlo_value b = hlo_emit_convert(builder, take_along(builder, product->b, product->b_offset, &axes, true), sums);
    hlo_value totals = hlo_emit_fold(builder, HLO_OP_ADD, hlo_emit_binary(builder, HLO_OP_MULTIPLY, a, b),
                                     hlo_emit_int(builder, sums, 0), (hlo_list){folded, product->k.count});
    return hlo_emit_reshape(builder, totals, product->result.rank, product->result.dims);
}

static bool is_computed_elementwise(const hlo_builder *builder, hlo_value x)
{
    hlo_node op = hlo_definition(builder->module, x);

    return hlo_ops[hlo_opcode_of(&op)].role == HLO_ROLE_ELEMENTWISE;
}

/* For a product whose n is the longer side. A matrix that is read once need not be widened, gathered or stored first.
 */
static bool is_better_folded(const hlo_copier *copier, const hlo_product *product)
{
    enum { TINY_PRODUCT = 64, TINY_IN_A_BATCH = 160, LARGE_MATRIX = 1 << 18 };
    int64_t m = hlo_size_of_axes(&product->m), n = hlo_size_of_axes(&product->n), k = hlo_size_of_axes(&product->k);
    hlo_dtype sums = product->result.dtype;

    if (sums == HLO_S64 || n == 1 || k == 1 ||
        hlo_saturating_mul(m * n, k) <= (product->batch.count > 0 ? TINY_IN_A_BATCH : TINY_PRODUCT))
        return true;
    if (m > 1)
        return false;
    return sums == HLO_S32 || hlo_dtype_of(copier->to, product->b) != sums || !is_one_axis_in(&product->k, true) ||
           (n * k >= LARGE_MATRIX && is_computed_elementwise(copier->to, product->b));
}

/* ---- By the micro-kernels ---- */

/* Axes that are long enough by themselves leave the ones outside them to the batch. */
static void move_outer_axes_to_batch(hlo_product *product, hlo_dot_axes *axes)
{
    enum { LONG_AXIS = 64 };

    if (axes->count < 2 || axes->at[axes->count - 1].size < LONG_AXIS)
        return;

    hlo_dot_axis inner = axes->at[--axes->count];
    append_axes(&product->batch, axes);
    *axes = (hlo_dot_axes){1, {inner}};
}

static void store_b_densely(hlo_builder *builder, hlo_product *product)
{
    hlo_dot_axes axes = product->batch;

    append_axes(&axes, &product->k);
    append_axes(&axes, &product->n);
    product->b = take_along(builder, product->b, product->b_offset, &axes, true);
    product->b_offset = 0;
    lay_out_densely(&product->batch, true, lay_out_densely(&product->k, true, lay_out_densely(&product->n, true, 1)));
}

static bool has_rows_in_result(const hlo_product *product)
{
    return product->n.count == 0 || (is_one_axis_in(&product->n, false) && product->n.at[product->n.count - 1].c == 1);
}

/* Makes the sums as [batch, m, n], and gives a view of them in the result's order. */
static hlo_value by_way_of_dense_sums(hlo_copier *copier, const hlo_product *product)
{
    hlo_product dense = *product, mapping = *product;
    hlo_dot_axes *to[] = {&mapping.batch, &mapping.m, &mapping.n};
    const hlo_dot_axes *from[] = {&dense.batch, &dense.m, &dense.n};

    lay_out_densely(&dense.batch, false, lay_out_densely(&dense.m, false, lay_out_densely(&dense.n, false, 1)));
    for (size_t kind = 0; kind < HLO_COUNT(to); kind++)
        for (int i = 0; i < to[kind]->count; i++)
            to[kind]->at[i].a = from[kind]->at[i].c;

    hlo_dot_axes axes = axes_of_result(&mapping);
    hlo_value sums = take_along(copier->to, hlo_emit_blocked_product(copier, &dense), 0, &axes, false);
    return hlo_emit_reshape(copier->to, sums, product->result.rank, product->result.dims);
}

static hlo_value by_kernels(hlo_copier *copier, hlo_product product)
{
    if (!hlo_packs_b_once(copier, &product)) {
        if (!is_one_axis_in(&product.n, true) && hlo_size_of_axes(&product.m) < HLO_DOT_ROWS)
            move_outer_axes_to_batch(&product, &product.n);
        if (!is_one_axis_in(&product.k, true) || !is_one_axis_in(&product.n, true))
            store_b_densely(copier->to, &product);
        if (has_rows_in_result(&product) && !is_one_axis_in(&product.m, false))
            move_outer_axes_to_batch(&product, &product.m);
    }
    if (has_rows_in_result(&product) && is_one_axis_in(&product.m, false))
        return hlo_emit_blocked_product(copier, &product);
    return by_way_of_dense_sums(copier, &product);
}

/* A kernel adds block after block along k, so its error grows with their number. A very long sum is therefore made in
 * stretches, as members of the batch, which a fold then adds as a tree. Threads can share those too. */
static hlo_value in_stretches(hlo_copier *copier, const hlo_product *product, int64_t stretch)
{
    hlo_builder *builder = copier->to;
    hlo_dot_axis k = product->k.at[0];
    int64_t dims[] = {k.size / stretch, product->result.count};
    hlo_product whole = *product, rest = *product;

    whole.k.at[0].size = stretch;
    whole.batch.at[whole.batch.count++] = (hlo_dot_axis){dims[0], stretch * k.a, stretch * k.b, dims[1]};
    whole.result = hlo_shape_of(product->result.dtype, 2, dims);

    hlo_value totals = hlo_emit_fold(builder, HLO_OP_ADD, by_kernels(copier, whole),
                                     hlo_emit_int(builder, product->result.dtype, 0), HLO_LIST(0));
    totals = hlo_emit_reshape(builder, totals, product->result.rank, product->result.dims);
    if (k.size % stretch == 0)
        return totals;
    rest.k.count = 0;
    hlo_add_axis(&rest.k, (hlo_dot_axis){k.size % stretch, k.a, k.b, 0});
    rest.a_offset += dims[0] * stretch * k.a;
    rest.b_offset += dims[0] * stretch * k.b;
    return hlo_emit_binary(builder, HLO_OP_ADD, totals, hlo_emit_product(copier, &rest));
}

hlo_value hlo_emit_product(hlo_copier *copier, const hlo_product *product)
{
    enum { FEW_COLUMNS = 3, LONGEST_SUM = 1 << 15, STRETCH = 1 << 12 };
    int64_t m = hlo_size_of_axes(&product->m), n = hlo_size_of_axes(&product->n);
    hlo_product other = traded(product);

    if (!hlo_builder_ok(copier->to, true))
        return 0;
    if (is_better_folded(copier, m > n ? &other : product))
        return by_folding(copier->to, product);

    /* Vectors run along n, so that should be long, and the result's rows should run along it. */
    bool is_too_narrow = n <= FEW_COLUMNS && m > n && is_one_axis_in(&other.k, true);
    if (is_too_narrow || (m > FEW_COLUMNS && !has_rows_in_result(product) && has_rows_in_result(&other)))
        product = &other;
    if (product->result.dtype != HLO_S32 && product->k.count == 1 && product->k.at[0].size > LONGEST_SUM &&
        hlo_min(m, n) <= STRETCH && product->batch.count + product->m.count + product->n.count < HLO_NEST_AXES - 1)
        return in_stretches(copier, product, STRETCH);
    return by_kernels(copier, *product);
}
