/* dot_general and ragged_dot. In both loops, `a` steps through lhs and `b` through rhs. */
#include "ref/sum.h"

static void add_paired_axes(hlo_loop *loop, const hlo_node *op, int lhs_attr, int rhs_attr)
{
    hlo_list of_lhs = hlo_attr_list(op, lhs_attr), of_rhs = hlo_attr_list(op, rhs_attr);
    hlo_shape lhs = hlo_operand_shape(op, 0), rhs = hlo_operand_shape(op, 1);

    for (int i = 0; i < of_lhs.count; i++)
        hlo_loop_add(loop, lhs.dims[of_lhs.at[i]], hlo_stride(lhs, of_lhs.at[i]), hlo_stride(rhs, of_rhs.at[i]));
}

static void add_free_axes(hlo_loop *loop, const hlo_node *op, int operand, int batching_attr, int contracting_attr,
                          hlo_list group)
{
    hlo_shape shape = hlo_operand_shape(op, operand);

    for (int d = 0; d < shape.rank; d++)
        if (!hlo_list_has(hlo_attr_list(op, batching_attr), d) &&
            !hlo_list_has(hlo_attr_list(op, contracting_attr), d) && !hlo_list_has(group, d))
            hlo_loop_add(loop, shape.dims[d], operand == 0 ? hlo_stride(shape, d) : 0,
                         operand == 1 ? hlo_stride(shape, d) : 0);
}

typedef struct {
    const hlo_frame *frame;
    hlo_view lhs, rhs, result;
    hlo_loop outputs, terms;
} dot;

/* The dimension of rhs in `group` is in neither loop. */
static void begin_dot(dot *d, const hlo_frame *frame, const hlo_node *op, hlo_list group)
{
    d->frame = frame;
    d->lhs = hlo_operand(frame, op, 0);
    d->rhs = hlo_operand(frame, op, 1);
    d->result = hlo_result(frame, op, 0);
    hlo_loop_init(&d->outputs);
    add_paired_axes(&d->outputs, op, DOT_LHS_BATCHING, DOT_RHS_BATCHING);
    add_free_axes(&d->outputs, op, 0, DOT_LHS_BATCHING, DOT_LHS_CONTRACTING, HLO_NO_LIST);
    add_free_axes(&d->outputs, op, 1, DOT_RHS_BATCHING, DOT_RHS_CONTRACTING, group);
    hlo_loop_init(&d->terms);
    add_paired_axes(&d->terms, op, DOT_LHS_CONTRACTING, DOT_RHS_CONTRACTING);
    d->outputs.cancellation = d->terms.cancellation = frame->cancellation;
}

/* Adds the products of a row at each index of `rows`, from elements `a` and `b` on. */
static void add_rows(const dot *d, hlo_sum *sum, hlo_loop *rows, hlo_axis row, ptrdiff_t a, ptrdiff_t b)
{
    for (hlo_loop_start(rows); !rows->done && row.size > 0; hlo_loop_next(rows))
        hlo_sum_products(sum, row, &d->lhs, a + rows->a, &d->rhs, b + rows->b);
}

/* result[batch, i, j] = the sum over k of lhs[batch, i, k] * rhs[batch, k, j], where each name stands for any number
 * of dimensions, anywhere in its operand. */
void hlo_dot_general_with(const hlo_frame *frame, const hlo_node *op, const hlo_arithmetic *arithmetic)
{
    dot d;
    ptrdiff_t index = 0;

    begin_dot(&d, frame, op, HLO_NO_LIST);
    hlo_axis row = hlo_loop_take_row(&d.terms);
    for (hlo_loop_start(&d.outputs); !d.outputs.done; hlo_loop_next(&d.outputs)) {
        hlo_sum sum;
        hlo_sum_begin(&sum, frame, arithmetic, &d.result, NULL);
        add_rows(&d, &sum, &d.terms, row, d.outputs.a, d.outputs.b);
        hlo_sum_end(&sum, index++);
    }
}

HLO_SUM_KERNELS(dot_general)

/* Extends the row-major position `outer` by the indices along a loop's first `count` axes. */
static ptrdiff_t position_in(const hlo_loop *loop, int count, ptrdiff_t outer)
{
    for (int i = 0; i < count; i++)
        outer = outer * loop->axes[i].size + loop->index[i];
    return outer;
}

static ptrdiff_t group_count(const hlo_view *sizes)
{
    return (ptrdiff_t)sizes->shape.dims[sizes->shape.rank - 1];
}

/* A size from the vector at `position`, cut to the `room` that the groups before it have left. */
static ptrdiff_t group_size(const dot *d, const hlo_view *sizes, ptrdiff_t position, ptrdiff_t group, ptrdiff_t room)
{
    ptrdiff_t first = sizes->shape.rank > 1 ? position * group_count(sizes) : 0;

    return (ptrdiff_t)hlo_clamp(0, hlo_load_index(d->frame, sizes, first + group), room);
}

/* result[batch, i, j] is a dot with rhs[the group of i]; zero if the groups end before i. `axis` is that of i. */
static void dot_ragged_rows(dot *d, const hlo_view *sizes, int axis, ptrdiff_t group_stride,
                            const hlo_arithmetic *arithmetic)
{
    hlo_axis row = hlo_loop_take_row(&d->terms);
    ptrdiff_t index = 0;

    for (hlo_loop_start(&d->outputs); !d->outputs.done; hlo_loop_next(&d->outputs)) {
        ptrdiff_t position = position_in(&d->outputs, axis, 0), left = d->outputs.index[axis] + 1;
        hlo_sum sum;
        hlo_sum_begin(&sum, d->frame, arithmetic, &d->result, NULL);
        for (ptrdiff_t group = 0; group < group_count(sizes) && left > 0; group++) {
            left -= group_size(d, sizes, position, group, left);
            if (left == 0)
                add_rows(d, &sum, &d->terms, row, d->outputs.a, d->outputs.b + group * group_stride);
        }
        hlo_sum_end(&sum, index++);
    }
}

/* Adds one group's terms. The loop of terms holds the axes before the ragged one, and `rest` the others. */
static void add_group(dot *d, hlo_sum *sum, const hlo_view *sizes, ptrdiff_t batch, ptrdiff_t group,
                      const hlo_loop *rest)
{
    hlo_axis ragged = rest->axes[0];

    for (hlo_loop_start(&d->terms); !d->terms.done; hlo_loop_next(&d->terms)) {
        ptrdiff_t position = position_in(&d->terms, d->terms.rank, batch), start = 0;
        hlo_loop rows = *rest;
        for (ptrdiff_t earlier = 0; earlier < group; earlier++)
            start += group_size(d, sizes, position, earlier, ragged.size - start);
        rows.axes[0].size = group_size(d, sizes, position, group, ragged.size - start);

        hlo_axis row = hlo_loop_take_row(&rows);
        add_rows(d, sum, &rows, row, d->outputs.a + d->terms.a + start * ragged.a,
                 d->outputs.b + d->terms.b + start * ragged.b);
    }
}

/* result[group, batch, i, j] sums only that group's k. `axis` is that of k among the terms. */
static void dot_ragged_terms(dot *d, const hlo_view *sizes, int axis, int batch_rank, const hlo_arithmetic *arithmetic)
{
    hlo_loop rest = {.cancellation = d->frame->cancellation};
    ptrdiff_t index = 0;

    for (int i = axis; i < d->terms.rank; i++)
        rest.axes[rest.rank++] = d->terms.axes[i];
    d->terms.rank = axis;
    for (ptrdiff_t group = 0; group < group_count(sizes); group++)
        for (hlo_loop_start(&d->outputs); !d->outputs.done; hlo_loop_next(&d->outputs)) {
            hlo_sum sum;
            hlo_sum_begin(&sum, d->frame, arithmetic, &d->result, NULL);
            add_group(d, &sum, sizes, position_in(&d->outputs, batch_rank, 0), group, &rest);
            hlo_sum_end(&sum, index++);
        }
}

/* Groups along a batching dimension change nothing. */
void hlo_ragged_dot_with(const hlo_frame *frame, const hlo_node *op, const hlo_arithmetic *arithmetic)
{
    hlo_list batching = hlo_attr_list(op, DOT_LHS_BATCHING), contracting = hlo_attr_list(op, DOT_LHS_CONTRACTING);
    hlo_list group = hlo_attr_list(op, DOT_RHS_GROUP);
    hlo_view sizes = hlo_operand(frame, op, 2);
    int64_t ragged = hlo_attr_int(op, DOT_LHS_RAGGED), room[HLO_MAX_RANK];
    dot d;

    begin_dot(&d, frame, op, group);
    int among_free = hlo_list_find(hlo_other_dims(d.lhs.shape.rank, batching, contracting, room), ragged);
    if (among_free >= 0)
        dot_ragged_rows(&d, &sizes, batching.count + among_free, hlo_stride(d.rhs.shape, group.at[0]), arithmetic);
    else if (hlo_list_has(contracting, ragged))
        dot_ragged_terms(&d, &sizes, hlo_list_find(contracting, ragged), batching.count, arithmetic);
    else
        hlo_dot_general_with(frame, op, arithmetic);
}

HLO_SUM_KERNELS(ragged_dot)
