/* A test vector as C source: one run's arguments, what the workstation made of them, and the code that compares. */
#include <string.h>

#include "pack/c_writer.h"

enum { NUMBERS_PER_LINE = 8 };

static hlo_dtype part_type(const hlo_tensor *tensor)
{
    return hlo_real_dtype(tensor->dtype);
}

static int64_t part_count(const hlo_tensor *tensor)
{
    return hlo_tensor_count(tensor) * (hlo_dtype_is(tensor->dtype, HLO_KIND_COMPLEX) ? 2 : 1);
}

static uint64_t bits_at(const void *data, int width, int64_t index)
{
    switch (width) {
    case sizeof(uint8_t): return ((const uint8_t *)data)[index];
    case sizeof(uint16_t): return ((const uint16_t *)data)[index];
    default: break;
    }

    uint32_t narrow;
    uint64_t wide;
    memcpy(width == sizeof wide ? (void *)&wide : &narrow, (const char *)data + index * width, (size_t)width);
    return width == sizeof wide ? wide : narrow;
}

/* Elements appear as their bits, and a spare one keeps the array from being empty. */
static void print_array(hlo_c_writer *out, size_t slot, const hlo_tensor *tensor, bool has_room)
{
    int width = hlo_dtypes[part_type(tensor)].bytes, bits = 8 * width;

    hlo_c_print(out, "/* %s */\nstatic const uint%d_t port%zu[] = {", hlo_tensor_text(tensor).text, bits, slot);
    for (int64_t i = 0; i < part_count(tensor); i++)
        hlo_c_print(out, "%s0x%" PRIx64 ",", i % NUMBERS_PER_LINE ? " " : "\n    ", bits_at(tensor->data, width, i));
    hlo_c_print(out, "\n    0,\n};\n");
    if (has_room)
        hlo_c_print(out, "static uint%d_t got%zu[%" PRId64 "];\n", bits, slot, part_count(tensor) + 1);
    hlo_c_print(out, "\n");
}

static void print_float_comparison(hlo_c_writer *out)
{
    hlo_c_print(out, "static double number_at(hlo_dtype dtype, const void *data, size_t index)\n{\n"
                     "    double number = 0;\n"
                     "    hlo_tensor from = {dtype, 0, NULL, (char *)data + index * hlo_dtype_size(dtype)};\n"
                     "    hlo_tensor to = {HLO_F64, 0, NULL, &number};\n\n"
                     "    hlo_tensor_convert(&from, &to, NULL);\n"
                     "    return number;\n}\n\n");
    hlo_c_print(out, "/* `tolerance` is a share of the largest number that is expected. */\n"
                     "static int are_close(hlo_dtype dtype, const void *got, const void *expected, size_t count,\n"
                     "    double tolerance)\n{\n"
                     "    double largest = 0;\n\n"
                     "    for (size_t i = 0; i < count; i++) {\n"
                     "        double size = fabs(number_at(dtype, expected, i));\n"
                     "        if (isfinite(size) && size > largest)\n"
                     "            largest = size;\n"
                     "    }\n"
                     "    for (size_t i = 0; i < count; i++) {\n"
                     "        double a = number_at(dtype, got, i), b = number_at(dtype, expected, i);\n"
                     "        if (!(a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= tolerance * largest))\n"
                     "            return 0;\n"
                     "    }\n"
                     "    return 1;\n}\n\n");
}

/* The reference gives the same bits everywhere. The tile path's floats may differ in the latter half of theirs. */
static void print_check(hlo_c_writer *out, size_t slot)
{
    hlo_c_member member = hlo_c_member_at(out->program, slot);
    hlo_dtype dtype = part_type(&member.tensor);
    int64_t count = part_count(&member.tensor);
    hlo_text got = {""}, tolerance = {""};

    if (member.group == HLO_C_STATE)
        hlo_append(got.text, sizeof got.text, "state.%s", member.name.text);
    else
        hlo_append(got.text, sizeof got.text, "got%zu", slot);
    if (hlo_has_tile_kernels(out->program))
        hlo_append(tolerance.text, sizeof tolerance.text, "0x1p-%d", hlo_dtypes[dtype].mantissa_bits / 2);
    else
        hlo_append(tolerance.text, sizeof tolerance.text, "0");
    if (hlo_dtype_is(dtype, HLO_KIND_FLOAT))
        hlo_c_print(out, "    if (!are_close((hlo_dtype)%d, %s, port%zu, %" PRId64 ", %s))\n", (int)dtype, got.text,
                    slot, count, tolerance.text);
    else
        hlo_c_print(out, "    if (memcmp(%s, port%zu, %" PRId64 " * sizeof *port%zu) != 0)\n", got.text, slot, count,
                    slot);
    hlo_c_print(out, "        return HLO_FAILED;\n");
}

static void print_pointers(hlo_c_writer *out, hlo_c_group group, const char *prefix)
{
    if (!hlo_c_has_group(out->program, group))
        return;
    hlo_c_print(out, "    const $_%s %s = {\n", hlo_c_group_names[group], hlo_c_group_names[group]);
    for (size_t slot = 0; slot < hlo_c_slot_count(out->program); slot++)
        if (hlo_c_member_at(out->program, slot).group == group)
            hlo_c_print(out, "        %s%zu,\n", prefix, slot);
    hlo_c_print(out, "    };\n");
}

static void print_test(hlo_c_writer *out)
{
    size_t parameters = hlo_program_parameter_count(out->program);

    hlo_c_print(out, "hlo_status $_self_test(const hlo_program *program, $_arena *arena)\n{\n");
    if (hlo_c_has_group(out->program, HLO_C_STATE))
        hlo_c_print(out, "    static $_state state;\n");
    print_pointers(out, HLO_C_INPUTS, "(const void *)port");
    print_pointers(out, HLO_C_OUTPUTS, "(void *)got");
    hlo_c_print(out, "\n");
    for (size_t slot = 0; slot < parameters; slot++) {
        hlo_c_member member = hlo_c_member_at(out->program, slot);
        if (member.group == HLO_C_STATE)
            hlo_c_print(out, "    memcpy(state.%s, port%zu, sizeof state.%s);\n", member.name.text, slot,
                        member.name.text);
    }
    hlo_c_print(out, "    hlo_status status = $_run(program, arena,");
    for (hlo_c_group group = 0; group < HLO_C_GROUPS; group++)
        if (hlo_c_has_group(out->program, group))
            hlo_c_print(out, " &%s,", hlo_c_group_names[group]);
    hlo_c_print(out, " NULL);\n    if (status != HLO_OK)\n        return status;\n");
    for (size_t slot = parameters; slot < hlo_c_slot_count(out->program); slot++)
        print_check(out, slot);
    hlo_c_print(out, "    return HLO_OK;\n}\n");
}

static bool fits_port(const hlo_tensor *given, hlo_tensor port)
{
    return given->dtype == port.dtype && hlo_tensor_count(given) == hlo_tensor_count(&port) &&
           (given->data || hlo_tensor_count(given) == 0);
}

hlo_status hlo_program_write_test(const hlo_program *program, const hlo_c_options *options, const hlo_tensor *args,
                                  const hlo_tensor *results, hlo_write_fn write, void *user, hlo_diag *diag)
{
    size_t parameters = hlo_program_parameter_count(program);
    bool has_floats = false;
    hlo_c_writer out;

    if ((parameters > 0 && !args) || (hlo_program_result_count(program) > 0 && !results))
        return hlo_fail(diag, HLO_INVALID, "a test vector needs the program's arguments and results");
    HLO_TRY(hlo_c_begin(&out, program, options, write, user, diag));
    hlo_c_print(&out, "#include <math.h>\n#include <string.h>\n\n");
    hlo_c_print_include(&out);
    for (size_t slot = 0; slot < hlo_c_slot_count(program); slot++) {
        hlo_c_member member = hlo_c_member_at(program, slot);
        const hlo_tensor *tensor = slot < parameters ? &args[slot] : &results[slot - parameters];
        if (!fits_port(tensor, member.tensor))
            return hlo_fail(diag, HLO_INVALID, "the test vector lacks the elements of %s, which is %s",
                            member.name.text, hlo_tensor_text(&member.tensor).text);
        print_array(&out, slot, tensor, member.group == HLO_C_OUTPUTS);
        has_floats |= slot >= parameters && hlo_dtype_is(tensor->dtype, HLO_KIND_INEXACT);
    }
    if (has_floats)
        print_float_comparison(&out);
    print_test(&out);
    return hlo_c_end(&out, diag);
}
