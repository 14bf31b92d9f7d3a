/* The DEFLATE format of RFC 1951, in both directions. */
#ifndef HLO_FORMAT_NUMPY_DEFLATE_H
#define HLO_FORMAT_NUMPY_DEFLATE_H

#include "base/memory.h"

/* Whether `from` is a valid stream of exactly `to_size` bytes. */
bool hlo_inflate(const hlo_config *config, const uint8_t *from, size_t from_size, uint8_t *to, size_t to_size);

typedef struct hlo_deflater hlo_deflater;

/* Sends what it makes to `write`. The caller releases it. NULL if memory runs out. */
hlo_deflater *hlo_deflater_new(const hlo_config *config, hlo_write_fn write, void *user);
hlo_status hlo_deflate(hlo_deflater *deflater, const uint8_t *bytes, size_t size);
/* Ends the stream, and leaves the deflater ready for another. */
hlo_status hlo_deflate_end(hlo_deflater *deflater);

/* What the two directions share. */

enum {
    DEFLATE_MAX_BITS = 15,
    DEFLATE_END_OF_BLOCK = 256,
    DEFLATE_LITERAL_CODES = 286, /* the bytes, the end of a block, and the lengths of matches */
    DEFLATE_DISTANCE_CODES = 30,
    DEFLATE_LENGTH_CODES = 19 /* of the code in which a block's two codes are written */
};
/* A dynamic block starts with how many codes of each kind it has, less the least that it may have, in so many bits. */
enum {
    DEFLATE_LEAST_LITERAL_CODES = 257,
    DEFLATE_LITERAL_COUNT_BITS = 5,
    DEFLATE_LEAST_DISTANCE_CODES = 1,
    DEFLATE_DISTANCE_COUNT_BITS = 5,
    DEFLATE_LEAST_LENGTH_CODES = 4,
    DEFLATE_LENGTH_COUNT_BITS = 4,
};
enum { DEFLATE_STORED, DEFLATE_FIXED, DEFLATE_DYNAMIC };

/* A code for a length or a distance stands for `base` plus the next `extra_bits` bits. */
typedef struct {
    unsigned base, extra_bits;
} hlo_deflate_range;

/* `code` counts from the first code after the end of a block. */
static inline hlo_deflate_range hlo_length_range(unsigned code)
{
    enum { SHORTEST = 3, LONGEST = 258, CODE_OF_LONGEST = 28 };

    if (code == CODE_OF_LONGEST)
        return (hlo_deflate_range){LONGEST, 0};
    if (code < 4)
        return (hlo_deflate_range){SHORTEST + code, 0};
    return (hlo_deflate_range){SHORTEST + ((4 + code % 4) << (code / 4 - 1)), code / 4 - 1};
}

static inline hlo_deflate_range hlo_distance_range(unsigned code)
{
    if (code < 2)
        return (hlo_deflate_range){1 + code, 0};
    return (hlo_deflate_range){1 + ((2 + code % 2) << (code / 2 - 1)), code / 2 - 1};
}

extern const uint8_t hlo_deflate_length_order[DEFLATE_LENGTH_CODES];

/* The canonical Huffman code with these lengths, each with its first bit lowest. False if there is no such code. */
bool hlo_huffman_codes(const uint8_t *lengths, unsigned count, uint16_t *codes);

#endif
