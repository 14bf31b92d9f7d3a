/* A builder's life, its error, and the functions in it. */
#include "graph/builder.h"

#include <string.h>

#include "graph/annotations.h"
#include "graph/types.h"

hlo_builder *hlo_builder_new(const hlo_config *config)
{
    hlo_config resolved = hlo_config_resolve(config);
    hlo_builder *builder = hlo_allocate(&resolved, 1, sizeof *builder);
    hlo_module *module = builder ? hlo_allocate(&resolved, 1, sizeof *module) : NULL;

    if (!module) {
        hlo_release(&resolved, builder);
        return NULL;
    }
    builder->module = module;
    module->bytes.config = &module->store.config;
    module->replicas = module->partitions = 1;
    if (!hlo_store_init(&module->store, &resolved) ||
        !HLO_PUSH(&resolved, &module->functions, (hlo_function_info){0})) {
        hlo_builder_free(builder);
        return NULL;
    }
    return builder;
}

static void release_all_but_module(hlo_builder *builder)
{
    hlo_config config = *hlo_builder_config(builder);
    void *blocks[] = {builder->open.at,         builder->open_parameters.at, builder->open_bodies.at,
                      builder->result_types.at, builder->items.at,           builder->type_marks.at};

    for (size_t i = 0; i < HLO_COUNT(blocks); i++)
        hlo_release(&config, blocks[i]);
    hlo_map_release(&config, &builder->opcodes);
    hlo_release(&config, builder);
}

void hlo_builder_free(hlo_builder *builder)
{
    if (!builder)
        return;

    hlo_module *module = builder->module;
    release_all_but_module(builder);
    hlo_module_free(module);
}

/* The first error, if any, copied to `diag`. Accepts a NULL builder. */
static hlo_status first_error(const hlo_builder *builder, hlo_diag *diag)
{
    if (!builder)
        return hlo_out_of_memory(diag);
    if (builder->status != HLO_OK && diag)
        *diag = builder->diag;
    return builder->status;
}

uint32_t hlo_builder_fail(hlo_builder *builder, hlo_status status, const char *format, ...)
{
    va_list args;

    if (!builder || builder->status != HLO_OK)
        return 0;

    const hlo_label *label = &hlo_builder_graph(builder)->labels[builder->label];
    builder->status = status;
    builder->diag.line = builder->label ? label->line : builder->place.line;
    builder->diag.column = builder->label ? label->column : builder->place.column;
    builder->diag.message[0] = '\0';
    va_start(args, format);
    hlo_vappend(builder->diag.message, sizeof builder->diag.message, format, args);
    va_end(args);
    return 0;
}

bool hlo_builder_ok(hlo_builder *builder, bool allocated)
{
    if (builder && (!allocated || builder->module->store.failed))
        hlo_builder_fail(builder, HLO_NO_MEMORY, "out of memory");
    return builder && builder->status == HLO_OK;
}

void *hlo_builder_room(hlo_builder *builder, size_t size)
{
    void *room = hlo_builder_ok(builder, true) ? hlo_bump_allocate(&builder->module->bytes, size, 1) : NULL;

    return hlo_builder_ok(builder, room != NULL) ? room : NULL;
}

void hlo_builder_set_name(hlo_builder *builder, const char *name, size_t length)
{
    if (hlo_builder_ok(builder, true))
        builder->module->name = hlo_store_name(&builder->module->store, name, length);
}

void hlo_builder_set_frontend_attributes(hlo_builder *builder, const char *text, size_t length)
{
    if (hlo_builder_ok(builder, true))
        builder->module->frontend_attributes = hlo_store_string(&builder->module->store, text, length);
}

void hlo_builder_set_grid(hlo_builder *builder, int64_t replicas, int64_t partitions)
{
    if (replicas < 1 || partitions < 1 || hlo_saturating_mul(replicas, partitions) > INT32_MAX)
        hlo_builder_fail(builder, HLO_INVALID,
                         "%" PRId64 " replicas by %" PRId64 " partitions are no grid of processes", replicas,
                         partitions);
    if (hlo_builder_ok(builder, true)) {
        builder->module->replicas = replicas;
        builder->module->partitions = partitions;
    }
}

void hlo_builder_add_alias(hlo_builder *builder, hlo_alias alias)
{
    if (hlo_builder_ok(builder, true))
        hlo_builder_ok(builder, HLO_PUSH(hlo_builder_config(builder), &builder->module->aliases, alias));
}

void hlo_builder_add_placement(hlo_builder *builder, bool is_result, hlo_placement placement)
{
    if (hlo_builder_ok(builder, true))
        hlo_builder_ok(builder,
                       HLO_PUSH(hlo_builder_config(builder), &builder->module->placements[is_result], placement));
}

hlo_type hlo_type_of(const hlo_builder *builder, hlo_value value)
{
    if (!builder || builder->status != HLO_OK || value >= builder->module->store.values.count)
        return 0;
    return hlo_builder_graph(builder)->values[value].type;
}

hlo_shape hlo_shape_of_value(const hlo_builder *builder, hlo_value value)
{
    hlo_type type = hlo_type_of(builder, value);

    return type ? hlo_type_shape(hlo_builder_graph(builder), type) : (hlo_shape){HLO_NO_DTYPE, 0, NULL, 1};
}

hlo_function_info *hlo_current_function(hlo_builder *builder)
{
    if (builder && builder->open.count == 0)
        hlo_builder_fail(builder, HLO_INVALID, "no function is open");
    if (!hlo_builder_ok(builder, true))
        return NULL;
    return &builder->module->functions.at[builder->open.at[builder->open.count - 1].function];
}

bool hlo_use_value(hlo_builder *builder, hlo_value value)
{
    hlo_function_info *current = hlo_current_function(builder);

    if (!current)
        return false;
    if (!hlo_type_of(builder, value))
        return hlo_builder_fail(builder, HLO_INVALID, "%" PRIu32 " is not a value of this builder", value);

    const hlo_function_info *owner = &builder->module->functions.at[hlo_builder_graph(builder)->values[value].function];
    if (!owner->is_open)
        return hlo_builder_fail(builder, HLO_INVALID, "a value is used outside the function that defines it");
    if (owner->level < current->reach)
        current->reach = owner->level;
    return true;
}

void hlo_begin_function(hlo_builder *builder, const char *name)
{
    if (!hlo_builder_ok(builder, true))
        return;

    const hlo_config *config = hlo_builder_config(builder);
    hlo_module *module = builder->module;
    uint32_t level = (uint32_t)builder->open.count;
    if (level >= config->max_nesting) {
        hlo_builder_fail(builder, HLO_LIMIT, "regions nest too deep: the limit is %" PRIu64, config->max_nesting);
        return;
    }

    hlo_function_info info = {.name = name ? hlo_store_name(&module->store, name, strlen(name)) : 0,
                              .parent = level ? builder->open.at[level - 1].function : 0,
                              .level = level,
                              .reach = level,
                              .is_open = true};
    hlo_function_record empty = {0};
    hlo_open_function open = {hlo_store_function(&module->store, &empty), builder->open_parameters.count,
                              builder->open_bodies.count};
    hlo_builder_ok(builder, HLO_PUSH(config, &module->functions, info) && HLO_PUSH(config, &builder->open, open));
}

hlo_value hlo_parameter(hlo_builder *builder, hlo_type type, const char *name)
{
    hlo_function_info *current = hlo_current_function(builder);

    if (!current || !hlo_check_type(builder, type))
        return 0;

    const hlo_config *config = hlo_builder_config(builder);
    hlo_module *module = builder->module;
    hlo_value value = hlo_store_value(&module->store,
                                      (hlo_value_record){type, .function = (uint64_t)(current - module->functions.at)});
    bool allocated = HLO_PUSH(config, &builder->open_parameters, value);

    current->is_dynamic |= hlo_type_is_dynamic(hlo_builder_graph(builder), type);
    if (name && *name && value) {
        while (allocated && module->parameter_names.count < value)
            allocated = HLO_PUSH(config, &module->parameter_names, 0);
        allocated =
            allocated && HLO_PUSH(config, &module->parameter_names, hlo_store_name(&module->store, name, strlen(name)));
    }
    return hlo_builder_ok(builder, allocated) ? value : 0;
}

static hlo_span store_tail(hlo_store *store, const uint32_t *ids, size_t *count, size_t first)
{
    hlo_span span = *count > first ? hlo_store_ids(store, ids + first, *count - first) : (hlo_span){0, 0};

    *count = first;
    return span;
}

hlo_function hlo_end_function(hlo_builder *builder, const hlo_value *results, size_t count)
{
    hlo_function_info *current = hlo_current_function(builder);

    if (count > 0 && !results)
        hlo_builder_fail(builder, HLO_INVALID, "a function's %zu results are missing", count);
    for (size_t i = 0; results && i < count; i++)
        hlo_use_value(builder, results[i]);
    if (!hlo_builder_ok(builder, true))
        return 0;

    hlo_store *store = &builder->module->store;
    hlo_open_function open = builder->open.at[--builder->open.count];
    hlo_function_record record = {0};
    record.parameters =
        store_tail(store, builder->open_parameters.at, &builder->open_parameters.count, open.first_parameter);
    record.body = store_tail(store, builder->open_bodies.at, &builder->open_bodies.count, open.first_instr);
    record.results = hlo_store_ids(store, results, count);
    store->functions.at[open.function] = record;
    current->is_open = false;
    return hlo_builder_ok(builder, true) ? open.function : 0;
}

/* Completes the placement of the leaf at `index`, which a reader may have given. */
static bool place_leaf(hlo_module *module, bool is_result, size_t index, bool is_token)
{
    hlo_placement open = {.sharding = "", .memory = "", .layout = ""};

    if (index == module->placements[is_result].count &&
        !HLO_PUSH(&module->store.config, &module->placements[is_result], open))
        return false;
    module->placements[is_result].at[index].is_token = is_token;
    return true;
}

/* Appends the arrays in `type` to the module's parameters or results. `placed` counts them with the tokens. */
static bool add_leaves(hlo_module *module, bool are_results, hlo_type type, uint32_t name, size_t *placed)
{
    hlo_shape shape = hlo_type_shape(hlo_module_graph(module), type);
    hlo_leaf leaf = {type, name, NULL};

    if (shape.dtype != HLO_TUPLE && !place_leaf(module, are_results, (*placed)++, shape.dtype == HLO_TOKEN))
        return false;
    if (shape.dtype == HLO_TOKEN)
        return true;
    if (shape.dtype != HLO_TUPLE)
        return are_results ? HLO_PUSH(&module->store.config, &module->results, leaf)
                           : HLO_PUSH(&module->store.config, &module->parameters, leaf);
    for (int i = 0; i < shape.rank; i++)
        if (!add_leaves(module, are_results, (hlo_type)shape.dims[i], 0, placed))
            return false;
    return true;
}

/* An alias counts parameters without the tokens. */
static void mark_donated(hlo_builder *builder)
{
    hlo_module *module = builder->module;
    size_t count = module->parameters.count;
    bool *is_aliased = module->aliases.count ? hlo_builder_room(builder, count + 1) : NULL;

    for (size_t i = 0; is_aliased && i < module->aliases.count; i++)
        is_aliased[hlo_min(module->aliases.at[i].parameter, (int64_t)count)] = true;
    for (size_t i = 0, tensor = 0; is_aliased && i < module->placements[0].count; i++)
        if (!module->placements[0].at[i].is_token)
            module->placements[0].at[i].is_donated |= is_aliased[tensor++];
}

static void set_entry(hlo_builder *builder, hlo_function entry)
{
    hlo_module *module = builder->module;
    const hlo_graph *graph = hlo_builder_graph(builder);

    if (builder->open.count > 0)
        hlo_builder_fail(builder, HLO_INVALID, "a function is still open");
    else if (entry == 0 || entry >= module->functions.count || hlo_captures(module, entry))
        hlo_builder_fail(builder, HLO_INVALID, "%" PRIu32 " is not a function that can be the entry", entry);
    if (!hlo_builder_ok(builder, true))
        return;

    const hlo_function_record *function = &graph->functions[entry];
    bool allocated = true;
    size_t placed[2] = {0, 0};
    module->entry = entry;
    for (int are_results = 0; are_results < 2; are_results++)
        if (module->placements[are_results].count == 0)
            hlo_place_as_annotated(builder, entry, are_results);
    for (size_t i = 0; i < function->parameters.count && allocated; i++) {
        hlo_value value = hlo_span_id(graph, function->parameters, i);
        allocated = add_leaves(module, false, graph->values[value].type,
                               (uint32_t)(hlo_parameter_name(module, value) - graph->text), &placed[0]);
    }
    for (size_t i = 0; i < function->results.count && allocated; i++)
        allocated =
            add_leaves(module, true, graph->values[hlo_span_id(graph, function->results, i)].type, 0, &placed[1]);
    module->placements[0].count = placed[0];
    module->placements[1].count = placed[1];
    if (hlo_builder_ok(builder, allocated))
        mark_donated(builder);
}

hlo_status hlo_builder_finish(hlo_builder *builder, hlo_function entry, hlo_module **module, hlo_diag *diag)
{
    if (!module)
        hlo_builder_fail(builder, HLO_INVALID, "there is nowhere to put the module");
    if (hlo_builder_ok(builder, true))
        set_entry(builder, entry);

    hlo_status status = first_error(builder, diag);
    if (status != HLO_OK || !module) {
        hlo_builder_free(builder);
        return status;
    }
    *module = builder->module;
    release_all_but_module(builder);
    return HLO_OK;
}
