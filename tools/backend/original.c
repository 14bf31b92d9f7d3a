#include "backend/original.h"

#include <ctype.h>
#include <string.h>

static bool has_at(const source *file, size_t at, const char *word)
{
    return strlen(word) <= file->size - at && !memcmp(file->bytes + at, word, strlen(word));
}

static bool holds(const source *file, const char *word)
{
    for (size_t at = 0; at < file->size; at++)
        if (file->bytes[at] == *word && has_at(file, at, word))
            return true;
    return false;
}

/* Where the first word stands, after space and comments. */
static size_t first_word(const source *file)
{
    size_t at = 0;

    while (at < file->size && (isspace((unsigned char)file->bytes[at]) || has_at(file, at, "//")))
        at = has_at(file, at, "//") ? source_next_line(file, at) : at + 1;
    return at;
}

/* Whether the last line that is no comment ends as a module or a location does. */
static bool ends_as_module(const source *file)
{
    for (size_t end = file->size; end > 0;) {
        size_t start = end - 1;
        if (isspace((unsigned char)file->bytes[start])) {
            end--;
            continue;
        }
        while (start > 0 && file->bytes[start - 1] != '\n')
            start--;
        while (isspace((unsigned char)file->bytes[start]))
            start++;
        if (has_at(file, start, "//"))
            end = start;
        else
            return file->bytes[end - 1] == '}' || has_at(file, start, "}") || has_at(file, start, "#loc");
    }
    return false;
}

static bool starts_as_mlir(const source *file, size_t at)
{
    static const char *const starts[] = {"module", "func.func", "\"builtin.module\"", "\"func.func\"", "sdy.",
                                         "#loc",   "!"};

    for (size_t i = 0; i < COUNT(starts); i++)
        if (has_at(file, at, starts[i]))
            return true;
    return false;
}

/* An HloModuleProto starts with its name, and then has its entry's. A message around a module starts as it does, but
 * the first field of that holds control characters. */
static bool is_bare_proto(const source *file)
{
    enum { NAME_KEY = 0x0a, ENTRY_NAME_KEY = 0x12, HEADER = 2, SHORT_LENGTHS = 128 };
    size_t length = file->size > HEADER ? (unsigned char)file->bytes[1] : 0;

    if (length == 0 || length >= SHORT_LENGTHS || file->size <= HEADER + length || file->bytes[0] != NAME_KEY)
        return false;
    for (size_t i = 0; i < length; i++)
        if (!isprint((unsigned char)file->bytes[HEADER + i]))
            return false;
    return file->bytes[HEADER + length] == ENTRY_NAME_KEY;
}

module_form form_of_original(const source *file)
{
    if (has_at(file, 0, "ML\xefR"))
        return FORM_BYTECODE;
    if (is_bare_proto(file))
        return FORM_PROTO;
    if (file->char_size != 1 || holds(file, "```") || !ends_as_module(file))
        return FORM_OTHER;
    if (has_at(file, first_word(file), "HloModule"))
        return FORM_HLO;

    bool has_main = holds(file, "@main(") || holds(file, "sym_name = \"main\"");
    return has_main && starts_as_mlir(file, first_word(file)) ? FORM_STABLEHLO : FORM_OTHER;
}
