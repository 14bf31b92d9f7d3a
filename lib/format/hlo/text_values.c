/* Shapes and literals in HLO text. */
#include <math.h>

#include "format/hlo/text.h"
#include "format/number.h"
#include "tensor/convert.h"

enum { MAX_IMPLIED_ELEMENTS = 1 << 16 };

bool hlo_xla_at_shape(xla_scanner *in)
{
    if (hlo_xla_peek(in) == '(')
        return true;

    const char *start = in->at;
    xla_chars word = hlo_xla_word(in);
    bool found = word.length > 0 && (hlo_xla_peek(in) == '[' || (*in->at == '(' && xla_equals(word, "b")));
    in->at = start;
    return found;
}

static void push(xla_scanner *in, int64_t value)
{
    (void)XLA_PUSH(in->reader, &in->reader->ints, value);
}

/* (8,128) or (*,2) */
static void push_mark(xla_scanner *in, int mark)
{
    push(in, mark);
    XLA_EACH (in, '(', ')')
        push(in, hlo_xla_accept(in, '*') ? HLO_LAYOUT_MERGE : hlo_max(hlo_xla_int(in), 0));
}

/* Passes a part such as S(1), and gives what is in its parentheses. */
static xla_chars skip_part(xla_scanner *in)
{
    hlo_xla_expect(in, '(');

    const char *start = in->at;
    for (bool more = hlo_xla_first(in, ')'); more; more = hlo_xla_next(in, ')'))
        hlo_xla_skip_value(in);
    return (xla_chars){start, (size_t)(in->at - start)};
}

/* One part of what follows a layout's colon. */
static void push_layout_part(xla_scanner *in)
{
    bool is_index_type = hlo_xla_accept(in, '#') || hlo_xla_accept(in, '*');
    xla_chars name = is_index_type ? (xla_chars){"", 0} : hlo_xla_name(in, "a part of a layout, such as T(8,128)");

    if (xla_equals(name, "T")) {
        do
            push_mark(in, HLO_LAYOUT_TILE);
        while (hlo_xla_peek(in) == '(');
    } else if (xla_equals(name, "L") || xla_equals(name, "E")) {
        push_mark(in, xla_equals(name, "L") ? HLO_LAYOUT_TAIL : HLO_LAYOUT_BITS);
    } else if (is_index_type || xla_equals(name, "S")) {
        skip_part(in); /* the memory space */
    } else {
        xla_chars levels = skip_part(in);
        while (hlo_xla_peek(in) == '(')
            skip_part(in);
        if (!xla_equals(name, "D") || strspn(levels.at, "D, )") < levels.length)
            push(in, HLO_LAYOUT_OPAQUE);
    }
}

/* Pushes the layout that follows an array's dimensions, if there is one. */
static void push_layout(xla_scanner *in)
{
    const char *start = in->at;

    if (!hlo_xla_accept(in, '{'))
        return;

    /* After a signature, the brace opens the computation. */
    char next = hlo_xla_peek(in);
    if (!hlo_is_digit(next) && next != ':' && next != '}') {
        in->at = start;
        return;
    }
    while (hlo_is_digit(hlo_xla_peek(in))) {
        push(in, hlo_xla_int(in));
        hlo_xla_accept(in, ',');
    }
    if (hlo_xla_accept(in, ':'))
        while (hlo_xla_peek(in) != '}' && xla_ok(in->reader))
            push_layout_part(in);
    hlo_xla_expect(in, '}');
}

static void push_dimension(xla_scanner *in)
{
    int64_t size = HLO_DYNAMIC, bound = HLO_DYNAMIC;

    if (!hlo_xla_accept(in, '?')) {
        int64_t *given = hlo_xla_accept_text(in, "<=") ? &bound : &size;
        const char *start = in->at;
        *given = hlo_xla_int(in);
        if (*given < 0)
            xla_fail_at(in, start, "the dimension %" PRId64 " is negative", *given);
    }
    (void)(XLA_PUSH(in->reader, &in->reader->ints, size) && XLA_PUSH(in->reader, &in->reader->ints, bound));
}

static hlo_type parse_tuple_shape(xla_scanner *in)
{
    xla_reader *reader = in->reader;
    size_t first = reader->types.count;

    if (!hlo_xla_descend(reader))
        return 0;
    XLA_EACH (in, '(', ')') {
        hlo_type element = hlo_xla_push_shape(in);
        (void)XLA_PUSH(reader, &reader->types, element);
    }
    reader->depth--;
    return hlo_xla_tuple_type(reader, first);
}

static hlo_type parse_array_shape(xla_scanner *in, xla_chars name)
{
    hlo_dtype dtype = hlo_dtype_named(name.at, name.length);
    size_t first = in->reader->ints.count;

    if (dtype == HLO_NO_DTYPE)
        return xla_fail_at(in, name.at, "unknown element type '%.*s'", XLA_QUOTE(name));
    XLA_EACH (in, '[', ']')
        push_dimension(in);
    return hlo_xla_array_type(in->reader, dtype, first);
}

hlo_type hlo_xla_push_shape(xla_scanner *in)
{
    if (hlo_xla_peek(in) == '(')
        return parse_tuple_shape(in);

    /* b(shape) is a buffer that holds an array. */
    bool is_buffer = hlo_xla_accept_text(in, "b(");
    hlo_type type = parse_array_shape(in, hlo_xla_name(in, "a shape"));
    size_t start = hlo_xla_begin_layout(in->reader);
    push_layout(in);
    hlo_xla_end_layout(in->reader, start);
    if (is_buffer)
        hlo_xla_expect(in, ')');
    return type;
}

hlo_type hlo_xla_parse_shape(xla_scanner *in, hlo_list *layouts)
{
    size_t first = in->reader->ints.count;
    hlo_type type = hlo_xla_push_shape(in);

    if (layouts)
        *layouts = hlo_xla_keep_ints(in->reader, first);
    in->reader->ints.count = first;
    return type;
}

static void out_of_range(xla_scanner *in, const char *start, hlo_dtype dtype)
{
    xla_chars number = {start, (size_t)(in->at - start)};

    xla_fail_at(in, start, "%.*s is out of range for %s", XLA_QUOTE(number), hlo_dtype_name(dtype));
}

static int64_t parse_integer(xla_scanner *in, hlo_dtype dtype)
{
    const char *start = in->at;
    uint64_t magnitude;

    if (dtype == HLO_PRED && hlo_xla_accept_word(in, "true"))
        return 1;
    if (dtype == HLO_PRED && hlo_xla_accept_word(in, "false"))
        return 0;

    bool negative = hlo_xla_accept(in, '-');
    if (!hlo_xla_magnitude(in, &magnitude))
        return 0;

    /* XLA reads a negative u64 as its two's complement. */
    uint64_t lowest = 0 - (uint64_t)hlo_int_min(dtype == HLO_U64 ? HLO_S64 : dtype);
    if (magnitude > (negative ? lowest : (uint64_t)hlo_int_max(dtype)))
        out_of_range(in, start, dtype);
    return (int64_t)(negative ? 0 - magnitude : magnitude);
}

/* The payload in nan(0x...) is the whole stored significand. */
static uint64_t with_payload(xla_scanner *in, hlo_dtype dtype, uint64_t nan)
{
    uint64_t mask = (UINT64_C(1) << hlo_dtypes[dtype].mantissa_bits) - 1, payload = 0;
    const char *start = in->at;

    while (hlo_hex_digit(*in->at) >= 0 && payload <= mask)
        payload = payload * 16 + (uint64_t)hlo_hex_digit(*in->at++);
    if (payload == 0 || payload > mask || hlo_dtypes[dtype].specials != HLO_SPECIALS_IEEE)
        xla_fail_at(in, start, "the NaN's payload is out of range for %s", hlo_dtype_name(dtype));
    hlo_xla_expect(in, ')');
    return (nan & ~mask) | payload;
}

static uint64_t parse_float_bits(xla_scanner *in, hlo_dtype dtype)
{
    double sign = hlo_xla_peek(in) == '-' ? -1 : 1, value = 0;
    const char *start = in->at;

    in->at = hlo_parse_double(start, &value);
    if (in->at > start) {
        uint64_t bits = hlo_float_encode(dtype, value);
        if (fabs(value) > 1 && !isfinite(hlo_float_decode(dtype, bits)))
            out_of_range(in, start, dtype);
        return bits;
    }
    in->at += sign < 0;
    if (hlo_xla_accept_word(in, "inf"))
        return hlo_float_encode(dtype, sign * INFINITY);
    if (!hlo_xla_accept_word(in, "nan"))
        return hlo_xla_expected(in, "a number");

    uint64_t nan = hlo_float_encode(dtype, copysign(NAN, sign));
    return hlo_xla_accept_text(in, "(0x") ? with_payload(in, dtype, nan) : nan;
}

static void parse_element(xla_scanner *in, hlo_dtype dtype, void *data, size_t index)
{
    hlo_dtype part = hlo_real_dtype(dtype);

    hlo_xla_peek(in);
    if (hlo_dtype_is(dtype, HLO_KIND_FLOAT)) {
        hlo_set_bits(dtype, data, index, parse_float_bits(in, dtype));
    } else if (part == dtype) {
        hlo_set_element(dtype, data, index, (hlo_number){.i = parse_integer(in, dtype)});
    } else if (hlo_xla_expect(in, '(')) {
        hlo_set_bits(part, data, 2 * index, parse_float_bits(in, part));
        hlo_xla_expect(in, ',');
        hlo_set_bits(part, data, 2 * index + 1, parse_float_bits(in, part));
        hlo_xla_expect(in, ')');
    }
}

/* With no `data`, the text is too short to hold the shape's elements, and this only looks for the fault. */
static void parse_elements(xla_scanner *in, hlo_shape shape, int dimension, void *data, size_t *index)
{
    hlo_number unkept;
    int64_t count = 0;

    if (dimension == shape.rank) {
        parse_element(in, shape.dtype, data ? data : &unkept, data ? (*index)++ : 0);
        return;
    }
    if (!hlo_xla_expect(in, '{'))
        return;
    for (; hlo_xla_first(in, '}'); count++) {
        if (count == shape.dims[dimension] && hlo_xla_peek(in))
            xla_fail_at(in, in->at, "dimension %d of the constant %s has too many elements", dimension,
                        hlo_shape_text(shape).text);
        if (count == shape.dims[dimension]) {
            hlo_xla_expected(in, "'}'");
            return;
        }
        parse_elements(in, shape, dimension + 1, data, index);
        /* XLA lets commas be left out, but "1.5" is not the integers 1 and .5. */
        if (!hlo_xla_accept(in, ',') && *in->at == '.')
            hlo_xla_expected(in, "','");
    }
    if (count < shape.dims[dimension] && xla_ok(in->reader))
        xla_fail_at(in, in->at - 1, "dimension %d of the constant %s has %" PRId64 " elements, not %" PRId64, dimension,
                    hlo_shape_text(shape).text, count, shape.dims[dimension]);
}

static void parse_tuple_literal(xla_scanner *in, xla_computation *computation, xla_instr *instr)
{
    xla_reader *reader = in->reader;
    hlo_shape shape = xla_shape(reader, instr->type);

    instr->op = HLO_OP_TUPLE;
    hlo_xla_expect(in, '(');
    for (int i = 0; i < shape.rank && (i == 0 || hlo_xla_expect(in, ',')); i++) {
        xla_marks marks;
        xla_instr *element = hlo_xla_begin_instr(reader, &marks);
        if (!element)
            return;
        element->place = (hlo_place){.line = instr->place.line, .column = instr->place.column};
        element->type = (hlo_type)shape.dims[i];
        if (hlo_xla_peek(in) != '(' && hlo_xla_at_shape(in)) {
            size_t first = reader->ints.count;
            parse_array_shape(in, hlo_xla_word(in));
            if (*in->at == '{')
                push_layout(in);
            reader->ints.count = first;
        }
        hlo_xla_parse_literal(in, computation, element);
        hlo_xla_end_instr(reader, computation, element, marks);
        (void)XLA_PUSH(reader, &reader->operands, element);
    }
    hlo_xla_expect(in, ')');
}

void hlo_xla_parse_literal(xla_scanner *in, xla_computation *computation, xla_instr *instr)
{
    hlo_shape shape = xla_shape(in->reader, instr->type);
    void *data = NULL;
    size_t index = 0;

    instr->op = HLO_OP_CONSTANT;
    if (shape.dtype == HLO_TUPLE) {
        parse_tuple_literal(in, computation, instr);
    } else if (hlo_xla_accept_text(in, "{...}")) {
        hlo_xla_set_elided(in->reader, instr);
    } else if (!hlo_dtype_is(shape.dtype, HLO_KIND_ANY) || shape.count == HLO_DYNAMIC) {
        xla_fail(in->reader, "a constant needs a static shape with elements");
    } else if (shape.count > MAX_IMPLIED_ELEMENTS && hlo_xla_accept_word(in, "0")) {
        instr->size = hlo_dtype_size(shape.dtype);
        instr->data = hlo_builder_room(in->reader->builder, instr->size);
    } else {
        /* XLA takes a lone element, with no braces, as the first of an array whose others are zero. */
        bool is_lone = hlo_xla_peek(in) != '{' && shape.count > 0 && shape.count <= MAX_IMPLIED_ELEMENTS;
        instr->size = (size_t)hlo_shape_bytes(shape);
        if ((is_lone || shape.count <= in->end - in->at) && instr->size == (uint64_t)hlo_shape_bytes(shape))
            instr->data = data = hlo_builder_room(in->reader->builder, instr->size);
        parse_elements(in, shape, is_lone ? shape.rank : 0, data, &index);
    }
}
