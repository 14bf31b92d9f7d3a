/* Little-endian integers of up to 8 bytes, on any host. */
#ifndef HLO_BASE_LITTLE_ENDIAN_H
#define HLO_BASE_LITTLE_ENDIAN_H

#include <stdint.h>

static inline uint64_t hlo_get_little(const uint8_t *from, int size)
{
    uint64_t value = 0;

    while (size--)
        value = value << 8 | from[size];
    return value;
}

/* Spelled out, so that compilers make it one load. */
static inline uint32_t hlo_get_little32(const uint8_t *from)
{
    return from[0] | (uint32_t)from[1] << 8 | (uint32_t)from[2] << 16 | (uint32_t)from[3] << 24;
}

/* Returns the end of what it wrote. */
static inline uint8_t *hlo_put_little(uint8_t *to, uint64_t value, int size)
{
    for (; size--; value >>= 8)
        *to++ = (uint8_t)value;
    return to;
}

#endif
