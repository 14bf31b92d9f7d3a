/* Reads an executable's record, and checks it against the program. */
#include <stdio.h>

#include "pjrt/sharding.h"

static PJRT_Error *mismatch(void)
{
    return pjrt_fail(PJRT_Error_Code_DATA_LOSS, "the executable is damaged: its record does not suit its program");
}

static PJRT_Error *read_memory(pjrt_bytes kind, int *memory)
{
    for (*memory = 0; *memory < PJRT_MEMORY_KINDS; ++*memory)
        if (kind.length == 0 || pjrt_equals(kind, pjrt_memory_kinds[*memory]))
            return NULL;
    return pjrt_invalid("libhlo has no memory of the kind '%.*s'", pjrt_quoted_size(kind), kind.at);
}

/* Device i has index i of the leading dimension. */
static PJRT_Error *unstack(pjrt_pool *pool, size_t count, pjrt_port *port)
{
    size_t rank = (size_t)port->whole.rank;

    if (rank == 0 || port->whole.dims[0] != (int64_t)count)
        return mismatch();
    port->shape.rank--;
    memcpy(port->shape.dims, port->whole.dims + 1, (rank - 1) * sizeof *port->shape.dims);
    port->starts = pjrt_room(pool, count * rank, sizeof *port->starts);
    for (size_t i = 0; port->starts && i < count; i++)
        port->starts[i * rank] = (int64_t)i;
    return NULL;
}

static PJRT_Error *read_tensor_port(PJRT_Executable *executable, pjrt_bytes message, hlo_tensor tensor, pjrt_port *port)
{
    const pjrt_options *options = &executable->options;

    if (tensor.dtype == HLO_NO_DTYPE)
        return mismatch();
    PJRT_TRY(pjrt_read_shape(pjrt_type_of(tensor.dtype), tensor.dims, (size_t)tensor.rank, &port->whole));
    port->shape = port->whole;
    port->is_donated = hlo_proto_get(message, PORT_IS_DONATED).value;
    if (options->is_stacked)
        return unstack(&executable->pool, options->count, port);
    if (options->is_sharded)
        return pjrt_shard(&executable->pool, pjrt_keep(&executable->pool, hlo_proto_get(message, PORT_SHARDING).bytes),
                          options->count, port);
    return NULL;
}

static PJRT_Error *read_ports(PJRT_Executable *executable, uint64_t field, pjrt_ports *ports)
{
    const hlo_program *program = executable->program;
    bool are_results = field == RECORD_RESULT;
    pjrt_bytes rest = executable->record;
    size_t tensors = 0;
    hlo_proto_field item;

    ports->count = hlo_proto_count(rest, field);
    if (!(ports->at = pjrt_room(&executable->pool, ports->count, sizeof *ports->at)))
        return pjrt_no_memory();
    for (pjrt_port *port = ports->at; hlo_proto_next(&rest, field, &item); port++) {
        hlo_port next = are_results ? hlo_program_result(program, tensors) : hlo_program_parameter(program, tensors);

        PJRT_TRY(read_memory(hlo_proto_get(item.bytes, PORT_MEMORY).bytes, &port->memory));
        port->shape.dtype = port->whole.dtype = HLO_TOKEN;
        if (!hlo_proto_get(item.bytes, PORT_IS_TOKEN).value) {
            port->index = tensors++;
            PJRT_TRY(read_tensor_port(executable, item.bytes, next.tensor, port));
        }
        PJRT_TRY(pjrt_parse_layout(pjrt_keep(&executable->pool, hlo_proto_get(item.bytes, PORT_LAYOUT).bytes),
                                   port->shape.rank, &port->layout));
    }

    size_t wanted = are_results ? hlo_trim_results(program, NULL) : hlo_program_parameter_count(program);
    return tensors == wanted ? NULL : mismatch();
}

/* Any sharding is right for a result that the record leaves open, as it does those in a tuple. Its caller most likely
 * wants that of a parameter with the same dimensions, as after an elementwise op or a step of training. */
static void follow_parameter(const pjrt_ports *parameters, pjrt_port *result)
{
    for (size_t i = 0; i < parameters->count && result->is_open; i++) {
        const pjrt_port *parameter = &parameters->at[i];
        pjrt_shape retyped = parameter->whole;

        retyped.dtype = result->whole.dtype;
        if (parameter->starts && !parameter->terms && pjrt_same_shape(&retyped, &result->whole)) {
            memcpy(result->shape.dims, parameter->shape.dims, sizeof result->shape.dims);
            result->starts = parameter->starts;
            result->sharding = parameter->sharding;
            result->is_open = false;
        }
    }
}

/* XLA takes a donated buffer only if a result can use it, and clients count on keeping the others. */
static void keep_if_useless(pjrt_port *parameter, const pjrt_ports *results)
{
    bool is_useful = false;

    for (size_t i = 0; parameter->is_donated && i < results->count && !is_useful; i++)
        is_useful = pjrt_size_of(&results->at[i].shape) == pjrt_size_of(&parameter->shape);
    parameter->is_donated = is_useful;
}

static void describe_ports(pjrt_pool *pool, pjrt_ports *ports)
{
    size_t count = ports->count, dims = 0;

    for (size_t i = 0; i < count; i++)
        dims += (size_t)ports->at[i].shape.rank;
    ports->memories = pjrt_room(pool, count, sizeof *ports->memories);
    ports->memory_sizes = pjrt_room(pool, count, sizeof *ports->memory_sizes);
    ports->shardings = pjrt_room(pool, count, sizeof *ports->shardings);
    ports->sharding_sizes = pjrt_room(pool, count, sizeof *ports->sharding_sizes);
    ports->layouts = pjrt_room(pool, count, sizeof *ports->layouts);
    ports->types = pjrt_room(pool, count, sizeof *ports->types);
    ports->ranks = pjrt_room(pool, count, sizeof *ports->ranks);
    ports->dims = pjrt_room(pool, dims, sizeof *ports->dims);
    dims = 0;
    for (size_t i = 0; i < count && !pool->has_failed; i++) {
        pjrt_port *port = &ports->at[i];

        ports->memories[i] = pjrt_memory_kinds[port->memory];
        ports->memory_sizes[i] = strlen(ports->memories[i]);
        /* An empty OpSharding is the replicated one. */
        ports->shardings[i] = port->sharding.at ? port->sharding.at : "";
        ports->sharding_sizes[i] = port->sharding.length;
        ports->layouts[i] = &port->layout;
        ports->types[i] = pjrt_type_of(port->shape.dtype);
        ports->ranks[i] = (size_t)port->shape.rank;
        for (int d = 0; d < port->shape.rank; d++)
            ports->dims[dims++] = port->shape.dims[d];
    }
}

PJRT_Error *pjrt_read_record(PJRT_Executable *executable, pjrt_bytes record)
{
    pjrt_pool *pool = &executable->pool;
    const hlo_program *program = executable->program;

    record = executable->record = (pjrt_bytes){pjrt_keep(pool, record), record.length};
    if (pool->has_failed)
        return pjrt_no_memory();
    executable->name = pjrt_keep(pool, hlo_proto_get(record, RECORD_NAME).bytes);
    snprintf(executable->fingerprint, sizeof executable->fingerprint, "%016" PRIx64, pjrt_hash(record));
    PJRT_TRY(pjrt_read_options(hlo_proto_get(record, RECORD_OPTIONS).bytes, &executable->options));
    if (executable->options.count > 1 && hlo_trim_results(program, NULL) < hlo_program_result_count(program))
        return pjrt_unimplemented("libhlo cannot give results with bounded dimensions to several devices");
    PJRT_TRY(read_ports(executable, RECORD_PARAMETER, &executable->parameters));
    PJRT_TRY(read_ports(executable, RECORD_RESULT, &executable->results));
    for (size_t i = 0; i < executable->results.count; i++)
        follow_parameter(&executable->parameters, &executable->results.at[i]);
    for (size_t i = 0; executable->options.is_sharded && i < executable->parameters.count; i++)
        keep_if_useless(&executable->parameters.at[i], &executable->results);
    describe_ports(pool, &executable->parameters);
    describe_ports(pool, &executable->results);
    return pool->has_failed ? pjrt_no_memory() : NULL;
}
