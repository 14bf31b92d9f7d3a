/* The checksum of zip files and images, sixteen bytes at a step. */
#ifndef HLO_BASE_CRC32_H
#define HLO_BASE_CRC32_H

#include "base/memory.h"

/* Divides eight more bits by the polynomial, which is written here with its lowest power first. */
static inline uint32_t hlo_crc_shift_byte(uint32_t remainder)
{
    for (int bit = 0; bit < 8; bit++)
        remainder = remainder >> 1 ^ (remainder & 1) * UINT32_C(0xedb88320);
    return remainder;
}

/* Entry [k][b] is the remainder of byte b with k zero bytes after it. */
typedef struct {
    uint32_t of[16][256];
} hlo_crc_tables;

/* The caller releases them. NULL if memory runs out. */
hlo_crc_tables *hlo_crc_tables_new(const hlo_config *config);

/* Extends `crc`, which starts as 0, over more bytes. */
uint32_t hlo_crc_extend(const hlo_crc_tables *tables, uint32_t crc, const uint8_t *bytes, size_t size);

#endif
