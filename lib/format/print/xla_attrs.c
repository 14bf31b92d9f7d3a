/* HLO text: attributes, by the table of spellings. */
#include "format/hlo/spelling.h"
#include "format/number.h"
#include "format/print/library_calls.h"
#include "format/print/xla.h"

static void put_window(printer *p, const hlo_node *op)
{
    hlo_opcode code = hlo_opcode_of(op);
    bool is_conv = code == HLO_OP_CONVOLUTION;
    hlo_list sizes = hlo_attr_list(op, is_conv ? CONV_KERNEL_SPATIAL : WINDOW_DIMENSIONS);

    hlo_put(p, "{");
    for (int d = 0; d < sizes.count; d++)
        hlo_putf(p, "%s%" PRId64,
                 d ? "x" : "size=", is_conv ? hlo_operand_shape(op, 1).dims[sizes.at[d]] : sizes.at[d]);
    for (int part = 0; part < XLA_WINDOW_PARTS - !is_conv; part++) {
        hlo_list list = hlo_attr_list(op, part);
        if (list.count > 0)
            hlo_putf(p, " %s=", hlo_xla_window_part(code, part));
        for (int i = 0; i < list.count; i++) {
            const char *separator = part == WINDOW_PADDING && i % 2 ? "_" : "x";
            hlo_putf(p, "%s%" PRId64, i ? separator : "", list.at[i]);
        }
    }
    hlo_put(p, "}");
}

/* A slice or a padding: three attributes, dimension by dimension. */
static void put_triples(printer *p, const hlo_node *op, bool is_slice)
{
    hlo_put(p, is_slice ? "{" : "");
    for (int d = 0; d < hlo_attr_list(op, 0).count; d++) {
        int64_t items[] = {hlo_attr_list(op, 0).at[d], hlo_attr_list(op, 1).at[d], hlo_attr_list(op, 2).at[d]};
        if (d > 0)
            hlo_put(p, is_slice ? ", " : "x");
        hlo_put(p, is_slice ? "[" : "");
        hlo_put_list(p, (hlo_list){items, 3}, is_slice ? ":" : "_");
        hlo_put(p, is_slice ? "]" : "");
    }
    hlo_put(p, is_slice ? "}" : "");
}

static void put_text(printer *p, const hlo_node *op, const xla_spelling *row)
{
    const char *text = hlo_attr_text(op, row->index);
    size_t length = hlo_attr_text_length(op, row->index);
    bool is_word = row->syntax == XLA_ALGORITHM || row->syntax == XLA_LABELS_TEXT;

    if (row->syntax == XLA_NAME)
        hlo_put(p, !strcmp(text, "kInput") || !strcmp(text, "kOutput") || !strcmp(text, "kCustom") ? text : "kLoop");
    else if (row->syntax == XLA_STRING && (row->index != CALL_CONFIG || !hlo_is_dictionary(text, length)))
        hlo_put_string(p, text, length, HLO_PRINT_HLO);
    else if (is_word ? strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_?->") == length
                     : hlo_is_dictionary(text, length))
        hlo_put(p, text);
    else
        hlo_cannot_print(p, op, "HLO", row->name);
}

static void put_list(printer *p, const hlo_node *op, const xla_spelling *row)
{
    const hlo_attr_info *info = &hlo_ops[hlo_opcode_of(op)].attrs[row->index];
    hlo_list list = hlo_attr_list(op, row->index);

    hlo_put(p, "{");
    for (int i = 0; i < list.count; i++) {
        bool counts_from_end = hlo_opcode_of(op) == HLO_OP_SORT && list.at[i] < 0;
        hlo_put(p, i ? "," : "");
        if (row->syntax == XLA_WORDS)
            hlo_put_word(p, info, list.at[i], true);
        else
            hlo_putf(p, "%" PRId64, list.at[i] + (counts_from_end ? hlo_operand_shape(op, 0).rank : 0));
    }
    hlo_put(p, "}");
}

static void put_value(printer *p, const hlo_node *op, const xla_spelling *row)
{
    const hlo_attr_info *info = &hlo_ops[hlo_opcode_of(op)].attrs[row->index];
    hlo_list list = hlo_attr_list(op, row->index);
    int64_t number = hlo_list_or(list, 0, 0);

    switch (row->syntax) {
    case XLA_INT: hlo_putf(p, "%" PRId64, number); break;
    case XLA_CHANNEL: hlo_putf(p, "%" PRId64, xla_written_channel(number)); break;
    case XLA_FLAG: hlo_put(p, number ? "true" : "false"); break;
    case XLA_FLOAT: hlo_put(p, hlo_float_text(HLO_F32, hlo_attr_float(op, row->index)).text); break;
    case XLA_API: hlo_put(p, hlo_xla_api_version(hlo_xla_api_version(number) ? number : 1)); break;
    case XLA_WORD:
    case XLA_RNG_WORD:
        hlo_put(p, row->syntax == XLA_RNG_WORD ? "rng_" : "");
        hlo_put_word(p, info, number, row->syntax == XLA_RNG_WORD);
        break;
    case XLA_INTS:
    case XLA_ONE_INT:
    case XLA_WORDS: put_list(p, op, row); break;
    case XLA_PAIRS: hlo_put_rows(p, list, 2, "{}", false); break;
    case XLA_GROUPS: hlo_put_rows(p, list, hlo_attr_int(op, GROUP_SIZE), "{}", true); break;
    case XLA_SLICE:
    case XLA_PADDING: put_triples(p, op, row->syntax == XLA_SLICE); break;
    case XLA_WINDOW: put_window(p, op); break;
    case XLA_LABELS:
        for (int which = 0; which < 3; which++) {
            static const char *const after_labels[] = {"_", "->", ""};
            hlo_put_labels(p, op, which, "");
            hlo_put(p, after_labels[which]);
        }
        break;
    default: put_text(p, op, row);
    }
}

static bool is_needed(const hlo_node *op, const xla_spelling *row)
{
    hlo_opcode code = hlo_opcode_of(op);
    const hlo_attr_info *info = &hlo_ops[code].attrs[row->index];
    hlo_list list = hlo_attr_list(op, row->index);

    if (code == HLO_OP_COMPARE && row->index == COMPARE_TYPE)
        return list.at[0] == HLO_COMPARE_TOTALORDER && hlo_dtype_is(hlo_operand_shape(op, 0).dtype, HLO_KIND_FLOAT);
    if (code == HLO_OP_ALL_TO_ALL && row->index == GROUP_DIMENSION)
        return list.at[0] >= 0;
    if (row->syntax == XLA_PAIRS)
        return code == HLO_OP_COLLECTIVE_PERMUTE;
    if (row->is_required || row->syntax == XLA_WINDOW)
        return true;
    if (info->form == HLO_IS_TEXT)
        return hlo_attr_text_length(op, row->index) > 0;
    return info->form == HLO_IS_INTS || info->form == HLO_IS_WORDS ? list.count > 0 : list.at[0] != info->fallback;
}

static const char *key_of_callee(hlo_opcode code, int region)
{
    switch (code) {
    case HLO_OP_WHILE: return region == 0 ? "condition" : "body";
    case HLO_OP_IF: return region == 0 ? "true_computation" : "false_computation";
    case HLO_OP_SELECT_AND_SCATTER: return region == 0 ? "select" : "scatter";
    case HLO_OP_FUSION: return "calls";
    default: return "to_apply";
    }
}

static void put_callees(printer *p, const hlo_node *op, const xla_plan *plan)
{
    hlo_opcode code = hlo_opcode_of(op);
    int count = hlo_region_count(op);

    if (code != HLO_OP_CASE && code != HLO_OP_CUSTOM_CALL) {
        for (int r = 0; r < count; r++)
            hlo_putf(p, ", %s=%%%s", key_of_callee(code, r), plan->callees[r]);
    } else if (count > 0) {
        hlo_putf(p, ", %s={", code == HLO_OP_CASE ? "branch_computations" : "called_computations");
        for (int r = 0; r < count; r++)
            hlo_putf(p, "%s%%%s", r ? ", " : "", plan->callees[r]);
        hlo_put(p, "}");
    }
}

static void put_composite(printer *p, const hlo_node *op)
{
    size_t length = hlo_attr_text_length(op, COMPOSITE_ATTRIBUTES);

    hlo_put(p, ", is_composite=true, frontend_attributes={composite.attributes=");
    hlo_put_string(p, length ? hlo_attr_text(op, COMPOSITE_ATTRIBUTES) : "{}", length ? length : 2, HLO_PRINT_HLO);
    hlo_put(p, ",composite.name=");
    hlo_put_string(p, hlo_attr_text(op, COMPOSITE_NAME), hlo_attr_text_length(op, COMPOSITE_NAME), HLO_PRINT_HLO);
    hlo_putf(p, ",composite.version=\"%" PRId64 "\"}", hlo_attr_int(op, COMPOSITE_VERSION));
}

static void put_transfer_pairs(printer *p, const hlo_node *op)
{
    if (hlo_attr_list(op, CHANNEL_PAIRS).count == 0)
        return;
    hlo_put(p, ", frontend_attributes={" XLA_TRANSFER_PAIRS "=");
    hlo_put_rows(p, hlo_attr_list(op, CHANNEL_PAIRS), 2, "{}", false);
    hlo_put(p, "}");
}

/* A line's number must fit in 32 bits. */
enum { MOST_LINE_DIGITS = 9 };

/* "file:line" */
static void put_source(printer *p, const char *source)
{
    const char *colon = strrchr(source, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;

    if (digits == 0 || digits > MOST_LINE_DIGITS || colon[1 + digits] || colon == source)
        return;
    hlo_put(p, ", metadata={source_file=");
    hlo_put_string(p, source, (size_t)(colon - source), HLO_PRINT_HLO);
    hlo_putf(p, " source_line=%s}", colon + 1);
}

void hlo_xla_put_attrs(printer *p, const hlo_node *op, const xla_plan *plan)
{
    hlo_opcode code = hlo_opcode_of(op);

    for (const xla_spelling *row = NULL; (row = hlo_xla_next_spelling(code, row));) {
        if (row->syntax == XLA_API && hlo_is_typed_call(op)) {
            hlo_putf(p, ", %s=%s", row->name, hlo_xla_api_version(TYPED_API));
        } else if (is_needed(op, row)) {
            hlo_putf(p, ", %s=", row->name);
            put_value(p, op, row);
        } else if (code == HLO_OP_CUSTOM_CALL && row->index == CALL_HAS_EFFECT && hlo_result_count(op) == 0) {
            hlo_putf(p, ", %s=true", row->name);
        }
    }
    put_callees(p, op, plan);
    if (code == HLO_OP_COMPOSITE)
        put_composite(p, op);
    if (code == HLO_OP_SEND || code == HLO_OP_RECV)
        put_transfer_pairs(p, op);
    if (hlo_ops[code].role == HLO_ROLE_ELEMENTWISE && !*hlo_ops[code].hlo_name && code != HLO_OP_SQUARE)
        hlo_putf(p, ", custom_call_target=\"%s\"", hlo_ops[code].name);
    put_source(p, p->graph->text + p->graph->labels[op->instr->label].source);
}
