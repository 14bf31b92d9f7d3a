/* Writes an attribute back as text, the same whether it was read from text or from bytecode. */
#include <math.h>

#include "format/mlir/import.h"
#include "format/mlir/lexer.h"
#include "format/number.h"

/* Aliases let a short file describe a huge attribute. */
enum { LONGEST_SPELLING = 1 << 26 };

typedef struct {
    mlir_file *file;
    HLO_VECTOR(char) out;
} spelling;

static void put_text(spelling *speller, mlir_text text)
{
    mlir_file *file = speller->file;

    if (speller->out.count > LONGEST_SPELLING)
        hlo_builder_fail(file->builder, HLO_LIMIT, "an attribute is longer than %d bytes", LONGEST_SPELLING);
    if (mlir_ok(file) && text.length)
        hlo_builder_ok(file->builder, HLO_EXTEND(file->config, &speller->out, text.at, text.length));
}

HLO_PRINTF(2) static void put(spelling *speller, const char *format, ...)
{
    hlo_text text = {""};
    va_list args;

    va_start(args, format);
    hlo_vappend(text.text, sizeof text.text, format, args);
    va_end(args);
    put_text(speller, mlir_text_of(text.text));
}

/* MLIR escapes a byte as two hexadecimal digits, and HLO text as C does. */
static void put_string(spelling *speller, mlir_text text, bool as_hlo)
{
    put(speller, "\"");
    for (size_t i = 0; i < text.length && mlir_ok(speller->file); i++) {
        unsigned c = (unsigned char)text.at[i];

        if (c == '\\' || (c == '"' && as_hlo))
            put(speller, "\\%c", (int)c);
        else if (c >= ' ' && c <= '~' && c != '"')
            put_text(speller, (mlir_text){text.at + i, 1});
        else if (as_hlo)
            put(speller, "\\%u%u%u", c >> 6, c >> 3 & 7, c & 7);
        else
            put(speller, "\\%02x", c);
    }
    put(speller, "\"");
}

static void put_name(spelling *speller, mlir_text name)
{
    bool is_word = name.length && mlir_is_letter(name.at[0]);

    for (size_t i = 0; i < name.length; i++)
        is_word &= mlir_is_word_char(name.at[i]);
    if (is_word)
        put_text(speller, name);
    else
        put_string(speller, name, false);
}

static void put_type(spelling *speller, const mlir_type *type)
{
    if (type->kind == MLIR_OTHER_TYPE) {
        put_text(speller, type->name);
    } else if (type->kind == MLIR_SCALAR) {
        put(speller, "%s", hlo_dtype_mlir_name(type->dtype));
    } else if (type->kind == MLIR_TENSOR && type->dtype != HLO_TOKEN) {
        put(speller, "tensor<");
        for (int d = 0; d < type->dims.count; d++)
            put(speller, type->dims.at[d] == HLO_DYNAMIC ? "?x" : "%" PRId64 "x", type->dims.at[d]);
        put(speller, "%s>", hlo_dtype_mlir_name(type->dtype));
    } else {
        put(speller, "none");
    }
}

static void put_integer(spelling *speller, int64_t value, hlo_dtype dtype)
{
    if (dtype == HLO_PRED)
        put(speller, "%s", value ? "true" : "false");
    else if (hlo_dtype_is(dtype, HLO_KIND_UNSIGNED))
        put(speller, "%" PRIu64, (uint64_t)value);
    else
        put(speller, "%" PRId64, value);
}

static void put_number(spelling *speller, const mlir_attr *attr, bool with_type)
{
    hlo_dtype dtype = attr->type->dtype;

    if (attr->kind == MLIR_INT)
        put_integer(speller, attr->integer, dtype);
    else if (isfinite(attr->real))
        put(speller, "%s", hlo_float_text(dtype, attr->real).text);
    else
        put(speller, "0x%llx", (unsigned long long)hlo_float_encode(dtype, attr->real));
    if (with_type && dtype != HLO_PRED)
        put(speller, " : %s", hlo_dtype_mlir_name(dtype));
}

static void put_attr(spelling *speller, const mlir_attr *attr);

static void put_list(spelling *speller, const mlir_attr *list)
{
    if (list->type) {
        put(speller, "array<");
        put_type(speller, list->type);
        put(speller, "%s", list->count ? ": " : "");
    } else {
        put(speller, "[");
    }
    for (size_t i = 0; i < list->count && mlir_ok(speller->file); i++) {
        const mlir_attr *item = list->kind == MLIR_LIST ? list->entries[i].value : NULL;

        put(speller, "%s", i ? ", " : "");
        if (!item)
            put_integer(speller, list->ints[i], list->type ? list->type->dtype : HLO_S64);
        else if (item->kind == MLIR_INT || item->kind == MLIR_FLOAT)
            put_number(speller, item, !list->type && item->type->dtype != HLO_S64);
        else
            put_attr(speller, item);
    }
    put(speller, "%s", list->type ? ">" : "]");
}

static bool comes_before(mlir_text a, mlir_text b)
{
    size_t common = a.length < b.length ? a.length : b.length;
    int order = common ? memcmp(a.at, b.at, common) : 0;

    return order < 0 || (order == 0 && a.length < b.length);
}

/* Gonnet and Baeza-Yates's sequence, which divides by 2.2 and ends with 1. */
static size_t next_gap(size_t gap)
{
    return gap == 2 ? 1 : gap * 5 / 11;
}

/* Shell sort: qsort may allocate. */
static void sort_entries(mlir_entry *entries, size_t count)
{
    for (size_t gap = count / 2; gap > 0; gap = next_gap(gap)) {
        for (size_t i = gap; i < count; i++) {
            mlir_entry entry = entries[i];
            size_t j = i;

            for (; j >= gap && comes_before(entry.name, entries[j - gap].name); j -= gap)
                entries[j] = entries[j - gap];
            entries[j] = entry;
        }
    }
}

static void put_dictionary(spelling *speller, const mlir_attr *dictionary, bool as_hlo)
{
    sort_entries(dictionary->entries, dictionary->count);
    put(speller, "{");
    for (size_t i = 0; i < dictionary->count && mlir_ok(speller->file); i++) {
        const mlir_attr *value = dictionary->entries[i].value;

        if (i > 0)
            put(speller, "%s", as_hlo ? "," : ", ");
        put_name(speller, dictionary->entries[i].name);
        if (as_hlo) {
            put(speller, "=");
            put_string(speller, value->kind == MLIR_STRING ? value->text : hlo_mlir_spell(speller->file, value), true);
        } else if (value->kind != MLIR_UNIT) {
            put(speller, " = ");
            put_attr(speller, value);
        }
    }
    put(speller, "}");
}

static void put_elements(spelling *speller, const mlir_attr *attr)
{
    bool is_bytes = attr->kind == MLIR_HEX || attr->kind == MLIR_RAW;

    put(speller, "dense%s<%s", attr->kind == MLIR_RESOURCE ? "_resource" : "", is_bytes ? "\"0x" : "");
    if (attr->kind != MLIR_RAW)
        put_text(speller, attr->text);
    for (size_t i = 0; attr->kind == MLIR_RAW && i < attr->text.length && mlir_ok(speller->file); i++)
        put(speller, "%02x", (unsigned)(unsigned char)attr->text.at[i]);
    put(speller, "%s> : ", is_bytes ? "\"" : "");
    put_type(speller, attr->type);
}

static void put_attr(spelling *speller, const mlir_attr *attr)
{
    if (!hlo_mlir_enter(speller->file))
        return;
    switch (attr->kind) {
    case MLIR_INT:
    case MLIR_FLOAT: put_number(speller, attr, true); break;
    case MLIR_INTS:
    case MLIR_LIST: put_list(speller, attr); break;
    case MLIR_TYPE: put_type(speller, attr->type); break;
    case MLIR_STRING: put_string(speller, attr->text, false); break;
    case MLIR_SYMBOL:
        put(speller, "@");
        put_name(speller, attr->text);
        break;
    default:
        if (attr->kind >= MLIR_LITERAL)
            put_elements(speller, attr);
        else if (attr->kind == MLIR_DICT && !attr->text.length)
            put_dictionary(speller, attr, false);
        else if (attr->text.length && attr->text.at[0] == '#')
            put_text(speller, attr->text);
        else if (attr->text.length) /* a word, a location, or what bytecode keeps to itself */
            put_string(speller, attr->text, false);
        else
            put(speller, "unit");
    }
    mlir_leave(speller->file);
}

static mlir_text finish(spelling *speller)
{
    mlir_file *file = speller->file;
    const char *copy = mlir_ok(file) ? hlo_bump_copy(&file->records, speller->out.at, speller->out.count) : NULL;

    hlo_release(file->config, speller->out.at);
    return hlo_builder_ok(file->builder, copy != NULL) ? (mlir_text){copy, speller->out.count} : mlir_text_of("");
}

mlir_text hlo_mlir_spell(mlir_file *file, const mlir_attr *attr)
{
    spelling speller = {.file = file};

    put_attr(&speller, attr);
    return finish(&speller);
}

mlir_text hlo_mlir_spell_frontend_attributes(mlir_file *file, const mlir_attr *dictionary)
{
    spelling speller = {.file = file};

    put_dictionary(&speller, dictionary, true);
    return finish(&speller);
}

/* "x", "x"=2 or "x":(1)2 */
static void put_axis(spelling *speller, const mlir_attr *axis)
{
    const mlir_attr *part = hlo_mlir_get(axis, "sub_axis_info");

    put_string(speller, axis->kind == MLIR_STRING ? axis->text : hlo_mlir_get_text(axis, "name"), false);
    if (hlo_mlir_get(axis, "size"))
        put(speller, "=%" PRId64, hlo_mlir_get_int(axis, "size", 0));
    if (part)
        put(speller, ":(%" PRId64 ")%" PRId64, hlo_mlir_get_int(part, "pre_size", 1),
            hlo_mlir_get_int(part, "size", 1));
}

/* Each item of a list, with commas between them. */
static void put_each(spelling *speller, const mlir_attr *list, void (*put_item)(spelling *, const mlir_attr *))
{
    for (size_t i = 0; i < hlo_mlir_item_count(list) && mlir_ok(speller->file); i++) {
        put(speller, "%s", i ? ", " : "");
        put_item(speller, list->entries[i].value);
    }
}

static void put_mesh(spelling *speller, const mlir_attr *mesh)
{
    hlo_list ids = hlo_mlir_ints_of(speller->file, hlo_mlir_get(mesh, "device_ids"), "device_ids");

    put(speller, "<[");
    put_each(speller, hlo_mlir_get(mesh, "axes"), put_axis);
    for (int i = 0; i < ids.count; i++)
        put(speller, "%s%" PRId64, i ? ", " : "], device_ids=[", ids.at[i]);
    put(speller, "]>");
}

static void put_dimension(spelling *speller, const mlir_attr *dimension)
{
    const mlir_attr *axes = hlo_mlir_get(dimension, "axes");

    put(speller, "{");
    put_each(speller, axes, put_axis);
    if (!hlo_mlir_get_int(dimension, "is_closed", 1))
        put(speller, "%s?", hlo_mlir_item_count(axes) ? ", " : "");
    put(speller, "}");
    if (hlo_mlir_get(dimension, "priority"))
        put(speller, "p%" PRId64, hlo_mlir_get_int(dimension, "priority", 0));
}

static void put_sharding(spelling *speller, const mlir_attr *sharding)
{
    static const char *const other_axes[] = {"replicated", "unreduced"};
    const mlir_attr *mesh = hlo_mlir_get(sharding, "mesh");

    if (mesh && (mesh->kind == MLIR_SYMBOL || mesh->kind == MLIR_STRING)) {
        put(speller, "<@");
        put_name(speller, mesh->text);
    } else {
        put(speller, "<mesh");
        put_mesh(speller, mesh);
    }
    put(speller, ", [");
    put_each(speller, hlo_mlir_get(sharding, "dims"), put_dimension);
    put(speller, "]");
    for (size_t i = 0; i < HLO_COUNT(other_axes); i++) {
        if (hlo_mlir_item_count(hlo_mlir_get(sharding, other_axes[i])) == 0)
            continue;
        bool is_unreduced = strcmp(other_axes[i], "unreduced") == 0;
        put(speller, ", %s=%s{", other_axes[i], is_unreduced ? hlo_mlir_reduction_of(sharding) : "");
        put_each(speller, hlo_mlir_get(sharding, other_axes[i]), put_axis);
        put(speller, "}");
    }
    put(speller, ">");
}

mlir_text hlo_mlir_spell_sharding(mlir_file *file, const mlir_attr *sharding)
{
    spelling speller = {.file = file};

    put_sharding(&speller, sharding);
    return finish(&speller);
}

mlir_text hlo_mlir_spell_manual_attrs(mlir_file *file, const mlir_attr *attrs)
{
    spelling speller = {.file = file};

    put(&speller, "{in_shardings = #sdy.sharding_per_value<[");
    put_each(&speller, hlo_mlir_get(attrs, "in_shardings"), put_sharding);
    put(&speller, "]>, manual_axes = #sdy<manual_axes{");
    put_each(&speller, hlo_mlir_get(attrs, "manual_axes"), put_axis);
    put(&speller, "}>, out_shardings = #sdy.sharding_per_value<[");
    put_each(&speller, hlo_mlir_get(attrs, "out_shardings"), put_sharding);
    put(&speller, "]>}");
    return finish(&speller);
}

mlir_text hlo_mlir_spell_meshes(mlir_file *file, const mlir_op *ops)
{
    spelling speller = {.file = file};

    for (const mlir_op *op = ops; op; op = op->next) {
        if (strcmp(op->kind->name, "sdy.mesh") != 0)
            continue;
        put(&speller, "sdy.mesh @");
        put_name(&speller, hlo_mlir_get_text(op->attrs, "sym_name"));
        put(&speller, " = ");
        put_mesh(&speller, hlo_mlir_get(op->attrs, "mesh"));
        put(&speller, "\n");
    }
    return finish(&speller);
}
