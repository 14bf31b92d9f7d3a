/* Writes a product's axes as a tile_dot. Dots and convolutions both end here. */
#include "plan/tile/tile.h"
#include "tensor/loop.h"

hlo_dtype hlo_sum_dtype(hlo_dtype a, hlo_dtype b, hlo_dtype result)
{
    if (hlo_dtype_is(result, HLO_KIND_FLOAT))
        return a == HLO_F64 || b == HLO_F64 || result == HLO_F64 ? HLO_F64 : HLO_F32;
    return hlo_dtype_is(result, HLO_KIND_INTEGER) && hlo_dtypes[result].bits <= 32 ? HLO_S32 : HLO_NO_DTYPE;
}

static bool can_pack(hlo_dtype dtype, hlo_dtype sums)
{
    if (sums == HLO_S32)
        return hlo_dtype_is(dtype, HLO_KIND_INTEGER) && hlo_dtypes[dtype].bits >= 8 && hlo_dtypes[dtype].bits <= 32;
    return dtype == sums || (sums == HLO_F32 && (dtype == HLO_BF16 || dtype == HLO_F16));
}

hlo_value hlo_as_factor(hlo_builder *builder, hlo_value x, hlo_dtype sums)
{
    hlo_dtype dtype = hlo_shape_of_value(builder, x).dtype;
    hlo_node op = hlo_definition(builder->module, x);

    /* Packing widens as it goes, so a convert that does only that is not needed. */
    if (dtype == sums && hlo_opcode_of(&op) == HLO_OP_CONVERT && can_pack(hlo_operand_shape(&op, 0).dtype, sums))
        return hlo_operand_value(&op, 0);
    if (can_pack(dtype, sums))
        return x;
    return hlo_emit_convert(builder, x, sums == HLO_S32 && hlo_dtypes[dtype].bits < 8 ? HLO_S8 : sums);
}

hlo_value hlo_strides_of(const hlo_builder *builder, hlo_value x, bool follow_views, int64_t *offset, int64_t *strides)
{
    hlo_shape shape = hlo_shape_of_value(builder, x);
    hlo_access access;
    hlo_nest nest;

    *offset = 0;
    hlo_row_major_strides(shape, strides);
    if (!follow_views || builder->status != HLO_OK || !hlo_nest_over(shape, &nest, &access))
        return x;
    x = hlo_source_of(builder->module, x, &nest, &access);
    *offset = access.offset;
    for (int d = 0, axis = 0; d < shape.rank; d++)
        strides[d] = shape.dims[d] == 1 ? 0 : access.strides[axis++];
    return x;
}

void hlo_add_dot_axis(hlo_dot_axes *axes, int64_t size, int64_t a, int64_t b, int64_t c)
{
    if (size != 1)
        axes->at[axes->count++] = (hlo_dot_axis){size, a, b, c};
}

enum { IN_A = 1, IN_B = 2, IN_C = 4 };

/* Joins neighbours that step evenly through the tensors in `where`, and forgets the other strides. Gives at least one.
 */
static hlo_dot_axes merged(const hlo_dot_axes *axes, int where)
{
    hlo_dot_axes out = {0};

    for (int i = 0; i < axes->count; i++) {
        hlo_dot_axis axis = {axes->at[i].size, where & IN_A ? axes->at[i].a : 0, where & IN_B ? axes->at[i].b : 0,
                             where & IN_C ? axes->at[i].c : 0};
        const hlo_dot_axis *outer = &out.at[out.count > 0 ? out.count - 1 : 0];
        if (out.count > 0 && outer->a == axis.size * axis.a && outer->b == axis.size * axis.b &&
            outer->c == axis.size * axis.c) {
            axis.size *= outer->size;
            out.count--;
        }
        out.at[out.count++] = axis;
    }
    if (out.count == 0)
        out.at[out.count++] = (hlo_dot_axis){1, where & IN_A ? 1 : 0, where & IN_B ? 1 : 0, where & IN_C ? 1 : 0};
    return out;
}

static int64_t size_of(const hlo_dot_axes *axes)
{
    return merged(axes, 0).at[0].size;
}

/* One row reads the matrix once, and gains nothing from panels. */
static bool is_packed_once(const hlo_builder *builder, const hlo_product *product)
{
    hlo_node op = hlo_definition(builder->module, product->b);
    hlo_shape shape = hlo_shape_of_value(builder, product->b);

    return hlo_opcode_of(&op) == HLO_OP_CONSTANT && (shape.dtype == HLO_F32 || shape.dtype == HLO_F64) &&
           product->batch.count == 0 && product->m.count > 0 && size_of(&product->n) >= 8 &&
           size_of(&product->k) * size_of(&product->n) <= shape.count;
}

bool hlo_can_read_b(const hlo_builder *builder, const hlo_product *product)
{
    return is_packed_once(builder, product) ||
           (merged(&product->k, IN_B).count == 1 && merged(&product->n, IN_B).count == 1);
}

static void loop_over_b(hlo_loop *loop, const hlo_dot_axes *axes)
{
    hlo_loop_init(loop);
    for (int i = 0; i < axes->count; i++)
        hlo_loop_add(loop, axes->at[i].size, 0, axes->at[i].b);
}

static hlo_value packed_constant(hlo_builder *builder, const hlo_product *product)
{
    hlo_node constant = hlo_definition(builder->module, product->b);
    hlo_dtype dtype = hlo_result_shape(&constant, 0).dtype;
    ptrdiff_t width = hlo_dtypes[dtype].bytes, lanes = HLO_TILE_BYTES / width, n = 0;
    int64_t dims[] = {hlo_ceil_div(size_of(&product->n), lanes), size_of(&product->k), lanes};
    const char *from = (const char *)hlo_constant_blob(builder->module, &constant).data + product->b_offset * width;
    size_t size = (size_t)(dims[0] * dims[1] * HLO_TILE_BYTES);
    char *panels = hlo_builder_room(builder, size);
    hlo_loop columns, steps;

    loop_over_b(&columns, &product->n);
    loop_over_b(&steps, &product->k);
    for (hlo_loop_start(&columns); panels && !columns.done; hlo_loop_next(&columns), n++) {
        char *to = panels + n / lanes * dims[1] * HLO_TILE_BYTES + n % lanes * width;
        for (hlo_loop_start(&steps); !steps.done; hlo_loop_next(&steps), to += HLO_TILE_BYTES)
            hlo_copy_element(to, from + (columns.b + steps.b) * width, (size_t)width);
    }
    return hlo_constant_in_place(builder, hlo_tensor_type(builder, dtype, 3, dims), panels, size);
}

static void swap_strides(hlo_dot_axes *axes)
{
    for (int i = 0; i < axes->count; i++)
        axes->at[i] = (hlo_dot_axis){axes->at[i].size, axes->at[i].b, axes->at[i].a, axes->at[i].c};
}

/* A matrix times a column is that row times the transposed matrix, which has kernels of its own. */
static hlo_product with_row_first(const hlo_builder *builder, const hlo_product *product)
{
    hlo_product turned = {product->b,     product->a, product->b_offset, product->a_offset,
                          product->batch, product->n, product->m,        product->k};

    swap_strides(&turned.batch);
    swap_strides(&turned.n);
    swap_strides(&turned.k);
    bool can_turn = product->n.count == 0 && merged(&product->m, IN_C).at[0].c == 1 && hlo_can_read_b(builder, &turned);
    return can_turn ? turned : *product;
}

static size_t append_axes(int64_t *plan, size_t count, const hlo_dot_axes *axes)
{
    memcpy(plan + count, axes->at, (size_t)axes->count * sizeof axes->at[0]);
    return count + (size_t)axes->count * sizeof axes->at[0] / sizeof *plan;
}

hlo_value hlo_emit_product(hlo_copier *copier, const hlo_product *given, hlo_shape result)
{
    /* A multiply-add in the micro-kernel costs about this much less than a step of a loop does. */
    enum { MULTIPLIES_PER_STEP = 8 };
    hlo_builder *builder = copier->to;

    if (!hlo_builder_ok(builder, true))
        return 0;

    hlo_product product = with_row_first(builder, given);
    hlo_dot_axes batch = merged(&product.batch, IN_A | IN_B | IN_C), m = merged(&product.m, IN_A),
                 k = merged(&product.k, IN_A);
    hlo_tile_dot dot = {.m = size_of(&m),
                        .n = size_of(&product.n),
                        .k = size_of(&k),
                        .a_offset = product.a_offset,
                        .b_offset = product.b_offset,
                        .b_k = merged(&product.k, IN_B).at[0].b,
                        .b_n = merged(&product.n, IN_B).at[0].b,
                        .c_m = merged(&product.m, IN_C).at[0].c,
                        .b_is_packed = is_packed_once(builder, &product),
                        .batch_count = product.batch.count ? batch.count : 0,
                        .m_count = m.count,
                        .k_count = k.count};
    if (dot.b_is_packed) {
        product.b = packed_constant(builder, &product);
        dot.b_offset = dot.b_k = dot.b_n = 0;
    }

    int64_t plan[(sizeof dot + 3 * sizeof batch.at) / sizeof(int64_t)];
    batch.count = (int)dot.batch_count;
    memcpy(plan, &dot, sizeof dot);
    size_t count = append_axes(plan, append_axes(plan, append_axes(plan, sizeof dot / sizeof *plan, &batch), &m), &k);
    int64_t work = hlo_saturating_mul(result.count, dot.k) / MULTIPLIES_PER_STEP;
    hlo_attr attrs[] = {{"plan", HLO_ATTR_INTS, count, plan},
                        HLO_INTS("threads", hlo_tiling_threads(copier, work)),
                        HLO_INTS("type", result.dtype),
                        HLO_RESULTS(hlo_shape_type(builder, result))};
    return hlo_build(builder, HLO_OP_TILE_DOT, HLO_VALUES(product.a, product.b), attrs, HLO_COUNT(attrs));
}
