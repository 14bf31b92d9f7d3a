/* The structured ops, against XLA's results. make_cases.py writes the tables. */
#include <string.h>

#include "graph/module.h"
#include "support/evaluate.h"

#define XLA_CASES(name, ...)                           \
    static const example xla_##name[] = {__VA_ARGS__}; \
    EXAMPLE_TESTS(xla_##name)
#include "ref/xla/cases.def"
#undef XLA_CASES

static const struct {
    const example *rows;
    size_t count;
} tables[] = {
#define XLA_CASES(name, ...) {xla_##name, HLO_COUNT(xla_##name)},
#include "ref/xla/cases.def"
};

/* What XLA:CPU cannot give results for: a whole op, or one of its attributes. */
static const struct {
    hlo_opcode op;
    const char *attribute;
} beyond_xla[] = {
    /* JAX's compiler takes StableHLO alone, which has neither. */
    {HLO_OP_BITCAST, NULL},
    {HLO_OP_SCALED_DOT, NULL},
    /* XLA has no such attributes. */
    {HLO_OP_RAGGED_DOT, "algorithm"},
    {HLO_OP_SELECT_AND_SCATTER, "base_dilations"},
    {HLO_OP_SELECT_AND_SCATTER, "window_dilations"},
    /* Prepare turns these into static ops, as tests/plan/ shows. */
    {HLO_OP_GET_DIMENSION_SIZE, NULL},
    {HLO_OP_SET_DIMENSION_SIZE, NULL},
    {HLO_OP_DYNAMIC_IOTA, NULL},
    {HLO_OP_DYNAMIC_BROADCAST, NULL},
    {HLO_OP_DYNAMIC_RESHAPE, NULL},
    {HLO_OP_REAL_DYNAMIC_SLICE, NULL},
    {HLO_OP_DYNAMIC_PAD, NULL},
    {HLO_OP_DYNAMIC_GATHER, NULL},
    {HLO_OP_DYNAMIC_CONV, NULL},
};

static bool is_beyond_xla(hlo_opcode op, const char *attribute)
{
    for (size_t i = 0; i < HLO_COUNT(beyond_xla); i++)
        if (beyond_xla[i].op == op && (!beyond_xla[i].attribute || strcmp(beyond_xla[i].attribute, attribute) == 0))
            return true;
    return false;
}

static bool differs_from_default(const hlo_node *op, int attr)
{
    const hlo_attr_info *info = &hlo_ops[hlo_opcode_of(op)].attrs[attr];

    switch (info->form) {
    case HLO_IS_INTS:
    case HLO_IS_WORDS: return hlo_attr_list(op, attr).count > 0;
    case HLO_IS_TEXT: return hlo_attr_text_length(op, attr) > 0;
    default: return hlo_attr_int(op, attr) != info->fallback;
    }
}

typedef struct {
    bool op, attrs[HLO_MAX_ATTRS];
} coverage;

static void note_uses(const char *text, coverage covered[HLO_OP_LIMIT])
{
    hlo_module *module;

    ck_assert_int_eq(hlo_module_read(NULL, text, strlen(text), NULL, &module, NULL), HLO_OK);
    for (size_t i = 1; i < module->store.instrs.count; i++) {
        hlo_node op = {hlo_module_graph(module), &module->store.instrs.at[i]};
        covered[hlo_opcode_of(&op)].op = true;
        for (int attr = 0; attr < hlo_ops[hlo_opcode_of(&op)].attr_count; attr++)
            covered[hlo_opcode_of(&op)].attrs[attr] |= differs_from_default(&op, attr);
    }
    hlo_module_free(module);
}

#define ADVICE ". Add cases to tests/ref/xla/make_cases.py, or say in beyond_xla why XLA can give none"

START_TEST(every_attribute_of_every_structured_op_has_a_case)
{
    coverage covered[HLO_OP_LIMIT] = {0};

    for (size_t table = 0; table < HLO_COUNT(tables); table++)
        for (size_t row = 0; row < tables[table].count; row++)
            note_uses(tables[table].rows[row].snippet, covered);
    for (hlo_opcode op = 1; op < HLO_OP_LIMIT; op++) {
        const hlo_op_info *info = &hlo_ops[op];
        if (!info->name || !hlo_op_is_structured(op) || hlo_op_is_internal(op))
            continue;
        ck_assert_msg(covered[op].op || is_beyond_xla(op, ""), "no case has %s" ADVICE, info->name);
        for (int attr = 0; attr < info->attr_count; attr++)
            ck_assert_msg(covered[op].attrs[attr] || is_beyond_xla(op, info->attrs[attr].name),
                          "no case of %s sets %s" ADVICE, info->name, info->attrs[attr].name);
    }
}
END_TEST

TESTS(xla_coverage)
{
    tcase_add_test(tc, every_attribute_of_every_structured_op_has_a_case);
}
