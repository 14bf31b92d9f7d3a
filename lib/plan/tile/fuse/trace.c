/* Follows values back to stored ones, and adds the steps that compute them to the draft. After the first obstacle,
 * nothing that it adds counts. */
#include "plan/tile/fuse/fuser.h"

typedef struct {
    hlo_fuser *fuser;
    hlo_nest_draft *draft;
    hlo_value product;
    hlo_access of_sums;
    int traced_count, depth;
    hlo_obstacle obstacle;
} tracer;

static hlo_elements trace(tracer *t, hlo_value value, hlo_access access);

static bool is_stopped(const tracer *t)
{
    return t->obstacle.fit.kind != HLO_FITS || t->obstacle.is_too_large || t->draft->is_full;
}

/* Gives whether tracing can go on. */
static bool fits(tracer *t, hlo_value value, hlo_fit fit)
{
    if (!is_stopped(t))
        t->obstacle = (hlo_obstacle){fit, value, false};
    return !is_stopped(t);
}

static void must_be_stored(tracer *t, hlo_value value)
{
    fits(t, value, (hlo_fit){HLO_NEVER_FITS, 0, 0});
}

static bool see_through(tracer *t, const hlo_node *op, hlo_access *access)
{
    hlo_strided view;

    hlo_strided_of(op, &view);
    return fits(t, hlo_result_value(op, 0), hlo_see_through(&view, &t->draft->axes, access));
}

static hlo_draft_view view_of(const tracer *t, hlo_value value, const hlo_access *access)
{
    return hlo_view_of_value(value, hlo_dtypes[hlo_fused_shape(t->fuser, value).dtype].bytes, access);
}

static hlo_elements loaded(tracer *t, hlo_dtype dtype, const hlo_draft_view *view)
{
    return hlo_from_stored(t->draft, dtype, hlo_add_load(t->draft, view));
}

/* The view of a value that must be in memory, as indices and init values must. */
static int view_in_memory(tracer *t, hlo_value value, hlo_access access)
{
    while (!t->fuser->values[value].is_stored) {
        hlo_node op = hlo_definition(t->fuser->module, value);
        if (!hlo_is_view(&op))
            must_be_stored(t, value);
        if (is_stopped(t) || !see_through(t, &op, &access))
            return 0;
        value = hlo_operand_value(&op, 0);
    }

    hlo_draft_view view = view_of(t, value, &access);
    return hlo_add_view(t->draft, &view);
}

/* The view that a take or a put has of `tensor`. Gives the strip of its indices in `strip`, if it goes by elements. */
static hlo_draft_view indexed_view(tracer *t, const hlo_node *op, int indices, hlo_value tensor, hlo_access access,
                                   int *strip)
{
    hlo_access in_tensor = access;

    see_through(t, op, &in_tensor);

    hlo_draft_view view = view_of(t, tensor, &in_tensor);
    *strip = HLO_NOTHING;
    if (indices == hlo_operand_count(op))
        return view;
    view.last_index = hlo_attr_int(op, VIEW_LAST_INDEX);
    view.index_stride = hlo_attr_int(op, VIEW_INDEX_STRIDE);
    if (hlo_goes_by_elements(t->fuser->module, op))
        *strip = trace(t, hlo_operand_value(op, indices), access).lanes;
    else
        view.index = view_in_memory(t, hlo_operand_value(op, indices), access);
    return view;
}

static hlo_elements trace_take(tracer *t, const hlo_node *op, hlo_access access)
{
    hlo_value tensor = hlo_unreshaped(t->fuser->module, hlo_operand_value(op, 0));
    hlo_dtype dtype = hlo_result_shape(op, 0).dtype;
    int indices;

    if (!t->fuser->values[tensor].is_stored)
        must_be_stored(t, tensor);

    hlo_draft_view view = indexed_view(t, op, 1, tensor, access, &indices);
    if (indices == HLO_NOTHING)
        return loaded(t, dtype, &view);

    hlo_draft_step gather = hlo_step_with_view(HLO_STEP_GATHER, hlo_add_view(t->draft, &view));
    gather.width = (int)view.width;
    gather.inputs[gather.input_count++] = indices;
    return hlo_from_stored(t->draft, dtype, hlo_add_draft_step(t->draft, &gather));
}

static hlo_elements trace_iota(tracer *t, const hlo_node *op, hlo_access access)
{
    see_through(t, op, &access);

    hlo_draft_view count = {HLO_SOURCE_IOTA, sizeof(int32_t), HLO_NOTHING, 0, 0, access};
    return hlo_converted(t->draft, loaded(t, HLO_S32, &count), hlo_result_shape(op, 0).dtype);
}

static hlo_elements trace_elementwise(tracer *t, const hlo_node *op, hlo_access access)
{
    hlo_elements operands[3] = {{0}};

    for (int i = 0; i < hlo_operand_count(op); i++)
        operands[i] = trace(t, hlo_operand_value(op, i), access);
    return is_stopped(t) ? operands[0] : hlo_follow_recipe(t->draft, op, operands);
}

static hlo_elements compute(tracer *t, hlo_value value, hlo_access access)
{
    hlo_node op = hlo_definition(t->fuser->module, value);
    hlo_elements nothing = {.dtype = hlo_result_shape(&op, 0).dtype};
    hlo_piece *piece = &t->fuser->values[value].piece;

    switch (t->fuser->values[value].kind) {
    case HLO_IS_ALIAS:
    case HLO_IS_VIEW: return see_through(t, &op, &access) ? trace(t, hlo_operand_value(&op, 0), access) : nothing;
    case HLO_IS_IOTA: return trace_iota(t, &op, access);
    case HLO_IS_ELEMENTWISE: return trace_elementwise(t, &op, access);
    case HLO_IS_TAKE: return trace_take(t, &op, access);
    case HLO_IS_CONCATENATE:
        if (!fits(t, value, hlo_see_into_piece(&op, &t->draft->axes, &access, piece)))
            return nothing;
        return trace(t, hlo_operand_value(&op, piece->operand), access);
    default: break;
    }
    if (value != t->product || memcmp(&access, &t->of_sums, sizeof access) != 0) {
        must_be_stored(t, value);
        return nothing;
    }

    hlo_draft_view sums = view_of(t, value, &access);
    sums.source = HLO_SOURCE_SUMS;
    return loaded(t, nothing.dtype, &sums);
}

static hlo_elements trace(tracer *t, hlo_value value, hlo_access access)
{
    hlo_dtype dtype = hlo_fused_shape(t->fuser, value).dtype;
    const void *element = hlo_repeated_element(t->fuser->module, value);
    hlo_traced *traced = t->fuser->traced;

    if (is_stopped(t))
        return (hlo_elements){.dtype = dtype};
    if (element)
        return hlo_from_constant(t->draft, dtype, element);
    if (t->fuser->values[value].is_stored && t->fuser->values[value].kind != HLO_IS_ALIAS) {
        hlo_draft_view view = view_of(t, value, &access);
        return loaded(t, dtype, &view);
    }
    for (int i = 0; i < t->traced_count; i++)
        if (traced[i].value == value && memcmp(&traced[i].access, &access, sizeof access) == 0)
            return traced[i].elements;
    if (t->depth >= HLO_MOST_TRACED / 2 && t->fuser->values[value].kind != HLO_IS_ALIAS) {
        must_be_stored(t, value);
        return (hlo_elements){.dtype = dtype};
    }
    t->depth++;

    hlo_elements elements = compute(t, value, access);
    t->depth--;
    t->obstacle.is_too_large |= t->traced_count == HLO_MOST_TRACED;
    if (!is_stopped(t))
        traced[t->traced_count++] = (hlo_traced){value, access, elements};
    return elements;
}

static void add_store(tracer *t, const hlo_draft_view *view, int strip)
{
    hlo_draft_step store = hlo_step_with_view(HLO_STEP_STORE, hlo_add_view(t->draft, view));

    store.inputs[store.input_count++] = strip;
    hlo_add_draft_step(t->draft, &store);
}

static void trace_fold(tracer *t, const hlo_node *op, hlo_access access)
{
    hlo_shape input = hlo_operand_shape(op, 0);
    hlo_draft_step fold = hlo_step_with_view(HLO_STEP_FOLD, HLO_NOTHING);
    hlo_strided totals;

    fold.inputs[fold.input_count++] = trace(t, hlo_operand_value(op, 0), access).lanes;
    hlo_dense_strided(input, &totals);
    for (int64_t d = input.rank - 1, stride = 1; d >= 0; d--) {
        bool is_folded = hlo_list_has(hlo_attr_list(op, THE_DIMENSIONS), d);
        totals.strides[d] = is_folded ? 0 : stride;
        stride *= is_folded ? 1 : input.dims[d];
    }
    hlo_merge_dims(&totals);
    fits(t, hlo_result_value(op, 0), hlo_see_through(&totals, &t->draft->axes, &access));

    hlo_draft_view view = view_of(t, hlo_result_value(op, 0), &access);
    fold.view = hlo_add_view(t->draft, &view);
    fold.init_view = view_in_memory(t, hlo_operand_value(op, 1), (hlo_access){0});
    fold.combiner = hlo_folding_step(hlo_combiner_of(t->fuser->module, op), input.dtype);
    hlo_add_draft_step(t->draft, &fold);
    t->draft->has_folds = true;
}

/* Whether a scatter has dense rows, and a micro-kernel's step to combine them. */
static bool can_merge(const tracer *t, const hlo_node *op, const hlo_draft_view *view)
{
    hlo_opcode combiner = hlo_combiner_of(t->fuser->module, op);
    int last = t->draft->axes.count - 1;

    return view->index != HLO_NOTHING && hlo_attr_int(op, VIEW_DROPS) && t->draft->is_ordered &&
           view->access.strides[last] == 1 && t->draft->views[view->index].access.strides[last] == 0 &&
           (combiner == HLO_OP_NONE || hlo_folding_step(combiner, hlo_result_shape(op, 0).dtype) != HLO_NO_STEP);
}

/* The put's result holds its operand's elements already. */
static void trace_put(tracer *t, const hlo_node *op, hlo_access access)
{
    const hlo_module *module = t->fuser->module;
    int indices;
    /* The put's own view comes first, so that the axes are split for it before anything else splits them otherwise. */
    hlo_draft_view view = indexed_view(t, op, 2, hlo_result_value(op, 0), access, &indices);
    hlo_elements updates = trace(t, hlo_operand_value(op, 1), access);

    if (is_stopped(t))
        return;
    t->draft->is_ordered = hlo_may_write_twice(op);
    if (indices != HLO_NOTHING) {
        hlo_draft_step scatter = hlo_step_with_view(HLO_STEP_SCATTER, hlo_add_view(t->draft, &view));
        scatter.inputs[scatter.input_count++] = indices;
        scatter.inputs[scatter.input_count++] = updates.stored;
        scatter.combiner = hlo_folding_step(hlo_combiner_of(module, op), updates.dtype);
        hlo_add_draft_step(t->draft, &scatter);
        return;
    }
    if (can_merge(t, op, &view)) {
        hlo_draft_step merge = hlo_step_with_view(HLO_STEP_MERGE, hlo_add_view(t->draft, &view));
        merge.inputs[merge.input_count++] = updates.stored;
        merge.combiner = hlo_folding_step(hlo_combiner_of(module, op), updates.dtype);
        hlo_add_draft_step(t->draft, &merge);
        return;
    }
    if (hlo_region_count(op) > 0) {
        hlo_node combiner = hlo_definition(module, hlo_region_result(op, 0, 0));
        updates = hlo_follow_recipe(t->draft, &combiner, (hlo_elements[]){loaded(t, updates.dtype, &view), updates});
    }
    add_store(t, &view, updates.stored);
    if (hlo_attr_int(op, VIEW_DROPS) && view.index != HLO_NOTHING)
        t->draft->guard = hlo_add_view(t->draft, &view);
}

static void trace_goal(tracer *t, const hlo_goal *goal)
{
    hlo_node op = hlo_definition(t->fuser->module, goal->value);
    hlo_draft_view view = view_of(t, goal->value, &goal->access);

    switch (t->fuser->values[goal->value].kind) {
    case HLO_IS_FOLD: trace_fold(t, &op, goal->access); break;
    case HLO_IS_PUT: trace_put(t, &op, goal->access); break;
    default: add_store(t, &view, trace(t, goal->value, goal->access).stored); break;
    }
}

/* Any of its repeated elements may need a step that spreads it. */
static bool fits_a_nest(const hlo_nest_draft *draft)
{
    bool may_be_spread[HLO_DRAFT_STEPS] = {false};
    int steps = draft->step_count;

    for (const hlo_draft_step *step = draft->steps; step < draft->steps + draft->step_count; step++) {
        for (int i = 0; i < step->input_count && (i == 0 || step->code >= HLO_STEP_LIMIT); i++) {
            int input = step->inputs[i], code = draft->steps[input].code;
            steps += (code == HLO_STEP_CONSTANT || code == HLO_STEP_LOAD) && !may_be_spread[input];
            may_be_spread[input] = true;
        }
    }
    return steps <= HLO_TILE_STEPS && draft->view_count <= HLO_TILE_VIEWS;
}

/* Storing a value from the middle of the work halves what is left. */
static hlo_value middle_value(const tracer *t, const hlo_goal *goal)
{
    for (int i = 0; i < t->traced_count; i++) {
        hlo_value value = t->fuser->traced[(i + t->traced_count / 2) % t->traced_count].value;
        if (value != goal->value && t->fuser->values[value].kind >= HLO_IS_ELEMENTWISE)
            return value;
    }
    return 0;
}

hlo_obstacle hlo_trace(hlo_fuser *fuser, const hlo_axes *axes, const hlo_goal *goals, int count, hlo_value product)
{
    tracer t = {fuser, fuser->draft, product, .of_sums = goals[0].access};

    hlo_begin_draft(t.draft, axes);
    for (int i = 0; i < count && !is_stopped(&t); i++)
        trace_goal(&t, &goals[i]);
    if (t.obstacle.fit.kind != HLO_FITS)
        return (hlo_obstacle){t.obstacle.fit, t.obstacle.at, false};
    if (!is_stopped(&t)) {
        hlo_shorten_stores(t.draft);
        hlo_drop_unused(t.draft);
        if (fits_a_nest(t.draft))
            return t.obstacle;
    }
    return (hlo_obstacle){{HLO_NEVER_FITS, 0, 0}, middle_value(&t, goals), true};
}
