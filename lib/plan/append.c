/* Gives an instruction its kernel, its scratch and its label, and appends it to the program. */
#include "op/rule.h"
#include "plan/planner.h"

static hlo_status choose_kernel(hlo_planner *planner, hlo_instr *instr)
{
    hlo_node op = {&planner->store.graph, instr};
    unsigned id = hlo_kernel_id(&op);

    if (instr->op == HLO_OP_JUMP || instr->op == HLO_OP_CALL)
        return HLO_OK;
    if (id == 0)
        return hlo_fail(planner->diag, HLO_UNSUPPORTED, "libhlo has no kernel for it with these operands");
    if (!hlo_has_work(&op))
        return HLO_OK;
    if (!planner->kernel_indices[id]) {
        planner->kernel_indices[id] = (uint16_t)planner->kernels.count;
        hlo_planner_ok(planner, HLO_PUSH(&planner->store.config, &planner->kernels, (uint16_t)id));
    }
    instr->kernel = planner->kernel_indices[id];
    return planner->status;
}

static hlo_value add_scratch(hlo_planner *planner, int64_t size, uint32_t start)
{
    int64_t words = hlo_ceil_div(hlo_min(size, HLO_MAX_ARENA_BYTES), sizeof(uint64_t));
    hlo_value scratch =
        hlo_value_in_frame(planner, hlo_store_array_type(&planner->store, hlo_shape_of(HLO_U64, 1, &words), 0, 0));

    hlo_buffer_of(planner, scratch)->start = start;
    hlo_let_go(planner, scratch);
    return scratch;
}

static hlo_status complete(hlo_planner *planner, hlo_instr *instr, uint32_t start)
{
    hlo_node op = {&planner->store.graph, instr};
    hlo_rule rule = {.op = &op, .diag = planner->diag, .in_program = true, .needs = &planner->needs};
    uint64_t limit = planner->store.config.max_instructions;

    if (planner->store.instrs.count > limit)
        return hlo_fail(planner->diag, HLO_LIMIT, "the program exceeds the limit of %" PRIu64 " instructions", limit);
    HLO_TRY(hlo_apply_rule(&rule));
    HLO_TRY(choose_kernel(planner, instr));
    if (rule.scratch > 0) {
        instr->scratch = add_scratch(planner, rule.scratch, start);
        hlo_buffer_of(planner, instr->scratch)->is_scratch = !hlo_has_callees(&op);
    }
    return planner->status;
}

uint32_t hlo_planned_label(hlo_planner *planner, uint32_t label)
{
    if (!planner->labels[label] && !planner->options->strips_names)
        planner->labels[label] = hlo_store_label_of(&planner->store, hlo_module_graph(planner->module), label);
    return planner->labels[label];
}

uint32_t hlo_append_instr(hlo_planner *planner, hlo_instr *instr, uint32_t start)
{
    const hlo_graph *graph = hlo_module_graph(planner->module);

    if (!hlo_planner_ok(planner, true))
        return 0;
    planner->status = complete(planner, instr, start);
    if (planner->status != HLO_OK) {
        hlo_blame(graph, &graph->labels[planner->label], planner->diag);
        return 0;
    }
    instr->label = hlo_planned_label(planner, planner->label);

    uint32_t index = hlo_store_instr(&planner->store, instr);
    return hlo_planner_ok(planner, HLO_PUSH(&planner->store.config, &planner->bodies, index)) ? index : 0;
}

void hlo_append_copy(hlo_planner *planner, hlo_value from, hlo_value to)
{
    hlo_instr copy = {.op = HLO_OP_COPY, .results = {to, 1}};

    if (!hlo_planner_ok(planner, true) || hlo_shape_bytes(hlo_value_shape(&planner->store.graph, to)) == 0)
        return;
    copy.operands = hlo_store_ids(&planner->store, &from, 1);
    hlo_append_instr(planner, &copy, planner->unit->now);
}
