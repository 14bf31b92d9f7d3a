#include "format/hlo/wire.h"

static bool damaged(xla_reader *reader)
{
    return reader && xla_fail(reader, "the HLO proto is damaged: a field is malformed or truncated");
}

bool hlo_wire_next(xla_reader *reader, xla_chars *rest, int number, wire_field *field)
{
    if (reader && !xla_ok(reader))
        return false;
    return hlo_proto_next(rest, (uint64_t)number, field) || (rest->length > 0 && damaged(reader));
}

wire_field hlo_wire_get(xla_reader *reader, xla_chars message, int number)
{
    wire_field field, last = {0};

    WIRE_EACH (reader, message, number, field)
        last = field;
    return last;
}

uint64_t hlo_wire_field_after(xla_reader *reader, xla_chars message, int last)
{
    wire_field field;

    while (message.length > 0) {
        if (!hlo_proto_take_field(&message, &field))
            return damaged(reader);
        if (field.number > (uint64_t)last && (field.type == HLO_PROTO_BYTES ? field.bytes.length : field.value))
            return field.number;
    }
    return 0;
}

void hlo_wire_push_ints(xla_reader *reader, xla_chars message, int number)
{
    wire_field field;
    uint64_t value;

    WIRE_EACH (reader, message, number, field)
        while (field.bytes.length > 0)
            if (!(hlo_proto_varint(&field.bytes, &value) ? XLA_PUSH(reader, &reader->ints, (int64_t)value)
                                                         : damaged(reader)))
                return;
}

hlo_list hlo_wire_ints(xla_reader *reader, xla_chars message, int number)
{
    size_t first = reader->ints.count;

    hlo_wire_push_ints(reader, message, number);
    return hlo_xla_keep_ints(reader, first);
}
