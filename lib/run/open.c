/* Writing a program's image, and opening one from anywhere. */
#include <string.h>

#include "base/crc32.h"
#include "base/float_mode.h"
#include "base/little_endian.h"
#include "run/image.h"
#include "run/kernels.h"
#include "run/version1/migrate.h"

void hlo_place_sections(hlo_image_header *header)
{
    int64_t end = sizeof *header;

    for (int i = 0; i < HLO_SECTION_COUNT; i++) {
        header->sections[i].offset = (uint64_t)hlo_align_up(end, i == HLO_SECTION_CONSTANTS ? HLO_IMAGE_ALIGNMENT : 8);
        end = hlo_saturating_add((int64_t)header->sections[i].offset, (int64_t)header->sections[i].size);
    }
    header->size = (uint64_t)end;
}

void hlo_fill_sections(char *image, const hlo_image_header *header, const void *const tables[HLO_SECTION_COUNT])
{
    memcpy(image, header, sizeof *header);
    for (int i = 0; i < HLO_SECTION_COUNT; i++)
        if (tables[i])
            memcpy(image + header->sections[i].offset, tables[i], (size_t)header->sections[i].size);
}

hlo_program *hlo_allocate_program(const hlo_config *config, size_t kernel_count, uint64_t image_size, char **image)
{
    size_t prefix = sizeof(hlo_program) + kernel_count * sizeof(hlo_kernel);
    uint64_t size = prefix + HLO_IMAGE_ALIGNMENT + image_size;
    hlo_program *block = size <= PTRDIFF_MAX ? hlo_allocate(config, (size_t)size, 1) : NULL;

    if (block) {
        *image = (char *)block + prefix;
        *image += -(uintptr_t)*image % HLO_IMAGE_ALIGNMENT;
    }
    return block;
}

void hlo_bind_program(hlo_program *program, const hlo_config *config, const hlo_image_header *image)
{
    hlo_kernel *kernels = (hlo_kernel *)(program + 1);
    const uint16_t *ids = hlo_section(image, HLO_SECTION_KERNELS);

    for (size_t i = 0; i < hlo_record_count(image, HLO_SECTION_KERNELS); i++)
        kernels[i] = hlo_kernel_function(ids[i]);
    hlo_program_attach(program, image, kernels, hlo_all_codecs);
    program->reallocate = config->reallocate;
    program->user = config->user;
}

static hlo_status checksum_of(const hlo_config *config, const uint8_t *bytes, size_t size, uint32_t *checksum,
                              hlo_diag *diag)
{
    hlo_crc_tables *tables = hlo_crc_tables_new(config);

    if (!tables)
        return hlo_out_of_memory(diag);
    *checksum = hlo_crc_extend(tables, 0, bytes + HLO_CHECKED_FROM, size - HLO_CHECKED_FROM);
    hlo_release(config, tables);
    return HLO_OK;
}

/* `bytes` are little-endian, but lack the checksum: a program that is never written does not pay for one. */
static hlo_status write_with_checksum(const hlo_config *config, const uint8_t *bytes, size_t size, hlo_write_fn write,
                                      void *user, hlo_diag *diag)
{
    uint8_t start[HLO_CHECKED_FROM];
    uint32_t checksum;

    HLO_TRY(checksum_of(config, bytes, size, &checksum, diag));
    memcpy(start, bytes, sizeof start);
    hlo_put_little(start + offsetof(hlo_image_header, checksum), checksum, sizeof checksum);

    hlo_status status = write(user, start, sizeof start);
    if (status == HLO_OK)
        status = write(user, bytes + sizeof start, size - sizeof start);
    return status == HLO_OK ? HLO_OK : hlo_fail(diag, status, "the image could not be written");
}

hlo_status hlo_program_write(const hlo_config *config, const hlo_program *program, hlo_write_fn write, void *user,
                             hlo_diag *diag)
{
    hlo_config resolved = hlo_config_resolve(config);

    if (!program || !write)
        return hlo_fail(diag, HLO_INVALID, "writing an image needs a program and a writer");

    const hlo_image_header *image = program->image;
    size_t size = (size_t)image->size;
    if (hlo_host_is_little_endian())
        return write_with_checksum(&resolved, (const uint8_t *)image, size, write, user, diag);

    uint8_t *swapped = hlo_allocate(&resolved, size, 1);
    if (!swapped)
        return hlo_out_of_memory(diag);
    memcpy(swapped, image, size);
    hlo_swap_header(swapped, image);
    hlo_swap_tables(swapped, image, image);
    hlo_swap_constants(swapped + image->sections[HLO_SECTION_CONSTANTS].offset,
                       hlo_section(image, HLO_SECTION_CONSTANTS), image);

    hlo_status status = write_with_checksum(&resolved, swapped, size, write, user, diag);
    hlo_release(&resolved, swapped);
    return status;
}

/* Gives a program whose tables have the host's byte order. It uses the image where it lies, if it can. */
static hlo_status load(const hlo_config *config, const hlo_image_header *header, const void *bytes,
                       hlo_program **program, hlo_diag *diag)
{
    bool swaps = !hlo_host_is_little_endian(), copies = swaps || (uintptr_t)bytes % sizeof(uint64_t);
    char *copy;

    *program =
        hlo_allocate_program(config, hlo_record_count(header, HLO_SECTION_KERNELS), copies ? header->size : 0, &copy);
    if (!*program)
        return hlo_out_of_memory(diag);
    if (copies) {
        memcpy(copy, bytes, (size_t)header->size);
        memcpy(copy, header, sizeof *header);
    }
    if (swaps)
        hlo_swap_tables(copy, bytes, header);
    hlo_bind_program(*program, config, copies ? (const void *)copy : bytes);
    return HLO_OK;
}

static hlo_status verify(const hlo_config *config, const hlo_program *program, hlo_diag *diag)
{
    HLO_TRY(hlo_verify_tables(config, program, diag));
    return hlo_verify_code(config, program, diag);
}

static hlo_status read_header(const hlo_config *config, const void *bytes, size_t size, hlo_image_header *header,
                              hlo_diag *diag)
{
    uint32_t checksum;

    if (size > config->max_file_bytes)
        return hlo_fail(diag, HLO_LIMIT, "the image exceeds the limit of %" PRIu64 " bytes", config->max_file_bytes);
    HLO_TRY(hlo_check_image_start(bytes, size, diag));
    HLO_TRY(checksum_of(config, bytes, size, &checksum, diag));
    HLO_TRY(hlo_check_checksum(bytes, checksum, diag));
    memcpy(header, bytes, sizeof *header);
    if (!hlo_host_is_little_endian())
        hlo_swap_header(header, bytes);
    return hlo_verify_sections(header, diag);
}

hlo_status hlo_program_open(const hlo_config *config, const void *bytes, size_t size, hlo_program **program,
                            hlo_diag *diag)
{
    hlo_config resolved = hlo_config_resolve(config);
    hlo_image_header header;
    hlo_program *opened = NULL;

    if (!program)
        return hlo_fail(diag, HLO_INVALID, "opening an image needs somewhere to put the program");
    HLO_TRY(hlo_check_arithmetic(diag));
    HLO_TRY(read_header(&resolved, bytes, size, &header, diag));

    hlo_status status = header.version == 1 ? hlo_migrate_version1(&resolved, &header, bytes, &opened, diag)
                                            : load(&resolved, &header, bytes, &opened, diag);
    if (status == HLO_OK)
        status = verify(&resolved, opened, diag);
    if (status == HLO_OK && !hlo_host_is_little_endian())
        hlo_swap_constants((void *)hlo_section(opened->image, HLO_SECTION_CONSTANTS),
                           (const char *)bytes + header.sections[HLO_SECTION_CONSTANTS].offset, opened->image);
    if (status == HLO_OK)
        *program = opened;
    else
        hlo_program_free(opened);
    return status;
}
