/* What jax.export serializes: a flatbuffer around a portable artifact. The artifact's main lacks the arguments that
 * the function ignores, and, if it serves several platforms, first takes the index of one. A wrapper restores the
 * function's own arguments. */
#include "format/mlir/bytecode.h"
#include "format/mlir/import.h"
#include "format/mlir/lexer.h"

/* The fields of the tables Exported and AbstractValue, by position. */
enum { VERSION = 0, IN_AVALS = 3, PLATFORMS = 9, ARTIFACT = 13, KEPT = 15, UNIQUE_AVALS = 19, IN_AVAL_INDICES = 22 };
enum { AVAL_SHAPE = 1, AVAL_DTYPE = 2 };

typedef struct {
    const unsigned char *bytes;
    uint64_t size;
    bool is_cut; /* a read went past the end, and gave 0 */
} flatbuffer;

typedef struct {
    uint64_t at, count;
} flat_vector;

static uint64_t load(flatbuffer *buffer, uint64_t at, unsigned width)
{
    uint64_t value = 0;

    buffer->is_cut |= at > buffer->size || width > buffer->size - at;
    while (!buffer->is_cut && width-- > 0)
        value = value << 8 | buffer->bytes[at + width];
    return value;
}

static uint64_t follow(flatbuffer *buffer, uint64_t at)
{
    return at + load(buffer, at, 4);
}

/* Where a field of a table lies, or 0 if it is left out. */
static uint64_t field_at(flatbuffer *buffer, uint64_t table, unsigned field)
{
    uint64_t layout = table - (uint64_t)(int32_t)load(buffer, table, 4), entry = 4 + 2 * (uint64_t)field;
    uint64_t offset = entry + 2 <= load(buffer, layout, 2) ? load(buffer, layout + entry, 2) : 0;

    return offset ? table + offset : 0;
}

/* The vector or string that the offset at `reference` leads to. */
static flat_vector vector_at(flatbuffer *buffer, uint64_t reference, unsigned width)
{
    uint64_t start = reference ? follow(buffer, reference) : 0, count = reference ? load(buffer, start, 4) : 0;

    load(buffer, start + 4 + count * width, 0);
    return buffer->is_cut ? (flat_vector){0, 0} : (flat_vector){start + 4, count};
}

static flat_vector vector_field(flatbuffer *buffer, uint64_t table, unsigned field, unsigned width)
{
    return vector_at(buffer, field_at(buffer, table, field), width);
}

static mlir_text text_at(flatbuffer *buffer, uint64_t reference)
{
    flat_vector bytes = vector_at(buffer, reference, 1);

    return (mlir_text){(const char *)buffer->bytes + bytes.at, (size_t)bytes.count};
}

/* The format has no magic number, but its root table lies at the start, and has a small version and an artifact. */
bool hlo_is_jax_export(const hlo_source *source)
{
    enum { LATEST_ROOT = 256, HIGHEST_VERSION = 255 };
    flatbuffer buffer = {(const unsigned char *)source->bytes, source->size, false};
    uint64_t root = follow(&buffer, 0), version = field_at(&buffer, root, VERSION);

    return root < LATEST_ROOT && root % 4 == 0 && version && load(&buffer, version, 2) - 1 < HIGHEST_VERSION &&
           field_at(&buffer, root, ARTIFACT) && !buffer.is_cut;
}

typedef struct {
    flatbuffer buffer;
    flat_vector platforms, kept, avals, aval_indices;
} exported;

static uint64_t argument_count(const exported *export)
{
    return export->aval_indices.count ? export->aval_indices.count : export->avals.count;
}

/* A number, or an expression of dimension variables. */
static int64_t size_of(mlir_text text)
{
    int64_t size = 0;

    for (size_t i = 0; i < text.length; i++) {
        if (!hlo_is_digit(text.at[i]))
            return HLO_DYNAMIC;
        size = hlo_saturating_add(hlo_saturating_mul(size, 10), text.at[i] - '0');
    }
    return size;
}

static hlo_type argument_type(hlo_builder *builder, exported *export, uint64_t argument)
{
    /* A random key is some words in a last dimension; the tangent of an integer, at 22, travels as pred. */
    enum { THREEFRY_KEY = 27 };
    static const hlo_dtype dtypes[] = {HLO_PRED,      HLO_S8,         HLO_S16,           HLO_S32,      HLO_S64,
                                       HLO_U8,        HLO_U16,        HLO_U32,           HLO_U64,      HLO_F16,
                                       HLO_F32,       HLO_F64,        HLO_C64,           HLO_C128,     HLO_BF16,
                                       HLO_S4,        HLO_U4,         HLO_F8E4M3B11FNUZ, HLO_F8E4M3FN, HLO_F8E4M3FNUZ,
                                       HLO_F8E5M2,    HLO_F8E5M2FNUZ, HLO_PRED,          HLO_F8E4M3,   HLO_F8E3M4,
                                       HLO_F8E8M0FNU, HLO_F4E2M1FN,   HLO_U32,           HLO_U32,      HLO_U32};
    flatbuffer *buffer = &export->buffer;
    uint64_t index = export->aval_indices.count ? load(buffer, export->aval_indices.at + 4 * argument, 4) : argument;
    uint64_t aval = follow(buffer, export->avals.at + 4 * index), dtype_at = field_at(buffer, aval, AVAL_DTYPE);
    uint64_t dtype = dtype_at ? load(buffer, dtype_at, 1) : 0;
    flat_vector shape = vector_field(buffer, aval, AVAL_SHAPE, 4);
    int64_t dims[HLO_MAX_RANK + 1];
    int rank = 0;

    if (index >= export->avals.count || dtype >= HLO_COUNT(dtypes) || shape.count > HLO_MAX_RANK)
        return hlo_builder_fail(builder, HLO_UNSUPPORTED, "argument %" PRIu64 " of the JAX export has an unknown type",
                                argument);
    for (; (uint64_t)rank < shape.count; rank++)
        dims[rank] = size_of(text_at(buffer, shape.at + 4 * (uint64_t)rank));
    if (dtype >= THREEFRY_KEY)
        dims[rank++] = dtype == THREEFRY_KEY ? 2 : 4;
    return hlo_tensor_type(builder, dtypes[dtype], rank, dims);
}

/* The CPU's, or else the first. */
static hlo_value platform_index(hlo_builder *builder, exported *export, hlo_type type)
{
    hlo_dtype dtype = hlo_type_shape(hlo_builder_graph(builder), type).dtype;
    int64_t wide = 0;

    for (uint64_t i = 0; i < export->platforms.count; i++)
        if (mlir_is(text_at(&export->buffer, export->platforms.at + 4 * i), "cpu"))
            wide = (int64_t)i;
    int32_t narrow = (int32_t)wide;
    return dtype == HLO_S64 ? hlo_constant(builder, type, &wide, sizeof wide)
                            : hlo_constant(builder, type, &narrow, sizeof narrow);
}

static hlo_value copy_parameter(mlir_file *file, hlo_value parameter)
{
    return hlo_parameter(file->builder, hlo_type_of(file->builder, parameter),
                         hlo_parameter_name(file->builder->module, parameter));
}

/* Makes the wrapper's parameters, and replaces each of main's in `values` by what it is to be given. */
static void add_parameters(mlir_file *file, exported *export, hlo_value *values, size_t count)
{
    size_t next = 0, first_kept = count - (size_t) export->kept.count;

    if (export->platforms.count > 1) {
        values[0] = platform_index(file->builder, export, hlo_type_of(file->builder, values[0]));
        next++;
    }
    for (; next < first_kept; next++) /* the tokens of effects */
        values[next] = copy_parameter(file, values[next]);
    for (uint64_t i = 0; i < argument_count(export) && mlir_ok(file); i++) {
        if (next < count && load(&export->buffer, export->kept.at + 2 * (next - first_kept), 2) == i) {
            values[next] = copy_parameter(file, values[next]);
            next++;
        } else {
            hlo_parameter(file->builder, argument_type(file->builder, export, i), NULL);
        }
    }
    if (next < count)
        MLIR_FAIL(file, "corrupt JAX export: it keeps an argument that it does not have");
}

static hlo_function wrap(mlir_file *file, exported *export, hlo_function callee)
{
    const hlo_graph *graph = hlo_builder_graph(file->builder);
    hlo_function_record inner = graph->functions[callee];
    size_t count = inner.parameters.count, has_platform = export->platforms.count > 1;
    hlo_value *values = hlo_mlir_allocate(file, count + inner.results.count, sizeof *values);

    if (!values || export->kept.count + has_platform > count)
        return MLIR_FAIL(file, "corrupt JAX export: its main function has too few parameters");
    for (size_t i = 0; i < count; i++)
        values[i] = hlo_span_id(graph, inner.parameters, i);
    for (size_t i = 0; i < file->aliases.count; i++)
        file->aliases.at[i].parameter =
            (uint32_t)load(&export->buffer,
                           export->kept.at + 2 * (uint64_t)(file->aliases.at[i].parameter - (uint32_t)has_platform), 2);

    hlo_begin_function(file->builder, NULL);
    add_parameters(file, export, values, count);
    hlo_value first = hlo_build(file->builder, HLO_OP_CALL, values, count, HLO_ATTRS(HLO_REGIONS(callee)));
    for (uint32_t i = 0; i < inner.results.count; i++)
        values[i] = first + i;
    return hlo_end_function(file->builder, values, inner.results.count);
}

static hlo_function read_export(mlir_file *file, const hlo_source *source)
{
    exported export = {.buffer = {(const unsigned char *)source->bytes, source->size, false}};
    flatbuffer *buffer = &export.buffer;
    uint64_t root = follow(buffer, 0);
    mlir_text artifact = text_at(buffer, field_at(buffer, root, ARTIFACT));
    hlo_function entry = 0;

    export.platforms = vector_field(buffer, root, PLATFORMS, 4);
    export.kept = vector_field(buffer, root, KEPT, 2);
    export.aval_indices = vector_field(buffer, root, IN_AVAL_INDICES, 4);
    export.avals = vector_field(buffer, root, export.aval_indices.count ? UNIQUE_AVALS : IN_AVALS, 4);
    if (!buffer->is_cut) {
        hlo_mlir_read_bytecode(file, artifact);
        entry = hlo_mlir_import(file, source->entry);
    }
    bool is_main = !source->entry || strcmp(source->entry, "main") == 0;
    if (entry && mlir_ok(file) && is_main &&
        (export.platforms.count > 1 || export.kept.count != argument_count(&export))) {
        file->builder->place = (hlo_place){0};
        entry = wrap(file, &export, entry);
    }
    if (buffer->is_cut)
        MLIR_FAIL(file, "truncated or corrupt JAX export: a part of it lies past the end of the file");
    return entry;
}

hlo_status hlo_read_jax_export(const hlo_source *source, hlo_module **module, hlo_diag *diag)
{
    mlir_file file;
    hlo_function entry = hlo_mlir_open(&file, source->config) ? read_export(&file, source) : 0;

    return hlo_mlir_close(&file, entry, module, diag);
}
