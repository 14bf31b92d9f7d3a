/* hlo run: evaluates a module once. */
#include <string.h>

#include "support/job.h"
#include "support/show.h"

static const char *output_path, *infeed_path, *outfeed_path;
static bool compress, show_all;

static bool wants_npy(void)
{
    size_t length = output_path ? strlen(output_path) : 0;

    return length >= 4 && !strcmp(output_path + length - 4, ".npy");
}

static int write_results(const job *j)
{
    output out;
    hlo_diag diag;

    TRY(output_open(&out, output_path));
    hlo_status status =
        wants_npy() ? hlo_write_npy(j->results, output_write, &out, &diag)
                    : hlo_write_npz(&limits, j->results, NULL, j->result_count, compress, output_write, &out, &diag);
    return output_close(&out, status, &diag);
}

static int pass_on_outfeed(const feeds *f)
{
    output out;
    hlo_diag diag;

    for (size_t i = 0; !outfeed_path && i < f->out_count; i++) {
        show_port("outfeed", i, (hlo_port){"", f->out[i]});
        show_tensor(&f->out[i], show_all);
    }
    if (!outfeed_path)
        return EXIT_OK;
    TRY(output_open(&out, outfeed_path));
    return output_close(&out, hlo_write_npz(&limits, f->out, NULL, f->out_count, compress, output_write, &out, &diag),
                        &diag);
}

static int evaluate(job *j, int count, char **words)
{
    TRY(job_open(j, count, words));

    size_t own_results = hlo_trim_results(j->program, NULL);
    if (wants_npy() && own_results != 1)
        return refuse(output_path, "a .npy file holds one array, but the module has %zu results; write a .npz file",
                      own_results);
    if (infeed_path)
        TRY(read_arrays(&limits, infeed_path, &j->feeds.in));
    j->feeds.keeps_output = outfeed_path || !output_path;
    TRY(job_run(j));
    j->result_count = hlo_trim_results(j->program, j->results);
    TRY(pass_on_outfeed(&j->feeds));
    if (output_path)
        return write_results(j);
    for (size_t i = 0; i < j->result_count; i++) {
        show_port("result", i, (hlo_port){hlo_program_result(j->program, i).name, j->results[i]});
        show_tensor(&j->results[i], show_all);
    }
    return EXIT_OK;
}

static int run(int count, char **words)
{
    job j = {.takes_images = true};

    return job_close(&j, evaluate(&j, count, words));
}

static const option options[] = {
    {"-o, --output", "FILE", "write the results to a .npz file, or one to a .npy file", .text = &output_path},
    {"--infeed", "FILE", "give infeeds and receives from the host this file's arrays, in order", .text = &infeed_path},
    {"--outfeed", "FILE", "write what outfeeds and sends give the host to a .npz file", .text = &outfeed_path},
    {"--compress", NULL, "deflate the .npz file", .flag = &compress},
    {"--all", NULL, "print every element of large results", .flag = &show_all},
    {0},
};

const command run_command = {
    .name = "run",
    .operands = "MODULE [INPUT...]",
    .summary = "Evaluate a module, and print or save its results",
    .details = MODULE_HELP INPUT_HELP,
    .options = {options, input_options, plan_options, run_options, module_options},
    .main = run,
};
