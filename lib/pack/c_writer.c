#include "pack/c_writer.h"

#include <string.h>

#include "base/crc32.h"
#include "run/kernels.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

enum { LONGEST_NAME = 64, LARGEST_ALIGNMENT = 1 << 20 };

const char *const hlo_c_group_names[HLO_C_GROUPS] = {"inputs", "state", "outputs"};

static bool is_made_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)] && strlen(text) < sizeof(hlo_text);
}

static hlo_status check_options(const hlo_c_options *options, hlo_diag *diag)
{
    if (!is_made_of(options->prefix, LETTERS DIGITS "_") || !strchr(LETTERS, *options->prefix) ||
        strlen(options->prefix) > LONGEST_NAME)
        return hlo_fail(diag, HLO_INVALID, "the prefix '%s' must be a C identifier of at most %d characters",
                        options->prefix, LONGEST_NAME);
    if (options->header && !is_made_of(options->header, LETTERS DIGITS "_.+-/ "))
        return hlo_fail(diag, HLO_INVALID, "'%s' cannot stand in an #include", options->header);
    if (options->section && !is_made_of(options->section, LETTERS DIGITS "_.,-"))
        return hlo_fail(diag, HLO_INVALID, "'%s' is no name for a section", options->section);
    if (options->alignment < 8 || options->alignment > LARGEST_ALIGNMENT ||
        options->alignment & (options->alignment - 1))
        return hlo_fail(diag, HLO_INVALID, "the alignment must be a power of two from 8 to %d, not %zu",
                        LARGEST_ALIGNMENT, options->alignment);
    return HLO_OK;
}

hlo_status hlo_c_begin(hlo_c_writer *out, const hlo_program *program, const hlo_c_options *options, hlo_write_fn write,
                       void *user, hlo_diag *diag)
{
    if (!program || !write)
        return hlo_fail(diag, HLO_INVALID, "writing C needs a program and a writer");
    *out = (hlo_c_writer){.program = program, .write = write, .user = user};
    hlo_copy_options(&out->options, sizeof out->options, options);
    if (!out->options.prefix)
        out->options.prefix = "model";
    if (!out->options.alignment)
        out->options.alignment = 8;
    HLO_TRY(check_options(&out->options, diag));
    if (out->options.arena_size == 0)
        out->options.arena_size = hlo_program_arena_size(program);
    if (out->options.arena_size < hlo_program_arena_size(program) || out->options.arena_size > HLO_MAX_ARENA_BYTES)
        return hlo_fail(diag, HLO_LIMIT, "the arena cannot have %" PRIu64 " bytes: the program needs %" PRIu64,
                        out->options.arena_size, hlo_program_arena_size(program));
    out->options.arena_size -= out->options.arena_size % HLO_ARENA_ALIGNMENT;
    for (size_t i = 0; out->options.prefix[i]; i++) {
        char c = out->options.prefix[i];
        out->capitals.text[i] = (char)(c >= 'a' ? c - 'a' + 'A' : c);
    }
    hlo_c_print(out, "/* Written by libhlo %s. Do not edit. */\n", hlo_version());
    return HLO_OK;
}

hlo_status hlo_c_end(const hlo_c_writer *out, hlo_diag *diag)
{
    return out->status == HLO_OK ? HLO_OK : hlo_fail(diag, out->status, "the C file could not be written");
}

static void put(hlo_c_writer *out, const char *text, size_t length)
{
    if (out->status == HLO_OK && length > 0)
        out->status = out->write(out->user, text, length);
}

void hlo_c_print(hlo_c_writer *out, const char *format, ...)
{
    char text[1024] = "";
    va_list args;

    va_start(args, format);
    hlo_vappend(text, sizeof text, format, args);
    va_end(args);
    for (const char *at = text; *at;) {
        size_t plain = strcspn(at, "$@");
        put(out, at, plain);
        at += plain;
        if (*at) {
            const char *prefix = *at++ == '$' ? out->options.prefix : out->capitals.text;
            put(out, prefix, strlen(prefix));
        }
    }
}

/* Keywords of C and C++, and the macros and types in lower case that their libraries and compilers define. */
static bool is_reserved(const char *name)
{
    static const char words[] =
        " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class co_await co_return"
        " co_yield compl complex concept const const_cast consteval constexpr constinit continue decltype default"
        " delete do double dynamic_cast else enum errno explicit export extern false float for friend goto i386 if"
        " imaginary inline int linux long mutable namespace new noexcept noreturn not not_eq nullptr operator or or_eq"
        " private protected public register reinterpret_cast requires restrict return short signed sizeof static"
        " static_assert static_cast stderr stdin stdout struct switch template this thread_local throw true try typedef"
        " typeid typename typeof union unix unsigned using virtual void volatile while xor xor_eq ";
    hlo_text word = {""};

    hlo_append(word.text, sizeof word.text, " %s ", name);
    return strstr(words, word.text) ||
           (strstr(word.text, "_t ") && (strstr(word.text, "int") || strstr(word.text, "char")));
}

/* In lower case, with one underscore for each run of other characters inside: params['W'] becomes params_w. */
static hlo_text plain_name(const hlo_program *program, size_t parameter)
{
    hlo_text out = {""};
    size_t length = 0;
    bool has_gap = false;

    for (const char *c = hlo_program_parameter(program, parameter).name; *c && length < LONGEST_NAME; c++) {
        bool is_kept = strchr(length ? LETTERS DIGITS : LETTERS, *c);
        if (is_kept && has_gap && length)
            out.text[length++] = '_';
        if (is_kept)
            out.text[length++] = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
        has_gap = !is_kept;
    }
    if (length == 0)
        hlo_append(out.text, sizeof out.text, "arg%zu", parameter);
    return out;
}

/* No plain name ends in an underscore, so one that gets such a suffix is unique. */
static hlo_text parameter_name(const hlo_program *program, size_t parameter)
{
    hlo_text name = plain_name(program, parameter);
    bool is_taken = is_reserved(name.text);

    for (size_t i = 0; i < parameter && !is_taken; i++)
        is_taken = strcmp(plain_name(program, i).text, name.text) == 0;
    if (is_taken)
        hlo_append(name.text, sizeof name.text, "_%zu_", parameter);
    return name;
}

size_t hlo_c_slot_count(const hlo_program *program)
{
    return hlo_program_parameter_count(program) + hlo_program_result_count(program);
}

hlo_c_member hlo_c_member_at(const hlo_program *program, size_t slot)
{
    size_t parameters = hlo_program_parameter_count(program), parameter = slot, count;
    const hlo_state_pair *state = hlo_program_state(program, &count);
    hlo_c_member member = {.group = slot < parameters ? HLO_C_INPUTS : HLO_C_OUTPUTS};

    for (size_t i = 0; i < count; i++) {
        if (slot == state[i].parameter || slot == parameters + state[i].result) {
            member = (hlo_c_member){.group = HLO_C_STATE, .is_repeat = slot >= parameters};
            parameter = state[i].parameter;
        }
    }
    if (member.group == HLO_C_OUTPUTS) {
        member.tensor = hlo_program_result(program, slot - parameters).tensor;
        hlo_append(member.name.text, sizeof member.name.text, "result%zu", slot - parameters);
    } else {
        member.tensor = hlo_program_parameter(program, parameter).tensor;
        member.name = parameter_name(program, parameter);
    }
    return member;
}

bool hlo_c_has_group(const hlo_program *program, hlo_c_group group)
{
    for (size_t slot = 0; slot < hlo_c_slot_count(program); slot++)
        if (hlo_c_member_at(program, slot).group == group)
            return true;
    return false;
}

void hlo_c_print_signature(hlo_c_writer *out)
{
    hlo_c_print(out, "hlo_status $_run(const hlo_program *program, $_arena *arena,\n   ");
    for (hlo_c_group group = 0; group < HLO_C_GROUPS; group++)
        if (hlo_c_has_group(out->program, group))
            hlo_c_print(out, " %s$_%s *%s,", group == HLO_C_STATE ? "" : "const ", hlo_c_group_names[group],
                        hlo_c_group_names[group]);
    hlo_c_print(out, " const hlo_run_options *options)");
}

size_t hlo_c_kernel_count(const hlo_program *program)
{
    const uint16_t *ids = hlo_section(program->image, HLO_SECTION_KERNELS);
    size_t count = hlo_record_count(program->image, HLO_SECTION_KERNELS);

    while (ids[count - 1] >= HLO_FIRST_STEP_ID)
        count--;
    return count;
}

static uint32_t extend_checksum(uint32_t crc, const char *text)
{
    for (; *text; text++)
        crc = hlo_crc_shift_byte(crc ^ (uint8_t)*text);
    return crc;
}

uint32_t hlo_c_fingerprint(const hlo_c_writer *out)
{
    hlo_text sizes = {""};

    hlo_append(sizes.text, sizeof sizes.text, "%" PRIu64 " %" PRIu64 " %zu", out->options.arena_size,
               out->program->image->size, hlo_c_kernel_count(out->program));

    uint32_t crc = extend_checksum(UINT32_MAX, sizes.text);
    for (size_t slot = 0; slot < hlo_c_slot_count(out->program); slot++) {
        hlo_c_member member = hlo_c_member_at(out->program, slot);
        crc = extend_checksum(extend_checksum(crc, hlo_c_group_names[member.group]), member.name.text);
        crc = extend_checksum(crc, hlo_tensor_text(&member.tensor).text);
    }
    return crc;
}

void hlo_c_print_include(hlo_c_writer *out)
{
    hlo_c_print(out,
                "#include \"%s\"\n\n#if @_FINGERPRINT != %" PRIu32 "u\n"
                "#error \"This source and its header come from different models.\"\n#endif\n\n",
                out->options.header ? out->options.header : "$.h", hlo_c_fingerprint(out));
}
