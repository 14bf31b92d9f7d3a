/* MLIR bytecode, of which a StableHLO portable artifact is one kind: tables of strings, op names, attributes and
 * types, and then ops that refer to them by index. */
#ifndef HLO_FORMAT_MLIR_BYTECODE_H
#define HLO_FORMAT_MLIR_BYTECODE_H

#include "format/mlir/cursor.h"

/* The versions of the format that brought each change. */
enum {
    MLIR_WITH_DIALECT_VERSIONS = 1,
    MLIR_WITH_REGION_SECTIONS = 2,
    MLIR_WITH_USE_LISTS = 3,
    MLIR_WITH_OPTIONAL_LOCATIONS = 4,
    MLIR_WITH_PROPERTIES = 5,
    MLIR_LATEST_VERSION = 6
};

/* An attribute or a type, which is decoded when it is first used. */
typedef struct {
    mlir_cursor bytes;
    mlir_text dialect;
    bool is_text;
    void *decoded;
} mlir_encoded;

typedef struct {
    mlir_kind *kind;
    bool is_registered;               /* with the writer; if not, its properties are one dictionary */
    const struct mlir_layout *layout; /* of its properties, once it has been looked up */
} mlir_op_name;

typedef struct {
    mlir_file *file;
    uint64_t version;
    HLO_VECTOR(mlir_text) strings, dialects, resources;
    HLO_VECTOR(mlir_op_name) op_names;
    HLO_VECTOR(mlir_encoded) attrs, types;
    HLO_VECTOR(mlir_cursor) properties;
    /* The values in scope by their numbers, from `first_slot` on: an index in the file's values plus 1, or 0. */
    HLO_VECTOR(uint32_t) slots;
    size_t first_slot;
} mlir_bytecode;

/* Whether `index` lies in a table of `count` items, and there has been no error. */
static inline bool mlir_in_table(const mlir_cursor *cursor, uint64_t index, size_t count)
{
    return index < count ? mlir_ok(cursor->file) : hlo_mlir_corrupt(cursor, "an index lies past the end of its table");
}

/* bytecode.c */
void hlo_mlir_read_bytecode(mlir_file *file, mlir_text bytes);
mlir_text hlo_mlir_read_string(mlir_bytecode *code, mlir_cursor *cursor);

/* bytecode_ops.c */
void hlo_mlir_read_top_block(mlir_bytecode *code, mlir_cursor *cursor);

/* bytecode_attrs.c */
mlir_attr *hlo_mlir_attr_at(mlir_bytecode *code, const mlir_cursor *cursor, uint64_t index);
mlir_attr *hlo_mlir_read_attr(mlir_bytecode *code, mlir_cursor *cursor);
/* NULL if it is left out. */
mlir_attr *hlo_mlir_read_optional_attr(mlir_bytecode *code, mlir_cursor *cursor);
/* Pushes a count of signed numbers on the stack of integers. */
void hlo_mlir_read_ints(mlir_cursor *cursor);

/* bytecode_types.c */
mlir_type *hlo_mlir_type_at(mlir_bytecode *code, const mlir_cursor *cursor, uint64_t index);
mlir_type *hlo_mlir_read_type(mlir_bytecode *code, mlir_cursor *cursor);
/* The text of an entry that its dialect did not encode, with a zero byte after it. */
mlir_text hlo_mlir_entry_text(mlir_encoded *entry);

/* bytecode_properties.c: pushes the properties of an op as entries. */
void hlo_mlir_read_properties(mlir_bytecode *code, mlir_cursor *cursor, mlir_op_name *name);

#endif
