#include "base/crc32.h"

#include "base/little_endian.h"

hlo_crc_tables *hlo_crc_tables_new(const hlo_config *config)
{
    hlo_crc_tables *tables = hlo_allocate(config, 1, sizeof *tables);

    if (!tables)
        return NULL;
    for (uint32_t byte = 0; byte < 256; byte++)
        tables->of[0][byte] = hlo_crc_shift_byte(byte);
    for (int k = 1; k < 16; k++)
        for (int byte = 0; byte < 256; byte++)
            tables->of[k][byte] = tables->of[k - 1][byte] >> 8 ^ tables->of[0][tables->of[k - 1][byte] & 0xff];
    return tables;
}

static inline uint32_t fold_word(const uint32_t (*of)[256], uint32_t word)
{
    return of[3][word & 0xff] ^ of[2][word >> 8 & 0xff] ^ of[1][word >> 16 & 0xff] ^ of[0][word >> 24];
}

static inline uint32_t fold_bytes(const uint32_t (*of)[256], const uint8_t *bytes)
{
    return of[3][bytes[0]] ^ of[2][bytes[1]] ^ of[1][bytes[2]] ^ of[0][bytes[3]];
}

uint32_t hlo_crc_extend(const hlo_crc_tables *tables, uint32_t crc, const uint8_t *bytes, size_t size)
{
    crc = ~crc;
    for (; size >= 16; size -= 16, bytes += 16)
        crc = fold_bytes(tables->of, bytes + 12) ^ fold_bytes(tables->of + 4, bytes + 8) ^
              fold_bytes(tables->of + 8, bytes + 4) ^ fold_word(tables->of + 12, crc ^ hlo_get_little32(bytes));
    for (; size; size--)
        crc = crc >> 8 ^ tables->of[0][(crc ^ *bytes++) & 0xff];
    return ~crc;
}
