/* HLO text: the module and its computations. A computation sees only its parameters and gives one value. */
#include "format/print/xla.h"

#include "format/hlo/spelling.h"

typedef HLO_VECTOR(hlo_value) value_vector;

static const char *put_computation(xla_printer *x, hlo_function id, const xla_plan *plan, bool returns_captured);

value_list hlo_xla_join(printer *p, hlo_span ids, value_list more)
{
    value_list all = {hlo_printer_room(p, ids.count + more.count, sizeof *all.at), 0};

    for (; all.at && all.count < ids.count + more.count; all.count++)
        all.at[all.count] =
            all.count < ids.count ? hlo_span_id(p->graph, ids, all.count) : more.at[all.count - ids.count];
    return all;
}

/* A region repeats such a constant instead of being passed it, which a reducer could not be. */
static bool is_small_constant(const printer *p, hlo_value value)
{
    hlo_node op = hlo_definition(p->module, value);

    return hlo_opcode_of(&op) == HLO_OP_CONSTANT &&
           (hlo_attr_int(&op, CONSTANT_SPLAT) || hlo_result_shape(&op, 0).count <= 1);
}

typedef struct {
    uint32_t level;
    bool wants_constants;
    value_vector found;
} search;

static void note_captured(xla_printer *x, search *s, hlo_span ids)
{
    printer *p = x->p;

    for (size_t i = 0; i < ids.count; i++) {
        hlo_value value = hlo_span_id(p->graph, ids, i);
        if (p->module->functions.at[p->graph->values[value].function].level < s->level &&
            x->stamps[value] != x->stamp && is_small_constant(p, value) == s->wants_constants) {
            x->stamps[value] = x->stamp;
            hlo_printer_ok(p, HLO_PUSH(p->config, &s->found, value));
        }
    }
}

static void find_captured(xla_printer *x, search *s, hlo_function id, bool goes_deeper)
{
    const hlo_function_record *function = &x->p->graph->functions[id];

    if (!hlo_captures(x->p->module, id))
        return;
    for (size_t i = 0; i < function->body.count; i++) {
        hlo_node op = hlo_body_node(x->p->graph, function, i);
        note_captured(x, s, op.instr->operands);
        for (int r = 0; goes_deeper && r < hlo_region_count(&op); r++)
            find_captured(x, s, hlo_region_id(&op, r), true);
    }
    note_captured(x, s, function->results);
}

static value_list captured_by(xla_printer *x, const hlo_function *functions, size_t count, bool wants_constants)
{
    search s = {.wants_constants = wants_constants};

    x->stamp++;
    for (size_t i = 0; i < count; i++) {
        s.level = x->p->module->functions.at[functions[i]].level;
        find_captured(x, &s, functions[i], !wants_constants);
    }

    value_list kept = hlo_xla_join(x->p, (hlo_span){0, 0}, (value_list){s.found.at, s.found.count});
    hlo_release(x->p->config, s.found.at);
    return kept;
}

static bool branches_only_call(const printer *p, const hlo_node *op)
{
    for (int r = 0; r < hlo_region_count(op); r++) {
        const hlo_function_record *branch = hlo_region(op, r);
        if (branch->body.count != 1 || branch->results.count != 1)
            return false;
        hlo_node call = hlo_body_node(p->graph, branch, 0);
        if (hlo_opcode_of(&call) != HLO_OP_CALL || hlo_operand_count(&call) != 1 || hlo_result_count(&call) != 1 ||
            hlo_result_value(&call, 0) != hlo_span_id(p->graph, branch->results, 0) ||
            hlo_captures(p->module, hlo_region_id(&call, 0)) ||
            p->graph->values[hlo_operand_value(&call, 0)].function !=
                p->module->functions.at[hlo_region_id(op, r)].parent)
            return false;
    }
    return true;
}

/* Writes the computations that the op calls. */
static xla_plan *plan_op(xla_printer *x, const hlo_node *op)
{
    printer *p = x->p;
    hlo_opcode code = hlo_opcode_of(op);
    bool branches = code == HLO_OP_IF || code == HLO_OP_CASE;
    xla_plan *plan = hlo_printer_room(p, 1, sizeof *plan);

    if (!plan || !(plan->callees = hlo_printer_room(p, op->instr->regions.count, sizeof *plan->callees)))
        return NULL;
    plan->is_direct = branches && branches_only_call(p, op);
    if (!plan->is_direct)
        plan->captured = captured_by(x, p->graph->ids + op->instr->regions.first, op->instr->regions.count, false);
    if (plan->captured.count > 0 && (hlo_xla_spreads(code) || code == HLO_OP_CUSTOM_CALL))
        hlo_cannot_print(p, op, "HLO", "a region that uses values from outside it");
    plan->is_packed =
        branches ? !plan->is_direct : code == HLO_OP_WHILE && (hlo_operand_count(op) != 1 || plan->captured.count);
    for (int r = 0; r < hlo_region_count(op); r++) {
        hlo_function callee = hlo_region_id(op, r);
        if (plan->is_direct) {
            hlo_node call = hlo_body_node(p->graph, hlo_region(op, r), 0);
            callee = hlo_region_id(&call, 0);
        }
        plan->callees[r] = put_computation(x, callee, plan, code == HLO_OP_WHILE && r == 1 && plan->is_packed);
    }
    return plan;
}

static void put_parameters(xla_printer *x, hlo_function id, const char *name, const xla_plan *plan)
{
    printer *p = x->p;
    value_list parameters = hlo_xla_join(p, p->graph->functions[id].parameters, plan->captured);

    if (plan->is_packed) {
        const char *tuple = hlo_fresh_name(p, name, ".state");
        hlo_putf(p, "  %%%s = ", tuple);
        hlo_xla_put_tuple_type(p, parameters);
        hlo_put(p, " parameter(0)\n");
        hlo_xla_unpack(x, tuple, parameters);
        return;
    }
    for (size_t i = 0; i < parameters.count; i++) {
        hlo_value value = parameters.at[i];
        const char *given = hlo_parameter_name(p->module, value);
        hlo_xla_define(x, value, hlo_given_name(p, value));
        hlo_putf(p, "parameter(%d)", (int)i);
        if (id == p->module->entry && *given && !strpbrk(given, "/(") && strcmp(given, name_of(p, value)) != 0) {
            hlo_put(p, ", metadata={op_name=");
            hlo_put_string(p, given, strlen(given), HLO_PRINT_HLO);
            hlo_put(p, "}");
        }
        hlo_xla_put_value_annotations(x, value);
        hlo_put(p, "\n");
    }
}

/* The result of the op after position `i`, if all that does is to make XLA's tuple of this one's results; else 0. */
static hlo_value whole_of(const xla_printer *x, const hlo_function_record *function, size_t i)
{
    hlo_node op = hlo_body_node(x->p->graph, function, i);

    if (i + 1 == function->body.count || hlo_result_count(&op) < 2 || !hlo_xla_spreads(hlo_opcode_of(&op)))
        return 0;

    hlo_node next = hlo_body_node(x->p->graph, function, i + 1);
    bool wraps = hlo_opcode_of(&next) == HLO_OP_TUPLE && hlo_operand_count(&next) == hlo_result_count(&op);
    for (int r = 0; wraps && r < hlo_result_count(&op); r++)
        wraps = hlo_operand_value(&next, r) == hlo_result_value(&op, r) && x->uses[hlo_result_value(&op, r)] == 1;
    return wraps ? hlo_result_value(&next, 0) : 0;
}

static void put_body(xla_printer *x, hlo_function id)
{
    printer *p = x->p;
    const hlo_function_record *function = &p->graph->functions[id];
    value_list constants = captured_by(x, &id, 1, true);

    for (size_t i = 0; i < constants.count; i++) {
        hlo_node constant = hlo_definition(p->module, constants.at[i]);
        hlo_xla_put_constant(x, &constant);
    }
    for (size_t i = 0; i < function->body.count && p->status == HLO_OK; i++) {
        static const xla_plan no_plan;
        const xla_plan *plan = x->plans[hlo_span_id(p->graph, function->body, i)];
        hlo_node op = hlo_body_node(p->graph, function, i);
        hlo_value whole = whole_of(x, function, i);
        if (hlo_result_count(&op) != 1 || !x->is_folded[hlo_result_value(&op, 0)])
            hlo_xla_put_op(x, &op, plan ? plan : &no_plan, whole);
        i += whole != 0;
    }
}

static const char *put_computation(xla_printer *x, hlo_function id, const xla_plan *plan, bool returns_captured)
{
    printer *p = x->p;
    const hlo_function_record *function = &p->graph->functions[id];
    bool is_plain = !plan->is_packed && plan->captured.count == 0;

    if (is_plain && p->function_names[id])
        return p->function_names[id];
    for (size_t i = 0; i < function->body.count && p->status == HLO_OK; i++) {
        hlo_node op = hlo_body_node(p->graph, function, i);
        if (hlo_region_count(&op) > 0)
            x->plans[hlo_span_id(p->graph, function->body, i)] = plan_op(x, &op);
    }

    const char *name = hlo_fresh_name(p, function_stem(p, id), "");
    value_list results = hlo_xla_join(p, function->results, returns_captured ? plan->captured : (value_list){0});
    x->root = results.count == 1 && !returns_captured ? results.at[0] : 0;
    hlo_putf(p, "\n%s%%%s {\n", id == p->module->entry ? "ENTRY " : "", name);
    put_parameters(x, id, name, plan);
    put_body(x, id);
    if (!x->root) {
        hlo_xla_put_tuple(x, hlo_fresh_name(p, name, ".results"), results, true);
        if (id == p->module->entry)
            hlo_xla_put_result_shardings(x);
        hlo_put(p, "\n");
    }
    hlo_put(p, "}\n");
    if (is_plain)
        p->function_names[id] = name;
    return name;
}

static void count_uses(xla_printer *x, hlo_span ids)
{
    for (size_t i = 0; i < ids.count; i++)
        x->uses[hlo_span_id(x->p->graph, ids, i)]++;
}

static bool is_private_result(const xla_printer *x, hlo_value value, hlo_opcode code, const hlo_node *user)
{
    const hlo_value_record *values = x->p->graph->values;

    return hlo_definition(x->p->module, value).instr->op == code && x->uses[value] == 1 &&
           values[value].function == values[hlo_result_value(user, 0)].function;
}

static void fold_sizes(xla_printer *x, const hlo_node *reshape)
{
    hlo_value joined = hlo_operand_value(reshape, 1);
    hlo_node join = hlo_definition(x->p->module, joined);

    if (!is_private_result(x, joined, HLO_OP_CONCATENATE, reshape))
        return;
    for (int i = 0; i < hlo_operand_count(&join); i++) {
        hlo_node size = hlo_definition(x->p->module, hlo_operand_value(&join, i));
        if (!is_private_result(x, hlo_operand_value(&join, i), HLO_OP_RESHAPE, reshape) ||
            hlo_operand_shape(&size, 0).rank != 0 || hlo_operand_shape(&size, 0).dtype != HLO_S32)
            return;
    }
    x->is_folded[joined] = true;
    for (int i = 0; i < hlo_operand_count(&join); i++)
        x->is_folded[hlo_operand_value(&join, i)] = true;
}

static void survey(xla_printer *x)
{
    const hlo_store *store = &x->p->module->store;

    for (size_t i = 1; i < store->functions.count; i++)
        count_uses(x, store->graph.functions[i].results);
    for (size_t i = 1; i < store->instrs.count; i++)
        count_uses(x, store->graph.instrs[i].operands);
    for (size_t i = 1; i < store->instrs.count; i++) {
        hlo_node op = {&store->graph, &store->graph.instrs[i]};
        if (hlo_opcode_of(&op) == HLO_OP_DYNAMIC_RESHAPE)
            fold_sizes(x, &op);
        if (hlo_opcode_of(&op) != HLO_OP_BITCAST)
            continue;
        if (!x->layouts[hlo_operand_value(&op, 0)].at)
            x->layouts[hlo_operand_value(&op, 0)] = hlo_attr_list(&op, BITCAST_OPERAND_LAYOUT);
        x->layouts[hlo_result_value(&op, 0)] = hlo_attr_list(&op, BITCAST_RESULT_LAYOUT);
    }
}

static bool are_arrays(const printer *p, hlo_list types)
{
    for (int i = 0; i < types.count; i++)
        if (!hlo_dtype_is(hlo_type_shape(p->graph, (hlo_type)types.at[i]).dtype, HLO_KIND_ANY))
            return false;
    return true;
}

static bool is_flat(const printer *p, hlo_span ids, bool may_be_one_tuple)
{
    for (size_t i = 0; i < ids.count; i++) {
        int64_t type = p->graph->values[hlo_span_id(p->graph, ids, i)].type;
        hlo_shape shape = hlo_type_shape(p->graph, (hlo_type)type);
        bool opens = may_be_one_tuple && ids.count == 1 && shape.dtype == HLO_TUPLE;
        if (!are_arrays(p, opens ? (hlo_list){shape.dims, shape.rank} : (hlo_list){&type, 1}))
            return false;
    }
    return true;
}

/* Aliases are only a wish about memory, so they are kept where a flattened index is XLA's index too. */
static void put_aliases(printer *p)
{
    const hlo_function_record *entry = &p->graph->functions[p->module->entry];

    if (p->module->aliases.count == 0 || !is_flat(p, entry->parameters, false) || !is_flat(p, entry->results, true))
        return;

    bool is_tuple = entry->results.count != 1 || !is_flat(p, entry->results, false);
    for (size_t i = 0; i < p->module->aliases.count; i++) {
        hlo_alias alias = p->module->aliases.at[i];
        hlo_put(p, i ? ", {" : ", input_output_alias={ {");
        hlo_put_list(p, (hlo_list){&(int64_t){alias.result}, is_tuple}, "");
        hlo_putf(p, "}: (%d, {}, may-alias)", (int)alias.parameter);
    }
    hlo_put(p, " }");
}

void hlo_print_hlo(printer *p)
{
    const hlo_module *module = p->module;
    const char *name = p->graph->text + module->name;
    size_t values = module->store.values.count;
    xla_printer x = {.p = p};

    x.plans = hlo_printer_room(p, module->store.instrs.count, sizeof(xla_plan *));
    x.layouts = hlo_printer_room(p, values, sizeof *x.layouts);
    x.uses = hlo_printer_room(p, values, sizeof *x.uses);
    x.stamps = hlo_printer_room(p, values, sizeof *x.stamps);
    x.is_folded = hlo_printer_room(p, values, sizeof *x.is_folded);
    if (!x.is_folded || !x.plans || !x.layouts || !x.uses || !x.stamps)
        return;
    survey(&x);
    hlo_putf(p, "HloModule %s", hlo_fresh_name(p, *name ? name : "module", ""));
    hlo_map_release(p->config, &p->taken);
    put_aliases(p);
    if (hlo_module_graph(module)->text[module->frontend_attributes])
        hlo_putf(p, ", frontend_attributes=%s", hlo_module_graph(module)->text + module->frontend_attributes);
    if (module->replicas > 1)
        hlo_putf(p, ", replica_count=%" PRId64, module->replicas);
    if (module->partitions > 1)
        hlo_putf(p, ", num_partitions=%" PRId64, module->partitions);
    hlo_put(p, "\n");
    put_computation(&x, module->entry, &(xla_plan){0}, false);
}
