/* What a caller can ask a program. */
#include "run/program.h"

void hlo_program_attach(hlo_program *program, const hlo_image_header *image, const hlo_kernel *kernels,
                        const hlo_codec *const *codecs)
{
    *program = (hlo_program){.image = image, .kernels = kernels, .codecs = codecs};
    program->graph = (hlo_graph){hlo_section(image, HLO_SECTION_POOL),      hlo_section(image, HLO_SECTION_IDS),
                                 hlo_section(image, HLO_SECTION_INSTRS),    hlo_section(image, HLO_SECTION_VALUES),
                                 hlo_section(image, HLO_SECTION_FUNCTIONS), hlo_section(image, HLO_SECTION_LABELS),
                                 hlo_section(image, HLO_SECTION_TEXT)};
}

void hlo_program_free(hlo_program *program)
{
    if (program && program->reallocate)
        program->reallocate(program->user, program, 0);
}

uint64_t hlo_program_arena_size(const hlo_program *program)
{
    return program ? hlo_program_entry(program)->frame_size : 0;
}

size_t hlo_program_parameter_count(const hlo_program *program)
{
    return program ? hlo_program_entry(program)->parameters.count : 0;
}

size_t hlo_program_result_count(const hlo_program *program)
{
    return program ? hlo_program_entry(program)->results.count : 0;
}

/* `first_name` is where the names of `values` start among those of all ports. */
static hlo_port port_of(const hlo_program *program, hlo_span values, size_t index, size_t first_name)
{
    const uint32_t *names = hlo_section(program->image, HLO_SECTION_PORT_NAMES);
    bool has_name = first_name + index < program->image->sections[HLO_SECTION_PORT_NAMES].size / sizeof *names;
    uint32_t name = has_name ? names[first_name + index] : 0;
    hlo_shape shape = hlo_value_shape(&program->graph, hlo_span_id(&program->graph, values, index));

    return (hlo_port){program->graph.text + name, {shape.dtype, shape.rank, shape.dims, NULL}};
}

hlo_port hlo_program_parameter(const hlo_program *program, size_t index)
{
    if (index >= hlo_program_parameter_count(program))
        return (hlo_port){.name = ""};
    return port_of(program, hlo_program_entry(program)->parameters, index, 0);
}

hlo_port hlo_program_result(const hlo_program *program, size_t index)
{
    if (index >= hlo_program_result_count(program))
        return (hlo_port){.name = ""};
    return port_of(program, hlo_program_entry(program)->results, index, hlo_program_parameter_count(program));
}

const hlo_state_pair *hlo_program_state(const hlo_program *program, size_t *count)
{
    *count = program ? (size_t)program->image->sections[HLO_SECTION_STATE].size / sizeof(hlo_state_pair) : 0;
    return program ? hlo_section(program->image, HLO_SECTION_STATE) : NULL;
}

uint64_t hlo_program_arena_bound(const hlo_program *program)
{
    return program ? program->image->arena_bound : 0;
}

#ifndef HLO_TERSE
hlo_arena_part hlo_program_arena_part(const hlo_program *program, size_t index)
{
    if (!program || index >= program->image->sections[HLO_SECTION_PEAK].size / sizeof(hlo_peak_record))
        return (hlo_arena_part){.op = "", .name = ""};

    const hlo_graph *graph = &program->graph;
    hlo_peak_record record = ((const hlo_peak_record *)hlo_section(program->image, HLO_SECTION_PEAK))[index];
    const hlo_label *label = &graph->labels[record.label];
    hlo_shape shape = hlo_value_shape(graph, record.value);
    return (hlo_arena_part){{shape.dtype, shape.rank, shape.dims, NULL},
                            graph->values[record.value].offset,
                            label->op ? hlo_ops[label->op].name : "",
                            graph->text + label->name,
                            label->line};
}
#endif
