#include "diff/effort.h"

#include <time.h>
#include <unistd.h>

#include "support/pool.h"

/* In seconds. Work that ends sooner than the first shows no line. */
static const double FIRST_SHOWN = 1, SHOWN_EVERY = 0.25;

static uint64_t threads = 1;
static double budget, started, next_shown;
static bool has_begun, has_budget, is_terminal, is_shown;

const option effort_options[] = {
    {"--threads", "N", "use up to N threads (default: 1)", .number = &threads, .min = 1, .max = MAX_THREADS},
    {"--time-limit", "SECONDS", "stop then, and call what is not decided inconclusive", .flag = &has_budget,
     .real = &budget},
    {0},
};

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void begin_effort(void)
{
    has_begun = true;
    is_terminal = isatty(STDERR_FILENO);
    started = seconds_now();
    next_shown = FIRST_SHOWN;
}

void clear_progress(void)
{
    if (is_shown)
        fprintf(stderr, "\r\033[K");
    is_shown = false;
}

static int note_progress(void *user, const hlo_judge_progress *progress)
{
    double spent = seconds_now() - started;

    (void)user;
    if (is_terminal && spent >= next_shown) {
        clear_progress();
        if (progress->instruction_count > 0)
            fprintf(stderr, "judging instruction %zu of %zu, %.0f s", progress->instruction,
                    progress->instruction_count, spent);
        else
            fprintf(stderr, "judging the results: run %zu, %.0f s", progress->runs + 1, spent);
        next_shown = spent + SHOWN_EVERY;
        is_shown = true;
    }
    return has_budget && spent >= budget;
}

void choose_effort(hlo_judge_options *options, hlo_run_options *run)
{
    options->threads = (int)threads;
    run->parallel = threads > 1 ? pool_run : NULL;
    options->progress = has_begun && (is_terminal || has_budget) ? note_progress : NULL;
}
