/* The plans of version 1, and their translation. A part was a nest with one result, whose views counted elements. The
 * steps that compute have kept their numbers. */
#include "run/version1/tile_ops.h"

#include <string.h>

#include "run/image.h"

enum { OLD_LOOP = 200, OLD_DOT, OLD_WINDOW, OLD_STRIPS = 204, OLD_JOIN, OLD_COUNTER };

/* All but the counter start with the first two attributes. */
enum { PLAN, THREADS, LOOP_SLICES = 2, DOT_TYPE = 2, DOT_EPILOGUE, WINDOW_TAPS = 2, WINDOW_FOLD, JOIN_ROWS = 2 };

enum { OLD_LOAD = 0, OLD_LAST_STEP = 84, OLD_MOST_VIEWS = 24, OLD_MOST_STEPS = 96, OLD_VIEW_IOTA = -2 };
enum { RESULT = HLO_SOURCE_RESULTS, FIRST_OPERAND };

/* The elements of a tile, in nests that had none. */
enum { SHORT_TILE = 256, WIDEST_ELEMENT = 16 };

typedef struct {
    int64_t mode, fold; /* the mode is an hlo_fold_direction */
    int64_t axis_count, kept_count, split, tile_rows, tile_columns;
    int64_t view_count, step_count, setup_count;
    int64_t register_count, register_bytes, level_count;
    int64_t sizes[]; /* then come the views, and the steps */
} old_part;

typedef struct {
    int64_t source, offset, width; /* the source is an operand's number, -1 for the result, or an iota */
    int64_t strides[];
} old_view;

typedef struct {
    int64_t code, slot, operands[3];
} old_step;

typedef struct {
    int64_t m, n, k, a_offset, b_offset, b_k, b_n, c_m, b_is_packed;
    int64_t batch_count, m_count, k_count;
    hlo_dot_axis axes[];
} old_dot;

typedef struct {
    int64_t base, offset; /* the base is 0 for scratch, 1 for the result, and then each operand */
} old_place;

enum { STRIP_COPY = -1, STRIP_FILL = -2, STRIP_STRIDED = -3 };

typedef struct {
    int64_t code, count;
    old_place result, operands[3];
    int64_t width, result_stride, operand_stride;
} old_strip;

typedef struct {
    int64_t operand, offset, stride, bytes;
} old_piece;

int hlo_old_attr_count(unsigned op)
{
    switch (op) {
    case OLD_COUNTER: return 1;
    case OLD_STRIPS: return 2;
    case OLD_LOOP:
    case OLD_JOIN: return 3;
    case OLD_DOT:
    case OLD_WINDOW: return 4;
    default: return -1;
    }
}

/* ---- Writing nests ---- */

typedef struct {
    const hlo_config *config;
    const hlo_node *old;
    const hlo_list *attrs;
    hlo_translation *out;
    hlo_diag *diag;
    int64_t nest_bytes; /* the most scratch that a nest takes */

    /* The nest that is being written. */
    hlo_tile_nest *nest;
    int64_t head[HLO_ITEMS_OF(hlo_tile_nest) + HLO_TILE_AXES];
    int64_t views[HLO_TILE_VIEWS * (HLO_ITEMS_OF(hlo_tile_view) + HLO_TILE_AXES)];
    int64_t steps[HLO_TILE_STEPS * HLO_STEP_ITEMS];
} translator;

/* A damaged number gives nonsense, which the verifier then judges. */
static int64_t times(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static int64_t plus(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static bool is_from_to(int64_t value, int64_t low, int64_t high)
{
    return value >= low && value <= high;
}

static int64_t number(const translator *t, int attr)
{
    return hlo_list_or(t->attrs[attr], 0, -1);
}

static void begin_nest(translator *t, int64_t axis_count, const int64_t *sizes, int64_t tile_rows, int64_t tile_columns)
{
    memset(t->head, 0, sizeof t->head);
    t->nest = (hlo_tile_nest *)t->head;
    t->nest->axis_count = axis_count;
    t->nest->kept_count = axis_count - 2;
    t->nest->tile_rows = tile_rows;
    t->nest->tile_columns = tile_columns;
    t->nest->guard = HLO_NO_VIEW;
    memcpy(t->nest->sizes, sizes, (size_t)axis_count * sizeof *sizes);
}

static void begin_row(translator *t, int64_t count)
{
    begin_nest(t, 2, (const int64_t[]){1, count}, 1, hlo_clamp(1, count, SHORT_TILE));
}

/* The offset and the strides count units of `unit` bytes. */
static uint16_t add_view(translator *t, int64_t source, int64_t width, int64_t unit, int64_t offset,
                         const int64_t *strides)
{
    hlo_tile_view *view = (hlo_tile_view *)(t->views + t->nest->view_count * hlo_view_items(t->nest));

    *view = (hlo_tile_view){.source = source, .offset = times(offset, unit), .width = width, .index = HLO_NO_VIEW};
    for (int64_t axis = 0; axis < t->nest->axis_count; axis++)
        view->strides[axis] = times(strides[axis], unit);
    return (uint16_t)t->nest->view_count++;
}

static int64_t four_fields(uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    return (int64_t)(a | b << 16 | c << 32 | d << 48);
}

static uint16_t add_step(translator *t, hlo_tile_step step)
{
    int64_t *items = t->steps + t->nest->step_count * HLO_STEP_ITEMS;

    items[0] = four_fields(step.code, step.slot, step.view, step.detail);
    items[1] = four_fields(step.operands[0], step.operands[1], step.operands[2], step.operands[3]);
    return (uint16_t)t->nest->step_count++;
}

static uint16_t add_register(translator *t, int64_t bytes)
{
    uint16_t slot = (uint16_t)(t->nest->register_bytes / HLO_TILE_BYTES);

    t->nest->register_bytes += hlo_align_up(bytes, HLO_TILE_BYTES);
    return slot;
}

static uint16_t add_load(translator *t, uint16_t view, uint16_t slot)
{
    return add_step(t, (hlo_tile_step){.code = HLO_STEP_LOAD, .slot = slot, .view = view});
}

static uint16_t add_formula(translator *t, int64_t code, uint16_t slot, int64_t a, int64_t b, int64_t c)
{
    return add_step(t,
                    (hlo_tile_step){(uint16_t)code, slot, HLO_NO_VIEW, 0, {(uint16_t)a, (uint16_t)b, (uint16_t)c, 0}});
}

/* A STORE takes a step, and a COPY a view. */
static void add_write(translator *t, hlo_step_code code, uint16_t view, int64_t from)
{
    add_step(t, (hlo_tile_step){.code = (uint16_t)code, .view = view, .operands = {(uint16_t)from}});
}

/* Any constants are zeros. */
static hlo_status end_nest(translator *t)
{
    static const int64_t zeros[HLO_CONSTANT_ITEMS] = {0};
    const hlo_tile_nest *nest = t->nest;
    const struct {
        const int64_t *at;
        int64_t count;
    } parts[] = {{t->head, HLO_ITEMS_OF(hlo_tile_nest) + nest->axis_count},
                 {t->views, nest->view_count * hlo_view_items(nest)},
                 {zeros, nest->constant_count * HLO_CONSTANT_ITEMS},
                 {t->steps, nest->step_count * HLO_STEP_ITEMS}};

    for (size_t i = 0; i < HLO_COUNT(parts); i++)
        if (!HLO_EXTEND(t->config, &t->out->nests, parts[i].at, (size_t)parts[i].count))
            return hlo_out_of_memory(t->diag);
    t->nest_bytes = hlo_max(t->nest_bytes, hlo_nest_scratch(nest));
    return HLO_OK;
}

/* ---- The old ops ---- */

#define EXPECT_SOUND(t, condition) HLO_EXPECT((t)->diag, condition, "a plan of version 1 is not sound")

/* Gives its length, or 0 if it is not whole. */
static int64_t length_of_part(const old_part *part, int64_t room)
{
    enum { MOST_REGISTER_BYTES = 1 << 16, LONGEST_SIDE = 1 << 24 };

    if (room < HLO_ITEMS_OF(old_part) || !is_from_to(part->axis_count, 2, HLO_TILE_AXES) ||
        !is_from_to(part->view_count, 1, OLD_MOST_VIEWS) || !is_from_to(part->step_count, 1, OLD_MOST_STEPS) ||
        !is_from_to(part->register_count, 0, OLD_MOST_STEPS) || !is_from_to(part->level_count, 0, HLO_FOLD_LEVELS) ||
        !is_from_to(part->register_bytes, 0, MOST_REGISTER_BYTES) || !is_from_to(part->tile_rows, 1, LONGEST_SIDE) ||
        !is_from_to(part->tile_columns, 1, LONGEST_SIDE))
        return 0;

    int64_t length = HLO_ITEMS_OF(old_part) + part->axis_count +
                     part->view_count * (HLO_ITEMS_OF(old_view) + part->axis_count) +
                     part->step_count * HLO_ITEMS_OF(old_step);
    return length <= room ? length : 0;
}

/* A part stored or folded what its last step gave, into view 0. One without registers did that with a view. */
static void finish_part(translator *t, const old_part *part, const old_step *steps)
{
    enum { TARGET, INIT };
    bool is_direct = part->register_count == 0;
    uint16_t from = (uint16_t)(is_direct ? steps[0].operands[0] : part->step_count - 1);

    if (part->mode == HLO_FOLDS_NOTHING) {
        add_write(t, is_direct ? HLO_STEP_COPY : HLO_STEP_STORE, TARGET, from);
        return;
    }
    add_step(t, (hlo_tile_step){.code = is_direct ? HLO_STEP_FOLD_VIEW : HLO_STEP_FOLD,
                                .slot = add_register(t, part->level_count * hlo_level_bytes(t->nest)),
                                .view = TARGET,
                                .operands = {from, (uint16_t)part->fold, INIT}});
}

static hlo_status translate_part(translator *t, const old_part *part)
{
    const int64_t *at = part->sizes + part->axis_count;

    begin_nest(t, part->axis_count, part->sizes, part->tile_rows, part->tile_columns);
    t->nest->folds = part->mode;
    t->nest->kept_count = part->kept_count;
    t->nest->split = part->split;
    t->nest->setup_count = part->setup_count;
    t->nest->level_count = part->level_count;
    for (int64_t v = 0; v < part->view_count; v++, at += HLO_ITEMS_OF(old_view) + part->axis_count) {
        const old_view *view = (const old_view *)at;
        EXPECT_SOUND(t, is_from_to(view->source, OLD_VIEW_IOTA, hlo_operand_count(t->old)));
        if (view->source == OLD_VIEW_IOTA)
            add_view(t, HLO_SOURCE_IOTA, view->width, 1, view->offset, view->strides);
        else
            add_view(t, FIRST_OPERAND + view->source, view->width, view->width, view->offset, view->strides);
    }

    const old_step *steps = (const old_step *)at;
    add_register(t, part->register_count * part->register_bytes);
    for (const old_step *step = steps; part->register_count > 0 && step < steps + part->step_count; step++) {
        uint16_t slot = (uint16_t)times(step->slot, part->register_bytes / HLO_TILE_BYTES);
        EXPECT_SOUND(t, is_from_to(step->code, OLD_LOAD, OLD_LAST_STEP));
        if (step->code == OLD_LOAD)
            add_load(t, (uint16_t)step->operands[0], slot);
        else
            add_formula(t, step->code, slot, step->operands[0], step->operands[1], step->operands[2]);
    }
    finish_part(t, part, steps);
    return end_nest(t);
}

static hlo_status translate_parts(translator *t, hlo_list parts)
{
    for (int64_t done = 0, length; done < parts.count; done += length) {
        length = length_of_part((const old_part *)(parts.at + done), parts.count - done);
        EXPECT_SOUND(t, length > 0);
        HLO_TRY(translate_part(t, (const old_part *)(parts.at + done)));
    }
    return HLO_OK;
}

static bool fits_s16(hlo_dtype dtype)
{
    return dtype == HLO_S8 || dtype == HLO_U8 || dtype == HLO_S16;
}

static hlo_micro_code kernel_of_dot(const old_dot *dot, int64_t type, hlo_dtype a, hlo_dtype b)
{
    bool is_one_row = dot->m == 1 && dot->k_count == 1 && !dot->b_is_packed && a == type && b == type;

    if (type == HLO_S32)
        return fits_s16(a) && fits_s16(b) ? HLO_MICRO_DOT_S16_PAIR : HLO_MICRO_DOT_I32;
    if (is_one_row && dot->b_n == 1)
        return type == HLO_F32 ? HLO_MICRO_ROW_BY_ROWS_F32 : HLO_MICRO_ROW_BY_ROWS_F64;
    return type == HLO_F32 ? HLO_MICRO_DOT_F32 : HLO_MICRO_DOT_F64;
}

/* The sums lay in the result, where the epilogue found them. The blocks were not stored, so these are new. */
static hlo_status translate_dot(translator *t, int64_t *work_bytes)
{
    enum { BLOCK_ROWS = 8 * HLO_DOT_ROWS, BLOCK_SIDE = 256, BLOCK_M = 1 << 20 };
    hlo_list plan = t->attrs[PLAN];
    const old_dot *dot = (const old_dot *)plan.at;
    int64_t type = number(t, DOT_TYPE);

    EXPECT_SOUND(t, plan.count >= HLO_ITEMS_OF(old_dot) && hlo_operand_count(t->old) >= 2 &&
                        (type == HLO_F32 || type == HLO_F64 || type == HLO_S32));

    hlo_dtype a = hlo_operand_shape(t->old, 0).dtype, b = hlo_operand_shape(t->old, 1).dtype;
    hlo_tile_product product = {
        .sums = {.m = dot->m,
                 .n = dot->n,
                 .k = dot->k,
                 .type = type,
                 .kernel = kernel_of_dot(dot, type, a, b),
                 .block_rows = BLOCK_ROWS,
                 .block_columns = hlo_align_up(hlo_clamp(1, dot->n, BLOCK_SIDE), HLO_TILE_LANES),
                 .sums_stride = dot->m == 1 ? 1 : dot->c_m},
        .a_offset = dot->a_offset,
        .b_offset = dot->b_offset,
        .b_k = dot->b_k,
        .b_n = dot->b_n,
        .b_is_packed = dot->b_is_packed,
        .block_m = hlo_clamp(1, dot->m, BLOCK_M),
        .block_k = hlo_align_up(hlo_clamp(1, dot->k, BLOCK_SIDE), HLO_TILE_LANES),
        .packed_rows = hlo_clamp(1, dot->m, BLOCK_ROWS),
        .batch_count = dot->batch_count,
        .m_count = dot->m_count,
        .k_count = dot->k_count};

    t->out->op = HLO_OP_TILE_PRODUCT;
    *work_bytes = hlo_work_total(hlo_product_work(&product, a, b));
    if (!HLO_EXTEND(t->config, &t->out->plan, &product, (size_t)HLO_ITEMS_OF(hlo_tile_product)) ||
        !HLO_EXTEND(t->config, &t->out->plan, dot->axes, (size_t)(plan.count - HLO_ITEMS_OF(old_dot))))
        return hlo_out_of_memory(t->diag);
    return translate_parts(t, t->attrs[DOT_EPILOGUE]);
}

/* The axes of a window op's result that are longer than 1, and the strides along them. */
typedef struct {
    int count;
    int64_t sizes[HLO_MAX_RANK], in_input[HLO_MAX_RANK], in_result[HLO_MAX_RANK], in_weights[HLO_MAX_RANK];
} window_axes;

/* The axes from `axis` on, at one index of those before it, which lies at these offsets. */
typedef struct {
    int axis;
    int64_t in_input, in_result;
} window_part;

/* Takes in the taps from `first` up to `end`, in their order. */
static hlo_status translate_taps(translator *t, const window_axes *axes, window_part part, int first, int end)
{
    static const int64_t repeated[HLO_TILE_AXES] = {0};
    enum { WIDTH = sizeof(float) };
    int64_t fold = number(t, WINDOW_FOLD), channels = axes->sizes[axes->count - 1];
    int64_t columns = hlo_clamp(1, channels, SHORT_TILE);

    begin_nest(t, axes->count - part.axis, axes->sizes + part.axis, SHORT_TILE / columns, columns);

    uint16_t result = add_view(t, RESULT, WIDTH, WIDTH, part.in_result, axes->in_result + part.axis), total;
    uint16_t totals = add_register(t, SHORT_TILE * WIDTH), taps = add_register(t, SHORT_TILE * WIDTH);
    uint16_t weights = add_register(t, SHORT_TILE * WIDTH);
    if (first > 0) {
        total = add_load(t, result, totals);
    } else if (fold) {
        total = add_load(t, add_view(t, FIRST_OPERAND + 1, WIDTH, WIDTH, 0, repeated), totals);
    } else {
        t->nest->constant_count = 1;
        total = add_step(t, (hlo_tile_step){.code = HLO_STEP_CONSTANT, .detail = WIDTH});
        total = add_step(t, (hlo_tile_step){HLO_STEP_SPREAD, totals, HLO_NO_VIEW, WIDTH, {total}});
    }
    for (int i = first; i < end; i++) {
        int64_t offset = plus(part.in_input, t->attrs[WINDOW_TAPS].at[i]);
        uint16_t tap = add_load(t, add_view(t, FIRST_OPERAND, WIDTH, WIDTH, offset, axes->in_input + part.axis), taps);
        if (fold) {
            total = add_formula(t, fold, totals, total, tap, 0);
            continue;
        }

        uint16_t weight =
            add_view(t, FIRST_OPERAND + 1, WIDTH, WIDTH, times(i, channels), axes->in_weights + part.axis);
        total = add_formula(t, HLO_STEP_MUL_ADD_F32, totals, tap, add_load(t, weight, weights), total);
    }
    add_write(t, HLO_STEP_STORE, result, total);
    return end_nest(t);
}

/* A nest has only so many axes, so each index of those before them gets nests of its own. */
static hlo_status translate_window_part(translator *t, const window_axes *axes, window_part part)
{
    enum { TAPS_TOGETHER = HLO_TILE_VIEWS / 2 - 1 };
    int tap_count = t->attrs[WINDOW_TAPS].count;

    if (t->out->nests.count * sizeof(int64_t) > t->config->max_file_bytes)
        return hlo_fail(t->diag, HLO_LIMIT, "the migrated image exceeds the limit on a file's size");
    if (axes->count - part.axis <= HLO_TILE_AXES) {
        for (int first = 0; first < tap_count; first += TAPS_TOGETHER)
            HLO_TRY(translate_taps(t, axes, part, first, (int)hlo_min((int64_t)first + TAPS_TOGETHER, tap_count)));
        return HLO_OK;
    }

    window_part inner = {part.axis + 1, part.in_input, part.in_result};
    for (int64_t i = 0; i < axes->sizes[part.axis]; i++) {
        HLO_TRY(translate_window_part(t, axes, inner));
        inner.in_input = plus(inner.in_input, axes->in_input[part.axis]);
        inner.in_result = plus(inner.in_result, axes->in_result[part.axis]);
    }
    return HLO_OK;
}

/* Pooling or a depthwise convolution. Its plan has a stride in the input for each dimension of the result but the last,
 * which holds the channels. With a fold of 0, operand 1 has a weight for each tap and channel. */
static hlo_status translate_window(translator *t)
{
    hlo_shape result = hlo_result_shape(t->old, 0);
    window_axes axes = {0};

    EXPECT_SOUND(t, result.rank >= 2 && t->attrs[PLAN].count == result.rank - 1 && result.count > 0 &&
                        t->attrs[WINDOW_TAPS].count > 0 && is_from_to(number(t, WINDOW_FOLD), 0, HLO_STEP_MIN_F32));
    for (int d = 0; d < result.rank; d++) {
        if (result.dims[d] == 1 && d < result.rank - 2)
            continue;
        axes.sizes[axes.count] = result.dims[d];
        axes.in_input[axes.count] = d == result.rank - 1 ? 1 : t->attrs[PLAN].at[d];
        axes.in_result[axes.count] = hlo_dims_product(result, d + 1, result.rank);
        axes.in_weights[axes.count++] = d == result.rank - 1;
    }
    return translate_window_part(t, &axes, (window_part){0, 0, 0});
}

static uint16_t add_row_view(translator *t, old_place place, int64_t width, int64_t stride)
{
    int64_t source = place.base == 0 ? HLO_SOURCE_SPARE : RESULT - 1 + (uint16_t)place.base;

    return add_view(t, source, width, 1, place.offset, (const int64_t[]){0, stride});
}

/* Applies a step to dense rows, and gives it. */
static uint16_t add_row_formula(translator *t, int64_t code, const old_place *operands)
{
    const uint8_t *widths = hlo_step_widths[code];
    int64_t bytes = hlo_align_up(t->nest->tile_columns, HLO_TILE_LANES) * WIDEST_ELEMENT;
    uint16_t inputs[3] = {0};

    for (int i = 0; i < 3 && widths[1 + i] > 0; i++)
        inputs[i] = add_load(t, add_row_view(t, operands[i], widths[1 + i], widths[1 + i]), add_register(t, bytes));
    return add_formula(t, code, add_register(t, bytes), inputs[0], inputs[1], inputs[2]);
}

static void add_row_store(translator *t, old_place place, int64_t code, uint16_t step)
{
    add_write(t, HLO_STEP_STORE, add_row_view(t, place, hlo_step_widths[code][0], hlo_step_widths[code][0]), step);
}

/* Straight-line code on short rows, in bytes. Each line becomes a nest, and the scratch becomes spare bytes. */
static hlo_status translate_strips(translator *t)
{
    const old_strip *strip = (const old_strip *)t->attrs[PLAN].at;

    EXPECT_SOUND(t, t->attrs[PLAN].count % HLO_ITEMS_OF(old_strip) == 0);
    if (t->old->instr->scratch)
        t->out->spare_bytes =
            hlo_align_up(hlo_shape_bytes(hlo_value_shape(t->old->graph, t->old->instr->scratch)), HLO_TILE_BYTES);
    for (int64_t left = t->attrs[PLAN].count / HLO_ITEMS_OF(old_strip); left > 0; left--, strip++) {
        int64_t width = strip->width, to_stride = width, from_stride = strip->code == STRIP_FILL ? 0 : width;
        EXPECT_SOUND(t, is_from_to(strip->code, STRIP_STRIDED, OLD_LAST_STEP) && strip->code != OLD_LOAD);
        begin_row(t, strip->count);
        if (strip->code == STRIP_STRIDED) {
            to_stride = strip->result_stride;
            from_stride = strip->operand_stride;
        }
        if (strip->code > 0) {
            add_row_store(t, strip->result, strip->code, add_row_formula(t, strip->code, strip->operands));
        } else {
            uint16_t to = add_row_view(t, strip->result, width, to_stride);
            add_write(t, HLO_STEP_COPY, to, add_row_view(t, strip->operands[0], width, from_stride));
        }
        HLO_TRY(end_nest(t));
    }
    return HLO_OK;
}

/* Each row of the result is a run of bytes from each piece. */
static hlo_status translate_join(translator *t)
{
    enum { TILE_ROWS = 1 << 10, TILE_COLUMNS = 1 << 16 };
    const old_piece *pieces = (const old_piece *)t->attrs[PLAN].at;
    int64_t count = t->attrs[PLAN].count / HLO_ITEMS_OF(old_piece), row_bytes = 0, done = 0;

    for (int64_t i = 0; i < count; i++) {
        EXPECT_SOUND(t, pieces[i].bytes > 0 && is_from_to(pieces[i].operand, 0, hlo_operand_count(t->old)));
        row_bytes = hlo_saturating_add(row_bytes, pieces[i].bytes);
    }
    for (const old_piece *piece = pieces; piece < pieces + count; piece++) {
        begin_nest(t, 2, (const int64_t[]){number(t, JOIN_ROWS), piece->bytes}, TILE_ROWS, TILE_COLUMNS);

        uint16_t to = add_view(t, RESULT, 1, 1, done, (const int64_t[]){row_bytes, 1});
        add_write(
            t, HLO_STEP_COPY, to,
            add_view(t, FIRST_OPERAND + piece->operand, 1, 1, piece->offset, (const int64_t[]){piece->stride, 1}));
        HLO_TRY(end_nest(t));
        done = hlo_saturating_add(done, piece->bytes);
    }
    return HLO_OK;
}

/* Arithmetic on one s32 or s64, or a comparison. Its result may lie in either operand's place. */
static hlo_status translate_counter(translator *t)
{
    enum { FIRST_COMPARISON = 3, BOTH_OPERANDS = 3 };
    static const uint16_t codes[][2] = {{HLO_STEP_ADD_I32, HLO_STEP_ADD_I64}, {HLO_STEP_SUB_I32, HLO_STEP_SUB_I64},
                                        {HLO_STEP_MUL_I32, HLO_STEP_MUL_I64}, {HLO_STEP_EQ_I32, HLO_STEP_EQ_I64},
                                        {HLO_STEP_NE_I32, HLO_STEP_NE_I64},   {HLO_STEP_LT_S32, HLO_STEP_LT_S64},
                                        {HLO_STEP_LE_S32, HLO_STEP_LE_S64}};
    static const old_place result = {1, 0}, operands[3] = {{2, 0}, {3, 0}};
    int64_t which = number(t, 0);

    EXPECT_SOUND(t, is_from_to(which, 0, HLO_COUNT(codes) - 1) && hlo_operand_count(t->old) == 2);
    begin_row(t, 1);

    int64_t code = codes[which][hlo_operand_shape(t->old, 0).dtype == HLO_S64];
    uint16_t step = add_row_formula(t, code, operands);
    if (which >= FIRST_COMPARISON) {
        code = HLO_STEP_NARROW_8;
        step = add_formula(t, code, add_register(t, HLO_TILE_BYTES), step, 0, 0);
    }
    add_row_store(t, result, code, step);
    t->out->replaceable = BOTH_OPERANDS;
    return end_nest(t);
}

static hlo_status translate(translator *t, int64_t *work_bytes)
{
    unsigned op = t->old->instr->op;

    EXPECT_SOUND(t, hlo_result_count(t->old) == 1);
    if (op == OLD_LOOP || op == OLD_DOT)
        t->out->threads = number(t, THREADS);
    switch (op) {
    case OLD_LOOP: t->out->slices = number(t, LOOP_SLICES); return translate_parts(t, t->attrs[PLAN]);
    case OLD_DOT: return translate_dot(t, work_bytes);
    case OLD_WINDOW: return translate_window(t);
    case OLD_STRIPS: return translate_strips(t);
    case OLD_JOIN: return translate_join(t);
    default: return translate_counter(t);
    }
}

hlo_status hlo_translate_tile_op(const hlo_config *config, const hlo_node *old, const hlo_list *attrs,
                                 hlo_translation *new_op, hlo_diag *diag)
{
    translator t = {.config = config, .old = old, .attrs = attrs, .out = new_op, .diag = diag};
    int64_t work_bytes = 0;

    new_op->op = HLO_OP_TILE_LOOP;
    new_op->nests.count = new_op->plan.count = 0;
    new_op->threads = new_op->slices = 1;
    new_op->spare_bytes = new_op->replaceable = 0;
    HLO_TRY(translate(&t, &work_bytes));
    new_op->thread_bytes = hlo_align_up(work_bytes + t.nest_bytes + hlo_source_table_bytes(old), HLO_TILE_BYTES);
    return HLO_OK;
}
