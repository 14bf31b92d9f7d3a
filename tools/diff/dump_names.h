/* Finds XLA's text dumps in a folder, by their names. */
#ifndef HLO_TOOLS_DIFF_DUMP_NAMES_H
#define HLO_TOOLS_DIFF_DUMP_NAMES_H

#include "diff/dumps.h"
#include "support/elements.h"
#include "support/memory.h"

/* module_0006.jit_f.0017.pipeline.after_fusion.before_fusion-wrapper.txt */
typedef struct {
    const char *file;
    int module_length; /* of "module_0006.jit_f" */
    long step;         /* -1 before all passes */
    phrase pipeline, pass;
} dump;

/* Module by module, and each module's in the order of its passes. */
int list_dumps(const dumps_request *request, memory *m, dump **dumps, size_t *count);

/* The pass that made dumps[index], of one module's `count` dumps. */
phrase pass_that_made(const dump *dumps, size_t count, size_t index);

/* 0 if both are of one module. */
int compare_modules(const dump *a, const dump *b);

#endif
