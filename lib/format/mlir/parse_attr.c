/* Builtin attributes, locations and aliases in MLIR text. */
#include "format/mlir/parse.h"
#include "format/number.h"

static bool is_float(const mlir_type *type)
{
    return type->kind == MLIR_SCALAR && hlo_dtype_is(type->dtype, HLO_KIND_FLOAT);
}

static bool sees_number(const mlir_lexer *lexer)
{
    return hlo_is_digit(lexer->at[*lexer->at == '-']);
}

/* `type` is the number's, or NULL. If `may_have_type`, `: type` may follow. */
static mlir_attr parse_number(mlir_lexer *lexer, mlir_type *type, bool may_have_type)
{
    mlir_digits digits;
    const char *start = lexer->at, *end = hlo_mlir_scan_integer(start, &digits);
    bool has_point = !digits.is_hex && (*end == '.' || *end == 'e' || *end == 'E');
    double real = 0;

    if (end == start)
        hlo_mlir_expected(lexer, "a number");
    mlir_seek(lexer, has_point ? hlo_parse_double(start, &real) : end);
    if (may_have_type && mlir_accept(lexer, ":"))
        type = hlo_mlir_parse_type(lexer);
    if (!type)
        type = &lexer->file->scalars[has_point ? HLO_F64 : HLO_S64];

    if (is_float(type)) {
        hlo_parse_double(start, &real);
        uint64_t code = digits.is_hex ? digits.magnitude & (UINT64_MAX >> (64 - hlo_dtypes[type->dtype].bits))
                                      : hlo_float_encode(type->dtype, real);
        return (mlir_attr){.kind = MLIR_FLOAT, .type = type, .real = hlo_float_decode(type->dtype, code)};
    }
    if (type->kind != MLIR_SCALAR)
        return (mlir_attr){.kind = MLIR_OPAQUE, .text = hlo_mlir_since(lexer, start)};
    if (has_point)
        hlo_mlir_fail_at(lexer, start, "expected an integer of type %s", hlo_dtype_mlir_name(type->dtype));
    if (digits.overflows || (digits.is_negative && digits.magnitude > (uint64_t)INT64_MAX + 1))
        hlo_mlir_fail_at(lexer, start, "the integer is too large for 64 bits");
    int64_t integer = (int64_t)(digits.is_negative ? 0 - digits.magnitude : digits.magnitude);
    return (mlir_attr){.kind = MLIR_INT, .type = type, .integer = integer};
}

/* Most lists hold plain integers, which need no record each. */
static bool sees_plain_integers(const mlir_lexer *lexer)
{
    const char *at = lexer->at + 1;

    while (hlo_is_digit(*at) || *at == ',' || *at == ' ' || *at == '-')
        at++;
    return *at == ']' && at > lexer->at + 1;
}

static mlir_attr *parse_list(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;
    size_t entries = file->entries.count, ints = file->ints.count;

    if (sees_plain_integers(lexer)) {
        MLIR_FOR_ITEMS (lexer, "[", "]")
            MLIR_PUSH(file, &file->ints, hlo_mlir_integer(lexer));
        return hlo_mlir_take_ints_attr(file, ints);
    }
    MLIR_FOR_ITEMS (lexer, "[", "]")
        hlo_mlir_put(file, "", hlo_mlir_parse_attr(lexer));
    return hlo_mlir_take_entries(file, MLIR_LIST, entries);
}

static int64_t parse_boolean_or_integer(mlir_lexer *lexer)
{
    if (mlir_accept(lexer, "true"))
        return 1;
    return mlir_accept(lexer, "false") ? 0 : hlo_mlir_integer(lexer);
}

/* After `array`: <i64: 1, 2> */
static mlir_attr *parse_array(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;
    size_t entries = file->entries.count, ints = file->ints.count;

    hlo_mlir_expect(lexer, "<");
    mlir_type *type = hlo_mlir_parse_type(lexer);
    for (bool more = mlir_accept(lexer, ":"); more; more = mlir_accept(lexer, ",")) {
        if (is_float(type))
            hlo_mlir_put(file, "", hlo_mlir_new_attr(file, parse_number(lexer, type, false)));
        else
            MLIR_PUSH(file, &file->ints, parse_boolean_or_integer(lexer));
    }
    hlo_mlir_expect(lexer, ">");
    mlir_attr *array =
        is_float(type) ? hlo_mlir_take_entries(file, MLIR_LIST, entries) : hlo_mlir_take_ints_attr(file, ints);
    array->type = type;
    return array;
}

/* The elements are only found here. They are decoded if an op needs them, straight into the module. */
static mlir_text skip_literal(mlir_lexer *lexer)
{
    const char *start = lexer->at;

    for (;;) {
        mlir_seek(lexer, lexer->at + strcspn(lexer->at, ">\"/:"));
        if (*lexer->at == '"')
            hlo_mlir_string(lexer);
        else if (!*lexer->at || strchr(">/:", *lexer->at))
            return (mlir_text){start, (size_t)(lexer->at - start)};
    }
}

/* After `dense`, `sparse` or `dense_resource`. */
static mlir_attr *parse_elements(mlir_lexer *lexer, mlir_attr_kind kind)
{
    mlir_attr attr = {.kind = kind};

    hlo_mlir_expect(lexer, "<");
    if (kind == MLIR_RESOURCE) {
        attr.text = hlo_mlir_word_or_string(lexer);
    } else if (kind == MLIR_LITERAL && strncmp(lexer->at, "\"0x", 3) == 0) {
        mlir_text digits = hlo_mlir_string(lexer);
        size_t prefix = digits.length < 2 ? 0 : 2;
        attr = (mlir_attr){.kind = MLIR_HEX, .text = {digits.at + prefix, digits.length - prefix}};
    } else {
        attr.text = skip_literal(lexer);
    }
    hlo_mlir_expect(lexer, ">");
    hlo_mlir_expect(lexer, ":");
    attr.type = hlo_mlir_parse_type(lexer);
    return hlo_mlir_new_attr(lexer->file, attr);
}

mlir_attr *hlo_mlir_parse_symbol(mlir_lexer *lexer)
{
    mlir_text name;

    do {
        hlo_mlir_expect(lexer, "@");
        name = hlo_mlir_word_or_string(lexer);
    } while (mlir_accept(lexer, "::"));
    return hlo_mlir_text_attr(lexer->file, MLIR_SYMBOL, name);
}

void hlo_mlir_parse_entries(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;

    MLIR_FOR_ITEMS (lexer, "{", "}") {
        mlir_entry entry = {hlo_mlir_word_or_string(lexer), NULL};

        entry.value = mlir_accept(lexer, "=") ? hlo_mlir_parse_attr(lexer)
                                              : hlo_mlir_new_attr(file, (mlir_attr){.kind = MLIR_UNIT});
        MLIR_PUSH(file, &file->entries, entry);
    }
}

/* A location's alias may be defined later, or, in a pasted excerpt, never. */
static mlir_attr *location_alias(mlir_lexer *lexer, mlir_text name)
{
    mlir_attr *alias = hlo_mlir_lookup(&lexer->aliases, name);

    if (!alias) {
        alias = hlo_mlir_text_attr(lexer->file, MLIR_NAMED, (mlir_text){0});
        hlo_mlir_define(lexer->file, &lexer->aliases, name, alias);
    }
    return alias;
}

static mlir_attr *parse_inner_location(mlir_lexer *lexer);

/* "file":line:column to line:column, or "name"(location) */
static mlir_attr *parse_string_location(mlir_lexer *lexer)
{
    mlir_attr named = {.kind = MLIR_NAMED, .text = hlo_mlir_string(lexer)};

    if (mlir_accept(lexer, ":")) {
        int64_t line = hlo_mlir_integer(lexer);
        while (mlir_accept(lexer, ":") || mlir_accept(lexer, "to"))
            if (hlo_is_digit(*lexer->at))
                hlo_mlir_integer(lexer);
        return hlo_mlir_place_attr(lexer->file, named.text, line);
    }
    if (mlir_accept(lexer, "(")) {
        named.inner = parse_inner_location(lexer);
        hlo_mlir_expect(lexer, ")");
    }
    return hlo_mlir_new_attr(lexer->file, named);
}

/* Of a call site only the callee is kept, and of fused locations only the first. */
static mlir_attr *parse_inner_location(mlir_lexer *lexer)
{
    mlir_attr *location = NULL;

    if (!hlo_mlir_nest(lexer))
        return &lexer->file->spare_attr;
    if (mlir_sees(lexer, "#")) {
        location = location_alias(lexer, hlo_mlir_sigil_name(lexer));
    } else if (mlir_accept(lexer, "callsite")) {
        hlo_mlir_expect(lexer, "(");
        location = parse_inner_location(lexer);
        hlo_mlir_expect(lexer, "at");
        parse_inner_location(lexer);
        hlo_mlir_expect(lexer, ")");
    } else if (mlir_accept(lexer, "fused")) {
        if (mlir_sees(lexer, "<"))
            hlo_mlir_skip_brackets(lexer);
        MLIR_FOR_ITEMS (lexer, "[", "]") {
            mlir_attr *part = parse_inner_location(lexer);
            location = location ? location : part;
        }
    } else if (!mlir_accept(lexer, "unknown")) {
        location = parse_string_location(lexer);
    }
    mlir_leave(lexer->file);
    return location ? location : hlo_mlir_text_attr(lexer->file, MLIR_NAMED, (mlir_text){0});
}

mlir_attr *hlo_mlir_parse_location(mlir_lexer *lexer)
{
    if (!mlir_accept(lexer, "loc"))
        return NULL;
    hlo_mlir_expect(lexer, "(");
    mlir_attr *location = parse_inner_location(lexer);
    hlo_mlir_expect(lexer, ")");
    return location;
}

void hlo_mlir_parse_alias(mlir_lexer *lexer)
{
    mlir_text name = hlo_mlir_sigil_name(lexer);

    if (!hlo_mlir_expect(lexer, "="))
        return;
    if (name.at[0] == '!') {
        hlo_mlir_define(lexer->file, &lexer->aliases, name, hlo_mlir_parse_type(lexer));
        return;
    }
    mlir_attr *value = hlo_mlir_parse_attr(lexer), *earlier = hlo_mlir_lookup(&lexer->aliases, name);
    if (!earlier)
        hlo_mlir_define(lexer->file, &lexer->aliases, name, value);
    else if (earlier->kind == MLIR_NAMED)
        earlier->inner = value;
    else
        hlo_mlir_fail_at(lexer, name.at, "redefinition of the alias %.*s", MLIR_SHOW(name));
}

static mlir_attr *parse_hash_attr(mlir_lexer *lexer)
{
    mlir_text name = hlo_mlir_sigil_name(lexer);

    if (memchr(name.at, '.', name.length) || mlir_sees(lexer, "<"))
        return hlo_mlir_parse_dialect_attr(lexer, name);
    mlir_attr *alias = hlo_mlir_lookup(&lexer->aliases, name);
    if (!alias)
        hlo_mlir_fail_at(lexer, name.at, "the alias %.*s is not defined", MLIR_SHOW(name));
    return alias ? alias : &lexer->file->spare_attr;
}

static mlir_attr *parse_word_attr(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;

    if (mlir_sees(lexer, "loc"))
        return hlo_mlir_parse_location(lexer);
    if (!mlir_is_letter(*lexer->at))
        hlo_mlir_expected(lexer, "an attribute");
    mlir_text word = hlo_mlir_word(lexer);
    if (mlir_is(word, "dense") || mlir_is(word, "dense_resource"))
        return parse_elements(lexer, mlir_is(word, "dense") ? MLIR_LITERAL : MLIR_RESOURCE);
    if (mlir_is(word, "sparse"))
        return parse_elements(lexer, MLIR_SPARSE);
    if (mlir_is(word, "array"))
        return parse_array(lexer);
    if (mlir_is(word, "true") || mlir_is(word, "false"))
        return hlo_mlir_int_attr(file, HLO_PRED, mlir_is(word, "true"));
    if (mlir_is(word, "unit"))
        return hlo_mlir_new_attr(file, (mlir_attr){.kind = MLIR_UNIT});
    if (mlir_is(word, "distinct"))
        hlo_mlir_skip_brackets(lexer);
    if (!mlir_sees(lexer, "<"))
        return hlo_mlir_text_attr(file, MLIR_WORD, word);
    hlo_mlir_skip_brackets(lexer);
    return hlo_mlir_text_attr(file, MLIR_OPAQUE, hlo_mlir_since(lexer, word.at));
}

static mlir_attr *parse_by_first_token(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;
    size_t mark = file->entries.count;

    switch (*lexer->at) {
    case '"': return hlo_mlir_text_attr(file, MLIR_STRING, hlo_mlir_string(lexer));
    case '@': return hlo_mlir_parse_symbol(lexer);
    case '#': return parse_hash_attr(lexer);
    case '[': return parse_list(lexer);
    case '<': return hlo_mlir_parse_struct(lexer);
    case '{': hlo_mlir_parse_entries(lexer); return hlo_mlir_take_entries(file, MLIR_DICT, mark);
    default:
        if (sees_number(lexer))
            return hlo_mlir_new_attr(file, parse_number(lexer, NULL, false));
        if (hlo_mlir_sees_type(lexer))
            return hlo_mlir_new_attr(file, (mlir_attr){.kind = MLIR_TYPE, .type = hlo_mlir_parse_type(lexer)});
        return parse_word_attr(lexer);
    }
}

mlir_attr *hlo_mlir_parse_untyped_attr(mlir_lexer *lexer)
{
    if (!hlo_mlir_nest(lexer))
        return &lexer->file->spare_attr;
    mlir_attr *attr = parse_by_first_token(lexer);
    mlir_leave(lexer->file);
    return attr;
}

mlir_attr *hlo_mlir_parse_attr(mlir_lexer *lexer)
{
    if (sees_number(lexer))
        return hlo_mlir_new_attr(lexer->file, parse_number(lexer, NULL, true));
    mlir_attr *attr = hlo_mlir_parse_untyped_attr(lexer);
    if ((attr->kind == MLIR_STRING || attr->kind == MLIR_OPAQUE) && mlir_accept(lexer, ":"))
        hlo_mlir_parse_type(lexer);
    return attr;
}
