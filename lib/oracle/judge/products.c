/* Large dots and convolutions, a block at a time. Either is a batch of matrix products: a row of the left operand and a
 * column of the right one each have a number for every term. In a convolution a row is a window, and a term is a tap
 * with a feature.
 *
 * A trial that rounds adds in the accumulator's own type, forwards or backwards. A noisy one also multiplies the
 * absolute values, since the error of any order is a share of that. */
#include <float.h>

#include "op/cost.h"
#include "op/window.h"
#include "oracle/judge/panels.h"
#include "oracle/judge/sums.h"
#include "tensor/loop.h"

/* A product of fewer operations takes milliseconds term by term. */
enum { LARGE_PRODUCT = 1 << 20 };

enum { MOST_SPATIAL_DIMS = 3, PADDING = -1 };

/* Sums of this many products of 16-bit integers are exact in a double. */
enum { MOST_INTEGER_TERMS = 1 << (DBL_MANT_DIG - 2 * 16) };

/* For products of two normal variables, the root of the sum of n squares is this times their magnitude over root n. */
static const double LENGTH_PER_MAGNITUDE = 1.57;

/* The offsets of one row, column or term in two tensors, and its indices along a convolution's spatial dimensions. */
typedef struct {
    ptrdiff_t a, b;
    ptrdiff_t spatial[MOST_SPATIAL_DIMS];
} place;

struct hlo_panels_room {
    hlo_block lhs, rhs, totals, magnitudes;
    place rows[HLO_BLOCK_ROWS], columns[HLO_BLOCK_COLUMNS], terms[HLO_BLOCK_TERMS];
};

typedef struct {
    hlo_trials *trials;
    hlo_cancellation *cancellation;
    struct hlo_panels_room *room;
    hlo_view lhs, rhs, result;
    /* In `batch` and `terms`, a steps through lhs and b through rhs. In the others, b steps through the result. */
    hlo_loop batch, rows, columns, terms;
    ptrdiff_t result_step; /* from one member of the batch to the next */
    ptrdiff_t first_tap;   /* in rhs */
    int spatial_rank;      /* these dimensions come first among the rows and the terms */
    hlo_window_dim windows[MOST_SPATIAL_DIMS];
    ptrdiff_t input_strides[MOST_SPATIAL_DIMS];
    bool is_of_floats, is_backwards, is_noisy, is_of_integers;
} product;

static size_t size_of(const hlo_loop *loop)
{
    size_t size = 1;

    for (int i = 0; i < loop->rank; i++)
        size *= (size_t)loop->axes[i].size;
    return size;
}

static place place_of(const hlo_loop *loop, int spatial_rank, size_t position)
{
    place found = {0, 0, {0}};

    for (int i = loop->rank - 1; i >= 0; i--) {
        size_t size = (size_t)loop->axes[i].size;
        ptrdiff_t index = (ptrdiff_t)(i > 0 ? position % size : position);
        position = i > 0 ? position / size : 0;
        found.a += index * loop->axes[i].a;
        found.b += index * loop->axes[i].b;
        if (i < spatial_rank)
            found.spatial[i] = index;
    }
    return found;
}

static void add_paired_axes(hlo_loop *loop, const product *p, hlo_list of_lhs, hlo_list of_rhs)
{
    for (int i = 0; i < of_lhs.count; i++)
        hlo_loop_add(loop, p->lhs.shape.dims[of_lhs.at[i]], hlo_stride(p->lhs.shape, of_lhs.at[i]),
                     hlo_stride(p->rhs.shape, of_rhs.at[i]));
}

static void describe_dot(product *p, const hlo_node *op)
{
    int next = hlo_attr_list(op, DOT_LHS_BATCHING).count;

    add_paired_axes(&p->batch, p, hlo_attr_list(op, DOT_LHS_BATCHING), hlo_attr_list(op, DOT_RHS_BATCHING));
    add_paired_axes(&p->terms, p, hlo_attr_list(op, DOT_LHS_CONTRACTING), hlo_attr_list(op, DOT_RHS_CONTRACTING));
    for (int side = 0; side < 2; side++) {
        hlo_shape shape = hlo_operand_shape(op, side);
        int64_t room[HLO_MAX_RANK];
        hlo_list free = hlo_other_dims(shape.rank, hlo_attr_list(op, DOT_LHS_BATCHING + side),
                                       hlo_attr_list(op, DOT_LHS_CONTRACTING + side), room);
        for (int i = 0; i < free.count; i++)
            hlo_loop_add(side == 0 ? &p->rows : &p->columns, shape.dims[free.at[i]], hlo_stride(shape, free.at[i]),
                         hlo_stride(p->result.shape, next++));
    }
    p->result_step = (ptrdiff_t)(size_of(&p->rows) * size_of(&p->columns));
}

/* The size and the stride of the dimension that an attribute names. */
static hlo_axis axis_named(const hlo_view *view, const hlo_node *op, int attr)
{
    int64_t d = hlo_attr_int(op, attr);

    return (hlo_axis){(ptrdiff_t)view->shape.dims[d], hlo_stride(view->shape, d), 0};
}

static void describe_windows(product *p, const hlo_node *op)
{
    for (int d = 0; d < p->spatial_rank; d++) {
        int64_t of_input = hlo_attr_list(op, CONV_INPUT_SPATIAL).at[d];
        int64_t of_kernel = hlo_attr_list(op, CONV_KERNEL_SPATIAL).at[d];
        int64_t of_output = hlo_attr_list(op, CONV_OUTPUT_SPATIAL).at[d];
        ptrdiff_t taps = (ptrdiff_t)p->rhs.shape.dims[of_kernel], stride = hlo_stride(p->rhs.shape, of_kernel);
        bool is_reversed = hlo_list_or(hlo_attr_list(op, CONV_REVERSAL), d, 0);
        p->first_tap += is_reversed ? (taps - 1) * stride : 0;
        hlo_loop_add(&p->terms, taps, 0, is_reversed ? -stride : stride);
        hlo_loop_add(&p->rows, p->result.shape.dims[of_output], 0, hlo_stride(p->result.shape, of_output));
        p->windows[d] = hlo_window_dim_of(op, d, p->lhs.shape.dims[of_input], taps);
        p->input_strides[d] = hlo_stride(p->lhs.shape, of_input);
    }
}

/* Each group of features or of the batch is one product. Only one of the two counts can exceed 1. */
static void describe_convolution(product *p, const hlo_node *op)
{
    hlo_axis in_batch = axis_named(&p->lhs, op, CONV_INPUT_BATCH),
             in_feature = axis_named(&p->lhs, op, CONV_INPUT_FEATURE);
    hlo_axis features = axis_named(&p->rhs, op, CONV_KERNEL_INPUT),
             outputs = axis_named(&p->rhs, op, CONV_KERNEL_OUTPUT);
    hlo_axis out_batch = axis_named(&p->result, op, CONV_OUTPUT_BATCH);
    hlo_axis out_feature = axis_named(&p->result, op, CONV_OUTPUT_FEATURE);
    int64_t feature_groups = hlo_attr_int(op, CONV_FEATURE_GROUPS);
    ptrdiff_t groups = (ptrdiff_t)(feature_groups * hlo_attr_int(op, CONV_BATCH_GROUPS));
    ptrdiff_t per_group = outputs.size / groups;

    describe_windows(p, op);
    hlo_loop_add(&p->batch, groups, feature_groups > 1 ? features.size * in_feature.a : out_batch.size * in_batch.a,
                 per_group * outputs.a);
    hlo_loop_add(&p->rows, out_batch.size, in_batch.a, out_batch.a);
    hlo_loop_add(&p->columns, per_group, outputs.a, out_feature.a);
    hlo_loop_add(&p->terms, features.size, in_feature.a, features.a);
    p->result_step = per_group * out_feature.a;
}

/* Of the input under this tap of this window. */
static ptrdiff_t tap_offset(const product *p, const place *row, const place *term)
{
    ptrdiff_t offset = 0;

    for (int d = 0; d < p->spatial_rank; d++) {
        int64_t index = hlo_window_source(&p->windows[d], row->spatial[d], term->spatial[d]);
        if (index < 0)
            return PADDING;
        offset += (ptrdiff_t)index * p->input_strides[d];
    }
    return offset;
}

static inline void put(hlo_block *block, size_t position, double x, bool is_of_floats)
{
    if (is_of_floats)
        block->floats[position] = (float)x;
    else
        block->doubles[position] = x;
}

/* The lines that fill up the last panel keep their old numbers, and their sums are never read. */
static void pack_windows(const product *p, ptrdiff_t first, hlo_block_shape shape)
{
    const place *terms = p->room->terms;

    for (size_t i = 0; i < shape.rows; i++) {
        const place *row = &p->room->rows[i];
        ptrdiff_t tap = 0;
        for (size_t k = 0; k < shape.terms; k++) {
            if (k == 0 || memcmp(terms[k].spatial, terms[k - 1].spatial, sizeof terms->spatial) != 0)
                tap = tap_offset(p, row, &terms[k]);

            double x =
                tap == PADDING ? 0 : hlo_real_at(p->lhs.shape.dtype, p->lhs.data, first + row->a + tap + terms[k].a);
            put(&p->room->lhs, hlo_panel_position(i, k, HLO_PANEL_ROWS), x, shape.is_of_floats);
        }
    }
}

/* One operand's part in a block. */
typedef struct {
    const hlo_view *from;
    ptrdiff_t first;
    const place *lines, *terms;
    size_t line_count, term_count, width;
    bool is_rhs;
    hlo_block *to;
} packing;

static HLO_ALWAYS_INLINE void pack_as(hlo_dtype dtype, bool is_of_floats, packing job)
{
    const void *data = job.from->data;

    for (size_t k = 0; k < job.term_count; k++) {
        ptrdiff_t start = job.first + (job.is_rhs ? job.terms[k].b : job.terms[k].a);
        for (size_t line = 0; line < job.line_count; line += job.width) {
            size_t position = line * HLO_BLOCK_TERMS + k * job.width;
            size_t count = job.line_count - line < job.width ? job.line_count - line : job.width;
            for (size_t j = 0; j < count; j++)
                put(job.to, position + j, hlo_real_at(dtype, data, start + job.lines[line + j].a), is_of_floats);
        }
    }
}

/* Each weight is packed in every trial, so the usual types have loops of their own. */
static void pack(packing job, bool is_of_floats)
{
    hlo_dtype dtype = job.from->shape.dtype;

    if (is_of_floats && dtype == HLO_F64)
        pack_as(HLO_F64, true, job);
    else if (is_of_floats && dtype == HLO_F32)
        pack_as(HLO_F32, true, job);
    else if (is_of_floats && dtype == HLO_BF16)
        pack_as(HLO_BF16, true, job);
    else
        pack_as(dtype, is_of_floats, job);
}

static void pack_operands(const product *p, place member, hlo_block_shape shape)
{
    struct hlo_panels_room *room = p->room;

    if (p->spatial_rank > 0)
        pack_windows(p, member.a, shape);
    else
        pack((packing){&p->lhs, member.a, room->rows, room->terms, shape.rows, shape.terms, HLO_PANEL_ROWS, false,
                       &room->lhs},
             shape.is_of_floats);
    pack((packing){&p->rhs, member.b + p->first_tap, room->columns, room->terms, shape.columns, shape.terms,
                   HLO_PANEL_COLUMNS, true, &room->rhs},
         shape.is_of_floats);
}

/* Fills `totals`, and in a noisy trial `magnitudes`, for the rows and columns in the room. */
static void multiply_block(const product *p, place member, hlo_block_shape shape)
{
    struct hlo_panels_room *room = p->room;
    size_t count = size_of(&p->terms);
    size_t bytes = shape.rows * HLO_BLOCK_COLUMNS * (shape.is_of_floats ? sizeof(float) : sizeof(double));

    memset(&room->totals, 0, bytes);
    memset(&room->magnitudes, 0, p->is_noisy ? bytes : 0);
    for (size_t done = 0; done < count && !hlo_is_cancelled(p->cancellation); done += shape.terms) {
        shape.terms = count - done < HLO_BLOCK_TERMS ? count - done : HLO_BLOCK_TERMS;
        for (size_t k = 0; k < shape.terms; k++)
            room->terms[k] = place_of(&p->terms, p->spatial_rank, p->is_backwards ? count - 1 - done - k : done + k);
        pack_operands(p, member, shape);
        hlo_multiply_panels(&room->lhs, &room->rhs, &room->totals, shape);
        if (p->is_noisy) {
            hlo_drop_signs(&room->lhs, shape.rows, HLO_PANEL_ROWS, shape);
            hlo_drop_signs(&room->rhs, shape.columns, HLO_PANEL_COLUMNS, shape);
            hlo_multiply_panels(&room->lhs, &room->rhs, &room->magnitudes, shape);
        }
    }
}

/* Hardware that flushes may lose each product that is subnormal. */
static double with_noise(const product *p, double total, double magnitude, double count)
{
    hlo_trials *trials = p->trials;
    const hlo_site *site = trials->site;
    hlo_terms terms = {total,
                       magnitude,
                       hlo_smaller(magnitude, LENGTH_PER_MAGNITUDE * magnitude / sqrt(count)),
                       count,
                       .is_exact = magnitude == 0 || (p->is_of_integers && magnitude * site->accumulator.unit < 1),
                       .is_exact_in_result =
                           magnitude == 0 || (p->is_of_integers && magnitude * site->format.unit < 1)};
    double flushed = terms.is_exact ? 0 : count * site->accumulator.flushed_below;

    total = hlo_add_error(&trials->habits, total, hlo_noise_of_any_order(trials, &terms));
    total += hlo_noise_of_narrowing(trials, &terms);
    return total + flushed * hlo_noise_at(&trials->habits, (size_t)trials->executions++);
}

/* Gives whether no order of any of the sums meets an infinity or a NaN. */
static bool store_block(const product *p, ptrdiff_t first, hlo_block_shape shape)
{
    const struct hlo_panels_room *room = p->room;
    double count = (double)size_of(&p->terms), largest = p->trials->site->accumulator.largest;
    bool is_ordinary = true;

    for (size_t i = 0; i < shape.rows; i++) {
        for (size_t j = 0; j < shape.columns; j++) {
            size_t from = i * HLO_BLOCK_COLUMNS + j, to = (size_t)(first + room->rows[i].b + room->columns[j].b);
            double total = hlo_block_get(&room->totals, from, shape.is_of_floats);
            if (p->result.shape.dtype != HLO_F64) {
                hlo_set_element(p->result.shape.dtype, p->result.data, to, (hlo_number){.i = (int64_t)total});
                continue;
            }

            double magnitude = p->is_noisy ? hlo_block_get(&room->magnitudes, from, shape.is_of_floats) : fabs(total);
            is_ordinary &= magnitude <= largest;
            if (p->is_noisy && magnitude <= largest)
                total = with_noise(p, total, magnitude, count);
            hlo_doubles(&p->result)[to] = hlo_settle_sum(p->trials, total);
        }
    }
    return is_ordinary;
}

static size_t find_places(const hlo_loop *loop, int spatial_rank, size_t first, size_t most, place *places)
{
    size_t count = size_of(loop) - first < most ? size_of(loop) - first : most;

    for (size_t i = 0; i < count; i++)
        places[i] = place_of(loop, spatial_rank, first + i);
    return count;
}

static bool multiply(const product *p)
{
    hlo_block_shape shape = {.is_of_floats = p->is_of_floats};
    bool is_ordinary = true;

    for (size_t member = 0; member < size_of(&p->batch); member++) {
        for (size_t row = 0; row < size_of(&p->rows); row += shape.rows) {
            shape.rows = find_places(&p->rows, p->spatial_rank, row, HLO_BLOCK_ROWS, p->room->rows);
            for (size_t column = 0; column < size_of(&p->columns); column += shape.columns) {
                shape.columns = find_places(&p->columns, 0, column, HLO_BLOCK_COLUMNS, p->room->columns);
                multiply_block(p, place_of(&p->batch, 0, member), shape);
                is_ordinary &= store_block(p, (ptrdiff_t)member * p->result_step, shape);
            }
        }
    }
    return is_ordinary;
}

static bool is_whole(double x)
{
    return x == floor(x);
}

static bool is_a_number(double x)
{
    return !isnan(x);
}

static bool all_are(bool (*test)(double x), const product *p)
{
    for (ptrdiff_t i = 0; i < p->lhs.shape.count; i++)
        if (!test(hlo_real_at(p->lhs.shape.dtype, p->lhs.data, i)))
            return false;
    for (ptrdiff_t i = 0; i < p->rhs.shape.count; i++)
        if (!test(hlo_real_at(p->rhs.shape.dtype, p->rhs.data, i)))
            return false;
    return true;
}

/* Whether floats or doubles add as this trial must. Sets which. */
static bool choose_arithmetic(product *p)
{
    const hlo_site *site = p->trials->site;
    hlo_trial_kind kind = p->trials->plan.kind;

    if (hlo_class_of(p->result.shape.dtype) == HLO_CLASS_INT)
        return p->result.shape.dtype != HLO_PRED && p->lhs.width <= sizeof(int16_t) &&
               p->rhs.width <= sizeof(int16_t) && size_of(&p->terms) <= MOST_INTEGER_TERMS;
    if (p->result.shape.dtype != HLO_F64)
        return false;
    if (kind == HLO_TRIAL_WIDE)
        return site->format.dropped > 0;
    p->is_of_floats = site->accumulator.dropped == DBL_MANT_DIG - FLT_MANT_DIG;
    p->is_backwards = p->trials->habits.is_contrary;
    p->is_noisy = kind == HLO_TRIAL_NOISY;
    p->is_of_integers = p->is_noisy && all_are(is_whole, p);
    return p->is_noisy || p->is_of_floats || site->accumulator.dropped == 0;
}

bool hlo_multiply_by_blocks(hlo_frame *frame, const hlo_node *op)
{
    hlo_trials *trials = hlo_trials_of(frame);
    bool is_dot = hlo_opcode_of(op) == HLO_OP_DOT_GENERAL;

    if ((!is_dot && hlo_opcode_of(op) != HLO_OP_CONVOLUTION) || hlo_cost_of(op).operations < LARGE_PRODUCT)
        return false;

    product p = {.trials = trials,
                 .cancellation = frame->cancellation,
                 .lhs = hlo_operand(frame, op, 0),
                 .rhs = hlo_operand(frame, op, 1),
                 .result = hlo_result(frame, op, 0),
                 .spatial_rank = is_dot ? 0 : hlo_attr_list(op, CONV_INPUT_SPATIAL).count};
    if (p.spatial_rank > MOST_SPATIAL_DIMS)
        return false;
    (is_dot ? describe_dot : describe_convolution)(&p, op);
    if (!choose_arithmetic(&p))
        return false;
    if (!trials->panels)
        trials->panels = hlo_allocate(trials->config, 1, sizeof *trials->panels);
    p.room = trials->panels;
    trials->is_out_of_memory |= !p.room;
    /* Where an infinity arises depends on the order, but a NaN in an operand of a dot spreads in the same way always.
     */
    return !p.room || multiply(&p) || (is_dot && !all_are(is_a_number, &p));
}
