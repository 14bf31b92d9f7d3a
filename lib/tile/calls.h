/* The nests of a small loop are so small that finding out where a step's strips lie would take longer than the step
 * does. But a nest of one tile has them in the same places in every turn. So bind.c first writes each of its steps down
 * as a *call*, with all of its addresses, and turns.c then only makes the calls. Only a view's index is looked at anew.
 */
#ifndef HLO_TILE_CALLS_H
#define HLO_TILE_CALLS_H

#include "tile/runner.h"

/* An address that lies further on by a number which is known only in the turn. */
typedef struct {
    const char *index; /* NULL if there is none */
    const hlo_tile_view *view;
    size_t width; /* of the index */
} hlo_run_shift;

/* The steps of lone.def are kinds of call too. */
typedef enum {
#define HLO_LONE_STEP(id, ...) HLO_CALL_##id,
#include "tile/lone.def"
#undef HLO_LONE_STEP
    HLO_CALL_STEP,   /* a vector step */
    HLO_CALL_MOVE_1, /* one element of so many bytes */
    HLO_CALL_MOVE_4,
    HLO_CALL_MOVE_8,
    HLO_CALL_COPY,
    HLO_CALL_FILL,
    HLO_CALL_FOLD,
    HLO_CALL_GUARD,
    HLO_CALL_NEST, /* one that cannot be bound */
    HLO_CALL_END   /* of a turn */
} hlo_call_kind;

typedef struct {
    hlo_call_kind kind;
    union {
        struct {
            char *result;
            const char *operands[3];
            hlo_step_kernel_fn *kernel;
            size_t count;
            unsigned repeats;
        } step;
        struct {
            hlo_copy_job job; /* a fill has the bytes for its columns */
            hlo_run_shift to, from;
        } move;
        struct {
            hlo_micro_kernel_fn *kernel;
            hlo_fold_job job;
        } fold;
        struct {
            hlo_run_shift index;
            ptrdiff_t calls; /* to skip, if that is out of range */
        } guard;
        const hlo_tile_nest *nest;
    };
} hlo_bound_call;

_Static_assert(sizeof(hlo_bound_call) <= HLO_BOUND_STEP_BYTES, "a call must fit the scratch that it is given");

/* Writes the nest's calls from `next` on, and gives their end. hlo_turns_work says how many they can be. */
hlo_bound_call *hlo_bind_nest(const hlo_tile_thread *thread, const hlo_tile_nest *nest, hlo_bound_call *next);

#endif
