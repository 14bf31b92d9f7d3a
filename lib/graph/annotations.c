#include "graph/annotations.h"

#include <string.h>

void hlo_annotate(hlo_builder *builder, hlo_bearer bearer, hlo_annotation_kind kind, const char *text, size_t length)
{
    if (length == 0 || !hlo_builder_ok(builder, true))
        return;

    hlo_module *module = builder->module;
    hlo_annotation_table *table = &module->annotations[bearer.is_result];
    while (table->count <= bearer.index)
        if (!hlo_builder_ok(builder, HLO_PUSH(hlo_builder_config(builder), table, (hlo_annotations){{0}})))
            return;
    table->at[bearer.index].texts[kind] = hlo_store_string(&module->store, text, length);
}

const char *hlo_annotation(const hlo_module *module, hlo_bearer bearer, hlo_annotation_kind kind)
{
    const hlo_annotation_table *table = &module->annotations[bearer.is_result];

    return bearer.index < table->count ? hlo_module_graph(module)->text + table->at[bearer.index].texts[kind] : "";
}

bool hlo_is_annotated(const hlo_module *module, hlo_bearer bearer)
{
    for (int kind = 0; kind < HLO_ANNOTATION_KINDS; kind++)
        if (*hlo_annotation(module, bearer, (hlo_annotation_kind)kind))
            return true;
    return false;
}

size_t hlo_annotated_count(const hlo_module *module)
{
    size_t count = 0;

    for (int is_result = 0; is_result < 2; is_result++)
        for (uint32_t index = 0; index < module->annotations[is_result].count; index++)
            count += hlo_is_annotated(module, (hlo_bearer){is_result, index});
    return count;
}

hlo_leaf_walk hlo_walk_leaves(const char *text, size_t length)
{
    size_t second = 1;

    while (second < length && text[second] == ' ')
        second++;
    /* A comment may say which element comes next. */
    if (second < length && (text[second] == '{' || text[second] == '/'))
        return (hlo_leaf_walk){{text + 1, length - 1}, true};
    return (hlo_leaf_walk){{text, length}, false};
}

hlo_braces hlo_next_leaf(hlo_leaf_walk *walk)
{
    const char *text = walk->rest.at;
    size_t start = 0, length = walk->rest.length;

    while (start < length && text[start] != '{')
        start++;
    if (start == length)
        return (hlo_braces){"", 0};

    size_t end = start + 1;
    for (size_t depth = 1; end < length && depth > 0; end++)
        depth = depth + (text[end] == '{') - (text[end] == '}');
    if (walk->is_list)
        walk->rest = (hlo_braces){text + end, length - end};
    return (hlo_braces){text + start, end - start};
}

static const char *kept_leaf(hlo_builder *builder, hlo_leaf_walk *walk)
{
    hlo_braces leaf = hlo_next_leaf(walk);
    uint32_t text = leaf.length ? hlo_store_string(&builder->module->store, leaf.at, leaf.length) : 0;

    return hlo_builder_graph(builder)->text + text;
}

typedef struct {
    hlo_leaf_walk shardings, layouts;
    const char *memory;
} port_annotations;

static void place_leaves(hlo_builder *builder, bool is_result, hlo_type type, port_annotations *port)
{
    hlo_shape shape = hlo_type_shape(hlo_builder_graph(builder), type);
    hlo_placement placement = {.memory = port->memory};

    if (shape.dtype == HLO_TUPLE) {
        for (int i = 0; i < shape.rank; i++)
            place_leaves(builder, is_result, (hlo_type)shape.dims[i], port);
        return;
    }
    placement.sharding = kept_leaf(builder, &port->shardings);
    placement.layout = kept_leaf(builder, &port->layouts);
    /* Among a tuple's, this stands for a leaf that has none. */
    if (strcmp(placement.layout, "{}") == 0)
        placement.layout = "";
    hlo_builder_add_placement(builder, is_result, placement);
}

void hlo_place_as_annotated(hlo_builder *builder, hlo_function entry, bool are_results)
{
    const hlo_module *module = builder->module;
    const hlo_graph *graph = hlo_module_graph(module);
    hlo_span ports = are_results ? graph->functions[entry].results : graph->functions[entry].parameters;

    for (size_t i = 0; module->annotations[are_results].count > 0 && i < ports.count; i++) {
        hlo_value value = hlo_span_id(graph, ports, i);
        hlo_bearer bearer = are_results ? hlo_on_result(i) : hlo_on_value(value);
        const char *sharding = hlo_annotation(module, bearer, HLO_XLA_SHARDING);
        const char *layout = hlo_annotation(module, bearer, HLO_LAYOUT);
        port_annotations port = {hlo_walk_leaves(sharding, strlen(sharding)), hlo_walk_leaves(layout, strlen(layout)),
                                 hlo_annotation(module, bearer, HLO_MEMORY_KIND)};
        place_leaves(builder, are_results, graph->values[value].type, &port);
    }
}
