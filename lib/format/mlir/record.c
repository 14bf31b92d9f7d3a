#include "format/mlir/record.h"

#include <limits.h>

bool hlo_mlir_open(mlir_file *file, const hlo_config *config)
{
    *file = (mlir_file){.builder = hlo_builder_new(config), .config = config, .records = {.config = config}};
    for (int dtype = HLO_PRED; dtype < HLO_TOKEN; dtype++)
        file->scalars[dtype] = (mlir_type){.kind = MLIR_SCALAR, .dtype = (hlo_dtype)dtype};
    return file->builder && mlir_ok(file);
}

hlo_status hlo_mlir_close(mlir_file *file, hlo_function entry, hlo_module **module, hlo_diag *diag)
{
    hlo_module *made = NULL;

    if (file->builder)
        file->builder->place = (hlo_place){0};
    for (size_t i = 0; i < file->aliases.count; i++)
        hlo_builder_add_alias(file->builder, file->aliases.at[i]);
    hlo_status status = hlo_builder_finish(file->builder, entry, &made, diag);
    for (size_t i = 0; made && i < file->result_names.count; i++)
        made->results.at[i].name = file->result_names.at[i];
    if (status == HLO_OK)
        *module = made;
    hlo_release(file->config, file->result_names.at);
    hlo_mlir_forget(file, &file->kinds);
    hlo_mlir_forget(file, &file->resources);
    hlo_release(file->config, file->values.at);
    hlo_release(file->config, file->aliases.at);
    hlo_release(file->config, file->entries.at);
    hlo_release(file->config, file->types.at);
    hlo_release(file->config, file->ints.at);
    hlo_bump_release(&file->records);
    return status;
}

bool hlo_mlir_enter(mlir_file *file)
{
    if (file->depth >= file->config->max_nesting)
        hlo_builder_fail(file->builder, HLO_LIMIT, "nesting is deeper than the limit of %" PRIu64 " levels",
                         file->config->max_nesting);
    file->depth += mlir_ok(file);
    return mlir_ok(file);
}

void *hlo_mlir_allocate(mlir_file *file, size_t count, size_t item_size)
{
    void *room = hlo_bump_allocate(&file->records, count ? count : 1, item_size);

    hlo_builder_ok(file->builder, room != NULL);
    return room;
}

void *hlo_mlir_lookup(const mlir_names *names, mlir_text name)
{
    uint32_t number = hlo_map_get(&names->map, name.length ? name.at : "", name.length);

    return number ? names->records.at[number - 1] : NULL;
}

void hlo_mlir_define(mlir_file *file, mlir_names *names, mlir_text name, void *record)
{
    if (MLIR_PUSH(file, &names->records, record))
        hlo_builder_ok(file->builder, hlo_map_set(file->config, &names->map, name.length ? name.at : "", name.length,
                                                  (uint32_t)names->records.count));
}

void hlo_mlir_forget(mlir_file *file, mlir_names *names)
{
    hlo_map_release(file->config, &names->map);
    hlo_release(file->config, names->records.at);
}

static const struct {
    const char *spelling, *name;
} synonyms[] = {
    {"module", "builtin.module"},
    {"func", "func.func"},
    {"stablehlo.func", "func.func"},
    {"call", "func.call"},
    {"stablehlo.call", "func.call"},
    {"return", "func.return"},
    {"stablehlo.return", "func.return"},
    {"sdy.return", "func.return"},
    {"shape.assuming_yield", "func.return"},
    {"util.func", "func.func"},
    {"util.call", "func.call"},
    {"util.return", "func.return"},
    {"util.optimization_barrier", "stablehlo.optimization_barrier"},
    {"util.unfoldable_constant", "stablehlo.constant"},
    {"flow.tensor.constant", "stablehlo.constant"},
    {"chlo.constant", "stablehlo.constant"},
    {"sdy.constant", "stablehlo.constant"},
    {"tensor.cast", "stablehlo.convert"},
    {"chlo.tan", "stablehlo.tan"},
    {"stablehlo.create_token", "stablehlo.after_all"},
    {"stablehlo.topk", "chlo.top_k"},
    {"stablehlo.scan", "chlo.scan"},
    {"stablehlo.xla.rng_get_and_update_state", "xla.rng_get_and_update_state"},
};

bool hlo_mlir_matches(const char *pattern, mlir_text name)
{
    mlir_text start = {pattern, strcspn(pattern, "*")};

    if (pattern[start.length] && name.length > start.length)
        name.length = start.length;
    return mlir_same(start, name);
}

mlir_text hlo_mlir_without_version(mlir_text name)
{
    if (name.length > 3 && memcmp(name.at + name.length - 3, "_v", 2) == 0)
        name.length -= 3;
    return name;
}

static void name_kind(mlir_file *file, mlir_kind *kind)
{
    bool is_mhlo = hlo_mlir_matches("mhlo.*", kind->spelling), is_vhlo = hlo_mlir_matches("vhlo.*", kind->spelling);
    size_t skipped = is_mhlo || is_vhlo ? strlen("mhlo.") : 0;
    mlir_text rest = {kind->spelling.at + skipped, kind->spelling.length - skipped};
    hlo_text name = {""};

    if (is_vhlo)
        rest = hlo_mlir_without_version(rest);
    hlo_append(name.text, sizeof name.text, "%s%.*s", skipped ? "stablehlo." : "", MLIR_SHOW(rest));
    for (size_t i = 0; i < HLO_COUNT(synonyms); i++)
        if (strcmp(name.text, synonyms[i].spelling) == 0)
            kind->name = synonyms[i].name;
    if (!kind->name)
        kind->name = hlo_bump_copy(&file->records, name.text, strlen(name.text));
    if (!hlo_builder_ok(file->builder, kind->name != NULL))
        return;
    kind->opcode = hlo_op_named(kind->name, strlen(kind->name));
    /* MHLO also has ops that the table lists under CHLO or XLA. */
    if (!kind->opcode && is_mhlo)
        kind->opcode = hlo_op_named(rest.at, rest.length);
}

mlir_kind *hlo_mlir_kind_named(mlir_file *file, mlir_text spelling)
{
    mlir_kind *kind = hlo_mlir_lookup(&file->kinds, spelling);

    if (!kind && mlir_ok(file) && (kind = hlo_mlir_allocate(file, 1, sizeof *kind))) {
        kind->spelling = spelling;
        name_kind(file, kind);
        hlo_mlir_define(file, &file->kinds, spelling, kind);
    }
    return mlir_ok(file) ? kind : NULL;
}

mlir_op *hlo_mlir_new_op(mlir_file *file, mlir_kind *kind)
{
    /* Functions and returns are records too, though not instructions. */
    if (++file->op_count / 4 > file->config->max_instructions || file->values.count > INT32_MAX)
        hlo_builder_fail(file->builder, HLO_LIMIT, "the module has more than the limit of %" PRIu64 " instructions",
                         file->config->max_instructions);
    mlir_op *op = mlir_ok(file) ? hlo_mlir_allocate(file, 1, sizeof *op) : NULL;

    if (op)
        op->kind = kind;
    return op;
}

/* A copy that lasts until the file is closed, or NULL. */
static void *keep(mlir_file *file, const void *items, size_t count, size_t item_size)
{
    void *copy = mlir_ok(file) ? hlo_mlir_allocate(file, count, item_size) : NULL;

    return copy ? memcpy(copy, items, count * item_size) : NULL;
}

mlir_type *hlo_mlir_new_type(mlir_file *file, mlir_type type)
{
    mlir_type *copy = keep(file, &type, 1, sizeof type);

    return copy ? copy : &file->spare_type;
}

mlir_type *hlo_mlir_other_type(mlir_file *file, mlir_text name)
{
    return hlo_mlir_new_type(file, (mlir_type){.kind = MLIR_OTHER_TYPE, .name = name});
}

mlir_type *hlo_mlir_token_type(mlir_file *file)
{
    return hlo_mlir_new_type(file, (mlir_type){.kind = MLIR_TENSOR, .dtype = HLO_TOKEN});
}

mlir_type *hlo_mlir_complex_type(mlir_file *file, const mlir_type *part)
{
    if (part->kind == MLIR_SCALAR && (part->dtype == HLO_F32 || part->dtype == HLO_F64))
        return &file->scalars[part->dtype == HLO_F32 ? HLO_C64 : HLO_C128];
    return hlo_mlir_other_type(file, mlir_text_of("complex with parts other than f32 or f64"));
}

mlir_type *hlo_mlir_future_type(mlir_file *file, mlir_types members)
{
    return members.count == 1 ? members.at[0] : hlo_mlir_other_type(file, mlir_text_of("future of several tensors"));
}

mlir_type *hlo_mlir_quantized_type(mlir_file *file, const mlir_type *expressed, hlo_quantization quantization)
{
    if (expressed->kind != MLIR_SCALAR || !hlo_dtype_is(quantization.storage, HLO_KIND_INTEGER))
        return hlo_mlir_other_type(file, mlir_text_of("!quant.uniform with this storage or expressed type"));
    return hlo_mlir_new_type(file, (mlir_type){.kind = MLIR_SCALAR,
                                               .dtype = expressed->dtype,
                                               .quantization = keep(file, &quantization, 1, sizeof quantization)});
}

mlir_type *hlo_mlir_tensor_type(mlir_file *file, hlo_list dims, mlir_type *element, const mlir_attr *encoding)
{
    const mlir_attr *bounds = hlo_mlir_get(encoding, "bounds");
    mlir_type type = {
        .kind = MLIR_TENSOR, .dtype = element->dtype, .quantization = element->quantization, .dims = dims};

    if (element->kind == MLIR_OTHER_TYPE)
        return element;
    if (element->kind != MLIR_SCALAR)
        MLIR_FAIL(file, "the elements of a tensor must be numbers");
    if (bounds && (bounds->kind != MLIR_INTS || bounds->count != (size_t)dims.count))
        MLIR_FAIL(file, "a tensor of rank %d needs as many bounds", dims.count);
    else if (bounds)
        type.bounds = (hlo_list){bounds->ints, dims.count};
    return hlo_mlir_new_type(file, type);
}

mlir_attr *hlo_mlir_new_attr(mlir_file *file, mlir_attr attr)
{
    mlir_attr *copy = keep(file, &attr, 1, sizeof attr);

    return copy ? copy : &file->spare_attr;
}

mlir_attr *hlo_mlir_text_attr(mlir_file *file, mlir_attr_kind kind, mlir_text text)
{
    return hlo_mlir_new_attr(file, (mlir_attr){.kind = kind, .text = text});
}

mlir_attr *hlo_mlir_int_attr(mlir_file *file, hlo_dtype dtype, int64_t value)
{
    return hlo_mlir_new_attr(file, (mlir_attr){.kind = MLIR_INT, .type = &file->scalars[dtype], .integer = value});
}

mlir_attr *hlo_mlir_place_attr(mlir_file *file, mlir_text path, int64_t line)
{
    char text[256];

    text[0] = '\0';
    hlo_append(text, sizeof text, "%.*s:%" PRId64, MLIR_SHOW(path), line);
    return hlo_mlir_text_attr(file, MLIR_PLACE, (mlir_text){keep(file, text, strlen(text), 1), strlen(text)});
}

mlir_attr *hlo_mlir_take_entries(mlir_file *file, mlir_attr_kind kind, size_t mark)
{
    size_t count = file->entries.count - mark;
    mlir_entry *entries = count ? keep(file, file->entries.at + mark, count, sizeof *entries) : NULL;

    file->entries.count = mark;
    return hlo_mlir_new_attr(file, (mlir_attr){.kind = kind, .count = count, .entries = entries});
}

mlir_types hlo_mlir_take_types(mlir_file *file, size_t mark)
{
    size_t count = file->types.count - mark;
    mlir_type **types = count ? keep(file, file->types.at + mark, count, sizeof(mlir_type *)) : NULL;

    file->types.count = mark;
    return (mlir_types){types, types ? count : 0};
}

hlo_list hlo_mlir_take_ints(mlir_file *file, size_t mark)
{
    size_t count = file->ints.count - mark;

    if (count > INT_MAX)
        hlo_builder_fail(file->builder, HLO_LIMIT, "a list of %zu integers is too long", count);
    const int64_t *ints = count ? keep(file, file->ints.at + mark, count, sizeof *ints) : NULL;
    file->ints.count = mark;
    return (hlo_list){ints, ints ? (int)count : 0};
}

mlir_attr *hlo_mlir_take_ints_attr(mlir_file *file, size_t mark)
{
    hlo_list list = hlo_mlir_take_ints(file, mark);

    return hlo_mlir_new_attr(file, (mlir_attr){.kind = MLIR_INTS, .count = (size_t)list.count, .ints = list.at});
}

void hlo_mlir_put(mlir_file *file, const char *name, mlir_attr *value)
{
    MLIR_PUSH(file, &file->entries, (mlir_entry){mlir_text_of(name), value});
}

void hlo_mlir_put_all(mlir_file *file, const mlir_attr *dictionary)
{
    if (dictionary->kind != MLIR_DICT)
        MLIR_FAIL(file, "the attributes of an op must be a dictionary");
    for (size_t i = 0; i < dictionary->count && mlir_ok(file); i++)
        MLIR_PUSH(file, &file->entries, dictionary->entries[i]);
}

mlir_attr *hlo_mlir_get(const mlir_attr *dictionary, const char *name)
{
    if (!dictionary || dictionary->kind != MLIR_DICT)
        return NULL;
    mlir_text wanted = mlir_text_of(name);
    for (size_t i = 0; i < dictionary->count; i++)
        if (mlir_same(dictionary->entries[i].name, wanted))
            return dictionary->entries[i].value;
    return NULL;
}

size_t hlo_mlir_item_count(const mlir_attr *list)
{
    return list && list->kind == MLIR_LIST ? list->count : 0;
}

mlir_text hlo_mlir_get_text(const mlir_attr *dictionary, const char *name)
{
    const mlir_attr *attr = hlo_mlir_get(dictionary, name);

    return attr && (attr->kind == MLIR_STRING || attr->kind == MLIR_SYMBOL) ? attr->text : mlir_text_of("");
}

int64_t hlo_mlir_get_int(const mlir_attr *dictionary, const char *name, int64_t fallback)
{
    const mlir_attr *attr = hlo_mlir_get(dictionary, name);

    return attr && attr->kind == MLIR_INT ? attr->integer : fallback;
}
