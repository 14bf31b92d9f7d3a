/* lib/pack writes a program as C, for firmware. There are three files: a *source* with the program's image (this file),
 * a *header* with its sizes and its signature (c_header.c), and a *test vector*, by which a device can check itself
 * against the workstation (c_test.c). Firmware builds them with the *runtime*, which is the part of libhlo that runs
 * programs.
 *
 * The source names just the kernels and the codecs that the program uses, so the linker drops all the others. A *codec*
 * loads and stores the elements of one type. */
#include <string.h>

#include "pack/c_writer.h"
#include "run/kernels.h"

enum { BYTES_PER_LINE = 32 };

static hlo_status print_bytes(void *user, const void *bytes, size_t size)
{
    hlo_c_writer *out = user;

    for (size_t first = 0; first < size && out->status == HLO_OK; first += BYTES_PER_LINE) {
        hlo_text line = {""};
        for (size_t i = first; i < size && i < first + BYTES_PER_LINE; i++)
            hlo_append(line.text, sizeof line.text, "%d,", ((const uint8_t *)bytes)[i]);
        hlo_c_print(out, "%s\n", line.text);
    }
    return out->status;
}

/* A table of the steps or the micro-kernels whose ids lie from `first_id` up to `end_id`. */
static void print_tile_table(hlo_c_writer *out, const char *kind, unsigned first_id, unsigned end_id,
                             const char *(*name_of)(unsigned code))
{
    const uint16_t *ids = hlo_section(out->program->image, HLO_SECTION_KERNELS);
    size_t count = hlo_record_count(out->program->image, HLO_SECTION_KERNELS);

    hlo_c_print(out, "#ifdef HLO_RUNTIME_H\n");
    for (size_t i = 0; i < count; i++)
        if (ids[i] >= first_id && ids[i] < end_id)
            hlo_c_print(out, "hlo_%s_kernel_fn hlo_%s_%s;\n", kind, kind, name_of(ids[i] - first_id));
    hlo_c_print(out, "#endif\n\nstatic hlo_%s_kernel_fn *const %s_kernels[] = {\n    NULL,\n#ifdef HLO_RUNTIME_H\n",
                kind, kind);
    for (size_t i = 0; i < count; i++)
        if (ids[i] >= first_id && ids[i] < end_id)
            hlo_c_print(out, "    [%u] = hlo_%s_%s,\n", ids[i] - first_id, kind, name_of(ids[i] - first_id));
    hlo_c_print(out, "#endif\n};\n\n");
}

static bool has_tile_tables(const hlo_c_writer *out)
{
    return hlo_c_kernel_count(out->program) < hlo_record_count(out->program->image, HLO_SECTION_KERNELS);
}

static void print_kernels(hlo_c_writer *out)
{
    const uint16_t *ids = hlo_section(out->program->image, HLO_SECTION_KERNELS);
    size_t count = hlo_c_kernel_count(out->program);

    for (size_t i = 1; i < count; i++)
        hlo_c_print(out, "hlo_kernel_fn %s;\n", hlo_kernel_name(ids[i]));
    hlo_c_print(out, "\nstatic hlo_kernel_fn *const kernels[] = {\n    NULL,\n");
    for (size_t i = 1; i < count; i++)
        hlo_c_print(out, "    %s,\n", hlo_kernel_name(ids[i]));
    hlo_c_print(out, "};\n\nstatic const uint16_t ids[] = {");
    for (size_t i = 0; i < hlo_record_count(out->program->image, HLO_SECTION_KERNELS); i++)
        hlo_c_print(out, "%s%d", i > 0 ? ", " : "", ids[i]);
    hlo_c_print(out, "};\n\n");
    if (!has_tile_tables(out))
        return;
    hlo_c_print(out,
                "/* The runtime has only the steps and micro-kernels that are named here. The library has all. */\n");
    print_tile_table(out, "step", HLO_FIRST_STEP_ID, HLO_FIRST_MICRO_ID, hlo_step_name);
    print_tile_table(out, "micro", HLO_FIRST_MICRO_ID, UINT16_MAX, hlo_micro_name);
}

static void print_codecs(hlo_c_writer *out)
{
    static const char *const names[HLO_DTYPE_COUNT] = {
#define HLO_DTYPE(id, hlo, mlir, kind, bits, codec, ...) [HLO_##id] = #codec,
#include "tensor/dtypes.def"
#undef HLO_DTYPE
    };
    bool is_needed[HLO_DTYPE_COUNT];

    hlo_find_codecs_needed(out->program, is_needed);
    for (int dtype = 0; dtype < HLO_DTYPE_COUNT; dtype++) {
        bool is_declared = false;
        for (int earlier = 0; is_needed[dtype] && earlier < dtype; earlier++)
            is_declared |= is_needed[earlier] && strcmp(names[earlier], names[dtype]) == 0;
        if (is_needed[dtype] && !is_declared)
            hlo_c_print(out, "extern const struct hlo_codec hlo_codec_%s;\n", names[dtype]);
    }
    hlo_c_print(out, "\nstatic const struct hlo_codec *const codecs[] = {\n    NULL,\n");
    for (int dtype = 0; dtype < HLO_DTYPE_COUNT; dtype++)
        if (is_needed[dtype])
            hlo_c_print(out, "    [%d] = &hlo_codec_%s, /* %s */\n", dtype, names[dtype], hlo_dtype_name(dtype));
    hlo_c_print(out, "};\n\n");
}

static void print_ports(hlo_c_writer *out)
{
    const hlo_program *program = out->program;
    size_t pair_count;
    const hlo_state_pair *pairs = hlo_program_state(program, &pair_count);

    hlo_c_print(out, "static const int64_t ports[] = {\n    %zu, %zu, %zu,\n", hlo_program_parameter_count(program),
                hlo_program_result_count(program), pair_count);
    for (size_t slot = 0; slot < hlo_c_slot_count(program); slot++) {
        hlo_tensor tensor = hlo_c_member_at(program, slot).tensor;
        hlo_c_print(out, "    %d, %d,", (int)tensor.dtype, tensor.rank);
        for (int d = 0; d < tensor.rank; d++)
            hlo_c_print(out, " %" PRId64 ",", tensor.dims[d]);
        hlo_c_print(out, " /* %s */\n", hlo_tensor_text(&tensor).text);
    }
    for (size_t i = 0; i < pair_count; i++)
        hlo_c_print(out, "    %" PRIu32 ", %" PRIu32 ",\n", pairs[i].parameter, pairs[i].result);
    hlo_c_print(out, "};\n\n");
}

static void print_functions(hlo_c_writer *out)
{
    hlo_c_print(out,
                "static const hlo_linked_image linked = {\n"
                "    $_image, sizeof $_image,\n"
                "    kernels, sizeof kernels / sizeof kernels[0],\n"
                "    codecs, sizeof codecs / sizeof codecs[0],\n"
                "    ids, sizeof ids / sizeof ids[0],\n"
                "    %s,\n"
                "    ports, @_ARENA_BYTES,\n};\n\n",
                has_tile_tables(out) ? "step_kernels, micro_kernels" : "NULL, NULL");
    hlo_c_print(out, "hlo_status $_open(hlo_program_room *room, const hlo_program **program)\n{\n"
                     "    return hlo_program_open_trusted(&linked, room, program, NULL);\n}\n\n"
                     "hlo_status $_open_update(const void *image, size_t size, $_update_room *room,\n"
                     "    const hlo_program **program)\n{\n"
                     "    return hlo_program_open_update(&linked, image, size, &room->program, room->kernels, program, "
                     "NULL);\n}\n\n");
    hlo_c_print_signature(out);
    hlo_c_print(out, "\n{\n    const void *data[] = {\n");
    for (size_t slot = 0; slot < hlo_c_slot_count(out->program); slot++) {
        hlo_c_member member = hlo_c_member_at(out->program, slot);
        hlo_c_print(out, "        %s->%s,\n", hlo_c_group_names[member.group], member.name.text);
    }
    hlo_c_print(out, "        NULL,\n    };\n\n"
                     "    if (hlo_program_check_fit(program, &linked, NULL) != HLO_OK)\n        return HLO_INVALID;\n"
                     "    return hlo_run_trusted(program, arena, data, options, NULL);\n}\n");
}

hlo_status hlo_program_write_c(const hlo_config *config, const hlo_program *program, const hlo_c_options *options,
                               hlo_write_fn write, void *user, hlo_diag *diag)
{
    hlo_c_writer out;

    HLO_TRY(hlo_c_begin(&out, program, options, write, user, diag));
    hlo_c_print_include(&out);
    if (out.options.section)
        hlo_c_print(&out, "__attribute__((section(\"%s\")))\n", out.options.section);
    hlo_c_print(&out, "_Alignas(%zu) const unsigned char $_image[@_IMAGE_BYTES] = {\n", out.options.alignment);
    HLO_TRY(hlo_program_write(config, program, print_bytes, &out, diag));
    hlo_c_print(&out, "};\n\n");
    print_kernels(&out);
    print_codecs(&out);
    print_ports(&out);
    print_functions(&out);
    return hlo_c_end(&out, diag);
}
