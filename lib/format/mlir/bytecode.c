/* The header of MLIR bytecode, and its tables. */
#include "format/mlir/bytecode.h"

#include "format/mlir/import.h"

static mlir_text string_at(const mlir_bytecode *code, const mlir_cursor *cursor, uint64_t index)
{
    return mlir_in_table(cursor, index, code->strings.count) ? code->strings.at[index] : mlir_text_of("");
}

mlir_text hlo_mlir_read_string(mlir_bytecode *code, mlir_cursor *cursor)
{
    return string_at(code, cursor, hlo_mlir_read_varint(cursor));
}

static mlir_text read_dialect(const mlir_bytecode *code, mlir_cursor *cursor)
{
    uint64_t index = hlo_mlir_read_varint(cursor);

    return mlir_in_table(cursor, index, code->dialects.count) ? code->dialects.at[index] : mlir_text_of("");
}

/* The sizes come last string first, and count a zero byte after each. */
static void read_strings(mlir_bytecode *code, mlir_cursor *cursor)
{
    size_t count = hlo_mlir_read_count(cursor);

    if (!hlo_builder_ok(code->file->builder, HLO_RESERVE(code->file->config, &code->strings, count)))
        return;
    code->strings.count = count;
    while (count-- > 0 && mlir_ok(code->file)) {
        size_t size = hlo_mlir_read_count(cursor);

        if (size == 0)
            hlo_mlir_corrupt(cursor, "a string lacks its zero byte");
        cursor->end -= size;
        code->strings.at[count] = (mlir_text){(const char *)cursor->end, size - 1};
    }
}

/* A string whose index has a flag from version `since` on. */
static mlir_text read_flagged_string(mlir_bytecode *code, mlir_cursor *cursor, uint64_t since, bool *flag)
{
    return string_at(code, cursor,
                     code->version >= since ? hlo_mlir_read_flagged(cursor, flag) : hlo_mlir_read_varint(cursor));
}

static void read_op_name(mlir_bytecode *code, mlir_cursor *cursor, mlir_text dialect)
{
    mlir_file *file = code->file;
    mlir_op_name name = {.is_registered = true};
    mlir_text op = read_flagged_string(code, cursor, MLIR_WITH_PROPERTIES, &name.is_registered);
    hlo_text *spelling = hlo_mlir_allocate(file, 1, sizeof *spelling);

    if (!spelling)
        return;
    hlo_append(spelling->text, sizeof spelling->text, "%.*s.%.*s", MLIR_SHOW(dialect), MLIR_SHOW(op));
    name.kind = hlo_mlir_kind_named(file, mlir_text_of(spelling->text));
    MLIR_PUSH(file, &code->op_names, name);
}

static void read_dialects(mlir_bytecode *code, mlir_cursor *cursor)
{
    for (size_t count = hlo_mlir_read_count(cursor); count > 0; count--) {
        bool has_version = false;
        unsigned id;

        MLIR_PUSH(code->file, &code->dialects,
                  read_flagged_string(code, cursor, MLIR_WITH_DIALECT_VERSIONS, &has_version));
        if (has_version)
            hlo_mlir_read_section(cursor, &id);
    }
    if (code->version >= MLIR_WITH_OPTIONAL_LOCATIONS)
        hlo_mlir_read_varint(cursor); /* the number of op names */
    while (mlir_left(cursor)) {
        mlir_text dialect = read_dialect(code, cursor);
        for (size_t count = hlo_mlir_read_count(cursor); count > 0 && mlir_ok(code->file); count--)
            read_op_name(code, cursor, dialect);
    }
}

/* The index gives the sizes of the attributes and then of the types, in groups by dialect. */
static void read_entries(mlir_bytecode *code, mlir_cursor *index, mlir_cursor *data)
{
    size_t attr_count = hlo_mlir_read_count(index), type_count = hlo_mlir_read_count(index);

    while (mlir_left(index)) {
        mlir_text dialect = read_dialect(code, index);

        for (size_t count = hlo_mlir_read_count(index); count > 0 && mlir_ok(code->file); count--) {
            bool is_encoded, is_attr = code->attrs.count < attr_count;
            uint64_t size = hlo_mlir_read_flagged(index, &is_encoded);
            mlir_encoded entry = {hlo_mlir_read_part(data, size, is_attr ? "an attribute" : "a type"), dialect,
                                  !is_encoded, NULL};

            if (is_attr)
                MLIR_PUSH(code->file, &code->attrs, entry);
            else
                MLIR_PUSH(code->file, &code->types, entry);
        }
    }
    if (code->attrs.count != attr_count || code->types.count != type_count)
        hlo_mlir_corrupt(index, "it does not list as many entries as it says");
}

static void read_resource_group(mlir_bytecode *code, mlir_cursor *index, mlir_cursor *data, bool is_of_dialect)
{
    enum { BLOB = 0 };
    mlir_file *file = code->file;

    for (size_t count = hlo_mlir_read_count(index); count > 0 && mlir_ok(file); count--) {
        mlir_text name = hlo_mlir_read_string(code, index);
        mlir_cursor bytes = hlo_mlir_read_part(data, hlo_mlir_read_varint(index), "a resource");
        unsigned kind = hlo_mlir_read_byte(index);

        if (is_of_dialect && MLIR_PUSH(file, &code->resources, name) && kind == BLOB && mlir_left(&bytes))
            hlo_mlir_define(file, &file->resources, name,
                            hlo_mlir_text_attr(file, MLIR_RAW, hlo_mlir_read_aligned_blob(&bytes)));
    }
}

static void read_resources(mlir_bytecode *code, mlir_cursor *index, mlir_cursor *data)
{
    for (size_t external = mlir_left(index) ? hlo_mlir_read_count(index) : 0; external > 0; external--) {
        hlo_mlir_read_string(code, index);
        read_resource_group(code, index, data, false);
    }
    while (mlir_left(index)) {
        read_dialect(code, index);
        read_resource_group(code, index, data, true);
    }
}

static void read_property_table(mlir_bytecode *code, mlir_cursor *cursor)
{
    for (size_t count = mlir_left(cursor) ? hlo_mlir_read_count(cursor) : 0; count > 0; count--)
        MLIR_PUSH(code->file, &code->properties,
                  hlo_mlir_read_part(cursor, hlo_mlir_read_varint(cursor), "an op's properties"));
}

/* A magic number, the version, and the name of the producer. */
static void read_header(mlir_bytecode *code, mlir_cursor *cursor)
{
    static const char magic[] = "ML\xefR";
    mlir_cursor start = hlo_mlir_read_part(cursor, sizeof magic - 1, "the header");

    if (mlir_left(&start) && memcmp(start.at, magic, sizeof magic - 1) != 0)
        hlo_mlir_corrupt(&start, "it does not start as MLIR bytecode does");
    code->version = hlo_mlir_read_varint(cursor);
    if (code->version > MLIR_LATEST_VERSION)
        MLIR_REFUSE(code->file,
                    "MLIR bytecode of version %" PRIu64 " is newer than version %d, the last that libhlo reads",
                    code->version, MLIR_LATEST_VERSION);
    while (hlo_mlir_read_byte(cursor))
        continue;
}

/* A section that the file lacks stays empty. */
static void read_sections(const mlir_bytecode *code, mlir_cursor *cursor, mlir_cursor *sections)
{
    unsigned seen = 0, needed = (1U << MLIR_RESOURCE_SECTION) - 1, id;

    if (code->version >= MLIR_WITH_PROPERTIES)
        needed |= 1U << MLIR_PROPERTY_SECTION;
    for (id = 0; id < MLIR_SECTION_COUNT; id++)
        sections[id] = hlo_mlir_read_part(cursor, 0, "a missing section");
    while (mlir_left(cursor)) {
        mlir_cursor section = hlo_mlir_read_section(cursor, &id);

        if (seen >> id & 1)
            hlo_mlir_corrupt(&section, "it comes twice");
        seen |= 1U << id;
        sections[id] = section;
    }
    if (needed & ~seen)
        MLIR_FAIL(code->file, "truncated bytecode: the file ends at byte %zu, and a section is missing",
                  (size_t)(cursor->end - cursor->start));
}

void hlo_mlir_read_bytecode(mlir_file *file, mlir_text bytes)
{
    const unsigned char *start = (const unsigned char *)bytes.at;
    mlir_cursor cursor = {file, start, start, start + bytes.length, "the file"}, sections[MLIR_SECTION_COUNT];
    mlir_bytecode code = {.file = file};

    read_header(&code, &cursor);
    read_sections(&code, &cursor, sections);
    read_strings(&code, &sections[MLIR_STRING_SECTION]);
    read_dialects(&code, &sections[MLIR_DIALECT_SECTION]);
    read_entries(&code, &sections[MLIR_ATTR_OFFSET_SECTION], &sections[MLIR_ATTR_SECTION]);
    read_resources(&code, &sections[MLIR_RESOURCE_OFFSET_SECTION], &sections[MLIR_RESOURCE_SECTION]);
    read_property_table(&code, &sections[MLIR_PROPERTY_SECTION]);
    hlo_mlir_read_top_block(&code, &sections[MLIR_IR_SECTION]);

    void *tables[] = {code.strings.at, code.dialects.at, code.resources.at,  code.op_names.at,
                      code.attrs.at,   code.types.at,    code.properties.at, code.slots.at};
    for (size_t i = 0; i < HLO_COUNT(tables); i++)
        hlo_release(file->config, tables[i]);
}

hlo_status hlo_read_mlir_bytecode(const hlo_source *source, hlo_module **module, hlo_diag *diag)
{
    return hlo_mlir_read(source, hlo_mlir_read_bytecode, module, diag);
}
