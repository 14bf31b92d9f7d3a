/* The host's side of infeed and outfeed: one queue of tensors in, and one out. */
#ifndef HLO_TOOLS_FEEDS_H
#define HLO_TOOLS_FEEDS_H

#include "support/memory.h"

/* Empty when zeroed. */
typedef struct {
    hlo_arrays *in;
    size_t taken;
    bool keeps_output;
    hlo_tensor *out;
    size_t out_count, out_room;
    memory memory;
} feeds;

hlo_status feeds_give(feeds *f, const hlo_step *step, hlo_diag *diag);
hlo_status feeds_take(feeds *f, const hlo_step *step, hlo_diag *diag);
void feeds_free(feeds *f);

#endif
