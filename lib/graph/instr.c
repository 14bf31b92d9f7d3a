/* The one door into a module: adds an instruction if its shape rule holds. */
#include <string.h>

#include "graph/types.h"
#include "op/rule.h"

void hlo_builder_blame(hlo_builder *builder, hlo_opcode op)
{
    const hlo_graph *graph = hlo_builder_graph(builder);
    hlo_label label = {op, 0, 0, builder->place.line, builder->place.column};

    if (builder->status == HLO_NO_MEMORY)
        return;
    hlo_blame(graph, builder->label ? &graph->labels[builder->label] : &label, &builder->diag);
    if (!builder->label && builder->place.name_length)
        hlo_report_context(&builder->diag, "%%%.*s = ", (int)hlo_min((int64_t)builder->place.name_length, 100),
                           builder->place.name);
}

static bool use_region(hlo_builder *builder, hlo_function region)
{
    hlo_function_info *current = hlo_current_function(builder);
    hlo_module *module = builder->module;

    if (!current)
        return false;
    if (region == 0 || region >= module->functions.count)
        return hlo_builder_fail(builder, HLO_INVALID, "%" PRIu32 " is not a function of this builder", region);

    hlo_function_info *info = &module->functions.at[region];
    if (info->is_open)
        return hlo_builder_fail(builder, HLO_INVALID, "a function cannot call itself: recursion is not allowed");
    if (hlo_captures(module, region)) {
        if (&module->functions.at[info->parent] != current)
            return hlo_builder_fail(builder, HLO_INVALID, "a region is used outside the function whose values it uses");
        current->reach = info->reach < current->reach ? info->reach : current->reach;
    }
    if (info->height + 1 >= hlo_builder_config(builder)->max_nesting)
        return hlo_builder_fail(builder, HLO_LIMIT, "calls and regions nest too deep: the limit is %" PRIu64,
                                hlo_builder_config(builder)->max_nesting);
    info->uses++;
    current->height = info->height >= current->height ? info->height + 1 : current->height;
    current->weight = (uint64_t)hlo_saturating_add((int64_t)current->weight, (int64_t)info->weight);
    current->is_dynamic |= info->is_dynamic;
    return true;
}

static bool check_draft(hlo_builder *builder, const hlo_draft *draft)
{
    uint64_t limit = hlo_builder_config(builder)->max_instructions;

    if (builder->module->store.instrs.count > limit)
        return hlo_builder_fail(builder, HLO_LIMIT, "the module exceeds the limit of %" PRIu64 " instructions", limit);
    if (draft->operand_count > 0 && !draft->operands)
        return hlo_builder_fail(builder, HLO_INVALID, "its %zu operands are missing", draft->operand_count);
    for (size_t i = 0; i < draft->operand_count; i++)
        hlo_use_value(builder, draft->operands[i]);
    for (size_t i = 0; i < draft->region_count; i++)
        use_region(builder, draft->regions[i]);
    for (size_t i = 0; i < draft->declared_count; i++)
        hlo_check_type(builder, draft->declared[i]);
    return hlo_current_function(builder) != NULL;
}

static hlo_type refined_type(hlo_builder *builder, hlo_type declared, hlo_shape inferred)
{
    hlo_shape shape = hlo_type_shape(hlo_builder_graph(builder), declared);
    int64_t dims[HLO_MAX_RANK];

    if (shape.count != HLO_DYNAMIC)
        return declared;
    /* A bounded dimension stays dynamic: a static size that the rule finds for it is only that of its buffer. */
    hlo_list bounds = hlo_type_bounds(hlo_builder_graph(builder), declared);
    for (int d = 0; d < shape.rank; d++)
        dims[d] = shape.dims[d] == HLO_DYNAMIC && hlo_list_or(bounds, d, HLO_DYNAMIC) == HLO_DYNAMIC ? inferred.dims[d]
                                                                                                     : shape.dims[d];
    return hlo_resized_type(builder, declared, dims);
}

static hlo_type tuple_of_operands(hlo_builder *builder, const hlo_node *op)
{
    size_t count = (size_t)hlo_operand_count(op);

    /* The op's only result is not among these yet, so their room is free. */
    if (!hlo_builder_ok(builder, HLO_RESERVE(hlo_builder_config(builder), &builder->result_types, count)))
        return 0;
    for (size_t i = 0; i < count; i++)
        builder->result_types.at[i] = hlo_operand_type(op, (int)i);
    return hlo_tuple_type(builder, builder->result_types.at, count);
}

static hlo_status take_result(hlo_rule *rule, hlo_shape shape, hlo_type whole)
{
    hlo_builder *builder = rule->owner;
    hlo_type type = rule->declared ? rule->declared[rule->yielded] : 0;

    if (!type || builder->refines) {
        if (whole)
            type = type && shape.dtype != HLO_TUPLE ? refined_type(builder, type, shape) : whole;
        else if (shape.dtype == HLO_TUPLE)
            type = tuple_of_operands(builder, rule->op);
        else
            type = type ? refined_type(builder, type, shape) : hlo_shape_type(builder, shape);
    }
    if (hlo_builder_ok(builder, true))
        hlo_builder_ok(builder, HLO_PUSH(hlo_builder_config(builder), &builder->result_types, type));
    return builder->status;
}

static uint32_t current_label(hlo_builder *builder, hlo_opcode op)
{
    hlo_store *store = &builder->module->store;
    const hlo_place *place = &builder->place;

    if (builder->label)
        return builder->label;
    uint32_t name = hlo_store_name(store, place->name, place->name_length);
    uint32_t source = hlo_store_string(store, place->source, place->source_length);
    return hlo_store_label(store, (hlo_label){op, name, source, place->line, place->column});
}

static bool apply_rule(hlo_builder *builder, const hlo_draft *draft, const hlo_node *op)
{
    hlo_rule rule = {.op = op,
                     .diag = &builder->diag,
                     .declared = draft->declared,
                     .declared_count = (int)draft->declared_count,
                     .take = take_result,
                     .owner = builder};

    builder->result_types.count = 0;
    builder->status = hlo_apply_rule(&rule);
    return builder->status == HLO_OK;
}

hlo_value hlo_add_instr(hlo_builder *builder, const hlo_draft *draft)
{
    if (!hlo_builder_ok(builder, true))
        return 0;

    hlo_module *module = builder->module;
    hlo_store *store = &module->store;
    hlo_instr instr = {.op = (uint16_t)draft->op, .attrs = draft->attrs};
    hlo_node op = {&store->graph, &instr};
    if (check_draft(builder, draft)) {
        instr.operands = hlo_store_ids(store, draft->operands, draft->operand_count);
        instr.regions = hlo_store_ids(store, draft->regions, draft->region_count);
    }
    if (!hlo_builder_ok(builder, true) || !apply_rule(builder, draft, &op)) {
        hlo_builder_blame(builder, draft->op);
        return 0;
    }

    hlo_function_info *current = hlo_current_function(builder);
    uint32_t index = (uint32_t)store->instrs.count;
    instr.label = current_label(builder, draft->op);
    instr.results = (hlo_span){(uint32_t)store->values.count, (uint32_t)builder->result_types.count};
    for (size_t i = 0; i < instr.results.count; i++) {
        hlo_type type = builder->result_types.at[i];
        hlo_store_value(
            store, (hlo_value_record){type, .maker = index, .function = (uint64_t)(current - module->functions.at)});
        current->is_dynamic |= hlo_type_is_dynamic(&store->graph, type);
    }
    hlo_store_instr(store, &instr);
    current->weight += current->weight < INT64_MAX;
    current->has_effect |= hlo_has_effect(module, &op);
    if (!hlo_builder_ok(builder, HLO_PUSH(&store->config, &builder->open_bodies, index)))
        return 0;
    return instr.results.count ? instr.results.first : 0;
}

/* Checks that `size` bytes are all the elements of `type`, or one; gives whether they are one of many. */
static bool is_splat(hlo_builder *builder, hlo_type type, const void *data, size_t size)
{
    if (!hlo_check_type(builder, type))
        return false;

    const hlo_graph *graph = hlo_builder_graph(builder);
    hlo_shape shape = hlo_type_storage(graph, type);
    if (!hlo_dtype_is(shape.dtype, HLO_KIND_ANY) || shape.count == HLO_DYNAMIC)
        return hlo_builder_fail(builder, HLO_INVALID, "a constant is a tensor of static shape, not %s",
                                hlo_type_text(graph, type).text);
    if (size > 0 && !data)
        return hlo_builder_fail(builder, HLO_INVALID, "a constant's data is missing");
    if ((uint64_t)hlo_shape_bytes(shape) != size && size != hlo_dtype_size(shape.dtype))
        return hlo_builder_fail(builder, HLO_INVALID, "a constant of %s takes %" PRId64 " bytes, not %zu",
                                hlo_type_text(graph, type).text, hlo_shape_bytes(shape), size);
    return (uint64_t)hlo_shape_bytes(shape) != size;
}

hlo_value hlo_constant_in_place(hlo_builder *builder, hlo_type type, const void *data, size_t size)
{
    int64_t splat = is_splat(builder, type, data, size);

    if (!hlo_builder_ok(builder, true))
        return 0;

    hlo_module *module = builder->module;
    int64_t blob = (int64_t)module->blobs.count;
    int64_t attrs[] = {[CONSTANT_DATA] = hlo_store_list(&module->store, &blob, 1),
                       [CONSTANT_SPLAT] = hlo_store_list(&module->store, &splat, 1)};
    hlo_draft draft = {.op = HLO_OP_CONSTANT,
                       .attrs = hlo_store_list(&module->store, attrs, HLO_COUNT(attrs)),
                       .declared = &type,
                       .declared_count = 1};
    hlo_builder_ok(builder, HLO_PUSH(hlo_builder_config(builder), &module->blobs, (hlo_blob){data, size}));
    return hlo_add_instr(builder, &draft);
}

hlo_value hlo_constant(hlo_builder *builder, hlo_type type, const void *data, size_t size)
{
    is_splat(builder, type, data, size);

    void *copy = hlo_builder_room(builder, size);
    if (copy && size)
        memcpy(copy, data, size);
    return hlo_constant_in_place(builder, type, copy, size);
}
