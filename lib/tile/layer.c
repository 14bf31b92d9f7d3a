/* The kernel of a layer. It finishes a few pixels at a time, so that its sums never take more than a block. */
#include "ref/ref.h"
#include "tile/sums.h"
#include "tile/window.h"

typedef struct {
    const hlo_frame *frame;
    const hlo_node *op;
} layer_job;

/* How many pixels of a line, from this one on, have the same taps on the input. */
static ptrdiff_t like_pixels(const hlo_layer_axis *across, const hlo_pixel_window *window)
{
    if (window->columns.end - window->columns.first < (ptrdiff_t)across->size)
        return 1;

    ptrdiff_t reach = ((ptrdiff_t)across->size - 1) * (ptrdiff_t)across->dilation;
    ptrdiff_t fitting = ((ptrdiff_t)across->input - 1 - reach - window->columns.place) / (ptrdiff_t)across->stride + 1;
    return hlo_least(fitting, (ptrdiff_t)across->output - window->x);
}

static void sum_depthwise(const hlo_dense_job *block, ptrdiff_t sums_stride)
{
    const hlo_tile_layer *layer = block->layer;
    const hlo_layer_axis *down = &layer->axes[0], *across = &layer->axes[1];
    ptrdiff_t width = layer->sums.type == HLO_F32 ? (ptrdiff_t)sizeof(float) : 1;
    ptrdiff_t pixel_bytes = (ptrdiff_t)layer->channels * width;
    hlo_depthwise_job run = {.sums_pixel = sums_stride,
                             .input_pixel = (ptrdiff_t)across->stride * pixel_bytes,
                             .input_row = (ptrdiff_t)down->dilation * (ptrdiff_t)across->input * pixel_bytes,
                             .input_tap = (ptrdiff_t)across->dilation * pixel_bytes,
                             .weights_row = (ptrdiff_t)across->size * pixel_bytes,
                             .weights_tap = pixel_bytes,
                             .channels = (size_t)block->outputs,
                             .input_offset = (int32_t)layer->input_offset};

    for (ptrdiff_t done = 0; done < block->pixels; done += (ptrdiff_t)run.pixels) {
        hlo_pixel_window window = hlo_window_of_pixel(layer, block->first_pixel + done);
        run.sums = block->sums + done * sums_stride;
        run.input = block->input + (window.offset + block->first_output) * width;
        run.weights = block->weights;
        if (layer->sums.kernel != HLO_MICRO_MAX_POOL_S8)
            run.weights += window.rows.first * run.weights_row + window.columns.first * run.weights_tap +
                           block->first_output * width;
        run.pixels = (size_t)hlo_least(like_pixels(across, &window), block->pixels - done);
        run.rows = (size_t)(window.rows.end - window.rows.first);
        run.taps = (size_t)(window.columns.end - window.columns.first);
        block->isa->micro[layer->sums.kernel](&run);
    }
}

static void run_pixels(void *shared, int thread)
{
    const hlo_frame *frame = ((const layer_job *)shared)->frame;
    const hlo_node *op = ((const layer_job *)shared)->op;
    const hlo_tile_layer *layer = (const hlo_tile_layer *)hlo_attr_list(op, TILE_PLAN).at;
    ptrdiff_t threads = (ptrdiff_t)hlo_attr_int(op, TILE_THREADS), m = (ptrdiff_t)layer->sums.m,
              n = (ptrdiff_t)layer->sums.n;
    ptrdiff_t block_rows = (ptrdiff_t)layer->sums.block_rows, end = hlo_piece_start(m, block_rows, thread + 1, threads);
    hlo_work_bytes work = hlo_layer_work(layer);
    hlo_dense_job block = {frame->isa, layer, hlo_address(frame, hlo_operand_value(op, 0)),
                           .weights = hlo_address(frame, hlo_operand_value(op, 1))};
    hlo_sums sums;

    hlo_begin_sums(&sums, frame, op, thread, work);
    block.packed = sums.thread.work + (ptrdiff_t)work.sums;
    block.staging = block.packed + (ptrdiff_t)work.a;
    for (block.first_pixel = hlo_piece_start(m, block_rows, thread, threads);
         block.first_pixel < end && !hlo_task_is_cancelled(frame); block.first_pixel += block_rows) {
        block.pixels = hlo_least(end - block.first_pixel, block_rows);
        for (block.first_output = 0; block.first_output < n; block.first_output += block.outputs) {
            block.outputs = hlo_least(n - block.first_output, (ptrdiff_t)layer->sums.block_columns);
            hlo_open_block(&sums, block.first_pixel, block.first_output);
            block.sums = hlo_sum_at(&sums, block.first_pixel, block.first_output);
            if (hlo_is_depthwise(layer))
                sum_depthwise(&block, sums.stride);
            else
                frame->isa->micro[layer->sums.kernel](&block);
            hlo_finish_block(&sums, block.first_pixel, block.pixels, block.first_output, block.outputs);
        }
    }
}

hlo_status hlo_tile_run_layer(hlo_frame *frame, const hlo_node *op)
{
    HLO_TRY(hlo_choose_isa(frame));
    hlo_share_out(frame, run_pixels, &(layer_job){frame, op}, (int)hlo_attr_int(op, TILE_THREADS));
    return HLO_OK;
}
