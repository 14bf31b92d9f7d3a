/* A Graphviz graph: a box for each function, a node for each op, and an edge for each use of a value. */
#include "format/print/printer.h"

static void put_label(printer *p, const char *text)
{
    hlo_put_string(p, text, strlen(text), HLO_PRINT_DOT);
}

/* Parameters go by their values and ops by their instructions. */
static void put_source(printer *p, hlo_value value)
{
    uint32_t maker = p->graph->values[value].maker;

    hlo_putf(p, "  %s%" PRId64, maker ? "op" : "parameter", (int64_t)(maker ? maker : value));
}

static void put_node(printer *p, const char *name, const char *what, hlo_span values)
{
    hlo_put(p, " [label=");
    put_label(p, name);
    hlo_putf(p, " + \"\\n%s", what);
    for (uint32_t i = 0; i < values.count; i++)
        hlo_putf(p, "\\n%s", hlo_type_text(p->graph, p->graph->values[values.first + i].type).text);
    hlo_put(p, "\"];\n");
}

static void put_nodes(printer *p, hlo_function id)
{
    const hlo_function_record *function = &p->graph->functions[id];

    hlo_putf(p, " subgraph cluster%d {\n  label=", (int)id);
    put_label(p, function_stem(p, id));
    hlo_putf(p, ";\n  return%d [label=\"return\", shape=oval];\n", (int)id);
    for (size_t i = 0; i < function->parameters.count; i++) {
        hlo_value value = hlo_span_id(p->graph, function->parameters, i);
        put_source(p, value);
        put_node(p, hlo_given_name(p, value), "parameter", (hlo_span){value, 1});
    }
    for (size_t i = 0; i < function->body.count; i++) {
        hlo_node op = hlo_body_node(p->graph, function, i);
        hlo_putf(p, "  op%d", (int)hlo_span_id(p->graph, function->body, i));
        put_node(p, op_stem(&op), hlo_op_short_name(hlo_opcode_of(&op)), op.instr->results);
    }
    hlo_put(p, " }\n");
}

/* Edges stand outside the boxes, since an edge inside one would pull both of its ends in. */
static void put_function(printer *p, hlo_function id)
{
    const hlo_function_record *function = &p->graph->functions[id];

    if (p->function_names[id])
        return;
    p->function_names[id] = "";
    put_nodes(p, id);
    for (size_t i = 0; i < function->body.count && p->status == HLO_OK; i++) {
        hlo_node op = hlo_body_node(p->graph, function, i);
        int number = (int)hlo_span_id(p->graph, function->body, i);
        for (int j = 0; j < hlo_operand_count(&op); j++) {
            put_source(p, hlo_operand_value(&op, j));
            hlo_putf(p, " -> op%d [headlabel=%d];\n", number, j);
        }
        for (int j = 0; j < hlo_region_count(&op); j++) {
            put_function(p, hlo_region_id(&op, j));
            hlo_putf(p, "  return%d -> op%d [style=dashed];\n", (int)hlo_region_id(&op, j), number);
        }
    }
    for (size_t i = 0; i < function->results.count; i++) {
        put_source(p, hlo_span_id(p->graph, function->results, i));
        hlo_putf(p, " -> return%d;\n", (int)id);
    }
}

void hlo_print_dot(printer *p)
{
    hlo_put(p, "digraph module {\n node [shape=box];\n edge [labelfontsize=8];\n");
    put_function(p, p->module->entry);
    hlo_put(p, "}\n");
}
