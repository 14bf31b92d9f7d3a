/* Types in MLIR text. */
#include "format/mlir/parse.h"
#include "tensor/convert.h"

static bool is_number_after(mlir_text word, const char *prefix)
{
    return word.length > strlen(prefix) && memcmp(word.at, prefix, strlen(prefix)) == 0 &&
           hlo_is_digit(word.at[strlen(prefix)]);
}

/* Whether MLIR has a scalar type of this name, even if libhlo does not. */
static bool names_scalar(mlir_text word)
{
    static const char *const prefixes[] = {"i", "si", "ui", "f", "bf", "tf"};

    for (size_t i = 0; i < HLO_COUNT(prefixes); i++)
        if (is_number_after(word, prefixes[i]))
            return true;
    return mlir_is(word, "index") || mlir_is(word, "none");
}

bool hlo_mlir_sees_type(const mlir_lexer *lexer)
{
    static const char *const starts[] = {"!", "(", "tensor", "tuple", "complex", "memref", "vector"};
    mlir_text word = {lexer->at, 0};

    for (size_t i = 0; i < HLO_COUNT(starts); i++)
        if (mlir_sees(lexer, starts[i]))
            return true;
    while (mlir_is_word_char(word.at[word.length]))
        word.length++;
    return names_scalar(word);
}

static hlo_dtype dtype_named(mlir_text word)
{
    hlo_dtype dtype = hlo_dtype_mlir_named(word.at, word.length);

    if (!dtype && is_number_after(word, "si"))
        return hlo_dtype_mlir_named(word.at + 1, word.length - 1);
    return mlir_is(word, "index") ? HLO_S64 : dtype;
}

void hlo_mlir_parse_type_list(mlir_lexer *lexer)
{
    do {
        mlir_type *type = hlo_mlir_parse_type(lexer);
        MLIR_PUSH(lexer->file, &lexer->file->types, type);
    } while (mlir_accept(lexer, ","));
}

static void parse_bracketed_types(mlir_lexer *lexer, const char *open, const char *close)
{
    if (hlo_mlir_expect(lexer, open) && !mlir_accept(lexer, close)) {
        hlo_mlir_parse_type_list(lexer);
        hlo_mlir_expect(lexer, close);
    }
}

static mlir_types parse_members(mlir_lexer *lexer, const char *open, const char *close)
{
    size_t mark = lexer->file->types.count;

    parse_bracketed_types(lexer, open, close);
    return hlo_mlir_take_types(lexer->file, mark);
}

void hlo_mlir_parse_result_types(mlir_lexer *lexer)
{
    if (mlir_sees(lexer, "(")) {
        parse_bracketed_types(lexer, "(", ")");
    } else {
        mlir_type *type = hlo_mlir_parse_type(lexer);
        MLIR_PUSH(lexer->file, &lexer->file->types, type);
    }
}

static mlir_type *parse_function_type(mlir_lexer *lexer)
{
    size_t mark = lexer->file->types.count;
    mlir_type type = {.kind = MLIR_FUNCTION, .members = parse_members(lexer, "(", ")")};

    hlo_mlir_expect(lexer, "->");
    hlo_mlir_parse_result_types(lexer);
    type.results = hlo_mlir_take_types(lexer->file, mark);
    return hlo_mlir_new_type(lexer->file, type);
}

void hlo_mlir_parse_size(mlir_lexer *lexer)
{
    int64_t size = 0;

    if (mlir_accept(lexer, "?"))
        size = HLO_DYNAMIC;
    else if (lexer->at[0] == '0' && lexer->at[1] == 'x') /* 0xf32 is no hexadecimal number */
        mlir_seek(lexer, lexer->at + 1);
    else
        size = hlo_mlir_integer(lexer);
    MLIR_PUSH(lexer->file, &lexer->file->ints, size);
}

/* After `tensor`. */
static mlir_type *parse_tensor(mlir_lexer *lexer)
{
    size_t mark = lexer->file->ints.count;

    hlo_mlir_expect(lexer, "<");
    while (hlo_is_digit(*lexer->at) || *lexer->at == '?') {
        hlo_mlir_parse_size(lexer);
        if (*lexer->at == 'x')
            mlir_seek(lexer, lexer->at + 1);
        else
            hlo_mlir_expected(lexer, "'x'");
    }
    hlo_list dims = hlo_mlir_take_ints(lexer->file, mark);
    mlir_type *element = hlo_mlir_parse_type(lexer);
    const mlir_attr *encoding = mlir_accept(lexer, ",") ? hlo_mlir_parse_attr(lexer) : NULL;
    hlo_mlir_mark(lexer, lexer->at);
    hlo_mlir_expect(lexer, ">");
    return hlo_mlir_tensor_type(lexer->file, dims, element, encoding);
}

/* `scale` or `scale:zero_point`, as two integers. */
static void parse_scale(mlir_lexer *lexer)
{
    int64_t scale = (int64_t)hlo_bits_of_double(hlo_mlir_real(lexer));
    int64_t zero_point = mlir_accept(lexer, ":") ? hlo_mlir_integer(lexer) : 0;

    MLIR_PUSH(lexer->file, &lexer->file->ints, scale);
    MLIR_PUSH(lexer->file, &lexer->file->ints, zero_point);
}

static void parse_scales(mlir_lexer *lexer, hlo_quantization *quantization)
{
    mlir_file *file = lexer->file;
    size_t mark = file->ints.count;

    if (quantization->axis < 0)
        parse_scale(lexer);
    else
        MLIR_FOR_ITEMS (lexer, "{", "}")
            parse_scale(lexer);

    size_t count = (file->ints.count - mark) / 2;
    double *scales = hlo_mlir_allocate(file, count, sizeof *scales);
    int64_t *zero_points = hlo_mlir_allocate(file, count, sizeof *zero_points);
    for (size_t i = 0; i < count && mlir_ok(file); i++) {
        scales[i] = hlo_double_of_bits((uint64_t)file->ints.at[mark + 2 * i]);
        zero_points[i] = file->ints.at[mark + 2 * i + 1];
    }
    file->ints.count = mark;
    quantization->count = count;
    quantization->scales = scales;
    quantization->zero_points = zero_points;
}

/* <storage<min:max>:expressed:axis, scales> */
static mlir_type *parse_quantized(mlir_lexer *lexer)
{
    hlo_mlir_expect(lexer, "<");
    mlir_text storage = hlo_mlir_word(lexer);
    hlo_quantization quantization = {.axis = -1};

    quantization.storage =
        is_number_after(storage, "u") ? hlo_dtype_named(storage.at, storage.length) : dtype_named(storage);
    if (mlir_accept(lexer, "<")) {
        quantization.min = hlo_mlir_integer(lexer);
        hlo_mlir_expect(lexer, ":");
        quantization.max = hlo_mlir_integer(lexer);
        hlo_mlir_expect(lexer, ">");
    } else if (hlo_dtype_is(quantization.storage, HLO_KIND_INTEGER)) {
        quantization.min = hlo_int_min(quantization.storage);
        quantization.max = hlo_int_max(quantization.storage);
    }
    hlo_mlir_expect(lexer, ":");
    const mlir_type *expressed = hlo_mlir_parse_type(lexer);
    if (mlir_accept(lexer, ":")) {
        const char *start = lexer->at;
        int64_t axis = hlo_mlir_integer(lexer);
        if (axis < 0 || axis >= HLO_MAX_RANK)
            hlo_mlir_fail_at(lexer, start, "quantized dimension %" PRId64 " is out of range", axis);
        quantization.axis = (int)hlo_clamp(0, axis, HLO_MAX_RANK);
    }
    hlo_mlir_expect(lexer, ",");
    parse_scales(lexer, &quantization);
    hlo_mlir_expect(lexer, ">");
    return hlo_mlir_quantized_type(lexer->file, expressed, quantization);
}

static mlir_type *skip_other_type(mlir_lexer *lexer, const char *start)
{
    if (mlir_sees(lexer, "<"))
        hlo_mlir_skip_brackets(lexer);
    return hlo_mlir_other_type(lexer->file, hlo_mlir_since(lexer, start));
}

static mlir_type *parse_dialect_type(mlir_lexer *lexer)
{
    mlir_text name = hlo_mlir_sigil_name(lexer);
    mlir_type *alias = hlo_mlir_lookup(&lexer->aliases, name);

    if (alias)
        return alias;
    if (mlir_is(name, "!stablehlo.token") || mlir_is(name, "!mhlo.token"))
        return hlo_mlir_token_type(lexer->file);
    if (mlir_is(name, "!stablehlo.future"))
        return hlo_mlir_future_type(lexer->file, parse_members(lexer, "<", ">"));
    if (mlir_is(name, "!shape.witness"))
        return &lexer->file->scalars[HLO_PRED];
    if (mlir_is(name, "!quant.uniform"))
        return parse_quantized(lexer);
    if (!memchr(name.at, '.', name.length) && !mlir_sees(lexer, "<"))
        hlo_mlir_fail_at(lexer, name.at, "the type alias %.*s is not defined", MLIR_SHOW(name));
    return skip_other_type(lexer, name.at);
}

static mlir_type *parse_named_type(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;

    if (!hlo_mlir_sees_type(lexer))
        hlo_mlir_expected(lexer, "a type, such as tensor<2xf32> or f32");
    mlir_text word = hlo_mlir_word(lexer);
    /* StableHLO has a memref only between Pin and Unpin, where it stands for the tensor that it holds. */
    if ((mlir_is(word, "tensor") || mlir_is(word, "memref")) && !mlir_sees(lexer, "<*"))
        return parse_tensor(lexer);
    if (mlir_is(word, "tuple"))
        return hlo_mlir_new_type(file, (mlir_type){.kind = MLIR_TUPLE, .members = parse_members(lexer, "<", ">")});
    if (mlir_is(word, "complex")) {
        hlo_mlir_expect(lexer, "<");
        const mlir_type *part = hlo_mlir_parse_type(lexer);
        hlo_mlir_expect(lexer, ">");
        return hlo_mlir_complex_type(file, part);
    }
    hlo_dtype dtype = dtype_named(word);
    return dtype ? &file->scalars[dtype] : skip_other_type(lexer, word.at);
}

/* The spelling of the tensor type at `at` if it is plain enough to be found by its brackets, else nothing. */
static mlir_text plain_tensor_at(const char *at)
{
    static const char start[] = "tensor<";
    size_t length = sizeof start - 1;

    if (strncmp(at, start, length) != 0)
        return (mlir_text){at, 0};
    while (mlir_is_word_char(at[length]) || at[length] == '?')
        length++;
    return (mlir_text){at, at[length] == '>' ? length + 1 : 0};
}

mlir_type *hlo_mlir_parse_type(mlir_lexer *lexer)
{
    /* A module repeats a few tensor types many times. */
    mlir_text spelling = plain_tensor_at(lexer->at);
    mlir_type *type = spelling.length ? hlo_mlir_lookup(&lexer->aliases, spelling) : NULL;

    if (type) {
        mlir_seek(lexer, spelling.at + spelling.length);
        return type;
    }
    if (!hlo_mlir_nest(lexer))
        return &lexer->file->spare_type;
    if (mlir_sees(lexer, "("))
        type = parse_function_type(lexer);
    else if (mlir_sees(lexer, "!"))
        type = parse_dialect_type(lexer);
    else
        type = parse_named_type(lexer);
    mlir_leave(lexer->file);
    if (spelling.length)
        hlo_mlir_define(lexer->file, &lexer->aliases, spelling, type);
    return type;
}
