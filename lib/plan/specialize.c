/* Inlining and flattening. In the copy, every tuple is made by a `tuple` op right where it is needed, so taking an
 * element is a look-up, and no op or function takes or gives one: the tuple ops are all dead. */
#include "plan/passes.h"
#include "plan/refine.h"
#include "plan/shard/shard_map.h"

/* Callees up to this many instructions are inlined wherever they are called; the tile path fuses across more. */
enum { SMALL_CALLEE = 48, SMALL_CALLEE_FOR_TILES = 512 };

typedef struct {
    const hlo_prepare_options *options;
    bool is_for_backend; /* then no map becomes a run_parallel, which none has */
    bool keeps_annotations;
    hlo_folder folder;
    hlo_outliner outliner;
} specializer;

/* Values or types, depth first. */
typedef struct {
    uint32_t *at;
    size_t count;
} leaves;

static hlo_type original_type(const hlo_copier *copier, hlo_value value)
{
    return hlo_module_graph(copier->from)->values[value].type;
}

static void add_leaf_values(const hlo_copier *copier, hlo_value value, leaves *out)
{
    hlo_node op = hlo_definition(copier->to->module, value);

    if (hlo_opcode_of(&op) != HLO_OP_TUPLE)
        out->at[out->count++] = value;
    else
        for (int i = 0; i < hlo_operand_count(&op); i++)
            add_leaf_values(copier, hlo_operand_value(&op, i), out);
}

/* The copy's leaves of some of the original's values; none after an error. */
static leaves flatten_values(hlo_copier *copier, hlo_span values)
{
    const hlo_graph *graph = hlo_module_graph(copier->from);
    int64_t count = 0;

    for (size_t i = 0; i < values.count; i++)
        count += (int64_t)hlo_leaf_count(graph, original_type(copier, hlo_span_id(graph, values, i)));

    leaves out = {hlo_copier_room(copier, (size_t)hlo_min(count, PTRDIFF_MAX), sizeof *out.at), 0};
    for (size_t i = 0; out.at && i < values.count; i++)
        add_leaf_values(copier, copier->values[hlo_span_id(graph, values, i)], &out);
    return out;
}

static void add_leaf_types(hlo_copier *copier, hlo_type type, leaves *out)
{
    hlo_shape shape = hlo_type_shape(hlo_module_graph(copier->from), type);

    if (shape.dtype != HLO_TUPLE)
        out->at[out->count++] = hlo_copy_type(copier, type);
    else
        for (int i = 0; i < shape.rank; i++)
            add_leaf_types(copier, (hlo_type)shape.dims[i], out);
}

static leaves flatten_result_types(hlo_copier *copier, const hlo_node *op)
{
    int64_t count = 0;

    for (int i = 0; i < hlo_result_count(op); i++)
        count += (int64_t)hlo_leaf_count(op->graph, hlo_result_type(op, i));

    leaves out = {hlo_copier_room(copier, (size_t)hlo_min(count, PTRDIFF_MAX), sizeof *out.at), 0};
    for (int i = 0; out.at && i < hlo_result_count(op); i++)
        add_leaf_types(copier, hlo_result_type(op, i), &out);
    return out;
}

/* Hands out the leaves of a value in turn. `type` is the leaf's in the copy. */
typedef struct leaf_source {
    hlo_value (*next)(hlo_copier *copier, struct leaf_source *source, hlo_type type);
    const hlo_value *like; /* for parameters: values whose shapes they take; or NULL */
    const char *name;
    uint32_t position;
} leaf_source;

static hlo_value assemble(hlo_copier *copier, hlo_type type, leaf_source *source)
{
    hlo_shape shape = hlo_type_shape(hlo_module_graph(copier->from), type);

    if (shape.dtype != HLO_TUPLE)
        return source->next(copier, source, hlo_copy_type(copier, type));

    hlo_value *elements = hlo_copier_room(copier, (size_t)shape.rank, sizeof *elements);
    source->name = NULL;
    for (int i = 0; elements && i < shape.rank; i++)
        elements[i] = assemble(copier, (hlo_type)shape.dims[i], source);
    return hlo_build(copier->to, HLO_OP_TUPLE, elements, (size_t)shape.rank, NULL, 0);
}

static hlo_value next_result(hlo_copier *copier, leaf_source *source, hlo_type type)
{
    const hlo_graph *graph = hlo_builder_graph(copier->to);

    type = hlo_type_of(copier->to, source->position);
    if (type && hlo_type_is_unbounded(graph, type) && !copier->from->has_bounded_types)
        hlo_refuse(copier, HLO_UNSUPPORTED, "the shape of its result %s does not follow from the arguments' shapes",
                   hlo_type_text(graph, type).text);
    return source->position++;
}

static hlo_value next_parameter(hlo_copier *copier, leaf_source *source, hlo_type type)
{
    if (source->like && hlo_type_is_unbounded(hlo_builder_graph(copier->to), type))
        type = hlo_type_of(copier->to, source->like[source->position]);
    source->position++;
    return hlo_parameter(copier->to, type, source->name);
}

static hlo_type fitted_type(hlo_copier *copier, hlo_type type, const hlo_tensor *arg, uint32_t position)
{
    const hlo_graph *graph = hlo_builder_graph(copier->to);
    hlo_shape shape = hlo_type_storage(graph, type);

    if (hlo_tensor_count(arg) < 0 || arg->dtype != shape.dtype ||
        !hlo_shapes_agree(shape, hlo_shape_of(arg->dtype, arg->rank, arg->dims)))
        return hlo_builder_fail(copier->to, HLO_INVALID, "argument %" PRIu32 " is %s, but the module expects %s",
                                position, hlo_tensor_text(arg).text, hlo_type_text(graph, type).text);
    return hlo_resized_type(copier->to, type, arg->dims);
}

static hlo_type type_at_bounds(hlo_copier *copier, hlo_type type)
{
    const hlo_graph *graph = hlo_builder_graph(copier->to);
    hlo_shape shape = hlo_type_shape(graph, type);
    int64_t dims[HLO_MAX_RANK];

    for (int d = 0; d < shape.rank; d++)
        dims[d] = shape.dims[d] == HLO_DYNAMIC ? hlo_type_bounds(graph, type).at[d] : shape.dims[d];
    return hlo_resized_type(copier->to, type, dims);
}

/* What one process gets of an argument that holds those of all. */
static hlo_tensor unstacked(hlo_copier *copier, const hlo_tensor *arg, uint32_t position)
{
    const hlo_prepare_options *options = ((const specializer *)copier->user)->options;
    int64_t count = (int64_t)options->replicas * options->partitions;

    if (hlo_tensor_count(arg) >= 0 && arg->rank > 0 && arg->dims[0] == count)
        return (hlo_tensor){arg->dtype, arg->rank - 1, arg->dims + 1, NULL};
    hlo_builder_fail(copier->to, HLO_INVALID,
                     "argument %" PRIu32 " is %s, but needs a leading dimension for the %" PRId64 " processes",
                     position, hlo_tensor_text(arg).text, count);
    return *arg;
}

static hlo_value next_argument(hlo_copier *copier, leaf_source *source, hlo_type type)
{
    specializer *state = copier->user;
    const hlo_graph *graph = hlo_builder_graph(copier->to);

    if (!type || hlo_type_shape(graph, type).dtype == HLO_TOKEN)
        return hlo_build(copier->to, HLO_OP_AFTER_ALL, NULL, 0, NULL, 0);

    uint32_t position = source->position++;
    const hlo_tensor *arg = state->options->args ? &state->options->args[position] : NULL;
    hlo_tensor own;
    if (arg && state->options->replicas) {
        own = unstacked(copier, arg, position);
        arg = &own;
    }

    hlo_type bounded = hlo_type_is_dynamic(graph, type) && !hlo_type_is_unbounded(graph, type) ? type : 0;
    if (arg)
        type = fitted_type(copier, type, arg, position);
    else if (bounded)
        type = type_at_bounds(copier, type);
    else if (hlo_type_is_dynamic(graph, type))
        hlo_builder_fail(copier->to, HLO_UNSUPPORTED,
                         "parameter %" PRIu32 " is %s, so its shape must come from an argument", position,
                         hlo_type_text(graph, type).text);

    hlo_value parameter = hlo_parameter(copier->to, type, source->name);
    if (arg && arg->data)
        hlo_fold_assume(&state->folder, parameter, arg->data);
    /* The ops that follow may count on a buffer at the bound. */
    return bounded ? hlo_build(copier->to, HLO_OP_COPY, &parameter, 1, &HLO_RESULTS(bounded), 1) : parameter;
}

static void open_function(hlo_copier *copier, hlo_function function, leaf_source *source)
{
    const hlo_graph *graph = hlo_module_graph(copier->from);
    hlo_span parameters = graph->functions[function].parameters;

    hlo_begin_function(copier->to, graph->text + copier->from->functions.at[function].name);
    for (size_t i = 0; i < parameters.count && hlo_builder_ok(copier->to, true); i++) {
        hlo_value parameter = hlo_span_id(graph, parameters, i);
        source->name = hlo_parameter_name(copier->from, parameter);
        copier->values[parameter] = assemble(copier, original_type(copier, parameter), source);
    }
}

/* JAX passes a polymorphic module's dimension variables through a loop's state. They must be seen through it. */
static bool is_dimension_variable(const hlo_copier *copier, const hlo_node *op, size_t i)
{
    if (hlo_opcode_of(op) != HLO_OP_WHILE || !copier->from->functions.at[hlo_region_id(op, 1)].is_dynamic)
        return false;

    const hlo_function_record *body = hlo_region(op, 1);
    hlo_shape shape = hlo_operand_shape(op, (int)i);
    return shape.rank == 0 && hlo_dtype_is(shape.dtype, HLO_KIND_INTEGER) &&
           hlo_span_id(op->graph, body->results, i) == hlo_span_id(op->graph, body->parameters, i);
}

static hlo_function flatten_region(hlo_copier *copier, const hlo_node *op, int region, leaves operands)
{
    hlo_function function = hlo_region_id(op, region);
    const hlo_function_record *record = hlo_region(op, region);
    leaf_source source = {next_parameter, hlo_opcode_of(op) == HLO_OP_WHILE ? operands.at : NULL, NULL, 0};

    if (copier->functions[function])
        return copier->functions[function];
    open_function(copier, function, &source);
    for (size_t i = 0; i < record->parameters.count; i++)
        if (is_dimension_variable(copier, op, i))
            copier->values[hlo_span_id(op->graph, record->parameters, i)] = hlo_mapped(copier, op, (int)i);
    hlo_copy_body(copier, function);

    leaves results = flatten_values(copier, record->results);
    hlo_function copy = hlo_end_function(copier->to, results.at, results.count);
    if (copy && !hlo_captures(copier->from, function) && !hlo_captures(copier->to->module, copy) &&
        !copier->from->functions.at[function].is_dynamic)
        copier->functions[function] = copy;
    return copy;
}

static bool copy_flattened(hlo_copier *copier, const hlo_node *op, hlo_opcode as)
{
    leaves operands = flatten_values(copier, op->instr->operands), declared = flatten_result_types(copier, op);
    hlo_function *regions = hlo_copier_room(copier, op->instr->regions.count, sizeof *regions);
    hlo_draft draft = {
        as, 0, operands.at, regions, declared.at, operands.count, op->instr->regions.count, declared.count};

    for (int i = 0; regions && i < hlo_region_count(op); i++)
        regions[i] = flatten_region(copier, op, i, operands);
    if (!regions || !hlo_draft_of(copier, op, &draft))
        return true;
    if (as != hlo_opcode_of(op))
        draft.attrs = 0;

    leaf_source source = {next_result, NULL, NULL, hlo_add_instr(copier->to, &draft)};
    for (int i = 0; i < hlo_result_count(op) && hlo_builder_ok(copier->to, true); i++) {
        hlo_value result = assemble(copier, hlo_result_type(op, i), &source);
        copier->values[hlo_result_value(op, i)] =
            is_dimension_variable(copier, op, (size_t)i) ? hlo_mapped(copier, op, i) : result;
    }
    return true;
}

static bool map_results_to(hlo_copier *copier, const hlo_node *op, hlo_span values)
{
    for (int i = 0; i < hlo_result_count(op); i++)
        copier->values[hlo_result_value(op, i)] = copier->values[hlo_span_id(op->graph, values, (size_t)i)];
    return true;
}

static bool specialize_call(hlo_copier *copier, const hlo_node *op)
{
    const specializer *state = copier->user;
    hlo_function callee = hlo_region_id(op, 0);
    const hlo_function_info *info = &copier->from->functions.at[callee];
    uint64_t small = state->options->kernels == HLO_KERNELS_TILE ? SMALL_CALLEE_FOR_TILES : SMALL_CALLEE;

    if (info->uses > 1 && info->weight > small && !info->is_dynamic && !hlo_captures(copier->from, callee))
        return copy_flattened(copier, op, HLO_OP_CALL);
    if (info->weight > hlo_builder_config(copier->to)->max_instructions && info->is_dynamic)
        return hlo_refuse(copier, HLO_LIMIT, "inlined, the callee exceeds the limit of %" PRIu64 " instructions",
                          hlo_builder_config(copier->to)->max_instructions);
    for (int i = 0; i < hlo_operand_count(op); i++)
        copier->values[hlo_span_id(op->graph, hlo_region(op, 0)->parameters, (size_t)i)] = hlo_mapped(copier, op, i);
    hlo_copy_body(copier, callee);
    return map_results_to(copier, op, hlo_region(op, 0)->results);
}

/* A shape may come from the data of an argument. Unless that is frozen, each run must then check that it still would.
 */
static bool refine(hlo_copier *copier, const hlo_node *op)
{
    specializer *state = copier->user;
    size_t earlier = state->folder.assumed.count;
    bool is_refined = hlo_refine(copier, &state->folder, op);

    if (is_refined && !state->is_for_backend && !state->options->freezes_args)
        hlo_fold_emit_checks(&state->folder, earlier);
    state->folder.assumed.count = earlier;
    return is_refined;
}

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
    specializer *state = copier->user;

    switch (hlo_opcode_of(op)) {
    case HLO_OP_CONSTANT:
    case HLO_OP_TUPLE: return false;
    case HLO_OP_GET_TUPLE_ELEMENT: {
        hlo_node tuple = hlo_definition(copier->to->module, hlo_mapped(copier, op, 0));
        return hlo_map_results(copier, op, hlo_operand_value(&tuple, (int)hlo_attr_int(op, ELEMENT_INDEX)));
    }
    case HLO_OP_COPY:
        if (state->keeps_annotations &&
            *hlo_annotation(copier->from, hlo_on_value(hlo_result_value(op, 0)), HLO_SDY_OP))
            return copy_flattened(copier, op, HLO_OP_COPY);
        return map_results_to(copier, op, op->instr->operands);
    case HLO_OP_OPTIMIZATION_BARRIER: return map_results_to(copier, op, op->instr->operands);
    case HLO_OP_CALL:
    case HLO_OP_COMPOSITE:
    case HLO_OP_FUSION: return specialize_call(copier, op);
    default:
        return (!state->keeps_annotations && hlo_expand_shard_map(copier, &state->outliner, op)) ||
               refine(copier, op) || copy_flattened(copier, op, hlo_opcode_of(op));
    }
}

static hlo_function copy_entry(hlo_copier *copier)
{
    specializer *state = copier->user;
    hlo_function entry = copier->from->entry;
    leaf_source source = {next_argument, NULL, NULL, 0};
    size_t kept = 0;

    state->folder.builder = copier->to;
    state->outliner.is_possible = !state->is_for_backend && !state->options->replicas && hlo_can_outline_maps(copier);
    copier->to->refines = true;
    open_function(copier, entry, &source);
    hlo_copy_body(copier, entry);

    leaves results = flatten_values(copier, hlo_module_graph(copier->from)->functions[entry].results);
    for (size_t i = 0; i < results.count; i++)
        if (hlo_shape_of_value(copier->to, results.at[i]).dtype != HLO_TOKEN)
            results.at[kept++] = results.at[i];
    return hlo_end_function(copier->to, results.at, kept);
}

static bool drops_annotations(hlo_copier *copier, hlo_bearer bearer)
{
    (void)bearer;
    return !((const specializer *)copier->user)->keeps_annotations;
}

static hlo_status specialize(const hlo_module *module, specializer state, hlo_module **copy, hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = rewrite, .copy_entry = copy_entry, .drops_annotations = drops_annotations};
    const hlo_prepare_options *options = state.options;

    if (options->args && options->arg_count != module->parameters.count)
        return hlo_fail(diag, HLO_INVALID, "the module expects %zu arguments, but got %zu", module->parameters.count,
                        options->arg_count);

    hlo_status status = hlo_copy_module(module, &pass, &state, copy, diag);
    hlo_folder_release(&state.folder, &module->store.config);
    return status;
}

hlo_status hlo_specialize(const hlo_module *module, const hlo_prepare_options *options, hlo_module **copy,
                          hlo_diag *diag)
{
    return specialize(module, (specializer){.options = options}, copy, diag);
}

hlo_status hlo_flatten(const hlo_module *module, const hlo_tensor *args, size_t arg_count, hlo_module **copy,
                       hlo_diag *diag)
{
    /* The tile path's setting inlines the most. */
    hlo_prepare_options options = {.kernels = HLO_KERNELS_TILE, .args = args, .arg_count = arg_count};

    /* Between the calls that mark the edges of a shard_map, each device has a value of its own, so no cut could go
     * there. Such a module becomes the program that each device runs, to which shardings do not apply. */
    bool keeps_annotations = !hlo_has_shard_map_calls(module);
    return specialize(
        module, (specializer){.options = &options, .is_for_backend = true, .keeps_annotations = keeps_annotations},
        copy, diag);
}
