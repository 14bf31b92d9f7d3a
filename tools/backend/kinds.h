/* What the kinds of backend share. They exchange modules and arrays through files in a private folder. */
#ifndef HLO_TOOLS_BACKEND_KINDS_H
#define HLO_TOOLS_BACKEND_KINDS_H

#include "backend/child.h"
#include "backend/original.h"
#include "backend/runner.h"
#include "support/memory.h"

/* One run. */
typedef struct {
    const hlo_module *module;
    const hlo_tensor *args;
    size_t arg_count;
    const char *variant;    /* what follows the colon in the backend's name, or NULL */
    const char *outputs;    /* the .npz file to write, unless chosen_backend.compiles_only is set */
    const source *original; /* the user's file, if this is its module */
    module_form form;       /* of that; FORM_OTHER if the module must be printed */
} trial;

/* A backend that is linked into the command is a child_main that takes a trial, and a row in runner.c. It runs in a
 * forked child, and refuses a module by printing why and giving a status other than 0. EXIT_UNAVAILABLE, as from a
 * shell, says that it cannot run any, and EXIT_NOT_GIVEN, as from a skipped test, that this one could not be handed to
 * it. */
enum { EXIT_NOT_GIVEN = 77, EXIT_UNAVAILABLE = 127 };
int run_on_tile(void *user);
int run_on_pjrt(void *user);

/* For such a backend. */
int write_trial_results(const trial *t, const hlo_tensor *results, size_t count);

enum { PATH_ROOM = 4096 };

struct runner {
    hlo_status (*run)(runner *r, trial *t, hlo_reply *reply, hlo_diag *diag);
    const char *name, *variant;
    child_main *linked;
    bool is_test, only_optimizes; /* the second for xla-gpu */
    hlo_print_form form;
    char folder[PATH_ROOM - 32], module[PATH_ROOM], inputs[PATH_ROOM], outputs[PATH_ROOM];
    const job *job; /* or NULL */
    module_form form_of_job;
    child child, evaluator; /* the second runs beside the server of xla-gpu */
    uint64_t served;        /* by the JAX worker that is up */
    char device[32], versions[96];
    char message[CHILD_OUTPUT_ROOM + 256];
    hlo_arrays *arrays;
    memory results;
};

hlo_status run_on_jax(runner *r, trial *t, hlo_reply *reply, hlo_diag *diag);
hlo_status start_jax(runner *r, hlo_diag *diag);

/* Writes the inputs, and the trial's original or else its module. If the language cannot say that, `reply` says so. */
hlo_status write_trial(runner *r, const trial *t, hlo_reply *reply, hlo_diag *diag);

/* Turns the way that a run ended into its reply, with the results if it went well. */
hlo_status conclude(runner *r, child *c, const trial *t, child_news news, hlo_reply *reply, hlo_diag *diag);

/* Runs main(user) in a child of its own, and concludes. */
hlo_status run_child(runner *r, child *c, child_main *main, void *user, const trial *t, hlo_reply *reply,
                     hlo_diag *diag);

/* An hlo_write_fn for a FILE. */
hlo_status write_to_stream(void *stream, const void *bytes, size_t size);

/* Says why the backend cannot be tried, and gives HLO_UNSUPPORTED. */
hlo_status unavailable(hlo_diag *diag, const char *format, ...) PRINTF_LIKE(2);

/* The last line that the child printed, which is where most programs say what went wrong. */
const char *last_words(child *c);

#endif
