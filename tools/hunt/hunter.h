/* tools/hunt has the parts of `hlo reduce` and `hlo fuzz`. The *hunter* is what the two share: a backend, and the
 * options for judging and reducing. A *finding* is a failing module with its inputs, written as the files of a bug
 * report (finding.h). For JAX, one of those is a Python script (jax_script.h).
 *
 * - A finding holds all that it takes to show the failure again.
 * - Its files are written through support/output.h, so they appear together or not at all. */
#ifndef HLO_TOOLS_HUNT_HUNTER_H
#define HLO_TOOLS_HUNT_HUNTER_H

#include <regex.h>

#include "backend/runner.h"

extern const option hunt_options[];

/* Starts zeroed, and must not move once it is open. */
typedef struct {
    runner *runner;
    hlo_backend backend;
    hlo_run_options running;
    hlo_judge_options judging;
    hlo_reduce_options reducing; /* its `user` is the hunter */
    regex_t pattern;
    bool has_pattern;
    phrase check; /* at which a failure must be, unless it is "" */
    void *user;
} hunter;

/* With no `test`, it opens the backend. */
int hunter_open(hunter *h, const char *test, hlo_print_form form);
/* From now on only a failure at this check counts; any does if it is "". See failed_check. */
void keep_to_check(hunter *h, phrase check);
int hunter_close(hunter *h, int status);

#endif
