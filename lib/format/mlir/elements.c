/* Decodes the elements of a dense attribute: a literal, a sparse one, hexadecimal digits, or raw bytes. */
#include <math.h>

#include "format/characters.h"
#include "format/mlir/import.h"
#include "format/mlir/lexer.h"
#include "format/number.h"
#include "tensor/codec.h"

typedef struct {
    mlir_file *file;
    hlo_shape shape;
    hlo_dtype part; /* a complex element is two of these, and any other one */
    void *room;
    size_t size, next; /* the bytes of room, and the index of the next part */
    const char *at;
} decoding;

static bool make_room(decoding *decoder, int64_t count)
{
    uint64_t size = (uint64_t)count * hlo_dtypes[decoder->shape.dtype].bytes;

    decoder->size = (size_t)size;
    decoder->room = decoder->size == size ? hlo_builder_room(decoder->file->builder, decoder->size) : NULL;
    return hlo_builder_ok(decoder->file->builder, decoder->room != NULL);
}

static bool accept(decoding *decoder, char c)
{
    if (*decoder->at != c)
        return false;
    decoder->at += 1 + (decoder->at[1] == ' ');
    if (*decoder->at <= ' ' || *decoder->at == '/')
        decoder->at = hlo_mlir_after_space(decoder->at);
    return true;
}

static bool refuse(decoding *decoder, const char *problem)
{
    int length = (int)hlo_clamp(1, (int64_t)strcspn(decoder->at, ",)]> \r\n"), HLO_LONGEST_QUOTE);

    return MLIR_FAIL(decoder->file, "'%.*s' %s in a constant of type %s", length, decoder->at, problem,
                     hlo_shape_text(decoder->shape).text);
}

static const char *after_word(const char *at, const char *word)
{
    return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

/* As in MLIR, a type without a sign takes the unsigned numbers of its width too. */
static bool fits(mlir_digits digits, hlo_dtype dtype)
{
    uint64_t top_bit = UINT64_C(1) << (hlo_dtypes[dtype].bits - 1);

    if (digits.overflows)
        return false;
    if (digits.is_negative && digits.magnitude != 0)
        return hlo_dtype_is(dtype, HLO_KIND_SIGNED | HLO_KIND_PRED) && digits.magnitude <= top_bit;
    return digits.magnitude / 2 < top_bit;
}

/* Each of these stores one part, and gives where its text ends, or NULL if none starts at the cursor. */
static const char *decode_bits(decoding *decoder)
{
    mlir_digits digits;
    const char *end = hlo_mlir_scan_integer(decoder->at, &digits);

    if (end == decoder->at && decoder->part == HLO_PRED) {
        digits.magnitude = *decoder->at == 't';
        end = after_word(decoder->at, digits.magnitude ? "true" : "false");
    }
    if (!fits(digits, decoder->part))
        refuse(decoder, "is out of range");
    hlo_set_bits(decoder->part, decoder->room, decoder->next,
                 digits.is_negative ? 0 - digits.magnitude : digits.magnitude);
    return end == decoder->at ? NULL : end;
}

static const char *decode_float(decoding *decoder)
{
    const char *at = decoder->at, *unsigned_at = at + (*at == '-');
    hlo_number number;

    if (at[0] == '0' && at[1] == 'x')
        return decode_bits(decoder);
    const char *end = hlo_parse_double(at, &number.r);
    if (end == at) {
        end = after_word(unsigned_at, *unsigned_at == 'n' ? "nan" : "inf");
        number.r = copysign(*unsigned_at == 'n' ? NAN : INFINITY, *at == '-' ? -1 : 1);
    }
    hlo_set_element(decoder->part, decoder->room, decoder->next, number);
    return end;
}

static bool decode_part(decoding *decoder)
{
    const char *end = hlo_dtype_is(decoder->part, HLO_KIND_FLOAT) ? decode_float(decoder) : decode_bits(decoder);

    if (!end || mlir_is_word_char(*end))
        return refuse(decoder, "is not an element");
    decoder->at = *end == ',' ? end : hlo_mlir_after_space(end);
    decoder->next++;
    return mlir_ok(decoder->file);
}

static bool decode_element(decoding *decoder)
{
    if (decoder->part == decoder->shape.dtype)
        return decode_part(decoder);
    return (accept(decoder, '(') && decode_part(decoder) && accept(decoder, ',') && decode_part(decoder) &&
            accept(decoder, ')')) ||
           refuse(decoder, "is not part of a pair (real, imaginary)");
}

static bool decode_dimension(decoding *decoder, int d)
{
    if (d == decoder->shape.rank)
        return decode_element(decoder);
    if (!accept(decoder, '['))
        return refuse(decoder, "stands where a list should start");

    int64_t size = decoder->shape.dims[d], count = 0;
    bool more = *decoder->at != ']';
    for (; more && count < size; count++, more = accept(decoder, ','))
        if (!decode_dimension(decoder, d + 1))
            return false;
    if (more || (count < size && *decoder->at == ']'))
        return MLIR_FAIL(decoder->file, "a constant of type %s has %s%" PRId64 " items along dimension %d",
                         hlo_shape_text(decoder->shape).text, more ? "more than " : "only ", count, d);
    return accept(decoder, ']') || refuse(decoder, "stands where ',' or ']' should");
}

static void decode_literal(decoding *decoder, mlir_text text)
{
    bool is_list = *text.at == '[';

    decoder->at = text.at;
    if (text.length == 0 && decoder->shape.count == 0)
        return;
    /* This keeps a short file from asking for much memory. */
    if ((is_list || text.length == 0) && (uint64_t)decoder->shape.count > text.length)
        MLIR_FAIL(decoder->file, "a constant of type %s has too few elements", hlo_shape_text(decoder->shape).text);
    else if (make_room(decoder, is_list ? decoder->shape.count : 1) &&
             (is_list ? decode_dimension(decoder, 0) : decode_element(decoder)) && *decoder->at != '>')
        refuse(decoder, "follows the elements");
}

/* Pushes the row-major position of each element that a sparse literal lists. One number alone stands for each index of
 * one element. */
static void push_sparse_positions(decoding *decoder)
{
    mlir_file *file = decoder->file;
    bool is_splat = *decoder->at != '[';
    int64_t position = 0;
    int depth = 0, d = 0;

    do {
        mlir_digits digits;
        const char *end = hlo_mlir_scan_integer(decoder->at, &digits);
        if (end == decoder->at) {
            int change = accept(decoder, '[') - accept(decoder, ']');
            if (change == 0 && !accept(decoder, ',') && decoder->at == end)
                refuse(decoder, "is not an index");
            depth += change;
            continue;
        }
        do {
            if (d == decoder->shape.rank || digits.is_negative || digits.overflows ||
                digits.magnitude >= (uint64_t)decoder->shape.dims[d]) {
                refuse(decoder, "is an index that is out of range");
                return;
            }
            position = position * decoder->shape.dims[d++] + (int64_t)digits.magnitude;
        } while (is_splat && d < decoder->shape.rank);
        decoder->at = hlo_mlir_after_space(end);
        if (d == decoder->shape.rank) {
            MLIR_PUSH(file, &file->ints, position);
            position = d = 0;
        }
    } while (depth > 0 && mlir_ok(file));
    if (d > 0 || !accept(decoder, ','))
        refuse(decoder, "follows indices that are not whole");
}

/* The values are a list, or one for all. */
static void decode_sparse(decoding *decoder, mlir_text text)
{
    mlir_file *file = decoder->file;
    size_t mark = file->ints.count, parts = decoder->part == decoder->shape.dtype ? 1 : 2;

    if ((uint64_t)hlo_shape_bytes(decoder->shape) > file->config->max_file_bytes)
        hlo_builder_fail(file->builder, HLO_LIMIT, "a sparse constant of type %s is larger than max_file_bytes allows",
                         hlo_shape_text(decoder->shape).text);
    if (!mlir_ok(file) || !make_room(decoder, text.length ? decoder->shape.count : 1) || text.length == 0)
        return;
    decoder->at = text.at;
    push_sparse_positions(decoder);

    hlo_list positions = hlo_mlir_take_ints(file, mark);
    bool is_list = accept(decoder, '[');
    const char *values = decoder->at;
    for (int i = 0; i < positions.count && mlir_ok(file); i++) {
        if (!is_list)
            decoder->at = values;
        else if (i > 0 && !accept(decoder, ','))
            refuse(decoder, "stands where the next index's value should");
        decoder->next = (size_t)positions.at[i] * parts;
        decode_element(decoder);
    }
    if ((is_list && !accept(decoder, ']')) || *decoder->at != '>')
        refuse(decoder, "follows the elements");
}

/* A character below the first of a range wraps around to a large number, so one comparison tests the range. */
static inline unsigned char is_no_hex_digit(unsigned char c)
{
    return ((unsigned char)(c - '0') > '9' - '0') & ((unsigned char)((c | HLO_LOWER_CASE_BIT) - 'a') > 'f' - 'a');
}

/* The low four bits of '0' are 0, and those of 'a' and 'A' are 1. Only the letters have the bit LETTER_BIT. */
static inline unsigned char value_of_hex_digit(unsigned char c)
{
    enum { LOW_BITS = 15, LETTER_BIT = 6, A_LESS_ITS_LOW_BITS = 9 };

    return (unsigned char)((c & LOW_BITS) + A_LESS_ITS_LOW_BITS * (c >> LETTER_BIT));
}

/* Has no branch, so that compilers vectorize it. Gives whether all were digits. */
static bool decode_hex(const unsigned char *restrict digits, unsigned char *restrict bytes, size_t size)
{
    unsigned char bad = 0;

    for (size_t i = 0; i < size; i++) {
        unsigned char high = digits[2 * i], low = digits[2 * i + 1];

        bad |= is_no_hex_digit(high) | is_no_hex_digit(low);
        bytes[i] = (unsigned char)(value_of_hex_digit(high) << 4 | value_of_hex_digit(low));
    }
    return !bad;
}

/* Turns little-endian parts into the host's, and clears the bits above a narrow one. */
static void normalize(decoding *decoder)
{
    static const uint16_t probe = 1;
    const unsigned char *bytes = decoder->room;
    size_t width = hlo_dtypes[decoder->part].bytes;

    if (hlo_dtypes[decoder->part].bits >= 8 && *(const unsigned char *)&probe == 1)
        return;
    for (size_t i = 0; i < decoder->size / width; i++) {
        uint64_t bits = 0;

        for (size_t k = width; k-- > 0;)
            bits = bits << 8 | bytes[i * width + k];
        hlo_set_bits(decoder->part, decoder->room, i, decoder->part == HLO_PRED ? bits != 0 : bits);
    }
}

static void decode_bytes(decoding *decoder, const mlir_attr *attr)
{
    size_t size = attr->kind == MLIR_HEX ? attr->text.length / 2 : attr->text.length;
    size_t width = hlo_dtypes[decoder->shape.dtype].bytes;
    int64_t count = decoder->shape.count;
    bool is_packed = hlo_dtypes[decoder->part].bits == 1 && count > 1 && size == (uint64_t)hlo_ceil_div(count, 8);

    if (!is_packed && size != width && size != (uint64_t)count * width) {
        MLIR_FAIL(decoder->file, "a constant of type %s has %zu bytes, but needs %" PRId64,
                  hlo_shape_text(decoder->shape).text, size, hlo_shape_bytes(decoder->shape));
        return;
    }
    if (size == 0 || !make_room(decoder, size == width && !is_packed ? 1 : count))
        return;
    unsigned char *bytes = decoder->room;
    if (attr->kind == MLIR_RAW)
        memcpy(bytes, attr->text.at, size);
    else if (attr->text.length % 2 || !decode_hex((const unsigned char *)attr->text.at, bytes, size))
        MLIR_FAIL(decoder->file, "a constant's bytes must be pairs of hexadecimal digits");
    /* From the end, so that no bit is overwritten before it is read. */
    for (size_t i = is_packed ? decoder->size : 0; i-- > 0;)
        bytes[i] = bytes[i / 8] >> i % 8 & 1;
    normalize(decoder);
}

static void decode_resource(decoding *decoder, mlir_text name)
{
    const mlir_attr *blob = hlo_mlir_lookup(&decoder->file->resources, name);

    if (mlir_is(name, "__elided__"))
        MLIR_FAIL(decoder->file, "this constant's data was elided when the module was printed; print it again without "
                                 "--mlir-elide-elementsattrs-if-larger or large_elements_limit");
    else if (!blob)
        MLIR_FAIL(decoder->file,
                  "the file lacks the resource blob %.*s, which belongs in its {-# dialect_resources #-} "
                  "section",
                  MLIR_SHOW(name));
    else
        decode_bytes(decoder, blob);
}

hlo_blob hlo_mlir_elements(mlir_file *file, mlir_attr *attr)
{
    if (attr->data)
        return (hlo_blob){attr->data, attr->count};
    hlo_type type = hlo_mlir_build_type(file, attr->type);
    if (!mlir_ok(file))
        return (hlo_blob){0};

    decoding decoder = {.file = file, .shape = hlo_type_storage(hlo_builder_graph(file->builder), type)};
    decoder.part = hlo_real_dtype(decoder.shape.dtype);
    if (!hlo_dtype_is(decoder.part, HLO_KIND_ANY) || decoder.shape.count == HLO_DYNAMIC)
        MLIR_FAIL(file, "a constant must be a tensor of static shape");
    else if (attr->kind == MLIR_LITERAL)
        decode_literal(&decoder, attr->text);
    else if (attr->kind == MLIR_SPARSE)
        decode_sparse(&decoder, attr->text);
    else if (attr->kind == MLIR_RESOURCE)
        decode_resource(&decoder, attr->text);
    else
        decode_bytes(&decoder, attr);
    attr->data = decoder.room;
    attr->count = decoder.shape.count ? decoder.size : 0;
    return (hlo_blob){attr->data, attr->count};
}
