/* A loaded executable is an executable with its devices. */
#include "pjrt/executable.h"

void pjrt_loaded_release(PJRT_LoadedExecutable *loaded)
{
    if (!pjrt_drop(loaded))
        return;
    pjrt_executable_release(loaded->executable);
    pjrt_client_release(loaded->client);
    pjrt_pool_release(&loaded->pool);
    free(loaded);
}

static PJRT_Error *assign_devices(PJRT_LoadedExecutable *loaded, const pjrt_options *options)
{
    size_t count = loaded->device_count = options->count;
    int64_t *ids = pjrt_room(&loaded->pool, count, sizeof *ids);

    loaded->devices = pjrt_room(&loaded->pool, count, sizeof *loaded->devices);
    loaded->logical_ids = pjrt_room(&loaded->pool, count, sizeof *loaded->logical_ids);
    if (loaded->pool.has_failed)
        return pjrt_no_memory();
    PJRT_TRY(pjrt_assigned_devices(options, ids));
    for (size_t i = 0; i < count; i++) {
        PJRT_TRY(pjrt_find_device(loaded->client, ids[i], &loaded->devices[i]));
        for (size_t j = 0; j < i; j++)
            if (ids[j] == ids[i])
                return pjrt_invalid("the device assignment has device %" PRId64 " twice", ids[i]);
        loaded->logical_ids[i] =
            (PJRT_LogicalDeviceIds){(int)(i / options->partitions), (int)(i % options->partitions)};
    }
    return NULL;
}

/* Other options can choose other devices, but not another number of them. */
static PJRT_Error *place(PJRT_LoadedExecutable *loaded, pjrt_bytes other_options)
{
    const pjrt_options *compiled = &loaded->executable->options;
    pjrt_options options = *compiled;

    if (other_options.length > 0)
        PJRT_TRY(pjrt_read_options(other_options, &options));
    if (options.replicas != compiled->replicas || options.partitions != compiled->partitions)
        return pjrt_invalid("the executable is for %zu replicas of %zu partitions, but the options ask for %zu of %zu",
                            compiled->replicas, compiled->partitions, options.replicas, options.partitions);
    return options.is_portable ? NULL : assign_devices(loaded, &options);
}

PJRT_Error *pjrt_load(PJRT_Client *client, PJRT_Executable *executable, pjrt_bytes options,
                      PJRT_LoadedExecutable **made)
{
    PJRT_LoadedExecutable *loaded = PJRT_NEW(PJRT_LoadedExecutable);

    if (!loaded) {
        pjrt_executable_release(executable);
        return pjrt_no_memory();
    }
    loaded->client = pjrt_retain(client);
    loaded->executable = executable;

    PJRT_Error *error = place(loaded, options);
    if (error)
        pjrt_loaded_release(loaded);
    else
        *made = loaded;
    return error;
}

PJRT_Error *pjrt_client_load(PJRT_Client_Load_Args *args)
{
    return pjrt_load(args->client, pjrt_retain(args->executable),
                     (pjrt_bytes){args->compile_options, args->compile_options_size}, &args->loaded_executable);
}

PJRT_Error *pjrt_loaded_destroy(PJRT_LoadedExecutable_Destroy_Args *args)
{
    pjrt_loaded_release(args->executable);
    return NULL;
}

PJRT_Error *pjrt_loaded_delete(PJRT_LoadedExecutable_Delete_Args *args)
{
    args->executable->is_deleted = true;
    return NULL;
}

PJRT_Error *pjrt_loaded_is_deleted(PJRT_LoadedExecutable_IsDeleted_Args *args)
{
    args->is_deleted = args->executable->is_deleted;
    return NULL;
}

PJRT_Error *pjrt_loaded_executable(PJRT_LoadedExecutable_GetExecutable_Args *args)
{
    args->executable = pjrt_retain(args->loaded_executable->executable);
    return NULL;
}

PJRT_Error *pjrt_loaded_fingerprint(PJRT_LoadedExecutable_Fingerprint_Args *args)
{
    return PJRT_GIVE_TEXT(args, executable_fingerprint, args->executable->executable->fingerprint);
}

PJRT_Error *pjrt_loaded_devices(PJRT_LoadedExecutable_AddressableDevices_Args *args)
{
    args->addressable_devices = args->executable->devices;
    args->num_addressable_devices = args->executable->device_count;
    return NULL;
}

PJRT_Error *pjrt_loaded_logical_ids(PJRT_LoadedExecutable_AddressableDeviceLogicalIds_Args *args)
{
    args->addressable_device_logical_ids = args->executable->logical_ids;
    args->num_addressable_device_logical_ids = args->executable->device_count;
    return NULL;
}

PJRT_DELETER(free_assignment, PJRT_DeviceAssignmentSerialized)

PJRT_Error *pjrt_loaded_assignment(PJRT_LoadedExecutable_GetDeviceAssignment_Args *args)
{
    proto_writer writer = {0};

    if (args->executable->device_count > 0)
        pjrt_write_assignment(&writer, args->executable);
    return PJRT_HAND_OVER(args, writer, serialized_device_assignment, free_assignment);
}
