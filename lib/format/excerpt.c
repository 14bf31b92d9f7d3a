/* Finds the one module in a text that holds more: a log, a session at a prompt, a Python string.
 *
 * A module's *head* is the words that open it. The module ends where its braces are closed and no more of it follows.
 * Everything around it is blanked, so that each character of it keeps its line. Nothing is blanked if the text has a
 * second head, or if what would go looks like a part of a module: the reader then says what is wrong with it. */
#include <string.h>

#include "format/characters.h"
#include "format/text.h"

#define HEADS "HloModule |module @|module {|module attributes|\"builtin.module\"("
#define FUNCTION_HEADS "func.func "

static bool is_name_char(char c)
{
    return hlo_is_letter(c) || hlo_is_digit(c) || c == '_' || c == '.' || c == '-';
}

static char *line_start(char *text, char *at)
{
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

static char *line_end(char *at)
{
    return at + strcspn(at, "\n");
}

static char *after_space(char *at)
{
    return at + strspn(at, " \t\n");
}

static void blank(char *from, const char *to)
{
    for (; from < to; from++)
        if (*from != '\n')
            *from = ' ';
}

/* Prose may speak of an HloModule too, but a real one has at most a name and attributes on its line. */
static bool is_head(const char *at, const char *heads)
{
    if (!hlo_starts_with_any(at, heads))
        return false;
    if (*at != 'H')
        return true;
    for (at += strlen("HloModule "); is_name_char(*at) || *at == '%';)
        at++;
    at += strspn(at, " :");
    return *at == ',' || *at == '\n' || hlo_starts_with_any(at, "\\n|ENTRY");
}

/* The first head at or after `at` that starts a word, and is in no comment. */
static char *find_head(char *text, char *at, const char *heads)
{
    for (; *(at += strcspn(at, "Hmf\"/")); at++) {
        bool starts_word = at == text || !is_name_char(at[-1]) || (at - text > 1 && at[-2] == '\\');
        if (starts_word && is_head(at, heads))
            return at;
        if (hlo_starts_with_any(at, "// "))
            at = line_end(at) - 1;
    }
    return NULL;
}

/* Python shows a string on one line, between quotes, with its line breaks as \n. Gives whether `head` is in one. */
static bool unquote(char *text, char *head)
{
    char *line = line_start(text, head), *end = line_end(head), *quote = line + strcspn(line, "'\"");
    const char *line_break = strstr(head, "\\n");

    if (quote >= head || !line_break || line_break > end)
        return false;

    const char closing = *quote, *from = quote + 1;
    char *to = quote + 1;
    for (; from < end && *from != closing; from++) {
        bool is_escaped = from[0] == '\\' && from + 1 < end && strchr("nt\\'\"", from[1]);
        from += is_escaped;
        *to = *from;
        if (is_escaped && (*to == 'n' || *to == 't'))
            *to = *to == 'n' ? '\n' : '\t';
        to++;
    }
    blank(line, quote + 1);
    blank(to, end);
    return true;
}

/* A log may start each line of the module as it starts the first, as in "I0102 12:00:01 file.cc:7] ", and so may a
 * quoted mail or a continued prompt. The digits may differ from line to line. */
static void blank_margins(char *text, char *head)
{
    const char *margin = line_start(text, head);
    size_t width = (size_t)(head - margin);

    while (width > 0 && margin[width - 1] == ' ')
        width--;
    for (char *line = line_end(head); width > 0 && *line++; line = line_end(line)) {
        size_t same = 0;
        while (same < width && (line[same] == margin[same] ||
                                (line[same] && strchr("0123456789", line[same]) && strchr("0123456789", margin[same]))))
            same++;
        if (same < width && hlo_starts_with_any(margin, ">>> ") && hlo_starts_with_any(line, "..."))
            blank(line, line + strlen("..."));
        else if (same == width)
            blank(line, line + width);
        else if (*line != '\n')
            return;
    }
}

/* The end of the line on which the brackets that open from `at` on are closed, or where a stray quote or bracket
 * follows them. NULL if the text ends first. */
static char *after_item(char *at)
{
    bool has_closed = false;

    for (size_t depth = 0; *at; at++) {
        bool closes = strchr(")]}", *at) != NULL;
        if (depth == 0 &&
            (*at == '\n' || closes || (has_closed && (*at == '\'' || hlo_starts_with_any(at, "\"\"\"|\"\n|\")")))))
            return at;
        depth += strchr("([{", *at) != NULL;
        depth -= closes;
        has_closed |= closes;
        if (at[0] == '/' && at[1] == '/')
            at = line_end(at) - 1;
        for (bool in_string = *at == '"'; in_string && at[1] && at[1] != '\n'; in_string = *at != '"' || at[-1] == '\\')
            at++;
        if (!at[1] && depth == 0)
            return at + 1;
    }
    return NULL;
}

/* #loc3 = ... or !type = ... */
static bool is_alias(const char *at)
{
    if (*at != '#' && *at != '!')
        return false;
    for (at++; is_name_char(*at);)
        at++;
    return hlo_starts_with_any(at, " = ");
}

/* Whether a line after the head's carries the module on. */
static bool continues(char *line, bool is_hlo, bool has_body)
{
    char *last = line_end(line);

    if (hlo_starts_with_any(line, "//"))
        return true;
    if (!is_hlo)
        return is_alias(line) || hlo_starts_with_any(line, "{|->|attributes |func.func |sdy.mesh ");
    while (last > line && last[-1] == ' ')
        last--;
    return !has_body || (last > line && last[-1] == '{') || hlo_starts_with_any(line, "ENTRY ");
}

static char *module_end(char *head)
{
    bool is_hlo = *head == 'H', has_body = false;

    for (char *item = head;;) {
        char *end = after_item(item);
        if (!end)
            return NULL;
        has_body |= hlo_starts_with_any(item, "ENTRY ") || (item == head && !is_hlo);
        item = after_space(end);
        if (*end != '\n' || !*item || !continues(item, is_hlo, has_body))
            return end;
    }
}

/* MLIR defines aliases and meshes before the head. A text that opens with one has nothing before its module. */
static char *module_start(char *text, char *head)
{
    char *start = head, *line = line_start(text, head), *opening = after_space(text);

    while (hlo_starts_with_any(opening, "//"))
        opening = after_space(line_end(opening));
    if (opening < head && (is_alias(opening) || hlo_starts_with_any(opening, "sdy.mesh ")))
        return opening;
    if (after_space(line) != head)
        return head;
    while (line > text) {
        line = line_start(text, line - 1);
        char *first = line + strcspn(line, "#!\n");
        if (is_alias(first))
            start = first;
        if (after_space(line) < first || (*first != '\n' && !is_alias(first)))
            break;
    }
    return start;
}

static bool has_code(const char *text)
{
    return strstr(text, "ROOT ") || strstr(text, "ENTRY ") || strstr(text, "func.func ") || *text == '}';
}

bool hlo_isolate_module(char *text, size_t *size)
{
    const char *heads = find_head(text, text, HEADS) ? HEADS : FUNCTION_HEADS;
    char *head = find_head(text, text, heads);

    if (head && unquote(text, head))
        head = find_head(text, text, heads);
    if (!head)
        return false;
    blank_margins(text, head);

    char *start = module_start(text, head), *end = module_end(head);
    bool is_bare = hlo_starts_with_any(head, FUNCTION_HEADS);
    if (!end || find_head(text, end, HEADS) || has_code(after_space(end)) ||
        (is_bare && memchr(text, '{', (size_t)(start - text))))
        return false;
    blank(text, start);
    *end = '\0';
    *size = (size_t)(end - text);
    return true;
}
