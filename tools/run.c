/* hlo run: evaluates a module once. */
#include <string.h>

#include "support/job.h"
#include "support/show.h"
#include "trace/events.h"
#include "trace/watch.h"

static const char *output_path, *infeed_path, *outfeed_path;
static bool compress, show_all, traces;
static watch watched;

static bool output_ends_in(const char *ending)
{
    const char *dot = output_path ? strrchr(output_path, '.') : NULL;

    return dot && !strcmp(dot, ending);
}

static int check_room_in_output(const char *owner, size_t count, const char *things)
{
    if (output_ends_in(".npy") && count != 1)
        return refuse(output_path, "a .npy file holds one array, but %s has %zu %s; write a .npz file", owner, count,
                      things);
    return EXIT_OK;
}

static int write_arrays(const hlo_tensor *tensors, const char *const *names, size_t count)
{
    output out;
    hlo_diag diag;

    TRY(output_open(&out, output_path));
    hlo_status status = output_ends_in(".npy")
                            ? hlo_write_npy(tensors, output_write, &out, &diag)
                            : hlo_write_npz(&limits, tensors, names, count, compress, output_write, &out, &diag);
    return output_close(&out, status, &diag);
}

static int pass_on_outfeed(const feeds *f)
{
    if (outfeed_path)
        return save_arrays(&limits, outfeed_path, f->out, f->out_count, compress);
    for (size_t i = 0; i < f->out_count; i++) {
        show_port("outfeed", i, (hlo_port){"", f->out[i]});
        show_tensor(&f->out[i], show_all);
    }
    return EXIT_OK;
}

static int follow(job *j, const hlo_event *event)
{
    (void)j;
    if (traces)
        show_event(event, show_all);
    if (ferror(stdout))
        return EXIT_REFUSED;
    return watched.list ? watch_event(&watched, event) : EXIT_OK;
}

static int finish_watch(const job *j)
{
    hlo_tensor *tensors;
    const char **names;

    TRY(watch_end(&watched, j->source.name));
    if (!watched.saves)
        return EXIT_OK;
    TRY(check_room_in_output("--watch", watched.count, "values"));
    TRY(watched_values(&watched, &tensors, &names));
    return write_arrays(tensors, names, watched.count);
}

static int open_job(job *j, int count, char **words)
{
    if (traces && output_path && !strcmp(output_path, "-"))
        return refuse(NULL, "--trace prints to standard output, so -o needs a file");
    if (output_ends_in(".safetensors"))
        return refuse(output_path, "hlo reads .safetensors files, but writes .npz and .npy files");
    watched.saves = output_path;
    watched.shows_all = show_all;
    TRY(job_load(j, words[0]));
    if (traces || watched.list)
        TRY(job_trace(j, false, follow));
    TRY(job_prepare(j, count - 1, words + 1));
    if (watched.list)
        return watch_begin(&watched);
    return check_room_in_output("the module", hlo_trim_results(j->program, NULL), "results");
}

static int pass_on_results(const job *j)
{
    if (watched.list)
        return finish_watch(j);
    if (output_path)
        return write_arrays(j->results, NULL, j->result_count);
    for (size_t i = 0; i < j->result_count; i++) {
        show_port("result", i, (hlo_port){hlo_program_result(j->program, i).name, j->results[i]});
        show_tensor(&j->results[i], show_all);
    }
    return EXIT_OK;
}

static int evaluate(job *j, int count, char **words)
{
    TRY(open_job(j, count, words));
    if (infeed_path)
        TRY(read_arrays(&limits, infeed_path, &j->feeds.in));
    j->feeds.keeps_output = outfeed_path || !output_path;
    TRY(job_run(j));
    j->result_count = hlo_trim_results(j->program, j->results);
    TRY(pass_on_outfeed(&j->feeds));
    return pass_on_results(j);
}

static int run(int count, char **words)
{
    job j = {.takes_images = true};
    int status = evaluate(&j, count, words);

    release_all(&watched.memory);
    return job_close(&j, status);
}

static const option options[] = {
    {"-o, --output", "FILE", "write the results to a .npz file, or one to a .npy file", .text = &output_path,
     .is_output = true},
    {"--trace", NULL, "print each instruction as it runs, with its operands and results", .flag = &traces},
    {"--watch", "NAME,...", "print or save these values, each time that they are made, and not the results",
     .text = &watched.list},
    {"--infeed", "FILE", "give infeeds and receives from the host this file's arrays, in order", .text = &infeed_path},
    {"--outfeed", "FILE", "write what outfeeds and sends give the host to a .npz file", .text = &outfeed_path,
     .is_output = true},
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
