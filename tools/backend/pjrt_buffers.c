/* Takes the arguments to a PJRT plugin's devices, and brings the results back. */
#include "backend/pjrt.h"

#ifdef HAVE_DLOPEN
#include <stdlib.h>
#include <string.h>

#include "backend/parts.h"

static const hlo_dtype dtypes[] = {
    HLO_NO_DTYPE,
#define TYPE(name) HLO_##name,
#include "pjrt/types.def"
#undef TYPE
};

/* The device's memory of this kind; NULL for the default. */
static int find_memory(PJRT_Device *device, const char *kind, PJRT_Memory **found)
{
    PJRT_Device_AddressableMemories_Args all = {.device = device};

    if (!*kind || !strcmp(kind, "device"))
        return EXIT_OK;
    TRY(CALL(Device_AddressableMemories, &all));
    for (size_t i = 0; i < all.num_memories; i++) {
        PJRT_Memory_Kind_Args named = {.memory = all.memories[i]};
        TRY(CALL(Memory_Kind, &named));
        if (named.kind_size == strlen(kind) && !memcmp(named.kind, kind, named.kind_size))
            *found = all.memories[i];
    }
    return *found ? EXIT_OK : not_given("the plugin lacks the kind of memory that a parameter asks for");
}

static PJRT_Buffer_MemoryLayout layout_of(const int64_t *minor_to_major, int rank)
{
    return (PJRT_Buffer_MemoryLayout){.struct_size = sizeof(PJRT_Buffer_MemoryLayout),
                                      .type = PJRT_Buffer_MemoryLayout_Type_Tiled,
                                      .tiled = {.struct_size = sizeof((PJRT_Buffer_MemoryLayout){0}).tiled,
                                                .minor_to_major = minor_to_major,
                                                .minor_to_major_size = (size_t)rank}};
}

/* From a text such as {0,1}. */
static int read_order(const char *layout, int rank, int64_t *order)
{
    char *at = (char *)layout;

    for (int d = 0; d < rank && *at; d++)
        order[d] = strtol(at + 1, &at, 10);
    return rank == 0 || *at == '}' ? EXIT_OK : not_given("a parameter's layout has tiles, or another rank");
}

static int upload(session *s, const hlo_tensor *tensor, const hlo_placement *placement, size_t device,
                  PJRT_Buffer **buffer)
{
    int64_t *order = hold(&s->memory, (size_t)tensor->rank, sizeof *order);
    PJRT_Buffer_MemoryLayout layout = layout_of(order, tensor->rank);
    PJRT_Client_BufferFromHostBuffer_Args args = {.client = s->client,
                                                  .data = tensor->data,
                                                  .dims = tensor->dims,
                                                  .num_dims = (size_t)tensor->rank,
                                                  .device = s->devices[device]};

    if (!order)
        return EXIT_UNAVAILABLE;
    if (*placement->layout) {
        TRY(read_order(placement->layout, tensor->rank, order));
        args.device_layout = &layout;
    }
    for (size_t type = 1; type < COUNT(dtypes); type++)
        if (dtypes[type] == tensor->dtype)
            args.type = (PJRT_Buffer_Type)type;
    TRY(find_memory(args.device, placement->memory, &args.memory));
    TRY(CALL(Client_BufferFromHostBuffer, &args));
    *buffer = args.buffer;
    return await(args.done_with_host_buffer);
}

/* Puts each device's part of parameter `index` in that device's list. */
static int upload_parts(session *s, const hlo_tensor *whole, size_t index, PJRT_Buffer ***lists)
{
    const hlo_placement *placement = hlo_module_parameter_placement(s->trial->module, index);
    bool is_split = s->parameter_shardings && !placement->is_token;
    hlo_tensor part = *whole;
    hlo_diag diag = {0};
    split parts;

    if (is_split) {
        if (plan_split(&s->memory, whole, s->parameter_shardings[index], (size_t)s->grid.partitions, &parts, &diag) !=
            HLO_OK)
            return not_given(diag.message);
        part = parts.part;
        TRY(hold_elements(&s->memory, &part));
    }
    for (size_t device = 0; device < s->device_count; device++) {
        if (is_split)
            take_part(&parts, device, part.data);
        TRY(upload(s, &part, placement, device, &lists[device][index]));
    }
    return EXIT_OK;
}

PJRT_Buffer ***hold_lists(session *s, size_t count)
{
    PJRT_Buffer ***lists = hold(&s->memory, s->device_count, sizeof *lists);

    for (size_t device = 0; lists && device < s->device_count; device++)
        if (!(lists[device] = hold(&s->memory, count, sizeof **lists)))
            return NULL;
    return lists;
}

/* A token goes as JAX passes it. */
int upload_all(session *s, PJRT_Buffer ****lists, size_t *count)
{
    const hlo_tensor token = {HLO_PRED, 1, (const int64_t[]){0}, (char[]){0}}, *next = s->trial->args;

    for (*count = 0; hlo_module_parameter_placement(s->trial->module, *count);)
        ++*count;
    if (!(*lists = hold_lists(s, *count)))
        return EXIT_UNAVAILABLE;
    for (size_t i = 0; i < *count; i++)
        TRY(upload_parts(s, hlo_module_parameter_placement(s->trial->module, i)->is_token ? &token : next++, i,
                         *lists));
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

    PJRT_Buffer_MemoryLayout layout = layout_of(order, tensor->rank);
    PJRT_Buffer_ToHostBuffer_Args args = {.src = buffer,
                                          .host_layout = &layout,
                                          .dst = tensor->data,
                                          .dst_size = (size_t)hlo_tensor_count(tensor) * hlo_dtype_size(tensor->dtype)};
    TRY(CALL(Buffer_ToHostBuffer, &args));
    return await(args.event);
}

/* `position` counts the tokens, and `index` does not. */
static int download_parts(session *s, PJRT_Buffer ***outputs, size_t position, size_t index, hlo_tensor *whole)
{
    size_t count = s->result_shardings ? (size_t)s->grid.partitions : 1;
    const char *sharding = s->result_shardings ? s->result_shardings[position] : "";
    hlo_tensor declared = hlo_module_result(s->trial->module, index).tensor;
    hlo_tensor *parts = hold(&s->memory, count, sizeof *parts);
    hlo_diag diag = {0};

    if (!parts)
        return EXIT_UNAVAILABLE;
    for (size_t device = 0; device < count; device++) {
        TRY(describe(s, outputs[device][position], index, &parts[device]));
        TRY(download(s, outputs[device][position], &parts[device]));
    }
    if (join_parts(&s->memory, &declared, sharding, parts, count, whole, &diag) != HLO_OK)
        return not_given(diag.message);
    return EXIT_OK;
}

int write_results(session *s, PJRT_Buffer ***outputs, size_t output_count)
{
    hlo_tensor *results = hold(&s->memory, output_count, sizeof *results);
    size_t count = 0;

    for (size_t i = 0; results && i < output_count; i++) {
        const hlo_placement *placement = hlo_module_result_placement(s->trial->module, i);
        if (placement && placement->is_token)
            continue;
        TRY(download_parts(s, outputs, i, count, &results[count]));
        count++;
    }
    return results ? write_trial_results(s->trial, results, count) : EXIT_UNAVAILABLE;
}

#endif
