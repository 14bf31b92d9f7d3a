#include "tile/join.h"

enum { MOST_COLUMNS = 32 };

/* Whether the part copies a dense run into column `index` of `count`. Its rows are then its only axis. */
static bool is_column(const hlo_tile_part *part, int64_t rows, int64_t index, int64_t count)
{
    if (!hlo_part_is_direct(part) || part->mode != HLO_PART_MAP || part->axis_count != 2)
        return false;

    const hlo_tile_view *to = hlo_part_view(part, 0), *from = hlo_part_view(part, hlo_part_steps(part)->operands[0]);
    return part->sizes[0] == 1 && part->sizes[1] == rows && to->width == 4 && to->offset == index &&
           to->strides[1] == count && from->strides[1] == 1;
}

bool hlo_run_join(const hlo_frame *frame, const hlo_node *op, const hlo_tile_part *first, const hlo_tile_part *end,
                  ptrdiff_t thread, ptrdiff_t threads)
{
    const char *columns[MOST_COLUMNS];
    int64_t count = 0, done = 0;

    for (const hlo_tile_part *part = first; part < end && count <= MOST_COLUMNS; part = hlo_next_part(part))
        count++;
    if (count < 2 || count > MOST_COLUMNS)
        return false;
    for (const hlo_tile_part *part = first; part < end; part = hlo_next_part(part)) {
        if (!is_column(part, first->sizes[1], done, count))
            return false;
        const hlo_tile_view *from = hlo_part_view(part, hlo_part_steps(part)->operands[0]);
        columns[done++] = hlo_address(frame, hlo_operand_value(op, (int)from->source)) + 4 * from->offset;
    }

    ptrdiff_t rows = (ptrdiff_t)first->sizes[1];
    frame->isa->kernels->join(hlo_result(frame, op, 0).data, columns, (size_t)count,
                              (size_t)hlo_piece_start(rows, 1, thread, threads),
                              (size_t)hlo_piece_start(rows, 1, thread + 1, threads));
    return true;
}
