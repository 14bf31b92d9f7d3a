/* What src/model.js calls. Each model has a WASM instance of its own, so the state here is that of one model, and
 * JavaScript's garbage collector frees all of it. With IMAGES_ONLY, the linker drops the readers and the planner;
 * without it, the checks and the migration of images. */
#include <hlo/hlo.h>
#include <stdbool.h>
#include <stdlib.h>

#include "export.h"

#ifdef IMAGES_ONLY
enum { HAS_READERS = 0 };
#else
enum { HAS_READERS = 1 };
#endif

enum { ALIGNMENT = 64 };

static hlo_diag diag;
static hlo_module *module; /* NULL for an image */
static hlo_program *program;
static hlo_tensor *tensors; /* the arguments, then the results */
static char *buffers;       /* the arena, then each tensor's elements */

void *EXPORT(allocate)(size_t size)
{
    return malloc(size ? size : 1);
}

void EXPORT(release)(void *block)
{
    free(block);
}

const hlo_diag *EXPORT(last_error)(void)
{
    return &diag;
}

/* Before the first plan, ports are the module's. A program may have one more result, which holds the sizes of the
 * bounded ones. That is no port. */
size_t EXPORT(port_count)(bool is_result)
{
    if (HAS_READERS && !program)
        return is_result ? hlo_module_result_count(module) : hlo_module_parameter_count(module);
    return is_result ? hlo_trim_results(program, NULL) : hlo_program_parameter_count(program);
}

static hlo_port port_at(bool is_result, size_t index)
{
    if (HAS_READERS && !program)
        return is_result ? hlo_module_result(module, index) : hlo_module_parameter(module, index);
    return is_result ? hlo_program_result(program, index) : hlo_program_parameter(program, index);
}

/* Five words, which last until the next call: name, type name, rank, dimensions and elements. */
const uintptr_t *EXPORT(describe_port)(bool is_result, size_t index)
{
    static uintptr_t words[5];
    hlo_port port = port_at(is_result, index);
    size_t position = is_result ? port_count(false) + index : index;

    words[0] = (uintptr_t)port.name;
    words[1] = (uintptr_t)hlo_dtype_name(port.tensor.dtype);
    words[2] = (uintptr_t)port.tensor.rank;
    words[3] = (uintptr_t)port.tensor.dims;
    words[4] = buffers ? (uintptr_t)tensors[position].data : 0;
    return words;
}

static hlo_status out_of_memory(void)
{
    diag = (hlo_diag){.message = "out of memory: the program's buffers do not fit in WebAssembly's memory"};
    return HLO_NO_MEMORY;
}

/* Sizes past the address space count as all of it, so that a sum of them cannot wrap around. */
static uint64_t padded(uint64_t bytes)
{
    return ((bytes < UINT32_MAX ? bytes : UINT32_MAX) + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
}

static uint64_t room_for(const hlo_tensor *tensor)
{
    return padded((uint64_t)hlo_tensor_count(tensor) * hlo_dtype_size(tensor->dtype));
}

static hlo_status allocate_buffers(void)
{
    size_t args = port_count(false), count = args + hlo_program_result_count(program);
    uint64_t arena = padded(hlo_program_arena_size(program)), size = arena;

    free(tensors);
    tensors = calloc(count + 1, sizeof *tensors);
    if (!tensors)
        return out_of_memory();
    for (size_t i = 0; i < count; i++) {
        tensors[i] = port_at(i >= args, i < args ? i : i - args).tensor;
        size += room_for(&tensors[i]);
    }
    if (size > PTRDIFF_MAX || !(buffers = aligned_alloc(ALIGNMENT, (size_t)size)))
        return out_of_memory();
    for (size_t i = 0, at = (size_t)arena; i < count; at += (size_t)room_for(&tensors[i++]))
        tensors[i].data = buffers + at;
    return HLO_OK;
}

#ifdef IMAGES_ONLY
/* The image stays where it is, and is run in place. */
hlo_status EXPORT(open_image)(const void *bytes, size_t size)
{
    hlo_status status = hlo_program_open(NULL, bytes, size, &program, &diag);

    return status == HLO_OK ? allocate_buffers() : status;
}
#else
hlo_status EXPORT(read_module)(const void *bytes, size_t size, const char *entry)
{
    return hlo_module_read(NULL, bytes, size, entry, &module, &diag);
}

/* Replaces the program. `dims` holds the dimensions of all the arguments, one after another. */
hlo_status EXPORT(plan)(hlo_kernels kernels, const int64_t *dims)
{
    size_t count = hlo_module_parameter_count(module);

    hlo_program_free(program);
    free(buffers);
    program = NULL;
    buffers = NULL;

    hlo_tensor *args = calloc(count + 1, sizeof *args);
    if (!args)
        return out_of_memory();
    for (size_t i = 0; i < count; dims += args[i++].rank) {
        hlo_tensor declared = hlo_module_parameter(module, i).tensor;
        args[i] = (hlo_tensor){declared.dtype, declared.rank, dims, NULL};
    }

    hlo_prepare_options options = {.size = sizeof options, .kernels = kernels, .args = args, .arg_count = count};
    hlo_status status = hlo_prepare(module, &options, &program, &diag);
    free(args);
    return status == HLO_OK ? allocate_buffers() : status;
}
#endif

hlo_status EXPORT(run)(uint64_t max_steps)
{
    hlo_run_options options = {.size = sizeof options, .max_steps = max_steps};
    size_t arg_count = port_count(false), result_count = hlo_program_result_count(program);
    hlo_tensor *results = tensors + arg_count;

    /* The last run may have trimmed them. */
    for (size_t i = 0; i < result_count; i++)
        results[i].dims = hlo_program_result(program, i).tensor.dims;

    hlo_status status = hlo_run(program, buffers, (size_t)hlo_program_arena_size(program), tensors, arg_count, results,
                                result_count, &options, &diag);
    if (status == HLO_OK)
        hlo_trim_results(program, results);
    return status;
}

const int64_t *EXPORT(result_dims)(size_t index)
{
    return tensors[port_count(false) + index].dims;
}
