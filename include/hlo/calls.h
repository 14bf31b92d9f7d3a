/* The custom calls of a module that libhlo cannot evaluate itself. A run hands them to the host's handler. */
#ifndef HLO_CALLS_H
#define HLO_CALLS_H

#include <hlo/module.h>

typedef struct {
    const char *target; /* lasts as long as the module; NULL after the last call */
    uint32_t line;      /* in the module's text, or 0 */
} hlo_host_call;

/* Gives the next such call, and moves `*cursor` past it. The cursor starts at 0. */
HLO_API hlo_host_call hlo_module_next_host_call(const hlo_module *module, size_t *cursor);

#endif
