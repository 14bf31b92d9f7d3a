/* An image is a program as bytes: the same on every host, and run in place. docs/image-format.md describes it. */
#ifndef HLO_IMAGE_H
#define HLO_IMAGE_H

#include <hlo/program.h>

/* The format that this release writes, and the newest that it opens. */
#define HLO_IMAGE_VERSION 2

/* Whether the bytes start as an image does. */
HLO_API int hlo_is_image(const void *bytes, size_t size);

/* Writes the program's image. `config` gives the allocator. */
HLO_API hlo_status hlo_program_write(const hlo_config *config, const hlo_program *program, hlo_write_fn write,
                                     void *user, hlo_diag *diag);

/* Opens an image from anywhere: it checks all that a run relies on, so that no image can take a kernel out of bounds.
 * Borrows `bytes`, which must not change, until the caller frees `*program` with hlo_program_free. It copies them only
 * if they do not start at a multiple of 8, if the host is big-endian, or if the image has an older version. */
HLO_API hlo_status hlo_program_open(const hlo_config *config, const void *bytes, size_t size, hlo_program **program,
                                    hlo_diag *diag);

typedef struct {
    size_t size;
    const char *prefix;  /* of every name, and of the header's file; a C identifier. The default is "model". */
    const char *header;  /* the name by which the source includes the header; the default is PREFIX.h */
    const char *section; /* of the image, for the linker */
    size_t alignment;    /* of the image: a power of two from 8, which is the default */
    uint64_t arena_size; /* to leave room for a larger update; the default is what the program needs */
    int declares_test;   /* the header declares PREFIX_self_test */
} hlo_c_options;

/* Write the program as C source for firmware, and the header of that source. `options` may be NULL. */
HLO_API hlo_status hlo_program_write_c(const hlo_config *config, const hlo_program *program,
                                       const hlo_c_options *options, hlo_write_fn write, void *user, hlo_diag *diag);
HLO_API hlo_status hlo_program_write_header(const hlo_program *program, const hlo_c_options *options,
                                            hlo_write_fn write, void *user, hlo_diag *diag);

/* Writes C source for PREFIX_self_test, which runs the program on `args` and compares what it gives with `results`. */
HLO_API hlo_status hlo_program_write_test(const hlo_program *program, const hlo_c_options *options,
                                          const hlo_tensor *args, const hlo_tensor *results, hlo_write_fn write,
                                          void *user, hlo_diag *diag);

/* The rest is what that source calls. None of it needs a heap. */

struct hlo_frame;
struct hlo_node;
struct hlo_codec;
typedef hlo_status hlo_kernel_fn(struct hlo_frame *frame, const struct hlo_node *op);
typedef void hlo_step_kernel_fn(size_t count, void *result, const void *a, const void *b, const void *c,
                                unsigned repeats);
typedef void hlo_micro_kernel_fn(const void *job);

/* An image that is compiled in, and all that was linked and laid out for it. */
typedef struct {
    const void *image;
    size_t size;
    hlo_kernel_fn *const *kernels; /* in the image's order */
    size_t kernel_count;
    const struct hlo_codec *const *codecs; /* by hlo_dtype */
    size_t codec_count;
    const uint16_t *ids; /* the image's section of kernels: those above, and then its steps and micro-kernels */
    size_t id_count;
    /* By their numbers. Only the runtime needs these; the library has its own for each instruction set. */
    hlo_step_kernel_fn *const *steps;
    hlo_micro_kernel_fn *const *micro_kernels;
    /* The numbers of parameters, results and pairs of state; each parameter's and result's type, rank and dimensions;
     * and the pairs. */
    const int64_t *ports;
    uint64_t arena_size;
} hlo_linked_image;

/* The memory of a program that is not on the heap. */
typedef struct {
    void *opaque[16];
} hlo_program_room;

/* Checks the header and the checksum, and that the image belongs to the rest of `linked`; its instructions are trusted.
 * `*program` lasts as long as `room`, `linked` and the image do. Gives HLO_INVALID for damage or other ports;
 * HLO_UNSUPPORTED for another version, a kernel or a type that is not linked, or a big-endian target; and HLO_LIMIT if
 * the arena or the runtime's HLO_MAX_RANK is too small. */
HLO_API hlo_status hlo_program_open_trusted(const hlo_linked_image *linked, hlo_program_room *room,
                                            const hlo_program **program, hlo_diag *diag);

/* The same for another image, in place of the one that is compiled in. It may use any of the linked kernels, and
 * `kernels` is room for as many as there are. */
HLO_API hlo_status hlo_program_open_update(const hlo_linked_image *linked, const void *image, size_t size,
                                           hlo_program_room *room, hlo_kernel_fn **kernels, const hlo_program **program,
                                           hlo_diag *diag);

/* Whether the program has the ports of `linked`, and its arena suffices. */
HLO_API hlo_status hlo_program_check_fit(const hlo_program *program, const hlo_linked_image *linked, hlo_diag *diag);

/* As hlo_run, for a caller who knows the shapes: `data` points to the elements of each argument, then of each result.
 */
HLO_API hlo_status hlo_run_trusted(const hlo_program *program, void *arena, const void *const *data,
                                   const hlo_run_options *options, hlo_diag *diag);

#endif
