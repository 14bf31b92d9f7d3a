/* Puts the ops of calls, branches and loops in their place, where they can be cut. */
#include "oracle/reduce/reducer.h"

/* The most ops that one call or loop may turn into. */
enum { MAX_UNWRAPPED = 1 << 20, MAX_UNROLLED = 1 << 15 };

typedef struct {
    const bool *chosen;
    int variant;
} unwrapping;

static hlo_node node_at(const hlo_module *module, size_t index)
{
    return (hlo_node){hlo_module_graph(module), &hlo_module_graph(module)->instrs[index]};
}

static uint64_t region_weight(const hlo_module *module, const hlo_node *op, int region)
{
    return module->functions.at[hlo_region_id(op, region)].weight;
}

static void find_calls(const hlo_reducer *r, int variant, bool *applies)
{
    (void)variant;
    for (size_t i = 1; i < r->best->module->store.instrs.count; i++) {
        hlo_node op = node_at(r->best->module, i);
        hlo_opcode code = hlo_opcode_of(&op);
        applies[i] = (code == HLO_OP_CALL || code == HLO_OP_COMPOSITE || code == HLO_OP_FUSION) &&
                     region_weight(r->best->module, &op, 0) <= MAX_UNWRAPPED;
    }
}

static void find_branches(const hlo_reducer *r, int branch, bool *applies)
{
    for (size_t i = 1; i < r->best->module->store.instrs.count; i++) {
        hlo_node op = node_at(r->best->module, i);
        applies[i] =
            (hlo_opcode_of(&op) == HLO_OP_IF || hlo_opcode_of(&op) == HLO_OP_CASE) && branch < hlo_region_count(&op);
    }
}

/* An inner loop has its turn once those around it are gone. */
static void find_loops(const hlo_reducer *r, int iterations, bool *applies)
{
    const hlo_module *module = r->best->module;

    for (size_t i = 1; i < module->store.instrs.count; i++) {
        hlo_node op = node_at(module, i);
        applies[i] = hlo_opcode_of(&op) == HLO_OP_WHILE &&
                     (iterations == 1 || (hlo_is_in_entry(module, &op) &&
                                          region_weight(module, &op, 1) <= (uint64_t)(MAX_UNROLLED / iterations)));
    }
}

/* The loop may really end sooner, and later iterations may hide a fault. So in the entry, each one's state and
 * condition are results too. */
static const hlo_value *unroll(hlo_copier *copier, const hlo_node *op, const hlo_value *state, int iterations)
{
    bool exposes = hlo_is_in_entry(copier->from, op);

    for (int i = 0; state && i < iterations; i++) {
        const hlo_value *goes_on = hlo_inline_region(copier, op, 0, state);
        if (exposes && goes_on)
            hlo_expose(copier, *goes_on);
        state = hlo_inline_region(copier, op, 1, state);
        for (int k = 0; exposes && state && k < hlo_result_count(op); k++)
            hlo_expose(copier, state[k]);
    }
    return state;
}

static bool unwrap_op(hlo_copier *copier, const hlo_node *op)
{
    const unwrapping *u = ((const hlo_rebuild *)copier->user)->edit;

    if (!u->chosen[hlo_index_of(op)])
        return false;

    const hlo_value *values = hlo_mapped_values(copier, op->instr->operands);
    values = hlo_opcode_of(op) == HLO_OP_WHILE ? unroll(copier, op, values, u->variant)
                                               : hlo_inline_region(copier, op, u->variant, values);
    for (int i = 0; values && i < hlo_result_count(op); i++)
        copier->values[hlo_result_value(op, i)] = values[i];
    return true;
}

static hlo_status unwrap(hlo_reducer *r, int variant, const bool *chosen, hlo_test_case **candidate)
{
    return hlo_rebuild_case(&(hlo_rebuild){r, r->best, &(unwrapping){chosen, variant}, .rewrite = unwrap_op},
                            candidate);
}

const hlo_edit hlo_inline_calls = {"inlining calls", HLO_EDITS_INSTRS, find_calls, unwrap};
const hlo_edit hlo_take_branch = {"taking branches", HLO_EDITS_INSTRS, find_branches, unwrap};
const hlo_edit hlo_unroll_loops = {"unrolling loops", HLO_EDITS_INSTRS, find_loops, unwrap};

/* A loop that has to stay may still lose parts of its state, which then keep the values that they start with. */

static void find_loop_state(const hlo_reducer *r, int variant, bool *applies)
{
    (void)variant;
    for (hlo_value value = 1; value < r->best->module->store.values.count; value++) {
        hlo_node op = hlo_definition(r->best->module, value);
        applies[value] = hlo_opcode_of(&op) == HLO_OP_WHILE && hlo_result_count(&op) > 1;
    }
}

/* Of a list with an item for each part of the state, the copy's values for the parts that stay. */
static hlo_value *kept_state(hlo_copier *copier, const bool *is_dropped, hlo_span list, size_t *count)
{
    hlo_value *values = hlo_mapped_values(copier, list);

    *count = 0;
    for (size_t i = 0; values && i < list.count; i++)
        if (!is_dropped[i])
            values[(*count)++] = values[i];
    return values;
}

static hlo_function copy_loop_region(hlo_copier *copier, const hlo_node *op, int region, const bool *is_dropped)
{
    const hlo_function_record *function = hlo_region(op, region);
    size_t count = 1;

    hlo_begin_function(copier->to, NULL);
    for (int i = 0; i < hlo_operand_count(op); i++)
        copier->values[hlo_span_id(op->graph, function->parameters, (size_t)i)] =
            is_dropped[i] ? hlo_mapped(copier, op, i)
                          : hlo_parameter(copier->to, hlo_copy_type(copier, hlo_result_type(op, i)), NULL);
    hlo_copy_body(copier, hlo_region_id(op, region));

    const hlo_value *results = region == 0 ? hlo_mapped_values(copier, function->results)
                                           : kept_state(copier, is_dropped, function->results, &count);
    return hlo_end_function(copier->to, results, count);
}

static bool drop_state_of(hlo_copier *copier, const hlo_node *op)
{
    if (hlo_opcode_of(op) != HLO_OP_WHILE)
        return false;

    const bool *is_dropped = (const bool *)((const hlo_rebuild *)copier->user)->edit + op->instr->results.first;
    hlo_function regions[2];
    size_t count;
    for (int i = 0; i < 2; i++)
        regions[i] = copy_loop_region(copier, op, i, is_dropped);

    const hlo_value *state = kept_state(copier, is_dropped, op->instr->operands, &count);
    hlo_value next = hlo_build(copier->to, HLO_OP_WHILE, state, count, &HLO_REGIONS(regions[0], regions[1]), 1);
    for (int i = 0; i < hlo_result_count(op); i++)
        copier->values[hlo_result_value(op, i)] = is_dropped[i] ? hlo_mapped(copier, op, i) : next++;
    return true;
}

static hlo_status drop_loop_state(hlo_reducer *r, int variant, const bool *chosen, hlo_test_case **candidate)
{
    (void)variant;
    return hlo_rebuild_case(&(hlo_rebuild){r, r->best, (void *)chosen, .rewrite = drop_state_of}, candidate);
}

const hlo_edit hlo_drop_loop_state = {"dropping loop state", HLO_EDITS_VALUES, find_loop_state, drop_loop_state};
