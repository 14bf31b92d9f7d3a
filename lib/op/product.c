/* The working memory of the ops that multiply, which their shape rules and their kernels must agree on. */
#include "op/product.h"

static int64_t whole_vectors(int64_t bytes)
{
    return (bytes + HLO_TILE_BYTES - 1) & -HLO_TILE_BYTES;
}

static int64_t sums_bytes(const hlo_sums_plan *sums)
{
    return whole_vectors(sums->sums_rows * sums->sums_stride * hlo_dtypes[sums->type].bytes);
}

hlo_work_bytes hlo_product_work(const hlo_tile_product *product, hlo_dtype a, hlo_dtype b)
{
    int64_t width = hlo_dtypes[product->sums.type].bytes, columns = product->sums.block_columns;
    hlo_work_bytes work = {.sums = sums_bytes(&product->sums)};

    if (!hlo_uses_panels(&product->sums))
        return work;
    work.a = whole_vectors(product->packed_rows * product->block_k * width);
    if (!product->b_is_packed)
        work.b = product->block_k * whole_vectors(columns * width);
    if (hlo_dtypes[a].bytes != width || hlo_dtypes[b].bytes != width)
        work.staging = 2 * whole_vectors(hlo_max(HLO_STAGED_ROWS * product->block_k, columns) * width);
    return work;
}

hlo_work_bytes hlo_layer_work(const hlo_tile_layer *layer)
{
    const hlo_sums_plan *sums = &layer->sums;
    hlo_work_bytes work = {.sums = sums_bytes(sums)};

    if (sums->kernel == HLO_MICRO_DENSE_S8) {
        /* Two rows of s16, and one of bytes to gather them in. A row by itself is widened as it is read. */
        int64_t k = (sums->k + 3) & -4;
        if (sums->block_rows > 1)
            work.a = whole_vectors(2 * k * (int64_t)sizeof(int16_t));
        work.staging = hlo_is_pointwise(layer) ? 0 : whole_vectors(k);
    } else if (sums->kernel == HLO_MICRO_DENSE_F32 && !hlo_is_pointwise(layer)) {
        work.a = whole_vectors(hlo_min(sums->block_rows, HLO_DOT_ROWS) * sums->k * (int64_t)sizeof(float));
    }
    return work;
}
