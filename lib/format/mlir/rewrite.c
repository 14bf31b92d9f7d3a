/* The ops that differ from their row in the op table, or that have none and become other ops. */
#include "format/mlir/rewrite.h"
#include "format/number.h"
#include "graph/emit.h"
#include "op/layouts.h"

static hlo_value finish_as(mlir_step *step, hlo_opcode opcode)
{
    return hlo_mlir_finish(step, opcode, step->operands, step->op->operand_count);
}

static hlo_value build_row(mlir_step *step)
{
    hlo_mlir_add_attrs(step, step->op->kind->opcode);
    return finish_as(step, step->op->kind->opcode);
}

/* The attribute `value`, as a constant of `type`. A quantized one holds the integers that it stores. If it is what a
 * check expects, a mismatch is laid at the check's operand, since that is what the user has to mend. */
static hlo_value build_value(mlir_step *step, hlo_type type, bool is_expectation)
{
    mlir_file *file = step->file;
    mlir_attr *value = hlo_mlir_get(step->op->attrs, "value");

    if (!value || value->kind < MLIR_LITERAL)
        return MLIR_FAIL(file, "%s needs a dense tensor as its value", step->op->kind->name);
    hlo_blob blob = hlo_mlir_elements(file, value);
    hlo_type own = hlo_mlir_build_type(file, value->type);
    if (!mlir_ok(file))
        return 0;

    const hlo_graph *graph = hlo_builder_graph(step->builder);
    hlo_shape stored = hlo_type_storage(graph, type), given = hlo_type_storage(graph, own);
    bool is_storage = hlo_type_quantization(graph, type).count && hlo_dtype_is(given.dtype, HLO_KIND_INTEGER) &&
                      hlo_dtypes[given.dtype].bits == hlo_dtypes[stored.dtype].bits && hlo_shapes_agree(stored, given);
    bool fits = own == type || is_storage;
    if (!fits && is_expectation)
        return MLIR_FAIL(file, "the check expects a value of type %s, but gets one of type %s",
                         hlo_type_text(graph, own).text, hlo_type_text(graph, type).text);
    if (!fits)
        return MLIR_FAIL(file, "the value has type %s, but must have type %s", hlo_type_text(graph, own).text,
                         hlo_type_text(graph, type).text);
    return hlo_constant_in_place(step->builder, type, blob.data, blob.size);
}

static hlo_value build_constant(mlir_step *step)
{
    const mlir_attr *value = hlo_mlir_get(step->op->attrs, "value");

    if (hlo_mlir_has_scalars(step->op->kind) && value && value->kind == MLIR_INT)
        return hlo_emit_int(step->builder, result_shape(step).dtype, value->integer);
    if (hlo_mlir_has_scalars(step->op->kind) && value && value->kind == MLIR_FLOAT)
        return hlo_emit_real(step->builder, result_shape(step).dtype, value->real);
    return build_value(step, step->types[0], false);
}

/* As a list of layouts (op/layouts.h). With none, it holds one empty layout, which says that all are row-major. */
static void add_layouts(mlir_step *step, const char *name, bool is_never_empty)
{
    mlir_file *file = step->file;
    const mlir_attr *layouts = hlo_mlir_get(step->op->attrs, name);
    size_t mark = file->ints.count;

    if (layouts && layouts->kind != MLIR_LIST)
        MLIR_FAIL(file, "the attribute %s must be a list of tensors", name);
    for (size_t i = 0; i < hlo_mlir_item_count(layouts) && mlir_ok(file); i++) {
        hlo_list order = hlo_mlir_ints_of(file, layouts->entries[i].value, name);
        if (order.count > HLO_MAX_RANK || hlo_layout_order(order).count < order.count)
            MLIR_FAIL(file, "each of %s must list the dimensions of a tensor", name);
        MLIR_PUSH(file, &file->ints, order.count);
        hlo_builder_ok(file->builder, HLO_EXTEND(file->config, &file->ints, order.at, (size_t)order.count));
    }
    if (is_never_empty && file->ints.count == mark)
        MLIR_PUSH(file, &file->ints, 0);
    hlo_mlir_add_list(step, name, hlo_mlir_take_ints(file, mark));
}

static hlo_value build_custom_call(mlir_step *step)
{
    const mlir_attr *attrs = step->op->attrs;
    const mlir_attr *config = hlo_mlir_get(attrs, "mhlo.backend_config");
    const mlir_attr *frontend = hlo_mlir_get(attrs, "mhlo.frontend_attributes");

    hlo_mlir_add_attrs(step, HLO_OP_CUSTOM_CALL);
    /* An MHLO op that travels as a call keeps its attributes here. */
    config = config ? config : hlo_mlir_get(attrs, "mhlo.attributes");
    if (config && config->kind == MLIR_DICT && config->count)
        hlo_mlir_add_text(step, "backend_config", hlo_mlir_spell(step->file, config));
    if (frontend && frontend->kind == MLIR_DICT && frontend->count)
        hlo_mlir_add_text(step, "frontend_attributes", hlo_mlir_spell_frontend_attributes(step->file, frontend));
    add_layouts(step, "operand_layouts", true);
    add_layouts(step, "result_layouts", false);
    hlo_mlir_add_text(step, "sharding", hlo_mlir_sharding_of_call(step));
    return finish_as(step, HLO_OP_CUSTOM_CALL);
}

/* MHLO has the order of the dimensions in attributes, but tiles only in the text of the result's xla_shape. */
static hlo_value build_bitcast(mlir_step *step)
{
    mlir_attr *source = hlo_mlir_get(step->op->attrs, "source_layout");
    mlir_text shape = hlo_mlir_get_text(step->op->attrs, "xla_shape");

    for (size_t i = 1; i < shape.length; i++)
        if (shape.at[i - 1] == ':' && shape.at[i] == 'T')
            return MLIR_REFUSE(step->file, "the result of mhlo.bitcast has tiles, but MHLO does not keep those of its "
                                           "operand; give the module as HLO");
    hlo_mlir_add_attrs(step, HLO_OP_BITCAST);
    if (source)
        hlo_mlir_add_list(step, "operand_layout", hlo_mlir_ints_of(step->file, source, "source_layout"));
    return finish_as(step, HLO_OP_BITCAST);
}

/* Before a send or a recv had its pairs as a property, they were a frontend attribute. */
static hlo_value build_transfer(mlir_step *step)
{
    mlir_file *file = step->file;
    mlir_text pairs = hlo_mlir_get_text(hlo_mlir_get(step->op->attrs, "mhlo.frontend_attributes"),
                                        "_xla_send_recv_source_target_pairs");
    const char *cursor = hlo_bump_copy(&file->records, pairs.at, pairs.length);
    size_t mark = file->ints.count;

    hlo_mlir_add_attrs(step, step->op->kind->opcode);
    for (int64_t id; hlo_builder_ok(step->builder, cursor != NULL) && hlo_next_listed_number(&cursor, &id);)
        MLIR_PUSH(file, &file->ints, id);
    if (file->ints.count > mark)
        hlo_mlir_add_list(step, "source_target_pairs", hlo_mlir_take_ints(file, mark));
    return finish_as(step, step->op->kind->opcode);
}

static hlo_text check_config(const mlir_op *op, mlir_text target)
{
    const mlir_attr *tolerance = hlo_mlir_get(op->attrs, "tolerance");
    hlo_text config = {""};

    if (mlir_is(target, "check.expect_almost_eq")) {
        const double default_tolerance = 0.0001;
        double limit = default_tolerance;
        if (tolerance)
            limit =
                tolerance->kind == MLIR_FLOAT ? tolerance->real : (double)hlo_mlir_get_int(op->attrs, "tolerance", 0);
        hlo_append(config.text, sizeof config.text, "{tolerance = %s}", hlo_float_text(HLO_F64, limit).text);
    } else if (mlir_is(target, "check.expect_close")) {
        hlo_append(config.text, sizeof config.text,
                   "{min_ulp_difference = %" PRIu64 ", max_ulp_difference = %" PRIu64 "}",
                   (uint64_t)hlo_mlir_get_int(op->attrs, "min_ulp_difference", 0),
                   (uint64_t)hlo_mlir_get_int(op->attrs, "max_ulp_difference", 1));
    }
    return config;
}

/* A check becomes a custom call on the actual and the expected tensor, for the host to judge. */
static hlo_value build_check(mlir_step *step)
{
    mlir_text target = mlir_text_of(step->op->kind->name);
    hlo_value operands[2] = {step->operands[0], 0};

    if (step->op->operand_count == 2) {
        operands[1] = step->operands[1];
    } else {
        operands[1] = build_value(step, hlo_type_of(step->builder, operands[0]), true);
        target.length -= strlen("_const");
    }
    hlo_text config = check_config(step->op, target);
    hlo_mlir_add_text(step, "call_target_name", target);
    hlo_mlir_add_text(step, "backend_config", mlir_text_of(config.text));
    hlo_mlir_add_int(step, "has_side_effect", 1);
    return hlo_mlir_finish(step, HLO_OP_CUSTOM_CALL, operands, 2);
}

static hlo_value build_run_parallel(mlir_step *step)
{
    const mlir_attr *programs = hlo_mlir_get(step->op->attrs, "programs");
    size_t partitions = programs->count ? programs->entries[0].value->count : 0;

    for (size_t i = 0; i < programs->count; i++)
        if (programs->entries[i].value->count != partitions)
            return MLIR_FAIL(step->file, "every replica must have as many programs as the first, which has %zu",
                             partitions);
    hlo_mlir_add_int(step, "num_replicas", (int64_t)programs->count);
    hlo_mlir_add_int(step, "num_partitions", (int64_t)partitions);
    hlo_mlir_add_int(step, "infeed_count", (int64_t)hlo_mlir_item_count(hlo_mlir_get(step->op->attrs, "infeed")));
    return finish_as(step, HLO_OP_RUN_PARALLEL);
}

static hlo_value build_manual_computation(mlir_step *step)
{
    hlo_mlir_add_manual_attrs(step);
    return finish_as(step, HLO_OP_MANUAL_COMPUTATION);
}

static hlo_value build_named_computation(mlir_step *step)
{
    return finish_as(step, HLO_OP_CALL);
}

/* The region takes a carry whole, and an input without its scanned dimension. */
static hlo_value build_scan(mlir_step *step)
{
    const mlir_region *region = step->op->regions;
    int64_t carries = 0;

    for (size_t i = 0; region && i < region->arguments.count && i < step->op->operand_count; i++)
        carries += step->file->values.at[region->arguments.first + i].type->dims.count == operand_shape(step, i).rank;
    hlo_mlir_add_int(step, "num_carries", carries);
    return build_row(step);
}

/* StableHLO does not count the strides while a shape is dynamic, and modules exist that repeat the last one. */
static hlo_value build_dynamic_conv(mlir_step *step)
{
    hlo_list strides = hlo_mlir_ints_of(step->file, hlo_mlir_get(step->op->attrs, "window_strides"), "window_strides");
    hlo_shape input = operand_shape(step, 0);

    while (input.count == HLO_DYNAMIC && strides.count > hlo_max(input.rank - 2, 1) &&
           strides.at[strides.count - 1] == strides.at[strides.count - 2])
        strides.count--;
    hlo_mlir_add_attrs(step, HLO_OP_DYNAMIC_CONV);
    hlo_mlir_add_list(step, "window_strides", strides);
    return finish_as(step, HLO_OP_DYNAMIC_CONV);
}

static hlo_value build_dot(mlir_step *step)
{
    hlo_mlir_add_attrs(step, HLO_OP_DOT_GENERAL);
    hlo_mlir_add_int(step, "lhs_contracting_dimensions", operand_shape(step, 0).rank - 1);
    hlo_mlir_add_int(step, "rhs_contracting_dimensions", 0);
    return finish_as(step, HLO_OP_DOT_GENERAL);
}

/* The sizes are those of new leading dimensions. */
static hlo_value build_broadcast(mlir_step *step)
{
    hlo_list sizes = hlo_mlir_ints_of(step->file, hlo_mlir_get(step->op->attrs, "broadcast_sizes"), "broadcast_sizes");
    hlo_shape operand = operand_shape(step, 0), result = result_shape(step);
    bool agrees = result.rank - operand.rank == sizes.count;
    int64_t room[HLO_MAX_RANK];

    for (int d = 0; agrees && d < result.rank; d++)
        agrees = hlo_dims_agree(result.dims[d], d < sizes.count ? sizes.at[d] : operand.dims[d - sizes.count]);
    if (!agrees)
        return MLIR_FAIL(step->file, "broadcasting %s by the sizes %s does not give %s", hlo_shape_text(operand).text,
                         hlo_list_text(sizes).text, hlo_shape_text(result).text);
    hlo_mlir_add_list(step, "broadcast_dimensions", range(sizes.count, operand.rank, room));
    return finish_as(step, HLO_OP_BROADCAST);
}

/* result[b, i, j, k] = operand[b, i, index[b, j], k], where i runs up to dimension `dim`. */
static hlo_value build_index_select(mlir_step *step)
{
    hlo_shape operand = operand_shape(step, 0), index = operand_shape(step, 1);
    int64_t dim = hlo_mlir_get_int(step->op->attrs, "dim", 0),
            batch = hlo_mlir_get_int(step->op->attrs, "batch_dims", 0);
    int64_t batching[HLO_MAX_RANK], offsets[HLO_MAX_RANK], sizes[HLO_MAX_RANK];
    int offset_count = 0;

    dim += dim < 0 ? operand.rank : 0;
    batch += batch < 0 ? index.rank : 0;
    if (batch < 0 || batch > dim || batch > index.rank || dim >= operand.rank)
        return MLIR_FAIL(step->file, "dim %" PRId64 " or batch_dims %" PRId64 " is out of range", dim, batch);
    for (int d = 0; d < operand.rank; d++) {
        bool is_sliced = d < batch || d == dim;

        sizes[d] = is_sliced ? operand.dims[d] != 0 : operand.dims[d];
        if (!is_sliced)
            offsets[offset_count++] = d < dim ? d : d - 1 + index.rank - batch;
    }
    hlo_mlir_add_list(step, "offset_dims", (hlo_list){offsets, offset_count});
    hlo_mlir_add_list(step, "operand_batching_dims", range(0, batch, batching));
    hlo_mlir_add_list(step, "start_indices_batching_dims", range(0, batch, batching));
    hlo_mlir_add_list(step, "slice_sizes", (hlo_list){sizes, operand.rank});
    hlo_mlir_add_int(step, "collapsed_slice_dims", dim);
    hlo_mlir_add_int(step, "start_index_map", dim);
    hlo_mlir_add_int(step, "index_vector_dim", index.rank);
    return finish_as(step, HLO_OP_GATHER);
}

static hlo_value build_cross_replica_sum(mlir_step *step)
{
    hlo_function adder = hlo_emit_adder(step->builder, operand_shape(step, 0).dtype);

    step->attrs[step->attr_count++] = (hlo_attr){NULL, HLO_ATTR_REGIONS, 1, &adder};
    hlo_mlir_add_attrs(step, HLO_OP_ALL_REDUCE);
    return finish_as(step, HLO_OP_ALL_REDUCE);
}

/* clang-format off */
static const mlir_rewrite as_its_row = {"", MLIR_BUILD, build_row, ANY, ANY};
static const mlir_rewrite unknown = {"", MLIR_UNKNOWN, NULL, ANY, ANY};

static const mlir_rewrite rewrites[] = {
    {"stablehlo.constant",           MLIR_BUILD,   build_constant,               0,   1},
    {"stablehlo.custom_call",        MLIR_BUILD,   build_custom_call,            ANY, ANY},
    {"stablehlo.bitcast",            MLIR_BUILD,   build_bitcast,                ANY, ANY},
    {"stablehlo.send",               MLIR_BUILD,   build_transfer,               ANY, ANY},
    {"stablehlo.recv",               MLIR_BUILD,   build_transfer,               ANY, ANY},
    {"stablehlo.dynamic_conv",       MLIR_BUILD,   build_dynamic_conv,           3,   1},
    {"stablehlo.dot",                MLIR_BUILD,   build_dot,                    2,   1},
    {"stablehlo.einsum",             MLIR_BUILD,   hlo_mlir_build_einsum,        2,   1},
    {"stablehlo.unary_einsum",       MLIR_BUILD,   hlo_mlir_build_einsum,        1,   1},
    {"stablehlo.broadcast",          MLIR_BUILD,   build_broadcast,              1,   1},
    {"stablehlo.torch_index_select", MLIR_BUILD,   build_index_select,           2,   1},
    {"stablehlo.cross-replica-sum",  MLIR_BUILD,   build_cross_replica_sum,      1,   1},
    {"stablehlo.async_start",        MLIR_INLINE,  NULL,                         ANY, ANY},
    {"stablehlo.async_done",         MLIR_PASS_ON, NULL,                         ANY, ANY},
    {"stablehlo.add_dependency",     MLIR_PASS_ON, NULL,                         ANY, ANY},
    {"stablehlo.domain",             MLIR_PASS_ON, NULL,                         ANY, ANY},
    {"builtin.unrealized_*",         MLIR_PASS_ON, NULL,                         ANY, ANY},
    {"chlo.scan",                    MLIR_BUILD,   build_scan,                   ANY, ANY},
    {"chlo.constant_like",           MLIR_BUILD,   hlo_mlir_build_constant_like, 1,   1},
    {"chlo.broadcast_*",             MLIR_BUILD,   hlo_mlir_build_broadcasting,  ANY, 1},
    {"sdy.manual_computation",       MLIR_BUILD,   build_manual_computation,     ANY, ANY},
    {"sdy.named_computation",        MLIR_BUILD,   build_named_computation,      ANY, ANY},
    {"sdy.*",                        MLIR_PASS_ON, NULL,                         ANY, ANY},
    {"check.expect_eq",              MLIR_BUILD,   build_check,                  2,   0},
    {"check.expect_eq_const",        MLIR_BUILD,   build_check,                  1,   0},
    {"check.expect_almost_eq",       MLIR_BUILD,   build_check,                  2,   0},
    {"check.expect_almost_eq_const", MLIR_BUILD,   build_check,                  1,   0},
    {"check.expect_close",           MLIR_BUILD,   build_check,                  2,   0},
    {"interpreter.run_parallel",     MLIR_BUILD,   build_run_parallel,           ANY, ANY},
    {"interpreter.print",            MLIR_PASS_ON, NULL,                         ANY, ANY},
    {"interpreter.probe",            MLIR_PASS_ON, NULL,                         ANY, ANY},
    {"arith.constant",               MLIR_BUILD,   build_constant,               0,   1},
    {"shape.assuming",               MLIR_INLINE,  NULL,                         ANY, ANY},
};
/* clang-format on */

mlir_treatment hlo_mlir_treatment_of(mlir_kind *kind)
{
    for (size_t i = 0; !kind->rewrite && i < HLO_COUNT(rewrites); i++)
        if (hlo_mlir_matches(rewrites[i].name, mlir_text_of(kind->name)))
            kind->rewrite = &rewrites[i];
    if (!kind->rewrite)
        kind->rewrite = hlo_mlir_scalar_rewrite(kind->name);
    if (!kind->rewrite)
        kind->rewrite = kind->opcode ? &as_its_row : &unknown;
    return kind->rewrite->treatment;
}

void hlo_mlir_refuse_op(mlir_file *file, const mlir_kind *kind)
{
    if (strcmp(kind->name, "func.return") == 0)
        MLIR_FAIL(file, "a return must be the last op of its function or region");
    else
        MLIR_REFUSE(file, "unknown op %.*s: it is not one of the StableHLO, CHLO or MHLO ops that libhlo evaluates",
                    MLIR_SHOW(kind->spelling));
}

hlo_value hlo_mlir_build_op(mlir_step *step)
{
    const mlir_op *op = step->op;
    const mlir_rewrite *rewrite = op->kind->rewrite;

    if (rewrite->operand_count != ANY && op->operand_count != (size_t)rewrite->operand_count)
        return MLIR_FAIL(step->file, "%s takes %d operands, but has %zu", op->kind->name, rewrite->operand_count,
                         op->operand_count);
    if (rewrite->result_count != ANY && op->results.count != (uint32_t)rewrite->result_count)
        return MLIR_FAIL(step->file, "%s gives %d results, but has %zu", op->kind->name, rewrite->result_count,
                         (size_t)op->results.count);
    /* What these become depends on their shapes. */
    for (size_t i = 0; rewrite->result_count == 1 && i <= op->operand_count; i++)
        if ((i < op->operand_count ? operand_shape(step, i) : result_shape(step)).dtype == HLO_TUPLE)
            return MLIR_FAIL(step->file, "%s works on tensors, not on tuples", op->kind->name);
    return rewrite->build(step);
}
