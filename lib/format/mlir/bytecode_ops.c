/* Ops, blocks and regions in MLIR bytecode. */
#include "format/mlir/bytecode.h"

enum {
    HAS_ATTRS = 0x01,
    HAS_RESULTS = 0x02,
    HAS_OPERANDS = 0x04,
    HAS_SUCCESSORS = 0x08,
    HAS_REGIONS = 0x10,
    HAS_USE_LISTS = 0x20,
    HAS_PROPERTIES = 0x40
};

typedef struct {
    mlir_bytecode *code;
    mlir_file *file;
    mlir_cursor *cursor;
    size_t next_slot; /* of the region; its last is the top of the slots */
} region_reader;

static void define_value(region_reader *reader, mlir_value value)
{
    if (reader->next_slot >= reader->code->slots.count)
        hlo_mlir_corrupt(reader->cursor, "a region has more values than it says");
    else if (MLIR_PUSH(reader->file, &reader->file->values, value))
        reader->code->slots.at[reader->next_slot++] = (uint32_t)reader->file->values.count;
}

/* The order of the uses of some of `value_count` values, which means nothing to a program. */
static void skip_use_lists(mlir_cursor *cursor, size_t value_count)
{
    for (size_t lists = value_count > 1 ? hlo_mlir_read_count(cursor) : 1; lists > 0; lists--) {
        bool is_pairs;

        if (value_count > 1)
            hlo_mlir_read_varint(cursor);
        for (size_t uses = hlo_mlir_check_count(cursor, hlo_mlir_read_flagged(cursor, &is_pairs)); uses > 0; uses--)
            hlo_mlir_read_varint(cursor);
    }
}

static void read_op_attrs(region_reader *reader, mlir_op *op, mlir_op_name *name, unsigned parts)
{
    size_t mark = reader->file->entries.count;

    if (parts & HAS_ATTRS) {
        op->attrs = hlo_mlir_read_attr(reader->code, reader->cursor);
        if (op->attrs->kind != MLIR_DICT)
            hlo_mlir_corrupt(reader->cursor, "the attributes of an op are not a dictionary");
    }
    if (parts & HAS_PROPERTIES) {
        hlo_mlir_read_properties(reader->code, reader->cursor, name);
        op->property_count = reader->file->entries.count - mark;
        if (op->attrs)
            hlo_mlir_put_all(reader->file, op->attrs);
        op->attrs = hlo_mlir_take_entries(reader->file, MLIR_DICT, mark);
    }
}

static void read_operands(region_reader *reader, mlir_op *op)
{
    const mlir_bytecode *code = reader->code;

    op->operand_count = hlo_mlir_read_count(reader->cursor);
    op->operands = hlo_mlir_allocate(reader->file, op->operand_count, sizeof *op->operands);
    for (size_t i = 0; i < op->operand_count; i++) {
        uint64_t number = hlo_mlir_read_varint(reader->cursor);

        if (!mlir_in_table(reader->cursor, number, code->slots.count - code->first_slot))
            return;
        uint32_t slot = code->slots.at[code->first_slot + number];
        if (!slot)
            hlo_mlir_corrupt(reader->cursor, "a value is used before it is defined");
        op->operands[i].value = slot - 1;
    }
}

static void read_region(mlir_bytecode *code, mlir_cursor *cursor, mlir_region *region);

/* Regions that use no value from outside number theirs from 0, and lie in a section of their own. */
static void read_regions(region_reader *reader, mlir_op *op)
{
    mlir_bytecode *code = reader->code;
    size_t outer_first_slot = code->first_slot;
    bool is_isolated;
    size_t count = hlo_mlir_check_count(reader->cursor, hlo_mlir_read_flagged(reader->cursor, &is_isolated));
    mlir_cursor section, *cursor = reader->cursor;
    unsigned id;

    if (is_isolated)
        code->first_slot = code->slots.count;
    if (is_isolated && code->version >= MLIR_WITH_REGION_SECTIONS) {
        section = hlo_mlir_read_section(cursor, &id);
        cursor = &section;
    }
    for (mlir_region **last = &op->regions; count > 0 && mlir_ok(reader->file); count--) {
        if ((*last = hlo_mlir_allocate(reader->file, 1, sizeof **last))) {
            read_region(code, cursor, *last);
            last = &(*last)->next;
        }
    }
    code->first_slot = outer_first_slot;
}

static mlir_op *read_op(region_reader *reader)
{
    mlir_bytecode *code = reader->code;
    mlir_cursor *cursor = reader->cursor;
    uint64_t index = hlo_mlir_read_varint(cursor);
    mlir_op_name *name = mlir_in_table(cursor, index, code->op_names.count) ? &code->op_names.at[index] : NULL;
    mlir_op *op = name ? hlo_mlir_new_op(reader->file, name->kind) : NULL;

    if (!op)
        return NULL;
    unsigned parts = hlo_mlir_read_byte(cursor);
    op->location = hlo_mlir_read_attr(code, cursor);
    read_op_attrs(reader, op, name, parts);
    op->results.first = (uint32_t)reader->file->values.count;
    op->results.count = parts & HAS_RESULTS ? (uint32_t)hlo_mlir_read_count(cursor) : 0;
    for (uint32_t i = 0; i < op->results.count; i++)
        define_value(reader, (mlir_value){.type = hlo_mlir_read_type(code, cursor)});
    if (parts & HAS_OPERANDS)
        read_operands(reader, op);
    if (parts & HAS_SUCCESSORS)
        MLIR_REFUSE(reader->file, "%s branches, but a region of StableHLO has only one block", op->kind->name);
    if (parts & HAS_USE_LISTS)
        skip_use_lists(cursor, op->results.count);
    if (parts & HAS_REGIONS)
        read_regions(reader, op);
    return op;
}

static void read_arguments(region_reader *reader, mlir_region *region)
{
    mlir_bytecode *code = reader->code;
    mlir_cursor *cursor = reader->cursor;

    region->arguments = (hlo_span){(uint32_t)reader->file->values.count, (uint32_t)hlo_mlir_read_count(cursor)};
    for (uint32_t i = 0; i < region->arguments.count; i++) {
        bool has_location = true;
        uint64_t type = code->version >= MLIR_WITH_OPTIONAL_LOCATIONS ? hlo_mlir_read_flagged(cursor, &has_location)
                                                                      : hlo_mlir_read_varint(cursor);
        mlir_value value = {.type = hlo_mlir_type_at(code, cursor, type)};

        value.location = has_location ? hlo_mlir_read_attr(code, cursor) : NULL;
        define_value(reader, value);
    }
    if (code->version >= MLIR_WITH_USE_LISTS && hlo_mlir_read_byte(cursor))
        skip_use_lists(cursor, region->arguments.count);
}

static void read_block(mlir_bytecode *code, mlir_cursor *cursor, mlir_region *region, size_t value_count)
{
    mlir_file *file = code->file;
    size_t mark = code->slots.count;
    region_reader reader = {code, file, cursor, mark};
    bool has_arguments;

    while (code->slots.count < mark + value_count)
        if (!MLIR_PUSH(file, &code->slots, 0))
            return;
    size_t count = hlo_mlir_check_count(cursor, hlo_mlir_read_flagged(cursor, &has_arguments));
    if (has_arguments)
        read_arguments(&reader, region);
    for (mlir_op **last = &region->ops; count > 0 && (*last = read_op(&reader)); count--)
        last = &(*last)->next;
    code->slots.count = mark;
}

static void read_region(mlir_bytecode *code, mlir_cursor *cursor, mlir_region *region)
{
    uint64_t blocks = hlo_mlir_read_varint(cursor);

    if (blocks > 1)
        MLIR_REFUSE(code->file, "a region of StableHLO has only one block, but this has %" PRIu64, blocks);
    if (blocks == 1 && hlo_mlir_enter(code->file)) {
        read_block(code, cursor, region, hlo_mlir_read_count(cursor));
        mlir_leave(code->file);
    }
}

void hlo_mlir_read_top_block(mlir_bytecode *code, mlir_cursor *cursor)
{
    read_block(code, cursor, &code->file->top, 0);
}
