/* hlo check: verifies modules and describes them, without running them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/checks.h"
#include "support/elements.h"
#include "support/job.h"
#include "support/show.h"

static bool wants_memory, wants_plan;

/* Returns whether every parameter's shape is static. */
static bool show_signature(const job *j)
{
    bool is_static = true;

    for (size_t i = 0; i < job_parameter_count(j); i++) {
        hlo_port port = job_parameter(j, i);
        is_static &= hlo_tensor_count(&port.tensor) != HLO_DYNAMIC;
        show_port("  parameter", i, port);
    }
    for (size_t i = 0; i < (j->module ? hlo_module_result_count(j->module) : hlo_program_result_count(j->program)); i++)
        show_port("  result", i, j->module ? hlo_module_result(j->module, i) : hlo_program_result(j->program, i));

    size_t count;
    const hlo_state_pair *state = hlo_program_state(j->program, &count);
    for (size_t i = 0; i < count; i++)
        printf("  state: parameter %" PRIu32 " becomes result %" PRIu32 "\n", state[i].parameter, state[i].result);
    return is_static;
}

static bool is_listed(const char **targets, size_t count, const char *target)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(targets[i], target) == 0)
            return true;
    return false;
}

/* Names each target once. The command itself answers the checks of `hlo test`. */
static void show_host_calls(const hlo_module *module)
{
    enum { MOST_SHOWN = 10 };
    const char *shown[MOST_SHOWN];
    size_t cursor = 0, count = 0;

    for (hlo_host_call call; count < MOST_SHOWN && (call = hlo_module_next_host_call(module, &cursor)).target;) {
        if (is_check_target(call.target) || is_listed(shown, count, call.target))
            continue;
        shown[count++] = call.target;
        fputs("  valid, but libhlo cannot run it: ", stdout);
        if (call.line)
            printf("line %" PRIu32 ": ", call.line);
        fputs("it does not know the custom call '", stdout);
        put_text(stdout, call.target);
        puts("'");
    }
}

static uint64_t bytes_of(const hlo_arena_part *part)
{
    return (uint64_t)hlo_tensor_count(&part->tensor) * hlo_dtype_size(part->tensor.dtype);
}

static int largest_first(const void *a, const void *b)
{
    const hlo_arena_part *x = a, *y = b;

    if (bytes_of(x) != bytes_of(y))
        return bytes_of(x) < bytes_of(y) ? 1 : -1;
    return (x->offset > y->offset) - (x->offset < y->offset);
}

static void show_part(const hlo_arena_part *part)
{
    printf("    %10" PRIu64 " %10" PRIu64 "  %-18s %s%s", bytes_of(part), part->offset, shape_text(&part->tensor).text,
           part->op, *part->name ? " %" : "");
    put_text(stdout, part->name);
    if (part->line)
        printf(", line %" PRIu32, part->line);
    puts("");
}

static int show_memory(job *j)
{
    uint64_t arena = hlo_program_arena_size(j->program), bound = hlo_program_arena_bound(j->program);
    size_t count = 0;

    printf("  lower bound: %" PRIu64 " bytes; the arena is %.3f times that\n", bound, (double)arena / (double)bound);
    while (hlo_program_arena_part(j->program, count).tensor.dtype != HLO_NO_DTYPE)
        count++;

    hlo_arena_part *parts = hold(&j->memory, count, sizeof *parts);
    if (!parts)
        return EXIT_REFUSED;
    for (size_t i = 0; i < count; i++)
        parts[i] = hlo_program_arena_part(j->program, i);
    qsort(parts, count, sizeof *parts, largest_first);
    if (count > 0)
        printf("  live at the peak:\n    %10s %10s  %-18s %s\n", "bytes", "offset", "type", "first needed by");
    for (size_t i = 0; i < count; i++)
        show_part(&parts[i]);
    return EXIT_OK;
}

static int show_plan(const job *j)
{
    hlo_diag diag = {0};
    output out;

    fflush(stdout);
    TRY(output_open(&out, "-"));
    return output_close(&out, hlo_program_print(j->program, output_write, &out, &diag), &diag);
}

static int describe(job *j, const char *path)
{
    hlo_diag diag = {0};

    TRY(job_load(j, path));
    put_text(stdout, j->source.name);
    puts(":");

    bool is_static = show_signature(j);
    show_host_calls(j->module);
    if (!is_static) {
        puts("  arena: depends on the shapes of the inputs");
        return EXIT_OK;
    }

    hlo_status status = job_plan(j, &diag);
    if (status == HLO_OK) {
        printf("  arena: %" PRIu64 " bytes\n", hlo_program_arena_size(j->program));
        if (wants_memory)
            TRY(show_memory(j));
        if (wants_plan)
            TRY(show_plan(j));
    } else if (status == HLO_UNSUPPORTED) {
        fputs("  valid, but libhlo cannot run it: ", stdout);
        if (diag.line)
            printf("line %" PRIu32 ": ", diag.line);
        put_text(stdout, diag.message);
        puts("");
    } else {
        return report(&j->source, status, &diag);
    }
    return EXIT_OK;
}

static int check(int count, char **words)
{
    int status = EXIT_OK;

    for (int i = 0; i < count; i++) {
        job j = {.takes_images = true};
        status = worse(status, job_close(&j, describe(&j, words[i])));
    }
    return status;
}

static const option options[] = {
    {"--memory", NULL, "show what fills the arena, and its lower bound", .flag = &wants_memory},
    {"--plan", NULL, "list the prepared instructions, with their kernels and tile plans", .flag = &wants_plan},
    {0},
};

const command check_command = {
    .name = "check",
    .operands = "MODULE...",
    .summary = "Verify modules, and print their signatures and arena sizes",
    .details = MODULE_HELP,
    .options = {options, plan_options, module_options},
    .main = check,
};
