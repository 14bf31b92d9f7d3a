/* Turns an op's attributes, in any of their spellings, into those of its row in the op table. */
#include "format/mlir/import.h"
#include "format/mlir/lexer.h"
#include "tensor/codec.h"

/* Bounds what a splat, or a list of aliases of lists, can blow up to. */
enum { LONGEST_EXPANSION = 1 << 20 };

static bool is_dense(const mlir_attr *attr)
{
    return attr->kind >= MLIR_LITERAL;
}

static void push_dense_ints(mlir_file *file, mlir_attr *attr)
{
    hlo_blob blob = hlo_mlir_elements(file, attr);
    hlo_shape shape = hlo_shape_of(attr->type->dtype, attr->type->dims.count, attr->type->dims.at);
    bool is_splat = blob.size == hlo_dtypes[shape.dtype].bytes;

    if (is_splat && shape.count > LONGEST_EXPANSION)
        hlo_builder_fail(file->builder, HLO_LIMIT, "a list of %" PRId64 " integers is too long", shape.count);
    for (int64_t i = 0; i < shape.count && mlir_ok(file); i++)
        MLIR_PUSH(file, &file->ints, hlo_get_element(shape.dtype, blob.data, is_splat ? 0 : (size_t)i).i);
}

/* Lists nest `depth` deep at most. */
static void push_ints(mlir_file *file, mlir_attr *attr, int depth, const char *name)
{
    if (attr->kind == MLIR_INT) {
        MLIR_PUSH(file, &file->ints, attr->integer);
    } else if (attr->kind == MLIR_INTS) {
        hlo_builder_ok(file->builder, HLO_EXTEND(file->config, &file->ints, attr->ints, attr->count));
    } else if (attr->kind == MLIR_LIST && depth > 0) {
        for (size_t i = 0; i < attr->count && mlir_ok(file); i++) {
            push_ints(file, attr->entries[i].value, depth - 1, name);
            if (file->ints.count > LONGEST_EXPANSION)
                hlo_builder_fail(file->builder, HLO_LIMIT, "the list %s is too long", name);
        }
    } else if (is_dense(attr) && hlo_dtype_is(attr->type->dtype, HLO_KIND_INTEGER | HLO_KIND_PRED)) {
        push_dense_ints(file, attr);
    } else {
        MLIR_FAIL(file, "the attribute %s must hold integers", name);
    }
}

hlo_list hlo_mlir_ints_of(mlir_file *file, mlir_attr *attr, const char *name)
{
    static const int64_t one = 1;
    size_t mark = file->ints.count;

    if (!attr)
        return HLO_NO_LIST;
    if (attr->kind == MLIR_INTS)
        return (hlo_list){attr->ints, (int)attr->count};
    if (attr->kind == MLIR_INT || attr->kind == MLIR_UNIT)
        return (hlo_list){attr->kind == MLIR_INT ? &attr->integer : &one, 1};
    push_ints(file, attr, 2, name);
    return hlo_mlir_take_ints(file, mark);
}

static void add(mlir_step *step, const char *name, hlo_attr_kind kind, size_t count, const void *data)
{
    step->attrs[step->attr_count++] = (hlo_attr){name, kind, count, data};
}

void hlo_mlir_add_list(mlir_step *step, const char *name, hlo_list list)
{
    add(step, name, HLO_ATTR_INTS, (size_t)list.count, list.at);
}

void hlo_mlir_add_int(mlir_step *step, const char *name, int64_t value)
{
    hlo_mlir_add_list(step, name, (hlo_list){&hlo_mlir_int_attr(step->file, HLO_S64, value)->integer, 1});
}

void hlo_mlir_add_text(mlir_step *step, const char *name, mlir_text text)
{
    add(step, name, HLO_ATTR_TEXT, text.length, text.at);
}

/* EQ, "EQ" and #stablehlo<comparison_direction EQ> all give EQ. */
static mlir_text word_of(mlir_file *file, const mlir_attr *attr, const char *name)
{
    if (attr->kind != MLIR_WORD && attr->kind != MLIR_STRING) {
        MLIR_FAIL(file, "the attribute %s must be a word", name);
        return mlir_text_of("");
    }
    const char *text = attr->text.at, *closing = attr->text.length ? memchr(text, '>', attr->text.length) : NULL;
    size_t end = closing ? (size_t)(closing - text) : attr->text.length;
    while (end > 0 && !mlir_is_word_char(text[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && mlir_is_word_char(text[start - 1]))
        start--;
    return (mlir_text){end ? text + start : "", end - start};
}

/* The words' positions, which the builder takes as well as their text. */
static hlo_list positions_of(mlir_file *file, const mlir_attr *list, const hlo_attr_info *info)
{
    size_t mark = file->ints.count;

    if (list->kind != MLIR_LIST)
        MLIR_FAIL(file, "the attribute %s must be a list of words", info->name);
    for (size_t i = 0; i < hlo_mlir_item_count(list); i++) {
        mlir_text word = word_of(file, list->entries[i].value, info->name);
        int position = hlo_word_named(info, word.at, word.length);

        if (position < 0)
            MLIR_FAIL(file, "%s is %.*s, but must be one of %s", info->name, MLIR_SHOW(word), info->words);
        MLIR_PUSH(file, &file->ints, position);
    }
    return hlo_mlir_take_ints(file, mark);
}

static void add_by_form(mlir_step *step, const hlo_attr_info *info, mlir_attr *attr)
{
    mlir_file *file = step->file;

    switch (info->form) {
    case HLO_IS_INT:
    case HLO_IS_INTS: hlo_mlir_add_list(step, info->name, hlo_mlir_ints_of(file, attr, info->name)); break;
    case HLO_IS_WORD: hlo_mlir_add_text(step, info->name, word_of(file, attr, info->name)); break;
    case HLO_IS_WORDS: hlo_mlir_add_list(step, info->name, positions_of(file, attr, info)); break;
    case HLO_IS_FLOAT:
        if (attr->kind == MLIR_FLOAT)
            add(step, info->name, HLO_ATTR_FLOAT, 1, &attr->real);
        else
            MLIR_FAIL(file, "the attribute %s must be a float", info->name);
        break;
    case HLO_IS_TEXT:
        if (attr->kind == MLIR_DICT)
            hlo_mlir_add_text(step, info->name, attr->count ? hlo_mlir_spell(file, attr) : mlir_text_of(""));
        else if (attr->kind == MLIR_STRING || attr->kind == MLIR_SYMBOL || attr->kind == MLIR_WORD)
            hlo_mlir_add_text(step, info->name, attr->text);
        else
            MLIR_FAIL(file, "the attribute %s must be a string", info->name);
        break;
    }
}

static mlir_text precision_name(const mlir_attr *attr)
{
    if (!attr || attr->kind != MLIR_TYPE)
        return mlir_text_of("none");
    if (attr->type->kind != MLIR_SCALAR)
        return attr->type->name;
    return mlir_text_of(hlo_dtypes[attr->type->dtype].bits == 8 ? "any_f8" : hlo_dtype_name(attr->type->dtype));
}

/* XLA's name for the algorithm with these fields. VHLO has them on the op, and `none` in each if there is none. */
static void add_algorithm(mlir_step *step, const mlir_attr *fields)
{
    mlir_text lhs = precision_name(hlo_mlir_get(fields, "lhs_precision_type"));
    mlir_text rhs = precision_name(hlo_mlir_get(fields, "rhs_precision_type"));
    mlir_text sum = precision_name(hlo_mlir_get(fields, "accumulation_type"));
    int64_t passes = hlo_mlir_get_int(fields, "num_primitive_operations", 1);
    hlo_text *name = mlir_is(lhs, "none") ? NULL : hlo_mlir_allocate(step->file, 1, sizeof *name);

    if (!name)
        return;
    hlo_append(name->text, sizeof name->text, "dot_%.*s_%.*s_%.*s", MLIR_SHOW(lhs), MLIR_SHOW(rhs), MLIR_SHOW(sum));
    if (passes != 1)
        hlo_append(name->text, sizeof name->text, "_x%" PRId64, passes);
    if (hlo_mlir_get_int(fields, "allow_imprecise_accumulation", 0))
        hlo_append(name->text, sizeof name->text, "_fast_accum");
    hlo_mlir_add_text(step, "algorithm", mlir_text_of(name->text));
}

static void add_replica_groups(mlir_step *step, mlir_attr *groups)
{
    if (groups->kind == MLIR_DICT) {
        hlo_mlir_add_mesh_groups(step, groups);
        return;
    }
    hlo_list members = hlo_mlir_ints_of(step->file, groups, "replica_groups");
    if (members.count && (!is_dense(groups) || groups->type->dims.count != 2))
        MLIR_FAIL(step->file, "replica_groups must be a tensor of rank 2");
    else if (members.count)
        hlo_mlir_add_int(step, "group_size", groups->type->dims.at[1]);
    hlo_mlir_add_list(step, "replica_groups", members);
}

/* Notes, by position, the attributes of `opcode` among the entries and in their structs of dimension numbers. */
static void find_attrs(const mlir_attr *dictionary, hlo_opcode opcode, mlir_attr **found, int depth)
{
    for (size_t i = 0; i < dictionary->count; i++) {
        mlir_entry entry = dictionary->entries[i];
        int position = hlo_attr_named(opcode, entry.name.at, entry.name.length);

        if (position >= 0)
            found[position] = entry.value;
        else if (depth > 0 && hlo_mlir_holds_dimensions(entry))
            find_attrs(entry.value, opcode, found, depth - 1);
    }
}

void hlo_mlir_add_attrs(mlir_step *step, hlo_opcode opcode)
{
    const hlo_op_info *row = &hlo_ops[opcode];
    const mlir_attr *attrs = step->op->attrs;

    if (!attrs || row->attr_count == 0)
        return;
    mlir_attr *found[HLO_MAX_ATTRS] = {0};
    find_attrs(attrs, opcode, found, MLIR_STRUCT_DEPTH);
    for (int i = 0; i < row->attr_count; i++) {
        const char *name = row->attrs[i].name;
        mlir_attr *attr = found[i];

        if (strcmp(name, "algorithm") == 0)
            add_algorithm(step, attr ? attr : attrs);
        else if (strcmp(name, "channel_id") == 0 && (!attr || attr->kind == MLIR_DICT))
            hlo_mlir_add_int(step, name,
                             hlo_mlir_get_int(attr ? attr : hlo_mlir_get(attrs, "channel_handle"), "handle", 0));
        else if (attr && strcmp(name, "replica_groups") == 0)
            add_replica_groups(step, attr);
        else if (attr)
            add_by_form(step, &row->attrs[i], attr);
    }
}

static hlo_value build(mlir_step *step, hlo_opcode opcode, const hlo_value *operands, size_t count)
{
    size_t attr_count = step->attr_count;

    step->attr_count = 0;
    return hlo_build(step->builder, opcode, operands, count, step->attrs, attr_count);
}

hlo_value hlo_mlir_finish(mlir_step *step, hlo_opcode opcode, const hlo_value *operands, size_t count)
{
    if (step->region_count)
        add(step, NULL, HLO_ATTR_REGIONS, step->region_count, step->regions);
    add(step, NULL, HLO_ATTR_RESULTS, step->op->results.count, step->types);
    return build(step, opcode, operands, count);
}

hlo_value hlo_mlir_emit(mlir_step *step, hlo_opcode opcode, const hlo_value *operands, size_t count, hlo_type type)
{
    if (type)
        add(step, NULL, HLO_ATTR_RESULTS, 1, &type);
    return build(step, opcode, operands, count);
}
