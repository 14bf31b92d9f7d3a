#include "format/numpy/zip.h"

#include <string.h>

#include "base/little_endian.h"
#include "format/numpy/deflate.h"

/* A match of 258 bytes takes two bits at the least. */
enum { MAX_DEFLATE_RATIO = 1032 };

/* Where each field lies in its record, as PKWARE's APPNOTE has them. */
enum { END_ENTRY_COUNT = 10, END_FIRST_ENTRY = 16 };
enum { LOCATOR_END64 = 8, END64_ENTRY_COUNT = 32, END64_FIRST_ENTRY = 48 };
enum {
    ENTRY_FLAGS = 8,
    ENTRY_METHOD = 10,
    ENTRY_CRC = 16,
    ENTRY_PACKED_BYTES = 20,
    ENTRY_BYTES = 24,
    ENTRY_NAME_BYTES = 28,
    ENTRY_EXTRA_BYTES = 30,
    ENTRY_COMMENT_BYTES = 32,
    ENTRY_OFFSET = 42,
};
enum { LOCAL_NAME_BYTES = 26, LOCAL_EXTRA_BYTES = 28 };

static hlo_status corrupt(const char *cause, hlo_diag *diag)
{
    return hlo_fail(diag, HLO_INVALID, "the zip archive is corrupt: %s", cause);
}

static bool holds(const hlo_zip *zip, uint64_t offset, uint64_t size)
{
    return offset <= zip->size && size <= zip->size - offset;
}

static const uint8_t *record_at(const hlo_zip *zip, uint64_t offset, uint32_t signature, size_t size)
{
    return holds(zip, offset, size) && hlo_get_little32(zip->bytes + offset) == signature ? zip->bytes + offset : NULL;
}

hlo_status hlo_zip_open(const uint8_t *bytes, size_t size, hlo_zip *zip, hlo_diag *diag)
{
    const uint8_t *end = NULL;

    *zip = (hlo_zip){.bytes = bytes, .size = size};
    /* A comment may follow the last record. */
    for (size_t back = ZIP_END_SIZE; !end && back <= size && back <= ZIP_END_SIZE + UINT16_MAX; back++)
        end = record_at(zip, size - back, ZIP_END, ZIP_END_SIZE);
    if (!end)
        return hlo_fail(diag, HLO_INVALID, "the zip archive is truncated: its central directory is missing");
    zip->entries_left = hlo_get_little(end + END_ENTRY_COUNT, 2);
    zip->next_entry = hlo_get_little32(end + END_FIRST_ENTRY);

    const uint8_t *locator = record_at(zip, (uint64_t)(end - bytes) - ZIP_LOCATOR_SIZE, ZIP_LOCATOR, ZIP_LOCATOR_SIZE);
    if (locator) {
        end = record_at(zip, hlo_get_little(locator + LOCATOR_END64, 8), ZIP_END64, ZIP_END64_SIZE);
        if (!end)
            return corrupt("its zip64 record is missing", diag);
        zip->entries_left = hlo_get_little(end + END64_ENTRY_COUNT, 8);
        zip->next_entry = hlo_get_little(end + END64_FIRST_ENTRY, 8);
    }
    return HLO_OK;
}

static void read_extra_fields(const uint8_t *extra, size_t size, hlo_zip_member *member)
{
    uint64_t *const fields[] = {&member->size, &member->packed_size, &member->offset};

    for (size_t length; size >= 4; extra += length, size -= length) {
        length = 4 + (size_t)hlo_get_little(extra + 2, 2);
        if (length > size)
            return;
        if (hlo_get_little(extra, 2) != ZIP_EXTRA64)
            continue;
        for (size_t i = 0, at = 4; i < HLO_COUNT(fields) && at + 8 <= length; i++)
            if (*fields[i] == ZIP_SEE_EXTRA) {
                *fields[i] = hlo_get_little(extra + at, 8);
                at += 8;
            }
    }
}

static hlo_status read_entry(hlo_zip *zip, hlo_zip_member *member, hlo_diag *diag)
{
    const uint8_t *entry = record_at(zip, zip->next_entry, ZIP_ENTRY, ZIP_ENTRY_SIZE);

    if (!entry)
        return corrupt("its central directory is not where it should be", diag);
    size_t name_size = (size_t)hlo_get_little(entry + ENTRY_NAME_BYTES, 2),
           extra_size = (size_t)hlo_get_little(entry + ENTRY_EXTRA_BYTES, 2);
    uint64_t entry_size = ZIP_ENTRY_SIZE + name_size + extra_size + hlo_get_little(entry + ENTRY_COMMENT_BYTES, 2);
    if (!holds(zip, zip->next_entry, entry_size))
        return corrupt("its central directory runs past the end", diag);

    *member = (hlo_zip_member){.name = (const char *)entry + ZIP_ENTRY_SIZE,
                               .name_size = name_size,
                               .flags = (unsigned)hlo_get_little(entry + ENTRY_FLAGS, 2),
                               .method = (unsigned)hlo_get_little(entry + ENTRY_METHOD, 2),
                               .crc = hlo_get_little32(entry + ENTRY_CRC),
                               .packed_size = hlo_get_little32(entry + ENTRY_PACKED_BYTES),
                               .size = hlo_get_little32(entry + ENTRY_BYTES),
                               .offset = hlo_get_little32(entry + ENTRY_OFFSET)};
    read_extra_fields(entry + ZIP_ENTRY_SIZE + name_size, extra_size, member);
    zip->next_entry += entry_size;
    zip->entries_left--;
    return HLO_OK;
}

hlo_status hlo_zip_next(hlo_zip *zip, hlo_zip_member *member, hlo_diag *diag)
{
    HLO_TRY(read_entry(zip, member, diag));
    if (member->flags & ZIP_ENCRYPTED)
        return hlo_fail(diag, HLO_UNSUPPORTED, "the zip archive is encrypted");
    if (member->method != ZIP_STORED && member->method != ZIP_DEFLATED)
        return hlo_fail(diag, HLO_UNSUPPORTED,
                        "the zip archive uses compression method %u; save it with np.savez or np.savez_compressed",
                        member->method);

    const uint8_t *local = record_at(zip, member->offset, ZIP_LOCAL, ZIP_LOCAL_SIZE);
    if (!local)
        return corrupt("a member is not where the directory says", diag);
    uint64_t start = member->offset + ZIP_LOCAL_SIZE + hlo_get_little(local + LOCAL_NAME_BYTES, 2) +
                     hlo_get_little(local + LOCAL_EXTRA_BYTES, 2);
    if (!holds(zip, start, member->packed_size))
        return corrupt("a member runs past the end", diag);
    member->packed = zip->bytes + start;

    zip->packed_bytes += member->packed_size;
    if (zip->packed_bytes > zip->size)
        return corrupt("its members overlap", diag);
    if (member->method == ZIP_STORED ? member->size != member->packed_size
                                     : member->size / MAX_DEFLATE_RATIO > member->packed_size)
        return corrupt("a member claims a size that its data cannot have", diag);
    return HLO_OK;
}

hlo_status hlo_zip_unpack(const hlo_config *config, const hlo_zip_member *member, const hlo_crc_tables *tables,
                          uint8_t *to, hlo_diag *diag)
{
    if (member->method == ZIP_STORED)
        hlo_copy_input(config, to, member->packed, (size_t)member->size);
    else if (!hlo_inflate(config, member->packed, (size_t)member->packed_size, to, (size_t)member->size))
        return corrupt("the compressed data is damaged", diag);
    if (hlo_crc_extend(tables, 0, to, (size_t)member->size) != member->crc)
        return corrupt("the checksum does not match", diag);
    return HLO_OK;
}
