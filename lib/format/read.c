/* Recognizes a module's form by its content, and says what a file is if it is no module. */
#include <string.h>

#include "base/float_mode.h"
#include "base/memory.h"
#include "format/formats.h"
#include "format/text.h"

#define PRINT_A_MODULE "jax.jit(f).lower(*args).as_text() gives a module"
#define LOWER_THE_NETWORK                                                                          \
    "load its weights into JAX, or into Keras on JAX, and lower the network as docs/embedding.md " \
    "shows: " PRINT_A_MODULE
#define MAGIC(offset, bytes) offset, sizeof(bytes) - 1, bytes

static const struct {
    size_t offset, size;
    const char *bytes, *what;
} foreign_files[] = {
    {MAGIC(0, "\x93NUMPY"), "a NumPy .npy array, not a module; the module comes first, then its inputs"},
    {MAGIC(0, "PK\3\4"), "a zip archive or a NumPy .npz file, not a module; unpack it, or give the module first"},
    {MAGIC(0, "\x1f\x8b"), "compressed with gzip; decompress it first"},
    {MAGIC(0, "\x28\xb5\x2f\xfd"), "compressed with zstd; decompress it first"},
    {MAGIC(0, "\xfd\x37zXZ"), "compressed with xz; decompress it first"},
    {MAGIC(4, "1AY&SY"), "compressed with bzip2; decompress it first"},
    {MAGIC(257, "ustar\0"), "a tar archive; unpack it first"},
    {MAGIC(257, "ustar  \0"), "a tar archive; unpack it first"},
    {MAGIC(0, "\x7f\x45LF"), "a compiled program or library, not a module"},
    {MAGIC(4, "TFL3"), "a TensorFlow Lite model, not HLO or StableHLO; " LOWER_THE_NETWORK},
    {MAGIC(0, "\x80\4\x95"), "a Python pickle, not a module; " PRINT_A_MODULE},
    {MAGIC(0, "\x80\5\x95"), "a Python pickle, not a module; " PRINT_A_MODULE},
    {MAGIC(0, "\xff\xfe\0\0"), "UTF-32 text; save it as UTF-8"},
    {MAGIC(0, "\0\0\xfe\xff"), "UTF-32 text; save it as UTF-8"},
    {MAGIC(0, "ML\xef\xbf\xbdR"), "MLIR bytecode that was damaged by being saved as text; copy it again as binary"},
};

static const struct {
    const char *starts, *what;
} foreign_texts[] = {
    {"import |from |def |class |@jax|@partial|@functools|\"\"\"|#!|>>> ",
     "a Python script, not a module; run it and save what it lowers: " PRINT_A_MODULE},
    {"{ lambda|{lambda|let ", "a jaxpr, not a module; " PRINT_A_MODULE},
    {"<jax|<jaxlib|Exported(|Lowered(", "Python's description of an object, not a module; " PRINT_A_MODULE},
    {"b'|b\"|'module|'HloModule|\"module @|\"HloModule", "a Python string with its quotes; save it with print()"},
    {"digraph ", "a Graphviz drawing, not a module; dump the module with --xla_dump_hlo_as_text"},
    {"<!DOCTYPE|<!doctype|<html", "a web page, not a module; download the raw file"},
    {"version https://git-lfs", "a Git LFS pointer, not a module; fetch the file with git lfs pull"},
    {"name: \"|hlo_module {", "a protocol buffer in text format; dump the module as HLO text or as a binary proto"},
    {"{\"|{\n \"|{\n  \"", "JSON or a notebook, not a module; " PRINT_A_MODULE},
};

static bool has_bytes(const hlo_source *file, size_t offset, size_t size, const char *bytes)
{
    return file->size >= offset + size && memcmp(file->bytes + offset, bytes, size) == 0;
}

/* ONNX has no magic number. A model starts with field 1, its small IR version, and goes on with its producer's name,
 * version or domain, its own version or description, or its graph. An HLO proto has no number in field 1. */
static bool is_onnx(const hlo_source *file)
{
    enum { IR_VERSION_TAG = 0x08, MOST_IR_VERSIONS = 32 };
    static const char next_tags[] = "\x12\x1a\x22\x28\x32\x3a";
    const char *start = file->bytes;

    return file->size > 3 && start[0] == IR_VERSION_TAG && start[1] > 0 && start[1] <= MOST_IR_VERSIONS &&
           memchr(next_tags, start[2], sizeof next_tags - 1);
}

/* The start of a file is enough to tell text from binary data. */
enum { BYTES_TO_LOOK_AT = 4096 };

/* The binary forms all have control characters near their start. Text that happens to parse as one has none. */
static bool starts_as_text(const hlo_source *file)
{
    for (size_t i = 0; i < file->size && i < BYTES_TO_LOOK_AT; i++) {
        unsigned char byte = (unsigned char)file->bytes[i];
        if (byte < '\t' || (byte > '\r' && byte < ' '))
            return false;
    }
    return true;
}

/* Skips space and comments, Python's among them. */
static const char *first_word(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\n");
        if (hlo_starts_with_any(text, "//|# |#\n"))
            text += strcspn(text, "\n");
        else if (hlo_starts_with_any(text, "/*") && strstr(text + 2, "*/"))
            text = strstr(text + 2, "*/") + 2;
        else
            return text;
    }
}

/* What follows the name that `text` starts with. */
static const char *after_name(const char *text)
{
    text += strcspn(text, " \t\n({=");
    return text + strspn(text, " \t\n");
}

static bool is_mlir(const char *start)
{
    if (*start == '%')
        return hlo_starts_with_any(after_name(start), "= stablehlo.|= \"|= mhlo.|= chlo.");
    return hlo_starts_with_any(start, "module |module{|module@|module\n|func.|func @|builtin.|sdy.|vhlo.|\"|#|!|{-#");
}

/* Without the header line, HLO text starts with a computation or an instruction. */
static bool is_hlo(const char *start)
{
    if (hlo_starts_with_any(start, "HloModule|ENTRY|ROOT |FileNames"))
        return true;
    return hlo_starts_with_any(after_name(start), "(|{|=") && (strstr(start, "ROOT ") || strstr(start, "parameter(") ||
                                                               strstr(start, "constant(") || strstr(start, "ENTRY "));
}

static hlo_status read_clean_text(const hlo_source *text, hlo_module **module, hlo_diag *diag)
{
    const char *start = first_word(text->bytes), *end = text->bytes + text->size;
    const char *zero = memchr(text->bytes, 0, text->size);
    uint32_t line = hlo_line_of(text->bytes, start);

    if (zero && hlo_find_module(text->bytes, zero))
        return hlo_fail_at(diag, HLO_INVALID, hlo_line_of(text->bytes, zero), 1,
                           "this line holds a zero byte; the file is damaged, or mixes two encodings");
    if (zero)
        return hlo_fail(diag, HLO_INVALID,
                        "unrecognized format: the file is binary, but neither MLIR bytecode, a serialized JAX export "
                        "nor a whole HLO proto; it may be truncated, or UTF-16 text without a byte-order mark");
    if (start == end)
        return hlo_fail(diag, HLO_INVALID, "no module: the file is empty but for space and comments");
    for (size_t i = 0; i < HLO_COUNT(foreign_texts); i++)
        if (hlo_starts_with_any(start, foreign_texts[i].starts))
            return hlo_fail_at(diag, HLO_INVALID, line, 1, "this is %s", foreign_texts[i].what);
    if (is_mlir(start))
        return hlo_read_mlir_text(text, module, diag);
    if (is_hlo(start))
        return hlo_read_hlo_text(text, module, diag);

    const char *later = hlo_find_module(start, end);
    if (later)
        return hlo_fail_at(diag, HLO_INVALID, line, 1,
                           "this is neither HLO nor StableHLO; a module seems to start at line %u, but it is not "
                           "whole or not the only one: keep one module, or put it between two lines of ```",
                           (unsigned)hlo_line_of(text->bytes, later));
    return hlo_fail_at(diag, HLO_INVALID, line, 1,
                       "unrecognized format: this is neither HLO, which starts with \"HloModule\", nor StableHLO, "
                       "which starts with \"module\" or \"func.func\"");
}

/* Most files are a module and no more, so the search for one amid other text comes second. If the text starts as a
 * module and is at fault within that, the first error stands. */
static hlo_status read_whole_or_part(hlo_source *source, char *text, hlo_module **module, hlo_diag *diag)
{
    hlo_diag first = {0};
    hlo_status status = read_clean_text(source, module, &first);

    if ((status == HLO_INVALID || status == HLO_UNSUPPORTED) && strlen(text) == source->size) {
        const char *start = first_word(text);
        uint32_t first_line = hlo_line_of(text, start);
        if (hlo_isolate_module(text, &source->size) && (first_word(text) != start || first.line == first_line ||
                                                        first.line >= hlo_line_of(text, text + source->size)))
            return read_clean_text(source, module, diag);
    }
    if (diag && status != HLO_OK)
        *diag = first;
    return status;
}

static hlo_status read_text(const hlo_source *file, hlo_module **module, hlo_diag *diag)
{
    hlo_source source = *file;
    char *text;

    HLO_TRY(hlo_clean_text(file, &text, &source.size, diag));
    source.bytes = text;
    hlo_status status = read_whole_or_part(&source, text, module, diag);
    hlo_release(file->config, text);
    return status;
}

static hlo_status read_any_form(const hlo_config *config, const void *bytes, size_t size, const char *entry,
                                hlo_module **module, hlo_diag *diag)
{
    hlo_config resolved = hlo_config_resolve(config);
    hlo_source file = {&resolved, bytes, size, entry};

    if (!module || (size && !bytes))
        return hlo_fail(diag, HLO_INVALID, "reading a module needs its bytes and a place for the result");
    *module = NULL;
    if (size == 0)
        return hlo_fail(diag, HLO_INVALID, "no module: the file is empty");
    if (size > resolved.max_file_bytes)
        return hlo_fail(diag, HLO_LIMIT, "the file has %zu bytes, past the limit max_file_bytes of %" PRIu64, size,
                        resolved.max_file_bytes);

    if (has_bytes(&file, MAGIC(0, "ML\xefR")))
        return hlo_read_mlir_bytecode(&file, module, diag);
    for (size_t i = 0; i < HLO_COUNT(foreign_files); i++)
        if (has_bytes(&file, foreign_files[i].offset, foreign_files[i].size, foreign_files[i].bytes))
            return hlo_fail(diag, HLO_INVALID, "this file is %s", foreign_files[i].what);
    if (is_onnx(&file))
        return hlo_fail(diag, HLO_INVALID, "this file is an ONNX model, not HLO or StableHLO; " LOWER_THE_NETWORK);
    /* Its table of small offsets would pass for UTF-16. */
    if (hlo_is_jax_export(&file))
        return hlo_read_jax_export(&file, module, diag);
    if (starts_as_text(&file) || hlo_is_utf16(&file))
        return read_text(&file, module, diag);
    if (hlo_is_hlo_proto(&file))
        return hlo_read_hlo_proto(&file, module, diag);
    return read_text(&file, module, diag);
}

hlo_status hlo_module_read(const hlo_config *config, const void *bytes, size_t size, const char *entry,
                           hlo_module **module, hlo_diag *diag)
{
    hlo_status status;

    HLO_IN_IEEE_MODE(status = read_any_form(config, bytes, size, entry, module, diag));
    return status;
}
