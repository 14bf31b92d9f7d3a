/* The fields of an HLO proto, read as format/protobuf.h reads them, but with any damage as the reader's error. */
#ifndef HLO_FORMAT_HLO_WIRE_H
#define HLO_FORMAT_HLO_WIRE_H

#include "format/hlo/record.h"

typedef hlo_proto_field wire_field;

/* Takes fields up to the next with this number. Damage is an error of `reader`, unless that is NULL. */
bool hlo_wire_next(xla_reader *reader, xla_chars *rest, int number, wire_field *field);
#define WIRE_EACH(reader, message, number, field) \
    for (xla_chars field##_rest = (message); hlo_wire_next(reader, &field##_rest, number, &(field));)

/* The last field with this number. */
wire_field hlo_wire_get(xla_reader *reader, xla_chars message, int number);

/* The number of a field above `last` that is neither zero nor empty, or 0. */
uint64_t hlo_wire_field_after(xla_reader *reader, xla_chars message, int last);

/* The integers of a repeated field, packed or not. */
void hlo_wire_push_ints(xla_reader *reader, xla_chars message, int number);
hlo_list hlo_wire_ints(xla_reader *reader, xla_chars message, int number);

static inline int64_t wire_int(xla_reader *reader, xla_chars message, int number)
{
    return (int64_t)hlo_wire_get(reader, message, number).value;
}

static inline xla_chars wire_bytes(xla_reader *reader, xla_chars message, int number)
{
    return hlo_wire_get(reader, message, number).bytes;
}

#endif
