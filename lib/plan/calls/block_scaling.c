/* Numbers in blocks: a run of narrow floats along the last dimension shares one scale. */
#include <math.h>

#include "plan/calls/config.h"
#include "plan/calls/formulas.h"

void hlo_rewrite_dequantize(known_call *call)
{
    hlo_value data = hlo_take(call);

    hlo_call_config(call, "");
    hlo_answer(call, hlo_emit_block_scaled(call->builder, data, hlo_take(call), hlo_wanted(call).dtype));
}

/* A block's scale brings its greatest magnitude to the greatest power of two that the narrow type has. */
void hlo_rewrite_quantize(known_call *call)
{
    hlo_builder *builder = call->builder;
    hlo_value x = hlo_take(call);
    hlo_shape wide = hlo_shape_of_value(builder, x), narrow = hlo_wanted(call);
    hlo_shape of_scales = call->result_count == 2 ? hlo_result_shape(call->op, 1) : narrow;

    hlo_call_config(call, "");
    if (!hlo_dtype_is(narrow.dtype, HLO_KIND_FLOAT) || hlo_dtypes[narrow.dtype].bytes > 1 || of_scales.count == 0) {
        hlo_call_fail(call, HLO_INVALID, "gives floats of at most 8 bits, and their scales");
        return;
    }

    int exponent;
    frexp(hlo_largest_finite(narrow.dtype), &exponent);
    hlo_value blocks = hlo_emit_reshaped(builder, x, HLO_LIST(of_scales.count, wide.count / of_scales.count));
    hlo_value greatest = hlo_emit_max_over(builder, hlo_emit_unary(builder, HLO_OP_ABS, blocks), HLO_LIST(1));
    hlo_value scales = hlo_emit_with_number(builder, HLO_OP_DIVIDE, greatest, ldexp(1, exponent - 1));
    scales = hlo_emit_convert(builder, scales, of_scales.dtype);
    blocks = hlo_emit_convert(builder, hlo_emit_with(builder, HLO_OP_DIVIDE, blocks, scales), narrow.dtype);
    hlo_answer(call, hlo_emit_reshape(builder, blocks, wide.rank, wide.dims));
    hlo_answer(call, hlo_emit_reshape(builder, scales, of_scales.rank, of_scales.dims));
}

/* cuDNN takes its scales in tiles of 128 rows by 4 columns, in each of which four groups of 32 rows interleave. */
static hlo_value untile_scales(hlo_builder *builder, hlo_value scales)
{
    enum { GROUPS = 4, GROUP_ROWS = 32, TILE_COLUMNS = 4 };
    hlo_shape shape = hlo_shape_of_value(builder, scales);
    int64_t tiles_down = hlo_dim(builder, scales, -3) * hlo_dim(builder, scales, -2) / GROUPS / GROUP_ROWS;
    int64_t tiles_across = hlo_dim(builder, scales, -1) / TILE_COLUMNS;

    scales = hlo_emit_reshaped(builder, scales, HLO_LIST(tiles_down, tiles_across, GROUP_ROWS, GROUPS, TILE_COLUMNS));
    scales = hlo_emit_permuted(builder, scales, HLO_LIST(0, 3, 2, 1, 4));
    return hlo_emit_reshape(builder, scales, shape.rank, shape.dims);
}

/* The scales may be padded, with more rows than the data has or, if the size of a block is given, more columns. */
static hlo_value take_scales_for(known_call *call, hlo_value data, int64_t block_size)
{
    enum { MXFP8_BLOCK = 32, NVFP4_BLOCK = 16 };
    hlo_builder *builder = call->builder;
    int rank = (int)hlo_max(hlo_rank(builder, data), 2);
    hlo_value scales = hlo_take_ranked(call, rank);

    if (hlo_target_has(call, "__cudnn")) {
        scales = untile_scales(builder, scales);
        block_size = hlo_dtype_of(builder, scales) == HLO_F8E8M0FNU ? MXFP8_BLOCK : NVFP4_BLOCK;
    }
    if (block_size > 0)
        scales = hlo_emit_slice(builder, scales, rank - 1, 0, hlo_dim(builder, data, -1) / block_size);
    return hlo_emit_slice(builder, scales, rank - 2, 0, hlo_dim(builder, data, -2));
}

/* A B^T, from A, B, the scales of A, those of B unless it is not quantized, and perhaps one scale for the result. */
void hlo_rewrite_block_scaled_dot(known_call *call)
{
    hlo_builder *builder = call->builder;
    /* JAX's group repeats what the shapes say. */
    call_fields config =
        hlo_gpu_config(call, "block_scaled_dot_backend_config", "block_size scaled_dot_backend_config");
    int64_t block_size = hlo_field_int(config, "block_size");
    hlo_value factors[2] = {hlo_take(call)};

    factors[1] = hlo_take(call);
    for (int i = 0; i < 2; i++)
        if (i == 0 || hlo_operands_left(call) > 0)
            factors[i] =
                hlo_emit_block_scaled(builder, factors[i], take_scales_for(call, factors[i], block_size), HLO_F32);

    hlo_value product = hlo_emit_matmul(builder, HLO_A_BT, factors[0], factors[1]);
    if (hlo_operands_left(call) > 0)
        product = hlo_emit_with(builder, HLO_OP_MULTIPLY, product, hlo_take(call));
    hlo_answer_converted(call, product);
}
