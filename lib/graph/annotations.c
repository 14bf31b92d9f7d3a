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
