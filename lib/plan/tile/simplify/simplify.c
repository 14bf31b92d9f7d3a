/* The pass itself: see simplifier.h. */
#include "plan/passes.h"
#include "plan/tile/simplify/simplifier.h"

enum { MOST_OPERANDS = 6 };

/* All that decides what an instruction without regions gives. */
typedef struct {
    uint32_t function, op, attrs, type;
    hlo_value operands[MOST_OPERANDS];
    char element[16]; /* of a constant */
} identity;

/* The reference's functions are more accurate than the tile path's. So they stay, or exp(x) might differ from exp(c)
 * where x is c. */
static bool may_fold(const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    return opcode != HLO_OP_CONSTANT && opcode != HLO_OP_BROADCAST && opcode != HLO_OP_IOTA &&
           hlo_ops[opcode].numeric != HLO_NUMERIC_APPROXIMATE;
}

static hlo_value folded(hlo_copier *copier, hlo_value value)
{
    hlo_simplifier *simplifier = copier->user;
    hlo_node op = hlo_definition(copier->to->module, value);
    hlo_shape shape = hlo_result_shape(&op, 0);
    const void *elements = may_fold(&op) && shape.count > 0 ? hlo_fold_elements(&simplifier->folder, value) : NULL;

    if (!elements)
        return value;
    return hlo_constant_in_place(copier->to, hlo_type_of(copier->to, value), elements, (size_t)hlo_shape_bytes(shape));
}

static bool find_identity(const hlo_module *module, const hlo_node *op, identity *found)
{
    hlo_value value = hlo_result_value(op, 0);

    if (hlo_region_count(op) > 0 || hlo_operand_count(op) > MOST_OPERANDS || hlo_has_effect(module, op))
        return false;
    memset(found, 0, sizeof *found);
    found->function = hlo_function_of(module, value);
    found->op = hlo_opcode_of(op);
    found->type = hlo_result_type(op, 0);
    if (hlo_opcode_of(op) == HLO_OP_CONSTANT) {
        hlo_blob blob = hlo_constant_blob(module, op);
        if (blob.size == 0 || blob.size > sizeof found->element)
            return false;
        memcpy(found->element, blob.data, blob.size);
        return true;
    }
    found->attrs = op->instr->attrs;
    for (int i = 0; i < hlo_operand_count(op); i++)
        found->operands[i] = hlo_operand_value(op, i);
    return true;
}

/* A program may compute a large tensor again on purpose, as jax.checkpoint does, so as not to keep it meanwhile. */
static bool is_worth_keeping(const hlo_node *op, hlo_value earlier)
{
    enum { SMALL_TENSOR = 64, NEARBY_VALUES = 200 };

    return hlo_result_shape(op, 0).count <= SMALL_TENSOR || hlo_is_view(op) || hlo_opcode_of(op) == HLO_OP_IOTA ||
           hlo_result_value(op, 0) - earlier <= NEARBY_VALUES;
}

static hlo_value shared(hlo_copier *copier, hlo_value value)
{
    hlo_simplifier *simplifier = copier->user;
    hlo_node op = hlo_definition(copier->to->module, value);
    identity found;

    if (!find_identity(copier->to->module, &op, &found))
        return value;

    hlo_value earlier = hlo_map_get(&simplifier->made, &found, sizeof found);
    if (earlier && earlier <= value && is_worth_keeping(&op, earlier))
        return earlier;

    identity *key = hlo_copier_room(copier, 1, sizeof *key);
    if (key) {
        *key = found;
        hlo_builder_ok(copier->to,
                       hlo_map_set(hlo_builder_config(copier->to), &simplifier->made, key, sizeof *key, value));
    }
    return value;
}

hlo_value hlo_settled(hlo_copier *copier, hlo_value value)
{
    if (!hlo_builder_ok(copier->to, true))
        return 0;

    hlo_node op = hlo_definition(copier->to->module, value);
    if (hlo_result_count(&op) != 1)
        return value;
    value = folded(copier, value);
    return hlo_builder_ok(copier->to, true) ? shared(copier, value) : 0;
}

void hlo_simplify_instr(hlo_copier *copier, const hlo_node *op)
{
    hlo_value simpler = 0;

    if (hlo_may_tile(copier, op)) {
        if (hlo_opcode_of(op) == HLO_OP_WHILE && hlo_simplify_loop(copier, op))
            return;
        if (hlo_is_view(op))
            simpler = hlo_simplify_view(copier, op);
        else if (hlo_ops[hlo_opcode_of(op)].role == HLO_ROLE_ELEMENTWISE)
            simpler = hlo_simplify_elementwise(copier, op);
        else if (hlo_opcode_of(op) == HLO_OP_CONCATENATE)
            simpler = hlo_simplify_concatenate(copier, op);
    }
    if (!simpler) {
        simpler = hlo_copy_instr(copier, op, NULL);
        simpler = hlo_result_count(op) == 1 ? hlo_settled(copier, simpler) : simpler;
    }
    hlo_map_results(copier, op, simpler);
}

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
    const hlo_simplifier *simplifier = copier->user;

    if (!simplifier->is_hoisted[op->instr - op->graph->instrs])
        hlo_simplify_instr(copier, op);
    return true;
}

static hlo_function copy_entry(hlo_copier *copier)
{
    const hlo_store *store = &copier->from->store;
    hlo_simplifier *simplifier = copier->user;

    simplifier->folder.builder = copier->to;
    simplifier->is_invariant = hlo_copier_room(copier, store->values.count, sizeof *simplifier->is_invariant);
    simplifier->counts_up = hlo_copier_room(copier, store->values.count, sizeof *simplifier->counts_up);
    simplifier->is_hoisted = hlo_copier_room(copier, store->instrs.count, sizeof *simplifier->is_hoisted);
    if (!hlo_builder_ok(copier->to, true) || !hlo_begin_tiling(copier))
        return 0;
    return hlo_copy_function(copier, copier->from->entry);
}

hlo_status hlo_tile_simplify(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy,
                             hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = rewrite, .copy_entry = copy_entry};
    hlo_simplifier simplifier = {.tiling = {.options = options}};
    hlo_status status = hlo_copy_module(module, &pass, &simplifier, copy, diag);

    hlo_folder_release(&simplifier.folder, &module->store.config);
    hlo_map_release(&module->store.config, &simplifier.made);
    return status;
}
