/* The kernel of a concatenate that only copies. It writes the result in order, where a fused loop would go down each
 * piece's columns. */
#include "tile/lines.h"
#include "tile/threads.h"

typedef struct {
    const hlo_frame *frame;
    hlo_join_job whole;
    ptrdiff_t threads;
} shared_join;

static void join_share(void *given, int thread)
{
    enum { BYTES_AT_ONCE = 1 << 24 }; /* between two looks at the cancellation */
    const shared_join *shared = given;
    hlo_join_job job = shared->whole;
    ptrdiff_t rows = (ptrdiff_t)job.end, together = BYTES_AT_ONCE / (ptrdiff_t)job.row_bytes + 1;
    ptrdiff_t first = hlo_piece_start(rows, HLO_TILE_LANES, thread, shared->threads);
    ptrdiff_t end = hlo_piece_start(rows, HLO_TILE_LANES, thread + 1, shared->threads);

    for (; first < end && !hlo_task_is_cancelled(shared->frame); first += together) {
        job.begin = (size_t)first;
        job.end = (size_t)hlo_least(first + together, end);
        shared->frame->isa->micro[HLO_MICRO_JOIN](&job);
    }
}

hlo_status hlo_tile_run_join(hlo_frame *frame, const hlo_node *op)
{
    hlo_join_piece *pieces = (hlo_join_piece *)(void *)hlo_aligned_scratch(frame, op);
    size_t rows = (size_t)hlo_lines_of(op).outer;
    hlo_join_job whole = {hlo_result(frame, op, 0).data, pieces, (size_t)hlo_operand_count(op), 0, 0, rows};

    HLO_TRY(hlo_choose_isa(frame));
    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_view piece = hlo_operand(frame, op, i);
        pieces[i] = (hlo_join_piece){piece.data, (size_t)piece.shape.count / rows * piece.width};
        whole.row_bytes += pieces[i].bytes;
    }

    shared_join shared = {frame, whole, (ptrdiff_t)hlo_attr_int(op, TILE_JOIN_THREADS)};
    hlo_share_out(frame, join_share, &shared, (int)shared.threads);
    return HLO_OK;
}
