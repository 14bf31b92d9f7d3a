#include "ops_page.h"

#include <inttypes.h>

#include "op/table.h"

static const char introduction[] =
    "# Ops\n\n"
    "`make docs` writes this page from `lib/op/ops.def`. [semantics.md](semantics.md) has what the ops share.\n\n"
    "`hlo_op` takes an op's name with or without its dialect, and attributes under the names below. An attribute is "
    "an\n"
    "integer unless it is marked as a list (`[]`), a float, a text, or a choice of words. One in bold is required; "
    "the\n"
    "others default to the value shown, else to 0, the first word or nothing.\n";

static const char *const headings[] = {
    [HLO_ROLE_CONTROL] = "Constants, tuples and control flow",
    [HLO_ROLE_ELEMENTWISE] = "Elementwise ops",
    [HLO_ROLE_MOVE] = "Data movement",
    [HLO_ROLE_UPDATE] = "Updates",
    [HLO_ROLE_COMPUTE] = "Other computations",
    [HLO_ROLE_EFFECT] = "Randomness, processes and the host",
};

static const char *note_on(const hlo_attr_info *attr)
{
    if (attr->form == HLO_IS_FLOAT)
        return "float";
    return attr->form == HLO_IS_TEXT ? "text" : attr->words;
}

static void write_attr(FILE *out, const hlo_attr_info *attr)
{
    const char *bold = attr->fallback == HLO_REQUIRED ? "**" : "";
    bool is_list = attr->form == HLO_IS_INTS || attr->form == HLO_IS_WORDS;
    const char *note = note_on(attr);

    fprintf(out, "%s`%s%s`%s", bold, attr->name, is_list ? "[]" : "", bold);
    if (*note)
        fprintf(out, " (%s)", note);
    if (attr->fallback != 0 && attr->fallback != HLO_REQUIRED)
        fprintf(out, " = %" PRId64, attr->fallback);
}

static void write_row(FILE *out, const hlo_op_info *op)
{
    const char *quote = *op->hlo_name ? "`" : "";

    fprintf(out, "| `%s` | %s%s%s | ", op->name, quote, op->hlo_name, quote);
    if (op->operand_count == HLO_VARIADIC)
        fputs("any | ", out);
    else
        fprintf(out, "%d | ", op->operand_count);
    for (int i = 0; i < op->attr_count; i++) {
        fputs(i ? ", " : "", out);
        write_attr(out, &op->attrs[i]);
    }
    fprintf(out, " | %s |\n", hlo_op_meanings[op - hlo_ops]);
}

void write_ops_page(FILE *out)
{
    fputs(introduction, out);
    for (hlo_role role = HLO_ROLE_CONTROL; role <= HLO_ROLE_EFFECT; role++) {
        fprintf(out, "\n## %s\n\n| Name | In HLO | Operands | Attributes | Meaning |\n|---|---|---|---|---|\n",
                headings[role]);
        for (hlo_opcode op = 1; op < HLO_OP_LIMIT; op++)
            if (hlo_ops[op].name && hlo_ops[op].role == role && !hlo_op_is_internal(op))
                write_row(out, &hlo_ops[op]);
    }
}
