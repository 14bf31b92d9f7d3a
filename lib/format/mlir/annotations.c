/* Keeps the annotations of ops, of parameters and of the entry's results. See graph/annotations.h. */
#include "graph/annotations.h"

#include "format/mlir/import.h"

static void annotate(mlir_file *file, hlo_bearer bearer, hlo_annotation_kind kind, mlir_text text)
{
    hlo_annotate(file->builder, bearer, kind, text.at, text.length);
}

static bool is_sharding(const mlir_attr *attr)
{
    return hlo_mlir_get(attr, "mesh") && hlo_mlir_get(attr, "dims");
}

/* XLA's form lists every device, so it is worked out once for each spelling. */
static const char *in_xla_terms(mlir_importer *importer, const mlir_attr *sharding, mlir_text spelling)
{
    const char *known = hlo_mlir_lookup(&importer->xla_shardings, spelling);

    if (!known) {
        known = hlo_mlir_xla_sharding(importer, sharding);
        hlo_mlir_define(importer->file, &importer->xla_shardings, spelling, (void *)known);
    }
    return known;
}

static void keep_sdy_sharding(mlir_importer *importer, hlo_bearer bearer, const mlir_attr *sharding)
{
    if (!is_sharding(sharding))
        return;

    mlir_text spelling = hlo_mlir_spell_sharding(importer->file, sharding);
    annotate(importer->file, bearer, HLO_SDY_SHARDING, spelling);
    annotate(importer->file, bearer, HLO_XLA_SHARDING, mlir_text_of(in_xla_terms(importer, sharding, spelling)));
}

static void keep_frontend_attributes(mlir_file *file, hlo_bearer bearer, const mlir_attr *attrs)
{
    const mlir_attr *frontend = hlo_mlir_get(attrs, "mhlo.frontend_attributes");

    if (frontend && frontend->kind == MLIR_DICT && frontend->count)
        annotate(file, bearer, HLO_FRONTEND_ATTRIBUTES, hlo_mlir_spell_frontend_attributes(file, frontend));
}

/* `attrs` are those of a parameter or of a result. */
static void annotate_port(mlir_importer *importer, hlo_bearer bearer, const mlir_attr *attrs)
{
    mlir_file *file = importer->file;
    mlir_text layout = hlo_mlir_get_text(attrs, "mhlo.layout_mode"); /* or "default", or "auto" */

    keep_sdy_sharding(importer, bearer, hlo_mlir_get(attrs, "sdy.sharding"));
    annotate(file, bearer, HLO_XLA_SHARDING, hlo_mlir_get_text(attrs, "mhlo.sharding"));
    annotate(file, bearer, HLO_MEMORY_KIND, hlo_mlir_get_text(attrs, "mhlo.memory_kind"));
    if (layout.length && *layout.at == '{')
        annotate(file, bearer, HLO_LAYOUT, layout);
    keep_frontend_attributes(file, bearer, attrs);
}

void hlo_mlir_annotate_parameters(mlir_importer *importer, const mlir_op *function)
{
    const mlir_attr *attrs = hlo_mlir_get(function->attrs, "arg_attrs");
    hlo_span arguments = function->regions->arguments;

    hlo_mlir_set_place(importer->file, function);
    for (size_t i = 0; i < hlo_mlir_item_count(attrs) && i < arguments.count && mlir_ok(importer->file); i++)
        annotate_port(importer, hlo_on_value(importer->file->values.at[arguments.first + i].built),
                      attrs->entries[i].value);
}

void hlo_mlir_annotate_results(mlir_importer *importer, const mlir_op *entry)
{
    const mlir_attr *attrs = hlo_mlir_get(entry->attrs, "res_attrs");
    size_t count = hlo_mlir_get(entry->attrs, "function_type")->type->results.count;

    for (size_t i = 0; i < hlo_mlir_item_count(attrs) && i < count; i++)
        annotate_port(importer, hlo_on_result(i), attrs->entries[i].value);
}

/* An op with several results has the sharding of their tuple. */
static void keep_xla_shardings(mlir_file *file, const mlir_op *op, hlo_value first)
{
    mlir_text whole = hlo_mlir_get_text(op->attrs, "mhlo.sharding");
    hlo_leaf_walk walk = hlo_walk_leaves(whole.at, whole.length);

    if (op->results.count == 1) {
        annotate(file, hlo_on_value(first), HLO_XLA_SHARDING, whole);
        return;
    }
    for (uint32_t i = 0; i < op->results.count; i++)
        if (hlo_shape_of_value(file->builder, first + i).dtype == HLO_TUPLE)
            return;
    for (uint32_t i = 0; i < op->results.count; i++) {
        hlo_braces own = hlo_next_leaf(&walk);
        hlo_annotate(file->builder, hlo_on_value(first + i), HLO_XLA_SHARDING, own.at, own.length);
    }
}

void hlo_mlir_annotate_op(mlir_importer *importer, const mlir_op *op, hlo_value first)
{
    mlir_file *file = importer->file;
    const mlir_attr *shardings = hlo_mlir_get(op->attrs, "sdy.sharding");

    if (!op->attrs || op->results.count == 0 || !mlir_ok(file))
        return;

    hlo_opcode opcode = (hlo_opcode)hlo_definition(file->builder->module, first).instr->op;
    if (opcode == HLO_OP_MANUAL_COMPUTATION)
        annotate(file, hlo_on_value(first), HLO_SDY_MANUAL, hlo_mlir_spell_manual_attrs(file, op->attrs));
    /* A manual_computation has these, and so had a call that was a named_computation. */
    if (!shardings)
        shardings = hlo_mlir_get(op->attrs, "out_shardings");
    for (uint32_t i = 0; hlo_mlir_item_count(shardings) == op->results.count && i < op->results.count; i++)
        keep_sdy_sharding(importer, hlo_on_value(first + i), shardings->entries[i].value);
    keep_xla_shardings(file, op, first);
    /* What a custom call does may hang on these two, so it has them as attributes. */
    if (opcode != HLO_OP_CUSTOM_CALL) {
        keep_frontend_attributes(file, hlo_on_value(first), op->attrs);
        annotate(file, hlo_on_value(first), HLO_BACKEND_CONFIG, hlo_mlir_get_text(op->attrs, "mhlo.backend_config"));
    }
}

void hlo_mlir_keep_constraint(mlir_importer *importer, const mlir_op *op)
{
    mlir_file *file = importer->file;
    const mlir_attr *sharding = hlo_mlir_get(op->attrs, "sharding");
    bool is_constraint =
        strcmp(op->kind->name, "sdy.sharding_constraint") == 0 || strcmp(op->kind->name, "sdy.reshard") == 0;

    if (!is_constraint || op->results.count != 1 || !is_sharding(sharding) || !mlir_ok(file))
        return;

    hlo_value *result = &file->values.at[op->results.first].built;
    hlo_type type = hlo_type_of(file->builder, *result);
    *result = hlo_build(file->builder, HLO_OP_COPY, result, 1, &HLO_RESULTS(type), 1);
    keep_sdy_sharding(importer, hlo_on_value(*result), sharding);
    annotate(file, hlo_on_value(*result), HLO_SDY_OP, mlir_text_of(op->kind->name));
}

void hlo_mlir_keep_meshes(mlir_file *file, const mlir_op *ops)
{
    annotate(file, hlo_on_module(), HLO_SDY_MESHES, hlo_mlir_spell_meshes(file, ops));
}
