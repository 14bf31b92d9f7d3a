#include "format/mlir/cursor.h"

int hlo_mlir_corrupt(const mlir_cursor *cursor, const char *problem)
{
    return (int)MLIR_FAIL(cursor->file, "corrupt bytecode at byte %zu, in %s: %s", (size_t)(cursor->at - cursor->start),
                          cursor->part, problem);
}

static bool has(const mlir_cursor *cursor, uint64_t size, const char *what)
{
    if (size > mlir_left(cursor))
        MLIR_FAIL(cursor->file, "truncated or corrupt bytecode at byte %zu: %s runs past the end of %s",
                  (size_t)(cursor->at - cursor->start), what, cursor->part);
    return mlir_ok(cursor->file);
}

unsigned hlo_mlir_read_byte(mlir_cursor *cursor)
{
    return has(cursor, 1, "a number") ? *cursor->at++ : 0;
}

/* The zeros at the bottom of the first byte count the bytes that follow it. */
uint64_t hlo_mlir_read_varint(mlir_cursor *cursor)
{
    unsigned first = hlo_mlir_read_byte(cursor), extra = 0;
    uint64_t rest = 0;

    if (first & 1)
        return first >> 1;
    while (extra < 8 && !(first >> extra & 1))
        extra++;
    if (!has(cursor, extra, "a number"))
        return 0;
    for (unsigned i = 0; i < extra; i++)
        rest |= (uint64_t)*cursor->at++ << 8 * i;
    return extra == 8 ? rest : rest << (7 - extra) | first >> (extra + 1);
}

uint64_t hlo_mlir_read_flagged(mlir_cursor *cursor, bool *flag)
{
    uint64_t value = hlo_mlir_read_varint(cursor);

    *flag = value & 1;
    return value >> 1;
}

int64_t hlo_mlir_read_signed(mlir_cursor *cursor)
{
    bool is_negative;
    int64_t half = (int64_t)hlo_mlir_read_flagged(cursor, &is_negative);

    return is_negative ? -half - 1 : half;
}

size_t hlo_mlir_check_count(const mlir_cursor *cursor, uint64_t count)
{
    return has(cursor, count, "a list") ? (size_t)count : 0;
}

size_t hlo_mlir_read_count(mlir_cursor *cursor)
{
    return hlo_mlir_check_count(cursor, hlo_mlir_read_varint(cursor));
}

mlir_cursor hlo_mlir_read_part(mlir_cursor *cursor, uint64_t size, const char *part)
{
    mlir_cursor inner = {cursor->file, cursor->start, cursor->at, cursor->at, part};

    if (has(cursor, size, part))
        inner.end = cursor->at += size;
    return inner;
}

static mlir_text read_bytes(mlir_cursor *cursor, uint64_t size)
{
    mlir_cursor bytes = hlo_mlir_read_part(cursor, size, "some data");

    return (mlir_text){(const char *)bytes.at, mlir_left(&bytes)};
}

mlir_text hlo_mlir_read_blob(mlir_cursor *cursor)
{
    return read_bytes(cursor, hlo_mlir_read_varint(cursor));
}

static void skip_padding(mlir_cursor *cursor, uint64_t alignment)
{
    if (alignment == 0 || alignment & (alignment - 1))
        hlo_mlir_corrupt(cursor, "an alignment is not a power of two");
    read_bytes(cursor, (0 - (uint64_t)(cursor->at - cursor->start)) & (alignment - 1));
}

mlir_text hlo_mlir_read_aligned_blob(mlir_cursor *cursor)
{
    uint64_t alignment = hlo_mlir_read_varint(cursor), size = hlo_mlir_read_varint(cursor);

    skip_padding(cursor, alignment);
    return read_bytes(cursor, size);
}

mlir_cursor hlo_mlir_read_section(mlir_cursor *cursor, unsigned *id)
{
    static const char *const names[MLIR_SECTION_COUNT] = {
        "the section of strings",  "the section of dialects",  "the section of attributes",
        "the index of attributes", "a section of ops",         "the section of resources",
        "the index of resources",  "the version of a dialect", "the section of properties"};
    enum { IS_ALIGNED = 0x80 };
    unsigned first = hlo_mlir_read_byte(cursor);
    uint64_t size = hlo_mlir_read_varint(cursor);

    if (first & IS_ALIGNED)
        skip_padding(cursor, hlo_mlir_read_varint(cursor));
    *id = first & ~(unsigned)IS_ALIGNED;
    if (*id >= MLIR_SECTION_COUNT)
        *id = (unsigned)hlo_mlir_corrupt(cursor, "a section is of no known kind");
    return hlo_mlir_read_part(cursor, size, names[*id]);
}
