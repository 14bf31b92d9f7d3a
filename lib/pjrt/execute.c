/* Runs an executable on the calling thread. Where a device's buffer is the program's whole tensor, the program uses it
 * as it is. Otherwise the devices' parts are gathered before the run, and dealt out after it. */
#include "base/float_mode.h"
#include "pjrt/host.h"
#include "pjrt/interrupt.h"
#include "tensor/codec.h"

typedef struct {
    const PJRT_LoadedExecutable_Execute_Args *args;
    const PJRT_Executable *executable;
    PJRT_Device *const *devices;
    size_t device_count;
    pjrt_host host;
    pjrt_pool pool;
    pjrt_storage **held; /* whatever the run reads and writes, but for the outputs */
    size_t held_count;
    pjrt_storage **inputs; /* of each argument, device by device */
    PJRT_Buffer **outputs; /* the same */
    hlo_tensor *arguments, *results;
} execution;

static PJRT_Error *choose_devices(execution *e)
{
    const PJRT_LoadedExecutable_Execute_Args *args = e->args;
    const PJRT_LoadedExecutable *loaded = args->executable;

    e->device_count = e->host.device_count = e->executable->options.count;
    e->devices = args->execute_device ? &args->execute_device : loaded->devices;
    if (loaded->is_deleted)
        return pjrt_invalid("the executable has been deleted");
    if (!e->devices)
        return pjrt_invalid("a portable executable needs an execute_device");
    if (args->execute_device && args->execute_device->client != loaded->client)
        return pjrt_invalid("execute_device belongs to another client");
    if (args->execute_device && e->device_count > 1)
        return pjrt_unimplemented("libhlo runs all %zu devices of an executable in one call, without an execute_device",
                                  e->device_count);
    if (args->num_devices != e->device_count)
        return pjrt_invalid("the executable runs on %zu devices, but num_devices is %zu", e->device_count,
                            args->num_devices);
    return NULL;
}

static PJRT_Error *check_lists(const execution *e)
{
    const PJRT_LoadedExecutable_Execute_Args *args = e->args;

    if (args->num_args != e->executable->parameters.count)
        return pjrt_invalid("%.200s takes %zu arguments, but num_args is %zu", e->executable->name,
                            e->executable->parameters.count, args->num_args);
    for (size_t d = 0; d < e->device_count; d++) {
        if (args->num_args > 0 && (!args->argument_lists || !args->argument_lists[d]))
            return pjrt_invalid("argument_lists has no list for device %zu", d);
        if (e->executable->results.count > 0 && (!args->output_lists || !args->output_lists[d]))
            return pjrt_invalid("output_lists has no list for device %zu", d);
    }
    return NULL;
}

/* A token carries nothing, so any buffer will do for one. */
static PJRT_Error *hold_argument(execution *e, size_t device, size_t index)
{
    PJRT_Buffer *buffer = e->args->argument_lists[device][index];
    const pjrt_shape *wanted = &e->executable->parameters.at[index].shape;

    if (!pjrt_is(buffer, PJRT_Buffer_KIND))
        return pjrt_invalid("argument %zu is null or not a buffer of libhlo's", index);
    if (buffer->memory->device != e->devices[device])
        return pjrt_invalid("argument %zu is on %s%s, but is needed on %s", index,
                            buffer->memory->device->description.text,
                            buffer->memory->device->client == e->host.client ? "" : " of another client",
                            e->devices[device]->description.text);
    if (wanted->dtype != HLO_TOKEN && !pjrt_same_shape(&buffer->shape, wanted))
        return pjrt_invalid("argument %zu is %s, but %.200s expects %s", index, pjrt_shape_text(&buffer->shape).text,
                            e->executable->name, pjrt_shape_text(wanted).text);

    pjrt_storage *storage = e->inputs[device * e->args->num_args + index] = pjrt_buffer_storage(buffer);
    if (!storage && buffer->is_unfinished)
        return pjrt_interrupted();
    if (!storage)
        return pjrt_invalid("argument %zu has been deleted or donated", index);
    e->held[e->held_count++] = storage;
    return NULL;
}

/* Memory that lasts until the run ends, or NULL. */
static void *temporary(execution *e, uint64_t size)
{
    pjrt_storage *storage = size <= SIZE_MAX ? pjrt_storage_new((size_t)size) : NULL;

    e->held[e->held_count++] = storage;
    return storage ? storage->data : NULL;
}

/* The place of a device's part in the whole tensor, and how much of that part lies inside it. */
static pjrt_view part_of(const pjrt_port *port, void *whole, size_t device, pjrt_shape *inside)
{
    pjrt_view all = pjrt_view_of(whole, &port->whole, NULL), part = all;
    int rank = port->whole.rank, stacked = rank - port->shape.rank;
    int64_t offset = 0;

    *inside = port->shape;
    for (int d = 0; port->starts && d < rank; d++) {
        int64_t start = port->starts[device * (size_t)rank + (size_t)d], rest = port->whole.dims[d] - start;

        offset += start * all.strides[d];
        if (d >= stacked) {
            part.strides[d - stacked] = all.strides[d];
            if (rest < inside->dims[d - stacked])
                inside->dims[d - stacked] = rest > 0 ? rest : 0;
        }
    }
    part.data += pjrt_size_of(inside) ? offset : 0;
    return part;
}

static size_t term_of(const pjrt_port *port, size_t device)
{
    return port->terms ? port->terms[device] : 0;
}

static void gather_term(const execution *e, size_t index, size_t term, void *whole)
{
    const pjrt_port *port = &e->executable->parameters.at[index];
    size_t first = port->starts ? 0 : port->holder, end = port->starts ? e->device_count : first + 1;

    for (size_t d = first; d < end; d++) {
        if (term_of(port, d) != term)
            continue;

        pjrt_shape inside;
        pjrt_view to = part_of(port, whole, d, &inside);
        pjrt_view from = pjrt_view_of(e->inputs[d * e->args->num_args + index]->data, &port->shape,
                                      &e->args->argument_lists[d][index]->layout);
        pjrt_copy(&to, &from, &inside);
    }
}

static void add_term(const pjrt_shape *shape, void *sum, const void *term)
{
    hlo_dtype part = hlo_real_dtype(shape->dtype);
    bool is_inexact = hlo_dtype_is(shape->dtype, HLO_KIND_INEXACT);

    for (size_t i = 0; i < pjrt_size_of(shape) / hlo_dtype_size(part); i++) {
        hlo_number a = hlo_get_element(part, sum, i), b = hlo_get_element(part, term, i);
        if (is_inexact)
            a.r += b.r;
        else
            a.i = (int64_t)((uint64_t)a.i + (uint64_t)b.i);
        hlo_set_element(part, sum, i, a);
    }
}

static void *gather(execution *e, size_t index)
{
    const pjrt_port *port = &e->executable->parameters.at[index];

    if (!port->starts && pjrt_is_row_major(&e->args->argument_lists[port->holder][index]->layout))
        return e->inputs[port->holder * e->args->num_args + index]->data;

    void *whole = temporary(e, pjrt_size_of(&port->whole));
    void *term = port->terms ? malloc(pjrt_size_of(&port->whole) + 1) : NULL;
    bool has_room = whole && (term || !port->terms);
    if (has_room)
        gather_term(e, index, 0, whole);
    for (size_t t = 1; has_room && t < port->term_count; t++) {
        gather_term(e, index, t, term);
        HLO_IN_IEEE_MODE(add_term(&port->whole, whole, term));
    }
    free(term);
    return has_room ? whole : NULL;
}

static PJRT_Error *bind_arguments(execution *e)
{
    const pjrt_ports *parameters = &e->executable->parameters;

    for (size_t d = 0; d < e->device_count; d++)
        for (size_t i = 0; i < parameters->count; i++)
            PJRT_TRY(hold_argument(e, d, i));
    for (size_t i = 0; i < parameters->count; i++) {
        const pjrt_port *port = &parameters->at[i];
        if (port->whole.dtype == HLO_TOKEN)
            continue;
        e->arguments[port->index] = (hlo_tensor){port->whole.dtype, port->whole.rank, port->whole.dims, gather(e, i)};
        if (!e->arguments[port->index].data)
            return pjrt_no_memory();
    }
    return NULL;
}

/* Whether the program can make the result in the first device's buffer. */
static bool is_direct(const pjrt_port *result)
{
    return result->whole.dtype != HLO_TOKEN && !result->starts && pjrt_is_row_major(&result->layout);
}

static PJRT_Error *bind_results(execution *e)
{
    const pjrt_ports *results = &e->executable->results;
    const hlo_program *program = e->executable->program;

    for (size_t i = 0; i < e->device_count * results->count; i++) {
        const pjrt_port *port = &results->at[i % results->count];
        if (!(e->outputs[i] = pjrt_buffer_new(e->devices[i / results->count]->memories[port->memory], &port->shape)))
            return pjrt_no_memory();
        e->outputs[i]->layout = port->layout;
    }
    for (size_t i = 0; i < hlo_program_result_count(program); i++)
        e->results[i] = hlo_program_result(program, i).tensor;
    for (size_t i = 0; i < results->count; i++)
        if (is_direct(&results->at[i]))
            e->results[results->at[i].index].data = e->outputs[i]->storage->data;
    for (hlo_tensor *result = e->results; result < e->results + hlo_program_result_count(program); result++)
        if (!result->data && !(result->data = temporary(e, pjrt_tensor_size(result))))
            return pjrt_no_memory();
    return NULL;
}

static bool may_donate(const execution *e, size_t index)
{
    const PJRT_ExecuteOptions *options = &e->host.options;

    for (size_t i = 0; i < options->num_non_donatable_input_indices; i++)
        if (options->non_donatable_input_indices[i] == (int64_t)index)
            return false;
    return e->executable->parameters.at[index].is_donated;
}

/* The position among all ports of the program's tensor `index`. Tokens are few, so it is not far from there. */
static size_t position_of(const pjrt_ports *ports, size_t index)
{
    size_t position = index;

    while (ports->at[position].whole.dtype == HLO_TOKEN || ports->at[position].index != index)
        position++;
    return position;
}

/* A result takes over its argument's memory if this run alone still refers to that. */
static void update_in_place(execution *e, hlo_state_pair pair)
{
    size_t parameter = position_of(&e->executable->parameters, pair.parameter);
    size_t result = position_of(&e->executable->results, pair.result);
    PJRT_Buffer *output = e->outputs[result];
    pjrt_storage *storage = e->inputs[parameter];

    if (storage->references > 1 || storage->is_foreign || storage->data != e->arguments[pair.parameter].data ||
        !is_direct(&e->executable->results.at[result]))
        return;
    storage->references++;
    pjrt_storage_release(output->storage);
    output->storage = storage;
    e->results[pair.result].data = storage->data;
}

static void donate(execution *e)
{
    const hlo_program *program = e->executable->program;
    size_t count;
    const hlo_state_pair *state = hlo_program_state(program, &count);

    for (size_t i = 0; i < e->args->num_args; i++)
        for (size_t d = 0; d < e->device_count && may_donate(e, i); d++)
            pjrt_buffer_empty(e->args->argument_lists[d][i]);
    for (size_t i = 0; i < count && e->device_count == 1; i++)
        if (state[i].result < hlo_trim_results(program, NULL))
            update_in_place(e, state[i]);
}

static void deal_out(execution *e, size_t index)
{
    pjrt_port port = e->executable->results.at[index];
    const hlo_tensor *result = &e->results[port.index];

    /* A bounded dimension has its real size now. */
    for (int d = 0; e->device_count == 1 && d < result->rank; d++)
        e->outputs[index]->shape.dims[d] = port.shape.dims[d] = port.whole.dims[d] = result->dims[d];
    for (size_t d = is_direct(&port) ? 1 : 0; d < e->device_count; d++) {
        void *data = e->outputs[d * e->executable->results.count + index]->storage->data;
        pjrt_shape inside;
        pjrt_view from = part_of(&port, result->data, d, &inside), to = pjrt_view_of(data, &port.shape, &port.layout);

        /* The first term of an unreduced result is the whole sum, and the others are zeros. */
        if (!pjrt_same_shape(&inside, &port.shape) || term_of(&port, d) > 0)
            memset(data, 0, pjrt_size_of(&port.shape));
        if (term_of(&port, d) == 0)
            pjrt_copy(&to, &from, &inside);
    }
}

static void finish_results(execution *e)
{
    const pjrt_ports *results = &e->executable->results;

    hlo_trim_results(e->executable->program, e->results);
    for (size_t i = 0; i < results->count; i++)
        if (results->at[i].whole.dtype != HLO_TOKEN)
            deal_out(e, i);
    for (size_t d = 0; e->args->device_complete_events && d < e->device_count; d++)
        e->args->device_complete_events[d] = pjrt_done();
}

/* An interrupted run fails through its results and its events, as on a device that works by itself. Python then raises
 * KeyboardInterrupt as soon as the call is back, where an error of the call's own would come before that. */
static PJRT_Error *abandon_results(execution *e)
{
    PJRT_Event **events = e->args->device_complete_events;

    for (size_t i = 0; i < e->device_count * e->executable->results.count; i++) {
        pjrt_buffer_empty(e->outputs[i]);
        e->outputs[i]->is_unfinished = true;
    }
    for (size_t d = 0; events && d < e->device_count; d++) {
        events[d] = pjrt_failed(pjrt_interrupted());
        if (events[d])
            continue;
        while (d-- > 0)
            pjrt_event_destroy(&(PJRT_Event_Destroy_Args){.event = events[d]});
        return pjrt_no_memory();
    }
    return NULL;
}

static void hand_over(execution *e)
{
    size_t count = e->executable->results.count;

    for (size_t i = 0; i < e->device_count * count; i++)
        e->args->output_lists[i / count][i % count] = pjrt_retain(e->outputs[i]);
}

/* A client that means to go on after Ctrl-C, as to save its state, keeps its run until the second. */
static const volatile int *watch_interrupts(const PJRT_Client *client)
{
    return pjrt_watch_interrupts(client->handles_interrupts && client->handles_interrupts() ? 2 : 1);
}

/* Nothing is donated until nothing but the run itself can fail. */
static PJRT_Error *run(execution *e)
{
    const hlo_program *program = e->executable->program;
    uint64_t arena_size = hlo_program_arena_size(program);
    hlo_diag diag;

    PJRT_TRY(bind_arguments(e));
    PJRT_TRY(bind_results(e));

    void *arena = temporary(e, arena_size);
    if (!arena)
        return pjrt_fail(PJRT_Error_Code_RESOURCE_EXHAUSTED,
                         "libhlo is out of memory for an arena of %" PRIu64 " bytes", arena_size);
    donate(e);
    e->host.trace = pjrt_trace_begin(e->args->executable->executable, e->devices);

    hlo_run_options options = pjrt_run_options(&e->host);
    options.cancel = watch_interrupts(e->host.client);
    hlo_status status = hlo_run(program, arena, (size_t)arena_size, e->arguments, hlo_program_parameter_count(program),
                                e->results, hlo_program_result_count(program), &options, &diag);
    bool is_interrupted = status == HLO_CANCELLED && !e->host.error && options.cancel && *options.cancel;
    pjrt_end_watch(options.cancel);
    pjrt_trace_end(e->host.trace);
    if (is_interrupted)
        PJRT_TRY(abandon_results(e));
    else if (status == HLO_OK)
        finish_results(e);
    else
        return e->host.error ? e->host.error : pjrt_status(status, &diag);
    hand_over(e);
    return NULL;
}

PJRT_Error *pjrt_execute(PJRT_LoadedExecutable_Execute_Args *args)
{
    execution e = {.args = args, .executable = args->executable->executable, .host.client = args->executable->client};

    PJRT_TRY(choose_devices(&e));
    PJRT_TRY(check_lists(&e));
    PJRT_TRY(pjrt_read_execute_options(args->options, &e.host));

    size_t inputs = e.device_count * args->num_args, outputs = e.device_count * e.executable->results.count;
    size_t results = hlo_program_result_count(e.executable->program);
    e.held = pjrt_room(&e.pool, inputs + args->num_args + results + 1, sizeof *e.held);
    e.inputs = pjrt_room(&e.pool, inputs, sizeof *e.inputs);
    e.outputs = pjrt_room(&e.pool, outputs, sizeof *e.outputs);
    e.arguments = pjrt_room(&e.pool, args->num_args, sizeof *e.arguments);
    e.results = pjrt_room(&e.pool, results, sizeof *e.results);

    /* A callback or another thread may destroy the executable, and its client, during the run. */
    pjrt_retain(args->executable);
    PJRT_Error *error = e.pool.has_failed ? pjrt_no_memory() : run(&e);
    for (size_t i = 0; i < e.held_count; i++)
        pjrt_storage_release(e.held[i]);
    for (size_t i = 0; e.outputs && i < outputs; i++)
        pjrt_buffer_release(e.outputs[i]);
    pjrt_pool_release(&e.pool);
    pjrt_loaded_release(args->executable);
    return error;
}
