#include "graph/module.h"

#include <string.h>

void hlo_module_free(hlo_module *module)
{
    if (!module)
        return;

    hlo_config config = module->store.config;
    void *blocks[] = {module->blobs.at,         module->functions.at,     module->parameter_names.at,
                      module->parameters.at,    module->results.at,       module->aliases.at,
                      module->placements[0].at, module->placements[1].at, module->annotations[0].at,
                      module->annotations[1].at};

    for (size_t i = 0; i < HLO_COUNT(blocks); i++)
        hlo_release(&config, blocks[i]);
    hlo_bump_release(&module->bytes);
    hlo_store_release(&module->store);
    hlo_release(&config, module);
}

size_t hlo_module_parameter_count(const hlo_module *module)
{
    return module ? module->parameters.count : 0;
}

size_t hlo_module_result_count(const hlo_module *module)
{
    return module ? module->results.count : 0;
}

static hlo_port port_of(const hlo_module *module, const hlo_leaf *leaf)
{
    const hlo_graph *graph = hlo_module_graph(module);
    hlo_shape shape = hlo_type_storage(graph, leaf->type);

    return (hlo_port){graph->text + leaf->name, {shape.dtype, shape.rank, shape.dims, (void *)leaf->data}};
}

hlo_port hlo_module_parameter(const hlo_module *module, size_t index)
{
    if (index >= hlo_module_parameter_count(module))
        return (hlo_port){.name = ""};
    return port_of(module, &module->parameters.at[index]);
}

hlo_port hlo_module_result(const hlo_module *module, size_t index)
{
    if (index >= hlo_module_result_count(module))
        return (hlo_port){.name = ""};
    return port_of(module, &module->results.at[index]);
}

const char *hlo_parameter_name(const hlo_module *module, hlo_value parameter)
{
    uint32_t name = parameter < module->parameter_names.count ? module->parameter_names.at[parameter] : 0;

    return hlo_module_graph(module)->text + name;
}

bool hlo_has_effect(const hlo_module *module, const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    for (int i = 0; i < hlo_region_count(op); i++)
        if (module->functions.at[hlo_region_id(op, i)].has_effect)
            return true;
    /* check.eq declares no effect, but must run even if nothing uses its verdict. */
    if (opcode == HLO_OP_CUSTOM_CALL)
        return hlo_attr_int(op, CALL_HAS_EFFECT) || hlo_result_count(op) == 0 ||
               strcmp(hlo_attr_text(op, CALL_TARGET), "check.eq") == 0;
    return hlo_ops[opcode].role == HLO_ROLE_EFFECT && opcode != HLO_OP_REPLICA_ID && opcode != HLO_OP_PARTITION_ID;
}

const hlo_state_pair *hlo_module_donations(const hlo_module *module, size_t *count)
{
    *count = module ? module->aliases.count : 0;
    return module ? module->aliases.at : NULL;
}

static const hlo_placement *placement_of(const hlo_module *module, bool is_result, size_t index)
{
    return module && index < module->placements[is_result].count ? &module->placements[is_result].at[index] : NULL;
}

const hlo_placement *hlo_module_parameter_placement(const hlo_module *module, size_t index)
{
    return placement_of(module, false, index);
}

const hlo_placement *hlo_module_result_placement(const hlo_module *module, size_t index)
{
    return placement_of(module, true, index);
}

const char *hlo_module_name(const hlo_module *module)
{
    return module ? hlo_module_graph(module)->text + module->name : "";
}
