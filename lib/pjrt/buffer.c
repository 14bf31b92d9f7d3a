/* The life of a buffer, and what can be asked of one. */
#include "pjrt/plugin.h"

enum { ALIGNMENT = 64 };

pjrt_storage *pjrt_storage_new(size_t size)
{
    pjrt_storage *storage = size < SIZE_MAX / 2 ? malloc(sizeof *storage + ALIGNMENT + size) : NULL;

    if (storage) {
        char *after = (char *)(storage + 1);
        *storage = (pjrt_storage){.references = 1, .data = after + (0 - (uintptr_t)after) % ALIGNMENT};
    }
    return storage;
}

void pjrt_storage_release(pjrt_storage *storage)
{
    if (!storage || --storage->references > 0)
        return;
    if (storage->deleter)
        storage->deleter(storage->data, storage->deleter_argument);
    free(storage);
}

static PJRT_Client *client_of(const PJRT_Buffer *buffer)
{
    return buffer->memory->device->client;
}

PJRT_Buffer *pjrt_buffer_over(PJRT_Memory *memory, const pjrt_shape *shape, pjrt_storage *storage)
{
    PJRT_Buffer *buffer = storage ? PJRT_NEW(PJRT_Buffer) : NULL;

    if (!buffer) {
        pjrt_storage_release(storage);
        return NULL;
    }
    buffer->memory = memory;
    buffer->shape = *shape;
    buffer->layout = pjrt_row_major(shape->rank);
    buffer->storage = storage;
    pjrt_retain(client_of(buffer));
    return buffer;
}

PJRT_Buffer *pjrt_buffer_new(PJRT_Memory *memory, const pjrt_shape *shape)
{
    return pjrt_buffer_over(memory, shape, pjrt_storage_new(pjrt_size_of(shape)));
}

void pjrt_buffer_release(PJRT_Buffer *buffer)
{
    if (!pjrt_drop(buffer))
        return;
    pjrt_storage_release(buffer->storage);
    pjrt_client_release(client_of(buffer));
    free(buffer);
}

pjrt_storage *pjrt_buffer_storage(PJRT_Buffer *buffer)
{
    pthread_mutex_lock(&client_of(buffer)->lock);
    pjrt_storage *storage = buffer->storage;
    if (storage)
        storage->references++;
    pthread_mutex_unlock(&client_of(buffer)->lock);
    return storage;
}

void pjrt_buffer_empty(PJRT_Buffer *buffer)
{
    pthread_mutex_lock(&client_of(buffer)->lock);
    pjrt_storage *storage = buffer->storage;
    buffer->storage = NULL;
    pthread_mutex_unlock(&client_of(buffer)->lock);
    pjrt_storage_release(storage);
}

PJRT_Error *pjrt_interrupted(void)
{
    return pjrt_fail(PJRT_Error_Code_CANCELLED, "Ctrl-C ended the run before it had made its results");
}

PJRT_Error *pjrt_deleted(const PJRT_Buffer *buffer)
{
    return buffer->is_unfinished ? pjrt_interrupted() : pjrt_invalid("the buffer has been deleted or donated");
}

PJRT_Error *pjrt_buffer_destroy(PJRT_Buffer_Destroy_Args *args)
{
    pjrt_buffer_release(args->buffer);
    return NULL;
}

PJRT_Error *pjrt_buffer_delete(PJRT_Buffer_Delete_Args *args)
{
    pjrt_buffer_empty(args->buffer);
    return NULL;
}

/* The elements, which a loan keeps past the buffer's deletion; or NULL. */
static void *data_of(PJRT_Buffer *buffer, bool counts_loans)
{
    pthread_mutex_lock(&client_of(buffer)->lock);
    const pjrt_storage *storage = buffer->storage || !counts_loans ? buffer->storage : buffer->lent;
    void *data = storage ? storage->data : NULL;
    pthread_mutex_unlock(&client_of(buffer)->lock);
    return data;
}

PJRT_Error *pjrt_buffer_is_deleted(PJRT_Buffer_IsDeleted_Args *args)
{
    args->is_deleted = !data_of(args->buffer, false);
    return NULL;
}

PJRT_Error *pjrt_buffer_data(PJRT_Buffer_OpaqueDeviceMemoryDataPointer_Args *args)
{
    args->device_memory_ptr = data_of(args->buffer, true);
    return args->device_memory_ptr ? NULL : pjrt_deleted(args->buffer);
}

PJRT_Error *pjrt_buffer_unsafe_pointer(PJRT_Buffer_UnsafePointer_Args *args)
{
    args->buffer_pointer = (uintptr_t)data_of(args->buffer, false);
    return args->buffer_pointer ? NULL : pjrt_deleted(args->buffer);
}

/* XLA's client takes an error from this slot as fatal, so a deleted buffer's comes in the event. */
PJRT_Error *pjrt_buffer_ready_event(PJRT_Buffer_ReadyEvent_Args *args)
{
    args->event = data_of(args->buffer, false) ? pjrt_done() : pjrt_failed(pjrt_deleted(args->buffer));
    return args->event ? NULL : pjrt_no_memory();
}

/* An external reference keeps both the buffer and its elements. */
PJRT_Error *pjrt_buffer_lend(PJRT_Buffer_IncreaseExternalReferenceCount_Args *args)
{
    PJRT_Buffer *buffer = args->buffer;
    pjrt_storage *storage = pjrt_buffer_storage(buffer);

    if (!storage)
        return pjrt_deleted(args->buffer);
    pthread_mutex_lock(&client_of(buffer)->lock);
    buffer->lent = storage;
    buffer->loans++;
    pthread_mutex_unlock(&client_of(buffer)->lock);
    pjrt_retain(buffer);
    return NULL;
}

PJRT_Error *pjrt_buffer_end_loan(PJRT_Buffer_DecreaseExternalReferenceCount_Args *args)
{
    PJRT_Buffer *buffer = args->buffer;

    pthread_mutex_lock(&client_of(buffer)->lock);
    pjrt_storage *storage = buffer->lent;
    if (storage && --buffer->loans == 0)
        buffer->lent = NULL;
    pthread_mutex_unlock(&client_of(buffer)->lock);
    if (!storage)
        return pjrt_invalid("the buffer has no external reference to give up");
    pjrt_storage_release(storage);
    pjrt_buffer_release(buffer);
    return NULL;
}

PJRT_Error *pjrt_buffer_element_type(PJRT_Buffer_ElementType_Args *args)
{
    args->type = pjrt_type_of(args->buffer->shape.dtype);
    return NULL;
}

PJRT_Error *pjrt_buffer_dimensions(PJRT_Buffer_Dimensions_Args *args)
{
    args->dims = args->buffer->shape.dims;
    args->num_dims = (size_t)args->buffer->shape.rank;
    return NULL;
}

/* A result with a bounded dimension becomes a buffer of its real size, so no buffer is padded or dynamic. */
PJRT_Error *pjrt_buffer_unpadded_dimensions(PJRT_Buffer_UnpaddedDimensions_Args *args)
{
    args->unpadded_dims = args->buffer->shape.dims;
    args->num_dims = (size_t)args->buffer->shape.rank;
    return NULL;
}

PJRT_Error *pjrt_buffer_dynamic_dimensions(PJRT_Buffer_DynamicDimensionIndices_Args *args)
{
    args->dynamic_dim_indices = NULL;
    args->num_dynamic_dims = 0;
    return NULL;
}

PJRT_Error *pjrt_buffer_memory_layout(PJRT_Buffer_GetMemoryLayout_Args *args)
{
    const PJRT_Layouts_MemoryLayout *layout = &args->buffer->layout;

    args->layout = (PJRT_Buffer_MemoryLayout){.struct_size = sizeof args->layout,
                                              .type = PJRT_Buffer_MemoryLayout_Type_Tiled,
                                              .tiled = {.struct_size = sizeof args->layout.tiled,
                                                        .minor_to_major = layout->minor_to_major,
                                                        .minor_to_major_size = (size_t)layout->rank}};
    return NULL;
}

PJRT_Error *pjrt_buffer_size(PJRT_Buffer_OnDeviceSizeInBytes_Args *args)
{
    args->on_device_size_in_bytes = pjrt_size_of(&args->buffer->shape);
    return NULL;
}

PJRT_Error *pjrt_buffer_device(PJRT_Buffer_Device_Args *args)
{
    args->device = args->buffer->memory->device;
    return NULL;
}

PJRT_Error *pjrt_buffer_memory(PJRT_Buffer_Memory_Args *args)
{
    args->memory = args->buffer->memory;
    return NULL;
}

PJRT_Error *pjrt_buffer_is_on_cpu(PJRT_Buffer_IsOnCpu_Args *args)
{
    args->is_on_cpu = true;
    return NULL;
}
