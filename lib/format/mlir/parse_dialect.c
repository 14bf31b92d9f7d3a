/* The attributes of StableHLO, MHLO, CHLO and Shardy in MLIR text. Their structs become dictionaries. */
#include "format/mlir/parse.h"

/* Lists of fields may end in a comma. */
static mlir_attr *parse_fields(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;
    size_t mark = file->entries.count;

    while (mlir_is_letter(*lexer->at)) {
        mlir_entry entry = {hlo_mlir_word(lexer), NULL};

        hlo_mlir_expect(lexer, "=");
        entry.value = hlo_mlir_parse_attr(lexer);
        MLIR_PUSH(file, &file->entries, entry);
        if (!mlir_accept(lexer, ","))
            break;
    }
    return hlo_mlir_take_entries(file, MLIR_DICT, mark);
}

mlir_attr *hlo_mlir_parse_struct(mlir_lexer *lexer)
{
    hlo_mlir_expect(lexer, "<");
    mlir_attr *fields = parse_fields(lexer);
    hlo_mlir_expect(lexer, ">");
    return fields;
}

/* One operand's list, such as [b, 0, 1, f]. `names` are those of its two letters and of its spatial dimensions. */
static void parse_convolution_layout(mlir_lexer *lexer, const char *const letters[2], const char *const names[3])
{
    mlir_file *file = lexer->file;
    const char *start = lexer->at;
    int64_t spatial[HLO_MAX_RANK], position = 0, count = 0;
    size_t mark = file->ints.count;
    bool seen[2] = {false, false};

    for (int i = 0; i < HLO_MAX_RANK; i++)
        spatial[i] = -1;
    MLIR_FOR_ITEMS (lexer, "[", "]") {
        int letter = -1;
        if (mlir_accept(lexer, letters[0]))
            letter = 0;
        else if (mlir_accept(lexer, letters[1]))
            letter = 1;

        int64_t number = letter < 0 ? hlo_mlir_integer(lexer) : 0;

        if (letter >= 0 ? seen[letter] : number < 0 || number >= HLO_MAX_RANK || spatial[number] >= 0) {
            hlo_mlir_fail_at(lexer, start, "a convolution dimension is repeated or out of range");
        } else if (letter >= 0) {
            seen[letter] = true;
            hlo_mlir_put(file, names[letter], hlo_mlir_int_attr(file, HLO_S64, position));
        } else {
            spatial[number] = position;
            count++;
        }
        position++;
    }
    for (int64_t i = 0; i < count; i++)
        MLIR_PUSH(file, &file->ints, spatial[i]);
    hlo_mlir_put(file, names[2], hlo_mlir_take_ints_attr(file, mark));
}

mlir_attr *hlo_mlir_parse_convolution_dims(mlir_lexer *lexer)
{
    static const char *const data[] = {"b", "f"}, *const kernel[] = {"i", "o"};
    static const char *const names[3][3] = {
        {"input_batch_dimension", "input_feature_dimension", "input_spatial_dimensions"},
        {"kernel_input_feature_dimension", "kernel_output_feature_dimension", "kernel_spatial_dimensions"},
        {"output_batch_dimension", "output_feature_dimension", "output_spatial_dimensions"}};
    size_t mark = lexer->file->entries.count;

    parse_convolution_layout(lexer, data, names[0]);
    hlo_mlir_expect(lexer, "x");
    parse_convolution_layout(lexer, kernel, names[1]);
    hlo_mlir_expect(lexer, "->");
    parse_convolution_layout(lexer, data, names[2]);
    return hlo_mlir_take_entries(lexer->file, MLIR_DICT, mark);
}

static mlir_attr *parse_convolution(mlir_lexer *lexer)
{
    hlo_mlir_expect(lexer, "<");
    mlir_attr *dims = mlir_accept(lexer, "raw") ? parse_fields(lexer) : hlo_mlir_parse_convolution_dims(lexer);
    hlo_mlir_expect(lexer, ">");
    return dims;
}

/* <3, ?>, or the older <bounds = [3, ?]> */
static mlir_attr *parse_bounds(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;
    size_t entries = file->entries.count, ints = file->ints.count;

    hlo_mlir_expect(lexer, "<");
    bool is_named = mlir_accept(lexer, "bounds") && hlo_mlir_expect(lexer, "=") && hlo_mlir_expect(lexer, "[");
    do
        hlo_mlir_parse_size(lexer);
    while (mlir_accept(lexer, ","));
    if (is_named)
        hlo_mlir_expect(lexer, "]");
    hlo_mlir_expect(lexer, ">");
    hlo_mlir_put(file, "bounds", hlo_mlir_take_ints_attr(file, ints));
    return hlo_mlir_take_entries(file, MLIR_DICT, entries);
}

/* (pre_size)size */
static mlir_attr *parse_sub_axis(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;
    size_t mark = file->entries.count;

    hlo_mlir_expect(lexer, "(");
    hlo_mlir_put(file, "pre_size", hlo_mlir_int_attr(file, HLO_S64, hlo_mlir_integer(lexer)));
    hlo_mlir_expect(lexer, ")");
    hlo_mlir_put(file, "size", hlo_mlir_int_attr(file, HLO_S64, hlo_mlir_integer(lexer)));
    return hlo_mlir_take_entries(file, MLIR_DICT, mark);
}

/* "x", "x"=2 or "x":(1)2 */
static mlir_attr *parse_axis(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;
    size_t mark = file->entries.count;

    hlo_mlir_put(file, "name", hlo_mlir_text_attr(file, MLIR_STRING, hlo_mlir_string(lexer)));
    if (mlir_accept(lexer, "="))
        hlo_mlir_put(file, "size", hlo_mlir_int_attr(file, HLO_S64, hlo_mlir_integer(lexer)));
    if (mlir_accept(lexer, ":") ||
        (mlir_sees(lexer, ", sub_axis_info") && mlir_accept(lexer, ", sub_axis_info") && hlo_mlir_expect(lexer, "=")))
        hlo_mlir_put(file, "sub_axis_info", parse_sub_axis(lexer));
    return hlo_mlir_take_entries(file, MLIR_DICT, mark);
}

/* <name = "x", sub_axis_info = (1)2> */
static mlir_attr *parse_axis_ref(mlir_lexer *lexer)
{
    hlo_mlir_expect(lexer, "<");
    hlo_mlir_expect(lexer, "name");
    hlo_mlir_expect(lexer, "=");
    mlir_attr *axis = parse_axis(lexer);
    hlo_mlir_expect(lexer, ">");
    return axis;
}

static mlir_attr *parse_axis_list(mlir_lexer *lexer, const char *open, const char *close)
{
    size_t mark = lexer->file->entries.count;

    MLIR_FOR_ITEMS (lexer, open, close)
        hlo_mlir_put(lexer->file, "", parse_axis(lexer));
    return hlo_mlir_take_entries(lexer->file, MLIR_LIST, mark);
}

mlir_attr *hlo_mlir_parse_axes(mlir_lexer *lexer)
{
    if (mlir_sees(lexer, "#"))
        return hlo_mlir_parse_untyped_attr(lexer);
    return parse_axis_list(lexer, "{", "}");
}

mlir_attr *hlo_mlir_parse_mesh(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;
    size_t mark = file->entries.count;

    if (mlir_sees(lexer, "#"))
        return hlo_mlir_parse_untyped_attr(lexer);
    hlo_mlir_expect(lexer, "<");
    if (mlir_sees(lexer, "["))
        hlo_mlir_put(file, "axes", parse_axis_list(lexer, "[", "]"));
    mlir_accept(lexer, ",");
    hlo_mlir_put_all(file, parse_fields(lexer));
    hlo_mlir_expect(lexer, ">");
    return hlo_mlir_take_entries(file, MLIR_DICT, mark);
}

/* {"x", ?}p1, where the ? lets a compiler add more axes. */
static mlir_attr *parse_dimension_sharding(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;
    size_t mark = file->entries.count;
    bool is_closed = true;

    MLIR_FOR_ITEMS (lexer, "{", "}") {
        if (mlir_accept(lexer, "?"))
            is_closed = false;
        else
            hlo_mlir_put(file, "", parse_axis(lexer));
    }
    hlo_mlir_put(file, "axes", hlo_mlir_take_entries(file, MLIR_LIST, mark));
    hlo_mlir_put(file, "is_closed", hlo_mlir_int_attr(file, HLO_PRED, is_closed));
    if (*lexer->at == 'p') {
        mlir_seek(lexer, lexer->at + 1);
        hlo_mlir_put(file, "priority", hlo_mlir_int_attr(file, HLO_S64, hlo_mlir_integer(lexer)));
    }
    return hlo_mlir_take_entries(file, MLIR_DICT, mark);
}

static mlir_attr *parse_dimension_shardings(mlir_lexer *lexer)
{
    size_t mark = lexer->file->entries.count;

    MLIR_FOR_ITEMS (lexer, "[", "]")
        hlo_mlir_put(lexer->file, "", parse_dimension_sharding(lexer));
    return hlo_mlir_take_entries(lexer->file, MLIR_LIST, mark);
}

/* How the terms of an unreduced tensor make it up. */
static mlir_attr *parse_reduction(mlir_lexer *lexer)
{
    mlir_text word = hlo_mlir_word(lexer);
    int reduction = hlo_word_named(&(hlo_attr_info){.words = "sum max min"}, word.at, word.length);

    if (reduction < 0)
        MLIR_FAIL(lexer->file, "unreduced axes are reduced by sum, max or min, not by '%.*s'", MLIR_SHOW(word));
    return hlo_mlir_int_attr(lexer->file, HLO_S64, reduction);
}

/* <@mesh, [{"x"}, {}], replicated={"y"}> */
mlir_attr *hlo_mlir_parse_sharding(mlir_lexer *lexer)
{
    mlir_file *file = lexer->file;
    size_t mark = file->entries.count;

    if (mlir_sees(lexer, "#"))
        return hlo_mlir_parse_untyped_attr(lexer);
    hlo_mlir_expect(lexer, "<");
    hlo_mlir_put(file, "mesh",
                 mlir_accept(lexer, "mesh") || mlir_sees(lexer, "#") ? hlo_mlir_parse_mesh(lexer)
                                                                     : hlo_mlir_parse_symbol(lexer));
    hlo_mlir_expect(lexer, ",");
    hlo_mlir_put(file, "dims", parse_dimension_shardings(lexer));
    while (mlir_accept(lexer, ",")) {
        mlir_entry entry = {hlo_mlir_word(lexer), NULL};

        hlo_mlir_expect(lexer, "=");
        if (mlir_is_letter(*lexer->at))
            hlo_mlir_put(file, "reduction", parse_reduction(lexer));
        entry.value = hlo_mlir_parse_axes(lexer);
        MLIR_PUSH(file, &file->entries, entry);
    }
    hlo_mlir_expect(lexer, ">");
    return hlo_mlir_take_entries(file, MLIR_DICT, mark);
}

mlir_attr *hlo_mlir_parse_shardings(mlir_lexer *lexer)
{
    size_t mark = lexer->file->entries.count;

    if (mlir_sees(lexer, "#"))
        return hlo_mlir_parse_untyped_attr(lexer);

    bool is_wrapped = mlir_accept(lexer, "<");
    MLIR_FOR_ITEMS (lexer, "[", "]")
        hlo_mlir_put(lexer->file, "", hlo_mlir_parse_sharding(lexer));
    if (is_wrapped)
        hlo_mlir_expect(lexer, ">");
    return hlo_mlir_take_entries(lexer->file, MLIR_LIST, mark);
}

static const struct {
    const char *mnemonic;
    mlir_attr *(*parse)(mlir_lexer *lexer);
} hlo_attrs[] = {
    {"dot", hlo_mlir_parse_struct},
    {"gather", hlo_mlir_parse_struct},
    {"scatter", hlo_mlir_parse_struct},
    {"conv", parse_convolution},
    {"channel_handle", hlo_mlir_parse_struct},
    {"dot_algorithm", hlo_mlir_parse_struct},
    {"ragged_dot", hlo_mlir_parse_struct},
    {"bounds", parse_bounds},
    {"type_extensions", parse_bounds},
    {"replica_group_mesh_axes", hlo_mlir_parse_struct},
    {"mesh", hlo_mlir_parse_struct},
    {"mesh_axis", hlo_mlir_parse_struct},
    {"axis_ref", parse_axis_ref},
};

/* NULL for an attribute that has no structure of interest. */
static mlir_attr *parse_known(mlir_lexer *lexer, bool is_hlo, mlir_text name, mlir_text mnemonic)
{
    for (size_t i = 0; is_hlo && i < HLO_COUNT(hlo_attrs); i++)
        if (mlir_is(mnemonic, hlo_attrs[i].mnemonic))
            return hlo_attrs[i].parse(lexer);
    if (mlir_is(name, "#sdy.manual_axes"))
        return hlo_mlir_parse_axes(lexer);
    if (mlir_is(name, "#sdy.mesh"))
        return hlo_mlir_parse_mesh(lexer);
    if (mlir_is(name, "#sdy.sharding"))
        return hlo_mlir_parse_sharding(lexer);
    if (mlir_is(name, "#sdy.sharding_per_value"))
        return hlo_mlir_parse_shardings(lexer);
    if (mlir_is(name, "#sdy") && mlir_accept(lexer, "<manual_axes")) {
        mlir_attr *axes = hlo_mlir_parse_axes(lexer);
        hlo_mlir_expect(lexer, ">");
        return axes;
    }
    return NULL;
}

mlir_attr *hlo_mlir_parse_dialect_attr(mlir_lexer *lexer, mlir_text name)
{
    const char *dot = memchr(name.at, '.', name.length);
    mlir_text dialect = {name.at, dot ? (size_t)(dot - name.at) : name.length};
    mlir_text mnemonic = {dot ? dot + 1 : "", dot ? name.length - dialect.length - 1 : 0};
    bool is_hlo = mlir_is(dialect, "#stablehlo") || mlir_is(dialect, "#mhlo") || mlir_is(dialect, "#chlo");
    mlir_attr *attr = parse_known(lexer, is_hlo, name, mnemonic);

    if (!attr) {
        if (mlir_sees(lexer, "<"))
            hlo_mlir_skip_brackets(lexer);
        attr = hlo_mlir_new_attr(lexer->file, (mlir_attr){.kind = is_hlo ? MLIR_WORD : MLIR_OPAQUE});
    }
    attr->text = hlo_mlir_since(lexer, name.at);
    return attr;
}
