/* A program: one flat image, and the pointers that opening it has bound. */
#ifndef HLO_RUN_PROGRAM_H
#define HLO_RUN_PROGRAM_H

#include <hlo/image.h>

#include "op/frame.h"

/* The tables of an image. */
enum {
    HLO_SECTION_POOL,
    HLO_SECTION_IDS,
    HLO_SECTION_INSTRS,
    HLO_SECTION_VALUES,
    HLO_SECTION_FUNCTIONS,
    HLO_SECTION_LABELS,
    HLO_SECTION_TEXT,
    HLO_SECTION_KERNELS,    /* uint16_t: ids, as run/kernels.h has them; the first is unused */
    HLO_SECTION_PORT_NAMES, /* uint32_t: in text, for each parameter of the entry, and then for each result or for none
                             */
    HLO_SECTION_STATE,      /* hlo_state_pair */
    HLO_SECTION_PEAK,       /* hlo_peak_record */
    HLO_SECTION_CONSTANTS,
    HLO_SECTION_COUNT
};

/* The image, and its constants within it, start at a multiple of this where the host allows. */
#define HLO_IMAGE_ALIGNMENT 64

/* A buffer that is live when the entry's frame is fullest, and the label of the instruction that first needs it. */
typedef struct {
    hlo_value value;
    uint32_t label;
} hlo_peak_record;

/* No text starts so, and a copy that changes line ends or drops the top bit damages it. */
#define HLO_IMAGE_MAGIC "\x89HLO\r\n\x1a\n"

typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t checksum; /* 0 until the image is written out */
    uint64_t size;
    uint64_t arena_bound;
    hlo_function entry;
    uint32_t threads, max_rank;
    uint32_t has_result_sizes; /* see hlo_trim_results */
    struct {
        uint64_t offset, size; /* in bytes */
    } sections[HLO_SECTION_COUNT];
} hlo_image_header;

struct hlo_program {
    const hlo_image_header *image;
    hlo_graph graph;
    const hlo_kernel *kernels; /* by the index in the image's kernels */
    const hlo_codec *const *codecs;
    const hlo_linked_image *linked; /* NULL unless the program was opened as firmware opens it */
    /* Frees the block that holds this struct; NULL if the caller owns it. */
    void *(*reallocate)(void *user, void *block, size_t size);
    void *user;
};

static inline const void *hlo_section(const hlo_image_header *image, int section)
{
    return (const char *)image + image->sections[section].offset;
}

static inline const hlo_function_record *hlo_program_entry(const hlo_program *program)
{
    return &program->graph.functions[program->image->entry];
}

/* Points a program at the tables of an image that is known to be sound. */
void hlo_program_attach(hlo_program *program, const hlo_image_header *image, const hlo_kernel *kernels,
                        const hlo_codec *const *codecs);

bool hlo_has_tile_kernels(const hlo_program *program);

/* See hlo_frame.walk. */
hlo_status hlo_walk(hlo_frame *frame, hlo_cursor *outermost);

/* Calls `kernel`, or nothing if it is NULL, with what the run's options ask for before and after. */
hlo_status hlo_observe(hlo_frame *frame, const hlo_node *op, hlo_kernel kernel);

#endif
