/* A PJRT client: it loads a plugin, compiles dot(x, y) / 2, serializes the executable, loads it again and runs it.
 *
 *   cc -Iinclude examples/pjrt_client.c -ldl -o pjrt_client && ./pjrt_client build/lib/pjrt/libhlo_pjrt.so
 *
 * It does not link libhlo, and builds as well with XLA's xla/pjrt/c/pjrt_c_api.h in place of pjrt/abi.h. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pjrt/abi.h"

static char module[] = "func.func @main(%x: tensor<2x2xf32>, %y: tensor<2x2xf32>) -> tensor<2x2xf32> {"
                       "  %dot = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0]"
                       "      : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>"
                       "  %two = stablehlo.constant dense<2.0> : tensor<2x2xf32>"
                       "  %half = stablehlo.divide %dot, %two : tensor<2x2xf32>"
                       "  return %half : tensor<2x2xf32>"
                       "}";

static const PJRT_Api *api;

static void check(PJRT_Error *error)
{
    PJRT_Error_Message_Args args = {.struct_size = sizeof args, .error = error};

    if (!error)
        return;
    api->PJRT_Error_Message(&args);
    fprintf(stderr, "%.*s\n", (int)args.message_size, args.message);
    exit(EXIT_FAILURE);
}

/* Declares the arguments of a slot as `name`, and calls it. Its outputs are then in `name` too. */
#define CALL(slot, name, ...)                                     \
    slot##_Args name = {.struct_size = sizeof name, __VA_ARGS__}; \
    check(api->slot(&name))

static void load_plugin(const char *path)
{
    void *library = dlopen(path, RTLD_NOW), *symbol = library ? dlsym(library, "GetPjrtApi") : NULL;
    const PJRT_Api *(*get_api)(void);

    if (!symbol) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    memcpy((void *)&get_api, (void *)&symbol, sizeof get_api);
    api = get_api();
    CALL(PJRT_Plugin_Initialize, initialize, .extension_start = NULL);
}

static void finish(PJRT_Event *event)
{
    CALL(PJRT_Event_Await, await, .event = event);
    CALL(PJRT_Event_Destroy, destroy, .event = event);
}

static PJRT_LoadedExecutable *compile(PJRT_Client *client)
{
    PJRT_Program program = {sizeof program, NULL, module, strlen(module), "mlir", strlen("mlir")};

    CALL(PJRT_Client_Compile, compiled, .client = client, .program = &program);
    return compiled.executable;
}

/* The bytes could as well go through a file, to another process. */
static PJRT_LoadedExecutable *reload(PJRT_Client *client, PJRT_LoadedExecutable *original)
{
    CALL(PJRT_LoadedExecutable_GetExecutable, unloaded, .loaded_executable = original);
    CALL(PJRT_Executable_Serialize, saved, .executable = unloaded.executable);
    CALL(PJRT_Executable_Destroy, destroy, .executable = unloaded.executable);
    CALL(PJRT_LoadedExecutable_Destroy, destroy_loaded, .executable = original);

    CALL(PJRT_Executable_DeserializeAndLoad, loaded, .client = client, .serialized_executable = saved.serialized_bytes,
         .serialized_executable_size = saved.serialized_bytes_size);
    saved.serialized_executable_deleter(saved.serialized_executable);
    return loaded.loaded_executable;
}

static PJRT_Buffer *upload(PJRT_Client *client, const float matrix[4])
{
    static const int64_t dims[] = {2, 2};

    CALL(PJRT_Client_AddressableDevices, devices, .client = client);
    CALL(PJRT_Client_BufferFromHostBuffer, made, .client = client, .data = matrix, .type = PJRT_Buffer_Type_F32,
         .dims = dims, .num_dims = 2, .device = devices.addressable_devices[0]);
    finish(made.done_with_host_buffer);
    return made.buffer;
}

static void run(PJRT_Client *client, PJRT_LoadedExecutable *executable, float result[4])
{
    PJRT_Buffer *buffers[3] = {upload(client, (float[]){1, 2, 3, 4}), upload(client, (float[]){2, 3, 4, 5})};
    PJRT_Buffer *const *arguments = buffers, **outputs = buffers + 2;
    PJRT_ExecuteOptions options = {.struct_size = sizeof options};
    PJRT_Event *done;

    CALL(PJRT_LoadedExecutable_Execute, execute, .executable = executable, .options = &options,
         .argument_lists = &arguments, .num_devices = 1, .num_args = 2, .output_lists = &outputs,
         .device_complete_events = &done);
    finish(done);
    CALL(PJRT_Buffer_ToHostBuffer, copy, .src = outputs[0], .dst = result, .dst_size = 4 * sizeof *result);
    finish(copy.event);
    for (int i = 0; i < 3; i++) {
        CALL(PJRT_Buffer_Destroy, destroy, .buffer = buffers[i]);
    }
}

int main(int argc, char **argv)
{
    float result[4];

    if (argc != 2) {
        fprintf(stderr, "usage: %s PLUGIN.so\n", argv[0]);
        return EXIT_FAILURE;
    }
    load_plugin(argv[1]);
    CALL(PJRT_Client_Create, created, .num_options = 0);

    PJRT_LoadedExecutable *executable = reload(created.client, compile(created.client));
    run(created.client, executable, result);
    printf("dot(x, y) / 2 = (%g, %g, %g, %g)\n", result[0], result[1], result[2], result[3]);

    CALL(PJRT_LoadedExecutable_Destroy, destroy_executable, .executable = executable);
    CALL(PJRT_Client_Destroy, destroy_client, .client = created.client);
    return EXIT_SUCCESS;
}
