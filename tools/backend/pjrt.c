/* The backend `pjrt:PLUGIN.so`: any PJRT plugin, on as many devices as the module asks for. It needs only slots that
 * the oldest plugins have. The child ends right after, which frees everything. */
#include "backend/pjrt.h"

#ifdef HAVE_DLOPEN
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

const PJRT_Api *plugin;

int check_slot(PJRT_Error *error, const char *slot)
{
    PJRT_Error_Message_Args args = {.struct_size = sizeof args, .error = error};

    if (!error)
        return EXIT_OK;
    plugin->PJRT_Error_Message(&args);
    fprintf(stderr, "%s: %.*s\n", slot, (int)args.message_size, args.message);
    return EXIT_REFUSED;
}

int missing_slot(const char *slot)
{
    fprintf(stderr, "the plugin has no %s\n", slot);
    return EXIT_UNAVAILABLE;
}

int await(PJRT_Event *event)
{
    PJRT_Event_Await_Args args = {.event = event};

    return event ? CALL(Event_Await, &args) : EXIT_OK;
}

static bool load_plugin(const char *path)
{
    char file[PATH_ROOM];
    const PJRT_Api *(*get_api)(void);

    if (!path || !*path) {
        fputs("name the plugin: --backend pjrt:PLUGIN.so\n", stderr);
        return false;
    }
    /* Without a slash, dlopen would search the system's folders instead. */
    snprintf(file, sizeof file, "%s%s", strchr(path, '/') ? "" : "./", path);

    void *library = dlopen(file, RTLD_LAZY), *symbol = library ? dlsym(library, "GetPjrtApi") : NULL;
    if (!symbol) {
        fprintf(stderr, "cannot load the PJRT plugin: %s\n", dlerror());
        return false;
    }
    memcpy((void *)&get_api, (void *)&symbol, sizeof get_api);
    plugin = get_api();
    if (!plugin || plugin->pjrt_api_version.major_version != PJRT_API_MAJOR) {
        fprintf(stderr, "the plugin does not have version %d of PJRT's C API\n", PJRT_API_MAJOR);
        return false;
    }
    return true;
}

int not_given(const char *why)
{
    fprintf(stderr, "%s\n", why);
    return EXIT_NOT_GIVEN;
}

/* Plugins refuse options that they do not know, so those that simulate their devices are asked by the environment. */
static void ask_for_devices(size_t count)
{
    const char *flags = getenv("XLA_FLAGS") ? getenv("XLA_FLAGS") : "";
    char text[PATH_ROOM];

    snprintf(text, sizeof text, "%zu", count);
    setenv("HLO_DEVICES", text, false);
    if (snprintf(text, sizeof text, "--xla_force_host_platform_device_count=%zu %s", count, flags) < (int)sizeof text)
        setenv("XLA_FLAGS", text, true);
}

static int open_client(session *s)
{
    PJRT_Plugin_Initialize_Args initialize = {0};
    PJRT_Client_Create_Args create = {0};

    TRY(CALL(Plugin_Initialize, &initialize));
    TRY(CALL(Client_Create, &create));
    s->client = create.client;
    return EXIT_OK;
}

static int check_device_count(const session *s)
{
    PJRT_Client_AddressableDevices_Args devices = {.client = s->client};

    TRY(CALL(Client_AddressableDevices, &devices));
    if (devices.num_addressable_devices >= s->device_count)
        return EXIT_OK;
    fprintf(stderr, "the module needs %zu devices, and the plugin has %zu\n", s->device_count,
            devices.num_addressable_devices);
    return EXIT_NOT_GIVEN;
}

/* Each byte of a varint has so many bits of the number, and one that says whether more follow. */
enum { VARINT_BITS = 7, VARINT_MORE = 0x80 };

static char *put_varint(char *at, uint64_t number)
{
    for (; number >= VARINT_MORE; number >>= VARINT_BITS)
        *at++ = (char)(number | VARINT_MORE);
    *at++ = (char)number;
    return at;
}

enum { OPTIONS_ROOM = 64 };

/* Writes a CompileOptionsProto, and gives its size. */
static size_t write_options(hlo_grid grid, char options[OPTIONS_ROOM])
{
    enum { TYPE_BITS = 3, BYTES = 2, BUILD_OPTIONS = 3 };
    enum { ORDINAL = 1, REPLICAS = 4, PARTITIONS = 5, USES_SPMD = 6, USES_SHARDY = 19 };
    bool is_sharded = grid.partitions > 1 && !grid.is_partitioned;
    const int64_t fields[][2] = {{ORDINAL, -1},
                                 {REPLICAS, grid.replicas},
                                 {PARTITIONS, grid.partitions},
                                 {USES_SPMD, is_sharded},
                                 {USES_SHARDY, grid.uses_shardy}};
    char *start = options + 2, *at = start;

    for (size_t i = 0; i < COUNT(fields); i++)
        at = put_varint(put_varint(at, (uint64_t)fields[i][0] << TYPE_BITS), (uint64_t)fields[i][1]);
    options[0] = BUILD_OPTIONS << TYPE_BITS | BYTES;
    options[1] = (char)(at - start);
    return (size_t)(at - options);
}

/* PJRT has no format for HLO text. */
static int choose_program(const trial *t, PJRT_Program *program)
{
    hlo_diag diag = {.message = "out of memory"};

    program->format = t->form == FORM_PROTO ? "hlo" : "mlir";
    program->format_size = strlen(program->format);
    if (t->form != FORM_OTHER && t->form != FORM_HLO) {
        program->code = t->original->bytes;
        program->code_size = t->original->size;
        return EXIT_OK;
    }

    FILE *text = open_memstream(&program->code, &program->code_size);
    if (!text || hlo_module_print(t->module, HLO_PRINT_STABLEHLO, write_to_stream, text, &diag) != HLO_OK ||
        fclose(text) != 0)
        return not_given(diag.message);
    return EXIT_OK;
}

static int compile(session *s)
{
    char options[OPTIONS_ROOM];
    PJRT_Program program = {.struct_size = sizeof program};
    PJRT_Client_Compile_Args args = {.client = s->client,
                                     .program = &program,
                                     .compile_options = options,
                                     .compile_options_size = write_options(s->grid, options)};

    TRY(choose_program(s->trial, &program));
    TRY(CALL(Client_Compile, &args));
    s->executable = args.executable;

    PJRT_LoadedExecutable_AddressableDevices_Args devices = {.executable = s->executable};
    TRY(CALL(LoadedExecutable_AddressableDevices, &devices));
    if (devices.num_addressable_devices != s->device_count)
        return not_given("the executable has other devices than the module asks for");
    s->devices = devices.addressable_devices;
    return EXIT_OK;
}

static const PJRT_Shardings_Extension *find_shardings_extension(void)
{
    const PJRT_Extension_Base *extension = plugin->extension_start;

    while (extension && extension->type != PJRT_Extension_Type_Shardings)
        extension = extension->next;
    return (const PJRT_Shardings_Extension *)extension;
}

/* What the plugin says of its parameters, or of its results. */
typedef struct {
    const char *const *protos; /* NULL if it does not say */
    const size_t *sizes;
    size_t count;
} told_shardings;

/* A compiler settles the shardings that a module leaves open. Of a plugin that cannot say how, the module's own are all
 * that is known. */
static int list_shardings(session *s, told_shardings told, bool of_results, size_t count, const char ***texts)
{
    hlo_diag diag = {.message = "out of memory"};

    if (!(*texts = hold(&s->memory, count, sizeof **texts)))
        return EXIT_UNAVAILABLE;
    for (size_t i = 0; i < count; i++) {
        const hlo_placement *own =
            (of_results ? hlo_module_result_placement : hlo_module_parameter_placement)(s->trial->module, i);
        (*texts)[i] = own ? own->sharding : "";
        if (!told.protos || told.count != count) {
            if (!of_results && s->grid.uses_shardy && !*(*texts)[i] && !own->is_token)
                return not_given("the plugin cannot say how it has sharded a parameter that the module leaves open");
            continue;
        }

        char *text;
        size_t size;
        FILE *stream = open_memstream(&text, &size);
        if (!stream ||
            hlo_print_sharding(&limits, told.protos[i], told.sizes[i], write_to_stream, stream, &diag) != HLO_OK ||
            fclose(stream) != 0)
            return not_given(diag.message);
        (*texts)[i] = text;
    }
    return EXIT_OK;
}

static int find_shardings(session *s, PJRT_Executable *executable, size_t output_count)
{
    const PJRT_Shardings_Extension *extension = find_shardings_extension();
    PJRT_Shardings_PJRT_Executable_ParameterShardings_Args in = {.struct_size = sizeof in, .executable = executable};
    PJRT_Shardings_PJRT_Executable_OutputShardings_Args out = {.struct_size = sizeof out, .executable = executable};
    size_t count = 0;

    if (extension && extension->PJRT_Shardings_PJRT_Executable_ParameterShardings)
        TRY(check_slot(extension->PJRT_Shardings_PJRT_Executable_ParameterShardings(&in), "ParameterShardings"));
    if (extension && extension->PJRT_Shardings_PJRT_Executable_OutputShardings)
        TRY(check_slot(extension->PJRT_Shardings_PJRT_Executable_OutputShardings(&out), "OutputShardings"));
    while (hlo_module_parameter_placement(s->trial->module, count))
        count++;
    TRY(list_shardings(s, (told_shardings){in.shardings, in.sharding_sizes, in.num_parameters}, false, count,
                       &s->parameter_shardings));
    return list_shardings(s, (told_shardings){out.shardings, out.sharding_sizes, out.num_outputs}, true, output_count,
                          &s->result_shardings);
}

static int run(session *s)
{
    PJRT_LoadedExecutable_GetExecutable_Args unloaded = {.loaded_executable = s->executable};
    TRY(CALL(LoadedExecutable_GetExecutable, &unloaded));

    PJRT_Executable_NumOutputs_Args counted = {.executable = unloaded.executable};
    TRY(CALL(Executable_NumOutputs, &counted));

    PJRT_Buffer ***inputs, ***outputs = hold_lists(s, counted.num_outputs);
    PJRT_ExecuteOptions options = {.struct_size = sizeof options};
    PJRT_Event **done = hold(&s->memory, s->device_count, sizeof *done);
    PJRT_LoadedExecutable_Execute_Args args = {.executable = s->executable,
                                               .options = &options,
                                               .num_devices = s->device_count,
                                               .output_lists = outputs,
                                               .device_complete_events = done};
    if (!outputs || !done)
        return EXIT_UNAVAILABLE;
    memset((void *)done, 0, s->device_count * sizeof *done);
    if (s->grid.partitions > 1 && !s->grid.is_partitioned)
        TRY(find_shardings(s, unloaded.executable, counted.num_outputs));
    TRY(upload_all(s, &inputs, &args.num_args));
    args.argument_lists = (PJRT_Buffer *const *const *)inputs;
    TRY(CALL(LoadedExecutable_Execute, &args));
    for (size_t device = 0; device < s->device_count; device++)
        TRY(await(done[device]));
    return write_results(s, outputs, counted.num_outputs);
}

/* Such a call names a function of the process that traced the module. */
static bool calls_back_into_python(const hlo_module *module)
{
    size_t cursor = 0;

    for (const char *target; (target = hlo_module_next_host_call(module, &cursor).target);)
        if (!strncmp(target, "xla_", strlen("xla_")) && strstr(target, "_python_"))
            return true;
    return false;
}

int run_on_pjrt(void *user)
{
    enum { MOST_DEVICES = 4096 };
    session s = {.trial = user};

    if (!chosen_backend.compiles_only && calls_back_into_python(s.trial->module))
        return not_given("the module calls back into the Python process that made it");
    s.grid = hlo_module_grid(s.trial->module);
    if (s.grid.replicas > MOST_DEVICES || s.grid.partitions > MOST_DEVICES / s.grid.replicas)
        return not_given("the module needs more devices than one process can have");
    s.device_count = (size_t)(s.grid.replicas * s.grid.partitions);
    if (s.device_count > 1)
        ask_for_devices(s.device_count);
    if (!load_plugin(s.trial->variant) || open_client(&s) != EXIT_OK)
        return EXIT_UNAVAILABLE;
    TRY(check_device_count(&s));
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
