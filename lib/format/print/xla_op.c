/* HLO text: an op, with the instructions before and after it that XLA's stricter form needs. */
#include "format/hlo/spelling.h"
#include "format/print/library_calls.h"
#include "format/print/xla.h"

static void put_array_type(printer *p, hlo_dtype dtype, hlo_shape shape, hlo_list bounds)
{
    hlo_putf(p, "%s[", hlo_dtype_name(dtype));
    for (int d = 0; d < shape.rank; d++) {
        int64_t bound = hlo_list_or(bounds, d, HLO_DYNAMIC);
        hlo_put(p, d ? "," : "");
        if (shape.dims[d] != HLO_DYNAMIC)
            hlo_putf(p, "%" PRId64, shape.dims[d]);
        else if (bound != HLO_DYNAMIC)
            hlo_putf(p, "<=%" PRId64, bound);
        else
            hlo_put(p, "?");
    }
    hlo_put(p, "]");
}

/* Each array takes the next of `layouts`, unless that is NULL. */
static void put_type(printer *p, hlo_type type, hlo_list *layouts)
{
    hlo_shape shape = hlo_type_shape(p->graph, type);

    if (hlo_type_quantization(p->graph, type).count > 0)
        hlo_cannot_print(p, NULL, "HLO", "a quantized type");
    if (shape.dtype != HLO_TUPLE) {
        put_array_type(p, shape.dtype, shape, hlo_type_bounds(p->graph, type));
        hlo_list layout = layouts ? hlo_next_layout(layouts) : HLO_NO_LIST;
        if (layouts && (shape.rank > 0 || layout.count > 0))
            hlo_put(p, hlo_layout_text(layout, shape.rank).text);
        return;
    }
    hlo_put(p, "(");
    for (int i = 0; i < shape.rank; i++) {
        hlo_put(p, i ? ", " : "");
        put_type(p, (hlo_type)shape.dims[i], layouts);
    }
    hlo_put(p, ")");
}

static void put_tuple_type(printer *p, value_list values, hlo_list *layouts)
{
    hlo_put(p, "(");
    for (size_t i = 0; i < values.count; i++) {
        hlo_put(p, i ? ", " : "");
        put_type(p, p->graph->values[values.at[i]].type, layouts);
    }
    hlo_put(p, ")");
}

void hlo_xla_put_tuple_type(printer *p, value_list values)
{
    put_tuple_type(p, values, NULL);
}

static void put_layout(printer *p, hlo_list layout, int rank)
{
    if (!hlo_is_plain_layout(layout))
        hlo_put(p, hlo_layout_text(layout, rank).text);
    hlo_put(p, " ");
}

static void put_annotated_type(printer *p, hlo_type type, hlo_leaf_walk *layouts)
{
    hlo_shape shape = hlo_type_shape(p->graph, type);

    if (shape.dtype != HLO_TUPLE) {
        hlo_braces layout = hlo_next_leaf(layouts);
        put_type(p, type, NULL);
        if (layout.length > strlen("{}") && hlo_is_dictionary(layout.at, layout.length))
            hlo_put_bytes(p, layout.at, layout.length);
        return;
    }
    hlo_put(p, "(");
    for (int i = 0; i < shape.rank; i++) {
        hlo_put(p, i ? ", " : "");
        put_annotated_type(p, (hlo_type)shape.dims[i], layouts);
    }
    hlo_put(p, ")");
}

/* A layout that an op's meaning hangs on comes before an annotation. */
static void define(xla_printer *x, hlo_value value, const char *stem, hlo_list *of_call)
{
    printer *p = x->p;
    hlo_shape shape = hlo_value_shape(p->graph, value);
    bool is_tuple = shape.dtype == HLO_TUPLE;
    hlo_leaf_walk layouts = hlo_xla_layouts_of(x, value);

    if (of_call && !is_tuple)
        x->layouts[value] = hlo_next_layout(of_call);
    p->names[value] = hlo_fresh_name(p, stem, "");
    hlo_putf(p, "  %s%%%s = ", value == x->root ? "ROOT " : "", p->names[value]);
    if (of_call || x->layouts[value].at)
        put_type(p, p->graph->values[value].type, is_tuple ? of_call : NULL);
    else
        put_annotated_type(p, p->graph->values[value].type, &layouts);
    put_layout(p, x->layouts[value], shape.rank);
}

void hlo_xla_define(xla_printer *x, hlo_value value, const char *stem)
{
    define(x, value, stem, NULL);
}

void hlo_xla_put_tuple(xla_printer *x, const char *name, value_list values, bool is_root)
{
    hlo_putf(x->p, "  %s%%%s = ", is_root ? "ROOT " : "", name);
    hlo_xla_put_tuple_type(x->p, values);
    hlo_put(x->p, " tuple(");
    for (size_t i = 0; i < values.count; i++)
        hlo_putf(x->p, "%s%%%s", i ? ", " : "", name_of(x->p, values.at[i]));
    hlo_put(x->p, ")");
}

void hlo_xla_unpack(xla_printer *x, const char *tuple, value_list values)
{
    for (size_t i = 0; i < values.count; i++) {
        hlo_xla_define(x, values.at[i], hlo_given_name(x->p, values.at[i]));
        hlo_putf(x->p, "get-tuple-element(%%%s), index=%d\n", tuple, (int)i);
    }
}

/* Starts the line of an instruction that serves `op`, and gives its name. */
static const char *begin_helper(printer *p, const hlo_node *op, hlo_dtype dtype, hlo_shape shape)
{
    const char *name = hlo_fresh_name(p, op_stem(op), ".operand");

    hlo_putf(p, "  %%%s = ", name);
    put_array_type(p, dtype, shape, HLO_NO_LIST);
    return name;
}

void hlo_xla_put_constant(xla_printer *x, const hlo_node *op)
{
    static const double zero[2];
    printer *p = x->p;
    hlo_shape shape = hlo_result_shape(op, 0), scalar = hlo_shape_of(shape.dtype, 0, NULL);
    const void *data = shape.count == 0 ? zero : hlo_constant_blob(p->module, op).data;
    bool repeats = hlo_attr_int(op, CONSTANT_SPLAT) || shape.count == 0;
    const char *element = NULL;

    if (repeats) {
        element = begin_helper(p, op, shape.dtype, scalar);
        hlo_put(p, " ");
    } else {
        hlo_xla_define(x, hlo_result_value(op, 0), op_stem(op));
    }
    hlo_put(p, "constant(");
    hlo_put_elements(p, repeats ? scalar : shape, data, HLO_PRINT_HLO);
    hlo_put(p, repeats ? ")\n" : ")");
    if (repeats) {
        hlo_xla_define(x, hlo_result_value(op, 0), op_stem(op));
        hlo_putf(p, "broadcast(%%%s), dimensions={}", element);
    }
    hlo_xla_put_value_annotations(x, hlo_result_value(op, 0));
    hlo_put(p, "\n");
}

/* XLA's broadcast only adds dimensions, so those of size 1 that grow are dropped first. */
static void put_broadcast(xla_printer *x, const hlo_node *op)
{
    printer *p = x->p;
    hlo_shape in = hlo_operand_shape(op, 0), out = hlo_result_shape(op, 0);
    hlo_list map = hlo_attr_list(op, BROADCAST_DIMENSIONS);
    const char *operand = name_of(p, hlo_operand_value(op, 0));
    int64_t dims[HLO_MAX_RANK], targets[HLO_MAX_RANK];
    int rank = 0;

    for (int d = 0; d < in.rank; d++) {
        dims[rank] = in.dims[d];
        targets[rank] = map.at[d];
        rank += in.dims[d] != 1 || out.dims[map.at[d]] == 1;
    }
    if (rank < in.rank) {
        const char *squeezed = begin_helper(p, op, in.dtype, hlo_shape_of(in.dtype, rank, dims));
        hlo_putf(p, " reshape(%%%s)\n", operand);
        operand = squeezed;
    }
    hlo_xla_define(x, hlo_result_value(op, 0), op_stem(op));
    hlo_putf(p, "broadcast(%%%s), dimensions={", operand);
    hlo_put_list(p, (hlo_list){targets, rank}, ",");
    hlo_put(p, "}");
    hlo_xla_put_value_annotations(x, hlo_result_value(op, 0));
    hlo_put(p, "\n");
}

/* The element type that XLA needs of an operand: a combining region may be wider than its inputs, but not there. */
static hlo_dtype wanted_dtype(const hlo_node *op, int index)
{
    hlo_opcode code = hlo_opcode_of(op);
    int count = hlo_result_count(op);

    if (count > 0 &&
        (code == HLO_OP_REDUCE || code == HLO_OP_REDUCE_WINDOW || (code == HLO_OP_SCATTER && index != count)))
        return hlo_result_shape(op, (index - (code == HLO_OP_SCATTER && index > count)) % count).dtype;
    return hlo_operand_shape(op, index).dtype;
}

static const char *adapted_operand(xla_printer *x, const hlo_node *op, int index)
{
    printer *p = x->p;
    hlo_opcode code = hlo_opcode_of(op);
    hlo_value value = hlo_operand_value(op, index);
    hlo_shape shape = hlo_operand_shape(op, index);
    const char *name = name_of(p, value);

    if ((code == HLO_OP_SELECT || code == HLO_OP_CLAMP) && shape.rank < hlo_result_shape(op, 0).rank) {
        name = begin_helper(p, op, shape.dtype, hlo_result_shape(op, 0));
        hlo_putf(p, " broadcast(%%%s), dimensions={}\n", name_of(p, value));
    } else if (wanted_dtype(op, index) != shape.dtype) {
        name = begin_helper(p, op, wanted_dtype(op, index), shape);
        hlo_putf(p, " convert(%%%s)\n", name_of(p, value));
    } else if (code == HLO_OP_BITCAST &&
               !hlo_same_layout(x->layouts[value], hlo_attr_list(op, BITCAST_OPERAND_LAYOUT), shape.rank)) {
        name = begin_helper(p, op, shape.dtype, shape);
        put_layout(p, hlo_attr_list(op, BITCAST_OPERAND_LAYOUT), shape.rank);
        hlo_putf(p, "copy(%%%s)\n", name_of(p, value));
    }
    return name;
}

static const char *size_operand(xla_printer *x, const hlo_node *op, int64_t d)
{
    printer *p = x->p;

    if (x->is_folded[hlo_operand_value(op, 1)]) {
        hlo_node join = hlo_definition(p->module, hlo_operand_value(op, 1));
        hlo_node size = hlo_definition(p->module, hlo_operand_value(&join, (int)d));
        return name_of(p, hlo_operand_value(&size, 0));
    }

    hlo_dtype dtype = hlo_operand_shape(op, 1).dtype;
    hlo_shape one = hlo_shape_of(dtype, 1, (int64_t[]){1});
    const char *slice = begin_helper(p, op, dtype, one);

    hlo_putf(p, " slice(%%%s), slice={[%" PRId64 ":%" PRId64 ":1]}\n", name_of(p, hlo_operand_value(op, 1)), d, d + 1);

    const char *narrowed = begin_helper(p, op, HLO_S32, one);
    hlo_putf(p, " convert(%%%s)\n", slice);

    const char *size = begin_helper(p, op, HLO_S32, hlo_shape_of(HLO_S32, 0, NULL));
    hlo_putf(p, " reshape(%%%s)\n", narrowed);
    return size;
}

static const char *packed(xla_printer *x, const hlo_node *op, value_list values)
{
    const char *name = hlo_fresh_name(x->p, op_stem(op), ".operands");

    hlo_xla_put_tuple(x, name, values, false);
    hlo_put(x->p, "\n");
    return name;
}

/* Names the operands of XLA's form, and gives their number. */
static size_t name_operands(xla_printer *x, const hlo_node *op, const xla_plan *plan, value_list all,
                            const char **names)
{
    hlo_opcode code = hlo_opcode_of(op);
    size_t count = 0;

    if ((code == HLO_OP_WHILE && plan->is_packed) || (code == HLO_OP_OPTIMIZATION_BARRIER && all.count != 1)) {
        names[0] = packed(x, op, all);
        return 1;
    }
    for (; count < all.count; count++)
        names[count] =
            count < op->instr->operands.count ? adapted_operand(x, op, (int)count) : name_of(x->p, all.at[count]);
    if (code == HLO_OP_IF || code == HLO_OP_CASE) {
        const char *tuple = plan->is_direct ? NULL : packed(x, op, plan->captured);
        for (count = 1; count <= op->instr->regions.count; count++) {
            hlo_node call = tuple ? *op : hlo_body_node(op->graph, hlo_region(op, (int)count - 1), 0);
            names[count] = tuple ? tuple : name_of(x->p, hlo_operand_value(&call, 0));
        }
    } else if (code == HLO_OP_DYNAMIC_RESHAPE) {
        for (count = 1; count <= (size_t)hlo_result_shape(op, 0).rank; count++)
            names[count] = size_operand(x, op, (int64_t)count - 1);
    } else if (code == HLO_OP_OUTFEED && count > 0 && count != 2) {
        names[1] = names[count - 1];
        names[0] = packed(x, op, (value_list){all.at, count - 1});
        count = 2;
    } else if (code == HLO_OP_SQUARE) {
        names[count++] = names[0];
    }
    return code == HLO_OP_RNG && count > 2 ? 2 : count;
}

static bool is_elided(const hlo_node *op)
{
    return hlo_opcode_of(op) == HLO_OP_CUSTOM_CALL && strcmp(hlo_attr_text(op, CALL_TARGET), XLA_ELIDED) == 0;
}

static bool joins_elsewhere(const hlo_node *op)
{
    return hlo_opcode_of(op) == HLO_OP_ALL_TO_ALL &&
           hlo_attr_int(op, GROUP_DIMENSION) != hlo_attr_int(op, GROUP_CONCAT_DIMENSION);
}

/* NULL if XLA has none. */
static const char *opcode_for(const hlo_node *op)
{
    hlo_opcode code = hlo_opcode_of(op);

    if (code == HLO_OP_PAD && hlo_operand_shape(op, 0).rank == 0)
        return NULL;
    if (joins_elsewhere(op) && (hlo_operand_count(op) != 1 || hlo_operand_shape(op, 0).count <= 0))
        return NULL;
    if (code == HLO_OP_SEND ? hlo_operand_count(op) != 2 || hlo_result_count(op) != 1
                            : (code == HLO_OP_RECV || code == HLO_OP_INFEED) && hlo_result_count(op) != 2)
        return NULL;
    if (*hlo_ops[code].hlo_name)
        return hlo_ops[code].hlo_name;
    switch (code) {
    case HLO_OP_IF: return "conditional";
    case HLO_OP_COMPOSITE: return "call";
    case HLO_OP_SQUARE: return "multiply";
    default: return hlo_ops[code].role == HLO_ROLE_ELEMENTWISE ? "custom-call" : NULL;
    }
}

static void put_layout_constraints(printer *p, const hlo_node *op)
{
    call_layouts layouts = hlo_layouts_of_call(p, op);

    if (!layouts.are_needed)
        return;
    hlo_put(p, ", operand_layout_constraints={");
    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_put(p, i ? ", " : "");
        put_type(p, hlo_operand_type(op, i), &layouts.operands);
    }
    hlo_put(p, "}");
}

static void put_call(printer *p, const hlo_node *op, const xla_plan *plan, const char **operands, size_t count)
{
    hlo_putf(p, "%s(", opcode_for(op));
    for (size_t i = 0; i < count; i++)
        hlo_putf(p, "%s%%%s", i ? ", " : "", operands[i]);
    hlo_put(p, ")");
    put_layout_constraints(p, op);
    hlo_xla_put_attrs(p, op, plan);
}

static const char *put_transfer_start(printer *p, const hlo_node *op, const xla_plan *plan, const char **operands,
                                      size_t count)
{
    const char *name = hlo_fresh_name(p, op_stem(op), "");

    hlo_putf(p, "  %%%s = (", name);
    put_type(p, hlo_opcode_of(op) == HLO_OP_SEND ? hlo_operand_type(op, 0) : hlo_result_type(op, 0), NULL);
    hlo_put(p, ", u32[], token[]) ");
    put_call(p, op, plan, operands, count);
    hlo_put(p, "\n");
    return name;
}

/* XLA's all-to-all joins the parts along the dimension that it split, so they are cut apart and joined again. */
static void put_all_to_all(xla_printer *x, const hlo_node *op, const xla_plan *plan)
{
    printer *p = x->p;
    hlo_shape in = hlo_operand_shape(op, 0);
    int64_t split = hlo_attr_int(op, GROUP_DIMENSION), count = hlo_attr_int(op, GROUP_SPLIT_COUNT);
    int64_t dims[HLO_MAX_RANK] = {0};
    const char *operand = name_of(p, hlo_operand_value(op, 0)), *exchanged = begin_helper(p, op, in.dtype, in);
    const char **parts = hlo_printer_room(p, (size_t)hlo_min(count, INT32_MAX), sizeof *parts);

    hlo_put(p, " ");
    put_call(p, op, plan, &operand, 1);
    hlo_put(p, "\n");
    for (int d = 0; d < in.rank; d++)
        dims[d] = d == split ? in.dims[d] / count : in.dims[d];
    for (int64_t i = 0; parts && i < count && p->status == HLO_OK; i++) {
        parts[i] = begin_helper(p, op, in.dtype, hlo_shape_of(in.dtype, in.rank, dims));
        hlo_putf(p, " slice(%%%s), slice={", exchanged);
        for (int d = 0; d < in.rank; d++) {
            int64_t start = d == split ? i * dims[d] : 0;
            hlo_putf(p, "%s[%" PRId64 ":%" PRId64 ":1]", d ? ", " : "", start, start + dims[d]);
        }
        hlo_put(p, "}\n");
    }
    hlo_xla_define(x, hlo_result_value(op, 0), op_stem(op));
    for (int64_t i = 0; parts && i < count && p->status == HLO_OK; i++)
        hlo_putf(p, "%s%%%s", i ? ", " : "concatenate(", parts[i]);
    hlo_putf(p, "), dimensions={%" PRId64 "}\n", hlo_attr_int(op, GROUP_CONCAT_DIMENSION));
}

static void put_instruction(xla_printer *x, const hlo_node *op, const xla_plan *plan, hlo_value whole)
{
    printer *p = x->p;
    hlo_opcode code = hlo_opcode_of(op);
    value_list all = hlo_xla_join(p, op->instr->operands, plan->captured);
    value_list results = {hlo_printer_room(p, op->instr->results.count, sizeof(hlo_value)), op->instr->results.count};
    const char **operands =
        hlo_printer_room(p, all.count + op->instr->regions.count + HLO_MAX_RANK + 2, sizeof *operands);
    bool is_state = code == HLO_OP_WHILE && plan->is_packed;

    if (!operands || !results.at)
        return;
    for (size_t i = 0; i < results.count; i++)
        results.at[i] = hlo_result_value(op, (int)i);

    size_t count = name_operands(x, op, plan, all, operands);
    const char *start =
        code == HLO_OP_SEND || code == HLO_OP_RECV ? put_transfer_start(p, op, plan, operands, count) : NULL;
    const char *tuple = NULL;
    call_layouts layouts = hlo_layouts_of_call(p, op);
    hlo_list *result_layouts = layouts.are_needed ? &layouts.results : NULL;
    if (whole || (results.count == 1 && !is_state)) {
        define(x, whole ? whole : results.at[0], op_stem(op), result_layouts);
    } else {
        tuple = hlo_fresh_name(p, op_stem(op), "");
        hlo_putf(p, "  %%%s = ", tuple);
        put_tuple_type(p, is_state ? all : results, result_layouts);
        hlo_put(p, " ");
    }
    if (start) {
        hlo_putf(p, "%s-done(%%%s), channel_id=%" PRId64 "%s\n", hlo_ops[code].hlo_name, start,
                 xla_written_channel(hlo_attr_int(op, CHANNEL_ID)),
                 hlo_attr_int(op, CHANNEL_HOST) ? ", is_host_transfer=true" : "");
    } else {
        put_call(p, op, plan, operands, count);
        hlo_xla_put_op_annotations(x, op, plan, whole);
        hlo_put(p, "\n");
    }
    if (tuple)
        hlo_xla_unpack(x, tuple, results);
}

void hlo_xla_put_op(xla_printer *x, const hlo_node *op, const xla_plan *plan, hlo_value whole)
{
    hlo_opcode code = hlo_opcode_of(op);

    if (code == HLO_OP_CONSTANT) {
        hlo_xla_put_constant(x, op);
    } else if (code == HLO_OP_BROADCAST) {
        put_broadcast(x, op);
    } else if (is_elided(op) && hlo_result_count(op) == 1) {
        hlo_xla_define(x, hlo_result_value(op, 0), op_stem(op));
        hlo_put(x->p, "constant({...})\n");
    } else if (opcode_for(op) && joins_elsewhere(op)) {
        put_all_to_all(x, op, plan);
    } else if (opcode_for(op)) {
        put_instruction(x, op, plan, whole);
    } else if (code == HLO_OP_PAD) {
        hlo_xla_define(x, hlo_result_value(op, 0), op_stem(op));
        hlo_putf(x->p, "copy(%%%s)\n", name_of(x->p, hlo_operand_value(op, 0)));
    } else {
        hlo_cannot_print(x->p, op, "HLO", *hlo_ops[code].hlo_name ? "this form of the op" : hlo_ops[code].name);
    }
}
