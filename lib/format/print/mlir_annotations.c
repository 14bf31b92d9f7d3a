/* StableHLO text: annotations. A value that has a sharding in Shardy's terms is printed with that one alone. */
#include "format/print/mlir.h"

static void put_string_entry(mlir_dictionary *d, const char *name, const char *text)
{
    if (!*text)
        return;
    hlo_mlir_put_key(d, name);
    hlo_put_string(d->p, text, strlen(text), HLO_PRINT_STABLEHLO);
}

void hlo_mlir_put_port_annotations(printer *p, hlo_bearer port, bool is_of_entry)
{
    const char *sharding = hlo_annotation(p->module, port, HLO_SDY_SHARDING);
    const char *layout = hlo_annotation(p->module, port, HLO_LAYOUT);
    mlir_dictionary d = {p, NULL, false};

    hlo_mlir_put_frontend(&d, hlo_annotation(p->module, port, HLO_FRONTEND_ATTRIBUTES));
    /* StableHLO has no place for the layouts of a tuple, or for those inside a module. */
    if (is_of_entry && !hlo_walk_leaves(layout, strlen(layout)).is_list)
        put_string_entry(&d, "mhlo.layout_mode", layout);
    put_string_entry(&d, "mhlo.memory_kind", hlo_annotation(p->module, port, HLO_MEMORY_KIND));
    if (*sharding) {
        hlo_mlir_put_key(&d, "sdy.sharding");
        hlo_putf(p, "#sdy.sharding%s", sharding);
    } else {
        put_string_entry(&d, "mhlo.sharding", hlo_annotation(p->module, port, HLO_XLA_SHARDING));
    }
    hlo_put(p, d.is_open ? "}" : "");
}

static void put_sdy_shardings(mlir_dictionary *d)
{
    hlo_mlir_put_key(d, "sdy.sharding");
    hlo_put(d->p, "#sdy.sharding_per_value<[");
    for (int i = 0; i < hlo_result_count(d->op); i++)
        hlo_putf(d->p, "%s%s", i ? ", " : "", result_annotation(d->p, d->op, i, HLO_SDY_SHARDING));
    hlo_put(d->p, "]>");
}

void hlo_mlir_put_op_annotations(mlir_dictionary *d)
{
    printer *p = d->p;
    const hlo_node *op = d->op;

    if (hlo_result_count(op) == 0)
        return;
    put_string_entry(d, "mhlo.backend_config", result_annotation(p, op, 0, HLO_BACKEND_CONFIG));
    hlo_mlir_put_frontend(d, result_annotation(p, op, 0, HLO_FRONTEND_ATTRIBUTES));
    if (hlo_all_results_have(p, op, HLO_SDY_SHARDING))
        put_sdy_shardings(d);
    else if (hlo_opcode_of(op) != HLO_OP_CUSTOM_CALL)
        put_string_entry(d, "mhlo.sharding", hlo_xla_sharding_of_op(p, op));
}

void hlo_mlir_put_copy(printer *p, const hlo_node *op, int depth)
{
    const char *name = result_annotation(p, op, 0, HLO_SDY_OP), *operand = name_of(p, hlo_operand_value(op, 0));

    p->names[hlo_result_value(op, 0)] = *name ? hlo_fresh_name(p, op_stem(op), "") : operand;
    if (!*name)
        return;
    indent(p, depth);
    hlo_putf(p, "%%%s = %s %%%s %s : ", name_of(p, hlo_result_value(op, 0)), name, operand,
             result_annotation(p, op, 0, HLO_SDY_SHARDING));
    hlo_mlir_put_type(p, hlo_result_type(op, 0));
    hlo_put(p, "\n");
}

void hlo_mlir_put_meshes(printer *p)
{
    for (const char *line = hlo_annotation(p->module, hlo_on_module(), HLO_SDY_MESHES); *line;) {
        size_t length = strcspn(line, "\n");
        indent(p, 1);
        hlo_put_bytes(p, line, length);
        hlo_put(p, "\n");
        line += length + (line[length] == '\n');
    }
}
