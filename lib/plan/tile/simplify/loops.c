/* Simpler forms of while loops. Both unrolling and hoisting trade memory for speed, so a microcontroller gets neither.
 */
#include "plan/tile/simplify/simplifier.h"

enum { CONDITION, BODY };

/* ---- Unrolling ---- */

/* The turns of such a loop fuse with each other. JAX's random numbers and its binary search are two of them. */
static bool is_worth_unrolling(const hlo_copier *copier, const hlo_node *loop, int64_t turns)
{
    enum { MOST_TURNS = 16, MOST_UNROLLED_OPS = 600 };
    const hlo_function_record *body = hlo_region(loop, BODY);
    uint64_t weight = copier->from->functions.at[hlo_region_id(loop, BODY)].weight;

    if (turns < 0 || turns > MOST_TURNS || weight > MOST_UNROLLED_OPS || turns * (int64_t)weight > MOST_UNROLLED_OPS ||
        hlo_is_for_microcontroller(copier))
        return false;
    for (size_t i = 0; i < body->body.count; i++) {
        hlo_node op = hlo_body_node(loop->graph, body, i);
        if (hlo_is_live(copier, &op) && !hlo_is_fusable(&op))
            return false;
    }
    return true;
}

static void unroll(hlo_copier *copier, const hlo_node *loop, int64_t turns)
{
    hlo_value *state = hlo_mapped_values(copier, loop->instr->operands);

    for (int64_t turn = 0; turn < turns && state; turn++)
        state = hlo_inline_region(copier, loop, BODY, state);
    for (int i = 0; state && i < hlo_operand_count(loop); i++)
        copier->values[hlo_result_value(loop, i)] = state[i];
}

/* ---- Hoisting ---- */

static bool stays_the_same(const hlo_node *loop, int index)
{
    return hlo_region_result(loop, BODY, index) == hlo_region_parameter(loop, BODY, index);
}

static bool is_invariant(const hlo_copier *copier, const hlo_node *op, hlo_function body)
{
    const hlo_simplifier *simplifier = copier->user;

    if (hlo_has_effect(copier->from, op) || hlo_result_count(op) == 0 || hlo_opcode_of(op) == HLO_OP_WHILE)
        return false;
    for (int r = 0; r < hlo_region_count(op); r++)
        if (hlo_captures(copier->from, hlo_region_id(op, r)))
            return false;
    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_value operand = hlo_operand_value(op, i);
        if (hlo_function_of(copier->from, operand) == body && !simplifier->is_invariant[operand])
            return false;
    }
    return true;
}

/* These cost nothing inside a nest, so the body has copies of its own. */
static bool is_free(const hlo_node *op)
{
    return hlo_is_view(op) || hlo_opcode_of(op) == HLO_OP_IOTA || hlo_opcode_of(op) == HLO_OP_CONSTANT;
}

/* Whether the op's results, which would be kept for all of the loop, are much larger than what it reads. */
static bool inflates(const hlo_module *module, const hlo_node *op)
{
    enum { FEW_BYTES = 1 << 16 };
    int64_t read = 0, written = 0;

    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_strided view;
        hlo_shape operand = hlo_operand_shape(op, i);
        hlo_value source =
            operand.count > 0 ? hlo_source_of(module, hlo_operand_value(op, i), &view) : hlo_operand_value(op, i);
        hlo_node maker = hlo_definition(module, source);
        if (hlo_opcode_of(&maker) != HLO_OP_IOTA)
            read += hlo_min(hlo_shape_bytes(operand), hlo_shape_bytes(hlo_value_shape(op->graph, source)));
    }
    for (int i = 0; i < hlo_result_count(op); i++)
        written += hlo_shape_bytes(hlo_result_shape(op, i));
    return written > read + read / 2 + FEW_BYTES;
}

/* Copies what is the same in every turn of the body. What the loop does not use of it dies. */
static void hoist(hlo_copier *copier, const hlo_node *loop)
{
    const hlo_simplifier *simplifier = copier->user;
    const hlo_function_record *body = hlo_region(loop, BODY);
    uint32_t label = copier->to->label;

    for (size_t i = 0; i < body->body.count && hlo_builder_ok(copier->to, true); i++) {
        hlo_node op = hlo_body_node(loop->graph, body, i);
        if (!hlo_is_live(copier, &op) || !is_invariant(copier, &op, hlo_region_id(loop, BODY)) ||
            (!is_free(&op) && inflates(copier->from, &op)))
            continue;
        copier->to->label = hlo_label_in_copy(copier, &op);
        hlo_simplify_instr(copier, &op);
        simplifier->is_hoisted[op.instr - op.graph->instrs] = !is_free(&op);
        for (int r = 0; r < hlo_result_count(&op); r++)
            simplifier->is_invariant[hlo_result_value(&op, r)] = true;
    }
    copier->to->label = label;
}

/* Another op may have the same function as its region. */
static void forget_hoisting(const hlo_copier *copier, const hlo_node *loop)
{
    const hlo_simplifier *simplifier = copier->user;
    const hlo_function_record *body = hlo_region(loop, BODY);

    for (int i = 0; i < hlo_operand_count(loop); i++)
        simplifier->is_invariant[hlo_region_parameter(loop, BODY, i)] = false;
    for (size_t i = 0; i < body->body.count; i++) {
        hlo_node op = hlo_body_node(loop->graph, body, i);
        simplifier->is_hoisted[op.instr - op.graph->instrs] = false;
        for (int r = 0; r < hlo_result_count(&op); r++)
            simplifier->is_invariant[hlo_result_value(&op, r)] = false;
    }
}

/* ---- A loop that carries only what changes. Its regions capture the rest. ---- */

/* `results` has room for all of the state. */
static hlo_function copy_region(hlo_copier *copier, const hlo_node *loop, int region, hlo_value *results)
{
    size_t count = 0;

    hlo_begin_function(copier->to, NULL);
    for (int i = 0; i < hlo_operand_count(loop); i++) {
        hlo_value first = hlo_mapped(copier, loop, i);
        copier->values[hlo_region_parameter(loop, region, i)] =
            stays_the_same(loop, i) ? first : hlo_parameter(copier->to, hlo_type_of(copier->to, first), NULL);
    }
    hlo_copy_body(copier, hlo_region_id(loop, region));
    for (int i = 0; i < (int)hlo_region(loop, region)->results.count; i++)
        if (region == CONDITION || !stays_the_same(loop, i))
            results[count++] = copier->values[hlo_region_result(loop, region, i)];
    return hlo_end_function(copier->to, results, count);
}

static void copy_loop(hlo_copier *copier, const hlo_node *loop, hlo_value *room)
{
    const hlo_simplifier *simplifier = copier->user;
    size_t count = 0;

    for (int i = 0; i < hlo_operand_count(loop); i++) {
        simplifier->is_invariant[hlo_region_parameter(loop, BODY, i)] = stays_the_same(loop, i);
        copier->values[hlo_region_parameter(loop, BODY, i)] = hlo_mapped(copier, loop, i);
    }
    if (!hlo_is_for_microcontroller(copier))
        hoist(copier, loop);

    hlo_function body = copy_region(copier, loop, BODY, room);
    forget_hoisting(copier, loop);

    hlo_function condition = copy_region(copier, loop, CONDITION, room);
    for (int i = 0; i < hlo_operand_count(loop); i++)
        if (!stays_the_same(loop, i))
            room[count++] = hlo_mapped(copier, loop, i);

    hlo_value next = hlo_build(copier->to, HLO_OP_WHILE, room, count, &HLO_REGIONS(condition, body), 1);
    for (int i = 0; i < hlo_operand_count(loop); i++)
        copier->values[hlo_result_value(loop, i)] = stays_the_same(loop, i) ? hlo_mapped(copier, loop, i) : next++;
}

bool hlo_simplify_loop(hlo_copier *copier, const hlo_node *loop)
{
    hlo_count count = hlo_count_of_loop(copier->from, loop);
    hlo_value *room = hlo_copier_room(copier, (size_t)hlo_operand_count(loop), sizeof *room);
    bool changes_anything = false;

    for (int i = 0; i < hlo_operand_count(loop); i++)
        changes_anything |= !stays_the_same(loop, i);
    if (!room || !changes_anything)
        return false;
    if (is_worth_unrolling(copier, loop, count.turns)) {
        unroll(copier, loop, count.turns);
        return true;
    }
    if (count.turns < 0) {
        copy_loop(copier, loop, room);
        return true;
    }

    bool *counts_up = &((hlo_simplifier *)copier->user)->counts_up[hlo_region_parameter(loop, BODY, count.counter)];
    *counts_up = count.first >= 0;
    copy_loop(copier, loop, room);
    *counts_up = false;
    copier->values[hlo_result_value(loop, count.counter)] =
        hlo_emit_filled(copier->to, hlo_result_shape(loop, count.counter), (double)count.last);
    return true;
}
