/* What a kernel works with: the memory of the running function, and the run's services.
 *
 * A kernel trusts the shape rule and allocates nothing. It stays in bounds whatever the data. It is not called if the
 * op has no effect and all its results are empty. Only ELEMENTWISE and UPDATE ops may find a result in the place of an
 * operand. Once the run is cancelled it may end early, and need not say so. */
#ifndef HLO_OP_FRAME_H
#define HLO_OP_FRAME_H

#include <hlo/program.h>

#include "base/cancellation.h"
#include "op/graph.h"
#include "tensor/codec.h"

/* A kernel that must wait for another process gives this, and is called again later. No caller of the API sees it. */
#define HLO_BLOCKED ((hlo_status)8)

/* How far a function has come. */
typedef struct {
    uint32_t function, position;
    uint32_t is_inside; /* the instruction there has begun, but has paused or blocked */
    uint32_t unused;
} hlo_cursor;

/* The start of a function's memory. A slot holds a pointer, in 8 bytes on every target so that arenas are one size. */
typedef struct {
    hlo_cursor cursor;
    uint64_t caller; /* how many bytes before this its caller's memory starts */
    uint64_t draws;  /* in the entry's: how far the run's random state has advanced */
    union {
        char *data;
        uint64_t width;
    } slots[]; /* the parameters, then the results */
} hlo_frame_header;

static inline int64_t hlo_header_size(size_t slot_count)
{
    return (int64_t)sizeof(hlo_frame_header) + (int64_t)slot_count * (int64_t)sizeof(uint64_t);
}

/* A value's `home` in a program; slot k is HLO_HOME_SLOT + k. */
enum { HLO_HOME_FRAME, HLO_HOME_CONSTANTS, HLO_HOME_SLOT };

typedef struct hlo_frame hlo_frame;

typedef hlo_status (*hlo_kernel)(hlo_frame *frame, const hlo_node *op);

struct hlo_frame {
    const hlo_graph *graph;
    char *memory;
    const char *constants;
    const hlo_kernel *kernels;
    const hlo_codec *const *codecs;
    const hlo_run_options *options; /* never NULL, and of the full size */
    hlo_diag *diag;
    hlo_cancellation *cancellation; /* NULL if the host gave no flag */
    uint64_t *draws;                /* in the entry's header */
    const struct hlo_isa *isa;      /* the tile path's micro-kernels, once one of its ops has chosen them */
    const struct hlo_team *team;    /* the processes of the run_parallel around the kernel, or NULL */
    uint64_t steps_left;
    uint32_t depth;    /* of regions that kernels are running */
    bool is_observed;  /* the options ask for something around each instruction */
    bool has_blamed;   /* the message in `diag` names its instruction already */
    bool is_reentered; /* the kernel that is called has paused or blocked before */
    /* The walker, which lies above the kernels: goes on from `cursor`, in `memory`, to the end of its function. */
    hlo_status (*walk)(hlo_frame *frame, hlo_cursor *cursor);
};

/* What a callback is given. */
struct hlo_step {
    hlo_frame *frame;
    const hlo_node *op;
};

static inline char *hlo_address(const hlo_frame *frame, hlo_value value)
{
    const hlo_value_record *record = &frame->graph->values[value];

    if (record->home == HLO_HOME_FRAME)
        return frame->memory + record->offset;
    if (record->home == HLO_HOME_CONSTANTS)
        return (char *)frame->constants + record->offset;
    return ((hlo_frame_header *)(void *)frame->memory)->slots[record->home - HLO_HOME_SLOT].data + record->offset;
}

/* A value's shape and its elements, which are `width` bytes each. */
typedef struct {
    hlo_shape shape;
    char *data;
    size_t width;
} hlo_view;

static inline hlo_view hlo_view_of(const hlo_frame *frame, hlo_value value)
{
    hlo_shape shape = hlo_value_shape(frame->graph, value);

    return (hlo_view){shape, hlo_address(frame, value), hlo_dtypes[shape.dtype].bytes};
}

static inline hlo_view hlo_operand(const hlo_frame *frame, const hlo_node *op, int index)
{
    return hlo_view_of(frame, hlo_operand_value(op, index));
}

static inline hlo_view hlo_result(const hlo_frame *frame, const hlo_node *op, int index)
{
    return hlo_view_of(frame, hlo_result_value(op, index));
}

/* The working memory that the op's shape rule asked for, aligned to 8 bytes. Use it only if that was not 0. */
static inline void *hlo_scratch(const hlo_frame *frame, const hlo_node *op)
{
    return hlo_address(frame, op->instr->scratch);
}

static inline bool hlo_has_element(const hlo_view *view, ptrdiff_t index)
{
    return index >= 0 && index < view->shape.count;
}

/* The address just past the last element is allowed, since an empty run of elements may start there. */
static inline char *hlo_element(const hlo_view *view, ptrdiff_t index)
{
    HLO_ASSERT(index >= 0 && index <= view->shape.count);
    return view->data + index * (ptrdiff_t)view->width;
}

/* Widens `count` elements, `stride` apart from element `first` on. */
static inline void hlo_load(const hlo_frame *frame, const hlo_view *view, ptrdiff_t first, ptrdiff_t stride,
                            size_t count, hlo_number *to)
{
    HLO_ASSERT(count == 0 ||
               (hlo_has_element(view, first) && hlo_has_element(view, first + stride * (ptrdiff_t)(count - 1))));
    frame->codecs[view->shape.dtype]->load(view->shape.dtype, hlo_element(view, first), stride, count, to);
}

/* Rounds `count` numbers into the elements from `first` on. */
static inline void hlo_store_at(const hlo_frame *frame, const hlo_view *view, ptrdiff_t first, size_t count,
                                const hlo_number *from)
{
    HLO_ASSERT(count == 0 || hlo_has_element(view, first + (ptrdiff_t)(count - 1)));
    frame->codecs[view->shape.dtype]->store(view->shape.dtype, from, count, hlo_element(view, first));
}

/* An integer element that serves as an index. Beyond any tensor's size it saturates, so offsets can be added to it. */
int64_t hlo_load_index(const hlo_frame *frame, const hlo_view *view, ptrdiff_t index);

/* Every result that the specification leaves open is announced here, before or after libhlo's choice is made.
 * `what` completes "the result is not defined for ...". */
hlo_status hlo_open_result(hlo_frame *frame, const char *what);

static inline hlo_status hlo_check_cancellation(const hlo_frame *frame)
{
    return hlo_is_cancelled(frame->cancellation) ? hlo_fail(frame->diag, HLO_CANCELLED, "the run was cancelled")
                                                 : HLO_OK;
}

/* The same after a kernel, whose results stand unless it has noticed the cancellation itself. */
static inline hlo_status hlo_check_completion(const hlo_frame *frame)
{
    return frame->cancellation && frame->cancellation->is_noticed ? hlo_check_cancellation(frame) : HLO_OK;
}

/* Calls one of the host's functions for this instruction; `role` names it if the host gave none. */
hlo_status hlo_call_host(hlo_frame *frame, const hlo_node *op, hlo_step_fn function, const char *role);

#endif
