/* Writes a lowered module's instructions as a program's, in their order, and decides where each result lies. */
#include "op/rule.h"
#include "op/tile.h"
#include "plan/passes.h"
#include "plan/planner.h"

static hlo_function plan_unit(hlo_planner *planner, hlo_function function);

bool hlo_planner_ok(hlo_planner *planner, bool allocated)
{
    if ((!allocated || planner->store.failed) && planner->status == HLO_OK)
        planner->status = hlo_out_of_memory(planner->diag);
    return planner->status == HLO_OK;
}

void *hlo_planner_room(hlo_planner *planner, size_t count, size_t item_size)
{
    void *room = hlo_bump_allocate(&planner->temporaries, count, item_size);

    return hlo_planner_ok(planner, room != NULL) ? room : NULL;
}

hlo_value *hlo_planned_values(hlo_planner *planner, hlo_span values)
{
    hlo_value *planned = hlo_planner_room(planner, values.count, sizeof *planned);

    for (size_t i = 0; planned && i < values.count; i++)
        planned[i] = planner->values[hlo_span_id(hlo_module_graph(planner->module), values, i)];
    return planned;
}

static uint32_t index_of(const hlo_node *op)
{
    return (uint32_t)(op->instr - op->graph->instrs);
}

bool hlo_can_overwrite(const hlo_planner *planner, const hlo_node *op, int operand)
{
    hlo_value value = hlo_operand_value(op, operand), planned = planner->values[value];
    const hlo_lifetime *lifetime = &planner->lifetimes.values[value];

    return lifetime->last_user == index_of(op) && lifetime->capturer != index_of(op) &&
           hlo_owns_buffer(planner, planned) && hlo_buffer_of(planner, planned)->holders == 1;
}

static bool is_used_once(const hlo_node *op, int operand)
{
    for (int i = 0; i < hlo_operand_count(op); i++)
        if (i != operand && hlo_operand_value(op, i) == hlo_operand_value(op, operand))
            return false;
    return true;
}

static bool lies_alike(hlo_shape a, hlo_shape b)
{
    return a.count == b.count && hlo_dtypes[a.dtype].bytes == hlo_dtypes[b.dtype].bytes &&
           hlo_dtype_is(a.dtype, HLO_KIND_COMPLEX) == hlo_dtype_is(b.dtype, HLO_KIND_COMPLEX);
}

/* The operand in whose place a result can be made, or -1. A loop's state comes first: the result may be its next. */
static int operand_to_overwrite(const hlo_planner *planner, const hlo_node *op, int result)
{
    int updated = hlo_updated_operand(op, result), chosen = -1;

    if (updated >= 0)
        return hlo_can_overwrite(planner, op, updated) && is_used_once(op, updated) ? updated : -1;
    for (int i = 0; i < hlo_operand_count(op) && !planner->module->keeps_operands; i++)
        if (hlo_may_replace(op, result, i) && lies_alike(hlo_operand_shape(op, i), hlo_result_shape(op, result)) &&
            hlo_can_overwrite(planner, op, i) && (!hlo_has_nests(hlo_opcode_of(op)) || is_used_once(op, i)) &&
            (chosen < 0 || hlo_buffer_of(planner, planner->values[hlo_operand_value(op, i)])->is_pinned))
            chosen = i;
    return chosen;
}

static hlo_span place_results(hlo_planner *planner, const hlo_node *op)
{
    hlo_span results = {(uint32_t)planner->store.values.count, op->instr->results.count};

    for (int i = 0; i < hlo_result_count(op); i++) {
        hlo_type type = hlo_planned_type(planner, hlo_result_value(op, i));
        int reused = operand_to_overwrite(planner, op, i);
        planner->values[hlo_result_value(op, i)] =
            reused < 0 ? hlo_value_in_frame(planner, type)
                       : hlo_value_within(planner, type, planner->values[hlo_operand_value(op, reused)], 0);
    }
    return results;
}

/* What is appended from here to end_function is a function's body. */
static size_t begin_function(hlo_planner *planner)
{
    size_t outer_start = planner->body_start;

    planner->body_start = planner->bodies.count;
    return outer_start;
}

static hlo_function end_function(hlo_planner *planner, hlo_function_record *record, size_t outer_start)
{
    size_t count = planner->bodies.count - planner->body_start;

    if (count > 0)
        record->body = hlo_store_ids(&planner->store, planner->bodies.at + planner->body_start, count);
    planner->bodies.count = planner->body_start;
    planner->body_start = outer_start;
    return hlo_store_function(&planner->store, record);
}

static hlo_span store_values(hlo_planner *planner, hlo_span module_values)
{
    const hlo_value *values = hlo_planned_values(planner, module_values);

    return values ? hlo_store_ids(&planner->store, values, module_values.count) : (hlo_span){0, 0};
}

/* A region that a kernel runs on single elements. Its parameters stay as they were set for all of its run. */
static hlo_function plan_region(hlo_planner *planner, hlo_function function)
{
    const hlo_graph *graph = hlo_module_graph(planner->module);
    hlo_span parameters = graph->functions[function].parameters;
    size_t outer_start = begin_function(planner);
    hlo_function_record record = {0};

    for (size_t i = 0; i < parameters.count; i++) {
        hlo_value parameter = hlo_span_id(graph, parameters, i);
        planner->values[parameter] = hlo_value_in_frame(planner, hlo_planned_type(planner, parameter));
        hlo_hold(planner, planner->values[parameter]);
    }
    hlo_plan_body(planner, function);
    record.parameters = store_values(planner, parameters);
    record.results = store_values(planner, graph->functions[function].results);
    hlo_leave_body(planner, function);
    for (size_t i = 0; i < parameters.count; i++)
        hlo_let_go(planner, planner->values[hlo_span_id(graph, parameters, i)]);
    return end_function(planner, &record, outer_start);
}

static void plan_kernel(hlo_planner *planner, const hlo_node *op)
{
    bool has_callees = hlo_has_callees(op);
    hlo_function *regions = hlo_planner_room(planner, op->instr->regions.count, sizeof *regions);
    uint32_t start = planner->unit->now;
    hlo_instr instr = {.op = op->instr->op, .attrs = hlo_store_attrs_of(&planner->store, op)};

    instr.operands = store_values(planner, op->instr->operands);
    instr.results = place_results(planner, op);
    for (int i = 0; regions && i < hlo_region_count(op); i++)
        regions[i] =
            has_callees ? plan_unit(planner, hlo_region_id(op, i)) : plan_region(planner, hlo_region_id(op, i));
    if (regions)
        instr.regions = hlo_store_ids(&planner->store, regions, op->instr->regions.count);
    hlo_append_instr(planner, &instr, start);
}

/* Afterwards each result holds its buffer. */
static void plan_instr(hlo_planner *planner, const hlo_node *op)
{
    bool is_tiled = planner->options->kernels == HLO_KERNELS_TILE;
    hlo_value result = hlo_result_value(op, 0);

    switch (hlo_opcode_of(op)) {
    case HLO_OP_CONSTANT:
        planner->values[result] =
            hlo_value_in_constants(planner, hlo_planned_type(planner, result), hlo_constant_blob(planner->module, op));
        break;
    case HLO_OP_RESHAPE:
        planner->values[result] =
            hlo_value_within(planner, hlo_planned_type(planner, result), planner->values[hlo_operand_value(op, 0)], 0);
        break;
    case HLO_OP_AFTER_ALL: place_results(planner, op); break;
    case HLO_OP_WHILE: hlo_plan_while(planner, op); break;
    case HLO_OP_IF:
    case HLO_OP_CASE: hlo_plan_branches(planner, op); break;
    case HLO_OP_SLICE:
        if (!is_tiled || !hlo_plan_slice_in_place(planner, op))
            plan_kernel(planner, op);
        break;
    case HLO_OP_CONCATENATE:
        if (!is_tiled || !hlo_plan_concatenate_in_place(planner, op))
            plan_kernel(planner, op);
        break;
    default: plan_kernel(planner, op); break;
    }
}

/* Lets go of the values that `op` is the last to use: those that its regions use, or the others. */
static void release_dead(hlo_planner *planner, const hlo_node *op, bool captured)
{
    const hlo_lifetimes *lifetimes = &planner->lifetimes;

    for (hlo_value value = lifetimes->first_dead[index_of(op)]; value; value = lifetimes->values[value].next)
        if ((lifetimes->values[value].capturer == index_of(op)) == captured)
            hlo_let_go(planner, planner->values[value]);
}

void hlo_release_operands(hlo_planner *planner, const hlo_node *op)
{
    release_dead(planner, op, false);
}

static void release_if(hlo_planner *planner, hlo_value value, uint32_t last_user)
{
    if (planner->lifetimes.values[value].last_user == last_user)
        hlo_let_go(planner, planner->values[value]);
}

void hlo_plan_body(hlo_planner *planner, hlo_function function)
{
    const hlo_graph *graph = hlo_module_graph(planner->module);
    const hlo_function_record *record = &graph->functions[function];
    uint32_t outer_label = planner->label;

    for (size_t i = 0; i < record->parameters.count; i++)
        release_if(planner, hlo_span_id(graph, record->parameters, i), 0);
    for (size_t i = 0; i < record->body.count && hlo_planner_ok(planner, true); i++) {
        hlo_node op = hlo_body_node(graph, record, i);
        if (!planner->lifetimes.live[index_of(&op)])
            continue;
        planner->label = op.instr->label;
        planner->unit->now++;
        plan_instr(planner, &op);
        if (!hlo_planner_ok(planner, true))
            break;
        if (hlo_opcode_of(&op) != HLO_OP_WHILE)
            hlo_release_operands(planner, &op);
        release_dead(planner, &op, true);
        for (int k = 0; k < hlo_result_count(&op); k++)
            release_if(planner, hlo_result_value(&op, k), 0);
    }
    planner->label = outer_label;
}

/* A value can be given several times, and holds its buffer once; so this goes over the values, not the results. */
void hlo_leave_body(hlo_planner *planner, hlo_function function)
{
    const hlo_graph *graph = hlo_module_graph(planner->module);
    const hlo_function_record *record = &graph->functions[function];

    if (!hlo_planner_ok(planner, true))
        return;
    for (size_t i = 0; i < record->parameters.count; i++)
        release_if(planner, hlo_span_id(graph, record->parameters, i), HLO_RETURNED);
    for (size_t i = 0; i < record->body.count; i++) {
        hlo_node op = hlo_body_node(graph, record, i);
        for (int k = 0; k < hlo_result_count(&op); k++)
            release_if(planner, hlo_result_value(&op, k), HLO_RETURNED);
    }
}

/* Puts a unit's parameters and results in its slots, and plans all between them. */
static void plan_slots_and_body(hlo_planner *planner, hlo_function function, hlo_function_record *record)
{
    const hlo_graph *graph = hlo_module_graph(planner->module);
    hlo_span parameters = graph->functions[function].parameters, results = graph->functions[function].results;
    hlo_value *slots = hlo_planner_room(planner, results.count, sizeof *slots);

    for (size_t i = 0; i < parameters.count; i++) {
        hlo_value parameter = hlo_span_id(graph, parameters, i);
        planner->values[parameter] = hlo_value_in_slot(planner, hlo_planned_type(planner, parameter), i);
    }
    for (size_t i = 0; slots && i < results.count; i++) {
        slots[i] =
            hlo_value_in_slot(planner, hlo_planned_type(planner, hlo_span_id(graph, results, i)), parameters.count + i);
        hlo_let_go(planner, slots[i]);
    }
    if (!hlo_planner_ok(planner, true))
        return;
    record->parameters = store_values(planner, parameters);
    record->results = hlo_store_ids(&planner->store, slots, results.count);
    if (function == planner->module->entry)
        hlo_plan_state(planner, slots);
    hlo_plan_body(planner, function);
    hlo_plan_moves(planner, hlo_planned_values(planner, results), slots, results.count, 0);
    hlo_leave_body(planner, function);
    record->frame_size = hlo_place_unit(planner, hlo_header_size(parameters.count + (size_t)results.count));
}

static hlo_function plan_unit(hlo_planner *planner, hlo_function function)
{
    hlo_unit unit = {.now = 0}, *outer = planner->unit;
    hlo_function_record record = {0};

    if (planner->callees[function])
        return planner->callees[function];
    if (hlo_captures(planner->module, function) && hlo_planner_ok(planner, true))
        planner->status =
            hlo_fail(planner->diag, HLO_UNSUPPORTED, "a process cannot use the values of the function around it");

    size_t outer_start = begin_function(planner);
    planner->unit = &unit;
    if (hlo_planner_ok(planner, HLO_PUSH(&planner->store.config, &unit.buffers, (hlo_buffer){0})))
        plan_slots_and_body(planner, function, &record);
    planner->unit = outer;
    hlo_release(&planner->store.config, unit.buffers.at);
    hlo_release(&planner->store.config, unit.values.at);
    return planner->callees[function] = end_function(planner, &record, outer_start);
}

static void release_planner(hlo_planner *planner)
{
    const hlo_config *config = &planner->module->store.config;

    for (size_t i = 0; i < HLO_COUNT(planner->equal_constants); i++)
        hlo_map_release(config, &planner->equal_constants[i]);
    hlo_release(config, planner->bodies.at);
    hlo_release(config, planner->kernels.at);
    hlo_release(config, planner->peak.at);
    hlo_release(config, planner->constants.at);
    hlo_lifetimes_release(planner->module, &planner->lifetimes);
    hlo_bump_release(&planner->temporaries);
    hlo_store_release(&planner->store);
}

hlo_status hlo_schedule(const hlo_module *module, const hlo_prepare_options *options, hlo_program **program,
                        hlo_diag *diag)
{
    const hlo_store *store = &module->store;
    hlo_planner planner = {module, options, HLO_OK, diag, .temporaries = {.config = &store->config}};

    hlo_planner_ok(&planner, hlo_store_init(&planner.store, &store->config) &&
                                 hlo_find_lifetimes(module, &planner.lifetimes) &&
                                 HLO_PUSH(&store->config, &planner.kernels, 0));
    planner.values = hlo_planner_room(&planner, store->values.count + 1, sizeof *planner.values);
    planner.callees = hlo_planner_room(&planner, store->functions.count, sizeof *planner.callees);
    planner.types = hlo_planner_room(&planner, store->pool.count, sizeof *planner.types);
    planner.labels = hlo_planner_room(&planner, store->labels.count, sizeof *planner.labels);
    if (planner.status == HLO_OK)
        planner.entry = plan_unit(&planner, module->entry);

    hlo_status status = hlo_planner_ok(&planner, true) ? hlo_write_program(&planner, program) : planner.status;
    release_planner(&planner);
    return status;
}
