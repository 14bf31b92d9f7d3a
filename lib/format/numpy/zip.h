/* Reads zip archives, as PKWARE's APPNOTE lays them out: members, their directory, and a record that locates it. */
#ifndef HLO_FORMAT_NUMPY_ZIP_H
#define HLO_FORMAT_NUMPY_ZIP_H

#include "base/crc32.h"

/* Each record's signature and fixed size. */
enum {
    ZIP_LOCAL = 0x04034b50,
    ZIP_LOCAL_SIZE = 30,
    ZIP_DESCRIPTOR = 0x08074b50,
    ZIP_ENTRY = 0x02014b50,
    ZIP_ENTRY_SIZE = 46,
    ZIP_END64 = 0x06064b50,
    ZIP_END64_SIZE = 56,
    ZIP_LOCATOR = 0x07064b50,
    ZIP_LOCATOR_SIZE = 20,
    ZIP_END = 0x06054b50,
    ZIP_END_SIZE = 22
};
enum { ZIP_STORED = 0, ZIP_DEFLATED = 8 };
enum { ZIP_ENCRYPTED = 1, ZIP_SIZES_FOLLOW = 8, ZIP_UTF8_NAME = 0x800 };

/* A 32-bit field with this value has its real one in the extra field ZIP_EXTRA64. */
#define ZIP_SEE_EXTRA UINT32_MAX
enum { ZIP_EXTRA64 = 1 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint64_t next_entry, entries_left;
    uint64_t packed_bytes; /* of the members so far */
} hlo_zip;

typedef struct {
    const char *name;
    size_t name_size;
    unsigned flags, method;
    uint32_t crc;
    uint64_t size, packed_size, offset;
    const uint8_t *packed;
} hlo_zip_member;

hlo_status hlo_zip_open(const uint8_t *bytes, size_t size, hlo_zip *zip, hlo_diag *diag);

/* Call it while entries are left. The member lies inside the archive, and its size is one that it can unpack to. */
hlo_status hlo_zip_next(hlo_zip *zip, hlo_zip_member *member, hlo_diag *diag);

/* Fills member->size bytes, and verifies their checksum. */
hlo_status hlo_zip_unpack(const hlo_config *config, const hlo_zip_member *member, const hlo_crc_tables *tables,
                          uint8_t *to, hlo_diag *diag);

#endif
