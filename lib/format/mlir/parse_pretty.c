/* The forms in which ops print themselves. Most are a list of operands and `keyword = value` items, then attributes,
 * then types; a table gives each op's keywords, or a function of its own. */
#include "format/mlir/import.h"
#include "format/mlir/parse.h"

/* What a list of types without an arrow describes. */
typedef enum {
    SAME,     /* one type for the operands and the result; select gives its predicate's first */
    RESULT,   /* the result alone */
    PAIRWISE, /* each operand, and the result that goes with it */
    OPERANDS  /* the operands, of an op without results; one type may serve for all */
} type_style;

typedef struct {
    const char *keyword; /* "" for a value that stands alone */
    const char *name;
} keyword;

typedef struct mlir_syntax {
    const char *name;
    void (*parse)(mlir_draft *draft);
    type_style types;
    keyword keywords[3]; /* those that differ from their attribute's name */
} mlir_syntax;

void hlo_mlir_parse_optional_entries(mlir_draft *draft)
{
    if (mlir_sees(draft->lexer, "{"))
        hlo_mlir_parse_entries(draft->lexer);
}

/* Shares out the types that have been pushed, and leaves the results' there. */
static void apply_style(mlir_draft *draft, type_style style)
{
    mlir_file *file = draft->file;
    size_t given = file->types.count - draft->types, operand_count = mlir_operand_count(draft);

    if (!mlir_ok(file) || style == RESULT)
        return;
    mlir_type *last = file->types.at[file->types.count - 1];
    for (size_t i = given; i < operand_count && style != PAIRWISE; i++)
        MLIR_PUSH(file, &file->types, last);
    if (style == SAME && operand_count == 0)
        return;
    hlo_mlir_annotate_operands(draft);
    if (style == PAIRWISE)
        file->types.count += given;
    else if (style == SAME)
        MLIR_PUSH(file, &file->types, last);
}

void hlo_mlir_parse_ending(mlir_draft *draft)
{
    mlir_lexer *lexer = draft->lexer;
    type_style style = draft->op->kind->syntax->types;

    hlo_mlir_parse_optional_entries(draft);
    if (mlir_operand_count(draft) == 0 && (style == OPERANDS || style == PAIRWISE) && !mlir_sees(lexer, ":"))
        return;
    if (mlir_sees(lexer, ":") && *hlo_mlir_after_space(lexer->at + 1) == '(') {
        hlo_mlir_parse_function_signature(draft);
        return;
    }
    hlo_mlir_expect(lexer, ":");
    hlo_mlir_parse_optional_entries(draft);
    hlo_mlir_parse_type_list(lexer);
    if (mlir_accept(lexer, "->") || mlir_accept(lexer, "to")) {
        hlo_mlir_annotate_operands(draft);
        hlo_mlir_parse_result_types(lexer);
    } else {
        apply_style(draft, style);
    }
}

/* The attribute that a keyword stands for. The nth value that stands alone takes the nth such row. */
static mlir_text attribute_of(const keyword *keywords, size_t count, mlir_text word, size_t nth)
{
    for (size_t i = 0; i < count && keywords[i].name; i++)
        if (mlir_is(word, keywords[i].keyword) && nth-- == 0)
            return mlir_text_of(keywords[i].name);
    return word;
}

static bool sees_keyword(const mlir_lexer *lexer)
{
    const char *at = lexer->at;

    while (mlir_is_word_char(*at))
        at++;
    return mlir_is_letter(*lexer->at) && *hlo_mlir_after_space(at) == '=';
}

/* [0] x [1] */
static void parse_dimension_pair(mlir_draft *draft, const char *lhs, const char *rhs)
{
    hlo_mlir_put(draft->file, lhs, hlo_mlir_parse_untyped_attr(draft->lexer));
    hlo_mlir_expect(draft->lexer, "x");
    hlo_mlir_put(draft->file, rhs, hlo_mlir_parse_untyped_attr(draft->lexer));
}

/* e5m10 */
static void parse_float_format(mlir_draft *draft)
{
    static const char *const names[] = {"exponent_bits", "mantissa_bits"};
    mlir_lexer *lexer = draft->lexer;

    for (int i = 0; i < 2; i++) {
        if (*lexer->at == "em"[i])
            mlir_seek(lexer, lexer->at + 1);
        else
            hlo_mlir_expected(lexer, "a format such as e5m10");
        hlo_mlir_put(draft->file, names[i], hlo_mlir_int_attr(draft->file, HLO_S32, hlo_mlir_integer(lexer)));
    }
}

static void parse_keyword_item(mlir_draft *draft, const keyword *keywords, size_t count)
{
    mlir_text word = hlo_mlir_word(draft->lexer);

    hlo_mlir_expect(draft->lexer, "=");
    if (mlir_is(word, "batching_dims")) {
        parse_dimension_pair(draft, "lhs_batching_dimensions", "rhs_batching_dimensions");
    } else if (mlir_is(word, "contracting_dims")) {
        parse_dimension_pair(draft, "lhs_contracting_dimensions", "rhs_contracting_dimensions");
    } else if (mlir_is(word, "format")) {
        parse_float_format(draft);
    } else {
        mlir_entry entry = {attribute_of(keywords, count, word, 0), hlo_mlir_parse_untyped_attr(draft->lexer)};
        MLIR_PUSH(draft->file, &draft->file->entries, entry);
    }
    draft->op->property_count = draft->file->entries.count - draft->entries;
}

void hlo_mlir_parse_keyword_item(mlir_draft *draft)
{
    parse_keyword_item(draft, NULL, 0);
}

/* `%a, %b, dims = [0]`, perhaps in parentheses. */
static void parse_items(mlir_draft *draft)
{
    const mlir_syntax *syntax = draft->op->kind->syntax;
    mlir_lexer *lexer = draft->lexer;
    bool in_parentheses = mlir_accept(lexer, "(");
    size_t alone = 0;

    for (bool more = !strchr(":{})", *lexer->at) && !mlir_sees(lexer, "loc"); more; more = mlir_accept(lexer, ",")) {
        if (mlir_sees(lexer, "%")) {
            hlo_mlir_parse_operand(draft);
        } else if (sees_keyword(lexer)) {
            parse_keyword_item(draft, syntax->keywords, HLO_COUNT(syntax->keywords));
        } else {
            mlir_text name = attribute_of(syntax->keywords, HLO_COUNT(syntax->keywords), mlir_text_of(""), alone++);
            if (name.length == 0)
                hlo_mlir_expected(lexer, "an operand");
            mlir_entry entry = {name, hlo_mlir_parse_untyped_attr(lexer)};
            MLIR_PUSH(draft->file, &draft->file->entries, entry);
        }
    }
    if (in_parentheses)
        hlo_mlir_expect(lexer, ")");
}

static void parse_plain(mlir_draft *draft)
{
    /* optimization_barrier has its attributes first. */
    hlo_mlir_parse_optional_entries(draft);
    parse_items(draft);
    hlo_mlir_parse_ending(draft);
}

/* The expected tensor carries the type, which IREE's form repeats. */
static void parse_check_const(mlir_draft *draft)
{
    parse_items(draft);
    hlo_mlir_parse_optional_entries(draft);
    if (mlir_accept(draft->lexer, ":"))
        hlo_mlir_parse_type(draft->lexer);
}

static void parse_constant(mlir_draft *draft)
{
    if (mlir_sees(draft->lexer, "(")) {
        hlo_mlir_parse_generic(draft);
        return;
    }
    hlo_mlir_parse_optional_entries(draft);
    const char *start = draft->lexer->at;
    mlir_attr *value = hlo_mlir_parse_attr(draft->lexer);
    if (!value->type)
        hlo_mlir_fail_at(draft->lexer, start, "expected a constant, such as dense<1.0> : tensor<f32>");
    hlo_mlir_put(draft->file, "value", value);
    MLIR_PUSH(draft->file, &draft->file->types, value->type);
}

/* @callee(%a, %b) */
static void parse_call(mlir_draft *draft)
{
    hlo_mlir_put(draft->file, draft->op->kind->syntax->keywords[0].name, hlo_mlir_parse_symbol(draft->lexer));
    hlo_mlir_parse_operands(draft);
    hlo_mlir_parse_ending(draft);
}

/* "name" %a, %b */
static void parse_composite(mlir_draft *draft)
{
    hlo_mlir_put(draft->file, "name", hlo_mlir_text_attr(draft->file, MLIR_STRING, hlo_mlir_string(draft->lexer)));
    if (mlir_sees(draft->lexer, "%"))
        parse_items(draft);
    hlo_mlir_parse_regions(draft);
    hlo_mlir_parse_ending(draft);
}

/* %tuple[0] */
static void parse_get_tuple_element(mlir_draft *draft)
{
    hlo_mlir_parse_operand(draft);
    hlo_mlir_expect(draft->lexer, "[");
    hlo_mlir_put(draft->file, "index", hlo_mlir_parse_untyped_attr(draft->lexer));
    hlo_mlir_expect(draft->lexer, "]");
    hlo_mlir_parse_ending(draft);
}

/* %a [0:4, 1:8:2] */
static void parse_slice(mlir_draft *draft)
{
    static const char *const names[] = {"start_indices", "limit_indices", "strides"};
    mlir_lexer *lexer = draft->lexer;
    mlir_file *file = draft->file;
    size_t mark = file->ints.count;

    hlo_mlir_parse_operand(draft);
    MLIR_FOR_ITEMS (lexer, "[", "]") {
        MLIR_PUSH(file, &file->ints, hlo_mlir_integer(lexer));
        hlo_mlir_expect(lexer, ":");
        MLIR_PUSH(file, &file->ints, hlo_mlir_integer(lexer));
        MLIR_PUSH(file, &file->ints, mlir_accept(lexer, ":") ? hlo_mlir_integer(lexer) : 1);
    }
    hlo_list triples = hlo_mlir_take_ints(file, mark);
    for (int part = 0; part < 3; part++) {
        for (int i = part; i < triples.count; i += 3)
            MLIR_PUSH(file, &file->ints, triples.at[i]);
        hlo_mlir_put(file, names[part], hlo_mlir_take_ints_attr(file, mark));
    }
    hlo_mlir_parse_ending(draft);
}

/* (%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [1]} */
static void parse_convolution(mlir_draft *draft)
{
    static const keyword window[] = {{"stride", "window_strides"},
                                     {"pad", "padding"},
                                     {"lhs_dilate", "lhs_dilation"},
                                     {"rhs_dilate", "rhs_dilation"},
                                     {"reverse", "window_reversal"}};
    mlir_lexer *lexer = draft->lexer;

    hlo_mlir_parse_operands(draft);
    hlo_mlir_expect(lexer, "dim_numbers");
    hlo_mlir_expect(lexer, "=");
    hlo_mlir_put(draft->file, "dimension_numbers", hlo_mlir_parse_convolution_dims(lexer));
    hlo_mlir_expect(lexer, ",");
    hlo_mlir_expect(lexer, "window");
    hlo_mlir_expect(lexer, "=");
    for (hlo_mlir_expect(lexer, "{"); !mlir_accept(lexer, "}") && mlir_ok(draft->file); mlir_accept(lexer, ",")) {
        size_t known = 0;
        while (known < HLO_COUNT(window) && !mlir_sees(lexer, window[known].keyword))
            known++;
        if (known == HLO_COUNT(window))
            hlo_mlir_expected(lexer, "stride, pad, lhs_dilate, rhs_dilate or reverse");
        parse_keyword_item(draft, window, HLO_COUNT(window));
    }
    hlo_mlir_parse_ending(draft);
}

/* @mesh = <["x"=2]> */
static void parse_mesh(mlir_draft *draft)
{
    hlo_mlir_put(draft->file, "sym_name", hlo_mlir_parse_symbol(draft->lexer));
    hlo_mlir_expect(draft->lexer, "=");
    hlo_mlir_put(draft->file, "mesh", hlo_mlir_parse_mesh(draft->lexer));
    if (!mlir_sees(draft->lexer, "{-#"))
        hlo_mlir_parse_optional_entries(draft);
}

/* Shardy's other ops say where a tensor lives, and leave its value alone. */
static void parse_placement(mlir_draft *draft)
{
    mlir_lexer *lexer = draft->lexer;

    while (!mlir_sees(lexer, ":") && mlir_ok(draft->file)) {
        if (mlir_sees(lexer, "%"))
            hlo_mlir_parse_operand(draft);
        else if (mlir_sees(lexer, "<@") || mlir_sees(lexer, "<mesh") || mlir_sees(lexer, "<#") || mlir_sees(lexer, "#"))
            hlo_mlir_put(draft->file, "sharding", hlo_mlir_parse_sharding(lexer));
        else if (mlir_is_letter(*lexer->at))
            hlo_mlir_word(lexer);
        else if (hlo_is_digit(*lexer->at))
            hlo_mlir_integer(lexer);
        else if (!mlir_accept(lexer, "="))
            hlo_mlir_skip_brackets(lexer);
    }
    hlo_mlir_parse_ending(draft);
}

/* clang-format off */
static const mlir_syntax plain_syntax = {"", parse_plain, SAME, {{0}}};
static const mlir_syntax scalar_syntax = {"", hlo_mlir_parse_scalar_op, SAME, {{0}}};
static const mlir_syntax placement_syntax = {"", parse_placement, SAME, {{0}}};

static const mlir_syntax syntaxes[] = {
    {"builtin.module",                     hlo_mlir_parse_module,      SAME,     {{0}}},
    {"func.func",                          hlo_mlir_parse_function,    SAME,     {{0}}},
    {"func.call",                          parse_call,                 SAME,     {{"", "callee"}}},
    {"func.return",                        parse_plain,                OPERANDS, {{0}}},
    {"stablehlo.broadcast",                parse_plain,                SAME,     {{"sizes", "broadcast_sizes"}}},
    {"stablehlo.broadcast_in_dim",         parse_plain,                SAME,     {{"dims", "broadcast_dimensions"}}},
    {"stablehlo.compare",                  parse_plain,                SAME,
     {{"", "comparison_direction"}, {"", "compare_type"}}},
    {"stablehlo.complex",                  parse_plain,                RESULT,   {{0}}},
    {"stablehlo.composite",                parse_composite,            SAME,     {{0}}},
    {"stablehlo.concatenate",              parse_plain,                SAME,     {{"dim", "dimension"}}},
    {"stablehlo.constant",                 parse_constant,             SAME,     {{0}}},
    {"stablehlo.convolution",              parse_convolution,          SAME,     {{0}}},
    {"stablehlo.custom_call",              parse_call,                 SAME,     {{"", "call_target_name"}}},
    {"stablehlo.dot",                      parse_plain,                SAME,     {{"precision", "precision_config"}}},
    {"stablehlo.dot_general",              parse_plain,                SAME,     {{"precision", "precision_config"}}},
    {"stablehlo.dynamic_broadcast_in_dim", parse_plain,                SAME,     {{"dims", "broadcast_dimensions"}}},
    {"stablehlo.dynamic_iota",             parse_plain,                SAME,     {{"dim", "iota_dimension"}}},
    {"stablehlo.dynamic_slice",            parse_plain,                SAME,     {{"sizes", "slice_sizes"}}},
    {"stablehlo.einsum",                   parse_plain,                SAME,     {{"config", "einsum_config"}}},
    {"stablehlo.fft",                      parse_plain,                SAME,
     {{"type", "fft_type"}, {"length", "fft_length"}}},
    {"stablehlo.get_dimension_size",       parse_plain,                SAME,     {{"dim", "dimension"}}},
    {"stablehlo.get_tuple_element",        parse_get_tuple_element,    SAME,     {{0}}},
    {"stablehlo.iota",                     parse_plain,                SAME,     {{"dim", "iota_dimension"}}},
    {"stablehlo.optimization_barrier",     parse_plain,                PAIRWISE, {{0}}},
    {"stablehlo.pad",                      parse_plain,                SAME,
     {{"low", "edge_padding_low"}, {"high", "edge_padding_high"}, {"interior", "interior_padding"}}},
    {"stablehlo.reduce",                   hlo_mlir_parse_reduce,      SAME,     {{0}}},
    {"stablehlo.reverse",                  parse_plain,                SAME,     {{"dims", "dimensions"}}},
    {"stablehlo.rng",                      parse_plain,                SAME,
     {{"distribution", "rng_distribution"}}},
    {"stablehlo.rng_bit_generator",        parse_plain,                SAME,     {{"algorithm", "rng_algorithm"}}},
    {"stablehlo.set_dimension_size",       parse_plain,                SAME,     {{"dim", "dimension"}}},
    {"stablehlo.slice",                    parse_slice,                SAME,     {{0}}},
    {"stablehlo.transpose",                parse_plain,                SAME,     {{"dims", "permutation"}}},
    {"stablehlo.tuple",                    parse_plain,                RESULT,   {{0}}},
    {"stablehlo.unary_einsum",             parse_plain,                SAME,     {{"config", "einsum_config"}}},
    {"stablehlo.while",                    hlo_mlir_parse_while,       PAIRWISE, {{0}}},
    {"arith.constant",                     parse_constant,             SAME,     {{0}}},
    {"chlo.scan",                          hlo_mlir_parse_scan,        SAME,     {{0}}},
    {"sdy.manual_computation",             hlo_mlir_parse_computation, SAME,     {{0}}},
    {"sdy.mesh",                           parse_mesh,                 SAME,     {{0}}},
    {"sdy.named_computation",              hlo_mlir_parse_computation, SAME,     {{0}}},
    {"sdy.sharding_group",                 parse_placement,            OPERANDS, {{0}}},
    {"check.expect_almost_eq",             parse_plain,                OPERANDS, {{0}}},
    {"check.expect_almost_eq_const",       parse_check_const,          OPERANDS, {{"", "value"}}},
    {"check.expect_close",                 parse_plain,                OPERANDS, {{0}}},
    {"check.expect_eq",                    parse_plain,                OPERANDS, {{0}}},
    {"check.expect_eq_const",              parse_check_const,          OPERANDS, {{"", "value"}}},
    {"interpreter.print",                  parse_plain,                OPERANDS, {{0}}},
};
/* clang-format on */

static const mlir_syntax *syntax_of(mlir_kind *kind)
{
    for (size_t i = 0; i < HLO_COUNT(syntaxes); i++)
        if (strcmp(kind->name, syntaxes[i].name) == 0)
            return &syntaxes[i];
    if (hlo_mlir_treatment_of(kind) == MLIR_UNKNOWN)
        return NULL;
    if (!kind->opcode && (hlo_mlir_has_scalars(kind) || strcmp(kind->name, "cf.assert") == 0))
        return &scalar_syntax;
    return strncmp(kind->name, "sdy.", 4) == 0 ? &placement_syntax : &plain_syntax;
}

/* A misspelt op of these is an error wherever it stands. */
static bool is_of_our_dialects(const mlir_kind *kind)
{
    static const hlo_attr_info ours = {.words = "builtin func stablehlo chlo sdy"};
    size_t length = strcspn(kind->name, ".");

    return !kind->name[length] || hlo_word_named(&ours, kind->name, length) >= 0;
}

/* Only an op's own dialect knows where its short form ends. Beside the functions, we take it to end with the line on
 * which its brackets are closed. In a function we pass the rest of the region, and import refuses the op if it gets
 * there. Gives false if the text ends first. */
static bool skip_foreign_op(mlir_draft *draft)
{
    mlir_lexer *lexer = draft->lexer;
    const char *at = lexer->token_end;

    for (size_t depth = 0; *at && mlir_ok(draft->file);) {
        bool closes = *at == '}' || *at == ']' || *at == ')';
        if (depth == 0 && (closes || (*at == '\n' && !draft->parser->is_in_function)))
            break;
        depth += *at == '{' || *at == '[' || *at == '(';
        depth -= closes;
        if (*at == '"') {
            lexer->at = at;
            hlo_mlir_string(lexer);
            at = hlo_max(lexer->token_end - at, 1) + at;
        } else {
            at += at[0] == '/' && at[1] == '/' ? strcspn(at, "\n") : 1;
        }
    }
    mlir_seek(lexer, at);
    return *at != '\0';
}

void hlo_mlir_parse_pretty(mlir_draft *draft)
{
    mlir_kind *kind = draft->op->kind;

    if (!kind->syntax)
        kind->syntax = syntax_of(kind);
    if (kind->syntax) {
        kind->syntax->parse(draft);
        return;
    }
    if (draft->lexer->at == draft->lexer->end)
        hlo_mlir_expected(draft->lexer, "the rest of the op");
    if (is_of_our_dialects(kind) || !skip_foreign_op(draft)) {
        hlo_mlir_refuse_op(draft->file, kind);
        draft->lexer->at = draft->lexer->end;
    }
}
