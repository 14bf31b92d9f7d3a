#include "op/table.h"

#include <string.h>

#include "base/diag.h"

/* Each op's attributes end in an empty row, since C has no empty arrays. */
#define ATTR_ROW(index, name, form, fallback, words) {name, HLO_IS_##form, fallback, words},
#define HLO_OP(number, id, name, hlo_name, operands, attrs, ...) \
    static const hlo_attr_info attrs_of_##id[] = {attrs(ATTR_ROW){NULL, HLO_IS_INT, 0, NULL}};
#include "op/ops.def"
#undef HLO_OP

const hlo_op_info hlo_ops[HLO_OP_LIMIT] = {
#define HLO_OP(number, id, name, hlo_name, operands, attrs, role, numeric, rule, kernels, meaning) \
    [number] = {name,                                                                              \
                hlo_name,                                                                          \
                operands,                                                                          \
                HLO_COUNT(attrs_of_##id) - 1,                                                      \
                attrs_of_##id,                                                                     \
                HLO_ROLE_##role,                                                                   \
                HLO_NUMERIC_##numeric},
#include "op/ops.def"
#undef HLO_OP
};

const char *const hlo_op_meanings[HLO_OP_LIMIT] = {
#define HLO_OP(number, id, name, hlo_name, operands, attrs, role, numeric, rule, kernels, meaning) [number] = meaning,
#include "op/ops.def"
#undef HLO_OP
};

static bool spells(const char *candidate, const char *name, size_t length)
{
    return length > 0 && candidate[0] == name[0] && strlen(candidate) == length && memcmp(candidate, name, length) == 0;
}

const char *hlo_op_short_name(hlo_opcode op)
{
    return strchr(hlo_ops[op].name, '.') + 1;
}

bool hlo_op_is_internal(hlo_opcode op)
{
    return strncmp(hlo_ops[op].name, "hlo.", 4) == 0;
}

hlo_opcode hlo_op_named(const char *name, size_t length)
{
    for (hlo_opcode op = 1; op < HLO_OP_LIMIT; op++)
        if (hlo_ops[op].name &&
            (spells(hlo_ops[op].name, name, length) || spells(hlo_op_short_name(op), name, length)) &&
            !hlo_op_is_internal(op))
            return op;
    return HLO_OP_NONE;
}

hlo_opcode hlo_op_hlo_named(const char *name, size_t length)
{
    for (hlo_opcode op = 1; op < HLO_OP_LIMIT; op++)
        if (hlo_ops[op].name && spells(hlo_ops[op].hlo_name, name, length))
            return op;
    return HLO_OP_NONE;
}

int hlo_attr_named(hlo_opcode op, const char *name, size_t length)
{
    for (int i = 0; i < hlo_ops[op].attr_count; i++)
        if (spells(hlo_ops[op].attrs[i].name, name, length))
            return i;
    return -1;
}

const char *hlo_word_at(const hlo_attr_info *attr, int64_t index, size_t *length)
{
    for (const char *word = attr->words; *word && index >= 0; index--) {
        *length = strcspn(word, " ");
        if (index == 0)
            return word;
        word += *length + (word[*length] == ' ');
    }
    return NULL;
}

int hlo_word_named(const hlo_attr_info *attr, const char *word, size_t length)
{
    const char *candidate;
    size_t candidate_length;

    for (int i = 0; (candidate = hlo_word_at(attr, i, &candidate_length)); i++)
        if (candidate_length == length && memcmp(candidate, word, length) == 0)
            return i;
    return -1;
}
