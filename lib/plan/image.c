/* Writes a planned program's tables into one block: the hlo_program, its kernels, and then its image. */
#include "run/image.h"
#include "plan/planner.h"

/* The results are listed only if one has a name. */
static size_t count_port_names(const hlo_module *module)
{
    for (size_t i = 0; i < module->results.count; i++)
        if (*hlo_module_result(module, i).name)
            return module->parameters.count + module->results.count;
    return module->parameters.count;
}

static uint32_t *store_port_names(hlo_planner *planner)
{
    const hlo_module *module = planner->module;
    size_t parameters = module->parameters.count, count = count_port_names(module);
    uint32_t *names = hlo_planner_room(planner, count, sizeof *names);

    for (size_t i = 0; names && i < count; i++) {
        hlo_port port = i < parameters ? hlo_module_parameter(module, i) : hlo_module_result(module, i - parameters);
        names[i] = hlo_store_name(&planner->store, port.name, strlen(port.name));
    }
    return names;
}

/* Sets the header's sections, and `tables` to their contents; the constants lie in many places. */
static void lay_out(const hlo_planner *planner, const uint32_t *port_names, hlo_image_header *header,
                    const void **tables)
{
    const hlo_store *store = &planner->store;
    const struct {
        const void *at;
        uint64_t size;
    } sections[HLO_SECTION_COUNT] = {
        [HLO_SECTION_POOL] = {store->pool.at, store->pool.count * sizeof(int64_t)},
        [HLO_SECTION_IDS] = {store->ids.at, store->ids.count * sizeof(uint32_t)},
        [HLO_SECTION_INSTRS] = {store->instrs.at, store->instrs.count * sizeof(hlo_instr)},
        [HLO_SECTION_VALUES] = {store->values.at, store->values.count * sizeof(hlo_value_record)},
        [HLO_SECTION_FUNCTIONS] = {store->functions.at, store->functions.count * sizeof(hlo_function_record)},
        [HLO_SECTION_LABELS] = {store->labels.at, store->labels.count * sizeof(hlo_label)},
        [HLO_SECTION_TEXT] = {store->text.at, store->text.count},
        [HLO_SECTION_KERNELS] = {planner->kernels.at, planner->kernels.count * sizeof(uint16_t)},
        [HLO_SECTION_PORT_NAMES] = {port_names, count_port_names(planner->module) * sizeof(uint32_t)},
        [HLO_SECTION_STATE] = {planner->state, planner->state_count * sizeof(hlo_state_pair)},
        [HLO_SECTION_PEAK] = {planner->peak.at, planner->peak.count * sizeof(hlo_peak_record)},
        [HLO_SECTION_CONSTANTS] = {NULL, (uint64_t)planner->constants_size},
    };

    for (int i = 0; i < HLO_SECTION_COUNT; i++) {
        header->sections[i].size = sections[i].size;
        tables[i] = sections[i].at;
    }
    hlo_place_sections(header);
}

static void fill_image(const hlo_planner *planner, const hlo_image_header *header, const void *const *tables,
                       char *image)
{
    char *constants = image + header->sections[HLO_SECTION_CONSTANTS].offset;

    hlo_fill_sections(image, header, tables);
    for (size_t i = 0; i < planner->constants.count; i++) {
        const hlo_placed_blob *constant = &planner->constants.at[i];
        if (constant->blob.size > 0)
            memcpy(constants + constant->offset, constant->blob.data, constant->blob.size);
    }
}

static uint32_t max_rank_of(const hlo_store *store)
{
    int64_t rank = 0;

    for (hlo_value value = 1; value < store->values.count; value++)
        rank = hlo_max(rank, hlo_value_shape(&store->graph, value).rank);
    return (uint32_t)rank;
}

hlo_status hlo_write_program(hlo_planner *planner, hlo_program **program)
{
    const hlo_config *config = &planner->store.config;
    const uint32_t *port_names = store_port_names(planner);
    hlo_image_header header = {.version = HLO_IMAGE_VERSION,
                               .arena_bound = (uint64_t)planner->arena_bound,
                               .entry = planner->entry,
                               .threads = (uint32_t)planner->options->threads,
                               .max_rank = max_rank_of(&planner->store),
                               .has_result_sizes = planner->module->has_result_sizes};
    const void *tables[HLO_SECTION_COUNT];
    char *image;

    if (!hlo_planner_ok(planner, HLO_RESERVE(config, &planner->kernels, HLO_MOST_NEEDS)))
        return planner->status;
    planner->kernels.count += hlo_list_needs(&planner->needs, planner->kernels.at + planner->kernels.count);
    memcpy(header.magic, HLO_IMAGE_MAGIC, sizeof header.magic);
    lay_out(planner, port_names, &header, tables);

    hlo_program *block = hlo_allocate_program(config, planner->kernels.count, header.size, &image);
    if (!block)
        return hlo_out_of_memory(planner->diag);
    fill_image(planner, &header, tables, image);
    hlo_bind_program(block, config, (const void *)image);
    *program = block;
    return HLO_OK;
}
