/* hlo check: verifies modules and describes them, without running them. */
#include <inttypes.h>

#include "support/job.h"
#include "support/show.h"

/* Returns whether every parameter's shape is static. */
static bool show_signature(const hlo_module *module)
{
    bool is_static = true;

    for (size_t i = 0; i < hlo_module_parameter_count(module); i++) {
        hlo_port port = hlo_module_parameter(module, i);
        is_static &= hlo_tensor_count(&port.tensor) != HLO_DYNAMIC;
        show_port("  parameter", i, port);
    }
    for (size_t i = 0; i < hlo_module_result_count(module); i++)
        show_port("  result", i, hlo_module_result(module, i));
    return is_static;
}

static int describe(job *j, const char *path)
{
    hlo_diag diag = {0};

    TRY(job_load(j, path));
    put_text(stdout, j->source.name);
    puts(":");
    if (!show_signature(j->module)) {
        puts("  arena: depends on the shapes of the inputs");
        return EXIT_OK;
    }

    hlo_status status = job_plan(j, &diag);
    if (status == HLO_OK) {
        printf("  arena: %" PRIu64 " bytes\n", hlo_program_arena_size(j->program));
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
        job j = {0};
        status = worse(status, job_close(&j, describe(&j, words[i])));
    }
    return status;
}

const command check_command = {
    .name = "check",
    .operands = "MODULE...",
    .summary = "Verify modules, and print their signatures and arena sizes",
    .details = MODULE_HELP,
    .options = {plan_options, module_options},
    .main = check,
};
