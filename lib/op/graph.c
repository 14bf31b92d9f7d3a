#include "op/graph.h"

#include <string.h>

static void append_array(hlo_text *out, const hlo_graph *graph, hlo_type type)
{
    hlo_shape shape = hlo_type_storage(graph, type);
    hlo_list bounds = hlo_type_bounds(graph, type);

    hlo_append(out->text, sizeof out->text, "%s[", hlo_dtype_name(shape.dtype));
    for (int d = 0; d < shape.rank; d++) {
        int64_t bound = hlo_list_or(bounds, d, HLO_DYNAMIC);
        if (shape.dims[d] == HLO_DYNAMIC && bound == HLO_DYNAMIC)
            hlo_append(out->text, sizeof out->text, "%s?", d ? "," : "");
        else
            hlo_append(out->text, sizeof out->text, "%s%s%" PRId64, d ? "," : "",
                       bound == HLO_DYNAMIC ? "" : "<=", hlo_max(shape.dims[d], bound));
    }
    hlo_append(out->text, sizeof out->text, "]%s", hlo_type_quantization(graph, type).count ? " quantized" : "");
}

static bool is_full(const hlo_text *out)
{
    return strlen(out->text) == sizeof out->text - 1;
}

static void append_type(hlo_text *out, const hlo_graph *graph, hlo_type type)
{
    hlo_shape shape = hlo_type_shape(graph, type);

    if (shape.dtype != HLO_TUPLE) {
        append_array(out, graph, type);
        return;
    }
    hlo_append(out->text, sizeof out->text, "(");
    for (int i = 0; i < shape.rank && !is_full(out); i++) {
        hlo_append(out->text, sizeof out->text, "%s", i ? ", " : "");
        append_type(out, graph, (hlo_type)shape.dims[i]);
    }
    hlo_append(out->text, sizeof out->text, ")");
}

hlo_text hlo_type_text(const hlo_graph *graph, hlo_type type)
{
    hlo_text out = {""};

    append_type(&out, graph, type);
    return out;
}

void hlo_blame(const hlo_graph *graph, const hlo_label *label, hlo_diag *diag)
{
    if (!diag || label->op == HLO_OP_NONE)
        return;
    if (label->name)
        hlo_report_context(diag, "%%%.*s = %s: ", 100, graph->text + label->name, hlo_op_short_name(label->op));
    else
        hlo_report_context(diag, "%s: ", hlo_op_short_name(label->op));
    diag->line = label->line;
    diag->column = label->column;
}
