/* CUB's sort and prefix sum. Both see their operands as plain memory, which the config cuts into rows. */
#include "plan/calls/config.h"
#include "plan/calls/formulas.h"

static hlo_value take_memory(known_call *call, hlo_list dims)
{
    hlo_list layout = hlo_next_operand_layout(call);
    hlo_value x = hlo_take(call);
    hlo_type rows = hlo_tensor_type(call->builder, hlo_dtype_of(call->builder, x), dims.count, dims.at);

    if (!rows)
        return 0;
    return hlo_emit_bitcast(call->copier, x, layout, hlo_type_shape(hlo_builder_graph(call->builder), rows),
                            HLO_NO_LIST);
}

static void answer_memory(known_call *call, hlo_value memory)
{
    hlo_shape wanted = hlo_wanted(call);

    wanted.dtype = hlo_dtype_of(call->builder, memory);
    hlo_answer(call, hlo_emit_bitcast(call->copier, memory, HLO_NO_LIST, wanted, hlo_next_result_layout(call)));
}

/* A radix sort orders floats by their bits, so NaNs go to the ends; but it takes the two zeros for equal. */
static hlo_function radix_comparator(hlo_builder *builder, const hlo_value *operands, int count, bool descending)
{
    hlo_dtype dtype = hlo_dtype_of(builder, operands[0]);
    bool is_float = hlo_dtype_is(dtype, HLO_KIND_FLOAT);
    hlo_value parameters[4];

    hlo_begin_function(builder, NULL);
    for (int i = 0; i < 2 * count; i++)
        parameters[i] =
            hlo_parameter(builder, hlo_tensor_type(builder, hlo_dtype_of(builder, operands[i / 2]), 0, NULL), NULL);

    hlo_value before = hlo_build(builder, HLO_OP_COMPARE, parameters, 2,
                                 HLO_ATTRS(HLO_INTS("comparison_direction", descending ? HLO_GT : HLO_LT),
                                           HLO_INTS("compare_type", is_float ? HLO_COMPARE_TOTALORDER : 0)));
    if (is_float)
        before = hlo_emit_binary(builder, HLO_OP_AND, before,
                                 hlo_emit_compare(builder, HLO_NE, parameters[0], parameters[1]));
    return hlo_end_function(builder, &before, 1);
}

/* A stable sort of each row of keys, which takes the values along if there are any. */
void hlo_rewrite_radix_sort(known_call *call)
{
    call_fields config = hlo_call_config(call, "descending batch_size");
    hlo_shape keys = hlo_wanted(call);
    int64_t rows = hlo_dims_product(keys, 0, keys.rank - 1);
    int count = call->operand_count > 1 ? 2 : 1;
    hlo_value operands[2];

    if (hlo_has_field(config, "batch_size"))
        rows = hlo_field_int(config, "batch_size");
    for (int i = 0; i < count; i++)
        operands[i] = take_memory(call, HLO_LIST(rows, keys.count / hlo_max(rows, 1)));

    hlo_function comparator = radix_comparator(call->builder, operands, count, hlo_field_int(config, "descending"));
    hlo_value sorted = hlo_build(call->builder, HLO_OP_SORT, operands, (size_t)count,
                                 HLO_ATTRS(HLO_INTS("is_stable", 1), HLO_REGIONS(comparator)));
    for (int i = 0; sorted && i < count; i++)
        answer_memory(call, sorted + (hlo_value)i);
}

void hlo_rewrite_prefix_sum(known_call *call)
{
    enum { SUM = 1 };
    call_fields config = hlo_call_config(call, "column_length row_length vector_length kind is_reverse");
    hlo_value rows =
        take_memory(call, HLO_LIST(hlo_field_int(config, "column_length"), hlo_field_int(config, "row_length"),
                                   hlo_field_int(config, "vector_length")));

    if (hlo_field_word(config, "kind", "KIND_INVALID SUM") != SUM)
        hlo_call_fail(call, HLO_INVALID, "needs the kind SUM");
    answer_memory(call, hlo_emit_running_sum(call->builder, rows, 1, hlo_field_int(config, "is_reverse")));
}
