/* Reads the wire format of protocol buffers, for HLO protos and for the PJRT plugin.
 * A message is a view of its bytes; one that was left out is empty. */
#ifndef HLO_FORMAT_PROTOBUF_H
#define HLO_FORMAT_PROTOBUF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each byte of a varint has so many bits of the number, lowest first, and one that says whether more follow. */
enum { HLO_VARINT_BITS = 7, HLO_VARINT_MORE = 0x80 };

typedef struct {
    const char *at;
    size_t length;
} hlo_chars;

enum { HLO_PROTO_VARINT = 0, HLO_PROTO_FIXED64 = 1, HLO_PROTO_BYTES = 2, HLO_PROTO_FIXED32 = 5 };
/* A field starts with a key, which has the type in its lowest bits and the field's number above them. */
enum { HLO_PROTO_TYPE_BITS = 3 };

typedef struct {
    uint64_t number;
    int type;
    uint64_t value; /* of a field that is a number */
    /* Of the value, whatever its type, so that packed and single numbers are read alike. `at` is NULL if the field is
     * absent. */
    hlo_chars bytes;
} hlo_proto_field;

/* Each takes one item off the front of `rest`, or gives false if no whole one is there. */
bool hlo_proto_varint(hlo_chars *rest, uint64_t *value);
bool hlo_proto_fixed(hlo_chars *rest, size_t size, uint64_t *value);
bool hlo_proto_take_field(hlo_chars *rest, hlo_proto_field *field);

/* Takes fields up to the next with this number. If there is none, `rest` ends up empty, or starts at a damaged field.
 */
bool hlo_proto_next(hlo_chars *rest, uint64_t number, hlo_proto_field *field);

/* Whether the message is a sequence of whole fields. */
bool hlo_proto_is_whole(hlo_chars message);

/* These two see the fields before any damage. The first gives the last field with this number, or a zeroed one. */
hlo_proto_field hlo_proto_get(hlo_chars message, uint64_t number);
size_t hlo_proto_count(hlo_chars message, uint64_t number);

#endif
