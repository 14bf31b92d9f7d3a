/* What pooling and convolution share. */
#include "op/window.h"
#include "plan/tile/tile.h"
#include "tensor/loop.h"

hlo_value hlo_emit_window_padding(hlo_builder *builder, const hlo_node *op, hlo_value x, hlo_value value, int first,
                                  int count)
{
    enum { MOST_GROWTH = 16 };
    int64_t low[HLO_MAX_RANK] = {0}, high[HLO_MAX_RANK] = {0}, interior[HLO_MAX_RANK] = {0};
    hlo_shape shape = hlo_shape_of_value(builder, x);
    int64_t padded_count = 1;
    bool is_padded = false;

    for (int d = 0; d < shape.rank; d++) {
        if (d >= first && d < first + count) {
            hlo_window_dim window = hlo_window_dim_of(op, d - first, shape.dims[d], 1);
            low[d] = window.low;
            high[d] = window.high;
            interior[d] = window.base_dilation - 1;
        }
        is_padded |= low[d] || high[d] || interior[d];
        padded_count =
            hlo_saturating_mul(padded_count, low[d] + shape.dims[d] + (shape.dims[d] - 1) * interior[d] + high[d]);
    }
    if (!is_padded)
        return x;
    if (padded_count / MOST_GROWTH > shape.count + hlo_result_shape(op, 0).count)
        return 0;

    hlo_attr attrs[] = {hlo_list_attr("edge_padding_low", (hlo_list){low, shape.rank}),
                        hlo_list_attr("edge_padding_high", (hlo_list){high, shape.rank}),
                        hlo_list_attr("interior_padding", (hlo_list){interior, shape.rank})};
    return hlo_build(builder, HLO_OP_PAD, HLO_VALUES(x, value), attrs, HLO_COUNT(attrs));
}

hlo_value hlo_emit_windows(hlo_copier *copier, const hlo_node *op, hlo_value x, hlo_value second, int first,
                           hlo_list sizes, hlo_step_code fold, hlo_shape result)
{
    hlo_builder *builder = copier->to;
    int64_t strides[HLO_MAX_RANK], offsets[HLO_MOST_TAPS];
    hlo_list taps = {offsets, 0};
    hlo_loop loop;

    if (!hlo_builder_ok(builder, true))
        return 0;
    hlo_row_major_strides(hlo_shape_of_value(builder, x), strides);
    hlo_loop_init(&loop);
    for (int d = 0; d < sizes.count; d++) {
        hlo_window_dim window = hlo_window_dim_of(op, d, 0, sizes.at[d]);
        hlo_loop_add(&loop, window.size, window.size > 1 ? window.dilation * strides[first + d] : 0, 0);
        strides[first + d] *= result.dims[first + d] > 1 ? window.stride : 0;
    }
    for (hlo_loop_start(&loop); !loop.done; hlo_loop_next(&loop))
        offsets[taps.count++] = loop.a;

    result.dtype = HLO_F32;
    hlo_attr attrs[] = {hlo_list_attr("plan", (hlo_list){strides, result.rank - 1}), hlo_list_attr("taps", taps),
                        HLO_INTS("threads", hlo_tiling_threads(copier, result.count * taps.count)),
                        HLO_INTS("fold", fold), HLO_RESULTS(hlo_shape_type(builder, result))};
    return hlo_build(builder, HLO_OP_TILE_WINDOW, HLO_VALUES(x, second), attrs, HLO_COUNT(attrs));
}
