/* Making buffers from the host's elements and from each other, and reading them back. */
#include "pjrt/plugin.h"

/* Where a new buffer goes, and what it is to hold. */
typedef struct {
    PJRT_Memory *memory;
    pjrt_shape shape;
    PJRT_Layouts_MemoryLayout layout;
} buffer_plan;

static PJRT_Error *choose_memory(const PJRT_Client *client, const PJRT_Device *device, PJRT_Memory *memory,
                                 PJRT_Memory **chosen)
{
    if (!device && !memory)
        return pjrt_invalid("a buffer needs a device or a memory, but both are null");
    *chosen = memory ? memory : device->memories[0];
    if ((*chosen)->device->client != client)
        return pjrt_invalid("%s belongs to another client", (*chosen)->text);
    return NULL;
}

static PJRT_Error *make(const buffer_plan *plan, pjrt_storage *storage, PJRT_Buffer **buffer)
{
    if (!(*buffer = pjrt_buffer_over(plan->memory, &plan->shape, storage)))
        return pjrt_fail(PJRT_Error_Code_RESOURCE_EXHAUSTED, "libhlo is out of memory for a buffer of %s",
                         pjrt_shape_text(&plan->shape).text);
    (*buffer)->layout = plan->layout;
    return NULL;
}

/* Sets the view's strides, and gives how many bytes its elements span. */
static PJRT_Error *read_strides(const int64_t *strides, size_t count, const pjrt_shape *shape, pjrt_view *view,
                                size_t *span)
{
    *span = pjrt_size_of(shape) ? hlo_dtype_size(shape->dtype) : 0;
    if (count != (size_t)shape->rank || (count > 0 && !strides))
        return pjrt_invalid("there are %zu byte strides for %s", strides ? count : 0, pjrt_shape_text(shape).text);
    for (size_t d = 0; d < count && *span; d++) {
        uint64_t steps = (uint64_t)shape->dims[d] - 1;
        uint64_t stride = strides[d] < 0 ? 0 - (uint64_t)strides[d] : (uint64_t)strides[d];
        if (steps > 0 && stride > (SIZE_MAX / 2 - *span) / steps)
            return pjrt_invalid("byte stride %zu, %" PRId64 ", reaches past any memory", d, strides[d]);
        *span += (size_t)(steps * stride);
        view->strides[d] = steps > 0 ? strides[d] : 0;
    }
    return NULL;
}

PJRT_Error *pjrt_buffer_from_host(PJRT_Client_BufferFromHostBuffer_Args *args)
{
    buffer_plan plan;
    size_t span;

    PJRT_TRY(choose_memory(args->client, args->device, args->memory, &plan.memory));
    PJRT_TRY(pjrt_read_shape(args->type, args->dims, args->num_dims, &plan.shape));
    PJRT_TRY(pjrt_read_layout(args->device_layout, plan.shape.rank, &plan.layout));
    if (!args->data && pjrt_size_of(&plan.shape) > 0)
        return pjrt_invalid("the data for a buffer of %s is null", pjrt_shape_text(&plan.shape).text);

    pjrt_view from = pjrt_view_of((void *)args->data, &plan.shape, NULL);
    if (args->num_byte_strides > 0)
        PJRT_TRY(read_strides(args->byte_strides, args->num_byte_strides, &plan.shape, &from, &span));
    PJRT_TRY(make(&plan, pjrt_storage_new(pjrt_size_of(&plan.shape)), &args->buffer));

    /* A copy keeps every promise that host_buffer_semantics can ask for. */
    pjrt_view to = pjrt_view_of(args->buffer->storage->data, &plan.shape, &plan.layout);
    pjrt_copy(&to, &from, &plan.shape);
    args->done_with_host_buffer = pjrt_done();
    return NULL;
}

PJRT_Error *pjrt_buffer_of_zeros(PJRT_Client_CreateUninitializedBuffer_Args *args)
{
    buffer_plan plan;

    PJRT_TRY(choose_memory(args->client, args->device, args->memory, &plan.memory));
    PJRT_TRY(pjrt_read_shape(args->shape_element_type, args->shape_dims, args->shape_num_dims, &plan.shape));
    PJRT_TRY(pjrt_read_layout(args->shape_layout, plan.shape.rank, &plan.layout));
    PJRT_TRY(make(&plan, pjrt_storage_new(pjrt_size_of(&plan.shape)), &args->buffer));
    memset(args->buffer->storage->data, 0, pjrt_size_of(&plan.shape));
    return NULL;
}

PJRT_Error *pjrt_buffer_view(PJRT_Client_CreateViewOfDeviceBuffer_Args *args)
{
    buffer_plan plan;

    PJRT_TRY(choose_memory(args->client, args->device, args->memory, &plan.memory));
    PJRT_TRY(pjrt_read_shape(args->element_type, args->dims, args->num_dims, &plan.shape));
    PJRT_TRY(pjrt_read_layout(args->layout, plan.shape.rank, &plan.layout));

    size_t element = hlo_dtype_size(plan.shape.dtype), alignment = element < 8 ? element : 8;
    if (!args->device_buffer_ptr || (alignment > 0 && (uintptr_t)args->device_buffer_ptr % alignment != 0))
        return pjrt_invalid("the data for a view of %s is null or not aligned to %zu bytes",
                            pjrt_shape_text(&plan.shape).text, alignment);
    PJRT_TRY(make(&plan, pjrt_storage_new(0), &args->buffer));
    *args->buffer->storage =
        (pjrt_storage){1, args->device_buffer_ptr, true, args->on_delete_callback, args->on_delete_callback_arg};
    return NULL;
}

static PJRT_Error *copy_to(PJRT_Buffer *buffer, PJRT_Memory *memory, PJRT_Buffer **copy)
{
    buffer_plan plan = {memory, buffer->shape, buffer->layout};
    pjrt_storage *source = pjrt_buffer_storage(buffer);
    size_t size = pjrt_size_of(&plan.shape);

    if (!source)
        return pjrt_deleted(buffer);

    PJRT_Error *error = make(&plan, pjrt_storage_new(size), copy);
    if (!error)
        memcpy((*copy)->storage->data, source->data, size);
    pjrt_storage_release(source);
    return error;
}

PJRT_Error *pjrt_buffer_copy_to_device(PJRT_Buffer_CopyToDevice_Args *args)
{
    return copy_to(args->buffer, args->dst_device->memories[0], &args->dst_buffer);
}

PJRT_Error *pjrt_buffer_copy_to_memory(PJRT_Buffer_CopyToMemory_Args *args)
{
    return copy_to(args->buffer, args->dst_memory, &args->dst_buffer);
}

/* Without a layout, the host gets the buffer's own. */
static PJRT_Error *host_view(const PJRT_Buffer_ToHostBuffer_Args *args, pjrt_view *view, size_t *span)
{
    const PJRT_Buffer_MemoryLayout *given = args->host_layout;
    const pjrt_shape *shape = &args->src->shape;
    PJRT_Layouts_MemoryLayout layout = args->src->layout;

    if (given && given->type == PJRT_Buffer_MemoryLayout_Type_Strides) {
        *view = (pjrt_view){args->dst, {0}};
        PJRT_TRY(read_strides(given->strides.byte_strides, given->strides.num_byte_strides, shape, view, span));
        for (int d = 0; d < shape->rank; d++)
            if (view->strides[d] < 0)
                return pjrt_invalid("byte stride %d of host_layout is negative, and would write before dst", d);
        return NULL;
    }
    if (given)
        PJRT_TRY(pjrt_read_layout(given, shape->rank, &layout));
    *view = pjrt_view_of(args->dst, shape, &layout);
    *span = pjrt_size_of(shape);
    return NULL;
}

/* Without `dst`, it only gives the size. */
PJRT_Error *pjrt_buffer_to_host(PJRT_Buffer_ToHostBuffer_Args *args)
{
    const pjrt_shape *shape = &args->src->shape;
    pjrt_view to;
    size_t span;

    PJRT_TRY(host_view(args, &to, &span));
    args->event = NULL;
    if (!args->dst) {
        args->dst_size = span;
        return NULL;
    }
    if (args->dst_size < span)
        return pjrt_invalid("dst_size is %zu, but %s needs %zu bytes", args->dst_size, pjrt_shape_text(shape).text,
                            span);

    pjrt_storage *storage = pjrt_buffer_storage(args->src);
    if (!storage)
        return pjrt_deleted(args->src);

    pjrt_view from = pjrt_view_of(storage->data, shape, &args->src->layout);
    pjrt_copy(&to, &from, shape);
    pjrt_storage_release(storage);
    args->event = pjrt_done();
    return NULL;
}

PJRT_Error *pjrt_buffer_copy_raw(PJRT_Buffer_CopyRawToHost_Args *args)
{
    int64_t size = (int64_t)pjrt_size_of(&args->buffer->shape);

    if (args->offset < 0 || args->transfer_size < 0 || args->transfer_size > size - args->offset)
        return pjrt_invalid("%" PRId64 " bytes from offset %" PRId64 " do not lie in a buffer of %" PRId64 " bytes",
                            args->transfer_size, args->offset, size);
    if (!args->dst && args->transfer_size > 0)
        return pjrt_invalid("PJRT_Buffer_CopyRawToHost: dst is null");

    pjrt_storage *storage = pjrt_buffer_storage(args->buffer);
    if (!storage)
        return pjrt_deleted(args->buffer);
    if (args->transfer_size > 0)
        memcpy(args->dst, (char *)storage->data + args->offset, (size_t)args->transfer_size);
    pjrt_storage_release(storage);
    args->event = pjrt_done();
    return NULL;
}
