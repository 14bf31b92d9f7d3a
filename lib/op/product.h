/* The plans of the two ops that multiply. Each finishes its sums a block at a time, and then runs its nest, the
 * epilogue, over that block. The nest's axes are the batch's, and then m and n. Without one, the sums are the result.
 * Sizes, offsets and strides count elements here. Prepare chooses the blocks, and the kernels obey. */
#ifndef HLO_OP_PRODUCT_H
#define HLO_OP_PRODUCT_H

#include "op/tile.h"

/* The dot's micro-kernel takes this many rows of `a` at a time. */
#define HLO_DOT_ROWS 6

/* Both plans start with this. */
typedef struct {
    int64_t m, n, k;
    int64_t type;   /* of the sums */
    int64_t kernel; /* the micro-kernel that multiplies; a processor's NATIVE one may stand in for it */
    int64_t block_rows, block_columns; /* that are finished together */
    int64_t sums_stride;               /* between rows of sums */
    int64_t sums_rows;                 /* how many of them scratch holds; 0 if they lie in result 0 */
    int64_t requantizes;               /* the REQUANTIZE micro-kernel takes the epilogue's place */
} hlo_sums_plan;

/* Nearly every layer of an integer network ends alike, so that ending has a micro-kernel. It makes a dense s8 result:
 *
 *   result[m, n] = clamp(least, round(f32(sum + bias[n]) * scale[n] + zero_point), most)
 *
 * Each operation rounds as its step would. Operand 2 holds this table, as u32. Its floats are finite. */
typedef struct {
    int32_t least, most;
    float zero_point;
    uint32_t biases[]; /* n of them, and then n scales */
} hlo_requantization;

static inline int64_t hlo_requantization_words(int64_t n)
{
    return (int64_t)(sizeof(hlo_requantization) / sizeof(uint32_t)) + 2 * n;
}

/* ---- hlo.tile_product: any dot or convolution, on packed panels ---- */

typedef struct {
    int64_t size, a, b, c; /* the strides in the left operand, the right one and the result */
} hlo_dot_axis;

/* c[batch, m, n] = the sum over k of a[batch, m, k] * b[batch, k, n]. In `a`, m and k may each be several axes, which
 * is all that a convolution needs. Neighbours along n are neighbours in c. */
typedef struct {
    hlo_sums_plan sums;
    int64_t a_offset, b_offset, b_k, b_n;
    int64_t b_is_packed;      /* b is panels of HLO_TILE_BYTES of columns by all of k, so b_k and b_n do not count */
    int64_t block_m, block_k; /* a block of b serves so many rows, and has so many steps along k */
    int64_t packed_rows;      /* of `a`, in scratch: none if it is read in place, block_rows, or block_m to keep them */
    int64_t batch_count, m_count, k_count;
    hlo_dot_axis axes[]; /* those of the batch, of m and of k; the last two kinds have strides in `a` alone */
} hlo_tile_product;

static inline const hlo_dot_axis *hlo_m_axes(const hlo_tile_product *product)
{
    return product->axes + product->batch_count;
}

static inline const hlo_dot_axis *hlo_k_axes(const hlo_tile_product *product)
{
    return hlo_m_axes(product) + product->m_count;
}

/* The other kernels take `a` a row at a time, and pack nothing. */
static inline bool hlo_uses_panels(const hlo_sums_plan *sums)
{
    return sums->kernel >= HLO_MICRO_DOT_F32 && sums->kernel <= HLO_MICRO_DOT_S16_PAIR;
}

/* How a thread's own bytes are divided, in this order. Each part is a multiple of HLO_TILE_BYTES. */
typedef struct {
    int64_t sums, a, b;
    int64_t staging; /* for elements on their way to being widened */
} hlo_work_bytes;

static inline int64_t hlo_work_total(hlo_work_bytes work)
{
    return work.sums + work.a + work.b + work.staging;
}

/* So many rows of narrow elements are gathered, and then widened together. */
#define HLO_STAGED_ROWS 16

hlo_work_bytes hlo_product_work(const hlo_tile_product *product, hlo_dtype a, hlo_dtype b);

/* ---- hlo.tile_layer: a layer of a network, in little memory ---- */

typedef struct {
    int64_t input, output, size, stride, dilation, low;
} hlo_layer_axis;

/* A convolution of [batch, height, width, channels], whose padding is never stored. m counts the result's pixels, and n
 * its channels. A dense layer is one with a window of 1 by 1. A depthwise one has [height, width, channels] weights.
 * The others have them packed: as panels for f32, and for s8 in runs of four along k, for two outputs in turn.
 * Max pooling is depthwise too: its "sums" are the s8 maxima, and its one weight is the value that they start from. */
typedef struct {
    hlo_sums_plan sums;
    int64_t channels;
    int64_t input_offset; /* is added to each s8 element, but not to the padding */
    hlo_layer_axis axes[2];
} hlo_tile_layer;

static inline bool hlo_is_depthwise(const hlo_tile_layer *layer)
{
    return layer->sums.kernel == HLO_MICRO_DEPTHWISE_F32 || layer->sums.kernel == HLO_MICRO_DEPTHWISE_S8 ||
           layer->sums.kernel == HLO_MICRO_MAX_POOL_S8;
}

/* Whether each pixel's k inputs lie together, so that they need not be gathered. */
static inline bool hlo_is_pointwise(const hlo_tile_layer *layer)
{
    for (int d = 0; d < 2; d++)
        if (layer->axes[d].size > 1 || layer->axes[d].stride > 1 || layer->axes[d].low != 0 ||
            layer->axes[d].input != layer->axes[d].output)
            return false;
    return true;
}

hlo_work_bytes hlo_layer_work(const hlo_tile_layer *layer);

#endif
