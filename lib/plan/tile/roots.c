#include "plan/tile/roots.h"

#include "op/window.h"
#include "plan/tile/tile.h"

/* Side-by-side parts take turns on about this much of the result, and each on enough to be worth starting. */
enum { SLICE_BYTES = 16384, PART_BYTES_PER_SLICE = 4096, MOST_NESTED_JOINS = 4 };

static bool is_fold(hlo_opcode op)
{
    return op == HLO_OP_SUM || op == HLO_OP_REDUCE || op == HLO_OP_WINDOW_SUM || op == HLO_OP_REDUCE_WINDOW;
}

bool hlo_can_be_root(const hlo_module *module, const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    if (is_fold(opcode))
        return hlo_result_count(op) == 1 && hlo_fold_step(module, op, hlo_result_shape(op, 0).dtype);
    return hlo_is_view(opcode) || opcode == HLO_OP_CONCATENATE || opcode == HLO_OP_PAD || opcode == HLO_OP_IOTA ||
           hlo_has_steps(op);
}

/* Fills the box `shape` of the result, which starts at `offset` and has these strides, from the same box of `value`. */
static bool add_box(hlo_group *group, hlo_value value, hlo_shape shape, const hlo_access *source, int64_t offset,
                    const int64_t *strides)
{
    hlo_access result = {offset, {0}};
    hlo_nest nest = {0};

    if (shape.count == 0)
        return true;
    for (int d = 0; d < shape.rank; d++)
        if (!hlo_nest_add(&nest, &result, shape.dims[d], strides[d]))
            return false;
    hlo_begin_part(group, &nest, shape.dtype, &result);
    hlo_draft_part(group, value, source, 0);
    hlo_end_part(group);
    return true;
}

/* Gives the strides of `inner`, if it differs from `outer` only in dimensions of size 1. */
static bool carry_strides(hlo_shape outer, const int64_t *strides, hlo_shape inner, int64_t *inner_strides)
{
    for (int d = 0, at = 0; d < inner.rank; d++) {
        while (at < outer.rank && outer.dims[at] == 1)
            at++;
        if (inner.dims[d] != 1 && (at == outer.rank || outer.dims[at] != inner.dims[d]))
            return false;
        inner_strides[d] = inner.dims[d] == 1 ? 0 : strides[at++];
    }
    return true;
}

static bool add_pieces(hlo_group *group, const hlo_node *op, int64_t offset, const int64_t *strides, int depth);

/* A piece that is a concatenate itself is made in place, piece by piece. */
static bool add_piece(hlo_group *group, hlo_value value, int64_t offset, const int64_t *strides, int depth)
{
    hlo_node op = hlo_definition(group->module, value);
    hlo_shape shape = hlo_value_shape(op.graph, value);
    int64_t inner_strides[HLO_MAX_RANK];
    hlo_access source;
    hlo_nest nest;

    if (shape.count == 0)
        return true;
    if (hlo_opcode_of(&op) == HLO_OP_RESHAPE)
        op = hlo_definition(group->module, hlo_operand_value(&op, 0));
    if (hlo_opcode_of(&op) == HLO_OP_CONCATENATE && group->owners[op.instr - op.graph->instrs] == group->owner &&
        depth < MOST_NESTED_JOINS && group->part_count < INT16_MAX &&
        carry_strides(shape, strides, hlo_result_shape(&op, 0), inner_strides))
        return add_pieces(group, &op, offset, inner_strides, depth + 1);
    return hlo_nest_over(shape, &nest, &source) && add_box(group, value, shape, &source, offset, strides);
}

static bool add_pieces(hlo_group *group, const hlo_node *op, int64_t offset, const int64_t *strides, int depth)
{
    int64_t axis = hlo_attr_int(op, THE_DIMENSION);

    for (int i = 0; i < hlo_operand_count(op); i++) {
        if (!add_piece(group, hlo_operand_value(op, i), offset, strides, depth))
            return false;
        offset += hlo_operand_shape(op, i).dims[axis] * strides[axis];
    }
    return true;
}

/* Whether each piece is one run of the result, made by a kernel that buffer planning can have write it there. */
static bool is_joined_in_place(const hlo_group *group, const hlo_node *op)
{
    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_node piece = hlo_definition(group->module, hlo_operand_value(op, i));
        if (hlo_opcode_of(&piece) == HLO_OP_NONE || hlo_opcode_of(&piece) == HLO_OP_CONSTANT ||
            hlo_can_be_root(group->module, &piece))
            return false;
    }
    return hlo_dims_product(hlo_result_shape(op, 0), 0, (int)hlo_attr_int(op, THE_DIMENSION)) == 1;
}

static bool draft_concatenate(hlo_group *group, const hlo_node *op, int64_t *slices)
{
    hlo_shape result = hlo_result_shape(op, 0);
    int64_t strides[HLO_MAX_RANK], rows = hlo_dims_product(result, 0, (int)hlo_attr_int(op, THE_DIMENSION));

    hlo_row_major_strides(result, strides);
    if (is_joined_in_place(group, op) || !add_pieces(group, op, 0, strides, 0))
        return false;
    if (rows == 1 && group->part_count > hlo_operand_count(op))
        rows = result.count;
    *slices = hlo_clamp(1, hlo_shape_bytes(result) / hlo_max(SLICE_BYTES, group->part_count * PART_BYTES_PER_SLICE),
                        hlo_min(rows, INT32_MAX));
    return true;
}

static bool add_fill(hlo_group *group, const hlo_node *pad, int64_t *dims, int d, int64_t size, int64_t offset,
                     const int64_t *strides)
{
    hlo_shape result = hlo_result_shape(pad, 0);

    dims[d] = size;
    return add_box(group, hlo_operand_value(pad, 1), hlo_shape_of(result.dtype, result.rank, dims), &(hlo_access){0},
                   offset, strides);
}

/* The padding before and after the elements along each dimension is a part, and the elements are the last. Padding
 * between elements is not a box, so then all that lies between the outermost is filled first. */
static bool draft_pad(hlo_group *group, const hlo_node *op, int64_t *slices)
{
    hlo_shape operand = hlo_operand_shape(op, 0), result = hlo_result_shape(op, 0);
    int64_t strides[HLO_MAX_RANK], steps[HLO_MAX_RANK], spans[HLO_MAX_RANK], kept[HLO_MAX_RANK], offset = 0;
    hlo_access source = {0};
    hlo_nest nest = {0};
    bool has_gaps = false;

    hlo_row_major_strides(result, strides);
    memcpy(spans, result.dims, (size_t)result.rank * sizeof *spans);
    for (int d = 0; d < result.rank; d++) {
        int64_t low = hlo_attr_list(op, PAD_LOW).at[d], step = hlo_attr_list(op, PAD_INTERIOR).at[d] + 1;
        int64_t begin = hlo_ceil_div(hlo_max(-low, 0), step), stride = hlo_dims_product(operand, d + 1, operand.rank);
        kept[d] = hlo_min(operand.dims[d], hlo_ceil_div(hlo_max(result.dims[d] - low, 0), step)) - begin;
        if (kept[d] <= 0 || !hlo_nest_add(&nest, &source, kept[d], stride))
            return false;

        int64_t first = low + begin * step, end = first + (kept[d] - 1) * step + 1;
        if (!add_fill(group, op, spans, d, first, offset, strides) ||
            !add_fill(group, op, spans, d, result.dims[d] - end, offset + end * strides[d], strides))
            return false;
        spans[d] = end - first;
        offset += first * strides[d];
        source.offset += begin * stride;
        steps[d] = kept[d] > 1 ? step * strides[d] : 0;
        has_gaps |= spans[d] > kept[d];
    }
    *slices = has_gaps ? 0 : 1;
    return (!has_gaps || add_fill(group, op, spans, 0, spans[0], offset, strides)) &&
           add_box(group, hlo_operand_value(op, 0), hlo_shape_of(result.dtype, result.rank, kept), &source, offset,
                   steps);
}

/* A window adds two loops for each dimension: a kept one over the windows, and a folded one inside each. */
static bool draft_fold(hlo_group *group, const hlo_node *op)
{
    hlo_shape input = hlo_operand_shape(op, 0), result = hlo_result_shape(op, 0);
    bool has_window = hlo_opcode_of(op) == HLO_OP_WINDOW_SUM || hlo_opcode_of(op) == HLO_OP_REDUCE_WINDOW;
    bool is_folded[HLO_TILE_AXES] = {false};
    hlo_access source = {0}, target = {0};
    hlo_nest nest = {0};

    for (int d = 0, next = 0; d < input.rank; d++) {
        int64_t stride = hlo_dims_product(input, d + 1, input.rank);
        bool is_kept = has_window || !hlo_list_has(hlo_attr_list(op, THE_DIMENSIONS), d);
        hlo_window_dim window = {.size = is_kept ? 1 : input.dims[d], .stride = 1, .base_dilation = 1, .dilation = 1};
        if (has_window)
            window = hlo_window_dim_of(op, d, input.dims[d], hlo_attr_list(op, WINDOW_DIMENSIONS).at[d]);
        if (window.low || window.high || window.base_dilation != 1)
            return false;

        int64_t count = is_kept ? result.dims[next++] : 1;
        is_folded[nest.count] = false;
        target.strides[nest.count] = count > 1 ? hlo_dims_product(result, next, result.rank) : 0;
        if (!hlo_nest_add(&nest, &source, count, count > 1 ? window.stride * stride : 0))
            return false;
        is_folded[nest.count] = window.size > 1;
        if (!hlo_nest_add(&nest, &source, window.size, window.size > 1 ? window.dilation * stride : 0))
            return false;
    }
    hlo_begin_part(group, &nest, result.dtype, &target);
    memcpy(group->draft.is_folded, is_folded, sizeof is_folded);
    hlo_fold_part(group, hlo_fold_step(group->module, op, result.dtype), hlo_operand_value(op, 1));
    hlo_draft_part(group, hlo_operand_value(op, 0), &source, 0);
    hlo_end_part(group);
    return true;
}

/* Whether all that the part does is to copy one run of an operand, which a slice or a reshape gives without a copy. */
static bool is_plain_run(const hlo_group *group, const hlo_node *op)
{
    const hlo_part_draft *draft = &group->draft;

    return (hlo_opcode_of(op) == HLO_OP_SLICE || hlo_opcode_of(op) == HLO_OP_RESHAPE) && draft->steps.count == 1 &&
           memcmp(draft->views[0].access.strides, draft->views[1].access.strides,
                  sizeof draft->views[0].access.strides) == 0;
}

static bool draft_map(hlo_group *group, const hlo_node *op)
{
    hlo_shape result = hlo_result_shape(op, 0);
    hlo_access all;
    hlo_nest nest;

    if (!hlo_nest_over(result, &nest, &all))
        return false;
    hlo_begin_part(group, &nest, result.dtype, &all);
    if (!hlo_draft_part(group, hlo_result_value(op, 0), &all, hlo_result_value(op, 0)) || is_plain_run(group, op))
        return false;
    hlo_end_part(group);
    return true;
}

bool hlo_draft_loop(hlo_group *group, const hlo_node *op, int64_t *slices)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    *slices = 1;
    /* For one element, a reference kernel is as fast. */
    if (!hlo_can_be_root(group->module, op) || hlo_result_shape(op, 0).count == 0 ||
        (is_fold(opcode) ? hlo_operand_shape(op, 0).count : hlo_result_shape(op, 0).count) < 2)
        return false;
    if (opcode == HLO_OP_CONCATENATE)
        return draft_concatenate(group, op, slices);
    if (opcode == HLO_OP_PAD)
        return draft_pad(group, op, slices);
    return is_fold(opcode) ? draft_fold(group, op) : opcode != HLO_OP_RESHAPE && draft_map(group, op);
}

static const hlo_tile_dot *plan_of(const hlo_node *dot)
{
    return (const hlo_tile_dot *)hlo_attr_list(dot, TILE_PLAN).at;
}

hlo_value hlo_dot_to_join(const hlo_group *group, const hlo_node *op)
{
    hlo_shape result = hlo_result_shape(op, 0);

    for (size_t i = 0; i < group->operands.count && hlo_has_steps(op); i++) {
        hlo_node dot = hlo_definition(group->module, group->operands.at[i]);
        if (hlo_opcode_of(&dot) == HLO_OP_TILE_DOT && group->owners[dot.instr - dot.graph->instrs] == group->owner &&
            plan_of(&dot)->batch_count == 0 && hlo_result_shape(&dot, 0).count == result.count &&
            hlo_dtypes[hlo_result_shape(&dot, 0).dtype].bytes == hlo_dtypes[result.dtype].bytes)
            return group->operands.at[i];
    }
    return 0;
}

/* Whether a view that was drafted over the result's dimensions steps evenly along those of m, and along those of n. */
static bool regroup(const hlo_nest *nest, const hlo_tile_dot *dot, hlo_access *access)
{
    hlo_access two = {access->offset, {0}};
    int64_t inner = 1;

    for (int axis = nest->count - 1; axis >= 0; inner *= nest->sizes[axis--]) {
        int64_t *stride = &two.strides[inner < dot->n], within = inner < dot->n ? inner : inner / dot->n;
        if (inner < dot->n ? dot->n % (inner * nest->sizes[axis]) != 0 : inner % dot->n != 0)
            return false;
        if (within == 1)
            *stride = access->strides[axis];
        else if (access->strides[axis] != within * *stride)
            return false;
    }
    *access = two;
    return true;
}

bool hlo_draft_epilogue(hlo_group *group, const hlo_node *op, hlo_value sums)
{
    hlo_node dot = hlo_definition(group->module, sums);
    hlo_part_draft *draft = &group->draft;
    hlo_access all;
    hlo_nest nest;

    if (hlo_operand_value(&dot, 0) == hlo_operand_value(&dot, 1))
        return false;
    hlo_group_operand(group, hlo_operand_value(&dot, 0));
    hlo_group_operand(group, hlo_operand_value(&dot, 1));
    group->in_result = sums;
    hlo_nest_over(hlo_result_shape(op, 0), &nest, &all);
    hlo_begin_part(group, &nest, hlo_result_shape(op, 0).dtype, &all);
    hlo_draft_part(group, hlo_result_value(op, 0), &all, 0);
    for (int v = 0; v < draft->view_count; v++) {
        /* Each element may read its own sum alone. */
        if (draft->views[v].source == HLO_VIEW_RESULT && memcmp(&draft->views[v].access, &all, sizeof all) != 0)
            return false;
        if (!regroup(&nest, plan_of(&dot), &draft->views[v].access))
            return false;
    }
    /* An operand that the loop had no room for may need the sums too, and they would be computed twice. */
    for (size_t i = 2; i < group->operands.count; i++)
        if (group->owners[op->graph->values[group->operands.at[i]].home] == group->owner &&
            group->operands.at[i] > sums &&
            hlo_value_shape(op->graph, group->operands.at[i]).count >= hlo_result_shape(op, 0).count)
            return false;
    draft->nest = (hlo_nest){2, {plan_of(&dot)->m, plan_of(&dot)->n}};
    draft->keeps_axes = true;
    hlo_end_part(group);
    return true;
}
