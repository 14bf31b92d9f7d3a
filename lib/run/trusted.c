/* Opening an image that is compiled in. This links no shape rule, and no table of all kernels. */
#include <string.h>

#include "base/crc32.h"
#include "base/float_mode.h"
#include "base/little_endian.h"
#include "run/image.h"

_Static_assert(sizeof(hlo_program) <= sizeof(hlo_program_room), "a program fits the room that callers give it");

int hlo_is_image(const void *bytes, size_t size)
{
    return bytes && size >= 4 && memcmp(bytes, HLO_IMAGE_MAGIC, 4) == 0;
}

hlo_status hlo_check_image_start(const void *bytes, size_t size, hlo_diag *diag)
{
    const uint8_t *at = bytes;

    if (!hlo_is_image(bytes, size))
        return hlo_fail(diag, HLO_INVALID, "this is not an image: it does not start as one");
    if (size < offsetof(hlo_image_header, size) + sizeof(uint64_t))
        return hlo_fail(diag, HLO_INVALID, "the image is truncated: it ends inside its header");
    if (memcmp(bytes, HLO_IMAGE_MAGIC, sizeof HLO_IMAGE_MAGIC - 1) != 0)
        return hlo_fail(diag, HLO_INVALID, "the image is damaged: it looks to have been copied as text");

    uint32_t version = hlo_get_little32(at + offsetof(hlo_image_header, version));
    uint64_t stated = hlo_get_little(at + offsetof(hlo_image_header, size), sizeof(uint64_t));
    if (version > HLO_IMAGE_VERSION)
        return hlo_fail(diag, HLO_UNSUPPORTED,
                        "the image has format version %" PRIu32 ", which is newer than this release's %d", version,
                        HLO_IMAGE_VERSION);
    if (stated != size)
        return hlo_fail(diag, HLO_INVALID, "the image is %s: it has %zu bytes, but its header says %" PRIu64,
                        size < stated ? "truncated" : "damaged", size, stated);
    HLO_EXPECT(diag, version > 0 && size >= sizeof(hlo_image_header), "it has no header of any version");
    return HLO_OK;
}

hlo_status hlo_check_checksum(const void *bytes, uint32_t computed, hlo_diag *diag)
{
    if (computed != hlo_get_little32((const uint8_t *)bytes + offsetof(hlo_image_header, checksum)))
        return hlo_fail(diag, HLO_INVALID, "the image is damaged: its checksum does not match");
    return HLO_OK;
}

/* Slow, but needs no table. */
static uint32_t checksum_by_bits(const uint8_t *bytes, size_t size)
{
    uint32_t crc = UINT32_MAX;

    for (size_t i = HLO_CHECKED_FROM; i < size; i++)
        crc = hlo_crc_shift_byte(crc ^ bytes[i]);
    return ~crc;
}

hlo_status hlo_program_open_trusted(const hlo_linked_image *linked, hlo_program_room *room, const hlo_program **program,
                                    hlo_diag *diag)
{
    if (!linked || !room || !program || (uintptr_t)linked->image % sizeof(uint64_t))
        return hlo_fail(diag, HLO_INVALID, "opening needs an image aligned to 8 bytes, and room for the program");
    if (!hlo_host_is_little_endian())
        return hlo_fail(diag, HLO_UNSUPPORTED, "a big-endian target must open an image with hlo_program_open");
    HLO_TRY(hlo_check_arithmetic(diag));
    HLO_TRY(hlo_check_image_start(linked->image, linked->size, diag));
    HLO_TRY(hlo_check_checksum(linked->image, checksum_by_bits(linked->image, linked->size), diag));

    const hlo_image_header *image = linked->image;
    if (image->max_rank > HLO_MAX_RANK)
        return hlo_fail(diag, HLO_LIMIT, "the image has a tensor of rank %" PRIu32 ", but HLO_MAX_RANK is %d",
                        image->max_rank, HLO_MAX_RANK);
    if (image->sections[HLO_SECTION_KERNELS].size != linked->kernel_count * sizeof(uint16_t))
        return hlo_fail(diag, HLO_INVALID, "the table of kernels belongs to another image");

    hlo_program *opened = (hlo_program *)(void *)room;
    hlo_program_attach(opened, image, linked->kernels, linked->codecs);
    *program = opened;
    return HLO_OK;
}
