/* The tile path's kernels, of which this is the heart: the one interpreter of steps. op/tile.h defines its terms.
 *
 * Fused loops, and the epilogues of products, are all nests. A kernel binds a thread's sources once, and then runs
 * nests over boxes of their indices. All that a running nest needs lies in the thread's scratch, so the stack stays
 * small. Nothing is decided here but whether a tile can be used where it lies, which changes no result. */
#ifndef HLO_TILE_NEST_H
#define HLO_TILE_NEST_H

#include "tile/isa.h"
#include "tile/threads.h"

typedef struct {
    char *start;
    /* Steps read whole vectors, and so past a tile's last element. They may up to here. */
    uintptr_t readable_end;
} hlo_source;

/* One thread's share of an op with nests. */
typedef struct {
    const hlo_frame *frame;
    hlo_source *sources;
    char *work;    /* the bytes that the op asked for its own work */
    char *scratch; /* those after them, for a running nest */
} hlo_tile_thread;

hlo_tile_thread hlo_bind_thread(const hlo_frame *frame, const hlo_node *op, int thread, ptrdiff_t work_bytes);

/* Before any thread starts: gives each result that starts as an operand its elements. */
void hlo_begin_results(const hlo_frame *frame, const hlo_node *op);

/* The indices from begin[axis] up to end[axis]. It is never empty. */
typedef struct {
    ptrdiff_t begin[HLO_TILE_AXES], end[HLO_TILE_AXES];
} hlo_box;

/* A `box` of NULL is the whole nest. */
void hlo_run_nest(const hlo_tile_thread *thread, const hlo_tile_nest *nest, const hlo_box *box);

/* The job of the micro-kernel TURNS, which runs the nests so many times. The thread's own bytes are hlo_turns_work's.
 */
typedef struct {
    const hlo_tile_thread *thread;
    hlo_list nests;
    int64_t turns;
    const char *goes_on; /* NULL, or a pred that must be true before each turn */
} hlo_turns_job;

#endif
