/* Evaluates what a compiler has made of a module, on the reference, and gives results as the module itself would. */
#ifndef HLO_TOOLS_BACKEND_COMPILED_H
#define HLO_TOOLS_BACKEND_COMPILED_H

#include "support/memory.h"

typedef struct {
    const hlo_module *module;
    /* The last form of it that spoke of whole tensors. If `module` has been partitioned since, each device gets its
     * part of the arguments, and the results are put together, as the shardings of this one say. */
    const hlo_module *whole;
    const hlo_run_options *run;          /* or NULL */
    const char *const *result_shardings; /* one for each, if the compiler has chosen others than those; or NULL */
} compiled;

/* Whether a later form of the module `whole` is the program of one device. */
bool is_partitioned(const hlo_module *module, const hlo_module *whole);

/* The results lie in `m`. */
hlo_status run_compiled(const compiled *c, const hlo_tensor *args, size_t arg_count, memory *m, hlo_tensor **results,
                        size_t *count, hlo_diag *diag);

#endif
