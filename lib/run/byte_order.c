/* The fields of an image's records, and swapping their bytes for a big-endian host. */
#include "run/image.h"

/* A digit for each field: its width in bytes. No record has padding, on any target. */
static const struct {
    size_t size;
    const char *fields;
} records[HLO_SECTION_COUNT] = {
    [HLO_SECTION_POOL] = {sizeof(int64_t), "8"},
    [HLO_SECTION_IDS] = {sizeof(uint32_t), "4"},
    [HLO_SECTION_INSTRS] = {sizeof(hlo_instr), "22444444444"},
    [HLO_SECTION_VALUES] = {sizeof(hlo_value_record), "448"},
    [HLO_SECTION_FUNCTIONS] = {sizeof(hlo_function_record), "4444448"},
    [HLO_SECTION_LABELS] = {sizeof(hlo_label), "44444"},
    [HLO_SECTION_TEXT] = {1, "1"},
    [HLO_SECTION_KERNELS] = {sizeof(uint16_t), "2"},
    [HLO_SECTION_PORT_NAMES] = {sizeof(uint32_t), "4"},
    [HLO_SECTION_STATE] = {sizeof(hlo_state_pair), "44"},
    [HLO_SECTION_PEAK] = {sizeof(hlo_peak_record), "44"},
    [HLO_SECTION_CONSTANTS] = {1, "1"},
};

_Static_assert(sizeof(hlo_instr) == 40 && sizeof(hlo_value_record) == 16 && sizeof(hlo_function_record) == 32 &&
                   sizeof(hlo_label) == 20 && sizeof(hlo_image_header) == 240,
               "a change to these records needs a new version of the image format");

size_t hlo_record_size(int section)
{
    return records[section].size;
}

/* Repeats `fields` from byte `at` for `size` bytes. */
static void swap_fields(char *to, const char *from, uint64_t at, uint64_t size, const char *fields)
{
    for (size_t first = (size_t)at, i = 0; first < at + size; i = fields[i + 1] ? i + 1 : 0) {
        size_t width = (size_t)(fields[i] - '0');
        for (size_t k = 0; k < width; k++)
            to[first + k] = from[first + width - 1 - k];
        first += width;
    }
}

void hlo_swap_header(void *to, const void *from)
{
    size_t sections = offsetof(hlo_image_header, sections);

    swap_fields(to, from, 0, sections, "1111111144884444");
    swap_fields(to, from, sections, sizeof(hlo_image_header) - sections, "8");
}

void hlo_swap_tables(void *to, const void *from, const hlo_image_header *layout)
{
    for (int i = 0; i < HLO_SECTION_CONSTANTS; i++)
        swap_fields(to, from, layout->sections[i].offset, layout->sections[i].size, records[i].fields);
}

/* Several values may share a constant. Since each is swapped from the original, that does no harm. */
void hlo_swap_constants(void *to, const void *from, const hlo_image_header *layout)
{
    hlo_program program;

    hlo_program_attach(&program, layout, NULL, NULL);
    for (hlo_value value = 1; value < hlo_record_count(layout, HLO_SECTION_VALUES); value++) {
        const hlo_value_record *record = &program.graph.values[value];
        hlo_shape shape = hlo_value_shape(&program.graph, value);
        char width[] = {(char)('0' + hlo_dtypes[hlo_real_dtype(shape.dtype)].bytes), '\0'};
        if (record->home == HLO_HOME_CONSTANTS)
            swap_fields(to, from, record->offset, (uint64_t)hlo_shape_bytes(shape), width);
    }
}
