/* tools/support has what the subcommands share: options (command.h), messages (report.h), reading files (files.h,
 * inputs.h) and writing them (output.h). Its centre is the *job*, which is a module on its way from a file to
 * results, with the options that the subcommands share for it.
 *
 * - A function that returns an exit status has already reported its failure, so callers just pass the status up, by
 *   TRY.
 * - Text from the user's files goes through put_text, so it cannot control the terminal.
 * - Every file for the user is written through output.h, which never replaces an input. */
#ifndef HLO_TOOLS_JOB_H
#define HLO_TOOLS_JOB_H

#include "support/feeds.h"
#include "support/files.h"
#include "support/inputs.h"

#define MODULE_HELP                                                                                   \
    "A MODULE is StableHLO text or bytecode, HLO text or an HLO proto, or a serialized JAX export,\n" \
    "recognized by its content; - is standard input. run, bench and check also take a packed image.\n"

/* What reading, preparing and running a module take. */
extern const option module_options[], plan_options[], run_options[];
extern hlo_config limits;

/* Starts zeroed, and ends with job_close. */
typedef struct job {
    source source;
    bool takes_images;    /* reading an image then gives a program, and no module */
    bool is_for_firmware; /* the default target is then a microcontroller */
    hlo_module *module;
    inputs inputs;
    feeds feeds;
    hlo_program *program;
    void *arena;
    hlo_tensor *results;
    size_t result_count;
    uint64_t checks;           /* how many of the module's own have run */
    hlo_step_fn before, after; /* observe a run; their `user` is the job */
    void *observer;
    hlo_trace *trace;
    int (*on_event)(struct job *j, const hlo_event *event);
    int event_status; /* of the last call to that */
    memory memory;
} job;

/* Takes MODULE [INPUT...] as far as job_run: job_load, then job_prepare. */
int job_open(job *j, int count, char **words);

/* Opens the file, and reads the module in it. */
int job_load(job *j, const char *path);
/* Whether --entry was given. */
bool job_has_other_entry(void);
/* Reads the module in j->source. */
int job_read(job *j);
/* Has the module's run traced, as in hlo_trace_new. `on_event` gives an exit status, and may be NULL. */
int job_trace(job *j, bool keeps, int (*on_event)(job *j, const hlo_event *event));
/* Reads the inputs, plans the program, and allocates the arena and the results. */
int job_prepare(job *j, int count, char **words);
/* The parameters of the module or of the image. */
size_t job_parameter_count(const job *j);
hlo_port job_parameter(const job *j, size_t index);
int job_read_inputs(job *j, int count, char **words);
/* What job_plan asks for. */
hlo_prepare_options job_plan_options(const job *j);
/* Plans the program for j->inputs, if any, and does nothing else. */
hlo_status job_plan(job *j, hlo_diag *diag);
/* The arena and the results, for j->program. */
int job_allocate_buffers(job *j);
/* Ctrl-C cancels the run, and then ends the process. */
int job_run(job *j);

/* Frees everything, and passes `status` on. */
int job_close(job *j, int status);

#endif
