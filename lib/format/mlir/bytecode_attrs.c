/* Attributes in MLIR bytecode. They become the records that their text would. */
#include "format/mlir/bytecode.h"
#include "format/mlir/parse.h"

mlir_attr *hlo_mlir_read_attr(mlir_bytecode *code, mlir_cursor *cursor)
{
    return hlo_mlir_attr_at(code, cursor, hlo_mlir_read_varint(cursor));
}

mlir_attr *hlo_mlir_read_optional_attr(mlir_bytecode *code, mlir_cursor *cursor)
{
    bool is_present;
    uint64_t index = hlo_mlir_read_flagged(cursor, &is_present);

    return is_present ? hlo_mlir_attr_at(code, cursor, index) : NULL;
}

void hlo_mlir_read_ints(mlir_cursor *cursor)
{
    for (size_t count = hlo_mlir_read_count(cursor); count > 0; count--) {
        int64_t value = hlo_mlir_read_signed(cursor);
        /* That is how MLIR stores the ? of a size. */
        MLIR_PUSH(cursor->file, &cursor->file->ints, value == INT64_MIN ? HLO_DYNAMIC : value);
    }
}

/* An attribute that is being read, with the text in its row of the tables below. */
typedef struct {
    mlir_bytecode *code;
    mlir_file *file;
    mlir_cursor cursor;
    const char *layout;
} attr_reader;

static mlir_text read_name(attr_reader *reader)
{
    const mlir_attr *name = hlo_mlir_read_attr(reader->code, &reader->cursor);

    if (name->kind == MLIR_STRING)
        return name->text;
    hlo_mlir_corrupt(&reader->cursor, "a name is not a string");
    return mlir_text_of("");
}

static mlir_attr *read_list(attr_reader *reader)
{
    size_t mark = reader->file->entries.count;

    for (size_t count = hlo_mlir_read_count(&reader->cursor); count > 0; count--)
        hlo_mlir_put(reader->file, "", hlo_mlir_read_attr(reader->code, &reader->cursor));
    return hlo_mlir_take_entries(reader->file, MLIR_LIST, mark);
}

static mlir_attr *read_optional_number(attr_reader *reader)
{
    bool is_present;
    uint64_t number = hlo_mlir_read_flagged(&reader->cursor, &is_present);

    return is_present ? hlo_mlir_int_attr(reader->file, HLO_S64, (int64_t)number) : NULL;
}

/* NULL for a field that is left out. */
static mlir_attr *read_field(attr_reader *reader, char form)
{
    mlir_bytecode *code = reader->code;
    mlir_cursor *cursor = &reader->cursor;
    mlir_file *file = reader->file;
    size_t mark = file->ints.count;

    switch (form) {
    case 'i': return hlo_mlir_int_attr(file, HLO_S64, hlo_mlir_read_signed(cursor));
    case 'I': hlo_mlir_read_ints(cursor); return hlo_mlir_take_ints_attr(file, mark);
    case 'u': return hlo_mlir_int_attr(file, HLO_S32, (int64_t)(hlo_mlir_read_varint(cursor) & INT32_MAX));
    case 'v': return hlo_mlir_int_attr(file, HLO_PRED, hlo_mlir_read_varint(cursor) != 0);
    case 'b': return hlo_mlir_int_attr(file, HLO_PRED, hlo_mlir_read_byte(cursor) != 0);
    case 'f': return read_optional_number(reader);
    case 's': return hlo_mlir_text_attr(file, MLIR_STRING, hlo_mlir_read_string(code, cursor));
    case '@': return hlo_mlir_text_attr(file, MLIR_SYMBOL, read_name(reader));
    case 't': return hlo_mlir_new_attr(file, (mlir_attr){.kind = MLIR_TYPE, .type = hlo_mlir_read_type(code, cursor)});
    case 'a': return hlo_mlir_read_attr(code, cursor);
    case 'A': return read_list(reader);
    case '?': return hlo_mlir_read_optional_attr(code, cursor);
    case 'V': return hlo_mlir_read_varint(cursor) ? hlo_mlir_read_attr(code, cursor) : NULL;
    case 'B': return hlo_mlir_read_byte(cursor) ? hlo_mlir_read_attr(code, cursor) : NULL;
    default: return hlo_mlir_new_attr(file, (mlir_attr){.kind = MLIR_UNIT});
    }
}

/* The layout is a form of read_field, and the attribute is that field. Any that follow it do not matter. */
static mlir_attr *read_single(attr_reader *reader)
{
    return read_field(reader, reader->layout[0]);
}

/* The layout is `form:name form:name ...`, and the attribute a dictionary of these fields. */
static mlir_attr *read_struct(attr_reader *reader)
{
    size_t mark = reader->file->entries.count;

    for (const char *field = reader->layout; *field; field += *field == ' ') {
        mlir_entry entry = {{field + 2, strcspn(field + 2, " ")}, read_field(reader, *field)};

        if (entry.value)
            MLIR_PUSH(reader->file, &reader->file->entries, entry);
        field = entry.name.at + entry.name.length;
    }
    return hlo_mlir_take_entries(reader->file, MLIR_DICT, mark);
}

/* The layout lists the words of an enumeration. */
static mlir_attr *read_word(attr_reader *reader)
{
    hlo_attr_info words = {.words = reader->layout};
    mlir_text word = {0};

    word.at = hlo_word_at(&words, (int64_t)(hlo_mlir_read_varint(&reader->cursor) & INT64_MAX), &word.length);
    if (!word.at)
        hlo_mlir_corrupt(&reader->cursor, "an enumeration has no such value");
    return hlo_mlir_text_attr(reader->file, MLIR_WORD, word);
}

static mlir_attr *read_dictionary(attr_reader *reader)
{
    size_t mark = reader->file->entries.count;

    for (size_t count = hlo_mlir_read_count(&reader->cursor); count > 0; count--) {
        mlir_entry entry = {read_name(reader), NULL};

        entry.value = hlo_mlir_read_attr(reader->code, &reader->cursor);
        MLIR_PUSH(reader->file, &reader->file->entries, entry);
    }
    return hlo_mlir_take_entries(reader->file, MLIR_DICT, mark);
}

static bool is_real_number(const mlir_type *type)
{
    return type->kind == MLIR_SCALAR && !type->quantization && !hlo_dtype_is(type->dtype, HLO_KIND_COMPLEX);
}

static mlir_attr number_of_bits(mlir_type *type, uint64_t bits)
{
    uint64_t top_bit = UINT64_C(1) << (hlo_dtypes[type->dtype].bits - 1);

    bits &= top_bit | (top_bit - 1);
    if (hlo_dtype_is(type->dtype, HLO_KIND_FLOAT))
        return (mlir_attr){.kind = MLIR_FLOAT, .type = type, .real = hlo_float_decode(type->dtype, bits)};
    if (hlo_dtype_is(type->dtype, HLO_KIND_SIGNED))
        bits = (bits ^ top_bit) - top_bit;
    return (mlir_attr){.kind = MLIR_INT, .type = type, .integer = (int64_t)bits};
}

static mlir_attr *read_number(attr_reader *reader)
{
    mlir_type *type = hlo_mlir_read_type(reader->code, &reader->cursor);

    if (!is_real_number(type))
        return hlo_mlir_text_attr(reader->file, MLIR_OPAQUE, type->name);
    uint64_t bits = hlo_dtypes[type->dtype].bits <= 8 ? hlo_mlir_read_byte(&reader->cursor)
                                                      : (uint64_t)hlo_mlir_read_signed(&reader->cursor);
    return hlo_mlir_new_attr(reader->file, number_of_bits(type, bits));
}

/* array<i64: 1, 2> */
static mlir_attr *read_array(attr_reader *reader)
{
    mlir_file *file = reader->file;
    mlir_type *type = hlo_mlir_read_type(reader->code, &reader->cursor);
    size_t entries = file->entries.count, ints = file->ints.count;
    bool is_float = hlo_dtype_is(type->dtype, HLO_KIND_FLOAT);

    if (!is_real_number(type))
        return hlo_mlir_text_attr(file, MLIR_OPAQUE, type->name);
    size_t count = hlo_mlir_read_count(&reader->cursor);
    mlir_cursor data = hlo_mlir_read_part(&reader->cursor, hlo_mlir_read_varint(&reader->cursor), "an array");
    for (; count > 0; count--) {
        uint64_t bits = 0;

        for (unsigned i = 0; i < hlo_dtypes[type->dtype].bytes; i++)
            bits |= (uint64_t)hlo_mlir_read_byte(&data) << 8 * i;
        if (is_float)
            hlo_mlir_put(file, "", hlo_mlir_new_attr(file, number_of_bits(type, bits)));
        else
            MLIR_PUSH(file, &file->ints, number_of_bits(type, bits).integer);
    }
    mlir_attr *array = is_float ? hlo_mlir_take_entries(file, MLIR_LIST, entries) : hlo_mlir_take_ints_attr(file, ints);
    array->type = type;
    return array;
}

static mlir_attr *read_elements(attr_reader *reader)
{
    mlir_attr attr = {.kind = MLIR_RAW, .type = hlo_mlir_read_type(reader->code, &reader->cursor)};

    attr.text = hlo_mlir_read_blob(&reader->cursor);
    return hlo_mlir_new_attr(reader->file, attr);
}

static mlir_attr *read_resource(attr_reader *reader)
{
    mlir_attr attr = {.kind = MLIR_RESOURCE, .type = hlo_mlir_read_type(reader->code, &reader->cursor)};
    uint64_t index = hlo_mlir_read_varint(&reader->cursor);

    if (mlir_in_table(&reader->cursor, index, reader->code->resources.count))
        attr.text = reader->code->resources.at[index];
    return hlo_mlir_new_attr(reader->file, attr);
}

/* A range, which has a layout, first counts its numbers. */
static mlir_attr *read_file_location(attr_reader *reader)
{
    mlir_text path = read_name(reader);
    bool has_line = !reader->layout || hlo_mlir_read_varint(&reader->cursor) > 0;

    return hlo_mlir_place_attr(reader->file, path,
                               has_line ? (int64_t)(hlo_mlir_read_varint(&reader->cursor) & INT32_MAX) : 0);
}

static mlir_attr *read_named_location(attr_reader *reader)
{
    mlir_attr attr = {.kind = MLIR_NAMED, .text = read_name(reader)};

    attr.inner = hlo_mlir_read_attr(reader->code, &reader->cursor);
    return hlo_mlir_new_attr(reader->file, attr);
}

static mlir_attr *read_fused_location(attr_reader *reader)
{
    return read_field(reader, hlo_mlir_read_varint(&reader->cursor) ? 'a' : '-');
}

typedef struct {
    mlir_attr *(*read)(attr_reader *reader);
    const char *layout;
} attr_encoding;

#define DIRECTIONS "EQ NE GE GT LE LT"
#define ORDERS "NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED"
#define FFT_TYPES "FFT IFFT RFFT IRFFT"
#define GENERATORS "DEFAULT THREE_FRY PHILOX"
#define DISTRIBUTIONS "INVALID UNIFORM NORMAL"
#define TRANSPOSES "TRANSPOSE_INVALID NO_TRANSPOSE TRANSPOSE ADJOINT"
#define SUB_AXIS "i:pre_size i:size"
#define UNREDUCED_SHARDING "a:mesh A:dims A:replicated A:unreduced"

/* By the code that starts an attribute. Those without a row mean nothing to libhlo. */
static const attr_encoding builtin_attrs[] = {
    [0] = {read_single, "A"},           [1] = {read_dictionary, NULL},
    [2] = {read_single, "s"},           [3] = {read_single, "s"},
    [4] = {read_single, "@"},           [5] = {read_single, "@"},
    [6] = {read_single, "t"},           [7] = {read_single, "-"},
    [8] = {read_number, NULL},          [9] = {read_number, NULL},
    [10] = {read_single, "a"}, /* a call site's callee */
    [11] = {read_file_location, NULL},  [12] = {read_fused_location, NULL},
    [13] = {read_fused_location, NULL}, [14] = {read_named_location, NULL},
    [16] = {read_resource, NULL},       [17] = {read_array, NULL},
    [18] = {read_elements, NULL},       [22] = {read_file_location, "range"},
};

static const attr_encoding vhlo_attrs[] = {
    [1] = {read_single, "A"},
    [2] = {read_single, "v"},
    [3] = {read_word, DIRECTIONS},
    [4] = {read_word, ORDERS},
    [5] = {read_single, "u"}, /* a custom call's API version */
    [6] = {read_dictionary, NULL},
    [7] = {read_word, FFT_TYPES},
    [8] = {read_number, NULL},
    [9] = {read_number, NULL},
    [11] = {read_word, HLO_PRECISIONS},
    [12] = {read_word, GENERATORS},
    [13] = {read_word, DISTRIBUTIONS},
    [14] = {read_single, "s"},
    [15] = {read_elements, NULL},
    [16] = {read_word, TRANSPOSES},
    [17] = {read_single, "t"},
    [18] = {read_struct, "I:bounds"},
    [21] = {read_struct, SUB_AXIS},
    [22] = {read_struct, "a:name V:sub_axis_info"},
    [23] = {read_struct, "a:mesh a:axes"},
    [24] = {read_struct, "a:name i:size"},
    [25] = {read_struct, "a:axes ?:device_ids"},
};

static const attr_encoding stablehlo_attrs[] = {
    [1] = {read_struct, "i:handle i:type"},
    [2] = {read_word, DIRECTIONS},
    [3] = {read_word, ORDERS},
    [4] = {read_struct,
           "i:input_batch_dimension i:input_feature_dimension I:input_spatial_dimensions "
           "i:kernel_input_feature_dimension i:kernel_output_feature_dimension I:kernel_spatial_dimensions "
           "i:output_batch_dimension i:output_feature_dimension I:output_spatial_dimensions"},
    [5] = {read_struct, "I:lhs_batching_dimensions I:rhs_batching_dimensions I:lhs_contracting_dimensions "
                        "I:rhs_contracting_dimensions"},
    [6] = {read_word, FFT_TYPES},
    [7] = {read_struct, "I:offset_dims I:collapsed_slice_dims I:operand_batching_dims I:start_indices_batching_dims "
                        "I:start_index_map i:index_vector_dim"},
    [8] = {read_word, HLO_PRECISIONS},
    [9] = {read_word, GENERATORS},
    [10] = {read_word, DISTRIBUTIONS},
    [11] = {read_struct, "I:update_window_dims I:inserted_window_dims I:input_batching_dims "
                         "I:scatter_indices_batching_dims I:scatter_dims_to_operand_dims i:index_vector_dim"},
    [12] = {read_word, TRANSPOSES},
    [13] = {read_struct, "I:bounds"},
    [15] = {read_struct, "t:lhs_precision_type t:rhs_precision_type t:accumulation_type i:lhs_component_count "
                         "i:rhs_component_count i:num_primitive_operations b:allow_imprecise_accumulation"},
    [18] = {read_struct, "a:mesh A:axes"},
    [19] = {read_struct, SUB_AXIS},
    [20] = {read_struct, "s:name B:sub_axis_info"},
    [21] = {read_struct, "s:name i:size"},
    [22] = {read_struct, "a:axes B:device_ids"},
};

static const attr_encoding chlo_attrs[] = {[0] = {read_word, DIRECTIONS}, [1] = {read_word, ORDERS}};

static const attr_encoding sdy_attrs[] = {
    [0] = {read_single, "A"}, /* manual axes */
    [1] = {read_struct, "s:name i:size"},
    [2] = {read_struct, "A:axes I:device_ids"},
    [3] = {read_struct, SUB_AXIS},
    [4] = {read_struct, "s:name ?:sub_axis_info"},
    [5] = {read_struct, "A:axes b:is_closed f:priority"},
    [6] = {read_struct, "a:mesh A:dims A:replicated"},
    [7] = {read_single, "A"}, /* a sharding for each value */
    [15] = {read_struct, UNREDUCED_SHARDING},
    [16] = {read_single, "A"},
    [17] = {read_struct, UNREDUCED_SHARDING " i:reduction"},
};

static const struct {
    const char *name;
    const attr_encoding *attrs;
    size_t count;
} dialects[] = {
    {"builtin", builtin_attrs, HLO_COUNT(builtin_attrs)},
    {"vhlo", vhlo_attrs, HLO_COUNT(vhlo_attrs)},
    {"stablehlo", stablehlo_attrs, HLO_COUNT(stablehlo_attrs)},
    {"chlo", chlo_attrs, HLO_COUNT(chlo_attrs)},
    {"sdy", sdy_attrs, HLO_COUNT(sdy_attrs)},
};

static mlir_attr *decode_attr(mlir_bytecode *code, const mlir_encoded *entry)
{
    attr_reader reader = {code, code->file, entry->bytes, NULL};
    uint64_t kind = hlo_mlir_read_varint(&reader.cursor);

    for (size_t i = 0; i < HLO_COUNT(dialects); i++) {
        if (mlir_is(entry->dialect, dialects[i].name) && kind < dialects[i].count && dialects[i].attrs[kind].read) {
            reader.layout = dialects[i].attrs[kind].layout;
            return dialects[i].attrs[kind].read(&reader);
        }
    }
    return hlo_mlir_text_attr(code->file, MLIR_OPAQUE, entry->dialect);
}

mlir_attr *hlo_mlir_attr_at(mlir_bytecode *code, const mlir_cursor *cursor, uint64_t index)
{
    mlir_file *file = code->file;

    if (!mlir_in_table(cursor, index, code->attrs.count))
        return &file->spare_attr;
    mlir_encoded *entry = &code->attrs.at[index];
    if (!entry->decoded && entry->is_text) {
        mlir_lexer lexer = hlo_mlir_start_lexer(file, hlo_mlir_entry_text(entry), 0);
        entry->decoded = hlo_mlir_parse_attr(&lexer);
        hlo_mlir_forget(file, &lexer.aliases);
    } else if (!entry->decoded && hlo_mlir_enter(file)) {
        entry->decoded = decode_attr(code, entry);
        mlir_leave(file);
    }
    return entry->decoded ? entry->decoded : &file->spare_attr;
}
