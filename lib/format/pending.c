/* Temporary: refusals that keep the command linking until the real functions exist. It is last in the archive, so a
 * real definition wins. */
#include <hlo/program.h>

#include "base/diag.h"
#include "format/formats.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))
#define MISSING hlo_fail(diag, HLO_UNSUPPORTED, "%s is not written yet", __func__)

WEAK hlo_status hlo_read_hlo_text(const hlo_source *source, hlo_module **module, hlo_diag *diag)
{
    return MISSING;
}
WEAK bool hlo_is_hlo_proto(const hlo_source *source)
{
    return false;
}
WEAK hlo_status hlo_read_hlo_proto(const hlo_source *source, hlo_module **module, hlo_diag *diag)
{
    return MISSING;
}
WEAK hlo_status hlo_prepare(const hlo_module *module, const hlo_prepare_options *options, hlo_program **program,
                            hlo_diag *diag)
{
    return MISSING;
}
WEAK void hlo_program_free(hlo_program *program)
{
}
WEAK size_t hlo_program_result_count(const hlo_program *program)
{
    return 0;
}
WEAK hlo_port hlo_program_result(const hlo_program *program, size_t index)
{
    return (hlo_port){0};
}
WEAK uint64_t hlo_program_arena_size(const hlo_program *program)
{
    return 0;
}
WEAK void hlo_step_describe(const hlo_step *step, hlo_step_info *info, size_t size)
{
}
WEAK hlo_tensor hlo_step_operand(const hlo_step *step, size_t index)
{
    return (hlo_tensor){0};
}
WEAK hlo_tensor hlo_step_result(const hlo_step *step, size_t index)
{
    return (hlo_tensor){0};
}
WEAK hlo_status hlo_run(const hlo_program *program, void *arena, size_t arena_size, const hlo_tensor *args,
                        size_t arg_count, const hlo_tensor *results, size_t result_count,
                        const hlo_run_options *options, hlo_diag *diag)
{
    return MISSING;
}
