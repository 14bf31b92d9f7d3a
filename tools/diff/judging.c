#include "diff/judging.h"

#include <string.h>

#include "backend/child.h"
#include "diff/effort.h"
#include "support/plugin.h"

static hlo_judge_options chosen = {.size = sizeof chosen};
static hlo_run_options own_runs = {.size = sizeof own_runs};
static const char *custom_calls_path;
static int named_device;
static bool has_device, has_tolerance;

const option judge_options[] = {
    {"--device", "cpu|gpu|tpu|any", "allow the dots of this device, or all that the specification allows",
     .flag = &has_device, .choice = &named_device},
    {"--atol", "X", "derive nothing, but allow this absolute error", .flag = &has_tolerance, .real = &chosen.atol},
    {"--rtol", "X", "the same for a relative error, which adds to --atol", .flag = &has_tolerance,
     .real = &chosen.rtol},
    {"--ulps", "N", "the same for a distance in representable values", .flag = &has_tolerance, .number = &chosen.ulps},
    {"--custom-calls", "LIB.so", "pass unknown custom calls to this library's hlo_custom_call",
     .text = &custom_calls_path},
    {"--max-steps", "N", "give up if the reference needs more instructions", .number = &own_runs.max_steps, .min = 1},
    {0},
};

static hlo_device device_called(const char *name)
{
    if (!strcmp(name, "gpu") || !strcmp(name, "cuda") || !strcmp(name, "rocm"))
        return HLO_DEVICE_GPU;
    return !strcmp(name, "tpu") ? HLO_DEVICE_TPU : HLO_DEVICE_CPU;
}

int choose_judging(const char *device, hlo_judge_options *options)
{
    if (custom_calls_path && !own_runs.custom_call)
        TRY(load_custom_calls(custom_calls_path, &own_runs.custom_call));
    own_runs.cancel = &interrupted;
    *options = chosen;
    options->device = has_device ? (hlo_device)named_device : device_called(device);
    options->has_tolerance = has_tolerance;
    options->run = &own_runs;
    choose_effort(options, &own_runs);
    return EXIT_OK;
}
