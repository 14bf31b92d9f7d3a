/* hlo judge: says whether another backend's results are right. */
#include "diff/effort.h"
#include "diff/judging.h"
#include "diff/verdict.h"
#include "support/job.h"

static const char *outputs_path;
static bool json;

static int judge_outputs(job *j, hlo_arrays **outputs, int count, char **words)
{
    hlo_judge_options options;
    hlo_verdict *verdict;
    hlo_tensor *results;
    hlo_diag diag = {0};

    if (!outputs_path)
        return refuse(NULL, "'hlo judge' needs --outputs FILE, with the results to judge");
    begin_effort();
    TRY(choose_judging("cpu", &options));
    TRY(job_load(j, words[0]));
    TRY(job_read_inputs(j, count - 1, words + 1));
    TRY(read_outputs(&limits, outputs_path, j->module, &j->memory, outputs, &results));

    hlo_status status = hlo_judge(j->module, j->inputs.args, j->inputs.count, results, hlo_arrays_count(*outputs),
                                  &options, &verdict, &diag);
    clear_progress();
    if (status != HLO_OK)
        return worse(report(&j->source, status, &diag), EXIT_REFUSED);
    if (json) {
        show_verdict_json(stdout, verdict);
        printf("\n");
    } else {
        show_verdict(stdout, verdict, "", false);
        show_reason(stdout, hlo_verdict_reason(verdict));
    }

    int outcome = exit_status_of(hlo_verdict_ruling(verdict));
    hlo_verdict_free(verdict);
    return outcome;
}

static int judge(int count, char **words)
{
    job j = {0};
    hlo_arrays *outputs = NULL;
    int status = judge_outputs(&j, &outputs, count, words);

    hlo_arrays_free(outputs);
    return job_close(&j, status);
}

static const option options[] = {
    {"--outputs", "FILE", "the results to judge: a .npz file, or a .npy file with the only one", .text = &outputs_path},
    {"--json", NULL, "print the verdict as JSON", .flag = &json},
    {0},
};

const command judge_command = {
    .name = "judge",
    .operands = "MODULE [INPUT...] --outputs FILE",
    .summary = "Say whether another backend's results are right",
    .details =
        "What rounding can explain is derived from the module and its inputs, so there is no tolerance to\n"
        "choose. The exit status is 0 if the results are right, 1 if they are wrong, and 3 if the test is\n"
        "inconclusive: nothing is wrong, but grossly wrong values would have passed too.\n" MODULE_HELP INPUT_HELP,
    .options = {options, judge_options, effort_options, input_options, module_options},
    .main = judge,
};
