/* The kernel of pooling and depthwise convolution: one call of the micro-kernel for each row of windows. */
#include "ref/ref.h"
#include "tile/isa.h"

typedef struct {
    const hlo_frame *frame;
    const hlo_node *op;
} window_job;

static void run_rows(void *shared, int thread)
{
    const hlo_frame *frame = ((const window_job *)shared)->frame;
    const hlo_node *op = ((const window_job *)shared)->op;
    hlo_list strides = hlo_attr_list(op, TILE_PLAN), taps = hlo_attr_list(op, TILE_WINDOW_TAPS);
    hlo_view result = hlo_result(frame, op, 0);
    int last = strides.count - 1;
    ptrdiff_t rows = (ptrdiff_t)hlo_dims_product(result.shape, 0, last),
              threads = (ptrdiff_t)hlo_attr_int(op, TILE_THREADS);
    hlo_window_run run = {.second = (const float *)(void *)hlo_operand(frame, op, 1).data,
                          .taps = taps.at,
                          .tap_count = (size_t)taps.count,
                          .windows = (size_t)result.shape.dims[last],
                          .channels = (size_t)result.shape.dims[last + 1],
                          .stride = (ptrdiff_t)strides.at[last],
                          .fold = (int)hlo_attr_int(op, TILE_WINDOW_FOLD)};

    for (ptrdiff_t row = hlo_piece_start(rows, 1, thread, threads), end = hlo_piece_start(rows, 1, thread + 1, threads);
         row < end; row++) {
        ptrdiff_t offset = 0, rest = row;
        for (int d = last - 1; d >= 0; d--) {
            offset += rest % (ptrdiff_t)result.shape.dims[d] * (ptrdiff_t)strides.at[d];
            rest /= (ptrdiff_t)result.shape.dims[d];
        }
        run.input = (const float *)(void *)hlo_operand(frame, op, 0).data + offset;
        run.result = (float *)(void *)result.data + (size_t)row * run.windows * run.channels;
        frame->isa->kernels->window(&run);
    }
}

hlo_status hlo_tile_run_window(hlo_frame *frame, const hlo_node *op)
{
    HLO_TRY(hlo_choose_isa(frame));
    hlo_share_out(frame, run_rows, &(window_job){frame, op}, (int)hlo_attr_int(op, TILE_THREADS));
    return HLO_OK;
}
