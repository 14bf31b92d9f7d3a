/* lib/format/mlir reads StableHLO and the dialects that come with it, as text (lexer.c, parse_*.c), as bytecode
 * (bytecode*.c), or inside JAX's export (jax_export.c). Each reader yields the *records* here: ops with their
 * operands, attributes, regions and types, as the file has them. The importer turns those into calls of the builder
 * (import.c), and rewrites the ops that have no row in our table (rewrite*.c).
 *
 * An op's text is either *generic*, with its name in quotation marks and one syntax for all, or *pretty*, with a
 * syntax of its own (parse_pretty.c). Both give the same record.
 *
 * - Records borrow the file's bytes.
 * - The first error sticks in the builder. After it, functions that make a record still give one, so no caller
 *   checks for NULL; loops end, and nobody looks at what was made. */
#ifndef HLO_FORMAT_MLIR_RECORD_H
#define HLO_FORMAT_MLIR_RECORD_H

#include "format/formats.h"
#include "graph/builder.h"

typedef struct {
    const char *at;
    size_t length;
} mlir_text;

/* The arguments of a "%.*s". */
#define MLIR_SHOW(text) (int)((text).length < 200 ? (text).length : 200), (text).at ? (text).at : ""

static inline mlir_text mlir_text_of(const char *string)
{
    return (mlir_text){string, strlen(string)};
}

static inline bool mlir_same(mlir_text a, mlir_text b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.at, b.at, a.length) == 0);
}

static inline bool mlir_is(mlir_text text, const char *string)
{
    return mlir_same(text, mlir_text_of(string));
}

/* A pattern that ends in * stands for all the names that start so. */
bool hlo_mlir_matches(const char *pattern, mlir_text name);
/* The names of VHLO's ops end in a version, as add_v1 does. */
mlir_text hlo_mlir_without_version(mlir_text name);

typedef struct mlir_type mlir_type;

typedef struct {
    mlir_type **at;
    size_t count;
} mlir_types;

typedef enum { MLIR_OTHER_TYPE, MLIR_SCALAR, MLIR_TENSOR, MLIR_TUPLE, MLIR_FUNCTION } mlir_type_kind;

/* A token is a tensor of HLO_TOKEN, and a future is the type that it will hold. */
struct mlir_type {
    mlir_type_kind kind;
    hlo_dtype dtype; /* of a scalar, or of a tensor's elements; if quantized, the one that they express */
    const hlo_quantization *quantization;
    hlo_list dims, bounds;
    mlir_types members, results; /* the members of a function are its parameters */
    mlir_text name;              /* of a type that libhlo lacks */
    hlo_type built;
};

typedef struct mlir_attr mlir_attr;

/* An item of a dictionary, or, without a name, of a list. */
typedef struct {
    mlir_text name;
    mlir_attr *value;
} mlir_entry;

typedef enum {
    MLIR_OPAQUE, /* text: the spelling of an attribute that means nothing to libhlo */
    MLIR_UNIT,
    MLIR_INT,    /* integer, type; a flag is an i1 */
    MLIR_FLOAT,  /* real, type */
    MLIR_STRING, /* text */
    MLIR_SYMBOL, /* text */
    MLIR_WORD,   /* text: a spelling whose last word is one of an enumeration */
    MLIR_TYPE,   /* type */
    MLIR_INTS,   /* ints, count; type, if it is an array<...> */
    MLIR_LIST,   /* entries, count; the same */
    MLIR_DICT,   /* entries, count; text, if it is a dialect's struct */
    MLIR_NAMED,  /* text, and the location `inner` or NULL */
    MLIR_PLACE,  /* text: "file:line" */
    /* The elements of a tensor of `type`. Once they are decoded, `data` holds `count` bytes. */
    MLIR_LITERAL, /* text: [[1, 2], [3, 4]] */
    MLIR_SPARSE,  /* text: [[0, 1]], [2], which are the indices and the values of those that are not zero */
    MLIR_HEX,     /* text: two digits for each little-endian byte */
    MLIR_RAW,     /* text: those bytes */
    MLIR_RESOURCE /* text: the name of a resource, which is one of the last two */
} mlir_attr_kind;

struct mlir_attr {
    mlir_attr_kind kind;
    mlir_type *type;
    mlir_text text;
    size_t count;
    union {
        int64_t integer;
        double real;
        const int64_t *ints;
        mlir_entry *entries;
        const mlir_attr *inner;
        const void *data;
    };
};

/* What all the ops that are spelled alike share. */
typedef struct {
    mlir_text spelling;
    const char *name;  /* with MHLO, VHLO and other synonyms turned into StableHLO */
    hlo_opcode opcode; /* or HLO_OP_NONE */
    /* The rows of the text reader's and of the importer's tables, once they have been looked up. */
    const struct mlir_syntax *syntax;
    const struct mlir_rewrite *rewrite;
} mlir_kind;

typedef struct {
    mlir_text name;
    mlir_type *type;
    const mlir_attr *location; /* of an argument */
    hlo_value built;
} mlir_value;

typedef struct {
    size_t value;
    mlir_type *annotation; /* the type that the op says it has, or NULL */
} mlir_operand;

typedef struct mlir_region {
    struct mlir_region *next;
    hlo_span arguments; /* in values */
    struct mlir_op *ops;
} mlir_region;

typedef struct mlir_op {
    struct mlir_op *next;
    mlir_kind *kind;
    mlir_operand *operands;
    size_t operand_count;
    hlo_span results;      /* in values */
    mlir_attr *attrs;      /* a dictionary that holds the properties too, or NULL */
    size_t property_count; /* the first entries of `attrs`, which the op itself must know; others may be anyone's */
    mlir_region *regions;
    const mlir_attr *location;
    uint32_t line, column;
} mlir_op;

/* A table from names to records. */
typedef struct {
    hlo_map map;
    HLO_VECTOR(void *) records;
} mlir_names;

typedef struct {
    hlo_builder *builder;
    const hlo_config *config;
    hlo_bump records;
    mlir_region top;
    HLO_VECTOR(mlir_value) values;
    mlir_names kinds, resources;
    HLO_VECTOR(hlo_alias) aliases;     /* of the entry function */
    HLO_VECTOR(uint32_t) result_names; /* of its flattened results, in the module's text */
    uint64_t depth, op_count;

    /* Lists pile up on these stacks until they are whole. */
    HLO_VECTOR(mlir_entry) entries;
    HLO_VECTOR(mlir_type *) types;
    HLO_VECTOR(int64_t) ints;

    mlir_type scalars[HLO_DTYPE_COUNT];
    /* Stand in where memory has run out. */
    mlir_type spare_type;
    mlir_attr spare_attr;
} mlir_file;

/* Gives false if memory runs out. Either way, close the file. */
bool hlo_mlir_open(mlir_file *file, const hlo_config *config);
/* Makes the module that starts at `entry`, or reports the first error. */
hlo_status hlo_mlir_close(mlir_file *file, hlo_function entry, hlo_module **module, hlo_diag *diag);

static inline bool mlir_ok(const mlir_file *file)
{
    return file->builder->status == HLO_OK;
}

#define MLIR_FAIL(file, ...) hlo_builder_fail((file)->builder, HLO_INVALID, __VA_ARGS__)
#define MLIR_REFUSE(file, ...) hlo_builder_fail((file)->builder, HLO_UNSUPPORTED, __VA_ARGS__)
#define MLIR_PUSH(file, vector, ...) hlo_builder_ok((file)->builder, HLO_PUSH((file)->config, vector, __VA_ARGS__))

/* Goes one level deeper unless that passes the limit, or there is an error. After true, leave again. */
bool hlo_mlir_enter(mlir_file *file);
static inline void mlir_leave(mlir_file *file)
{
    file->depth--;
}

/* Zeroed room that lasts until the file is closed, or NULL. */
void *hlo_mlir_allocate(mlir_file *file, size_t count, size_t item_size);

void *hlo_mlir_lookup(const mlir_names *names, mlir_text name);
void hlo_mlir_define(mlir_file *file, mlir_names *names, mlir_text name, void *record);
void hlo_mlir_forget(mlir_file *file, mlir_names *names);

/* Both give NULL after an error. */
mlir_kind *hlo_mlir_kind_named(mlir_file *file, mlir_text spelling);
mlir_op *hlo_mlir_new_op(mlir_file *file, mlir_kind *kind);

mlir_type *hlo_mlir_new_type(mlir_file *file, mlir_type type);
mlir_type *hlo_mlir_other_type(mlir_file *file, mlir_text name);
mlir_type *hlo_mlir_token_type(mlir_file *file);
mlir_type *hlo_mlir_complex_type(mlir_file *file, const mlir_type *part);
mlir_type *hlo_mlir_future_type(mlir_file *file, mlir_types members);
mlir_type *hlo_mlir_quantized_type(mlir_file *file, const mlir_type *expressed, hlo_quantization quantization);
/* `encoding` may be NULL. */
mlir_type *hlo_mlir_tensor_type(mlir_file *file, hlo_list dims, mlir_type *element, const mlir_attr *encoding);

mlir_attr *hlo_mlir_new_attr(mlir_file *file, mlir_attr attr);
mlir_attr *hlo_mlir_text_attr(mlir_file *file, mlir_attr_kind kind, mlir_text text);
mlir_attr *hlo_mlir_int_attr(mlir_file *file, hlo_dtype dtype, int64_t value);
mlir_attr *hlo_mlir_place_attr(mlir_file *file, mlir_text path, int64_t line);

/* Each takes what lies above `mark` off its stack. */
mlir_attr *hlo_mlir_take_entries(mlir_file *file, mlir_attr_kind kind, size_t mark);
mlir_types hlo_mlir_take_types(mlir_file *file, size_t mark);
hlo_list hlo_mlir_take_ints(mlir_file *file, size_t mark);
mlir_attr *hlo_mlir_take_ints_attr(mlir_file *file, size_t mark);

/* Pushes an entry; `name` is "" for an item of a list. */
void hlo_mlir_put(mlir_file *file, const char *name, mlir_attr *value);
/* Pushes all the entries of a dictionary. */
void hlo_mlir_put_all(mlir_file *file, const mlir_attr *dictionary);

/* These accept NULL, and any kind of attribute. What is not there is NULL, 0 or empty. */
mlir_attr *hlo_mlir_get(const mlir_attr *dictionary, const char *name);
size_t hlo_mlir_item_count(const mlir_attr *list);
mlir_text hlo_mlir_get_text(const mlir_attr *dictionary, const char *name);
int64_t hlo_mlir_get_int(const mlir_attr *dictionary, const char *name, int64_t fallback);

#endif
