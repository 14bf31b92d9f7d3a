/* Checks that an image's records are well formed, each by itself. */
#include <string.h>

#include "run/image.h"
#include "run/kernels.h"

typedef struct {
    const hlo_config *config;
    const hlo_image_header *image;
    const hlo_graph *graph;
    hlo_diag *diag;
    size_t counts[HLO_SECTION_COUNT];
} tables;

hlo_status hlo_verify_sections(const hlo_image_header *image, hlo_diag *diag)
{
    uint64_t end = sizeof *image;

    for (int i = 0; i < HLO_SECTION_COUNT; i++) {
        uint64_t offset = image->sections[i].offset, size = image->sections[i].size;
        HLO_EXPECT(diag, offset >= end && offset % 8 == 0 && offset <= image->size && size <= image->size - offset,
                   "section %d is out of place", i);
        HLO_EXPECT(diag, size % hlo_record_size(i) == 0, "section %d ends inside a record", i);
        HLO_EXPECT(diag, i == HLO_SECTION_CONSTANTS || hlo_record_count(image, i) <= INT32_MAX,
                   "section %d has too many records", i);
        HLO_EXPECT(diag, size > 0 || i == HLO_SECTION_IDS || i > HLO_SECTION_KERNELS, "section %d is empty", i);
        end = offset + size;
    }
    HLO_EXPECT(diag, hlo_record_count(image, HLO_SECTION_KERNELS) <= HLO_MOST_KERNEL_IDS, "it names too many kernels");
    return HLO_OK;
}

static bool is_index(const tables *t, int section, int64_t index)
{
    return index >= 0 && (uint64_t)index < t->counts[section];
}

static bool is_span(const tables *t, int section, hlo_span span)
{
    return (uint64_t)span.first + span.count <= t->counts[section];
}

static bool is_list(const tables *t, int64_t index)
{
    return is_index(t, HLO_SECTION_POOL, index) && is_index(t, HLO_SECTION_POOL, t->graph->pool[index]) &&
           is_index(t, HLO_SECTION_POOL, index + t->graph->pool[index]);
}

/* Whether the span's ids all name records of `section`. */
static bool are_ids(const tables *t, int section, hlo_span span)
{
    if (!is_span(t, HLO_SECTION_IDS, span))
        return false;
    for (size_t i = 0; i < span.count; i++)
        if (hlo_span_id(t->graph, span, i) == 0 || !is_index(t, section, hlo_span_id(t->graph, span, i)))
            return false;
    return true;
}

static bool is_op(uint32_t op)
{
    return op < HLO_OP_LIMIT && hlo_ops[op].name;
}

static bool is_type(const tables *t, hlo_type type)
{
    if (!is_list(t, type) || hlo_pool_list(t->graph, type).count < HLO_TYPE_DIMS)
        return false;

    const int64_t *items = hlo_pool_list(t->graph, type).at;
    if (items[HLO_TYPE_DTYPE] <= HLO_NO_DTYPE || items[HLO_TYPE_DTYPE] >= HLO_DTYPE_COUNT || items[HLO_TYPE_BOUNDS] ||
        items[HLO_TYPE_QUANTIZATION])
        return false;

    hlo_shape shape = hlo_type_shape(t->graph, type);
    int64_t extent = 1; /* without empty dimensions, so that no stride overflows */
    for (int d = 0; d < shape.rank; d++) {
        if (shape.dims[d] < 0)
            return false;
        extent = hlo_saturating_mul(extent, hlo_max(shape.dims[d], 1));
    }
    return (uint32_t)shape.rank <= t->image->max_rank && extent <= HLO_MAX_ELEMENTS &&
           shape.count == hlo_shape_of(shape.dtype, shape.rank, shape.dims).count;
}

static hlo_status verify_value(const tables *t, hlo_value value)
{
    const hlo_value_record *record = &t->graph->values[value];

    HLO_EXPECT(t->diag, is_type(t, record->type), "value %" PRIu32 " has no valid type", value);

    hlo_shape shape = hlo_value_shape(t->graph, value);
    uint64_t bytes = (uint64_t)hlo_shape_bytes(shape), alignment = hlo_dtypes[hlo_real_dtype(shape.dtype)].bytes;
    if ((uint64_t)shape.count > t->config->max_elements || bytes > PTRDIFF_MAX)
        return hlo_fail(t->diag, HLO_LIMIT, "the image's %s exceeds the limit of elements", hlo_shape_text(shape).text);
    HLO_EXPECT(t->diag, record->offset <= HLO_MAX_ARENA_BYTES && (bytes == 0 || record->offset % alignment == 0),
               "value %" PRIu32 " is not aligned for its type", value);
    HLO_EXPECT(t->diag,
               record->home != HLO_HOME_CONSTANTS || record->offset + bytes <= t->counts[HLO_SECTION_CONSTANTS],
               "value %" PRIu32 " lies outside the constants", value);
    return HLO_OK;
}

static bool fits_schema(const tables *t, const hlo_attr_info *info, hlo_list list)
{
    size_t length;

    if (info->form == HLO_IS_TEXT)
        return list.count == 2 && is_index(t, HLO_SECTION_TEXT, list.at[0]) &&
               is_index(t, HLO_SECTION_TEXT, list.at[1]) && is_index(t, HLO_SECTION_TEXT, list.at[0] + list.at[1]);
    for (int i = 0; i < list.count && (info->form == HLO_IS_WORD || info->form == HLO_IS_WORDS); i++)
        if (!hlo_word_at(info, list.at[i], &length))
            return false;
    return list.count == 1 || info->form == HLO_IS_INTS || info->form == HLO_IS_WORDS;
}

static hlo_status verify_instr(const tables *t, uint32_t index)
{
    const hlo_instr *instr = &t->graph->instrs[index];

    if (!is_op(instr->op))
        return hlo_fail(t->diag, HLO_UNSUPPORTED, "the image has op number %d, which this release lacks", instr->op);
    HLO_EXPECT(t->diag,
               are_ids(t, HLO_SECTION_VALUES, instr->operands) && are_ids(t, HLO_SECTION_FUNCTIONS, instr->regions) &&
                   is_span(t, HLO_SECTION_VALUES, instr->results) &&
                   (instr->results.first > 0 || instr->results.count == 0) &&
                   is_index(t, HLO_SECTION_VALUES, instr->scratch) && is_index(t, HLO_SECTION_LABELS, instr->label) &&
                   is_index(t, HLO_SECTION_KERNELS, instr->kernel) && is_list(t, instr->attrs),
               "instruction %" PRIu32 " has an index that is out of range", index);

    const hlo_op_info *info = &hlo_ops[instr->op];
    hlo_list attrs = hlo_pool_list(t->graph, instr->attrs);
    HLO_EXPECT(t->diag, attrs.count == info->attr_count, "instruction %" PRIu32 " has %d attributes, not %d", index,
               attrs.count, info->attr_count);
    for (int i = 0; i < attrs.count; i++)
        HLO_EXPECT(t->diag,
                   is_list(t, attrs.at[i]) && fits_schema(t, &info->attrs[i], hlo_pool_list(t->graph, attrs.at[i])),
                   "instruction %" PRIu32 " has no valid %s", index, info->attrs[i].name);
    return HLO_OK;
}

static hlo_status verify_function(const tables *t, hlo_function function)
{
    const hlo_function_record *record = &t->graph->functions[function];

    HLO_EXPECT(t->diag,
               are_ids(t, HLO_SECTION_VALUES, record->parameters) && are_ids(t, HLO_SECTION_INSTRS, record->body) &&
                   are_ids(t, HLO_SECTION_VALUES, record->results),
               "function %" PRIu32 " has an index that is out of range", function);
    if (record->frame_size > t->config->max_arena_bytes || record->frame_size > PTRDIFF_MAX)
        return hlo_fail(t->diag, HLO_LIMIT, "the image's arena of %" PRIu64 " bytes exceeds the limit",
                        record->frame_size);
    return HLO_OK;
}

static hlo_status verify_label(const tables *t, uint32_t index)
{
    const hlo_label *label = &t->graph->labels[index];

    HLO_EXPECT(t->diag,
               (label->op == HLO_OP_NONE || is_op(label->op)) && is_index(t, HLO_SECTION_TEXT, label->name) &&
                   is_index(t, HLO_SECTION_TEXT, label->source),
               "label %" PRIu32 " has an index that is out of range", index);
    return HLO_OK;
}

static bool is_known_kernel(unsigned id)
{
    if (id >= HLO_FIRST_MICRO_ID)
        return *hlo_micro_name(id - HLO_FIRST_MICRO_ID);
    if (id >= HLO_FIRST_STEP_ID)
        return id - HLO_FIRST_STEP_ID < HLO_STEP_LIMIT && hlo_step_widths[id - HLO_FIRST_STEP_ID][0] > 0;
    return hlo_kernel_function(id) != NULL;
}

static hlo_status verify_kernel(const tables *t, uint32_t index)
{
    unsigned id = ((const uint16_t *)hlo_section(t->image, HLO_SECTION_KERNELS))[index];

    HLO_EXPECT(t->diag, (id == 0) == (index == 0), "only the first of its kernels is none");
    if (id != 0 && !is_known_kernel(id))
        return hlo_fail(t->diag, HLO_UNSUPPORTED, "the image needs kernel %u, which this build lacks", id);
    return HLO_OK;
}

static hlo_status verify_port_name(const tables *t, uint32_t index)
{
    const uint32_t *names = hlo_section(t->image, HLO_SECTION_PORT_NAMES);

    HLO_EXPECT(t->diag, is_index(t, HLO_SECTION_TEXT, names[index]), "port %" PRIu32 " has no valid name", index);
    return HLO_OK;
}

static hlo_status verify_state(const tables *t, uint32_t index)
{
    hlo_state_pair pair = ((const hlo_state_pair *)hlo_section(t->image, HLO_SECTION_STATE))[index];
    const hlo_function_record *entry = &t->graph->functions[t->image->entry];

    HLO_EXPECT(t->diag,
               pair.parameter < entry->parameters.count && pair.result < entry->results.count &&
                   t->graph->values[hlo_span_id(t->graph, entry->parameters, pair.parameter)].type ==
                       t->graph->values[hlo_span_id(t->graph, entry->results, pair.result)].type,
               "state %" PRIu32 " is no parameter and result of one type", index);
    return HLO_OK;
}

static hlo_status verify_peak(const tables *t, uint32_t index)
{
    hlo_peak_record record = ((const hlo_peak_record *)hlo_section(t->image, HLO_SECTION_PEAK))[index];

    HLO_EXPECT(t->diag,
               record.value > 0 && is_index(t, HLO_SECTION_VALUES, record.value) &&
                   is_index(t, HLO_SECTION_LABELS, record.label),
               "part %" PRIu32 " of the arena has an index that is out of range", index);
    return HLO_OK;
}

static hlo_status verify_header(const tables *t)
{
    const hlo_image_header *image = t->image;
    const hlo_graph *graph = t->graph;

    if (image->max_rank > t->config->max_rank)
        return hlo_fail(t->diag, HLO_LIMIT, "the image's rank %" PRIu32 " exceeds the limit of %" PRIu64,
                        image->max_rank, t->config->max_rank);
    if (t->counts[HLO_SECTION_INSTRS] - 1 > t->config->max_instructions)
        return hlo_fail(t->diag, HLO_LIMIT, "the image exceeds the limit of %" PRIu64 " instructions",
                        t->config->max_instructions);
    HLO_EXPECT(t->diag, image->entry > 0 && is_index(t, HLO_SECTION_FUNCTIONS, image->entry), "it has no entry");

    const hlo_function_record *entry = &graph->functions[image->entry];
    uint64_t names = t->counts[HLO_SECTION_PORT_NAMES], parameters = entry->parameters.count;
    HLO_EXPECT(t->diag, names == parameters || names == parameters + entry->results.count,
               "its ports and their names differ in number");
    HLO_EXPECT(t->diag, graph->text[t->counts[HLO_SECTION_TEXT] - 1] == '\0', "its text does not end");
    HLO_EXPECT(t->diag,
               image->has_result_sizes <= 1 && graph->pool[0] == 0 && graph->text[0] == '\0' &&
                   memcmp(graph->values, &(hlo_value_record){0}, sizeof *graph->values) == 0,
               "what is reserved is not zero");
    return HLO_OK;
}

hlo_status hlo_verify_tables(const hlo_config *config, const hlo_program *program, hlo_diag *diag)
{
    static const struct {
        int section;
        uint32_t first;
        hlo_status (*verify)(const tables *t, uint32_t index);
    } passes[] = {
        {HLO_SECTION_VALUES, 1, verify_value},       {HLO_SECTION_INSTRS, 1, verify_instr},
        {HLO_SECTION_FUNCTIONS, 1, verify_function}, {HLO_SECTION_LABELS, 0, verify_label},
        {HLO_SECTION_KERNELS, 0, verify_kernel},     {HLO_SECTION_PORT_NAMES, 0, verify_port_name},
        {HLO_SECTION_STATE, 0, verify_state},        {HLO_SECTION_PEAK, 0, verify_peak},
    };
    tables t = {config, program->image, &program->graph, diag, {0}};

    for (int i = 0; i < HLO_SECTION_COUNT; i++)
        t.counts[i] = hlo_record_count(t.image, i);
    HLO_TRY(verify_header(&t));
    for (size_t i = 0; i < HLO_COUNT(passes); i++)
        for (uint32_t index = passes[i].first; index < t.counts[passes[i].section]; index++)
            HLO_TRY(passes[i].verify(&t, index));
    return HLO_OK;
}
