/* tools/backend runs the *backend* that --backend names: the compiler under test. To the library a backend is one
 * callback (<hlo/backend.h>), and the *runner* here is what stands behind it. Its *kinds* are a command, JAX, a PJRT
 * plugin and our own tile path (kinds.h).
 *
 * - A backend runs in a child process with a time limit, so its crash or its hang is a finding, and does not end the
 *   command.
 * - No child outlives the command (child.h).
 * - Modules and arrays go to and fro as files in a private folder, which is removed at the end. */
#ifndef HLO_TOOLS_BACKEND_RUNNER_H
#define HLO_TOOLS_BACKEND_RUNNER_H

#include "support/command.h"
#include "support/elements.h"
#include "support/job.h"

#define BACKEND_HELP                                                                                           \
    "A backend B is jax (on its default devices, which JAX_PLATFORMS chooses), tile, tile:INSTRUCTION-SET,\n"  \
    "pjrt:PLUGIN.so, xla-gpu[:DESCRIPTION] (XLA's GPU passes, without a GPU), or a shell command. A command\n" \
    "gets three more arguments: a StableHLO text file, a .npz file of inputs, and the .npz file to write.\n"   \
    "It exits with 77 to say that it cannot be given the module.\n"

extern const option backend_options[];

/* What those options set. */
typedef struct {
    const char *name; /* NULL without --backend */
    const char *python;
    double timeout;
    bool compiles_only;
} backend_choice;

extern backend_choice chosen_backend;

typedef struct runner runner;

/* Starts nothing yet. Until runner_close, Ctrl-C makes runs give HLO_CANCELLED; see backend/child.h. */
int runner_open(runner **opened);

/* From now on, a run of the job's own module gives the backend the job's file, if it takes that form. Borrows the job.
 */
void runner_offer_original(runner *r, const job *j);

/* Lasts as long as the runner. */
hlo_backend runner_backend(runner *r);

/* As runner_open, for `hlo reduce --test`. The shell command gets a file with the module in `form`, and finds the
 * inputs in the file $HLO_INPUTS. If it exits with 0, the outcome is HLO_BACKEND_COMPILED. */
int runner_open_test(runner **r, const char *test, hlo_print_form form);

/* The kind of device that the backend says it runs on, such as "cpu", "gpu" or "tpu"; "" if it does not say.
 * Starts the backend if need be. */
int runner_device(runner *r, const char **device);

/* Of the backend, such as "jax 0.10.2, jaxlib 0.10.2"; "" if it has not said. */
const char *runner_versions(const runner *r);

/* The words that tell backend.py of the module's devices, such as "1 4 whole". */
phrase grid_words(const hlo_module *module);

/* Where a program that logs as XLA does has stopped at a check of its own, such as "spmd_partitioner.cc:1115"; "" if
 * what it printed does not say. */
phrase failed_check(const char *printed);

/* Ends what it started and removes its files. Accepts NULL. Passes `status` on; end with pass_on_interrupt. */
int runner_close(runner *r, int status);

/* Writes the text of tools/python/libhlo/backend.py, which needs nothing but JAX. */
hlo_status write_jax_backend(hlo_write_fn write, void *user);

#endif
