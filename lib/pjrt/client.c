/* A client is its options and its devices. */
#include <ctype.h>
#include <stdio.h>

#include "pjrt/plugin.h"
#include "support/pool.h"

PJRT_Error *pjrt_plugin_initialize(PJRT_Plugin_Initialize_Args *args)
{
    (void)args;
    return NULL;
}

/* A client writes bytecode of the newest version that both sides know. */
PJRT_Error *pjrt_plugin_attributes(PJRT_Plugin_Attributes_Args *args)
{
#define VERSION_ATTRIBUTE(text, ...)                                                      \
    {                                                                                     \
        sizeof(PJRT_NamedValue), NULL, text, sizeof text - 1, PJRT_NamedValue_kInt64List, \
            .int64_array_value = __VA_ARGS__, 3                                           \
    }
    static const int64_t newest[] = {1, 20, 0}, oldest[] = {0, 9, 0};
    static const PJRT_NamedValue attributes[] = {VERSION_ATTRIBUTE("stablehlo_current_version", newest),
                                                 VERSION_ATTRIBUTE("stablehlo_minimum_version", oldest)};

    args->attributes = attributes;
    args->num_attributes = sizeof attributes / sizeof *attributes;
    return NULL;
}

static PJRT_Error *read_count(const char *source, pjrt_bytes text, size_t most, size_t *count)
{
    size_t digits = 0;

    for (*count = 0; digits < text.length && isdigit((unsigned char)text.at[digits]) && *count <= most; digits++)
        *count = 10 * *count + (size_t)(text.at[digits] - '0');
    if (digits < text.length || *count < 1 || *count > most)
        return pjrt_invalid("%s must be from 1 to %zu, not '%.*s'", source, most, pjrt_quoted_size(text), text.at);
    return NULL;
}

static PJRT_Error *set_devices(PJRT_Client *client, const char *source, pjrt_bytes text)
{
    return read_count(source, text, PJRT_MAX_DEVICES, &client->device_count);
}

static PJRT_Error *set_threads(PJRT_Client *client, const char *source, pjrt_bytes text)
{
    return read_count(source, text, MAX_THREADS, &client->threads);
}

static PJRT_Error *set_kernels(PJRT_Client *client, const char *source, pjrt_bytes text)
{
    if (!pjrt_equals(text, "reference") && !pjrt_equals(text, "tile"))
        return pjrt_invalid("%s must be reference or tile, not '%.*s'", source, pjrt_quoted_size(text), text.at);
    client->kernels = pjrt_equals(text, "tile") ? HLO_KERNELS_TILE : HLO_KERNELS_REFERENCE;
    return NULL;
}

static PJRT_Error *set_name(PJRT_Client *client, const char *source, pjrt_bytes text)
{
    if (text.length == 0 || text.length >= sizeof client->name)
        return pjrt_invalid("%s must have from 1 to %zu characters", source, sizeof client->name - 1);
    snprintf(client->name, sizeof client->name, "%.*s", (int)text.length, text.at);
    return NULL;
}

static const struct {
    const char *name, *variable;
    PJRT_Error *(*set)(PJRT_Client *client, const char *source, pjrt_bytes text);
} settings[] = {
    {"num_devices", "HLO_DEVICES", set_devices},
    {"kernels", "HLO_KERNELS", set_kernels},
    {"threads", "HLO_THREADS", set_threads},
    {"platform_name", NULL, set_name},
};

/* A number may come as text, as it does from JAX_PJRT_CLIENT_CREATE_OPTIONS. */
static PJRT_Error *apply_option(PJRT_Client *client, const PJRT_NamedValue *option)
{
    pjrt_bytes name = {option->name ? option->name : "", option->name ? option->name_size : 0}, value;
    bool is_number = option->type == PJRT_NamedValue_kInt64;
    char digits[PJRT_NAME_CHARS];

    if (is_number) {
        snprintf(digits, sizeof digits, "%" PRId64, option->int64_value);
        value = pjrt_bytes_of(digits);
    } else if (option->type == PJRT_NamedValue_kString && option->string_value) {
        value = (pjrt_bytes){option->string_value, option->value_size};
    } else {
        return pjrt_invalid("the option '%.*s' is neither a string nor an int64", pjrt_quoted_size(name), name.at);
    }
    if (is_number && pjrt_equals(name, "custom_call")) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): an option cannot hold a pointer in any other way */
        client->custom_call = (pjrt_custom_call *)(uintptr_t)option->int64_value;
        return NULL;
    }
    if (is_number && pjrt_equals(name, "handles_interrupts")) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the same */
        client->handles_interrupts = (int (*)(void))(uintptr_t)option->int64_value;
        return NULL;
    }
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (pjrt_equals(name, settings[i].name))
            return settings[i].set(client, settings[i].name, value);
    return pjrt_invalid("there is no option '%.*s'; libhlo has num_devices, kernels, threads, platform_name and, as "
                        "int64s, custom_call and handles_interrupts",
                        pjrt_quoted_size(name), name.at);
}

static PJRT_Error *set_up(PJRT_Client *client, const PJRT_NamedValue *options, size_t count)
{
    client->device_count = client->threads = 1;
    PJRT_TRY(set_name(client, "", pjrt_bytes_of("hlo")));
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        const char *value = settings[i].variable ? getenv(settings[i].variable) : NULL;
        if (value && *value)
            PJRT_TRY(settings[i].set(client, settings[i].variable, pjrt_bytes_of(value)));
    }
    for (size_t i = 0; i < count; i++)
        PJRT_TRY(apply_option(client, &options[i]));
    /* JAX's compilation cache has this in its keys. */
    snprintf(client->version, sizeof client->version, "libhlo %s, %s kernels", hlo_version(),
             client->kernels == HLO_KERNELS_TILE ? "tile" : "reference");
    if (client->threads > 1) {
        size_t used = strlen(client->version);
        snprintf(client->version + used, sizeof client->version - used, ", %zu threads", client->threads);
    }
    client->topology.object.kind = PJRT_TopologyDescription_KIND;
    client->topology.client = client;
    return pjrt_add_devices(client) ? NULL : pjrt_no_memory();
}

PJRT_Error *pjrt_client_new(const PJRT_NamedValue *options, size_t count, PJRT_Client **made)
{
    PJRT_Client *client = PJRT_NEW(PJRT_Client);

    if (!client || pthread_mutex_init(&client->lock, NULL) != 0) {
        free(client);
        return pjrt_no_memory();
    }

    PJRT_Error *error = set_up(client, options, count);
    if (error) {
        client->device_count = 0;
        pjrt_client_release(client);
    } else {
        *made = client;
    }
    return error;
}

void pjrt_client_release(PJRT_Client *client)
{
    if (!pjrt_drop(client))
        return;
    for (size_t i = 0; i < client->device_count * PJRT_MEMORY_KINDS; i++)
        pjrt_detach(client->memories[i]);
    /* The plugin may be unloaded next. Another client's run would start the threads again. */
    if (client->threads > 1)
        pjrt_stop_threads();
    pthread_mutex_destroy(&client->lock);
    pjrt_pool_release(&client->pool);
    free(client);
}

PJRT_Error *pjrt_client_create(PJRT_Client_Create_Args *args)
{
    return pjrt_client_new(args->create_options, args->num_options, &args->client);
}

PJRT_Error *pjrt_client_destroy(PJRT_Client_Destroy_Args *args)
{
    pjrt_client_release(args->client);
    return NULL;
}

PJRT_Error *pjrt_client_platform_name(PJRT_Client_PlatformName_Args *args)
{
    return PJRT_GIVE_TEXT(args, platform_name, args->client->name);
}

PJRT_Error *pjrt_client_platform_version(PJRT_Client_PlatformVersion_Args *args)
{
    return PJRT_GIVE_TEXT(args, platform_version, args->client->version);
}

PJRT_Error *pjrt_client_process_index(PJRT_Client_ProcessIndex_Args *args)
{
    args->process_index = 0;
    return NULL;
}

/* There are no other processes to keep track of. */
PJRT_Error *pjrt_client_update_processes(PJRT_Client_UpdateGlobalProcessInfo_Args *args)
{
    (void)args;
    return NULL;
}
