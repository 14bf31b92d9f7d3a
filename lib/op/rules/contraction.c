/* Shape rules of the dots and convolution. */
#include "op/rule.h"

/* The result's element type is the declared one, and the left operand's where none is declared. */
static hlo_status yield_accumulated(hlo_rule *rule, const hlo_node *op, int rank, const int64_t *dims)
{
    hlo_shape result = hlo_operand_shape(op, 0);

    if (hlo_declared_type(rule, 0))
        HLO_TRY(hlo_declared_shape(rule, 0, &result));
    for (int i = 0; i < 2 && rule->in_program; i++)
        HLO_REQUIRE(rule, hlo_class_of(hlo_operand_shape(op, i).dtype) == hlo_class_of(result.dtype),
                    "operand %d is not of the result's class", i);
    return hlo_yield(rule, result.dtype, rank, dims);
}

static hlo_status check_paired(const hlo_rule *rule, const hlo_node *op, int lhs_attr, int rhs_attr, const char *what)
{
    hlo_list of_lhs = hlo_attr_list(op, lhs_attr), of_rhs = hlo_attr_list(op, rhs_attr);
    hlo_shape lhs = hlo_operand_shape(op, 0), rhs = hlo_operand_shape(op, 1);

    HLO_TRY(hlo_check_length(rule, rhs_attr, of_lhs.count));
    for (int i = 0; i < of_lhs.count; i++)
        HLO_REQUIRE(rule, hlo_dims_agree(lhs.dims[of_lhs.at[i]], rhs.dims[of_rhs.at[i]]),
                    "%s dimensions differ in size: dimension %" PRId64 " of %s and dimension %" PRId64 " of %s", what,
                    of_lhs.at[i], hlo_shape_text(lhs).text, of_rhs.at[i], hlo_shape_text(rhs).text);
    return HLO_OK;
}

static void add_free_dims(hlo_dims *dims, const hlo_node *op, int operand, int batching_attr, int contracting_attr,
                          hlo_list group)
{
    hlo_shape shape = hlo_operand_shape(op, operand);

    for (int d = 0; d < shape.rank; d++)
        if (!hlo_list_has(group, d) && !hlo_list_has(hlo_attr_list(op, batching_attr), d) &&
            !hlo_list_has(hlo_attr_list(op, contracting_attr), d))
            hlo_dims_add(dims, shape.dims[d]);
}

/* Adds the result's dimensions to `dims`. That of rhs in `group` is not among them. */
static hlo_status add_dot_dims(hlo_rule *rule, const hlo_node *op, hlo_list group, hlo_dims *dims)
{
    hlo_list lhs_batching = hlo_attr_list(op, DOT_LHS_BATCHING), rhs_batching = hlo_attr_list(op, DOT_RHS_BATCHING);
    hlo_shape lhs = hlo_operand_shape(op, 0), rhs = hlo_operand_shape(op, 1);

    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, lhs.rank, DOT_LHS_BATCHING, DOT_LHS_CONTRACTING));     /* (C3), (C5), (C6) */
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, rhs.rank, DOT_RHS_BATCHING, DOT_RHS_CONTRACTING));     /* (C4), (C7), (C8) */
    HLO_TRY(check_paired(rule, op, DOT_LHS_BATCHING, DOT_RHS_BATCHING, "batching"));          /* (C1), (C9) */
    HLO_TRY(check_paired(rule, op, DOT_LHS_CONTRACTING, DOT_RHS_CONTRACTING, "contracting")); /* (C2), (C10) */

    for (int i = 0; i < lhs_batching.count; i++) /* (C12) */
        hlo_dims_add(dims, hlo_max(lhs.dims[lhs_batching.at[i]], rhs.dims[rhs_batching.at[i]]));
    add_free_dims(dims, op, 0, DOT_LHS_BATCHING, DOT_LHS_CONTRACTING, HLO_NO_LIST);
    add_free_dims(dims, op, 1, DOT_RHS_BATCHING, DOT_RHS_CONTRACTING, group);
    return HLO_OK;
}

hlo_status hlo_infer_dot_general(hlo_rule *rule, const hlo_node *op)
{
    hlo_dims dims = {0};

    HLO_TRY(add_dot_dims(rule, op, HLO_NO_LIST, &dims));
    return yield_accumulated(rule, op, dims.rank, dims.at);
}

hlo_status hlo_infer_scaled_dot(hlo_rule *rule, const hlo_node *op)
{
    for (int i = 0; i < 2; i++) {
        hlo_shape data = hlo_operand_shape(op, i), scales = hlo_operand_shape(op, 2 + i);
        HLO_TRY(hlo_check_kind(rule, i, HLO_KIND_INTEGER | HLO_KIND_FLOAT));
        HLO_TRY(hlo_check_kind(rule, 2 + i, HLO_KIND_FLOAT));
        bool fits = scales.rank == 0 || scales.rank == data.rank;
        for (int d = 0; fits && d < scales.rank; d++)
            fits = hlo_dims_agree(data.dims[d], scales.dims[d]) ||
                   (scales.dims[d] > 0 && data.dims[d] % scales.dims[d] == 0);
        HLO_REQUIRE(rule, fits, "the scales %s do not cut %s into equal blocks", hlo_shape_text(scales).text,
                    hlo_shape_text(data).text);
    }
    return hlo_infer_dot_general(rule, op);
}

/* The sizes are one vector for all, or one for each index of the dimensions that come before the ragged one: the
 * batching dimensions, and then those of its own kind. */
static hlo_status check_group_sizes(const hlo_rule *rule, const hlo_node *op, int64_t ragged, int64_t groups)
{
    hlo_shape lhs = hlo_operand_shape(op, 0), sizes = hlo_operand_shape(op, 2);
    hlo_list batching = hlo_attr_list(op, DOT_LHS_BATCHING), kind = hlo_attr_list(op, DOT_LHS_CONTRACTING);
    int64_t room[HLO_MAX_RANK];
    hlo_dims dims = {0};

    if (!hlo_list_has(kind, ragged))
        kind = hlo_other_dims(lhs.rank, batching, kind, room);
    for (int i = 0; sizes.rank > 1; i++) {
        int64_t d = i < batching.count ? batching.at[i] : kind.at[i - batching.count];
        if (d == ragged)
            break;
        hlo_dims_add(&dims, lhs.dims[d]);
    }
    hlo_dims_add(&dims, groups);

    hlo_shape wanted = hlo_shape_of(sizes.dtype, dims.rank, dims.at);
    HLO_REQUIRE(rule, hlo_shapes_agree(sizes, wanted), "the group sizes are %s, but must be %s",
                hlo_shape_text(sizes).text, hlo_shape_text(wanted).text);
    return HLO_OK;
}

hlo_status hlo_infer_ragged_dot(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape rhs = hlo_operand_shape(op, 1), sizes = hlo_operand_shape(op, 2);
    hlo_list group = hlo_attr_list(op, DOT_RHS_GROUP);
    hlo_dims dims = {0};

    HLO_TRY(hlo_check_kind(rule, 2, HLO_KIND_INTEGER));
    HLO_REQUIRE(rule, sizes.rank > 0, "the group sizes cannot be a scalar");
    HLO_TRY(hlo_check_length(rule, DOT_LHS_RAGGED, 1));
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, hlo_operand_shape(op, 0).rank, DOT_LHS_RAGGED));
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, rhs.rank, DOT_RHS_BATCHING, DOT_RHS_CONTRACTING, DOT_RHS_GROUP));

    int64_t ragged = hlo_attr_int(op, DOT_LHS_RAGGED), groups = sizes.dims[sizes.rank - 1];
    bool is_contracted = hlo_list_has(hlo_attr_list(op, DOT_LHS_CONTRACTING), ragged);
    HLO_TRY(hlo_check_length(rule, DOT_RHS_GROUP,
                             !is_contracted && !hlo_list_has(hlo_attr_list(op, DOT_LHS_BATCHING), ragged)));
    if (is_contracted)
        hlo_dims_add(&dims, groups);
    HLO_TRY(add_dot_dims(rule, op, group, &dims));
    HLO_TRY(check_group_sizes(rule, op, ragged, group.count ? rhs.dims[group.at[0]] : groups));
    return yield_accumulated(rule, op, dims.rank, dims.at);
}

static hlo_status check_divides(const hlo_rule *rule, int count_attr, int64_t size, const char *what)
{
    int64_t count = hlo_attr_int(rule->op, count_attr);

    HLO_REQUIRE(rule, size == HLO_DYNAMIC || size % count == 0, "%s %" PRId64 " does not divide the %" PRId64 " %s",
                hlo_attr_name(rule->op, count_attr), count, size, what);
    return HLO_OK;
}

static hlo_status check_groups(const hlo_rule *rule, const hlo_node *op)
{
    hlo_shape lhs = hlo_operand_shape(op, 0), rhs = hlo_operand_shape(op, 1);
    int64_t features = lhs.dims[hlo_attr_int(op, CONV_INPUT_FEATURE)], groups = hlo_attr_int(op, CONV_FEATURE_GROUPS);
    int64_t kernel_inputs = rhs.dims[hlo_attr_int(op, CONV_KERNEL_INPUT)];
    int64_t kernel_outputs = rhs.dims[hlo_attr_int(op, CONV_KERNEL_OUTPUT)];

    HLO_TRY(hlo_check_at_least(rule, CONV_FEATURE_GROUPS, 1)); /* (C21) */
    HLO_TRY(hlo_check_at_least(rule, CONV_BATCH_GROUPS, 1));   /* (C22) */
    HLO_REQUIRE(rule, groups == 1 || hlo_attr_int(op, CONV_BATCH_GROUPS) == 1,
                "feature_group_count and batch_group_count cannot both exceed 1"); /* (C23) */
    HLO_TRY(check_divides(rule, CONV_BATCH_GROUPS, lhs.dims[hlo_attr_int(op, CONV_INPUT_BATCH)],
                          "inputs of the batch"));                                                 /* (C10) */
    HLO_TRY(check_divides(rule, CONV_FEATURE_GROUPS, features, "input features"));                 /* (C11) */
    HLO_TRY(check_divides(rule, CONV_BATCH_GROUPS, kernel_outputs, "output features"));            /* (C15) */
    HLO_TRY(check_divides(rule, CONV_FEATURE_GROUPS, kernel_outputs, "output features"));          /* (C16) */
    HLO_REQUIRE(rule, features == HLO_DYNAMIC || hlo_dims_agree(kernel_inputs, features / groups), /* (C14) */
                "the kernel takes %" PRId64 " features, but the input has %" PRId64 " in each group", kernel_inputs,
                features / groups);
    return HLO_OK;
}

static hlo_status infer_convolution(hlo_rule *rule, const hlo_node *op, bool padding_is_known)
{
    hlo_shape lhs = hlo_operand_shape(op, 0), rhs = hlo_operand_shape(op, 1);
    int spatial_rank = lhs.rank - 2;
    int64_t dims[HLO_MAX_RANK];

    HLO_REQUIRE(rule, lhs.rank >= 2 && lhs.rank == rhs.rank, "the input %s and the kernel %s need one rank, from 2",
                hlo_shape_text(lhs).text, hlo_shape_text(rhs).text); /* (C1) */
    HLO_TRY(hlo_check_window(rule, spatial_rank));                   /* (C2) to (C8) */
    if (hlo_attr_list(op, CONV_REVERSAL).count > 0)
        HLO_TRY(hlo_check_length(rule, CONV_REVERSAL, spatial_rank)); /* (C9) */
    /* The input, the kernel and the output each name two dimensions and then the spatial ones. */
    for (int attr = CONV_INPUT_BATCH; attr <= CONV_OUTPUT_BATCH; attr += 3) {
        HLO_TRY(hlo_check_length(rule, attr + 2, spatial_rank));                 /* (C12), (C17), (C19) */
        HLO_TRY(HLO_CHECK_DIMENSIONS(rule, lhs.rank, attr, attr + 1, attr + 2)); /* (C13), (C18), (C20) */
    }
    HLO_TRY(check_groups(rule, op));

    int64_t batch = lhs.dims[hlo_attr_int(op, CONV_INPUT_BATCH)]; /* (C25) */
    dims[hlo_attr_int(op, CONV_OUTPUT_BATCH)] =
        batch == HLO_DYNAMIC ? batch : batch / hlo_attr_int(op, CONV_BATCH_GROUPS);
    dims[hlo_attr_int(op, CONV_OUTPUT_FEATURE)] = rhs.dims[hlo_attr_int(op, CONV_KERNEL_OUTPUT)];
    for (int d = 0; d < spatial_rank; d++)
        HLO_TRY(hlo_count_windows(
            rule, d, padding_is_known ? lhs.dims[hlo_attr_list(op, CONV_INPUT_SPATIAL).at[d]] : HLO_DYNAMIC,
            rhs.dims[hlo_attr_list(op, CONV_KERNEL_SPATIAL).at[d]],
            &dims[hlo_attr_list(op, CONV_OUTPUT_SPATIAL).at[d]]));
    return yield_accumulated(rule, op, lhs.rank, dims);
}

hlo_status hlo_infer_convolution(hlo_rule *rule, const hlo_node *op)
{
    return infer_convolution(rule, op, true);
}

hlo_status hlo_infer_dynamic_conv(hlo_rule *rule, const hlo_node *op)
{
    int64_t pairs[] = {hlo_max(hlo_operand_shape(op, 0).rank - 2, 0), 2};

    HLO_TRY(hlo_check_kind(rule, 2, HLO_KIND_INTEGER));
    HLO_REQUIRE(rule, hlo_shapes_agree(hlo_operand_shape(op, 2), hlo_shape_of(HLO_S64, 2, pairs)),
                "the padding %s must hold a pair for each spatial dimension", hlo_operand_text(op, 2).text);
    return infer_convolution(rule, op, false);
}
