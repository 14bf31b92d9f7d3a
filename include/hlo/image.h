/* An image is a program as bytes: the same on every host, and run in place. docs/image-format.md describes it. */
#ifndef HLO_IMAGE_H
#define HLO_IMAGE_H

#include <hlo/program.h>

/* The format that this release writes, and the newest that it opens. */
#define HLO_IMAGE_VERSION 1

/* Whether the bytes start as an image does. */
HLO_API int hlo_is_image(const void *bytes, size_t size);

/* Writes the program's image. `config` gives the allocator. */
HLO_API hlo_status hlo_program_write(const hlo_config *config, const hlo_program *program, hlo_write_fn write,
                                     void *user, hlo_diag *diag);

/* Opens an image from anywhere: it checks all that a run relies on, so that no image can take a kernel out of bounds.
 * Borrows `bytes`, which must not change, until the caller frees `*program` with hlo_program_free. It copies them only
 * if they do not start at a multiple of 8, or if the host is big-endian. */
HLO_API hlo_status hlo_program_open(const hlo_config *config, const void *bytes, size_t size, hlo_program **program,
                                    hlo_diag *diag);

typedef struct {
    size_t size;
    const char *prefix;  /* of every name, and of the header's file; a C identifier. The default is "model". */
    const char *header;  /* the name by which the source includes the header; the default is PREFIX.h */
    const char *section; /* of the image, for the linker */
    size_t alignment;    /* of the image: a power of two from 8, which is the default */
} hlo_c_options;

/* Write the program as C source for firmware, and the header of that source. `options` may be NULL. */
HLO_API hlo_status hlo_program_write_c(const hlo_config *config, const hlo_program *program,
                                       const hlo_c_options *options, hlo_write_fn write, void *user, hlo_diag *diag);
HLO_API hlo_status hlo_program_write_header(const hlo_program *program, const hlo_c_options *options,
                                            hlo_write_fn write, void *user, hlo_diag *diag);

/* The rest is what that source calls. None of it needs a heap. */

struct hlo_frame;
struct hlo_node;
struct hlo_codec;
typedef hlo_status hlo_kernel_fn(struct hlo_frame *frame, const struct hlo_node *op);

/* An image that is compiled in, with the kernels that it names, in its order, and a codec for each type in it. */
typedef struct {
    const void *image;
    size_t size;
    hlo_kernel_fn *const *kernels;
    size_t kernel_count;
    const struct hlo_codec *const *codecs; /* by hlo_dtype */
} hlo_linked_image;

/* The memory of a program that is not on the heap. */
typedef struct {
    void *opaque[16];
} hlo_program_room;

/* Checks the header and the checksum, and trusts the rest. `*program` lasts as long as `room` and the image do.
 * Gives HLO_LIMIT if the runtime was compiled with too low an HLO_MAX_RANK, and HLO_UNSUPPORTED on a big-endian target.
 */
HLO_API hlo_status hlo_program_open_trusted(const hlo_linked_image *linked, hlo_program_room *room,
                                            const hlo_program **program, hlo_diag *diag);

/* As hlo_run, for a caller who knows the shapes: `data` points to the elements of each argument, then of each result.
 */
HLO_API hlo_status hlo_run_trusted(const hlo_program *program, void *arena, const void *const *data,
                                   const hlo_run_options *options, hlo_diag *diag);

#endif
