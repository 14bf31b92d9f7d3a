/* Writes a .npz file from start to end, so that it can go down a pipe. */
#include <hlo/arrays.h>

#include <string.h>

#include "base/little_endian.h"
#include "format/numpy/deflate.h"
#include "format/numpy/npy.h"
#include "format/numpy/zip.h"

enum { ZIP_VERSION = 20, ZIP64_VERSION = 45, JANUARY_1980 = 0x21, MAX_NAME = UINT16_MAX - 4, MAX_EXTRA = 28 };

typedef struct {
    hlo_write_fn write;
    void *user;
    const char *const *names;
    uint64_t written;
    hlo_crc_tables *tables;
    hlo_deflater *deflater; /* NULL if the members are stored */
    hlo_zip_member *members, *current;
} archive;

static hlo_status emit(void *user, const void *bytes, size_t size)
{
    archive *a = user;

    a->written += size;
    return size ? a->write(a->user, bytes, size) : HLO_OK;
}

static hlo_status measure(void *user, const void *bytes, size_t size)
{
    archive *a = user;

    a->current->size += size;
    a->current->crc = hlo_crc_extend(a->tables, a->current->crc, bytes, size);
    return HLO_OK;
}

static hlo_status compress(void *user, const void *bytes, size_t size)
{
    return hlo_deflate(((archive *)user)->deflater, bytes, size);
}

/* Decided before a member is compressed, so it leaves room for data that grows. */
static bool needs_zip64(const hlo_zip_member *member)
{
    return member->size >= INT32_MAX || member->offset >= INT32_MAX;
}

/* A member's local header and its entry in the directory differ only in a few fields. */
static hlo_status emit_header(archive *a, size_t index, bool in_directory)
{
    const hlo_zip_member *member = &a->members[index];
    bool wide = needs_zip64(member), sizes_follow = a->deflater && !in_directory;
    uint64_t size = sizes_follow ? 0 : member->size, packed_size = sizes_follow ? 0 : member->packed_size;
    uint8_t record[ZIP_ENTRY_SIZE], *at = record, extra[MAX_EXTRA], *extra_end = extra;
    char numbered[32] = "";

    hlo_append(numbered, sizeof numbered, "arr_%zu", index);
    const char *name = a->names ? a->names[index] : numbered;
    if (wide) {
        extra_end = hlo_put_little(hlo_put_little(extra, ZIP_EXTRA64, 2), in_directory ? 24 : 16, 2);
        extra_end = hlo_put_little(hlo_put_little(extra_end, size, 8), packed_size, 8);
        extra_end = hlo_put_little(extra_end, member->offset, in_directory ? 8 : 0);
    }
    at = hlo_put_little(at, in_directory ? ZIP_ENTRY : ZIP_LOCAL, 4);
    at = hlo_put_little(at, ZIP64_VERSION, in_directory ? 2 : 0); /* the writer's */
    at = hlo_put_little(at, wide ? ZIP64_VERSION : ZIP_VERSION, 2);
    at = hlo_put_little(at, ZIP_UTF8_NAME | (a->deflater ? ZIP_SIZES_FOLLOW : 0), 2);
    at = hlo_put_little(at, a->deflater ? ZIP_DEFLATED : ZIP_STORED, 2);
    at = hlo_put_little(at, JANUARY_1980 << 16, 4); /* a fixed time, so that equal results are equal files */
    at = hlo_put_little(at, sizes_follow ? 0 : member->crc, 4);
    at = hlo_put_little(at, wide ? ZIP_SEE_EXTRA : packed_size, 4);
    at = hlo_put_little(at, wide ? ZIP_SEE_EXTRA : size, 4);
    at = hlo_put_little(at, strlen(name) + 4, 2);
    at = hlo_put_little(at, (uint64_t)(extra_end - extra), 2);
    if (in_directory) {
        at = hlo_put_little(hlo_put_little(at, 0, 4), 0, 6); /* no comment, the first disk, no attributes */
        at = hlo_put_little(at, wide ? ZIP_SEE_EXTRA : member->offset, 4);
    }
    HLO_TRY(emit(a, record, (size_t)(at - record)));
    HLO_TRY(emit(a, name, strlen(name)));
    HLO_TRY(emit(a, ".npy", 4));
    return emit(a, extra, (size_t)(extra_end - extra));
}

static hlo_status emit_deflated(archive *a, const hlo_tensor *tensor)
{
    uint64_t start = a->written;
    int width = needs_zip64(a->current) ? 8 : 4;
    uint8_t descriptor[24], *at;

    HLO_TRY(hlo_write_npy(tensor, compress, a, NULL));
    HLO_TRY(hlo_deflate_end(a->deflater));
    a->current->packed_size = a->written - start;
    at = hlo_put_little(hlo_put_little(descriptor, ZIP_DESCRIPTOR, 4), a->current->crc, 4);
    at = hlo_put_little(hlo_put_little(at, a->current->packed_size, width), a->current->size, width);
    return emit(a, descriptor, (size_t)(at - descriptor));
}

static hlo_status emit_member(archive *a, size_t index, const hlo_tensor *tensor)
{
    a->current = &a->members[index];
    a->current->offset = a->written;
    HLO_TRY(hlo_write_npy(tensor, measure, a, NULL));
    a->current->packed_size = a->current->size;
    HLO_TRY(emit_header(a, index, false));
    return a->deflater ? emit_deflated(a, tensor) : hlo_write_npy(tensor, emit, a, NULL);
}

static hlo_status emit_end(archive *a, uint64_t count, uint64_t directory)
{
    uint8_t records[ZIP_END64_SIZE + ZIP_LOCATOR_SIZE + ZIP_END_SIZE], *at = records;
    uint64_t size = a->written - directory;

    if (count >= UINT16_MAX || a->written >= ZIP_SEE_EXTRA) {
        at = hlo_put_little(hlo_put_little(at, ZIP_END64, 4), ZIP_END64_SIZE - 12, 8);
        at = hlo_put_little(hlo_put_little(at, ZIP64_VERSION, 2), ZIP64_VERSION, 2);
        at = hlo_put_little(at, 0, 8);                               /* the first disk */
        at = hlo_put_little(hlo_put_little(at, count, 8), count, 8); /* on this disk, and on all */
        at = hlo_put_little(hlo_put_little(at, size, 8), directory, 8);
        at = hlo_put_little(hlo_put_little(at, ZIP_LOCATOR, 4), 0, 4);
        at = hlo_put_little(hlo_put_little(at, a->written, 8), 1, 4);
        count = size = directory = UINT64_MAX;
    }
    at = hlo_put_little(hlo_put_little(at, ZIP_END, 4), 0, 4);
    at = hlo_put_little(hlo_put_little(at, count, 2), count, 2);
    at = hlo_put_little(hlo_put_little(at, size, 4), directory, 4);
    at = hlo_put_little(at, 0, 2); /* no comment */
    return emit(a, records, (size_t)(at - records));
}

static hlo_status emit_archive(archive *a, const hlo_tensor *tensors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        HLO_TRY(emit_member(a, i, &tensors[i]));
    uint64_t directory = a->written;
    for (size_t i = 0; i < count; i++)
        HLO_TRY(emit_header(a, i, true));
    return emit_end(a, count, directory);
}

hlo_status hlo_write_npz(const hlo_config *config, const hlo_tensor *tensors, const char *const *names, size_t count,
                         int deflate, hlo_write_fn write, void *user, hlo_diag *diag)
{
    hlo_config resolved = hlo_config_resolve(config);
    archive a = {.write = write, .user = user, .names = names};
    hlo_status status;

    if (!write || (count && !tensors))
        return hlo_fail(diag, HLO_INVALID, "writing needs tensors and a function that takes the bytes");
    for (size_t i = 0; i < count; i++) {
        HLO_TRY(hlo_npy_check(&tensors[i], diag));
        if (names && (!names[i] || strlen(names[i]) > MAX_NAME))
            return hlo_fail(diag, HLO_INVALID, "array %zu needs a name of at most %d bytes", i, MAX_NAME);
    }
    a.tables = hlo_crc_tables_new(&resolved);
    a.members = hlo_allocate(&resolved, count, sizeof *a.members);
    a.deflater = deflate ? hlo_deflater_new(&resolved, emit, &a) : NULL;
    if (!a.tables || !a.members || (deflate && !a.deflater)) {
        status = hlo_out_of_memory(diag);
    } else {
        status = emit_archive(&a, tensors, count);
        if (status != HLO_OK)
            (void)hlo_fail(diag, status, "the archive could not be written");
    }
    hlo_release(&resolved, a.deflater);
    hlo_release(&resolved, a.members);
    hlo_release(&resolved, a.tables);
    return status;
}
