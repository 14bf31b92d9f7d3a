#include "hunt/hunter.h"

#include <string.h>

#include "backend/child.h"
#include "diff/judging.h"

static const char *match;
static uint64_t repeats = 1, max_runs;

const option hunt_options[] = {
    {"--match", "REGEX", "count only a failure whose message or output matches", .text = &match},
    {"--repeat", "N", "try each candidate up to N times, for a failure that comes and goes", .number = &repeats,
     .min = 1},
    {"--max-runs", "N", "end a reduction after N runs of the backend", .number = &max_runs, .min = 1},
    {0},
};

static int matches(void *user, const char *message)
{
    const hunter *h = user;

    return strstr(message, h->check.text) && (!h->has_pattern || regexec(&h->pattern, message, 0, NULL, 0) == 0);
}

void keep_to_check(hunter *h, phrase check)
{
    h->check = check;
}

int hunter_open(hunter *h, const char *test, hlo_print_form form)
{
    const char *device = "";
    int error = match ? regcomp(&h->pattern, match, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) : 0;

    if (error) {
        char why[200];
        regerror(error, &h->pattern, why, sizeof why);
        return refuse(NULL, "--match takes an extended regular expression, not '%s': %s", match, why);
    }
    h->has_pattern = match != NULL;
    h->reducing = (hlo_reduce_options){.size = sizeof h->reducing,
                                       .judge = &h->judging,
                                       .user = h,
                                       .matches = matches,
                                       .cancel = &interrupted,
                                       .repeats = repeats,
                                       .max_runs = max_runs,
                                       .ignores_values = chosen_backend.compiles_only};
    TRY(test ? runner_open_test(&h->runner, test, form) : runner_open(&h->runner));
    TRY(runner_device(h->runner, &device));
    TRY(choose_judging(device, &h->judging));
    h->backend = runner_backend(h->runner);
    h->running = (hlo_run_options){.size = sizeof h->running, .cancel = &interrupted};
    h->judging.run = &h->running;
    return EXIT_OK;
}

int hunter_close(hunter *h, int status)
{
    if (h->has_pattern)
        regfree(&h->pattern);
    return runner_close(h->runner, status);
}
