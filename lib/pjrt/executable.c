/* What can be asked of an executable. */
#include "pjrt/executable.h"

void pjrt_executable_release(PJRT_Executable *executable)
{
    if (!pjrt_drop(executable))
        return;
    hlo_program_free(executable->program);
    pjrt_pool_release(&executable->pool);
    free(executable);
}

PJRT_Error *pjrt_executable_destroy(PJRT_Executable_Destroy_Args *args)
{
    pjrt_executable_release(args->executable);
    return NULL;
}

PJRT_Error *pjrt_executable_name(PJRT_Executable_Name_Args *args)
{
    return PJRT_GIVE_TEXT(args, executable_name, args->executable->name);
}

PJRT_Error *pjrt_executable_fingerprint(PJRT_Executable_Fingerprint_Args *args)
{
    return PJRT_GIVE_TEXT(args, executable_fingerprint, args->executable->fingerprint);
}

PJRT_Error *pjrt_executable_replicas(PJRT_Executable_NumReplicas_Args *args)
{
    args->num_replicas = args->executable->options.replicas;
    return NULL;
}

PJRT_Error *pjrt_executable_partitions(PJRT_Executable_NumPartitions_Args *args)
{
    args->num_partitions = args->executable->options.partitions;
    return NULL;
}

PJRT_Error *pjrt_executable_output_count(PJRT_Executable_NumOutputs_Args *args)
{
    args->num_outputs = args->executable->results.count;
    return NULL;
}

PJRT_Error *pjrt_executable_output_types(PJRT_Executable_OutputElementTypes_Args *args)
{
    args->output_types = args->executable->results.types;
    args->num_output_types = args->executable->results.count;
    return NULL;
}

PJRT_Error *pjrt_executable_output_dimensions(PJRT_Executable_OutputDimensions_Args *args)
{
    args->num_outputs = args->executable->results.count;
    args->dims = args->executable->results.dims;
    args->dim_sizes = args->executable->results.ranks;
    return NULL;
}

PJRT_Error *pjrt_executable_parameter_memories(PJRT_Executable_ParameterMemoryKinds_Args *args)
{
    args->num_parameters = args->executable->parameters.count;
    args->memory_kinds = args->executable->parameters.memories;
    args->memory_kind_sizes = args->executable->parameters.memory_sizes;
    return NULL;
}

PJRT_Error *pjrt_executable_output_memories(PJRT_Executable_OutputMemoryKinds_Args *args)
{
    args->num_outputs = args->executable->results.count;
    args->memory_kinds = args->executable->results.memories;
    args->memory_kind_sizes = args->executable->results.memory_sizes;
    return NULL;
}

PJRT_Error *pjrt_executable_parameter_layouts(PJRT_Layouts_PJRT_Executable_GetParameterLayouts_Args *args)
{
    args->num_parameters = args->executable->parameters.count;
    args->layouts = args->executable->parameters.layouts;
    return NULL;
}

PJRT_Error *pjrt_executable_output_layouts(PJRT_Layouts_PJRT_Executable_GetOutputLayouts_Args *args)
{
    args->num_outputs = args->executable->results.count;
    args->layouts = args->executable->results.layouts;
    return NULL;
}

/* NULL says that the executable has no shardings. */
PJRT_Error *pjrt_executable_parameter_shardings(PJRT_Shardings_PJRT_Executable_ParameterShardings_Args *args)
{
    args->num_parameters = args->executable->parameters.count;
    args->shardings = args->executable->options.is_sharded ? args->executable->parameters.shardings : NULL;
    args->sharding_sizes = args->executable->parameters.sharding_sizes;
    return NULL;
}

PJRT_Error *pjrt_executable_output_shardings(PJRT_Shardings_PJRT_Executable_OutputShardings_Args *args)
{
    /* XLA's module without results gives an empty tuple, and a client expects that tuple's sharding. */
    static const char *const replicated[] = {""};
    static const size_t replicated_size[] = {0};
    const pjrt_ports *results = &args->executable->results;

    args->num_outputs = results->count;
    args->shardings = results->shardings;
    args->sharding_sizes = results->sharding_sizes;
    if (!args->executable->options.is_sharded) {
        args->shardings = NULL;
    } else if (results->count == 0) {
        args->num_outputs = 1;
        args->shardings = replicated;
        args->sharding_sizes = replicated_size;
    }
    return NULL;
}

static hlo_status count_bytes(void *total, const void *bytes, size_t size)
{
    (void)bytes;
    *(int64_t *)total += (int64_t)size;
    return HLO_OK;
}

static PJRT_Error *image_size(const PJRT_Executable *executable, int64_t *size)
{
    hlo_diag diag;

    *size = 0;
    return pjrt_status(hlo_program_write(NULL, executable->program, count_bytes, size, &diag), &diag);
}

PJRT_Error *pjrt_executable_code_size(PJRT_Executable_SizeOfGeneratedCodeInBytes_Args *args)
{
    return image_size(args->executable, &args->size_in_bytes);
}

static int64_t size_on_a_device(const pjrt_ports *ports)
{
    uint64_t size = 0;

    for (size_t i = 0; i < ports->count; i++)
        size += pjrt_size_of(&ports->at[i].shape);
    return (int64_t)size;
}

PJRT_Error *pjrt_executable_memory_stats(PJRT_Executable_GetCompiledMemoryStats_Args *args)
{
    PJRT_Executable *executable = args->executable;
    size_t count;
    const hlo_state_pair *state = hlo_program_state(executable->program, &count);

    *args = (PJRT_Executable_GetCompiledMemoryStats_Args){
        .struct_size = args->struct_size,
        .argument_size_in_bytes = size_on_a_device(&executable->parameters),
        .output_size_in_bytes = size_on_a_device(&executable->results),
        .temp_size_in_bytes = (int64_t)hlo_program_arena_size(executable->program)};
    for (size_t i = 0; i < count; i++) {
        hlo_tensor tensor = hlo_program_result(executable->program, state[i].result).tensor;
        args->alias_size_in_bytes += (int64_t)pjrt_tensor_size(&tensor);
    }
    args->peak_memory_in_bytes = args->total_size_in_bytes = args->total_allocation_bytes =
        args->argument_size_in_bytes + args->output_size_in_bytes - args->alias_size_in_bytes +
        args->temp_size_in_bytes;
    return image_size(executable, &args->generated_code_size_in_bytes);
}

PJRT_DELETER(free_options, PJRT_SerializedCompileOptions)

PJRT_Error *pjrt_executable_options(PJRT_Executable_GetCompileOptions_Args *args)
{
    pjrt_bytes options = hlo_proto_get(args->executable->record, RECORD_OPTIONS).bytes;
    proto_writer writer = {0};

    proto_append(&writer, options.at, options.length);
    return PJRT_HAND_OVER(args, writer, serialized_compile_options, free_options);
}
