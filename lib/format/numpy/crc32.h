/* Zip's checksum, sixteen bytes at a step. */
#ifndef HLO_FORMAT_NUMPY_CRC32_H
#define HLO_FORMAT_NUMPY_CRC32_H

#include "base/memory.h"

/* Entry [k][b] is the remainder of byte b with k zero bytes after it. */
typedef struct {
    uint32_t of[16][256];
} hlo_crc_tables;

/* The caller releases them. NULL if memory runs out. */
hlo_crc_tables *hlo_crc_tables_new(const hlo_config *config);

/* Extends `crc`, which starts as 0, over more bytes. */
uint32_t hlo_crc_extend(const hlo_crc_tables *tables, uint32_t crc, const uint8_t *bytes, size_t size);

#endif
