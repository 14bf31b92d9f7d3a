/* hlo diff: runs a backend, judges it, and names the first wrong instruction. */
#include <stdlib.h>
#include <string.h>

#include "backend/child.h"
#include "backend/runner.h"
#include "diff/bundle.h"
#include "diff/dumps.h"
#include "diff/effort.h"
#include "diff/finding.h"
#include "diff/folder.h"
#include "diff/judging.h"
#include "diff/verdict.h"

static const char *output_folder, *bundle_folder, *cut_target, *only_module;
static bool json, skips_locating;

/* Empty when zeroed. */
typedef struct {
    job job;
    runner *runner;
    hlo_test_case *cut;
    hlo_finding *finding;
} session;

static hlo_diff_options diff_options(void)
{
    return (hlo_diff_options){.size = sizeof(hlo_diff_options), .skips_locating = skips_locating};
}

/* Here status 1 speaks of the backend alone. */
static int fail(const session *s, hlo_status status, const hlo_diag *diag)
{
    clear_progress();
    return worse(report(&s->job.source, status, diag), EXIT_REFUSED);
}

/* Inputs that were made up are saved even if no folder was named, since the finding is nothing without them. */
static int save_finding(session *s, const char **folder)
{
    job *j = &s->job;
    const hlo_test_case *cut = s->finding->cut ? s->finding->cut : s->cut;

    *folder = NULL;
    if (!s->finding->is_fault || (!output_folder && !j->inputs.is_made_up))
        return EXIT_OK;

    const char *path = output_folder;
    TRY(path ? open_folder(path) : open_new_folder(&j->memory, &path));
    TRY(save_arrays_in(&j->memory, path, "inputs.npz", j->inputs.args, j->inputs.count));
    *folder = path;
    return cut ? save_cut_in(&j->memory, path, cut) : EXIT_OK;
}

static int present(session *s)
{
    const char *folder;

    clear_progress();
    int saving = save_finding(s, &folder);

    if (json)
        show_finding_json(s->finding, folder);
    else
        show_finding(s->finding, &s->job.source, folder);
    if (!json && s->finding->is_fault && !s->finding->culprit && !skips_locating)
        printf("no part of the module could be shown to fail by itself\n");
    return worse(saving, exit_status_of(s->finding->ruling));
}

static int run_backend(session *s)
{
    hlo_diff_options options = diff_options();
    hlo_judge_options judging;
    hlo_diag diag = {0};
    const char *device;
    size_t count = s->job.inputs.count;
    const hlo_tensor *args = s->cut ? hlo_test_case_args(s->cut, &count) : s->job.inputs.args;

    TRY(runner_open(&s->runner));
    runner_offer_original(s->runner, &s->job);
    TRY(runner_device(s->runner, &device));
    TRY(choose_judging(device, &judging));
    options.judge = &judging;

    hlo_backend backend = runner_backend(s->runner);
    hlo_status status = hlo_diff(s->cut ? hlo_test_case_module(s->cut) : s->job.module, args, count, &backend, &options,
                                 &s->finding, &diag);
    return status == HLO_OK ? present(s) : fail(s, status, &diag);
}

/* A bare number is a line, since a name can always be given with its %. */
static int cut_out(session *s, const hlo_run_options *run)
{
    bool is_line = strlen(cut_target) < 10 && !cut_target[strspn(cut_target, "0123456789")];
    uint32_t line = is_line ? (uint32_t)strtoul(cut_target, NULL, 10) : 0;
    hlo_diag diag = {0};
    hlo_status status = hlo_cut_out(s->job.module, s->job.inputs.args, s->job.inputs.count, is_line ? NULL : cut_target,
                                    line, run, &s->cut, &diag);

    return status == HLO_OK ? EXIT_OK : fail(s, status, &diag);
}

static int diff_module(session *s, int count, char **words)
{
    hlo_judge_options judging;

    if (chosen_backend.name && bundle_folder)
        return refuse(NULL, "--bundle is for a backend that cannot run here; give it or --backend");
    if (!chosen_backend.name && !bundle_folder && !(cut_target && output_folder))
        return refuse(NULL, "'hlo diff' needs --backend B, or --bundle DIR, or --cut with -o DIR");
    TRY(choose_judging("cpu", &judging));
    TRY(job_load(&s->job, words[0]));
    /* A module that has to be cut is too large to run several times. */
    s->job.inputs.try_out = cut_target ? NULL : judging.run;
    TRY(job_read_inputs(&s->job, count - 1, words + 1));
    if (cut_target)
        TRY(cut_out(s, judging.run));
    if (chosen_backend.name)
        return run_backend(s);
    if (!bundle_folder) {
        TRY(open_folder(output_folder));
        return save_cut_in(&s->job.memory, output_folder, s->cut);
    }
    TRY(s->cut ? write_bundle_of_cut(&s->job, s->cut, bundle_folder) : write_bundle(&s->job, bundle_folder));
    if (!json)
        printf("Run the bundle's run.py where the device is, bring the folder back, and give it to 'hlo diff'.\n");
    return EXIT_OK;
}

static int diff_folder(session *s, int count, char **words)
{
    if (chosen_backend.name || bundle_folder || cut_target)
        return refuse(words[0], "--backend, --bundle and --cut take a module, but this is a folder");
    if (!is_bundle(&s->job, words[0]))
        return diff_dumps(&(dumps_request){words[0], only_module, words + 1, count - 1, output_folder, json});
    if (count > 1)
        return refuse(words[0], "a bundle holds its own inputs");
    TRY(diff_bundle(&s->job, words[0], diff_options(), &s->finding));
    return present(s);
}

static int diff(int count, char **words)
{
    session s = {0};

    begin_effort();
    int status = (is_folder(words[0]) ? diff_folder : diff_module)(&s, count, words);

    hlo_finding_free(s.finding);
    hlo_test_case_free(s.cut);
    return pass_on_interrupt(job_close(&s.job, runner_close(s.runner, status)));
}

static const option options[] = {
    {"-o, --output", "DIR", "save a finding's inputs, and the wrong instruction with its operands",
     .text = &output_folder},
    {"--cut", "%NAME|LINE", "take only this instruction or fusion, with its real operands", .text = &cut_target},
    {"--bundle", "DIR", "write a folder that runs the module with JAX on a device elsewhere", .text = &bundle_folder},
    {"--module", "TEXT", "of a folder of dumps, take the modules with this in their names", .text = &only_module},
    {"--no-locate", NULL, "run the backend once, and judge only its results", .flag = &skips_locating},
    {"--json", NULL, "print the finding as JSON", .flag = &json},
    {0},
};

const command diff_command = {
    .name = "diff",
    .operands = "MODULE|FOLDER [INPUT...]",
    .summary = "Run a backend, judge it, and name the first wrong instruction",
    .details =
        "The results are judged, and then each instruction on the backend's own operands. The exit status is 1\n"
        "if any is wrong, or if the backend fails, crashes or hangs, and 3 if the test is inconclusive.\n"
        "A FOLDER is a bundle that has come back, or the dumps of XLA's --xla_dump_to and\n"
        "--xla_dump_hlo_pass_re, of which the first pass to change the meaning is named.\n" BACKEND_HELP MODULE_HELP
            INPUT_HELP,
    .options = {options, backend_options, judge_options, effort_options, input_options, module_options},
    .main = diff,
};
