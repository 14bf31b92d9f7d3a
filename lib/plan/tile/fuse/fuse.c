/* The pass itself: see fuser.h. */
#include "plan/passes.h"
#include "plan/tile/fuse/fuser.h"

static void copy_as_it_is(hlo_fuser *fuser, const hlo_node *op)
{
    hlo_map_results(fuser->copier, op, hlo_copy_instr(fuser->copier, op, NULL));
}

static void store_alias(hlo_fuser *fuser, const hlo_node *op)
{
    const hlo_slot *slots = fuser->block.slots.at;
    uint32_t slot = fuser->values[hlo_operand_value(op, 0)].slot;

    if (slot && slots[slot - 1].is_written)
        hlo_close_block(fuser);
    copy_as_it_is(fuser, op);
}

void hlo_fuse_instr(hlo_fuser *fuser, const hlo_node *op)
{
    uint32_t position = (uint32_t)(op->instr - op->graph->instrs);
    hlo_value value = hlo_result_count(op) == 1 ? hlo_result_value(op, 0) : 0;
    const hlo_fused_value *fused = &fuser->values[value];

    fuser->now = position - 1;
    if (fused->kind == HLO_KEPT_AS_IS)
        hlo_close_block(fuser);
    if (fuser->is_one_op[position])
        hlo_fuse_turns(fuser, op);
    else if (fused->kind <= HLO_IS_CONSTANT)
        copy_as_it_is(fuser, op);
    else if (fused->root == value && fused->kind == HLO_IS_ALIAS)
        store_alias(fuser, op);
    else if (fused->root == value && hlo_can_join(fuser, op))
        hlo_join(fuser, op);
    else if (fused->root == value)
        hlo_store_group(fuser, value);
    fuser->now = position;
}

/* What tracing has had stored inside a function cannot be used outside it. */
static void end_function(hlo_fuser *fuser, hlo_function function)
{
    hlo_close_block(fuser);
    while (fuser->stored_here.count > 0 && fuser->stored_here.at[fuser->stored_here.count - 1].function == function)
        fuser->values[fuser->stored_here.at[--fuser->stored_here.count].value].is_stored = false;
}

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
    hlo_fuser *fuser = copier->user;
    hlo_function function = fuser->functions[op->instr - op->graph->instrs];

    fuser->function = function;
    hlo_fuse_instr(fuser, op);
    if (op->instr == &op->graph->instrs[fuser->last_instrs[function]])
        end_function(fuser, function);
    return true;
}

static void find_functions(const hlo_fuser *fuser)
{
    const hlo_store *store = &fuser->module->store;

    for (hlo_function function = 1; function < store->functions.count; function++) {
        for (size_t i = 0; i < store->functions.at[function].body.count; i++) {
            uint32_t instr = hlo_span_id(&store->graph, store->functions.at[function].body, i);
            fuser->functions[instr] = function;
            if (!fuser->copier->live[instr])
                continue;
            fuser->last_instrs[function] = instr;

            hlo_node op = {&store->graph, &store->instrs.at[instr]};
            for (int r = 0; r < hlo_region_count(&op); r++)
                fuser->owners[hlo_region_id(&op, r)] = instr;
        }
    }
}

static hlo_function copy_entry(hlo_copier *copier)
{
    const hlo_store *store = &copier->from->store;
    hlo_fuser *fuser = copier->user;

    fuser->copier = copier;
    fuser->values = hlo_copier_room(copier, store->values.count, sizeof *fuser->values);
    fuser->is_one_op = hlo_copier_room(copier, store->instrs.count, sizeof *fuser->is_one_op);
    fuser->functions = hlo_copier_room(copier, store->instrs.count, sizeof *fuser->functions);
    fuser->last_instrs = hlo_copier_room(copier, store->functions.count, sizeof *fuser->last_instrs);
    fuser->owners = hlo_copier_room(copier, store->functions.count, sizeof *fuser->owners);
    fuser->draft = hlo_copier_room(copier, 1, sizeof *fuser->draft);
    fuser->traced = hlo_copier_room(copier, HLO_MOST_TRACED, sizeof *fuser->traced);
    if (!hlo_builder_ok(copier->to, true) || !hlo_begin_tiling(copier))
        return 0;
    find_functions(fuser);
    hlo_choose_groups(fuser);
    return hlo_copy_function(copier, copier->from->entry);
}

hlo_status hlo_tile_fuse(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy,
                         hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = rewrite, .copy_entry = copy_entry};
    hlo_fuser fuser = {.tiling = {.options = options}, .module = module};
    hlo_status status = hlo_copy_module(module, &pass, &fuser, copy, diag);

    hlo_release(&module->store.config, fuser.block.nests.items.at);
    hlo_release(&module->store.config, fuser.block.slots.at);
    hlo_release(&module->store.config, fuser.stored_here.at);
    return status;
}
