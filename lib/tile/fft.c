/* The forward FFT along one dimension. A vector holds the same point of several lines, so that every pass works on
 * whole vectors, whatever its radix and its stride. Prepare splits a lone long line into many short ones. */
#include <string.h>

#include "op/functions.h"
#include "tile/lines.h"
#include "tile/threads.h"

/* Transforms `count` lines, which start `in.column` apart and have their points `in.row` apart. */
static void transform_lines(const hlo_frame *frame, const hlo_node *op, char *out, hlo_plane in, ptrdiff_t count)
{
    hlo_view roots = hlo_operand(frame, op, 1);
    hlo_list radices = hlo_attr_list(op, TILE_FFT_RADICES);
    ptrdiff_t length = (ptrdiff_t)roots.shape.count, width = (ptrdiff_t)roots.width;
    char *points = hlo_aligned_scratch(frame, op), *spare = points + length * HLO_TILE_BYTES;
    hlo_fft_job pass = {.roots = roots.data, .length = (size_t)length, .done = 1};

    /* Whatever lay in the unused lanes could be subnormal, which is slow. */
    if (count * width < HLO_TILE_BYTES)
        memset(points, 0, (size_t)length * HLO_TILE_BYTES);
    hlo_copy_plane(frame->isa, (hlo_plane){points, HLO_TILE_BYTES, width}, in, length, count, width);
    for (int i = 0; i < radices.count; i++) {
        pass.from = points;
        pass.to = spare;
        pass.radix = (size_t)radices.at[i];
        frame->isa->micro[roots.shape.dtype == HLO_C64 ? HLO_MICRO_FFT_PASS_F32 : HLO_MICRO_FFT_PASS_F64](&pass);
        pass.done *= pass.radix;
        spare = points;
        points = pass.to;
    }
    hlo_copy_plane(frame->isa, (hlo_plane){out, in.row, in.column}, (hlo_plane){points, HLO_TILE_BYTES, width}, length,
                   count, width);
}

hlo_status hlo_tile_run_fft(hlo_frame *frame, const hlo_node *op)
{
    hlo_view input = hlo_operand(frame, op, 0), result = hlo_result(frame, op, 0);
    hlo_lines lines = hlo_lines_of(op);
    ptrdiff_t width = (ptrdiff_t)input.width, together = HLO_TILE_BYTES / width, block = lines.length * lines.inner;
    /* The lines that go together are neighbours along the inner dimensions, if there are enough of those. */
    bool goes_across = lines.inner >= hlo_least(together, lines.outer);
    ptrdiff_t side_by_side = goes_across ? lines.inner : lines.outer,
              one_by_one = goes_across ? lines.outer : lines.inner;
    ptrdiff_t side_step = goes_across ? 1 : block, other_step = goes_across ? block : 1;

    HLO_TRY(hlo_choose_isa(frame));
    for (ptrdiff_t other = 0; other < one_by_one; other++) {
        for (ptrdiff_t line = 0; line < side_by_side; line += together) {
            ptrdiff_t first = other * other_step + line * side_step;
            HLO_TRY(hlo_check_cancellation(frame));
            transform_lines(frame, op, hlo_element(&result, first),
                            (hlo_plane){hlo_element(&input, first), lines.inner * width, side_step * width},
                            hlo_least(side_by_side - line, together));
        }
    }
    return HLO_OK;
}
