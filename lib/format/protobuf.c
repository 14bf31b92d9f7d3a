#include "format/protobuf.h"

bool hlo_proto_varint(hlo_chars *rest, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 64 && rest->length > 0; shift += HLO_VARINT_BITS) {
        uint8_t byte = (uint8_t)*rest->at++;
        rest->length--;
        *value |= (uint64_t)(byte & ~HLO_VARINT_MORE) << shift;
        if (!(byte & HLO_VARINT_MORE))
            return true;
    }
    return false;
}

bool hlo_proto_fixed(hlo_chars *rest, size_t size, uint64_t *value)
{
    if (rest->length < size)
        return false;
    *value = 0;
    for (size_t i = 0; i < size; i++)
        *value |= (uint64_t)(uint8_t)rest->at[i] << 8 * i;
    *rest = (hlo_chars){rest->at + size, rest->length - size};
    return true;
}

static bool take_number(hlo_chars *rest, int type, uint64_t *value)
{
    switch (type) {
    case HLO_PROTO_VARINT: return hlo_proto_varint(rest, value);
    case HLO_PROTO_FIXED64: return hlo_proto_fixed(rest, sizeof(uint64_t), value);
    case HLO_PROTO_FIXED32: return hlo_proto_fixed(rest, sizeof(uint32_t), value);
    default: return false;
    }
}

bool hlo_proto_take_field(hlo_chars *rest, hlo_proto_field *field)
{
    uint64_t key, length;

    if (!hlo_proto_varint(rest, &key) || key >> HLO_PROTO_TYPE_BITS == 0)
        return false;
    *field = (hlo_proto_field){key >> HLO_PROTO_TYPE_BITS, (int)(key % (1 << HLO_PROTO_TYPE_BITS)), 0, *rest};
    if (field->type != HLO_PROTO_BYTES) {
        bool is_whole = take_number(rest, field->type, &field->value);
        field->bytes.length -= rest->length;
        return is_whole;
    }
    if (!hlo_proto_varint(rest, &length) || length > rest->length)
        return false;
    field->bytes = (hlo_chars){rest->at, (size_t)length};
    *rest = (hlo_chars){rest->at + length, rest->length - (size_t)length};
    return true;
}

bool hlo_proto_next(hlo_chars *rest, uint64_t number, hlo_proto_field *field)
{
    for (hlo_chars after = *rest; hlo_proto_take_field(&after, field);) {
        *rest = after;
        if (field->number == number)
            return true;
    }
    return false;
}

bool hlo_proto_is_whole(hlo_chars message)
{
    hlo_proto_field field;

    /* No field has the number 0, so this passes all. */
    hlo_proto_next(&message, 0, &field);
    return message.length == 0;
}

hlo_proto_field hlo_proto_get(hlo_chars message, uint64_t number)
{
    hlo_proto_field last = {0};

    for (hlo_proto_field field; hlo_proto_next(&message, number, &field);)
        last = field;
    return last;
}

size_t hlo_proto_count(hlo_chars message, uint64_t number)
{
    size_t count = 0;

    for (hlo_proto_field field; hlo_proto_next(&message, number, &field);)
        count++;
    return count;
}
