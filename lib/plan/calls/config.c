#include "plan/calls/config.h"

#include <math.h>

#include "format/number.h"

enum { LONGEST_QUOTE = 60 };

/* A stretch of the config. */
typedef struct {
    const char *at;
    size_t length;
} piece;

#define QUOTE(text) (int)hlo_min((int64_t)(text).length, LONGEST_QUOTE), (text).at

static const char *after_blanks(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* Stops at the end of the text if the string is not closed. */
static const char *after_string(const char *quote)
{
    const char *at = quote + 1;

    while (*at && *at != '"')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

/* The text up to one of `stops`, or to a closing bracket, that is in no string and in no brackets of its own. */
static piece up_to(const char **cursor, const char *stops)
{
    const char *start = after_blanks(*cursor), *at = start, *end = start;
    size_t depth = 0;

    while (*at) {
        bool closes = strchr("}]>", *at) != NULL;
        if (depth == 0 && (closes || strchr(stops, *at)))
            break;
        depth += strchr("{[<", *at) != NULL;
        depth -= closes;
        end = *at == '"' ? after_string(at) : at + 1;
        at = after_blanks(end);
    }
    *cursor = at;
    return (piece){start, (size_t)(end - start)};
}

static piece unquoted(piece text)
{
    if (text.length >= 2 && text.at[0] == '"' && text.at[text.length - 1] == '"')
        return (piece){text.at + 1, text.length - 2};
    return text;
}

static bool equals(piece text, const char *word)
{
    return text.length == strlen(word) && memcmp(text.at, word, text.length) == 0;
}

/* Reads the field after the brace or the comma at `*cursor`. After the last one, the cursor is at the closing brace. */
static bool next_field(const char **cursor, piece *name, piece *value)
{
    if (!*cursor || (**cursor != '{' && **cursor != ','))
        return false;
    ++*cursor;
    *name = unquoted(up_to(cursor, ":=,"));
    if (**cursor != ':' && **cursor != '=') {
        *value = (piece){"true", strlen("true")}; /* MLIR's unit attribute */
        return name->length > 0;
    }
    ++*cursor;
    *value = up_to(cursor, ",");
    return true;
}

static bool is_name(piece given, piece known)
{
    size_t g = 0;

    for (size_t k = 0; k < known.length; k++, g++) {
        bool is_camel = known.at[k] == '_' && k + 1 < known.length && g < given.length && given.at[g] != '_';
        int wanted = is_camel ? known.at[++k] - 'a' + 'A' : known.at[k];
        if (g == given.length || given.at[g] != wanted)
            return false;
    }
    return g == given.length;
}

/* The one of the names in `known` that `given` spells, or an empty piece. */
static piece name_among(piece given, const char *known)
{
    while (*known) {
        piece name = {known, strcspn(known, " ")};
        if (is_name(given, name))
            return name;
        known += name.length + strspn(known + name.length, " ");
    }
    return (piece){NULL, 0};
}

/* Its `at` is NULL if the field is absent. */
static piece value_of(call_fields fields, const char *wanted)
{
    piece name, value, found = {NULL, 0};

    for (const char *cursor = fields.at; next_field(&cursor, &name, &value);) {
        if (!name_among(name, wanted).at || equals(value, "null"))
            continue;
        if (found.at)
            hlo_call_fail(fields.call, HLO_INVALID, "has '%s' twice in its backend_config", wanted);
        found = value;
    }
    return found;
}

/* Opens the fields that `text` must consist of. */
static call_fields checked(const known_call *call, piece text, const char *known, const char *also_known)
{
    const char *cursor = text.at;
    piece name, value;

    if (text.length == 0)
        return (call_fields){call, NULL};
    while (text.at[0] == '{' && next_field(&cursor, &name, &value))
        if (!name_among(name, known).at && !name_among(name, also_known).at)
            hlo_call_fail(
                call, HLO_UNSUPPORTED,
                "has '%.*s' in its backend_config, which libhlo does not know and which may change the result",
                QUOTE(name));
    if (text.at[0] != '{' || *cursor != '}' || after_blanks(cursor + 1) < text.at + text.length)
        hlo_call_fail(call, HLO_INVALID, "needs fields in braces, but its backend_config has '%.*s'", QUOTE(text));
    return (call_fields){call, hlo_call_ok(call) ? text.at : NULL};
}

static piece whole_config(const known_call *call)
{
    const char *text = hlo_attr_text(call->op, CALL_CONFIG), *start = after_blanks(text);

    return (piece){start, hlo_attr_text_length(call->op, CALL_CONFIG) - (size_t)(start - text)};
}

call_fields hlo_call_config(const known_call *call, const char *known)
{
    return checked(call, whole_config(call), known, "");
}

call_fields hlo_field_group(call_fields fields, const char *name, const char *known)
{
    return checked(fields.call, value_of(fields, name), known, "");
}

call_fields hlo_gpu_config(const known_call *call, const char *name, const char *known)
{
    static const char scheduling[] =
        "operation_queue_id wait_on_operation_queues force_earliest_schedule reification_cost device_type";
    piece whole = whole_config(call);

    if (!hlo_has_field((call_fields){call, whole.at}, name))
        return checked(call, whole, known, scheduling);
    return hlo_field_group(checked(call, whole, name, scheduling), name, known);
}

bool hlo_has_field(call_fields fields, const char *name)
{
    return value_of(fields, name).at != NULL;
}

void hlo_require_field(call_fields fields, const char *name)
{
    if (!hlo_has_field(fields, name))
        hlo_call_fail(fields.call, HLO_INVALID, "needs a value for %s in its backend_config", name);
}

static int refuse_value(call_fields fields, const char *name, piece value, const char *wanted, const char *words)
{
    hlo_call_fail(fields.call, *words ? HLO_UNSUPPORTED : HLO_INVALID, "has the %s %.*s, which is not %s%s", name,
                  QUOTE(value), wanted, words);
    return 0;
}

/* JSON has its large integers in quotes, and MLIR a type after a colon. */
static bool read_number(piece text, double *number)
{
    text = unquoted(text);
    *number = equals(text, "true");
    if (*number || equals(text, "false"))
        return true;

    const char *end = hlo_parse_double(text.at, number);
    return end > text.at && (end == text.at + text.length || *after_blanks(end) == ':');
}

double hlo_field_real(call_fields fields, const char *name)
{
    piece value = value_of(fields, name);
    double number = 0;

    if (equals(value, "\"Infinity\"") || equals(value, "\"-Infinity\""))
        return value.at[1] == '-' ? -INFINITY : INFINITY;
    if (equals(value, "\"NaN\""))
        return NAN;
    if (value.at && !read_number(value, &number))
        return refuse_value(fields, name, value, "a number", "");
    return number;
}

static int64_t read_int(call_fields fields, const char *name, piece value)
{
    const double largest_exact = 0x1p53;
    double number;

    if (!read_number(value, &number) || number != floor(number) || fabs(number) > largest_exact)
        return refuse_value(fields, name, value, "an integer", "");
    return (int64_t)number;
}

int64_t hlo_field_int(call_fields fields, const char *name)
{
    piece value = value_of(fields, name);

    return value.at ? read_int(fields, name, value) : 0;
}

static int read_word(call_fields fields, const char *name, piece value, const char *words)
{
    const hlo_attr_info info = {.words = words};
    piece word = unquoted(value);
    int position = hlo_word_named(&info, word.at, word.length);
    size_t length;

    if (position >= 0)
        return position;
    if (word.length > 0 && word.at[0] >= '0' && word.at[0] <= '9') {
        int64_t number = read_int(fields, name, value);
        if (hlo_word_at(&info, number, &length))
            return (int)number;
    }
    return refuse_value(fields, name, value, "one of ", words);
}

int hlo_field_word(call_fields fields, const char *name, const char *words)
{
    piece value = value_of(fields, name);

    return value.at ? read_word(fields, name, value, words) : 0;
}

hlo_list hlo_field_list(call_fields fields, const char *name, const char *words)
{
    piece value = value_of(fields, name);
    int64_t *items = hlo_copier_room(fields.call->copier, HLO_MAX_RANK, sizeof *items);
    int count = 0;

    if (!value.at || !items)
        return HLO_NO_LIST;

    const char *cursor = value.at;
    while (value.at[0] == '[' && (*cursor == '[' || *cursor == ',') && count < HLO_MAX_RANK) {
        cursor++;
        piece item = up_to(&cursor, ",");
        if (item.length > 0)
            items[count++] = words ? read_word(fields, name, item, words) : read_int(fields, name, item);
    }
    if (*cursor != ']')
        refuse_value(fields, name, value, "a list with an item for each dimension at most", "");
    return (hlo_list){items, count};
}

static int hex_digit(char c)
{
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    const char *found = c ? strchr(digits, c) : NULL;

    return found ? (int)(found - digits) % 16 : -1;
}

/* MLIR escapes a byte as two hexadecimal digits. No string that a rewrite reads from JSON has an escape. */
const char *hlo_field_text(call_fields fields, const char *name, size_t *length)
{
    piece text = unquoted(value_of(fields, name));
    char *bytes = hlo_copier_room(fields.call->copier, text.length + 1, 1);
    size_t count = 0;

    for (size_t i = 0; bytes && i < text.length; i++) {
        char c = text.at[i];
        if (c == '\\' && hex_digit(text.at[i + 1]) >= 0 && hex_digit(text.at[i + 2]) >= 0) {
            c = (char)(16 * hex_digit(text.at[i + 1]) + hex_digit(text.at[i + 2]));
            i += 2;
        } else if (c == '\\') {
            c = text.at[++i];
        }
        bytes[count++] = c;
    }
    if (length)
        *length = count;
    return bytes ? bytes : "";
}

dot_numbers hlo_field_dot_numbers(call_fields fields, const char *name)
{
    call_fields lists = hlo_field_group(
        fields, name,
        "lhs_batch_dimensions rhs_batch_dimensions lhs_contracting_dimensions rhs_contracting_dimensions");

    return (dot_numbers){hlo_field_list(lists, "lhs_batch_dimensions", NULL),
                         hlo_field_list(lists, "rhs_batch_dimensions", NULL),
                         hlo_field_list(lists, "lhs_contracting_dimensions", NULL),
                         hlo_field_list(lists, "rhs_contracting_dimensions", NULL)};
}
