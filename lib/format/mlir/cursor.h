/* Reads the primitives of MLIR bytecode within bounds. After an error every read gives 0 or nothing. */
#ifndef HLO_FORMAT_MLIR_CURSOR_H
#define HLO_FORMAT_MLIR_CURSOR_H

#include "format/mlir/record.h"

typedef struct {
    mlir_file *file;
    const unsigned char *start; /* of the bytecode, from which alignment counts */
    const unsigned char *at, *end;
    const char *part; /* what it reads, for errors */
} mlir_cursor;

static inline size_t mlir_left(const mlir_cursor *cursor)
{
    return mlir_ok(cursor->file) ? (size_t)(cursor->end - cursor->at) : 0;
}

/* Fails with the place and the problem, and gives 0. */
int hlo_mlir_corrupt(const mlir_cursor *cursor, const char *problem);

unsigned hlo_mlir_read_byte(mlir_cursor *cursor);
uint64_t hlo_mlir_read_varint(mlir_cursor *cursor);
int64_t hlo_mlir_read_signed(mlir_cursor *cursor);
/* A number whose lowest bit is a flag. */
uint64_t hlo_mlir_read_flagged(mlir_cursor *cursor, bool *flag);

/* Checks a number of items, each of which takes at least a byte of what is left. */
size_t hlo_mlir_check_count(const mlir_cursor *cursor, uint64_t count);
size_t hlo_mlir_read_count(mlir_cursor *cursor);

/* The next `size` bytes, as a cursor of their own. */
mlir_cursor hlo_mlir_read_part(mlir_cursor *cursor, uint64_t size, const char *part);
/* A size, and then that many bytes. */
mlir_text hlo_mlir_read_blob(mlir_cursor *cursor);
/* An alignment, a size, padding and the bytes. */
mlir_text hlo_mlir_read_aligned_blob(mlir_cursor *cursor);

enum {
    MLIR_STRING_SECTION,
    MLIR_DIALECT_SECTION,
    MLIR_ATTR_SECTION,
    MLIR_ATTR_OFFSET_SECTION,
    MLIR_IR_SECTION,
    MLIR_RESOURCE_SECTION,
    MLIR_RESOURCE_OFFSET_SECTION,
    MLIR_VERSION_SECTION,
    MLIR_PROPERTY_SECTION,
    MLIR_SECTION_COUNT
};

mlir_cursor hlo_mlir_read_section(mlir_cursor *cursor, unsigned *id);

#endif
