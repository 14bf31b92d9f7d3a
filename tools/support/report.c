#include "support/report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "support/files.h"

/* How much of a long line is shown on each side of the column. */
enum { CONTEXT = 60 };

/* Unicode's numbers for the characters that a terminal must not be sent, or not as they are. */
enum {
    DELETE = 0x7f, /* the control characters go on from here to the next */
    NO_BREAK_SPACE = 0xa0,
    LINE_SEPARATOR = 0x2028,
    RIGHT_TO_LEFT_OVERRIDE = 0x202e,
    LEFT_TO_RIGHT_ISOLATE = 0x2066,
    POP_DIRECTIONAL_ISOLATE = 0x2069,
};

/* Decodes the UTF-8 character at `text`, and gives its length, or 0 if it is malformed. */
static size_t decode_utf8(const unsigned char *text, uint32_t *code)
{
    enum { TAIL_MARK = 0x80, TAIL_BITS = 6, TAIL_MASK = 0x3f };
    /* By the number of bytes after the first. A code below the least has a shorter form, and must use that. */
    static const struct {
        unsigned char first_lead, last_lead;
        uint32_t least_code;
    } forms[] = {{0, 0x7f, 0}, {0xc0, 0xdf, 0x80}, {0xe0, 0xef, 0x800}, {0xf0, 0xf4, 0x10000}};

    for (size_t tail = 0; tail < sizeof forms / sizeof *forms; tail++) {
        if (text[0] < forms[tail].first_lead || text[0] > forms[tail].last_lead)
            continue;
        *code = (uint32_t)(text[0] - forms[tail].first_lead);
        for (size_t i = 1; i <= tail; i++) {
            if ((text[i] & ~TAIL_MASK) != TAIL_MARK)
                return 0;
            *code = *code << TAIL_BITS | (text[i] & TAIL_MASK);
        }
        return *code >= forms[tail].least_code ? tail + 1 : 0;
    }
    return 0;
}

/* The length of the printable UTF-8 character at `text`, or 0. */
static size_t printable_length(const unsigned char *text)
{
    uint32_t code = 0;
    size_t length = decode_utf8(text, &code);
    bool is_control = code < ' ' || (code >= DELETE && code < NO_BREAK_SPACE);
    bool turns_direction = (code >= LINE_SEPARATOR && code <= RIGHT_TO_LEFT_OVERRIDE) ||
                           (code >= LEFT_TO_RIGHT_ISOLATE && code <= POP_DIRECTIONAL_ISOLATE);

    return is_control || turns_direction ? 0 : length;
}

void put_text(FILE *out, const char *text)
{
    for (size_t length; *text; text += length ? length : 1) {
        length = printable_length((const unsigned char *)text);
        if (length)
            fwrite(text, 1, length, out);
        else
            fprintf(out, "\\x%02x", (unsigned char)*text);
    }
}

void complain(const char *place, const char *format, ...)
{
    char message[2048];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    fflush(stdout);
    put_text(stderr, place ? place : "hlo");
    fputs(": ", stderr);
    put_text(stderr, message);
    fputc('\n', stderr);
}

/* Copies what shows for the character at `*at` as one cell, and moves past it. Returns the columns that it counts for,
 * which are bytes of the text as the library cleaned it. */
static size_t take_cell(const source *file, size_t *at, char cell[5])
{
    unsigned char bytes[5] = {0};
    unsigned first = source_char(file, *at);

    for (size_t i = 0; i < 4 && file->char_size == 1; i++)
        bytes[i] = (unsigned char)source_char(file, *at + i);
    size_t length = printable_length(bytes);
    memset(cell, 0, 5);
    if (length > 1) {
        memcpy(cell, bytes, length);
        *at += length;
        return strcmp(cell, "\xc2\xa0") == 0 ? 1 : length;
    }
    if (first == '\t' || first == NO_BREAK_SPACE)
        cell[0] = ' ';
    else
        cell[0] = (char)(first >= ' ' && first < DELETE ? first : '?');
    ++*at;
    return 1;
}

static void show_line(const source *file, uint32_t line, uint32_t column)
{
    size_t at = source_start(file), length = source_length(file), columns = 1, indent = 0;
    char cell[5];

    for (uint32_t i = 1; i < line && at < length; i++)
        at = source_next_line(file, at);
    size_t end = source_next_line(file, at);
    while (end > at && (source_char(file, end - 1) == '\n' || source_char(file, end - 1) == '\r'))
        end--;
    if (at == end)
        return;

    bool clipped = column > 2 * CONTEXT;
    while (clipped && at < end && columns + CONTEXT < column)
        columns += take_cell(file, &at, cell);
    fputs(clipped ? "  ..." : "  ", stderr);
    for (size_t shown = 0; at < end && (shown < 2 * CONTEXT || columns < (size_t)column + CONTEXT / 2); shown++) {
        indent += columns < column;
        columns += take_cell(file, &at, cell);
        fputs(cell, stderr);
    }
    fprintf(stderr, "%s\n  %*s^\n", at < end ? "..." : "", (int)indent + (clipped ? 3 : 0), "");
}

int report(const source *file, hlo_status status, const hlo_diag *diag)
{
    char place[4200];

    if (diag->line) {
        snprintf(place, sizeof place, "%s:%" PRIu32 ":%" PRIu32, file->name, diag->line,
                 diag->column ? diag->column : 1);
        complain(place, "%s", diag->message);
        /* An image knows the places in its module, but has none of the text. */
        if (!hlo_is_image(file->bytes, file->size))
            show_line(file, diag->line, diag->column);
    } else {
        complain(file->name, "%s", diag->message);
    }
    if (status == HLO_LIMIT)
        complain(NULL, "the --max-... options set the limits; --help lists them");
    return status == HLO_FAILED ? EXIT_CHECK_FAILED : EXIT_REFUSED;
}

void put_json_text(FILE *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        fprintf(out, *at < ' ' || *at > '~' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
}
