/* Moves float or complex elements to and from the arrays of hlo_complex that lib/linalg works on. */
#ifndef HLO_REF_WIDEN_H
#define HLO_REF_WIDEN_H

#include "ref/ref.h"

static inline void hlo_widen(const hlo_frame *frame, const hlo_view *view, size_t first, size_t count, hlo_complex *to)
{
    bool is_complex = hlo_dtype_is(view->shape.dtype, HLO_KIND_COMPLEX);

    for (size_t i = 0; i < count && !hlo_is_cancelled(frame->cancellation); i++) {
        hlo_number x;
        hlo_load(frame, view, (ptrdiff_t)(first + i), 1, 1, &x);
        to[i] = is_complex ? x.c : (hlo_complex){x.r, 0};
    }
}

/* A float takes the real part. */
static inline void hlo_narrow(const hlo_frame *frame, const hlo_view *view, size_t first, size_t count,
                              const hlo_complex *from)
{
    for (size_t i = 0; i < count && !hlo_is_cancelled(frame->cancellation); i++)
        hlo_store_at(frame, view, (ptrdiff_t)(first + i), 1, &(hlo_number){.c = from[i]});
}

#endif
