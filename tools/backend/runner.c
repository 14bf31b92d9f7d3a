#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/kinds.h"
#include "support/job.h"

backend_choice chosen_backend = {.timeout = 60};

const option backend_options[] = {
    {"--backend", "B", "the backend to test", .text = &chosen_backend.name, .is_input = true},
    {"--timeout", "SECONDS", "count a longer run as a hang (default: 60)", .real = &chosen_backend.timeout},
    {"--compile-only", NULL, "stop the backend after compiling; a command gets HLO_COMPILE_ONLY=1",
     .flag = &chosen_backend.compiles_only},
    {"--python", "PATH", "the Python that has JAX (default: $HLO_PYTHON, or python3)", .text = &chosen_backend.python,
     .is_input = true},
    {0},
};

static const struct {
    const char *name;
    child_main *main;
} linked_backends[] = {
    {"tile", run_on_tile},
    {"pjrt", run_on_pjrt},
};

hlo_status unavailable(hlo_diag *diag, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (diag) {
        diag->line = diag->column = 0;
        vsnprintf(diag->message, sizeof diag->message, format, args);
    }
    va_end(args);
    return HLO_UNSUPPORTED;
}

hlo_status write_to_stream(void *stream, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stream) == size ? HLO_OK : HLO_FAILED;
}

const char *last_words(child *c)
{
    while (c->output_size && strchr("\r\n", c->output[c->output_size - 1]))
        c->output[--c->output_size] = 0;

    const char *newline = strrchr(c->output, '\n');
    return newline ? newline + 1 : c->output;
}

/* The line is like: F0131 10:39:44.518835 7064 spmd_partitioner.cc:1115] Check failed */
phrase failed_check(const char *printed)
{
    phrase place = {""};
    char end = 0;

    for (const char *line = printed; line && *line && end != ']'; line = strchr(line + 1, '\n'))
        if (sscanf(line, " F%*[0-9] %*[0-9:.] %*[0-9] %99[A-Za-z0-9_.:]%c", place.text, &end) != 2)
            end = 0;
    return end == ']' ? place : (phrase){""};
}

/* Why a run has no results: a line of ours, and then what the child printed, unless that is NULL. */
typedef struct {
    runner *r;
    child *c;
    hlo_reply *reply;
} ending;

static hlo_status fail(ending e, hlo_outcome outcome, int code, const char *format, ...) PRINTF_LIKE(4);

static hlo_status fail(ending e, hlo_outcome outcome, int code, const char *format, ...)
{
    char how[250];
    va_list args;

    va_start(args, format);
    vsnprintf(how, sizeof how, format, args);
    va_end(args);
    if (e.c)
        (void)last_words(e.c);

    const char *printed = e.c ? e.c->output : "";
    snprintf(e.r->message, sizeof e.r->message, "%s%s%s", how, *printed ? "\n" : "", printed);
    *e.reply = (hlo_reply){.outcome = outcome, .message = e.r->message, .code = code};
    return HLO_OK;
}

/* Gives HLO_FAILED, with errno set, if the file is at fault. */
static hlo_status close_written(FILE *file, hlo_status status)
{
    return !file || fclose(file) != 0 ? HLO_FAILED : status;
}

static hlo_status write_arrays(const char *path, const hlo_tensor *tensors, size_t count)
{
    FILE *file = fopen(path, "wb");

    return close_written(file, file ? hlo_write_npz(&limits, tensors, NULL, count, 0, write_to_stream, file, NULL) : 0);
}

int write_trial_results(const trial *t, const hlo_tensor *results, size_t count)
{
    if (write_arrays(t->outputs, results, count) == HLO_OK)
        return EXIT_OK;
    complain(t->outputs, "cannot write the file: %s", strerror(errno));
    return EXIT_UNAVAILABLE;
}

static hlo_status write_module(const runner *r, const trial *t, FILE *file, hlo_diag *diag)
{
    if (t->form != FORM_OTHER)
        return write_to_stream(file, t->original->bytes, t->original->size);
    return hlo_module_print(t->module, r->form, write_to_stream, file, diag);
}

hlo_status write_trial(runner *r, const trial *t, hlo_reply *reply, hlo_diag *diag)
{
    hlo_diag why = {0};
    FILE *file = fopen(r->module, "wb");
    hlo_status status = close_written(file, file ? write_module(r, t, file, &why) : HLO_OK);

    if (status == HLO_UNSUPPORTED)
        return fail((ending){r, NULL, reply}, HLO_BACKEND_NOT_GIVEN, 0, "the module cannot be handed over: %.200s",
                    why.message);
    if (status == HLO_OK)
        status = write_arrays(r->inputs, t->args, t->arg_count);
    return status == HLO_OK ? HLO_OK : unavailable(diag, "cannot write to %s: %s", r->folder, strerror(errno));
}

/* The arrays go by their names where those are arr_0, arr_1, ..., and else by their order in the file. */
static size_t find_result(const hlo_arrays *arrays, size_t index)
{
    char name[32];

    snprintf(name, sizeof name, "arr_%zu", index);
    for (size_t i = 0, count = hlo_arrays_count(arrays); i < count; i++)
        if (!strcmp(hlo_arrays_get(arrays, (index + i) % count, HLO_NO_DTYPE).name, name))
            return (index + i) % count;
    return index;
}

static hlo_status read_results(ending e, const trial *t, hlo_diag *diag)
{
    runner *r = e.r;
    source file;
    hlo_diag why = {0};

    if (access(r->outputs, R_OK) != 0)
        return fail(e, HLO_BACKEND_REFUSED, 0, "it ended without writing results");
    if (source_open_temporary(&file, r->outputs, limits.max_file_bytes) != EXIT_OK)
        return unavailable(diag, "cannot read the backend's results");
    hlo_status status = hlo_arrays_read(&limits, file.bytes, file.size, &r->arrays, &why);
    source_close(&file);
    if (status != HLO_OK)
        return fail(e, HLO_BACKEND_REFUSED, 0, "its results cannot be read: %.200s", why.message);

    size_t count = hlo_arrays_count(r->arrays);
    hlo_tensor *results = hold(&r->results, count, sizeof *results);
    if (!results)
        return unavailable(diag, "cannot hold the backend's results");
    for (size_t i = 0; i < count; i++)
        results[i] =
            hlo_arrays_get(r->arrays, find_result(r->arrays, i), hlo_module_result(t->module, i).tensor.dtype).tensor;
    *e.reply = (hlo_reply){.outcome = HLO_BACKEND_RAN, .results = results, .result_count = count};
    return HLO_OK;
}

hlo_status conclude(runner *r, child *c, const trial *t, child_news news, hlo_reply *reply, hlo_diag *diag)
{
    /* A shell reports its child's death by a signal as this much more than the signal's number. */
    enum { SHELL_SIGNALS = 128, MAX_SIGNAL = 64, EXIT_NOT_EXECUTABLE = 126 };
    ending e = {r, c, reply};

    if (news.event == CHILD_INTERRUPTED) {
        unavailable(diag, "interrupted");
        return HLO_CANCELLED;
    }
    if (news.event == CHILD_TIMED_OUT)
        return fail(e, HLO_BACKEND_HUNG, 0, "no answer in %g seconds", chosen_backend.timeout);
    if (news.event == CHILD_KILLED || (news.number > SHELL_SIGNALS && news.number <= SHELL_SIGNALS + MAX_SIGNAL))
        return fail(e, HLO_BACKEND_CRASHED, 0, "killed by %s", signal_name(news.number % SHELL_SIGNALS));
    if (news.number == EXIT_UNAVAILABLE || news.number == EXIT_NOT_EXECUTABLE)
        return unavailable(diag, "cannot run '%s': %s", r->name, last_words(c));
    if (news.number == EXIT_NOT_GIVEN && !r->is_test)
        return fail(e, HLO_BACKEND_NOT_GIVEN, 0, "the backend cannot be given the module");
    if (news.number)
        return fail(e, HLO_BACKEND_REFUSED, news.number, "exit status %d", news.number);
    if (!chosen_backend.compiles_only && !r->is_test)
        return read_results(e, t, diag);
    reply->outcome = HLO_BACKEND_COMPILED;
    return HLO_OK;
}

hlo_status run_child(runner *r, child *c, child_main *main, void *user, const trial *t, hlo_reply *reply,
                     hlo_diag *diag)
{
    if (!child_start(c, main, user, false))
        return unavailable(diag, "cannot start a process: %s", strerror(errno));
    return conclude(r, c, t, child_wait(c, chosen_backend.timeout), reply, diag);
}

static hlo_status run_linked(runner *r, trial *t, hlo_reply *reply, hlo_diag *diag)
{
    return run_child(r, &r->child, r->linked, t, t, reply, diag);
}

/* The paths reach the shell as its arguments, so they are never parsed. */
static int start_shell(void *user)
{
    runner *r = user;
    size_t size = strlen(r->name) + sizeof " \"$@\"";
    char *line = malloc(size);

    if (!line || setenv("HLO_INPUTS", r->inputs, 1) != 0 ||
        (chosen_backend.compiles_only && setenv("HLO_COMPILE_ONLY", "1", 1) != 0)) {
        free(line);
        return EXIT_UNAVAILABLE;
    }
    snprintf(line, size, "%s \"$@\"", r->name);
    int status =
        execute((char *[]){"/bin/sh", "-c", line, "sh", r->module, r->is_test ? NULL : r->inputs, r->outputs, NULL});
    free(line);
    return status;
}

static hlo_status run_command(runner *r, trial *t, hlo_reply *reply, hlo_diag *diag)
{
    if (t->form != (r->form == HLO_PRINT_HLO ? FORM_HLO : FORM_STABLEHLO))
        t->form = FORM_OTHER;

    hlo_status status = write_trial(r, t, reply, diag);
    return status != HLO_OK || reply->message ? status : run_child(r, &r->child, start_shell, r, t, reply, diag);
}

static void forget_results(runner *r)
{
    hlo_arrays_free(r->arrays);
    r->arrays = NULL;
    release_all(&r->results);
    unlink(r->outputs);
}

static hlo_status run(void *user, const hlo_module *module, const hlo_tensor *args, size_t arg_count, hlo_reply *reply,
                      hlo_diag *diag)
{
    runner *r = user;
    trial t = {module, args, arg_count, r->variant, r->outputs, NULL, FORM_OTHER};

    if (r->job && module == r->job->module) {
        t.original = &r->job->source;
        t.form = r->form_of_job;
    }
    forget_results(r);
    *reply = (hlo_reply){0};
    if (interrupted)
        return conclude(r, &r->child, &t, (child_news){CHILD_INTERRUPTED, interrupted}, reply, diag);
    return r->run(r, &t, reply, diag);
}

void runner_offer_original(runner *r, const job *j)
{
    r->job = j;
    r->form_of_job = job_has_other_entry() ? FORM_OTHER : form_of_original(&j->source);
}

const char *runner_versions(const runner *r)
{
    return r->versions;
}

hlo_backend runner_backend(runner *r)
{
    return (hlo_backend){run, r};
}

static int open_for_command(runner **opened, const char *name, hlo_print_form form)
{
    const char *temporaries = getenv("TMPDIR") && *getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";

    *opened = NULL;
    if (!name || !name[strspn(name, " \t")])
        return refuse(NULL, "say what to test: --backend jax, --backend tile, or --backend COMMAND");
    if (chosen_backend.timeout <= 0)
        return refuse(NULL, "--timeout takes a number of seconds above 0");

    runner *r = calloc(1, sizeof *r);
    if (!r)
        return refuse(NULL, "out of memory");
    catch_interrupts();
    snprintf(r->folder, sizeof r->folder, "%s/hlo-XXXXXX", temporaries);
    if (!make_private_folder(r->folder)) {
        complain(temporaries, "cannot make a folder for the backend's process: %s", strerror(errno));
        free(r);
        return EXIT_REFUSED;
    }
    snprintf(r->module, sizeof r->module, "%s/module.%s", r->folder, form == HLO_PRINT_HLO ? "hlo" : "mlir");
    snprintf(r->inputs, sizeof r->inputs, "%s/inputs.npz", r->folder);
    snprintf(r->outputs, sizeof r->outputs, "%s/outputs.npz", r->folder);
    r->run = run_command;
    r->name = name;
    r->form = form;
    *opened = r;
    return EXIT_OK;
}

int runner_open_test(runner **r, const char *test, hlo_print_form form)
{
    TRY(open_for_command(r, test, form));
    (*r)->is_test = true;
    return EXIT_OK;
}

int runner_open(runner **opened)
{
    const char *name = chosen_backend.name;

    TRY(open_for_command(opened, name, HLO_PRINT_STABLEHLO));

    runner *r = *opened;
    size_t length = strcspn(name, ":");
    r->variant = name[length] ? name + length + 1 : NULL;
    r->only_optimizes = length == strlen("xla-gpu") && !strncmp(name, "xla-gpu", length);
    if (!strcmp(name, "jax") || r->only_optimizes)
        r->run = run_on_jax;
    for (size_t i = 0; i < COUNT(linked_backends); i++)
        if (length == strlen(linked_backends[i].name) && !strncmp(name, linked_backends[i].name, length)) {
            r->run = run_linked;
            r->linked = linked_backends[i].main;
        }
    return EXIT_OK;
}

int runner_device(runner *r, const char **device)
{
    hlo_diag diag = {0};

    *device = r->device;
    if (r->run == run_on_jax && start_jax(r, &diag) != HLO_OK)
        return refuse(NULL, "%s", diag.message);
    return EXIT_OK;
}

/* With whatever files a backend has left beside ours. */
static void remove_folder(const char *path)
{
    DIR *folder = opendir(path);

    for (struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(path);
}

int runner_close(runner *r, int status)
{
    if (r) {
        child_stop(&r->child);
        forget_results(r);
        remove_folder(r->folder);
        free(r);
    }
    return status;
}
