/* Shapes and literals in protos. */
#include "format/hlo/proto.h"
#include "tensor/codec.h"

enum { SHAPE_TYPE = 2, SHAPE_DIMS = 3, SHAPE_ELEMENTS = 4, SHAPE_LAYOUT = 5, SHAPE_IS_DYNAMIC = 6 };
enum { PRIMITIVE_TUPLE = 13, PRIMITIVE_BUFFER = 34 };

/* Each type's number in PrimitiveType, and its field in a LiteralProto. */
static const struct {
    uint8_t primitive, field;
    bool is_varint;
} encodings[HLO_DTYPE_COUNT] = {
    [HLO_PRED] = {1, 2, true},
    [HLO_S1] = {30, 30, false},
    [HLO_S2] = {26, 26, false},
    [HLO_S4] = {21, 21, false},
    [HLO_S8] = {2, 15, false},
    [HLO_S16] = {3, 17, false},
    [HLO_S32] = {4, 4, true},
    [HLO_S64] = {5, 5, true},
    [HLO_U1] = {31, 31, false},
    [HLO_U2] = {27, 27, false},
    [HLO_U4] = {22, 22, false},
    [HLO_U8] = {6, 3, false},
    [HLO_U16] = {7, 16, false},
    [HLO_U32] = {8, 6, true},
    [HLO_U64] = {9, 7, true},
    [HLO_F4E2M1FN] = {32, 32, false},
    [HLO_F6E2M3FN] = {36, 36, false},
    [HLO_F6E3M2FN] = {35, 35, false},
    [HLO_F8E3M4] = {29, 29, false},
    [HLO_F8E4M3] = {28, 28, false},
    [HLO_F8E4M3FN] = {20, 20, false},
    [HLO_F8E4M3FNUZ] = {25, 25, false},
    [HLO_F8E4M3B11FNUZ] = {23, 23, false},
    [HLO_F8E5M2] = {19, 19, false},
    [HLO_F8E5M2FNUZ] = {24, 24, false},
    [HLO_F8E8M0FNU] = {33, 33, false},
    [HLO_BF16] = {16, 13, false},
    [HLO_F16] = {10, 11, false},
    [HLO_F32] = {11, 8, false},
    [HLO_F64] = {12, 9, false},
    [HLO_C64] = {15, 12, false},
    [HLO_C128] = {18, 18, false},
    [HLO_TOKEN] = {17, 0, false},
};

static hlo_type array_shape(xla_reader *reader, xla_chars shape, int64_t primitive)
{
    hlo_list dims = hlo_wire_ints(reader, shape, SHAPE_DIMS),
             is_dynamic = hlo_wire_ints(reader, shape, SHAPE_IS_DYNAMIC);
    size_t first = reader->ints.count;
    int dtype = HLO_PRED;

    while (dtype < HLO_DTYPE_COUNT && encodings[dtype].primitive != primitive)
        dtype++;
    if (dtype == HLO_DTYPE_COUNT)
        return xla_fail(reader, "unknown element type number %" PRId64, primitive);
    for (int d = 0; d < dims.count; d++) {
        bool varies = d < is_dynamic.count && is_dynamic.at[d];
        if (dims.at[d] < 0 && !varies)
            return xla_fail(reader, "the dimension %" PRId64 " is negative", dims.at[d]);
        (void)(XLA_PUSH(reader, &reader->ints, varies ? HLO_DYNAMIC : dims.at[d]) &&
               XLA_PUSH(reader, &reader->ints, varies ? hlo_max(dims.at[d], HLO_DYNAMIC) : HLO_DYNAMIC));
    }
    return hlo_xla_array_type(reader, (hlo_dtype)dtype, first);
}

static void push_mark(xla_reader *reader, int mark, int64_t number)
{
    (void)XLA_PUSH(reader, &reader->ints, mark);
    (void)XLA_PUSH(reader, &reader->ints, hlo_max(number, 0));
}

static bool is_opaque(xla_reader *reader, xla_chars layout)
{
    enum { LEVEL_TYPES = 9, PHYSICAL_SHAPE = 10, DYNAMIC_PREFIX = 15, SPLITS = 17, LAST_FIELD = 17 };
    hlo_list levels = hlo_wire_ints(reader, layout, LEVEL_TYPES);

    for (int d = 0; d < levels.count; d++)
        if (levels.at[d] != 0)
            return true;
    return wire_bytes(reader, layout, PHYSICAL_SHAPE).length || wire_int(reader, layout, DYNAMIC_PREFIX) ||
           wire_bytes(reader, layout, SPLITS).length || hlo_wire_field_after(reader, layout, LAST_FIELD);
}

static void push_layout(xla_reader *reader, xla_chars layout)
{
    enum { ORDER = 1, TILES = 6, BITS = 7, TAIL = 16, TILE_SIZES = 1 };
    size_t start = hlo_xla_begin_layout(reader);
    wire_field tile;

    hlo_wire_push_ints(reader, layout, ORDER);
    WIRE_EACH (reader, layout, TILES, tile) {
        hlo_list sizes = hlo_wire_ints(reader, tile.bytes, TILE_SIZES);
        (void)XLA_PUSH(reader, &reader->ints, HLO_LAYOUT_TILE);
        for (int i = 0; i < sizes.count; i++)
            (void)XLA_PUSH(reader, &reader->ints, hlo_max(sizes.at[i], HLO_LAYOUT_MERGE));
    }
    if (wire_int(reader, layout, TAIL) > 1)
        push_mark(reader, HLO_LAYOUT_TAIL, wire_int(reader, layout, TAIL));
    if (wire_int(reader, layout, BITS))
        push_mark(reader, HLO_LAYOUT_BITS, wire_int(reader, layout, BITS));
    if (is_opaque(reader, layout))
        (void)XLA_PUSH(reader, &reader->ints, HLO_LAYOUT_OPAQUE);
    hlo_xla_end_layout(reader, start);
}

hlo_type hlo_xla_push_proto_shape(xla_reader *reader, xla_chars shape)
{
    int64_t primitive = wire_int(reader, shape, SHAPE_TYPE);
    size_t first = reader->types.count;
    wire_field field;

    if (primitive == PRIMITIVE_BUFFER) {
        shape = wire_bytes(reader, shape, SHAPE_ELEMENTS);
        primitive = wire_int(reader, shape, SHAPE_TYPE);
    }
    if (primitive != PRIMITIVE_TUPLE) {
        push_layout(reader, wire_bytes(reader, shape, SHAPE_LAYOUT));
        return array_shape(reader, shape, primitive);
    }
    if (!hlo_xla_descend(reader))
        return 0;
    WIRE_EACH (reader, shape, SHAPE_ELEMENTS, field) {
        hlo_type element = hlo_xla_push_proto_shape(reader, field.bytes);
        (void)XLA_PUSH(reader, &reader->types, element);
    }
    reader->depth--;
    return hlo_xla_tuple_type(reader, first);
}

hlo_type hlo_xla_proto_shape(xla_reader *reader, xla_chars shape, hlo_list *layouts)
{
    size_t first = reader->ints.count;
    hlo_type type = hlo_xla_push_proto_shape(reader, shape);

    *layouts = hlo_xla_keep_ints(reader, first);
    return type;
}

/* Walks a tensor in the order of its layout, and keeps the row-major position. */
typedef struct {
    int rank;
    int64_t sizes[HLO_MAX_RANK], strides[HLO_MAX_RANK], index[HLO_MAX_RANK]; /* minor first */
    int64_t position;
} layout_walk;

static bool begin_walk(layout_walk *walk, hlo_shape shape, hlo_list layout)
{
    *walk = (layout_walk){.rank = shape.rank};
    for (int d = 0; d < shape.rank; d++) {
        int place = layout.count ? hlo_list_find(layout, d) : shape.rank - 1 - d;
        if (place < 0 || place >= shape.rank)
            return false;
        walk->sizes[place] = shape.dims[d];
        walk->strides[place] = hlo_dims_product(shape, d + 1, shape.rank);
    }
    return true;
}

static void advance(layout_walk *walk)
{
    for (int d = 0; d < walk->rank; d++) {
        walk->position += walk->strides[d];
        if (++walk->index[d] < walk->sizes[d])
            return;
        walk->position -= walk->sizes[d] * walk->strides[d];
        walk->index[d] = 0;
    }
}

/* Gives whether the literal holds exactly the shape's elements. */
static bool decode(xla_reader *reader, xla_chars literal, hlo_shape shape, layout_walk *walk, void *data)
{
    hlo_dtype dtype = hlo_real_dtype(shape.dtype);
    int64_t parts = dtype == shape.dtype ? 1 : 2, done = 0;
    wire_field field;
    uint64_t bits;

    WIRE_EACH (reader, literal, encodings[shape.dtype].field, field) {
        while (field.bytes.length > 0) {
            if (done == shape.count * parts ||
                !(encodings[dtype].is_varint ? hlo_proto_varint(&field.bytes, &bits)
                                             : hlo_proto_fixed(&field.bytes, hlo_dtypes[dtype].bytes, &bits)))
                return false;
            size_t index = (size_t)(walk->position * parts + (done++ & (parts - 1)));
            if (hlo_dtype_is(dtype, HLO_KIND_FLOAT))
                hlo_set_bits(dtype, data, index, bits & UINT64_MAX >> (64 - hlo_dtypes[dtype].bits));
            else
                hlo_set_element(dtype, data, index, (hlo_number){.i = (int64_t)bits});
            if ((done & (parts - 1)) == 0)
                advance(walk);
        }
    }
    return done == shape.count * parts;
}

void hlo_xla_proto_literal(xla_reader *reader, xla_chars literal, xla_instr *instr)
{
    hlo_list layouts;
    layout_walk walk;

    instr->type = hlo_xla_proto_shape(reader, wire_bytes(reader, literal, LITERAL_SHAPE), &layouts);

    /* A literal's memory is never tiled, whatever its layout says. */
    hlo_list layout = hlo_layout_order(hlo_layout_at(layouts, 0));
    hlo_shape shape = xla_shape(reader, instr->type);
    if (!hlo_dtype_is(shape.dtype, HLO_KIND_ANY))
        return;
    if (shape.count == HLO_DYNAMIC) {
        hlo_builder_fail(reader->builder, HLO_UNSUPPORTED, "a literal of the dynamic shape %s is not supported",
                         xla_type_text(reader, instr->type).text);
        return;
    }
    if (shape.count > 0 && !wire_bytes(reader, literal, encodings[shape.dtype].field).at)
        return;

    void *data = NULL;
    instr->size = (size_t)hlo_shape_bytes(shape);
    if ((uint64_t)shape.count <= literal.length && instr->size == (uint64_t)hlo_shape_bytes(shape))
        instr->data = data = hlo_builder_room(reader->builder, instr->size);
    if (!begin_walk(&walk, shape, layout))
        xla_fail(reader, "the layout %s of a literal is not a permutation", hlo_list_text(layout).text);
    else if (!data || !decode(reader, literal, shape, &walk, data))
        xla_fail(reader, "a literal of %s does not hold %" PRId64 " elements", hlo_shape_text(shape).text, shape.count);
}
