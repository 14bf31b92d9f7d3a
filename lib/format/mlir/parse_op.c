/* Ops in their generic form, regions, the names of values, and the file as a whole. */
#include "format/mlir/import.h"
#include "format/mlir/parse.h"

static mlir_text parse_value_name(mlir_lexer *lexer)
{
    if (!mlir_sees(lexer, "%")) {
        hlo_mlir_expected(lexer, "a value, such as %0");
        return mlir_text_of("");
    }
    mlir_text name = hlo_mlir_sigil_name(lexer);
    return name.length ? (mlir_text){name.at + 1, name.length - 1} : name;
}

void hlo_mlir_parse_operand(mlir_draft *draft)
{
    mlir_parser *parser = draft->parser;
    const char *start = draft->lexer->at;
    mlir_text name = parse_value_name(draft->lexer);
    bool is_numbered = draft->lexer->at[0] == '#' && !mlir_is_letter(draft->lexer->at[1]);
    int64_t index = is_numbered && mlir_accept(draft->lexer, "#") ? hlo_mlir_integer(draft->lexer) : 0;
    uint32_t number = hlo_map_get(&parser->names, name.at, name.length);

    if (!number && draft->lexer->at == draft->lexer->end) {
        hlo_mlir_expected(draft->lexer, "the rest of the op");
    } else if (!number) {
        hlo_mlir_fail_at(draft->lexer, start, "%%%.*s is not defined before it is used here", MLIR_SHOW(name));
    } else {
        hlo_span values = parser->bindings.at[number - 1].values;
        if (index < 0 || index >= values.count)
            hlo_mlir_fail_at(draft->lexer, start, "%%%.*s has no result #%" PRId64, MLIR_SHOW(name), index);
        else
            MLIR_PUSH(draft->file, &parser->operands, (mlir_operand){values.first + (size_t)index, NULL});
    }
}

void hlo_mlir_parse_operands(mlir_draft *draft)
{
    MLIR_FOR_ITEMS (draft->lexer, "(", ")")
        hlo_mlir_parse_operand(draft);
}

/* Brings a name into the current region's scope, for the values that are added next. */
static void bind(mlir_parser *parser, mlir_binding binding)
{
    mlir_file *file = parser->lexer.file;
    mlir_text name = binding.value.name;

    binding.values.first = (uint32_t)file->values.count;
    binding.hidden = hlo_map_get(&parser->names, name.at, name.length);
    if (binding.hidden > parser->outer_bindings)
        hlo_mlir_fail_at(&parser->lexer, name.at - 1, "redefinition of %%%.*s", MLIR_SHOW(name));
    if (MLIR_PUSH(file, &parser->bindings, binding))
        hlo_builder_ok(file->builder, hlo_map_set(file->config, &parser->names, name.at, name.length,
                                                  (uint32_t)parser->bindings.count));
}

static void unbind_region(mlir_parser *parser)
{
    mlir_file *file = parser->lexer.file;

    while (parser->bindings.count > parser->outer_bindings) {
        const mlir_binding *binding = &parser->bindings.at[--parser->bindings.count];
        mlir_text name = binding->value.name;

        hlo_builder_ok(file->builder, hlo_map_set(file->config, &parser->names, name.at, name.length, binding->hidden));
    }
}

void hlo_mlir_parse_argument_name(mlir_draft *draft)
{
    mlir_binding binding = {.value.name = parse_value_name(draft->lexer), .values.count = 1};

    MLIR_PUSH(draft->file, &draft->parser->pending, binding);
}

mlir_attr *hlo_mlir_parse_argument(mlir_draft *draft)
{
    mlir_lexer *lexer = draft->lexer;

    hlo_mlir_parse_argument_name(draft);
    if (!hlo_mlir_expect(lexer, ":") || !mlir_ok(draft->file))
        return NULL;
    mlir_value *value = &draft->parser->pending.at[draft->parser->pending.count - 1].value;
    value->type = hlo_mlir_parse_type(lexer);
    mlir_attr *attrs = mlir_sees(lexer, "{") ? hlo_mlir_parse_attr(lexer) : NULL;
    value->location = hlo_mlir_parse_location(lexer);
    return attrs;
}

void hlo_mlir_annotate_operands(mlir_draft *draft)
{
    mlir_file *file = draft->file;
    size_t count = file->types.count - draft->types;

    if (count != mlir_operand_count(draft))
        hlo_mlir_fail_at(draft->lexer, draft->lexer->counted, "%.*s has %zu operands, but %zu types for them",
                         MLIR_SHOW(draft->op->kind->spelling), mlir_operand_count(draft), count);
    for (size_t i = 0; i < count && mlir_ok(file); i++)
        draft->parser->operands.at[draft->operands + i].annotation = file->types.at[draft->types + i];
    file->types.count = draft->types;
}

void hlo_mlir_parse_function_signature(mlir_draft *draft)
{
    hlo_mlir_expect(draft->lexer, ":");
    if (!mlir_sees(draft->lexer, "("))
        hlo_mlir_expected(draft->lexer, "'(' and the operands' types");
    hlo_mlir_parse_result_types(draft->lexer);
    hlo_mlir_expect(draft->lexer, "->");
    hlo_mlir_annotate_operands(draft);
    hlo_mlir_parse_result_types(draft->lexer);
}

void hlo_mlir_parse_regions(mlir_draft *draft)
{
    if (mlir_sees(draft->lexer, "("))
        MLIR_FOR_ITEMS (draft->lexer, "(", ")")
            hlo_mlir_parse_region(draft);
}

void hlo_mlir_parse_generic(mlir_draft *draft)
{
    mlir_lexer *lexer = draft->lexer;

    hlo_mlir_parse_operands(draft);
    if (mlir_accept(lexer, "<")) {
        hlo_mlir_parse_entries(lexer);
        hlo_mlir_expect(lexer, ">");
        draft->op->property_count = draft->file->entries.count - draft->entries;
    }
    hlo_mlir_parse_regions(draft);
    if (mlir_sees(lexer, "{"))
        hlo_mlir_parse_entries(lexer);
    hlo_mlir_parse_function_signature(draft);
}

/* `%a, %b:2 =`, as pending bindings. Gives the number of values that they name. */
static int64_t parse_result_names(mlir_draft *draft)
{
    mlir_lexer *lexer = draft->lexer;
    int64_t total = 0;

    if (!mlir_sees(lexer, "%"))
        return 0;
    do {
        mlir_binding binding = {.value.name = parse_value_name(lexer)};
        int64_t count = mlir_accept(lexer, ":") ? hlo_mlir_integer(lexer) : 1;

        if (count < 1 || count > INT32_MAX)
            hlo_mlir_fail_at(lexer, binding.value.name.at, "a name cannot stand for %" PRId64 " results", count);
        binding.values.count = (uint32_t)count;
        total += binding.values.count;
        MLIR_PUSH(draft->file, &draft->parser->pending, binding);
    } while (mlir_accept(lexer, ","));
    hlo_mlir_expect(lexer, "=");
    return total;
}

/* The names are the pending bindings from `first_name` on; they may be left out altogether. */
static void define_results(mlir_draft *draft, size_t first_name, int64_t named)
{
    mlir_file *file = draft->file;
    size_t count = file->types.count - draft->types, next = draft->types;

    if (named != 0 && (uint64_t)named != count)
        MLIR_FAIL(file, "%.*s has %zu results, but %" PRId64 " are named", MLIR_SHOW(draft->op->kind->spelling), count,
                  named);
    draft->op->results = (hlo_span){(uint32_t)file->values.count, (uint32_t)count};
    for (size_t i = first_name; i < draft->pending && mlir_ok(file); i++) {
        mlir_binding binding = draft->parser->pending.at[i];

        bind(draft->parser, binding);
        for (uint32_t j = 0; j < binding.values.count; j++)
            MLIR_PUSH(file, &file->values, (mlir_value){.name = binding.value.name, .type = file->types.at[next++]});
    }
    while (next < file->types.count)
        if (!MLIR_PUSH(file, &file->values, (mlir_value){.type = file->types.at[next++]}))
            break;
}

/* Moves the op's parts from the stacks into its record. */
static void finish_op(mlir_draft *draft)
{
    mlir_file *file = draft->file;
    mlir_op *op = draft->op;

    op->operand_count = mlir_operand_count(draft);
    if (op->operand_count && (op->operands = hlo_mlir_allocate(file, op->operand_count, sizeof *op->operands)))
        memcpy(op->operands, draft->parser->operands.at + draft->operands, op->operand_count * sizeof *op->operands);
    if (file->entries.count > draft->entries)
        op->attrs = hlo_mlir_take_entries(file, MLIR_DICT, draft->entries);
    draft->parser->operands.count = draft->operands;
    file->types.count = draft->types;
}

static mlir_op *parse_op(mlir_parser *parser)
{
    mlir_lexer *lexer = &parser->lexer;
    mlir_file *file = lexer->file;
    size_t first_name = parser->pending.count;
    mlir_draft draft = {parser, lexer, file, NULL, NULL, parser->operands.count, file->entries.count, file->types.count,
                        0};

    hlo_mlir_mark(lexer, lexer->at);
    hlo_place place = file->builder->place;
    int64_t named = parse_result_names(&draft);
    bool is_generic = mlir_sees(lexer, "\"");
    if (!is_generic && !mlir_is_letter(*lexer->at))
        hlo_mlir_expected(lexer, "an op");
    mlir_op *op = hlo_mlir_new_op(file, hlo_mlir_kind_named(file, hlo_mlir_word_or_string(lexer)));
    if (!op)
        return NULL;

    op->line = place.line;
    op->column = place.column;
    draft.op = op;
    draft.last_region = &op->regions;
    draft.pending = parser->pending.count;
    if (is_generic)
        hlo_mlir_parse_generic(&draft);
    else
        hlo_mlir_parse_pretty(&draft);
    op->location = hlo_mlir_parse_location(lexer);
    file->builder->place = place;
    if (is_generic || op->kind->syntax)
        define_results(&draft, first_name, named);
    finish_op(&draft);
    parser->pending.count = first_name;
    return mlir_ok(file) ? op : NULL;
}

mlir_region *hlo_mlir_add_region(mlir_draft *draft)
{
    mlir_region *region = hlo_mlir_allocate(draft->file, 1, sizeof *region);

    if (region) {
        *draft->last_region = region;
        draft->last_region = &region->next;
    }
    return region;
}

/* The pending arguments, and any of a label such as `^bb0(%a: tensor<f32>):`. */
static void define_arguments(mlir_draft *draft, mlir_region *region)
{
    mlir_parser *parser = draft->parser;
    mlir_file *file = draft->file;
    size_t before_label = parser->pending.count;

    if (mlir_sees(draft->lexer, "^")) {
        hlo_mlir_sigil_name(draft->lexer);
        if (mlir_sees(draft->lexer, "("))
            MLIR_FOR_ITEMS (draft->lexer, "(", ")")
                hlo_mlir_parse_argument(draft);
        hlo_mlir_expect(draft->lexer, ":");
    }
    region->arguments = (hlo_span){(uint32_t)file->values.count, (uint32_t)(parser->pending.count - draft->pending)};
    for (size_t i = draft->pending; i < parser->pending.count && mlir_ok(file); i++) {
        bind(parser, parser->pending.at[i]);
        MLIR_PUSH(file, &file->values, parser->pending.at[i].value);
    }
    parser->pending.count = before_label;
}

void hlo_mlir_parse_region(mlir_draft *draft)
{
    mlir_parser *parser = draft->parser;
    mlir_lexer *lexer = draft->lexer;
    mlir_region *region = hlo_mlir_add_region(draft);
    size_t outer_bindings = parser->outer_bindings;
    bool was_in_function = parser->is_in_function;

    if (!region || !hlo_mlir_expect(lexer, "{") || !hlo_mlir_nest(lexer))
        return;
    parser->outer_bindings = parser->bindings.count;
    parser->is_in_function = strcmp(draft->op->kind->name, "builtin.module") != 0;
    define_arguments(draft, region);
    for (mlir_op **last = &region->ops; !mlir_accept(lexer, "}"); last = &(*last)->next) {
        if (mlir_sees(lexer, "^"))
            hlo_mlir_fail_at(lexer, lexer->at, "a region of StableHLO has only one block");
        if (!(*last = parse_op(parser)))
            break;
    }
    unbind_region(parser);
    parser->outer_bindings = outer_bindings;
    parser->is_in_function = was_in_function;
    mlir_leave(draft->file);
}

/* `name: value`, where a value is a string, a flag, or more of these in braces. */
static void parse_resource(mlir_lexer *lexer)
{
    /* A blob starts with 0x and four bytes of alignment. */
    enum { BLOB_PREFIX = 10 };
    mlir_text name = hlo_mlir_word_or_string(lexer);

    if (!hlo_mlir_expect(lexer, ":") || !hlo_mlir_nest(lexer))
        return;
    if (mlir_sees(lexer, "{")) {
        MLIR_FOR_ITEMS (lexer, "{", "}")
            parse_resource(lexer);
    } else {
        mlir_text blob = hlo_mlir_word_or_string(lexer);
        if (blob.length >= BLOB_PREFIX && memcmp(blob.at, "0x", 2) == 0)
            hlo_mlir_define(lexer->file, &lexer->file->resources, name,
                            hlo_mlir_text_attr(lexer->file, MLIR_HEX,
                                               (mlir_text){blob.at + BLOB_PREFIX, blob.length - BLOB_PREFIX}));
    }
    mlir_leave(lexer->file);
}

static void parse_file(mlir_file *file, mlir_text text)
{
    mlir_parser parser = {.lexer = hlo_mlir_start_lexer(file, text, 1)};
    mlir_lexer *lexer = &parser.lexer;
    mlir_op **last = &file->top.ops;

    while (lexer->at != lexer->end && mlir_ok(file)) {
        if (mlir_sees(lexer, "#") || mlir_sees(lexer, "!"))
            hlo_mlir_parse_alias(lexer);
        else if (mlir_sees(lexer, "{-#"))
            MLIR_FOR_ITEMS (lexer, "{-#", "#-}")
                parse_resource(lexer);
        else if ((*last = parse_op(&parser)))
            last = &(*last)->next;
    }
    hlo_mlir_forget(file, &lexer->aliases);
    hlo_map_release(file->config, &parser.names);
    hlo_release(file->config, parser.bindings.at);
    hlo_release(file->config, parser.pending.at);
    hlo_release(file->config, parser.operands.at);
}

hlo_status hlo_read_mlir_text(const hlo_source *source, hlo_module **module, hlo_diag *diag)
{
    return hlo_mlir_read(source, parse_file, module, diag);
}
