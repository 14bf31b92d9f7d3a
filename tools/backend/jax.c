/* The backends `jax` and `xla-gpu`: a server in Python, which stays up between runs. backend.py describes what the two
 * say. For `xla-gpu` the server only compiles, and the reference evaluates what comes of that. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backend/compiled.h"
#include "backend/kinds.h"

/* Importing JAX and waking a device do not count against a run's time limit. */
enum { START_SECONDS = 300 };

/* The command carries the scripts, so that it works wherever it is installed or copied. Their lines end in NULL. */
extern const char *const backend_script[], *const xla_gpu_script[];

static hlo_status write_lines(const char *const *lines, hlo_write_fn write, void *user)
{
    hlo_status status = HLO_OK;

    for (size_t i = 0; lines[i] && status == HLO_OK; i++)
        status = write(user, lines[i], strlen(lines[i]));
    return status;
}

hlo_status write_jax_backend(hlo_write_fn write, void *user)
{
    return write_lines(backend_script, write, user);
}

static bool write_script(const runner *r, const char *name, const char *const *lines, char path[PATH_ROOM])
{
    snprintf(path, PATH_ROOM, "%s/%s", r->folder, name);

    FILE *file = fopen(path, "wb");
    hlo_status status = file ? write_lines(lines, write_to_stream, file) : HLO_FAILED;
    return file && fclose(file) == 0 && status == HLO_OK;
}

static const char *python(void)
{
    const char *from_environment = getenv("HLO_PYTHON");

    if (chosen_backend.python)
        return chosen_backend.python;
    return from_environment && *from_environment ? from_environment : "python3";
}

static bool replied(const runner *r, child_news news, const char *word)
{
    return news.event == CHILD_REPLIED && !strncmp(r->child.reply, word, strlen(word));
}

/* XLA's warnings would bury the line that says why it failed. */
static int execute_quietly(void *argv)
{
    setenv("TF_CPP_MIN_LOG_LEVEL", "2", false);
    return execute(argv);
}

static bool start_server(runner *r)
{
    char script[PATH_ROOM], *description = (char *)(r->variant ? r->variant : "");
    char *argv[] = {(char *)python(),
                    "-B",
                    script,
                    "--serve",
                    r->module,
                    r->inputs,
                    r->outputs,
                    r->only_optimizes ? description : NULL,
                    NULL};

    return write_script(r, "xla_gpu.py", xla_gpu_script, script) &&
           write_script(r, "backend.py", backend_script, script) && child_start(&r->child, execute_quietly, argv, true);
}

hlo_status start_jax(runner *r, hlo_diag *diag)
{
    if (r->child.pid && *r->device)
        return HLO_OK;
    if (!r->child.pid && !start_server(r))
        return unavailable(diag, "cannot start %s: %s", python(), strerror(errno));

    /* A wrapper around Python, or a module that it loads at its start, may print something first. */
    child_news news;
    do
        news = child_wait(&r->child, START_SECONDS);
    while (news.event == CHILD_REPLIED && !replied(r, news, "ready ") && !replied(r, news, "ended "));
    if (news.event == CHILD_INTERRUPTED)
        return conclude(r, &r->child, NULL, news, NULL, diag);
    if (!replied(r, news, "ready ")) {
        child_stop(&r->child);
        return unavailable(diag, "cannot start JAX with %s: %.700s; --python or HLO_PYTHON names a Python that has it",
                           python(), news.event == CHILD_TIMED_OUT ? "no answer" : last_words(&r->child));
    }

    const char *device = r->child.reply + strlen("ready ");
    size_t length = strcspn(device, " ");
    snprintf(r->device, sizeof r->device, "%.*s", (int)length, device);
    snprintf(r->versions, sizeof r->versions, "%.90s", device + length + (device[length] != 0));
    r->served = 0;
    return HLO_OK;
}

phrase grid_words(const hlo_module *module)
{
    hlo_grid grid = hlo_module_grid(module);
    phrase words;

    snprintf(words.text, sizeof words.text, "%" PRId64 " %" PRId64 " %s", grid.replicas, grid.partitions,
             grid.is_partitioned ? "partitioned" : "whole");
    return words;
}

/* Gives what a process of its own would have ended with. */
static child_news ask(runner *r, const trial *t)
{
    static const char *const forms[] = {[FORM_OTHER] = "stablehlo",
                                        [FORM_STABLEHLO] = "stablehlo",
                                        [FORM_BYTECODE] = "bytecode",
                                        [FORM_HLO] = "hlo",
                                        [FORM_PROTO] = "proto"};
    char request[2 * sizeof(phrase)];

    snprintf(request, sizeof request, "%s %s %s\n", chosen_backend.compiles_only ? "compile" : "run", forms[t->form],
             grid_words(t->module).text);
    child_request(&r->child, request);
    r->served++;

    child_news news = child_wait(&r->child, chosen_backend.timeout);
    if (replied(r, news, "done"))
        return (child_news){CHILD_EXITED, 0};
    if (replied(r, news, "refused"))
        return (child_news){CHILD_EXITED, 1};
    if (replied(r, news, "unreadable") || replied(r, news, "not-given"))
        return (child_news){CHILD_EXITED, EXIT_NOT_GIVEN};
    *r->device = 0;
    if (news.event != CHILD_REPLIED)
        return news;

    long status = replied(r, news, "ended ") ? strtol(r->child.reply + strlen("ended "), NULL, 10) : 1;
    return status < 0 ? (child_news){CHILD_KILLED, (int)-status} : (child_news){CHILD_EXITED, (int)status};
}

/* The optimized module of a sharded one starts with a comment for each result, which holds its sharding. */
static const char *const *read_result_shardings(memory *m, const source *file, size_t count)
{
    static const char comment[] = "// ";
    const char **shardings = hold(m, count, sizeof *shardings);

    for (size_t i = 0, at = 0; shardings && i < count; i++) {
        size_t end = source_next_line(file, at);
        char *line = hold(m, end - at + 1, 1);
        if (!line)
            return NULL;
        snprintf(line, end - at + 1, "%.*s", (int)(end - at), file->bytes + at);
        if (strncmp(line, comment, strlen(comment)) != 0)
            return NULL;
        shardings[i] = line + strlen(comment);
        at = end;
    }
    return shardings;
}

/* In a child, so that an endless loop counts as a hang. The optimized module lies where the results are to go. What
 * libhlo cannot evaluate says nothing about XLA. */
static int run_optimized(void *user)
{
    const trial *t = user;
    hlo_module *module;
    hlo_tensor *results;
    hlo_diag diag = {0};
    memory m = {0};
    source file;
    size_t count;

    if (source_open_temporary(&file, t->outputs, limits.max_file_bytes) != EXIT_OK)
        return EXIT_NOT_GIVEN;

    const char *const *shardings = read_result_shardings(&m, &file, hlo_module_result_count(t->module));
    if (hlo_module_read(&limits, file.bytes, file.size, NULL, &module, &diag) != HLO_OK ||
        run_compiled(&(compiled){module, t->module, NULL, shardings}, t->args, t->arg_count, &m, &results, &count,
                     &diag) != HLO_OK) {
        fprintf(stderr, "libhlo cannot evaluate XLA's optimized module: %s\n", diag.message);
        return EXIT_NOT_GIVEN;
    }
    return write_trial_results(t, results, count);
}

static hlo_status finish(runner *r, trial *t, child_news news, hlo_reply *reply, hlo_diag *diag)
{
    bool is_done = news.event == CHILD_EXITED && news.number == 0;

    if (is_done && r->only_optimizes && !chosen_backend.compiles_only)
        return run_child(r, &r->evaluator, run_optimized, t, t, reply, diag);
    return conclude(r, &r->child, t, news, reply, diag);
}

hlo_status run_on_jax(runner *r, trial *t, hlo_reply *reply, hlo_diag *diag)
{
    hlo_status status = write_trial(r, t, reply, diag);

    while (status == HLO_OK && !reply->message && (status = start_jax(r, diag)) == HLO_OK) {
        child_news news = ask(r, t);
        if (t->form != FORM_OTHER && news.event == CHILD_EXITED && !strcmp(r->child.reply, "unreadable")) {
            complain(t->original->name, "JAX does not take this file, so it gets the module as libhlo prints it: %.*s",
                     (int)strcspn(r->child.output, "\n"), r->child.output);
            t->form = r->form_of_job = FORM_OTHER;
            status = write_trial(r, t, reply, diag);
            continue;
        }
        /* An earlier module may have corrupted the heap, so only a new worker's crash is this module's, or one at a
         * check of XLA's own. */
        if (news.event != CHILD_KILLED || r->served == 1 || *failed_check(r->child.output).text)
            return finish(r, t, news, reply, diag);
    }
    return status;
}
