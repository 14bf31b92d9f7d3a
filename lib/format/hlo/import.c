/* Turns computations into functions, callees first. */
#include "format/hlo/import.h"

#include "format/hlo/spelling.h"
#include "graph/annotations.h"

/* Where a depth-first walk stands in one computation. */
typedef struct {
    xla_computation *computation;
    xla_instr *instr;
    size_t callee;
} step;

typedef HLO_VECTOR(step) path;

static void enter(xla_reader *reader, path *steps, xla_computation *computation)
{
    if (!computation->is_defined)
        xla_fail(reader, "there is no computation named '%.*s'", XLA_QUOTE(computation->name));
    else if (computation->visit == XLA_ON_PATH)
        xla_fail(reader, "computation '%.*s' calls itself: recursion is not allowed", XLA_QUOTE(computation->name));
    else if (computation->visit == XLA_UNSEEN && XLA_PUSH(reader, steps, (step){computation, computation->first, 0}))
        computation->visit = XLA_ON_PATH;
}

static bool gives_tuple(const xla_reader *reader, const xla_computation *computation)
{
    const xla_instr *root = computation->root;

    return root && (!root->type || xla_shape(reader, root->type).dtype == HLO_TUPLE);
}

/* Leaves on the stack of callees the computations that the entry reaches, each after those that it calls. */
static void order_computations(xla_reader *reader)
{
    path steps = {0};

    reader->callees.count = 0;
    reader->entry->is_wanted[XLA_WHOLE] = true;
    enter(reader, &steps, reader->entry);
    while (steps.count > 0 && xla_ok(reader)) {
        step *top = &steps.at[steps.count - 1];
        if (!top->instr) {
            top->computation->visit = XLA_ORDERED;
            (void)XLA_PUSH(reader, &reader->callees, top->computation);
            steps.count--;
        } else if (top->callee == top->instr->callee_count) {
            *top = (step){top->computation, top->instr->next, 0};
        } else {
            xla_computation *callee = top->instr->callees[top->callee++];
            reader->builder->place = top->instr->place;
            callee->is_wanted[hlo_xla_spreads(top->instr->op) && gives_tuple(reader, callee)] = true;
            enter(reader, &steps, callee);
        }
    }
    hlo_release(reader->config, steps.at);
}

/* JAX names an argument "x" or "params['enc/w (old)']", and an op "jit(f)/mul". */
static bool is_argument_name(xla_chars name)
{
    for (size_t i = 0; i < name.length && name.at[i] != '['; i++)
        if (name.at[i] == '(')
            return false;
    return name.length > 0;
}

static void build_parameters(xla_reader *reader, const xla_computation *computation)
{
    xla_instr **parameters = hlo_xla_room(reader, computation->parameter_count, sizeof(xla_instr *));

    for (xla_instr *instr = computation->first; instr && xla_ok(reader); instr = instr->next) {
        if (instr->form != XLA_PARAMETER)
            continue;
        reader->builder->place = instr->place;
        if (!instr->type)
            xla_fail(reader, "a parameter needs a shape");
        else if ((uint64_t)instr->number >= computation->parameter_count || parameters[instr->number])
            xla_fail(reader, "parameter number %" PRId64 " is repeated or out of range: '%.*s' has %zu parameters",
                     instr->number, XLA_QUOTE(computation->name), computation->parameter_count);
        else
            parameters[instr->number] = instr;
    }
    for (size_t i = 0; i < computation->parameter_count && xla_ok(reader); i++) {
        xla_instr *instr = parameters[i];
        xla_chars name = {instr->place.name, instr->place.name_length};
        if (computation == reader->entry && is_argument_name(instr->op_name))
            name = instr->op_name;
        instr->value = hlo_parameter(reader->builder, instr->type, hlo_xla_copy(reader, name.at, name.length));
        hlo_xla_annotate(reader, instr);
    }
}

static hlo_function end_with_elements(xla_reader *reader, hlo_value root)
{
    hlo_shape shape = hlo_shape_of_value(reader->builder, root);

    if (shape.dtype != HLO_TUPLE)
        return hlo_end_function(reader->builder, &root, 1);

    hlo_value *results = hlo_xla_room(reader, (size_t)shape.rank, sizeof *results);
    reader->builder->place.name_length = 0;
    for (int i = 0; results && i < shape.rank; i++)
        results[i] = hlo_xla_element(reader, root, i);
    return hlo_end_function(reader->builder, results, (size_t)shape.rank);
}

static hlo_function build_function(xla_reader *reader, const xla_computation *computation, int variant)
{
    hlo_builder *builder = reader->builder;
    xla_instr *root = computation->root;
    bool unwraps = variant == XLA_SPREAD && root && root->op == HLO_OP_TUPLE && root->form == XLA_PLAIN;

    builder->place = (hlo_place){.line = computation->line, .column = computation->column};
    if (!root)
        return xla_fail(reader, "computation '%.*s' is empty", XLA_QUOTE(computation->name));
    hlo_begin_function(builder, computation->name.at);
    build_parameters(reader, computation);
    for (xla_instr *instr = computation->first; instr && xla_ok(reader); instr = instr->next)
        if (instr->form != XLA_PARAMETER && !(unwraps && instr == root && !root->is_used))
            hlo_xla_import_instr(reader, instr);
    if (unwraps)
        return hlo_end_function(builder, hlo_xla_operand_values(reader, root), root->operand_count);

    hlo_value result = hlo_xla_value(reader, root);
    return variant == XLA_SPREAD ? end_with_elements(reader, result) : hlo_end_function(builder, &result, 1);
}

/* Remembers, for each tuple that an alias has gone through, how many arrays come before each of its elements. */
typedef struct {
    hlo_map starts; /* by type: an index into the reader's stack of integers, plus one */
    xla_reader *reader;
} leaf_counter;

static int64_t leaves_before(leaf_counter *counter, hlo_type tuple, int64_t element);

static int64_t leaves_in(leaf_counter *counter, hlo_type type)
{
    hlo_shape shape = xla_shape(counter->reader, type);

    return shape.dtype == HLO_TUPLE ? leaves_before(counter, type, shape.rank) : shape.dtype != HLO_TOKEN;
}

static int64_t leaves_before(leaf_counter *counter, hlo_type tuple, int64_t element)
{
    xla_reader *reader = counter->reader;
    size_t start = hlo_map_get(&counter->starts, &tuple, sizeof tuple);

    if (!start) {
        hlo_shape shape = xla_shape(reader, tuple);
        const void *key = hlo_xla_copy(reader, &tuple, sizeof tuple);
        start = reader->ints.count + 1;
        if (!key ||
            !hlo_builder_ok(reader->builder,
                            HLO_RESERVE(reader->config, &reader->ints, (size_t)shape.rank + 1) &&
                                hlo_map_set(reader->config, &counter->starts, key, sizeof tuple, (uint32_t)start)))
            return 0;
        reader->ints.count += (size_t)shape.rank + 1;
        int64_t sum = reader->ints.at[start - 1] = 0;
        for (int i = 0; i < shape.rank; i++) {
            sum += leaves_in(counter, (hlo_type)shape.dims[i]);
            reader->ints.at[start + (size_t)i] = sum;
        }
    }
    return reader->ints.at[start - 1 + (size_t)element];
}

/* Follows `indices` from `*type`, and gives the number of arrays that it passes. */
static int64_t follow(leaf_counter *counter, hlo_type *type, hlo_list indices)
{
    int64_t passed = 0;

    for (int i = 0; i < indices.count; i++) {
        hlo_shape shape = xla_shape(counter->reader, *type);
        if (shape.dtype != HLO_TUPLE || indices.at[i] < 0 || indices.at[i] >= shape.rank)
            return xla_fail(counter->reader, "input_output_alias: index %s is out of range",
                            hlo_list_text(indices).text);
        passed += leaves_before(counter, *type, indices.at[i]);
        *type = (hlo_type)shape.dims[indices.at[i]];
    }
    return passed;
}

static hlo_type tuple_of_types(xla_reader *reader, hlo_span values)
{
    size_t first = reader->types.count;

    for (size_t i = 0; i < values.count; i++)
        (void)XLA_PUSH(reader, &reader->types,
                       hlo_type_of(reader->builder, hlo_span_id(hlo_builder_graph(reader->builder), values, i)));
    return hlo_xla_tuple_type(reader, first);
}

static void add_aliases(xla_reader *reader, hlo_function entry)
{
    hlo_builder *builder = reader->builder;
    hlo_type parameters = tuple_of_types(reader, hlo_builder_graph(builder)->functions[entry].parameters);
    leaf_counter counter = {.reader = reader};

    builder->place = (hlo_place){0};
    for (size_t i = 0; i < reader->aliases.count && xla_ok(reader); i++) {
        const xla_alias *alias = &reader->aliases.at[i];
        hlo_type from = parameters, to = hlo_type_of(builder, reader->entry->root->value);
        int64_t parameter = follow(&counter, &from, (hlo_list){&alias->parameter, 1});
        parameter += follow(&counter, &from, alias->parameter_path);
        int64_t result = follow(&counter, &to, alias->result_path);
        if (hlo_dtype_is(xla_shape(reader, from).dtype, HLO_KIND_ANY) &&
            hlo_dtype_is(xla_shape(reader, to).dtype, HLO_KIND_ANY))
            hlo_builder_add_alias(builder, (hlo_alias){(uint32_t)parameter, (uint32_t)result});
    }
    hlo_map_release(reader->config, &counter.starts);
}

static void place_leaves(xla_reader *reader, bool is_result, hlo_type type, hlo_leaf_walk *shardings)
{
    hlo_shape shape = xla_shape(reader, type);

    if (shape.dtype == HLO_TUPLE) {
        for (int i = 0; i < shape.rank && xla_ok(reader); i++)
            place_leaves(reader, is_result, (hlo_type)shape.dims[i], shardings);
        return;
    }

    /* The store has each text once, however many leaves share it. */
    hlo_braces sharding = hlo_next_leaf(shardings);
    uint32_t text = hlo_store_string(&reader->builder->module->store, sharding.at, sharding.length);
    hlo_builder_add_placement(
        reader->builder, is_result,
        (hlo_placement){.sharding = hlo_builder_graph(reader->builder)->text + text, .memory = "", .layout = ""});
}

static void place_instr(xla_reader *reader, bool is_result, const xla_instr *instr)
{
    hlo_leaf_walk shardings = hlo_walk_leaves(instr->sharding.at, instr->sharding.length);
    hlo_node op = hlo_definition(reader->builder->module, instr->value);

    if (hlo_opcode_of(&op) == HLO_OP_CUSTOM_CALL)
        shardings = hlo_walk_leaves(hlo_attr_text(&op, CALL_SHARDING), hlo_attr_text_length(&op, CALL_SHARDING));
    place_leaves(reader, is_result, hlo_type_of(reader->builder, instr->value), &shardings);
}

static void add_placements(xla_reader *reader)
{
    const xla_computation *entry = reader->entry;
    const xla_instr **parameters = hlo_xla_room(reader, entry->parameter_count, sizeof(xla_instr *));

    for (const xla_instr *instr = entry->first; instr && xla_ok(reader); instr = instr->next)
        if (instr->form == XLA_PARAMETER)
            parameters[instr->number] = instr;
    for (size_t i = 0; i < entry->parameter_count && xla_ok(reader); i++)
        place_instr(reader, false, parameters[i]);
    place_instr(reader, true, entry->root);
}

hlo_function hlo_xla_import(xla_reader *reader)
{
    order_computations(reader);
    for (size_t i = 0; i < reader->callees.count; i++) {
        xla_computation *computation = reader->callees.at[i];
        for (int variant = 0; variant < XLA_VARIANTS && xla_ok(reader); variant++)
            if (computation->is_wanted[variant])
                computation->functions[variant] = build_function(reader, computation, variant);
    }
    if (xla_ok(reader) && reader->aliases.count > 0)
        add_aliases(reader, reader->entry->functions[XLA_WHOLE]);
    if (xla_ok(reader))
        add_placements(reader);
    if (xla_ok(reader))
        hlo_xla_annotate_entry(reader, reader->entry->functions[XLA_WHOLE]);
    return reader->entry->functions[XLA_WHOLE];
}
