/* lib/explain has what `hlo explain` says about an op. This file puts the op's row of the table into words, with the
 * meaning of each attribute from attributes.def. example.c makes its *example*: a small module without parameters
 * that uses it.
 *
 * - No result is written down here. The reader sees an example's values by running it under a trace.
 * - Every op that a module can hold has an example, and every attribute a meaning. tests/trace/explain.c checks
 *   both, and tests/op/places.c takes the examples through the other parts of the library. */
#include <string.h>

#include <hlo/explain.h>

#include "explain/find.h"

static const struct {
    hlo_opcode op;
    const char *name, *meaning;
} attributes[] = {
#define ATTRIBUTE(op, name, meaning) {HLO_OP_##op, name, meaning},
#include "explain/attributes.def"
#undef ATTRIBUTE
};

static bool is_listed(hlo_opcode op)
{
    return hlo_ops[op].name && !hlo_op_is_internal(op);
}

const char *hlo_op_name(size_t index)
{
    for (hlo_opcode op = 1; op < HLO_OP_LIMIT; op++)
        if (is_listed(op) && index-- == 0)
            return hlo_ops[op].name;
    return NULL;
}

static hlo_opcode op_of(const char *name)
{
    hlo_opcode op = name ? hlo_op_named(name, strlen(name)) : HLO_OP_NONE;

    op = op || !name || !*name ? op : hlo_op_hlo_named(name, strlen(name));
    return op && is_listed(op) ? op : HLO_OP_NONE;
}

const char *hlo_op_find(const char *name)
{
    return op_of(name) ? hlo_ops[op_of(name)].name : NULL;
}

enum { LONGEST_NAME = 64 };

/* The fewest letters to add, drop or change that make `a` into `b`. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[LONGEST_NAME + 1], length = strlen(b);

    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t changed = diagonal + (*a != b[j - 1]), moved = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = changed < moved ? changed : moved;
        }
    }
    return row[length];
}

hlo_status hlo_find_op(const char *name, hlo_opcode *op, hlo_diag *diag)
{
    const char *nearest = NULL;

    *op = op_of(name);
    if (*op)
        return HLO_OK;
    name = name ? name : "";
    for (size_t other = 1, best = strlen(name) / 2; other < HLO_OP_LIMIT && strlen(name) <= LONGEST_NAME; other++) {
        if (is_listed((hlo_opcode)other) && edit_distance(hlo_op_short_name((hlo_opcode)other), name) < best) {
            nearest = hlo_op_short_name((hlo_opcode)other);
            best = edit_distance(nearest, name);
        }
    }
    return hlo_fail(diag, HLO_INVALID, "no op is named '%s'%s%s", name, nearest ? "; the nearest is " : "",
                    nearest ? nearest : "");
}

typedef struct {
    hlo_write_fn write;
    void *user;
    hlo_status status;
} page;

static void put(page *out, const char *text, size_t size)
{
    if (out->status == HLO_OK)
        out->status = out->write(out->user, text, size);
}

/* Breaks the text into lines at its spaces. */
static void put_paragraph(page *out, size_t indent, const char *text)
{
    enum { WIDTH = 80 };

    while (*text) {
        size_t length = strlen(text);
        if (indent + length > WIDTH)
            for (length = WIDTH - indent; length > 1 && text[length] != ' ';)
                length--;
        put(out, "        ", indent);
        put(out, text, length);
        put(out, "\n", 1);
        text += length + (text[length] == ' ');
    }
}

static const char *meaning_of(hlo_opcode op, const char *attribute)
{
    const char *shared = "";

    for (size_t i = 0; i < HLO_COUNT(attributes); i++) {
        if (strcmp(attributes[i].name, attribute) != 0)
            continue;
        if (attributes[i].op == op)
            return attributes[i].meaning;
        shared = attributes[i].op == HLO_OP_NONE ? attributes[i].meaning : shared;
    }
    return shared;
}

enum { MEANING_INDENT = 6 };

static void put_attribute(page *out, hlo_opcode op, const hlo_attr_info *attr)
{
    static const char *const forms[] = {[HLO_IS_INT] = "an integer", [HLO_IS_INTS] = "a list of integers",
                                        [HLO_IS_FLOAT] = "a float",  [HLO_IS_TEXT] = "a text",
                                        [HLO_IS_WORD] = "one of ",   [HLO_IS_WORDS] = "a list of "};
    hlo_text line = {""};

    hlo_append(line.text, sizeof line.text, "%s: %s%s", attr->name, forms[attr->form], attr->words);
    if (attr->fallback == HLO_REQUIRED)
        hlo_append(line.text, sizeof line.text, "; required");
    else if (attr->fallback != 0)
        hlo_append(line.text, sizeof line.text, "; by default %" PRId64, attr->fallback);
    put_paragraph(out, 2, line.text);
    put_paragraph(out, MEANING_INDENT, meaning_of(op, attr->name));
}

hlo_status hlo_op_explain(const char *name, hlo_write_fn write, void *user, hlo_diag *diag)
{
    page out = {write, user, HLO_OK};
    hlo_text title = {""};
    hlo_opcode op;

    HLO_TRY(hlo_find_op(name, &op, diag));
    if (!write)
        return hlo_fail(diag, HLO_INVALID, "there is nowhere to write to");

    const hlo_op_info *info = &hlo_ops[op];
    hlo_append(title.text, sizeof title.text, "%s%s%s", info->name, *info->hlo_name ? ", in HLO " : "", info->hlo_name);
    put_paragraph(&out, 0, title.text);
    put_paragraph(&out, 2, hlo_op_meanings[info - hlo_ops]);
    if (info->attr_count > 0)
        put(&out, "\nAttributes\n", strlen("\nAttributes\n"));
    for (int i = 0; i < info->attr_count; i++)
        put_attribute(&out, op, &info->attrs[i]);
    if (*hlo_example_note(op))
        put(&out, "\nIn the example\n", strlen("\nIn the example\n"));
    put_paragraph(&out, 2, hlo_example_note(op));
    return out.status == HLO_OK ? HLO_OK : hlo_fail(diag, out.status, "the text could not be written");
}
