/* The shape rule of a fused loop, and the checks of any op's nests. */
#include "op/rules/plan.h"

enum { LONGEST_TILE_SIDE = 1 << 24, WIDEST_ELEMENT = 16 };

typedef struct {
    const hlo_rule *rule;
    const hlo_tile_nest *nest;
    int64_t result_count;
    /* Of the steps so far: the width of each one's elements, or 0 if it gives nothing; and whether it gives just one.
     */
    uint8_t widths[HLO_TILE_STEPS];
    bool is_repeated[HLO_TILE_STEPS];
} checker;

static bool is_element_width(int64_t width)
{
    return is_within(width, 1, WIDEST_ELEMENT) && (width & (width - 1)) == 0;
}

/* The rule of a product checks the views of its sums. */
static int64_t source_bytes(const checker *c, int64_t source)
{
    const hlo_node *op = c->rule->op;
    int64_t result = source - HLO_SOURCE_RESULTS;

    if (source == HLO_SOURCE_IOTA || source == HLO_SOURCE_SUMS)
        return PTRDIFF_MAX / 2;
    if (source == HLO_SOURCE_SPARE)
        return hlo_attr_int(op, TILE_SPARE);
    if (result < c->result_count)
        return hlo_shape_bytes(hlo_type_shape(op->graph, hlo_declared_type(c->rule, (int)result)));
    return hlo_shape_bytes(hlo_operand_shape(op, (int)(result - c->result_count)));
}

static bool is_in_memory(const hlo_tile_view *view)
{
    return view->source != HLO_SOURCE_IOTA;
}

static bool is_writable(const checker *c, const hlo_tile_view *view)
{
    return view->source == HLO_SOURCE_SPARE || is_within(view->source - HLO_SOURCE_RESULTS, 0, c->result_count - 1);
}

static bool is_view(const checker *c, int64_t index)
{
    return is_within(index, 0, c->nest->view_count - 1);
}

/* Whether the view stays in its source, if each of its elements is followed by `extra` bytes. */
static bool stays_inside(const checker *c, const hlo_tile_view *view, int64_t extra)
{
    int64_t bytes = source_bytes(c, view->source);
    /* An iota's numbers may be negative, so its zero lies in the middle. */
    reach box = reach_of(is_in_memory(view) ? view->offset : hlo_saturating_add(view->offset, bytes / 2));

    for (int64_t axis = 0; axis < c->nest->axis_count; axis++)
        extend(&box, c->nest->sizes[axis], view->strides[axis]);
    extend(&box, hlo_saturating_add(view->last_index, 1), view->index_stride);
    box.high = hlo_saturating_add(box.high, view->width + extra - 1);
    return lies_in(box, bytes);
}

/* Some cores cannot load a float from just any address. */
static bool is_aligned(const checker *c, const hlo_tile_view *view)
{
    int64_t distances = view->offset | view->index_stride;

    for (int64_t axis = 0; axis < c->nest->axis_count; axis++)
        distances |= view->strides[axis];
    return distances % hlo_min(view->width, sizeof(float)) == 0;
}

static hlo_status check_view(const checker *c, const hlo_tile_view *view)
{
    int64_t sources = HLO_SOURCE_RESULTS + c->result_count + hlo_operand_count(c->rule->op);

    REQUIRE_SOUND(c->rule, is_within(view->source, 0, sources - 1), "a view has no source");
    REQUIRE_SOUND(c->rule, view->source != HLO_SOURCE_SUMS || hlo_opcode_of(c->rule->op) != HLO_OP_TILE_LOOP,
                  "a loop has no sums");
    REQUIRE_SOUND(c->rule, is_element_width(view->width), "a view's elements have no possible width");
    REQUIRE_SOUND(c->rule, is_in_memory(view) || view->width == 4 || view->width == 8, "a count has 32 or 64 bits");
    REQUIRE_SOUND(c->rule, stays_inside(c, view, 0), "a view reaches outside its tensor");
    REQUIRE_SOUND(c->rule, !is_in_memory(view) || is_aligned(c, view), "a view's elements are not aligned");
    if (view->index == HLO_NO_VIEW)
        return HLO_OK;
    REQUIRE_SOUND(c->rule, is_view(c, view->index) && is_in_memory(view), "a view's index is no view");

    const hlo_tile_view *index = hlo_nest_view(c->nest, (ptrdiff_t)view->index);
    REQUIRE_SOUND(c->rule, is_in_memory(index) && (index->width == 4 || index->width == 8), "an index is no integer");
    return HLO_OK;
}

static hlo_status check_register(const checker *c, const hlo_tile_step *step, int64_t bytes)
{
    REQUIRE_SOUND(c->rule, (int64_t)step->slot * HLO_TILE_BYTES + bytes <= c->nest->register_bytes,
                  "a step's register lies outside the scratch");
    return HLO_OK;
}

static hlo_status check_strip_register(const checker *c, const hlo_tile_step *step, int64_t width)
{
    return check_register(c, step, hlo_align_up(c->nest->tile_rows * c->nest->tile_columns, HLO_TILE_LANES) * width);
}

static bool is_strip_of(const checker *c, int step, int64_t width)
{
    return c->widths[step] == width && !c->is_repeated[step];
}

static hlo_status check_computing_step(checker *c, const hlo_tile_step *step, int position)
{
    const uint8_t *widths = hlo_step_widths[step->code];

    REQUIRE_SOUND(c->rule, widths[0] > 0, "a step has a code that this release lacks");
    for (int i = 0; i < 3; i++) {
        bool repeats = i > 0 && (step->detail >> (i - 1) & 1);
        int input = step->operands[i];
        REQUIRE_SOUND(c->rule, input < position, "a step uses one that is not before it");
        REQUIRE_SOUND(c->rule,
                      widths[1 + i] == 0 || (c->widths[input] == widths[1 + i] && c->is_repeated[input] == repeats),
                      "a step's operand is not what it takes");
    }
    if (step->view != HLO_NO_VIEW) {
        REQUIRE_SOUND(c->rule, is_view(c, step->view), "a step has no view");

        const hlo_tile_view *view = hlo_nest_view(c->nest, step->view);
        REQUIRE_SOUND(c->rule, is_writable(c, view) && view->width == widths[0], "a step writes where it may not");
    }
    c->widths[position] = widths[0];
    need_step(c->rule, step->code);
    return check_strip_register(c, step, widths[0]);
}

static bool is_combiner(int code, int64_t width)
{
    return code < HLO_STEP_LIMIT && hlo_fold_kernels[code] != HLO_NO_MICRO && hlo_step_widths[code][0] == width;
}

static hlo_status check_fold(const checker *c, const hlo_tile_step *step, const hlo_tile_view *view)
{
    const hlo_tile_nest *nest = c->nest;
    int combiner = step->operands[1], init = step->operands[2];

    REQUIRE_SOUND(c->rule, nest->folds != HLO_FOLDS_NOTHING && nest->level_count >= 2, "a fold has no direction");
    REQUIRE_SOUND(c->rule, is_combiner(combiner, view->width), "a fold has no step that can combine its elements");
    REQUIRE_SOUND(c->rule,
                  is_view(c, init) && is_in_memory(hlo_nest_view(nest, init)) &&
                      hlo_nest_view(nest, init)->width == view->width,
                  "a fold has no init value");
    need_step(c->rule, (unsigned)combiner);
    need_micro(c->rule, HLO_MICRO_FILL);
    if (step->code == HLO_STEP_FOLD) {
        REQUIRE_SOUND(c->rule, is_strip_of(c, step->operands[0], view->width), "a fold's operand is not what it takes");
        need_micro(c->rule, hlo_fold_kernels[combiner]);
    } else {
        REQUIRE_SOUND(c->rule, is_view(c, step->operands[0]), "a fold has nothing to fold");

        const hlo_tile_view *terms = hlo_nest_view(nest, step->operands[0]);
        bool sums_bf16 = terms->width == 2 && combiner == HLO_STEP_ADD_F32 && nest->folds == HLO_FOLDS_ROWS;
        REQUIRE_SOUND(c->rule,
                      is_in_memory(terms) && (terms->width == view->width || sums_bf16) &&
                          terms->strides[nest->axis_count - 1] == terms->width,
                      "a fold cannot read its view in place");
        need_micro(c->rule, sums_bf16 ? HLO_MICRO_SUM_ROWS_BF16 : hlo_fold_kernels[combiner]);
    }
    return check_register(c, step, nest->level_count * hlo_level_bytes(nest));
}

static hlo_status check_indexing(const checker *c, const hlo_tile_step *step, const hlo_tile_view *view)
{
    REQUIRE_SOUND(c->rule, is_strip_of(c, step->operands[0], sizeof(int32_t)), "indices are not a strip of s32");
    REQUIRE_SOUND(c->rule, is_in_memory(view) && view->index == HLO_NO_VIEW && view->last_index <= INT32_MAX,
                  "a view cannot be indexed");
    return HLO_OK;
}

static hlo_status check_writing_step(const checker *c, const hlo_tile_step *step, const hlo_tile_view *view)
{
    const hlo_rule *rule = c->rule;

    REQUIRE_SOUND(rule, is_writable(c, view), "a step writes where it may not");
    switch (step->code) {
    case HLO_STEP_STORE:
        REQUIRE_SOUND(rule, is_strip_of(c, step->operands[0], view->width), "a store's operand does not fit its view");
        return HLO_OK;
    case HLO_STEP_ZIP:
        for (int i = 0; i < step->detail; i++)
            REQUIRE_SOUND(rule, is_strip_of(c, step->operands[i], 4), "a zip takes strips of 32 bits");
        REQUIRE_SOUND(rule, step->detail >= 2 && view->width == 4 && stays_inside(c, view, 4 * (step->detail - 1)),
                      "a zip reaches outside its tensor");
        need_micro(rule, HLO_MICRO_ZIP);
        return HLO_OK;
    case HLO_STEP_COPY:
        REQUIRE_SOUND(rule,
                      is_view(c, step->operands[0]) && is_in_memory(hlo_nest_view(c->nest, step->operands[0])) &&
                          hlo_nest_view(c->nest, step->operands[0])->width == view->width,
                      "a copy's views do not fit each other");
        return HLO_OK;
    case HLO_STEP_SCATTER:
        REQUIRE_SOUND(rule, is_strip_of(c, step->operands[1], view->width),
                      "a scatter's operand does not fit its view");
        REQUIRE_SOUND(rule, step->operands[2] == HLO_NO_STEP || is_combiner(step->operands[2], view->width),
                      "a scatter has no step that can combine its elements");
        need_step(rule, step->operands[2]);
        need_micro(rule, HLO_MICRO_SCATTER);
        return check_indexing(c, step, view);
    case HLO_STEP_MERGE:
        REQUIRE_SOUND(rule,
                      is_strip_of(c, step->operands[0], view->width) && view->index != HLO_NO_VIEW &&
                          view->strides[c->nest->axis_count - 1] == view->width,
                      "a merge has no dense rows with indices");
        REQUIRE_SOUND(rule, step->operands[1] == HLO_NO_STEP || is_combiner(step->operands[1], view->width),
                      "a merge has no step that can combine its elements");
        need_step(rule, step->operands[1]);
        need_micro(rule, HLO_MICRO_MERGE);
        return HLO_OK;
    default: return check_fold(c, step, view);
    }
}

static hlo_status check_reading_step(checker *c, const hlo_tile_step *step, const hlo_tile_view *view, int position)
{
    c->widths[position] = (uint8_t)view->width;
    if (!is_in_memory(view))
        need_micro(c->rule, HLO_MICRO_COUNT);
    if (step->code == HLO_STEP_REPEAT) {
        c->is_repeated[position] = true;
        need_micro(c->rule, HLO_MICRO_FILL);
        return check_register(c, step, 2 * HLO_TILE_BYTES);
    }
    if (step->code == HLO_STEP_GATHER) {
        HLO_TRY(check_indexing(c, step, view));
        need_micro(c->rule, HLO_MICRO_GATHER);
    }
    return check_strip_register(c, step, view->width);
}

static hlo_status check_step(checker *c, int position)
{
    hlo_tile_step step = hlo_nest_step(c->nest, position);

    if (hlo_step_computes(&step))
        return check_computing_step(c, &step, position);
    REQUIRE_SOUND(c->rule, is_within(step.code, HLO_STEP_CONSTANT, HLO_STEP_END - 1),
                  "a step has a code that this release lacks");
    REQUIRE_SOUND(c->rule, hlo_step_input_count(&step) <= 4, "a step has too many operands");
    for (int i = 0; i < hlo_step_input_count(&step); i++)
        REQUIRE_SOUND(c->rule, step.operands[i] < position, "a step uses one that is not before it");
    if (step.code == HLO_STEP_CONSTANT) {
        REQUIRE_SOUND(c->rule, step.operands[0] < c->nest->constant_count && is_element_width(step.detail),
                      "a step names no constant");
        c->widths[position] = (uint8_t)step.detail;
        c->is_repeated[position] = true;
        return HLO_OK;
    }
    if (step.code == HLO_STEP_SPREAD) {
        REQUIRE_SOUND(c->rule, c->is_repeated[step.operands[0]] && c->widths[step.operands[0]] == step.detail,
                      "a spread's operand is not what it takes");
        c->widths[position] = (uint8_t)step.detail;
        need_micro(c->rule, HLO_MICRO_FILL);
        return check_strip_register(c, &step, step.detail);
    }
    REQUIRE_SOUND(c->rule, is_view(c, step.view), "a step has no view");

    const hlo_tile_view *view = hlo_nest_view(c->nest, step.view);
    if (step.code <= HLO_STEP_GATHER)
        return check_reading_step(c, &step, view, position);
    REQUIRE_SOUND(c->rule, position >= c->nest->setup_count, "the setup writes");
    return check_writing_step(c, &step, view);
}

/* `room` is how many integers the list still holds. */
static hlo_status check_header(const hlo_rule *rule, const hlo_tile_nest *nest, int64_t room)
{
    REQUIRE_SOUND(rule, room >= HLO_ITEMS_OF(hlo_tile_nest), "a nest is cut short");
    REQUIRE_SOUND(rule,
                  is_within(nest->axis_count, 2, HLO_TILE_AXES) && is_within(nest->view_count, 1, HLO_TILE_VIEWS) &&
                      is_within(nest->step_count, 1, HLO_TILE_STEPS) &&
                      is_within(nest->constant_count, 0, HLO_TILE_STEPS) &&
                      is_within(nest->setup_count, 0, nest->step_count),
                  "a nest has too many or too few axes, views or steps");
    REQUIRE_SOUND(rule,
                  HLO_ITEMS_OF(hlo_tile_nest) + nest->axis_count + nest->view_count * hlo_view_items(nest) +
                          nest->constant_count * HLO_CONSTANT_ITEMS + nest->step_count * HLO_STEP_ITEMS <=
                      room,
                  "a nest is cut short");
    REQUIRE_SOUND(rule,
                  is_within(nest->folds, HLO_FOLDS_NOTHING, HLO_FOLDS_COLUMNS) &&
                      is_within(nest->kept_count, 0, nest->axis_count - 2) &&
                      is_within(nest->split, 0, nest->axis_count - 1) &&
                      is_within(nest->level_count, 0, HLO_FOLD_LEVELS),
                  "a nest names an axis that it lacks");
    REQUIRE_SOUND(
        rule, is_within(nest->tile_rows, 1, LONGEST_TILE_SIDE) && is_within(nest->tile_columns, 1, LONGEST_TILE_SIDE),
        "a nest's tiles have no possible size");
    REQUIRE_SOUND(rule, is_within(nest->register_bytes, 0, INT32_MAX) && nest->register_bytes % HLO_TILE_BYTES == 0,
                  "a nest's registers have no possible size");
    for (int64_t axis = 0; axis < nest->axis_count; axis++)
        REQUIRE_SOUND(rule, nest->sizes[axis] > 0, "a nest is empty");
    REQUIRE_SOUND(rule, hlo_shape_of(HLO_PRED, (int)nest->axis_count, nest->sizes).count <= PTRDIFF_MAX / 2,
                  "a nest is too large");
    return HLO_OK;
}

static hlo_status check_nest(const hlo_rule *rule, const hlo_tile_nest *nest)
{
    checker c = {rule, nest, rule->yielded, {0}, {false}};

    for (ptrdiff_t v = 0; v < nest->view_count; v++)
        HLO_TRY(check_view(&c, hlo_nest_view(nest, v)));
    REQUIRE_SOUND(rule,
                  nest->guard == HLO_NO_VIEW ||
                      (is_view(&c, nest->guard) && hlo_nest_view(nest, (ptrdiff_t)nest->guard)->index != HLO_NO_VIEW &&
                       nest->folds == HLO_FOLDS_NOTHING),
                  "a nest's guard has no index");
    for (int s = 0; s < nest->step_count; s++)
        HLO_TRY(check_step(&c, s));
    need_micro(rule, HLO_MICRO_COPY);
    return HLO_OK;
}

static hlo_status yield_declared_results(hlo_rule *rule)
{
    const hlo_node *op = rule->op;

    do {
        for (int attr = TILE_UPDATED; attr <= TILE_REPLACEABLE; attr++)
            REQUIRE_SOUND(rule, hlo_attr_list(op, attr).count == 0 || hlo_attr_list(op, attr).count > rule->yielded,
                          "it describes too few of its results");

        int64_t updated = hlo_list_or(hlo_attr_list(op, TILE_UPDATED), rule->yielded, -1);
        hlo_shape result;
        HLO_TRY(hlo_declared_shape(rule, rule->yielded, &result));
        REQUIRE_SOUND(rule, result.count > 0, "a result is empty");
        REQUIRE_SOUND(rule,
                      updated == -1 ||
                          (is_within(updated, 0, hlo_operand_count(op) - 1) &&
                           hlo_shape_bytes(hlo_operand_shape(op, (int)updated)) == hlo_shape_bytes(result)),
                      "a result starts as an operand of another size");
        HLO_TRY(hlo_yield_like(rule, result.dtype, result));
    } while (hlo_declared_type(rule, rule->yielded));
    return HLO_OK;
}

hlo_status hlo_check_nests(hlo_rule *rule, int64_t work_bytes)
{
    const hlo_node *op = rule->op;
    hlo_list nests = hlo_attr_list(op, TILE_NESTS);
    int64_t spare = hlo_attr_int(op, TILE_SPARE), per_thread = hlo_attr_int(op, TILE_THREAD_BYTES), most = 0;

    HLO_TRY(yield_declared_results(rule));
    REQUIRE_SOUND(rule, is_within(hlo_attr_int(op, TILE_THREADS), 1, MOST_THREADS),
                  "it has no possible number of threads");
    REQUIRE_SOUND(rule,
                  is_within(spare, 0, MOST_SCRATCH) && is_within(per_thread, 0, MOST_SCRATCH) &&
                      (spare | per_thread) % HLO_TILE_BYTES == 0,
                  "its scratch has no possible size");
    HLO_EACH_NEST (nest, nests) {
        HLO_TRY(check_header(rule, nest, nests.at + nests.count - (const int64_t *)nest));
        HLO_TRY(check_nest(rule, nest));
        most = hlo_max(most, hlo_nest_scratch(nest));
    }

    int64_t sources = HLO_SOURCE_RESULTS + rule->yielded + hlo_operand_count(op);
    if (hlo_opcode_of(op) == HLO_OP_TILE_LOOP && hlo_attr_int(op, TILE_TURNS) > 1)
        work_bytes += hlo_turns_work(nests);
    REQUIRE_SOUND(rule, work_bytes + most + sources * 2 * HLO_POINTER_BYTES <= per_thread,
                  "a thread has too little scratch");
    rule->scratch = hlo_tile_scratch(op);
    return HLO_OK;
}

hlo_status hlo_infer_tile_loop(hlo_rule *rule, const hlo_node *op)
{
    int64_t slices = hlo_attr_int(op, TILE_SLICES), turns = hlo_attr_int(op, TILE_TURNS);

    REQUIRE_SOUND(rule, is_within(slices, 1, INT32_MAX) && turns >= 1 && (slices == 1 || turns == 1),
                  "it has no possible number of slices or turns");
    if (turns > 1)
        need_micro(rule, HLO_MICRO_TURNS);
    HLO_TRY(hlo_check_nests(rule, 0));
    REQUIRE_SOUND(rule, is_within(hlo_attr_int(op, TILE_FLAG), -1, turns > 1 ? rule->yielded - 1 : -1),
                  "its flag is none of its results");
    return HLO_OK;
}

/* These two never reach a program, so the loop that takes them in is what is checked. */
hlo_status hlo_infer_tile_take(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape result;

    HLO_REQUIRE(rule, is_within(hlo_operand_count(op), 1, 2), "it takes a tensor, and perhaps indices");
    HLO_TRY(hlo_declared_shape(rule, 0, &result));
    return hlo_yield_like(rule, hlo_operand_shape(op, 0).dtype, result);
}

hlo_status hlo_infer_tile_put(hlo_rule *rule, const hlo_node *op)
{
    HLO_REQUIRE(rule, is_within(hlo_operand_count(op), 2, 3), "it takes a tensor, its updates, and perhaps indices");
    rule->regions = hlo_region_count(op) > 0;
    return hlo_yield_type(rule, hlo_operand_type(op, 0));
}
