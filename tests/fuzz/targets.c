#include "fuzz/targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/crc32.h"
#include "base/little_endian.h"
#include "run/image.h"

enum { MOST_BYTES = 1 << 20, MOST_PORTS = 64, MOST_STEPS = 2000, MOST_WORK = 1 << 18 };

const hlo_config fuzz_limits = {.size = sizeof fuzz_limits,
                                .max_file_bytes = 4 * (uint64_t)MOST_BYTES,
                                .max_elements = 1 << 15,
                                .max_instructions = 5000,
                                .max_arena_bytes = MOST_BYTES};

static void require(bool holds, const char *what, const hlo_diag *diag)
{
    if (!holds) {
        fprintf(stderr, "%s: %s\n", what, diag->message);
        abort();
    }
}

bool succeeded(hlo_status status, const hlo_diag *diag)
{
    require(status == HLO_OK || diag->message[0], "a failure has no message", diag);
    return status == HLO_OK;
}

hlo_status grow(void *buffer, const void *bytes, size_t size)
{
    growing *g = buffer;
    uint8_t *grown = g->size + size <= fuzz_limits.max_file_bytes ? realloc(g->at, g->size + size + 1) : NULL;

    if (!grown)
        return HLO_LIMIT;
    g->at = grown;
    if (size > 0)
        memcpy(g->at + g->size, bytes, size);
    g->size += size;
    return HLO_OK;
}

/* Stops a run that would take long, which is no fault. */
static hlo_status count_work(void *work, const hlo_step *step, hlo_diag *diag)
{
    hlo_step_info info;

    hlo_step_describe(step, &info, sizeof info);
    *(uint64_t *)work +=
        MOST_WORK / MOST_STEPS + (info.operations < MOST_WORK ? info.operations : MOST_WORK) + info.bytes / 16;
    if (*(uint64_t *)work < MOST_WORK)
        return HLO_OK;
    strcpy(diag->message, "enough"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    return HLO_CANCELLED;
}

/* Read as any type, these bytes give small indices, and now and then a negative number. */
static uint8_t byte_of_argument(size_t i)
{
    if (i % 8 == 0)
        return (uint8_t)(i / 8 % 5);
    return i % 24 == 19 ? 0xbf : 0;
}

/* Each is a block of its own, so that a sanitizer sees any step past its end. Gives false if it is too large. */
static bool give_elements(hlo_tensor *tensor)
{
    int64_t count = hlo_tensor_count(tensor);
    size_t size = (size_t)count * hlo_dtype_size(tensor->dtype);

    tensor->data = count <= MOST_BYTES / 16 ? malloc(size + (size == 0)) : NULL;
    for (size_t i = 0; tensor->data && i < size; i++)
        ((uint8_t *)tensor->data)[i] = byte_of_argument(i);
    return tensor->data;
}

static void run(const hlo_program *program, const char *instruction_set)
{
    size_t args = hlo_program_parameter_count(program), count = args + hlo_program_result_count(program), made = 0;
    size_t arena_size = (size_t)hlo_program_arena_size(program);
    hlo_tensor tensors[MOST_PORTS];
    uint64_t work = 0;
    hlo_diag diag = {0};

    for (; made < count && count <= MOST_PORTS; made++) {
        tensors[made] =
            (made < args ? hlo_program_parameter(program, made) : hlo_program_result(program, made - args)).tensor;
        if (!give_elements(&tensors[made]))
            break;
    }
    if (made == count) {
        hlo_run_options options = {sizeof options, &work, count_work, .max_steps = MOST_STEPS,
                                   .instruction_set = instruction_set};
        void *arena = calloc(arena_size, 1);
        hlo_status status =
            hlo_run(program, arena, arena_size, tensors, args, tensors + args, count - args, &options, &diag);
        if (status != HLO_PAUSED && succeeded(status, &diag))
            hlo_trim_results(program, tensors + args);
        free(arena);
    }
    while (made > 0)
        free(tensors[--made].data);
}

/* What prepare has made, opening must accept. */
static void pack_and_run(const hlo_program *program)
{
    growing image = {0};
    hlo_program *opened = NULL;
    hlo_diag diag = {0};

    if (hlo_program_write(&fuzz_limits, program, grow, &image, &diag) == HLO_OK) {
        hlo_status status = hlo_program_open(&fuzz_limits, image.at, image.size, &opened, &diag);
        require(status == HLO_OK || status == HLO_LIMIT, "a packed program does not open", &diag);
    }
    run(opened ? opened : program, NULL);
    hlo_program_free(opened);
    free(image.at);
}

static hlo_status count_bytes(void *total, const void *bytes, size_t size)
{
    (void)bytes;
    return (*(size_t *)total += size) < MOST_BYTES ? HLO_OK : HLO_LIMIT;
}

void exercise(hlo_module *module)
{
    for (hlo_print_form form = HLO_PRINT_STABLEHLO; form <= HLO_PRINT_DOT; form++) {
        hlo_diag diag = {0};
        succeeded(hlo_module_print(module, form, count_bytes, &(size_t){0}, &diag), &diag);
    }
    for (hlo_kernels kernels = HLO_KERNELS_REFERENCE; kernels <= HLO_KERNELS_TILE; kernels++) {
        hlo_prepare_options options = {sizeof options, kernels, .threads = 2};
        hlo_program *program = NULL;
        hlo_diag diag = {0};
        if (succeeded(hlo_prepare(module, &options, &program, &diag), &diag))
            pack_and_run(program);
        hlo_program_free(program);
    }
    hlo_module_free(module);
}

bool fuzz_module(const uint8_t *bytes, size_t size)
{
    hlo_module *module = NULL;
    hlo_diag diag = {0};

    if (!succeeded(hlo_module_read(&fuzz_limits, bytes, size, NULL, &module, &diag), &diag))
        return false;
    exercise(module);
    return true;
}

bool fuzz_arrays(const uint8_t *bytes, size_t size)
{
    hlo_arrays *arrays = NULL;
    hlo_diag diag = {0};

    if (!succeeded(hlo_arrays_read(&fuzz_limits, bytes, size, &arrays, &diag), &diag))
        return false;
    for (size_t i = 0; i < hlo_arrays_count(arrays); i++) {
        hlo_port array = hlo_arrays_get(arrays, i, HLO_BF16);
        growing saved = {0};
        hlo_arrays *again = NULL;
        if (succeeded(hlo_write_npz(NULL, &array.tensor, NULL, 1, size % 2 != 0, grow, &saved, &diag), &diag))
            require(hlo_arrays_read(NULL, saved.at, saved.size, &again, &diag) == HLO_OK, "an array does not read back",
                    &diag);
        hlo_arrays_free(again);
        free(saved.at);
    }
    hlo_arrays_free(arrays);
    return true;
}

/* The checksum is made right, or nothing after it would be reached. */
bool fuzz_image(const uint8_t *bytes, size_t size)
{
    uint8_t *image = malloc(size + (size == 0));
    hlo_program *program = NULL;
    hlo_diag diag = {0};
    size_t sets = 0;

    memcpy(image, bytes, size);
    if (size >= HLO_CHECKED_FROM) {
        static const hlo_crc_tables *tables;
        hlo_config config = hlo_config_resolve(NULL);
        tables = tables ? tables : hlo_crc_tables_new(&config);
        hlo_put_little(image + offsetof(hlo_image_header, checksum),
                       hlo_crc_extend(tables, 0, image + HLO_CHECKED_FROM, size - HLO_CHECKED_FROM), 4);
    }
    while (hlo_instruction_set(sets))
        sets++;

    bool opens = succeeded(hlo_program_open(&fuzz_limits, image, size, &program, &diag), &diag);
    if (opens)
        run(program, hlo_instruction_set(sets ? image[offsetof(hlo_image_header, checksum)] % sets : 0));
    hlo_program_free(program);
    free(image);
    return opens;
}

fuzz_target *fuzz_target_named(const char *name)
{
    static const struct {
        const char *name;
        fuzz_target *target;
    } targets[] = {{"mlir_text", fuzz_module}, {"mlir_bytecode", fuzz_module}, {"hlo_text", fuzz_module},
                   {"hlo_proto", fuzz_module}, {"arrays", fuzz_arrays},        {"image", fuzz_image},
                   {"builder", fuzz_builder}};

    for (size_t i = 0; name && i < sizeof targets / sizeof targets[0]; i++)
        if (strcmp(name, targets[i].name) == 0)
            return targets[i].target;
    return NULL;
}
