/* The backend `tile`: libhlo's own vector kernels. The child ends right after, which frees everything. */
#include <string.h>

#include "backend/kinds.h"
#include "support/job.h"

static bool has_instruction_set(const char *name)
{
    for (size_t i = 0; hlo_instruction_set(i); i++)
        if (!name || !strcmp(name, hlo_instruction_set(i)))
            return true;
    return false;
}

/* Memory starts as this byte, so that a kernel which reads or leaves it is noticed. */
enum { JUNK = 0xa5 };

static int run_program(const trial *t, const hlo_program *program, memory *m)
{
    hlo_run_options options = {.size = sizeof options, .instruction_set = t->variant};
    size_t count = hlo_program_result_count(program);
    uint64_t arena_size = hlo_program_arena_size(program);
    hlo_tensor *results = hold(m, count, sizeof *results);
    void *arena = hold(m, arena_size, 1);
    hlo_diag diag = {0};

    if (!results || !arena)
        return EXIT_REFUSED;
    /* What a kernel fails to write should not look like zeros. */
    memset(arena, JUNK, (size_t)arena_size);
    for (size_t i = 0; i < count; i++) {
        results[i] = hlo_program_result(program, i).tensor;
        TRY(hold_elements(m, &results[i]));
        memset(results[i].data, JUNK, (size_t)hlo_tensor_count(&results[i]) * hlo_dtype_size(results[i].dtype));
    }
    if (hlo_run(program, arena, (size_t)arena_size, t->args, t->arg_count, results, count, &options, &diag) != HLO_OK)
        return refuse("tile", "%s", diag.message);
    return write_trial_results(t, results, hlo_trim_results(program, results));
}

int run_on_tile(void *user)
{
    const trial *t = user;
    hlo_prepare_options options = {
        .size = sizeof options, .kernels = HLO_KERNELS_TILE, .args = t->args, .arg_count = t->arg_count};
    hlo_program *program;
    hlo_diag diag = {0};
    memory m = {0};

    if (!has_instruction_set(t->variant)) {
        fputs("this build or processor has no such kernels; hlo --version lists the instruction sets\n", stderr);
        return EXIT_UNAVAILABLE;
    }
    if (hlo_prepare(t->module, &options, &program, &diag) != HLO_OK)
        return refuse("tile", "%s", diag.message);
    return chosen_backend.compiles_only ? EXIT_OK : run_program(t, program, &m);
}
