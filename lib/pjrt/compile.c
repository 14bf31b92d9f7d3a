/* From a module to an executable. */
#include "pjrt/sharding.h"

static PJRT_Error *check_program(const PJRT_Program *program)
{
    if (!program || !program->code || program->code_size == 0)
        return pjrt_invalid("the program to compile is null or has no code");

    pjrt_bytes format = {program->format, program->format ? program->format_size : 0};
    if (!pjrt_equals(format, "mlir") && !pjrt_equals(format, "hlo") && !pjrt_equals(format, "hlo_with_config"))
        return pjrt_invalid("the program's format must be mlir, hlo or hlo_with_config, not '%.*s'",
                            pjrt_quoted_size(format), format.length ? format.at : "");
    return NULL;
}

/* An HloModuleProtoWithConfig has the module as its first field. */
static pjrt_bytes module_of(const PJRT_Program *program)
{
    pjrt_bytes code = {program->code, program->code_size};

    return pjrt_equals((pjrt_bytes){program->format, program->format_size}, "hlo_with_config")
               ? hlo_proto_get(code, 1).bytes
               : code;
}

/* A result can be made in the memory of a donated argument if both have one static type. */
static bool can_be_state(const hlo_module *module, hlo_state_pair pair)
{
    hlo_tensor from = hlo_module_parameter(module, pair.parameter).tensor;
    hlo_tensor to = hlo_module_result(module, pair.result).tensor;

    return from.dtype == to.dtype && from.rank == to.rank && hlo_tensor_count(&from) > 0 &&
           (from.rank == 0 || memcmp(from.dims, to.dims, (size_t)from.rank * sizeof *from.dims) == 0);
}

static PJRT_Error *prepare(const PJRT_Client *client, const hlo_module *module, const pjrt_options *options,
                           PJRT_Executable *executable)
{
    size_t count;
    const hlo_state_pair *donations = hlo_module_donations(module, &count);
    hlo_state_pair *state = pjrt_room(&executable->pool, count, sizeof *state);
    hlo_prepare_options wanted = {
        .size = sizeof wanted, .kernels = client->kernels, .threads = (int)client->threads, .state = state};
    hlo_diag diag;

    if (!state)
        return pjrt_no_memory();
    for (size_t i = 0; i < count && options->count == 1; i++)
        if (can_be_state(module, donations[i]))
            state[wanted.state_count++] = donations[i];
    if (options->is_stacked) {
        wanted.replicas = (int)options->replicas;
        wanted.partitions = (int)options->partitions;
    }
    return pjrt_status(hlo_prepare(module, &wanted, &executable->program, &diag), &diag);
}

/* A module that is being compiled. */
typedef struct {
    hlo_module *module;
    pjrt_options options;
    pjrt_pool pool;
    const pjrt_spread *spreads; /* NULL unless the module is sharded */
    hlo_module *partitioned;    /* what runs in its place, or NULL */
} compilation;

static PJRT_Error *follow_shardings(compilation *c)
{
    hlo_diag diag;

    if (!c->options.is_sharded)
        return NULL;
    c->spreads = pjrt_propagate(&c->pool, c->module, c->options.count);
    if (!c->spreads)
        return pjrt_no_memory();
    return pjrt_status(pjrt_partition_callbacks(c->module, c->spreads, c->options.count, &c->partitioned, &diag),
                       &diag);
}

static const char *result_sharding(compilation *c, size_t index)
{
    if (!c->spreads)
        return hlo_module_result_placement(c->module, index)->sharding;
    return pjrt_result_sharding(&c->pool, c->module, c->spreads, c->options.count, index);
}

static void write_port(proto_writer *record, uint64_t field, const hlo_placement *placement, const char *sharding)
{
    size_t port = proto_open(record, field);

    proto_put_int(record, PORT_IS_TOKEN, placement->is_token);
    proto_put_int(record, PORT_IS_DONATED, placement->is_donated);
    proto_put_text(record, PORT_SHARDING, sharding);
    proto_put_text(record, PORT_MEMORY, placement->memory);
    proto_put_text(record, PORT_LAYOUT, placement->layout);
    proto_close(record, port);
}

static PJRT_Error *describe(const PJRT_Client *client, compilation *c, const PJRT_Program *program, pjrt_bytes options,
                            PJRT_Executable *executable)
{
    const hlo_module *module = c->module;
    proto_writer record = {0};
    const hlo_placement *placement;

    proto_put_text(&record, RECORD_NAME, *hlo_module_name(module) ? hlo_module_name(module) : "main");
    proto_put_text(&record, RECORD_IDENTITY, client->version);
    proto_put_bytes(&record, RECORD_OPTIONS, options);
    proto_put_bytes(&record, RECORD_FORMAT, (pjrt_bytes){program->format, program->format_size});
    proto_put_bytes(&record, RECORD_CODE, (pjrt_bytes){program->code, program->code_size});
    for (size_t i = 0; (placement = hlo_module_parameter_placement(module, i)); i++)
        write_port(&record, RECORD_PARAMETER, placement, placement->sharding);
    for (size_t i = 0; (placement = hlo_module_result_placement(module, i)); i++)
        write_port(&record, RECORD_RESULT, placement, result_sharding(c, i));

    PJRT_Error *error = record.has_failed || c->pool.has_failed
                            ? pjrt_no_memory()
                            : pjrt_read_record(executable, (pjrt_bytes){record.at, record.size});
    free(record.at);
    return error;
}

static PJRT_Error *compile(const PJRT_Client *client, const PJRT_Program *program, pjrt_bytes serialized_options,
                           PJRT_Executable **made)
{
    compilation c = {0};
    hlo_diag diag;

    PJRT_TRY(check_program(program));
    PJRT_TRY(pjrt_read_options(serialized_options, &c.options));

    pjrt_bytes code = module_of(program);
    PJRT_TRY(pjrt_status(hlo_module_read(NULL, code.at, code.length, NULL, &c.module, &diag), &diag));

    PJRT_Executable *executable = PJRT_NEW(PJRT_Executable);
    PJRT_Error *error = executable ? follow_shardings(&c) : pjrt_no_memory();
    if (!error)
        error = prepare(client, c.partitioned ? c.partitioned : c.module, &c.options, executable);
    if (!error)
        error = describe(client, &c, program, serialized_options, executable);
    hlo_module_free(c.partitioned);
    hlo_module_free(c.module);
    pjrt_pool_release(&c.pool);
    if (error)
        pjrt_executable_release(executable);
    else
        *made = executable;
    return error;
}

PJRT_Error *pjrt_compile(PJRT_Compile_Args *args)
{
    return compile(args->topology->client, args->program,
                   (pjrt_bytes){args->compile_options, args->compile_options_size}, &args->executable);
}

PJRT_Error *pjrt_client_compile(PJRT_Client_Compile_Args *args)
{
    PJRT_Executable *executable = NULL;

    PJRT_TRY(compile(args->client, args->program, (pjrt_bytes){args->compile_options, args->compile_options_size},
                     &executable));
    return pjrt_load(args->client, executable, (pjrt_bytes){0}, &args->executable);
}
