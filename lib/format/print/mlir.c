/* StableHLO text: functions, and ops in MLIR's generic syntax. */
#include "format/print/mlir.h"

typedef struct {
    const char *name;
    hlo_type type;
    hlo_shape unlisted; /* stands for a type of 0: one that the module does not hold */
} typed;

typedef HLO_VECTOR(typed) typed_list;

static void put_body(printer *p, hlo_function id, int depth);

static typed typed_value(const printer *p, hlo_value value)
{
    return (typed){.name = name_of(p, value), .type = p->graph->values[value].type};
}

static void put_names(printer *p, const typed *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hlo_putf(p, "%s%%%s", i ? ", " : "", items[i].name);
}

static void put_types(printer *p, const typed *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        hlo_put(p, i ? ", " : "");
        if (items[i].type)
            hlo_mlir_put_type(p, items[i].type);
        else
            hlo_mlir_put_tensor_type(p, items[i].unlisted);
    }
}

static void put_signature(printer *p, const typed *operands, size_t operand_count, const typed *results,
                          size_t result_count)
{
    hlo_put(p, " : (");
    put_types(p, operands, operand_count);
    hlo_put(p, result_count == 1 ? ") -> " : ") -> (");
    put_types(p, results, result_count);
    hlo_put(p, result_count == 1 ? "\n" : ")\n");
}

/* StableHLO's control flow takes no tuples, so they are taken apart before such an op and put together after it. */
static bool takes_no_tuples(hlo_opcode op)
{
    return op == HLO_OP_WHILE || op == HLO_OP_IF || op == HLO_OP_CASE || op == HLO_OP_OPTIMIZATION_BARRIER ||
           (hlo_ops[op].role == HLO_ROLE_EFFECT && op != HLO_OP_CUSTOM_CALL);
}

/* Appends a value or, with `flattens`, the leaves of a tuple. One without a name is yet to be defined. */
static void add_value(printer *p, typed_list *list, typed value, bool flattens, int depth)
{
    hlo_shape shape = hlo_type_shape(p->graph, value.type);

    if (!flattens || shape.dtype != HLO_TUPLE) {
        hlo_printer_ok(p, HLO_PUSH(p->config, list, value));
        return;
    }
    for (int i = 0; i < shape.rank; i++) {
        typed element = {.name = value.name ? hlo_fresh_name(p, "element", "") : NULL, .type = (hlo_type)shape.dims[i]};
        if (value.name) {
            indent(p, depth);
            hlo_putf(p, "%%%s = \"stablehlo.get_tuple_element\"(%%%s) {index = %d : i32}", element.name, value.name, i);
            put_signature(p, &value, 1, &element, 1);
        }
        add_value(p, list, element, true, depth);
    }
}

static typed_list values_of(printer *p, hlo_span ids, bool flattens, int depth)
{
    typed_list list = {0};

    for (size_t i = 0; i < ids.count; i++)
        add_value(p, &list, typed_value(p, hlo_span_id(p->graph, ids, i)), flattens, depth);
    return list;
}

/* The name of a value of this type, made of what add_value listed from `*next` on. */
static const char *rebuild(printer *p, hlo_type type, const typed_list *list, size_t *next, bool flattens, int depth)
{
    hlo_shape shape = hlo_type_shape(p->graph, type);

    if (!flattens || shape.dtype != HLO_TUPLE)
        return *next < list->count ? list->at[(*next)++].name : "";

    typed *elements = hlo_printer_room(p, (size_t)shape.rank, sizeof *elements);
    if (!elements)
        return "";
    for (int i = 0; i < shape.rank; i++)
        elements[i] = (typed){.name = rebuild(p, (hlo_type)shape.dims[i], list, next, true, depth),
                              .type = (hlo_type)shape.dims[i]};

    typed tuple = {.name = hlo_fresh_name(p, "tuple", ""), .type = type};
    indent(p, depth);
    hlo_putf(p, "%%%s = \"stablehlo.tuple\"(", tuple.name);
    put_names(p, elements, (size_t)shape.rank);
    hlo_put(p, ")");
    put_signature(p, elements, (size_t)shape.rank, &tuple, 1);
    return tuple.name;
}

static void put_return(printer *p, const char *opener, hlo_span results, bool flattens, int depth)
{
    typed_list list = values_of(p, results, flattens, depth);

    indent(p, depth);
    hlo_putf(p, "%s%s", opener, list.count ? " " : "");
    put_names(p, list.at, list.count);
    hlo_put(p, list.count ? " : " : "");
    put_types(p, list.at, list.count);
    hlo_put(p, "\n");
    hlo_release(p->config, list.at);
}

static void put_region(printer *p, const hlo_node *op, int index, int depth)
{
    hlo_function id = hlo_region_id(op, index);
    bool flattens = takes_no_tuples(hlo_opcode_of(op));
    const hlo_function_record *function = &p->graph->functions[id];
    typed_list arguments = {0};
    size_t next = 0;

    hlo_put(p, "{\n");
    for (size_t i = 0; i < function->parameters.count; i++) {
        hlo_value value = hlo_span_id(p->graph, function->parameters, i);
        add_value(p, &arguments, (typed){.name = NULL, .type = p->graph->values[value].type}, flattens, depth);
        for (; next < arguments.count; next++)
            arguments.at[next].name = hlo_fresh_name(p, hlo_given_name(p, value), "");
    }
    indent(p, arguments.count ? depth : 0);
    for (size_t i = 0; i < arguments.count; i++) {
        hlo_putf(p, "%s%%%s: ", i ? ", " : "^bb0(", arguments.at[i].name);
        hlo_mlir_put_type(p, arguments.at[i].type);
    }
    hlo_put(p, arguments.count ? "):\n" : "");
    next = 0;
    for (size_t i = 0; i < function->parameters.count; i++) {
        hlo_value value = hlo_span_id(p->graph, function->parameters, i);
        p->names[value] = rebuild(p, p->graph->values[value].type, &arguments, &next, flattens, depth + 1);
    }
    hlo_release(p->config, arguments.at);
    put_body(p, id, depth + 1);
    put_return(p, hlo_opcode_of(op) == HLO_OP_MANUAL_COMPUTATION ? "sdy.return" : "stablehlo.return", function->results,
               flattens, depth + 1);
    indent(p, depth);
    hlo_put(p, "}");
}

/* Writes `%name = ` or `%name:2 = `, and gives the results the names by which they are used. */
static void name_results(printer *p, const hlo_node *op, typed_list *results)
{
    enum { NUMBER_ROOM = 24 };
    const char *name = results->count ? hlo_fresh_name(p, op_stem(op), "") : "";

    if (results->count == 1) {
        results->at[0].name = name;
        hlo_putf(p, "%%%s = ", name);
    } else if (results->count > 1) {
        hlo_putf(p, "%%%s:%d = ", name, (int)results->count);
        for (size_t i = 0; i < results->count; i++) {
            char *numbered = hlo_printer_room(p, strlen(name) + NUMBER_ROOM, 1);
            if (numbered)
                hlo_append(numbered, strlen(name) + NUMBER_ROOM, "%s#%zu", name, i);
            results->at[i].name = numbered ? numbered : "";
        }
    }
}

/* XLA's rng takes its shape from its result, and StableHLO's from a constant, whose length is `*rank`. */
static void add_shape_operand(printer *p, const hlo_node *op, typed_list *operands, const int64_t *rank, int depth)
{
    typed shape = {.name = hlo_fresh_name(p, "shape", ""), .unlisted = hlo_shape_of(HLO_S64, 1, rank)};

    indent(p, depth);
    hlo_putf(p, "%%%s = stablehlo.constant dense<%s", shape.name, *rank > 1 ? "[" : "");
    hlo_put_list(p, (hlo_list){hlo_result_shape(op, 0).dims, (int)*rank}, ", ");
    hlo_putf(p, "%s> : tensor<%" PRId64 "xi64>\n", *rank > 1 ? "]" : "", *rank);
    hlo_printer_ok(p, HLO_PUSH(p->config, operands, shape));
}

/* XLA convolves operands of two element types, and StableHLO of one: here, the result's. */
static void unify_operands(printer *p, const hlo_node *op, typed *operands, int depth)
{
    if (hlo_operand_shape(op, 0).dtype == hlo_operand_shape(op, 1).dtype)
        return;
    for (int i = 0; i < 2; i++) {
        hlo_shape shape = hlo_operand_shape(op, i);
        const char *name = hlo_fresh_name(p, op_stem(op), ".operand");
        shape.dtype = hlo_result_shape(op, 0).dtype;
        indent(p, depth);
        hlo_putf(p, "%%%s = \"stablehlo.convert\"(%%%s) : (", name, operands[i].name);
        put_types(p, &operands[i], 1);
        hlo_put(p, ") -> ");
        operands[i] = (typed){.name = name, .unlisted = shape};
        put_types(p, &operands[i], 1);
        hlo_put(p, "\n");
    }
}

/* StableHLO has no fusion, and no top_k of the smallest. */
static hlo_opcode printed_opcode(const hlo_node *op)
{
    if (hlo_opcode_of(op) == HLO_OP_FUSION)
        return HLO_OP_CALL;
    return is_smallest_k(op) ? HLO_OP_CUSTOM_CALL : hlo_opcode_of(op);
}

static void put_generic(printer *p, const hlo_node *op, int depth)
{
    hlo_opcode code = hlo_opcode_of(op);
    bool flattens = takes_no_tuples(code), has_regions = hlo_region_count(op) > 0 && !names_its_callees(code);
    typed_list operands = values_of(p, op->instr->operands, flattens, depth), results = {0};
    int64_t rank = hlo_result_count(op) > 0 ? hlo_result_shape(op, 0).rank : 0;
    size_t next = 0;

    if (code == HLO_OP_RNG && operands.count == 2 && hlo_result_count(op) == 1)
        add_shape_operand(p, op, &operands, &rank, depth);
    if (code == HLO_OP_CONVOLUTION && operands.count == 2)
        unify_operands(p, op, operands.at, depth);
    for (int i = 0; i < hlo_result_count(op); i++)
        add_value(p, &results, (typed){.name = NULL, .type = hlo_result_type(op, i)}, flattens, depth);
    indent(p, depth);
    name_results(p, op, &results);
    hlo_putf(p, "\"%s\"(", hlo_ops[printed_opcode(op)].name);
    put_names(p, operands.at, operands.count);
    hlo_put(p, ")");
    for (int r = 0; has_regions && r < hlo_region_count(op); r++) {
        hlo_put(p, r ? ", " : " (");
        put_region(p, op, r, depth);
    }
    hlo_put(p, has_regions ? ")" : "");
    hlo_mlir_put_attrs(p, op);
    put_signature(p, operands.at, operands.count, results.at, results.count);
    for (int i = 0; i < hlo_result_count(op); i++)
        p->names[hlo_result_value(op, i)] = rebuild(p, hlo_result_type(op, i), &results, &next, flattens, depth);
    hlo_release(p->config, operands.at);
    hlo_release(p->config, results.at);
}

static void put_constant(printer *p, const hlo_node *op, int depth)
{
    hlo_type type = hlo_result_type(op, 0);
    hlo_shape shape = hlo_type_storage(p->graph, type);
    bool is_quantized = hlo_type_quantization(p->graph, type).count > 0;
    const char *name = p->names[hlo_result_value(op, 0)] = hlo_fresh_name(p, op_stem(op), "");
    mlir_dictionary annotations = {p, op, false};

    indent(p, depth);
    hlo_putf(p, "%%%s = %s", name, is_quantized ? "\"stablehlo.constant\"() {value =" : "stablehlo.constant");
    if (!is_quantized)
        hlo_mlir_put_op_annotations(&annotations);
    hlo_put(p, annotations.is_open ? "} dense<" : " dense<");
    if (shape.count > 0)
        hlo_put_elements(
            p, hlo_attr_int(op, CONSTANT_SPLAT) || shape.count == 1 ? hlo_shape_of(shape.dtype, 0, NULL) : shape,
            hlo_constant_blob(p->module, op).data, HLO_PRINT_STABLEHLO);
    hlo_put(p, "> : ");
    hlo_mlir_put_tensor_type(p, shape);
    if (is_quantized) {
        hlo_put(p, "} : () -> ");
        hlo_mlir_put_type(p, type);
    }
    hlo_put(p, "\n");
}

/* What stands in the way of printing the op, or NULL. */
static const char *obstacle(const printer *p, const hlo_node *op)
{
    hlo_opcode code = hlo_opcode_of(op);

    for (int r = 0; names_its_callees(code) && r < hlo_region_count(op); r++)
        if (hlo_captures(p->module, hlo_region_id(op, r)))
            return "a callee that uses values from outside it";
    if (code == HLO_OP_ALL_TO_ALL && hlo_attr_int(op, GROUP_DIMENSION) < 0)
        return "an all_to_all of a tuple";
    if (code == HLO_OP_RUN_PARALLEL || (strncmp(hlo_ops[code].name, "xla.", 4) == 0 && code != HLO_OP_FUSION))
        return hlo_ops[code].name;
    return NULL;
}

static void put_body(printer *p, hlo_function id, int depth)
{
    const hlo_function_record *function = &p->graph->functions[id];

    for (size_t i = 0; i < function->body.count && p->status == HLO_OK; i++) {
        hlo_node op = hlo_body_node(p->graph, function, i);
        if (hlo_opcode_of(&op) == HLO_OP_CONSTANT)
            put_constant(p, &op, depth);
        else if (hlo_opcode_of(&op) == HLO_OP_COPY)
            hlo_mlir_put_copy(p, &op, depth);
        else if (hlo_opcode_of(&op) == HLO_OP_BITCAST)
            hlo_mlir_put_bitcast(p, &op, depth);
        else if (obstacle(p, &op))
            hlo_cannot_print(p, &op, "StableHLO", obstacle(p, &op));
        else
            put_generic(p, &op, depth);
    }
}

static void put_parameters(printer *p, hlo_function id)
{
    const hlo_function_record *function = &p->graph->functions[id];

    for (size_t i = 0; i < function->parameters.count; i++) {
        hlo_value value = hlo_span_id(p->graph, function->parameters, i);
        const char *given = hlo_parameter_name(p->module, value);
        p->names[value] = hlo_fresh_name(p, hlo_given_name(p, value), "");
        hlo_putf(p, "%s%%%s: ", i ? ", " : "", p->names[value]);
        hlo_mlir_put_type(p, p->graph->values[value].type);
        hlo_mlir_put_port_annotations(p, hlo_on_value(value), id == p->module->entry);
        if (id == p->module->entry && *given && strcmp(given, p->names[value]) != 0) {
            hlo_put(p, " loc(");
            hlo_put_string(p, given, strlen(given), HLO_PRINT_STABLEHLO);
            hlo_put(p, ")");
        }
    }
}

static void put_function(printer *p, hlo_function id, const char *name)
{
    const hlo_function_record *function = &p->graph->functions[id];

    p->function_names[id] = name;
    hlo_putf(p, "  func.func %s @%s(", id == p->module->entry ? "public" : "private", name);
    put_parameters(p, id);
    hlo_put(p, ") -> (");
    for (size_t i = 0; i < function->results.count; i++) {
        hlo_put(p, i ? ", " : "");
        hlo_mlir_put_type(p, p->graph->values[hlo_span_id(p->graph, function->results, i)].type);
        if (id == p->module->entry)
            hlo_mlir_put_port_annotations(p, hlo_on_result(i), true);
    }
    hlo_put(p, ") {\n");
    put_body(p, id, 2);
    put_return(p, "return", function->results, false, 2);
    hlo_put(p, "  }\n");
}

/* Writes the functions that `id` and its regions call by name, callees first. */
static void put_callees(printer *p, hlo_function id, bool *is_searched)
{
    const hlo_function_record *function = &p->graph->functions[id];

    for (size_t i = 0; i < function->body.count && !is_searched[id] && p->status == HLO_OK; i++) {
        hlo_node op = hlo_body_node(p->graph, function, i);
        for (int r = 0; r < hlo_region_count(&op); r++) {
            hlo_function callee = hlo_region_id(&op, r);
            put_callees(p, callee, is_searched);
            if (names_its_callees(hlo_opcode_of(&op)) && !p->function_names[callee])
                put_function(p, callee, hlo_fresh_name(p, function_stem(p, callee), ""));
        }
    }
    is_searched[id] = true;
}

void hlo_print_stablehlo(printer *p)
{
    const hlo_module *module = p->module;
    const char *name = p->graph->text + module->name, *entry = hlo_fresh_name(p, "main", "");
    bool *is_searched = hlo_printer_room(p, module->functions.count, sizeof *is_searched);

    if (!is_searched)
        return;
    hlo_put(p, *name ? "module @" : "module");
    if (*name)
        hlo_put_string(p, name, strlen(name), HLO_PRINT_STABLEHLO);
    hlo_mlir_put_module_attrs(p);
    hlo_put(p, " {\n");
    hlo_mlir_put_meshes(p);
    put_callees(p, module->entry, is_searched);
    put_function(p, module->entry, entry);
    hlo_put(p, "}\n");
}
