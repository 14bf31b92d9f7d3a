/* The wire format of protocol buffers. A message is a view of its bytes; one that was left out is empty. */
#ifndef HLO_FORMAT_HLO_WIRE_H
#define HLO_FORMAT_HLO_WIRE_H

#include "format/hlo/record.h"

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

typedef struct {
    uint64_t number;
    int type;
    uint64_t value;  /* of a field that is a number */
    xla_chars bytes; /* of the value, whatever its type; `at` is NULL if the field is absent */
} wire_field;

/* Each takes one item off the front of `rest`, or gives false if no whole one is there. */
bool hlo_wire_varint(xla_chars *rest, uint64_t *value);
bool hlo_wire_fixed(xla_chars *rest, size_t size, uint64_t *value);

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
