#include "format/mlir/lexer.h"

#include "format/number.h"

mlir_lexer hlo_mlir_start_lexer(mlir_file *file, mlir_text text, uint32_t first_line)
{
    mlir_lexer lexer = {
        .file = file, .end = text.at + text.length, .line = first_line, .line_start = text.at, .counted = text.at};

    mlir_seek(&lexer, text.at);
    return lexer;
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

const char *hlo_mlir_after_space(const char *at)
{
    for (;;) {
        while (is_space(*at))
            at++;
        if (at[0] != '/' || at[1] != '/')
            return at;
        at += strcspn(at, "\r\n");
    }
}

void hlo_mlir_mark(mlir_lexer *lexer, const char *at)
{
    if (lexer->line == 0 || at < lexer->line_start)
        return;
    while (lexer->counted < at) {
        const char *newline = memchr(lexer->counted, '\n', (size_t)(at - lexer->counted));

        lexer->counted = newline ? newline + 1 : at;
        if (newline) {
            lexer->line++;
            lexer->line_start = lexer->counted;
        }
    }
    lexer->file->builder->place = (hlo_place){.line = lexer->line, .column = (uint32_t)(at - lexer->line_start + 1)};
}

void hlo_mlir_fail_at(mlir_lexer *lexer, const char *at, const char *format, ...)
{
    if (mlir_ok(lexer->file)) {
        char message[512] = "";
        va_list args;

        va_start(args, format);
        hlo_vappend(message, sizeof message, format, args);
        va_end(args);
        hlo_mlir_mark(lexer, at);
        MLIR_FAIL(lexer->file, "%s", message);
    }
    lexer->at = lexer->end;
}

void hlo_mlir_expected(mlir_lexer *lexer, const char *what)
{
    const char *at = lexer->at;
    int length = 1;

    if (at == lexer->end) {
        hlo_mlir_fail_at(lexer, at, "expected %s, but found the end of the file; is it truncated?", what);
    } else if (*at < ' ' || *at > '~') {
        hlo_mlir_fail_at(lexer, at, "expected %s, but found the byte 0x%02x", what, (unsigned)(unsigned char)*at);
    } else {
        while (length < HLO_LONGEST_QUOTE && mlir_is_word_char(at[length]))
            length++;
        hlo_mlir_fail_at(lexer, at, "expected %s, but found '%.*s'%s", what, length, at,
                         at + length == lexer->end ? " at the end of the file" : "");
    }
}

bool hlo_mlir_nest(mlir_lexer *lexer)
{
    if (lexer->file->depth >= lexer->file->config->max_nesting)
        hlo_mlir_mark(lexer, lexer->at);
    if (hlo_mlir_enter(lexer->file))
        return true;
    lexer->at = lexer->end;
    return false;
}

bool hlo_mlir_expect(mlir_lexer *lexer, const char *token)
{
    if (mlir_accept(lexer, token))
        return true;
    char quoted[32] = "";
    hlo_append(quoted, sizeof quoted, "'%s'", token);
    hlo_mlir_expected(lexer, quoted);
    return false;
}

mlir_text hlo_mlir_since(const mlir_lexer *lexer, const char *start)
{
    return (mlir_text){start, lexer->token_end > start ? (size_t)(lexer->token_end - start) : 0};
}

static mlir_text take(mlir_lexer *lexer, const char *end)
{
    mlir_text text = {lexer->at, (size_t)(end - lexer->at)};

    mlir_seek(lexer, end);
    return text;
}

mlir_text hlo_mlir_word(mlir_lexer *lexer)
{
    if (!mlir_is_letter(*lexer->at))
        hlo_mlir_expected(lexer, "a name");
    const char *end = lexer->at;
    while (mlir_is_word_char(*end))
        end++;
    return take(lexer, end);
}

mlir_text hlo_mlir_sigil_name(mlir_lexer *lexer)
{
    const char *end = lexer->at + (lexer->at < lexer->end);

    while (mlir_is_word_char(*end) || (*end == '-' && end[1] != '>'))
        end++;
    if (end - lexer->at < 2) {
        lexer->at = end;
        hlo_mlir_expected(lexer, "a name");
        return take(lexer, lexer->end);
    }
    return take(lexer, end);
}

/* The quote that closes the string which opens at `quote`, or, after an error, NULL. */
static const char *closing_quote(mlir_lexer *lexer, const char *quote, bool *has_escapes)
{
    const char *at = quote + 1;

    for (; *(at += strcspn(at, "\"\\\n")) == '\\' && at[1]; at += 2)
        *has_escapes = true;
    if (*at == '"')
        return at;
    hlo_mlir_fail_at(lexer, quote, "unterminated string: it runs to the end of the %s", *at == '\n' ? "line" : "file");
    return NULL;
}

static mlir_text unescape(mlir_lexer *lexer, mlir_text text)
{
    char *out = hlo_mlir_allocate(lexer->file, text.length, 1);
    size_t length = 0;

    for (const char *at = text.at; out && at < text.at + text.length; at++) {
        if (*at != '\\') {
            out[length++] = *at;
        } else if (hlo_hex_digit(at[1]) >= 0 && hlo_hex_digit(at[2]) >= 0) {
            out[length++] = (char)(hlo_hex_digit(at[1]) * 16 + hlo_hex_digit(at[2]));
            at += 2;
        } else if (strchr("nt\"\\", *++at)) {
            out[length++] = hlo_escaped_character(*at);
        } else {
            hlo_mlir_fail_at(lexer, at - 1, "unknown escape in a string");
        }
    }
    return (mlir_text){out ? out : "", length};
}

mlir_text hlo_mlir_string(mlir_lexer *lexer)
{
    bool has_escapes = false;
    const char *start = lexer->at, *quote = *start == '"' ? closing_quote(lexer, start, &has_escapes) : NULL;

    if (!quote) {
        hlo_mlir_expected(lexer, "a string");
        return mlir_text_of("");
    }
    mlir_text text = {start + 1, (size_t)(quote - start - 1)};
    if (has_escapes)
        text = unescape(lexer, text);
    mlir_seek(lexer, quote + 1);
    return text;
}

mlir_text hlo_mlir_word_or_string(mlir_lexer *lexer)
{
    return *lexer->at == '"' ? hlo_mlir_string(lexer) : hlo_mlir_word(lexer);
}

const char *hlo_mlir_scan_integer(const char *at, mlir_digits *digits)
{
    const char *next = at + (*at == '-' || *at == '+');

    *digits = (mlir_digits){.is_negative = *at == '-'};
    if (!hlo_is_digit(*next))
        return at;
    digits->is_hex = next[0] == '0' && next[1] == 'x' && hlo_hex_digit(next[2]) >= 0;
    if (digits->is_hex) {
        for (next += 2; hlo_hex_digit(*next) >= 0; next++) {
            digits->overflows |= digits->magnitude >> 60 != 0;
            digits->magnitude = digits->magnitude << 4 | (uint64_t)hlo_hex_digit(*next);
        }
        return next;
    }
    for (; hlo_is_digit(*next); next++) {
        uint64_t digit = (uint64_t)(*next - '0');

        digits->overflows |= digits->magnitude > UINT64_MAX / 10 || digits->magnitude * 10 > UINT64_MAX - digit;
        digits->magnitude = digits->magnitude * 10 + digit;
    }
    return next;
}

int64_t hlo_mlir_integer(mlir_lexer *lexer)
{
    mlir_digits digits;
    const char *end = hlo_mlir_scan_integer(lexer->at, &digits);

    if (end == lexer->at)
        hlo_mlir_expected(lexer, "an integer");
    else if (digits.overflows || digits.magnitude > (uint64_t)INT64_MAX + digits.is_negative)
        hlo_mlir_fail_at(lexer, lexer->at, "the integer is too large for 64 bits");
    mlir_seek(lexer, end);
    return (int64_t)(digits.is_negative ? 0 - digits.magnitude : digits.magnitude);
}

double hlo_mlir_real(mlir_lexer *lexer)
{
    mlir_digits digits;
    double value = 0;
    const char *end = hlo_mlir_scan_integer(lexer->at, &digits);

    if (digits.is_hex)
        value = hlo_double_of_bits(digits.magnitude);
    else if ((end = hlo_parse_double(lexer->at, &value)) == lexer->at)
        hlo_mlir_expected(lexer, "a number");
    mlir_seek(lexer, end);
    return value;
}

void hlo_mlir_skip_brackets(mlir_lexer *lexer)
{
    const char *at = lexer->at;
    size_t open = 0;
    bool has_escapes;

    do {
        if (*at == '"' && !(at = closing_quote(lexer, at, &has_escapes)))
            return;
        if (*at == '\0') {
            lexer->at = at;
            hlo_mlir_expected(lexer, "a closing bracket");
            return;
        }
        /* Neither an arrow nor a comparison closes anything. */
        if ((at[0] == '-' && at[1] == '>') || (open > 1 && (at[0] == '<' || at[0] == '>') && at[1] == '='))
            at++;
        else if (*at == '<' || *at == '(' || *at == '[' || *at == '{')
            open++;
        else if (open > 0 && (*at == '>' || *at == ')' || *at == ']' || *at == '}'))
            open--;
        at++;
    } while (open > 0);
    mlir_seek(lexer, at);
}
