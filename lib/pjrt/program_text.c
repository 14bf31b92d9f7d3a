/* The module that an executable gives back, as for JAX's compiled.as_text(). */
#include "graph/annotations.h"
#include "pjrt/executable.h"
#include "plan/passes.h"

static hlo_status append(void *writer, const void *bytes, size_t size)
{
    proto_append(writer, bytes, size);
    return HLO_OK;
}

/* A client turns the module into HLO, which has none of Shardy's ops. So a module that uses Shardy is given as prepare
 * sees it after its first pass: without shardings, and with each shard_map written as slices and collectives. Writes
 * nothing for any other module. */
static PJRT_Error *print_without_shardy(pjrt_bytes code, proto_writer *text)
{
    /* With a grid, no map becomes a run_parallel, which no client knows. */
    static const hlo_prepare_options for_each_device = {.replicas = 1};
    hlo_module *module, *plain = NULL;
    hlo_diag diag;
    hlo_status status = hlo_module_read(NULL, code.at, code.length, NULL, &module, &diag);

    if (status == HLO_OK && *hlo_annotation(module, hlo_on_module(), HLO_SDY_MESHES))
        status = hlo_specialize(module, &for_each_device, &plain, &diag);
    if (plain)
        status = hlo_module_print(plain, HLO_PRINT_STABLEHLO, append, text, &diag);
    hlo_module_free(plain);
    hlo_module_free(module);
    return text->has_failed ? pjrt_no_memory() : pjrt_status(status, &diag);
}

/* Without room for the code, this only gives its size. */
static PJRT_Error *give_code(PJRT_Program *program, pjrt_bytes format, pjrt_bytes code)
{
    if (program->code && program->code_size < code.length)
        return pjrt_invalid("code_size is %zu, but the program needs %zu bytes", program->code_size, code.length);
    if (program->code)
        memcpy(program->code, code.at, code.length);
    program->code_size = code.length;
    program->format = format.at;
    program->format_size = format.length;
    return NULL;
}

PJRT_Error *pjrt_executable_program(PJRT_Executable_OptimizedProgram_Args *args)
{
    pjrt_bytes code = hlo_proto_get(args->executable->record, RECORD_CODE).bytes;
    pjrt_bytes format = hlo_proto_get(args->executable->record, RECORD_FORMAT).bytes;
    proto_writer text = {0};

    if (!args->program)
        return pjrt_invalid("PJRT_Executable_OptimizedProgram: program is null");
    if (code.length == 0)
        return pjrt_fail(PJRT_Error_Code_NOT_FOUND, "an executable that was loaded from an image has no module");

    PJRT_Error *error = pjrt_equals(format, "mlir") ? print_without_shardy(code, &text) : NULL;
    if (!error)
        error = give_code(args->program, format, text.size ? (pjrt_bytes){text.at, text.size} : code);
    free(text.at);
    return error;
}
