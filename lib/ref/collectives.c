/* What each collective does once its group has met. Folds go through the members in the group's order. */
#include "ref/region.h"
#include "ref/team.h"
#include "tensor/loop.h"

/* One of `count` equal parts of a tensor along a dimension. Its elements lie in runs. */
typedef struct {
    hlo_view view;
    ptrdiff_t run, index, count;
} part;

static part part_of(hlo_view view, int64_t dimension, int index, int count)
{
    int64_t run = view.shape.count ? hlo_dims_product(view.shape, (int)dimension, view.shape.rank) / count : 0;

    return (part){view, (ptrdiff_t)run, index, count};
}

static part all_of(hlo_view view)
{
    return (part){view, (ptrdiff_t)view.shape.count, 0, 1};
}

static char *element_of(const part *p, ptrdiff_t i)
{
    return hlo_element(&p->view, (i / p->run * p->count + p->index) * p->run + i % p->run);
}

/* The parts have one shape, so the shorter run divides the longer. */
static void copy_part(part to, part from)
{
    ptrdiff_t run = (ptrdiff_t)hlo_min(to.run, from.run);

    for (ptrdiff_t i = 0; i < to.view.shape.count / to.count; i += run)
        memcpy(element_of(&to, i), element_of(&from, i), (size_t)run * to.view.width);
}

/* total = region(total, term), element by element */
static hlo_status fold_part(const hlo_group *group, hlo_view total, part term)
{
    const hlo_graph *graph = group->op->graph;
    const hlo_function_record *region = hlo_region(group->op, 0);
    char *left = hlo_address(group->frame, hlo_span_id(graph, region->parameters, 0));
    char *right = hlo_address(group->frame, hlo_span_id(graph, region->parameters, 1));
    const char *folded = hlo_address(group->frame, hlo_span_id(graph, region->results, 0));

    for (ptrdiff_t i = 0; i < total.shape.count; i++) {
        hlo_copy_element(left, hlo_element(&total, i), total.width);
        hlo_copy_element(right, element_of(&term, i), total.width);
        HLO_TRY(hlo_run_region(group->frame, group->op, 0));
        hlo_copy_element(hlo_element(&total, i), folded, total.width);
    }
    return HLO_OK;
}

/* Folds the members' operands i into the result of `receiver`: whole, or only the part that is that member's. */
static hlo_status fold_members(const hlo_group *group, int i, int receiver, bool is_scattered)
{
    hlo_view total = hlo_member_result(group, receiver, i);

    for (int m = 0; m < group->size; m++) {
        hlo_view operand = hlo_member_operand(group, m, i);
        part term = is_scattered ? part_of(operand, hlo_attr_int(group->op, GROUP_DIMENSION), receiver, group->size)
                                 : all_of(operand);
        if (m == 0)
            copy_part(all_of(total), term);
        else
            HLO_TRY(fold_part(group, total, term));
    }
    return HLO_OK;
}

static void share_first_result(const hlo_group *group, int i)
{
    for (int m = 1; m < group->size; m++)
        copy_part(all_of(hlo_member_result(group, m, i)), all_of(hlo_member_result(group, 0, i)));
}

static hlo_status check_parts(const hlo_group *group, hlo_shape whole, hlo_shape piece)
{
    int64_t d = hlo_attr_int(group->op, GROUP_DIMENSION);

    if (whole.dims[d] % group->size == 0 && whole.dims[d] / group->size == piece.dims[d])
        return HLO_OK;
    return hlo_fail(group->frame->diag, HLO_FAILED, "%s is not one %s for each of the group's %d processes",
                    hlo_shape_text(whole).text, hlo_shape_text(piece).text, group->size);
}

static hlo_status all_reduce(const hlo_group *group)
{
    for (int i = 0; i < hlo_result_count(group->op); i++) {
        HLO_TRY(fold_members(group, i, 0, false));
        share_first_result(group, i);
    }
    return HLO_OK;
}

static hlo_status all_gather(const hlo_group *group)
{
    const hlo_node *op = group->op;

    for (int i = 0; i < hlo_result_count(op); i++) {
        HLO_TRY(check_parts(group, hlo_result_shape(op, i), hlo_operand_shape(op, i)));
        for (int m = 0; m < group->size; m++)
            copy_part(part_of(hlo_member_result(group, 0, i), hlo_attr_int(op, GROUP_DIMENSION), m, group->size),
                      all_of(hlo_member_operand(group, m, i)));
        share_first_result(group, i);
    }
    return HLO_OK;
}

static hlo_status reduce_scatter(const hlo_group *group)
{
    for (int i = 0; i < hlo_result_count(group->op); i++) {
        HLO_TRY(check_parts(group, hlo_operand_shape(group->op, i), hlo_result_shape(group->op, i)));
        for (int m = 0; m < group->size; m++)
            HLO_TRY(fold_members(group, i, m, true));
    }
    return HLO_OK;
}

static void send_parts(const hlo_group *group, int from, int to)
{
    int64_t split = hlo_attr_int(group->op, GROUP_DIMENSION), concat = hlo_attr_int(group->op, GROUP_CONCAT_DIMENSION);

    if (split < 0)
        copy_part(all_of(hlo_member_result(group, to, from)), all_of(hlo_member_operand(group, from, to)));
    for (int i = 0; split >= 0 && i < hlo_result_count(group->op); i++)
        copy_part(part_of(hlo_member_result(group, to, i), concat, from, group->size),
                  part_of(hlo_member_operand(group, from, i), split, to, group->size));
}

static hlo_status all_to_all(const hlo_group *group)
{
    if (hlo_attr_int(group->op, GROUP_SPLIT_COUNT) != group->size)
        return hlo_fail(group->frame->diag, HLO_FAILED, "split_count is %" PRId64 ", but the group has %d processes",
                        hlo_attr_int(group->op, GROUP_SPLIT_COUNT), group->size);
    for (int from = 0; from < group->size; from++)
        for (int to = 0; to < group->size; to++)
            send_parts(group, from, to);
    return HLO_OK;
}

enum { RAGGED_INPUT, RAGGED_OUTPUT, RAGGED_INPUT_OFFSETS, RAGGED_SEND_SIZES, RAGGED_OUTPUT_OFFSETS };

static int64_t member_index(const hlo_group *group, int member, int operand, ptrdiff_t index)
{
    hlo_view view = hlo_member_operand(group, member, operand);

    return hlo_load_index(group->frame, &view, index);
}

/* The sender says where its rows go in the receiver's result. */
static hlo_status send_rows(const hlo_group *group, int from, int to, ptrdiff_t slice)
{
    hlo_view input = hlo_member_operand(group, from, RAGGED_INPUT), result = hlo_member_result(group, to, 0);
    int64_t source = member_index(group, from, RAGGED_INPUT_OFFSETS, slice);
    int64_t target = member_index(group, from, RAGGED_OUTPUT_OFFSETS, slice);
    int64_t rows = member_index(group, from, RAGGED_SEND_SIZES, slice);
    ptrdiff_t row = hlo_stride(input.shape, 0);

    if (rows == 0)
        return HLO_OK;
    if (rows < 0 || source < 0 || target < 0 || source + rows > input.shape.dims[0] ||
        target + rows > result.shape.dims[0])
        return hlo_fail(group->frame->diag, HLO_FAILED,
                        "%" PRId64 " rows from row %" PRId64 " to row %" PRId64 " are out of bounds", rows, source,
                        target);
    memcpy(hlo_element(&result, (ptrdiff_t)(target * row)), hlo_element(&input, (ptrdiff_t)(source * row)),
           (size_t)(rows * row) * input.width);
    return HLO_OK;
}

static hlo_status ragged_all_to_all(const hlo_group *group)
{
    ptrdiff_t slices = (ptrdiff_t)hlo_operand_shape(group->op, RAGGED_SEND_SIZES).count;

    if (slices % group->size != 0)
        return hlo_fail(group->frame->diag, HLO_FAILED, "%" PRId64 " slices cannot be split among %d processes",
                        (int64_t)slices, group->size);
    for (int m = 0; m < group->size; m++)
        copy_part(all_of(hlo_member_result(group, m, 0)), all_of(hlo_member_operand(group, m, RAGGED_OUTPUT)));
    for (int from = 0; from < group->size; from++)
        for (ptrdiff_t slice = 0; slice < slices; slice++)
            HLO_TRY(send_rows(group, from, (int)(slice / (slices / group->size)), slice));
    return HLO_OK;
}

/* The member that `member` takes for the root of result i. */
static hlo_status find_root(const hlo_group *group, int member, int i, int *root)
{
    const hlo_node *op = group->op;
    int64_t given = hlo_attr_int(op, GROUP_DYNAMIC_ROOT) ? member_index(group, member, hlo_result_count(op), i) : 0;

    if (given < 0 || given >= group->size)
        return hlo_fail(group->frame->diag, HLO_FAILED, "the root %" PRId64 " lies outside a group of %d", given,
                        group->size);
    *root = (int)given;
    return HLO_OK;
}

static hlo_status rooted(const hlo_group *group)
{
    for (int i = 0; i < hlo_result_count(group->op); i++) {
        for (int m = 0; m < group->size; m++) {
            int root;
            HLO_TRY(find_root(group, m, i, &root));
            if (hlo_opcode_of(group->op) == HLO_OP_COLLECTIVE_BROADCAST)
                copy_part(all_of(hlo_member_result(group, m, i)), all_of(hlo_member_operand(group, root, i)));
            else if (m == root)
                HLO_TRY(fold_members(group, i, m, false));
            else
                hlo_zero(hlo_member_result(group, m, i));
        }
    }
    return HLO_OK;
}

static hlo_status collective_permute(const hlo_group *group)
{
    for (int i = 0; i < hlo_result_count(group->op); i++) {
        for (int source = 0; source < group->size; source += 2)
            hlo_zero(hlo_member_result(group, source, i));
        for (int source = 0; source < group->size; source += 2)
            copy_part(all_of(hlo_member_result(group, source + 1, i)), all_of(hlo_member_operand(group, source, i)));
    }
    return HLO_OK;
}

#define COLLECTIVE(name)                                            \
    hlo_status hlo_ref_##name(hlo_frame *frame, const hlo_node *op) \
    {                                                               \
        return hlo_meet(frame, op, name);                           \
    }

COLLECTIVE(all_reduce)
COLLECTIVE(all_gather)
COLLECTIVE(reduce_scatter)
COLLECTIVE(all_to_all)
COLLECTIVE(ragged_all_to_all)
COLLECTIVE(rooted)
COLLECTIVE(collective_permute)
