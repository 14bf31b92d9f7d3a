/* Types in MLIR bytecode. Each starts with a code that its dialect has given to its kind. */
#include "format/mlir/bytecode.h"
#include "format/mlir/parse.h"

mlir_type *hlo_mlir_read_type(mlir_bytecode *code, mlir_cursor *cursor)
{
    return hlo_mlir_type_at(code, cursor, hlo_mlir_read_varint(cursor));
}

static mlir_types read_types(mlir_bytecode *code, mlir_cursor *cursor)
{
    size_t mark = code->file->types.count;

    for (size_t count = hlo_mlir_read_count(cursor); count > 0; count--) {
        mlir_type *type = hlo_mlir_read_type(code, cursor);
        MLIR_PUSH(code->file, &code->file->types, type);
    }
    return hlo_mlir_take_types(code->file, mark);
}

static mlir_type *integer_type(mlir_file *file, uint64_t bits, bool is_unsigned)
{
    for (int dtype = HLO_PRED; dtype <= HLO_U64; dtype++)
        if (hlo_dtypes[dtype].bits == bits && hlo_dtype_is((hlo_dtype)dtype, HLO_KIND_UNSIGNED) == is_unsigned)
            return &file->scalars[dtype];
    return hlo_mlir_other_type(file, mlir_text_of("integer of this width"));
}

static mlir_type *read_integer(mlir_bytecode *code, mlir_cursor *cursor)
{
    enum { UNSIGNED = 2 };
    uint64_t width_and_sign = hlo_mlir_read_varint(cursor);

    return integer_type(code->file, width_and_sign >> 2, (width_and_sign & 3) == UNSIGNED);
}

static mlir_type *read_complex(mlir_bytecode *code, mlir_cursor *cursor)
{
    return hlo_mlir_complex_type(code->file, hlo_mlir_read_type(code, cursor));
}

static mlir_type *read_function(mlir_bytecode *code, mlir_cursor *cursor)
{
    mlir_type type = {.kind = MLIR_FUNCTION, .members = read_types(code, cursor)};

    type.results = read_types(code, cursor);
    return hlo_mlir_new_type(code->file, type);
}

static mlir_type *read_tuple(mlir_bytecode *code, mlir_cursor *cursor)
{
    return hlo_mlir_new_type(code->file, (mlir_type){.kind = MLIR_TUPLE, .members = read_types(code, cursor)});
}

static mlir_type *read_future(mlir_bytecode *code, mlir_cursor *cursor)
{
    return hlo_mlir_future_type(code->file, read_types(code, cursor));
}

static mlir_type *read_token(mlir_bytecode *code, mlir_cursor *cursor)
{
    (void)cursor;
    return hlo_mlir_token_type(code->file);
}

static mlir_type *read_shape(mlir_bytecode *code, mlir_cursor *cursor, const mlir_attr *encoding)
{
    size_t mark = code->file->ints.count;

    hlo_mlir_read_ints(cursor);
    hlo_list dims = hlo_mlir_take_ints(code->file, mark);
    return hlo_mlir_tensor_type(code->file, dims, hlo_mlir_read_type(code, cursor), encoding);
}

static mlir_type *read_tensor(mlir_bytecode *code, mlir_cursor *cursor)
{
    return read_shape(code, cursor, NULL);
}

static mlir_type *read_encoded_tensor(mlir_bytecode *code, mlir_cursor *cursor)
{
    return read_shape(code, cursor, hlo_mlir_read_attr(code, cursor));
}

/* Gives the expressed type. The storage's sign is a flag of its own. */
static const mlir_type *read_quantized_start(mlir_bytecode *code, mlir_cursor *cursor, hlo_quantization *quantization)
{
    bool is_signed = hlo_mlir_read_varint(cursor) & 1;
    const mlir_type *storage = hlo_mlir_read_type(code, cursor);

    if (hlo_dtype_is(storage->dtype, HLO_KIND_INTEGER))
        quantization->storage = integer_type(code->file, hlo_dtypes[storage->dtype].bits, !is_signed)->dtype;
    return hlo_mlir_read_type(code, cursor);
}

static const double *read_scales(mlir_cursor *cursor, size_t count)
{
    double *scales = hlo_mlir_allocate(cursor->file, count, sizeof *scales);

    for (size_t i = 0; scales && i < count; i++)
        scales[i] = hlo_double_of_bits((uint64_t)hlo_mlir_read_signed(cursor));
    return scales;
}

static mlir_type *read_quantized(mlir_bytecode *code, mlir_cursor *cursor)
{
    hlo_quantization quantization = {.axis = -1, .count = 1};
    const mlir_type *expressed = read_quantized_start(code, cursor, &quantization);

    quantization.scales = read_scales(cursor, 1);
    quantization.zero_points = &hlo_mlir_int_attr(code->file, HLO_S64, hlo_mlir_read_signed(cursor))->integer;
    quantization.min = hlo_mlir_read_signed(cursor);
    quantization.max = hlo_mlir_read_signed(cursor);
    return hlo_mlir_quantized_type(code->file, expressed, quantization);
}

static mlir_type *read_quantized_per_axis(mlir_bytecode *code, mlir_cursor *cursor)
{
    hlo_quantization quantization = {0};
    const mlir_type *expressed = read_quantized_start(code, cursor, &quantization);
    uint64_t axis = hlo_mlir_read_varint(cursor);
    size_t mark = code->file->ints.count;

    quantization.axis = (int)(axis < HLO_MAX_RANK ? axis : HLO_MAX_RANK);
    quantization.min = hlo_mlir_read_signed(cursor);
    quantization.max = hlo_mlir_read_signed(cursor);
    quantization.count = hlo_mlir_read_count(cursor);
    quantization.scales = read_scales(cursor, quantization.count);
    hlo_mlir_read_ints(cursor);
    hlo_list zero_points = hlo_mlir_take_ints(code->file, mark);
    if ((size_t)zero_points.count != quantization.count)
        hlo_mlir_corrupt(cursor, "the scales and the zero points differ in number");
    quantization.zero_points = zero_points.at;
    return hlo_mlir_quantized_type(code->file, expressed, quantization);
}

/* A row has a function that reads the type, or its dtype, or the name of a type that libhlo lacks. */
typedef struct {
    mlir_type *(*read)(mlir_bytecode *code, mlir_cursor *cursor);
    hlo_dtype dtype;
    const char *name;
} type_encoding;

/* clang-format off */
static const type_encoding builtin_types[] = {
    [0] = {.read = read_integer}, [1] = {.dtype = HLO_S64}, [2] = {.read = read_function},
    [3] = {.dtype = HLO_BF16}, [4] = {.dtype = HLO_F16}, [5] = {.dtype = HLO_F32}, [6] = {.dtype = HLO_F64},
    [7] = {.name = "f80"}, [8] = {.name = "f128"}, [9] = {.read = read_complex},
    [10] = {.name = "memref"}, [11] = {.name = "memref"}, [12] = {.name = "none"},
    [13] = {.read = read_tensor}, [14] = {.read = read_encoded_tensor}, [15] = {.read = read_tuple},
    [18] = {.name = "tensor of unknown rank"}, [21] = {.name = "tf32"},
    [22] = {.dtype = HLO_F8E5M2}, [23] = {.dtype = HLO_F8E4M3}, [24] = {.dtype = HLO_F8E4M3FN},
    [25] = {.dtype = HLO_F8E5M2FNUZ}, [26] = {.dtype = HLO_F8E4M3FNUZ}, [27] = {.dtype = HLO_F8E4M3B11FNUZ},
    [28] = {.dtype = HLO_F8E3M4}, [29] = {.dtype = HLO_F4E2M1FN}, [30] = {.dtype = HLO_F6E2M3FN},
    [31] = {.dtype = HLO_F6E3M2FN}, [32] = {.dtype = HLO_F8E8M0FNU},
};

static const type_encoding vhlo_types[] = {
    [0] = {.dtype = HLO_PRED}, [9] = {.dtype = HLO_S64},
    [31] = {.dtype = HLO_S2}, [10] = {.dtype = HLO_S4}, [11] = {.dtype = HLO_S8}, [12] = {.dtype = HLO_S16},
    [13] = {.dtype = HLO_S32}, [14] = {.dtype = HLO_S64},
    [32] = {.dtype = HLO_U2}, [15] = {.dtype = HLO_U4}, [16] = {.dtype = HLO_U8}, [17] = {.dtype = HLO_U16},
    [18] = {.dtype = HLO_U32}, [19] = {.dtype = HLO_U64},
    [2] = {.dtype = HLO_BF16}, [3] = {.dtype = HLO_F16}, [4] = {.dtype = HLO_F32}, [5] = {.dtype = HLO_F64},
    [6] = {.dtype = HLO_F8E4M3FN}, [7] = {.dtype = HLO_F8E5M2}, [27] = {.dtype = HLO_F8E4M3FNUZ},
    [28] = {.dtype = HLO_F8E5M2FNUZ}, [29] = {.dtype = HLO_F8E4M3B11FNUZ}, [35] = {.dtype = HLO_F8E4M3},
    [36] = {.dtype = HLO_F8E3M4}, [37] = {.dtype = HLO_F4E2M1FN}, [38] = {.dtype = HLO_F6E2M3FN},
    [39] = {.dtype = HLO_F6E3M2FN}, [40] = {.dtype = HLO_F8E8M0FNU},
    [1] = {.read = read_complex}, [8] = {.read = read_function}, [20] = {.read = read_tensor},
    [21] = {.read = read_encoded_tensor}, [22] = {.read = read_token}, [23] = {.read = read_tuple},
    [24] = {.read = read_quantized}, [30] = {.read = read_quantized_per_axis}, [42] = {.read = read_future},
    [25] = {.name = "tensor of unknown rank"}, [26] = {.name = "!shape.witness"}, [33] = {.name = "none"},
    [34] = {.name = "tf32"}, [41] = {.read = read_tensor} /* a buffer, which holds a tensor */,
};
/* clang-format on */

static const type_encoding stablehlo_types[] = {[0] = {.read = read_token}, [1] = {.read = read_future}};
static const type_encoding quant_types[] = {[4] = {.read = read_quantized}, [5] = {.read = read_quantized_per_axis}};

static const struct {
    const char *name;
    const type_encoding *types;
    size_t count;
} dialects[] = {
    {"vhlo", vhlo_types, HLO_COUNT(vhlo_types)},
    {"builtin", builtin_types, HLO_COUNT(builtin_types)},
    {"stablehlo", stablehlo_types, HLO_COUNT(stablehlo_types)},
    {"quant", quant_types, HLO_COUNT(quant_types)},
};

static mlir_type *decode_type(mlir_bytecode *code, const mlir_encoded *entry)
{
    mlir_cursor cursor = entry->bytes;
    uint64_t kind = hlo_mlir_read_varint(&cursor);
    type_encoding row = {0};

    for (size_t i = 0; i < HLO_COUNT(dialects); i++)
        if (mlir_is(entry->dialect, dialects[i].name) && kind < dialects[i].count)
            row = dialects[i].types[kind];
    if (row.read)
        return row.read(code, &cursor);
    if (row.dtype)
        return &code->file->scalars[row.dtype];
    hlo_text *name = row.name ? NULL : hlo_mlir_allocate(code->file, 1, sizeof *name);
    if (name)
        hlo_append(name->text, sizeof name->text, "number %" PRIu64 " of the dialect %.*s", kind,
                   MLIR_SHOW(entry->dialect));
    const char *known_name = row.name ? row.name : "";
    return hlo_mlir_other_type(code->file, mlir_text_of(name ? name->text : known_name));
}

mlir_text hlo_mlir_entry_text(mlir_encoded *entry)
{
    size_t size = mlir_left(&entry->bytes);

    if (size > 0 && entry->bytes.end[-1] == 0)
        return (mlir_text){(const char *)entry->bytes.at, size - 1};
    hlo_mlir_corrupt(&entry->bytes, "its text lacks a zero byte");
    return mlir_text_of("");
}

mlir_type *hlo_mlir_type_at(mlir_bytecode *code, const mlir_cursor *cursor, uint64_t index)
{
    mlir_file *file = code->file;

    if (!mlir_in_table(cursor, index, code->types.count))
        return &file->spare_type;
    mlir_encoded *entry = &code->types.at[index];
    if (!entry->decoded && entry->is_text) {
        mlir_lexer lexer = hlo_mlir_start_lexer(file, hlo_mlir_entry_text(entry), 0);
        entry->decoded = hlo_mlir_parse_type(&lexer);
        hlo_mlir_forget(file, &lexer.aliases);
    } else if (!entry->decoded && hlo_mlir_enter(file)) {
        entry->decoded = decode_type(code, entry);
        mlir_leave(file);
    }
    return entry->decoded ? entry->decoded : &file->spare_type;
}
