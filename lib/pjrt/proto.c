#include "pjrt/proto.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_VARINT_BYTES = 10 };

pjrt_bytes pjrt_bytes_of(const char *text)
{
    return (pjrt_bytes){text, strlen(text)};
}

bool pjrt_equals(pjrt_bytes bytes, const char *text)
{
    return bytes.length == strlen(text) && (bytes.length == 0 || memcmp(bytes.at, text, bytes.length) == 0);
}

static bool reserve(proto_writer *writer, size_t more)
{
    if (writer->has_failed || more <= writer->capacity - writer->size)
        return !writer->has_failed;

    size_t capacity = 2 * writer->size + more + 256;
    char *grown = more < SIZE_MAX / 4 && writer->size < SIZE_MAX / 4 ? realloc(writer->at, capacity) : NULL;
    if (!grown)
        free(writer->at);
    *writer = grown ? (proto_writer){grown, writer->size, capacity, false} : (proto_writer){.has_failed = true};
    return grown != NULL;
}

void proto_append(proto_writer *writer, const void *bytes, size_t size)
{
    if (size > 0 && reserve(writer, size)) {
        memcpy(writer->at + writer->size, bytes, size);
        writer->size += size;
    }
}

static size_t encode(uint64_t value, unsigned char bytes[MOST_VARINT_BYTES])
{
    size_t size = 0;

    for (; value >= HLO_VARINT_MORE; value >>= HLO_VARINT_BITS)
        bytes[size++] = (unsigned char)(value | HLO_VARINT_MORE);
    bytes[size++] = (unsigned char)value;
    return size;
}

static void put_varint(proto_writer *writer, uint64_t value)
{
    unsigned char bytes[MOST_VARINT_BYTES];

    proto_append(writer, bytes, encode(value, bytes));
}

void proto_put_int(proto_writer *writer, uint64_t number, int64_t value)
{
    put_varint(writer, number << HLO_PROTO_TYPE_BITS | HLO_PROTO_VARINT);
    put_varint(writer, (uint64_t)value);
}

void proto_put_bytes(proto_writer *writer, uint64_t number, pjrt_bytes bytes)
{
    put_varint(writer, number << HLO_PROTO_TYPE_BITS | HLO_PROTO_BYTES);
    put_varint(writer, bytes.length);
    proto_append(writer, bytes.at, bytes.length);
}

void proto_put_text(proto_writer *writer, uint64_t number, const char *text)
{
    proto_put_bytes(writer, number, pjrt_bytes_of(text));
}

size_t proto_open(proto_writer *writer, uint64_t number)
{
    put_varint(writer, number << HLO_PROTO_TYPE_BITS | HLO_PROTO_BYTES);
    return writer->size;
}

/* The size comes before the bytes, so they move up to make room for it. */
void proto_close(proto_writer *writer, size_t opened)
{
    unsigned char bytes[MOST_VARINT_BYTES];
    size_t size = writer->size - opened, prefix = encode(size, bytes);

    if (reserve(writer, prefix)) {
        memmove(writer->at + opened + prefix, writer->at + opened, size);
        memcpy(writer->at + opened, bytes, prefix);
        writer->size += prefix;
    }
}
