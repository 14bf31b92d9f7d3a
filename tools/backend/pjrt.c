/* The backend `pjrt:PLUGIN.so`: the first device of any PJRT plugin. It uses only slots that the oldest plugins have.
 * The child ends right after, which frees everything. */
#include "backend/kinds.h"

#ifdef HAVE_DLOPEN
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "pjrt/abi.h"

static const PJRT_Api *api;

static const hlo_dtype dtypes[] = {
    HLO_NO_DTYPE,
#define TYPE(name) HLO_##name,
#include "pjrt/types.def"
#undef TYPE
};

static int check(PJRT_Error *error, const char *slot)
{
    PJRT_Error_Message_Args args = {.struct_size = sizeof args, .error = error};

    if (!error)
        return EXIT_OK;
    api->PJRT_Error_Message(&args);
    fprintf(stderr, "%s: %.*s\n", slot, (int)args.message_size, args.message);
    return EXIT_REFUSED;
}

static int missing(const char *slot)
{
    fprintf(stderr, "the plugin has no %s\n", slot);
    return EXIT_UNAVAILABLE;
}

/* Calls a slot, and gives an exit status. */
#define CALL(Name, args)                                                                        \
    (offsetof(PJRT_Api, PJRT_##Name) < api->struct_size && api->PJRT_##Name                     \
         ? ((args)->struct_size = sizeof *(args), check(api->PJRT_##Name(args), "PJRT_" #Name)) \
         : missing("PJRT_" #Name))

static int await(PJRT_Event *event)
{
    PJRT_Event_Await_Args args = {.event = event};

    return event ? CALL(Event_Await, &args) : EXIT_OK;
}

static bool load_plugin(const char *path)
{
    char file[PATH_ROOM];
    const PJRT_Api *(*get_api)(void);

    if (!path || !*path)
        return fputs("name the plugin: --backend pjrt:PLUGIN.so\n", stderr), false;
    /* Without a slash, dlopen would search the system's folders instead. */
    snprintf(file, sizeof file, "%s%s", strchr(path, '/') ? "" : "./", path);

    void *library = dlopen(file, RTLD_LAZY), *symbol = library ? dlsym(library, "GetPjrtApi") : NULL;
    if (!symbol)
        return fprintf(stderr, "cannot load the PJRT plugin: %s\n", dlerror()), false;
    memcpy((void *)&get_api, (void *)&symbol, sizeof get_api);
    api = get_api();
    if (!api || api->pjrt_api_version.major_version != PJRT_API_MAJOR)
        return fprintf(stderr, "the plugin does not have version %d of PJRT's C API\n", PJRT_API_MAJOR), false;
    return true;
}

typedef struct {
    const trial *trial;
    memory memory;
    PJRT_Client *client;
    PJRT_LoadedExecutable *executable;
    PJRT_Device *device;
} session;

static int open_client(session *s)
{
    PJRT_Plugin_Initialize_Args initialize = {0};
    PJRT_Client_Create_Args create = {0};

    TRY(CALL(Plugin_Initialize, &initialize));
    TRY(CALL(Client_Create, &create));
    s->client = create.client;
    return EXIT_OK;
}

static int compile(session *s)
{
    /* A CompileOptionsProto whose build options are device_ordinal = -1, num_replicas = 1 and num_partitions = 1. */
    static const char options[] = "\x1a\x0f\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x20\x01\x28\x01";
    PJRT_Program program = {.struct_size = sizeof program, .format = "mlir", .format_size = strlen("mlir")};
    FILE *text = open_memstream(&program.code, &program.code_size);
    hlo_diag diag = {.message = "out of memory"};

    if (!text || hlo_module_print(s->trial->module, HLO_PRINT_STABLEHLO, write_to_stream, text, &diag) != HLO_OK ||
        fclose(text) != 0)
        return refuse("pjrt", "the module cannot be handed over: %s", diag.message);

    PJRT_Client_Compile_Args args = {.client = s->client,
                                     .program = &program,
                                     .compile_options = options,
                                     .compile_options_size = sizeof options - 1};
    TRY(CALL(Client_Compile, &args));
    s->executable = args.executable;

    PJRT_LoadedExecutable_AddressableDevices_Args devices = {.executable = s->executable};
    TRY(CALL(LoadedExecutable_AddressableDevices, &devices));
    if (devices.num_addressable_devices != 1)
        return refuse("pjrt", "the executable needs %zu devices", devices.num_addressable_devices);
    s->device = devices.addressable_devices[0];
    return EXIT_OK;
}

static int upload(const session *s, const hlo_tensor *tensor, PJRT_Buffer **buffer)
{
    PJRT_Client_BufferFromHostBuffer_Args args = {.client = s->client,
                                                  .data = tensor->data,
                                                  .dims = tensor->dims,
                                                  .num_dims = (size_t)tensor->rank,
                                                  .device = s->device};

    for (size_t type = 1; type < COUNT(dtypes); type++)
        if (dtypes[type] == tensor->dtype)
            args.type = (PJRT_Buffer_Type)type;
    if (args.type == PJRT_Buffer_Type_INVALID)
        return refuse("pjrt", "PJRT has no buffers of %s", hlo_dtype_name(tensor->dtype));
    TRY(CALL(Client_BufferFromHostBuffer, &args));
    *buffer = args.buffer;
    return await(args.done_with_host_buffer);
}

/* A token goes as JAX passes it. */
static int upload_all(session *s, PJRT_Buffer ***buffers, size_t *count)
{
    const hlo_tensor token = {HLO_PRED, 1, (const int64_t[]){0}, (char[]){0}}, *next = s->trial->args;

    for (*count = 0; hlo_module_parameter_placement(s->trial->module, *count);)
        ++*count;
    if (!(*buffers = hold(&s->memory, *count, sizeof **buffers)))
        return EXIT_REFUSED;
    for (size_t i = 0; i < *count; i++)
        TRY(upload(s, hlo_module_parameter_placement(s->trial->module, i)->is_token ? &token : next++, &(*buffers)[i]));
    return EXIT_OK;
}

/* A bounded dimension has its real size only among the unpadded ones. */
static int describe(const session *s, PJRT_Buffer *buffer, size_t index, hlo_tensor *tensor)
{
    hlo_tensor declared = hlo_module_result(s->trial->module, index).tensor;
    PJRT_Buffer_ElementType_Args type = {.buffer = buffer};
    PJRT_Buffer_Dimensions_Args padded = {.buffer = buffer};
    PJRT_Buffer_UnpaddedDimensions_Args unpadded = {.buffer = buffer};

    TRY(CALL(Buffer_ElementType, &type));
    if (type.type == PJRT_Buffer_Type_INVALID || (size_t)type.type >= COUNT(dtypes))
        return refuse("pjrt", "result %zu has the unknown element type %d", index, (int)type.type);
    TRY(CALL(Buffer_Dimensions, &padded));
    *tensor = (hlo_tensor){dtypes[type.type], (int)padded.num_dims, padded.dims, NULL};
    if (hlo_tensor_count(&declared) == HLO_DYNAMIC) {
        TRY(CALL(Buffer_UnpaddedDimensions, &unpadded));
        tensor->dims = unpadded.unpadded_dims;
    }
    return EXIT_OK;
}

/* Without a layout, the elements would come in the device's order. */
static int download(session *s, PJRT_Buffer *buffer, hlo_tensor *tensor)
{
    int64_t *order = hold(&s->memory, (size_t)tensor->rank, sizeof *order);

    if (!order)
        return EXIT_REFUSED;
    TRY(hold_elements(&s->memory, tensor));
    for (int i = 0; i < tensor->rank; i++)
        order[i] = tensor->rank - 1 - i;

    PJRT_Buffer_MemoryLayout layout = {.struct_size = sizeof layout,
                                       .type = PJRT_Buffer_MemoryLayout_Type_Tiled,
                                       .tiled = {.struct_size = sizeof layout.tiled,
                                                 .minor_to_major = order,
                                                 .minor_to_major_size = (size_t)tensor->rank}};
    PJRT_Buffer_ToHostBuffer_Args args = {.src = buffer,
                                          .host_layout = &layout,
                                          .dst = tensor->data,
                                          .dst_size = (size_t)hlo_tensor_count(tensor) * hlo_dtype_size(tensor->dtype)};
    TRY(CALL(Buffer_ToHostBuffer, &args));
    return await(args.event);
}

static int write_results(session *s, PJRT_Buffer **outputs, size_t output_count)
{
    hlo_tensor *results = hold(&s->memory, output_count, sizeof *results);
    size_t count = 0;

    for (size_t i = 0; results && i < output_count; i++) {
        const hlo_placement *placement = hlo_module_result_placement(s->trial->module, i);
        if (placement && placement->is_token)
            continue;
        TRY(describe(s, outputs[i], count, &results[count]));
        TRY(download(s, outputs[i], &results[count++]));
    }
    return results ? write_trial_results(s->trial, results, count) : EXIT_REFUSED;
}

static int run(session *s)
{
    PJRT_LoadedExecutable_GetExecutable_Args unloaded = {.loaded_executable = s->executable};
    TRY(CALL(LoadedExecutable_GetExecutable, &unloaded));

    PJRT_Executable_NumOutputs_Args counted = {.executable = unloaded.executable};
    TRY(CALL(Executable_NumOutputs, &counted));

    PJRT_Buffer **inputs, **outputs = hold(&s->memory, counted.num_outputs, sizeof *outputs);
    PJRT_ExecuteOptions options = {.struct_size = sizeof options};
    PJRT_Event *done = NULL;
    PJRT_LoadedExecutable_Execute_Args args = {.executable = s->executable,
                                               .options = &options,
                                               .argument_lists = (PJRT_Buffer *const *const *)&inputs,
                                               .num_devices = 1,
                                               .output_lists = &outputs,
                                               .device_complete_events = &done};
    TRY(outputs ? upload_all(s, &inputs, &args.num_args) : EXIT_REFUSED);
    TRY(CALL(LoadedExecutable_Execute, &args));
    TRY(await(done));
    return write_results(s, outputs, counted.num_outputs);
}

int run_on_pjrt(void *user)
{
    session s = {.trial = user};

    if (!load_plugin(s.trial->variant) || open_client(&s) != EXIT_OK)
        return EXIT_UNAVAILABLE;
    TRY(compile(&s));
    return chosen_backend.compiles_only ? EXIT_OK : run(&s);
}
#else
int run_on_pjrt(void *user)
{
    (void)user;
    fputs("this build of hlo cannot load libraries\n", stderr);
    return EXIT_UNAVAILABLE;
}
#endif
