/* The shape rules of the tile path's ops that multiply. */
#include "op/product.h"
#include "op/rules/plan.h"

/* No block is longer along any axis, so the product of two sides and a width cannot overflow. */
enum { LONGEST_BLOCK = 1 << 24 };

static hlo_status check_sums(const hlo_rule *rule, const hlo_sums_plan *sums)
{
    REQUIRE_SOUND(rule, hlo_operand_count(rule->op) >= 2, "it lacks a factor");
    REQUIRE_SOUND(rule, sums->type == HLO_F32 || sums->type == HLO_F64 || sums->type == HLO_S32 || sums->type == HLO_S8,
                  "its sums have no possible type");
    REQUIRE_SOUND(rule,
                  is_within(sums->m, 1, PTRDIFF_MAX / 16) && is_within(sums->n, 1, PTRDIFF_MAX / 16) &&
                      is_within(sums->k, 1, PTRDIFF_MAX / 16),
                  "it is empty or too large");
    REQUIRE_SOUND(rule,
                  is_within(sums->block_rows, 1, LONGEST_BLOCK) && is_within(sums->block_columns, 1, LONGEST_BLOCK) &&
                      is_within(sums->sums_rows, 0, LONGEST_BLOCK) &&
                      is_within(sums->sums_stride, 1, sums->sums_rows ? LONGEST_BLOCK : HLO_MAX_ELEMENTS),
                  "its blocks have no possible size");
    return HLO_OK;
}

/* `in_result` is how far the sums reach, if they lie in result 0. Scratch must hold `rows` by `columns` otherwise. */
static hlo_status check_place_of_sums(const hlo_rule *rule, const hlo_sums_plan *sums, reach in_result, int64_t rows,
                                      int64_t columns)
{
    hlo_shape result = hlo_type_shape(rule->op->graph, hlo_declared_type(rule, 0));

    if (sums->sums_rows > 0) {
        REQUIRE_SOUND(rule, sums->sums_rows >= hlo_min(rows, sums->m) && sums->sums_stride >= hlo_min(columns, sums->n),
                      "its scratch cannot hold a block of sums");
        return HLO_OK;
    }
    extend(&in_result, sums->m, sums->sums_stride);
    extend(&in_result, sums->n, 1);
    REQUIRE_SOUND(rule,
                  hlo_dtypes[result.dtype].bytes == hlo_dtypes[sums->type].bytes && lies_in(in_result, result.count),
                  "its result cannot hold the sums");
    return HLO_OK;
}

static hlo_status check_requantization(const hlo_rule *rule, const hlo_sums_plan *sums, int64_t batch_count)
{
    hlo_shape result = hlo_type_shape(rule->op->graph, hlo_declared_type(rule, 0));

    REQUIRE_SOUND(rule,
                  sums->type == HLO_S32 && sums->sums_rows > 0 && batch_count == 0 &&
                      hlo_attr_list(rule->op, TILE_NESTS).count == 0,
                  "it has no sums to requantize");
    REQUIRE_SOUND(rule,
                  hlo_operand_count(rule->op) == 3 && hlo_operand_shape(rule->op, 2).dtype == HLO_U32 &&
                      hlo_operand_shape(rule->op, 2).count == hlo_requantization_words(sums->n),
                  "it lacks its biases and scales");
    REQUIRE_SOUND(rule, result.dtype == HLO_S8 && result.count == hlo_saturating_mul(sums->m, sums->n),
                  "its result cannot hold the requantized sums");
    need_micro(rule, HLO_MICRO_REQUANTIZE);
    return HLO_OK;
}

static hlo_status check_epilogue(const hlo_rule *rule, const hlo_sums_plan *sums, const hlo_dot_axis *batch,
                                 int64_t batch_count)
{
    hlo_list nests = hlo_attr_list(rule->op, TILE_NESTS);
    const hlo_tile_nest *nest = (const hlo_tile_nest *)nests.at;
    int64_t width = hlo_dtypes[sums->type].bytes;

    if (sums->requantizes)
        return check_requantization(rule, sums, batch_count);
    if (nests.count == 0)
        return HLO_OK;

    bool has_same_axes = nest->axis_count == batch_count + 2 && nest->sizes[batch_count] == sums->m &&
                         nest->sizes[batch_count + 1] == sums->n;
    for (int64_t i = 0; has_same_axes && i < batch_count; i++)
        has_same_axes = nest->sizes[i] == batch[i].size;
    REQUIRE_SOUND(rule, has_same_axes && nest->folds == HLO_FOLDS_NOTHING, "its epilogue has other axes than the sums");
    for (ptrdiff_t v = 0; v < nest->view_count; v++) {
        const hlo_tile_view *view = hlo_nest_view(nest, v);
        REQUIRE_SOUND(rule,
                      view->source != HLO_SOURCE_SUMS ||
                          (view->offset == 0 && view->width == width && view->last_index == 0 &&
                           view->strides[batch_count] == sums->sums_stride * width &&
                           view->strides[batch_count + 1] == width),
                      "its epilogue reads other sums than its own");
    }
    return HLO_OK;
}

static bool is_s16_at_most(hlo_dtype dtype)
{
    return dtype == HLO_S8 || dtype == HLO_U8 || dtype == HLO_S16;
}

static bool can_multiply(const hlo_sums_plan *sums, hlo_dtype factor)
{
    switch (sums->kernel) {
    case HLO_MICRO_DOT_F32:
        return sums->type == HLO_F32 && (factor == HLO_F32 || factor == HLO_BF16 || factor == HLO_F16);
    case HLO_MICRO_DOT_I32:
        return sums->type == HLO_S32 && hlo_dtype_is(factor, HLO_KIND_INTEGER) &&
               is_within(hlo_dtypes[factor].bits, 8, 32);
    case HLO_MICRO_DOT_S16_PAIR: return sums->type == HLO_S32 && is_s16_at_most(factor);
    case HLO_MICRO_ROW_BY_ROWS_F32:
    case HLO_MICRO_ROW_BY_COLUMNS_F32: return sums->type == HLO_F32 && factor == HLO_F32;
    case HLO_MICRO_DOT_F64:
    case HLO_MICRO_ROW_BY_ROWS_F64:
    case HLO_MICRO_ROW_BY_COLUMNS_F64: return sums->type == HLO_F64 && factor == HLO_F64;
    default: return false;
    }
}

static hlo_status check_factors(const hlo_rule *rule, const hlo_tile_product *product, reach *in_result)
{
    const hlo_sums_plan *sums = &product->sums;
    hlo_shape a = hlo_operand_shape(rule->op, 0), b = hlo_operand_shape(rule->op, 1);
    reach in_a = reach_of(product->a_offset), in_b = reach_of(product->b_offset);
    int64_t counts[] = {product->batch_count, product->m_count, product->k_count}, sizes[] = {1, 1, 1};
    const hlo_dot_axis *axis = product->axes;

    REQUIRE_SOUND(rule, can_multiply(sums, a.dtype) && can_multiply(sums, b.dtype),
                  "its kernel does not take its factors");
    for (int kind = 0; kind < 3; kind++) {
        for (int64_t i = 0; i < counts[kind]; i++, axis++) {
            extend(&in_a, axis->size, axis->a);
            extend(&in_b, axis->size, axis->b);
            extend(in_result, axis->size, axis->c);
            REQUIRE_SOUND(rule, axis->size > 0 && (kind == 0 || (axis->b == 0 && axis->c == 0)),
                          "an axis is out of place");
            sizes[kind] = hlo_saturating_mul(sizes[kind], axis->size);
        }
    }
    REQUIRE_SOUND(rule, sizes[0] <= PTRDIFF_MAX / 2 && sizes[1] == sums->m && sizes[2] == sums->k,
                  "its axes do not make up m and k");
    if (product->b_is_packed) {
        int64_t lanes = HLO_TILE_BYTES / hlo_dtypes[b.dtype].bytes;
        REQUIRE_SOUND(rule, b.dtype == sums->type && b.dtype != HLO_S32 && hlo_uses_panels(sums),
                      "its kernel takes no such panels");
        extend(&in_b, hlo_saturating_mul(hlo_align_up(sums->n, lanes), sums->k), 1);
    } else {
        extend(&in_b, sums->k, product->b_k);
        extend(&in_b, sums->n, product->b_n);
    }
    REQUIRE_SOUND(rule, lies_in(in_a, a.count) && lies_in(in_b, b.count), "it reaches outside a factor");
    return HLO_OK;
}

static void need_packing(const hlo_rule *rule, const hlo_sums_plan *sums, hlo_dtype factor)
{
    if (sums->kernel != HLO_MICRO_DOT_S16_PAIR) {
        need_step(rule, hlo_widening_step(factor));
        return;
    }
    need_micro(rule, HLO_MICRO_PACK_GROUPS);
    if (factor != HLO_S16)
        need_step(rule, factor == HLO_S8 ? HLO_STEP_S16_OF_S8 : HLO_STEP_S16_OF_U8);
}

static hlo_status check_panels(const hlo_rule *rule, const hlo_tile_product *product)
{
    const hlo_sums_plan *sums = &product->sums;
    hlo_dtype a = hlo_operand_shape(rule->op, 0).dtype;
    bool can_read_a =
        product->m_count == 1 && product->k_count == 1 && hlo_dtypes[a].bytes == hlo_dtypes[sums->type].bytes;

    REQUIRE_SOUND(rule,
                  is_within(product->block_m, 1, LONGEST_BLOCK) && is_within(product->block_k, 1, LONGEST_BLOCK) &&
                      product->block_k % HLO_TILE_LANES == 0 && sums->block_columns % HLO_TILE_LANES == 0,
                  "its blocks have no possible size");
    REQUIRE_SOUND(rule,
                  product->packed_rows == 0
                      ? can_read_a
                      : is_within(product->packed_rows, hlo_min(sums->block_rows, sums->m), LONGEST_BLOCK),
                  "it has no room to pack its rows");
    need_micro(rule, HLO_MICRO_COPY);
    need_micro(rule, HLO_MICRO_PACK_ROWS);
    need_packing(rule, sums, a);
    need_packing(rule, sums, hlo_operand_shape(rule->op, 1).dtype);
    return HLO_OK;
}

static hlo_status check_rows(const hlo_rule *rule, const hlo_tile_product *product)
{
    bool goes_by_rows =
        product->sums.kernel == HLO_MICRO_ROW_BY_ROWS_F32 || product->sums.kernel == HLO_MICRO_ROW_BY_ROWS_F64;

    REQUIRE_SOUND(rule,
                  product->k_count == 1 &&
                      (goes_by_rows ? product->b_n == 1 : product->b_k == 1 && hlo_k_axes(product)->a == 1),
                  "its kernel needs dense rows");
    return HLO_OK;
}

hlo_status hlo_infer_tile_product(hlo_rule *rule, const hlo_node *op)
{
    hlo_list plan = hlo_attr_list(op, TILE_PLAN);
    const hlo_tile_product *product = (const hlo_tile_product *)plan.at;
    reach in_result = reach_of(0);

    REQUIRE_SOUND(rule,
                  plan.count >= HLO_ITEMS_OF(hlo_tile_product) && is_within(product->batch_count, 0, HLO_TILE_AXES) &&
                      is_within(product->m_count, 1, HLO_TILE_AXES) && is_within(product->k_count, 1, HLO_TILE_AXES) &&
                      plan.count ==
                          HLO_ITEMS_OF(hlo_tile_product) +
                              (product->batch_count + product->m_count + product->k_count) * HLO_ITEMS_OF(hlo_dot_axis),
                  "it is cut short");

    const hlo_sums_plan *sums = &product->sums;
    HLO_TRY(check_sums(rule, sums));
    HLO_TRY(check_factors(rule, product, &in_result));
    HLO_TRY(hlo_uses_panels(sums) ? check_panels(rule, product) : check_rows(rule, product));
    HLO_TRY(hlo_check_nests(rule, hlo_work_total(hlo_product_work(product, hlo_operand_shape(op, 0).dtype,
                                                                  hlo_operand_shape(op, 1).dtype))));
    /* Sums that take several blocks along k must all wait for the last. */
    if (hlo_uses_panels(sums) && product->block_k < sums->k)
        HLO_TRY(check_place_of_sums(rule, sums, in_result, product->block_m, sums->n));
    else
        HLO_TRY(check_place_of_sums(rule, sums, in_result, sums->block_rows, sums->block_columns));
    need_micro(rule, (unsigned)sums->kernel);
    return check_epilogue(rule, sums, product->axes, product->batch_count);
}

static hlo_status check_layer_input(const hlo_rule *rule, const hlo_tile_layer *layer)
{
    enum { LONGEST_SIDE = 1 << 24 };
    int64_t pixels = 1, elements = layer->channels, taps = 1;

    REQUIRE_SOUND(rule,
                  is_within(layer->channels, 1, LONGEST_SIDE) && is_within(layer->input_offset, -INT8_MAX, -INT8_MIN),
                  "its input has no possible channels or zero point");
    for (int d = 0; d < 2; d++) {
        const hlo_layer_axis *axis = &layer->axes[d];
        REQUIRE_SOUND(rule,
                      is_within(axis->input, 1, LONGEST_SIDE) && is_within(axis->output, 1, LONGEST_SIDE) &&
                          is_within(axis->size, 1, LONGEST_SIDE) && is_within(axis->low, -LONGEST_SIDE, LONGEST_SIDE) &&
                          is_within(axis->stride, 1, LONGEST_SIDE / axis->output) &&
                          is_within(axis->dilation, 1, LONGEST_SIDE / axis->size),
                      "its window has no possible size");
        pixels *= axis->output;
        taps *= axis->size;
        elements = hlo_saturating_mul(elements, axis->input);
    }
    REQUIRE_SOUND(rule,
                  layer->sums.m % pixels == 0 &&
                      hlo_saturating_mul(layer->sums.m / pixels, elements) <= hlo_operand_shape(rule->op, 0).count,
                  "it reaches outside its input");
    REQUIRE_SOUND(rule,
                  layer->sums.k <= LONGEST_SIDE &&
                      (hlo_is_depthwise(layer) ? layer->sums.k == taps && layer->sums.n == layer->channels
                                               : layer->sums.k == hlo_saturating_mul(taps, layer->channels)),
                  "its window does not make up k");
    return HLO_OK;
}

static hlo_status check_layer_weights(const hlo_rule *rule, const hlo_tile_layer *layer)
{
    const hlo_sums_plan *sums = &layer->sums;
    bool is_float = sums->kernel == HLO_MICRO_DENSE_F32 || sums->kernel == HLO_MICRO_DEPTHWISE_F32;
    hlo_shape input = hlo_operand_shape(rule->op, 0), weights = hlo_operand_shape(rule->op, 1);
    int64_t k = sums->k, n = sums->n, columns_together = 1;

    if (sums->kernel == HLO_MICRO_MAX_POOL_S8) {
        REQUIRE_SOUND(rule,
                      input.dtype == HLO_S8 && weights.dtype == HLO_S8 && weights.count == 1 && sums->type == HLO_S8,
                      "it pools other things than s8");
        return HLO_OK;
    }
    REQUIRE_SOUND(rule, is_within(sums->kernel, HLO_MICRO_DENSE_F32, HLO_MICRO_DEPTHWISE_S8),
                  "it has no layer's kernel");
    REQUIRE_SOUND(rule,
                  input.dtype == (is_float ? HLO_F32 : HLO_S8) && weights.dtype == input.dtype &&
                      sums->type == (is_float ? HLO_F32 : HLO_S32),
                  "its kernel does not take its factors");
    if (sums->kernel == HLO_MICRO_DENSE_F32) {
        columns_together = HLO_TILE_LANES;
        need_micro(rule, HLO_MICRO_DOT_F32);
    } else if (sums->kernel == HLO_MICRO_DENSE_S8) {
        columns_together = 2;
        k = hlo_align_up(k, 4);
    }
    REQUIRE_SOUND(rule, sums->block_columns >= n || sums->block_columns % columns_together == 0,
                  "its blocks cut a panel");
    REQUIRE_SOUND(rule, hlo_saturating_mul(k, hlo_align_up(n, columns_together)) <= weights.count,
                  "it reaches outside its weights");
    return HLO_OK;
}

hlo_status hlo_infer_tile_layer(hlo_rule *rule, const hlo_node *op)
{
    hlo_list plan = hlo_attr_list(op, TILE_PLAN);
    const hlo_tile_layer *layer = (const hlo_tile_layer *)plan.at;

    REQUIRE_SOUND(rule, plan.count == HLO_ITEMS_OF(hlo_tile_layer), "it is cut short");
    HLO_TRY(check_sums(rule, &layer->sums));
    HLO_TRY(check_layer_input(rule, layer));
    HLO_TRY(check_layer_weights(rule, layer));
    HLO_TRY(hlo_check_nests(rule, hlo_work_total(hlo_layer_work(layer))));
    HLO_TRY(check_place_of_sums(rule, &layer->sums, reach_of(0), layer->sums.block_rows, layer->sums.block_columns));
    need_micro(rule, (unsigned)layer->sums.kernel);
    return check_epilogue(rule, &layer->sums, NULL, 0);
}
