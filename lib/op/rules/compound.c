/* Shape rules of batch normalization and scan, which prepare writes with simpler ops. */
#include "op/rule.h"

/* The operands other than 0 and `like_first` have one element for each feature. So do the results after the first. */
static hlo_status infer_batch_norm(hlo_rule *rule, const hlo_node *op, int like_first, int result_count)
{
    hlo_shape in = hlo_operand_shape(op, 0);
    int64_t feature = hlo_attr_int(op, BATCH_NORM_FEATURE);

    HLO_REQUIRE(rule, feature >= 0 && feature < in.rank, "feature_index %" PRId64 " is out of range for rank %d",
                feature, in.rank); /* (C1) */
    HLO_TRY(hlo_check_same_shape(rule, 0, like_first));

    hlo_shape features = hlo_shape_of(in.dtype, 1, &in.dims[feature]);
    for (int i = 0; i < hlo_operand_count(op); i++) {
        HLO_TRY(hlo_check_kind(rule, i, HLO_KIND_FLOAT));
        HLO_REQUIRE(rule, i == 0 || i == like_first || hlo_shapes_agree(hlo_operand_shape(op, i), features),
                    "operand %d is %s, but must have one element for each feature of %s", i,
                    hlo_operand_text(op, i).text, hlo_shape_text(in).text);
    }
    HLO_TRY(hlo_yield_like(rule, in.dtype, in));
    /* XLA lets the statistics be wider than the data. */
    for (int i = 1; i < result_count; i++)
        HLO_TRY(hlo_yield_like(rule, hlo_operand_shape(op, 1).dtype, features));
    return HLO_OK;
}

hlo_status hlo_infer_batch_norm_inference(hlo_rule *rule, const hlo_node *op)
{
    return infer_batch_norm(rule, op, 0, 1);
}

hlo_status hlo_infer_batch_norm_training(hlo_rule *rule, const hlo_node *op)
{
    return infer_batch_norm(rule, op, 0, 3);
}

hlo_status hlo_infer_batch_norm_grad(hlo_rule *rule, const hlo_node *op)
{
    return infer_batch_norm(rule, op, 4, 3);
}

static hlo_shape shape_in(const hlo_node *op, hlo_span values, int64_t index)
{
    return hlo_value_shape(op->graph, hlo_span_id(op->graph, values, (size_t)index));
}

static hlo_status check_in_region(const hlo_rule *rule, hlo_shape got, hlo_shape wanted, const char *what,
                                  int64_t index)
{
    HLO_REQUIRE(rule, got.dtype == wanted.dtype && hlo_shapes_agree(got, wanted),
                "%s %" PRId64 " of the region is %s, but must be %s", what, index, hlo_shape_text(got).text,
                hlo_shape_text(wanted).text);
    return HLO_OK;
}

/* The region takes an input without its scanned dimension, whose size goes to `*length`. */
static hlo_status check_scanned(const hlo_rule *rule, const hlo_node *op, int index, int64_t *length)
{
    hlo_shape input = hlo_operand_shape(op, index);
    int64_t dimension = hlo_attr_int(op, SCAN_DIMENSION);
    hlo_dims dims = {0};

    HLO_REQUIRE(rule, dimension < input.rank, "dimension %" PRId64 " is out of range for %s", dimension,
                hlo_shape_text(input).text);
    HLO_REQUIRE(rule, hlo_dims_agree(*length, input.dims[dimension]), "the inputs differ in the scanned dimension");
    *length = hlo_max(*length, input.dims[dimension]);
    for (int d = 0; d < input.rank; d++)
        if (d != dimension)
            hlo_dims_add(&dims, input.dims[d]);
    return check_in_region(rule, shape_in(op, hlo_region(op, 0)->parameters, index),
                           hlo_shape_of(input.dtype, dims.rank, dims.at), "parameter", index);
}

static hlo_status yield_stacked(hlo_rule *rule, hlo_shape step, int64_t dimension, int64_t length)
{
    hlo_dims dims = {0};

    HLO_REQUIRE(rule, hlo_dtype_is(step.dtype, HLO_KIND_ANY) && dimension <= step.rank,
                "result %d of the region cannot be stacked along dimension %" PRId64, rule->yielded, dimension);
    for (int d = 0; d <= step.rank; d++)
        hlo_dims_add(&dims, d == dimension ? length : step.dims[d - (d > dimension)]);
    return hlo_yield_dims(rule, step.dtype, &dims);
}

hlo_status hlo_infer_scan(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_check_regions(rule, 1));
    HLO_TRY(hlo_check_at_least(rule, SCAN_DIMENSION, 0));
    HLO_TRY(hlo_check_at_least(rule, SCAN_CARRIES, 0));

    const hlo_function_record *body = hlo_region(op, 0);
    int64_t carries = hlo_attr_int(op, SCAN_CARRIES), length = HLO_DYNAMIC;
    int64_t inputs = hlo_operand_count(op) - carries, outputs = body->results.count - carries;
    HLO_REQUIRE(rule, inputs >= 0 && outputs >= 0 && inputs + outputs > 0 && body->parameters.count == inputs + carries,
                "the region must take each operand, and give %" PRId64 " carries after its outputs", carries);
    for (int i = 0; i < hlo_operand_count(op); i++)
        HLO_TRY(hlo_check_kind(rule, i, HLO_KIND_ANY));
    for (int i = 0; i < inputs; i++)
        HLO_TRY(check_scanned(rule, op, i, &length));
    for (int i = 0; i < outputs; i++)
        HLO_TRY(yield_stacked(rule, shape_in(op, body->results, i), hlo_attr_int(op, SCAN_DIMENSION), length));
    for (int64_t i = 0; i < carries; i++) {
        hlo_shape carry = hlo_operand_shape(op, (int)(inputs + i));
        HLO_TRY(check_in_region(rule, shape_in(op, body->parameters, inputs + i), carry, "parameter", inputs + i));
        HLO_TRY(check_in_region(rule, shape_in(op, body->results, outputs + i), carry, "result", outputs + i));
        HLO_TRY(hlo_yield_like(rule, carry.dtype, carry));
    }
    return HLO_OK;
}
