/* The checks that shape rules share. */
#include "op/rule.h"
#include "op/window.h"

void hlo_dims_of(hlo_dims *dims, hlo_shape shape)
{
    dims->rank = 0;
    for (int d = 0; d < shape.rank; d++)
        hlo_dims_add(dims, shape.dims[d]);
}

const char *hlo_attr_name(const hlo_node *op, int attr)
{
    return hlo_ops[hlo_opcode_of(op)].attrs[attr].name;
}

hlo_text hlo_operand_text(const hlo_node *op, int operand)
{
    return hlo_type_text(op->graph, hlo_operand_type(op, operand));
}

hlo_status hlo_check_regions(hlo_rule *rule, int count)
{
    rule->regions = count;
    HLO_REQUIRE(rule, hlo_region_count(rule->op) == count, "it takes %d regions, not %d", count,
                hlo_region_count(rule->op));
    return HLO_OK;
}

static hlo_text kinds_text(int kinds)
{
    static const char *const names[] = {"pred", "signed integer", "unsigned integer", "float", "complex"};
    hlo_text out = {""};

    for (size_t bit = 0; bit < HLO_COUNT(names); bit++) {
        const char *separator = kinds >> bit == 1 ? " or " : ", ";
        if (kinds >> bit & 1)
            hlo_append(out.text, sizeof out.text, "%s%s", out.text[0] ? separator : "", names[bit]);
    }
    return out;
}

hlo_status hlo_check_kind(const hlo_rule *rule, int operand, int kinds)
{
    HLO_REQUIRE(rule, hlo_dtype_is(hlo_operand_shape(rule->op, operand).dtype, kinds),
                "operand %d is %s, but must be a tensor with a %s element type", operand,
                hlo_operand_text(rule->op, operand).text, kinds_text(kinds).text);
    return HLO_OK;
}

hlo_status hlo_check_same_dtype(const hlo_rule *rule, int a, int b)
{
    const hlo_node *op = rule->op;

    HLO_REQUIRE(rule, hlo_operand_shape(op, a).dtype == hlo_operand_shape(op, b).dtype,
                "operands %d and %d differ in element type: %s and %s", a, b, hlo_operand_text(op, a).text,
                hlo_operand_text(op, b).text);
    return HLO_OK;
}

hlo_status hlo_check_same_shape(const hlo_rule *rule, int a, int b)
{
    const hlo_node *op = rule->op;

    HLO_REQUIRE(rule, hlo_shapes_agree(hlo_operand_shape(op, a), hlo_operand_shape(op, b)),
                "operands %d and %d differ in shape: %s and %s", a, b, hlo_operand_text(op, a).text,
                hlo_operand_text(op, b).text);
    return HLO_OK;
}

hlo_status hlo_check_scalar(const hlo_rule *rule, int operand)
{
    HLO_REQUIRE(rule, hlo_operand_shape(rule->op, operand).rank == 0, "operand %d must be a scalar, not %s", operand,
                hlo_operand_text(rule->op, operand).text);
    return HLO_OK;
}

hlo_status hlo_check_index_vector(const hlo_rule *rule, int operand, int64_t length)
{
    hlo_shape shape = hlo_operand_shape(rule->op, operand);

    HLO_REQUIRE(rule,
                hlo_dtype_is(shape.dtype, HLO_KIND_INTEGER) && shape.rank == 1 && hlo_dims_agree(shape.dims[0], length),
                "operand %d must be a vector of %" PRId64 " integers, not %s", operand, length,
                hlo_operand_text(rule->op, operand).text);
    return HLO_OK;
}

hlo_status hlo_check_length(const hlo_rule *rule, int attr, int length)
{
    hlo_list list = hlo_attr_list(rule->op, attr);

    HLO_REQUIRE(rule, list.count == length, "%s %s must have %d items", hlo_attr_name(rule->op, attr),
                hlo_list_text(list).text, length);
    return HLO_OK;
}

hlo_status hlo_check_at_least(const hlo_rule *rule, int attr, int64_t low)
{
    hlo_list list = hlo_attr_list(rule->op, attr);

    for (int i = 0; i < list.count; i++)
        HLO_REQUIRE(rule, list.at[i] >= low && list.at[i] <= HLO_MAX_ELEMENTS,
                    "%s: %" PRId64 " is out of range; it must be from %" PRId64 " to 2^52",
                    hlo_attr_name(rule->op, attr), list.at[i], low);
    return HLO_OK;
}

hlo_status hlo_check_dimensions(const hlo_rule *rule, int rank, const int *attrs, int attr_count)
{
    uint64_t seen = 0;

    HLO_REQUIRE(rule, rank <= HLO_MAX_RANK, "rank %d exceeds the limit of %d", rank, HLO_MAX_RANK);
    for (int a = 0; a < attr_count; a++) {
        hlo_list list = hlo_attr_list(rule->op, attrs[a]);
        const char *name = hlo_attr_name(rule->op, attrs[a]);
        for (int i = 0; i < list.count; i++) {
            int64_t d = list.at[i];
            HLO_REQUIRE(rule, d >= 0 && d < rank, "%s: %" PRId64 " is out of range for rank %d", name, d, rank);
            HLO_REQUIRE(rule, !(seen >> d & 1), "%s %s: dimension %" PRId64 " is named twice", name,
                        hlo_list_text(list).text, d);
            seen |= UINT64_C(1) << d;
        }
    }
    return HLO_OK;
}

static hlo_status check_scalars(const hlo_rule *rule, int region, hlo_span values, int count, const char *what)
{
    const hlo_graph *graph = rule->op->graph;

    HLO_REQUIRE(rule, (int)values.count == count, "region %d must have %d %ss, not %d", region, count, what,
                (int)values.count);
    for (size_t i = 0; i < values.count; i++) {
        hlo_type type = graph->values[hlo_span_id(graph, values, i)].type;
        hlo_shape shape = hlo_type_shape(graph, type);
        HLO_REQUIRE(rule, hlo_dtype_is(shape.dtype, HLO_KIND_ANY) && shape.rank == 0,
                    "%s %zu of region %d must be a scalar, not %s", what, i, region, hlo_type_text(graph, type).text);
    }
    return HLO_OK;
}

hlo_status hlo_check_scalar_region(const hlo_rule *rule, int region, int parameters, int results)
{
    HLO_TRY(check_scalars(rule, region, hlo_region(rule->op, region)->parameters, parameters, "parameter"));
    return check_scalars(rule, region, hlo_region(rule->op, region)->results, results, "result");
}

hlo_dtype hlo_region_parameter_dtype(const hlo_node *op, int region, int index)
{
    return hlo_value_shape(op->graph, hlo_span_id(op->graph, hlo_region(op, region)->parameters, (size_t)index)).dtype;
}

hlo_dtype hlo_region_result_dtype(const hlo_node *op, int region, int index)
{
    return hlo_value_shape(op->graph, hlo_span_id(op->graph, hlo_region(op, region)->results, (size_t)index)).dtype;
}

/* StableHLO lets a region be wider than its inputs, and XLA lets floats mix in any way. */
static bool is_promotable(hlo_dtype from, hlo_dtype to)
{
    if (hlo_dtype_is(from, HLO_KIND_INTEGER))
        return hlo_dtype_is(to, HLO_KIND_INTEGER) && hlo_dtypes[from].bits <= hlo_dtypes[to].bits;
    return hlo_dtypes[from].kind == hlo_dtypes[to].kind;
}

hlo_status hlo_check_combiner(const hlo_rule *rule, int region, int first, int count)
{
    const hlo_node *op = rule->op;

    HLO_TRY(hlo_check_scalar_region(rule, region, 2 * count, count));
    for (int i = 0; i < count; i++) {
        hlo_dtype given = hlo_operand_shape(op, first + i).dtype, result = hlo_region_result_dtype(op, region, i);
        hlo_dtype left = hlo_region_parameter_dtype(op, region, i),
                  right = hlo_region_parameter_dtype(op, region, count + i);
        HLO_REQUIRE(rule, left == result && right == result,
                    "the region makes %s from %s and %s, which must be one type", hlo_dtype_name(result),
                    hlo_dtype_name(left), hlo_dtype_name(right));
        HLO_REQUIRE(rule, given == result || (!rule->in_program && is_promotable(given, result)),
                    "operand %d is %s, but the region combines %s", first + i, hlo_operand_text(op, first + i).text,
                    hlo_dtype_name(result));
    }
    return HLO_OK;
}

hlo_status hlo_check_window(const hlo_rule *rule, int rank)
{
    for (int attr = WINDOW_STRIDES; attr <= WINDOW_DILATIONS; attr++) {
        if (hlo_attr_list(rule->op, attr).count > 0)
            HLO_TRY(hlo_check_length(rule, attr, attr == WINDOW_PADDING ? 2 * rank : rank));
        HLO_TRY(hlo_check_at_least(rule, attr, attr == WINDOW_PADDING ? -HLO_MAX_ELEMENTS : 1));
    }
    return HLO_OK;
}

static int64_t dilated(int64_t size, int64_t dilation)
{
    return size == 0 ? 0 : hlo_saturating_add(hlo_saturating_mul(size - 1, dilation), 1);
}

hlo_status hlo_count_windows(const hlo_rule *rule, int d, int64_t input_size, int64_t window_size, int64_t *count)
{
    *count = HLO_DYNAMIC;
    if (input_size == HLO_DYNAMIC || window_size == HLO_DYNAMIC)
        return HLO_OK;

    hlo_window_dim dim = hlo_window_dim_of(rule->op, d, input_size, window_size);
    int64_t input = dilated(input_size, dim.base_dilation), window = dilated(window_size, dim.dilation);
    HLO_REQUIRE(rule, input <= HLO_MAX_ELEMENTS && window <= HLO_MAX_ELEMENTS, "dimension %d is too large once dilated",
                d);

    int64_t padded = dim.low + input + dim.high;
    *count = padded <= 0 || window > padded ? 0 : (padded - window) / dim.stride + 1;
    return HLO_OK;
}
