/* Builds the op of the table that an XLA op stands for, where the two differ in operands, results or regions. */
#include "format/hlo/import.h"
#include "format/hlo/spelling.h"
#include "graph/emit.h"

/* An op on its way to the builder. */
typedef struct {
    hlo_opcode op;
    hlo_value *operands;
    size_t operand_count;
    hlo_attr attrs[HLO_MAX_ATTRS + 8];
    size_t attr_count;
    hlo_type declared;
} pending;

static void add_attr(pending *draft, const char *name, hlo_attr_kind kind, const void *data, size_t count)
{
    draft->attrs[draft->attr_count++] = (hlo_attr){name, kind, count, data};
}

static void add_indexed(pending *draft, int index, const int64_t *items, int count)
{
    add_attr(draft, hlo_ops[draft->op].attrs[index].name, HLO_ATTR_INTS, items, (size_t)count);
}

static const hlo_attr *find_attr(const pending *draft, int index)
{
    for (size_t i = draft->attr_count; i-- > 0;)
        if (draft->attrs[i].name == hlo_ops[draft->op].attrs[index].name)
            return &draft->attrs[i];
    return NULL;
}

hlo_value hlo_xla_element(xla_reader *reader, hlo_value tuple, int64_t index)
{
    return hlo_build(reader->builder, HLO_OP_GET_TUPLE_ELEMENT, &tuple, 1, HLO_ATTRS(HLO_INTS("index", index)));
}

hlo_value hlo_xla_tuple(xla_reader *reader, const hlo_value *elements, size_t count, hlo_type declared)
{
    return hlo_build(reader->builder, HLO_OP_TUPLE, elements, count, &HLO_RESULTS(declared), declared != 0);
}

hlo_value *hlo_xla_operand_values(xla_reader *reader, const xla_instr *instr)
{
    hlo_value *values = hlo_xla_room(reader, instr->operand_count + 1, sizeof *values);

    for (size_t i = 0; values && i < instr->operand_count; i++)
        values[i] = hlo_xla_value(reader, instr->operands[i]);
    return xla_ok(reader) ? values : NULL;
}

/* Adds an op that the instruction needs besides its own, and that does not take its name. */
static hlo_value helper(xla_reader *reader, hlo_opcode op, const hlo_value *operands, size_t count, hlo_attr attr)
{
    hlo_builder *builder = reader->builder;
    size_t length = builder->place.name_length;

    builder->place.name_length = 0;
    hlo_value value = hlo_build(builder, op, operands, count, &attr, 1);
    builder->place.name_length = length;
    return value;
}

static hlo_type with_dtype(xla_reader *reader, hlo_type type, hlo_dtype dtype)
{
    hlo_shape shape = xla_shape(reader, type);
    hlo_list bounds = type ? hlo_type_bounds(hlo_builder_graph(reader->builder), type) : HLO_NO_LIST;
    hlo_type changed = hlo_tensor_type(reader->builder, dtype, shape.rank, shape.dims);

    return bounds.count ? hlo_bounded_type(reader->builder, changed, bounds.at) : changed;
}

static bool may_mix_precisions(hlo_opcode op)
{
    if (op == HLO_OP_CONVERT || op == HLO_OP_STOCHASTIC_CONVERT || op == HLO_OP_BITCAST)
        return false;
    return hlo_ops[op].role == HLO_ROLE_ELEMENTWISE || hlo_ops[op].role == HLO_ROLE_MOVE || op == HLO_OP_COPY ||
           op == HLO_OP_DYNAMIC_UPDATE_SLICE;
}

/* XLA's passes leave ops that mix bf16 with f32. Such an op computes in f32. */
static void widen_mixed(xla_reader *reader, pending *draft)
{
    hlo_builder *builder = reader->builder;
    hlo_dtype result = xla_shape(reader, draft->declared).dtype;
    bool has_narrow = result == HLO_BF16, has_wide = result == HLO_F32;

    for (size_t i = 0; i < draft->operand_count; i++) {
        hlo_dtype dtype = hlo_shape_of_value(builder, draft->operands[i]).dtype;
        has_narrow |= dtype == HLO_BF16;
        has_wide |= dtype == HLO_F32;
    }
    if (!has_narrow || !has_wide)
        return;
    for (size_t i = 0; i < draft->operand_count; i++) {
        hlo_value *operand = &draft->operands[i];
        if (hlo_shape_of_value(builder, *operand).dtype == HLO_BF16)
            *operand = helper(reader, HLO_OP_CONVERT, operand, 1,
                              HLO_RESULTS(with_dtype(reader, hlo_type_of(builder, *operand), HLO_F32)));
    }
    if (result == HLO_BF16)
        draft->declared = with_dtype(reader, draft->declared, HLO_F32);
}

static hlo_function *callee_functions(xla_reader *reader, const xla_instr *instr)
{
    hlo_function *functions = hlo_xla_room(reader, instr->callee_count, sizeof *functions);

    for (size_t i = 0; functions && i < instr->callee_count; i++) {
        const hlo_function *built = instr->callees[i]->functions;
        functions[i] = built[hlo_xla_spreads(instr->op) && built[XLA_SPREAD] ? XLA_SPREAD : XLA_WHOLE];
    }
    return functions;
}

/* XLA passes each branch an operand; a region takes none, so it captures that operand and calls the branch. */
static void wrap_branches(xla_reader *reader, pending *draft, hlo_function *branches, size_t count)
{
    if (count == 0 || draft->operand_count != count + 1) {
        xla_fail(reader, "a conditional with %zu branches takes %zu operands, not %zu", count, count + 1,
                 draft->operand_count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        hlo_begin_function(reader->builder, NULL);
        hlo_value result = helper(reader, HLO_OP_CALL, &draft->operands[i + 1], 1, HLO_REGIONS(branches[i]));
        branches[i] = hlo_end_function(reader->builder, &result, 1);
    }
    draft->op = hlo_shape_of_value(reader->builder, draft->operands[0]).dtype == HLO_PRED ? HLO_OP_IF : HLO_OP_CASE;
    draft->operand_count = 1;
}

static void join_sizes(xla_reader *reader, pending *draft)
{
    hlo_value *sizes = draft->operands + 1;

    if (draft->operand_count < 2) {
        draft->op = HLO_OP_RESHAPE;
        return;
    }
    for (size_t i = 0; i < draft->operand_count - 1; i++) {
        hlo_dtype dtype = hlo_shape_of_value(reader->builder, sizes[i]).dtype;
        sizes[i] = helper(reader, HLO_OP_RESHAPE, &sizes[i], 1,
                          HLO_RESULTS(hlo_tensor_type(reader->builder, dtype, 1, (int64_t[]){1})));
    }
    sizes[0] = helper(reader, HLO_OP_CONCATENATE, sizes, draft->operand_count - 1, HLO_INTS("dimension", 0));
    draft->operand_count = 2;
}

/* Older HLO has the start indices in one vector, which is operand `first`. */
static void split_starts(xla_reader *reader, pending *draft, size_t first)
{
    if (draft->operand_count != first + 1)
        return;

    hlo_builder *builder = reader->builder;
    hlo_value starts = draft->operands[first];
    hlo_shape shape = hlo_shape_of_value(builder, starts);
    int rank = hlo_shape_of_value(builder, draft->operands[0]).rank;
    hlo_value *operands = hlo_xla_room(reader, first + (size_t)rank, sizeof *operands);
    size_t length = builder->place.name_length;

    if (!operands || !hlo_dtype_is(shape.dtype, HLO_KIND_INTEGER) || shape.rank != 1 || shape.count != rank)
        return;
    draft->operands = memcpy(operands, draft->operands, first * sizeof *operands);
    draft->operand_count = first;
    builder->place.name_length = 0;
    for (int d = 0; d < rank; d++)
        operands[draft->operand_count++] =
            hlo_emit_reshape(builder, hlo_emit_slice(builder, starts, 0, d, d + 1), 0, NULL);
    builder->place.name_length = length;
}

/* XLA's after-all may also wait for arrays, which are ready by then in any case. */
static void keep_tokens(const xla_reader *reader, pending *draft)
{
    size_t kept = 0;

    for (size_t i = 0; i < draft->operand_count; i++)
        if (hlo_shape_of_value(reader->builder, draft->operands[i]).dtype == HLO_TOKEN)
            draft->operands[kept++] = draft->operands[i];
    draft->operand_count = kept;
}

/* A reduce or a reduce_window that starts from an f32 may round its result to bf16. */
static void widen_reduce(xla_reader *reader, pending *draft)
{
    if (draft->operand_count == 2 && xla_shape(reader, draft->declared).dtype == HLO_BF16 &&
        hlo_shape_of_value(reader->builder, draft->operands[1]).dtype == HLO_F32)
        draft->declared = with_dtype(reader, draft->declared, HLO_F32);
}

static void complete_all_to_all(xla_reader *reader, pending *draft)
{
    static const int64_t tuple_form = -1;
    const hlo_attr *dimension = find_attr(draft, GROUP_DIMENSION), *size = find_attr(draft, GROUP_SIZE);
    const hlo_attr *channel = find_attr(draft, GROUP_CHANNEL);
    const hlo_module *module = reader->builder->module;
    int64_t count = channel && *(const int64_t *)channel->data ? module->partitions : module->replicas;

    if (size || !dimension)
        count = size ? *(const int64_t *)size->data : (int64_t)draft->operand_count;
    add_indexed(draft, GROUP_SPLIT_COUNT, hlo_xla_copy(reader, &count, sizeof count), 1);
    add_indexed(draft, GROUP_CONCAT_DIMENSION, dimension ? dimension->data : &tuple_form, 1);
    if (!dimension)
        add_indexed(draft, GROUP_DIMENSION, &tuple_form, 1);
}

/* An elementwise op that XLA lacks travels as a custom call with the op's full name. */
static void recognize_op(pending *draft)
{
    const hlo_attr *target = find_attr(draft, CALL_TARGET);

    if (!target || target->count < 5 || memcmp(target->data, "chlo.", 5) != 0)
        return;

    hlo_opcode op = hlo_op_named(target->data, target->count);
    if (op && hlo_ops[op].role == HLO_ROLE_ELEMENTWISE) {
        draft->op = op;
        draft->attr_count = 0;
    }
}

/* XLA's backends turn a top_k into a custom call, whose k is in its result and whose comparator is always the same. */
static void recognize_top_k(xla_reader *reader, pending *draft)
{
    const hlo_attr *target = find_attr(draft, CALL_TARGET);
    hlo_shape results = xla_shape(reader, draft->declared);

    if (!target || !xla_equals((xla_chars){target->data, target->count}, "TopK") || results.dtype != HLO_TUPLE ||
        results.rank != 2)
        return;

    hlo_shape values = xla_shape(reader, (hlo_type)results.dims[0]);
    if (values.rank > 0) {
        draft->op = HLO_OP_TOP_K;
        draft->attr_count = 0;
        add_indexed(draft, TOP_K_K, &values.dims[values.rank - 1], 1);
    }
}

/* A shard_map splits its operand by the sharding of the op that makes it, which the graph keeps only on a call. */
static void annotate_entering(xla_reader *reader, const xla_instr *instr, pending *draft)
{
    const hlo_attr *target = find_attr(draft, CALL_TARGET);

    if (!target || !xla_equals((xla_chars){target->data, target->count}, "SPMDFullToShardShape") ||
        instr->operand_count != 1 || !instr->operands[0]->sharding.length)
        return;

    xla_chars sharding = instr->operands[0]->sharding;
    hlo_type type = hlo_type_of(reader->builder, draft->operands[0]);
    const hlo_attr attrs[] = {HLO_TEXT("call_target_name", "Sharding"),
                              {"sharding", HLO_ATTR_TEXT, sharding.length, sharding.at},
                              HLO_RESULTS(type)};
    draft->operands[0] = hlo_build(reader->builder, HLO_OP_CUSTOM_CALL, draft->operands, 1, attrs, HLO_COUNT(attrs));
}

static bool are_plain(hlo_list layouts)
{
    while (layouts.count > 0)
        if (!hlo_is_plain_layout(hlo_next_layout(&layouts)))
            return false;
    return true;
}

/* Without constraints, a custom call sees each operand as it was laid out by the instruction that made it. */
static hlo_list operand_layouts(xla_reader *reader, const xla_instr *instr)
{
    size_t first = reader->ints.count;

    if (instr->operand_layouts.count > 0)
        return instr->operand_layouts;
    for (size_t i = 0; i < instr->operand_count; i++) {
        hlo_list own = instr->operands[i]->layouts;
        if (own.count == 0 && xla_shape(reader, instr->operands[i]->type).dtype != HLO_TUPLE)
            hlo_xla_begin_layout(reader);
        hlo_builder_ok(reader->builder, HLO_EXTEND(reader->config, &reader->ints, own.at, (size_t)own.count));
    }
    return hlo_xla_keep_ints(reader, first);
}

static void add_call_layouts(xla_reader *reader, const xla_instr *instr, pending *draft)
{
    static const int64_t one_empty_layout = 0; /* says that all are row-major, and that nothing insists on it */
    hlo_list operands = operand_layouts(reader, instr), results = instr->layouts;
    hlo_shape whole = xla_shape(reader, instr->type);

    /* The tuple of a start has the operands first. */
    if (instr->form == XLA_START)
        for (size_t i = hlo_leaf_count(hlo_builder_graph(reader->builder), (hlo_type)whole.dims[0]); i > 0; i--)
            hlo_next_layout(&results);
    if (instr->operand_layouts.count == 0 && are_plain(operands) && are_plain(results))
        operands = results = HLO_NO_LIST;
    if (operands.count == 0)
        operands = (hlo_list){&one_empty_layout, 1};
    add_indexed(draft, CALL_OPERAND_LAYOUTS, operands.at, operands.count);
    add_indexed(draft, CALL_RESULT_LAYOUTS, results.at, results.count);
}

static void add_bitcast_layouts(xla_reader *reader, const xla_instr *instr, pending *draft)
{
    if (!hlo_dtype_is(xla_shape(reader, draft->declared).dtype, HLO_KIND_ANY)) {
        draft->op = HLO_OP_COPY;
    } else if (instr->operand_count == 1) {
        hlo_list from = hlo_layout_at(instr->operands[0]->layouts, 0), to = hlo_layout_at(instr->layouts, 0);
        add_indexed(draft, BITCAST_OPERAND_LAYOUT, from.at, from.count);
        add_indexed(draft, BITCAST_RESULT_LAYOUT, to.at, to.count);
    }
}

/* To XLA's bitcast-convert a pred is a byte, as it is in memory, while to StableHLO's it is a bit. */
static void treat_pred_as_byte(xla_reader *reader, pending *draft)
{
    hlo_shape to = xla_shape(reader, draft->declared);
    hlo_shape from = draft->operand_count == 1 ? hlo_shape_of_value(reader->builder, draft->operands[0]) : to;

    if ((from.dtype == HLO_PRED) != (to.dtype == HLO_PRED) && hlo_dtype_is(from.dtype, HLO_KIND_ANY) &&
        hlo_dtype_is(to.dtype, HLO_KIND_ANY) && from.count > 0 && hlo_shape_bytes(from) == hlo_shape_bytes(to))
        draft->op = HLO_OP_BITCAST;
}

/* XLA:GPU drops the `reverse` before the kernel of a convolution that it marks as an input gradient. */
static void reverse_kernel(xla_reader *reader, pending *draft)
{
    int spatial_rank = draft->operand_count ? hlo_shape_of_value(reader->builder, draft->operands[0]).rank - 2 : 0;
    int64_t *flags = spatial_rank > 0 ? hlo_xla_room(reader, (size_t)spatial_rank, sizeof *flags) : NULL;
    const hlo_attr *given = find_attr(draft, CONV_REVERSAL);

    for (size_t d = 0; flags && d < (size_t)spatial_rank; d++)
        flags[d] = !(given && d < given->count && ((const int64_t *)given->data)[d]);
    if (flags)
        add_indexed(draft, CONV_REVERSAL, flags, spatial_rank);
}

/* The host knows a transfer by the id that was written. */
static void restore_host_channel(pending *draft)
{
    static const int64_t zero = 0;
    const hlo_attr *id = find_attr(draft, CHANNEL_ID), *is_host = find_attr(draft, CHANNEL_HOST);

    if (id && is_host && *(const int64_t *)is_host->data && *(const int64_t *)id->data == XLA_CHANNEL_ZERO)
        add_indexed(draft, CHANNEL_ID, &zero, 1);
}

static void adapt(xla_reader *reader, const xla_instr *instr, pending *draft, hlo_function *callees)
{
    switch (instr->op) {
    case HLO_OP_CASE: wrap_branches(reader, draft, callees, instr->callee_count); break;
    case HLO_OP_DYNAMIC_RESHAPE: join_sizes(reader, draft); break;
    case HLO_OP_DYNAMIC_SLICE: split_starts(reader, draft, 1); break;
    case HLO_OP_DYNAMIC_UPDATE_SLICE: split_starts(reader, draft, 2); break;
    case HLO_OP_AFTER_ALL: keep_tokens(reader, draft); break;
    case HLO_OP_REDUCE_WINDOW:
    case HLO_OP_REDUCE: widen_reduce(reader, draft); break;
    case HLO_OP_ALL_TO_ALL: complete_all_to_all(reader, draft); break;
    case HLO_OP_CUSTOM_CALL:
        annotate_entering(reader, instr, draft);
        add_call_layouts(reader, instr, draft);
        recognize_op(draft);
        if (draft->op == HLO_OP_CUSTOM_CALL)
            recognize_top_k(reader, draft);
        break;
    case HLO_OP_BITCAST: add_bitcast_layouts(reader, instr, draft); break;
    case HLO_OP_BITCAST_CONVERT: treat_pred_as_byte(reader, draft); break;
    case HLO_OP_SEND:
    case HLO_OP_RECV: restore_host_channel(draft); break;
    default: break;
    }
    if (instr->reverses_kernel)
        reverse_kernel(reader, draft);
    if (may_mix_precisions(draft->op))
        widen_mixed(reader, draft);
}

/* Declares a result for each element of a tuple that stands for several. */
static bool declare_results(xla_reader *reader, pending *draft)
{
    hlo_shape shape = xla_shape(reader, draft->declared);
    bool keeps_no_state = draft->op == HLO_OP_RNG_BIT_GENERATOR && shape.dtype != HLO_TUPLE;

    if (!draft->declared)
        return false;
    if (!keeps_no_state && (shape.dtype != HLO_TUPLE || !hlo_xla_spreads(draft->op))) {
        add_attr(draft, NULL, HLO_ATTR_RESULTS, &draft->declared, 1);
        return false;
    }

    size_t count = keeps_no_state ? 2 : (size_t)shape.rank;
    hlo_type *types = hlo_xla_room(reader, count, sizeof *types);
    if (types && keeps_no_state) {
        types[0] = hlo_type_of(reader->builder, draft->operands[0]);
        types[1] = draft->declared;
    }
    for (size_t i = 0; types && !keeps_no_state && i < count; i++)
        types[i] = (hlo_type)shape.dims[i];
    add_attr(draft, NULL, HLO_ATTR_RESULTS, types, count);
    return !keeps_no_state;
}

/* Builds the op, and gives its results as the one value that XLA sees. */
static hlo_value finish(xla_reader *reader, pending *draft)
{
    hlo_builder *builder = reader->builder;
    bool is_tuple = declare_results(reader, draft);
    hlo_value first =
        hlo_build(builder, draft->op, draft->operands, draft->operand_count, draft->attrs, draft->attr_count);

    if (!xla_ok(reader))
        return 0;
    if (!first && !is_tuple)
        return xla_fail(reader, "%s needs a result shape", hlo_ops[draft->op].hlo_name);

    size_t count = first ? hlo_definition(builder->module, first).instr->results.count : 0;
    if (!is_tuple && (count == 1 || draft->declared))
        return first + (hlo_value)count - 1;

    hlo_value *results = hlo_xla_room(reader, count, sizeof *results);
    for (size_t i = 0; results && i < count; i++)
        results[i] = first + (hlo_value)i;
    return hlo_xla_tuple(reader, results, count, 0);
}

hlo_value hlo_xla_build(xla_reader *reader, const xla_instr *instr, hlo_type declared)
{
    if (instr->op == HLO_OP_CONSTANT)
        return hlo_constant_in_place(reader->builder, declared, instr->data, instr->size);
    if (instr->attr_count > HLO_MAX_ATTRS)
        return xla_fail(reader, "an attribute is given twice");

    hlo_function *callees = callee_functions(reader, instr);
    pending draft;
    draft.op = instr->op;
    draft.operands = hlo_xla_operand_values(reader, instr);
    draft.operand_count = instr->operand_count;
    draft.declared = declared;
    for (draft.attr_count = 0; draft.attr_count < instr->attr_count; draft.attr_count++)
        draft.attrs[draft.attr_count] = instr->attrs[draft.attr_count];
    if (!xla_ok(reader))
        return 0;
    adapt(reader, instr, &draft, callees);
    add_attr(&draft, NULL, HLO_ATTR_REGIONS, callees, draft.op == HLO_OP_TOP_K ? 0 : instr->callee_count);

    hlo_value value = finish(reader, &draft);
    if (draft.declared != declared)
        value = helper(reader, HLO_OP_CONVERT, &value, 1, HLO_RESULTS(declared));
    return value;
}
