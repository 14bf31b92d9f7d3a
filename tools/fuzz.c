/* hlo fuzz: generates modules, judges a backend on them, and reduces one finding of each cause.
 *
 * DIR/CAUSE/seed-N.txt records each finding, and the first of a cause gets a bug report's files beside that. Every name
 * holds its seed or its range of seeds, so the folders of different ranges merge by copying. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/child.h"
#include "diff/judging.h"
#include "hunt/finding.h"
#include "hunt/hunter.h"
#include "hunt/jax_script.h"
#include "support/job.h"

static const char *folder, *seeds_text;
static uint64_t first_seed, last_seed, jobs = 1, most_devices = 1;
static bool counts_refusals, only_generates, has_layouts;
static hlo_generate_options generating = {.size = sizeof generating};

/* Seeds that had one outcome, and the first of them. */
typedef struct {
    uint64_t count, first_seed;
    hlo_failure first;
} sample;

/* What one job has seen. */
typedef struct {
    uint64_t right, failed;
    sample refused, inconclusive;
} tally;

static void add_sample(sample *to, const sample *more)
{
    uint64_t count = to->count + more->count;

    if (more->count > 0 && (to->count == 0 || more->first_seed < to->first_seed))
        *to = *more;
    to->count = count;
}

/* With no `ending`, the path of the cause's folder. */
static path_text path_in_folder(const char *cause, const char *ending, uint64_t seed)
{
    char name[64] = "";
    path_text path;

    if (*ending)
        snprintf(name, sizeof name, "/seed-%" PRIu64 "%s", seed, ending);
    snprintf(path.text, sizeof path.text, "%.3800s%s%.200s%s", folder, *cause ? "/" : "", cause, name);
    return path;
}

static int give_up(uint64_t seed, hlo_status status, const hlo_diag *diag)
{
    return status == HLO_CANCELLED ? EXIT_REFUSED : refuse(NULL, "seed %" PRIu64 ": %s", seed, diag->message);
}

static hlo_status reduce_case(const hunter *h, bool keeps_shapes, hlo_test_case **c, hlo_failure *failure,
                              hlo_diag *diag)
{
    hlo_reduce_options options = h->reducing;
    hlo_test_case *reduced;
    size_t count;
    const hlo_tensor *args = hlo_test_case_args(*c, &count);

    options.keeps_shapes = keeps_shapes;
    hlo_status status =
        hlo_reduce(hlo_test_case_module(*c), args, count, &h->backend, &options, &reduced, failure, diag);
    if (status == HLO_OK) {
        hlo_test_case_free(*c);
        *c = reduced;
    }
    return status;
}

static int write_note(const char *cause, uint64_t seed, const hlo_failure *failure)
{
    path_text path = path_in_folder(cause, ".txt", seed);
    output out;

    TRY(output_open(&out, path.text));
    put_lines(out.stream, "", failure->message);
    return publish_outputs(output_close(&out, HLO_OK, NULL));
}

/* The case is saved before it is reduced further, so that an interrupt loses nothing. */
static int save_example(const hunter *h, const char *cause, uint64_t seed, hlo_test_case **c, hlo_failure *failure)
{
    path_text path = path_in_folder(cause, ".mlir", seed);
    finding files = {path.text, HLO_PRINT_STABLEHLO, NULL, &h->judging};
    hlo_diag diag = {0};

    TRY(save_finding(&files, *c, failure));
    hlo_status status = reduce_case(h, false, c, failure, &diag);
    if (status != HLO_OK && status != HLO_FAILED)
        return give_up(seed, status, &diag);
    TRY(save_finding(&files, *c, failure));
    return save_jax_script(&files, h, *c, failure);
}

/* A crash at one of the compiler's own checks is named after that. Otherwise cutting ops is quick, and what is left
 * names the cause. Gives HLO_FAILED if the failure does not come again. */
static hlo_status name_cause(hunter *h, hlo_test_case **c, hlo_failure *failure, char *cause, size_t size,
                             hlo_diag *diag)
{
    phrase check = failure->kind == HLO_CRASH ? failed_check(failure->message) : (phrase){""};

    keep_to_check(h, check);
    if (*check.text) {
        snprintf(cause, size, "crash-%.100s", check.text);
        for (char *colon; (colon = strchr(cause, ':'));)
            *colon = '-';
        return HLO_OK;
    }

    hlo_status status = reduce_case(h, true, c, failure, diag);
    if (status == HLO_OK)
        hlo_name_cause(*c, failure, cause, size);
    return status;
}

/* Whichever job makes the cause's folder reduces the case in full. */
static int record_finding(hunter *h, uint64_t seed, hlo_test_case **c, hlo_failure *failure)
{
    char cause[120] = "flaky";
    hlo_diag diag = {0};
    hlo_status status = name_cause(h, c, failure, cause, sizeof cause, &diag);

    if (status != HLO_OK && status != HLO_FAILED)
        return give_up(seed, status, &diag);

    path_text path = path_in_folder(cause, "", 0);
    bool is_new = mkdir(path.text, 0777) == 0;
    if (!is_new && errno != EEXIST)
        return refuse(path.text, "cannot make the folder: %s", strerror(errno));
    printf("seed %" PRIu64 ": %s%s\n", seed, cause, is_new ? " (new)" : "");
    fflush(stdout);
    TRY(write_note(cause, seed, failure));
    return is_new || status == HLO_FAILED ? save_example(h, cause, seed, c, failure) : EXIT_OK;
}

static hlo_status try_case(const hunter *h, const hlo_test_case *c, hlo_failure *failure, hlo_diag *diag)
{
    size_t count;
    const hlo_tensor *args = hlo_test_case_args(c, &count);

    return hlo_try(hlo_test_case_module(c), args, count, &h->backend, &h->reducing, failure, diag);
}

/* Results that are inconclusive as a whole are settled by judging each instruction. If one is wrong, and wrong by
 * itself too, it takes the place of the case. */
static hlo_status settle(const hunter *h, hlo_test_case **c, hlo_failure *failure, hlo_diag *diag)
{
    hlo_diff_options options = {.size = sizeof options, .judge = &h->judging};
    hlo_reduce_options copying = h->reducing;
    hlo_test_case *cut = NULL;
    hlo_finding *found;
    size_t count;
    const hlo_tensor *args = hlo_test_case_args(*c, &count);
    hlo_status status = hlo_diff(hlo_test_case_module(*c), args, count, &h->backend, &options, &found, diag);

    if (status != HLO_OK)
        return status;
    if (found->ruling == HLO_RIGHT)
        failure->code = HLO_PASSED;
    if (found->ruling == HLO_INCONCLUSIVE)
        snprintf(failure->message, sizeof failure->message, "%s", found->reason);
    if (found->is_fault && found->cut) {
        copying.max_runs = 1;
        args = hlo_test_case_args(found->cut, &count);
        status = hlo_reduce(hlo_test_case_module(found->cut), args, count, &h->backend, &copying, &cut, failure, diag);
    }
    hlo_finding_free(found);
    if (cut) {
        hlo_test_case_free(*c);
        *c = cut;
    }
    return status == HLO_FAILED ? HLO_OK : status;
}

static int test_case(hunter *h, uint64_t seed, hlo_test_case **c, tally *seen)
{
    sample one = {.count = 1, .first_seed = seed};
    hlo_failure *failure = &one.first;
    hlo_diag diag = {0};
    hlo_status status = try_case(h, *c, failure, &diag);

    if (status == HLO_OK && failure->kind == HLO_NO_FAILURE && failure->code == HLO_NOT_DECIDED)
        status = settle(h, c, failure, &diag);
    if (status != HLO_OK)
        return give_up(seed, status, &diag);
    if (failure->kind == HLO_NO_FAILURE && failure->code == HLO_PASSED) {
        seen->right++;
    } else if (failure->kind == HLO_NO_FAILURE) {
        printf("seed %" PRIu64 ": inconclusive\n", seed);
        fflush(stdout);
        add_sample(&seen->inconclusive, &one);
    } else if (failure->kind == HLO_REFUSAL && !counts_refusals) {
        add_sample(&seen->refused, &one);
    } else {
        seen->failed++;
        int outcome = record_finding(h, seed, c, failure);
        keep_to_check(h, (phrase){""});
        return outcome;
    }
    return EXIT_OK;
}

static int try_seed(hunter *h, uint64_t seed, tally *seen)
{
    path_text path = path_in_folder("", ".mlir", seed);
    hlo_test_case *c;
    hlo_diag diag = {0};
    hlo_status status = hlo_generate(&limits, seed, &generating, &c, &diag);

    if (status != HLO_OK)
        return give_up(seed, status, &diag);

    int outcome = only_generates ? save_finding(&(finding){.path = path.text}, c, NULL) : test_case(h, seed, &c, seen);
    hlo_test_case_free(c);
    return outcome;
}

/* Takes every `jobs`th seed. */
static int work(void *tallies, uint64_t index)
{
    enum { SECONDS_BETWEEN_LINES = 30 };
    hunter h = {0};
    int status = only_generates ? EXIT_OK : hunter_open(&h, NULL, HLO_PRINT_STABLEHLO);
    double shown_at = seconds_now();

    for (uint64_t seed = first_seed + index; status == EXIT_OK && !interrupted; seed += jobs) {
        status = try_seed(&h, seed, (tally *)tallies + index);
        if (last_seed - seed < jobs)
            break;
        if (index == 0 && seconds_now() > shown_at + SECONDS_BETWEEN_LINES) {
            fprintf(stderr, "at seed %" PRIu64 " of %s\n", seed, seeds_text);
            shown_at = seconds_now();
        }
    }
    return hunter_close(&h, status);
}

static void put_summary(FILE *out, const tally *total)
{
    fprintf(out, "seeds %s%s: %" PRIu64 " right, %" PRIu64 " refused, %" PRIu64 " failed", seeds_text,
            interrupted ? ", interrupted" : "", total->right, total->refused.count, total->failed);
    if (total->inconclusive.count) {
        fprintf(out, ", %" PRIu64 " inconclusive\nSeed %" PRIu64 " is inconclusive:\n", total->inconclusive.count,
                total->inconclusive.first_seed);
        put_lines(out, "  ", total->inconclusive.first.message);
    } else {
        fputc('\n', out);
    }
    if (total->refused.count) {
        fprintf(out,
                "--refusals sorts out what the backend refused, and --without avoids it. For seed %" PRIu64
                " it said:\n",
                total->refused.first_seed);
        put_lines(out, "  ", total->refused.first.message);
    }
}

static int summarize(const tally *tallies)
{
    tally total = {0};
    path_text path;
    output out;

    for (const tally *t = tallies; t < tallies + jobs; t++) {
        total.right += t->right;
        total.failed += t->failed;
        add_sample(&total.refused, &t->refused);
        add_sample(&total.inconclusive, &t->inconclusive);
    }
    put_summary(stdout, &total);
    snprintf(path.text, sizeof path.text, "%.3800s/seeds-%" PRIu64 "..%" PRIu64 ".txt", folder, first_seed, last_seed);
    TRY(output_open(&out, path.text));
    put_summary(out.stream, &total);
    TRY(publish_outputs(output_close(&out, HLO_OK, NULL)));
    if (total.failed)
        return EXIT_CHECK_FAILED;
    if (total.inconclusive.count)
        return EXIT_INCONCLUSIVE;
    if (total.refused.count && !total.right)
        return refuse(NULL, "the backend refused every module, so nothing was tested");
    return EXIT_OK;
}

static bool read_seed(const char **text, uint64_t *seed)
{
    char *end;

    errno = 0;
    if (!isdigit((unsigned char)**text))
        return false;
    *seed = strtoull(*text, &end, 10);
    *text = end;
    return errno == 0;
}

static int read_seeds(void)
{
    const char *text = seeds_text ? seeds_text : "";
    bool is_valid = read_seed(&text, &first_seed);

    last_seed = first_seed;
    if (is_valid && !strncmp(text, "..", 2)) {
        text += 2;
        is_valid = read_seed(&text, &last_seed);
    }
    if (!is_valid || *text || last_seed < first_seed)
        return refuse(NULL, "'hlo fuzz' needs --seeds with one seed, or with a range such as 0..999");
    if (jobs - 1 > last_seed - first_seed)
        jobs = last_seed - first_seed + 1;
    return EXIT_OK;
}

/* It leaves room in a path for a finding's folder and files. */
enum { LONGEST_FOLDER = 3800 };

static int check_usage(void)
{
    hlo_test_case *c = NULL;
    hlo_diag diag = {0};
    struct stat info;

    TRY(read_seeds());
    if (!folder || strlen(folder) > LONGEST_FOLDER)
        return refuse(NULL, "'hlo fuzz' needs -o DIR, a folder for what it finds");
    if (only_generates == (chosen_backend.name != NULL))
        return refuse(NULL, "'hlo fuzz' needs either --backend B or --generate");
    generating.most_devices = (int)most_devices;
    generating.has_layouts = has_layouts;
    if (hlo_generate(&limits, first_seed, &generating, &c, &diag) != HLO_OK)
        return refuse(NULL, "%s", diag.message);
    hlo_test_case_free(c);
    if (mkdir(folder, 0777) != 0 && !(errno == EEXIST && stat(folder, &info) == 0 && S_ISDIR(info.st_mode)))
        return refuse(folder, "cannot make the folder: %s", strerror(errno));
    return EXIT_OK;
}

static int fuzz(int count, char **words)
{
    static tally only;

    (void)count;
    (void)words;
    TRY(check_usage());

    tally *tallies = jobs > 1 ? share_memory((size_t)jobs * sizeof *tallies) : &only;
    if (!tallies)
        return refuse(NULL, "cannot run %" PRIu64 " jobs on this system", jobs);
    catch_interrupts();

    int status = jobs > 1 ? run_workers(work, tallies, jobs) : work(tallies, 0);
    if (!only_generates && (status == EXIT_OK || interrupted))
        status = worse(status, summarize(tallies));
    /* Unless it holds something. */
    if (status == EXIT_REFUSED)
        rmdir(folder);
    return pass_on_interrupt(status);
}

static const option options[] = {
    {"--seeds", "A..Z", "the seeds to try, both ends included", .text = &seeds_text},
    {"-o, --output", "DIR", "the folder for findings", .text = &folder},
    {"-j, --jobs", "N", "run N backends side by side (default: 1)", .number = &jobs, .min = 1, .max = 1024},
    {"--without", "NAME,...", "leave out these ops and element types, such as fft,c128", .text = &generating.without},
    {"--devices", "N", "shard each module over 2 to N devices (default: 1, for none)", .number = &most_devices,
     .min = 1, .max = HLO_MOST_GENERATED_DEVICES},
    {"--layouts", NULL, "give parameters and results other layouts than row-major", .flag = &has_layouts},
    {"--refusals", NULL, "count the backend's errors as findings too", .flag = &counts_refusals},
    {"--generate", NULL, "only write each seed's module and inputs to DIR", .flag = &only_generates},
    {0},
};

const command fuzz_command = {
    .name = "fuzz",
    .operands = "",
    .summary = "Test a backend on generated modules, and reduce what fails",
    .details =
        "It needs --backend, --seeds and -o. Wrong results, crashes and hangs go to a folder in DIR for each cause,\n"
        "with one reduced module. The exit status is 1 if there are any, and else 3 if a seed was "
        "inconclusive.\n" BACKEND_HELP,
    .options = {options, backend_options, hunt_options, judge_options},
    .main = fuzz,
};
