#include "format/text.h"

#include <string.h>

#include "base/memory.h"
#include "format/characters.h"

/* Unicode's numbers for the characters that editors and web pages slip into a text. */
enum {
    END_OF_DOS_FILE = 0x1a,
    NO_BREAK_SPACE = 0xa0,
    SOFT_HYPHEN = 0xad,
    EN_QUAD = 0x2000,
    HAIR_SPACE = 0x200a,
    ZERO_WIDTH_SPACE = 0x200b,
    RIGHT_TO_LEFT_MARK = 0x200f,
    NARROW_NO_BREAK_SPACE = 0x202f,
    MATHEMATICAL_SPACE = 0x205f,
    WORD_JOINER = 0x2060,
    IDEOGRAPHIC_SPACE = 0x3000,
    BYTE_ORDER_MARK = 0xfeff,
    REPLACEMENT_CHARACTER = 0xfffd,
};

typedef enum { NOT_UTF16, UTF16_LITTLE, UTF16_BIG } utf16_order;

static utf16_order order_of(const hlo_source *file)
{
    const unsigned char *bytes = (const unsigned char *)file->bytes;

    if (file->size >= 2 && (bytes[1] << 8 | bytes[0]) == BYTE_ORDER_MARK)
        return UTF16_LITTLE;
    if (file->size >= 2 && (bytes[0] << 8 | bytes[1]) == BYTE_ORDER_MARK)
        return UTF16_BIG;
    return NOT_UTF16;
}

bool hlo_is_utf16(const hlo_source *file)
{
    return order_of(file) != NOT_UTF16;
}

static uint32_t unit_at(const hlo_source *file, size_t at, utf16_order order)
{
    const unsigned char *bytes = (const unsigned char *)file->bytes + at;

    return (uint32_t)bytes[order == UTF16_LITTLE] << 8 | bytes[order == UTF16_BIG];
}

static size_t from_utf16(const hlo_source *file, utf16_order order, unsigned char *to)
{
    size_t size = 0;

    for (size_t at = 0; at + 2 <= file->size; at += 2) {
        uint32_t code = unit_at(file, at, order), next = at + 4 <= file->size ? unit_at(file, at + 2, order) : 0;
        if (hlo_is_surrogate(code, HLO_HIGH_SURROGATE) && hlo_is_surrogate(next, HLO_LOW_SURROGATE)) {
            code = hlo_join_surrogates(code, next);
            at += 2;
        }
        size += hlo_put_utf8(code, to + size);
    }
    return size;
}

/* A byte that starts no UTF-8 sequence is no character that we know, so it stays as it is. */
static size_t get_utf8(const unsigned char *text, uint32_t *code)
{
    enum { LEAD_OF_TWO = 0xc0, LEAD_OF_THREE = 0xe0, LEAD_OF_FOUR = 0xf0 };
    size_t tail = (size_t)(text[0] >= LEAD_OF_TWO) + (text[0] >= LEAD_OF_THREE) + (text[0] >= LEAD_OF_FOUR);
    uint32_t value = text[0] & (uint32_t)HLO_TAIL_MASK >> tail;

    *code = text[0] < HLO_FIRST_NON_ASCII ? text[0] : REPLACEMENT_CHARACTER;
    for (size_t i = 1; i <= tail; i++) {
        if ((text[i] & ~HLO_TAIL_MASK) != HLO_TAIL_MARK)
            return 1;
        value = value << HLO_TAIL_BITS | (text[i] & HLO_TAIL_MASK);
    }
    if (tail)
        *code = value;
    return tail + 1;
}

static bool is_unusual_space(uint32_t code)
{
    return code == '\f' || code == NO_BREAK_SPACE || (code >= EN_QUAD && code <= HAIR_SPACE) ||
           code == NARROW_NO_BREAK_SPACE || code == MATHEMATICAL_SPACE || code == IDEOGRAPHIC_SPACE;
}

/* Soft hyphens, zero-width spaces, marks of direction and of byte order. */
static bool is_invisible(uint32_t code)
{
    return code == SOFT_HYPHEN || (code >= ZERO_WIDTH_SPACE && code <= RIGHT_TO_LEFT_MARK) || code == WORD_JOINER ||
           code == BYTE_ORDER_MARK;
}

/* How much of the text needs no change. Whole blocks are tested without a branch, since constants can be huge. */
static size_t plain_prefix(const unsigned char *text, size_t size)
{
    enum { BLOCK = 64 };
    size_t at = 0;

    for (; size - at >= BLOCK; at += BLOCK) {
        unsigned char unusual = 0;
        for (size_t i = 0; i < BLOCK; i++)
            unusual |= (text[at + i] >= HLO_FIRST_NON_ASCII) | (text[at + i] == '\r') | (text[at + i] == '\f');
        if (unusual)
            break;
    }
    return at;
}

static size_t normalize(unsigned char *text, size_t size)
{
    size_t kept = plain_prefix(text, size);

    for (size_t at = kept, length; at < size; at += length) {
        uint32_t code;
        length = get_utf8(text + at, &code);
        if (code == '\r') {
            /* Text mode on Windows turns CR LF into CR CR LF. */
            if (text[at + 1] != '\n' && !(text[at + 1] == '\r' && text[at + 2] == '\n'))
                text[kept++] = '\n';
        } else if (is_unusual_space(code)) {
            text[kept++] = ' ';
        } else if (!is_invisible(code)) {
            for (size_t i = 0; i < length; i++)
                text[kept++] = text[at + i];
        }
    }
    /* A C string's terminator, or DOS's end-of-file mark. */
    while (kept && (text[kept - 1] == 0 || text[kept - 1] == END_OF_DOS_FILE))
        kept--;
    text[kept] = 0;
    return kept;
}

uint32_t hlo_line_of(const char *text, const char *place)
{
    uint32_t line = 1;

    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

bool hlo_starts_with_any(const char *text, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, "|");
        if (strncmp(text, words, length) == 0)
            return true;
        words += length + (words[length] == '|');
    }
    return false;
}

static const char *next_line(const char *line, const char *end)
{
    const char *newline = memchr(line, '\n', (size_t)(end - line));

    return newline ? newline + 1 : end;
}

static const char *find_line(const char *line, const char *end, const char *starts)
{
    for (; line < end; line = next_line(line, end))
        if (hlo_starts_with_any(line + strspn(line, " \t"), starts))
            return line;
    return NULL;
}

const char *hlo_find_module(const char *text, const char *end)
{
    return find_line(text, end,
                     "HloModule |ENTRY |module @|module {|module attributes|func.func |\"builtin.module\"|"
                     "\"func.func\"");
}

typedef struct {
    const char *start, *end;
} block;

/* Moves to the next fenced block's content. A fence that is never closed runs to the end. */
static bool next_block(const char **cursor, const char *end, block *found)
{
    static const char fences[] = "```|~~~";
    const char *opening = find_line(*cursor, end, fences);

    if (!opening)
        return false;
    found->start = next_line(opening, end);
    const char *closing = find_line(found->start, end, fences);
    found->end = closing ? closing : end;
    *cursor = next_line(found->end, end);
    return true;
}

static hlo_status remove_fences(char *text, size_t *size, hlo_diag *diag)
{
    const char *cursor = text, *end = text + *size;
    block chosen = {0}, candidate;
    bool has_module = false;

    if (!memchr(text, '`', *size) && !memchr(text, '~', *size))
        return HLO_OK;
    while (next_block(&cursor, end, &candidate)) {
        bool is_module = hlo_find_module(candidate.start, candidate.end) != NULL;
        if (is_module && has_module)
            return hlo_fail_at(diag, HLO_INVALID, hlo_line_of(text, candidate.start), 1,
                               "this code block and the one at line %u both hold a module; keep only one",
                               (unsigned)hlo_line_of(text, chosen.start));
        if (is_module || !chosen.start)
            chosen = candidate;
        has_module |= is_module;
    }
    /* A copy that missed the opening fence has its module before the closing one. */
    if (chosen.start && !has_module && hlo_find_module(text, chosen.start))
        chosen = (block){text, find_line(text, end, "```|~~~")};
    if (!chosen.start)
        return HLO_OK;

    size_t lines_before = hlo_line_of(text, chosen.start) - 1, length = (size_t)(chosen.end - chosen.start);
    memmove(text + lines_before, chosen.start, length);
    memset(text, '\n', lines_before);
    *size = lines_before + length;
    text[*size] = 0;
    return HLO_OK;
}

hlo_status hlo_clean_text(const hlo_source *file, char **text, size_t *size, hlo_diag *diag)
{
    utf16_order order = order_of(file);
    /* Two bytes of UTF-16 become at most three. */
    size_t room = file->size + (order == NOT_UTF16 ? 0 : file->size / 2) + 1;
    unsigned char *copy = file->config->reallocate(file->config->user, NULL, room);

    if (!copy)
        return hlo_out_of_memory(diag);
    *size = file->size;
    if (order == NOT_UTF16)
        memcpy(copy, file->bytes, file->size);
    else
        *size = from_utf16(file, order, copy);
    copy[*size] = 0;
    *size = normalize(copy, *size);

    hlo_status status = remove_fences((char *)copy, size, diag);
    if (status == HLO_OK)
        *text = (char *)copy;
    else
        hlo_release(file->config, copy);
    return status;
}
