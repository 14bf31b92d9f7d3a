#include "format/hlo/scanner.h"

xla_scanner hlo_xla_scanner(xla_reader *reader, xla_chars text)
{
    return (xla_scanner){reader, text.at, text.at, text.at + text.length, text.at, text.at, 1};
}

void hlo_xla_locate(xla_scanner *in, const char *at)
{
    if (at < in->line_start) {
        in->counted = in->line_start = in->start;
        in->line = 1;
    }
    while (in->counted < at) {
        const char *newline = memchr(in->counted, '\n', (size_t)(at - in->counted));
        in->counted = newline ? newline + 1 : at;
        if (newline) {
            in->line_start = in->counted;
            in->line++;
        }
    }
    in->reader->builder->place = (hlo_place){.line = in->line, .column = (uint32_t)(at - in->line_start) + 1};
}

static bool is_word_char(char c)
{
    return (c >= 'a' && c <= 'z') || hlo_is_digit(c) || c == '_' || c == '.' || c == '-' || (c >= 'A' && c <= 'Z');
}

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static const char *after_comment(xla_scanner *in, const char *at)
{
    if (at[1] == '/')
        return at + strcspn(at, "\n");
    for (const char *end = at + 2; *end; end++)
        if (end[0] == '*' && end[1] == '/')
            return end + 2;
    xla_fail_at(in, at, "the comment is unterminated at the end of the file");
    return in->end;
}

char hlo_xla_peek(xla_scanner *in)
{
    const char *at = in->at;

    for (;;) {
        while (is_blank(*at))
            at++;
        if (at[0] != '/' || (at[1] != '*' && at[1] != '/'))
            break;
        at = after_comment(in, at);
    }
    in->at = xla_ok(in->reader) ? at : in->end;
    return *in->at;
}

bool hlo_xla_expected(xla_scanner *in, const char *what)
{
    unsigned char next = (unsigned char)hlo_xla_peek(in);
    xla_chars found = {in->at, 1};

    if (!xla_ok(in->reader))
        return false;
    if (in->at == in->end)
        return xla_fail_at(in, in->at, "expected %s, but found the end of the file: is it truncated?", what);
    if (next < ' ' || next > '~')
        return xla_fail_at(in, in->at, "expected %s, but found the byte 0x%02x", what, next);
    while ((next == '%' || is_word_char((char)next)) && is_word_char(found.at[found.length]))
        found.length++;
    return xla_fail_at(in, in->at, "expected %s, but found '%.*s'", what, XLA_QUOTE(found));
}

bool hlo_xla_accept(xla_scanner *in, char c)
{
    bool found = hlo_xla_peek(in) == c;

    in->at += found;
    return found;
}

bool hlo_xla_expect(xla_scanner *in, char c)
{
    return hlo_xla_accept(in, c) || hlo_xla_expected(in, (char[]){'\'', c, '\'', '\0'});
}

bool hlo_xla_accept_text(xla_scanner *in, const char *text)
{
    bool found = hlo_xla_peek(in) == *text && strncmp(in->at, text, strlen(text)) == 0;

    in->at += found ? strlen(text) : 0;
    return found;
}

bool hlo_xla_accept_word(xla_scanner *in, const char *word)
{
    if (!hlo_xla_accept_text(in, word))
        return false;
    if (!is_word_char(*in->at))
        return true;
    in->at -= strlen(word);
    return false;
}

bool hlo_xla_first(xla_scanner *in, char close)
{
    return !hlo_xla_accept(in, close) && xla_ok(in->reader);
}

bool hlo_xla_next(xla_scanner *in, char close)
{
    if (hlo_xla_accept(in, ','))
        return true;
    if (!hlo_xla_accept(in, close))
        hlo_xla_expected(in, (char[]){'\'', ',', '\'', ' ', 'o', 'r', ' ', '\'', close, '\'', '\0'});
    return false;
}

xla_chars hlo_xla_word(xla_scanner *in)
{
    bool has_percent = hlo_xla_peek(in) == '%';
    const char *start = in->at + has_percent, *at = start;

    while (is_word_char(*at))
        at++;
    if (at > start)
        in->at = at;
    return (xla_chars){start, (size_t)(at - start)};
}

xla_chars hlo_xla_name(xla_scanner *in, const char *what)
{
    xla_chars name = hlo_xla_word(in);

    if (name.length == 0)
        hlo_xla_expected(in, what);
    return name;
}

bool hlo_xla_magnitude(xla_scanner *in, uint64_t *value)
{
    const char *start = in->at;

    *value = 0;
    if (!hlo_is_digit(*start))
        return hlo_xla_expected(in, "an integer");
    for (; hlo_is_digit(*in->at); in->at++) {
        unsigned digit = (unsigned)(*in->at - '0');
        if (*value >= UINT64_MAX / 10 && (*value > UINT64_MAX / 10 || digit > UINT64_MAX % 10))
            return xla_fail_at(in, start, "the integer is too large: it is out of range for 64 bits");
        *value = *value * 10 + digit;
    }
    return true;
}

int64_t hlo_xla_int(xla_scanner *in)
{
    bool negative = hlo_xla_accept(in, '-');
    const char *start = in->at;
    uint64_t magnitude;

    if (!hlo_xla_magnitude(in, &magnitude))
        return 0;
    if (magnitude > INT64_MAX)
        return xla_fail_at(in, start, "the integer %" PRIu64 " is too large: it is out of range", magnitude);
    return negative ? -(int64_t)magnitude : (int64_t)magnitude;
}

void hlo_xla_push_ints(xla_scanner *in, char open, char close)
{
    XLA_EACH (in, open, close)
        (void)XLA_PUSH(in->reader, &in->reader->ints, hlo_xla_int(in));
}

hlo_list hlo_xla_ints(xla_scanner *in, char open, char close)
{
    size_t first = in->reader->ints.count;

    hlo_xla_push_ints(in, open, close);
    return hlo_xla_keep_ints(in->reader, first);
}

static const char *after_string(xla_scanner *in, const char *quote)
{
    const char *at = quote + 1;

    for (;;) {
        const char *end = memchr(at, *quote, (size_t)(in->end - at));
        if (!end) {
            xla_fail_at(in, quote, "the string is unterminated at the end of the file");
            return in->end;
        }
        size_t backslashes = 0;
        while (*(end - backslashes - 1) == '\\')
            backslashes++;
        at = end + 1;
        if (backslashes % 2 == 0)
            return at;
    }
}

static bool is_digit_of(int base, char c)
{
    return hlo_hex_digit(c) >= 0 && hlo_hex_digit(c) < base;
}

static char take_character_code(const char **at, int base, int most_digits)
{
    int value = 0;

    for (int digits = 0; digits < most_digits && is_digit_of(base, **at); digits++)
        value = value * base + hlo_hex_digit(*(*at)++);
    return (char)value;
}

/* Reads what follows a backslash, as C does. */
static char unescaped(const char **at)
{
    static const char letters[] = "abfnrtv", codes[] = "\a\b\f\n\r\t\v";

    if (is_digit_of(8, **at))
        return take_character_code(at, 8, 3);

    char c = *(*at)++;
    if (c == 'x')
        return take_character_code(at, 16, 2);

    const char *letter = memchr(letters, c, sizeof letters - 1);
    return (char)(letter ? codes[letter - letters] : c);
}

xla_chars hlo_xla_string(xla_scanner *in)
{
    char quote = hlo_xla_peek(in);
    const char *at = in->at + 1;

    if (quote == '"' || quote == '\'')
        in->at = after_string(in, in->at);
    else
        hlo_xla_expected(in, "a string");
    if (!xla_ok(in->reader))
        return (xla_chars){"", 0};

    size_t length = (size_t)(in->at - 1 - at);
    char *text = memchr(at, '\\', length) ? hlo_xla_room(in->reader, length + 1, 1) : NULL;
    if (!text)
        return (xla_chars){at, length};
    for (length = 0; at < in->at - 1; length++) {
        text[length] = *at++;
        if (text[length] == '\\')
            text[length] = unescaped(&at);
    }
    return (xla_chars){text, length};
}

xla_chars hlo_xla_skip_value(xla_scanner *in)
{
    hlo_xla_peek(in);

    const char *start = in->at, *at = start;
    size_t depth = 0;
    for (char c; (c = *at) != '\0';) {
        bool closes = c == '}' || c == ']' || c == ')';
        if (depth == 0 && (closes || c == ',' || is_blank(c)))
            break;
        depth += c == '{' || c == '[' || c == '(';
        depth -= closes;
        at = c == '"' ? after_string(in, at) : at + 1;
    }
    in->at = at;
    if (depth > 0 || at == start)
        hlo_xla_expected(in, depth > 0 ? "a closing bracket" : "a value");
    return (xla_chars){start, (size_t)(at - start)};
}

xla_chars hlo_xla_next_key(xla_scanner *in)
{
    hlo_xla_accept(in, ',');
    if (!hlo_xla_first(in, '}'))
        return (xla_chars){"", 0};

    xla_chars key = hlo_xla_name(in, "a key");
    return hlo_xla_expect(in, '=') ? key : (xla_chars){"", 0};
}
