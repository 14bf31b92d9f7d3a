/* Finds the nests of a group. It starts with one flat axis, and traces again after each obstacle: with an axis split,
 * with the nest cut in two at the edge of a concatenate's piece, or with a value stored first. */
#include "plan/tile/fuse/fuser.h"

/* Part of a group's work. */
typedef struct {
    hlo_axes axes;
    int count;
    hlo_goal goals[HLO_MOST_GOALS];
} part;

typedef struct {
    hlo_fuser *fuser;
    hlo_value root;
    bool is_alone;            /* the group stores nothing but its root */
    int cuts_left;            /* for concatenates other than the root */
    HLO_VECTOR(part) waiting; /* the last is next */
    hlo_nests nests;
} search;

static void split_axis(part *p, int axis, int64_t inner)
{
    for (int i = p->axes.count++; i > axis; i--) {
        p->axes.sizes[i] = p->axes.sizes[i - 1];
        p->axes.is_folded[i] = p->axes.is_folded[i - 1];
        for (int t = 0; t < p->count; t++)
            p->goals[t].access.strides[i] = p->goals[t].access.strides[i - 1];
    }
    p->axes.sizes[axis] /= inner;
    p->axes.sizes[axis + 1] = inner;
    for (int t = 0; t < p->count; t++)
        p->goals[t].access.strides[axis] *= inner;
}

/* Keeps only `size` indices along an axis, from `first` on. An axis with one left goes. */
static void narrow_axis(part *p, int axis, int64_t first, int64_t size)
{
    p->axes.sizes[axis] = size;
    for (int t = 0; t < p->count; t++)
        p->goals[t].access.offset += first * p->goals[t].access.strides[axis];
    if (size > 1)
        return;
    for (int i = axis; i < p->axes.count; i++) {
        p->axes.sizes[i] = p->axes.sizes[i + 1];
        p->axes.is_folded[i] = p->axes.is_folded[i + 1];
        for (int t = 0; t < p->count; t++)
            p->goals[t].access.strides[i] = p->goals[t].access.strides[i + 1];
    }
    p->axes.count--;
}

/* Gives each goal a twin for each index along an axis, which then goes. */
static void unroll_axis(part *p, int axis)
{
    int size = (int)p->axes.sizes[axis];

    for (int t = p->count * size - 1; t >= 0; t--) {
        p->goals[t] = p->goals[t / size];
        p->goals[t].access.offset += t % size * p->goals[t].access.strides[axis];
    }
    p->count *= size;
    narrow_axis(p, axis, 0, 1);
}

/* Pieces that are made side by side in one nest share their work, and narrow ones are written in whole rows. */
static bool try_to_unroll(part *p, int axis, int64_t edge)
{
    enum { FEW_PIECES = 4 };
    int64_t size = p->axes.sizes[axis], row = hlo_shape_of(HLO_PRED, p->axes.count - axis, p->axes.sizes + axis).count;

    if (row <= HLO_NARROW_ROW && row * p->count <= HLO_MOST_GOALS && hlo_axes_size(&p->axes) >= HLO_NARROW_ROW * row) {
        while (p->axes.count > axis)
            unroll_axis(p, axis);
        return true;
    }
    if (size % edge != 0 || size / edge > FEW_PIECES || size / edge * p->count > HLO_MOST_GOALS ||
        p->axes.count == HLO_NEST_AXES)
        return false;
    if (edge > 1)
        split_axis(p, axis, edge);
    unroll_axis(p, axis);
    return true;
}

static bool put_off(search *s, const part *p)
{
    return hlo_builder_ok(s->fuser->copier->to, HLO_PUSH(hlo_fuser_config(s->fuser), &s->waiting, *p));
}

static bool try_to_cut(search *s, part *p, const hlo_obstacle *obstacle)
{
    hlo_value_kind kind = s->fuser->values[s->root].kind;
    hlo_node root = hlo_definition(s->fuser->module, s->root);
    int axis = obstacle->fit.axis;
    int64_t edge = obstacle->fit.at;

    if (p->axes.is_folded[axis] || (kind == HLO_IS_PUT && hlo_may_write_twice(&root)))
        return false;
    if (obstacle->at != s->root && s->cuts_left-- <= 0)
        return false;
    if (kind != HLO_IS_FOLD && kind != HLO_IS_PUT && try_to_unroll(p, axis, edge))
        return true;

    part rest = *p;
    narrow_axis(&rest, axis, edge, p->axes.sizes[axis] - edge);
    narrow_axis(p, axis, 0, edge);
    return put_off(s, &rest);
}

static void halve_goals(search *s, part *p)
{
    part rest = *p;

    p->count /= 2;
    rest.count -= p->count;
    memmove(rest.goals, rest.goals + p->count, (size_t)rest.count * sizeof *rest.goals);
    put_off(s, &rest);
}

/* Storing one value first may have stored others of the group. */
static void drop_stored_goals(const hlo_fuser *fuser, part *p)
{
    int kept = 0;

    for (int t = 0; t < p->count; t++)
        if (!fuser->values[p->goals[t].value].is_stored)
            p->goals[kept++] = p->goals[t];
    p->count = kept;
}

/* Gives false if the value in the way is one of the group's own, which must then be stored by itself. */
static bool plan_part(search *s, part *p)
{
    hlo_fuser *fuser = s->fuser;

    while (hlo_builder_ok(fuser->copier->to, true)) {
        hlo_obstacle obstacle = hlo_trace(fuser, &p->axes, p->goals, p->count, 0);
        if (obstacle.fit.kind == HLO_FITS) {
            hlo_lay_out(fuser, NULL, &s->nests);
            break;
        }
        if (obstacle.fit.kind == HLO_SPLIT_AXIS) {
            split_axis(p, obstacle.fit.axis, obstacle.fit.at);
        } else if (obstacle.is_too_large && p->count > 1) {
            halve_goals(s, p);
        } else if (obstacle.fit.kind != HLO_CUT_AXIS || !try_to_cut(s, p, &obstacle)) {
            hlo_store_value_first(fuser, obstacle.at == s->root && s->is_alone ? 0 : obstacle.at);
            if (obstacle.at == s->root || fuser->values[obstacle.at].root == s->root)
                return false;
        }
    }
    return true;
}

static part whole_of(const hlo_fuser *fuser, hlo_value root, hlo_value others)
{
    hlo_node op = hlo_definition(fuser->module, root);
    hlo_shape domain = hlo_fused_shape(fuser, hlo_domain_of(fuser, root));
    hlo_access access = {0};
    part p = {.count = 0};

    for (int d = 0; d < domain.rank; d++) {
        bool is_folded = fuser->values[root].kind == HLO_IS_FOLD && hlo_list_has(hlo_attr_list(&op, THE_DIMENSIONS), d);
        if (domain.dims[d] == 1)
            continue;
        if (p.axes.count == 0 || p.axes.is_folded[p.axes.count - 1] != is_folded) {
            p.axes.sizes[p.axes.count] = 1;
            p.axes.is_folded[p.axes.count++] = is_folded;
        }
        p.axes.sizes[p.axes.count - 1] *= domain.dims[d];
        access.strides[p.axes.count - 1] = hlo_dims_product(domain, d + 1, domain.rank);
    }
    for (; others; others = fuser->values[others].next_stored)
        p.goals[p.count++] = (hlo_goal){others, access};
    p.goals[p.count++] = (hlo_goal){root, access};
    drop_stored_goals(fuser, &p);
    return p;
}

void hlo_add_copy_nest(hlo_fuser *fuser, hlo_value from, hlo_value to, hlo_nests *nests)
{
    hlo_shape shape = hlo_fused_shape(fuser, to);
    hlo_draft_view view = hlo_view_of_value(to, hlo_dtypes[shape.dtype].bytes, &(hlo_access){0, {1}});

    hlo_begin_draft(fuser->draft, &(hlo_axes){1, {shape.count}, {false}});

    hlo_draft_step copy = hlo_step_with_view(HLO_STEP_COPY, hlo_add_view(fuser->draft, &view));
    view.source = HLO_SOURCE_RESULTS + (int64_t)from;
    copy.read_view = hlo_add_view(fuser->draft, &view);
    hlo_add_draft_step(fuser->draft, &copy);
    hlo_lay_out(fuser, NULL, nests);
}

static bool reads(const hlo_nests *nests, hlo_value value)
{
    hlo_list plan = hlo_plan_of(nests);

    HLO_EACH_NEST (nest, plan)
        for (ptrdiff_t v = 0; v < nest->view_count; v++)
            if (hlo_nest_view(nest, v)->source == HLO_SOURCE_RESULTS + (int64_t)value)
                return true;
    return false;
}

/* A put in a branch may update a tensor from outside, and only buffer planning knows whether that is needed later. It
 * can decide for an op that holds nothing but the put, which is worth it if the copy would be large. */
static bool leaves_copy_to_planning(const search *s, const part *whole)
{
    hlo_fuser *fuser = s->fuser;

    if (whole->count != 1 || fuser->values[s->root].kind != HLO_IS_PUT || fuser->block.stays_open)
        return false;

    hlo_node op = hlo_definition(fuser->module, s->root);
    hlo_value operand = hlo_unreshaped(fuser->module, hlo_operand_value(&op, 0));
    return hlo_function_of(fuser->module, operand) != hlo_function_of(fuser->module, s->root) &&
           hlo_fused_shape(fuser, operand).count > hlo_small_nest(fuser) && !reads(&s->nests, operand);
}

/* A put works in the place of its operand if nothing needs that any more, and else on a copy. */
static void give_slot_to_put(const search *s, const part *whole)
{
    hlo_fuser *fuser = s->fuser;
    hlo_node op = hlo_definition(fuser->module, s->root);
    hlo_value operand = hlo_unreshaped(fuser->module, hlo_operand_value(&op, 0));
    hlo_nests copy = {.is_ordered = true};
    bool is_last_use = fuser->values[operand].last_need <= hlo_position_of(fuser, s->root) &&
                       !reads(&s->nests, operand) &&
                       hlo_function_of(fuser->module, operand) == hlo_function_of(fuser->module, s->root);

    if (is_last_use || leaves_copy_to_planning(s, whole)) {
        hlo_give_slot(fuser, s->root, operand);
        return;
    }
    hlo_give_slot(fuser, s->root, 0);
    hlo_add_copy_nest(fuser, operand, s->root, &copy);
    hlo_add_to_block(fuser, &copy);
    hlo_release(hlo_fuser_config(fuser), copy.items.at);
}

static void add_group_to_block(const search *s, const part *whole)
{
    enum { MOST_NESTS_IN_A_BLOCK = 64 };
    hlo_fuser *fuser = s->fuser;
    bool is_large = hlo_axes_size(&whole->axes) > hlo_small_nest(fuser);
    bool is_alone = (is_large && !fuser->block.stays_open) || leaves_copy_to_planning(s, whole);

    if (is_alone || (fuser->block.nests.count > MOST_NESTS_IN_A_BLOCK && !fuser->block.stays_open))
        hlo_close_block(fuser);
    for (int t = 0; t < whole->count; t++) {
        if (fuser->values[whole->goals[t].value].kind == HLO_IS_PUT)
            give_slot_to_put(s, whole);
        else
            hlo_give_slot(fuser, whole->goals[t].value, 0);
    }
    /* A nest may read what an earlier group of the block has written anywhere. */
    fuser->block.nests.is_ordered |= !is_alone;
    hlo_add_to_block(fuser, &s->nests);
    if (is_alone)
        hlo_close_block(fuser);
}

/* Gives false if it must start anew. */
static bool try_to_store(hlo_fuser *fuser, hlo_value root, const part *whole)
{
    enum { MOST_CUTS = 32 };
    search s = {fuser, root, whole->count == 1, MOST_CUTS, {0}, {{0}, 0, 0, false}};
    bool is_planned = put_off(&s, whole);

    while (is_planned && s.waiting.count > 0) {
        part next = s.waiting.at[--s.waiting.count];
        is_planned = plan_part(&s, &next);
    }
    for (int t = 0; t < whole->count; t++)
        is_planned &= !fuser->values[whole->goals[t].value].is_stored;
    if (is_planned && hlo_builder_ok(fuser->copier->to, true))
        add_group_to_block(&s, whole);
    hlo_release(hlo_fuser_config(fuser), s.waiting.at);
    hlo_release(hlo_fuser_config(fuser), s.nests.items.at);
    return is_planned;
}

static void store(hlo_fuser *fuser, hlo_value root, hlo_value others)
{
    for (part whole = whole_of(fuser, root, others); whole.count > 0 && hlo_builder_ok(fuser->copier->to, true);
         whole = whole_of(fuser, root, others))
        if (try_to_store(fuser, root, &whole))
            return;
}

void hlo_store_group(hlo_fuser *fuser, hlo_value root)
{
    hlo_value others = fuser->values[root].next_stored, product = fuser->values[root].product;

    if (product && !fuser->values[product].is_stored) {
        part whole = whole_of(fuser, root, others);
        if (product == root || !hlo_store_as_epilogue(fuser, root, whole.goals, whole.count))
            hlo_store_product(fuser, product);
    }
    store(fuser, root, others);
}

void hlo_store_value_first(hlo_fuser *fuser, hlo_value value)
{
    if (value == 0) {
        hlo_refuse(fuser->copier, HLO_UNSUPPORTED,
                   "the tile path finds no nest for it; the reference kernels can run it");
        return;
    }
    if (!hlo_builder_ok(fuser->copier->to, HLO_PUSH(hlo_fuser_config(fuser), &fuser->stored_here,
                                                    (hlo_stored_early){value, fuser->function})))
        return;
    if (fuser->values[value].kind == HLO_IS_PRODUCT)
        hlo_store_product(fuser, value);
    else
        store(fuser, value, 0);
}
