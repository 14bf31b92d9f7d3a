/* The source that firmware links: the image, and tables of just the kernels and codecs that it uses. */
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

static void print_kernels(hlo_c_writer *out)
{
    const uint16_t *ids = hlo_section(out->program->image, HLO_SECTION_KERNELS);
    size_t count = hlo_record_count(out->program->image, HLO_SECTION_KERNELS);

    for (size_t i = 1; i < count; i++)
        hlo_c_print(out, "hlo_kernel_fn %s;\n", hlo_kernel_name(ids[i]));
    hlo_c_print(out, "\nstatic hlo_kernel_fn *const kernels[] = {\n    NULL,\n");
    for (size_t i = 1; i < count; i++)
        hlo_c_print(out, "    %s,\n", hlo_kernel_name(ids[i]));
    hlo_c_print(out, "};\n\n");
}

static void print_codecs(hlo_c_writer *out)
{
    static const char *const names[HLO_DTYPE_COUNT] = {
#define HLO_DTYPE(id, hlo, mlir, kind, bits, codec, ...) [HLO_##id] = #codec,
#include "tensor/dtypes.def"
#undef HLO_DTYPE
    };
    bool is_used[HLO_DTYPE_COUNT] = {false};

    for (hlo_value value = 1; value < hlo_record_count(out->program->image, HLO_SECTION_VALUES); value++)
        is_used[hlo_value_shape(&out->program->graph, value).dtype] = true;
    for (int dtype = 0; dtype < HLO_DTYPE_COUNT; dtype++)
        if (is_used[dtype] && names[dtype])
            hlo_c_print(out, "extern const struct hlo_codec hlo_codec_%s;\n", names[dtype]);
    hlo_c_print(out, "\nstatic const struct hlo_codec *const codecs[] = {\n    NULL,\n");
    for (int dtype = 0; dtype < HLO_DTYPE_COUNT; dtype++)
        if (is_used[dtype] && names[dtype])
            hlo_c_print(out, "    [%d] = &hlo_codec_%s, /* %s */\n", dtype, names[dtype], hlo_dtype_name(dtype));
    hlo_c_print(out, "};\n\n");
}

static void print_functions(hlo_c_writer *out)
{
    hlo_c_print(out, "hlo_status $_open(hlo_program_room *room, const hlo_program **program)\n{\n"
                     "    static const hlo_linked_image linked = {$_image, sizeof $_image, kernels,\n"
                     "        sizeof kernels / sizeof kernels[0], codecs};\n\n"
                     "    return hlo_program_open_trusted(&linked, room, program, NULL);\n}\n\n");
    hlo_c_print_signature(out);
    hlo_c_print(out, "\n{\n    const void *data[] = {\n");
    for (size_t slot = 0; slot < hlo_c_slot_count(out->program); slot++) {
        hlo_c_member member = hlo_c_member_at(out->program, slot);
        hlo_c_print(out, "        %s->%s,\n", hlo_c_group_names[member.group], member.name.text);
    }
    hlo_c_print(out, "        NULL,\n    };\n\n"
                     "    if (hlo_program_arena_size(program) != @_ARENA_BYTES)\n        return HLO_INVALID;\n"
                     "    return hlo_run_trusted(program, arena, data, options, NULL);\n}\n");
}

hlo_status hlo_program_write_c(const hlo_config *config, const hlo_program *program, const hlo_c_options *options,
                               hlo_write_fn write, void *user, hlo_diag *diag)
{
    hlo_c_writer out;

    HLO_TRY(hlo_c_begin(&out, program, options, write, user, diag));
    hlo_c_print(&out, "#include \"%s\"\n\n", out.options.header ? out.options.header : "$.h");
    if (out.options.section)
        hlo_c_print(&out, "__attribute__((section(\"%s\")))\n", out.options.section);
    hlo_c_print(&out, "_Alignas(%zu) const unsigned char $_image[@_IMAGE_BYTES] = {\n", out.options.alignment);
    HLO_TRY(hlo_program_write(config, program, print_bytes, &out, diag));
    hlo_c_print(&out, "};\n\n");
    print_kernels(&out);
    print_codecs(&out);
    print_functions(&out);
    return hlo_c_end(&out, diag);
}
