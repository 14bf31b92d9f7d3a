/* The header that firmware includes: a program's sizes as constants, and its parameters and results as structs. */
#include "pack/c_writer.h"

/* A type that C lacks appears as its bits, and a complex one as its parts. */
static hlo_text c_type(hlo_dtype dtype)
{
    hlo_dtype part = hlo_real_dtype(dtype);
    hlo_text out = {""};

    if (part == HLO_F32 || part == HLO_F64)
        hlo_append(out.text, sizeof out.text, "%s", part == HLO_F32 ? "float" : "double");
    else
        hlo_append(out.text, sizeof out.text, "%sint%d_t",
                   hlo_dtype_is(part, HLO_KIND_SIGNED) && hlo_dtypes[part].bits >= 8 ? "" : "u",
                   (int)hlo_max(8 * hlo_dtypes[part].bytes, 8));
    return out;
}

static void print_member(hlo_c_writer *out, const hlo_c_member *member)
{
    hlo_dtype dtype = member->tensor.dtype;
    int64_t length = hlo_tensor_count(&member->tensor) * (hlo_dtype_is(dtype, HLO_KIND_COMPLEX) ? 2 : 1);

    if (member->group == HLO_C_STATE)
        hlo_c_print(out, "    %s %s[%" PRId64 "];", c_type(dtype).text, member->name.text, hlo_max(length, 1));
    else
        hlo_c_print(out, "    %s%s *%s;", member->group == HLO_C_INPUTS ? "const " : "", c_type(dtype).text,
                    member->name.text);
    hlo_c_print(out, " /* %s */\n", hlo_tensor_text(&member->tensor).text);
}

static void print_group(hlo_c_writer *out, hlo_c_group group)
{
    static const char *const comments[HLO_C_GROUPS] = {
        "The arguments' elements, in row-major order.",
        "Each run updates this in place. The caller sets its first value.",
        "Room for the results' elements.",
    };

    hlo_c_print(out, "/* %s */\ntypedef struct {\n", comments[group]);
    for (size_t slot = 0; slot < hlo_c_slot_count(out->program); slot++) {
        hlo_c_member member = hlo_c_member_at(out->program, slot);
        if (member.group == group && !member.is_repeat)
            print_member(out, &member);
    }
    hlo_c_print(out, "} $_%s;\n\n", hlo_c_group_names[group]);
}

hlo_status hlo_program_write_header(const hlo_program *program, const hlo_c_options *options, hlo_write_fn write,
                                    void *user, hlo_diag *diag)
{
    hlo_c_writer out;

    HLO_TRY(hlo_c_begin(&out, program, options, write, user, diag));
    hlo_c_print(&out,
                "#ifndef @_HLO_MODEL_H\n#define @_HLO_MODEL_H\n\n"
                "#ifdef __has_include\n#if !__has_include(\"hlo_runtime.h\")\n#include <hlo/image.h>\n#endif\n#endif\n"
                "#ifndef HLO_IMAGE_VERSION\n#include \"hlo_runtime.h\"\n#endif\n\n");
    hlo_c_print(&out,
                "#if HLO_IMAGE_VERSION != %d\n"
                "#error \"This model needs the runtime of the release that packed it.\"\n#endif\n\n"
                "/* Of the sizes and the ports below. */\n#define @_FINGERPRINT %" PRIu32 "u\n",
                HLO_IMAGE_VERSION, hlo_c_fingerprint(&out));
    hlo_c_print(&out,
                "#define @_ARENA_BYTES %" PRIu64 "\n#define @_IMAGE_BYTES %" PRIu64 "\n"
                "/* The least HLO_MAX_RANK that the runtime can be compiled with. */\n#define @_MAX_RANK %d\n\n",
                out.options.arena_size, program->image->size, (int)hlo_max(program->image->max_rank, 1));
    hlo_c_print(&out, "/* Whether the runtime must be compiled with HLO_WITH_TILE. */\n#define @_USES_TILE %d\n\n",
                hlo_has_tile_kernels(program));
    hlo_c_print(&out, "/* Working memory. It keeps nothing between runs, so models can share one through a union. */\n"
                      "typedef struct {\n    uint64_t words[@_ARENA_BYTES / 8];\n} $_arena;\n\n");
    for (hlo_c_group group = 0; group < HLO_C_GROUPS; group++)
        if (hlo_c_has_group(program, group))
            print_group(&out, group);
    hlo_c_print(
        &out,
        "typedef struct {\n    hlo_program_room program;\n    hlo_kernel_fn *kernels[%zu];\n} $_update_room;\n\n"
        "/* Opens a .hlopack that lies in flash or RAM, at a multiple of 8, in place of the image that is\n"
        " * compiled in. Refuses one that is damaged, or that does not fit this model's kernels, ports or arena.\n"
        " * `*program` lasts as long as `image` and `room`. */\n"
        "HLO_LINKAGE hlo_status $_open_update(const void *image, size_t size, $_update_room *room,\n"
        "    const hlo_program **program);\n\n",
        hlo_c_kernel_count(program));
    hlo_c_print(&out, "/* Checks the image's checksum. `*program` lasts as long as `room`. */\n"
                      "HLO_LINKAGE hlo_status $_open(hlo_program_room *room, const hlo_program **program);\n\n"
                      "/* `options` may be NULL. If they set max_steps, hlo_resume goes on after HLO_PAUSED. */\n"
                      "HLO_LINKAGE ");
    hlo_c_print_signature(&out);
    hlo_c_print(&out, ";\n\n");
    if (out.options.declares_test)
        hlo_c_print(&out, "/* Runs the test vector. Gives HLO_FAILED if the results are not the workstation's. */\n"
                          "HLO_LINKAGE hlo_status $_self_test(const hlo_program *program, $_arena *arena);\n\n");
    hlo_c_print(&out, "#endif\n");
    return hlo_c_end(&out, diag);
}
