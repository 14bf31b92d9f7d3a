/* Turns an op's name and named attributes into the numbers and lists that an instruction stores. */
#include <string.h>

#include "graph/builder.h"

static uint32_t wrong_form(hlo_builder *builder, const hlo_attr_info *info)
{
    static const char *const forms[] = {[HLO_IS_INT] = "one integer", [HLO_IS_INTS] = "a list of integers",
                                        [HLO_IS_FLOAT] = "one float", [HLO_IS_TEXT] = "a string",
                                        [HLO_IS_WORD] = "one of ",    [HLO_IS_WORDS] = "a list of "};

    return hlo_builder_fail(builder, HLO_INVALID, "attribute %s must be %s%s", info->name, forms[info->form],
                            info->words);
}

static void read_words(hlo_builder *builder, const hlo_attr_info *info, const hlo_attr *attr)
{
    const char *text = attr->data;

    for (size_t at = 0, end = 0; at < attr->count; at = end + 1) {
        for (end = at; end < attr->count && text[end] != ' ';)
            end++;
        if (end == at)
            continue;
        int word = hlo_word_named(info, text + at, end - at);
        if (word < 0)
            hlo_builder_fail(builder, HLO_INVALID, "attribute %s is '%.*s', which is not one of %s", info->name,
                             (int)hlo_min((int64_t)(end - at), HLO_LONGEST_QUOTE), text + at, info->words);
        hlo_builder_ok(builder, HLO_PUSH(hlo_builder_config(builder), &builder->items, word));
    }
}

static uint32_t store_words(hlo_builder *builder, const hlo_attr_info *info, const hlo_attr *attr)
{
    size_t length;

    builder->items.count = 0;
    if (attr->kind == HLO_ATTR_TEXT)
        read_words(builder, info, attr);
    else if (attr->kind == HLO_ATTR_INTS)
        hlo_builder_ok(builder, HLO_EXTEND(hlo_builder_config(builder), &builder->items, attr->data, attr->count));
    else
        return wrong_form(builder, info);

    for (size_t i = 0; i < builder->items.count; i++)
        if (!hlo_word_at(info, builder->items.at[i], &length))
            return wrong_form(builder, info);
    if (info->form == HLO_IS_WORD && builder->items.count != 1)
        return wrong_form(builder, info);
    return hlo_store_list(&builder->module->store, builder->items.at, builder->items.count);
}

static uint32_t store_given(hlo_builder *builder, const hlo_attr_info *info, const hlo_attr *attr)
{
    hlo_store *store = &builder->module->store;

    if (info->form == HLO_IS_WORD || info->form == HLO_IS_WORDS)
        return store_words(builder, info, attr);
    if (info->form == HLO_IS_TEXT && attr->kind == HLO_ATTR_TEXT)
        return hlo_store_list(store,
                              (int64_t[]){hlo_store_string(store, attr->data, attr->count), (int64_t)attr->count}, 2);
    if (info->form == HLO_IS_FLOAT && attr->kind == HLO_ATTR_FLOAT && attr->count == 1) {
        int64_t bits;
        memcpy(&bits, attr->data, sizeof bits);
        return hlo_store_list(store, &bits, 1);
    }
    if (attr->kind == HLO_ATTR_INTS && (info->form == HLO_IS_INTS || (info->form == HLO_IS_INT && attr->count == 1)))
        return hlo_store_list(store, attr->data, attr->count);
    return wrong_form(builder, info);
}

/* A list that is left out is empty, and a text is its place and its length. */
static size_t items_in_default(hlo_attr_form form)
{
    if (form == HLO_IS_INTS || form == HLO_IS_WORDS)
        return 0;
    return form == HLO_IS_TEXT ? 2 : 1;
}

static uint32_t store_default(hlo_builder *builder, const hlo_attr_info *info)
{
    size_t count = items_in_default(info->form);

    if (info->fallback == HLO_REQUIRED)
        return hlo_builder_fail(builder, HLO_INVALID, "attribute %s is missing", info->name);
    return hlo_store_list(&builder->module->store, (int64_t[]){info->fallback, 0}, count);
}

/* Puts regions and declared results into the draft, and each other attribute at its position in `given`. */
static void sort_attr(hlo_builder *builder, const hlo_attr *attr, hlo_draft *draft, const hlo_attr **given)
{
    static const hlo_type no_results[1];
    const char *name = attr->name ? attr->name : "";

    if (attr->count > INT32_MAX || (attr->count > 0 && !attr->data)) {
        hlo_builder_fail(builder, HLO_INVALID, "the data of attribute %s is missing", name);
    } else if (attr->kind == HLO_ATTR_REGIONS) {
        draft->regions = attr->data;
        draft->region_count = attr->count;
    } else if (attr->kind == HLO_ATTR_RESULTS) {
        draft->declared = attr->count ? attr->data : no_results;
        draft->declared_count = attr->count;
    } else {
        int index = hlo_attr_named(draft->op, name, strlen(name));
        if (index < 0)
            hlo_builder_fail(builder, HLO_INVALID, "it has no attribute named '%s'", name);
        else
            given[index] = attr;
    }
}

hlo_value hlo_build(hlo_builder *builder, hlo_opcode op, const hlo_value *operands, size_t operand_count,
                    const hlo_attr *attrs, size_t attr_count)
{
    const hlo_op_info *info = &hlo_ops[op];
    hlo_draft draft = {.op = op, .operands = operands, .operand_count = operand_count};
    const hlo_attr *given[HLO_MAX_ATTRS];
    int64_t lists[HLO_MAX_ATTRS];

    if (!hlo_builder_ok(builder, true))
        return 0;
    if (op == HLO_OP_CONSTANT)
        hlo_builder_fail(builder, HLO_INVALID, "constants are made by hlo_constant");
    if (attr_count > 0 && !attrs)
        hlo_builder_fail(builder, HLO_INVALID, "its %zu attributes are missing", attr_count);
    for (int i = 0; i < info->attr_count; i++)
        given[i] = NULL;
    for (size_t i = 0; attrs && i < attr_count; i++)
        sort_attr(builder, &attrs[i], &draft, given);
    for (int i = 0; i < info->attr_count; i++)
        lists[i] = given[i] ? store_given(builder, &info->attrs[i], given[i]) : store_default(builder, &info->attrs[i]);
    if (info->attr_count > 0)
        draft.attrs = hlo_store_list(&builder->module->store, lists, (size_t)info->attr_count);
    if (!hlo_builder_ok(builder, true)) {
        hlo_builder_blame(builder, op);
        return 0;
    }
    return hlo_add_instr(builder, &draft);
}

hlo_value hlo_op(hlo_builder *builder, const char *name, const hlo_value *operands, size_t operand_count,
                 const hlo_attr *attrs, size_t attr_count)
{
    if (!hlo_builder_ok(builder, true))
        return 0;

    size_t length = name ? strlen(name) : 0;
    hlo_opcode op = (hlo_opcode)hlo_map_get(&builder->opcodes, name, length);
    if (op == HLO_OP_NONE) {
        op = hlo_op_named(name, length);
        if (op == HLO_OP_NONE)
            return hlo_builder_fail(builder, HLO_UNSUPPORTED, "there is no op named '%s'", name ? name : "");
        /* The name is the end of the table's, which stays where it is. */
        const char *key = hlo_ops[op].name + strlen(hlo_ops[op].name) - length;
        hlo_builder_ok(builder, hlo_map_set(hlo_builder_config(builder), &builder->opcodes, key, length, op));
    }
    return hlo_build(builder, op, operands, operand_count, attrs, attr_count);
}
