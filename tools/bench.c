/* hlo bench: times runs of a prepared program. */
#include <inttypes.h>
#include <stdlib.h>

#include "support/profile.h"

/* Past this many, new times replace the oldest; the median is then that of the latest runs. */
enum { MAX_SAMPLES = 1 << 18 };

static double budget_seconds = 1;
static bool as_json, with_profile;
static const char *trace_path;

typedef struct {
    uint64_t runs;
    double min, median;
} timing;

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int time_runs(job *j, double *samples, timing *t)
{
    TRY(job_run(j)); /* touches every page, and starts the threads */
    for (double spent = 0; t->runs == 0 || spent < budget_seconds; t->runs++) {
        int64_t start = nanoseconds();
        TRY(job_run(j));
        double seconds = (double)(nanoseconds() - start) * 1e-9;
        samples[t->runs % MAX_SAMPLES] = seconds;
        spent += seconds;
        if (t->runs == 0 || seconds < t->min)
            t->min = seconds;
    }
    size_t count = t->runs < MAX_SAMPLES ? (size_t)t->runs : MAX_SAMPLES;
    qsort(samples, count, sizeof *samples, compare_times);
    t->median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    return EXIT_OK;
}

typedef struct {
    const char *name;
    double per_second;
} time_unit;

/* The largest unit of which there is at least one. */
static time_unit unit_for(double seconds)
{
    static const time_unit units[] = {{"s", 1}, {"ms", 1e3}, {"us", 1e6}};
    size_t i = 0;

    while (i + 1 < sizeof units / sizeof *units && seconds < 1 / units[i].per_second)
        i++;
    return units[i];
}

static void print_timing(const timing *t, uint64_t arena_bytes)
{
    double scale = unit_for(t->min).per_second;
    const char *unit = unit_for(t->min).name;

    if (as_json)
        printf("{\"min_seconds\": %.9g, \"median_seconds\": %.9g, \"runs\": %" PRIu64 ", \"arena_bytes\": %" PRIu64
               "}\n",
               t->min, t->median, t->runs, arena_bytes);
    else
        printf("min %.3f %s, median %.3f %s, %" PRIu64 " run%s, arena %" PRIu64 " bytes\n", t->min * scale, unit,
               t->median * scale, unit, t->runs, plural(t->runs), arena_bytes);
}

static int measure(job *j, int count, char **words)
{
    timing t = {0};

    if (as_json && with_profile)
        return refuse(NULL, "--profile prints a table, which --json cannot hold; --perfetto FILE writes it as JSON");
    TRY(job_open(j, count, words));
    double *samples = hold(&j->memory, MAX_SAMPLES, sizeof *samples);
    if (!samples)
        return EXIT_REFUSED;
    TRY(time_runs(j, samples, &t));
    print_timing(&t, hlo_program_arena_size(j->program));
    if (with_profile)
        TRY(print_profile(j, budget_seconds));
    return trace_path ? write_trace(j, trace_path) : EXIT_OK;
}

static int bench(int count, char **words)
{
    job j = {.takes_images = true};

    return job_close(&j, measure(&j, count, words));
}

static const option options[] = {
    {"--seconds", "S", "keep running for this long (default: 1)", .real = &budget_seconds},
    {"--json", NULL, "print min_seconds, median_seconds, runs and arena_bytes as JSON", .flag = &as_json},
    {"--profile", NULL, "then print the time, kernel, GFLOPS and GB/s of each instruction", .flag = &with_profile},
    {"--perfetto", "FILE", "write a trace of one run, for ui.perfetto.dev", .text = &trace_path, .is_output = true},
    {0},
};

const command bench_command = {
    .name = "bench",
    .operands = "MODULE [INPUT...]",
    .summary = "Time runs of a prepared module",
    .details = MODULE_HELP INPUT_HELP,
    .options = {options, input_options, plan_options, run_options, module_options},
    .main = bench,
};
