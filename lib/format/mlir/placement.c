/* Where the entry's parameters and results lie: their shardings, their memories and layouts, and whether they are
 * donated. */
#include "format/mlir/import.h"

enum { NUMBER_CHARS = 24 /* with a comma */, MOST_CALLS = 16 };

static const char *kept(mlir_file *file, mlir_text text)
{
    char *copy = text.length ? hlo_builder_room(file->builder, text.length + 1) : NULL;

    return copy ? memcpy(copy, text.at, text.length) : "";
}

static char *put_number(char *at, const char *before, int64_t number)
{
    hlo_append(at, NUMBER_CHARS, "%s%" PRId64, before, number);
    return at + strlen(at);
}

/* What the dimensions after the tensor's own stand for. */
static const char *ending_of(int64_t terms, int64_t copies)
{
    if (terms > 1)
        return copies > 1 ? " last_tile_dims={unreduced, replicated}}" : " last_tile_dims={unreduced}}";
    return copies > 1 ? " last_tile_dim_replicate}" : "}";
}

/* XLA lists the copies of one part together. */
static const char *spell_tiling(mlir_file *file, mlir_tiling tiling)
{
    static const char start[] = "{devices=[";
    int64_t copies = tiling.devices.count / tiling.count;
    const char *ending = ending_of(tiling.terms, copies), *before = "";
    size_t size = ((size_t)tiling.tiles.count + 2 + (size_t)tiling.devices.count) * NUMBER_CHARS;

    if (tiling.count == 1 || !mlir_ok(file))
        return "{replicated}";
    if (tiling.terms == tiling.devices.count)
        return "{unreduced}";

    char *text = hlo_builder_room(file->builder, sizeof start + size + strlen(ending)), *at = text;
    if (!text)
        return "";
    at = (char *)memcpy(at, start, sizeof start) + strlen(start);
    for (int d = 0; d < tiling.tiles.count; d++) {
        at = put_number(at, before, tiling.tiles.at[d]);
        before = ",";
    }
    if (tiling.terms > 1)
        at = put_number(at, before, tiling.terms);
    if (copies > 1)
        at = put_number(at, ",", copies);
    for (int i = 0; i < tiling.devices.count; i++)
        at = put_number(at, i ? "," : "]", tiling.devices.at[i % copies * tiling.count + i / copies]);
    hlo_append(at, strlen(ending) + 1, "%s", ending);
    return text;
}

static const mlir_attr *item(const mlir_attr *list, size_t index)
{
    return index < hlo_mlir_item_count(list) ? list->entries[index].value : NULL;
}

mlir_text hlo_mlir_sharding_of_call(mlir_step *step)
{
    int64_t device = hlo_mlir_sole_device(step->importer, item(hlo_mlir_get(step->op->attrs, "sdy.sharding"), 0));
    hlo_text text = {""};

    if (device < 0)
        return hlo_mlir_get_text(step->op->attrs, "mhlo.sharding");
    hlo_append(text.text, sizeof text.text, "{maximal device=%" PRId64 "}", device);
    return mlir_text_of(kept(step->file, mlir_text_of(text.text)));
}

static const mlir_op *last_op(const mlir_op *function)
{
    const mlir_op *op = function->regions->ops;

    while (op->next)
        op = op->next;
    return op;
}

/* The op that makes each value. */
static const mlir_op **list_makers(mlir_importer *importer)
{
    const mlir_op **makers = hlo_mlir_allocate(importer->file, importer->file->values.count + 1, sizeof(mlir_op *));

    for (size_t i = 0; makers && i < importer->symbols.records.count; i++) {
        const mlir_symbol *symbol = importer->symbols.records.at[i];
        for (const mlir_op *op = symbol->built ? symbol->op->regions->ops : NULL; op; op = op->next)
            for (uint32_t r = 0; r < op->results.count; r++)
                makers[op->results.first + r] = op;
    }
    return makers;
}

/* The sharding that the op which makes `value` gives it, seen through calls and casts, or NULL. */
static const mlir_attr *sharding_at_source(mlir_importer *importer, const mlir_op **makers, uint32_t value)
{
    for (int step = 0; step < MOST_CALLS && makers[value]; step++) {
        const mlir_op *op = makers[value];
        uint32_t index = value - op->results.first;
        const mlir_symbol *callee = op->kind->opcode == HLO_OP_CALL
                                        ? hlo_mlir_lookup(&importer->symbols, hlo_mlir_get_text(op->attrs, "callee"))
                                        : NULL;

        if (hlo_mlir_get(op->attrs, "out_shardings"))
            return item(hlo_mlir_get(op->attrs, "out_shardings"), index);
        if (hlo_mlir_get(hlo_mlir_get(op->attrs, "sharding"), "mesh"))
            return hlo_mlir_get(op->attrs, "sharding");
        if (callee && callee->built)
            op = last_op(callee->op);
        else if (hlo_mlir_treatment_of(op->kind) != MLIR_PASS_ON)
            return NULL;
        if (index >= op->operand_count)
            return NULL;
        value = op->operands[index].value;
    }
    return NULL;
}

static bool divides(mlir_tiling tiling, const mlir_type *type)
{
    for (int d = 0; d < tiling.tiles.count; d++)
        if (d >= type->dims.count || type->dims.at[d] % tiling.tiles.at[d] != 0)
            return false;
    return true;
}

const char *hlo_mlir_xla_sharding(mlir_importer *importer, const mlir_attr *sharding)
{
    mlir_tiling tiling = hlo_mlir_tiling_of(importer, sharding);
    return mlir_ok(importer->file) && tiling.count > 0 ? spell_tiling(importer->file, tiling) : "";
}

/* `inferred` serves if nothing is stated, and if its tiles are whole. */
static const char *sharding_of(mlir_importer *importer, const mlir_attr *attrs, const mlir_attr *inferred,
                               const mlir_type *type)
{
    const mlir_attr *stated = hlo_mlir_get(attrs, "sdy.sharding"), *sharding = stated ? stated : inferred;
    mlir_text text = hlo_mlir_get_text(attrs, "mhlo.sharding");

    if (text.length || !hlo_mlir_get(sharding, "mesh"))
        return kept(importer->file, text);
    if (*hlo_mlir_reduction_of(sharding))
        return strcmp(hlo_mlir_reduction_of(sharding), "max") == 0 ? "{unreduced=max}" : "{unreduced=min}";
    if (!stated && !divides(hlo_mlir_tiling_of(importer, sharding), type))
        return "";
    return hlo_mlir_xla_sharding(importer, sharding);
}

static void place(mlir_importer *importer, bool is_result, const mlir_attr *attrs, const mlir_attr *inferred,
                  const mlir_type *type)
{
    mlir_text layout = hlo_mlir_get_text(attrs, "mhlo.layout_mode"); /* or "default", or "auto" */
    hlo_placement placement = {.is_donated = hlo_mlir_get_int(attrs, "jax.buffer_donor", 0) != 0,
                               .sharding = sharding_of(importer, attrs, inferred, type),
                               .memory = kept(importer->file, hlo_mlir_get_text(attrs, "mhlo.memory_kind")),
                               .layout = layout.length && *layout.at == '{' ? kept(importer->file, layout) : ""};

    hlo_builder_add_placement(importer->builder, is_result, placement);
}

/* What follows a tuple is left open: JAX has no tuples here. */
void hlo_mlir_import_placements(mlir_importer *importer, const mlir_op *entry)
{
    mlir_file *file = importer->file;
    const mlir_type *type = hlo_mlir_get(entry->attrs, "function_type")->type;
    const mlir_attr *arguments = hlo_mlir_get(entry->attrs, "arg_attrs"),
                    *results = hlo_mlir_get(entry->attrs, "res_attrs");
    const mlir_op **makers = importer->builder->module->partitions > 1 ? list_makers(importer) : NULL;
    const mlir_op *finish = last_op(entry);

    hlo_mlir_set_place(file, entry);
    for (size_t i = 0; i < type->members.count && type->members.at[i]->kind == MLIR_TENSOR && mlir_ok(file); i++)
        place(importer, false, item(arguments, i), NULL, type->members.at[i]);
    for (size_t i = 0; i < type->results.count && type->results.at[i]->kind == MLIR_TENSOR && mlir_ok(file); i++)
        place(importer, true, item(results, i),
              makers ? sharding_at_source(importer, makers, finish->operands[i].value) : NULL, type->results.at[i]);
}
