/* Opening an image as firmware does. This links no shape rule, and no table of all kernels. */
#include <string.h>

#include "base/crc32.h"
#include "base/float_mode.h"
#include "base/little_endian.h"
#include "run/image.h"
#include "run/kernels.h"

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

static bool has_ports(const hlo_program *program, const int64_t *item)
{
    const hlo_graph *graph = &program->graph;
    const hlo_function_record *entry = hlo_program_entry(program);
    const hlo_span groups[] = {entry->parameters, entry->results};
    size_t pair_count;
    const hlo_state_pair *pairs = hlo_program_state(program, &pair_count);

    if (*item++ != entry->parameters.count || *item++ != entry->results.count || *item++ != (int64_t)pair_count)
        return false;
    for (size_t g = 0; g < HLO_COUNT(groups); g++) {
        for (size_t i = 0; i < groups[g].count; i++) {
            hlo_shape shape = hlo_value_shape(graph, hlo_span_id(graph, groups[g], i));
            if (*item++ != shape.dtype || *item++ != shape.rank)
                return false;
            for (int d = 0; d < shape.rank; d++)
                if (*item++ != shape.dims[d])
                    return false;
        }
    }
    for (size_t i = 0; i < pair_count; i++)
        if (*item++ != pairs[i].parameter || *item++ != pairs[i].result)
            return false;
    return true;
}

hlo_status hlo_program_check_fit(const hlo_program *program, const hlo_linked_image *linked, hlo_diag *diag)
{
    if (!program || !linked || !has_ports(program, linked->ports))
        return hlo_fail(diag, HLO_INVALID,
                        "the program has other parameters, results or state than its caller expects");
    if (hlo_program_arena_size(program) > linked->arena_size)
        return hlo_fail(diag, HLO_LIMIT, "the program needs an arena of %" PRIu64 " bytes, but there are %" PRIu64,
                        hlo_program_arena_size(program), linked->arena_size);
    return HLO_OK;
}

/* Gives id_count if it is not linked. */
static size_t place_of_kernel(const hlo_linked_image *linked, unsigned id)
{
    size_t place = 0;

    while (place < linked->id_count && linked->ids[place] != id)
        place++;
    return place;
}

/* Puts the image's kernels in `bound`, in its order. Without that, they must be linked in its order already. */
static hlo_status bind_kernels(const hlo_linked_image *linked, const hlo_image_header *image, hlo_kernel_fn **bound,
                               hlo_diag *diag)
{
    const uint16_t *ids = hlo_section(image, HLO_SECTION_KERNELS);
    size_t count = (size_t)image->sections[HLO_SECTION_KERNELS].size / sizeof *ids;

    for (size_t i = 0; i < count; i++) {
        size_t place = place_of_kernel(linked, ids[i]);
        if (place == linked->id_count)
            return hlo_fail(diag, HLO_UNSUPPORTED, "the image needs kernel %d, which is not linked", ids[i]);
        if (place < linked->kernel_count && (bound ? i >= linked->kernel_count : i != place))
            return hlo_fail(diag, HLO_INVALID, "the table of kernels belongs to another image");
    }
    for (size_t i = 0; bound && i < count && ids[i] < HLO_FIRST_STEP_ID; i++)
        bound[i] = linked->kernels[place_of_kernel(linked, ids[i])];
    return HLO_OK;
}

static hlo_status find_codecs(const hlo_linked_image *linked, const hlo_program *program, hlo_diag *diag)
{
    bool is_needed[HLO_DTYPE_COUNT];

    hlo_find_codecs_needed(program, is_needed);
    for (size_t dtype = 0; dtype < HLO_DTYPE_COUNT; dtype++)
        if (is_needed[dtype] && (dtype >= linked->codec_count || !linked->codecs[dtype]))
            return hlo_fail(diag, HLO_UNSUPPORTED, "the image has elements of %s, which are not linked",
                            hlo_dtype_name((hlo_dtype)dtype));
    return HLO_OK;
}

static void mark_type(const hlo_graph *graph, hlo_value value, bool *is_needed)
{
    hlo_dtype dtype = hlo_value_shape(graph, value).dtype;

    if (dtype < HLO_DTYPE_COUNT)
        is_needed[dtype] = hlo_dtype_is(dtype, HLO_KIND_ANY);
}

static void mark_types(const hlo_graph *graph, hlo_span values, bool *is_needed)
{
    for (size_t i = 0; i < values.count; i++)
        mark_type(graph, hlo_span_id(graph, values, i), is_needed);
}

void hlo_find_codecs_needed(const hlo_program *program, bool is_needed[HLO_DTYPE_COUNT])
{
    const hlo_graph *graph = &program->graph;
    const uint16_t *ids = hlo_section(program->image, HLO_SECTION_KERNELS);

    memset(is_needed, 0, HLO_DTYPE_COUNT * sizeof *is_needed);
    for (size_t i = 1; i < (size_t)program->image->sections[HLO_SECTION_INSTRS].size / sizeof(hlo_instr); i++) {
        const hlo_instr *instr = &graph->instrs[i];
        if (ids[instr->kernel] >= HLO_FIRST_TILE_KERNEL)
            continue;
        mark_types(graph, instr->operands, is_needed);
        for (uint32_t r = 0; r < instr->results.count; r++)
            mark_type(graph, instr->results.first + r, is_needed);
        for (size_t r = 0; r < instr->regions.count; r++) {
            const hlo_function_record *region = &graph->functions[hlo_span_id(graph, instr->regions, r)];
            mark_types(graph, region->parameters, is_needed);
            mark_types(graph, region->results, is_needed);
        }
    }
}

static hlo_status check_image(const void *bytes, size_t size, hlo_diag *diag)
{
    const hlo_image_header *image = bytes;

    if (!hlo_host_is_little_endian())
        return hlo_fail(diag, HLO_UNSUPPORTED, "a big-endian target must open an image with hlo_program_open");
    HLO_TRY(hlo_check_arithmetic(diag));
    HLO_TRY(hlo_check_image_start(bytes, size, diag));
    HLO_TRY(hlo_check_checksum(bytes, checksum_by_bits(bytes, size), diag));
    if (image->version != HLO_IMAGE_VERSION)
        return hlo_fail(diag, HLO_UNSUPPORTED, "the image has the older format version %" PRIu32 ": pack it again",
                        image->version);
    if (image->max_rank > HLO_MAX_RANK)
        return hlo_fail(diag, HLO_LIMIT, "the image has a tensor of rank %" PRIu32 ", but HLO_MAX_RANK is %d",
                        image->max_rank, HLO_MAX_RANK);
    return HLO_OK;
}

/* Source that an older release wrote has a shorter hlo_linked_image, so the version is checked before that is read. */
static hlo_status open_linked(const hlo_linked_image *linked, const void *image, size_t size, hlo_program_room *room,
                              hlo_kernel_fn **bound, const hlo_program **program, hlo_diag *diag)
{
    hlo_program opened;

    if (!room || !program || (uintptr_t)image % sizeof(uint64_t))
        return hlo_fail(diag, HLO_INVALID, "opening needs an image aligned to 8 bytes, and room for the program");
    HLO_TRY(check_image(image, size, diag));
    hlo_program_attach(&opened, image, bound ? bound : linked->kernels, linked->codecs);
    opened.linked = linked;
    HLO_TRY(hlo_program_check_fit(&opened, linked, diag));
    HLO_TRY(find_codecs(linked, &opened, diag));
    /* Nothing is written before the last check has passed, so a program that is open in the same room survives. */
    HLO_TRY(bind_kernels(linked, image, bound, diag));
    *program = memcpy(room, &opened, sizeof opened);
    return HLO_OK;
}

hlo_status hlo_program_open_trusted(const hlo_linked_image *linked, hlo_program_room *room, const hlo_program **program,
                                    hlo_diag *diag)
{
    if (!linked)
        return hlo_fail(diag, HLO_INVALID, "opening needs what was linked");
    return open_linked(linked, linked->image, linked->size, room, NULL, program, diag);
}

hlo_status hlo_program_open_update(const hlo_linked_image *linked, const void *image, size_t size,
                                   hlo_program_room *room, hlo_kernel_fn **kernels, const hlo_program **program,
                                   hlo_diag *diag)
{
    if (!linked || !kernels)
        return hlo_fail(diag, HLO_INVALID, "opening an update needs what was linked, and room for its kernels");
    return open_linked(linked, image, size, room, kernels, program, diag);
}
