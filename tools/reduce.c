/* hlo reduce: shrinks a module while a failure stays. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/child.h"
#include "diff/judging.h"
#include "hunt/finding.h"
#include "hunt/hunter.h"
#include "hunt/jax_script.h"
#include "support/job.h"

static const char *output_path, *test;
static bool keeps_parameters, is_quiet;

typedef struct {
    finding files;
    size_t first_ops, ops;
    uint64_t runs;
    double shown_at;
    bool is_saved, cannot_save;
} reduction;

static hlo_status note_progress(void *user, const hlo_progress *progress, hlo_diag *diag)
{
    enum { SECONDS_BETWEEN_LINES = 2 };
    reduction *r = ((hunter *)user)->user;
    size_t ops = hlo_test_case_op_count(progress->best);

    (void)diag;
    if (!is_quiet && !r->is_saved) {
        fprintf(stderr, "%zu op%s, and %s:\n", ops, plural(ops), failure_words(progress->failure));
        put_lines(stderr, "  ", progress->failure->message);
    }
    if (!r->is_saved || ops < r->ops / 2 || seconds_now() > r->shown_at + SECONDS_BETWEEN_LINES) {
        if (!is_quiet && r->is_saved)
            fprintf(stderr, "run %" PRIu64 ": %zu op%s; %s\n", progress->runs, ops, plural(ops), progress->step);
        r->first_ops = r->is_saved ? r->first_ops : ops;
        r->shown_at = seconds_now();
        r->ops = ops;
    }
    r->runs = progress->runs;
    r->cannot_save = progress->has_gained && save_finding(&r->files, progress->best, progress->failure) != EXIT_OK;
    r->is_saved = true;
    return r->cannot_save ? HLO_FAILED : HLO_OK;
}

static int check_usage(void)
{
    struct stat info;

    if (!output_path || !strcmp(output_path, "-") || (stat(output_path, &info) == 0 && !S_ISREG(info.st_mode)))
        return refuse(NULL, "'hlo reduce' needs -o FILE, where it keeps the smallest module so far");
    if (!test == !chosen_backend.name)
        return refuse(NULL, "'hlo reduce' needs either --backend B or --test COMMAND");
    return EXIT_OK;
}

static bool has_extension(const char *path, const char *extension)
{
    return strrchr(path, '.') && !strcmp(strrchr(path, '.'), extension);
}

/* The first of these words tells the language. A proto has none. */
static hlo_print_form form_of(const source *file)
{
    static const char *const words[] = {"HloModule", "ENTRY", "ML\xefR", "func.func", "stablehlo"};
    enum { HLO_WORDS = 2 };

    for (size_t at = 0; at < source_length(file); at++)
        for (size_t w = 0; w < COUNT(words); w++) {
            size_t i = 0;
            while (words[w][i] && source_char(file, at + i) == (unsigned char)words[w][i])
                i++;
            if (!words[w][i])
                return w < HLO_WORDS ? HLO_PRINT_HLO : HLO_PRINT_STABLEHLO;
        }
    return HLO_PRINT_HLO;
}

/* A test or a compiler may need no inputs. Then none are made, however large they would be. */
static int read_inputs_if_any(job *j, int count, char **words, size_t *arg_count)
{
    j->inputs.allows_missing = (test || chosen_backend.compiles_only) && count == 0 && !makes_up_inputs();
    TRY(job_read_inputs(j, count, words));
    *arg_count = j->inputs.count;
    for (size_t i = 0; i < j->inputs.count; i++)
        if (j->inputs.allows_missing && !j->inputs.args[i].data)
            *arg_count = 0;
    return EXIT_OK;
}

/* The first run is of the user's own file, so that a failure which only libhlo's printing causes is not reduced. */
static int try_original(const job *j, hunter *h, size_t arg_count)
{
    hlo_failure failure = {.kind = HLO_NO_FAILURE};
    hlo_diag diag = {0};

    runner_offer_original(h->runner, j);
    for (uint64_t i = 0; i < h->reducing.repeats && failure.kind == HLO_NO_FAILURE; i++) {
        hlo_status status = hlo_try(j->module, j->inputs.args, arg_count, &h->backend, &h->reducing, &failure, &diag);
        if (status != HLO_OK)
            return status == HLO_CANCELLED ? EXIT_REFUSED : worse(report(&j->source, status, &diag), EXIT_REFUSED);
    }
    if (failure.kind == HLO_CRASH)
        keep_to_check(h, failed_check(failure.message));
    if (failure.kind != HLO_NO_FAILURE)
        return EXIT_OK;
    if (failure.code == HLO_PASSED)
        return refuse(
            j->source.name,
            "there is nothing to reduce: %s on this module, or not as --match asks; --repeat N tries more often",
            test ? "the test exits with 0" : "the backend does not fail");
    complain(j->source.name, "inconclusive, so there is nothing to reduce:");
    put_lines(stderr, "  ", failure.message);
    return EXIT_INCONCLUSIVE;
}

static int explain(const job *j, const reduction *r, hlo_status status, const hlo_diag *diag)
{
    if (r->cannot_save)
        return EXIT_REFUSED;
    if (status == HLO_FAILED && !r->is_saved) {
        complain(
            j->source.name,
            "inconclusive: the file fails as it is, but not as libhlo prints it, so no smaller module can be tried. "
            "If the failure comes and goes, use --repeat N; if not, compare the file with what 'hlo print' gives");
        return EXIT_INCONCLUSIVE;
    }
    if (status != HLO_CANCELLED)
        report(&j->source, status, diag);
    if (r->is_saved)
        complain(output_path, "%s; this is the smallest module so far",
                 status == HLO_CANCELLED ? "interrupted" : "stopped");
    return EXIT_REFUSED;
}

static int reduce_job(job *j, hunter *h, int count, char **words)
{
    reduction r = {.files = {output_path, HLO_PRINT_STABLEHLO, test, &h->judging}};
    hlo_test_case *small;
    hlo_failure failure;
    hlo_diag diag = {0};
    size_t arg_count;

    TRY(check_usage());
    TRY(job_load(j, words[0]));
    TRY(read_inputs_if_any(j, count - 1, words + 1, &arg_count));
    if (has_extension(output_path, ".hlo") ||
        (test && !has_extension(output_path, ".mlir") && form_of(&j->source) == HLO_PRINT_HLO))
        r.files.form = HLO_PRINT_HLO;
    TRY(hunter_open(h, test, r.files.form));
    TRY(try_original(j, h, arg_count));
    h->user = &r;
    h->reducing.progress = note_progress;
    /* A test gets no inputs unless it asks, so a module that runs by itself must go on doing so. */
    h->reducing.keeps_parameters = keeps_parameters || (test && j->inputs.count == 0);

    hlo_status status =
        hlo_reduce(j->module, j->inputs.args, arg_count, &h->backend, &h->reducing, &small, &failure, &diag);
    h->user = NULL;
    if (status != HLO_OK)
        return explain(j, &r, status, &diag);

    int outcome = save_jax_script(&r.files, h, small, &failure);
    size_t ops = hlo_test_case_op_count(small);
    hlo_test_case_free(small);
    put_text(stdout, output_path);
    printf(": %zu op%s, from %zu, after %" PRIu64 " run%s; ", ops, plural(ops), r.first_ops, r.runs, plural(r.runs));
    put_text(stdout, sibling_path(output_path, SCRIPT_ENDING).text);
    printf(" shows %s:\n", failure_words(&failure));
    put_lines(stdout, "  ", failure.message);
    return outcome;
}

static int reduce(int count, char **words)
{
    job j = {0};
    hunter h = {0};
    int status = reduce_job(&j, &h, count, words);

    return pass_on_interrupt(job_close(&j, hunter_close(&h, status)));
}

static const option options[] = {
    {"-o, --output", "SMALL", "keep the smallest module so far here; as HLO text if it ends in .hlo",
     .text = &output_path, .is_output = true},
    {"--test", "COMMAND", "in place of a backend: a status other than 0 says that the failure is there", .text = &test,
     .is_input = true},
    {"--keep-parameters", NULL, "leave the parameters as they are, for a test with inputs of its own",
     .flag = &keeps_parameters},
    {"-q, --quiet", NULL, "show no progress", .flag = &is_quiet},
    {0},
};

const command reduce_command = {
    .name = "reduce",
    .operands = "MODULE [INPUT...] (--backend B | --test COMMAND) -o SMALL",
    .summary = "Shrink a module while a failure stays",
    .details =
        "The failure must stay of one kind: wrong results, an exit status, a crash or a hang. Beside SMALL go its\n"
        "inputs and a script that shows the failure. A test gets the candidate's path as its last argument, and\n"
        "finds its inputs in the file $HLO_INPUTS. The exit status is 3 if it cannot be told whether the module "
        "fails.\n" BACKEND_HELP MODULE_HELP INPUT_HELP,
    .options = {options, backend_options, hunt_options, judge_options, input_options, module_options},
    .main = reduce,
};
