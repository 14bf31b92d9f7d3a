/* Characters, as the readers and printers see them. Unlike <ctype.h>, nothing here depends on the locale. */
#ifndef HLO_FORMAT_CHARACTERS_H
#define HLO_FORMAT_CHARACTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An ASCII letter in lower case has this bit, and is otherwise the same as in upper case. */
enum { HLO_LOWER_CASE_BIT = 0x20 };

static inline bool hlo_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool hlo_is_letter(char c)
{
    return (c | HLO_LOWER_CASE_BIT) >= 'a' && (c | HLO_LOWER_CASE_BIT) <= 'z';
}

static inline char hlo_lower_case(char c)
{
    return (char)(hlo_is_letter(c) ? c | HLO_LOWER_CASE_BIT : c);
}

/* The value of a hexadecimal digit, or -1. */
static inline int hlo_hex_digit(char c)
{
    if (hlo_is_digit(c))
        return c - '0';

    char lower = hlo_lower_case(c);
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* The character that a backslash makes of `c` in MLIR's strings. */
static inline char hlo_escaped_character(char c)
{
    switch (c) {
    case 'n': return '\n';
    case 't': return '\t';
    default: return c;
    }
}

/* UTF-8 writes a character as a lead byte and up to three tail bytes. Each tail byte is a mark and six bits. */
enum { HLO_FIRST_NON_ASCII = 0x80, HLO_TAIL_MARK = 0x80, HLO_TAIL_BITS = 6, HLO_TAIL_MASK = 0x3f };

/* Gives how many bytes it has written. */
static inline size_t hlo_put_utf8(uint32_t code, unsigned char *to)
{
    enum { FIRST_OF_THREE_BYTES = 0x800, FIRST_OF_FOUR_BYTES = 0x10000 };
    static const unsigned char lead_marks[] = {0, 0xc0, 0xe0, 0xf0};
    size_t tail =
        (size_t)(code >= HLO_FIRST_NON_ASCII) + (code >= FIRST_OF_THREE_BYTES) + (code >= FIRST_OF_FOUR_BYTES);

    for (size_t i = tail; i > 0; i--, code >>= HLO_TAIL_BITS)
        to[i] = (unsigned char)(HLO_TAIL_MARK | (code & HLO_TAIL_MASK));
    to[0] = (unsigned char)(lead_marks[tail] | code);
    return tail + 1;
}

/* UTF-16 writes a character from HLO_FIRST_PAIRED on as two units, a high and a low surrogate, of ten bits each. */
enum {
    HLO_HIGH_SURROGATE = 0xd800,
    HLO_LOW_SURROGATE = 0xdc00,
    HLO_SURROGATE_MASK = 0x3ff,
    HLO_FIRST_PAIRED = 0x10000
};

static inline bool hlo_is_surrogate(uint32_t unit, uint32_t high_or_low)
{
    return (unit & ~(uint32_t)HLO_SURROGATE_MASK) == high_or_low;
}

static inline uint32_t hlo_join_surrogates(uint32_t high, uint32_t low)
{
    return HLO_FIRST_PAIRED + ((high & HLO_SURROGATE_MASK) << 10 | (low & HLO_SURROGATE_MASK));
}

#endif
