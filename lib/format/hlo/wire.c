#include "format/hlo/wire.h"

bool hlo_wire_varint(xla_chars *rest, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 64 && rest->length > 0; shift += 7) {
        uint8_t byte = (uint8_t)*rest->at++;
        rest->length--;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

bool hlo_wire_fixed(xla_chars *rest, size_t size, uint64_t *value)
{
    if (rest->length < size)
        return false;
    *value = 0;
    for (size_t i = 0; i < size; i++)
        *value |= (uint64_t)(uint8_t)rest->at[i] << 8 * i;
    *rest = (xla_chars){rest->at + size, rest->length - size};
    return true;
}

static bool take_field(xla_chars *rest, wire_field *field)
{
    uint64_t tag, length;

    if (!hlo_wire_varint(rest, &tag) || tag < 8)
        return false;
    *field = (wire_field){tag >> 3, (int)(tag & 7), 0, *rest};
    if (field->type == WIRE_BYTES) {
        if (!hlo_wire_varint(rest, &length) || length > rest->length)
            return false;
        field->bytes = (xla_chars){rest->at, (size_t)length};
        *rest = (xla_chars){rest->at + length, rest->length - (size_t)length};
        return true;
    }

    size_t size = field->type == WIRE_FIXED64 ? 8 : field->type == WIRE_FIXED32 ? 4 : 0;
    bool is_whole = field->type == WIRE_VARINT ? hlo_wire_varint(rest, &field->value)
                                               : size > 0 && hlo_wire_fixed(rest, size, &field->value);
    field->bytes.length -= rest->length;
    return is_whole;
}

static bool damaged(xla_reader *reader)
{
    return reader && xla_fail(reader, "the HLO proto is damaged: a field is malformed or truncated");
}

bool hlo_wire_next(xla_reader *reader, xla_chars *rest, int number, wire_field *field)
{
    while (rest->length > 0 && (!reader || xla_ok(reader))) {
        if (!take_field(rest, field))
            return damaged(reader);
        if (field->number == (uint64_t)number)
            return true;
    }
    return false;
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
        if (!take_field(&message, &field))
            return damaged(reader);
        if (field.number > (uint64_t)last && (field.type == WIRE_BYTES ? field.bytes.length : field.value))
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
            if (!(hlo_wire_varint(&field.bytes, &value) ? XLA_PUSH(reader, &reader->ints, (int64_t)value)
                                                        : damaged(reader)))
                return;
}

hlo_list hlo_wire_ints(xla_reader *reader, xla_chars message, int number)
{
    size_t first = reader->ints.count;

    hlo_wire_push_ints(reader, message, number);
    return hlo_xla_keep_ints(reader, first);
}
