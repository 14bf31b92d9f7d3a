/* Shape rules of the ops that processes use to reach each other and the host. The size of the grid is known only to
 * the run_parallel around them, so their kernels check what depends on it. */
#include "op/frame.h"
#include "op/groups.h"
#include "op/rule.h"

enum { IDS_PER_SWEEP = 1024 };

/* That every `step`th id from `first` on is a different process, or `lowest`. With no memory to sort in, it sweeps the
 * list once for each range of ids. */
static hlo_status check_ids(const hlo_rule *rule, int attr, int first, int step, int64_t lowest)
{
    hlo_list ids = hlo_attr_list(rule->op, attr);
    const char *name = hlo_attr_name(rule->op, attr);

    for (int64_t base = 0, highest = 0; base <= highest; base += IDS_PER_SWEEP) {
        uint8_t seen[IDS_PER_SWEEP / 8] = {0};
        for (int i = first; i < ids.count; i += step) {
            int64_t id = ids.at[i];
            HLO_REQUIRE(rule, id >= lowest && id < HLO_MAX_PROCESSES, "%s: %" PRId64 " is out of range", name, id);
            highest = hlo_max(highest, id);
            if (id < base || id >= base + IDS_PER_SWEEP)
                continue;
            HLO_REQUIRE(rule, !(seen[(id - base) / 8] >> id % 8 & 1), "%s: %" PRId64 " is named twice", name, id);
            seen[(id - base) / 8] |= (uint8_t)(1 << id % 8);
        }
    }
    return HLO_OK;
}

static hlo_status check_tensors(const hlo_rule *rule, const hlo_node *op)
{
    HLO_REQUIRE(rule, hlo_operand_count(op) > 0, "it takes at least one operand");
    for (int i = 0; i < hlo_operand_count(op); i++)
        HLO_TRY(hlo_check_kind(rule, i, HLO_KIND_ANY));
    return HLO_OK;
}

static hlo_status check_groups(const hlo_rule *rule, const hlo_node *op)
{
    hlo_list ids = hlo_attr_list(op, GROUP_MEMBERS);
    int64_t size = hlo_attr_int(op, GROUP_SIZE);

    HLO_REQUIRE(rule, ids.count == 0 || (size > 0 && ids.count % size == 0),
                "replica_groups holds %d ids, which are not groups of %" PRId64, ids.count, size);
    for (int i = 1; i < ids.count; i++)
        HLO_REQUIRE(rule, i % size == 0 || ids.at[i] < 0 || ids.at[i - 1] >= 0,
                    "replica_groups: -1 can only fill up the end of a group");
    HLO_REQUIRE(rule, !hlo_attr_int(op, GROUP_GLOBAL_IDS) || hlo_attr_int(op, GROUP_CHANNEL) > 0,
                "use_global_device_ids needs a positive channel_id");
    HLO_TRY(check_ids(rule, GROUP_MEMBERS, 0, 1, -1));
    return check_tensors(rule, op);
}

static hlo_status check_pairs(const hlo_rule *rule, const hlo_node *op)
{
    HLO_REQUIRE(rule, hlo_attr_list(op, CHANNEL_PAIRS).count % 2 == 0, "source_target_pairs must hold pairs");
    HLO_TRY(check_ids(rule, CHANNEL_PAIRS, 0, 2, 0));
    return check_ids(rule, CHANNEL_PAIRS, 1, 2, 0);
}

static hlo_status yield_operands(hlo_rule *rule, const hlo_node *op, int count)
{
    for (int i = 0; i < count; i++)
        HLO_TRY(hlo_yield_type(rule, hlo_operand_type(op, i)));
    return HLO_OK;
}

hlo_status hlo_infer_process_id(hlo_rule *rule, const hlo_node *op)
{
    (void)op;
    return hlo_yield(rule, HLO_U32, 0, NULL);
}

/* The region's type, except that XLA lets floats be folded in another precision than they are kept in. */
static hlo_status folded_dtype(hlo_rule *rule, const hlo_node *op, int i, hlo_dtype *dtype)
{
    hlo_type declared = hlo_declared_type(rule, i);

    HLO_TRY(hlo_check_regions(rule, 1));
    HLO_TRY(hlo_check_combiner(rule, 0, i, 1));
    *dtype = hlo_region_result_dtype(op, 0, 0);
    if (!rule->in_program && declared && hlo_dtype_is(*dtype, HLO_KIND_FLOAT) &&
        hlo_type_shape(op->graph, declared).dtype == hlo_operand_shape(op, i).dtype)
        *dtype = hlo_operand_shape(op, i).dtype;
    return HLO_OK;
}

static hlo_status yield_folded(hlo_rule *rule, const hlo_node *op, int count)
{
    hlo_dtype dtype;

    for (int i = 0; i < count; i++) {
        HLO_TRY(folded_dtype(rule, op, i, &dtype));
        HLO_TRY(hlo_yield_like(rule, dtype, hlo_operand_shape(op, i)));
    }
    return HLO_OK;
}

hlo_status hlo_infer_all_reduce(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(check_groups(rule, op));
    return yield_folded(rule, op, hlo_operand_count(op));
}

/* Gives result i, whose dimension is its operand's times or over the size of a group. */
static hlo_status yield_scaled(hlo_rule *rule, const hlo_node *op, int i, hlo_dtype dtype, bool grows)
{
    bool is_counted = hlo_attr_list(op, GROUP_MEMBERS).count && hlo_grouping_of(op) != HLO_CROSS_REPLICA_AND_PARTITION;
    int64_t members = hlo_attr_int(op, GROUP_SIZE), d = hlo_attr_int(op, GROUP_DIMENSION);
    hlo_shape in = hlo_operand_shape(op, i), declared;
    hlo_dims dims;

    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, in.rank, GROUP_DIMENSION));
    hlo_dims_of(&dims, in);
    if (!is_counted) {
        HLO_TRY(hlo_declared_shape(rule, i, &declared));
        dims.at[d] = declared.rank == in.rank ? declared.dims[d] : HLO_DYNAMIC;
    } else if (in.dims[d] != HLO_DYNAMIC) {
        HLO_REQUIRE(rule, grows || in.dims[d] % members == 0,
                    "dimension %" PRId64 " of %s cannot be split among %" PRId64 " processes", d,
                    hlo_operand_text(op, i).text, members);
        dims.at[d] = grows ? hlo_saturating_mul(in.dims[d], members) : in.dims[d] / members;
    }
    return hlo_yield_dims(rule, dtype, &dims);
}

hlo_status hlo_infer_all_gather(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(check_groups(rule, op));
    for (int i = 0; i < hlo_operand_count(op); i++)
        HLO_TRY(yield_scaled(rule, op, i, hlo_operand_shape(op, i).dtype, true));
    return HLO_OK;
}

hlo_status hlo_infer_reduce_scatter(hlo_rule *rule, const hlo_node *op)
{
    hlo_dtype dtype;

    HLO_TRY(check_groups(rule, op));
    for (int i = 0; i < hlo_operand_count(op); i++) {
        HLO_TRY(folded_dtype(rule, op, i, &dtype));
        HLO_TRY(yield_scaled(rule, op, i, dtype, false));
    }
    return HLO_OK;
}

static hlo_status yield_exchanged(hlo_rule *rule, const hlo_node *op, int i)
{
    int64_t split = hlo_attr_int(op, GROUP_DIMENSION), concat = hlo_attr_int(op, GROUP_CONCAT_DIMENSION);
    int64_t count = hlo_attr_int(op, GROUP_SPLIT_COUNT);
    hlo_shape in = hlo_operand_shape(op, i);
    hlo_dims dims;

    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, in.rank, GROUP_DIMENSION));
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, in.rank, GROUP_CONCAT_DIMENSION));
    hlo_dims_of(&dims, in);
    if (dims.at[split] != HLO_DYNAMIC) {
        HLO_REQUIRE(rule, dims.at[split] % count == 0, "dimension %" PRId64 " of %s cannot be split in %" PRId64, split,
                    hlo_operand_text(op, i).text, count);
        dims.at[split] /= count;
    }
    if (dims.at[concat] != HLO_DYNAMIC)
        dims.at[concat] = hlo_saturating_mul(dims.at[concat], count);
    return hlo_yield_dims(rule, in.dtype, &dims);
}

hlo_status hlo_infer_all_to_all(hlo_rule *rule, const hlo_node *op)
{
    bool is_tuple_form = hlo_attr_int(op, GROUP_DIMENSION) == -1;
    int64_t count = hlo_attr_int(op, GROUP_SPLIT_COUNT);

    HLO_TRY(check_groups(rule, op));
    HLO_TRY(hlo_check_at_least(rule, GROUP_SPLIT_COUNT, 1));
    HLO_REQUIRE(rule, !hlo_attr_list(op, GROUP_MEMBERS).count || hlo_attr_int(op, GROUP_SIZE) == count,
                "split_count %" PRId64 " is not the size of a group", count);
    HLO_REQUIRE(rule, !is_tuple_form || hlo_operand_count(op) == count,
                "it takes one operand for each of a group's %" PRId64 " processes", count);
    for (int i = 0; i < hlo_operand_count(op); i++) {
        if (is_tuple_form) {
            HLO_TRY(hlo_check_same_dtype(rule, 0, i));
            HLO_TRY(hlo_check_same_shape(rule, 0, i));
        }
        HLO_TRY(is_tuple_form ? hlo_yield_type(rule, hlo_operand_type(op, i)) : yield_exchanged(rule, op, i));
    }
    return HLO_OK;
}

hlo_status hlo_infer_ragged_all_to_all(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(check_groups(rule, op));
    HLO_TRY(hlo_check_same_dtype(rule, 0, 1));

    hlo_shape input = hlo_operand_shape(op, 0), output = hlo_operand_shape(op, 1);
    bool rows_agree = input.rank > 0 && input.rank == output.rank;
    for (int d = 1; rows_agree && d < input.rank; d++)
        rows_agree = hlo_dims_agree(input.dims[d], output.dims[d]);
    HLO_REQUIRE(rule, rows_agree, "the input %s and the output %s must have rows of one shape",
                hlo_operand_text(op, 0).text, hlo_operand_text(op, 1).text);
    for (int i = 2; i < hlo_operand_count(op); i++) {
        HLO_TRY(hlo_check_kind(rule, i, HLO_KIND_INTEGER));
        HLO_TRY(hlo_check_same_shape(rule, 2, i));
    }
    return hlo_yield_type(rule, hlo_operand_type(op, 1));
}

/* With dynamic roots, the last operand has a position in the group for each of the others. */
hlo_status hlo_infer_rooted(hlo_rule *rule, const hlo_node *op)
{
    int count = hlo_operand_count(op) - (hlo_attr_int(op, GROUP_DYNAMIC_ROOT) != 0);

    HLO_TRY(check_groups(rule, op));
    HLO_REQUIRE(rule, count > 0, "it takes at least one operand besides the roots");
    if (count < hlo_operand_count(op))
        HLO_TRY(hlo_check_index_vector(rule, count, count));
    return hlo_opcode_of(op) == HLO_OP_COLLECTIVE_REDUCE ? yield_folded(rule, op, count)
                                                         : yield_operands(rule, op, count);
}

hlo_status hlo_infer_collective_permute(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(check_pairs(rule, op));
    HLO_TRY(check_tensors(rule, op));
    return yield_operands(rule, op, hlo_operand_count(op));
}

static hlo_status check_transfer(const hlo_rule *rule, const hlo_node *op)
{
    int last = hlo_operand_count(op) - 1;

    HLO_REQUIRE(rule, last >= 0 && hlo_operand_shape(op, last).dtype == HLO_TOKEN, "its last operand must be a token");
    return hlo_has_pairs(hlo_opcode_of(op)) ? check_pairs(rule, op) : HLO_OK;
}

hlo_status hlo_infer_send(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(check_transfer(rule, op));
    return hlo_yield(rule, HLO_TOKEN, 0, NULL);
}

hlo_status hlo_infer_recv(hlo_rule *rule, const hlo_node *op)
{
    hlo_type last = 0;

    HLO_TRY(check_transfer(rule, op));
    for (int i = 0; hlo_declared_type(rule, i); i++) {
        last = hlo_declared_type(rule, i);
        HLO_TRY(hlo_yield_type(rule, last));
    }
    HLO_REQUIRE(rule, last && hlo_type_shape(op->graph, last).dtype == HLO_TOKEN,
                "its results must be declared, and end in a token");
    return HLO_OK;
}

hlo_status hlo_infer_manual_computation(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_check_regions(rule, 1));
    HLO_TRY(hlo_infer_declared(rule, op));
    HLO_REQUIRE(rule,
                hlo_region(op, 0)->parameters.count == op->instr->operands.count &&
                    (int)hlo_region(op, 0)->results.count == rule->yielded,
                "the region must have a parameter for each operand, and a result for each result");
    return HLO_OK;
}

/* The operands are the arguments of one process after another, and so are the results. */
static hlo_status infer_process(hlo_rule *rule, const hlo_node *op, int process, int *operand)
{
    const hlo_graph *graph = op->graph;
    const hlo_function_record *function = hlo_region(op, process);

    for (size_t i = 0; i < function->parameters.count; i++, ++*operand) {
        hlo_type wanted = graph->values[hlo_span_id(graph, function->parameters, i)].type;
        HLO_REQUIRE(rule, *operand < hlo_operand_count(op), "the operands run out at process %d", process);
        HLO_REQUIRE(rule, hlo_types_agree(graph, wanted, hlo_operand_type(op, *operand)),
                    "operand %d is %s, but process %d takes %s", *operand, hlo_operand_text(op, *operand).text, process,
                    hlo_type_text(graph, wanted).text);
    }
    for (size_t i = 0; i < function->results.count; i++)
        HLO_TRY(hlo_yield_type(rule, graph->values[hlo_span_id(graph, function->results, i)].type));
    return HLO_OK;
}

hlo_status hlo_infer_run_parallel(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_check_at_least(rule, PARALLEL_REPLICAS, 1));
    HLO_TRY(hlo_check_at_least(rule, PARALLEL_PARTITIONS, 1));
    HLO_TRY(hlo_check_at_least(rule, PARALLEL_INFEEDS, 0));
    HLO_TRY(hlo_check_at_least(rule, PARALLEL_OUTBOX, 0));

    int64_t count = hlo_saturating_mul(hlo_attr_int(op, PARALLEL_REPLICAS), hlo_attr_int(op, PARALLEL_PARTITIONS));
    int64_t outbox = hlo_attr_int(op, PARALLEL_OUTBOX), infeeds = hlo_attr_int(op, PARALLEL_INFEEDS);
    int operand = 0;
    HLO_REQUIRE(rule, count <= HLO_MAX_PROCESSES - infeeds, "a grid has at most %d processes", HLO_MAX_PROCESSES);
    HLO_REQUIRE(rule, outbox % 8 == 0, "outbox_bytes must be a multiple of 8");
    HLO_TRY(hlo_check_regions(rule, (int)(count + infeeds)));
    rule->scratch = sizeof(hlo_team_state);
    for (int i = 0; i < hlo_region_count(op); i++) {
        uint64_t frame = hlo_region(op, i)->frame_size;
        HLO_REQUIRE(rule, i < count || hlo_region(op, i)->parameters.count == 0, "an infeed function takes nothing");
        HLO_REQUIRE(rule, frame <= HLO_MAX_ARENA_BYTES && rule->scratch < HLO_MAX_ARENA_BYTES / 2,
                    "the processes need too much memory");
        if (i < count)
            HLO_TRY(infer_process(rule, op, i, &operand));
        rule->scratch += (int64_t)sizeof(hlo_process) + outbox + (int64_t)frame;
    }
    HLO_REQUIRE(rule, operand == hlo_operand_count(op), "the processes take %d operands, not %d", operand,
                hlo_operand_count(op));
    return HLO_OK;
}
