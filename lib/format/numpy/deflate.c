/* Compresses block by block: greedy matches within the block, then Huffman codes made for it. */
#include "format/numpy/deflate.h"

#include <string.h>

#include "base/little_endian.h"

enum { BLOCK_BYTES = 65535, WINDOW = 32768, MIN_MATCH = 4, MAX_MATCH = 258, HASH_BITS = 14 };

typedef struct {
    uint32_t frequency[DEFLATE_LITERAL_CODES];
    uint8_t lengths[DEFLATE_LITERAL_CODES];
    uint16_t codes[DEFLATE_LITERAL_CODES];
} alphabet;

/* A match, or with a distance of 0 the literal `length`. */
typedef struct {
    uint16_t length, distance;
} token;

struct hlo_deflater {
    hlo_write_fn write;
    void *user;
    uint64_t bits;
    unsigned bit_count;
    size_t out_size, token_count;
    alphabet literals, distances;
    uint16_t last_seen[1 << HASH_BITS];
    token tokens[BLOCK_BYTES];
    uint8_t out[2 * BLOCK_BYTES + 512]; /* no byte costs more than 15 bits */
};

hlo_deflater *hlo_deflater_new(const hlo_config *config, hlo_write_fn write, void *user)
{
    hlo_deflater *deflater = hlo_allocate(config, 1, sizeof *deflater);

    if (deflater) {
        deflater->write = write;
        deflater->user = user;
    }
    return deflater;
}

static void put_bits(hlo_deflater *d, unsigned value, unsigned count)
{
    d->bits |= (uint64_t)value << d->bit_count;
    for (d->bit_count += count; d->bit_count >= 8; d->bit_count -= 8, d->bits >>= 8)
        d->out[d->out_size++] = (uint8_t)d->bits;
}

/* The last of `count` codes whose range starts at or below `value`. */
static unsigned code_for(hlo_deflate_range (*range_of)(unsigned), unsigned count, unsigned value)
{
    unsigned code = 0;

    for (unsigned step = 16; step; step /= 2)
        if (code + step < count && range_of(code + step).base <= value)
            code += step;
    return code;
}

static unsigned literal_symbol(token t)
{
    enum { FIRST = DEFLATE_END_OF_BLOCK + 1 };

    return t.distance ? FIRST + code_for(hlo_length_range, DEFLATE_LITERAL_CODES - FIRST, t.length) : t.length;
}

static unsigned distance_symbol(token t)
{
    return code_for(hlo_distance_range, DEFLATE_DISTANCE_CODES, t.distance);
}

static token next_token(hlo_deflater *d, const uint8_t *bytes, size_t size, size_t at)
{
    if (size - at >= MIN_MATCH) {
        uint16_t *seen = &d->last_seen[hlo_get_little32(bytes + at) * UINT32_C(2654435761) >> (32 - HASH_BITS)];
        size_t earlier = *seen, length = 0; /* may be left from another block, so it is only a guess */
        *seen = (uint16_t)at;
        if (earlier < at && at - earlier <= WINDOW)
            while (length < MAX_MATCH && at + length < size && bytes[earlier + length] == bytes[at + length])
                length++;
        if (length >= MIN_MATCH)
            return (token){(uint16_t)length, (uint16_t)(at - earlier)};
    }
    return (token){bytes[at], 0};
}

static void find_tokens(hlo_deflater *d, const uint8_t *bytes, size_t size)
{
    /* Decoders want two codes at least in each alphabet. */
    d->literals = (alphabet){.frequency = {[DEFLATE_END_OF_BLOCK] = 1}};
    d->distances = (alphabet){.frequency = {1, 1}};
    d->token_count = 0;
    for (size_t at = 0; at < size;) {
        token t = d->tokens[d->token_count++] = next_token(d, bytes, size, at);
        d->literals.frequency[literal_symbol(t)]++;
        if (t.distance)
            d->distances.frequency[distance_symbol(t)]++;
        at += t.distance ? t.length : 1;
    }
}

/* Takes the lightest tree out of the forest, in which a weight of 0 is no tree. Returns -1 if it is empty. */
static int take_lightest(uint32_t *weights, int count, uint32_t *sum)
{
    int lightest = -1;

    for (int i = 0; i < count; i++)
        if (weights[i] && (lightest < 0 || weights[i] < weights[lightest]))
            lightest = i;
    if (lightest >= 0) {
        *sum += weights[lightest];
        weights[lightest] = 0;
    }
    return lightest;
}

/* Huffman's algorithm. Returns the longest length. */
static unsigned choose_lengths(alphabet *a)
{
    uint32_t weights[2 * DEFLATE_LITERAL_CODES];
    uint16_t parents[2 * DEFLATE_LITERAL_CODES] = {0};
    unsigned longest = 0;

    memcpy(weights, a->frequency, sizeof a->frequency);
    for (int nodes = DEFLATE_LITERAL_CODES;; nodes++) {
        weights[nodes] = 0;
        int left = take_lightest(weights, nodes, &weights[nodes]);
        int right = take_lightest(weights, nodes, &weights[nodes]);
        if (left < 0 || right < 0)
            break;
        parents[left] = parents[right] = (uint16_t)nodes;
    }
    for (int symbol = 0; symbol < DEFLATE_LITERAL_CODES; symbol++) {
        a->lengths[symbol] = 0;
        for (int node = symbol; parents[node]; node = parents[node])
            a->lengths[symbol]++;
        if (a->lengths[symbol] > longest)
            longest = a->lengths[symbol];
    }
    return longest;
}

static void choose_codes(alphabet *a)
{
    while (choose_lengths(a) > DEFLATE_MAX_BITS) /* flatter frequencies give a shallower tree */
        for (int symbol = 0; symbol < DEFLATE_LITERAL_CODES; symbol++)
            a->frequency[symbol] = (a->frequency[symbol] + 1) / 2;
    hlo_huffman_codes(a->lengths, DEFLATE_LITERAL_CODES, a->codes);
}

static void put_symbol(hlo_deflater *d, const alphabet *a, unsigned symbol)
{
    put_bits(d, a->codes[symbol], a->lengths[symbol]);
}

/* Each length takes four bits. Coding runs of them would save little beside a whole block. */
static void put_codes(hlo_deflater *d)
{
    alphabet plain = {0};

    memset(plain.lengths, 4, DEFLATE_MAX_BITS + 1);
    hlo_huffman_codes(plain.lengths, DEFLATE_LENGTH_CODES, plain.codes);
    put_bits(d, DEFLATE_LITERAL_CODES - DEFLATE_LEAST_LITERAL_CODES, DEFLATE_LITERAL_COUNT_BITS);
    put_bits(d, DEFLATE_DISTANCE_CODES - DEFLATE_LEAST_DISTANCE_CODES, DEFLATE_DISTANCE_COUNT_BITS);
    put_bits(d, DEFLATE_LENGTH_CODES - DEFLATE_LEAST_LENGTH_CODES, DEFLATE_LENGTH_COUNT_BITS);
    for (int i = 0; i < DEFLATE_LENGTH_CODES; i++)
        put_bits(d, plain.lengths[hlo_deflate_length_order[i]], 3);
    for (int i = 0; i < DEFLATE_LITERAL_CODES; i++)
        put_symbol(d, &plain, d->literals.lengths[i]);
    for (int i = 0; i < DEFLATE_DISTANCE_CODES; i++)
        put_symbol(d, &plain, d->distances.lengths[i]);
}

static void put_token(hlo_deflater *d, token t)
{
    unsigned symbol = literal_symbol(t);

    put_symbol(d, &d->literals, symbol);
    if (!t.distance)
        return;
    hlo_deflate_range range = hlo_length_range(symbol - DEFLATE_END_OF_BLOCK - 1);
    put_bits(d, t.length - range.base, range.extra_bits);
    symbol = distance_symbol(t);
    range = hlo_distance_range(symbol);
    put_symbol(d, &d->distances, symbol);
    put_bits(d, t.distance - range.base, range.extra_bits);
}

static void put_dynamic_block(hlo_deflater *d, const uint8_t *bytes, size_t size)
{
    find_tokens(d, bytes, size);
    choose_codes(&d->literals);
    choose_codes(&d->distances);
    put_bits(d, 2 * DEFLATE_DYNAMIC, 3);
    put_codes(d);
    for (size_t i = 0; i < d->token_count; i++)
        put_token(d, d->tokens[i]);
    put_symbol(d, &d->literals, DEFLATE_END_OF_BLOCK);
}

static void put_stored_header(hlo_deflater *d, size_t size, bool last)
{
    put_bits(d, 2 * DEFLATE_STORED + last, 3);
    put_bits(d, 0, (8 - d->bit_count) % 8);
    put_bits(d, (unsigned)size, 16);
    put_bits(d, (unsigned)size ^ UINT16_MAX, 16);
}

static hlo_status flush(hlo_deflater *d)
{
    size_t size = d->out_size;

    d->out_size = 0;
    return d->write(d->user, d->out, size);
}

hlo_status hlo_deflate(hlo_deflater *deflater, const uint8_t *bytes, size_t size)
{
    for (size_t part; size; bytes += part, size -= part) {
        uint64_t bits = deflater->bits;
        unsigned bit_count = deflater->bit_count;

        part = size < BLOCK_BYTES ? size : BLOCK_BYTES;
        put_dynamic_block(deflater, bytes, part);
        if (deflater->out_size > part) {
            deflater->bits = bits;
            deflater->bit_count = bit_count;
            deflater->out_size = 0;
            put_stored_header(deflater, part, false);
            memcpy(deflater->out + deflater->out_size, bytes, part);
            deflater->out_size += part;
        }
        HLO_TRY(flush(deflater));
    }
    return HLO_OK;
}

hlo_status hlo_deflate_end(hlo_deflater *deflater)
{
    put_stored_header(deflater, 0, true);
    return flush(deflater);
}
