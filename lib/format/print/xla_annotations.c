/* HLO text: annotations. */
#include "format/print/xla.h"

/* HLO has no results besides the root, which therefore bears what the entry's one result does. */
static const char *annotation_of(const xla_printer *x, hlo_value value, hlo_annotation_kind kind)
{
    const hlo_module *module = x->p->module;
    bool is_result = value == x->root && x->p->graph->values[value].function == module->entry;
    const char *of_result = is_result ? hlo_annotation(module, hlo_on_result(0), kind) : "";

    return *of_result ? of_result : hlo_annotation(module, hlo_on_value(value), kind);
}

hlo_leaf_walk hlo_xla_layouts_of(const xla_printer *x, hlo_value value)
{
    const char *layouts = annotation_of(x, value, HLO_LAYOUT);

    return hlo_walk_leaves(layouts, strlen(layouts));
}

static void put_braces(printer *p, const char *name, const char *text)
{
    if (hlo_is_dictionary(text, strlen(text)))
        hlo_putf(p, ", %s=%s", name, text);
}

/* Without the comments that count a long tuple's elements. */
static void put_sharding(printer *p, const char *sharding)
{
    hlo_leaf_walk walk = hlo_walk_leaves(sharding, strlen(sharding));
    const char *before = ", sharding={";

    if (!walk.is_list) {
        put_braces(p, "sharding", sharding);
        return;
    }
    for (hlo_braces leaf = hlo_next_leaf(&walk); leaf.length; leaf = hlo_next_leaf(&walk)) {
        hlo_put(p, before);
        if (hlo_is_dictionary(leaf.at, leaf.length))
            hlo_put_bytes(p, leaf.at, leaf.length);
        else
            hlo_put(p, "{unknown}");
        before = ", ";
    }
    hlo_put(p, strcmp(before, ", ") == 0 ? "}" : "");
}

static void put_op_annotations(printer *p, hlo_value first_result)
{
    const char *config = hlo_annotation(p->module, hlo_on_value(first_result), HLO_BACKEND_CONFIG);

    put_braces(p, "frontend_attributes",
               hlo_annotation(p->module, hlo_on_value(first_result), HLO_FRONTEND_ATTRIBUTES));
    if (hlo_is_dictionary(config, strlen(config))) {
        put_braces(p, "backend_config", config);
    } else if (*config) {
        hlo_put(p, ", backend_config=");
        hlo_put_string(p, config, strlen(config), HLO_PRINT_HLO);
    }
}

void hlo_xla_put_value_annotations(xla_printer *x, hlo_value value)
{
    put_sharding(x->p, annotation_of(x, value, HLO_XLA_SHARDING));
    put_op_annotations(x->p, value);
}

void hlo_xla_put_op_annotations(xla_printer *x, const hlo_node *op, const xla_plan *plan, hlo_value whole)
{
    hlo_opcode code = hlo_opcode_of(op);

    /* A custom call has them as attributes, and a composite's frontend attributes are taken. */
    if (hlo_result_count(op) == 0 || code == HLO_OP_CUSTOM_CALL || code == HLO_OP_COMPOSITE)
        return;

    /* Such a loop's tuple has other elements than the op has results. */
    bool is_repacked = code == HLO_OP_WHILE && plan->is_packed && plan->captured.count > 0;
    hlo_value sole = hlo_result_count(op) == 1 ? hlo_result_value(op, 0) : whole;
    if (!is_repacked)
        put_sharding(x->p, sole ? annotation_of(x, sole, HLO_XLA_SHARDING) : hlo_xla_sharding_of_op(x->p, op));
    put_op_annotations(x->p, hlo_result_value(op, 0));
}

void hlo_xla_put_result_shardings(xla_printer *x)
{
    printer *p = x->p;
    hlo_span results = p->graph->functions[p->module->entry].results;
    bool has_any = false;

    for (size_t i = 0; i < results.count; i++) {
        if (hlo_value_shape(p->graph, hlo_span_id(p->graph, results, i)).dtype == HLO_TUPLE)
            return;
        has_any |= *hlo_annotation(p->module, hlo_on_result(i), HLO_XLA_SHARDING) != '\0';
    }
    for (size_t i = 0; has_any && i < results.count; i++) {
        const char *own = hlo_annotation(p->module, hlo_on_result(i), HLO_XLA_SHARDING);
        hlo_putf(p, "%s%s", i ? ", " : ", sharding={", hlo_is_dictionary(own, strlen(own)) ? own : "{replicated}");
    }
    hlo_put(p, has_any ? "}" : "");
}
