/* Writes protocol buffers, in which PJRT passes options, shardings and profiles. format/protobuf.h reads them. */
#ifndef HLO_PJRT_PROTO_H
#define HLO_PJRT_PROTO_H

#include "format/protobuf.h"

typedef hlo_chars pjrt_bytes;

pjrt_bytes pjrt_bytes_of(const char *text);
bool pjrt_equals(pjrt_bytes bytes, const char *text);

/* Starts zeroed, and the caller frees `at`. If memory runs out, it is empty from then on. */
typedef struct {
    char *at;
    size_t size, capacity;
    bool has_failed;
} proto_writer;

void proto_append(proto_writer *writer, const void *bytes, size_t size);
void proto_put_int(proto_writer *writer, uint64_t number, int64_t value);
void proto_put_bytes(proto_writer *writer, uint64_t number, pjrt_bytes bytes);
void proto_put_text(proto_writer *writer, uint64_t number, const char *text);

/* What is written between these two is a field of bytes, such as a message. */
size_t proto_open(proto_writer *writer, uint64_t number);
void proto_close(proto_writer *writer, size_t opened);

#endif
