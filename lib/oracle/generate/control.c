/* Recipes for loops, branches and calls, whose regions are generated like the entry, and for a lone process. */
#include "oracle/generate/generator.h"

enum { MAX_DEPTH = 2, MAX_STATE = 3 };

hlo_gen_scope hlo_gen_enter(hlo_generator *g, const char *name, bool is_closed)
{
    hlo_gen_scope outer = {g->offers.count, g->first_visible};

    hlo_begin_function(g->builder, name);
    g->depth++;
    if (is_closed)
        g->first_visible = g->offers.count;
    return outer;
}

hlo_function hlo_gen_leave(hlo_generator *g, hlo_gen_scope outer, const hlo_value *results, size_t count)
{
    g->depth--;
    g->offers.count = outer.offer_count;
    g->first_visible = outer.first_visible;
    return hlo_end_function(g->builder, results, count);
}

hlo_value hlo_gen_chain(hlo_generator *g, hlo_value x)
{
    hlo_gen_offer_one(g, x);
    for (int64_t steps = g->depth > MAX_DEPTH ? 0 : hlo_gen_between(g, 1, 4 - g->depth); steps > 0; steps--)
        hlo_gen_step(g);
    return hlo_builder_ok(g->builder, true) ? g->offers.at[g->offers.count - 1].value : 0;
}

static void add_parameters(hlo_builder *b, const hlo_value *like, size_t count, hlo_value *parameters)
{
    for (size_t i = 0; i < count; i++)
        parameters[i] = hlo_parameter(b, hlo_type_of(b, like[i]), NULL);
}

/* The state is a counter, `x`, and perhaps a second tensor that trades places with it. */
void hlo_gen_loop(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_builder *b = g->builder;
    size_t count = (size_t)HLO_GEN_ONE_OF(g, 2, MAX_STATE, MAX_STATE);
    int64_t trips = HLO_GEN_ONE_OF(g, 0, 1, 2, 2, 3, 3, 5);
    hlo_value state[MAX_STATE] = {0, x.value}, now[MAX_STATE] = {0}, next[MAX_STATE];

    state[0] = hlo_gen_chance(g, 70) ? hlo_emit_int(b, HLO_S32, 0) : hlo_gen_bounded(g, hlo_gen_scalar(HLO_S32), -1, 1);
    state[2] = count > 2 ? hlo_gen_operand(g, x.shape) : 0;

    hlo_gen_scope outer = hlo_gen_enter(g, NULL, false);
    add_parameters(b, state, count, now);
    hlo_value goes_on = hlo_emit_compare(b, HLO_LT, now[0], hlo_emit_int(b, HLO_S32, trips));
    hlo_function condition = hlo_gen_leave(g, outer, &goes_on, 1);

    outer = hlo_gen_enter(g, NULL, false);
    add_parameters(b, state, count, now);
    for (size_t i = 0; i < count; i += 2)
        hlo_gen_offer_one(g, now[i]);
    bool swaps = count > 2 && hlo_gen_chance(g, 60);
    next[0] = hlo_emit_binary(b, HLO_OP_ADD, now[0], hlo_emit_int(b, HLO_S32, 1));
    if (swaps && hlo_gen_chance(g, 40))
        next[1] = now[2];
    else
        next[1] = hlo_gen_fit(g, hlo_gen_chain(g, now[swaps ? 2 : 1]), x.shape);
    next[2] = now[swaps ? 1 : 2];
    hlo_function body = hlo_gen_leave(g, outer, next, count);

    hlo_value first = hlo_build(b, op, state, count, &HLO_REGIONS(condition, body), 1);
    for (size_t i = count - 1; i > 0; i--)
        hlo_gen_offer_one(g, first + (hlo_value)i);
}

void hlo_gen_branches(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    size_t count = op == HLO_OP_IF ? 2 : (size_t)hlo_gen_between(g, 1, 3);
    hlo_value selector = hlo_gen_bounded(g, hlo_gen_scalar(op == HLO_OP_IF ? HLO_PRED : HLO_S32), -1, (double)count);
    hlo_function branches[3];

    for (size_t i = 0; i < count; i++) {
        hlo_gen_scope outer = hlo_gen_enter(g, NULL, false);
        hlo_value result = hlo_gen_chance(g, 20) ? x.value : hlo_gen_fit(g, hlo_gen_chain(g, x.value), x.shape);
        branches[i] = hlo_gen_leave(g, outer, &result, 1);
    }
    hlo_gen_offer(g, hlo_build(g->builder, op, &selector, 1, &(hlo_attr){NULL, HLO_ATTR_REGIONS, count, branches}, 1));
}

void hlo_gen_call(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_value parameter;
    hlo_gen_scope outer = hlo_gen_enter(g, "callee", true);

    add_parameters(g->builder, &x.value, 1, &parameter);
    hlo_value result = hlo_gen_chain(g, parameter);
    hlo_function callee = hlo_gen_leave(g, outer, &result, 1);
    hlo_attr attrs[] = {HLO_REGIONS(callee), HLO_TEXT("name", "fuzz.composite")};
    for (int calls = HLO_GEN_ONE_OF(g, 1, 1, 2); calls > 0; calls--) {
        hlo_gen_offer(g, hlo_build(g->builder, op, &x.value, 1, attrs, op == HLO_OP_COMPOSITE ? 2 : 1));
        x.value = calls > 1 ? hlo_gen_operand(g, x.shape) : 0;
    }
}

void hlo_gen_tuple(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    int64_t place = hlo_gen_between(g, 0, 1);
    hlo_value elements[2];

    elements[1 - place] =
        hlo_gen_chance(g, 70) ? hlo_gen_operand(g, x.shape) : hlo_build(g->builder, HLO_OP_AFTER_ALL, NULL, 0, NULL, 0);
    elements[place] = x.value;

    hlo_value tuple = hlo_build(g->builder, op, elements, 2, NULL, 0);
    hlo_gen_offer(g, hlo_build(g->builder, HLO_OP_GET_TUPLE_ELEMENT, &tuple, 1, &HLO_INTS("index", place), 1));
}

void hlo_gen_barrier(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_value y = hlo_gen_operand(g, x.shape);

    hlo_gen_offer(g, hlo_build(g->builder, op, HLO_VALUES(x.value, y), NULL, 0));
}

void hlo_gen_process_id(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_gen_offer_one(g, x.value);
    hlo_gen_offer(g, hlo_build(g->builder, op, NULL, 0, NULL, 0));
}

/* A backend is one device, so the group is that process alone. */
void hlo_gen_collective(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    bool folds = op == HLO_OP_ALL_REDUCE || op == HLO_OP_REDUCE_SCATTER || op == HLO_OP_COLLECTIVE_REDUCE;
    bool has_axis = op == HLO_OP_ALL_GATHER || op == HLO_OP_REDUCE_SCATTER || op == HLO_OP_ALL_TO_ALL;

    /* StableHLO's verifier refuses to gather or split an empty dimension. */
    if (has_axis && x.shape.count == 0) {
        hlo_gen_offer_one(g, x.value);
        return;
    }

    hlo_function region = folds ? hlo_gen_combiner(g, x.shape.dtype, NULL) : 0;
    hlo_attr attrs[HLO_MAX_ATTRS] = {HLO_INTS("replica_groups", 0), HLO_INTS("group_size", 1)};
    int64_t numbers[HLO_MAX_ATTRS];
    size_t count = 2;

    for (int i = GROUP_DIMENSION; has_axis && i < hlo_ops[op].attr_count; i++) {
        numbers[i] = i == GROUP_SPLIT_COUNT ? 1 : hlo_gen_between(g, 0, x.shape.rank - 1);
        attrs[count++] = hlo_list_attr(hlo_ops[op].attrs[i].name, (hlo_list){&numbers[i], 1});
    }
    attrs[count++] = (hlo_attr){NULL, HLO_ATTR_REGIONS, folds, &region};
    hlo_gen_offer(g, hlo_build(g->builder, op, &x.value, 1, attrs, count));
}

void hlo_gen_permute(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_gen_offer(g, hlo_build(g->builder, op, &x.value, 1, &HLO_INTS("source_target_pairs", 0, 0), 1));
}
