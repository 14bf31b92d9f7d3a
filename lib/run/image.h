/* An image outside the process that made it: its header, its byte order, and the proof that it is sound. */
#ifndef HLO_RUN_IMAGE_H
#define HLO_RUN_IMAGE_H

#include <hlo/image.h>

#include "run/program.h"

/* The checksum covers all that follows it. */
#define HLO_CHECKED_FROM (offsetof(hlo_image_header, checksum) + sizeof(uint32_t))

static inline bool hlo_host_is_little_endian(void)
{
    return *(const unsigned char *)&(uint16_t){1};
}

/* Checks the magic, the version and the size of a stored image, which need not be aligned. */
hlo_status hlo_check_image_start(const void *bytes, size_t size, hlo_diag *diag);
hlo_status hlo_check_checksum(const void *bytes, uint32_t computed, hlo_diag *diag);

/* Which types the reference's kernels may load or store. The tile path's use no codec. */
void hlo_find_codecs_needed(const hlo_program *program, bool is_needed[HLO_DTYPE_COUNT]);

/* The size of each of a section's records. */
size_t hlo_record_size(int section);

static inline size_t hlo_record_count(const hlo_image_header *image, int section)
{
    return (size_t)image->sections[section].size / hlo_record_size(section);
}

/* Each writes one part of the image `from` into `to` in the other byte order. `layout` is whichever of the two has the
 * host's. */
void hlo_swap_header(void *to, const void *from);
void hlo_swap_tables(void *to, const void *from, const hlo_image_header *layout);
/* Here `to` and `from` are the sections of constants, and `layout` is a whole image with its tables. */
void hlo_swap_constants(void *to, const void *from, const hlo_image_header *layout);

/* That the sections lie inside the image, in order. */
hlo_status hlo_verify_sections(const hlo_image_header *image, hlo_diag *diag);
/* After that: that each index, span, type and attribute is well formed, so that the graph's accessors can be used. */
hlo_status hlo_verify_tables(const hlo_config *config, const hlo_program *program, hlo_diag *diag);
/* After that: that each instruction is as its kernel needs it, and touches only memory that it may. */
hlo_status hlo_verify_code(const hlo_config *config, const hlo_program *program, hlo_diag *diag);

#define HLO_EXPECT(diag, condition, ...)                                                \
    do {                                                                                \
        if (!(condition))                                                               \
            return hlo_fail(diag, HLO_INVALID, "the image is malformed: " __VA_ARGS__); \
    } while (0)

/* Gives the sections their offsets, and the image its size, from the sections' sizes. */
void hlo_place_sections(hlo_image_header *header);
/* Copies the header, and each table that is not NULL, into zeroed room. */
void hlo_fill_sections(char *image, const hlo_image_header *header, const void *const tables[HLO_SECTION_COUNT]);

/* A block with a program, its table of `kernel_count` kernels, and zeroed room for an image of `image_size` bytes. */
hlo_program *hlo_allocate_program(const hlo_config *config, size_t kernel_count, uint64_t image_size, char **image);
/* Attaches such a program to its image, with the full tables of kernels and codecs. */
void hlo_bind_program(hlo_program *program, const hlo_config *config, const hlo_image_header *image);

#endif
