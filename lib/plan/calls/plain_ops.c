/* The calls that stand for an ordinary op, or for none. */
#include "plan/calls/config.h"
#include "plan/calls/formulas.h"

/* A marker says where a value lies, or what the compiler may assume of it, which makes no difference to the value. */
void hlo_rewrite_marker(known_call *call)
{
    if (call->result_count > call->operand_count)
        hlo_call_fail(call, HLO_INVALID, "has more results than operands");
    for (int i = 0; i < call->result_count && hlo_call_ok(call); i++) {
        if (hlo_result_type(call->op, i) != hlo_operand_type(call->op, i))
            hlo_call_fail(call, HLO_INVALID, "cannot change the type of operand %d", i);
        hlo_answer(call, hlo_take(call));
    }
    call->taken = call->operand_count;
}

/* A sink only keeps its operands alive, or in order. */
void hlo_rewrite_sink(known_call *call)
{
    call->taken = call->operand_count;
    if (hlo_results_left(call) > 0)
        hlo_answer(call, hlo_build(call->builder, HLO_OP_AFTER_ALL, NULL, 0, NULL, 0));
}

/* Memory that is yet to be written. */
void hlo_rewrite_allocation(known_call *call)
{
    call->taken = call->operand_count;
    while (hlo_results_left(call) > 0 && hlo_call_ok(call))
        hlo_answer_unspecified(call);
}

/* A computation that XLA has moved from the device to the host. */
void hlo_rewrite_host_computation(known_call *call)
{
    const hlo_value *operands = hlo_mapped_values(call->copier, call->op->instr->operands);

    if (hlo_region_count(call->op) != 1) {
        hlo_call_fail(call, HLO_INVALID, "needs one computation");
        return;
    }

    hlo_function callee = hlo_copy_function(call->copier, hlo_region_id(call->op, 0));
    hlo_value first =
        hlo_build(call->builder, HLO_OP_CALL, operands, (size_t)call->operand_count, &HLO_REGIONS(callee), 1);
    size_t count = first ? hlo_definition(call->builder->module, first).instr->results.count : 0;
    call->taken = call->operand_count;
    for (size_t i = 0; i < count; i++)
        hlo_answer(call, first + (hlo_value)i);
}

hlo_opcode hlo_elementwise_op_of(const char *target)
{
    const char *name = strchr(target, '.') + 1;
    hlo_opcode op = hlo_op_named(name, strlen(name));

    return op && hlo_ops[op].role == HLO_ROLE_ELEMENTWISE && hlo_ops[op].attr_count == 0 ? op : HLO_OP_NONE;
}

/* StableHLO has no such op, so it travels as a call of "mhlo.erf" or the like. */
void hlo_rewrite_elementwise(known_call *call)
{
    const hlo_value *operands = hlo_mapped_values(call->copier, call->op->instr->operands);

    hlo_call_config(call, "");
    call->taken = call->operand_count;
    hlo_answer(call,
               hlo_build(call->builder, hlo_elementwise_op_of(call->target), operands, (size_t)call->taken, NULL, 0));
}

/* The size of the next result along the dimension of `x` that is searched. */
static int64_t kept_along(known_call *call, hlo_value x, int64_t dimension)
{
    hlo_shape result = hlo_wanted(call);

    if (dimension < 0 || dimension >= result.rank || hlo_rank(call->builder, x) != result.rank)
        hlo_call_fail(call, HLO_INVALID, "needs an operand and a result with the dimension that it searches");
    return hlo_dim_of_shape(result, dimension);
}

void hlo_rewrite_top_k(known_call *call)
{
    call_fields config = hlo_gpu_config(call, "custom_call_backend_config", "k largest is_stable");
    hlo_value x = hlo_take(call), results[2];
    int64_t k = kept_along(call, x, hlo_rank(call->builder, x) - 1);
    bool largest = !hlo_has_field(config, "largest") || hlo_field_int(config, "largest");

    if (!hlo_call_ok(call))
        return;
    hlo_emit_top_k(call->builder, x, k, largest, results);
    hlo_answer(call, results[0]);
    hlo_answer(call, results[1]);
}

/* The exact answer meets any recall target. The operands are the inputs, and then an initial value for each. */
void hlo_rewrite_approx_top_k(known_call *call)
{
    call_fields config = hlo_call_config(call, "reduction_dim top_k recall_target aggregate_to_topk is_fallback "
                                               "reduction_input_size_override log2_reduction to_apply_type");
    int64_t dimension = hlo_field_int(config, "reduction_dim");
    const hlo_value *inputs = hlo_mapped_values(call->copier, call->op->instr->operands);

    if (!hlo_has_field(config, "reduction_dim") || hlo_region_count(call->op) != 1 ||
        call->operand_count < 2 * call->result_count)
        hlo_call_fail(call, HLO_INVALID, "needs a reduction_dim, a comparator and two operands for each result");

    int64_t k = kept_along(call, hlo_take(call), dimension);
    if (!hlo_call_ok(call))
        return;

    hlo_function comparator = hlo_copy_function(call->copier, hlo_region_id(call->op, 0));
    hlo_value sorted =
        hlo_build(call->builder, HLO_OP_SORT, inputs, (size_t)call->result_count,
                  HLO_ATTRS(HLO_INTS("dimension", dimension), HLO_INTS("is_stable", 1), HLO_REGIONS(comparator)));
    call->taken = call->operand_count;
    for (hlo_value i = 0; sorted && i < (hlo_value)call->result_count; i++)
        hlo_answer(call, hlo_emit_slice(call->builder, sorted + i, dimension, 0, k));
}

/* A TPU prefetches an array in slices, which end up side by side in memory. */
void hlo_rewrite_joined_slices(known_call *call)
{
    const hlo_value *slices = hlo_mapped_values(call->copier, call->op->instr->operands);
    hlo_shape whole = hlo_wanted(call), first = hlo_shape_of_value(call->builder, hlo_take(call));
    int64_t cut = 0;

    for (int d = 0; d < whole.rank; d++)
        if (hlo_dim_of_shape(first, d) != whole.dims[d])
            cut = d;
    call->taken = call->operand_count;
    hlo_answer(call, hlo_build(call->builder, HLO_OP_CONCATENATE, slices, (size_t)call->operand_count,
                               &HLO_INTS("dimension", cut), 1));
}

/* A TPU computes with a 64-bit integer as two words of 32 bits. How it splits an f64 is not published. */
enum { WORD_BITS = 32 };

static void check_pair(known_call *call, hlo_dtype pair, hlo_dtype word)
{
    if ((pair != HLO_S64 && pair != HLO_U64) || (word != HLO_S32 && word != HLO_U32))
        hlo_call_fail(call, HLO_UNSUPPORTED, "is known only between integers of 64 and of 32 bits");
}

void hlo_rewrite_word_of_pair(known_call *call)
{
    hlo_value pair = hlo_take(call);

    check_pair(call, hlo_dtype_of(call->builder, pair), hlo_wanted(call).dtype);
    if (hlo_target_has(call, "High"))
        pair = hlo_emit_with_number(call->builder, HLO_OP_SHIFT_RIGHT_LOGICAL, pair, WORD_BITS);
    hlo_answer(call, hlo_emit_convert(call->builder, pair, hlo_wanted(call).dtype));
}

static hlo_value take_word(known_call *call)
{
    hlo_value word = hlo_take(call);

    check_pair(call, hlo_wanted(call).dtype, hlo_dtype_of(call->builder, word));
    return hlo_emit_convert(call->builder, hlo_emit_convert(call->builder, word, HLO_U32), hlo_wanted(call).dtype);
}

void hlo_rewrite_pair_of_words(known_call *call)
{
    hlo_value low = take_word(call);
    hlo_value high = hlo_emit_with_number(call->builder, HLO_OP_SHIFT_LEFT, take_word(call), WORD_BITS);

    hlo_answer(call, hlo_emit_binary(call->builder, HLO_OP_OR, high, low));
}
