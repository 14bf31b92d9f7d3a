#include <string.h>

#include "format/numpy/deflate.h"

enum { FAST_BITS = 10, MAX_SYMBOLS = 288, NO_SYMBOL = MAX_SYMBOLS };

const uint8_t hlo_deflate_length_order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};

bool hlo_huffman_codes(const uint8_t *lengths, unsigned count, uint16_t *codes)
{
    unsigned code = 0;

    for (unsigned length = 1; length <= DEFLATE_MAX_BITS; length++, code *= 2)
        for (unsigned symbol = 0; symbol < count; symbol++) {
            if (lengths[symbol] != length)
                continue;
            if (code >> length)
                return false;
            codes[symbol] = 0;
            for (unsigned bit = 0; bit < length; bit++)
                codes[symbol] |= (code >> bit & 1) << (length - 1 - bit);
            code++;
        }
    return true;
}

typedef struct {
    uint16_t fast[1 << FAST_BITS]; /* by the next bits: 16 * symbol + length, or 0 for a longer code */
    uint16_t count[DEFLATE_MAX_BITS + 1];
    uint16_t sorted[MAX_SYMBOLS]; /* the symbols, in the order of their codes */
} decoder;

typedef struct {
    const uint8_t *from;
    size_t from_size, read; /* `read` runs past the size, over imagined zeros */
    uint64_t bits;
    unsigned bit_count;
    uint8_t *to;
    size_t to_size, written;
} stream;

static inline void refill(stream *s)
{
    for (; s->bit_count <= 56; s->bit_count += 8, s->read++)
        s->bits |= (uint64_t)(s->read < s->from_size ? s->from[s->read] : 0) << s->bit_count;
}

static inline unsigned take(stream *s, unsigned count)
{
    if (s->bit_count < count)
        refill(s);
    unsigned value = (unsigned)s->bits & ((1U << count) - 1);
    s->bits >>= count;
    s->bit_count -= count;
    return value;
}

static bool overran(const stream *s)
{
    return s->read - s->bit_count / 8 > s->from_size;
}

static bool make_decoder(decoder *d, const uint8_t *lengths, unsigned count)
{
    uint16_t codes[MAX_SYMBOLS];
    unsigned sorted = 0;

    if (!hlo_huffman_codes(lengths, count, codes))
        return false;
    memset(d, 0, sizeof *d);
    for (unsigned length = 1; length <= DEFLATE_MAX_BITS; length++)
        for (unsigned symbol = 0; symbol < count; symbol++) {
            if (lengths[symbol] != length)
                continue;
            d->count[length]++;
            d->sorted[sorted++] = (uint16_t)symbol;
            for (unsigned i = codes[symbol]; length <= FAST_BITS && i < 1 << FAST_BITS; i += 1U << length)
                d->fast[i] = (uint16_t)(16 * symbol + length);
        }
    return true;
}

static unsigned decode_bit_by_bit(stream *s, const decoder *d)
{
    unsigned rank = 0, shorter = 0; /* `rank` is the code less the first one of its length */

    for (unsigned length = 1; length <= DEFLATE_MAX_BITS; length++) {
        rank = 2 * rank + take(s, 1);
        if (rank < d->count[length])
            return d->sorted[shorter + rank];
        rank -= d->count[length];
        shorter += d->count[length];
    }
    return NO_SYMBOL;
}

static inline unsigned decode(stream *s, const decoder *d)
{
    if (s->bit_count < FAST_BITS)
        refill(s);
    unsigned entry = d->fast[s->bits % (1 << FAST_BITS)];
    if (!entry)
        return decode_bit_by_bit(s, d);
    take(s, entry % 16);
    return entry / 16;
}

static bool copy_match(stream *s, unsigned length_code, const decoder *distances)
{
    hlo_deflate_range range = hlo_length_range(length_code);
    size_t length = range.base + take(s, range.extra_bits);
    unsigned distance_code = decode(s, distances);

    if (distance_code >= DEFLATE_DISTANCE_CODES)
        return false;
    range = hlo_distance_range(distance_code);
    size_t distance = range.base + take(s, range.extra_bits);
    if (distance > s->written || length > s->to_size - s->written)
        return false;
    uint8_t *to = s->to + s->written;
    const uint8_t *from = to - distance;
    s->written += length;
    while (length--) /* the two may overlap, which repeats a pattern */
        *to++ = *from++;
    return true;
}

/* `lengths` holds those of the literal code, then those of the distance code. */
static bool read_symbols(stream *s, const uint8_t *lengths, unsigned literal_count, unsigned distance_count)
{
    decoder literals, distances;

    if (!make_decoder(&literals, lengths, literal_count) ||
        !make_decoder(&distances, lengths + literal_count, distance_count))
        return false;
    for (;;) {
        unsigned symbol = decode(s, &literals);
        if (symbol < DEFLATE_END_OF_BLOCK && s->written < s->to_size)
            s->to[s->written++] = (uint8_t)symbol;
        else if (symbol <= DEFLATE_END_OF_BLOCK || symbol >= DEFLATE_LITERAL_CODES)
            return symbol == DEFLATE_END_OF_BLOCK;
        else if (!copy_match(s, symbol - DEFLATE_END_OF_BLOCK - 1, &distances))
            return false;
    }
}

static bool read_stored_block(stream *s)
{
    take(s, s->bit_count % 8);
    size_t size = take(s, 16), complement = take(s, 16);

    if ((size ^ complement) != UINT16_MAX || overran(s))
        return false;
    s->read -= s->bit_count / 8;
    s->bits = s->bit_count = 0;
    if (size > s->from_size - s->read || size > s->to_size - s->written)
        return false;
    memcpy(s->to + s->written, s->from + s->read, size);
    s->read += size;
    s->written += size;
    return true;
}

static bool read_fixed_block(stream *s)
{
    /* The length of each symbol's code, in runs, as section 3.2.6 of RFC 1951 has them. */
    static const struct {
        unsigned end;
        uint8_t bits;
    } runs[] = {{144, 8}, {256, 9}, {280, 7}, {MAX_SYMBOLS, 8}, {MAX_SYMBOLS + DEFLATE_DISTANCE_CODES, 5}};
    uint8_t lengths[MAX_SYMBOLS + DEFLATE_DISTANCE_CODES];

    for (unsigned run = 0, symbol = 0; run < HLO_COUNT(runs); run++)
        while (symbol < runs[run].end)
            lengths[symbol++] = runs[run].bits;
    return read_symbols(s, lengths, MAX_SYMBOLS, DEFLATE_DISTANCE_CODES);
}

/* In the header of a dynamic block, a symbol below these is one code's length. Each of these is a run of lengths. */
enum { REPEAT_LAST = 16, FEW_ZEROS, MANY_ZEROS };
static const hlo_deflate_range run_lengths[] = {{3, 2}, {3, 3}, {11, 7}};

static bool read_dynamic_block(stream *s)
{
    uint8_t lengths[MAX_SYMBOLS + 32] = {0};
    unsigned literal_count = DEFLATE_LEAST_LITERAL_CODES + take(s, DEFLATE_LITERAL_COUNT_BITS);
    unsigned distance_count = DEFLATE_LEAST_DISTANCE_CODES + take(s, DEFLATE_DISTANCE_COUNT_BITS);
    unsigned length_count = DEFLATE_LEAST_LENGTH_CODES + take(s, DEFLATE_LENGTH_COUNT_BITS);
    decoder d;

    for (unsigned i = 0; i < length_count; i++)
        lengths[hlo_deflate_length_order[i]] = (uint8_t)take(s, 3);
    if (!make_decoder(&d, lengths, DEFLATE_LENGTH_CODES))
        return false;
    for (unsigned at = 0, total = literal_count + distance_count; at < total;) {
        unsigned symbol = decode(s, &d);
        if (symbol < REPEAT_LAST) {
            lengths[at++] = (uint8_t)symbol;
            continue;
        }
        if (symbol > MANY_ZEROS || (symbol == REPEAT_LAST && at == 0))
            return false;

        hlo_deflate_range range = run_lengths[symbol - REPEAT_LAST];
        unsigned run = range.base + take(s, range.extra_bits);
        if (run > total - at)
            return false;
        memset(lengths + at, symbol == REPEAT_LAST ? lengths[at - 1] : 0, run);
        at += run;
    }
    return read_symbols(s, lengths, literal_count, distance_count);
}

static bool read_block(stream *s)
{
    switch (take(s, 2)) {
    case DEFLATE_STORED: return read_stored_block(s);
    case DEFLATE_FIXED: return read_fixed_block(s);
    case DEFLATE_DYNAMIC: return read_dynamic_block(s);
    default: return false;
    }
}

bool hlo_inflate(const hlo_config *config, const uint8_t *from, size_t from_size, uint8_t *to, size_t to_size)
{
    stream s = {.from = from, .from_size = from_size, .to = to, .to_size = to_size};
    size_t passed = 0;

    for (bool last = false; !last;) {
        last = take(&s, 1);
        if (!read_block(&s) || overran(&s))
            return false;
        size_t read = s.read < from_size ? s.read : from_size;
        if (last || read >= passed + HLO_INPUT_STRETCH) {
            hlo_pass_input(config, from + passed, read - passed);
            passed = read;
        }
    }
    return s.written == to_size;
}
